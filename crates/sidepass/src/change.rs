//! What differs between two programs, whichever format they have and whichever engine found it.

use std::ops::Range;
use std::sync::Arc;

use serde_json::json;
use sidepass_diff::{Enclosing, Tally};
use sidepass_ir::Op;

use crate::snapshot::Snapshot;

/// One comparison.
pub struct Step {
    /// The names of the two sides; a side may not exist.
    pub old: Option<String>,
    pub new: Option<String>,
    /// The pass that led from one to the other.
    pub pass: Option<String>,
    /// The line of the log at which that pass is named; 0 if there is none.
    pub line: u32,
    pub outcome: Outcome,
}

pub enum Outcome {
    Compared(Changes),
    NothingToCompare,
    /// The pass left no dump of its result.
    Unfinished,
    /// The log does not show enough to tell what the pass did.
    Unplaced,
}

#[derive(Default)]
pub struct Changes {
    /// With none, the programs are the same.
    pub sections: Vec<Section>,
    /// Whether numbers or an order differ that the format shows, but that mean nothing.
    pub is_renumbered: bool,
}

/// The changes of one function, or of what is outside all functions.
#[derive(Default)]
pub struct Section {
    pub title: String,
    /// Such as `@f`, `@inner::@f` or `module`.
    pub function: String,
    pub changes: Vec<Change>,
    pub tally: Tally,
    pub extent: Extent,
    /// In a log, the passes that may have made the changes. Mostly that is one.
    pub passes: Vec<String>,
    /// In a log, the dumps of the old and the new side. The ops of the changes are theirs.
    pub dumps: [Option<Snapshot>; 2],
}

/// How much of a function a section covers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    Function,
    Loop,
    /// A loop whose blocks have changed, so that ops may only have left the dump or come into it.
    ReshapedLoop,
}

pub struct Change {
    pub kind: Kind,
    pub old: Option<Side>,
    pub new: Option<Side>,
    /// A line that stands for both sides. Without one, each side is shown by its own text.
    pub heading: Option<String>,
    /// What differs, below the heading or the sides.
    pub details: Vec<String>,
    /// The op or label that it is in.
    pub around: Option<Arc<Enclosing>>,
    /// The definitions that it names, and that differ.
    pub causes: Vec<Change>,
    /// What it has in common with others, which may be shown as one: `VIEW became COPY_IN`.
    pub likeness: Option<String>,
    /// Its entry in the output of `--json`, whose keys are the format's.
    pub json: serde_json::Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Added,
    Removed,
    Changed,
    Moved,
}

/// What changed, as one of the two programs has it.
pub struct Side {
    pub op: Option<Op>,
    /// The ops that show the change in a drawing, if it is not drawn itself.
    pub shown_on: Vec<Op>,
    /// Its line in its file; 0 if unknown.
    pub line: u32,
    pub text: String,
    /// How many ops and labels of its function it is in.
    pub depth: usize,
    /// The parts of the text that the other side does not have.
    pub marks: Vec<Range<usize>>,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::Moved => "moved",
        }
    }
}

impl Section {
    /// The pass that made the changes, or all that may have.
    pub fn culprit(&self) -> String {
        match &self.passes[..] {
            [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
            all => all.concat(),
        }
    }

    /// The kinds of ops of which there are fewer now, and those of which there are more. Unlike
    /// the changes, these counts do not depend on how well the ops were paired.
    pub fn net_counts(&self) -> [Vec<(&str, usize)>; 2] {
        [0, 1].map(|side| {
            let counts = self.tally.iter().filter(|(_, counts)| counts[side] > counts[1 - side]);
            let counts = counts.filter(|_| self.extent != Extent::ReshapedLoop);
            counts.map(|(name, counts)| (name.as_str(), counts[side] - counts[1 - side])).collect()
        })
    }

    /// Such as `+2 add, -1 load, 3 changed`.
    pub fn summary(&self) -> String {
        if self.extent == Extent::ReshapedLoop {
            return "changed the blocks of a loop".into();
        }
        let mut parts = Vec::new();
        for (sign, counts) in ['-', '+'].into_iter().zip(self.net_counts()).rev() {
            parts.extend(counts.into_iter().map(|(name, count)| format!("{sign}{count} {name}")));
        }
        let replaced: usize = self.tally.values().map(|&[gone, come]| gone.min(come)).sum();
        parts.extend((replaced > 0).then(|| format!("{replaced} replaced")));
        let count = |kind| self.changes.iter().filter(|change| change.kind == kind).count();
        for (kind, count) in [Kind::Changed, Kind::Moved].map(|kind| (kind, count(kind))) {
            parts.extend((count > 0).then(|| format!("{count} {}", kind.name())));
        }
        if parts.is_empty() {
            let others = [Kind::Added, Kind::Removed].into_iter().filter(|&kind| count(kind) > 0);
            parts.extend(others.map(|kind| format!("{} {}", count(kind), kind.name())));
        }
        parts.join(", ") + if self.extent == Extent::Loop { " in a loop" } else { "" }
    }
}

impl Step {
    /// A comparison that is no part of a log.
    pub fn between(old: Option<String>, new: Option<String>, outcome: Outcome) -> Self {
        Self { old, new, pass: None, line: 0, outcome }
    }

