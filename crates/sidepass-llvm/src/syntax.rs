//! The little grammar that is needed to find one's way in a list of tokens.

use std::ops::Range;

use crate::lex::{Kind, Token};

pub fn is_type_word(word: &str) -> bool {
    match word.as_bytes() {
        [b'i', digits @ ..] => !digits.is_empty() && digits.iter().all(u8::is_ascii_digit),
        _ => matches!(
            word,
            "ptr"
                | "void"
                | "float"
                | "double"
                | "half"
                | "bfloat"
                | "fp128"
                | "x86_fp80"
                | "ppc_fp128"
                | "x86_mmx"
                | "x86_amx"
                | "token"
                | "target"
        ),
    }
}

pub fn starts_type(token: &Token<'_>) -> bool {
    match token.kind {
        Kind::Word => is_type_word(token.text),
        Kind::Open => !token.is("("),
        kind => kind == Kind::Local,
    }
}

/// What follows the token at an index, or the bracket that it opens.
pub fn after(tokens: &[Token<'_>], at: usize) -> usize {
    match tokens.get(at) {
        Some(open) if open.kind == Kind::Open => {
            let inside = tokens[at + 1..].iter().take_while(|token| token.depth > open.depth);
            (at + inside.count() + 2).min(tokens.len())
        }
        Some(_) => at + 1,
        None => tokens.len(),
    }
}

/// What follows the first type from an index on.
pub fn after_type(tokens: &[Token<'_>], from: usize) -> usize {
    let start = (from..tokens.len()).find(|&at| starts_type(&tokens[at]));
    let mut at = after(tokens, start.unwrap_or(tokens.len()));
    while tokens.get(at).is_some_and(|token| matches!(token.text, "*" | "(" | "addrspace")) {
        at = after(tokens, at);
    }
    at
}

/// What stands between the commas of a stretch, apart from those in its brackets.
pub fn items(tokens: &[Token<'_>], within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = within.start;
    std::iter::from_fn(move || {
        let depth = tokens.get(start).filter(|_| start < within.end)?.depth;
        let is_comma = |&at: &usize| tokens[at].depth == depth && tokens[at].is(",");
        let item = start..(start..within.end).find(is_comma).unwrap_or(within.end);
        start = item.end + 1;
        Some(item)
    })
}

/// What stands inside the bracket that opens at an index.
pub fn inside(tokens: &[Token<'_>], open: usize) -> Range<usize> {
    open + 1..after(tokens, open) - 1
}

/// Where the `{` of a function's body is. One before it may belong to a type or to prefix data.
pub fn body_start(tokens: &[Token<'_>], parameters_end: usize) -> Option<usize> {
    (parameters_end..tokens.len()).find(|&at| {
        let holds_data = match &tokens[at + 1..] {
            [_, second, ..] if second.is("=") => false,
            [first, ..] => starts_type(first),
            [] => false,
        };
        tokens[at].depth == 0 && tokens[at].is("{") && !tokens[at - 1].is("!") && !holds_data
    })
}
