//! Checks a pairing, and lists all that it does not explain.
//!
//! An empty list proves the units equal: the pairing then maps each op to one that says the same,
//! with paired operands and successors, in the paired block, and between the same effects.

use rustc_hash::FxHashSet;
use sidepass_ir::text::{Printer, Term};
use sidepass_ir::{Block, Op, Type, Value};

use super::contents::{Age, Contents};
use super::pairing::{Pairing, Side};
use super::program::op_line;
use super::{Change, ChangeKind, Line};
use crate::table::Mobility;

#[derive(Clone, Copy)]
enum Item {
    Op(Op),
    Label(Block),
}

pub struct Finding {
    kind: ChangeKind,
    old: Option<Item>,
    new: Option<Item>,
    /// The line of the new file where it is, or would be.
    line: u32,
}

pub fn find(pairing: &Pairing<'_>, contents: &mut Contents) -> Vec<Finding> {
    let (old, new) = (pairing.old, pairing.new);
    let overtaken: FxHashSet<_> =
        old.blocks().flat_map(|block| out_of_order(pairing, block)).collect();
    let (mut findings, mut line) = (Vec::new(), 0);
    for &op in &old.ops {
        let partner = pairing.ops.new_of(op);
        line = partner.map_or(line, |partner| new.module.pos(partner).line);
        let kind = match partner {
            None => ChangeKind::Removed,
            Some(partner) if !is_same(pairing, op, partner) => ChangeKind::Changed,
            Some(_) if op == old.unit.op => continue,
            Some(partner) if !pairing.share_block(op, partner) || overtaken.contains(&op) => {
                ChangeKind::Moved
            }
            Some(_) => continue,
        };
        findings.push(Finding { kind, old: Some(Item::Op(op)), new: partner.map(Item::Op), line });
    }
    let added = new.ops.iter().filter(|&&op| pairing.ops.old_of(op).is_none());
    findings.extend(added.map(|&op| added_item(new, Item::Op(op))));
    findings.extend(old.blocks().filter_map(|block| check_block(pairing, contents, block)));
    let is_added = |&block: &Block| {
        pairing.blocks.old_of(block).is_none()
            && !is_implied(new, block, |op| pairing.ops.old_of(op).is_none())
    };
    findings.extend(new.blocks().filter(is_added).map(|block| added_item(new, Item::Label(block))));
    findings
}

fn added_item(new: &Side<'_>, item: Item) -> Finding {
    Finding { kind: ChangeKind::Added, old: None, new: Some(item), line: line_of(new, item) }
}

fn line_of(side: &Side<'_>, item: Item) -> u32 {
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
    let (a, b) = (pairing.old, pairing.new);
    let images = || a.module.operands(old).iter().map(|&operand| pairing.image(operand));
    let operands = || b.module.operands(new).iter().copied().map(Some);
    let sorted = |mut values: Vec<Option<Value>>| {
        values.sort_unstable();
        values
    };
    let may_swap = a.graph[old].is_commutative && b.graph[new].is_commutative;
    let successors = a.module.successors(old).iter().map(|&block| pairing.blocks.new_of(block));
    let is_renamed = || old == a.unit.op && a.unit.path != b.unit.path;
    a.content(old) == b.content(new)
        && !is_renamed()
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
            Mobility::Free => false,
            Mobility::Anchored => {
                before != steady.partition_point(|pair| b[pair.1].position < b[new].position)
            }
            Mobility::Fixed => steady.get(before) != Some(&(old, new)),
        }
    };
    pairing.old.ops_in(block).filter(has_crossed).collect()
}

fn check_block(pairing: &Pairing<'_>, contents: &mut Contents, block: Block) -> Option<Finding> {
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
        Some(partner) if have_same_arguments(pairing, contents, block, partner) => return None,
        Some(_) if is_implied(old, block, is_changed) => return None,
        Some(_) => ChangeKind::Changed,
    };
    let near = partner.map(Item::Label).or_else(|| Some(Item::Op(place?.0?)));
    let line = near.map_or(0, |item| line_of(new, item));
    Some(Finding { kind, old: Some(Item::Label(block)), new: partner.map(Item::Label), line })
}

fn have_same_arguments(
    pairing: &Pairing<'_>,
    contents: &mut Contents,
    old: Block,
    new: Block,
) -> bool {
    let mut describe = |side: &Side<'_>, age, block| {
        let (module, mut numbering) = (side.module, contents.of(side.unit.program, age));
        let describe = |&argument: &Value| {
            let ty = Some(module.type_of(argument)).filter(|&ty| ty != Type::UNKNOWN);
            let location =
                module.arg_location(argument).filter(|_| side.unit.program.compares_locations);
            [ty.map(Term::Type), location.map(Term::Attr)].map(|term| Some(numbering.term(term?)))
        };
        module.block_args(block).iter().map(describe).collect::<Vec<_>>()
    };
    let (old, new) = (describe(pairing.old, Age::Old, old), describe(pairing.new, Age::New, new));
    // An unknown type stands in the text of the verbatim op around the block.
    let agree = |(a, b): (&[Option<u32>; 2], &[Option<u32>; 2])| {
        a[1] == b[1] && (a[0].and(b[0]).is_none() || a[0] == b[0])
    };
    old.len() == new.len() && old.iter().zip(&new).all(agree)
}

/// Puts findings into words, in the order of the new file.
pub fn describe(old: &Side<'_>, new: &Side<'_>, mut findings: Vec<Finding>) -> Vec<Change> {
    if findings.is_empty() {
        return Vec::new();
    }
    findings.sort_by_key(|finding| {
        let is_op = matches!(finding.new.or(finding.old), Some(Item::Op(_)));
        (
            finding.line,
            finding.new.is_none(),
            finding.old.map(|item| line_of(old, item)).filter(|_| finding.new.is_none()),
            is_op,
        )
    });
    let (mut old_printer, mut new_printer) = (old.unit.printer(), new.unit.printer());
    let line = |side, printer: &mut Printer<'_>, item| match item {
        Item::Op(op) => op_line(printer, op),
        Item::Label(block) => {
            Line { op: None, line: line_of(side, item), text: printer.block_line(block) + ":" }
        }
    };
    let change = |finding: Finding| Change {
        kind: finding.kind,
        old: finding.old.map(|item| line(old, &mut old_printer, item)),
        new: finding.new.map(|item| line(new, &mut new_printer, item)),
    };
    findings.into_iter().map(change).collect()
}
