//! Builds the ops of wide searches: speculative loads, vectors and masks.

use sidepass_ir::host::{Detail, Opcode, Predicate};
use sidepass_ir::{Type, TypeKind, Value};

use super::Builder;
use crate::snapshot::vector_type;

impl Builder<'_, '_> {
    /// The same pointer, hidden from the optimizer, for [`Builder::speculative_load`].
    #[track_caller]
    pub fn hide(&mut self, pointer: Value) -> Value {
        self.plain(Opcode::Hide, &[pointer], Type::PTR)
    }

    /// Reads at `offset` bytes from a hidden pointer. The read may leave the object, but not the
    /// readable pages; the bytes outside the object have some fixed value.
    #[track_caller]
    pub fn speculative_load(&mut self, ty: Type, hidden: Value, offset: Value) -> Value {
        self.plain(Opcode::SpeculativeLoad, &[hidden, offset], ty)
    }

    /// The type of a vector of this many bytes.
    pub fn byte_vector(&mut self, lanes: u32) -> Type {
        self.vector(lanes, Type::I8)
    }

    /// The type of a vector of this many bytes, with lanes of 1, 2, 4 or 8.
    pub fn vector(&mut self, bytes: u32, lane: Type) -> Type {
        vector_type(self.func.module, bytes * 8 / lane.bits().unwrap_or(8), lane)
    }

    fn mask_of(&mut self, vector: Value) -> Type {
        let TypeKind::Vector { shape, element } = self.type_kind(self.type_of(vector)) else {
            return Type::I1;
        };
        let bytes = shape[0].0 as u32 * element.bits().unwrap_or(0) / 8;
        vector_type(self.func.module, bytes, Type::I1)
    }

    /// A vector of this many bytes, with an integer in every lane. [`Builder::binary`] computes
    /// with vectors and masks, by [`Opcode::VectorAdd`], [`Opcode::VectorAnd`] and their kin.
    #[track_caller]
    pub fn vector_splat(&mut self, lane: Value, bytes: u32) -> Value {
        let ty = self.vector(bytes, self.type_of(lane));
        self.plain(Opcode::VectorSplat, &[lane], ty)
    }

    /// Compares two vectors lane by lane. The mask has a lane for each byte.
    #[track_caller]
    pub fn vector_compare(&mut self, predicate: Predicate, lhs: Value, rhs: Value) -> Value {
        let mask = self.mask_of(lhs);
        self.detailed(Opcode::VectorCompare, Detail::Predicate(predicate), &[lhs, rhs], mask)
    }

    /// `table[index]` for each of a vector of bytes, which must be below 16. It is slow unless the
    /// function has [`Flags::BYTE_SHUFFLE`](crate::host::Flags::BYTE_SHUFFLE).
    #[track_caller]
    pub fn vector_lookup(&mut self, table: [u8; 16], indices: Value) -> Value {
        self.detailed(
            Opcode::VectorLookup,
            Detail::Bytes(table.into()),
            &[indices],
            self.type_of(indices),
        )
    }

    /// The opposite of a mask.
    #[track_caller]
    pub fn mask_not(&mut self, mask: Value) -> Value {
        self.plain(Opcode::MaskNot, &[mask], self.type_of(mask))
    }

    /// The mask of the lanes in which two vectors of bytes are equal.
    #[track_caller]
    pub fn vector_eq(&mut self, lhs: Value, rhs: Value) -> Value {
        let mask = self.mask_of(lhs);
        self.plain(Opcode::VectorEq, &[lhs, rhs], mask)
    }

    /// Whether every lane is set, of one mask or of two with 16 lanes each.
    #[track_caller]
    pub fn mask_all(&mut self, masks: &[Value]) -> Value {
        self.plain(Opcode::MaskAll, masks, Type::I1)
    }

    /// The clear lane that is first in memory, as an `i32`. There must be one. The lanes of a
    /// second mask follow those of the first.
    #[track_caller]
    pub fn mask_first_clear(&mut self, masks: &[Value]) -> Value {
        self.plain(Opcode::MaskFirstClear, masks, Type::I32)
    }

    /// The same for the clear lane that is last in memory.
    #[track_caller]
    pub fn mask_last_clear(&mut self, masks: &[Value]) -> Value {
        self.plain(Opcode::MaskLastClear, masks, Type::I32)
    }
}
