//! The files that the command reads: their text, their format, and errors that show the line.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anyhow::{Context, Error, Result, anyhow, bail};
use sidepass_ir::{Module, Violation, text};
use sidepass_tile::Program;

use crate::output;

/// What starts a file of MLIR bytecode.
const BYTECODE: &[u8] = b"ML\xefR";
const PYPTO_SSA: &[u8] = b"-------------";
const GZIP: &[u8] = b"\x1f\x8b";
/// The line between the parts of a file of tests.
pub const SPLIT_MARKER: &str = "// -----";
/// A size in bytes, and in words.
type Limit = (u64, &'static str);
/// Offsets in the IR are 32 bits wide.
const MAX_INPUT: Limit = (1 << 31, "2 GiB");
const MAX_CONFIG: Limit = (1 << 20, "1 MiB");

/// A format that sidepass reads and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// MLIR text
    Mlir,
    /// PyPTO's JSON dump of a graph
    PyptoJson,
    /// PyPTO's SSA text, which is only written
    PyptoSsa,
}

/// A program, and the format that it was read in.
pub struct Document {
    pub module: Module,
    pub format: Format,
}

/// A whole input file.
pub struct Source {
    pub name: String,
    text: String,
}

/// Some whole lines of a file.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub first_line: u32,
}

impl Source {
    /// Reads a file, and unpacks it if it is gzip; `-` is stdin.
    pub fn read(path: &Path) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".into() } else { path.display().to_string() };
        let bytes = read_bytes(path, is_stdin).with_context(|| format!("cannot read {name}"))?;
        if bytes.trim_ascii_start().starts_with(PYPTO_SSA) {
            bail!(
                "{name} is PyPTO's SSA text, which sidepass does not read; give it the JSON dump"
            );
        }
        if bytes.starts_with(BYTECODE) {
            let file = shlex::try_quote(&name).ok().filter(|_| !is_stdin).unwrap_or("FILE".into());
            bail!(
                "{name} is MLIR bytecode; this turns it into text:\n  \
                 mlir-opt --allow-unregistered-dialect --mlir-print-op-generic {file}"
            );
        }
        Self::decode(name, bytes)
    }

    /// Reads a plain file that every compile may read, and that must therefore be small.
    pub fn read_config(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let bytes = read_file(path, MAX_CONFIG).with_context(|| format!("cannot read {name}"))?;
        Self::decode(name, bytes)
    }

    fn decode(name: String, bytes: Vec<u8>) -> Result<Self> {
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Self { name, text }),
            Err(error) => {
                let (text, valid) =
                    (String::from_utf8_lossy(error.as_bytes()), error.utf8_error().valid_up_to());
                let part = Part { name: &name, text: &text, first_line: 1 };
                Err(part.error_at(valid, "the file is not UTF-8; save it as that"))
            }
        }
    }

    pub fn whole(&self) -> Part<'_> {
        let text = self.text.strip_prefix('\u{feff}').unwrap_or(&self.text);
        Part { name: &self.name, text, first_line: 1 }
    }
}

fn read_bytes(path: &Path, is_stdin: bool) -> io::Result<Vec<u8>> {
    let bytes = match is_stdin {
        true => read_limited(io::stdin(), 0, MAX_INPUT)?,
        false => read_file(path, MAX_INPUT)?,
    };
    match bytes.starts_with(GZIP) {
        true => read_limited(flate2::read::MultiGzDecoder::new(&bytes[..]), 0, MAX_INPUT),
        false => Ok(bytes),
    }
}

fn read_file(path: &Path, limit: Limit) -> io::Result<Vec<u8>> {
    read_limited(File::open(path)?, path.metadata()?.len(), limit)
}

/// `size` is 0 for a stream, whose size only reading tells.
fn read_limited(input: impl Read, size: u64, (most, words): Limit) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than {words}"));
    if size > most {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize + 1)?;
    let read = input.take(most + 1).read_to_end(&mut bytes)?;
    if read as u64 > most { Err(too_large()) } else { Ok(bytes) }
}

impl<'a> Part<'a> {
    /// Cuts at each line that `is_marker`. Each part comes with the marker before it, if any.
    pub fn split(self, is_marker: impl Fn(&str) -> bool) -> Vec<(&'a str, Part<'a>)> {
        let (mut parts, mut start, mut end) = (vec![("", self)], 0, 0);
        for (line, next_number) in self.text.split_inclusive('\n').zip(self.first_line + 1..) {
            if let Some((_, open)) = parts.last_mut().filter(|_| is_marker(line.trim())) {
                open.text = &self.text[start..end];
                start = end + line.len();
                parts.push((
                    line.trim(),
                    Part { text: &self.text[start..], first_line: next_number, ..self },
                ));
            }
            end += line.len();
        }
        parts
    }

