//! Joins the flows of all units by their slots, and judges what happens in each.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::Solver;
use crate::facts::*;
use crate::gather::pun;
use crate::sets::Sets;

/// The alignment of a pointer, a `long` or a `double`.
const WORD: u64 = 8;

#[derive(Default)]
pub struct Joined {
    pub slots: Vec<Slot>,
    pub uses: BTreeMap<Use, Site>,
    /// The units that give it a type.
    pub typed_in: BTreeSet<usize>,
}

#[derive(Default)]
pub struct Flows {
    sets: Sets,
    by_slot: FxHashMap<Slot, usize>,
    /// Each is empty unless its number stands for its set.
    pub contents: Vec<Joined>,
}

/// A private name, made different from the same name in any other unit.
pub fn in_unit(name: &Name, unit: usize) -> Name {
    if name.is_public {
        name.clone()
    } else {
        Name { text: format!("{}@{unit}", name.text), is_public: false }
    }
}

pub fn slot_in_unit(slot: &Slot, unit: usize) -> Slot {
    match slot {
        Slot::Variable(name) => Slot::Variable(in_unit(name, unit)),
        Slot::Function(name, position) => Slot::Function(in_unit(name, unit), *position),
        shared => shared.clone(),
    }
}

impl Flows {
    pub fn of(program: &Program) -> Flows {
        let mut flows = Flows::default();
        for (unit, flow) in program
            .units
            .iter()
            .enumerate()
            .flat_map(|(number, unit)| unit.flows.iter().map(move |flow| (number, flow)))
        {
            let joined = flows.add();
            for (what, site) in &flow.uses {
                let what = match what {
                    Use::Call(slot, sizes) => Use::Call(slot_in_unit(slot, unit), sizes.clone()),
                    other => other.clone(),
                };
                flows.contents[joined].typed_in.extend(matches!(what, Use::As(_)).then_some(unit));
                flows.contents[joined].uses.insert(what, site.clone());
            }
            for slot in &flow.slots {
                let other = flows.at(slot_in_unit(slot, unit));
                flows.join(joined, other);
            }
        }
        flows
    }

    fn add(&mut self) -> usize {
        self.contents.push(Joined::default());
        self.sets.add()
    }

    /// The flow that a slot is in.
    pub fn at(&mut self, slot: Slot) -> usize {
        self.holding(&slot).unwrap_or_else(|| {
            let flow = self.add();
            self.contents[flow].slots.push(slot.clone());
            self.by_slot.insert(slot, flow);
            flow
        })
    }

    pub fn holding(&mut self, slot: &Slot) -> Option<usize> {
        Some(self.sets.find(*self.by_slot.get(slot)?))
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.contents.iter().flat_map(|flow| &flow.slots)
    }

    pub fn note(&mut self, flow: usize, what: Use, site: Site) {
        self.contents[self.sets.find(flow)].uses.entry(what).or_insert(site);
    }

    pub fn join(&mut self, first: usize, second: usize) {
        let roots = [self.sets.find(first), self.sets.find(second)];
        if roots[0] == roots[1] {
            return;
        }
        let mut parts = roots.map(|root| std::mem::take(&mut self.contents[root]));
        parts.sort_by_key(|part| part.slots.len() + part.uses.len());
        let [smaller, mut larger] = parts;
        larger.slots.extend(smaller.slots);
        larger.uses.extend(smaller.uses);
        larger.typed_in.extend(smaller.typed_in);
        self.sets.join(first, second);
        self.contents[self.sets.find(first)] = larger;
    }

    pub fn all(&self) -> Vec<usize> {
        (0..self.contents.len()).filter(|&flow| !self.contents[flow].uses.is_empty()).collect()
    }
}

type Uses = BTreeMap<Use, Site>;

pub fn types(uses: &Uses) -> impl Iterator<Item = (&Type, &Site)> {
    uses.iter()
        .map_while(|(what, site)| if let Use::As(ty) = what { Some((ty, site)) } else { None })
}

/// The structs in which the pointers may address one field.
fn owners(uses: &Uses) -> impl Iterator<Item = (&RecordId, usize, FieldKind)> {
    uses.keys().filter_map(|what| match what {
        Use::Inside { record, position, field } => Some((record, *position, *field)),
        _ => None,
    })
}

impl Solver<'_, '_> {
    pub(super) fn escape(
        &mut self,
        flow: usize,
        reason: &Reason,
        site: &Site,
        through: Option<&RecordId>,
    ) {
        if !self.escaped.insert((flow, reason.cause)) {
            return;
        }
        let uses = &self.flows.contents[flow].uses;
        let mut reached: Vec<Type> = types(uses).map(|(ty, _)| ty.clone()).collect();
        reached.extend(
            owners(uses)
                .filter(|(.., field)| *field != FieldKind::Elements)
                .map(|(owner, ..)| Type::of_record(owner)),
        );
        for what in uses.keys() {
            if let Use::Allocated(size) | Use::Spanned(_, size) = what {
                reached.extend(size.record().map(Type::of_record));
            }
        }
        for ty in reached {
            self.refuse_through(&ty, Reach::Everything, reason, site, through);
        }
    }

