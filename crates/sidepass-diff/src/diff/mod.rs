//! The diff: pairs the symbols of two programs, pairs the ops in each, and reports the rest.
//!
//! Hashes only suggest pairs. `changes.rs` checks every pair by structure, so a poor guess makes
//! the report longer, and never makes two different programs equal.

mod changes;
mod contents;
mod history;
mod ignore;
mod matching;
mod pairing;
mod program;
mod renames;
mod repair;

use std::fmt;

use contents::Contents;
pub use history::History;
pub use program::Program;
use program::Unit;
use rustc_hash::FxHashMap;
use sidepass_ir::Op;
use sidepass_ir::text::Resource;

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
}

/// What differs in one function, or other symbol.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Section {
    /// Its name in the old program, as in `@module::@function`; `None` if it was added. What is
    /// outside of all symbols has the name `module`, or `resources`.
    pub old_name: Option<String>,
    /// Its name in the new program; `None` if it was removed.
    pub new_name: Option<String>,
    /// At least one change.
    pub changes: Vec<Change>,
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
        Self { kind, old, new }
    }
}

/// Compares two programs.
pub fn diff(old: &Program, new: &Program) -> Diff {
    let mut diff = diff_units(&old.units().collect::<Vec<_>>(), &new.units().collect::<Vec<_>>());
    diff.sections.extend(diff_resources(old, new));
    diff
}

fn diff_units(old: &[Unit<'_>], new: &[Unit<'_>]) -> Diff {
    let mut unpaired: FxHashMap<_, _> = old.iter().map(|&unit| (unit.path, unit)).collect();
    let mut pairs: Vec<_> = new.iter().map(|&unit| (unpaired.remove(unit.path), unit)).collect();
    let mut removed: Vec<_> =
        old.iter().copied().filter(|unit| unpaired.contains_key(unit.path)).collect();
    let mut contents = Contents::new(renames::follow(&mut removed, &mut pairs));
    let pairs = pairs.into_iter().map(|(old, new)| (old, Some(new)));
    let sections =
        pairs.chain(removed.into_iter().map(|old| (Some(old), None))).map(|(old, new)| {
            let changes = match (old, new) {
                (Some(old), Some(new)) => matching::compare(old, new, &mut contents),
                _ => vec![Change::between(old.map(Unit::header), new.map(Unit::header))],
            };
            let [old_name, new_name] = [old, new].map(|unit| Some(unit?.path.to_owned()));
            Section { old_name, new_name, changes }
        });
    Diff { sections: sections.filter(|section| !section.changes.is_empty()).collect() }
}

fn diff_resources(old: &Program, new: &Program) -> Option<Section> {
    type Sides<'a> = [Option<&'a Resource>; 2];
    let mut by_key = std::collections::BTreeMap::<_, Sides<'_>>::new();
    for (side, program) in [old, new].into_iter().enumerate() {
        for each in &program.module().extras().resources {
            by_key.entry((&each.section, &each.owner, &each.key)).or_default()[side] = Some(each);
        }
    }
    let line = |Resource { owner, key, value, .. }: &Resource| {
        let more = if value.len() > 60 { "…" } else { "" };
        Line { op: None, line: 0, text: format!("{owner}: {key}: {value:.60}{more}") }
    };
    let differing = by_key.into_values().filter(|[old, new]| old != new);
    let changes: Vec<_> =
        differing.map(|[old, new]| Change::between(old.map(line), new.map(line))).collect();
    let name = Some("resources".to_owned());
    (!changes.is_empty()).then(|| Section { old_name: name.clone(), new_name: name, changes })
}
