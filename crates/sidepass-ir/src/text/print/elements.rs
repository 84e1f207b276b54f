//! Numbers that are stored as bytes, and the attributes that hold many of them.

use super::Printer;
use crate::{Attr, AttrKind, FloatKind, Module, Signedness, Type, TypeKind};

/// As in MLIR, more elements than this are written as one hex string.
const MAX_LISTED: usize = 100;

/// How many bytes store one element; `None` if the elements are strings.
pub fn element_size(module: &Module, element: Type) -> Option<usize> {
    match *module.type_kind(element) {
        TypeKind::Complex(part) => Some(2 * element_size(module, part)?),
        _ => Some(module.width(element)?.div_ceil(8).max(1) as usize),
    }
}

/// Negates a number in two's complement, lowest byte first.
pub fn negate(bytes: &mut [u8]) {
    let mut carry = true;
    for byte in bytes {
        (*byte, carry) = (!*byte).overflowing_add(carry.into());
    }
}

/// The text with the fewest digits, but at least MLIR's seven, that reads back as `value`.
fn decimal(value: f64, kind: FloatKind) -> String {
    let reads_back =
        |text: &String| text.parse().is_ok_and(|v| kind.encode(v) == kind.encode(value));
    let mut texts = (6..16).map(|digits| format!("{value:.digits$e}"));
    let text = texts.find(reads_back).unwrap_or_else(|| format!("{value:.16e}"));
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    format!("{digits}e{:+03}", exponent.parse().unwrap_or(0))
}

impl Printer<'_> {
    /// Writes a number, or a complex pair.
    pub(super) fn scalar(&mut self, bytes: &[u8], ty: Type) -> &mut Self {
        let low = bytes.iter().take(16).rfold(0, |value, &byte| value << 8 | u128::from(byte));
        match *self.module.type_kind(ty) {
            TypeKind::Complex(part) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                self.put("(").scalar(real, part).put(",").scalar(imaginary, part).put(")")
            }
            TypeKind::Float(kind) => match kind.decode(low) {
                Some(value) => self.put(&*decimal(value, kind)),
                None => self.put(format_args!("0x{low:X}")),
            },
            TypeKind::Int(0, _) => self.put("0"),
            TypeKind::Int(1, _) => self.put(if low & 1 == 0 { "false" } else { "true" }),
            TypeKind::Int(bits @ 129.., sign) => self.wide_int(bytes, bits, sign),
            TypeKind::Int(bits, Signedness::Unsigned) => {
                self.put(format_args!("{}", low << (128 - bits) >> (128 - bits)))
            }
            TypeKind::Int(bits, _) => self.put((low as i128) << (128 - bits) >> (128 - bits)),
            _ => self.put(low as i64),
        }
    }

    fn wide_int(&mut self, bytes: &[u8], bits: u32, sign: Signedness) -> &mut Self {
        let mut bytes = bytes.to_vec();
        let (top, sign_bit) = (bytes.len() - 1, (bits - 1) % 8);
        if sign == Signedness::Signed && bytes[top] >> sign_bit & 1 == 1 {
            negate(&mut bytes);
            self.put("-");
        }
        bytes[top] &= u8::MAX >> (7 - sign_bit);
        let len = bytes.iter().rposition(|&byte| byte != 0).unwrap_or(0) + 1;
        self.put("0x").hex(bytes[..len].iter().rev())
    }

    fn hex<'a>(&mut self, bytes: impl Iterator<Item = &'a u8>) -> &mut Self {
        let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
        self.out.extend(bytes.flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
        self
    }

    pub(super) fn dense_array(&mut self, data: &[u8], element: Type) -> &mut Self {
        let elements = data.chunks(element_size(self.module, element).unwrap_or(1));
        self.put("array<").put(element).put(if data.is_empty() { "" } else { ": " });
        self.separated(elements, |p, bytes| p.scalar(bytes, element)).put(">")
    }

    /// Writes what stands inside `dense<…>`.
    pub(super) fn dense(&mut self, attr: Attr) -> &mut Self {
        self.elements(attr, false)
    }

    pub(super) fn sparse(&mut self, indices: Attr, values: Attr) -> &mut Self {
        self.put("sparse<");
        if !matches!(self.module.attr_kind(indices), AttrKind::Dense(data, _) if data.is_empty()) {
            self.elements(indices, true).put(", ").elements(values, false);
        }
        self.put(">")
    }

    /// `in_full` lists every element, for a literal whose shape is not given by a type.
    fn elements(&mut self, attr: Attr, in_full: bool) -> &mut Self {
        let module = self.module;
        match *module.attr_kind(attr) {
            AttrKind::DenseStrings(ref strings, ty) => {
                self.rows(ty, strings.len(), false, |p, index| p.attr_body(strings[index]))
            }
            AttrKind::Dense(ref data, ty) => {
                let element = module.element_type(ty).unwrap_or(ty);
                let size = element_size(module, element).unwrap_or(1);
                let fills_bytes = module.width(element) == Some(8 * size as u32);
                if data.len() / size > MAX_LISTED && fills_bytes && !in_full {
                    return self.put("\"0x").hex(data.iter()).put("\"");
                }
                self.rows(ty, data.len() / size, in_full, |p, index| {
                    p.scalar(&data[index * size..][..size], element)
                })
            }
            _ => self,
        }
    }

    fn rows(
        &mut self,
        ty: Type,
        stored: usize,
        in_full: bool,
        mut element: impl FnMut(&mut Self, usize) -> &mut Self,
    ) -> &mut Self {
        if stored == 0 || stored == 1 && !in_full {
            return (0..stored).fold(self, element);
        }
        // How many elements each level of brackets holds, the innermost first.
        let shape = self.module.shape(ty).unwrap_or_default();
        let spans = shape.iter().rev().scan(1, |span, extent| {
            *span *= extent.unwrap_or(1) as usize;
            Some(*span)
        });
        let spans: Vec<usize> = spans.collect();
        let edges =
            |index: usize| spans.iter().take_while(|&&span| index.is_multiple_of(span)).count();
        self.separated(0..spans.last().copied().unwrap_or(1), |p, index| {
            element(p.put(&*"[".repeat(edges(index))), index % stored)
                .put(&*"]".repeat(edges(index + 1)))
        })
    }
}
