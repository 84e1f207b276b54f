//! Numbers. A literal is read first, and gets its meaning from a type that comes later.

use super::{Parsed, Parser};
use crate::text::{run_len, type_to_string};
use crate::{Attr, AttrKind, FloatKind, Signedness, Type, TypeKind};

/// The widest integer type in which a literal of more than 128 bits, or an array, is stored.
const MAX_STORED_BITS: u32 = 1 << 14;

#[derive(Clone, Copy)]
pub(super) struct Literal<'s> {
    start: usize,
    is_negative: bool,
    digits: &'s str,
    radix: u32,
    pub is_float: bool,
}

impl Literal<'_> {
    fn magnitude(&self) -> Option<u128> {
        u128::from_str_radix(self.digits, self.radix).ok()
    }

    fn value(&self) -> Option<i128> {
        match self.is_negative {
            true => 0i128.checked_sub_unsigned(self.magnitude()?),
            false => self.magnitude()?.try_into().ok(),
        }
    }

    /// The bits of the value, lowest byte first, if it fits the type.
    fn bytes(&self, bits: u32, sign: Signedness) -> Option<Vec<u8>> {
        // One byte more than is needed holds the sign.
        let mut bytes = vec![0u8; bits as usize / 8 + 2];
        for digit in self.digits.trim_start_matches('0').chars() {
            let mut carry = digit.to_digit(self.radix)?;
            for byte in &mut bytes {
                carry += u32::from(*byte) * self.radix;
                (*byte, carry) = (carry as u8, carry >> 8);
            }
            bytes.last().filter(|&&top| top == 0)?;
        }
        let is_negative = self.is_negative && bytes.iter().any(|&byte| byte != 0);
        if is_negative {
            crate::text::print::negate(&mut bytes);
        }
        let free_bits = bits - u32::from(is_negative || sign == Signedness::Signed).min(bits);
        let bit = |index: usize| bytes[index / 8] >> (index % 8) & 1 == 1;
        let fits = (free_bits as usize..bytes.len() * 8).all(|index| bit(index) == is_negative);
        bytes[bits as usize / 8] &= (1 << (bits % 8)) - 1;
        bytes.truncate(bits.div_ceil(8).max(1) as usize);
        (fits && !(is_negative && sign == Signedness::Unsigned)).then_some(bytes)
    }
}

fn fits(value: i128, bits: u32, sign: Signedness) -> bool {
    let needed = 128 - (value ^ value >> 127).leading_zeros();
    match (sign, value) {
        (_, 0) => true,
        (Signedness::Unsigned, ..0) => false,
        (Signedness::Signed, _) | (_, ..0) => needed < bits,
        _ => needed <= bits,
    }
}

impl<'s> Parser<'s> {
    /// Whether a number is next.
    pub fn is_at_number(&self) -> bool {
        matches!(self.peek(), Some(b'0'..=b'9' | b'-')) && !self.is_at("->")
    }

    pub(super) fn literal(&mut self) -> Parsed<Literal<'s>> {
        let start = self.at;
        let is_negative = self.eat("-");
        let text = self.bytes_from(self.at);
        let digits_from = |from: usize| from + run_len(&text[from..], |b| b.is_ascii_digit());
        let (skip, radix, mut len) = match text {
            [b'0', b'x', first, ..] if first.is_ascii_hexdigit() => {
                (2, 16, 2 + run_len(&text[2..], |byte| byte.is_ascii_hexdigit()))
            }
            [b'0'..=b'9', ..] => (0, 10, digits_from(0)),
            _ => return self.expected("a number"),
        };
        let is_float = radix == 10 && text.get(len) == Some(&b'.');
        if is_float {
            len = digits_from(len + 1);
            len = match text[len..] {
                [b'e' | b'E', b'0'..=b'9', ..] => digits_from(len + 1),
                [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits_from(len + 2),
                _ => len,
            };
        }
        Ok(Literal { start, is_negative, digits: &self.take(len)[skip..], radix, is_float })
    }

