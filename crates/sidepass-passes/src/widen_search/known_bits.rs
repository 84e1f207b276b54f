//! The bits that a mask such as `QUOTE | (strict ? CONTROL : 0)` may have, and must have.

use sidepass_sdk::loops::{Expr, Term};
use sidepass_sdk::prelude::*;

#[derive(Clone, Copy)]
pub struct KnownBits {
    pub may: u128,
    pub must: u128,
}

impl KnownBits {
    const UNKNOWN: Self = Self { may: u128::MAX, must: 0 };

    pub fn of(func: &Function, term: &Term) -> Self {
        match term.expr() {
            Expr::Value(value) => Self::of_value(func, *value, 4),
            Expr::Cast(Opcode::ZeroExtend | Opcode::Truncate, inner) => {
                Self::of(func, inner).cut_to(inner.ty())
            }
            _ => Self::UNKNOWN,
        }
    }

    fn of_value(func: &Function, value: Value, depth: u32) -> Self {
        if let Some(bits) = Term::value(func, value).constant() {
            return Self { may: bits, must: bits };
        }
        let Some(depth) = depth.checked_sub(1) else { return Self::UNKNOWN };
        let of = |value| Self::of_value(func, value, depth);
        let either = |a: Self, b: Self| Self { may: a.may | b.may, must: a.must & b.must };
        let Some(op) = func.defining_op(value) else {
            return func
                .passed_values(value)
                .into_iter()
                .map(of)
                .reduce(either)
                .unwrap_or(Self::UNKNOWN);
        };
        match (func.opcode(op), func.operands(op)) {
            (Opcode::Select, &[_, yes, no]) => either(of(yes), of(no)),
            (Opcode::Or, &[a, b]) => {
                Self { may: of(a).may | of(b).may, must: of(a).must | of(b).must }
            }
            (Opcode::Copy | Opcode::ZeroExtend | Opcode::Truncate, &[a]) => {
                of(a).cut_to(func.type_of(a)).cut_to(func.type_of(value))
            }
            _ => Self::UNKNOWN,
        }
    }

    fn cut_to(self, ty: Type) -> Self {
        let ones = u128::MAX >> (128 - ty.bits().unwrap_or(128));
        Self { may: self.may & ones, must: self.must & ones }
    }
}