    pub fn sections(&self) -> &[Section] {
        match &self.outcome {
            Outcome::Compared(changes) => &changes.sections,
            _ => &[],
        }
    }

    pub fn differs(&self) -> bool {
        match self.outcome {
            // A file that one folder lacks is a difference. The first dump of a log is none.
            Outcome::NothingToCompare => self.pass.is_none(),
            _ => !self.sections().is_empty(),
        }
    }

    pub fn verdict(&self) -> &'static str {
        match &self.outcome {
            _ if self.differs() => "changed",
            Outcome::Compared(changes) if changes.is_renumbered => "only renumbered",
            Outcome::Unfinished => "incomplete",
            Outcome::Unplaced => "not shown by the log",
            _ => "no change",
        }
    }
}

impl From<sidepass_diff::Diff> for Changes {
    fn from(diff: sidepass_diff::Diff) -> Self {
        Self { sections: diff.sections.into_iter().map(section).collect(), is_renumbered: false }
    }
}

fn section(section: sidepass_diff::Section) -> Section {
    let names = [section.old_name.as_deref(), section.new_name.as_deref()];
    let title = match names {
        [Some(old), Some(new)] if old == new => old.into(),
        [Some(old), Some(new)] => format!("{old}, renamed to {new}"),
        [Some(old), None] => format!("{old}, removed"),
        [None, new] => format!("{}, added", new.unwrap_or_default()),
    };
    Section {
        title,
        function: names[1].or(names[0]).unwrap_or_default().into(),
        changes: section.changes.into_iter().map(|each| change(each, names)).collect(),
        tally: section.tally,
        ..Section::default()
    }
}

fn change(change: sidepass_diff::Change, symbols: [Option<&str>; 2]) -> Change {
    use sidepass_diff::{ChangeKind, Line};
    let kind = match change.kind {
        ChangeKind::Added => Kind::Added,
        ChangeKind::Removed => Kind::Removed,
        ChangeKind::Moved => Kind::Moved,
        _ => Kind::Changed,
    };
    let line_json = |line: &Line| json!({"line": line.line, "text": line.text});
    let sides_json = |it: &sidepass_diff::Change| json!({"old": it.old.as_ref().map(line_json), "new": it.new.as_ref().map(line_json)});
    let mut json = sides_json(&change);
    (json["kind"], json["old_symbol"], json["new_symbol"]) =
        (kind.name().into(), symbols[0].into(), symbols[1].into());
    for (key, list) in [("causes", &change.causes), ("uses", &change.uses)] {
        if !list.is_empty() {
            json[key] = list.iter().map(sides_json).collect();
        }
    }
    let mut details = Vec::new();
    if let Some(element) = change.element {
        details.push(format!("first difference at {element}"));
        json["element"] = element.into();
    }
    if !change.uses.is_empty() {
        details.push(format!("{} uses differ only in this", change.uses.len()));
    }
    let uses = |pick: fn(&sidepass_diff::Change) -> &Option<Line>| {
        change.uses.iter().filter_map(|it| pick(it).as_ref()?.op).collect()
    };
    let side = |Line { op, line, text, depth, marks, .. }, shown_on| Side {
        op,
        shown_on,
        line,
        text,
        depth,
        marks,
    };
    Change {
        kind,
        old: change.old.map(|line| side(line, uses(|it| &it.old))),
        new: change.new.map(|line| side(line, uses(|it| &it.new))),
        heading: None,
        details,
        around: change.around,
        causes: change.causes.into_iter().map(|cause| self::change(cause, symbols)).collect(),
        likeness: None,
        json,
    }
}
