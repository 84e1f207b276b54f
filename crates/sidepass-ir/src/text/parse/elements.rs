//! Attributes that hold many elements: `dense`, `sparse` and `array`.

use super::cursor::hex_byte;
use super::{Parsed, Parser};
use crate::text::print::element_size;
use crate::{Attr, AttrKind, Type, TypeKind};

/// The elements of a literal. One of the lists stays empty.
#[derive(Default)]
struct Elements {
    data: Vec<u8>,
    strings: Vec<Attr>,
    /// The extents of its brackets; `None` if it has none.
    shape: Option<Vec<u64>>,
}

/// Keeps one element of `size` items, if all are equal.
fn collapsed<T: PartialEq>(mut items: Vec<T>, size: usize) -> Box<[T]> {
    if items.chunks(size).all(|element| element == &items[..size]) {
        items.truncate(size);
    }
    items.into()
}

impl Parser<'_> {
    pub(super) fn dense_array(&mut self) -> Parsed<AttrKind> {
        let start = self.at;
        let element = self.ty()?;
        if !self.module.width(element).is_some_and(|bits| bits == 1 || bits % 8 == 0) {
            return self.fail_at(start, "an array holds i1, or numbers that fill whole bytes");
        }
        let mut data = Vec::new();
        self.after(":", |p| p.separated(|p| p.scalar(element, &mut data)))?;
        Ok(AttrKind::DenseArray(data.into(), element))
    }

    /// Reads `<body> : type`, the type first, as it says what the numbers in the body mean.
    fn typed_body(
        &mut self,
        ty: Option<Type>,
        body: impl FnOnce(&mut Self, Type, &[u64]) -> Parsed<AttrKind>,
    ) -> Parsed<AttrKind> {
        let start = self.at;
        self.expect("<")?;
        while !self.eat(">") {
            if matches!(self.peek(), None | Some(b':' | b'}' | b'<')) {
                return self.expected("'>'");
            }
            self.take(self.token_len(self.at));
        }
        let type_start = self.at;
        let ty = ty.map_or_else(|| self.colon_type(), Ok)?;
        let shape = self.module.shape(ty).and_then(|shape| shape.into_iter().collect());
        let Some(shape): Option<Vec<_>> = shape else {
            return self.fail_at(type_start, "elements need a type with a static shape");
        };
        let end = self.last_end;
        self.skip_to(start);
        let kind = self.between("<", ">", |p| body(p, ty, &shape))?;
        self.skip_to(end);
        Ok(kind)
    }

    pub(super) fn dense(&mut self, ty: Option<Type>) -> Parsed<AttrKind> {
        self.typed_body(ty, |p, ty, shape| {
            let start = p.at;
            let element = p.module.element_type(ty).unwrap_or(ty);
            let elements = match p.is_at(">") {
                true if shape.contains(&0) => Elements::default(),
                _ => p.elements(element, shape)?,
            };
            match &elements.shape {
                Some(found) if found != shape => p.fail_at(
                    start,
                    format_args!("the elements have shape {found:?}, but the type has {shape:?}"),
                ),
                _ => Ok(p.dense_kind(elements, element, ty)),
            }
        })
    }

    fn dense_kind(&self, elements: Elements, element: Type, ty: Type) -> AttrKind {
        match element_size(&self.module, element) {
            Some(size) => AttrKind::Dense(collapsed(elements.data, size), ty),
            None => AttrKind::DenseStrings(collapsed(elements.strings, 1), ty),
        }
    }

    pub(super) fn sparse(&mut self, ty: Option<Type>) -> Parsed<AttrKind> {
        self.typed_body(ty, |p, ty, shape| {
            let (start, rank) = (p.at, shape.len() as u64);
            let element = p.module.element_type(ty).unwrap_or(ty);
            let is_empty = p.is_at(">");
            let indices = if is_empty { Elements::default() } else { p.elements(Type::I64, &[1])? };
            let rows = indices.shape.clone().unwrap_or(vec![u64::from(!is_empty), rank]);
            let values = match is_empty {
                true => Elements::default(),
                false => p.expect(",").and_then(|()| p.elements(element, &rows[..1]))?,
            };
            let has_rows = rows[1..] == [rank] || rows.len() == 1 && rank == 1;
            if !has_rows || values.shape.as_ref().is_some_and(|shape| shape != &rows[..1]) {
                return p.fail_at(start, "expected one full index and one value for each element");
            }
            let indices = p.dense_tensor(indices, Type::I64, &rows);
            Ok(AttrKind::Sparse {
                indices,
                values: p.dense_tensor(values, element, &rows[..1]),
                ty,
            })
        })
    }

    fn dense_tensor(&mut self, elements: Elements, element: Type, shape: &[u64]) -> Attr {
        let shape = Some(shape.iter().copied().map(Some).collect());
        let ty = self.module.intern_type(TypeKind::Tensor { shape, element, encoding: None });
        let kind = self.dense_kind(elements, element, ty);
        self.module.intern_attr(kind)
    }

    /// Reads a literal. `shape` tells how long a hex string must be.
    fn elements(&mut self, element: Type, shape: &[u64]) -> Parsed<Elements> {
        let mut elements = Elements::default();
        match element_size(&self.module, element) {
            Some(size) if self.is_at("\"") => elements.data = self.hex(element, size, shape)?,
            _ => {
                let shape = self.rows(element, &mut elements)?;
                elements.shape = Some(shape).filter(|shape| !shape.is_empty());
            }
        }
        Ok(elements)
    }

    /// Reads an element or a list, and gives its shape.
    fn rows(&mut self, element: Type, into: &mut Elements) -> Parsed<Vec<u64>> {
        if !self.is_at("[") {
            return self.one_element(element, into).map(|()| Vec::new());
        }
        let mut row_shape = None;
        let rows = self.nested(|p| {
            p.list("[", "]", |p| {
                let start = p.at;
                let shape = p.rows(element, into)?;
                if *row_shape.get_or_insert_with(|| shape.clone()) != shape {
                    return p.fail_at(start, "this row does not have the shape of the first");
                }
                Ok(())
            })
        })?;
        Ok([rows.len() as u64].into_iter().chain(row_shape.unwrap_or_default()).collect())
    }

    fn one_element(&mut self, element: Type, into: &mut Elements) -> Parsed<()> {
        match *self.module.type_kind(element) {
            TypeKind::Int(..) | TypeKind::Index | TypeKind::Float(_) => {
                self.scalar(element, &mut into.data)
            }
            TypeKind::Complex(part) => self.between("(", ")", |p| {
                p.scalar(part, &mut into.data)?;
                p.expect(",")?;
                p.scalar(part, &mut into.data)
            }),
            _ => {
                let bytes = self.string()?;
                into.strings.push(self.module.string_attr(bytes));
                Ok(())
            }
        }
    }

    fn hex(&mut self, element: Type, size: usize, shape: &[u64]) -> Parsed<Vec<u8>> {
        let start = self.at;
        let text = self.string()?;
        let digits = text.strip_prefix(b"0x").filter(|digits| digits.len() % 2 == 0);
        let data = digits.and_then(|all| all.chunks(2).map(|d| hex_byte(d[0], d[1])).collect());
        let Some(data): Option<Vec<u8>> = data else {
            return self.fail_at(start, "expected \"0x\" and pairs of hex digits");
        };
        let count = shape.iter().fold(1, |count: u64, &extent| count.saturating_mul(extent));
        let length = data.len() as u64;
        // Booleans are packed, eight to a byte.
        match (self.module.width(element), &data[..]) {
            (Some(1), [splat @ (0 | 0xff)]) => Ok(vec![splat & 1]),
            (Some(1), _) if length == count.div_ceil(8) => {
                Ok((0..count as usize).map(|bit| data[bit / 8] >> (bit % 8) & 1).collect())
            }
            _ if data.len() == size || length == count.saturating_mul(size as u64) => Ok(data),
            _ => self.fail_at(start, format_args!("{length} bytes do not make {count} elements")),
        }
    }
}
