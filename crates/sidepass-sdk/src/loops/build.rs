//! Builds the code for terms, for the guards of a run, and for skipping its iterations.

use rustc_hash::FxHashMap;
use sidepass_ir::host::{Flags, Opcode, Predicate};
use sidepass_ir::{Block, Type, Value};

use super::runs::Guard;
use super::steady::Variable;
use super::{Expr, Run, Term};
use crate::{Builder, Copies, Function};

/// The terms that have been built. Code that two branches build apart needs a clone for each.
#[derive(Clone, Default)]
pub struct Scope {
    built: FxHashMap<Term, Value>,
}

impl Scope {
    /// Has a value stand for a term from now on.
    pub fn set(&mut self, term: Term, value: Value) {
        self.built.insert(term, value);
    }
}

/// Whether the guards test the elements of the first iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstTest {
    /// They do, so a run has at least one iteration.
    Guarded,
    /// Only as far as a later read depends on it, so a run may have none. The run must not write.
    Left,
}

impl Builder<'_, '_> {
    /// Computes a term that has no [`Expr::Element`], unless the scope has it already.
    #[track_caller]
    pub fn term(&mut self, term: &Term, scope: &mut Scope) -> Value {
        if let Some(&value) = scope.built.get(term) {
            return value;
        }
        let parts: Vec<Value> = term.parts().map(|part| self.term(part, scope)).collect();
        let ty = term.ty();
        let value = match term.expr() {
            Expr::Const(number) => self.int(ty, *number as i128),
            Expr::Value(value) => *value,
            Expr::Element(_) => panic!("an element has no value outside a search"),
            Expr::Load(_) => self.load(ty, parts[0]),
            // The second side may be poison where the first decides.
            Expr::Binary(Opcode::And, ..) if ty == Type::I1 => {
                let no = self.int(ty, 0);
                self.select(parts[0], parts[1], no)
            }
            Expr::Binary(Opcode::Or, ..) if ty == Type::I1 => {
                let yes = self.int(ty, 1);
                self.select(parts[0], yes, parts[1])
            }
            Expr::Binary(opcode @ (Opcode::Shl | Opcode::LShr | Opcode::AShr), _, count) => {
                let cut = if term.bits().is_power_of_two() { Opcode::And } else { Opcode::UMin };
                let count = self.term(&count.resize(ty).binary_const(cut, term.bits() - 1), scope);
                self.binary(*opcode, parts[0], count)
            }
            Expr::Binary(opcode, ..) => self.binary(*opcode, parts[0], parts[1]),
            Expr::Cast(Opcode::SignExtend, _) => self.sign_extend(parts[0], ty),
            Expr::Cast(Opcode::PtrToInt, _) => self.ptr_to_int(parts[0]),
            Expr::Cast(Opcode::IntToPtr, _) => self.int_to_ptr(parts[0]),
            Expr::Cast(..) => self.resize(parts[0], ty),
            Expr::Compare(predicate, ..) => self.compare(*predicate, parts[0], parts[1]),
            Expr::Select(..) => self.select(parts[0], parts[1], parts[2]),
            Expr::Within(_, ranges) if matches!(term.negated().expr(), Expr::Within(_, gaps) if gaps.len() < ranges.len()) =>
            {
                let is_outside = self.term(&term.negated(), scope);
                self.binary_const(Opcode::Xor, is_outside, 1)
            }
            Expr::Within(number, ranges) => {
                let tests = ranges.iter().map(|range| {
                    let (low, span) =
                        (*range.start() as i128, (range.end() - range.start()) as i128);
                    match span {
                        0 => number.compare(Predicate::Eq, &number.number(low)),
                        _ => number
                            .plus(low.wrapping_neg())
                            .compare(Predicate::Ule, &number.number(span)),
                    }
                });
                let tests: Vec<Value> = tests.map(|test| self.term(&test, scope)).collect();
                tests.into_iter().reduce(|a, b| self.or(a, b)).expect("there is a range")
            }
            Expr::Lookup(table, offset) => {
                let inside =
                    offset.binary_const(Opcode::UMin, table.last_offset(term.bits()) as i128);
                let address = self.term(&table.address.binary(Opcode::Offset, &inside), scope);
                self.load(ty, address)
            }
            Expr::Other(op, operands) => {
                let mut copies = Copies::default();
                for ((&old, new), operand) in self.operands(*op).iter().zip(parts).zip(operands) {
                    if operand.constant().is_none() || self.constant(old).is_none() {
                        copies.set(old, new);
                    }
                }
                let copy = self.copy(*op, &mut copies);
                self.result(copy).expect("it has the result of the original")
            }
        };
        scope.set(term.clone(), value);
        value
    }
}

