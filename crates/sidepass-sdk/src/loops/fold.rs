//! Makes terms, in a simple form: constants are folded and stand on the right, a negation is
//! pushed down to the compares, and a compare looks through the extensions that C adds.

use std::ops::RangeInclusive;

use sidepass_ir::host::{Detail, Opcode, Predicate};
use sidepass_ir::{Op, Type};

use super::term::{all_ones, signed};
use super::{Expr, Term};
use crate::Function;
use crate::host::Compare;

impl Term {
    /// A constant of an integer type, cut to its width.
    pub fn int(ty: Type, number: impl Into<i128>) -> Term {
        let bits = ty.bits().expect("the type is an integer");
        Term::new(Expr::Const(number.into() as u128 & all_ones(bits)), ty, bits)
    }

    /// A constant of this term's type.
    pub(super) fn number(&self, number: i128) -> Term {
        self.with(Expr::Const(number as u128 & all_ones(self.bits())))
    }

    /// What an op gives if its operands are these terms; `None` unless it has one result.
    pub fn of_op(func: &Function, op: Op, operands: Vec<Term>) -> Option<Term> {
        let (opcode, result) =
            (func.opcode(op), func.result(op).filter(|_| func.results(op).count() == 1)?);
        let are_numbers = func.bits_of(result).is_some() && operands.iter().all(|it| it.bits() > 0);
        let is = |name| is_called(func, op, name);
        Some(match (opcode, &operands[..]) {
            (Opcode::Copy | Opcode::Expect, [a, ..]) => a.clone(),
            // LLVM's `freeze` changes only a value that the program must not rely on.
            (Opcode::Opaque, [a]) if is("freeze") => a.clone(),
            // This is how GCC subtracts two pointers to elements of more than a byte.
            (Opcode::Opaque, [a, size])
                if is("exact_div_expr")
                    && a.is_between_pointers()
                    && size.constant().is_some_and(u128::is_power_of_two) =>
            {
                a.binary_const(Opcode::AShr, size.constant()?.ilog2())
            }
            (Opcode::Load, [address]) => Term::typed_as(func, result, Expr::Load(address.clone())),
            (Opcode::Const, _) if are_numbers => Term::value(func, result),
            (Opcode::Select, [condition, yes, no]) if are_numbers => condition.select(yes, no),
            (Opcode::Compare, [a, b]) if are_numbers => {
                a.compare(func.cast::<Compare>(op)?.predicate(func), b)
            }
            (_, [a, b]) if are_numbers && arithmetic(opcode, 0, 0, 8).is_some() => {
                a.binary(opcode, b)
            }
            (_, [a]) if are_numbers && opcode.is_cast() => a.cast(opcode, func.type_of(result)),
            _ => Term::typed_as(func, result, Expr::Other(op, operands)),
        })
    }

    fn is_between_pointers(&self) -> bool {
        let is_pointer = |side: &Term| matches!(side.expr(), Expr::Cast(Opcode::PtrToInt, _));
        matches!(self.expr(), Expr::Binary(Opcode::Sub, a, b) if is_pointer(a) || is_pointer(b))
    }

