//! Steps that are no constants, but the same in each iteration.

use sidepass_ir::analysis::Loop;
use sidepass_ir::host::Opcode;
use sidepass_ir::{Type, Value};

use super::Term;
use crate::function::{Evolution, Function, agreed};

impl Function<'_> {
    /// What each iteration adds to a value, as a term of values that are the same in all. So it is
    /// `4 * n` for `&a[i * n]`. Like [`Evolution::step`], it holds until an extension wraps.
    pub fn invariant_step(
        &self,
        inside: &Loop,
        evolution: &Evolution,
        value: Value,
    ) -> Option<Term> {
        Steps { func: self, inside, evolution }.of(value, MOST_DEPTH)
    }
}

/// Bounds the work where values share their parts.
const MOST_DEPTH: u32 = 10;

struct Steps<'a> {
    func: &'a Function<'a>,
    inside: &'a Loop,
    evolution: &'a Evolution,
}

impl Steps<'_> {
    fn invariant(&self, value: Value) -> Option<Term> {
        (self.evolution.step(value) == Some(0)).then(|| Term::value(self.func, value))
    }

    fn of(&self, value: Value, depth: u32) -> Option<Term> {
        let (func, depth) = (self.func, depth.checked_sub(1)?);
        let ty = Type::int(func.bits_of(value)?);
        if let Some(step) = self.evolution.step(value) {
            return Some(Term::int(ty, step));
        }
        if func.block_args(self.inside.header()).contains(&value) {
            let edges =
                func.incoming(self.inside.header()).into_iter().zip(func.passed_values(value));
            let again = edges.filter(|(edge, _)| self.inside.contains(edge.from));
            return agreed(again.map(|(_, next)| self.added(value, next, depth)))?;
        }
        if let Some(source) = func.only_source(value) {
            return self.of(source, depth);
        }
        let op = func.defining_op(value)?;
        let of = |operand| self.of(operand, depth);
        Some(match (func.opcode(op), func.operands(op)) {
            (Opcode::Add | Opcode::Offset, &[a, b]) => of(a)?.binary(Opcode::Add, &of(b)?),
            (Opcode::Sub, &[a, b]) => of(a)?.binary(Opcode::Sub, &of(b)?),
            (Opcode::Mul, &[a, b]) if self.invariant(a).is_some() => {
                of(b)?.binary(Opcode::Mul, &self.invariant(a)?)
            }
            (opcode @ (Opcode::Mul | Opcode::Shl), &[a, b]) => {
                of(a)?.binary(opcode, &self.invariant(b)?)
            }
            (Opcode::ZeroExtend | Opcode::SignExtend, &[a]) => of(a)?.cast(Opcode::SignExtend, ty),
            (opcode, &[a]) if opcode.is_cast() => of(a)?.cast(Opcode::Truncate, ty),
            _ => return None,
        })
    }

    /// `to - from`, if only invariants are added on the way.
    fn added(&self, from: Value, to: Value, depth: u32) -> Option<Term> {
        let (func, depth) = (self.func, depth.checked_sub(1)?);
        if from == to {
            return Some(Term::int(Type::int(func.bits_of(from)?), 0));
        }
        if let Some(source) = func.only_source(to) {
            return self.added(from, source, depth);
        }
        let op = func.defining_op(to)?;
        let (earlier, opcode, amount) = match (func.opcode(op), func.operands(op)) {
            (Opcode::Copy, &[a]) => return self.added(from, a, depth),
            (Opcode::Add, &[a, b]) if self.invariant(a).is_some() => (b, Opcode::Add, a),
            (Opcode::Add | Opcode::Offset, &[a, b]) => (a, Opcode::Add, b),
            (Opcode::Sub, &[a, b]) => (a, Opcode::Sub, b),
            _ => return None,
        };
        Some(self.added(from, earlier, depth)?.binary(opcode, &self.invariant(amount)?))
    }
}
