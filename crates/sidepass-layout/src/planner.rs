//! Makes a plan from the facts of a program.

use std::collections::{BTreeMap, BTreeSet};

use crate::facts::{Member, Program, Reason, Record, RecordId};
use crate::order::{Fields, Piece};
use crate::plan::{Entry, FORMAT, Outline, Part, Plan, PlannedUnit, Shape};
use crate::solve::{Linkage, Records, Refused, solve};

impl Plan {
    /// Decides on each struct. The pins and kept orders of an earlier plan carry over, and a
    /// warning is returned for each that cannot.
    pub fn new(program: &Program, earlier: Option<&Plan>) -> (Plan, Vec<String>) {
        let (records, linkage) = (Records::of(program), Linkage::of(program));
        let edited = earlier
            .iter()
            .flat_map(|plan| &plan.structs)
            .filter(|entry| entry.pin == Some(true) || entry.keep_order == Some(true));
        let mut planner = Planner {
            refused: solve(program, &records, &linkage),
            records: &records,
            edited: edited.collect(),
            pinned: BTreeSet::new(),
            entries: BTreeMap::new(),
        };
        for record in records.0.values().map(|views| views[0]) {
            if planner.edit_of(record).is_some_and(|entry| entry.pin == Some(true)) {
                planner.pinned.extend(planner.with_contents([&record.id]));
            }
        }
        records.0.keys().for_each(|id| planner.decide(id));
        let (outline, warnings) = (planner.outline(program, &linkage), planner.lost_edits());
        // The compiler's own structs have no place.
        let mut structs: Vec<Entry> =
            planner.entries.into_values().filter(|entry| !entry.at.file.is_empty()).collect();
        structs.sort_by_cached_key(|entry| {
            (entry.order.is_none(), entry.refused.is_some(), entry.at.clone())
        });
        (Plan { format: FORMAT, structs, program: outline }, warnings)
    }
}

struct Planner<'a> {
    records: &'a Records<'a>,
    refused: Refused,
    edited: Vec<&'a Entry>,
    pinned: BTreeSet<&'a RecordId>,
    entries: BTreeMap<&'a RecordId, Entry>,
}

/// A struct gets a new id when its fields change, and is then known by its name and file.
fn is_about(entry: &Entry, id: &RecordId, name: &str, file: &str) -> bool {
    entry.id == *id || (!name.is_empty() && entry.name == name && entry.at.file == file)
}

