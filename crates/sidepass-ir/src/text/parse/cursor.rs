//! Tokens: punctuation, words, strings and lists.

use std::borrow::Cow;

use super::{Parsed, Parser};
use crate::text::{is_word_byte, run_len, suffix_len, word_len};
use crate::{Name, Pos};

/// Turns growing offsets into lines and columns, reading each byte once.
pub(super) struct Lines {
    first_line: u32,
    line: u32,
    line_start: usize,
    counted: usize,
}

impl Lines {
    pub fn new(first_line: u32) -> Self {
        Self { first_line, line: first_line, line_start: 0, counted: 0 }
    }

    pub fn restarted(&self) -> Self {
        Self::new(self.first_line)
    }

    pub fn locate(&mut self, source: &str, offset: usize) -> (u32, u32) {
        let passed = &source.as_bytes()[self.counted..offset];
        for newline in memchr::memchr_iter(b'\n', passed) {
            self.line = self.line.saturating_add(1);
            self.line_start = self.counted + newline + 1;
        }
        self.counted = offset;
        (self.line, (offset - self.line_start + 1) as u32)
    }
}

impl<'s> Parser<'s> {
    /// Where the next token starts, for [`fail_at`](Self::fail_at).
    pub fn offset(&self) -> usize {
        self.at
    }

    /// The place of an offset that is not before the last one asked for.
    pub(super) fn pos(&mut self, offset: usize) -> Pos {
        let (line, column) = self.lines.locate(self.source, offset.max(self.lines.counted));
        Pos { file: Some(self.file), line, column }
    }

