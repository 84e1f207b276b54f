//! Makes a plan from the facts of a program.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::facts::{Cause, Member, Program, Record, RecordId};
use crate::order::{Fields, Piece};
use crate::plan::{Entry, FORMAT, Outline, Part, Plan, PlannedUnit, Shape, resized};
use crate::profile::Counts;
use crate::solve::{Linkage, Records, Verdict, solve};
use crate::{Profile, first_facts};

/// What a plan follows, besides the facts.
#[derive(Clone, Copy, Default)]
pub struct Wishes<'a> {
    /// Its pins and kept orders carry over.
    pub earlier: Option<&'a Plan>,
    /// Its counts say which fields are hot, in place of a guess from the loops around them.
    pub profile: Option<&'a Profile>,
    /// For tests: a seed, from which each accepted struct gets any legal order, with gaps.
    pub shuffle: Option<u64>,
}

impl Plan {
    /// Decides on each struct, and gives warnings.
    pub fn new(program: &Program, wishes: Wishes) -> (Plan, Vec<String>) {
        let (records, linkage) = (Records::of(program), Linkage::of(program));
        let old_units = program.units.iter().filter(|unit| unit.first_format.is_some());
        let mut warnings = Vec::from_iter(old_units.take(1).map(|unit| {
            format!(
                "the facts of {} are from an earlier sidepass, and prove little; compile it again",
                unit.source
            )
        }));
        let verdicts = match warnings.is_empty() {
            true => solve(program, &records, &linkage),
            false => first_facts::solve(program, &records),
        };
        warnings.extend(wishes.profile.and_then(|profile| profile.staleness(program)));
        let edited = wishes.earlier.iter().flat_map(|plan| &plan.structs);
        let edited =
            edited.filter(|entry| entry.pin == Some(true) || entry.keep_order == Some(true));
        let mut planner = Planner {
            records: &records,
            verdicts,
            wishes,
            edited: edited.collect(),
            entries: Vec::new(),
        };
        planner.decide_all();
        warnings.extend(planner.lost_edits());
        let outline = planner.outline(program, &linkage);
        let mut structs: Vec<Entry> = planner.entries.into_iter().flatten().collect();
        structs.sort_by_cached_key(|entry| {
            (entry.order.is_none(), entry.refused.is_some(), entry.at.clone())
        });
        (Plan { format: FORMAT, structs, program: outline }, warnings)
    }
}

