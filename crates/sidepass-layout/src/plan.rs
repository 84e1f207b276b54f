//! The plan: a TOML file that people read and edit, and that the second build follows.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::facts::{Initializer, RecordId, Site};
use crate::order::{Fields, Order, Piece, Pins};
use crate::{digest, read_toml};

/// A plan of format 1 holds orders that an earlier analysis chose, and no pins.
pub(crate) const FORMAT: u32 = 2;

/// A plan for a program of a million lines takes a few megabytes.
const MAX_BYTES: u64 = 64 << 20;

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
    /// For tests: the least number of unused bytes before each field, as declared.
    pub gaps: Option<Vec<u32>>,
    /// What must stay as it is, and why.
    pub keeps: Option<Vec<String>>,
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
    /// The folder that it was planned from.
    pub facts: Option<PathBuf>,
    #[serde(default)]
    pub allocators: Vec<String>,
    /// The public symbols that only the planned units were taken to use.
    #[serde(default)]
    pub closed: Vec<String>,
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
    /// It defines `main`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub main: bool,
    /// The structs that it has and no unit before it, so that each gets one remark.
    pub introduces: Option<BTreeSet<RecordId>>,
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
    pub pins: Option<Pins>,
}

/// A field, or another object that an initialiser's braces are for.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub name: String,
    pub record: Option<RecordId>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bounds: Vec<u64>,
    #[serde(default)]
    pub size: u64,
    #[serde(default)]
    pub align: u64,
    pub bits: Option<u32>,
}

impl Shape {
    pub fn fields(&self, pins: Pins) -> Fields {
        let piece = |part: &Part| Piece {
            size: part.size,
            align: part.align,
            bit_width: part.bits,
            heat: 0,
        };
        Fields::new(self.parts.iter().map(piece).collect(), pins)
    }

    /// The smallest order, whether or not that is safe.
    pub fn unproved_order(&self) -> Order {
        let last = self.parts.last().is_some_and(|last| !last.bounds.is_empty());
        let fields = self.fields(Pins { last, ..Pins::default() });
        fields.best_order(false).unwrap_or_else(|| fields.declared())
    }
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
            let plan: Plan = read_toml(path, FORMAT, MAX_BYTES)?;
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
            plan.sizes()?;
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
    pub(crate) fn orders(&self) -> BTreeMap<&RecordId, Order> {
        let pinned = self.pinned();
        let free = self.structs.iter().filter(|entry| !pinned.contains(&entry.id));
        let order = |entry: &Entry| {
            entry.positions().ok()?.filter(|order| !order.is_sorted() || entry.gaps.is_some())
        };
        free.filter_map(|entry| Some((&entry.id, order(entry)?))).collect()
    }

    /// The size that each struct will have, if the plan says enough to tell. It fails if a pin is
    /// broken.
    pub(crate) fn sizes(&self) -> Result<BTreeMap<&RecordId, u64>> {
        let (orders, mut sizes) = (self.orders(), BTreeMap::new());
        let entries: BTreeMap<_, _> = self.structs.iter().map(|entry| (&entry.id, entry)).collect();
        // A struct's shape comes after the shapes of those that it contains.
        for shape in &self.program.shapes {
            let Some(entry) = entries.get(&shape.id) else { continue };
            let Some(pins) = shape.pins.clone() else {
                let is_forced = self.format > 1 && orders.contains_key(&shape.id);
                ensure!(!is_forced, "{}: it has an order, but it was refused", entry.title());
                continue;
            };
            ensure!(
                entry.fields.len() == shape.parts.len(),
                "{}: its fields are damaged; plan again",
                entry.title()
            );
            let mut fields = shape.fields(pins);
            for (piece, part) in fields.pieces.iter_mut().zip(&shape.parts) {
                let inner = part.record.as_ref().and_then(|id| entries.get(id).zip(sizes.get(id)));
                piece.size =
                    inner.map_or(piece.size, |(inner, &new)| resized(piece.size, inner.size, new));
            }
            let order = orders.get(&shape.id).cloned();
            fields.gaps = order.as_ref().and(entry.gaps.clone()).unwrap_or_default();
            let order = order.unwrap_or_else(|| fields.declared());
            if let Some((field, rule)) = fields.fault(&order) {
                let why = entry.keeps.iter().flatten().map(|line| format!("; {line}"));
                bail!(
                    "{}: '{}' must {rule}{}",
                    entry.title(),
                    entry.fields[field],
                    String::from_iter(why)
                );
            }
            sizes.insert(&shape.id, fields.size(&order));
        }
        Ok(sizes)
    }

    /// The same for any two plans whose objects can be linked together.
    pub(crate) fn fingerprint(&self) -> String {
        let gaps = Vec::from_iter(self.structs.iter().filter_map(|entry| entry.gaps.as_ref()));
        let orders = Vec::from_iter(self.orders());
        if gaps.is_empty() { digest(&orders) } else { digest(&(orders, gaps)) }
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

/// The size of an array of structs, or of one, when that struct's size changes.
pub fn resized(bytes: u64, old: u64, new: u64) -> u64 {
    bytes.checked_div(old).map_or(bytes, |count| count.saturating_mul(new))
}

/// Writes a table with its keys in the order given, and each element of a long list on a line.
fn write_table(f: &mut fmt::Formatter, table: &impl Serialize, keys: &[&str]) -> fmt::Result {
    let table = toml::Table::try_from(table).map_err(|_| fmt::Error)?;
    for (key, value) in keys.iter().filter_map(|&key| Some((key, table.get(key)?))) {
        match value
            .as_array()
            .filter(|_| !matches!(key, "fields" | "order" | "gaps" | "allocators"))
        {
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
                "gaps",
                "keeps",
                "must_be_last",
                "refused",
                "keep_order",
                "pin",
            ];
            write_table(f, entry, &keys)?;
        }
        writeln!(f, "\n# The rest is for sidepass.\n[program]")?;
        write_table(
            f,
            &self.program,
            &["facts", "allocators", "closed", "units", "shapes", "initializers"],
        )
    }
}
