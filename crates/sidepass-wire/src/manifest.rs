//! What a pass binary says about its passes, when it is run with the argument `describe`.

use crate::{wire_enum, wire_flags, wire_struct};

wire_struct! {
    /// The passes of one binary. On the wire, [`Manifest::MAGIC`] and the protocol version precede it.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    pub struct Manifest {
        /// The passes.
        pub passes: Vec<PassInfo>,
    }
}

impl Manifest {
    /// Starts the output of `describe` in every protocol version.
    pub const MAGIC: &[u8] = b"sidepass manifest\n";
}

wire_struct! {
    /// One pass.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct PassInfo {
        /// The name that `-p` takes.
        pub name: String,
        /// One line of help.
        pub summary: String,
        /// Where it runs by default.
        pub placement: Placement,
        /// What it asks of the host.
        pub wants: Wants,
        /// The events that it listens to.
        pub events: Events,
        /// The pragmas that it registers: namespace and name.
        pub pragmas: Vec<(String, String)>,
        /// The attributes that it registers.
        pub attributes: Vec<String>,
        /// Its options.
        pub options: Vec<OptionInfo>,
        /// C source to link into the program.
        pub runtime: Option<String>,
    }
}

wire_struct! {
    /// One option of a pass.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct OptionInfo {
        /// The key.
        pub name: String,
        /// What values it takes: `bool`, `integer`, `text`, `path`, or choices joined by `|`.
        pub kind: String,
        /// The value when it is not given.
        pub default: String,
        /// One line of help.
        pub help: String,
    }
}

wire_enum! {
    /// Where a pass sees functions.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub enum Placement {
        /// Just after SSA is built, at every -O level.
        0 => Early,
        /// After inlining and before the host's loop passes, when optimizing.
        1 => Loop,
        /// After the host's optimizations, at every -O level.
        2 => Late,
        /// All functions in a row, once the call graph is known.
        3 => Unit,
        /// Beside one of GCC's own passes.
        4 => Gcc {
            /// On which side.
            relation: Relation,
            /// Its name, as `-fdump-passes` shows it but with no `tree-` and no number.
            pass: String,
            /// Which of its instances, from 1; 0 means all.
            instance: u32,
        },
        /// Nowhere: the pass only listens to events.
        5 => Events,
        /// On files, under `sidepass opt`, and in no compiler.
        6 => File,
    }
}

wire_enum! {
    /// How a pass stands to one of GCC's.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Relation {
        /// Before it.
        0 => Before,
        /// After it.
        1 => After,
        /// In its place.
        2 => Instead,
    }
}

bitflags::bitflags! {
    /// What a pass asks of the host.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Wants: u32 {
        /// Only functions that have a loop.
        const LOOPS_ONLY = 1;
        /// Changing a struct's layout, which only GCC's C front end allows.
        const LAYOUT = 1 << 1;
        /// Knowing which functions must not be instrumented.
        const INSTRUMENTS = 1 << 2;
        /// The names and types of the source, which Clang keeps only as debug info.
        const SOURCE_TYPES = 1 << 3;
        /// The hook for the whole unit.
        const WHOLE_UNIT = 1 << 4;
        /// Knowing which declarations come from system headers.
        const SYSTEM_HEADERS = 1 << 5;
    }
}

bitflags::bitflags! {
    /// The moments in a compile that a pass can listen to.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Events: u32 {
        /// The start and the end of every unit, even one with no function for the pass.
        const UNIT = 1;
        /// The preprocessor enters a file.
        const INCLUDE = 1 << 1;
        /// The parser has finished a struct, union or enum.
        const TYPE = 1 << 2;
        /// The parser has finished a declaration.
        const DECLARATION = 1 << 3;
        /// The parser has finished a function's body.
        const PARSED_FUNCTION = 1 << 4;
        /// Before and after the interprocedural passes.
        const IPA = 1 << 5;
        /// Before and after all the passes that follow them, for each function.
        const ALL_PASSES = 1 << 6;
        /// Before and after each of the host's passes.
        const EACH_PASS = 1 << 7;
        /// The syntax of each function and variable, and the end of the source. GCC and C only.
        const SYNTAX = 1 << 8;
        /// The preprocessed tokens of the unit, at the end of the source. GCC and C only.
        const TOKENS = 1 << 9;
        /// A function has been compiled to machine code, and its frame has its final size.
        const FRAME = 1 << 10;
    }
}

wire_flags!(Wants, Events);
