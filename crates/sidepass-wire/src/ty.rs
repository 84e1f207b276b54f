//! The types of values.

use crate::wire_enum;

wire_enum! {
    /// The type of a value.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Ty {
        /// An integer.
        0 => Int {
            /// From 1 to 128.
            bits: u32,
        },
        /// A pointer into the default address space.
        1 => Ptr,
        /// IEEE binary32.
        2 => F32,
        /// IEEE binary64.
        3 => F64,
        /// A vector of integers; a mask if they have one bit.
        4 => Vector {
            /// How many integers.
            lanes: u32,
            /// The width of each.
            bits: u32,
        },
        /// Any other type. A script can only name one that a snapshot has named.
        5 => Opaque {
            /// The host's word for it, as an index into the string table.
            name: u32,
        },
    }
}
