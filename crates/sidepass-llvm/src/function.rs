//! Functions: their parameters, their blocks, and the names in them.

use rustc_hash::FxHashMap;
use sidepass_ir::{Attr, Block, Name, NewOp, Piece, Place, Region, Type, Value};

use crate::instruction::{Instruction, ends_before};
use crate::lex::{Kind, Lexer, Token};
use crate::reader::{Extent, ReadError, Reader};
use crate::spell::{Lists, Role, Roles, Text};
use crate::syntax::{after, body_start, inside, items};
use crate::{DEBUG, Meaning, OUTSIDE};

/// The comment in which LLVM repeats the attributes of a function that are not strings.
const ATTRIBUTES_COMMENT: &str = "; Function Attrs:";

/// The function that is being read.
struct Scope<'s> {
    region: Region,
    /// `None` after a terminator.
    block: Option<Block>,
    values: FxHashMap<Key<'s>, Value>,
    blocks: FxHashMap<Key<'s>, Block>,
    constants: FxHashMap<String, Value>,
    /// The uses that came before a definition.
    early_values: Vec<(Token<'s>, Value)>,
    early_blocks: Vec<(Token<'s>, Block)>,
    /// The number of the next value or block that has no name.
    next: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'s> {
    Number(u32),
    Name(&'s str),
}

impl<'s> Key<'s> {
    fn of(name: &'s str) -> Self {
        let number = name.starts_with(|c: char| c.is_ascii_digit()).then(|| name.parse().ok());
        number.flatten().map_or(Self::Name(name), Self::Number)
    }
}

impl<'s> Scope<'s> {
    /// The key of a definition, whose name may be left out.
    fn key(&mut self, name: Option<Token<'s>>) -> Key<'s> {
        let key = name.map_or(Key::Number(self.next), |name| Key::of(name.name()));
        if let Key::Number(number) = key {
            self.next = number.saturating_add(1);
        }
        key
    }
}

impl<'s> Reader<'s> {
    pub(crate) fn read_function(&mut self, tokens: &[Token<'s>]) -> Result<(), ReadError> {
        let first = tokens[0];
        let is_name = |pair: &[Token<'_>]| {
            pair[0].depth == 0 && pair[0].text.starts_with('@') && pair[1].is("(")
        };
        let Some(name_at) = tokens.windows(2).position(is_name) else {
            return Err(self.lexer.error(&first, "this function has no '@name(…)'"));
        };
        let (name, parameters) = (tokens[name_at].name(), inside(tokens, name_at + 1));
        let body = match body_start(tokens, parameters.end + 1) {
            _ if first.is("declare") => None,
            Some(open) => Some(open),
            None => return Err(self.lexer.error(&first, "this function has no body")),
        };
        if let Some(stray) = body.and_then(|open| tokens.get(after(tokens, open))) {
            let message = format!("expected a definition, found '{:.40}'", stray.text);
            return Err(self.lexer.error(stray, message));
        }

        let header = &tokens[..body.unwrap_or(tokens.len())];
        let (mut roles, mut names) = (Roles::new(), Vec::new());
        for item in items(header, parameters.clone()).filter(|it| !header[it.start].is("...")) {
            let is_named = item.len() > 1 && header[item.end - 1].kind == Kind::Local;
            names.push(is_named.then(|| header[item.end - 1]));
            let role = if body.is_some() { Role::Parameter } else { Role::Dropped };
            roles.push((item.end - usize::from(is_named)..item.end, role));
        }
        self.nodes.mark_attachments(header, &mut roles);
        let properties = self.header_text(header, roles, parameters.end);

        let region =
            body.map(|open| self.read_body(name, &names, &tokens[inside(tokens, open)], first));
        let region = region.transpose()?;
        let kind = if name.starts_with("llvm.dbg.") { DEBUG } else { first.text };
        let new = NewOp { properties, regions: region.as_slice(), ..self.new_op(kind, &first) };
        let op = self.module.insert_op(Place::End(self.module.body()), new);
        self.set_symbol(op, name);
        Ok(())
    }

    fn header_text(&mut self, header: &[Token<'s>], mut roles: Roles, from: usize) -> Attr {
        let group = (from..header.len()).find(|&at| header[at].kind == Kind::Group);
        let mut tokens = header.to_vec();
        if let Some(at) = group.filter(|_| self.extent == Extent::Dump) {
            let words = self.nodes.group(header[at].text).map(|group| {
                let words =
                    group.iter().take_while(|token| token.kind != Kind::String || token.depth > 1);
                words.copied().collect()
            });
            let words: Vec<_> = words.unwrap_or_else(|| {
                let comment = self.lexer.line_before(&header[0]).strip_prefix(ATTRIBUTES_COMMENT);
                let mut words = Vec::new();
                let outcome = Lexer::new(comment.unwrap_or_default(), 0).rest(&mut words);
                outcome.map_or(Vec::new(), |()| words)
            });
            for (range, _) in roles.iter_mut().filter(|(range, _)| range.start > at) {
                *range = range.start + words.len()..range.end + words.len();
            }
            tokens.splice(at..at, words);
        }
        settle(&mut roles);
        let pieces = self.spell(&tokens, &roles, Lists::Tight);
        self.text_attr(pieces)
    }

    fn new_scope(&mut self, function: &str) -> Scope<'s> {
        let addressed = self.addressed.get(function).into_iter().flatten();
        let blocks = addressed.map(|(&label, &block)| (Key::of(label), block)).collect();
        let (values, constants, early_values, early_blocks) = Default::default();
        let region = self.module.create_region();
        Scope {
            region,
            block: None,
            values,
            blocks,
            constants,
            early_values,
            early_blocks,
            next: 0,
        }
    }

    fn read_body(
        &mut self,
        name: &str,
        parameters: &[Option<Token<'s>>],
        tokens: &[Token<'s>],
        start: Token<'s>,
    ) -> Result<Region, ReadError> {
        let mut scope = self.new_scope(name);
        let keys: Vec<_> = parameters.iter().map(|&name| scope.key(name)).collect();
        let (label, rest) = match tokens {
            [label, rest @ ..] if label.kind == Kind::Label => (Some(*label), rest),
            _ => (None, tokens),
        };
        let entry = self.open_block(&mut scope, label, start)?;
        for (key, name) in keys.into_iter().zip(parameters) {
            let value = self.module.add_block_arg(entry, Type::UNKNOWN);
            self.define_value(&mut scope, key, value, name.unwrap_or(start))?;
        }
        self.read_blocks(&mut scope, rest, start)?;
        let value = scope.early_values.iter().find(|it| self.module.uses(it.1).next().is_some());
        let block = scope.early_blocks.iter().find(|it| self.module.region_of(it.1).is_none());
        match value.map(|it| it.0).or(block.map(|it| it.0)) {
            Some(name) => {
                Err(self.lexer.error(&name, format!("'{:.80}' is not defined", name.text)))
            }
            None => Ok(scope.region),
        }
    }

    /// Reads the blocks of a loop. Ops in a first block of its own define what is missing.
    pub(crate) fn read_loop(&mut self) -> Result<(), ReadError> {
        let (mut lexer, mut tokens) = (self.lexer, Vec::new());
        lexer.rest(&mut tokens)?;
        let Some(&start) = tokens.first() else {
            return Err(ReadError { offset: 0, message: "this loop has no block".into() });
        };
        let mut scope = self.new_scope("");
        let entry = self.module.append_block(scope.region, &[]);
        // The entry of the function has no label, and its number is not known here.
        scope.next = u32::MAX;
        self.read_blocks(&mut scope, &tokens, start)?;
        let first = self.module.blocks(scope.region).get(1).copied();
        let stand_in = |reader: &mut Self, name: Option<Token<'s>>| {
            let name = name.filter(|it| matches!(Key::of(it.name()), Key::Name(_)));
            let text = Piece::Text(reader.module.intern(name.map_or("", |it| it.name())));
            NewOp { properties: reader.text_attr(vec![text]), ..reader.new_op(OUTSIDE, &start) }
        };
        for (name, placeholder) in scope.early_values {
            if self.module.uses(placeholder).next().is_some() {
                let attrs = self.meaning_attrs(Meaning::PURE);
                let new = NewOp { results: &[Type::UNKNOWN], attrs, ..stand_in(self, Some(name)) };
                let op = self.module.insert_op(Place::End(entry), new);
                for value in self.module.results(op) {
                    self.name_value(value, Key::of(name.name()));
                    self.module.replace_uses(placeholder, value);
                }
            }
        }
        let new = NewOp { successors: first.as_slice(), ..stand_in(self, None) };
        self.module.insert_op(Place::End(entry), new);
        for (name, block) in scope.early_blocks {
            if self.module.region_of(block).is_none() {
                self.module.attach_block(scope.region, block);
                self.name_block(block, Key::of(name.name()));
                let new = stand_in(self, Some(name));
                self.module.insert_op(Place::End(block), new);
            }
        }
        let text = Piece::Text(self.module.intern("loop"));
        let (properties, regions) = (self.text_attr(vec![text]), [scope.region]);
        let new = NewOp { properties, regions: &regions, ..self.new_op("define", &start) };
        let op = self.module.insert_op(Place::End(self.module.body()), new);
        self.set_symbol(op, "loop");
        Ok(())
    }

    fn read_blocks(
        &mut self,
        scope: &mut Scope<'s>,
        mut tokens: &[Token<'s>],
        start: Token<'s>,
    ) -> Result<(), ReadError> {
        let (mut roles, mut last) = (Roles::new(), start);
        while let Some(&first) = tokens.first() {
            let len = match first.kind {
                Kind::Label if scope.block.is_some() => break,
                Kind::Label => self.open_block(scope, Some(first), first).map(|_| 1)?,
                _ => {
                    let len = (1..tokens.len()).find(|&at| ends_before(tokens, at));
                    let len = len.unwrap_or(tokens.len());
                    if !first.is("uselistorder") {
                        self.read_instruction(scope, &tokens[..len], &mut roles)?;
                    }
                    len
                }
            };
            (last, tokens) = (first, &tokens[len..]);
        }
        match scope.block {
            Some(_) => Err(self.lexer.error(&last, "this block does not end in a terminator")),
            None => Ok(()),
        }
    }

    fn open_block(
        &mut self,
        scope: &mut Scope<'s>,
        label: Option<Token<'s>>,
        place: Token<'s>,
    ) -> Result<Block, ReadError> {
        let key = scope.key(label);
        let block = *scope.blocks.entry(key).or_insert_with(|| self.module.create_block());
        if self.module.region_of(block).is_some() {
            return Err(self.lexer.error(&label.unwrap_or(place), "this label is defined twice"));
        }
        self.module.attach_block(scope.region, block);
        self.name_block(block, key);
        scope.block = Some(block);
        Ok(block)
    }

    fn read_instruction(
        &mut self,
        scope: &mut Scope<'s>,
        statement: &[Token<'s>],
        roles: &mut Roles,
    ) -> Result<(), ReadError> {
        let (name, tokens) = match statement {
            [name, equals, rest @ ..] if name.kind == Kind::Local && equals.is("=") => {
                (Some(*name), rest)
            }
            _ => (None, statement),
        };
        let first = statement[0];
        let last = statement[statement.len() - 1];
        let Some(instruction) = Instruction::of(tokens) else {
            return Err(self
                .lexer
                .error(tokens.first().unwrap_or(&last), "expected an instruction"));
        };
        if last.is(",") {
            return Err(self.lexer.error(&last, "expected more after ','"));
        }
        let block = match scope.block {
            Some(block) => block,
            None => self.open_block(scope, None, first)?,
        };
        roles.clear();
        let meaning = instruction.analyze(tokens, roles);
        self.nodes.mark_attachments(tokens, roles);
        settle(roles);

        let (mut operands, mut successors) = (Vec::new(), Vec::new());
        for (range, role) in roles.iter() {
            match role {
                Role::Value => operands.push(self.use_value(scope, tokens[range.start])),
                Role::Constant => operands.push(self.use_constant(scope, &tokens[range.clone()])),
                Role::Label => successors.push(self.use_block(scope, tokens[range.start])),
                _ => {}
            }
        }
        let mut pieces = self.spell(tokens, roles, instruction.lists());
        let location = self.take_location(&mut pieces);
        let has_result = name.is_some() || instruction.has_result(tokens);
        let new = NewOp {
            operands: &operands,
            successors: &successors,
            results: &[Type::UNKNOWN][..usize::from(has_result)],
            properties: self.text_attr(pieces),
            attrs: self.meaning_attrs(meaning),
            ..self.new_op(instruction.kind, &first)
        };
        let op = self.module.insert_op(Place::End(block), new);
        self.module.set_location(op, location);
        if let Some(value) = self.module.result(op) {
            let key = scope.key(name);
            self.define_value(scope, key, value, first)?;
        }
        if instruction.is_terminator() {
            scope.block = None;
        }
        Ok(())
    }

    /// Takes the debug info out of an instruction's text, so that many instructions share one.
    fn take_location(&mut self, pieces: &mut Vec<Piece>) -> Option<Attr> {
        let all: Vec<_> = pieces.extract_if(.., |it| matches!(it, Piece::Location(_))).collect();
        match all[..] {
            [] => None,
            [Piece::Location(only)] => Some(only),
            _ => Some(self.text_attr(all)),
        }
    }

    fn use_value(&mut self, scope: &mut Scope<'s>, name: Token<'s>) -> Value {
        *scope.values.entry(Key::of(name.name())).or_insert_with(|| {
            let placeholder = self.module.create_placeholder(Type::UNKNOWN);
            scope.early_values.push((name, placeholder));
            placeholder
        })
    }

    fn use_constant(&mut self, scope: &mut Scope<'s>, tokens: &[Token<'s>]) -> Value {
        *scope.constants.entry(Text::plain(tokens)).or_insert_with_key(|text| {
            let (value, name) =
                (self.module.create_placeholder(Type::UNKNOWN), self.module.intern(text));
            self.module.set_value_name(value, Some(name));
            value
        })
    }

    fn use_block(&mut self, scope: &mut Scope<'s>, name: Token<'s>) -> Block {
        let key = Key::of(name.name());
        let block = *scope.blocks.entry(key).or_insert_with(|| self.module.create_block());
        if self.module.region_of(block).is_none() {
            scope.early_blocks.push((name, block));
        }
        block
    }

    fn define_value(
        &mut self,
        scope: &mut Scope<'s>,
        key: Key<'s>,
        value: Value,
        place: Token<'s>,
    ) -> Result<(), ReadError> {
        self.name_value(value, key);
        match scope.values.insert(key, value) {
            Some(earlier) if self.module.defining_block(earlier).is_some() => {
                Err(self.lexer.error(&place, "this value is defined twice"))
            }
            Some(placeholder) => {
                self.module.replace_uses(placeholder, value);
                Ok(())
            }
            None => Ok(()),
        }
    }

    fn name_of(&mut self, key: Key<'_>) -> Option<Name> {
        Some(match key {
            Key::Number(u32::MAX) => self.module.fresh_name("entry"),
            Key::Number(number) => self.module.fresh_name(&number.to_string()),
            Key::Name(name) => self.module.fresh_name(name),
        })
    }

    fn name_value(&mut self, value: Value, key: Key<'_>) {
        let name = self.name_of(key);
        self.module.set_value_name(value, name);
    }

    fn name_block(&mut self, block: Block, key: Key<'_>) {
        let name = self.name_of(key);
        self.module.set_block_name(block, name);
    }
}

/// Sorts roles, and drops each that starts inside an earlier one.
fn settle(roles: &mut Roles) {
    roles.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let mut end = 0;
    roles.retain(|(range, _)| {
        let is_free = range.start >= end;
        end = if is_free { range.end } else { end };
        is_free
    });
}