    /// Integer arithmetic other than a division, or `offset`.
    pub fn binary(&self, opcode: Opcode, rhs: &Term) -> Term {
        use Opcode::*;
        let (is_bool, ones) = (self.ty() == Type::I1, all_ones(self.bits()));
        match (opcode, self.expr(), rhs.expr()) {
            (_, &Expr::Const(a), &Expr::Const(b)) => {
                let result = arithmetic(opcode, a, b, self.bits());
                self.number(result.expect("the opcode is integer arithmetic") as i128)
            }
            (Add | Mul | And | Or | Xor, Expr::Const(_), _) => rhs.binary(opcode, self),
            (Add | Offset | Or | Xor | Shl | LShr | AShr, _, Expr::Const(0))
            | (Mul, _, Expr::Const(1)) => self.clone(),
            (And | Mul, _, Expr::Const(0)) => rhs.clone(),
            (And, _, &Expr::Const(b)) if b == ones => self.clone(),
            // LLVM widens a narrow index, and then masks it.
            (And, _, &Expr::Const(mask @ (0xff | 0xffff | 0xffff_ffff))) => {
                self.cast(Truncate, Type::int(mask.count_ones())).cast(ZeroExtend, self.ty())
            }
            (Or, _, &Expr::Const(b)) if b == ones => rhs.clone(),
            (Xor, _, Expr::Const(1)) if is_bool => self.negated(),
            (Sub, _, &Expr::Const(b)) => self.plus((b as i128).wrapping_neg()),
            (Add | Offset, Expr::Binary(inner, a, b), Expr::Const(_))
                if *inner == opcode && b.constant().is_some() =>
            {
                a.binary(opcode, &b.binary(Add, rhs))
            }
            (And | Or, ..) if self == rhs => self.clone(),
            (And | Or, ..) if is_bool && self.negated() == *rhs => {
                self.number((opcode == Or).into())
            }
            (And | Or, Expr::Cast(ZeroExtend, a), Expr::Cast(ZeroExtend, b))
                if a.ty() == b.ty() =>
            {
                a.binary(opcode, b).cast(ZeroExtend, self.ty())
            }
            _ => self.with(Expr::Binary(opcode, self.clone(), rhs.clone())),
        }
    }

    /// [`Term::binary`] with a constant on the right.
    pub fn binary_const(&self, opcode: Opcode, rhs: impl Into<i128>) -> Term {
        self.binary(opcode, &Term::int(Type::int(self.bits()), rhs))
    }

    /// An integer plus a constant, or a pointer plus that many bytes.
    pub(super) fn plus(&self, number: i128) -> Term {
        self.binary_const(if self.ty() == Type::PTR { Opcode::Offset } else { Opcode::Add }, number)
    }

    /// The factor, if it multiplies its first part by a constant.
    pub(super) fn scale(&self) -> Option<i128> {
        match self.expr() {
            Expr::Binary(Opcode::Mul, _, b) => Some(b.constant()? as i128),
            Expr::Binary(Opcode::Shl, _, b) => Some(1 << (b.constant()? % u128::from(self.bits()))),
            _ => None,
        }
    }

    /// An extension, a truncation, or a conversion between a pointer and a word.
    pub fn cast(&self, opcode: Opcode, ty: Type) -> Term {
        use Opcode::*;
        let bits = ty.bits().unwrap_or(self.bits());
        match (opcode, self.expr()) {
            _ if ty == self.ty() => self.clone(),
            (_, &Expr::Const(a)) => {
                Term::new(Expr::Const(convert(opcode, a, self.bits(), bits)), ty, bits)
            }
            (ZeroExtend | SignExtend, Expr::Cast(ZeroExtend, a)) => a.cast(ZeroExtend, ty),
            (SignExtend, Expr::Cast(SignExtend, a)) => a.cast(SignExtend, ty),
            (Truncate, Expr::Cast(inner @ (ZeroExtend | SignExtend | Truncate), a)) => {
                a.cast(if a.bits() > bits { Truncate } else { *inner }, ty)
            }
            _ => Term::new(Expr::Cast(opcode, self.clone()), ty, bits),
        }
    }

    /// An integer as it is, and a pointer as a word.
    pub fn to_integer(&self) -> Term {
        self.cast(Opcode::PtrToInt, Type::int(self.bits()))
    }

    /// Truncates or zero-extends, whichever gives the type.
    pub(super) fn resize(&self, ty: Type) -> Term {
        let narrows = ty.bits() < Some(self.bits());
        self.cast(if narrows { Opcode::Truncate } else { Opcode::ZeroExtend }, ty)
    }

