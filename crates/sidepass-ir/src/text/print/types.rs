//! Types.

use std::borrow::Borrow;

use super::{Print, Printer};
use crate::{Attr, Shape, Signedness, Type, TypeKind, Value};

impl Printer<'_> {
    pub(super) fn spell_type(&mut self, ty: Type) -> &mut Self {
        let module = self.module;
        match module.type_kind(ty) {
            TypeKind::Index => self.put("index"),
            TypeKind::None => self.put("none"),
            TypeKind::Unknown => self.put("<unknown>"),
            TypeKind::Int(32, Signedness::Signless) => self.put("i32"),
            TypeKind::Int(64, Signedness::Signless) => self.put("i64"),
            TypeKind::Int(bits, Signedness::Signless) => self.put("i").put(bits),
            TypeKind::Int(bits, Signedness::Signed) => self.put("si").put(bits),
            TypeKind::Int(bits, Signedness::Unsigned) => self.put("ui").put(bits),
            TypeKind::Float(kind) => self.put(kind.name()),
            TypeKind::Complex(part) => self.put("complex<").put(part).put(">"),
            TypeKind::Tuple(types) => self.put("tuple<").list(types).put(">"),
            TypeKind::Function { inputs, results } => {
                self.put("(").list(inputs).put(") -> ").result_types(results.iter().copied())
            }
            TypeKind::Vector { shape, element } => {
                self.put("vector<");
                for &(extent, is_scalable) in shape {
                    let (open, close) = if is_scalable { ("[", "]x") } else { ("", "x") };
                    self.put(open).put(extent).put(close);
                }
                self.put(element).put(">")
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.put("tensor<").shaped(shape.as_ref(), *element, &[*encoding])
            }
            TypeKind::MemRef { shape, element, layout, space } => {
                self.put("memref<").shaped(shape.as_ref(), *element, &[*layout, *space])
            }
            TypeKind::Dialect(text) => self.put("!").put(module.str(*text)),
            TypeKind::DialectWithAliases(pieces) => self.put("!").pieces(pieces),
        }
    }

    fn shaped(
        &mut self,
        shape: Option<&Shape>,
        element: Type,
        attrs: &[Option<Attr>],
    ) -> &mut Self {
        if shape.is_none() {
            self.put("*x");
        }
        for extent in shape.into_iter().flatten() {
            self.extent(*extent).put("x");
        }
        self.put(element);
        for &attr in attrs.iter().flatten() {
            self.put(", ").short_attr(attr);
        }
        self.put(">")
    }

    pub(super) fn extent(&mut self, extent: Option<impl Print>) -> &mut Self {
        match extent {
            Some(extent) => self.put(extent),
            None => self.put("?"),
        }
    }

    /// Writes the types of values, with commas between them.
    pub fn types_of(&mut self, values: impl IntoIterator<Item: Borrow<Value>>) -> &mut Self {
        let module = self.module;
        self.list(values.into_iter().map(|value| module.type_of(*value.borrow())))
    }

    /// Writes what follows an arrow: one type, or any number in parentheses.
    pub fn result_types(
        &mut self,
        types: impl ExactSizeIterator<Item = Type> + Clone,
    ) -> &mut Self {
        let is_bare =
            types.len() == 1 && types.clone().all(|ty| self.module.as_function(ty).is_none());
        if is_bare { self.list(types) } else { self.put("(").list(types).put(")") }
    }
}
