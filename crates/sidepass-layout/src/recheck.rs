//! Proves a plan's orders again, for units that are not as the plan has seen them.
//!
//! Each such unit leaves its facts in a folder, and then reads those of the others. So of two units
//! that are compiled at once, one sees both. Under a plan of format 1 every unit is such a one, and
//! the proof waits for the last of them, or for the link.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::facts::Unit;
use crate::plan::resized;
use crate::stored::{FACTS_PASS, REORDER_PASS, read_units};
use crate::{Plan, Program, Wishes, digest};

pub const PLAN_AGAIN: &str = "compile with `-p struct-facts` and plan again";

impl Plan {
    /// Whether its own facts prove its orders.
    pub fn is_proved(&self) -> bool {
        self.format > 1 && self.program.units.iter().all(|unit| !unit.facts.is_empty())
    }

    /// Where the facts of changed units go, for the plan at `path`.
    pub(crate) fn changes_folder(&self, path: &Path) -> PathBuf {
        let planned = digest(&Vec::from_iter(self.program.units.iter().map(|unit| &unit.facts)));
        match self.program.facts.as_ref().filter(|_| self.is_proved()) {
            Some(facts) => facts.join(format!("changed-{planned}")),
            None => PathBuf::from(format!("{}.facts", path.display())).join(planned),
        }
    }

    /// Gives each struct of a unit the size that it is declared with.
    pub(crate) fn restore_sizes(&self, unit: &mut Unit) {
        let declared = std::collections::BTreeMap::from_iter(
            self.structs.iter().map(|entry| (&entry.id, entry.size)),
        );
        for record in &mut unit.records {
            record.size = declared.get(&record.id).copied().unwrap_or(record.size);
            for member in &mut record.members {
                if let Some(&size) = member.record.as_ref().and_then(|id| declared.get(id)) {
                    (member.size, member.stride) =
                        (resized(member.size, member.stride, size), size);
                }
            }
        }
    }

    /// The program as it is now, as far as there are facts of it.
    pub(crate) fn current_program(&self, path: &Path) -> Result<Program> {
        let folder = self.changes_folder(path);
        let mut units =
            if folder.is_dir() { read_units(&folder, REORDER_PASS)? } else { Vec::new() };
        if let Some(facts) =
            self.program.facts.as_ref().filter(|facts| self.is_proved() && facts.is_dir())
        {
            let is_planned = |unit: &Unit| {
                self.program
                    .units
                    .iter()
                    .any(|planned| planned.facts == unit.seal && planned.source == unit.source)
            };
            let unchanged = read_units(facts, FACTS_PASS)?.into_iter().filter(is_planned);
            units.extend(Vec::from_iter(
                unchanged.filter(|old| units.iter().all(|new| new.source != old.source)),
            ));
        }
        units.sort_by(|a, b| a.source.cmp(&b.source));
        Ok(Program { units, allocators: self.program.allocators.clone(), folder: None })
    }

    /// Fails unless the program proves each order. Gives the symbols that it takes to be closed.
    pub(crate) fn prove(&self, program: &Program) -> Result<Vec<String>> {
        let (mut fresh, orders) = (Plan::new(program, Wishes::default()).0, self.orders());
        for entry in &mut fresh.structs {
            let planned = self
                .structs
                .iter()
                .find(|planned| planned.id == entry.id && orders.contains_key(&entry.id));
            (entry.order, entry.gaps) = planned
                .map(|planned| (planned.order.clone(), planned.gaps.clone()))
                .unwrap_or_default();
            entry.positions().with_context(|| entry.title())?;
        }
        fresh.sizes()?;
        Ok(fresh.program.closed)
    }

    /// Comes when a unit has changed the folder of changes.
    pub(crate) fn recheck(&self, path: &Path) -> Result<()> {
        let program = self.current_program(path)?;
        if program.units.len() < self.program.units.len() {
            ensure!(
                !self.is_proved(),
                "the code has changed, and the facts that the plan was made from are gone"
            );
            return Ok(());
        }
        let seals = Vec::from_iter(program.units.iter().map(|unit| &unit.seal));
        let stamp = self
            .changes_folder(path)
            .join(format!("proved-{}", digest(&(seals, self.fingerprint()))));
        if !stamp.exists() {
            self.prove(&program)?;
            fs::write(stamp, "")?;
        }
        Ok(())
    }
}
