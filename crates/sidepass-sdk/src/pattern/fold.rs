//! Computes integer ops whose operands are constants.

use sidepass_ir::Op;
use sidepass_ir::host::{Detail, Opcode, Predicate};

use crate::function::Function;

impl Function<'_> {
    /// The constant that an op gives, if it is integer arithmetic on constants that neither traps
    /// nor gives poison. Only the bits of its type count.
    pub fn fold(&self, op: impl Into<Op>) -> Option<i128> {
        let op = op.into();
        let operands = self.operands(op);
        let bits = self.type_of(*operands.first()?).bits()?;
        let signed: Vec<i128> =
            operands.iter().map(|&it| self.integer(it)).collect::<Option<_>>()?;
        self.type_of(self.result(op)?).bits()?;
        match (self.opcode(op), self.detail(op), &signed[..]) {
            (Opcode::Compare, Detail::Predicate(predicate), &[a, b]) => {
                Some(holds(predicate, a, b).into())
            }
            (Opcode::Select, _, &[condition, yes, no]) => {
                Some(if condition != 0 { yes } else { no })
            }
            (opcode, _, &[a]) => unary(opcode, a, bits),
            (opcode, _, &[a, b]) => binary(opcode, a, b, bits),
            _ => None,
        }
    }
}

fn unsigned(number: i128, bits: u32) -> u128 {
    number as u128 & u128::MAX >> (128 - bits)
}

/// Sign extension keeps the unsigned order too, so the width plays no part.
fn holds(predicate: Predicate, a: i128, b: i128) -> bool {
    use Predicate::*;
    let order = if predicate.is_signed() { a.cmp(&b) } else { (a as u128).cmp(&(b as u128)) };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
    }
}

fn unary(opcode: Opcode, a: i128, bits: u32) -> Option<i128> {
    let x = unsigned(a, bits);
    Some(match opcode {
        Opcode::Copy | Opcode::SignExtend | Opcode::Truncate => a,
        Opcode::ZeroExtend => x as i128,
        Opcode::PopCount => x.count_ones().into(),
        Opcode::ByteSwap => (x.swap_bytes() >> (128 - bits)) as i128,
        Opcode::TrailingZeros if x != 0 => x.trailing_zeros().into(),
        Opcode::LeadingZeros if x != 0 => (x.leading_zeros() - (128 - bits)).into(),
        _ => return None,
    })
}

fn binary(opcode: Opcode, a: i128, b: i128, bits: u32) -> Option<i128> {
    let (x, y) = (unsigned(a, bits), unsigned(b, bits));
    let count = u32::try_from(b).ok().filter(|&count| count < bits);
    let divides = b != 0 && !(b == -1 && a == i128::MIN >> (128 - bits));
    Some(match opcode {
        Opcode::Add => a.wrapping_add(b),
        Opcode::Sub => a.wrapping_sub(b),
        Opcode::Mul => a.wrapping_mul(b),
        Opcode::And => a & b,
        Opcode::Or => a | b,
        Opcode::Xor => a ^ b,
        Opcode::SMin => a.min(b),
        Opcode::SMax => a.max(b),
        Opcode::UMin => x.min(y) as i128,
        Opcode::UMax => x.max(y) as i128,
        Opcode::SDiv if divides => a / b,
        Opcode::SRem if divides => a % b,
        Opcode::UDiv => x.checked_div(y)? as i128,
        Opcode::URem => x.checked_rem(y)? as i128,
        Opcode::Shl => a << count?,
        Opcode::AShr => a >> count?,
        Opcode::LShr => (x >> count?) as i128,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_of_bytes_folds_as_the_machine_computes() {
        for (a, b) in (i8::MIN..=i8::MAX).flat_map(|a| (i8::MIN..=i8::MAX).map(move |b| (a, b))) {
            let (x, y, count) = (a as u8, b as u8, u32::from(b as u8));
            let signed = |result: Option<u8>| result.map(|it| it as i8);
            for (opcode, expected) in [
                (Opcode::Mul, Some(a.wrapping_mul(b))),
                (Opcode::SDiv, a.checked_div(b)),
                (Opcode::SRem, a.checked_rem(b)),
                (Opcode::UDiv, signed(x.checked_div(y))),
                (Opcode::URem, signed(x.checked_rem(y))),
                (Opcode::UMax, signed(Some(x.max(y)))),
                (Opcode::Shl, a.checked_shl(count)),
                (Opcode::AShr, a.checked_shr(count)),
                (Opcode::LShr, signed(x.checked_shr(count))),
            ] {
                let folded = binary(opcode, a.into(), b.into(), 8).map(|it| it as i8);
                assert_eq!(folded, expected, "{opcode:?} {a} {b}");
            }
            assert_eq!(holds(Predicate::Ult, a.into(), b.into()), x < y);
            assert_eq!(holds(Predicate::Sge, a.into(), b.into()), a >= b);
        }
    }
}
