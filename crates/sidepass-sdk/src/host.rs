//! The `host` dialect, with a typed view of the ops that passes most often look for.
//!
//! A view is the op's id with a promise of its kind. It converts to [`Op`] wherever one is taken.

pub use sidepass_ir::host::{Case, Detail, EdgeKind, Flags, Opcode, Predicate};
use sidepass_ir::{Op, Value};

use crate::program::Symbol;
use crate::{Anchor, Function};

/// A typed view of an op, for [`Function::find`] and [`Function::cast`].
pub trait View: Copy + Into<Op> {
    /// The view of this op, if it is of the right kind.
    fn of(func: &Function, op: Op) -> Option<Self>;
}

macro_rules! views {
    ($($(#[$doc:meta])* $name:ident: $opcodes:pat => { $($(#[$operand_doc:meta])* $operand:ident $index:literal)* })*) => {$(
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
                matches!(func.opcode(op), $opcodes).then_some(Self(op))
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
