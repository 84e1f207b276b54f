//! The dumps of LLVM's loop passes: the preheader, the blocks and the exits of one loop.
//!
//! What a pass did there is known if the log also shows that loop just before: in the last dump
//! of the loop, or in a dump of the function since which nothing has changed.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use sidepass_diff::{DiffOptions, History, Program};
use sidepass_ir::Module;
use sidepass_ir::analysis::{Cfg, Dominators, LoopTree};
use sidepass_llvm::Extent;

use super::llvm::is_label;
use crate::change::{self, Changes, Section};
use crate::document::Part;
use crate::format::llvm::parse;
use crate::snapshot::Snapshot;

/// With more loops of one size than this, a function is not searched for the one of a dump.
const MAX_CANDIDATES: usize = 64;

struct Block<'a> {
    /// Empty for an entry that has none.
    label: &'a str,
    /// From its label to its terminator.
    part: Part<'a>,
}

fn blocks(part: Part<'_>) -> Vec<Block<'_>> {
    let (mut blocks, mut start) = (Vec::<Block<'_>>::new(), None);
    for (offset, first_line, line) in part.lines() {
        let has_label = is_label(line);
        if !has_label && !line.starts_with(' ') {
            start = None;
            continue;
        }
        if has_label || start.is_none() {
            let label = line.split(';').next().filter(|_| has_label).unwrap_or_default();
            blocks.push(Block {
                label: label.trim_end().trim_end_matches(':'),
                part: Part { first_line, ..part },
            });
            start = Some(offset);
        }
        if let (Some(block), Some(start)) = (blocks.last_mut(), start) {
            block.part.text = &part.text[start..offset + line.len()];
        }
    }
    // An exit is printed once for each edge to it.
    let mut seen = HashSet::new();
    blocks.retain(|block| seen.insert(block.label));
    blocks
}

/// Some blocks as one text, each on the lines that it had.
fn snapshot<'a>(blocks: impl IntoIterator<Item = &'a Block<'a>>) -> Snapshot {
    let (mut text, mut start, mut next_line) = (String::new(), None, 0);
    for Block { part, .. } in blocks {
        let gap = start.map_or(0, |_| part.first_line.saturating_sub(next_line));
        text.extend(std::iter::repeat_n('\n', gap as usize).chain(part.text.chars()));
        next_line = part.first_line + part.text.lines().count() as u32;
        start = start.or(Some(*part));
    }
    let start = start.unwrap_or(Part { name: "", text: "", first_line: 1 });
    Snapshot::of_part(Part { text: &text, ..start }, |part| parse(part, Extent::Loop))
}

/// The sections of a dump, compared with an earlier dump of the same loop.
pub fn since_loop(old: Part<'_>, new: Part<'_>, options: &DiffOptions) -> Result<Vec<Section>> {
    if old.text == new.text {
        return Ok(Vec::new());
    }
    compare(snapshot(&blocks(old)), &snapshot(&blocks(new)), options)
}

/// The same, compared with the loop of a function that it is most like; `None` if there is none.
pub fn since_function(
    function: Part<'_>,
    new: Part<'_>,
    options: &DiffOptions,
) -> Result<Option<Vec<Section>>> {
    let (old, new) = (blocks(function), blocks(new));
    let texts: HashSet<_> = old.iter().map(|block| block.part.text).collect();
    if new.iter().all(|block| texts.contains(block.part.text)) {
        return Ok(Some(Vec::new()));
    }
    let mut loops = loops_of(&parse(function, Extent::Dump)?);
    loops.retain(|each| each.len() == new.len() && each.iter().all(|&index| index < old.len()));
    if loops.len() > MAX_CANDIDATES {
        return Ok(None);
    }
    let (mut fits, new) = (Vec::new(), snapshot(&new));
    for each in loops {
        let sections = compare(snapshot(each.iter().map(|&index| &old[index])), &new, options)?;
        if sections.is_empty() {
            return Ok(Some(sections));
        }
        fits.push((sections.iter().map(|section| section.changes.len()).sum::<usize>(), sections));
    }
    fits.sort_by_key(|fit| fit.0);
    // A near tie is no answer, and a loop whose blocks have changed may be another one.
    let is_clear = fits.get(1).is_none_or(|second| second.0 > 2 * fits[0].0);
    let is_alike = |all: &Vec<Section>| all.iter().all(|it| it.extent == change::Extent::Loop);
    Ok(fits.into_iter().next().map(|fit| fit.1).filter(|best| is_clear && is_alike(best)))
}

/// For each loop, the positions of the blocks that its dump has, if the preheader is the first.
fn loops_of(module: &Module) -> Vec<Vec<usize>> {
    let function = module.first_op(module.body());
    let Some(&region) = function.and_then(|op| module.regions(op).first()) else {
        return Vec::new();
    };
    let cfg = Cfg::new(module, region);
    let tree = LoopTree::new(&cfg, &Dominators::new(&cfg));
    let positions = tree.iter().filter_map(|each| {
        let (first, exits) = (each.preheader()?, each.exits().iter().map(|edge| edge.to));
        let all = exits.chain([first]).chain(each.blocks().iter().copied());
        let mut all: Vec<_> = all.map(|block| module.block_position(block)).collect();
        all.sort_unstable();
        all.dedup();
        (all[0] == module.block_position(first)).then_some(all)
    });
    positions.collect()
}

fn compare(old: Snapshot, new: &Snapshot, options: &DiffOptions) -> Result<Vec<Section>> {
    let mut history = History::new(false);
    let mut diff = None;
    let mut branches = HashMap::new();
    for (side, dump) in [&old, new].into_iter().enumerate() {
        let module = dump.load()?;
        let is_branch = |&op: &_| module.next_op(op).is_none();
        let with_targets = |op| (op, module.successors(op).len());
        let all = module.walk(module.root()).filter(is_branch).map(with_targets);
        branches.insert(side, all.collect::<HashMap<_, _>>());
        diff = history.replace_one(Program::new(module, options), side).ok().flatten();
    }
    let mut sections = Changes::from(diff.unwrap_or_default()).sections;
    for section in &mut sections {
        let reshapes = |change: &change::Change| {
            let sides = [&change.old, &change.new].into_iter().enumerate();
            let mut ops = sides.filter_map(|(index, side)| Some((index, side.as_ref()?.op)));
            // A branch that gains or loses a target brings other blocks into the dump.
            let targets = |side: usize, of: &Option<change::Side>| {
                branches[&side].get(&of.as_ref()?.op?).copied()
            };
            let is_kept = change.kind == change::Kind::Changed
                && targets(0, &change.old) == targets(1, &change.new);
            ops.any(|(side, op)| op.is_none_or(|op| !is_kept && branches[&side].contains_key(&op)))
        };
        let is_reshaped = section.changes.iter().any(reshapes);
        section.extent =
            if is_reshaped { change::Extent::ReshapedLoop } else { change::Extent::Loop };
        section.dumps = [Some(old.clone()), Some(new.clone())];
    }
    Ok(sections)
}
