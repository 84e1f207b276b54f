//! The formats of program files. A new one is a file that implements [`Format`], and an entry in
//! [`FORMATS`].
//!
//! A file's text and the program in it may be of two formats: MLIR text can hold a PyPTO graph.
//! The format of the text reads it and writes it back. That of the program does all the rest.

pub mod llvm;
pub mod mlir;
mod normalize;
mod pypto;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Error, Result, bail};
use sidepass_diff::{DiffOptions, NormalizeOptions};
use sidepass_ir::text::PrintOptions;
use sidepass_ir::{Module, Violation};
use sidepass_tile::Costs;
use walkdir::WalkDir;

pub use self::normalize::Normalize;
use crate::change::{Changes, Step};
use crate::document::{Part, Source};
use crate::view::Drawing;

/// They are asked in this order. The last one takes all that is left.
pub const FORMATS: &[&dyn Format] = &[&pypto::Pypto, &llvm::Llvm, &mlir::Mlir];

/// Enough for the deepest nesting that the readers allow, in a debug build too.
const STACK_BYTES: usize = 16 << 20;

pub trait Format: Sync {
    /// What a message calls such a program, as in "a PyPTO graph".
    fn noun(&self) -> &'static str;

    /// How the names of its files end, before any `.gz`.
    fn extensions(&self) -> &'static [&'static str];

    /// Whether a file that is found in a folder is one of its programs.
    fn claims_file(&self, file_name: &str) -> bool {
        self.extensions().iter().any(|extension| file_name.ends_with(extension))
    }

    /// Turns a form of its own that it cannot read, such as bytecode, into text, or says how to.
    /// Any other file comes back as it is.
    fn decode(&self, path: &Path, name: &str, bytes: Vec<u8>) -> Result<Vec<u8>>;

    /// Whether a text is in this format.
    fn claims_text(&self, part: Part<'_>) -> bool;

    /// Whether a program is of this format, whichever text it came from.
    fn claims_program(&self, module: &Module) -> bool;

    /// Reads a text into a well-formed program.
    fn read(&self, part: Part<'_>) -> Result<Module>;

    /// An error that shows where a fault stands in the text that [`Format::read`] took.
    fn blame(&self, part: Part<'_>, module: &Module, fault: Violation) -> Error {
        let pos = module.pos(fault.op);
        part.error(pos.line, pos.column, fault)
    }

    /// A fault that a pass has made, with its place if the text has none for it.
    fn describe(&self, _: &Module, fault: Violation) -> String {
        fault.message
    }

    /// Checks that a program is well formed, where another format has read it.
    fn verify_form(&self, _: &Module) -> Result<(), Violation> {
        Ok(())
    }

    /// Checks the rules that a well-formed program may break and still be compared and drawn.
    fn verify(&self, _: &Module) -> Result<(), Violation> {
        Ok(())
    }

    /// The ways to write it. The first gives the text that it reads.
    fn writers(&self) -> &'static [Writer];

    /// Whether [`Format::normalize`] heeds its options. If not, the user is told.
    fn has_normalize_options(&self) -> bool {
        true
    }

    fn normalize(&self, module: &mut Module, options: &NormalizeOptions) -> Result<()>;

    /// Compares two programs. The ops in the result have the ids that they had in the modules.
    fn diff(&self, old: Module, new: Module, options: &DiffOptions) -> Result<Changes>;

    fn draw<'m>(&self, module: &'m Module, costs: &Costs) -> Result<Box<dyn Drawing + 'm>>;

    /// Whether passes other than `normalize` can run on its programs, and other writers take them.
    fn is_open_to_passes(&self) -> bool {
        true
    }

    /// Removes what its writer will leave out under `--no-locations`, if that could sway a pass.
    fn drop_locations(&self, _: &mut Module) {}

    /// What starts a comment in its text.
    fn comment_marker(&self) -> Option<&'static str> {
        None
    }

    /// What each pass did, if these files are laid out as its compiler's output folder is.
    fn follow_folder(&self, _files: &[PathBuf], _: &DiffOptions) -> Vec<Result<Step>> {
        Vec::new()
    }

    /// The dump after a pass, if this is the name of a dump before one.
    fn dump_after(&self, file_name: &str) -> Option<DumpAfter>;
}