    /// Compares two integers of one type, or two pointers.
    pub fn compare(&self, predicate: Predicate, rhs: &Term) -> Term {
        use Opcode::*;
        let is_equality = matches!(predicate, Predicate::Eq | Predicate::Ne);
        let narrowed = |extension| match extension {
            ZeroExtend => predicate.unsigned(),
            _ => predicate,
        };
        match (self.expr(), rhs.expr()) {
            (&Expr::Const(a), &Expr::Const(b)) => {
                return Term::int(Type::I1, holds(predicate, a, b, self.bits()));
            }
            (Expr::Const(_), _) => return rhs.compare(predicate.swapped(), self),
            (_, &Expr::Const(b)) if is_equality && self.ty() == Type::I1 => {
                let is_itself = (b == 1) == (predicate == Predicate::Eq);
                return if is_itself { self.clone() } else { self.negated() };
            }
            (Expr::Binary(Sub | Xor, a, b), Expr::Const(0)) if is_equality => {
                return a.compare(predicate, b);
            }
            (&Expr::Cast(extension @ (ZeroExtend | SignExtend), ref a), _) => {
                let narrow = rhs.cast(Truncate, a.ty());
                if narrow.cast(extension, rhs.ty()) == *rhs {
                    return a.compare(narrowed(extension), &narrow);
                }
            }
            _ => {}
        }
        Term::new(Expr::Compare(predicate, self.clone(), rhs.clone()), Type::I1, 1)
    }

    /// `self ? yes : no`.
    pub fn select(&self, yes: &Term, no: &Term) -> Term {
        let is_bool = yes.ty() == Type::I1;
        match (self.constant(), yes.constant(), no.constant()) {
            (Some(0), ..) => no.clone(),
            (Some(_), ..) => yes.clone(),
            (_, _, Some(0)) if is_bool => self.binary(Opcode::And, yes),
            (_, _, Some(_)) if is_bool => self.negated().binary(Opcode::Or, yes),
            (_, Some(0), _) if is_bool => self.negated().binary(Opcode::And, no),
            (_, Some(_), _) if is_bool => self.binary(Opcode::Or, no),
            _ => yes.with(Expr::Select(self.clone(), yes.clone(), no.clone())),
        }
    }

    /// Whether an integer lies in any of these unsigned ranges.
    pub fn within(&self, ranges: impl IntoIterator<Item = RangeInclusive<u128>>) -> Term {
        let mut sorted: Vec<_> = ranges.into_iter().filter(|range| !range.is_empty()).collect();
        sorted.sort_by_key(|range| *range.start());
        let mut ranges: Vec<RangeInclusive<u128>> = Vec::new();
        for range in sorted {
            match ranges.last_mut() {
                Some(last) if *range.start() <= last.end().saturating_add(1) => {
                    *last = *last.start()..=*range.end().max(last.end());
                }
                _ => ranges.push(range),
            }
        }
        let outside = complement(&ranges, self.bits());
        let is_point = |range: &RangeInclusive<u128>| range.start() == range.end();
        let against =
            |predicate, point: &u128| self.compare(predicate, &self.number(*point as i128));
        match (self.expr(), &ranges[..], &outside[..]) {
            (_, [], _) | (_, _, []) => Term::int(Type::I1, outside.is_empty()),
            (Expr::Const(a), ..) => Term::int(Type::I1, ranges.iter().any(|it| it.contains(a))),
            (_, [only], _) if is_point(only) => against(Predicate::Eq, only.start()),
            (_, _, [only]) if is_point(only) => against(Predicate::Ne, only.start()),
            (&Expr::Cast(extension @ (Opcode::ZeroExtend | Opcode::SignExtend), ref a), ..) => {
                // Each half of the narrow values is extended to one range.
                let half = all_ones(a.bits()) / 2;
                let halves =
                    [0, half + 1].map(|low| convert(extension, low, a.bits(), self.bits()));
                let narrowed = halves.into_iter().flat_map(|low| {
                    let clipped = ranges
                        .iter()
                        .map(move |it| low.max(*it.start())..=(low + half).min(*it.end()));
                    let narrow = |bound: &u128| bound & all_ones(a.bits());
                    clipped
                        .filter(|it| !it.is_empty())
                        .map(move |it| narrow(it.start())..=narrow(it.end()))
                });
                a.within(narrowed.collect::<Vec<_>>())
            }
            _ => Term::new(Expr::Within(self.clone(), ranges), Type::I1, 1),
        }
    }

