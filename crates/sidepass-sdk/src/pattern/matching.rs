//! Matches a pattern against a value.
//!
//! The pairs that are left to match form a list. An op that can be read in two ways tries the rest
//! of that list with each, so `(x + y) - y` finds `(b + a) - b` although `x = b` fits at first.

use sidepass_ir::analysis::Edge;
use sidepass_ir::host::{Detail, Opcode, Predicate};
use sidepass_ir::{Type, Value};

use super::{FIRST_CONSTANT, NAMES, Node, Pattern};
use crate::function::Function;
use crate::function::views::Compare;

/// What the variables of a pattern stand for.
#[derive(Clone, Copy, Debug)]
pub struct Match {
    bound: [Option<Bound>; NAMES.len()],
}

#[derive(Clone, Copy, Debug)]
struct Bound {
    value: Value,
    ty: Type,
    constant: Option<i128>,
}

/// Each method panics unless it is given a variable of the pattern.
impl Match {
    #[track_caller]
    fn get(&self, variable: &Pattern) -> Bound {
        let Node::Variable(number) = variable.0 else { panic!("'{variable}' is not a variable") };
        self.bound[number].unwrap_or_else(|| panic!("'{variable}' is not in the pattern"))
    }

    /// The value that a variable stands for.
    #[track_caller]
    pub fn value(&self, variable: Pattern) -> Value {
        self.get(&variable).value
    }

    /// The width of the integer that a variable stands for, or 0 if it is no integer.
    #[track_caller]
    pub fn bits(&self, variable: Pattern) -> u32 {
        self.get(&variable).ty.bits().unwrap_or(0)
    }

    /// The constant that `C` or `D` stands for, read as signed.
    #[track_caller]
    pub fn signed(&self, variable: Pattern) -> i128 {
        self.get(&variable).constant.expect("only C and D are sure to be constants")
    }

    /// The constant that `C` or `D` stands for, read as unsigned.
    #[track_caller]
    pub fn unsigned(&self, variable: Pattern) -> u128 {
        self.signed(variable.clone()) as u128 & u128::MAX >> (128 - self.bits(variable))
    }

    pub(super) fn values(&self) -> impl Iterator<Item = Value> + '_ {
        self.bound.iter().flatten().map(|bound| bound.value)
    }
}

impl Function<'_> {
    /// Matches a pattern against the ops that compute a value.
    pub fn matches(&self, value: Value, pattern: &Pattern) -> Option<Match> {
        self.match_all(&[(pattern, value)], Match { bound: [None; NAMES.len()] })
    }

    /// The value that this one is a copy of, through any number of copies.
    pub fn source_of(&self, mut value: Value) -> Value {
        while let Some(op) = self.defining_op(value)
            && matches!(self.opcode(op), Opcode::Copy | Opcode::Expect)
            && !self.is_pinned(self.operands(op)[0])
        {
            value = self.operands(op)[0];
        }
        value
    }

    /// How a value compares with a constant whenever an edge of a `cond_br` is taken. The value is
    /// no copy. A branch on a truth value, or on its negation, says whether that equals 0.
    pub fn condition_of(&self, edge: Edge) -> Option<(Value, Predicate, i128)> {
        let branch = self.terminator(edge.from).filter(|&op| self.opcode(op) == Opcode::CondBr)?;
        let (mut tested, mut is_true) = (self.source_of(self.operands(branch)[0]), edge.index == 0);
        while let Some(op) = self.defining_op(tested).filter(|&op| self.opcode(op) == Opcode::Xor)
            && self.is_number(self.operands(op)[1], 1)
        {
            (tested, is_true) = (self.source_of(self.operands(op)[0]), !is_true);
        }
        let along = |holds: Predicate| if is_true { holds } else { holds.negated() };
        let Some(test) = self.defined_by::<Compare>(tested) else {
            return Some((tested, along(Predicate::Ne), 0));
        };
        let (lhs, rhs) = (self.source_of(test.lhs(self)), self.source_of(test.rhs(self)));
        let holds = along(test.predicate(self));
        match self.constant(rhs) {
            Some(constant) => Some((lhs, holds, constant)),
            None => Some((rhs, holds.swapped(), self.constant(lhs)?)),
        }
    }

    pub(super) fn integer(&self, value: Value) -> Option<i128> {
        self.type_of(value).bits()?;
        self.constant(self.source_of(value))
    }

    fn is_number(&self, value: Value, number: i128) -> bool {
        let bits = self.type_of(value).bits().unwrap_or(64);
        let constant = self.constant(self.source_of(value));
        constant.is_some_and(|constant| (constant ^ number) << (128 - bits) == 0)
    }

    fn match_all(&self, goals: &[(&Pattern, Value)], mut found: Match) -> Option<Match> {
        let Some((&(pattern, value), rest)) = goals.split_last() else { return Some(found) };
        let value = self.source_of(value);
        match pattern.0 {
            Node::Variable(number) => {
                let bound = Bound { value, ty: self.type_of(value), constant: self.integer(value) };
                let known = *found.bound[number].get_or_insert(bound);
                let is_same_constant = known.constant.is_some()
                    && (known.constant, known.ty) == (bound.constant, bound.ty);
                let fits = number < FIRST_CONSTANT || bound.constant.is_some();
                if !fits || !(known.value == value || is_same_constant) {
                    return None;
                }
            }
            Node::Int(number) if self.is_number(value, number) => {}
            Node::Int(_) | Node::Computed(_) => return None,
            Node::Op(_, ref parts) | Node::Compare(_, ref parts) => {
                return self.readings(pattern, value).into_iter().find_map(|operands| {
                    let mut goals = rest.to_vec();
                    goals.extend(parts.iter().zip(operands));
                    self.match_all(&goals, found)
                });
            }
        }
        self.match_all(rest, found)
    }

    /// Each list of values that the first operands of `pattern` may stand for. Any that it leaves
    /// out has matched already.
    fn readings(&self, pattern: &Pattern, value: Value) -> Vec<Vec<Value>> {
        let Some(op) = self.defining_op(value) else { return Vec::new() };
        let (opcode, operands) = (self.opcode(op), self.operands(op));
        let swapped = || operands.iter().rev().copied().collect();
        let mut found = Vec::new();
        match (&pattern.0, self.detail(op)) {
            (Node::Compare(wanted, _), Detail::Predicate(predicate))
                if opcode == Opcode::Compare =>
            {
                found.extend((predicate == *wanted).then(|| operands.to_vec()));
                found.extend((predicate.swapped() == *wanted).then(swapped));
            }
            (Node::Op(wanted, parts), Detail::None | Detail::What(_))
                if opcode.is_arithmetic() && parts.len() == operands.len() =>
            {
                if *wanted == opcode {
                    found.push(operands.to_vec());
                    found.extend(opcode.is_commutative().then(swapped));
                } else if let (Opcode::Add, Opcode::Sub) | (Opcode::Sub, Opcode::Add) =
                    (*wanted, opcode)
                    && let Node::Int(number) = parts[1].0
                    && self.is_number(operands[1], -number)
                {
                    found.push(vec![operands[0]]);
                }
            }
            _ => {}
        }
        found
    }
}
