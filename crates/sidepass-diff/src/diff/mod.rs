//! The diff: pairs the symbols of two programs, pairs the ops in each, and reports the rest.
//!
//! Hashes only suggest pairs. `changes.rs` checks every pair by structure, so a poor guess makes
//! the report longer, and never makes two different programs equal.

mod aliases;
mod changes;
mod contents;
mod describe;
mod elements;
mod history;
mod identities;
mod ignore;
mod marks;
mod matching;
mod pairing;
mod program;
mod renames;
mod repair;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use changes::Item;
use contents::{Age, Contents};
pub use history::{Ambiguous, History};
use identities::Identities;
use pairing::Side;
pub use program::Program;
use program::Unit;
use rustc_hash::FxHashMap;
use sidepass_ir::text::{Resource, Term};
use sidepass_ir::{Attr, Op};

use crate::OpTable;

/// What [`diff`] looks at.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DiffOptions {
    /// Compare locations too.
    pub locations: bool,
    /// The names of attributes that are not compared.
    pub ignored_attrs: Vec<String>,
    /// What is known about other dialects.
    pub table: OpTable,
}

/// All that differs between two programs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diff {
    /// One for each function or other symbol that differs, in the order of the new program.
    pub sections: Vec<Section>,
    /// Where each op of the new program came from, if a [`History`] was asked to trace them.
    pub origins: Vec<Origin>,
}

/// An op of the new program, and what it was before.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Origin {
    /// Its line.
    pub line: u32,
    /// Its dump and its line there, unless it is new or has another name than it had.
    pub old: Option<(usize, u32)>,
    /// How it differs, if it does.
    pub change: Option<ChangeKind>,
}

/// For each name of an op, how many were removed and how many added.
pub type Tally = BTreeMap<String, [usize; 2]>;

/// What differs in one function, or other symbol.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Section {
    /// Its name in the old program, as in `@module::@function`; `None` if it was added. What is
    /// outside of all symbols has the name `module`, `resources`, `aliases` or `metadata`.
    pub old_name: Option<String>,
    /// Its name in the new program; `None` if it was removed.
    pub new_name: Option<String>,
    /// At least one change.
    pub changes: Vec<Change>,
    /// The ops that came and went. An op that has another name counts as both.
    pub tally: Tally,
    /// In a [`History`], the dump that has its old side.
    pub old_dump: usize,
}

/// One op, block label or resource that differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// How it differs.
    pub kind: ChangeKind,
    /// It in the old program, unless it was added.
    pub old: Option<Line>,
    /// It in the new program, unless it was removed.
    pub new: Option<Line>,
    /// The op or label that it is in.
    pub around: Option<Arc<Enclosing>>,
    /// In a large constant, the first element that differs.
    pub element: Option<String>,
    /// The metadata and attribute groups that it names, and that differ.
    pub causes: Vec<Change>,
    /// For an alias, the ops that differ only through it. They are reported nowhere else.
    pub uses: Vec<Change>,
    /// The aliases through which alone it differs.
    follows: Vec<[Term; 2]>,
}

/// An op or label around a change. All changes in it share one.
#[derive(Debug)]
#[non_exhaustive]
pub struct Enclosing {
    /// `None` if it is reported as a change itself.
    pub line: Option<Line>,
    /// What is around that.
    pub around: Option<Arc<Enclosing>>,
}

/// How something differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChangeKind {
    /// Only the new program has it.
    Added,
    /// Only the old program has it.
    Removed,
    /// Its name, attributes, types, operands or successors differ.
    Changed,
    /// It is in another block, or on the other side of an effect.
    Moved,
}

/// One side of a change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Line {
    /// The op, in [`Program::module`]; `None` for a label or a resource.
    pub op: Option<Op>,
    /// Its line in its file; for a label, that of the block's first op; 0 if unknown.
    pub line: u32,
    /// Its text on one line, with the file's own names.
    pub text: String,
    /// How many ops and labels of its function it is in.
    pub depth: usize,
    /// The parts of the text that the other side does not have.
    pub marks: Vec<Range<usize>>,
}

impl Line {
    fn new(line: u32, text: String) -> Self {
        Self { op: None, line, text, depth: 0, marks: Vec::new() }
    }
}

impl Section {
    /// For what is outside of all symbols.
    fn outside(name: &str, changes: Vec<Change>, old: &Program) -> Option<Self> {
        let (name, tally) = (Some(name.to_owned()), Tally::new());
        let section =
            Self { old_name: name.clone(), new_name: name, changes, tally, old_dump: old.dump };
        (!section.changes.is_empty()).then_some(section)
    }
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::Moved => "moved",
        })
    }
}

impl Diff {
    /// Whether the programs are the same.
    pub fn is_empty(&self) -> bool {
        self.sections.is_empty()
    }
}

impl Change {
    /// Something that one side lacks, or that both have in different forms.
    fn between(old: Option<Line>, new: Option<Line>) -> Self {
        let kind = match (&old, &new) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Removed,
            _ => ChangeKind::Changed,
        };
        let (causes, uses, follows) = Default::default();
        Self { kind, old, new, around: None, element: None, causes, uses, follows }
    }
}

/// What the comparisons of all units of two programs share.
struct Memory {
    contents: Contents,
    identities: Identities,
}

/// What a comparison is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// Each changed alias is reported once.
    Files,
    /// Each change stays with its function.
    Log,
    /// The same, with origins.
    Trace,
}

/// Compares two programs.
pub fn diff(old: &Program, new: &Program) -> Diff {
    let [old_units, new_units] = [old, new].map(|program| program.units().collect::<Vec<_>>());
    let mut diff = diff_units(&old_units, &new_units, Purpose::Files);
    diff.sections.extend(diff_resources(old, new));
    diff
}

