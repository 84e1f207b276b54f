//! Checks a pairing, and lists all that it does not explain.
//!
//! An empty list proves the units equal: the pairing then maps each op to one that says the same,
//! with paired operands and successors, in the paired block, and between the same effects.

use rustc_hash::FxHashSet;
use sidepass_ir::text::Term;
use sidepass_ir::{Attr, Block, Op, Value};

use super::contents::Contents;
use super::pairing::{Pairing, Side};
use super::renames::is_private;
use super::{ChangeKind, Memory, identities};
use crate::table::Mobility;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Op(Op),
    Label(Block),
}

pub struct Finding {
    pub kind: ChangeKind,
    pub old: Option<Item>,
    pub new: Option<Item>,
    /// The line of the new file where it is, or would be.
    pub line: u32,
    /// For a changed one, whether all but its attributes and types is as it was.
    pub is_in_terms: bool,
}

pub struct Findings {
    pub list: Vec<Finding>,
    /// The distinct attributes that this pairing takes for one another.
    pub identities: Vec<[Attr; 2]>,
}

pub fn find(pairing: &Pairing<'_>, memory: &mut Memory) -> Findings {
    let (old, new) = (pairing.old, pairing.new);
    let overtaken: FxHashSet<_> =
        old.blocks().flat_map(|block| out_of_order(pairing, block)).collect();
    let (identities, mistaken) = identities::vote(pairing, memory);
    let (mut findings, mut line, contents) = (Vec::new(), 0, &mut memory.contents);
    for &op in &old.ops {
        let partner = pairing.ops.new_of(op);
        line = partner.map_or(line, |partner| new.module.pos(partner).line);
        let has_moved = |partner| {
            op != old.unit.op && (!pairing.share_block(op, partner) || overtaken.contains(&op))
        };
        let kind = match partner {
            None => ChangeKind::Removed,
            Some(partner) if !is_same(pairing, op, partner) => ChangeKind::Changed,
            Some(_) if mistaken.contains(&Item::Op(op)) => ChangeKind::Changed,
            Some(partner) if has_moved(partner) => ChangeKind::Moved,
            Some(_) => continue,
        };
        let is_in_terms = partner.is_some_and(|partner| {
            old.name(op) == new.name(partner)
                && is_wired_alike(pairing, op, partner)
                && !has_moved(partner)
        });
        let (old, new) = (Some(Item::Op(op)), partner.map(Item::Op));
        findings.push(Finding { kind, old, new, line, is_in_terms });
    }
    let added = new.ops.iter().filter(|&&op| pairing.ops.old_of(op).is_none());
    findings.extend(added.map(|&op| added_item(new, Item::Op(op))));
    findings
        .extend(old.blocks().filter_map(|block| check_block(pairing, contents, &mistaken, block)));
    let is_added = |&block: &Block| {
        pairing.blocks.old_of(block).is_none()
            && !is_implied(new, block, |op| pairing.ops.old_of(op).is_none())
    };
    findings.extend(new.blocks().filter(is_added).map(|block| added_item(new, Item::Label(block))));
    Findings { list: findings, identities }
}

fn added_item(new: &Side<'_>, item: Item) -> Finding {
    let line = line_of(new, item);
    Finding { kind: ChangeKind::Added, old: None, new: Some(item), line, is_in_terms: false }
}

pub fn line_of(side: &Side<'_>, item: Item) -> u32 {
    let line = |op| side.module.pos(op).line;
    match item {
        Item::Op(op) => line(op),
        Item::Label(block) => side.module.ops(block).map(line).min().unwrap_or(0),
    }
}

/// Whether a block is the entry of an op that is reported anyway.
fn is_implied(side: &Side<'_>, block: Block, is_reported: impl FnOnce(Op) -> bool) -> bool {
    side.place(block).is_some_and(|(owner, _, is_entry)| is_entry && is_reported(owner))
}

pub fn is_same(pairing: &Pairing<'_>, old: Op, new: Op) -> bool {
    pairing.old.content(old) == pairing.new.content(new) && is_wired_alike(pairing, old, new)
}

