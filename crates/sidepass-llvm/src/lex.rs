//! Cuts text into tokens, and tokens into the statements of a file.

use sidepass_ir::text::MAX_NESTING;

use crate::reader::ReadError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword or a number.
    Word,
    /// `name:`, with its colon.
    Label,
    /// `%name`: a value, a block or a type.
    Local,
    /// `@name`, a comdat's `$name`, or a summary's `^0`.
    Global,
    /// `!0`.
    Node,
    /// `!dbg` or `!DILocation`.
    MetadataName,
    /// `#0`.
    Group,
    /// `#dbg_value`.
    Record,
    /// `"…"`, `c"…"` or `!"…"`.
    String,
    Open,
    Close,
    /// One of `,=*|!:`.
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub text: &'s str,
    pub kind: Kind,
    pub starts_line: bool,
    /// How many brackets are open around it. A bracket is outside of itself.
    pub depth: u8,
    pub line: u32,
}

impl<'s> Token<'s> {
    #[inline]
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    /// A name without its sigil or colon, and without quotes that it does not need.
    pub fn name(&self) -> &'s str {
        let name = match self.kind {
            Kind::Label => &self.text[..self.text.len() - 1],
            _ => &self.text[1..],
        };
        let inside = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let is_plain = |text: &&str| {
            text.starts_with(|first: char| !first.is_ascii_digit())
                && text.bytes().all(|byte| is_word_byte(byte) && !matches!(byte, b'+' | b'\\'))
        };
        inside.filter(is_plain).unwrap_or(name)
    }
}

#[inline]
fn is_word_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric()
                || matches!(byte, b'-' | b'$' | b'.' | b'_' | b'+' | b'\\');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

#[derive(Clone, Copy)]
pub struct Lexer<'s> {
    source: &'s str,
    at: usize,
    line: u32,
}

impl<'s> Lexer<'s> {
    pub fn new(source: &'s str, first_line: u32) -> Self {
        Self { source, at: 0, line: first_line }
    }

    /// An error at a token of this text.
    pub fn error(&self, token: &Token<'_>, message: impl Into<String>) -> ReadError {
        ReadError { offset: self.offset_of(token), message: message.into() }
    }

    pub fn offset_of(&self, token: &Token<'_>) -> usize {
        token.text.as_ptr() as usize - self.source.as_ptr() as usize
    }

    /// The line before a token's, and whatever of its own comes first.
    pub fn line_before(&self, token: &Token<'_>) -> &'s str {
        let before = self.source[..self.offset_of(token)].trim_end();
        before.rsplit('\n').next().unwrap_or_default().trim_start()
    }

    fn fail<T>(&self, offset: usize, message: impl Into<String>) -> Result<T, ReadError> {
        Err(ReadError { offset, message: message.into() })
    }

    #[inline]
    fn byte_at(&self, offset: usize) -> Option<u8> {
        self.source.as_bytes().get(offset).copied()
    }

    #[inline]
    fn word_end(&self, from: usize) -> usize {
        let rest = &self.source.as_bytes()[from..];
        from + rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len())
    }

    /// The end of what opens at `from`, which may take several lines.
    fn end_of(&mut self, from: usize, closer: &str, what: &str) -> Result<usize, ReadError> {
        let rest = &self.source.as_bytes()[from + closer.len()..];
        let Some(len) = memchr::memmem::find(rest, closer.as_bytes()) else {
            return self.fail(from, format!("this {what} is never closed"));
        };
        self.line += memchr::memchr_iter(b'\n', &rest[..len]).count() as u32;
        Ok(from + len + 2 * closer.len())
    }

