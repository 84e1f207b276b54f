//! C source as the parser saw it, with the casts and field names that later stages drop.

use crate::{DeclFlags, Location, TypeId, wire_enum, wire_flags, wire_struct};

wire_struct! {
    /// One function or declaration at file scope, and what the parser did since the last one.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Syntax {
        /// The files that spans refer to.
        pub files: Vec<String>,
        /// Each node comes after its operands. A node may be an operand of several others.
        pub nodes: Vec<Node>,
        /// In the order in which they happened.
        pub observations: Vec<Observation>,
    }
}

impl Syntax {
    /// Where a span starts.
    pub fn location(&self, span: Span) -> Location {
        let file = self.files.get(span.file as usize).cloned().unwrap_or_default();
        Location::new(file, span.start.0, span.start.1)
    }
}

wire_struct! {
    /// A stretch of source. All that a macro expands to stands at the macro's name.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Span {
        /// An index into [`Syntax::files`].
        pub file: u32,
        /// The line and column of its first byte; zeros if they are unknown.
        pub start: (u32, u32),
        /// The line and column of its last byte.
        pub end: (u32, u32),
    }
}

wire_struct! {
    /// An expression or a statement. Constants are folded, and implicit conversions written out.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Node {
        /// What it is. Each kind says what the other members mean.
        pub kind: NodeKind,
        /// Its type, which is `void` for a statement.
        pub ty: TypeId,
        /// Indices into [`Syntax::nodes`].
        pub operands: Vec<usize>,
        /// A number.
        pub value: i128,
        /// A name, or other text.
        pub text: String,
        /// For a `Global`, any of `DEFINED`, `PUBLIC`, `SYSTEM` and `ARTIFICIAL`.
        pub flags: DeclFlags,
        /// Where it stands. Constants have no place.
        pub span: Span,
    }
}

wire_enum! {
    /// What a [`Node`] is.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum NodeKind {
        /// Anything else, with its operands.
        0 => Other,
        /// The constant `value`, sign-extended. It may be a pointer.
        1 => Integer,
        /// A parameter, a result or a variable of one call. `value` tells it from others.
        2 => Local,
        /// A function or a static variable. `text` is its name for the linker, or in the source if
        /// the compiler or a system header declares it. `value` tells it from others.
        3 => Global,
        /// Field number `value` of the operand, counted as declared.
        4 => Field,
        /// An element: array, index.
        5 => Index,
        /// `*operand`.
        6 => Dereference,
        /// `&operand`.
        7 => AddressOf,
        /// The operand as another type.
        8 => Convert,
        /// A pointer moved by some bytes: pointer, bytes.
        9 => Offset,
        /// `++` or `--`: object, amount.
        10 => Step,
        /// `==` or `!=`.
        11 => Equality,
        /// `<`, `<=`, `>`, `>=`, or the difference of two pointers.
        12 => Order,
        /// `+`.
        13 => Add,
        /// `*`.
        14 => Multiply,
        /// `=`: object, value.
        15 => Assign,
        /// A call: a pointer to the function, then the arguments.
        16 => Call,
        /// `?:` or `if`: the condition, then the arms.
        17 => Choose,
        /// Its operands in turn, with the value of the last.
        18 => Sequence,
        /// A `for`, `while` or `do` statement.
        19 => Loop,
        /// An initialiser in braces. Its operands are `Element`s.
        20 => Aggregate,
        /// The operand, as field number `value` of an `Aggregate`, as one of its array elements, or
        /// as an operand of an `Asm` with the constraint `text`.
        21 => Element,
        /// A declaration or a compound literal: the `Local` or `Global`, its `Attribute`s, and its
        /// initialiser if it has one. The span of a literal is where its brace is written.
        22 => Define,
        /// A function: its `Define`, its result, its parameters and its body.
        23 => Function,
        /// The attribute `text`. Its operands are its strings, each an `Other` with that text.
        24 => Attribute,
        /// Inline assembly with the template `text`. Its operands are `Element`s.
        25 => Asm,
        /// Binary `-`.
        26 => Subtract,
        /// Unary `-`.
        27 => Negate,
    }
}

wire_struct! {
    /// Something that the parser did, of which folding may leave no trace in the nodes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Observation {
        /// What.
        pub kind: ObservationKind,
        /// The type that it did it to.
        pub ty: TypeId,
        /// The second type, where there is one, and else the first again.
        pub other: TypeId,
        /// Where the parser was.
        pub span: Span,
    }
}

wire_enum! {
    /// What an [`Observation`] is of.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum ObservationKind {
        /// It finished the definition of a struct or union.
        0 => Definition,
        /// It took the size of a type.
        1 => SizeOf,
        /// It converted a pointer to another type.
        2 => Conversion,
        /// It took the address of an object of this type.
        3 => AddressOf,
        /// It compared or subtracted two pointers.
        4 => Relation,
        /// It added to a pointer, or subtracted from it.
        5 => Arithmetic,
    }
}

wire_struct! {
    /// A whole unit as the preprocessor hands it to the parser. Nothing in it is folded, so it is
    /// the same under any layout of its structs.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Tokens {
        /// Each different text. A pragma starts with `#pragma`, and ends with an empty one.
        pub words: Vec<String>,
        /// Each file, and whether it is a system header.
        pub files: Vec<(String, bool)>,
        /// In order. Every list is empty if the parser has read something else, as from a
        /// precompiled header, or where `#if` tests a macro that `#pragma GCC target` defines.
        pub tokens: Vec<Token>,
        /// The bytes of a `short`, an `int`, a `long`, a `long long`, a pointer and a `long double`.
        pub sizes: Vec<u32>,
        /// Whether a plain `char` has a sign.
        pub is_char_signed: bool,
    }
}

wire_struct! {
    /// One of [`Tokens`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Token {
        /// An index into [`Tokens::words`].
        pub word: u32,
        /// Where it stands. All that a macro expands to stands at the macro's name.
        pub at: Position,
        /// If a macro gave it: a number for that use of the macro, and where the token is written.
        pub from_macro: Option<(u32, Position)>,
    }
}

wire_struct! {
    /// The place of a [`Token`].
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Position {
        /// An index into [`Tokens::files`].
        pub file: u32,
        /// From 1, or 0 if it is unknown.
        pub line: u32,
        /// In bytes from 1, or 0 if it is unknown.
        pub column: u32,
    }
}

wire_struct! {
    /// A struct or union, without qualifiers and typedef names.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Definition {
        /// The type, which is the same for all its spellings.
        pub ty: TypeId,
        /// Its tag; empty if it has none.
        pub tag: String,
        /// What else decides its layout.
        pub flags: LayoutFlags,
    }
}

bitflags::bitflags! {
    /// What decides a struct's layout, besides its fields.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct LayoutFlags: u32 {
        /// A system header, or the compiler itself, defines it.
        const SYSTEM = 1;
        /// It or a field is packed, by an attribute, a pragma or a flag.
        const PACKED = 1 << 1;
        /// It or a field has an alignment that the source asks for.
        const ALIGNED = 1 << 2;
        /// It has another ABI's bit-fields or byte order.
        const FOREIGN_ABI = 1 << 3;
    }
}

wire_flags!(LayoutFlags);
