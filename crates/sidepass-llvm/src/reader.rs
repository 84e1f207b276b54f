//! The top level of a text. One sweep finds what may be used before it is defined, and a second
//! makes an op of each other statement.

use std::fmt;

use rustc_hash::FxHashMap;
use sidepass_ir::text::Foreign;
use sidepass_ir::{Attr, Block, Module, Name, NewOp, Op, Place, Pos};

use crate::DEBUG;
use crate::lex::{Kind, Lexer, Token};
use crate::meaning::Meaning;
use crate::metadata::{Nodes, definition};
use crate::spell::{Lists, Roles, Text, addressed};

/// What a text is meant to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// A module.
    File,
    /// A module or some functions, to be compared with other dumps of a log. A lone function
    /// shows its attributes only in a comment, so each function gets them spelled out.
    Dump,
    /// Some blocks of a function, each of them once. They become a function `@loop`.
    Loop,
}

/// Why a text is not LLVM IR, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    /// The place in the text, in bytes.
    pub offset: usize,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ReadError {}

pub(crate) struct Reader<'s> {
    pub module: Module,
    pub foreign: Foreign,
    pub extent: Extent,
    /// At the start of the text.
    pub lexer: Lexer<'s>,
    pub nodes: Nodes<'s>,
    pub text: Text<'s>,
    pub meanings: FxHashMap<Meaning, Attr>,
    /// The blocks whose address is taken, by function and label.
    pub addressed: FxHashMap<&'s str, FxHashMap<&'s str, Block>>,
    file: Name,
}

/// Reads LLVM IR that starts on line `first_line` of `file`.
///
/// It checks brackets, values and labels, and neither types nor dominance. Metadata and
/// attribute groups may be undefined, as they are in the dump of a function.
pub fn read(text: &str, file: &str, first_line: u32, extent: Extent) -> Result<Module, ReadError> {
    let mut module = Module::new();
    let (file, lexer) = (module.intern(file), Lexer::new(text, first_line));
    module.set_pos(module.root(), Pos { file: Some(file), line: first_line, column: 1 });
    let (foreign, nodes, text, meanings, addressed) = Default::default();
    let mut reader =
        Reader { module, foreign, extent, lexer, nodes, text, meanings, addressed, file };
    match extent {
        Extent::Loop => reader.read_loop()?,
        _ => reader.read_statements()?,
    }
    reader.module.extras_mut().foreign = Some(reader.foreign);
    Ok(reader.module)
}

impl<'s> Reader<'s> {
    fn read_statements(&mut self) -> Result<(), ReadError> {
        let (mut lexer, mut tokens, mut places) = (self.lexer, Vec::new(), Vec::new());
        loop {
            let place = lexer;
            lexer.statement(&mut tokens)?;
            self.find_addresses(&tokens);
            match definition(&tokens) {
                _ if tokens.is_empty() => break,
                Some((name, text)) => self.nodes.declare(place, name, text)?,
                None => places.push(place),
            }
        }
        self.read_nodes()?;
        for mut place in places {
            place.statement(&mut tokens)?;
            self.read_statement(&tokens)?;
        }
        Ok(())
    }

    fn find_addresses(&mut self, tokens: &[Token<'s>]) {
        for at in (0..tokens.len()).filter(|&at| tokens[at].kind == Kind::Local) {
            if let Some((function, label)) = addressed(tokens, at) {
                self.addressed_block(function, label);
            }
        }
    }

    pub fn addressed_block(&mut self, function: &'s str, label: &'s str) -> Block {
        let blocks = self.addressed.entry(function).or_default();
        *blocks.entry(label).or_insert_with(|| self.module.create_block())
    }

    fn read_statement(&mut self, tokens: &[Token<'s>]) -> Result<(), ReadError> {
        let first = tokens[0];
        let (mut roles, is_named) = (Roles::new(), first.kind != Kind::Word);
        let kind = match (first.kind, first.text) {
            (_, "define" | "declare") => return self.read_function(tokens),
            (_, "attributes") => {
                return Err(self.lexer.error(&first, "expected 'attributes #0 = { … }'"));
            }
            // The order of a value's uses is no part of a program's meaning.
            (_, "uselistorder" | "uselistorder_bb") => return Ok(()),
            (_, "source_filename" | "!llvm.dbg.cu") => DEBUG,
            (Kind::MetadataName, _) => {
                roles = self.nodes.mark_items(first.text, tokens, 2);
                "metadata"
            }
            (Kind::Local, _) => "type",
            (Kind::Global, name) if name.starts_with('@') => {
                self.nodes.mark_attachments(tokens, &mut roles);
                "global"
            }
            (Kind::Global, name) if name.starts_with('$') => "comdat",
            (Kind::Global, _) => "summary",
            (_, word) => word,
        };
        if let Some(last) = tokens.last().filter(|last| last.is("=") || last.is(",")) {
            return Err(self.lexer.error(last, format!("expected more after '{}'", last.text)));
        }
        let pieces = self.spell(tokens, &roles, Lists::Tight);
        let new = NewOp { properties: self.text_attr(pieces), ..self.new_op(kind, &first) };
        let op = self.module.insert_op(Place::End(self.module.body()), new);
        if is_named {
            let sigil = if kind == "global" { "" } else { &first.text[..1] };
            self.set_symbol(op, &format!("{sigil}{}", first.name()));
        }
        Ok(())
    }

    pub fn new_op<'a>(&mut self, kind: &str, first: &Token<'_>) -> NewOp<'a> {
        let pos = Pos { file: Some(self.file), line: first.line, column: 1 };
        NewOp { pos, ..NewOp::new(self.module.intern(kind)) }
    }

    pub fn set_symbol(&mut self, op: Op, name: &str) {
        let name = self.module.string_attr(name);
        let attrs = self.module.dict_with(Attr::EMPTY_DICT, "sym_name", Some(name));
        self.module.set_attrs(op, attrs);
    }
}
