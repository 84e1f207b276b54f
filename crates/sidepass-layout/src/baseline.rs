//! The size of each struct at some moment, against which later builds are checked.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::facts::{Program, Record};
use crate::read_toml;

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 16 << 20;

/// The sizes of a program's own structs. It holds no path, so it can be kept with the source.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    format: u32,
    /// By the name of the file, and then of the struct.
    #[serde(default)]
    sizes: BTreeMap<String, BTreeMap<String, u64>>,
}

/// The named structs of a program, each with the name of its file.
fn named_structs(program: &Program) -> impl Iterator<Item = (&str, &Record)> {
    let records = program.units.iter().flat_map(|unit| &unit.records);
    let own = records.filter(|record| !record.is_union && !record.name.is_empty());
    own.map(|record| (record.site.file.rsplit('/').next().unwrap_or_default(), record))
}

impl Baseline {
    /// The sizes that the facts show. Of namesakes in files of one name, it keeps the largest.
    pub fn of(program: &Program) -> Baseline {
        let mut sizes: BTreeMap<String, BTreeMap<String, u64>> = BTreeMap::new();
        for (file, record) in named_structs(program) {
            let size =
                sizes.entry(file.into()).or_default().entry(record.name.clone()).or_default();
            *size = record.size.max(*size);
        }
        Baseline { format: FORMAT, sizes }
    }

    /// Reads a baseline that was saved.
    pub fn read(path: &Path) -> Result<Baseline> {
        read_toml(path, FORMAT, MAX_BYTES)
            .with_context(|| format!("cannot use the baseline {}", path.display()))
    }

    /// A struct that has moved to another file is still known by its name.
    fn limit(&self, file: &str, name: &str) -> Option<u64> {
        let anywhere = || self.sizes.values().filter_map(|sizes| sizes.get(name)).max();
        self.sizes.get(file).and_then(|sizes| sizes.get(name)).or_else(anywhere).copied()
    }

    /// A line for each struct that is now larger.
    pub fn grown(&self, program: &Program) -> Vec<String> {
        let lines = named_structs(program).filter_map(|(file, Record { name, site, size, .. })| {
            let limit = self.limit(file, name).filter(|limit| limit < size)?;
            Some((site, format!("{site}: struct {name} has grown from {limit} to {size} bytes")))
        });
        lines.collect::<BTreeMap<_, _>>().into_values().collect()
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = toml::to_string(self).map_err(|_| fmt::Error)?;
        write!(f, "# The most bytes that `sidepass layout check` allows each struct.\n{text}")
    }
}