    #[inline]
    fn skip_blanks(&mut self) -> Result<(), ReadError> {
        loop {
            match self.byte_at(self.at) {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'\r') if self.byte_at(self.at + 1) == Some(b'\n') => self.at += 1,
                Some(b'\n' | b'\r') => (self.at, self.line) = (self.at + 1, self.line + 1),
                Some(b';') => {
                    let rest = &self.source.as_bytes()[self.at..];
                    self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                }
                Some(b'/') if self.byte_at(self.at + 1) == Some(b'*') => {
                    self.at = self.end_of(self.at, "*/", "comment")?;
                }
                _ => return Ok(()),
            }
        }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Token<'s>>, ReadError> {
        let last_line = self.line;
        self.skip_blanks()?;
        let (start, line) = (self.at, self.line);
        let Some(first) = self.byte_at(start) else { return Ok(None) };
        let second = self.byte_at(start + 1).unwrap_or(b' ');
        let (mut kind, mut end) = match (first, second) {
            (b'(' | b'[' | b'{' | b'<', _) => (Kind::Open, start + 1),
            (b')' | b']' | b'}' | b'>', _) => (Kind::Close, start + 1),
            (b'"', _) => (Kind::String, self.end_of(start, "\"", "string")?),
            (b'c' | b'!', b'"') => (Kind::String, self.end_of(start + 1, "\"", "string")?),
            (b'%', b'"') => (Kind::Local, self.end_of(start + 1, "\"", "name")?),
            (b'@' | b'$', b'"') => (Kind::Global, self.end_of(start + 1, "\"", "name")?),
            (b'%' | b'@' | b'$' | b'^' | b'!' | b'#', _) if is_word_byte(second) => {
                let kind = match (first, second.is_ascii_digit()) {
                    (b'%', _) => Kind::Local,
                    (b'!', true) => Kind::Node,
                    (b'!', false) => Kind::MetadataName,
                    (b'#', true) => Kind::Group,
                    (b'#', false) => Kind::Record,
                    _ => Kind::Global,
                };
                (kind, self.word_end(start + 1))
            }
            (b',' | b'=' | b'*' | b'|' | b'!' | b':', _) => (Kind::Mark, start + 1),
            _ if is_word_byte(first) => (Kind::Word, self.word_end(start)),
            _ => {
                let found = self.source[start..].chars().next().unwrap_or_default();
                return self.fail(start, format!("unexpected '{}'", found.escape_debug()));
            }
        };
        if self.byte_at(end) == Some(b':') && (kind == Kind::Word || matches!(first, b'"' | b'$')) {
            (kind, end) = (Kind::Label, end + 1);
        }
        self.at = end;
        let text = &self.source[start..end];
        Ok(Some(Token { text, kind, starts_line: line > last_line, depth: 0, line }))
    }

    fn peek(mut self) -> Option<Token<'s>> {
        self.next().ok().flatten()
    }

    /// Whether the token that was just read, outside of all brackets, starts a statement.
    pub fn starts_statement(&self, token: Token<'_>) -> bool {
        let next_is = |words: &[&str]| self.peek().is_some_and(|next| words.contains(&next.text));
        match (token.kind, token.text) {
            (Kind::Local | Kind::Global | Kind::Node | Kind::MetadataName, _) => next_is(&["="]),
            (_, "target") => next_is(&["triple", "datalayout"]),
            (_, "module") => next_is(&["asm"]),
            (_, "define" | "declare" | "attributes" | "source_filename") => true,
            (_, word) => word.starts_with("uselistorder"),
        }
    }

    /// Replaces `tokens` by those of the next statement. A function is one, with its body.
    pub fn statement(&mut self, tokens: &mut Vec<Token<'s>>) -> Result<(), ReadError> {
        self.balanced(tokens, |lexer, token, before| {
            let starts = lexer.starts_statement(token);
            let is_stray = match before {
                [] => true,
                [first, ..] if first.is("define") => false,
                _ => {
                    token.starts_line
                        && matches!(token.kind, Kind::Word | Kind::Label)
                        && lexer.byte_at(lexer.offset_of(&token) - 1) == Some(b'\n')
                }
            };
            if is_stray && !starts {
                let message = format!("expected a definition, found '{:.40}'", token.text);
                return Err(lexer.error(&token, message));
            }
            Ok(starts && !before.is_empty())
        })
    }

    /// Replaces `tokens` by all that are left.
    pub fn rest(&mut self, tokens: &mut Vec<Token<'s>>) -> Result<(), ReadError> {
        self.balanced(tokens, |_, _, _| Ok(false))
    }

    /// Reads up to a token outside of all brackets at which `stops` says so.
    #[inline]
    fn balanced(
        &mut self,
        tokens: &mut Vec<Token<'s>>,
        stops: impl Fn(&Self, Token<'s>, &[Token<'s>]) -> Result<bool, ReadError>,
    ) -> Result<(), ReadError> {
        tokens.clear();
        let mut open: Vec<usize> = Vec::new();
        loop {
            let before = *self;
            let Some(mut token) = self.next()? else { break };
            if open.is_empty() && stops(self, token, tokens)? {
                *self = before;
                break;
            }
            if token.kind == Kind::Close {
                let pair = (open.pop().map(|at| tokens[at].text.as_bytes()), token.text.as_bytes());
                if !matches!(
                    pair,
                    (Some(b"("), b")")
                        | (Some(b"["), b"]")
                        | (Some(b"{"), b"}")
                        | (Some(b"<"), b">")
                ) {
                    return Err(self.error(&token, format!("unbalanced '{}'", token.text)));
                }
            }
            token.depth = open.len() as u8;
            if token.kind == Kind::Open {
                if open.len() == MAX_NESTING {
                    let message = format!("this is nested more than {MAX_NESTING} levels deep");
                    return Err(self.error(&token, message));
                }
                open.push(tokens.len());
            }
            tokens.push(token);
        }
        open.last()
            .map_or(Ok(()), |&at| Err(self.error(&tokens[at], "this bracket is never closed")))
    }
}
