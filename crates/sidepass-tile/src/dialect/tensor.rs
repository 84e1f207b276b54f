//! Handles on tensors and on the buffers behind them.

use std::ops::Range;

use sidepass_ir::{Attr, Module, Op, Value};

use super::{DataType, Entity, Memory, Sym, declaration};
use crate::data;

/// A buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RawTensor(pub(crate) Value);

impl RawTensor {
    /// The op that declares it.
    pub fn op(self, m: &Module) -> Op {
        declaration(m, self.0)
    }

    pub(crate) fn field(self, m: &Module, key: &str) -> Option<Attr> {
        data::field(m, self.op(m), key)
    }

    /// The magic number.
    pub fn magic(self, m: &Module) -> i64 {
        super::magic(m, Entity::Raw, self.op(m))
    }

    /// The magic of the buffer that this one aliases, or else its own.
    pub fn actual_magic(self, m: &Module) -> i64 {
        let actual = data::int(m, self.field(m, "actual_rawmagic")).filter(|&magic| magic >= 0);
        actual.unwrap_or_else(|| self.magic(m))
    }

    /// The type of the elements.
    pub fn data_type(self, m: &Module) -> DataType {
        data::typed(m, self.field(m, "datatype")).unwrap_or(DataType(-1))
    }

    /// The extents. One of -1 is known only at run time.
    pub fn shape(self, m: &Module) -> Vec<i64> {
        data::ints(m, self.field(m, "rawshape"))
    }

    /// The name, if it has one.
    pub fn symbol(self, m: &Module) -> Option<&str> {
        data::text(m, self.field(m, "symbol")).filter(|symbol| !symbol.is_empty())
    }
}

/// A window on a [`RawTensor`]. Any number of ops may write it and read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tensor(pub(crate) Value);

impl Tensor {
    /// The tensor that an op of the IR declares, if it is a `tile.tensor`.
    pub fn declared_by(m: &Module, op: Op) -> Option<Tensor> {
        m.result(op).filter(|_| Entity::of(m, op) == Some(Entity::Tensor)).map(Tensor)
    }

    /// The op that declares it.
    pub fn op(self, m: &Module) -> Op {
        declaration(m, self.0)
    }

    pub(crate) fn field(self, m: &Module, key: &str) -> Option<Attr> {
        data::field(m, self.op(m), key)
    }

    /// The magic number.
    pub fn magic(self, m: &Module) -> i64 {
        super::magic(m, Entity::Tensor, self.op(m))
    }

    /// The buffer.
    pub fn raw(self, m: &Module) -> RawTensor {
        RawTensor(m.operands(self.op(m)).first().copied().unwrap_or(self.0))
    }

    /// The type of the elements.
    pub fn data_type(self, m: &Module) -> DataType {
        self.raw(m).data_type(m)
    }

    /// The extents, with padding. One of -1 is known only at run time.
    pub fn shape(self, m: &Module) -> Vec<i64> {
        data::ints(m, self.field(m, "shape"))
    }

    /// The extents before padding.
    pub fn valid_shape(self, m: &Module) -> Vec<i64> {
        data::ints(m, self.field(m, "validshape").or_else(|| self.field(m, "shape")))
    }

    /// The extents that hold data at run time; empty if the dump has none.
    pub fn dynamic_valid_shape(self, m: &Module) -> Vec<Sym> {
        data::typed(m, self.field(m, "dynvalidshape")).unwrap_or_default()
    }

    /// Where the window starts in the buffer.
    pub fn offset(self, m: &Module) -> Vec<i64> {
        data::ints(m, self.field(m, "offset"))
    }

    /// The memory level that the tensor is in.
    pub fn memory(self, m: &Module) -> Memory {
        self.memory_of(m, "asis")
    }

    pub(crate) fn memory_of(self, m: &Module, key: &str) -> Memory {
        let level = self.field(m, "mem_type").and_then(|levels| data::entry(m, levels, key));
        data::typed(m, level).unwrap_or(Memory::UNKNOWN)
    }

    /// Tensors with one id share storage. Early graphs have none.
    pub fn memory_id(self, m: &Module) -> Option<i64> {
        data::int(m, self.field(m, "mem_id")).filter(|&id| id >= 0)
    }

    /// The bytes that scheduling gave the tensor.
    pub fn memory_range(self, m: &Module) -> Option<Range<i64>> {
        match data::ints(m, self.field(m, "mem_range"))[..] {
            [start, end] if start < end => Some(start..end),
            _ => None,
        }
    }
}