    pub(super) fn judge(&mut self, flow: usize) {
        let uses = self.flows.contents[flow].uses.clone();
        let is_punned = self.judge_types(&uses);
        let mut steps = None;
        for (what, site) in &uses {
            match what {
                Use::Escapes(reason) => self.escape(flow, reason, site, None),
                Use::Allocated(size) if !is_punned => self.judge_size(&uses, None, size, site),
                Use::Spanned(function, size) if !is_punned => {
                    self.judge_size(&uses, Some(function), size, site);
                    match size {
                        Size::One(_) => {}
                        Size::Many(_) => steps = steps.max(Some((Reach::Own, site))),
                        _ => steps = Some((Reach::Everything, site)),
                    }
                }
                Use::Stepped => steps = steps.max(Some((Reach::Own, site))),
                _ => {}
            }
        }
        let cast = types(&uses).next().filter(|_| is_punned).map(|(_, site)| site);
        self.judge_owners(&uses, cast, steps);
    }

    /// Refuses the structs whose fields a flow addresses, if it may lead from a field to the rest.
    fn judge_owners(&mut self, uses: &Uses, cast: Option<&Site>, steps: Option<(Reach, &Site)>) {
        for (id, position, field) in owners(uses) {
            let members = self.records.get(id).map_or(&[][..], |record| &record.members);
            let is_like_next = matches!(members.get(position..), Some([own, next, ..]) if own.ty.matches(&next.ty));
            let mut refuse = |reach, cause: Cause, detail, site| {
                self.refuse(&Type::of_record(id), reach, &cause.because(detail), site)
            };
            if let Some(site) = uses.get(&Use::Freed).filter(|_| position == 0) {
                let detail = "the address of its first member may be freed";
                refuse(Reach::Own, Cause::FirstMember, detail, site);
            }
            if let Some(site) =
                uses.get(&Use::Lent).filter(|_| is_like_next && field != FieldKind::Elements)
            {
                let detail = "code outside the program may take a field and the next for an array";
                refuse(Reach::Own, Cause::FieldAddress, detail, site);
            }
            match (cast, steps, field) {
                (Some(site), _, FieldKind::Elements) => {
                    let detail =
                        "an array field is cast to another type, which may need its alignment";
                    self.keep_aligned(id, WORD, detail, site);
                }
                (Some(site), ..) if position == 0 => {
                    let detail = "the address of its first member is cast to another type";
                    refuse(Reach::Everything, Cause::FirstMember, detail, site);
                }
                (Some(site), ..) => {
                    let detail = "the address of a field is cast to another type";
                    refuse(Reach::Everything, Cause::FieldAddress, detail, site);
                }
                (_, None, _) | (.., FieldKind::Elements) => {}
                (_, Some((Reach::Own, _)), FieldKind::LoneStruct) => {}
                (_, Some((reach, site)), _) => {
                    let detail =
                        "a pointer to one field may be moved, compared or used to reach the next";
                    let reach = if field == FieldKind::Scalar { Reach::Everything } else { reach };
                    refuse(reach, Cause::FieldAddress, detail, site);
                }
            }
            if let Some(site) = uses.get(&Use::Aligned) {
                let detail = "a field must be more aligned than its type asks for";
                self.keep_aligned(id, u64::MAX, detail, site);
            }
        }
    }

    /// Refuses a struct and, unless its own alignment is enough, the structs around it.
    fn keep_aligned(&mut self, id: &RecordId, align: u64, detail: &str, site: &Site) {
        let (records, reason) = (self.records, Cause::FieldAddress.because(detail));
        let (mut pending, mut seen) = (vec![id], BTreeSet::new());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                self.refuse(&Type::of_record(id), Reach::Contents, &reason, site);
                if records.get(id).is_some_and(|record| record.align < align) {
                    pending.extend(records.holders(id));
                }
            }
        }
    }

    /// Refuses the types of a flow if it has several, and tells whether it has.
    fn judge_types(&mut self, uses: &Uses) -> bool {
        let mut is_punned = false;
        for (ty, _) in types(uses) {
            if let Some((other, site)) = types(uses).find(|(other, _)| !other.matches(ty)) {
                self.refuse(
                    ty,
                    Reach::Everything,
                    &pun(ty, other, true, |id| self.records.get(id)),
                    site,
                );
                is_punned = true;
            }
        }
        is_punned
    }

    /// Checks that an allocation, or the work of a function such as `memset`, covers whole objects.
    fn judge_size(&mut self, uses: &Uses, function: Option<&str>, size: &Size, site: &Site) {
        let reason = match function {
            Some(function) => Cause::ByteWise
                .because(format!("'{function}' covers bytes that are not clearly whole objects")),
            None => Cause::ByteWise
                .because("the size of an allocation does not clearly come from its `sizeof`"),
        };
        for (ty, _) in types(uses) {
            let measured = size
                .record()
                .filter(|measured| ty.record.as_ref().is_some_and(|own| own.matches(measured)));
            let is_whole = match (measured, size) {
                (Some(id), Size::Over(_)) => function.is_none() || self.records.runs_on(id),
                _ => measured.is_some(),
            };
            if !is_whole {
                self.refuse(ty, Reach::Contents, &reason, site);
                self.refuse(
                    &size.record().map(Type::of_record).unwrap_or_default(),
                    Reach::Contents,
                    &reason,
                    site,
                );
            }
        }
    }
}
