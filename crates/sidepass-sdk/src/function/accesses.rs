//! Which memory an op reads and writes.

use std::fmt;

use sidepass_ir::host::{Detail, Opcode};
use sidepass_ir::{Attr, AttrKind, Module, Op, Type, Value};
use sidepass_wire::{Symbol, Touch};

use super::Function;

/// One access to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// Its first byte.
    pub address: Value,
    /// How many bytes it covers. A bit-field covers each byte that holds one of its bits.
    pub size: Size,
    /// Whether it reads them.
    pub reads: bool,
    /// Whether it may write them.
    pub writes: bool,
}

/// A number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// One that the compiler knows.
    Bytes(u64),
    /// One that the program computes, as a [`Target::word`](crate::Target::word).
    Value(Value),
}

/// What an address starts from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Base {
    /// A global or a local.
    Variable(Symbol),
    /// The parameter at this position.
    Param(usize),
}

impl fmt::Display for Base {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Base::Variable(symbol) => write!(f, "'{symbol}'"),
            Base::Param(position) => write!(f, "parameter {}", position + 1),
        }
    }
}

impl Function<'_> {
    /// An address as a variable or a parameter plus a constant number of bytes, if it is one.
    pub fn base_of(&self, address: Value) -> Option<(Base, i128)> {
        let (mut base, mut bytes) = (self.source_of(address), 0);
        while let Some(op) = self.defining_op(base) {
            if self.opcode(op) != Opcode::Offset {
                let symbol = self.symbol_of(op).filter(|_| self.opcode(op) == Opcode::Address)?;
                return Some((Base::Variable(symbol), bytes));
            }
            bytes += self.constant(self.source_of(self.operands(op)[1]))?;
            base = self.source_of(self.operands(op)[0]);
        }
        Some((Base::Param(self.params().iter().position(|&param| param == base)?), bytes))
    }

    /// Every access that a statement makes itself, reads first: a load or a store, a bit-field, an
    /// atomic op, both sides of a copy, a struct that a call takes or gives by value, and the
    /// memory operands of an opaque op.
    ///
    /// What a callee does is not listed, but for `memcpy`, its kin and the atomic builtins. Nor is
    /// memory in another address space. [`effects`](Module::effects) covers those.
    pub fn accesses(&self, op: impl Into<Op>) -> Vec<Access> {
        let op = op.into();
        if self.is_implicit(op) {
            return Vec::new();
        }
        let parts = self.operands(op).iter().filter_map(|&operand| self.implicit_part(operand));
        let mut found = Vec::new();
        for each in parts.chain([op]) {
            found.extend(self.touches(each).filter_map(|touch| self.access_of(each, touch)));
        }
        if self.touches(op).next().is_none() {
            found.extend(self.modelled_accesses(op));
        }
        found.sort_by_key(|access| access.writes);
        found
    }

    fn modelled_accesses(&self, op: Op) -> Vec<Access> {
        let operands = self.operands(op);
        let access = |index: usize, size, reads, writes| Access {
            address: operands[index],
            size,
            reads,
            writes,
        };
        let size_of =
            |value: Option<&Value>| Some(Size::Bytes(self.bytes_of(op, self.type_of(*value?))?));
        let (loaded, stored) = (size_of(self.result(op).as_ref()), size_of(operands.get(1)));
        match (self.opcode(op), loaded, stored) {
            (Opcode::Load | Opcode::LoadBits, Some(size), _) => vec![access(0, size, true, false)],
            (Opcode::Store | Opcode::StoreBits, _, Some(size)) => {
                vec![access(0, size, false, true)]
            }
            (Opcode::AtomicUpdate | Opcode::CompareExchange, _, Some(size)) => {
                vec![access(0, size, true, true)]
            }
            (Opcode::MemCopy | Opcode::MemMove, ..) => {
                let size = self.size_in(operands[2]);
                vec![access(1, size, true, false), access(0, size, false, true)]
            }
            (Opcode::MemFill, ..) => vec![access(0, self.size_in(operands[2]), false, true)],
            _ => Vec::new(),
        }
    }

    fn bytes_of(&self, op: Op, ty: Type) -> Option<u64> {
        let lanes: Option<u64> =
            self.shape(ty).map_or(Some(1), |shape| shape.iter().copied().product());
        let scalar =
            if ty == Type::PTR { self.target().word } else { self.element_type(ty).unwrap_or(ty) };
        let bit_offset = match self.detail(op) {
            Detail::Memory(memory) => memory.bit_offset,
            _ => 0,
        };
        Some((u64::from(bit_offset) + lanes? * u64::from(self.width(scalar)?)).div_ceil(8))
    }

    fn size_in(&self, value: Value) -> Size {
        let known = self.constant(value).and_then(|bytes| u64::try_from(bytes).ok());
        known.map_or(Size::Value(value), Size::Bytes)
    }

    fn access_of(&self, op: Op, touch: Touch) -> Option<Access> {
        let operand = |index: u32| self.operands(op).get(index as usize).copied();
        let size = match touch.size_operand {
            Some(index) => self.size_in(operand(index)?),
            None => Size::Bytes(touch.bytes),
        };
        Some(Access {
            address: operand(touch.operand)?,
            size,
            reads: touch.reads,
            writes: touch.writes,
        })
    }

    /// What the compiler says that an op touches, where the dialect does not.
    pub(crate) fn touches(&self, op: Op) -> impl Iterator<Item = Touch> + '_ {
        let listed =
            self.attr(op, "touches").and_then(|list| self.as_array(list)).unwrap_or_default();
        listed.iter().filter_map(|&touch| read_touch(self, touch))
    }

    /// The function of the C library that a call is known to be.
    pub(crate) fn library_callee(&self, op: Op) -> Option<&str> {
        let is_known = self.opcode(op) == Opcode::Call && self.touches(op).next().is_some();
        match is_known.then(|| self.detail(op))? {
            Detail::Symbol(name) => Some(self.str(name)),
            _ => None,
        }
    }
}

fn read_touch(module: &Module, touch: Attr) -> Option<Touch> {
    let AttrKind::Dict(entries) = module.attr_kind(touch) else { return None };
    let find = |key| entries.iter().find(|entry| module.str(entry.0) == key);
    let number = |key| u64::try_from(module.as_int(find(key)?.1)?).ok();
    Some(Touch {
        operand: number("operand")? as u32,
        reads: find("reads").is_some(),
        writes: find("writes").is_some(),
        bytes: number("bytes").unwrap_or(0),
        size_operand: number("size_operand").map(|index| index as u32),
    })
}
