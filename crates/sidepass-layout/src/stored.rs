//! Reads the facts that compiles have stored, in either format.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use sidepass_sdk::json;

use crate::facts::{Program, Unit};
use crate::first_facts;

/// The passes that store facts.
pub const FACTS_PASS: &str = "struct-facts";
pub const REORDER_PASS: &str = "struct-reorder";

impl Program {
    /// Reads what `struct-facts` wrote into a folder.
    pub fn read(folder: &Path) -> Result<Program> {
        let units = read_units(folder, FACTS_PASS)?;
        ensure!(
            !units.is_empty(),
            "{0} holds no facts; compile with `-p struct-facts:dir={0}` first",
            folder.display()
        );
        Ok(Program { units, allocators: Vec::new(), folder: folder.canonicalize().ok() })
    }
}

/// Reads the units that a pass wrote into a folder.
pub fn read_units(folder: &Path, pass: &str) -> Result<Vec<Unit>> {
    let files = sidepass_sdk::facts::read(folder, pass).map_err(|error| anyhow!(error))?;
    let parse = |file: sidepass_sdk::facts::UnitFacts| {
        let unit = match file.facts["format"].as_u64() {
            None => first_facts::read(file.facts),
            Some(_) => json::from_value(file.facts).ok().filter(Unit::is_whole),
        };
        unit.with_context(|| {
            format!(
                "the facts of {} are damaged, or from another sidepass; compile it again",
                file.source
            )
        })
    };
    files.into_iter().map(parse).collect()
}
