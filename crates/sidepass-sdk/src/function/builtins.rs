//! Builds the ops on floats, the portable builtins, and inline assembly.

use sidepass_ir::host::{Assembly, Checked, Detail, Flags, FloatPredicate, Opcode};
use sidepass_ir::{NewOp, Op, Type, Value};

use super::{Builder, Operand};

macro_rules! same_type_ops {
    ($($(#[$doc:meta])* $name:ident $opcode:ident)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&mut self, value: Value) -> Value {
            self.plain(Opcode::$opcode, &[value], self.type_of(value))
        }
    )*};
}

macro_rules! conversions {
    ($($(#[$doc:meta])* $name:ident $opcode:ident)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&mut self, value: Value, ty: Type) -> Value {
            self.convert(Opcode::$opcode, value, ty)
        }
    )*};
}

impl Builder<'_, '_> {
    same_type_ops! {
        /// A float with its sign flipped.
        float_neg FNeg
        /// The number of set bits of an `i32` or an `i64`.
        pop_count PopCount
        /// An `i16`, `i32` or `i64` with its bytes in reverse order.
        byte_swap ByteSwap
    }

    conversions! {
        /// A float as a float of this type.
        float_convert FConvert
        /// A signed integer as a float.
        sint_to_float SIntToFloat
        /// An unsigned integer as a float.
        uint_to_float UIntToFloat
        /// A float as a signed integer, rounded toward zero. If it does not fit, that is poison.
        float_to_sint FloatToSInt
        /// A float as an unsigned integer, rounded toward zero. If it does not fit, that is poison.
        float_to_uint FloatToUInt
        /// The bits of a float as the integer of its width, or the reverse.
        bit_cast BitCast
    }

    /// Compares two floats of one type.
    #[track_caller]
    pub fn float_compare(
        &mut self,
        predicate: FloatPredicate,
        lhs: Value,
        rhs: impl Operand,
    ) -> Value {
        let rhs = rhs.build(self, self.type_of(lhs));
        self.detailed(Opcode::FCompare, Detail::FloatPredicate(predicate), &[lhs, rhs], Type::I1)
    }

    /// `a * b + c`, rounded once. On a target with no such instruction it calls the math library.
    #[track_caller]
    pub fn fma(&mut self, a: Value, b: Value, c: Value) -> Value {
        self.plain(Opcode::FMulAdd, &[a, b, c], self.type_of(a))
    }

    /// Whether the exact result of some arithmetic does not fit the type of its operands. The
    /// ordinary op gives the result that wraps around.
    #[track_caller]
    pub fn overflows(&mut self, operation: Checked, lhs: Value, rhs: impl Operand) -> Value {
        let rhs = rhs.build(self, self.type_of(lhs));
        self.detailed(Opcode::Overflows, Detail::Checked(operation), &[lhs, rhs], Type::I1)
    }

    /// The same `i1`, with the hint that a branch on it mostly sees `expected`.
    #[track_caller]
    pub fn expect(&mut self, condition: Value, expected: bool) -> Value {
        self.binary(Opcode::Expect, condition, expected)
    }

    /// Hints that memory will soon be read, or written. Any address is harmless. `locality` is from
    /// 0, for one use, to 3, to keep it in every cache.
    #[track_caller]
    pub fn prefetch(&mut self, address: Value, for_write: bool, locality: u8) -> Op {
        self.build(
            Opcode::Prefetch,
            Flags::empty(),
            Detail::Prefetch { for_write, locality },
            &[address],
            None,
        )
    }

    /// Stops the program, as `__builtin_trap` does.
    #[track_caller]
    pub fn trap(&mut self) -> Op {
        self.build(Opcode::Trap, Flags::empty(), Detail::None, &[], None)
    }

    /// Where the function will return to. Once it is inlined, that is its caller's.
    #[track_caller]
    pub fn return_address(&mut self) -> Value {
        self.plain(Opcode::ReturnAddress, &[], Type::PTR)
    }

    /// The address of the function's frame. Once it is inlined, that is its caller's.
    #[track_caller]
    pub fn frame_address(&mut self) -> Value {
        self.plain(Opcode::FrameAddress, &[], Type::PTR)
    }

    /// Runs volatile inline assembly, written as in GCC, and gives its results. Each result and
    /// operand comes with one constraint: `=r` or `=&r` for a result, and `r`, `i` or a result's
    /// number for an operand. Other register letters of the target can stand for `r`. To touch
    /// memory, pass its address, and list `memory` among the clobbers.
    ///
    /// ```
    /// # use sidepass_sdk::prelude::*;
    /// # fn build(at: &mut Builder, x: Value) {
    /// let crc = at.asm("crc32l %2, %0", &[("=r", Type::I32)], &[("0", x), ("r", x)], &[])[0];
    /// # }
    /// ```
    #[track_caller]
    pub fn asm(
        &mut self,
        text: &str,
        results: &[(&str, Type)],
        operands: &[(&str, Value)],
        clobbers: &[&str],
    ) -> Vec<Value> {
        let constraints = results.iter().map(|it| it.0).chain(operands.iter().map(|it| it.0));
        let assembly = Assembly {
            text: text.into(),
            constraints: constraints.map(str::to_owned).collect(),
            clobbers: clobbers.iter().map(|&clobber| clobber.into()).collect(),
        };
        let flags = Flags::READS | Flags::WRITES | Flags::MAY_TRAP | Flags::MAY_NOT_RETURN;
        let attrs = Detail::Asm(assembly).to_attrs(self.func.module, flags, Type::I64);
        let values: Vec<Value> = operands.iter().map(|it| it.1).collect();
        let types: Vec<Type> = results.iter().map(|it| it.1).collect();
        let op = self.insert(NewOp {
            operands: &values,
            results: &types,
            attrs,
            ..NewOp::new(Opcode::Asm.name())
        });
        self.results(op).collect()
    }
}
