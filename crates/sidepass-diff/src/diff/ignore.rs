//! Takes out of a module what the diff shall not see.

use rustc_hash::FxHashMap;
use sidepass_ir::{Attr, AttrKind, Module, Piece};

use super::DiffOptions;
use crate::terms::Quotes;

pub fn strip(module: &mut Module, options: &DiffOptions) {
    if sidepass_llvm::is_llvm(module) {
        return strip_llvm(module, options);
    }
    let is_touched = |&op: &_| !options.ignored_attrs.is_empty() || module.verbatim(op).is_some();
    let mut done = FxHashMap::default();
    for op in module.walk(module.root()).filter(is_touched).collect::<Vec<_>>() {
        let [properties, attrs] = [module.properties(op), module.attrs(op)]
            .map(|attr| *done.entry(attr).or_insert_with(|| stripped(module, attr, options)));
        module.set_properties(op, properties);
        module.set_attrs(op, attrs);
    }
}

/// The debug info inside of a text stays, as the hashes and numbers pass over it.
fn strip_llvm(module: &mut Module, options: &DiffOptions) {
    if !options.locations {
        sidepass_llvm::erase_debug_ops(module);
    }
    let names: Vec<_> = options.ignored_attrs.iter().map(|it| it.trim_start_matches('!')).collect();
    if names.is_empty() {
        return;
    }
    for op in module.walk(module.root()).collect::<Vec<_>>() {
        if let Some(pieces) = module.verbatim(op).map(<[_]>::to_vec) {
            let pieces = without_attachments(module, &pieces, &names);
            let text = module.intern_attr(AttrKind::Verbatim(pieces.into()));
            module.set_properties(op, text);
        }
    }
}

/// Removes each `, !name !0` with one of these names.
fn without_attachments(module: &mut Module, mut pieces: &[Piece], names: &[&str]) -> Vec<Piece> {
    let mut kept = Vec::new();
    while let Some(&piece) = pieces.split_off_first() {
        let rest = match (piece, pieces.first()) {
            (Piece::Text(text), Some(Piece::Attr(_))) => names.iter().find_map(|name| {
                let rest = module.str(text).strip_suffix(&format!(" !{name} "))?;
                Some(rest.trim_end_matches(',').to_owned())
            }),
            _ => None,
        };
        match rest {
            Some(rest) => {
                kept.push(Piece::Text(module.intern(&rest)));
                pieces = &pieces[1..];
            }
            None => kept.push(piece),
        }
    }
    kept
}

fn stripped(module: &mut Module, attr: Attr, options: &DiffOptions) -> Attr {
    let keys = &options.ignored_attrs;
    match module.attr_kind(attr) {
        AttrKind::Dict(_) => keys.iter().fold(attr, |dict, key| module.dict_with(dict, key, None)),
        AttrKind::Verbatim(pieces) => {
            let is_seen =
                |piece: &&Piece| options.locations || !matches!(piece, Piece::Location(_));
            let mut symbols = Vec::new();
            for &piece in pieces.iter().filter(is_seen) {
                match piece {
                    Piece::Text(text) => symbols.extend(module.str(text).chars().map(Symbol::Char)),
                    _ => symbols.push(Symbol::Piece(piece)),
                }
            }
            let pieces = to_pieces(module, &without_entries(&symbols, keys));
            module.intern_attr(AttrKind::Verbatim(pieces.into()))
        }
        _ => attr,
    }
}

/// The text of a verbatim op, taken apart.
#[derive(Clone, Copy, PartialEq)]
enum Symbol {
    Char(char),
    Piece(Piece),
}

impl Symbol {
    fn char(self) -> Option<char> {
        match self {
            Self::Char(c) => Some(c),
            Self::Piece(_) => None,
        }
    }
}

fn text(symbols: &[Symbol]) -> String {
    symbols.iter().map_while(|symbol| symbol.char()).collect()
}

fn to_pieces(module: &mut Module, symbols: &[Symbol]) -> Vec<Piece> {
    let runs = symbols.chunk_by(|a, b| a.char().and(b.char()).is_some());
    runs.map(|run| match run[0] {
        Symbol::Char(_) => Piece::Text(module.intern(&text(run))),
        Symbol::Piece(piece) => piece,
    })
    .collect()
}

/// Removes the entries with these keys from each outermost `{…}`, and the braces if none is left.
fn without_entries(symbols: &[Symbol], keys: &[String]) -> Vec<Symbol> {
    let (mut out, mut rest) = (Vec::new(), symbols);
    let mut quotes = Quotes::default();
    while let Some(&symbol) = rest.split_off_first() {
        let opens =
            symbol.char().is_some_and(|c| !quotes.covers(c) && c == '{') && !keys.is_empty();
        let Some((entries, after)) = opens.then(|| entries(rest)).flatten() else {
            out.push(symbol);
            continue;
        };
        rest = after;
        let kept: Vec<_> = entries.into_iter().filter(|entry| !is_ignored(entry, keys)).collect();
        if kept.is_empty() {
            drop_suffix(&mut out, " ");
            drop_suffix(&mut out, " attributes");
        } else {
            out.extend(
                [symbol]
                    .into_iter()
                    .chain(kept.join(&Symbol::Char(',')))
                    .chain([Symbol::Char('}')]),
            );
        }
    }
    out
}

fn drop_suffix(symbols: &mut Vec<Symbol>, suffix: &str) {
    let start = symbols.len().saturating_sub(suffix.len());
    if text(&symbols[start..]) == suffix {
        symbols.truncate(start);
    }
}

/// Cuts what follows a `{` at its commas, and gives what follows the `}`.
fn entries(symbols: &[Symbol]) -> Option<(Vec<&[Symbol]>, &[Symbol])> {
    let (mut entries, mut start, mut depth) = (Vec::new(), 0, 0usize);
    let mut quotes = Quotes::default();
    for (at, symbol) in symbols.iter().enumerate() {
        match symbol.char().filter(|&c| !quotes.covers(c)) {
            Some(c @ (',' | '}')) if depth == 0 => {
                entries.push(&symbols[start..at]);
                start = at + 1;
                if c == '}' {
                    return Some((entries, &symbols[start..]));
                }
            }
            Some('>') if at > 0 && symbols[at - 1] == Symbol::Char('-') => {}
            Some('(' | '[' | '{' | '<') => depth += 1,
            Some(')' | ']' | '}' | '>') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

fn is_ignored(entry: &[Symbol], keys: &[String]) -> bool {
    let is_constant = entry.iter().all(|symbol| {
        !matches!(
            symbol,
            Symbol::Piece(Piece::Operand | Piece::Argument | Piece::Successor | Piece::Region)
        )
    });
    let text = text(entry);
    let key = text.split('=').next().unwrap_or_default().trim().trim_matches('"');
    is_constant && keys.iter().any(|ignored| ignored == key)
}
