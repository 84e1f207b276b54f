//! Puts findings into words: each with its lines, the ops around it, and what is marked in it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::text::{Printer, Term};
use sidepass_ir::{Module, Op, Traits};
use sidepass_llvm::{OUTSIDE, is_llvm};

use super::changes::{Finding, Item, line_of};
use super::contents::{Age, Contents};
use super::identities::children;
use super::marks::{self, Names};
use super::pairing::{Pairing, Side};
use super::program::op_line;
use super::{Change, ChangeKind, Enclosing, Line, Tally, aliases, elements};
use crate::normalize::graph::inner_blocks;

/// Whether MLIR leaves an op out of the text of a loop or an `if`.
fn is_implicit(module: &Module, op: Op) -> bool {
    let is_plain = |owner| module.str(module.op_name(owner)) != "scf.while";
    module.has_traits(op, Traits::TERMINATOR)
        && module.operands(op).is_empty()
        && matches!(module.str(module.op_name(op)), "scf.yield" | "scf.reduce" | "affine.yield")
        && module.parent_op(op).is_some_and(is_plain)
}

/// Whether an op only stands for what the dump of a loop does not show.
fn is_stand_in(module: &Module, op: Op) -> bool {
    is_llvm(module) && module.str(module.op_name(op)) == OUTSIDE
}

/// Counts an op as removed, on side 0, or as added.
pub fn count(tally: &mut Tally, side: usize, module: &Module, op: Op) {
    if !is_implicit(module, op) {
        tally.entry(module.str(module.op_name(op)).into()).or_default()[side] += 1;
    }
}

/// Drops what has no line in the text, if the op around it is reported.
fn drop_unseen(pairing: &Pairing<'_>, findings: &mut Vec<Finding>) {
    let sides = |finding: &Finding| [(Age::Old, finding.old), (Age::New, finding.new)];
    let reported: FxHashSet<_> = findings.iter().flat_map(sides).collect();
    let is_unseen = |(age, item)| {
        let module = if age == Age::Old { pairing.old.module } else { pairing.new.module };
        match item {
            None => true,
            Some(Item::Label(block)) => {
                module.last_op(block).is_some_and(|it| is_stand_in(module, it))
            }
            Some(Item::Op(op)) if is_implicit(module, op) => {
                let around =
                    [module.parent_op(op).map(Item::Op), module.block_of(op).map(Item::Label)];
                around.into_iter().any(|item| item.is_some() && reported.contains(&(age, item)))
            }
            Some(Item::Op(op)) => is_stand_in(module, op),
        }
    };
    findings.retain(|finding| !sides(finding).into_iter().all(is_unseen));
}

struct Describer<'a, 'p> {
    pairing: &'a Pairing<'p>,
    contents: &'a mut Contents,
    printers: [Printer<'p>; 2],
    reported: FxHashSet<(Age, Item)>,
    enclosing: FxHashMap<(Age, Item), Arc<Enclosing>>,
}

/// The changes, in the order of the new file.
pub fn describe(
    pairing: &Pairing<'_>,
    contents: &mut Contents,
    mut findings: Vec<Finding>,
) -> (Vec<Change>, Tally) {
    let (old, new, mut tally) = (pairing.old, pairing.new, Tally::new());
    if findings.is_empty() {
        return Default::default();
    }
    drop_unseen(pairing, &mut findings);
    findings.sort_by_key(|finding| {
        let is_op = matches!(finding.new.or(finding.old), Some(Item::Op(_)));
        let old_line = finding.old.map(|item| line_of(old, item)).filter(|_| finding.new.is_none());
        (finding.line, finding.new.is_none(), old_line, is_op)
    });
    let mut reported = FxHashSet::default();
    for finding in &findings {
        reported.extend(
            finding
                .old
                .map(|it| (Age::Old, it))
                .into_iter()
                .chain(finding.new.map(|it| (Age::New, it))),
        );
        let [a, b] = [finding.old, finding.new].map(|item| match item {
            Some(Item::Op(op)) => Some(op),
            _ => None,
        });
        if a.map(|op| old.name(op)) != b.map(|op| new.name(op)) {
            a.into_iter().for_each(|op| count(&mut tally, 0, old.module, op));
            b.into_iter().for_each(|op| count(&mut tally, 1, new.module, op));
        }
    }
    let printers = [old.unit.printer(), new.unit.printer()];
    let mut describer =
        Describer { pairing, contents, printers, reported, enclosing: FxHashMap::default() };
    (findings.iter().map(|finding| describer.change(finding)).collect(), tally)
}

/// The label or op that an item is directly in. A lone block has no label to speak of.
fn parent(side: &Side<'_>, item: Item) -> Option<Item> {
    let module = side.module;
    let block = match item {
        Item::Op(op) => module.block_of(op).filter(|_| op != side.unit.op)?,
        Item::Label(block) => block,
    };
    if matches!(item, Item::Op(_)) && module.block_position(block) > 0 {
        return Some(Item::Label(block));
    }
    side.place(block).map(|place| place.0).filter(|&owner| owner != side.unit.op).map(Item::Op)
}

impl<'p> Describer<'_, 'p> {
    fn side(&self, age: Age) -> &'p Side<'p> {
        if age == Age::Old { self.pairing.old } else { self.pairing.new }
    }

