//! A compiler's log, as a list of steps: which pass changed what in which function.
//!
//! A [`LogSyntax`] cuts the text into dumps, and `follow.rs` compares each with what was known.

mod folder;
mod follow;
mod llvm;
mod loops;
mod mlir;
mod suspects;

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Error, Result, ensure};
use sidepass_diff::{DiffOptions, Origin};
use sidepass_ir::Module;

use self::llvm::Llvm;
use self::mlir::Mlir;
use crate::change::Step;
use crate::document::{Part, Source};
use crate::format;
use crate::snapshot::{Reader, Snapshot};

/// A log of no more passes than this may well be one of chosen passes.
const MAX_CHOSEN: usize = 3;

#[derive(Default)]
pub struct Log {
    pub steps: Vec<Step>,
    /// What the log cannot tell, and the flag that would.
    pub notes: Vec<String>,
    /// The one of those notes that concerns every change.
    pub doubt: Option<String>,
    /// Trouble with one dump does not keep the others from being compared.
    pub errors: Vec<Error>,
    /// The first text of each function.
    pub starts: Vec<Start>,
    /// The dumps that were read, if a line was to be traced. The last one has that line.
    pub trail: Vec<Traced>,
}

pub struct Start {
    pub function: String,
    /// How many steps come before it.
    pub step: usize,
    pub dump: Snapshot,
}

pub struct Traced {
    pub dump: Snapshot,
    /// The step that it is part of; `None` for the input.
    pub step: Option<usize>,
    pub origins: Vec<Origin>,
}

impl Snapshot {
    /// The program, in the order of its text. It may hold other functions too.
    pub fn load(&self) -> Result<Module> {
        match self {
            Self::File(path) => format::load_to_compare(path),
            Self::Text(excerpt) => excerpt.read(),
        }
    }
}

/// How one compiler writes its logs.
pub trait LogSyntax: Sync {
    fn is_header(&self, line: &str) -> bool;

    /// The dumps of a log, each from its header and the text below that. `input` is the text that
    /// the first pass was given.
    fn dumps<'a>(&self, entries: &[(&'a str, Part<'a>)], input: Option<Part<'_>>) -> Vec<Dump<'a>>;

    /// Reads a whole program. It is not verified: a pass that failed leaves broken code.
    fn whole_reader(&self) -> Reader;

    /// Reads one symbol into a module that holds it.
    fn symbol_reader(&self) -> Reader;

    fn flags(&self) -> Flags;

    fn coverage(&self, _entries: &[(&str, Part<'_>)]) -> Coverage {
        Coverage::Unknown
    }

    /// Whether a pass over functions may add, change and remove what is outside of them.
    fn passes_reach_out(&self) -> bool {
        false
    }

    /// Whether the compiler may have changed the input by merely reading it.
    fn rewrites(&self, _input: Part<'_>) -> bool {
        false
    }
}

/// Whether a log names every pass that ran.
pub enum Coverage {
    Whole,
    /// A log of chosen passes looks like a whole one.
    Unknown,
    /// It does not, and this says why.
    Partial(&'static str),
}

/// The options that make a compiler's log tell more.
pub struct Flags {
    pub after_all: &'static str,
    pub before_all: &'static str,
    pub whole_program: &'static str,
}

pub struct Dump<'a> {
    /// Such as `After CSE (cse)`.
    pub title: &'a str,
    /// Such as `CSE (cse)`.
    pub pass: &'a str,
    pub is_before: bool,
    /// The pass that runs this one, and that may have made changes of its own just before.
    pub driver: Option<&'a str>,
    /// Whether the pass may also edit the callers of the functions that it changes.
    pub edits_callers: bool,
    /// All below the header.
    pub body: Part<'a>,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Whole(Part<'a>),
    /// Functions or inner modules, each with its name if that is known before it is read.
    Symbols(Vec<(Option<String>, Part<'a>)>),
    /// One loop of an LLVM function.
    Loop {
        function: String,
        part: Part<'a>,
        continues: bool,
    },
    /// The log says that the text of these functions is as it was.
    Unchanged(Vec<String>),
    /// The pass ran on these functions, or on any if there is none, and the log does not show
    /// what became of them.
    Hidden(Vec<String>),
    /// It is not IR, and this is why.
    Skipped(&'static str),
}

/// Reads a log, or a folder of dumps.
pub fn read(path: &Path, input: Option<&Path>, options: &DiffOptions) -> Result<Log> {
    read_up_to(path, input, options, None)
}

/// With a `traced` line, it stops after the last dump that has it, and keeps a trail.
pub fn read_up_to(
    path: &Path,
    input: Option<&Path>,
    options: &DiffOptions,
    traced: Option<u32>,
) -> Result<Log> {
    let sources = match path.is_dir() {
        true => match folder::read(path, input, options)? {
            folder::Found::Steps(log) => return Ok(log),
            folder::Found::Dumps(sources) => sources,
        },
        false => vec![format::open(path)?],
    };
    let syntax = sources.first().and_then(syntax_of).with_context(|| {
        format!(
            "{} has no dump; make it with one of:\n  \
             mlir-opt --mlir-print-ir-after-all 2> FILE\n  \
             opt -print-after-all 2> FILE\n  \
             clang -mllvm -print-after-all 2> FILE",
            path.display()
        )
    })?;
    let first_line = sources[0].whole().text.lines().next().unwrap_or_default();
    ensure!(
        !first_line.contains('\r') || !syntax.is_header(first_line),
        "the lines of {} end in CR; save it with LF or CRLF",
        path.display()
    );
    let input = input.map(format::open).transpose()?;
    let input = input.as_ref().map(Source::whole);
    let split =
        |source| Source::whole(source).split(|line| syntax.is_header(line)).into_iter().skip(1);
    let entries: Vec<_> = sources.iter().flat_map(split).collect();
    let dumps = syntax.dumps(&entries, input);
    let mut log = follow::follow(syntax, input, &dumps, options, traced)?;
    if log.steps.iter().any(Step::differs) {
        log.doubt = doubt(&dumps, syntax.coverage(&entries), &syntax.flags());
        log.notes.extend(log.doubt.clone());
    }
    Ok(log)
}

/// Why any change may be the work of a pass that the log does not name.
fn doubt(dumps: &[Dump<'_>], coverage: Coverage, flags: &Flags) -> Option<String> {
    let [before, after] = [true, false].map(|is_before| -> HashSet<_> {
        dumps.iter().filter(|dump| dump.is_before == is_before).map(|dump| dump.pass).collect()
    });
    // With a dump on both sides of each pass, the work of any other shows between them.
    if !after.is_empty() && after.is_subset(&before) {
        return None;
    }
    let count = before.union(&after).count();
    let passes = match (coverage, count) {
        (Coverage::Whole, _) => return None,
        (_, 1) => "one pass".to_owned(),
        (_, ..=MAX_CHOSEN) => format!("{count} passes"),
        (Coverage::Partial(why), _) => return Some(why.into()),
        (Coverage::Unknown, _) => return None,
    };
    Some(format!(
        "the log has dumps of {passes} only, and if any other ran, its work is put down to the \
         wrong pass; {} with {} would settle it",
        flags.before_all, flags.after_all
    ))
}

fn syntax_of(source: &Source) -> Option<&'static dyn LogSyntax> {
    let all: [&'static dyn LogSyntax; 2] = [&Llvm, &Mlir];
    let mut lines = source.whole().text.lines();
    lines.find_map(|line| all.iter().copied().find(|syntax| syntax.is_header(line.trim())))
}
