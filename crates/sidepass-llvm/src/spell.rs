//! Turns tokens into the pieces of a text. The spaces follow from the tokens alone, so that those
//! of the file do not count, and are mostly where LLVM puts them.

use std::ops::Range;

use sidepass_ir::{Attr, AttrKind, Piece};

use crate::lex::{Kind, Token};
use crate::reader::Reader;
use crate::syntax::is_type_word;

/// What some tokens are, if they are not just text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    /// A constant that is made an operand.
    Constant,
    Label,
    /// The name of a parameter. If the file gives none, there is no token.
    Parameter,
    Debug,
    Dropped,
}

/// In the order of the tokens, and with no overlap.
pub type Roles = Vec<(Range<usize>, Role)>;

/// How the outermost `[…]` are written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Lists {
    #[default]
    Tight,
    /// `[ 0, %entry ]`.
    Padded,
    /// One case of a switch to a line.
    Lines,
}

/// A text that is being built. It is kept for its buffers.
#[derive(Default)]
pub struct Text<'s> {
    pub pieces: Vec<Piece>,
    open: String,
    last: Option<Token<'s>>,
    /// For each open bracket, whether there are spaces just inside it.
    padded: Vec<bool>,
    lists: Lists,
}

fn is_constant_expression(word: &str) -> bool {
    matches!(
        word,
        "getelementptr"
            | "inbounds"
            | "nuw"
            | "nusw"
            | "nsw"
            | "bitcast"
            | "ptrtoint"
            | "inttoptr"
            | "addrspacecast"
            | "trunc"
            | "add"
            | "sub"
            | "splat"
    )
}

impl<'s> Text<'s> {
    fn gap_before(&self, next: &Token<'_>) -> &'static str {
        let Some(last) = &self.last else { return "" };
        let is_padded = self.padded.last() == Some(&true);
        let is_spaced = match (last.kind, next.kind) {
            (Kind::Open | Kind::Local, _) if self.lists == Lists::Lines && is_padded => {
                return if next.kind == Kind::Close { "\n  " } else { "\n    " };
            }
            (Kind::Open, Kind::Close) => false,
            (Kind::Open, _) | (_, Kind::Close) => is_padded,
            (_, Kind::Mark) if next.is(",") || next.is("*") => false,
            (Kind::Mark, _) if last.is("!") => false,
            (Kind::Mark, _) | (_, Kind::Mark) if last.is("=") || next.is("=") => {
                self.padded.is_empty()
            }
            (Kind::Word, Kind::Open) if next.is("(") => {
                is_type_word(last.text) && !last.is("target") || is_constant_expression(last.text)
            }
            (kind, Kind::Open) if next.is("(") => {
                matches!(kind, Kind::Mark | Kind::Label) || kind == Kind::Close && !last.is(")")
            }
            _ => true,
        };
        if is_spaced { " " } else { "" }
    }

    /// Writes the gap before a token, and notes the token.
    fn step(&mut self, token: Token<'s>) {
        self.open.push_str(self.gap_before(&token));
        match token.kind {
            Kind::Open => self.padded.push(match token.text {
                "{" => !self.last.is_some_and(|last| last.is("!")),
                "[" => self.lists != Lists::Tight && self.padded.is_empty(),
                _ => false,
            }),
            Kind::Close => drop(self.padded.pop()),
            _ => {}
        }
        self.last = Some(token);
    }

    fn put(&mut self, token: Token<'s>) {
        self.step(token);
        if matches!(token.kind, Kind::Local | Kind::Global) && token.text.ends_with('"') {
            self.open.push_str(&token.text[..1]);
            self.open.push_str(token.name());
        } else {
            self.open.push_str(token.text);
        }
    }

    /// Some tokens that refer to nothing, as a string.
    pub fn plain(tokens: &[Token<'s>]) -> String {
        let mut text = Self::default();
        tokens.iter().for_each(|&token| text.put(token));
        text.open
    }
}

impl<'s> Reader<'s> {
    pub(crate) fn spell(
        &mut self,
        tokens: &[Token<'s>],
        roles: &[(Range<usize>, Role)],
        lists: Lists,
    ) -> Vec<Piece> {
        let mut text = std::mem::take(&mut self.text);
        (text.last, text.lists) = (None, lists);
        text.padded.clear();
        let mut done = 0;
        for (range, role) in roles {
            self.put_all(&mut text, tokens, done..range.start);
            done = range.end;
            let piece = match role {
                Role::Value | Role::Constant => Piece::Operand,
                Role::Label => Piece::Successor,
                Role::Parameter => Piece::Argument,
                Role::Debug => Piece::Location(self.debug_text(&text, tokens, range.clone())),
                Role::Dropped => continue,
            };
            match &tokens[range.clone()] {
                _ if *role == Role::Debug => {}
                [] => text.open.push(' '),
                [first, ..] => text.step(Token { kind: Kind::Local, ..*first }),
            }
            self.push_piece(&mut text, piece);
        }
        self.put_all(&mut text, tokens, done..tokens.len());
        self.flush(&mut text);
        let pieces = text.pieces.drain(..).collect();
        self.text = text;
        pieces
    }

    pub(crate) fn text_attr(&mut self, pieces: Vec<Piece>) -> Attr {
        self.module.intern_attr(AttrKind::Verbatim(pieces.into()))
    }

    /// A text that can be left out of the one around it.
    fn debug_text(&mut self, outer: &Text<'s>, tokens: &[Token<'s>], range: Range<usize>) -> Attr {
        let mut text = Text { last: outer.last, ..Text::default() };
        let ends_in_comma = tokens[range.clone()].last().is_some_and(|last| last.is(","));
        self.put_all(&mut text, tokens, range);
        if ends_in_comma {
            text.open.push(' ');
        }
        self.flush(&mut text);
        self.text_attr(text.pieces)
    }

    fn put_all(&mut self, text: &mut Text<'s>, tokens: &[Token<'s>], range: Range<usize>) {
        for at in range {
            let token = tokens[at];
            let reference = match token.kind {
                Kind::Node | Kind::Group => Some(self.reference(token)),
                Kind::Local => addressed(tokens, at).map(|key| self.address(key, token)),
                _ => None,
            };
            match reference {
                Some(attr) => {
                    text.step(token);
                    self.push_piece(text, Piece::Attr(attr));
                }
                None => text.put(token),
            }
        }
    }

    fn flush(&mut self, text: &mut Text<'s>) {
        if !text.open.is_empty() {
            text.pieces.push(Piece::Text(self.module.intern(&text.open)));
            text.open.clear();
        }
    }

    fn push_piece(&mut self, text: &mut Text<'s>, piece: Piece) {
        self.flush(text);
        text.pieces.push(piece);
    }
}

/// The function and the label, if a token is the label in `blockaddress(@f, %label)`.
pub fn addressed<'s>(tokens: &[Token<'s>], at: usize) -> Option<(&'s str, &'s str)> {
    match tokens[..=at].last_chunk()? {
        [word, _, function, _, label] if word.is("blockaddress") => {
            let is_whole = function.kind == Kind::Global && label.kind == Kind::Local;
            is_whole.then(|| (function.name(), label.name()))
        }
        _ => None,
    }
}