struct Planner<'a> {
    records: &'a Records<'a>,
    verdicts: Vec<Verdict>,
    wishes: Wishes<'a>,
    edited: Vec<&'a Entry>,
    /// For each record so far. A union has none.
    entries: Vec<Option<Entry>>,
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
            let mut same = self
                .entries
                .iter()
                .flatten()
                .filter(|new| is_about(old, &new.id, &new.name, &new.at.file));
            same.any(|new| new.pin == Some(true) || new.keep_order == Some(true))
        };
        let lost = self.edited.iter().filter(|old| !has_survived(old));
        let why = "it is gone, refused, has other fields, or would move one that must stay";
        lost.map(|old| format!("your choice for {} is dropped: {why}", old.title())).collect()
    }

    /// Marks all that the marked records contain.
    fn spread(&self, marked: &mut [bool]) {
        for outer in (0..marked.len()).rev() {
            let is_marked = marked[outer];
            self.records.inner[outer]
                .iter()
                .flatten()
                .for_each(|&inner| marked[inner as usize] |= is_marked);
        }
    }

    fn decide_all(&mut self) {
        let views = &self.records.views;
        let is_pinned = |views: &Vec<&Record>| {
            self.edit_of(views[0]).is_some_and(|entry| entry.pin == Some(true))
        };
        let mut is_held: Vec<bool> = views.iter().map(is_pinned).collect();
        for (number, record) in views.iter().map(|views| views[0]).enumerate() {
            let fields =
                Fields::new(record.members.iter().map(Piece::from).collect(), Default::default());
            let verdict = &mut self.verdicts[number];
            if verdict.refused.is_empty()
                && !record.is_union
                && fields.before.last() != Some(&record.size)
            {
                let reason =
                    Cause::NotUnderstood.because("the compiler lays it out by other rules");
                verdict.refused.push((reason.to_string(), record.site.clone()));
                is_held[number] = true;
            }
        }
        let mut rng = Rng::with_seed(self.wishes.shuffle.unwrap_or(0));
        self.spread(&mut is_held);
        while self.entries.len() < views.len() {
            let number = self.entries.len();
            match self.decide(number, is_held[number], &mut rng) {
                Ok(entry) => self.entries.push(entry),
                // The structs in it have shrunk, and no order keeps its fields aligned.
                Err(()) => {
                    is_held[number] = true;
                    self.spread(&mut is_held);
                    self.entries.clear();
                }
            }
        }
    }

    /// A struct's fields, with the sizes that the structs in them have been given.
    fn fields(&self, number: usize) -> Fields {
        let views = &self.records.views[number];
        let mut fields = Fields::new(
            views[0].members.iter().map(Piece::from).collect(),
            self.verdicts[number].pins.clone(),
        );
        for (position, (piece, inner)) in
            fields.pieces.iter_mut().zip(&self.records.inner[number]).enumerate()
        {
            if let Some(inner) = inner.and_then(|inner| self.entries[inner as usize].as_ref()) {
                piece.size = resized(piece.size, inner.size, inner.new_size.unwrap_or(inner.size));
            }
            let guesses = views.iter().map(|view| view.members[position].heat);
            piece.heat = match self.counts(number) {
                Some(counts) => counts.heat(position),
                None => guesses.fold(0, u64::saturating_add),
            };
        }
        fields
    }

    fn counts(&self, number: usize) -> Option<&Counts> {
        self.wishes.profile?.structs.get(&self.records.views[number][0].id)
    }

    fn decide(&self, number: usize, is_held: bool, rng: &mut Rng) -> Result<Option<Entry>, ()> {
        let (record, verdict) = (self.records.views[number][0], &self.verdicts[number]);
        if record.is_union {
            return Ok(None);
        }
        let (mut fields, edit) = (self.fields(number), self.edit_of(record));
        let labels: Vec<String> =
            record.members.iter().map(|member| member.label.clone()).collect();
        let is_refused = !verdict.refused.is_empty();
        let keeps = verdict
            .kept
            .iter()
            .filter(|_| !is_refused)
            .map(|(what, site)| format!("{what}, at {site}"));
        let mut entry = Entry {
            name: self.records.name(number as u32).into(),
            id: record.id.clone(),
            at: record.site.clone(),
            size: record.size,
            new_size: None,
            must_be_last: labels.last().cloned().filter(|_| verdict.pins.last && !is_refused),
            fields: labels,
            order: edit
                .filter(|edit| edit.keep_order == Some(true))
                .and_then(|edit| edit.order.clone()),
            gaps: None,
            keeps: Some(Vec::from_iter(keeps)).filter(|keeps| !keeps.is_empty()),
            refused: is_refused.then(|| {
                verdict.refused.iter().map(|(why, site)| format!("{why}, at {site}")).collect()
            }),
            keep_order: None,
            pin: edit.and_then(|edit| edit.pin),
        };
        let chosen = entry.positions().ok().flatten().filter(|order| fields.fault(order).is_none());
        entry.keep_order = chosen.is_some().then_some(true);
        let order = match chosen.clone() {
            _ if is_refused || is_held => fields.declared(),
            Some(order) => order,
            None if self.wishes.shuffle.is_some() => fields.shuffle(rng).ok_or(())?,
            None => fields.best_order(self.counts(number).is_some()).ok_or(())?,
        };
        entry.gaps = Some(fields.gaps.clone()).filter(|gaps| gaps.iter().any(|gap| *gap > 0));
        let is_new = !order.is_sorted() || entry.gaps.is_some();
        let shown = chosen.or(is_new.then(|| order.clone()));
        entry.order =
            shown.map(|order| order.iter().map(|&field| entry.fields[field].clone()).collect());
        let has_shrunk =
            fields.pieces.iter().zip(&record.members).any(|(new, old)| new.size != old.size);
        entry.new_size = (is_new || has_shrunk).then(|| fields.size(&order));
        Ok(Some(entry))
    }

    fn outline(&self, program: &Program, linkage: &Linkage) -> Outline {
        let initializers = program.units.iter().flat_map(|unit| &unit.initializers);
        let (mains, mut seen) = (linkage.mains(), BTreeSet::new());
        let units = program.units.iter().enumerate().map(|(number, unit)| PlannedUnit {
            source: unit.source.clone(),
            facts: unit.seal.clone(),
            needs: linkage.needs(number),
            main: mains.contains(&number),
            introduces: Some(
                unit.records
                    .iter()
                    .map(|record| &record.id)
                    .filter(|id| seen.insert(*id))
                    .cloned()
                    .collect(),
            ),
        });
        Outline {
            facts: program.folder.clone(),
            allocators: program.allocators.clone(),
            closed: linkage.closed(),
            units: units.collect(),
            initializers: initializers.collect::<BTreeSet<_>>().into_iter().cloned().collect(),
            shapes: (0..self.entries.len()).map(|number| self.shape(number)).collect(),
        }
    }

    fn shape(&self, number: usize) -> Shape {
        let views = &self.records.views[number];
        let part = |member: &Member| Part {
            name: member.label.clone(),
            record: member.record.clone(),
            bounds: member.bounds.clone(),
            size: member.size,
            align: member.align,
            bits: member.bit_width,
        };
        let is_free = self.entries[number].as_ref().is_some_and(|entry| entry.refused.is_none());
        Shape {
            id: views[0].id.clone(),
            at: views
                .iter()
                .flat_map(|view| view.twins.iter().chain([&view.site]))
                .cloned()
                .collect(),
            union: views[0].is_union,
            parts: views[0].members.iter().map(part).collect(),
            pins: is_free.then(|| self.verdicts[number].pins.clone()),
        }
    }
}
