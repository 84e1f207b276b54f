//! The files that the command reads: their text, and errors that show the line.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anyhow::{Context, Error, Result, anyhow};

const GZIP: &[u8] = b"\x1f\x8b";
/// The line between the parts of a file of tests.
pub const SPLIT_MARKER: &str = "// -----";
/// A size in bytes, and in words.
type Limit = (u64, &'static str);
/// Offsets in the IR are 32 bits wide.
const MAX_INPUT: Limit = (1 << 31, "2 GiB");
const MAX_CONFIG: Limit = (1 << 20, "1 MiB");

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
    /// Reads a file, and unpacks it if it is gzip; `-` is stdin. The bytes then go through
    /// `convert`, which gets the name too.
    pub fn read_with(
        path: &Path,
        convert: impl FnOnce(&str, Vec<u8>) -> Result<Vec<u8>>,
    ) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "<stdin>".into() } else { path.display().to_string() };
        let bytes = read_bytes(path, is_stdin).with_context(|| format!("cannot read {name}"))?;
        let bytes = convert(&name, bytes)?;
        Self::decode(name, bytes)
    }

    /// Reads a plain file that every compile may read, and that must therefore be small.
    pub fn read_config(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let bytes = read_file(path, MAX_CONFIG).with_context(|| format!("cannot read {name}"))?;
        Self::decode(name, bytes)
    }

    /// The bytes of a file as they are.
    pub fn read_raw(path: &Path) -> Result<Vec<u8>> {
        read_file(path, MAX_INPUT).with_context(|| format!("cannot read {}", path.display()))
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
    /// Each line with its number and its end, and the offset of its start.
    pub fn lines(self) -> impl Iterator<Item = (usize, u32, &'a str)> {
        let lines = self.text.split_inclusive('\n').zip(self.first_line..);
        lines.scan(0, |end, (line, number)| {
            Some((std::mem::replace(end, *end + line.len()), number, line))
        })
    }

    /// The lines before the first one that does not `belong`.
    pub fn take_lines(self, mut belongs: impl FnMut(&'a str) -> bool) -> Self {
        let end = self.lines().find(|&(.., line)| !belongs(line)).map(|line| line.0);
        Self { text: &self.text[..end.unwrap_or(self.text.len())], ..self }
    }

    /// The text of the line with this number.
    pub fn line(self, number: u32) -> Option<&'a str> {
        self.text.lines().nth(number.checked_sub(self.first_line)? as usize)
    }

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
