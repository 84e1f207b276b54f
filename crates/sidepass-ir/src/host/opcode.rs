//! What holds for every `host` op of one kind. Passes ask these questions, and list no opcodes.

use sidepass_wire::{Class, OP_ROWS, OpRow, OpTraits};

use super::Opcode;
use crate::{Effects, Id, Module, Name, Op, Traits};

macro_rules! trait_tests {
    ($($(#[$doc:meta])* $name:ident $trait:ident)*) => {$(
        $(#[$doc])*
        pub fn $name(self) -> bool {
            self.row().traits.contains(OpTraits::$trait)
        }
    )*};
}

impl Opcode {
    /// The kind of an op, or `None` if it is of another dialect.
    pub fn of(module: &Module, op: Op) -> Option<Opcode> {
        Self::ALL.get(module.op_name(op).index()).copied()
    }

    /// The op's name, which has the same id in every module.
    pub fn name(self) -> Name {
        Name::from_index(self as usize)
    }

    pub(super) fn row(self) -> &'static OpRow {
        &OP_ROWS[self as usize]
    }

    /// Whether it ends a block.
    pub fn is_terminator(self) -> bool {
        matches!(self.row().class, Class::Terminator(..))
    }

    /// Whether its result follows from its operands alone, by a rule that the dialect states.
    pub fn is_arithmetic(self) -> bool {
        matches!(self.row().class, Class::Leaf | Class::Arithmetic)
    }

    trait_tests! {
        /// Whether its two operands can be swapped.
        is_commutative COMMUTATIVE
        /// Whether it is an integer division or remainder.
        is_division DIVISION
        /// Whether it shifts by its second operand. A count of the width or more gives poison.
        is_shift SHIFT
        /// Whether it is a copy, or converts among integers and pointers. It keeps the low bits.
        is_cast CAST
        /// Whether it takes no machine instruction.
        is_free FREE
        /// Whether it gives poison for some operands, as a count of trailing zeros does for 0.
        is_partial PARTIAL
        /// Whether it obeys the floating-point rounding mode, or raises floating-point flags.
        uses_float_state FLOAT
    }

    /// The effects that it has whatever its flags say.
    pub(super) fn effects(self) -> Effects {
        Effects::from_bits_truncate(self.row().traits.bits() as u8)
    }

    pub(super) fn traits(self) -> Traits {
        match self.row().class {
            Class::Function => Traits::ISOLATED,
            Class::Terminator(..) => Traits::TERMINATOR,
            _ if self.is_commutative() => Traits::COMMUTATIVE,
            _ => Traits::empty(),
        }
    }
}