    /// The opposite of an `i1`.
    pub fn negated(&self) -> Term {
        match self.expr() {
            Expr::Const(truth) => self.number((*truth == 0).into()),
            Expr::Compare(predicate, a, b) => {
                self.with(Expr::Compare(predicate.negated(), a.clone(), b.clone()))
            }
            Expr::Within(a, ranges) => {
                self.with(Expr::Within(a.clone(), complement(ranges, a.bits())))
            }
            Expr::Binary(Opcode::And, a, b) => {
                self.with(Expr::Binary(Opcode::Or, a.negated(), b.negated()))
            }
            Expr::Binary(Opcode::Or, a, b) => {
                self.with(Expr::Binary(Opcode::And, a.negated(), b.negated()))
            }
            Expr::Binary(Opcode::Xor, a, b) if b.constant() == Some(1) => a.clone(),
            _ => self.with(Expr::Binary(Opcode::Xor, self.clone(), self.number(1))),
        }
    }

    /// Whether all of these hold.
    pub fn all(conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions
            .into_iter()
            .fold(Term::int(Type::I1, 1), |all, next| all.binary(Opcode::And, &next))
    }

    /// Whether any of these holds.
    pub fn any(conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions
            .into_iter()
            .fold(Term::int(Type::I1, 0), |any, next| any.binary(Opcode::Or, &next))
    }

    /// Its value if every [`Expr::Element`] is this number; `None` if it depends on more.
    pub fn evaluate(&self, element: u128) -> Option<u128> {
        let of = |part: &Term| part.evaluate(element);
        Some(match self.expr() {
            Expr::Const(number) => *number,
            Expr::Element(_) => element,
            Expr::Binary(opcode, a, b) => arithmetic(*opcode, of(a)?, of(b)?, self.bits())?,
            Expr::Cast(opcode, a) => convert(*opcode, of(a)?, a.bits(), self.bits()),
            Expr::Compare(predicate, a, b) => holds(*predicate, of(a)?, of(b)?, a.bits()).into(),
            Expr::Select(condition, yes, no) => [of(no)?, of(yes)?][of(condition)? as usize],
            Expr::Within(a, ranges) => {
                let number = of(a)?;
                ranges.iter().any(|range| range.contains(&number)).into()
            }
            Expr::Lookup(table, offset) => table.read(of(offset)?, self.bits()),
            Expr::Value(_) | Expr::Load(_) | Expr::Other(..) => return None,
        })
    }
}

/// Whether this is the compiler's word for an opaque op.
pub(super) fn is_called(func: &Function, op: Op, word: &str) -> bool {
    matches!(func.detail(op), Detail::What(what) if func.str(what).split(' ').next() == Some(word))
}

fn arithmetic(opcode: Opcode, a: u128, b: u128, bits: u32) -> Option<u128> {
    let count = || (b % u128::from(bits)) as u32;
    let result = match opcode {
        Opcode::Add | Opcode::Offset => a.wrapping_add(b),
        Opcode::Sub => a.wrapping_sub(b),
        Opcode::Mul => a.wrapping_mul(b),
        Opcode::And => a & b,
        Opcode::Or => a | b,
        Opcode::Xor => a ^ b,
        Opcode::Shl => a << count(),
        Opcode::LShr => a >> count(),
        Opcode::AShr => (signed(a, bits) >> count()) as u128,
        Opcode::UMin => a.min(b),
        Opcode::UMax => a.max(b),
        Opcode::SMin => signed(a, bits).min(signed(b, bits)) as u128,
        Opcode::SMax => signed(a, bits).max(signed(b, bits)) as u128,
        _ => return None,
    };
    Some(result & all_ones(bits))
}

fn convert(opcode: Opcode, number: u128, from_bits: u32, to_bits: u32) -> u128 {
    let wide =
        if opcode == Opcode::SignExtend { signed(number, from_bits) as u128 } else { number };
    wide & all_ones(to_bits)
}

