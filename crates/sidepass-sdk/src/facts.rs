//! Facts across units: a pass writes what it learnt about each unit in one build, with
//! [`Context::write_facts`](crate::Context::write_facts), and reads them all in the next.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::Result;
use crate::files::{unit_stem, write_atomically};

const FORMAT: u64 = 1;

/// What one pass wrote about one unit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct UnitFacts {
    /// The absolute path of the unit's main source file.
    pub source: String,
    /// The facts.
    pub facts: Value,
}

pub(crate) fn write(folder: &Path, pass: &str, source: &str, facts: Value) -> Result<()> {
    let absolute = std::path::absolute(source)?;
    let file = json!({"format": FORMAT, "pass": pass, "source": absolute.to_string_lossy(), "facts": facts});
    let path = folder.join(format!("{}.{pass}.json", unit_stem(source)));
    write_atomically(&path, format!("{file:#}\n").as_bytes())
}

/// Reads what the pass of this name wrote into a folder, sorted by source file.
pub fn read(folder: &Path, pass: &str) -> Result<Vec<UnitFacts>> {
    let blame = |path: &Path, error: &dyn std::fmt::Display| format!("{}: {error}", path.display());
    let mut units = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| blame(folder, &error))? {
        let path = entry?.path();
        if path.to_string_lossy().ends_with(&format!(".{pass}.json")) {
            units.push(read_file(&path).map_err(|error| blame(&path, &error))?);
        }
    }
    units.sort_by(|a, b| a.source.cmp(&b.source));
    Ok(units)
}

fn read_file(path: &Path) -> Result<UnitFacts> {
    let text = fs::read_to_string(path)?;
    let mut file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
    let Some(source) = file["source"].as_str().filter(|_| file["format"] == FORMAT) else {
        return Err(format!("not a file of facts in format {FORMAT}").into());
    };
    Ok(UnitFacts { source: source.into(), facts: file["facts"].take() })
}
