//! A dialect's own types and attributes. They are kept as text, in which aliases are resolved.

use super::{Parsed, Parser};
use crate::text::{Term, is_word_byte};
use crate::{Attr, AttrKind, Piece, Type, TypeKind};

impl Parser<'_> {
    pub(super) fn dialect_type(&mut self) -> Parsed<Type> {
        if let Some(Term::Type(ty)) = self.alias_use()? {
            return Ok(ty);
        }
        let pieces = self.dialect_text()?;
        Ok(self.module.intern_type(match pieces[..] {
            [Piece::Text(text)] => TypeKind::Dialect(text),
            _ => TypeKind::DialectWithAliases(pieces.into()),
        }))
    }

    pub(super) fn dialect_attr(&mut self) -> Parsed<Attr> {
        if let Some(Term::Attr(attr)) = self.alias_use()? {
            return Ok(attr);
        }
        let pieces = self.dialect_text()?;
        let attr = self.module.intern_attr(match pieces[..] {
            [Piece::Text(text)] => AttrKind::Dialect(text),
            _ => AttrKind::DialectWithAliases(pieces.into()),
        });
        self.maybe_typed(attr)
    }

    /// Whether the `#name` or `!name` at an offset has the form of an alias.
    pub(super) fn looks_like_alias(&self, offset: usize) -> bool {
        let end = offset + self.token_len(offset);
        !self.source[offset..end].contains('.') && self.byte_at(end) != Some(b'<')
    }

    /// What the token at an offset stands for, if it is an alias.
    pub(super) fn alias_at(&self, offset: usize) -> Option<Term> {
        let name = &self.source[offset..offset + self.token_len(offset)];
        self.aliases.get(name).filter(|_| self.looks_like_alias(offset))
    }

    fn alias_use(&mut self) -> Parsed<Option<Term>> {
        if !self.looks_like_alias(self.at) {
            return Ok(None);
        }
        let (start, term) = (self.at, self.alias_at(self.at));
        let name = self.take(self.token_len(start));
        match term {
            Some(_) => Ok(term),
            None => self.fail_at(start, format_args!("the alias '{name}' is not defined")),
        }
    }

    /// Reads `#name<body>` or `!name<body>`, and gives all but the first character.
    pub(super) fn dialect_text(&mut self) -> Parsed<Vec<Piece>> {
        let start = self.at;
        let (mut text_start, mut at) = (start + 1, start + self.token_len(start));
        if at == text_start {
            return self.fail("expected the name of a dialect or an alias");
        }
        let (mut pieces, mut closers) = (Vec::new(), Vec::new());
        while !closers.is_empty() || pieces.is_empty() && self.opens_body(start, at) {
            let mut next = at + 1;
            match self.bytes_from(at) {
                [] => return self.fail_at(start, "this '<' is never closed"),
                [b'"', ..] => next = self.string_end(at)?,
                [b'-', b'>', ..] => next += 1,
                [b'<', ..] => closers.push(b'>'),
                [b'(', ..] => closers.push(b')'),
                [b'[', ..] => closers.push(b']'),
                [b'{', ..] => closers.push(b'}'),
                [closer, ..] if closers.last() == Some(closer) => drop(closers.pop()),
                [b'>', b'=', ..] => {}
                [closer @ (b'>' | b')' | b']' | b'}'), ..] => {
                    return self.fail_at(at, format_args!("unbalanced '{}'", char::from(*closer)));
                }
                [b'#' | b'!', ..] => {
                    next = at + self.token_len(at);
                    if let Some(term) = self.alias_at(at) {
                        pieces.extend([self.text_piece(text_start, at), piece_of(term)]);
                        text_start = next;
                    }
                }
                [b'd', ..] if self.is_distinct_at(at) => {
                    self.skip_to(at);
                    let attr = self.attr()?;
                    pieces.extend([self.text_piece(text_start, at), Piece::Attr(attr)]);
                    (text_start, next) = (self.last_end, self.last_end);
                }
                _ => {}
            }
            at = next;
        }
        pieces.push(self.text_piece(text_start, at));
        self.skip_to(at);
        Ok(pieces)
    }

    /// Whether `distinct[0]<` starts at an offset. Its number is a name, and no mere text.
    pub(super) fn is_distinct_at(&self, offset: usize) -> bool {
        let Some(rest) = self.bytes_from(offset).strip_prefix(b"distinct[") else { return false };
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let before = offset.checked_sub(1).and_then(|before| self.byte_at(before));
        digits > 0 && rest[digits..].starts_with(b"]<") && !before.is_some_and(is_word_byte)
    }

    fn opens_body(&self, start: usize, offset: usize) -> bool {
        offset == start + self.token_len(start) && self.byte_at(offset) == Some(b'<')
    }

    fn text_piece(&mut self, start: usize, end: usize) -> Piece {
        let text = &self.source[start..end];
        Piece::Text(match text.contains('\r') {
            true => self.module.intern(&text.replace('\r', "")),
            false => self.module.intern(text),
        })
    }
}

pub(super) fn piece_of(term: Term) -> Piece {
    match term {
        Term::Attr(attr) => Piece::Attr(attr),
        Term::Type(ty) => Piece::Type(ty),
    }
}
