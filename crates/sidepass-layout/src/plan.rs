//! The plan: a TOML file that people read and edit, and that the second build follows.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::facts::{Initializer, RecordId, Site};
use crate::{digest, read_toml};

pub(crate) const FORMAT: u32 = 1;

const HEADER: &str = "\
# How `-p struct-reorder` lays out each struct. You may edit a struct that is not refused:
#   order = [...]      sets the order of its fields, from the lowest offset up
#   keep_order = true  keeps your order when you plan again
#   pin = true         leaves it, and the structs that it contains, as declared
";

/// The order of each struct's fields, or the reasons why it must keep its own.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub(crate) format: u32,
    #[serde(default, rename = "struct")]
    pub(crate) structs: Vec<Entry>,
    pub(crate) program: Outline,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub name: String,
    pub id: RecordId,
    pub at: Site,
    pub size: u64,
    pub new_size: Option<u64>,
    /// As declared.
    pub fields: Vec<String>,
    pub order: Option<Vec<String>>,
    /// The field that may run on past the end of the struct.
    pub must_be_last: Option<String>,
    pub refused: Option<Vec<String>>,
    pub keep_order: Option<bool>,
    pub pin: Option<bool>,
}

/// What the second build and a patch need to know of the program.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outline {
    pub units: Vec<PlannedUnit>,
    pub shapes: Vec<Shape>,
    pub initializers: Vec<Initializer>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlannedUnit {
    pub source: String,
    /// The digest of its facts.
    pub facts: String,
    /// The positions of the units whose symbols it uses.
    pub needs: BTreeSet<usize>,
    /// It defines the only `main`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub main: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    pub id: RecordId,
    /// Each place that defines it.
    pub at: BTreeSet<Site>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub union: bool,
    pub parts: Vec<Part>,
}

/// An object, as far as an initialiser's braces are concerned.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub name: String,
    pub record: Option<RecordId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bounds: Vec<u64>,
}

impl Entry {
    pub fn title(&self) -> String {
        if self.name.is_empty() {
            "an unnamed struct".into()
        } else {
            format!("struct {}", self.name)
        }
    }

    /// The declared position of each field of its order.
    pub fn positions(&self) -> Result<Option<Vec<usize>>> {
        let Some(order) = &self.order else { return Ok(None) };
        if let Some(reason) = self.refused.iter().flatten().next() {
            bail!("it has an order, but it is refused for {reason}");
        }
        let mut unplaced: BTreeMap<&String, usize> = self.fields.iter().zip(0..).collect();
        let position = |name| {
            unplaced
                .remove(name)
                .with_context(|| format!("its order has '{name}' twice, or it has no such field"))
        };
        let positions = order.iter().map(position).collect::<Result<_>>()?;
        if let Some(name) = unplaced.keys().next() {
            bail!("its order lacks the field '{name}'");
        }
        if let Some(last) = &self.must_be_last {
            ensure!(
                order.last() == Some(last),
                "'{last}' must stay last, as it may run on past the end"
            );
        }
        Ok(Some(positions))
    }
}

impl Plan {
    /// Reads a plan, and checks what a user may have changed in it.
    pub fn read(path: &Path) -> Result<Plan> {
        let read = || -> Result<Plan> {
            let plan: Plan = read_toml(path, FORMAT)?;
            let mut ids = BTreeSet::new();
            for entry in &plan.structs {
                ensure!(ids.insert(&entry.id), "it lists {} twice", entry.title());
                entry.positions().with_context(|| entry.title())?;
            }
            let units = &plan.program.units;
            ensure!(
                units.iter().flat_map(|unit| &unit.needs).all(|&other| other < units.len()),
                "its list of units is damaged; plan again"
            );
            Ok(plan)
        };
        read().with_context(|| format!("cannot use the plan {}", path.display()))
    }

    pub(crate) fn shapes(&self) -> BTreeMap<&RecordId, &Shape> {
        self.program.shapes.iter().map(|shape| (&shape.id, shape)).collect()
    }

    /// The structs that are pinned, or are part of one that is.
    pub(crate) fn pinned(&self) -> BTreeSet<&RecordId> {
        let shapes = self.shapes();
        let mut pending: Vec<&RecordId> = self
            .structs
            .iter()
            .filter(|entry| entry.pin == Some(true))
            .map(|entry| &entry.id)
            .collect();
        let mut pinned = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if let (true, Some(shape)) = (pinned.insert(id), shapes.get(id)) {
                pending.extend(shape.parts.iter().filter_map(|part| part.record.as_ref()));
            }
        }
        pinned
    }

    /// The new order of each struct that gets one.
    pub(crate) fn orders(&self) -> BTreeMap<&RecordId, Vec<usize>> {
        let pinned = self.pinned();
        let free = self.structs.iter().filter(|entry| !pinned.contains(&entry.id));
        free.filter_map(|entry| Some((&entry.id, entry.positions().ok()??)))
            .filter(|(_, order)| !order.is_sorted())
            .collect()
    }

    /// The same for any two plans whose objects can be linked together.
    pub(crate) fn fingerprint(&self) -> String {
        digest(&Vec::from_iter(self.orders()))
    }

    /// One line that says what it does.
    pub fn summary(&self) -> String {
        let orders = self.orders();
        let reordered = self.structs.iter().filter(|entry| orders.contains_key(&entry.id));
        let saved: u64 = reordered
            .map(|entry| entry.size.saturating_sub(entry.new_size.unwrap_or(entry.size)))
            .sum();
        let refused = self.structs.iter().filter(|entry| entry.refused.is_some()).count();
        let kept = self.structs.len() - orders.len() - refused;
        format!(
            "{} reordered, {saved} bytes smaller in all; {kept} kept as declared; {refused} refused",
            orders.len()
        )
    }
}

/// Writes a table with its keys in the order given, and each element of a long list on a line.
fn write_table(f: &mut fmt::Formatter, table: &impl Serialize, keys: &[&str]) -> fmt::Result {
    let table = toml::Table::try_from(table).map_err(|_| fmt::Error)?;
    for (key, value) in keys.iter().filter_map(|&key| Some((key, table.get(key)?))) {
        match value.as_array().filter(|_| !matches!(key, "fields" | "order")) {
            Some(list) if !list.is_empty() => {
                writeln!(f, "{key} = [")?;
                list.iter().try_for_each(|element| writeln!(f, "    {element},"))?;
                writeln!(f, "]")?;
            }
            _ => writeln!(f, "{key} = {value}")?,
        }
    }
    Ok(())
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{HEADER}#\n# {}\nformat = {}", self.summary(), self.format)?;
        for entry in &self.structs {
            writeln!(f, "\n[[struct]]")?;
            let keys = [
                "name",
                "id",
                "at",
                "size",
                "new_size",
                "fields",
                "order",
                "must_be_last",
                "refused",
                "keep_order",
                "pin",
            ];
            write_table(f, entry, &keys)?;
        }
        writeln!(f, "\n# The rest is for sidepass.\n[program]")?;
        write_table(f, &self.program, &["units", "shapes", "initializers"])
    }
}