    /// Reads an integer that fits `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let literal = self.literal()?;
        match literal.value().map(T::try_from) {
            Some(Ok(value)) => Ok(value),
            _ if literal.is_float => self.fail_at(literal.start, "expected an integer"),
            _ => {
                let ty = std::any::type_name::<T>();
                self.fail_at(literal.start, format_args!("this integer does not fit {ty}"))
            }
        }
    }

    fn misfit<T>(&self, literal: Literal<'_>, ty: Type) -> Parsed<T> {
        let ty = type_to_string(&self.module, ty);
        self.fail_at(literal.start, format_args!("this number is not a value of type {ty}"))
    }

    fn float_bits(&self, literal: Literal<'_>, kind: FloatKind, ty: Type) -> Parsed<u128> {
        if let (true, Ok(value)) = (literal.is_float, literal.digits.parse::<f64>()) {
            return Ok(kind.encode(if literal.is_negative { -value } else { value }));
        }
        if literal.radix == 10 {
            return self.fail_at(literal.start, "a float needs a decimal point, as in '1.0'");
        }
        match literal.magnitude() {
            Some(bits) if !literal.is_negative && 128 - bits.leading_zeros() <= kind.width() => {
                Ok(bits)
            }
            _ => self.misfit(literal, ty),
        }
    }

    fn int_layout(&self, literal: Literal<'_>, ty: Type) -> Parsed<(u32, Signedness)> {
        match *self.module.type_kind(ty) {
            TypeKind::Int(bits, sign) if !literal.is_float => Ok((bits, sign)),
            TypeKind::Index if !literal.is_float => Ok((64, Signedness::Signed)),
            _ => self.misfit(literal, ty),
        }
    }

    fn int_bytes(&self, literal: Literal<'_>, ty: Type) -> Parsed<Vec<u8>> {
        let (bits, sign) = self.int_layout(literal, ty)?;
        if bits > MAX_STORED_BITS {
            let message = format_args!("numbers of more than {MAX_STORED_BITS} bits are not read");
            return self.fail_at(literal.start, message);
        }
        literal.bytes(bits, sign).map_or_else(|| self.misfit(literal, ty), Ok)
    }

    pub(super) fn number_attr(&mut self, literal: Literal<'_>, ty: Type) -> Parsed<Attr> {
        if let TypeKind::Float(kind) = *self.module.type_kind(ty) {
            let bits = self.float_bits(literal, kind, ty)?;
            return Ok(self.module.intern_attr(AttrKind::Float(bits, ty)));
        }
        let (bits, sign) = self.int_layout(literal, ty)?;
        match (literal.value(), literal.magnitude()) {
            (Some(value), _) if fits(value, bits, sign) => Ok(self.module.int_attr(value, ty)),
            (None, Some(value)) if ty == Type::int(128) && !literal.is_negative => {
                Ok(self.module.int_attr(value as i128, ty))
            }
            _ => {
                let bytes = self.int_bytes(literal, ty)?;
                Ok(self.module.intern_attr(AttrKind::WideInt(bytes.into(), ty)))
            }
        }
    }

    /// Reads a number, `true` or `false`, and appends its bytes.
    pub(super) fn scalar(&mut self, ty: Type, data: &mut Vec<u8>) -> Parsed<()> {
        let bits = self.module.width(ty).unwrap_or(0);
        if let (1, word @ ("true" | "false")) = (bits, self.peek_word()) {
            data.push(u8::from(self.take(word.len()) == "true"));
            return Ok(());
        }
        let literal = self.literal()?;
        let value = match *self.module.type_kind(ty) {
            TypeKind::Float(kind) => Some(self.float_bits(literal, kind, ty)?),
            _ => {
                let (_, sign) = self.int_layout(literal, ty)?;
                let is_small = |&value: &i128| (1..=128).contains(&bits) && fits(value, bits, sign);
                let value = literal.value().filter(is_small);
                value.map(|value| value as u128 & u128::MAX >> (128 - bits))
            }
        };
        match value {
            Some(value) => data.extend(&value.to_le_bytes()[..bits.div_ceil(8) as usize]),
            None => data.extend(self.int_bytes(literal, ty)?),
        }
        Ok(())
    }
}
