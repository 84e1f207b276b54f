//! Builds the ops on blocks of memory, on the stack, on bit-fields and on atomics.

use sidepass_ir::host::{Detail, Flags, Memory, MemoryOrder, Opcode, Update};
use sidepass_ir::{Op, Type, Value};

use super::{Builder, Operand};

impl Builder<'_, '_> {
    /// A load that the compiler must make as it stands.
    #[track_caller]
    pub fn volatile_load(&mut self, ty: Type, address: Value) -> Value {
        let value = self.load(ty, address);
        self.mark(self.defining_op(value).expect("it was just built"), Flags::VOLATILE);
        value
    }

    /// Copies bytes between places that are equal or do not overlap.
    #[track_caller]
    pub fn mem_copy(&mut self, to: Value, from: Value, bytes: impl Operand) -> Op {
        self.block_op(Opcode::MemCopy, to, from, bytes)
    }

    /// Copies bytes between places that may overlap.
    #[track_caller]
    pub fn mem_move(&mut self, to: Value, from: Value, bytes: impl Operand) -> Op {
        self.block_op(Opcode::MemMove, to, from, bytes)
    }

    /// Fills memory with an `i8`.
    #[track_caller]
    pub fn mem_fill(&mut self, to: Value, byte: impl Operand, bytes: impl Operand) -> Op {
        let byte = byte.build(self, Type::I8);
        self.block_op(Opcode::MemFill, to, byte, bytes)
    }

    #[track_caller]
    fn block_op(&mut self, opcode: Opcode, to: Value, source: Value, bytes: impl Operand) -> Op {
        let bytes = bytes.build(self, self.target().word);
        self.build(opcode, Flags::MAY_TRAP, Detail::None, &[to, source, bytes], None)
    }

    /// Takes bytes from the stack, aligned to 16. They last until the function returns, or the
    /// scope of an array of variable length around them ends. For a size that is known,
    /// [`Context::create_local`](crate::Context::create_local) is cheaper.
    #[track_caller]
    pub fn alloca(&mut self, bytes: impl Operand) -> Value {
        let bytes = bytes.build(self, self.target().word);
        self.detailed(Opcode::Alloca, Detail::Memory(Memory::aligned(16)), &[bytes], Type::PTR)
    }

    /// Reads the bit-field of type `ty` that starts `bit_offset` bits after an address. Bits count
    /// as in [`Memory::bit_offset`]. It has at most 64, and only its own bytes are read.
    #[track_caller]
    pub fn load_bits(&mut self, ty: Type, address: Value, bit_offset: u32) -> Value {
        let mut field = self.int(Type::I64, 0);
        for piece in self.pieces(ty, address, bit_offset) {
            let byte = self.load(Type::I8, piece.address);
            let own = self.and(byte, piece.mask);
            let low = self.binary(Opcode::LShr, own, piece.in_byte);
            let wide = self.zero_extend(low, Type::I64);
            let placed = self.binary(Opcode::Shl, wide, piece.in_field);
            field = self.or(field, placed);
        }
        self.truncate(field, ty)
    }

    /// Writes a bit-field, as wide as the value's type. The other bits of its bytes stay.
    #[track_caller]
    pub fn store_bits(&mut self, address: Value, bit_offset: u32, value: Value) {
        let field = self.zero_extend(value, Type::I64);
        for piece in self.pieces(self.type_of(value), address, bit_offset) {
            let byte = self.load(Type::I8, piece.address);
            let others = self.and(byte, !piece.mask);
            let low = self.binary(Opcode::LShr, field, piece.in_field);
            let narrow = self.truncate(low, Type::I8);
            let placed = self.binary(Opcode::Shl, narrow, piece.in_byte);
            let own = self.and(placed, piece.mask);
            let byte = self.or(others, own);
            self.store(piece.address, byte);
        }
    }

    #[track_caller]
    fn pieces(&mut self, ty: Type, address: Value, start: u32) -> Vec<Piece> {
        let end = start + ty.bits().unwrap_or(1).min(64);
        let piece = |byte: u32| {
            let (from, to) = (start.max(8 * byte), end.min(8 * byte + 8));
            let (in_byte, in_field) = match self.target().is_big_endian {
                true => (8 * byte + 8 - to, end - to),
                false => (from - 8 * byte, from - start),
            };
            let mask = (u8::MAX >> (8 - (to - from))) << in_byte;
            Piece { address: self.offset(address, byte), mask, in_byte, in_field }
        };
        (start / 8..end.div_ceil(8)).map(piece).collect()
    }

    /// Reads an integer of 1, 2, 4 or 8 bytes atomically. Like each atomic op, it needs an address
    /// that is a multiple of that size.
    #[track_caller]
    pub fn atomic_load(&mut self, ty: Type, address: Value, order: MemoryOrder) -> Value {
        let op = self.atomic(Opcode::Load, &[address], ty, order, None);
        self.result(op).expect("it was built with a result")
    }

    /// Writes an integer atomically.
    #[track_caller]
    pub fn atomic_store(&mut self, address: Value, value: Value, order: MemoryOrder) -> Op {
        self.atomic(Opcode::Store, &[address, value], self.type_of(value), order, None)
    }

    /// Changes an integer in memory in one atomic step, and gives its old value.
    #[track_caller]
    pub fn atomic_update(
        &mut self,
        update: Update,
        address: Value,
        value: Value,
        order: MemoryOrder,
    ) -> Value {
        let op = self.atomic(
            Opcode::AtomicUpdate,
            &[address, value],
            self.type_of(value),
            order,
            Some(update),
        );
        self.result(op).expect("it was built with a result")
    }

    /// Stores `desired` if memory holds `expected`, and gives the old value. It never fails
    /// spuriously, and is sequentially consistent.
    #[track_caller]
    pub fn compare_exchange(&mut self, address: Value, expected: Value, desired: Value) -> Value {
        let (operands, ty) = ([address, expected, desired], self.type_of(desired));
        let op = self.atomic(Opcode::CompareExchange, &operands, ty, MemoryOrder::Sequential, None);
        self.result(op).expect("it was built with a result")
    }

    /// Orders accesses between threads, as `atomic_thread_fence` does.
    #[track_caller]
    pub fn fence(&mut self, order: MemoryOrder) -> Op {
        self.atomic(Opcode::Fence, &[], Type::I8, order, None)
    }

    #[track_caller]
    fn atomic(
        &mut self,
        opcode: Opcode,
        operands: &[Value],
        ty: Type,
        order: MemoryOrder,
        update: Option<Update>,
    ) -> Op {
        let bits = ty.bits().filter(|bits| matches!(bits, 8 | 16 | 32 | 64));
        let mut memory = Memory::aligned(u64::from(bits.unwrap_or(8) / 8));
        (memory.order, memory.update) = (Some(order), update);
        let result = (!matches!(opcode, Opcode::Store | Opcode::Fence)).then_some(ty);
        let op = self.build(
            opcode,
            Flags::ATOMIC | Flags::MAY_TRAP,
            Detail::Memory(memory),
            operands,
            result,
        );
        if bits.is_none() {
            self.func.refuse(op, "is atomic, and so needs an integer of 1, 2, 4 or 8 bytes");
        }
        op
    }
}

/// The bits of a bit-field that lie in one byte.
struct Piece {
    address: Value,
    mask: u8,
    /// The position of their lowest bit in the byte, and in the field's value.
    in_byte: u32,
    in_field: u32,
}