    fn line(&mut self, age: Age, item: Item) -> Line {
        let (side, printer) = (self.side(age), &mut self.printers[age as usize]);
        let depth = std::iter::successors(parent(side, item), |&it| parent(side, it)).count();
        let line = match item {
            Item::Op(op) => op_line(printer, op),
            Item::Label(block) => Line::new(line_of(side, item), printer.block_line(block) + ":"),
        };
        Line { depth, ..line }
    }

    /// What is around an item, as the new program has it if it has it.
    fn around(&mut self, age: Age, item: Item) -> Option<Arc<Enclosing>> {
        let outer = parent(self.side(age), item)?;
        let partner = match outer {
            _ if age == Age::New => None,
            Item::Op(op) => self.pairing.ops.new_of(op).map(Item::Op),
            Item::Label(block) => self.pairing.blocks.new_of(block).map(Item::Label),
        };
        let key = partner.map_or((age, outer), |partner| (Age::New, partner));
        if !self.enclosing.contains_key(&key) {
            let line = (!self.reported.contains(&key)).then(|| self.line(key.0, key.1));
            let around = self.around(key.0, key.1);
            self.enclosing.insert(key, Arc::new(Enclosing { line, around }));
        }
        self.enclosing.get(&key).cloned()
    }

    fn change(&mut self, finding: &Finding) -> Change {
        let (old, new) = (
            finding.old.map(|it| self.line(Age::Old, it)),
            finding.new.map(|it| self.line(Age::New, it)),
        );
        let place = finding.new.map(|it| (Age::New, it)).or(finding.old.map(|it| (Age::Old, it)));
        let around = place.and_then(|(age, item)| self.around(age, item));
        let mut change = Change { kind: finding.kind, around, ..Change::between(old, new) };
        let (ChangeKind::Changed, Some(old), Some(new)) = (finding.kind, finding.old, finding.new)
        else {
            return change;
        };
        let names = self.names(old, new);
        marks::add(&mut change, &names);
        if matches!(old, Item::Op(op) if self.pairing.old.graph[op].is_commutative) {
            marks::forgive_swaps(&mut change, &names);
        }
        let (side, programs) = (self.pairing.old, self.pairing.programs());
        if let (Item::Op(op), Some(a), Some(b)) = (old, &change.old, &change.new)
            && side.module.successors(op).is_empty()
        {
            change.element = elements::first_difference(a, b);
        }
        if let Some(terms) = self.pairing.terms(old, new).filter(|_| !side.unit.is_blind) {
            let (culprits, is_complete) = aliases::culprits(self.contents, programs, &terms);
            // MLIR's aliases are spelled out in the line.
            let shown = culprits.iter().filter(|_| is_llvm(side.module));
            change.causes = shown.map(|&pair| aliases::definitions(programs, pair)).collect();
            change.follows = if is_complete && finding.is_in_terms { culprits } else { Vec::new() };
        }
        change
    }

    fn names(&mut self, old: Item, new: Item) -> Names {
        let (pairing, mut names) = (self.pairing, Names::default());
        let (module, [a, b]) = (pairing.old.module, &mut self.printers);
        let (values, blocks): (Vec<_>, _) = match old {
            Item::Op(op) => {
                let arguments =
                    inner_blocks(module, op).take(1).flat_map(|it| module.block_args(it));
                let values = module.operands(op).iter().chain(arguments).copied();
                (values.chain(module.results(op)).collect(), module.successors(op).to_vec())
            }
            Item::Label(block) => (module.block_args(block).to_vec(), vec![block]),
        };
        for value in values.into_iter().filter(|&it| module.defining_block(it).is_some()) {
            let image = pairing.image(value).map(|image| b.value_text(image));
            names.insert(a.value_text(value), image.unwrap_or_default());
        }
        let label = |printer: &mut Printer<'_>, block| {
            let line = printer.block_line(block);
            let sigil = if is_llvm(module) { "%" } else { "" };
            format!("{sigil}{}", line.split('(').next().unwrap_or_default())
        };
        for block in blocks {
            let image = pairing.blocks.new_of(block).map(|image| label(b, image));
            names.insert(label(a, block), image.unwrap_or_default());
        }
        if let (true, Item::Op(old), Item::Op(new)) = (is_llvm(module), old, new) {
            self.add_references(&mut names, old, new);
        }
        names
    }

    /// Adds the `!0` and `#0` of an instruction.
    fn add_references(&mut self, names: &mut Names, old: Op, new: Op) {
        let (programs, is_blind) = (self.pairing.programs(), self.pairing.old.unit.is_blind);
        let texts = [programs[0].module().properties(old), programs[1].module().properties(new)];
        for pair in children(programs, texts.map(Term::Attr), false) {
            let [old, new] = [0, 1].map(|side| {
                let (module, Term::Attr(attr)) = (programs[side].module(), pair[side]) else {
                    return None;
                };
                Some(module.str(module.definition(attr)?.name).to_owned())
            });
            let new = new.filter(|_| is_blind || self.contents.agree(programs, pair));
            names.extend(old.map(|old| (old, new.unwrap_or_default())));
        }
    }
}
