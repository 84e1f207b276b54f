//! The table of `ops.rs` as data, and as the wire's own enums.

use crate::op_rules::{self, Rule};
use crate::{host_table, wire_enum, wire_flags};

/// What the table says about one kind of op.
#[derive(Clone, Copy, Debug)]
pub struct OpRow {
    /// The name of its variant.
    pub name: &'static str,
    /// What sort of op it is.
    pub class: Class,
    /// Its types.
    pub rule: Rule,
    /// Its effects and its other properties.
    pub traits: OpTraits,
    /// The variant of [`Detail`](crate::Detail) that it must have.
    pub detail: Option<&'static str>,
}

/// What sort of op a row describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The function itself.
    Function,
    /// A value that needs no operand.
    Leaf,
    /// Its result follows from its operands alone, by a rule that the dialect states.
    Arithmetic,
    /// It touches memory or has another effect.
    Statement,
    /// It ends a block, with at least and at most so many successors.
    Terminator(usize, usize),
}

bitflags::bitflags! {
    /// What holds for every op of a kind. The lowest five are effects, as in [`OpFlags`].
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct OpTraits: u32 {
        /// It reads memory.
        const READS = 1;
        /// It writes memory, or has another effect.
        const WRITES = 1 << 1;
        /// It faults for some operands.
        const MAY_TRAP = 1 << 2;
        /// It may raise an exception.
        const MAY_THROW = 1 << 3;
        /// It may not return.
        const MAY_NOT_RETURN = 1 << 4;
        /// Its two operands can be swapped.
        const COMMUTATIVE = 1 << 5;
        /// It divides by its second operand.
        const DIVISION = 1 << 6;
        /// It shifts by its second operand.
        const SHIFT = 1 << 7;
        /// It gives the low bits of its operand, as another type.
        const CAST = 1 << 8;
        /// It takes no machine instruction.
        const FREE = 1 << 9;
        /// For some operands its result is poison.
        const PARTIAL = 1 << 10;
        /// It obeys the rounding mode, or raises floating-point flags.
        const FLOAT = 1 << 11;
        /// Only a compiler can make one.
        const ORIGINAL = 1 << 12;
    }
}

/// How many ops and how many flags each earlier version of the protocol has, from version 1 on.
pub(crate) const RELEASED: &[(usize, u32)] = &[(54, 24)];

const MANY: usize = usize::MAX;

macro_rules! derive_wire {
    (ops { $($(#[$doc:meta])* $number:literal $name:ident $text:literal
             $class:ident $(($least:expr, $most:expr))? $rule:ident [$($trait:ident)*]
             $(with $detail:ident)?;)* }
     flags { $($(#[doc = $flag_doc:literal])* $bit:literal $flag:ident;)* }
     $($(#[$words_meta:meta])* words $words:ident {
         $($(#[$word_doc:meta])* $word_number:literal $word:ident $word_text:literal;)*
     })*) => {
        /// The row of each op, at the op's number.
        pub const OP_ROWS: &[OpRow] = &[$(OpRow {
            name: stringify!($name),
            class: Class::$class $(($least, $most))?,
            rule: op_rules::$rule,
            traits: OpTraits::empty()$(.union(OpTraits::$trait))*,
            detail: [$(Some(stringify!($detail)),)? None][0],
        }),*];

        wire_enum! {
            /// The kind of an op.
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub enum Opcode { $($(#[$doc])* $number => $name,)* }
        }

        bitflags::bitflags! {
            /// The yes-or-no facts about an op.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            pub struct OpFlags: u32 { $($(#[doc = $flag_doc])* const $flag = 1 << $bit;)* }
        }

        $(wire_enum! {
            $(#[$words_meta])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub enum $words { $($(#[$word_doc])* $word_number => $word,)* }
        })*
    };
}
host_table!(derive_wire);
wire_flags!(OpFlags, OpTraits);
