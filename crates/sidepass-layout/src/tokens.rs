//! C source cut into tokens, with no preprocessing. Each punctuation mark is a token of its own.

use std::borrow::Cow;
use std::ops::Range;

pub struct Source<'a> {
    pub bytes: &'a [u8],
    tokens: Vec<Range<usize>>,
    line_starts: Vec<usize>,
}

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let start = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let breaks = bytes.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
        let line_starts = [start].into_iter().chain(breaks.map(|(at, _)| at + 1)).collect();
        let (mut tokens, mut at) = (Vec::new(), start);
        while at < bytes.len() {
            let (length, is_token) = next_piece(&bytes[at..]);
            tokens.extend(is_token.then_some(at..at + length));
            at += length;
        }
        Self { bytes, tokens, line_starts }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// Where a token lies. Past the last one, that is the end of the file.
    pub fn range(&self, token: usize) -> Range<usize> {
        self.tokens.get(token).cloned().unwrap_or(self.bytes.len()..self.bytes.len())
    }

    pub fn text(&self, token: usize) -> &'a [u8] {
        &self.bytes[self.range(token)]
    }

    pub fn word(&self, token: usize) -> Cow<'a, str> {
        String::from_utf8_lossy(self.text(token))
    }

    pub fn is(&self, token: usize, text: &str) -> bool {
        self.text(token) == text.as_bytes()
    }

    pub fn is_word(&self, token: usize) -> bool {
        self.text(token).first().is_some_and(|&byte| is_word_byte(byte) && !byte.is_ascii_digit())
    }

    pub fn line(&self, token: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= self.range(token).start) as u32
    }

    /// The token that starts at a line and a column in bytes, both from 1.
    pub fn token_at(&self, line: u32, column: u32) -> Option<usize> {
        let offset = self.line_starts.get((line as usize).checked_sub(1)?)?
            + (column as usize).checked_sub(1)?;
        self.tokens.binary_search_by_key(&offset, |token| token.start).ok()
    }

    /// The bracket that closes the one at `open`.
    pub fn closing(&self, open: usize) -> Option<usize> {
        let mut depth = 0;
        (open..self.len()).find(|&token| {
            match self.text(token) {
                b"(" | b"[" | b"{" => depth += 1,
                b")" | b"]" | b"}" => depth -= 1,
                _ => {}
            }
            depth == 0
        })
    }

    /// The tokens of a range that are in none of its brackets, with each opening bracket.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let next = |&token: &usize| Some(self.closing(token)? + 1);
        std::iter::successors(Some(range.start), next).take_while(move |&token| token < range.end)
    }

    /// The first token of the preprocessor directive that a token is in.
    pub fn directive_of(&self, token: usize) -> Option<usize> {
        let mut line = self.line(token) as usize - 1;
        while line > 0 && is_continued(&self.bytes[..self.line_starts[line] - 1]) {
            line -= 1;
        }
        let first = self.tokens.partition_point(|token| token.start < self.line_starts[line]);
        self.is(first, "#").then_some(first)
    }
}

/// Whether the last line of a text ends in a backslash, which joins it to the next.
pub fn is_continued(text: &[u8]) -> bool {
    text.iter().rev().find(|byte| !b" \t\r".contains(byte)) == Some(&b'\\')
}

/// The length of what `rest` starts with, and whether that is a token.
fn next_piece(rest: &[u8]) -> (usize, bool) {
    let until = |from: usize, ends: &dyn Fn(usize) -> bool| {
        (from..rest.len()).find(|&at| ends(at)).unwrap_or(rest.len())
    };
    match rest {
        [b'/', b'/', ..] => {
            (until(2, &|at| rest[at] == b'\n' && !is_continued(&rest[..at])), false)
        }
        [b'/', b'*', ..] => {
            ((until(3, &|at| rest[at - 1..=at] == *b"*/") + 1).min(rest.len()), false)
        }
        [quote @ (b'"' | b'\''), ..] => {
            let mut at = 1;
            while at < rest.len() && rest[at] != *quote && rest[at] != b'\n' {
                at += if rest[at..].starts_with(b"\\\r\n") {
                    3
                } else {
                    1 + usize::from(rest[at] == b'\\')
                };
            }
            ((at + 1).min(rest.len()), true)
        }
        [first, ..] if is_word_byte(*first) => (until(1, &|at| !is_word_byte(rest[at])), true),
        [first, ..] => (1, !first.is_ascii_whitespace() && *first != b'\\'),
        [] => (0, false),
    }
}