/// One value of `opt --to`.
pub struct Writer {
    pub name: &'static str,
    pub help: &'static str,
    pub write: fn(&Module, &PrintOptions) -> Result<String>,
}

pub struct DumpAfter {
    pub file_name: String,
    /// What the two names have in common.
    pub stem: String,
}

/// A program, and the format of the text that it was read from.
pub struct Document {
    pub module: Module,
    pub text_format: &'static dyn Format,
}

fn first(claims: impl Fn(&dyn Format) -> bool) -> &'static dyn Format {
    FORMATS.iter().copied().find(|&format| claims(format)).expect("the last one claims all")
}

/// The format of a program.
pub fn of(module: &Module) -> &'static dyn Format {
    first(|format| format.claims_program(module))
}

/// Reads a file of any format, but does not parse it.
pub fn open(path: &Path) -> Result<Source> {
    Source::read_with(path, |name, bytes| {
        FORMATS.iter().try_fold(bytes, |bytes, format| format.decode(path, name, bytes))
    })
}

/// Reads a program, and checks all of its rules.
pub fn load(part: Part<'_>) -> Result<Document> {
    let Document { module, text_format } = load_well_formed(part)?;
    of(&module).verify(&module).map_err(|fault| text_format.blame(part, &module, fault))?;
    Ok(Document { module, text_format })
}

/// Reads a program that need not be sound: a diff shows what broke it.
pub fn load_to_compare(path: &Path) -> Result<Module> {
    Ok(load_well_formed(open(path)?.whole())?.module)
}

pub fn load_well_formed(part: Part<'_>) -> Result<Document> {
    let text_format = first(|format| format.claims_text(part));
    let module = text_format.read(part)?;
    let format = of(&module);
    if format.noun() != text_format.noun() {
        format.verify_form(&module).map_err(|fault| text_format.blame(part, &module, fault))?;
    }
    Ok(Document { module, text_format })
}

/// Compares two programs, which must be of one format.
pub fn diff(old: Module, new: Module, options: &DiffOptions) -> Result<Changes> {
    let (format, other) = (of(&old), of(&new));
    if format.noun() != other.noun() {
        bail!("cannot compare {} with {}", format.noun(), other.noun());
    }
    format.diff(old, new, options)
}

/// Does one job for both sides of a comparison, at the same time.
pub fn on_both<T: Send, R: Send>(
    [old, new]: [T; 2],
    job: impl Fn(T) -> R + Sync,
) -> Result<[R; 2]> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES);
        let old = worker.spawn_scoped(scope, || job(old))?;
        let new = job(new);
        Ok([old.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), new])
    })
}

/// The program files below a folder, relative to it. Links to folders are not followed.
pub fn files_in(root: &Path) -> Result<BTreeSet<PathBuf>> {
    Ok(list(root)?.programs)
}

#[derive(Default)]
pub struct Listing {
    pub programs: BTreeSet<PathBuf>,
    pub others: BTreeSet<PathBuf>,
}

/// All files below a folder.
pub fn list(root: &Path) -> Result<Listing> {
    let mut listing = Listing::default();
    for entry in WalkDir::new(root) {
        let entry = entry.map_err(|error| {
            let context = format!("cannot read {}", error.path().unwrap_or(root).display());
            Error::new(error.into_io_error().expect("no link is followed")).context(context)
        })?;
        let name = entry.file_name().to_string_lossy();
        let is_claimed = FORMATS.iter().any(|it| it.claims_file(name.trim_end_matches(".gz")));
        if entry.depth() > 0 && !entry.file_type().is_dir() {
            let files = if is_claimed { &mut listing.programs } else { &mut listing.others };
            files.insert(entry.path().strip_prefix(root)?.into());
        }
    }
    Ok(listing)
}

/// The files that [`files_in`] finds, in words: `.mlir, .ll or .json`.
pub fn extensions() -> String {
    let all = FORMATS.iter().rev().flat_map(|format| format.extensions());
    let mut all: Vec<_> = all.copied().collect();
    let last = all.pop().unwrap_or_default();
    format!("{} or {last}", all.join(", "))
}
