//! Puts the changes of a diff on the lines of two listings, and sets the lines side by side.
//!
//! Only the diff decides what is a change. The other lines are lined up by their likeness, so one
//! that stands alone with no mark is an op whose position means nothing.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use sidepass_ir::Op;
use similar::{Algorithm, DiffOp};

use super::model::{Line, Listing, ShownChange, Subject};
use crate::change::{Change, Kind, Section, Side};

/// After this long, the rest of a function is lined up roughly.
const PATIENCE: Duration = Duration::from_secs(2);

/// The changes between two programs, by the ops and labels that they are about.
#[derive(Default)]
pub struct Marks<'c> {
    /// Each change, with the title of its section.
    changes: Vec<(&'c str, &'c Change)>,
    is_shown: Vec<bool>,
    own: [HashMap<Subject, usize>; 2],
    /// The changes of what has no line, by the ops that show them.
    borrowed: [HashMap<Op, Vec<usize>>; 2],
}

/// The changes that one line shows.
#[derive(Default)]
struct Mark {
    own: Option<usize>,
    borrowed: Vec<usize>,
}

/// Lines stand side by side only if they have the same key.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key<'a> {
    Change(usize),
    Likeness(&'a str),
}

fn sides(change: &Change) -> [Option<&Side>; 2] {
    [change.old.as_ref(), change.new.as_ref()]
}

fn subject(side: &Side) -> Subject {
    side.op.map_or_else(|| Subject::label(side.line, &side.text), Subject::Op)
}

fn details(change: &Change) -> impl Iterator<Item = String> {
    let causes = change.causes.iter().flat_map(|cause| {
        let sides = ["before", "after"].into_iter().zip(sides(cause));
        sides.filter_map(|(title, side)| Some(format!("{title}: {}", side?.text)))
    });
    change.heading.iter().chain(&change.details).cloned().chain(causes)
}

impl<'c> Marks<'c> {
    pub fn new(sections: &'c [Section]) -> Self {
        let mut marks = Self::default();
        for section in sections {
            for change in &section.changes {
                let id = marks.changes.len();
                marks.changes.push((&section.title, change));
                marks.is_shown.push(false);
                for (index, side) in sides(change).into_iter().enumerate() {
                    let Some(side) = side else { continue };
                    marks.own[index].entry(subject(side)).or_insert(id);
                    for &op in &side.shown_on {
                        marks.borrowed[index].entry(op).or_default().push(id);
                    }
                }
            }
        }
        marks
    }

    /// What an old op has become, if it has changed.
    pub fn successor(&self, old: Op) -> Option<Op> {
        self.changes[*self.own[0].get(&Subject::Op(old))?].1.new.as_ref()?.op
    }

    fn mark(&mut self, side: usize, line: &Line) -> Mark {
        let own = line.subject.as_ref().and_then(|subject| self.own[side].get(subject)).copied();
        let inlined = line.inlined.iter().filter_map(|&op| self.own[side].get(&Subject::Op(op)));
        let mut borrowed: Vec<usize> = inlined.copied().collect();
        if let Some(Subject::Op(op)) = &line.subject {
            borrowed.extend(self.borrowed[side].get(op).into_iter().flatten());
        }
        own.iter().chain(&borrowed).for_each(|&id| self.is_shown[id] = true);
        // A constant comes and goes with its users, and they have their own marks.
        borrowed.retain(|&id| self.changes[id].1.kind == Kind::Changed);
        borrowed.sort_unstable();
        borrowed.dedup();
        Mark { own, borrowed }
    }

    /// The changes of a function that only one side has.
    pub fn alone(&mut self, side: usize, listing: &Listing) -> Vec<ShownChange> {
        let marks: Vec<_> = listing.lines.iter().map(|line| self.mark(side, line)).collect();
        let kind = [Kind::Removed, Kind::Added][side].name();
        let shown = |line| ShownChange { kind, lines: vec![Some(line)], details: Vec::new() };
        let own = (0..marks.len()).filter(|&line| line == 0 || marks[line].own.is_some());
        own.map(shown).collect()
    }