/// Whether two ops have paired operands and successors, and one name if they are symbols.
fn is_wired_alike(pairing: &Pairing<'_>, old: Op, new: Op) -> bool {
    let (a, b) = (pairing.old, pairing.new);
    let images = || a.module.operands(old).iter().map(|&operand| pairing.image(operand));
    let operands = || b.module.operands(new).iter().copied().map(Some);
    let sorted = |mut values: Vec<Option<Value>>| {
        values.sort_unstable();
        values
    };
    let may_swap = a.graph[old].is_commutative && b.graph[new].is_commutative;
    let successors = a.module.successors(old).iter().map(|&block| pairing.blocks.new_of(block));
    if may_swap && a.graph[old].is_phi {
        let mut entries: Vec<_> = successors.zip(images()).collect();
        let blocks = b.module.successors(new).iter().copied().map(Some);
        let mut others: Vec<_> = blocks.zip(operands()).collect();
        entries.sort_unstable();
        others.sort_unstable();
        return entries == others;
    }
    let is_renamed = || old == a.unit.op && a.unit.path != b.unit.path && !is_private(a.unit);
    !is_renamed()
        && (images().eq(operands())
            || may_swap && sorted(images().collect()) == sorted(operands().collect()))
        && successors.eq(b.module.successors(new).iter().copied().map(Some))
}

/// The ops of an old block that have crossed an effect.
fn out_of_order(pairing: &Pairing<'_>, block: Block) -> Vec<Op> {
    let (a, b) = (pairing.old.graph, pairing.new.graph);
    let steady =
        pairing.in_order(block, |old, new| a[old].mobility.min(b[new].mobility) == Mobility::Fixed);
    let has_crossed = |&old: &Op| {
        let Some(new) = pairing.ops.new_of(old) else { return false };
        let before = steady.partition_point(|pair| a[pair.0].position < a[old].position);
        match a[old].mobility.min(b[new].mobility) {
            Mobility::Free => a[old].follows_tied_op != b[new].follows_tied_op,
            Mobility::Anchored => {
                before != steady.partition_point(|pair| b[pair.1].position < b[new].position)
            }
            Mobility::Fixed => steady.get(before) != Some(&(old, new)),
        }
    };
    pairing.old.ops_in(block).filter(has_crossed).collect()
}

fn check_block(
    pairing: &Pairing<'_>,
    contents: &mut Contents,
    mistaken: &FxHashSet<Item>,
    block: Block,
) -> Option<Finding> {
    let (old, new, partner) = (pairing.old, pairing.new, pairing.blocks.new_of(block));
    let place = old
        .place(block)
        .map(|(owner, index, is_entry)| (pairing.ops.new_of(owner), index, is_entry));
    let is_changed =
        |op| pairing.ops.new_of(op).is_none_or(|partner| !is_same(pairing, op, partner));
    let kind = match partner {
        None if is_implied(old, block, |op| pairing.ops.new_of(op).is_none()) => return None,
        None => ChangeKind::Removed,
        Some(partner) if place != new.place(partner).map(|(op, i, e)| (Some(op), i, e)) => {
            ChangeKind::Moved
        }
        Some(_) if mistaken.contains(&Item::Label(block)) => ChangeKind::Changed,
        Some(partner) if have_same_arguments(pairing, contents, block, partner) => return None,
        Some(_) if is_implied(old, block, is_changed) => return None,
        Some(_) => ChangeKind::Changed,
    };
    let near = partner.map(Item::Label).or_else(|| Some(Item::Op(place?.0?)));
    let line = near.map_or(0, |item| line_of(new, item));
    let is_in_terms = kind == ChangeKind::Changed;
    let (old, new) = (Some(Item::Label(block)), partner.map(Item::Label));
    Some(Finding { kind, old, new, line, is_in_terms })
}

fn have_same_arguments(
    pairing: &Pairing<'_>,
    contents: &mut Contents,
    old: Block,
    new: Block,
) -> bool {
    let programs = pairing.programs();
    let (old, new) = (programs[0].argument_terms(old), programs[1].argument_terms(new));
    let mut agree = |a: Option<Term>, b: Option<Term>| match a.zip(b) {
        Some((a, b)) => contents.agree(programs, [a, b]),
        None => a.is_none() && b.is_none(),
    };
    old.len() == new.len()
        && old
            .into_iter()
            .zip(new)
            .all(|([a, at], [b, bt])| (a.and(b).is_none() || agree(a, b)) && agree(at, bt))
}
