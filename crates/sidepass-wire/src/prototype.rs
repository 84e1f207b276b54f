//! How a function takes its arguments, in enough detail to follow the C ABI.

use crate::{Ty, TypeId, wire_enum, wire_flags, wire_struct};

wire_enum! {
    /// A parameter or a result.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Passed {
        /// A float, a pointer, or an integer whose sign is not known.
        0 => Value {
            /// Its type.
            ty: Ty,
        },
        /// An integer with a sign.
        1 => Integer {
            /// Its width.
            bits: u32,
            /// Whether it is signed.
            signed: bool,
        },
        /// A struct or union, by value. The call's operand is its address.
        2 => Struct {
            /// Its type.
            ty: TypeId,
        },
    }
}

wire_struct! {
    /// The type of a function, and what it promises.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    pub struct Prototype {
        /// Its parameters.
        pub params: Vec<Passed>,
        /// Its result.
        pub result: Option<Passed>,
        /// What else is known of it.
        pub flags: CalleeFlags,
    }
}

bitflags::bitflags! {
    /// The yes-or-no facts about a function that new code calls.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct CalleeFlags: u32 {
        /// It takes more arguments than it has parameters.
        const VARIADIC = 1;
        /// An exception may leave it.
        const MAY_THROW = 1 << 1;
        /// It never returns.
        const NO_RETURN = 1 << 2;
        /// It writes no memory, and always returns.
        const PURE = 1 << 3;
        /// It is seldom called.
        const COLD = 1 << 4;
    }
}

wire_flags!(CalleeFlags);
