//! What came of running tests under passes. A pass that edits nothing passes every test, so
//! the edits are counted too.

use std::collections::BTreeMap;
use std::fmt;
use std::iter::Sum;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::{Remark, read_remarks};

/// How a program's own tests went. A failure that only the passes bring is an error instead.
pub enum Trial {
    /// They pass, after these edits.
    Passed(Edits),
    /// They fail without sidepass too, for this reason, and so show nothing.
    FailsAnyway(String),
}

impl Trial {
    /// The edits, if the tests passed.
    pub fn edits(&self) -> Option<&Edits> {
        match self {
            Trial::Passed(edits) => Some(edits),
            Trial::FailsAnyway(_) => None,
        }
    }
}

/// The number of `applied` remarks of each pass.
#[derive(Clone, Debug, Default)]
pub struct Edits(BTreeMap<String, usize>);

impl Edits {
    /// Counts them in a file of remarks.
    pub fn in_file(path: &Path) -> Result<Edits> {
        Ok(Edits::among(&read_remarks(path)?))
    }

    /// Counts them in a list.
    pub fn among(remarks: &[Remark]) -> Edits {
        let mut edits = Edits::default();
        for remark in remarks.iter().filter(|remark| remark.kind == "applied") {
            *edits.0.entry(remark.pass.clone()).or_default() += 1;
        }
        edits
    }

    /// Fails if there is none.
    pub fn require_some(&self) -> Result<()> {
        ensure!(!self.0.is_empty(), "no pass made an edit, so the run shows nothing");
        Ok(())
    }
}

impl<'a> Sum<&'a Edits> for Edits {
    fn sum<I: Iterator<Item = &'a Edits>>(all: I) -> Edits {
        let mut total = Edits::default();
        for (pass, count) in all.flat_map(|edits| &edits.0) {
            *total.0.entry(pass.clone()).or_default() += count;
        }
        total
    }
}

impl fmt::Display for Edits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("no edit");
        }
        let each: Vec<String> = self.0.iter().map(|(pass, n)| format!("{pass} {n}")).collect();
        write!(f, "{} edits ({})", self.0.values().sum::<usize>(), each.join(", "))
    }
}