impl Run {
    /// The scope of an iteration in which the header has these arguments.
    pub fn scope(&self, func: &Function, args: &[Value]) -> Scope {
        let mut scope = Scope::default();
        for (&arg, &value) in func.block_args(self.blocks[0]).iter().zip(args) {
            scope.set(Term::value(func, arg), value);
        }
        scope
    }

    /// Ends `block` with the guards, which store nothing and read only what the iteration would.
    /// If one fails they go to `otherwise`, and if none does, to the empty block that is returned.
    #[track_caller]
    pub fn build_guards(
        &self,
        func: &mut Function,
        mut block: Block,
        otherwise: Block,
        first: FirstTest,
        scope: &mut Scope,
    ) -> Block {
        for guard in &self.guards {
            let mut at = func.at_end(block).located_at(self.anchor);
            match guard {
                Guard::Read(read) => _ = at.term(read, scope),
                Guard::Test(_) if first == FirstTest::Left => {}
                Guard::Require(condition) | Guard::Test(condition) => {
                    let holds = at.term(condition, scope);
                    let next = func.create_block(&[]);
                    let mut at = func.at_end(block);
                    let branch = at.cond_br(holds, (next, &[]), (otherwise, &[]));
                    at.mark(branch, Flags::LIKELY);
                    block = next;
                }
            }
        }
        block
    }

    /// Does what the first `iterations` of the run do, except for its [`Run::transfer`], which must
    /// come before. Gives the header's arguments for the next. The scope is that of the guards.
    #[track_caller]
    pub fn build_skip(
        &self,
        at: &mut Builder,
        iterations: Value,
        first: FirstTest,
        scope: &mut Scope,
    ) -> Vec<Value> {
        let iterations = Term::value(at, iterations);
        // Where there is no last iteration, the first stands in, and is ignored.
        let (at_least_one, is_empty) = match first {
            FirstTest::Guarded => (iterations.clone(), Term::int(Type::I1, 0)),
            FirstTest::Left => (
                iterations.binary_const(Opcode::UMax, 1),
                iterations.compare(Predicate::Eq, &iterations.number(0)),
            ),
        };
        let mut in_last_iteration = |term: &Term| {
            let counter = self.variables.iter().find(|it| it.now == *term)?;
            counter.after(&at_least_one.plus(-1))
        };
        let values: Vec<Value> = (self.variables.iter())
            .map(|it| {
                it.after(&iterations).unwrap_or_else(|| {
                    is_empty.select(&it.now, &it.next.replace(&mut in_last_iteration))
                })
            })
            .map(|term| at.term(&term, scope))
            .collect();
        for (variable, &value) in self.variables.iter().zip(&values) {
            if let Expr::Load(address) = variable.now.expr() {
                let address = at.term(address, scope);
                at.store(address, value);
            }
        }
        values[..at.block_args(self.blocks[0]).len()].to_vec()
    }
}

impl Variable {
    /// `None` if it is not a counter.
    fn after(&self, iterations: &Term) -> Option<Term> {
        let step = self.step?;
        if step == 0 {
            return Some(self.now.clone());
        }
        let distance =
            iterations.resize(Type::int(self.now.bits())).binary_const(Opcode::Mul, step);
        Some(self.now.binary(
            if self.now.ty() == Type::PTR { Opcode::Offset } else { Opcode::Add },
            &distance,
        ))
    }
}
