//! Ops whose custom syntax is not known. Their tokens are kept, and their values, successors
//! and regions are found by the habits that dialects share. docs/mlir.md states the rules.

use super::dialect::piece_of;
use super::{Argument, OpParts, Operand, Parsed, Parser};
use crate::text::word_len;
use crate::{AttrKind, Name, Piece, Traits, Type};

const ADVICE: &str = "print the file with --mlir-print-op-generic, which is never ambiguous";

/// Words that go on with an op, even at the start of a line that is not indented.
const CLAUSES: &[&str] =
    &["attributes", "attrs", "cond", "do", "else", "ins", "into", "loc", "outs", "to"];

/// A `%name` that is not in scope.
struct Unbound {
    name: Operand,
    piece: usize,
    /// The `=` or `:` after it, if that shows it to be a definition.
    follower: Option<u8>,
}

/// The op so far.
#[derive(Default)]
struct Reader<'s> {
    pieces: Vec<Piece>,
    /// Tokens that are not yet a piece.
    text: String,
    last_token: &'s str,
    /// The closing bracket of each open one, and where that stands.
    closers: Vec<(u8, usize)>,
    /// Each operand, and its place in `pieces`.
    operands: Vec<(usize, Operand)>,
    /// If a region follows, these are its arguments.
    unbound: Vec<Unbound>,
    has_symbol: bool,
    /// The names that the text has given to arguments of its regions so far.
    arguments: Vec<Name>,
}

impl<'s> Parser<'s> {
    pub(super) fn verbatim_op(&mut self, start: usize, parts: &mut OpParts) -> Parsed<()> {
        let mut reader = Reader::default();
        let mark = self.values.mark();
        while !(reader.closers.is_empty() && self.ends_verbatim(start, reader.last_token)) {
            self.verbatim_token(&mut reader, parts)?;
        }
        self.values.release(mark);
        self.flush(&mut reader);
        // A declaration names arguments that no region will use.
        let is_declaration = reader.has_symbol && parts.names.is_empty();
        for Unbound { name, piece, follower } in reader.unbound {
            if is_declaration && matches!(follower, Some(b':')) {
                let text = format!("%{}", self.module.str(name.name));
                reader.pieces[piece] = Piece::Text(self.module.intern(&text));
            } else {
                reader.operands.push((piece, name));
            }
        }
        reader.operands.sort_by_key(|operand| operand.0);
        for (_, operand) in reader.operands {
            parts.operands.push(self.resolve(operand, Type::UNKNOWN)?);
        }
        parts.results.resize(parts.named_results(), Type::UNKNOWN);
        parts.properties = Some(self.module.intern_attr(AttrKind::Verbatim(reader.pieces.into())));
        Ok(())
    }

    /// Whether the next token, outside all brackets, belongs to what follows the op.
    fn ends_verbatim(&self, start: usize, last_token: &str) -> bool {
        let is_open = matches!(last_token, "," | ":" | "=" | "->");
        let next_byte = || self.byte_at(self.token_after(self.at));
        match self.peek() {
            None | Some(b'}') => true,
            Some(b'{') => self.is_at("{-#"),
            _ if is_open => false,
            Some(b'%') => self.results_start_at(self.at),
            Some(b'#' | b'!') => self.starts_line() && next_byte() == Some(b'='),
            Some(b'"') => self.starts_line() && next_byte() == Some(b'('),
            Some(b'^') => self.starts_line() && self.is_at_label(),
            _ => match self.peek_word() {
                "loc" => self.is_at_location(),
                word if word.is_empty() || !self.starts_line() => false,
                word if word.contains('.') || self.unprefixed_op(word).is_some() => true,
                // Another dialect's op may leave out its prefix inside that dialect's ops.
                word => {
                    self.scope.owner.is_verbatim
                        && !CLAUSES.contains(&word)
                        && self.indent(self.at) <= self.indent(start)
                }
            },
        }
    }

    /// Whether the `loc` that is next starts a location, and is not just a word of the op.
    fn is_at_location(&self) -> bool {
        let open = self.token_after(self.at);
        let inside = self.bytes_from(self.token_after(open));
        let starts: [&[u8]; 5] = [b"\"", b"#", b"unknown", b"callsite", b"fused"];
        self.byte_at(open) == Some(b'(') && starts.iter().any(|start| inside.starts_with(start))
    }

