//! What a pass can hear of.

use crate::{Constant, Declaration, Location, Symbol, Syntax, Tokens, TypeId, wire_enum};

wire_enum! {
    /// Something that happened in the compiler.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum Event {
        /// The preprocessor has entered a file.
        #[non_exhaustive]
        0 => Include {
            /// Its path.
            file: String,
        },
        /// The parser has finished a struct, union or enum.
        1 => Type {
            /// The type.
            ty: TypeId,
        },
        /// The parser has finished a declaration.
        2 => Declaration {
            /// The declaration.
            declaration: Declaration,
        },
        /// The parser has finished the body of a function.
        3 => ParsedFunction {
            /// The function.
            declaration: Declaration,
        },
        /// The parser has met a pragma that the pass registered.
        #[non_exhaustive]
        4 => Pragma {
            /// Its namespace and name, with a space between them.
            name: String,
            /// The tokens after that.
            tokens: Vec<String>,
            /// Where it stands.
            location: Location,
        },
        /// The parser has met an attribute that the pass registered.
        #[non_exhaustive]
        5 => Attribute {
            /// Its name.
            name: String,
            /// Its arguments.
            args: Vec<Constant>,
            /// The name of the declaration or type that it is on.
            subject: String,
            /// Where it stands.
            location: Location,
        },
        /// The interprocedural passes are about to start.
        6 => BeforeIpa,
        /// The interprocedural passes are over.
        7 => AfterIpa,
        /// The passes that follow them are about to start on a function.
        8 => BeforeAllPasses {
            /// The function.
            function: Symbol,
        },
        /// Those passes are over for a function.
        9 => AfterAllPasses {
            /// The function.
            function: Symbol,
        },
        /// One of the host's passes is about to run.
        #[non_exhaustive]
        10 => BeforePass {
            /// The host's name for it.
            pass: String,
            /// The function, unless the pass works on the whole unit.
            function: Option<Symbol>,
        },
        /// One of the host's passes has run.
        #[non_exhaustive]
        11 => AfterPass {
            /// The host's name for it.
            pass: String,
            /// The function, unless the pass works on the whole unit.
            function: Option<Symbol>,
        },
        /// The parser has finished a function or a declaration at file scope.
        12 => Syntax {
            /// What it says.
            syntax: Syntax,
        },
        /// The parser has reached the end of the source, and has sent all its syntax.
        13 => ParsedUnit,
        /// The definition of a struct has just ended. A pass gets this as its `layout` hook.
        #[doc(hidden)]
        14 => Layout {
            /// The struct.
            ty: TypeId,
        },
        /// The parser has reached the end of the source, and this is what it read.
        15 => Tokens {
            /// The whole unit.
            tokens: Tokens,
        },
        /// A function has been compiled to machine code.
        #[non_exhaustive]
        16 => Frame {
            /// The function.
            function: Declaration,
            /// The stack that it takes itself, as `-fstack-usage` gives it.
            bytes: u64,
            /// Whether it may take more, with `alloca` or an array of variable length.
            is_dynamic: bool,
            /// Whom it still calls after inlining; `None` for a call through a pointer.
            callees: Vec<Option<Symbol>>,
        },
    }
}