fn holds(predicate: Predicate, a: u128, b: u128, bits: u32) -> bool {
    let order =
        if predicate.is_signed() { signed(a, bits).cmp(&signed(b, bits)) } else { a.cmp(&b) };
    match predicate {
        Predicate::Eq => order.is_eq(),
        Predicate::Ne => order.is_ne(),
        Predicate::Ult | Predicate::Slt => order.is_lt(),
        Predicate::Ule | Predicate::Sle => order.is_le(),
        Predicate::Ugt | Predicate::Sgt => order.is_gt(),
        Predicate::Uge | Predicate::Sge => order.is_ge(),
    }
}

fn complement(ranges: &[RangeInclusive<u128>], bits: u32) -> Vec<RangeInclusive<u128>> {
    let (mut gaps, mut next) = (Vec::new(), Some(0));
    for range in ranges {
        gaps.extend(next.filter(|next| next < range.start()).map(|next| next..=range.start() - 1));
        next = range.end().checked_add(1).filter(|&next| next <= all_ones(bits));
    }
    gaps.extend(next.map(|next| next..=all_ones(bits)));
    gaps
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const OPCODES: [Opcode; 9] = {
        use Opcode::*;
        [Add, Sub, Mul, And, Or, Xor, Shl, LShr, SMax]
    };
    const NUMBERS: [i128; 10] = [0, 0, 1, -1, 7, 127, 128, 255, -128, 0xffff];

    /// Builds a term of one byte by the choices in `dice`, and beside it computes its value.
    fn build(
        dice: &mut impl Iterator<Item = usize>,
        byte: u8,
        bits: u32,
        depth: u32,
    ) -> (Term, u128) {
        let (ty, [kind, pick, other]) =
            (Type::int(bits), [(); 3].map(|()| dice.next().unwrap_or(0)));
        let mut part = |bits| build(dice, byte, bits, depth - 1);
        let other_bits = [8, 16, 32][other % 3];
        match if depth == 0 { kind % 2 } else { kind % 8 } {
            0 if bits == 8 => (Term::new(Expr::Element(0), ty, 8), byte.into()),
            0 | 1 => {
                (Term::int(ty, NUMBERS[pick % 10]), NUMBERS[pick % 10] as u128 & all_ones(bits))
            }
            2 | 3 if bits == 1 => {
                let ((a, x), (b, y), predicate) =
                    (part(other_bits), part(other_bits), Predicate::ALL[pick % 10]);
                (a.compare(predicate, &b), holds(predicate, x, y, other_bits).into())
            }
            4 if bits == 1 => {
                let (a, x) = part(other_bits);
                let [low, high] =
                    [pick, pick / 10].map(|it| NUMBERS[it % 10] as u128 & all_ones(other_bits));
                (
                    a.within([low..=high, 3..=5]).negated(),
                    (!(low..=high).contains(&x) && !(3..=5).contains(&x)).into(),
                )
            }
            2..=4 => {
                let from = if pick % 5 == 0 { 1 } else { other_bits };
                let opcode = if from > bits {
                    Opcode::Truncate
                } else {
                    [Opcode::ZeroExtend, Opcode::SignExtend][pick % 2]
                };
                let (a, x) = part(from);
                (a.cast(opcode, ty), convert(opcode, x, from, bits))
            }
            5 => {
                let ((condition, truth), (a, x), (b, y)) = (part(1), part(bits), part(bits));
                (condition.select(&a, &b), if truth == 1 { x } else { y })
            }
            _ => {
                let ((a, x), (b, y), opcode) = (part(bits), part(bits), OPCODES[pick % 9]);
                (a.binary(opcode, &b), arithmetic(opcode, x, y, bits).unwrap())
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_simple_form_has_the_value_of_the_plain_one(dice in prop::collection::vec(0..1000usize, 300), byte: u8, is_test: bool) {
            let (term, value) = build(&mut dice.into_iter(), byte, if is_test { 1 } else { 32 }, 5);
            prop_assert_eq!(term.evaluate(byte.into()), Some(value), "{:?}", term);
        }
    }
}