    /// The stretches of lines that stand side by side, and the changes.
    pub fn compare(&mut self, listings: [&Listing; 2]) -> (Vec<[usize; 3]>, Vec<ShownChange>) {
        let marks: [Vec<_>; 2] = [0, 1]
            .map(|side| listings[side].lines.iter().map(|line| self.mark(side, line)).collect());
        let pairs = self.align(listings, &marks);

        let mut own: BTreeMap<usize, [Option<usize>; 2]> = BTreeMap::new();
        let mut only_borrowed = Vec::new();
        for side in [0, 1] {
            for (line, mark) in marks[side].iter().enumerate() {
                if let Some(id) = mark.own {
                    own.entry(id).or_default()[side] = Some(line);
                } else if !mark.borrowed.is_empty() {
                    let row = pairs.binary_search_by_key(&line, |pair| pair[side]);
                    let alone = [0, 1].map(|each| (each == side).then_some(line));
                    only_borrowed.push(row.map_or(alone, |row| pairs[row].map(Some)));
                }
            }
        }
        only_borrowed.sort_unstable();
        only_borrowed.dedup();

        let own = own.into_iter().map(|(id, lines)| (Some(id), lines));
        let changes = own.chain(only_borrowed.into_iter().map(|lines| (None, lines)));
        let changes = changes.map(|(id, lines)| {
            let marks = [0, 1].into_iter().filter_map(|side| Some(&marks[side][lines[side]?]));
            let mut borrowed: Vec<_> = marks.flat_map(|mark| &mark.borrowed).collect();
            borrowed.sort_unstable();
            borrowed.dedup();
            let ids = id.iter().chain(borrowed);
            ShownChange {
                kind: id.map_or(Kind::Changed, |id| self.changes[id].1.kind).name(),
                lines: lines.into(),
                details: ids.flat_map(|&id| details(self.changes[id].1)).collect(),
            }
        });
        (stretches(&pairs), changes.collect())
    }

    /// The pairs of lines that stand side by side, in the order of both sides.
    fn align(&self, listings: [&Listing; 2], marks: &[Vec<Mark>; 2]) -> Vec<[usize; 2]> {
        let [(old_lines, old), (new_lines, new)]: [(Vec<_>, Vec<_>); 2] = [0, 1].map(|side| {
            let lines = listings[side].lines.iter().zip(&marks[side]).enumerate();
            let keys = lines.filter_map(|(index, (line, mark))| {
                match mark.own.or(mark.borrowed.first().copied()) {
                    None => Some((index, Key::Likeness(&line.likeness))),
                    Some(id) if self.changes[id].1.kind == Kind::Changed => {
                        Some((index, Key::Change(id)))
                    }
                    Some(_) => None,
                }
            });
            keys.unzip()
        });
        let deadline = Some(Instant::now() + PATIENCE);
        let mut pairs = Vec::new();
        for step in similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline) {
            if let DiffOp::Equal { old_index, new_index, len } = step {
                pairs
                    .extend((0..len).map(|i| [old_lines[old_index + i], new_lines[new_index + i]]));
            }
        }
        pairs
    }

    /// The changes that no line has shown, such as that of a module's attribute, as two listings
    /// in the diff's own words.
    pub fn rest(&self) -> ([Listing; 2], Vec<[usize; 3]>, Vec<ShownChange>) {
        let mut listings = [Listing::default(), Listing::default()];
        let (mut pairs, mut changes, mut last_title) = (Vec::new(), Vec::new(), None);
        let mut add = |texts: [Option<&str>; 2], indent| {
            let lines = [0, 1].map(|side| {
                let lines = &mut listings[side].lines;
                lines.push(Line { text: texts[side]?.into(), indent, ..Line::default() });
                Some(lines.len() - 1)
            });
            pairs.extend(lines[0].zip(lines[1]).map(<[usize; 2]>::from));
            lines
        };
        for (&(title, change), _) in self.changes.iter().zip(&self.is_shown).filter(|it| !it.1) {
            if last_title.replace(title) != Some(title) {
                add([Some(title); 2], 0);
            }
            let texts = sides(change).map(|side| Some(side?.text.as_str()));
            // A change may be no more than its heading.
            let texts = if texts == [None; 2] { [change.heading.as_deref(); 2] } else { texts };
            let (kind, lines) = (change.kind.name(), add(texts, 1).into());
            changes.push(ShownChange { kind, lines, details: details(change).collect() });
        }
        (listings, stretches(&pairs), changes)
    }
}

fn stretches(pairs: &[[usize; 2]]) -> Vec<[usize; 3]> {
    let runs = pairs.chunk_by(|last, next| last.map(|line| line + 1) == *next);
    runs.map(|run| [run[0][0], run[0][1], run.len()]).collect()
}
