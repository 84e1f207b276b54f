//! Types.

use super::{Parsed, Parser};
use crate::text::{run_len, type_to_string};
use crate::{Attr, AttrKind, FloatKind, Shape, Signedness, Type, TypeKind};

/// MLIR's limit.
const MAX_INT_BITS: u32 = (1 << 24) - 1;

/// The sign and the digits of a word such as `si32`.
fn int_name(word: &str) -> Option<(Signedness, &str)> {
    let (sign, digits) = match word.as_bytes() {
        [b'i', ..] => (Signedness::Signless, &word[1..]),
        [b's', b'i', ..] => (Signedness::Signed, &word[2..]),
        [b'u', b'i', ..] => (Signedness::Unsigned, &word[2..]),
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|b| b.is_ascii_digit())).then_some((sign, digits))
}

impl Parser<'_> {
    /// Whether a type is next.
    pub fn is_at_type(&self) -> bool {
        let word = self.peek_word();
        matches!(self.peek(), Some(b'(' | b'!'))
            || matches!(
                word,
                "index" | "none" | "complex" | "tuple" | "vector" | "tensor" | "memref"
            )
            || int_name(word).is_some()
            || FloatKind::from_name(word).is_some()
    }

    /// Reads a type.
    pub fn ty(&mut self) -> Parsed<Type> {
        let word = self.peek_word();
        let kind = if let Some((sign, digits)) = int_name(word) {
            match digits.parse() {
                Ok(bits @ 1..=128) if sign == Signedness::Signless => {
                    self.take(word.len());
                    return Ok(Type::int(bits));
                }
                Ok(bits @ ..=MAX_INT_BITS) => TypeKind::Int(bits, sign),
                _ => return self.fail(format_args!("an integer has at most {MAX_INT_BITS} bits")),
            }
        } else if word == "index" {
            TypeKind::Index
        } else if word == "none" {
            TypeKind::None
        } else if let Some(kind) = FloatKind::from_name(word) {
            TypeKind::Float(kind)
        } else {
            return self.nested(|p| p.composite_type(word));
        };
        self.take(word.len());
        Ok(self.module.intern_type(kind))
    }

    /// Reads `: type`.
    pub fn colon_type(&mut self) -> Parsed<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// Reads what follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Parsed<Vec<Type>> {
        if self.is_at("(") { self.list("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// Reads `-> results`, if an arrow is next.
    pub fn arrow_types(&mut self) -> Parsed<Vec<Type>> {
        Ok(self.after("->", Self::result_types)?.unwrap_or_default())
    }

    /// Reads a function type, and gives its inputs and results.
    pub fn signature(&mut self) -> Parsed<(Vec<Type>, Vec<Type>)> {
        let start = self.at;
        if self.is_at("(") {
            let inputs = self.list("(", ")", Self::ty)?;
            self.expect("->")?;
            return Ok((inputs, self.result_types()?));
        }
        let ty = self.ty()?;
        match self.module.as_function(ty) {
            Some((inputs, results)) => Ok((inputs.into(), results.into())),
            None => self.fail_at(start, "expected a function type, such as '(i32) -> i32'"),
        }
    }

    fn composite_type(&mut self, word: &str) -> Parsed<Type> {
        let body = match word {
            _ if self.is_at("!") => return self.dialect_type(),
            _ if self.is_at("(") => {
                let (inputs, results) = self.signature()?;
                return Ok(self.module.function_type(&inputs, &results));
            }
            "complex" => Self::complex,
            "tuple" => Self::tuple,
            "vector" => Self::vector,
            "tensor" => Self::tensor,
            "memref" => Self::memref,
            _ => return self.expected("a type"),
        };
        self.take(word.len());
        let kind = self.between("<", ">", body)?;
        Ok(self.module.intern_type(kind))
    }

    fn element(&mut self, container: &str) -> Parsed<Type> {
        let start = self.at;
        let element = self.ty()?;
        let is_allowed = match self.module.type_kind(element) {
            TypeKind::Int(..) | TypeKind::Float(_) => true,
            TypeKind::Index | TypeKind::Dialect(_) | TypeKind::DialectWithAliases(_) => {
                container != "complex"
            }
            TypeKind::Complex(_) | TypeKind::Vector { .. } => {
                matches!(container, "tensor" | "memref")
            }
            TypeKind::MemRef { .. } => container == "memref",
            _ => false,
        };
        if !is_allowed {
            let element = type_to_string(&self.module, element);
            return self.fail_at(start, format_args!("a {container} cannot hold {element}"));
        }
        Ok(element)
    }

    fn complex(&mut self) -> Parsed<TypeKind> {
        self.element("complex").map(TypeKind::Complex)
    }

    fn tuple(&mut self) -> Parsed<TypeKind> {
        let types = if self.is_at(">") { Vec::new() } else { self.separated(Self::ty)? };
        Ok(TypeKind::Tuple(types.into()))
    }

    /// Reads decimal digits alone, as `0x4` is two extents.
    fn extent(&mut self) -> Parsed<u64> {
        let len = run_len(self.bytes_from(self.at), |byte| byte.is_ascii_digit());
        let Ok(extent) = self.rest()[..len].parse::<i64>() else {
            return self.expected("an extent below 2^63");
        };
        self.take(len);
        Ok(extent as u64)
    }

    fn times(&mut self) -> Parsed<()> {
        if self.peek() != Some(b'x') {
            return self.expected("'x' after the extent");
        }
        self.take(1);
        Ok(())
    }

    fn shape(&mut self) -> Parsed<Option<Shape>> {
        if self.eat("*") {
            return self.times().map(|()| None);
        }
        let mut shape = Vec::new();
        while let Some(b'0'..=b'9' | b'?') = self.peek() {
            shape.push(if self.eat("?") { None } else { Some(self.extent()?) });
            self.times()?;
        }
        Ok(Some(shape.into()))
    }

    fn vector(&mut self) -> Parsed<TypeKind> {
        let mut shape = Vec::new();
        while let Some(first @ (b'0'..=b'9' | b'[')) = self.peek() {
            let (start, is_scalable) = (self.at, first == b'[');
            let extent =
                if is_scalable { self.between("[", "]", Self::extent)? } else { self.extent()? };
            if extent == 0 {
                return self.fail_at(start, "the extents of a vector must be positive");
            }
            shape.push((extent, is_scalable));
            self.times()?;
        }
        Ok(TypeKind::Vector { shape: shape.into(), element: self.element("vector")? })
    }

    fn tensor(&mut self) -> Parsed<TypeKind> {
        let (shape, element) = (self.shape()?, self.element("tensor")?);
        let encoding = if shape.is_some() { self.after(",", Self::attr)? } else { None };
        Ok(TypeKind::Tensor { shape, element, encoding })
    }

    fn memref(&mut self) -> Parsed<TypeKind> {
        let (shape, element) = (self.shape()?, self.element("memref")?);
        let start = self.at;
        let (first, second) = (self.after(",", Self::attr)?, self.after(",", Self::attr)?);
        let layout_rank = |attr: Attr| match self.module.attr_kind(attr) {
            AttrKind::AffineMap(map) => Some(map.dims()),
            AttrKind::Strided { strides, .. } => Some(strides.len()),
            _ => None,
        };
        let rank = first.and_then(layout_rank);
        if rank.is_some() && rank != shape.as_ref().map(|shape| shape.len()) {
            return self.fail_at(start, "the layout does not have the rank of the memref");
        }
        let (layout, space) =
            if rank.or(second.map(|_| 0)).is_some() { (first, second) } else { (None, first) };
        let is_identity = |&layout: &Attr| matches!(self.module.attr_kind(layout), AttrKind::AffineMap(map) if map.is_identity());
        let layout = layout.filter(|layout| !is_identity(layout));
        let space = space.filter(|&space| self.module.as_int(space) != Some(0));
        Ok(TypeKind::MemRef { shape, element, layout, space })
    }
}