    /// Reads the program in whichever format it has, and verifies it.
    pub fn load(self) -> Result<Document> {
        let document = self.load_well_formed()?;
        let module = &document.module;
        if Program::of(module).is_some() {
            sidepass_tile::verify_graphs(module).map_err(|fault| self.blame(&document, fault))?;
        }
        Ok(document)
    }

    /// Like [`Part::load`], but takes a PyPTO graph that is not sound: a diff shows what broke it.
    pub fn load_well_formed(self) -> Result<Document> {
        if self.is_json() {
            return Ok(Document { module: self.parse_pypto()?, format: Format::PyptoJson });
        }
        let document = Document { module: self.parse_mlir()?, format: Format::Mlir };
        let module = &document.module;
        sidepass_mlir::verify(module).map_err(|fault| self.blame(&document, fault))?;
        if Program::of(module).is_some() {
            sidepass_tile::verify_form(module).map_err(|fault| self.blame(&document, fault))?;
        }
        Ok(document)
    }

    /// No MLIR file starts as a JSON object or array does, except with `{-#`.
    fn is_json(self) -> bool {
        let text = self.text.trim_start();
        text.starts_with(['{', '[']) && !text.starts_with("{-#")
            || text.trim_end() == "null"
            || text.is_empty() && self.name.trim_end_matches(".gz").ends_with(".json")
    }

    fn parse_pypto(self) -> Result<Module> {
        let dump = sidepass_tile::read_json(self.text).map_err(|error| match error.position {
            Some((line, column)) => {
                self.error(self.first_line - 1 + line as u32, column as u32, error.message)
            }
            None => anyhow!("{}: {error}", self.name),
        })?;
        for warning in dump.warnings {
            output::warning(format_args!("{}: {warning}", self.name));
        }
        Ok(dump.module)
    }

    fn blame(self, Document { module, format }: &Document, fault: Violation) -> Error {
        if *format == Format::PyptoJson {
            return anyhow!(
                "{}: {}: {fault}",
                self.name,
                sidepass_tile::json_place(module, fault.op)
            );
        }
        let pos = module.pos(fault.op);
        self.error(pos.line, pos.column, fault)
    }

    /// Reads MLIR text without verifying it.
    pub fn parse_mlir(self) -> Result<Module> {
        text::parse_into(sidepass_mlir::new_module(), self.text, self.name, self.first_line)
            .map_err(|error| self.error(error.line(), error.column(), error.message()))
    }

    /// Like [`Part::error`], for the place at an offset in the text.
    pub fn error_at(self, offset: usize, message: impl Display) -> Error {
        let before = self.text.get(..offset).unwrap_or_default();
        let line = self.first_line + before.matches('\n').count() as u32;
        let column = before.rsplit('\n').next().unwrap_or_default().len() + 1;
        self.error(line, column as u32, message)
    }

    /// An error that names a place and shows its line. The column counts bytes.
    pub fn error(self, line: u32, column: u32, message: impl Display) -> Error {
        const CONTEXT_BYTES: usize = 200;
        let index = line.saturating_sub(self.first_line) as usize;
        let text = self.text.lines().nth(index).unwrap_or_default();
        let boundary = |at: usize| (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at));
        let at = column.saturating_sub(1) as usize;
        let [start, at, end] = [at.saturating_sub(CONTEXT_BYTES), at, at + CONTEXT_BYTES]
            .map(|at| boundary(at).unwrap_or(0));
        let snippet = Snippet::source(&text[start..end])
            .line_start(line as usize)
            .annotation(AnnotationKind::Primary.span(at - start..at - start));
        let shown = Renderer::styled().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        anyhow!("{}:{line}:{column}: {message}\n{shown}", self.name)
    }
}

/// The MLIR files and dumps below a folder, relative to it. Links to folders are not followed.
pub fn files_in(root: &Path) -> Result<BTreeSet<PathBuf>> {
    let (mut files, mut pending) = (BTreeSet::new(), vec![PathBuf::new()]);
    while let Some(folder) = pending.pop() {
        let full = root.join(&folder);
        for entry in
            std::fs::read_dir(&full).with_context(|| format!("cannot read {}", full.display()))?
        {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            if entry.file_type()?.is_dir() {
                pending.push(path);
            } else if holds_a_program(&entry.file_name().to_string_lossy()) {
                files.insert(path);
            }
        }
    }
    Ok(files)
}

/// PyPTO puts a task list, `topo.json`, beside its graphs.
fn holds_a_program(file_name: &str) -> bool {
    let name = file_name.trim_end_matches(".gz");
    name.ends_with(".mlir") || name.ends_with(".json") && !name.ends_with("topo.json")
}
