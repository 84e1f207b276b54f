//! The dialect's opcodes, flags and words, as the table of `sidepass-wire` lists them.

use sidepass_wire as wire;

macro_rules! conversions {
    ($name:ident: $($variant:ident)*) => {
        #[doc(hidden)]
        impl From<wire::$name> for $name {
            fn from(sent: wire::$name) -> Self {
                Self::ALL[sent as usize]
            }
        }

        #[doc(hidden)]
        impl From<$name> for wire::$name {
            fn from(word: $name) -> Self {
                match word { $($name::$variant => Self::$variant,)* }
            }
        }
    };
}

macro_rules! derive_ir {
    (ops { $($(#[$doc:meta])* $number:literal $name:ident $text:literal
             $class:ident $(($($successors:expr),*))? $rule:ident $traits:tt $(with $detail:ident)?;)* }
     flags { $($(#[doc = $flag_doc:literal])* $bit:literal $flag:ident;)* }
     $($(#[$words_meta:meta])* words $words:ident {
         $($(#[$word_doc:meta])* $word_number:literal $word:ident $word_text:literal;)*
     })*) => {
        /// The kind of a `host` op.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Opcode { $($(#[$doc])* $name = $number,)* }

        impl Opcode {
            /// Every opcode.
            pub const ALL: &[Opcode] = &[$(Opcode::$name),*];

            /// The op's name as text, such as `host.add`.
            pub const fn as_str(self) -> &'static str {
                match self { $(Opcode::$name => concat!("host.", $text),)* }
            }
        }
        conversions!(Opcode: $($name)*);

        bitflags::bitflags! {
            /// The yes-or-no facts about a `host` op.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct Flags: u32 { $($(#[doc = $flag_doc])* const $flag = 1 << $bit;)* }
        }

        $(
            $(#[$words_meta])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub enum $words { $($(#[$word_doc])* $word = $word_number,)* }

            impl $words {
                /// Every one.
                pub const ALL: [$words; [$($word_number),*].len()] = [$($words::$word),*];
            }

            impl Word for $words {
                const TEXTS: &[(Self, &str)] = &[$(($words::$word, $word_text)),*];
            }
            conversions!($words: $($word)*);
        )*
    };
}
wire::host_table!(derive_ir);

/// An enum that is a string in text.
pub(super) trait Word: Copy + PartialEq + 'static {
    const TEXTS: &[(Self, &str)];

    fn parse(text: &str) -> Option<Self> {
        Self::TEXTS.iter().find(|entry| entry.1 == text).map(|entry| entry.0)
    }

    fn text(self) -> &'static str {
        Self::TEXTS.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }
}
