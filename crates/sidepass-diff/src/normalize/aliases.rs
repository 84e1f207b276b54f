//! Canonical aliases. Short terms are spelled out; the others are named from their hashes.

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::text::Term;
use sidepass_ir::{AttrKind, Module, Op, Piece, TypeKind};

use super::graph::{by_id, inner_blocks};
use crate::hash;
use crate::terms::{self, Memo};

/// An alias for a longer text than this stays.
const MAX_SPELLED_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Summary {
    /// Sorting by it puts each alias after those that it mentions.
    depth: u32,
    hash: u64,
    bytes: usize,
    /// Grows with the first use. It orders terms that differ only in their distinct attributes.
    rank: usize,
}

pub fn rename(module: &mut Module) {
    let has_verbatim = || by_id(module).any(|op| module.verbatim(op).is_some());
    let extras = module.extras();
    if extras.aliases.is_empty() && extras.distinct_numbers.is_empty() && !has_verbatim() {
        return;
    }
    let (needed, distinct_numbers) = survey(module);
    module.extras_mut().distinct_numbers = distinct_numbers;
    let mut needed: Vec<_> = needed.into_iter().collect();
    needed.sort_by_key(|&(_, summary)| summary);
    let mut taken = FxHashSet::default();
    let mut aliases = Vec::new();
    for (term, summary) in needed {
        let mut name = format!("{}_", stem(module, term));
        hash::push_digits(&mut name, summary.hash, 4);
        while !taken.insert(name.clone()) {
            let more = hash::mix(summary.hash, name.len() as u64);
            hash::push_digits(&mut name, more, 2);
        }
        aliases.push((summary.depth, name, term));
    }
    aliases.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
    let aliases = aliases.into_iter().map(|(_, name, term)| (module.intern(&name), term)).collect();
    module.extras_mut().aliases = aliases;
}

fn stem(module: &Module, term: Term) -> &'static str {
    match terms::attr_kind(module, term) {
        None => "type",
        Some(AttrKind::AffineMap(_)) => "map",
        Some(AttrKind::IntegerSet(_)) => "set",
        Some(AttrKind::Location(_)) => "loc",
        Some(_) => "attr",
    }
}

/// The terms in use that had an alias and are long, or that stand in text of another dialect,
/// where only an alias is sure to be read as one token. With them come new numbers for the
/// distinct attributes, in the order of their first use.
fn survey(module: &Module) -> (FxHashMap<Term, Summary>, FxHashMap<u64, u64>) {
    let (mut numbers, mut rank) = (FxHashMap::default(), 0);
    let had_alias: FxHashSet<_> = module.extras().aliases.iter().map(|alias| alias.1).collect();
    let (mut memo, mut needed) = (Memo::default(), FxHashMap::default());
    for top in module.walk(module.root()).flat_map(|op| terms_of(module, op)) {
        memo.get(module, top, |term, text, inner: &[(Term, Summary)]| {
            if let Some(&AttrKind::Distinct(id, _)) = terms::attr_kind(module, term) {
                let next = numbers.len() as u64;
                numbers.entry(id).or_insert(next);
            }
            rank += 1;
            let summary = Summary {
                rank,
                depth: inner.iter().map(|each| each.1.depth + 1).max().unwrap_or(0),
                hash: hash::in_order(hash::of_text(&text), inner.iter().map(|each| each.1.hash)),
                bytes: inner.iter().fold(text.len(), |sum, each| sum.saturating_add(each.1.bytes)),
            };
            if summary.bytes > MAX_SPELLED_BYTES && had_alias.contains(&term) {
                needed.insert(term, summary);
            }
            let pieces = pieces(module, term).iter().filter(|piece| {
                matches!(piece, Piece::Attr(_) | Piece::Type(_) | Piece::Location(_))
            });
            let aliased =
                pieces.zip(inner).filter(|(piece, _)| !matches!(piece, Piece::Location(_)));
            let is_distinct =
                |term| matches!(terms::attr_kind(module, term), Some(AttrKind::Distinct(..)));
            needed.extend(aliased.map(|(_, &each)| each).filter(|each| !is_distinct(each.0)));
            summary
        });
    }
    (needed, numbers)
}

fn pieces(module: &Module, term: Term) -> &[Piece] {
    match term {
        Term::Type(ty) => match module.type_kind(ty) {
            TypeKind::DialectWithAliases(pieces) => pieces,
            _ => &[],
        },
        Term::Attr(attr) => match module.attr_kind(attr) {
            AttrKind::DialectWithAliases(pieces) | AttrKind::Verbatim(pieces) => pieces,
            AttrKind::Typed(inner, _) => pieces(module, Term::Attr(*inner)),
            _ => &[],
        },
    }
}

fn terms_of(module: &Module, op: Op) -> Vec<Term> {
    let arguments = || inner_blocks(module, op).flat_map(|block| module.block_args(block)).copied();
    let locations = arguments().filter_map(|a| module.arg_location(a)).chain(module.location(op));
    let attrs = [module.properties(op), module.attrs(op)].into_iter().chain(locations);
    let types = arguments().chain(module.results(op)).map(|value| module.type_of(value));
    attrs.map(Term::Attr).chain(types.map(Term::Type)).collect()
}
