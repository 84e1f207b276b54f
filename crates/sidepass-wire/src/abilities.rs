//! What a host can do.

use crate::wire_flags;

bitflags::bitflags! {
    /// What a host can do besides showing functions and taking edits.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Abilities: u32 {
        /// It shows a pass a whole file.
        const MODULES = 1;
        /// It lets a pass change the layout of structs.
        const LAYOUT = 1 << 1;
        /// It runs a pass beside a named one of its own.
        const NAMED_PLACES = 1 << 2;
        /// It tells of includes, types, declarations and function bodies as it parses them.
        const PARSER_EVENTS = 1 << 3;
        /// It gives the syntax and the tokens of C source.
        const SYNTAX = 1 << 4;
        /// It tells of each of its own passes.
        const PASS_EVENTS = 1 << 5;
        /// It takes new pragmas.
        const PRAGMAS = 1 << 6;
        /// It takes new attributes.
        const ATTRIBUTES = 1 << 7;
        /// It knows which declarations come from system headers.
        const SYSTEM_HEADERS = 1 << 8;
        /// It opens, creates and clones functions, and changes globals, for `Pass::run_unit`.
        const WHOLE_UNIT = 1 << 9;
        /// It tells each function's final frame size.
        const FRAMES = 1 << 10;
    }
}

wire_flags!(Abilities);
