//! What programs that were built with `struct-profile` have counted: one line of JSON for each run.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use sidepass_sdk::json;

use crate::facts::{Program, RecordId};
use crate::read_text;

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 256 << 20;

/// For each field: its reads, its writes, and how often its address is taken.
pub const COUNTERS: usize = 3;

/// The uses of all runs together, and the objects of the run with the highest peak.
#[derive(Default, Deserialize)]
pub struct Profile {
    /// The most bytes that were allocated at once.
    pub(crate) peak: u64,
    pub(crate) structs: BTreeMap<RecordId, Counts>,
}

#[derive(Default, Deserialize)]
pub struct Counts {
    /// The objects at the peak that each had a block of just their size.
    pub alone: u64,
    pub others: u64,
    uses: Vec<u64>,
}

impl Counts {
    pub fn of_field(&self, field: usize) -> [u64; COUNTERS] {
        std::array::from_fn(|counter| self.uses.get(COUNTERS * field + counter).map_or(0, |n| *n))
    }

    pub fn heat(&self, field: usize) -> u64 {
        self.of_field(field).into_iter().fold(0, u64::saturating_add)
    }
}

impl Profile {
    /// Reads the file that the runs have written.
    pub fn read(path: &Path) -> Result<Profile> {
        let read = || -> Result<Profile> {
            let (text, mut all) = (read_text(path, MAX_BYTES)?, Profile::default());
            let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
            for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
                all.add(parse(line).with_context(|| format!("line {number}"))?);
            }
            ensure!(!all.structs.is_empty(), "it holds no counts");
            Ok(all)
        };
        read().with_context(|| format!("cannot use the profile {}", path.display()))
    }

    fn add(&mut self, run: Profile) {
        let is_higher = run.peak >= self.peak;
        if is_higher {
            self.peak = run.peak;
            self.structs.values_mut().for_each(|counts| (counts.alone, counts.others) = (0, 0));
        }
        for (id, new) in run.structs {
            let counts = self.structs.entry(id).or_default();
            if is_higher {
                (counts.alone, counts.others) = (new.alone, new.others);
            }
            counts.uses.resize(counts.uses.len().max(new.uses.len()), 0);
            for (sum, more) in counts.uses.iter_mut().zip(new.uses) {
                *sum = sum.saturating_add(more);
            }
        }
    }

    /// A warning, if it counts structs that the program does not have.
    pub(crate) fn staleness(&self, program: &Program) -> Option<String> {
        let mut stale = Vec::from_iter(self.structs.keys());
        for unit in &program.units {
            stale.retain(|id| unit.records.iter().all(|record| record.id != **id));
        }
        let tags = stale.iter().map(|id| Some(id.tag()).filter(|tag| !tag.is_empty()));
        let names = Vec::from_iter(tags.map(|tag| tag.unwrap_or("an unnamed one")));
        (!names.is_empty()).then(|| {
            format!(
                "the profile counts structs that are gone or have changed: {}",
                names.join(", ")
            )
        })
    }
}

fn parse(line: &str) -> Result<Profile> {
    let run: json::Value = json::from_str(line).ok().context("struct-profile did not write it")?;
    match run["format"].as_u64() {
        Some(found) if found == u64::from(FORMAT) => Ok(json::from_value(run)?),
        Some(found) => bail!("it has format {found}, and this sidepass reads format {FORMAT}"),
        None => bail!("struct-profile did not write it"),
    }
}
