//! The result of a comparison.

use std::fmt;

use serde::Serialize;
use serde_json::Value as Json;
use sidepass_ir::Op;

/// What a comparison looks at.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DiffOptions {
    /// Compare source files, lines and backtraces too.
    pub locations: bool,
    /// The keys and named attributes that are not compared.
    pub ignored_keys: Vec<String>,
}

impl DiffOptions {
    pub(super) fn ignores_key(&self, key: &str) -> bool {
        let is_location = matches!(key, "file" | "line" | "backtrace" | "filename" | "lineno");
        is_location && !self.locations || self.ignores_attribute(key)
    }

    /// A named attribute is never a location, whatever its name.
    pub(super) fn ignores_attribute(&self, name: &str) -> bool {
        self.ignored_keys.iter().any(|ignored| ignored == name)
    }
}

/// What differs between two programs.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The differences, function by function. With none, the programs are the same.
    pub changes: Vec<Change>,
    /// Whether something that is in both has another magic. That is no difference.
    pub renumbered: bool,
    /// Whether ops are in another order. That is a difference in a scheduled graph only.
    pub reordered: bool,
}

impl Diff {
    /// Adds the result of another comparison.
    #[doc(hidden)]
    pub fn merge(&mut self, other: Diff) {
        self.changes.extend(other.changes);
        self.renumbered |= other.renumbered;
        self.reordered |= other.reordered;
    }
}

/// What happened to an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It is only in the new program.
    Added,
    /// It is only in the old program.
    Removed,
    /// Some of its keys differ.
    Changed,
    /// An op of a scheduled graph stands elsewhere.
    Moved,
}

/// One difference.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What happened.
    pub kind: ChangeKind,
    /// The function that it happened in; empty for the program's own keys.
    pub function: String,
    /// `program`, `function`, `op`, `tensor` or `raw tensor`.
    pub entity: &'static str,
    /// The entity in the old program.
    pub old: Option<Subject>,
    /// The entity in the new program.
    pub new: Option<Subject>,
    /// The values that differ.
    pub fields: Vec<FieldChange>,
}

/// The entity of a [`Change`], on one side.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Subject {
    /// Its op in the IR.
    #[serde(skip)]
    pub op: Op,
    /// Its magic.
    pub magic: i64,
    /// An op's opcode and operands, or a tensor's type and shape.
    pub summary: String,
}

/// One value that differs, as the MLIR text has it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FieldChange {
    /// The key, and the path inside its value.
    pub path: String,
    /// The old value, if there was one.
    pub old: Option<Json>,
    /// The new value, if there is one.
    pub new: Option<Json>,
}

impl fmt::Display for ChangeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            ChangeKind::Added => "added",
            ChangeKind::Removed => "removed",
            ChangeKind::Changed => "changed",
            ChangeKind::Moved => "moved",
        })
    }
}

impl fmt::Display for FieldChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [old, new] =
            [&self.old, &self.new].map(|v| v.as_ref().map_or("none".into(), Json::to_string));
        write!(f, "{}: {old} -> {new}", self.path)
    }
}

/// One line that names the entity, without the kind and the fields.
impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.entity)?;
        let Some(subject) =
            self.new.as_ref().or(self.old.as_ref()).filter(|s| !s.summary.is_empty())
        else {
            return Ok(());
        };
        write!(f, " {}", subject.magic)?;
        if let Some(old) = self.old.as_ref().filter(|old| old.magic != subject.magic) {
            write!(f, " (was {})", old.magic)?;
        }
        write!(f, ": {}", subject.summary)
    }
}
