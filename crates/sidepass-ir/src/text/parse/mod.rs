//! The parser: recursive descent over the bytes, with no list of tokens.
//!
//! The cursor always rests on the first byte of a token, so looking ahead is one compare.

mod affine;
mod attrs;
mod cursor;
mod dialect;
mod elements;
mod file;
mod location;
mod number;
mod op;
mod region;
mod types;
mod values;
mod verbatim;

use std::fmt;

pub use op::OpParts;
pub use values::{Argument, Operand};

use crate::{Module, Name};

/// How deep regions, attributes and types may be nested in one another.
pub const MAX_NESTING: usize = 200;

/// Reads MLIR text. It does not [`verify`](crate::verify) the result.
///
/// Each op's [`Module::pos`] is its place in this text, under the name `file`.
pub fn parse(source: &str, file: &str) -> Result<Module, ParseError> {
    parse_into(Module::new(), source, file, 1)
}

/// Like [`parse`], into an empty module in which dialects have been described.
/// `source` starts on line `first_line` of the file.
pub fn parse_into(
    mut module: Module,
    source: &str,
    file: &str,
    first_line: u32,
) -> Result<Module, ParseError> {
    let parser = Parser {
        source: source.strip_prefix('\u{feff}').unwrap_or(source),
        at: 0,
        last_end: 0,
        lines: cursor::Lines::new(first_line),
        depth: 0,
        file: module.intern(file),
        module,
        aliases: file::Aliases::default(),
        values: values::Values::default(),
        scope: region::Scope::default(),
        numbered_names: Vec::new(),
        spare_parts: Vec::new(),
    };
    parser.file()
}

/// Reads the parts of an op's [custom syntax](super::syntax).
pub struct Parser<'s> {
    source: &'s str,
    /// Where the next token starts.
    at: usize,
    /// Where the last token ended.
    last_end: usize,
    lines: cursor::Lines,
    depth: usize,
    file: Name,
    module: Module,
    aliases: file::Aliases<'s>,
    values: values::Values,
    scope: region::Scope,
    /// `%7` and its like, by number. Most names are such, and this saves hashing them.
    numbered_names: Vec<Option<Name>>,
    /// Buffers to use again. They are boxed, as they move for each op.
    #[expect(clippy::vec_box)]
    spare_parts: Vec<Box<OpParts>>,
}

/// What a step of the parser gives.
pub type Parsed<T> = Result<T, ParseError>;

/// Why a text is not MLIR, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    file: String,
    line: u32,
    column: u32,
    message: String,
}

impl ParseError {
    /// The line, counted from 1.
    pub fn line(&self) -> u32 {
        self.0.line
    }

    /// The column, counted in bytes from 1.
    pub fn column(&self) -> u32 {
        self.0.column
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { file, line, column, message } = &*self.0;
        write!(f, "{file}:{line}:{column}: {message}")
    }
}

impl std::error::Error for ParseError {}

impl Parser<'_> {
    /// The module that is being built.
    pub fn module(&mut self) -> &mut Module {
        &mut self.module
    }

    /// An error at the next token.
    pub fn fail<T>(&self, message: impl fmt::Display) -> Parsed<T> {
        self.fail_at(self.at, message)
    }

    /// An error at an earlier [`offset`](Self::offset).
    pub fn fail_at<T>(&self, offset: usize, message: impl fmt::Display) -> Parsed<T> {
        Err(self.error(offset, message.to_string()))
    }

    /// An error that says what should have come next.
    pub fn expected<T>(&self, what: impl fmt::Display) -> Parsed<T> {
        Err(self.unexpected_token(&what))
    }

    #[cold]
    fn unexpected_token(&self, expected: &dyn fmt::Display) -> ParseError {
        let found = match self.rest().chars().next() {
            None => "the end of the file".into(),
            Some(first) if first.is_ascii_graphic() => {
                format!("'{:.40}'", self.next_token())
            }
            Some(first) => format!("'{}'", first.escape_unicode()),
        };
        // What is missing at the end of a line is reported there.
        let ends_line = self.last_end > 0 && (self.starts_line() || self.peek().is_none());
        let offset = if ends_line { self.last_end } else { self.at };
        self.error(offset, format!("expected {expected}, found {found}"))
    }

    #[cold]
    fn error(&self, offset: usize, message: String) -> ParseError {
        let (line, column) = self.lines.restarted().locate(self.source, offset);
        let file = self.module.str(self.file).into();
        ParseError(Box::new(Details { file, line, column, message }))
    }

    /// Runs a step that may recurse.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return self.fail(format_args!("this is nested more than {MAX_NESTING} levels deep"));
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }
}
