//! MLIR text: reading it and writing it.
//!
//! The generic form works for every op. Custom syntax works for the ops that were described
//! with a [`syntax::Syntax`]; any other op in custom syntax is kept [verbatim](Module::verbatim).
//!
//! ```
//! # use sidepass_ir::text;
//! let module = text::parse(r#"%x = "my.op"() {n = 0x10} : () -> i8"#, "a.mlir")?;
//! let printed = text::print(&module, &text::PrintOptions::default());
//! assert_eq!(printed, "module {\n  %x = \"my.op\"() {n = 16 : i64} : () -> i8\n}\n");
//! # Ok::<(), text::ParseError>(())
//! ```

mod foreign;
mod module_op;
mod parse;
mod print;
pub mod syntax;

#[doc(hidden)]
pub use foreign::{Definition, Foreign};
pub(crate) use module_op::MODULE_OP;
pub use parse::{MAX_NESTING, ParseError, parse, parse_into};
pub use print::{
    Locations, PrintOptions, Printer, attr_to_string, op_to_string, outline, print, type_to_string,
};

use rustc_hash::FxHashMap;

use crate::{Attr, Module, Name, Type};

/// What an alias can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// An attribute.
    Attr(Attr),
    /// A type.
    Type(Type),
}

/// One entry of the `{-# … #-}` at the end of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Resource {
    /// `dialect_resources` or `external_resources`.
    pub section: String,
    /// The dialect or tool that owns it.
    pub owner: String,
    /// Its key.
    pub key: String,
    /// A string with its quotes, `true` or `false`.
    pub value: String,
}

/// What a file holds besides its ops.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Extras {
    /// Each alias, without its `#` or `!`, after those that it mentions.
    pub aliases: Vec<(Name, Term)>,
    /// The resources.
    pub resources: Vec<Resource>,
    /// The line on which each alias was defined.
    #[doc(hidden)]
    pub alias_lines: FxHashMap<Term, u32>,
    /// The number that is printed for each distinct attribute that was read.
    #[doc(hidden)]
    pub distinct_numbers: FxHashMap<u64, u64>,
    /// Set if the text is not MLIR.
    #[doc(hidden)]
    pub foreign: Option<Foreign>,
}

impl Module {
    /// The aliases and resources.
    pub fn extras(&self) -> &Extras {
        &self.extras
    }

    /// The aliases and resources, to change them.
    pub fn extras_mut(&mut self) -> &mut Extras {
        &mut self.extras
    }

    /// Whether two types are equal, or are two spellings of one dialect type: they may differ
    /// in spaces, aliases, and the dialect's prefix on the types inside.
    pub fn same_type(&self, a: Type, b: Type) -> bool {
        a == b || {
            let (a, b) = (type_to_string(self, a), type_to_string(self, b));
            a.contains(['!', '#']) && bare_spelling(&a) == bare_spelling(&b)
        }
    }
}

fn bare_spelling(text: &str) -> String {
    let mut bare: String = text.split_whitespace().collect();
    let prefix = bare.split_once('!').and_then(|(_, rest)| rest.split_once('.'));
    if let Some(prefix) = prefix.map(|(dialect, _)| format!("!{dialect}.")) {
        bare = prefix.clone() + &bare.replace(&prefix, "");
    }
    // The default address space may be written out.
    bare.replace("ptr<0>", "ptr")
}

/// Whether a byte can continue a bare identifier.
#[inline]
fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// The length of the bare identifier that starts `text`; 0 if there is none.
#[inline]
fn word_len(text: &[u8]) -> usize {
    match text.first() {
        Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => run_len(text, is_word_byte),
        _ => 0,
    }
}

/// The length of the name that starts `text`, as may follow `%`, `^`, `#` or `!`.
#[inline]
fn suffix_len(text: &[u8]) -> usize {
    match text.first() {
        Some(b'0'..=b'9') => run_len(text, |byte| byte.is_ascii_digit()),
        _ => run_len(text, |byte| is_word_byte(byte) || byte == b'-'),
    }
}

#[inline]
fn run_len(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !belongs(byte)).unwrap_or(text.len())
}
