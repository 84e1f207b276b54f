//! Typed views of the ops that passes most often look for.

use sidepass_ir::host::{Detail, Flags, FloatPredicate, Opcode, Predicate};
use sidepass_ir::{Op, Value};
use sidepass_wire::Symbol;

use super::Function;
use crate::anchor::Anchor;

/// A typed view of an op, for [`Function::find`] and [`Function::cast`].
pub trait View: Copy + Into<Op> {
    /// The view of this op, if it is of the right kind.
    fn of(func: &Function, op: Op) -> Option<Self>;
}

macro_rules! views {
    ($($(#[$doc:meta])* $name:ident: $opcodes:pat $(, or calls $callees:pat)? => { $($(#[$operand_doc:meta])* $operand:ident $index:literal)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(Op);

        impl $name {
            /// The op itself.
            pub fn op(self) -> Op {
                self.0
            }
            $(
                $(#[$operand_doc])*
                pub fn $operand(self, func: &Function) -> Value {
                    func.operands(self.0)[$index]
                }
            )*
        }

        impl View for $name {
            fn of(func: &Function, op: Op) -> Option<Self> {
                let is_one = matches!(func.opcode(op), $opcodes)
                    $(|| matches!(func.library_callee(op), Some($callees)))?;
                is_one.then_some(Self(op))
            }
        }

        impl From<$name> for Op {
            fn from(view: $name) -> Op {
                view.0
            }
        }

        impl From<$name> for Anchor {
            fn from(view: $name) -> Anchor {
                Anchor::Op(view.0)
            }
        }
    )*};
}

views! {
    /// An integer division or remainder.
    IntDiv: Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem => {
        /// What is divided.
        dividend 0
        /// What it is divided by.
        divisor 1
    }
    /// A comparison of integers or pointers.
    Compare: Opcode::Compare => {
        /// The left side.
        lhs 0
        /// The right side.
        rhs 1
    }
    /// A comparison of floats.
    FloatCompare: Opcode::FCompare => {
        /// The left side.
        lhs 0
        /// The right side.
        rhs 1
    }
    /// A copy of memory: an assignment of a struct, or the C library's `memcpy` or `memmove`.
    MemCopy: Opcode::MemCopy | Opcode::MemMove, or calls "memcpy" | "memmove" => {
        /// Where it writes.
        destination 0
        /// Where it reads.
        source 1
        /// How many bytes.
        size 2
    }
    /// A fill of memory: the zeroing of a struct, or the C library's `memset`.
    MemFill: Opcode::MemFill, or calls "memset" => {
        /// Where it writes.
        destination 0
        /// An integer, whose lowest byte it writes.
        value 1
        /// How many bytes.
        size 2
    }
    /// A branch on the value of an integer.
    Switch: Opcode::Switch => {
        /// The integer.
        value 0
    }
    /// A read of memory.
    Load: Opcode::Load => {
        /// Where it reads.
        address 0
    }
    /// A write to memory.
    Store: Opcode::Store => {
        /// Where it writes.
        address 0
        /// What it writes.
        value 1
    }
    /// The end of an object's contents.
    Kill: Opcode::Kill => {
        /// The object's address.
        address 0
    }
    /// The address of a function or a variable.
    Address: Opcode::Address => {}
    /// The address of a string literal.
    Literal: Opcode::String => {}
    /// The value of a variable that was never set.
    Undef: Opcode::Undef => {}
    /// A call.
    Call: Opcode::Call => {}
    /// A return.
    Return: Opcode::Return => {}
}

impl Compare {
    /// How it compares.
    pub fn predicate(self, func: &Function) -> Predicate {
        match func.detail(self.0) {
            Detail::Predicate(predicate) => predicate,
            _ => unreachable!("the verifier demands a predicate"),
        }
    }
}

impl FloatCompare {
    /// How it compares.
    pub fn predicate(self, func: &Function) -> FloatPredicate {
        match func.detail(self.0) {
            Detail::FloatPredicate(predicate) => predicate,
            _ => unreachable!("the verifier demands a predicate"),
        }
    }
}

impl Literal {
    /// The address that it gives.
    pub fn address(self, func: &Function) -> Value {
        func.result(self.0).expect("a literal has an address")
    }

    /// Its contents, with the final NUL.
    pub fn bytes(self, func: &Function) -> Vec<u8> {
        let Detail::Bytes(bytes) = func.detail(self.0) else { unreachable!("a literal has bytes") };
        bytes
    }
}

impl Call {
    /// The function that it calls, or `None` if it calls through a pointer.
    pub fn callee(self, func: &Function) -> Option<Symbol> {
        func.symbol_of(self.0)
    }

    /// Its arguments. One that is passed in memory is the result of an opaque op.
    pub fn args<'f>(self, func: &'f Function) -> &'f [Value] {
        let operands = func.operands(self.0);
        let pointer = usize::from(func.detail(self.0) == Detail::None);
        let result = usize::from(func.flags(self.0).contains(Flags::RESULT_IN_MEMORY));
        operands.get(pointer..operands.len().saturating_sub(result)).unwrap_or_default()
    }
}
