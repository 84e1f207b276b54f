//! What an op does or demands that neither its name nor its regions show.
//!
//! In short form an op only names its payload, as `linalg.map { func.call {callee = @f} }` and
//! `stablehlo.reduce(…) applies stablehlo.add` do. It is no purer than what it names.

use sidepass_ir::text::attr_to_string;
use sidepass_ir::{Attr, AttrKind, Module, Op, Piece};

use crate::terms::{Quotes, is_word_char};

/// What marks a call that LLVM wants just before its block's terminator.
const TIES: [&str; 3] = ["musttail", "llvm.experimental.deoptimize", "llvm.amdgcn.cs.chain"];

/// Whether no op may come between a call and the end of its block.
pub fn is_tied_to_terminator(module: &Module, call: Op) -> bool {
    let texts = [module.properties(call), module.attrs(call)].map(|it| attr_to_string(module, it));
    texts.iter().any(|text| TIES.iter().any(|tie| text.contains(tie)))
}

/// Whether attributes, or the text of a verbatim op, hold an `isVolatile` that is not false.
pub fn is_volatile(module: &Module, attr: Attr) -> bool {
    const KEY: &str = "isVolatile";
    match module.attr_kind(attr) {
        AttrKind::Dict(entries) => entries
            .iter()
            .any(|&(key, value)| module.str(key) == KEY && module.as_int(value) != Some(0)),
        AttrKind::Verbatim(pieces) => pieces.iter().any(|piece| {
            let Piece::Text(text) = *piece else { return false };
            let value =
                module.str(text).split_once(KEY).map(|it| it.1.trim_start_matches([' ', '=']));
            value.is_some_and(|value| !value.starts_with("false"))
        }),
        _ => false,
    }
}

/// The op that `torch.operator "onnx.Add"(…)` stands for.
pub fn wrapped_name(module: &Module, op: Op) -> Option<&str> {
    match module.verbatim(op) {
        Some(&[Piece::Text(text), ..]) => module.str(text).split('"').nth(1),
        _ => module.as_str(module.attr(op, "name")?),
    }
}

#[derive(Default)]
pub struct Mentions {
    /// The words that may be names of ops.
    pub ops: Vec<String>,
    pub has_symbol: bool,
}

impl Mentions {
    /// Of an op's attributes, or of the text of a verbatim op.
    pub fn of(module: &Module, attr: Attr) -> Self {
        let (mut mentions, mut pending) = (Self::default(), vec![attr]);
        while let Some(attr) = pending.pop() {
            match module.attr_kind(attr) {
                AttrKind::SymbolRef(_) => mentions.has_symbol = true,
                AttrKind::Array(items) => pending.extend(items.iter()),
                AttrKind::Dict(entries) => pending.extend(entries.iter().map(|entry| entry.1)),
                AttrKind::Verbatim(pieces) => {
                    let mut text = String::new();
                    for piece in pieces.iter() {
                        match *piece {
                            Piece::Text(tokens) => text += module.str(tokens),
                            Piece::Attr(inner) => pending.push(inner),
                            _ => text.push('%'),
                        }
                    }
                    mentions.read(&without_literals(&text));
                }
                _ => {}
            }
        }
        mentions
    }

    fn read(&mut self, text: &str) {
        self.has_symbol |= text.contains('@');
        let mut start = 0;
        for word in text.split(|c| !is_word_char(c)) {
            let (before, after) =
                (text[..start].trim_end(), text[start + word.len()..].trim_start());
            start += word.len() + 1;
            // A payload may leave out the prefix of its dialect.
            let looks_like_op = word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && (word.contains('.') || before.trim_start() == "{");
            let is_key =
                after.starts_with(['=', ',']) || before.ends_with(',') && after.starts_with('}');
            if looks_like_op && !is_key && !before.ends_with(['#', '!', '@']) {
                self.ops.push(word.into());
            }
        }
    }
}

/// A text without its strings, and without the insides of its `type<…>` and `#attribute<…>`.
/// It is all ASCII.
fn without_literals(text: &str) -> String {
    let (mut kept, mut quotes, mut depth, mut last) = (String::new(), Quotes::default(), 0, ' ');
    for c in text.chars().filter(|&c| !quotes.covers(c)) {
        match c {
            '<' if depth > 0 || is_word_char(last) => depth += 1,
            '>' if depth > 0 && last != '-' => depth -= 1,
            _ if depth == 0 && c.is_ascii() => kept.push(c),
            _ => {}
        }
        last = c;
    }
    kept
}