fn diff_units(old: &[Unit<'_>], new: &[Unit<'_>], purpose: Purpose) -> Diff {
    let (mut pairs, mut removed) = renames::pair(old, new);
    let contents = Contents::new(renames::follow(&mut removed, &mut pairs));
    let mut memory = Memory { contents, identities: Identities::default() };
    let pairs = pairs.into_iter().map(|(old, new)| (old, Some(new)));
    let mut pairs: Vec<_> =
        pairs.chain(removed.into_iter().map(|old| (Some(old), None))).enumerate().collect();
    // Functions go first, as they settle which addresses of blocks are one.
    pairs.sort_by_key(|(_, (old, _))| old.is_some_and(|it| it.module().regions(it.op).is_empty()));

    let (mut sections, mut origins, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (old, new)) in pairs {
        let origins = (purpose == Purpose::Trace).then_some(&mut origins);
        let (changes, tally) = match old.zip(new) {
            Some((old, new)) => {
                let (changes, tally, settled) = diff_pair(old, new, &mut memory, origins);
                nodes
                    .extend((!settled.is_empty()).then_some(([old.program, new.program], settled)));
                (changes, tally)
            }
            None => diff_lone(old, new, origins),
        };
        let [old_name, new_name] = [old, new].map(|unit| Some(unit?.path.to_owned()));
        let old_dump = old.map_or(0, |unit| unit.program.dump);
        if !changes.is_empty() {
            sections.push((index, Section { old_name, new_name, changes, tally, old_dump }));
        }
    }
    sections.sort_by_key(|section| section.0);
    let mut sections: Vec<_> = sections.into_iter().map(|section| section.1).collect();

    let (Some(old), Some(new)) = (old.first(), new.first()) else {
        return Diff { sections, origins };
    };
    let mut definitions = match purpose {
        Purpose::Files => {
            aliases::collapse(&mut sections, &mut memory.contents, [old.program, new.program])
        }
        _ => Vec::new(),
    };
    for (programs, settled) in nodes {
        for pair in identities::differing_texts(&mut memory, programs, settled) {
            definitions.push(aliases::of_node(&mut memory.contents, programs, pair));
        }
    }
    let name = if sidepass_llvm::is_llvm(old.module()) { "metadata" } else { "aliases" };
    sections.splice(0..0, Section::outside(name, definitions, old.program));
    Diff { sections, origins }
}

/// Also gives the distinct attributes that were paired for the first time.
fn diff_pair(
    old: Unit<'_>,
    new: Unit<'_>,
    memory: &mut Memory,
    origins: Option<&mut Vec<Origin>>,
) -> (Vec<Change>, Tally, Vec<[Attr; 2]>) {
    let is_blind = old.is_blind || new.is_blind;
    let old = Side::new(Unit { is_blind, ..old }, memory.contents.of(old.program, Age::Old));
    let new = Side::new(Unit { is_blind, ..new }, memory.contents.of(new.program, Age::New));
    let (pairing, mut findings) = matching::compare(&old, &new, memory);
    findings
        .identities
        .retain(|&pair| !is_blind && memory.identities.settle(old.unit.program, pair));
    if let Some(origins) = origins {
        let kinds: FxHashMap<_, _> = findings.list.iter().map(|it| (it.new, it.kind)).collect();
        origins.extend(new.ops.iter().map(|&op| {
            let before = pairing.ops.old_of(op).filter(|&it| old.name(it) == new.name(op));
            Origin {
                line: new.module.pos(op).line,
                old: before.map(|it| (old.unit.program.dump, old.module.pos(it).line)),
                change: kinds.get(&Some(Item::Op(op))).copied(),
            }
        }));
    }
    let (changes, tally) = describe::describe(&pairing, &mut memory.contents, findings.list);
    (changes, tally, findings.identities)
}

/// For a unit that only one side has.
fn diff_lone(
    old: Option<Unit<'_>>,
    new: Option<Unit<'_>>,
    origins: Option<&mut Vec<Origin>>,
) -> (Vec<Change>, Tally) {
    let mut tally = Tally::new();
    for (side, unit) in [old, new].into_iter().enumerate().filter_map(|it| Some((it.0, it.1?))) {
        unit.ops().into_iter().for_each(|op| describe::count(&mut tally, side, unit.module(), op));
    }
    if let Some((origins, unit)) = origins.zip(new) {
        let lines = unit.ops().into_iter().map(|op| unit.module().pos(op).line);
        origins.extend(lines.map(|line| Origin {
            line,
            old: None,
            change: Some(ChangeKind::Added),
        }));
    }
    (vec![Change::between(old.map(Unit::header), new.map(Unit::header))], tally)
}

fn diff_resources(old: &Program, new: &Program) -> Option<Section> {
    type Sides<'a> = [Option<&'a Resource>; 2];
    let mut by_key = BTreeMap::<_, Sides<'_>>::new();
    for (side, program) in [old, new].into_iter().enumerate() {
        for each in &program.module().extras().resources {
            by_key.entry((&each.section, &each.owner, &each.key)).or_default()[side] = Some(each);
        }
    }
    let line = |Resource { owner, key, value, .. }: &Resource| {
        let more = if value.len() > 60 { "…" } else { "" };
        Line::new(0, format!("{owner}: {key}: {value:.60}{more}"))
    };
    let change = |[old, new]: Sides<'_>| Change {
        element: old.zip(new).and_then(|(old, new)| elements::in_blob(&old.value, &new.value)),
        ..Change::between(old.map(line), new.map(line))
    };
    let changes = by_key.into_values().filter(|[old, new]| old != new).map(change).collect();
    Section::outside("resources", changes, old)
}
