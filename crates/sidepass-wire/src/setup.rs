//! Everything that one compile needs to know, packed into one compiler flag.
//!
//! The shim decodes it to place the passes, and hands the same bytes to each server it starts.

use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::{
    Abilities, Events, Malformed, Placement, Reader, Wants, Writer, wire_enum, wire_struct,
};

wire_struct! {
    /// The passes of a compile, and what to do around them.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    pub struct Setup {
        /// The binaries that hold the passes. The shim runs one as `BIN serve`, with a socket as
        /// its standard input. A name with no slash is looked up in `PATH`.
        pub servers: Vec<PathBuf>,
        /// The passes, in the order in which they run at each stage.
        pub passes: Vec<PassSetup>,
        /// How long one answer of a pass may take, in milliseconds; 0 is no limit.
        pub timeout_ms: u64,
        /// What a failing pass does to the compile.
        pub on_error: OnError,
        /// Whether to verify unchanged functions too.
        pub verify: bool,
        /// Whether to print counts and times at the end of the unit.
        pub stats: bool,
        /// Where a failing pass leaves its recording.
        pub recordings: Option<PathBuf>,
        /// The file that remarks are appended to.
        pub remarks: Option<PathBuf>,
        /// The folder for IR dumps.
        pub dump_ir: Option<PathBuf>,
        /// The folder through which `sidepass bisect` lists and limits edits.
        pub bisect: Option<PathBuf>,
        /// A digest of the servers and of the files that options name, for ccache to see.
        pub digest: String,
        /// Passes, by index, that must not see one of the sources of a call that compiles several.
        pub skipped_sources: Vec<(usize, String)>,
        /// What the shim was built to do.
        pub abilities: Abilities => 2,
    }
}

impl Setup {
    /// The text that goes into the compiler flag. No shell or build tool needs to quote it.
    pub fn to_flag(&self) -> String {
        URL_SAFE_NO_PAD.encode(&Writer::default().put(self).0)
    }

    /// Undoes [`Setup::to_flag`].
    pub fn from_flag(flag: &str) -> Result<Self, Malformed> {
        let bytes = URL_SAFE_NO_PAD.decode(flag).map_err(|_| Malformed("it is not base64"))?;
        Reader::new(&bytes).get()
    }
}

wire_struct! {
    /// One `-p`.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct PassSetup {
        /// The pass's name.
        pub name: String,
        /// Its binary, as an index into [`Setup::servers`].
        pub server: usize,
        /// Where it runs.
        pub placement: Placement,
        /// What it asks of the host.
        pub wants: Wants,
        /// The events that it listens to.
        pub events: Events,
        /// The pragmas that it registers: namespace and name.
        pub pragmas: Vec<(String, String)>,
        /// The attributes that it registers.
        pub attributes: Vec<String>,
        /// The options given, with paths made absolute.
        pub options: Vec<(String, String)>,
        /// Globs for the names of the functions that it may see; none means all.
        pub functions: Vec<String>,
        /// Globs for the names of the functions that it may not see.
        pub skip_functions: Vec<String>,
    }
}

wire_enum! {
    /// What a failing pass does to the compile.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub enum OnError {
        /// The compile fails.
        #[default]
        0 => Fail,
        /// The function is compiled unchanged, with a warning.
        1 => Skip,
    }
}

impl PassSetup {
    /// Each ability that the pass needs, with the words for why.
    #[doc(hidden)]
    pub fn needs(&self) -> impl Iterator<Item = (Abilities, &'static str)> {
        use Abilities as A;
        let parsing =
            Events::INCLUDE | Events::TYPE | Events::DECLARATION | Events::PARSED_FUNCTION;
        let (wants, hears) = (|it| self.wants.contains(it), |it| self.events.intersects(it));
        let is_named = matches!(self.placement, Placement::Gcc { .. });
        let all = [
            (self.placement == Placement::File, A::MODULES, "works on files"),
            (wants(Wants::LAYOUT), A::LAYOUT, "works on the layout of structs"),
            (is_named, A::NAMED_PLACES, "is placed by a named compiler pass"),
            (hears(parsing), A::PARSER_EVENTS, "listens to the parser"),
            (hears(Events::SYNTAX | Events::TOKENS), A::SYNTAX, "listens to the parser"),
            (hears(Events::ALL_PASSES | Events::EACH_PASS), A::PASS_EVENTS, "listens to each pass"),
            (!self.pragmas.is_empty(), A::PRAGMAS, "registers a pragma"),
            (!self.attributes.is_empty(), A::ATTRIBUTES, "registers an attribute"),
            (wants(Wants::SYSTEM_HEADERS), A::SYSTEM_HEADERS, "asks about system headers"),
            (wants(Wants::WHOLE_UNIT), A::WHOLE_UNIT, "works on the whole unit"),
            (hears(Events::FRAME), A::FRAMES, "listens to frame sizes"),
        ];
        all.into_iter().filter(|need| need.0).map(|(_, ability, words)| (ability, words))
    }
}