impl<'a> Planner<'a> {
    fn edit_of(&self, record: &Record) -> Option<&'a Entry> {
        self.edited
            .iter()
            .copied()
            .find(|entry| is_about(entry, &record.id, &record.name, &record.site.file))
    }

    fn lost_edits(&self) -> Vec<String> {
        let has_survived = |old: &Entry| {
            let mut same =
                self.entries.values().filter(|new| is_about(old, &new.id, &new.name, &new.at.file));
            same.any(|new| new.pin == Some(true) || new.keep_order == Some(true))
        };
        let lost = self.edited.iter().filter(|old| !has_survived(old));
        lost.map(|old| {
            format!(
                "your choice for {} is dropped: it is gone, refused, or has other fields",
                old.title()
            )
        })
        .collect()
    }

    fn contents(&self, id: &RecordId) -> impl Iterator<Item = &'a RecordId> + use<'a> {
        self.records
            .get(id)
            .into_iter()
            .flat_map(|record| &record.members)
            .filter_map(|member| member.ty.inline_record())
    }

    fn with_contents(&self, ids: impl IntoIterator<Item = &'a RecordId>) -> BTreeSet<&'a RecordId> {
        let (mut pending, mut found) = (Vec::from_iter(ids), BTreeSet::new());
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(self.contents(id));
            }
        }
        found
    }

    /// A struct's fields, with the sizes that the structs in them have been given.
    fn fields(&self, record: &Record) -> Fields {
        let piece = |(position, member): (usize, &Member)| {
            let inner = member.ty.inline_record().and_then(|id| self.entries.get(id));
            let size = inner
                .and_then(|inner| Some(member.size.checked_div(inner.size)? * inner.new_size?))
                .unwrap_or(member.size);
            let heat = self.records.0[&record.id]
                .iter()
                .filter_map(|view| view.members.get(position))
                .map(|member| member.heat)
                .sum();
            Piece { size, align: member.align, bit_width: member.bit_width, heat }
        };
        Fields {
            pieces: record.members.iter().enumerate().map(piece).collect(),
            last_stays: self.records.runs_on(&record.id),
        }
    }

    /// The text of a reason, with typedef names in place of the ids of structs that have no tag.
    fn with_names(&self, reason: &Reason) -> String {
        const UNTAGGED: &str = "struct #";
        let text = reason.to_string();
        let mut parts = text.split(UNTAGGED);
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| {
            let rest = part.trim_start_matches(|digit: char| digit.is_ascii_hexdigit());
            let id = RecordId(format!("#{}", &part[..part.len() - rest.len()]));
            match self.records.0.get(&id).into_iter().flatten().find(|view| !view.name.is_empty()) {
                Some(view) => text + &view.name + rest,
                None => text + UNTAGGED + part,
            }
        })
    }

    fn decide(&mut self, id: &'a RecordId) {
        let Some(record) = self
            .records
            .get(id)
            .filter(|record| !record.is_union && !self.entries.contains_key(id))
        else {
            return;
        };
        self.contents(id).for_each(|inner| self.decide(inner));
        let (fields, edit) = (self.fields(record), self.edit_of(record));
        let labels: Vec<String> =
            record.members.iter().map(|member| member.label.clone()).collect();
        let refused = self.refused.get(id).map(|reasons| {
            reasons
                .values()
                .map(|(reason, site)| format!("{}, at {site}", self.with_names(reason)))
                .collect()
        });
        let mut entry = Entry {
            name: self.records.0[id]
                .iter()
                .map(|view| &view.name)
                .max()
                .cloned()
                .unwrap_or_default(),
            id: id.clone(),
            at: record.site.clone(),
            size: record.size,
            new_size: None,
            must_be_last: labels.last().cloned().filter(|_| fields.last_stays && refused.is_none()),
            fields: labels,
            order: edit
                .filter(|edit| edit.keep_order == Some(true))
                .and_then(|edit| edit.order.clone()),
            refused,
            keep_order: None,
            pin: edit.and_then(|edit| edit.pin),
        };
        let chosen = entry.positions().ok().flatten();
        entry.keep_order = chosen.is_some().then_some(true);
        let is_free = entry.refused.is_none() && !self.pinned.contains(id);
        let order = chosen
            .clone()
            .unwrap_or_else(|| if is_free { fields.best_order() } else { fields.declared() });
        entry.order = (chosen.is_some() || !order.is_sorted())
            .then(|| order.iter().map(|&field| entry.fields[field].clone()).collect());
        let has_changed = (is_free && !order.is_sorted())
            || fields.pieces.iter().zip(&record.members).any(|(new, old)| new.size != old.size);
        entry.new_size = has_changed.then(|| fields.size(&order));
        self.entries.insert(id, entry);
    }

    fn outline(&self, program: &Program, linkage: &Linkage) -> Outline {
        let may_change =
            |id: &&RecordId| self.entries.get(id).is_some_and(|entry| entry.refused.is_none());
        let affected = self
            .records
            .0
            .keys()
            .copied()
            .filter(|id| self.with_contents([*id]).iter().any(may_change));
        let affected: BTreeSet<&RecordId> = affected.collect();
        let initializers = program
            .units
            .iter()
            .flat_map(|unit| &unit.initializers)
            .filter(|found| affected.contains(&found.record));
        let main = linkage.main_unit();
        let units = program.units.iter().enumerate().map(|(number, unit)| PlannedUnit {
            source: unit.source.clone(),
            facts: unit.digest(),
            needs: linkage.needs(number),
            main: main == Some(number),
        });
        Outline {
            units: units.collect(),
            initializers: initializers.collect::<BTreeSet<_>>().into_iter().cloned().collect(),
            shapes: self
                .with_contents(affected)
                .into_iter()
                .filter_map(|id| self.shape(id))
                .collect(),
        }
    }

    fn shape(&self, id: &RecordId) -> Option<Shape> {
        let record = self.records.get(id)?;
        let part = |member: &Member| Part {
            name: member.label.clone(),
            record: member.ty.inline_record().cloned(),
            bounds: member.bounds.clone(),
        };
        Some(Shape {
            id: id.clone(),
            at: self.records.0[id]
                .iter()
                .flat_map(|view| view.twins.iter().chain([&view.site]))
                .cloned()
                .collect(),
            union: record.is_union,
            parts: record.members.iter().map(part).collect(),
        })
    }
}
