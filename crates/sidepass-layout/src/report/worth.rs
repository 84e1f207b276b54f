//! The bytes that each struct would save: as planned or, if it is refused, in its smallest order.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::facts::RecordId;
use crate::order::{Fields, Order, Pins};
use crate::plan::{Entry, Shape, resized};
use crate::{Plan, Profile};

pub struct Candidate<'a> {
    pub entry: &'a Entry,
    pub declared: Fields,
    /// With the sizes that the structs in it would have.
    pub fields: Fields,
    pub order: Order,
    pub new_size: u64,
    /// At the peak, but for those in other structs, whose savings cover them.
    pub objects: u64,
    pub saves: u64,
}

impl Candidate<'_> {
    pub fn state(&self) -> &'static str {
        if self.entry.refused.is_some() { "refused" } else { "accepted" }
    }
}

/// What glibc's `malloc` takes for a block: 8 bytes more, in steps of 16, and at least 32.
fn chunk(bytes: u64) -> u64 {
    (bytes.saturating_add(8 + 15) & !15).max(32)
}

pub fn rank<'a>(plan: &'a Plan, profile: Option<&Profile>) -> Vec<Candidate<'a>> {
    let entries: BTreeMap<_, _> = plan.structs.iter().map(|entry| (&entry.id, entry)).collect();
    let (orders, mut sizes) = (plan.orders(), BTreeMap::<&RecordId, (u64, u64)>::new());
    let mut nested = BTreeMap::<&RecordId, u64>::new();
    let counts_of = |id: &RecordId| {
        let counts = profile.and_then(|profile| profile.structs.get(id));
        counts.map_or((0, 0), |counts| (counts.alone, counts.others))
    };
    let mut all: Vec<(Candidate, &Shape)> = Vec::new();
    // A struct's shape comes after the shapes of those that it contains.
    for shape in &plan.program.shapes {
        let Some(&entry) = entries.get(&shape.id) else { continue };
        let last = shape.parts.last().is_some_and(|last| !last.bounds.is_empty());
        let declared = shape.fields(Pins { last, ..Pins::default() });
        let mut fields = declared.clone();
        for (piece, part) in fields.pieces.iter_mut().zip(&shape.parts) {
            let inner = part.record.as_ref().and_then(|id| Some((id, sizes.get(id)?)));
            let shrinks = |id: &RecordId| entry.refused.is_some() || entries[id].refused.is_none();
            if let Some((_, &(old, new))) = inner.filter(|(id, _)| shrinks(id)) {
                piece.size = resized(piece.size, old, new);
            }
        }
        let best = entry.refused.as_ref().and_then(|_| fields.best_order(false));
        let order = orders.get(&shape.id).cloned().or(best).unwrap_or_else(|| fields.declared());
        // A packed or an aligned struct follows other rules.
        let is_plain = declared.size(&declared.declared()) == entry.size;
        let new_size = if is_plain { fields.size(&order) } else { entry.size };
        sizes.insert(&shape.id, (entry.size, new_size));
        all.push((
            Candidate { entry, declared, fields, order, new_size, objects: 0, saves: 0 },
            shape,
        ));
    }
    for (it, shape) in all.iter_mut().rev() {
        let (alone, others) = counts_of(&shape.id);
        let inside = nested.get(&shape.id).copied().unwrap_or(0);
        let each = it.entry.size.saturating_sub(it.new_size);
        for part in shape.parts.iter().filter(|_| each > 0) {
            let count = part.bounds.iter().copied().fold(1, u64::saturating_mul);
            let Some(inner) = &part.record else { continue };
            let sum = nested.entry(inner).or_default();
            *sum =
                sum.saturating_add(alone.saturating_add(others.max(inside)).saturating_mul(count));
        }
        let others = others.saturating_sub(inside);
        it.objects = alone.saturating_add(others);
        it.saves = match profile {
            None => each,
            Some(_) => (chunk(it.entry.size).saturating_sub(chunk(it.new_size)))
                .saturating_mul(alone)
                .saturating_add(each.saturating_mul(others)),
        };
    }
    let mut ranked: Vec<Candidate> = all.into_iter().map(|(it, _)| it).collect();
    ranked.sort_by_key(|it| (Reverse((it.saves, it.objects)), &it.entry.at));
    ranked
}
