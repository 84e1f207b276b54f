//! Applies rules until none fits.

use std::fmt;

use sidepass_ir::host::Opcode;
use sidepass_ir::{Op, Type, Value};

use super::{Match, Node, Pattern};
use crate::function::{Builder, Function};

/// A value feeds its users, so a sweep in their order leaves little for the next one.
const MOST_SWEEPS: usize = 32;

/// An identity, to be applied from left to right.
#[derive(Clone, Debug)]
pub struct Rule {
    from: Pattern,
    to: Pattern,
    condition: fn(&Match) -> bool,
}

impl Rule {
    /// A rule that replaces what `from` matches by `to`, which uses only its variables.
    pub fn new(from: Pattern, to: impl Into<Pattern>) -> Self {
        Self { from, to: to.into(), condition: |_| true }
    }

    /// The same rule, for the matches that pass a test.
    pub fn when(self, condition: fn(&Match) -> bool) -> Self {
        Self { condition, ..self }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} became {}", self.from, self.to)
    }
}

/// What [`Function::rewrite`] did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rewritten<'r> {
    /// Each op that was replaced, with its rule.
    pub applied: Vec<(Op, &'r Rule)>,
    /// The ops that were replaced by constants.
    pub folded: Vec<Op>,
    /// False if the budget ran out while rules still fitted.
    pub is_settled: bool,
}

impl Function<'_> {
    /// Folds constants and applies the first rule that fits each op, until nothing changes or
    /// `budget` ops have been replaced. What that leaves unused is removed.
    #[track_caller]
    pub fn rewrite<'r>(&mut self, rules: &'r [Rule], budget: usize) -> Rewritten<'r> {
        let mut done = Rewritten { applied: Vec::new(), folded: Vec::new(), is_settled: false };
        let count = |done: &Rewritten| done.applied.len() + done.folded.len();
        for _ in 0..MOST_SWEEPS {
            let before = count(&done);
            for op in self.ops_in(self.cfg().reverse_postorder()).collect::<Vec<_>>() {
                let Some(result) = self.rewritable_result(op) else { continue };
                let (ty, constant) = (self.type_of(result), self.fold(op));
                let fitting = rules.iter().find_map(|rule| Some((rule, self.fits(rule, result)?)));
                if (constant.is_none() && fitting.is_none()) || !self.is_replaceable(result) {
                    continue;
                }
                if count(&done) == budget {
                    return done;
                }
                let mut at = self.before(op);
                let value = match (constant, fitting) {
                    (None, Some((rule, found))) => {
                        done.applied.push((op, rule));
                        at.build_pattern(&rule.to, &found, ty)
                    }
                    _ => {
                        done.folded.push(op);
                        at.int(ty, constant.unwrap_or_default())
                    }
                };
                let operands = self.operands(op).to_vec();
                self.replace(op, value);
                self.remove_unused(operands);
            }
            if count(&done) == before {
                done.is_settled = true;
                break;
            }
        }
        done
    }

    /// The arithmetic inside an address stays, or the access would lose its type.
    fn rewritable_result(&self, op: Op) -> Option<Value> {
        let opcode = self.opcode(op);
        let is_own = !self.is_implicit(op) || opcode == Opcode::Compare;
        let is_there = self.block_of(op).is_some();
        self.result(op)
            .filter(|_| is_there && is_own && opcode.is_arithmetic() && !opcode.is_free())
    }

    fn fits(&self, rule: &Rule, value: Value) -> Option<Match> {
        let found = self.matches(value, &rule.from)?;
        (found.values().all(|it| self.is_usable(it)) && (rule.condition)(&found)).then_some(found)
    }

    /// The type that a pattern has whatever stands around it.
    fn own_type(&self, pattern: &Pattern, found: &Match) -> Option<Type> {
        match &pattern.0 {
            Node::Variable(_) => Some(self.type_of(found.value(pattern.clone()))),
            Node::Compare(..) => Some(Type::I1),
            Node::Op(opcode, parts) if !opcode.is_cast() => {
                let skipped = usize::from(*opcode == Opcode::Select);
                parts.iter().skip(skipped).find_map(|part| self.own_type(part, found))
            }
            _ => None,
        }
    }
}

impl Builder<'_, '_> {
    /// Builds a pattern. Where nothing says which type a part has, it has the type `ty`.
    #[track_caller]
    fn build_pattern(&mut self, pattern: &Pattern, found: &Match, ty: Type) -> Value {
        let ty = self.own_type(pattern, found).unwrap_or(ty);
        match &pattern.0 {
            Node::Variable(_) => found.value(pattern.clone()),
            Node::Int(number) => self.int(ty, *number),
            Node::Computed(constant) => self.int(ty, constant(found)),
            Node::Op(opcode, parts) => {
                let operands: Vec<Value> =
                    parts.iter().map(|it| self.build_pattern(it, found, ty)).collect();
                self.arithmetic(*opcode, &operands, ty)
            }
            Node::Compare(predicate, parts) => {
                let compared = parts.iter().find_map(|it| self.own_type(it, found)).unwrap_or(ty);
                let [lhs, rhs] = [0, 1].map(|it| self.build_pattern(&parts[it], found, compared));
                self.compare(*predicate, lhs, rhs)
            }
        }
    }
}
