//! Merges the facts of all units, and finds each way in which a struct's layout can be observed.

mod flows;
mod symbols;
mod wrappers;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::facts::*;
use flows::Flows;
pub use symbols::Linkage;

/// Each struct and union, as every unit that defines it sees it.
pub struct Records<'p>(pub BTreeMap<&'p RecordId, Vec<&'p Record>>);

impl<'p> Records<'p> {
    pub fn of(program: &'p Program) -> Self {
        let mut records: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for record in program.units.iter().flat_map(|unit| &unit.records) {
            records.entry(&record.id).or_default().push(record);
        }
        Self(records)
    }

    pub fn get(&self, id: &RecordId) -> Option<&'p Record> {
        Some(self.0.get(id)?[0])
    }

    /// Whether a struct ends in an array, which may be longer than it is declared. To keep such a
    /// field last never costs a byte.
    pub fn runs_on(&self, id: &RecordId) -> bool {
        let Some(record) = self.get(id) else { return false };
        let at_the_end = if record.is_union { record.members.len() } else { 1 };
        record.members.iter().rev().take(at_the_end).any(|last| {
            !last.bounds.is_empty() || last.ty.inline_record().is_some_and(|id| self.runs_on(id))
        })
    }

    /// The structs and unions that have a struct, or an array of it, as a member.
    fn holders(&self, id: &RecordId) -> impl Iterator<Item = &RecordId> {
        let holds = move |record: &&Record| {
            record.members.iter().any(|member| member.ty.inline_record() == Some(id))
        };
        self.0.values().map(|views| views[0]).filter(holds).map(|record| &record.id)
    }

    /// The struct itself or, for an incomplete one, all that have its tag.
    fn matching(&self, id: &RecordId) -> Vec<RecordId> {
        let from = self.0.range::<RecordId, _>(id..).map(|(found, _)| *found);
        from.take_while(|found| found.0.starts_with(&id.0)).cloned().collect()
    }

    /// The type of each member. A pointer may lead to a different struct in each unit.
    fn member_types(&self, id: &RecordId) -> BTreeSet<(usize, &'p Type)> {
        let views = self.0.get(id).into_iter().flatten();
        views
            .flat_map(|record| record.members.iter().map(|member| &member.ty).enumerate())
            .collect()
    }
}

/// For each refused struct, one reason for each cause.
pub type Refused = BTreeMap<RecordId, BTreeMap<Cause, (Reason, Site)>>;

pub fn solve<'p>(program: &'p Program, records: &Records<'p>, linkage: &Linkage<'p>) -> Refused {
    let flows = Flows::of(program);
    let mut solver = Solver {
        records,
        flows,
        refused: Refused::new(),
        pending: Default::default(),
        done: FxHashSet::default(),
        escaped: FxHashSet::default(),
    };
    for (refusal, site) in program.units.iter().flat_map(|unit| &unit.refusals) {
        solver.refuse(&refusal.ty, refusal.reach, &refusal.reason, site);
    }
    solver.refuse_by_definition();
    solver.refuse_by_linkage(linkage);
    solver.flows.resolve_calls();
    solver.refuse_namesakes(linkage);
    for flow in solver.flows.all() {
        solver.judge(flow);
    }
    solver.spread();
    solver.refused
}

/// A refusal on its way from one struct or slot to the next.
struct Step {
    target: Target,
    reason: Reason,
    site: Site,
    /// The struct that it started from, if that is another.
    through: Option<RecordId>,
}

enum Target {
    Record(RecordId, Reach),
    Slot(Slot),
}

struct Solver<'a, 'p> {
    records: &'a Records<'p>,
    flows: Flows,
    refused: Refused,
    /// First in, first out, so that a struct is given its most direct reason.
    pending: std::collections::VecDeque<Step>,
    done: FxHashSet<(RecordId, Reach, Cause)>,
    escaped: FxHashSet<(usize, Cause)>,
}

impl Solver<'_, '_> {
    fn refuse(&mut self, ty: &Type, reach: Reach, reason: &Reason, site: &Site) {
        self.refuse_through(ty, reach, reason, site, None);
    }

    fn refuse_through(
        &mut self,
        ty: &Type,
        reach: Reach,
        reason: &Reason,
        site: &Site,
        through: Option<&RecordId>,
    ) {
        let (records, slots) = match reach {
            Reach::Everything => (&ty.records[..], &ty.slots[..]),
            _ => (ty.record.as_slice(), &[][..]),
        };
        let records = records
            .iter()
            .flat_map(|id| self.records.matching(id))
            .map(|id| Target::Record(id, reach));
        for target in records.chain(slots.iter().cloned().map(Target::Slot)) {
            self.pending.push_back(Step {
                target,
                reason: reason.clone(),
                site: site.clone(),
                through: through.cloned(),
            });
        }
    }

    fn refuse_by_definition(&mut self) {
        for (id, views) in &self.records.0 {
            let ty = Type::of_record(id);
            if let Some(record) = views.iter().find(|record| record.is_system) {
                self.refuse(
                    &ty,
                    Reach::Everything,
                    &Cause::SystemHeader.because("a library knows its layout"),
                    &record.site,
                );
            } else if let Some(record) = views.iter().find(|record| record.size != views[0].size) {
                self.refuse(
                    &ty,
                    Reach::Everything,
                    &Cause::Mismatch.because("its size is not the same in all units"),
                    &record.site,
                );
            }
        }
    }

    fn spread(&mut self) {
        while let Some(Step { target, reason, site, through }) = self.pending.pop_front() {
            match target {
                Target::Record(id, reach)
                    if self.done.insert((id.clone(), reach, reason.cause)) =>
                {
                    self.enter(&id, reach, &reason, &site, through.as_ref());
                }
                Target::Record(..) => {}
                Target::Slot(slot) => {
                    if let Some(flow) = self.flows.holding(&slot) {
                        self.escape(flow, &reason, &site, through.as_ref());
                    }
                }
            }
        }
    }

    fn enter(
        &mut self,
        id: &RecordId,
        reach: Reach,
        reason: &Reason,
        site: &Site,
        through: Option<&RecordId>,
    ) {
        let mut shown = reason.clone();
        if let Some(outer) = through
            .filter(|outer| *outer != id)
            .and_then(|outer| self.records.get(outer))
            .filter(|outer| !outer.is_union)
        {
            let name = if outer.name.is_empty() { "an unnamed struct" } else { &outer.name };
            shown.detail = format!("it is reached from {name}, for which {}", reason.detail);
        }
        self.refused
            .entry(id.clone())
            .or_default()
            .entry(reason.cause)
            .or_insert((shown, site.clone()));
        let through = through.or(Some(id));
        for (position, ty) in self.records.member_types(id) {
            if reach == Reach::Everything && ty.is_pointer() {
                let slot =
                    Type { slots: vec![Slot::Field(id.clone(), position)], ..Type::default() };
                self.refuse_through(&slot, reach, reason, site, through);
            }
            if reach == Reach::Everything || (reach == Reach::Contents && !ty.is_pointer()) {
                self.refuse_through(ty, reach, reason, site, through);
            }
        }
    }
}
