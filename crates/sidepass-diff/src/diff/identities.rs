//! Distinct attributes and nodes: their numbers are only names, but who shares one counts.
//!
//! So the old ones must map one to one onto the new ones. Each pair of like ops votes for the
//! pairs that stand at the same places in it, and an op whose vote loses has changed. If three
//! loads of scope `!1` are now of `!7`, `!7` and `!8`, the third is reported.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::text::Term;
use sidepass_ir::{Attr, AttrKind};
use sidepass_llvm::addressed_block;

use super::changes::Item;
use super::contents::{Age, Contents};
use super::pairing::{Pairing, Pairs};
use super::{Memory, Program};
use crate::terms;

/// The pairs that are settled. The old side of a log's step may be of several dumps.
#[derive(Default)]
pub struct Identities(FxHashMap<*const Program, Pairs<Attr>>);

impl Identities {
    fn allows(&self, program: &Program, [old, new]: [Attr; 2]) -> bool {
        self.0.get(&std::ptr::from_ref(program)).is_none_or(|pairs| fits(pairs, [old, new]))
    }

    /// Tells whether the pair is a new one.
    pub fn settle(&mut self, program: &Program, [old, new]: [Attr; 2]) -> bool {
        self.0.entry(program).or_insert_with(|| Pairs::with_capacity(0)).add(old, new)
    }
}

fn fits(pairs: &Pairs<Attr>, [old, new]: [Attr; 2]) -> bool {
    pairs.new_of(old).is_none_or(|it| it == new) && pairs.old_of(new).is_none_or(|it| it == old)
}

/// The distinct attributes at the same places in terms that agree.
fn inside(
    contents: &mut Contents,
    programs: [&Program; 2],
    mut pending: Vec<[Term; 2]>,
) -> Vec<[Attr; 2]> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(pair) = pending.pop() {
        if !contents.of(programs[0], Age::Old).has_identity(pair[0]) || !seen.insert(pair) {
            continue;
        }
        if let [Term::Attr(old), Term::Attr(new)] = pair
            && matches!(programs[0].module().attr_kind(old), AttrKind::Distinct(..))
        {
            found.push([old, new]);
        }
        pending.extend(children(programs, pair, programs[0].compares_locations));
    }
    found
}

pub fn children(
    programs: [&Program; 2],
    pair: [Term; 2],
    sees_debug: bool,
) -> impl Iterator<Item = [Term; 2]> {
    let [old, new] =
        [0, 1].map(|side| terms::parts(programs[side].module(), pair[side], sees_debug).1);
    old.into_iter().zip(new).map(<[_; 2]>::from)
}

/// The pairs that win, and the old ops and labels that voted for another.
pub fn vote(pairing: &Pairing<'_>, memory: &mut Memory) -> (Vec<[Attr; 2]>, FxHashSet<Item>) {
    let (old, new, programs) = (pairing.old, pairing.new, pairing.programs());
    let has_addresses = programs.iter().any(|program| program.has_addresses());
    if !old.unit.is_blind && !has_addresses && !memory.contents.has_identities() {
        return Default::default();
    }
    let mut votes = Vec::new();
    let ops = old.ops.iter().filter_map(|&op| Some((op, pairing.ops.new_of(op)?)));
    let ops = ops.filter(|&(a, b)| old.content(a) == new.content(b));
    let labels = old.blocks().filter_map(|block| Some((block, pairing.blocks.new_of(block)?)));
    let items = ops
        .map(|(a, b)| (Item::Op(a), Item::Op(b)))
        .chain(labels.map(|(a, b)| (Item::Label(a), Item::Label(b))));
    for (a, b) in items {
        let mut terms = pairing.terms(a, b).unwrap_or_default();
        let pairs = match (a, b) {
            (Item::Op(a), Item::Op(b)) if old.unit.is_blind => {
                let texts = [old.module.properties(a), new.module.properties(b)].map(Term::Attr);
                let attrs = |pair: [Term; 2]| match pair {
                    [Term::Attr(old), Term::Attr(new)] => Some([old, new]),
                    _ => None,
                };
                children(programs, texts, false).filter_map(attrs).collect()
            }
            _ => {
                terms.retain(|&pair| memory.contents.agree(programs, pair));
                inside(&mut memory.contents, programs, terms)
            }
        };
        votes.extend(pairs.into_iter().map(|pair| (a, pair)));
    }

    let mut counts = FxHashMap::<_, usize>::default();
    votes.iter().for_each(|vote| *counts.entry(vote.1).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|&(pair, count)| (Reverse(count), pair));
    let (mut winners, mut chosen) = (Vec::new(), Pairs::with_capacity(0));
    for (pair, _) in counts {
        if memory.identities.allows(programs[0], pair)
            && may_be_one_block(pairing, pair)
            && chosen.add(pair[0], pair[1])
        {
            winners.push(pair);
        }
    }
    let losers = votes.into_iter().filter(|(_, [old, new])| chosen.new_of(*old) != Some(*new));
    let mut mistaken: FxHashSet<_> = losers.map(|vote| vote.0).collect();
    for (block, partner) in old.blocks().filter_map(|it| Some((it, pairing.blocks.new_of(it)?))) {
        match [programs[0].address_of(block), programs[1].address_of(partner)] {
            [Some(a), Some(b)] if memory.identities.allows(programs[0], [a, b]) => {
                winners.push([a, b]);
            }
            [None, None] => {}
            // A lone function does not show the globals that take its addresses.
            [None, _] | [_, None] if old.unit.is_blind => {}
            _ => drop(mistaken.insert(Item::Label(block))),
        }
    }
    (winners, mistaken)
}

/// The addresses of two blocks are paired only if the blocks are, where that is known.
fn may_be_one_block(pairing: &Pairing<'_>, [old, new]: [Attr; 2]) -> bool {
    let blocks =
        addressed_block(pairing.old.module, old).zip(addressed_block(pairing.new.module, new));
    blocks.is_none_or(|(old, new)| pairing.blocks.new_of(old).is_none_or(|partner| partner == new))
}

/// Compares the texts of LLVM's distinct nodes, from the pairs that ops have settled, and gives
/// the pairs whose texts differ.
pub fn differing_texts(
    memory: &mut Memory,
    programs: [&Program; 2],
    mut pending: Vec<[Attr; 2]>,
) -> Vec<[Term; 2]> {
    let mut differing = Vec::new();
    pending.reverse();
    while let Some(pair) = pending.pop() {
        let texts =
            [0, 1].map(|side| programs[side].module().definition(pair[side])?.text.map(Term::Attr));
        let is_same = match texts {
            [Some(old), Some(new)] if memory.contents.agree(programs, [old, new]) => {
                let mut is_same = true;
                for inner in inside(&mut memory.contents, programs, vec![[old, new]]) {
                    is_same &= memory.identities.allows(programs[0], inner);
                    pending.extend(memory.identities.settle(programs[0], inner).then_some(inner));
                }
                is_same
            }
            [old, new] => old.is_none() && new.is_none(),
        };
        differing.extend((!is_same).then(|| pair.map(Term::Attr)));
    }
    differing
}
