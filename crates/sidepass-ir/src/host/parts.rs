//! The details that take several attributes.

use super::table::Word;
use super::{MemoryOrder, Update};
use crate::{Attr, AttrKind, Module, Name, Op, Type};

/// How an op accesses memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// `align`: the alignment in bytes that it relies on.
    pub align: u64,
    /// `alias`: the compiler's words for the types and promises by which it tells this access from
    /// others. Without them, it may alias anything.
    pub alias: Option<Name>,
    /// `order`: how it orders other accesses, if it is atomic.
    pub order: Option<MemoryOrder>,
    /// `update`: what an atomic update stores.
    pub update: Option<Update>,
    /// `bit_offset`: where in its first byte a bit-field starts, counted from the lowest bit, or on
    /// a big-endian target from the highest. Its width is that of its value.
    pub bit_offset: u32,
}

impl Memory {
    /// A plain access with this alignment.
    pub fn aligned(align: u64) -> Self {
        Self { align, alias: None, order: None, update: None, bit_offset: 0 }
    }

    pub(super) fn of(module: &Module, op: Op) -> Option<Self> {
        let number = |key| u64::try_from(module.as_int(module.attr(op, key)?)?).ok();
        Some(Self {
            align: number("align").filter(|align| align.is_power_of_two())?,
            alias: name(module, op, "alias"),
            order: word(module, op, "order"),
            update: word(module, op, "update"),
            bit_offset: number("bit_offset").map_or(0, |offset| offset as u32 % 8),
        })
    }

    pub(super) fn entries(self, module: &mut Module) -> Vec<(&'static str, Attr)> {
        let mut entries = vec![("align", module.int_attr(self.align.into(), Type::I64))];
        entries.extend(self.alias.map(|alias| ("alias", name_attr(module, alias))));
        entries.extend(self.order.map(|order| ("order", module.string_attr(order.text()))));
        entries.extend(self.update.map(|update| ("update", module.string_attr(update.text()))));
        if self.bit_offset != 0 {
            entries.push(("bit_offset", module.int_attr(self.bit_offset.into(), Type::I64)));
        }
        entries
    }
}

/// Inline assembly, as GCC's extended `asm` writes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assembly {
    /// `text`: its lines, in which `%0` is the first result, and the operands follow the results.
    pub text: String,
    /// `constraints`: one for each result, such as `=r`, and then one for each operand.
    pub constraints: Vec<String>,
    /// `clobbers`: the registers that it changes besides, and `cc` or `memory`.
    pub clobbers: Vec<String>,
}

impl Assembly {
    pub(super) fn of(module: &Module, op: Op) -> Option<Self> {
        let text = |attr| module.as_str(attr).map(str::to_owned);
        let texts =
            |key| module.as_array(module.attr(op, key)?)?.iter().map(|&it| text(it)).collect();
        let (constraints, clobbers): (Option<_>, Option<_>) =
            (texts("constraints"), texts("clobbers"));
        Some(Self {
            text: text(module.attr(op, "text")?)?,
            constraints: constraints?,
            clobbers: clobbers?,
        })
    }

    pub(super) fn entries(&self, module: &mut Module) -> Vec<(&'static str, Attr)> {
        let mut entries = vec![("text", module.string_attr(&self.text))];
        for (key, texts) in [("constraints", &self.constraints), ("clobbers", &self.clobbers)] {
            let texts = texts.iter().map(|text| module.string_attr(text)).collect();
            entries.push((key, module.intern_attr(AttrKind::Array(texts))));
        }
        entries
    }
}

pub(super) fn word<W: Word>(module: &Module, op: Op, key: &str) -> Option<W> {
    W::parse(module.as_str(module.attr(op, key)?)?)
}

pub(super) fn name(module: &Module, op: Op, key: &str) -> Option<Name> {
    match module.attr_kind(module.attr(op, key)?) {
        AttrKind::SymbolRef(path) => path.first().copied(),
        _ => None,
    }
}

pub(super) fn name_attr(module: &mut Module, name: Name) -> Attr {
    module.intern_attr(AttrKind::SymbolRef([name].into()))
}
