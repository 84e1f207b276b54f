//! The files that `opt` and `diff` read: their text, their format, and errors that show the line.

use std::fmt::Display;
use std::io::{self, Read};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anyhow::{Context, Error, Result, anyhow, bail};
use sidepass_ir::{Module, text};

/// What starts a file of MLIR bytecode.
const BYTECODE: &[u8] = b"ML\xefR";
/// The line between the parts of a file of tests.
pub const SPLIT_MARKER: &str = "// -----";
/// Offsets in the IR are 32 bits wide.
const MAX_BYTES: u64 = 1 << 31;

/// A format that sidepass reads and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// MLIR text
    Mlir,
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
    /// Reads a file; `-` is stdin.
    pub fn read(path: &Path) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".into() } else { path.display().to_string() };
        let bytes = read_bytes(path, is_stdin).with_context(|| format!("cannot read {name}"))?;
        if bytes.starts_with(BYTECODE) {
            let file = shlex::try_quote(&name).ok().filter(|_| !is_stdin).unwrap_or("FILE".into());
            bail!(
                "{name} is MLIR bytecode; this turns it into text:\n  \
                 mlir-opt --allow-unregistered-dialect --mlir-print-op-generic {file}"
            );
        }
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Self { name, text }),
            Err(error) => {
                let (text, valid) =
                    (String::from_utf8_lossy(error.as_bytes()), error.utf8_error().valid_up_to());
                let line = text[..valid].matches('\n').count() as u32 + 1;
                let column = valid - text[..valid].rfind('\n').map_or(0, |end| end + 1) + 1;
                let part = Part { name: &name, text: &text, first_line: 1 };
                Err(part.error(line, column as u32, "the file is not UTF-8; save it as that"))
            }
        }
    }

    pub fn whole(&self) -> Part<'_> {
        let text = self.text.strip_prefix('\u{feff}').unwrap_or(&self.text);
        Part { name: &self.name, text, first_line: 1 }
    }
}

fn read_bytes(path: &Path, is_stdin: bool) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other("it is larger than 2 GiB");
    let (input, size): (Box<dyn Read>, u64) = match is_stdin {
        true => (Box::new(io::stdin()), 0),
        false => (Box::new(std::fs::File::open(path)?), path.metadata()?.len()),
    };
    if size > MAX_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    let read = input.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if read as u64 > MAX_BYTES { Err(too_large()) } else { Ok(bytes) }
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
        let module = self.parse_mlir()?;
        sidepass_mlir::verify(&module).map_err(|violation| {
            let pos = module.pos(violation.op);
            self.error(pos.line, pos.column, violation)
        })?;
        Ok(Document { module, format: Format::Mlir })
    }

    /// Reads MLIR text without verifying it.
    pub fn parse_mlir(self) -> Result<Module> {
        text::parse_into(sidepass_mlir::new_module(), self.text, self.name, self.first_line)
            .map_err(|error| self.error(error.line(), error.column(), error.message()))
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