    #[inline]
    pub(super) fn rest(&self) -> &'s str {
        &self.source[self.at..]
    }

    #[inline]
    pub(super) fn bytes_from(&self, offset: usize) -> &'s [u8] {
        self.source.as_bytes().get(offset..).unwrap_or_default()
    }

    #[inline]
    pub(super) fn byte_at(&self, offset: usize) -> Option<u8> {
        self.source.as_bytes().get(offset).copied()
    }

    #[inline]
    pub(super) fn peek(&self) -> Option<u8> {
        self.byte_at(self.at)
    }

    /// The first offset from here on that is neither a space nor in a comment.
    #[inline]
    pub(super) fn token_start(&self, mut offset: usize) -> usize {
        loop {
            match self.byte_at(offset) {
                Some(b' ' | b'\n' | b'\t' | b'\r') => offset += 1,
                Some(b'/') if self.byte_at(offset + 1) == Some(b'/') => {
                    let comment = self.bytes_from(offset);
                    offset += memchr::memchr2(b'\n', b'\r', comment).unwrap_or(comment.len());
                }
                _ => return offset,
            }
        }
    }

    /// The length of whatever token starts at an offset. An unclosed string ends with its line.
    pub(super) fn token_len(&self, offset: usize) -> usize {
        match self.bytes_from(offset) {
            [] => 0,
            [b'"', ..] => self.string_len(offset).unwrap_or_else(|len| len),
            [b'-', b'>', ..] => 2,
            [b'%' | b'^' | b'#' | b'!', name @ ..] => 1 + suffix_len(name),
            [b'@', name @ ..] => 1 + word_len(name),
            word @ [first, ..] if is_word_byte(*first) => run_len(word, is_word_byte),
            _ => self.source[offset..].chars().next().map_or(0, char::len_utf8),
        }
    }

    pub(super) fn next_token(&self) -> &'s str {
        &self.rest()[..self.token_len(self.at)]
    }

    /// The start of the token after the one at an offset.
    pub(super) fn token_after(&self, offset: usize) -> usize {
        self.token_start(offset + self.token_len(offset))
    }

    /// Takes the next `len` bytes as a token.
    #[inline]
    pub(super) fn take(&mut self, len: usize) -> &'s str {
        let token = &self.source[self.at..self.at + len];
        self.skip_to(self.at + len);
        token
    }

    #[inline]
    pub(super) fn skip_to(&mut self, token_end: usize) {
        self.last_end = token_end;
        self.at = self.token_start(token_end);
    }

    /// Whether a line break comes before the next token.
    pub(super) fn starts_line(&self) -> bool {
        self.source.as_bytes()[self.last_end..self.at].contains(&b'\n')
    }

    /// Whether the next token is this keyword, or starts with this punctuation.
    #[inline]
    pub fn is_at(&self, token: &str) -> bool {
        if let &[mark] = token.as_bytes()
            && !is_word_byte(mark)
        {
            return self.peek() == Some(mark);
        }
        // Tokens are too short to be worth a call of `memcmp`.
        token.bytes().zip(self.at..).all(|(byte, at)| self.byte_at(at) == Some(byte))
            && !(token.bytes().next_back().is_some_and(is_word_byte)
                && self.byte_at(self.at + token.len()).is_some_and(is_word_byte))
    }

    /// Takes this keyword or punctuation, if it is next.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.is_at(token);
        if is_next {
            self.skip_to(self.at + token.len());
        }
        is_next
    }

    /// Takes this keyword or punctuation.
    #[inline]
    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.expected(format_args!("'{token}'")) }
    }

    /// The bare identifier that is next; empty if there is none.
    #[inline]
    pub fn peek_word(&self) -> &'s str {
        &self.rest()[..word_len(self.bytes_from(self.at))]
    }

    /// Takes a bare identifier. `what` names it in the error.
    pub fn word(&mut self, what: &str) -> Parsed<&'s str> {
        match self.peek_word().len() {
            0 => self.expected(what),
            len => Ok(self.take(len)),
        }
    }

    /// Reads one or more items, with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::with_capacity(4);
        items.push(item(self)?);
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads `open`, any number of items with commas between them, and `close`.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.expect(open)?;
        let items = if self.is_at(close) { Vec::new() } else { self.separated(item)? };
        if self.eat(close) { Ok(items) } else { self.expected(format_args!("',' or '{close}'")) }
    }

    /// Reads `open`, one item and `close`.
    pub fn between<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.expect(open)?;
        let item = item(self)?;
        self.expect(close).map(|()| item)
    }

    /// Reads an item if `token` is next, after taking that.
    pub fn after<T>(
        &mut self,
        token: &str,
        item: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.eat(token).then(|| item(self)).transpose()
    }

    /// The length of the string at an offset, with its quotes; `Err` if it is not closed.
    fn string_len(&self, offset: usize) -> Result<usize, usize> {
        let text = self.bytes_from(offset);
        let mut len = 1;
        loop {
            len += memchr::memchr3(b'"', b'\\', b'\n', &text[len..]).ok_or(text.len())?;
            match text[len..] {
                [b'"', ..] => return Ok(len + 1),
                [b'\\', b'"' | b'\\', ..] => len += 2,
                [b'\\', ..] => len += 1,
                _ => return Err(len),
            }
        }
    }

    /// The end of the string that starts at an offset.
    pub(super) fn string_end(&self, offset: usize) -> Parsed<usize> {
        match self.string_len(offset) {
            Ok(len) => Ok(offset + len),
            Err(_) => self.fail_at(offset, "this string is not closed on its line"),
        }
    }

    /// Reads a string, and undoes its escapes.
    pub fn string(&mut self) -> Parsed<Cow<'s, [u8]>> {
        if self.peek() != Some(b'"') {
            return self.expected("a string");
        }
        let end = self.string_end(self.at)?;
        let mut rest = &self.source.as_bytes()[self.at + 1..end - 1];
        if !rest.contains(&b'\\') {
            self.skip_to(end);
            return Ok(rest.into());
        }
        let mut bytes = Vec::new();
        while let Some(&first) = rest.first() {
            let (byte, len) = match *rest {
                [b'\\', b'n', ..] => (Some(b'\n'), 2),
                [b'\\', b't', ..] => (Some(b'\t'), 2),
                [b'\\', byte @ (b'"' | b'\\'), ..] => (Some(byte), 2),
                [b'\\', high, low, ..] => (hex_byte(high, low), 3),
                _ => ((first != b'\\').then_some(first), 1),
            };
            let Some(byte) = byte else {
                let message = r#"unknown escape; there are \n, \t, \", \\ and two hex digits"#;
                return self.fail_at(end - 1 - rest.len(), message);
            };
            bytes.push(byte);
            rest = &rest[len..];
        }
        self.skip_to(end);
        Ok(bytes.into())
    }

    /// Reads a string that is used as a name.
    pub(super) fn quoted_name(&mut self) -> Parsed<Name> {
        let start = self.at;
        match str::from_utf8(&self.string()?) {
            Ok(text) => Ok(self.module.intern(text)),
            Err(_) => self.fail_at(start, "a name must be UTF-8"),
        }
    }

    /// Reads a bare identifier or a string.
    pub(super) fn key(&mut self, what: &str) -> Parsed<Name> {
        if self.peek() == Some(b'"') {
            return self.quoted_name();
        }
        let word = self.word(what)?;
        Ok(self.module.intern(word))
    }

    /// Reads `%name` or `^name`, and gives the name.
    #[inline]
    pub(super) fn sigil_name(&mut self, sigil: u8, what: &str) -> Parsed<Name> {
        let len = suffix_len(self.bytes_from(self.at + 1));
        if self.peek() != Some(sigil) || len == 0 {
            return self.expected(what);
        }
        let name = &self.take(1 + len)[1..];
        let Some(number) = small_number(name) else { return Ok(self.module.intern(name)) };
        if number >= self.numbered_names.len() {
            self.numbered_names.resize(number + 1, None);
        }
        Ok(*self.numbered_names[number].get_or_insert_with(|| self.module.intern(name)))
    }
}

/// The number that a name is the usual spelling of, if it has at most five digits.
#[inline]
fn small_number(name: &str) -> Option<usize> {
    // A name that starts with a digit is all digits.
    let digits @ [b'1'..=b'9', ..] = name.as_bytes() else { return None };
    (digits.len() <= 5)
        .then(|| digits.iter().fold(0, |n, &digit| 10 * n + usize::from(digit - b'0')))
}

pub(super) fn hex_byte(high: u8, low: u8) -> Option<u8> {
    let digit = |byte| char::from(byte).to_digit(16);
    Some((digit(high)? << 4 | digit(low)?) as u8)
}