    fn indent(&self, offset: usize) -> usize {
        let before = self.source.as_bytes()[..offset].iter().rev();
        before.take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    /// Whether `^name:` or `^name(%argument: ` is next.
    fn is_at_label(&self) -> bool {
        let mut at = self.token_after(self.at);
        if self.byte_at(at) == Some(b'(') {
            while !matches!(self.byte_at(at), None | Some(b')' | b':')) {
                at = self.token_after(at);
            }
            return self.byte_at(at) == Some(b':')
                || self.byte_at(self.token_after(at)) == Some(b':');
        }
        self.byte_at(at) == Some(b':')
    }

    /// Whether the `{` that is next opens a region, rather than a dictionary or the like.
    fn is_at_region(&self, last_token: &str) -> bool {
        let first = self.token_after(self.at);
        let follower = self.byte_at(self.token_after(first));
        let on_new_line = self.source[self.at..first].contains('\n');
        let word = &self.source[first..first + word_len(self.bytes_from(first))];
        match self.byte_at(first) {
            _ if matches!(last_token, "attributes" | "=") => false,
            Some(b'^') => true,
            Some(b'%') => self.results_start_at(first),
            Some(b'"') => follower == Some(b'('),
            _ if word.is_empty() || matches!(follower, Some(b'=' | b',' | b':')) => false,
            _ if follower == Some(b'}') => on_new_line && (word.contains('.') || word == "return"),
            _ => on_new_line || self.names_value_before_brace(first),
        }
    }

    fn names_value_before_brace(&self, mut at: usize) -> bool {
        while !matches!(self.byte_at(at), None | Some(b'%' | b'{' | b'}')) {
            at = self.token_after(at);
        }
        self.byte_at(at) == Some(b'%')
    }

    fn flush(&mut self, reader: &mut Reader<'_>) {
        if !reader.text.is_empty() {
            reader.pieces.push(Piece::Text(self.module.intern(&reader.text)));
            reader.text.clear();
        }
    }

    fn push_piece(&mut self, reader: &mut Reader<'_>, piece: Piece) {
        self.flush(reader);
        reader.pieces.push(piece);
    }

    /// Whether to write a space before the next token. Where habit does not decide, it is
    /// kept as it was.
    fn wants_space(&self, last_token: &str) -> bool {
        match (last_token, self.peek()) {
            ("(" | "[", _) | (_, Some(b')' | b']' | b',')) => false,
            (",", _) => true,
            _ => self.at > self.last_end,
        }
    }

    fn verbatim_token(&mut self, reader: &mut Reader<'s>, parts: &mut OpParts) -> Parsed<()> {
        let (start, token) = (self.at, self.next_token());
        let is_region = token == "{" && self.is_at_region(reader.last_token);
        let is_location = token == "loc" && self.is_at_location();
        if is_region || !is_location && self.wants_space(reader.last_token) {
            reader.text.push(' ');
        }
        match token.as_bytes() {
            [] => {
                let open = reader.closers.last().map_or(start, |closer| closer.1);
                return self.fail_at(open, "this bracket is never closed");
            }
            _ if is_region => self.verbatim_region(reader, parts)?,
            _ if is_location => {
                let location = self.location()?;
                self.push_piece(reader, Piece::Location(location));
            }
            [b'%', _, ..] => self.verbatim_value(reader)?,
            [b'^', _, ..] => {
                parts.successors.push(self.successor()?);
                self.push_piece(reader, Piece::Successor);
            }
            [b'#' | b'!', _, ..] => self.verbatim_symbol(reader)?,
            b"affine_map" | b"affine_set" if self.byte_at(start + token.len()) == Some(b'<') => {
                let attr = self.attr()?;
                self.push_piece(reader, Piece::Attr(attr));
            }
            b"distinct" if self.is_distinct_at(start) => {
                let attr = self.attr()?;
                self.push_piece(reader, Piece::Attr(attr));
            }
            &[first, ..] => {
                self.check_plain_token(reader, first)?;
                reader.text.push_str(self.take(token.len()));
            }
        }
        reader.last_token = if is_region { "}" } else { token };
        Ok(())
    }

    fn check_plain_token(&self, reader: &mut Reader<'_>, first: u8) -> Parsed<()> {
        match first {
            b'(' => reader.closers.push((b')', self.at)),
            b'[' => reader.closers.push((b']', self.at)),
            b'{' => reader.closers.push((b'}', self.at)),
            b')' | b']' | b'}' if reader.closers.pop().map(|open| open.0) != Some(first) => {
                return self.fail(format_args!("unbalanced '{}'", char::from(first)));
            }
            b'"' => drop(self.string_end(self.at)?),
            b'@' => reader.has_symbol = true,
            b'%' | b'^' | b'#' | b'!' | b';' | b'\\' | b'\'' | b'`' | ..=b' ' | 0x7f.. => {
                return self
                    .fail(format_args!("unexpected '{}'", self.next_token().escape_debug()));
            }
            _ => {}
        }
        Ok(())
    }

    fn verbatim_symbol(&mut self, reader: &mut Reader<'_>) -> Parsed<()> {
        if let Some(term) = self.alias_at(self.at) {
            self.take(self.token_len(self.at));
            self.push_piece(reader, piece_of(term));
            return Ok(());
        }
        reader.text.push_str(&self.rest()[..1]);
        for piece in self.dialect_text()? {
            match piece {
                Piece::Text(text) => reader.text.push_str(self.module.str(text)),
                alias => self.push_piece(reader, alias),
            }
        }
        Ok(())
    }

    fn verbatim_value(&mut self, reader: &mut Reader<'_>) -> Parsed<()> {
        let name = self.operand()?;
        self.push_piece(reader, Piece::Operand);
        let piece = reader.pieces.len() - 1;
        // An op cannot use its own arguments, so such a name is given again for the next region.
        let is_outer = self.values.is_bound(name.name) && !reader.arguments.contains(&name.name);
        if is_outer || name.index.is_some() || reader.last_token == "=" {
            reader.operands.push((piece, name));
        } else {
            let is_typed = self.is_at(":") && (self.at == self.last_end || reader.has_symbol);
            let follower = self.peek().filter(|&next| next == b'=' || is_typed);
            reader.unbound.push(Unbound { name, piece, follower });
        }
        Ok(())
    }

    fn verbatim_region(&mut self, reader: &mut Reader<'_>, parts: &mut OpParts) -> Parsed<()> {
        let mut arguments = Vec::new();
        for Unbound { name, piece, follower } in reader.unbound.drain(..) {
            self.values.unbind(name.name);
            reader.arguments.push(name.name);
            reader.pieces[piece] = Piece::Argument;
            arguments.push(Argument::new(name, Type::UNKNOWN));
            if follower.is_none() {
                self.values.guessed.insert(name.name, name.offset);
            }
        }
        self.push_piece(reader, Piece::Region);
        let region = self.module.create_region();
        let entry = self.entry_with(region, &arguments)?;
        parts.regions.push(region);
        self.region_body(region, entry)
    }

    /// Fails if a verbatim op could have meant this later definition, and not an argument.
    pub(super) fn check_not_guessed(&self, name: Operand) -> Parsed<()> {
        if self.values.guessed.is_empty() {
            return Ok(());
        }
        let may_be_graph = self.scope.owner.name.is_none_or(|owner| {
            let is_function = || self.module.str(owner).ends_with("func");
            let info = self.module.op_infos[owner];
            info.map_or_else(|| !is_function(), |info| info.traits.contains(Traits::GRAPH_REGIONS))
        });
        let end = if may_be_graph { name.offset } else { self.scope.block_start };
        match self.values.guessed.get(&name.name) {
            Some(&offset) if (self.scope.start..end).contains(&offset) => {
                let name = self.module.str(name.name);
                let doubt = "may be an argument of this op's region, or the value defined below";
                self.fail_at(offset, format_args!("'%{name}' {doubt}; {ADVICE}"))
            }
            _ => Ok(()),
        }
    }
}
