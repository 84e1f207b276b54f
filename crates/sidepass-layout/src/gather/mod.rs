//! From the syntax of a unit to its facts.
//!
//! A typed pointer is known by its type, so a cast is all that needs watching. A `void *` and the
//! address of a field are followed from copy to copy: all the pointers that are ever assigned to one
//! another form one flow, as in Steensgaard's analysis.

mod addresses;
mod asserts;
mod calls;
mod expressions;
mod initializers;
mod observations;
mod sizes;
mod symbols;
pub mod types;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use sidepass_sdk::syntax::{LayoutFlags, ObservationKind, Syntax};
use sidepass_sdk::{Context, Result};

use crate::facts::*;
use crate::sets::Sets;
pub use observations::pun;
use types::{Defined, Types};

/// A pointer value, or a place that holds one.
type Pointer = usize;

/// The facts of a unit, from all its syntax.
pub fn gather(parts: &[Syntax], cx: &mut Context) -> Result<Unit> {
    let mut unit = Gathered::default();
    for syntax in parts {
        unit.learn_types(syntax, cx)?;
    }
    for syntax in parts {
        expressions::Walk::new(&mut unit, syntax).run();
    }
    let source = canonical(&cx.unit().source);
    asserts::refuse_asserted(&mut unit, &source);
    unit.refuse_by_definition();
    Ok(unit.finish(source))
}

#[derive(Default)]
struct Gathered {
    types: Types,
    pointers: Sets,
    slots: FxHashMap<Slot, Pointer>,
    variables: FxHashMap<i128, Pointer>,
    uses: Vec<(Pointer, Use, Site)>,
    refusals: BTreeMap<Refusal, Site>,
    symbols: BTreeMap<Name, Symbol>,
    named_in_text: BTreeMap<String, Site>,
    initializers: BTreeSet<Initializer>,
    /// Each `sizeof` of a struct.
    measured: Vec<(RecordId, Site)>,
}

impl Gathered {
    fn learn_types(&mut self, syntax: &Syntax, cx: &mut Context) -> Result<()> {
        for node in &syntax.nodes {
            self.types.learn(node.ty, cx)?;
        }
        for seen in &syntax.observations {
            // A system struct matters only if the program uses it.
            if seen.kind != ObservationKind::Definition
                || !cx.definition(seen.ty)?.flags.contains(LayoutFlags::SYSTEM)
            {
                self.types.learn(seen.ty, cx)?;
                self.types.learn(seen.other, cx)?;
            }
        }
        Ok(())
    }

    fn slot(&mut self, slot: Slot) -> Pointer {
        *self.slots.entry(slot).or_insert_with(|| self.pointers.add())
    }

    fn variable(&mut self, id: i128) -> Pointer {
        *self.variables.entry(id).or_insert_with(|| self.pointers.add())
    }

    fn record(&self, id: &RecordId) -> Option<&Record> {
        self.types.defined.get(id).map(|defined| &defined.record)
    }

    /// Whether refusing a type could affect a struct of the program's own.
    fn matters(&self, ty: &Type) -> bool {
        !ty.slots.is_empty()
            || ty.records.iter().any(|id| self.record(id).is_none_or(|record| !record.is_system))
    }

    fn refuse(&mut self, ty: &Type, reach: Reach, reason: Reason, site: Site) {
        if self.matters(ty) {
            self.refusals.entry(Refusal { ty: ty.clone(), reach, reason }).or_insert(site);
        }
    }

    fn refuse_by_definition(&mut self) {
        let refused = self.types.defined.values().filter_map(|defined| {
            let (reach, reason) = fault_of(defined)?;
            Some((Type::of_record(&defined.record.id), reach, reason, defined.record.site.clone()))
        });
        for (ty, reach, reason, site) in refused.collect::<Vec<_>>() {
            self.refuse(&ty, reach, reason, site);
        }
    }

    fn flows(&mut self) -> Vec<Flow> {
        let mut flows: BTreeMap<Pointer, (BTreeSet<Slot>, BTreeMap<Use, Site>)> = BTreeMap::new();
        for (slot, pointer) in std::mem::take(&mut self.slots) {
            flows.entry(self.pointers.find(pointer)).or_default().0.insert(slot);
        }
        for (pointer, what, site) in std::mem::take(&mut self.uses) {
            flows.entry(self.pointers.find(pointer)).or_default().1.entry(what).or_insert(site);
        }
        let matters = |uses: &BTreeMap<Use, Site>| {
            let is_punned = uses.keys().filter(|what| matches!(what, Use::As(_))).count() > 1;
            uses.keys().any(|what| match what {
                Use::As(ty) => self.matters(ty),
                // Most of these are strings, whose calls come and go with the level of optimization.
                Use::Inside { field: FieldKind::Elements, .. } => {
                    is_punned || uses.contains_key(&Use::Freed) || uses.contains_key(&Use::Aligned)
                }
                Use::Inside { .. } | Use::Call(..) => true,
                Use::Allocated(size) | Use::Spanned(_, size) => size.record().is_some(),
                Use::Escapes(_) | Use::Lent | Use::Aligned | Use::Stepped | Use::Freed => false,
            })
        };
        let mut seen = BTreeSet::new();
        (flows.into_values())
            .filter(|(slots, uses)| {
                (!slots.is_empty() && slots.len() + uses.len() > 1) || matters(uses)
            })
            .map(|(slots, uses)| Flow { slots, uses: uses.into_iter().collect() })
            .filter(|flow| seen.insert(flow.digest()))
            .collect()
    }

    fn finish(mut self, source: String) -> Unit {
        // Assembly at file scope has no place.
        let in_source = |(word, site): (String, Site)| {
            (word, if site.line == 0 { Site { file: source.clone(), ..site } } else { site })
        };
        Unit {
            source: source.clone(),
            is_foreign: false,
            flows: self.flows(),
            records: self.types.defined.into_values().map(|defined| defined.record).collect(),
            symbols: self.symbols.into_values().collect(),
            refusals: self.refusals.into_iter().collect(),
            named_in_text: self.named_in_text.into_iter().map(in_source).collect(),
            initializers: self.initializers.into_iter().collect(),
        }
    }
}

/// What in a definition shows that its layout matters.
fn fault_of(Defined { record, flags, has_fixed_size, .. }: &Defined) -> Option<(Reach, Reason)> {
    let name = &record.name;
    if record.is_union {
        return Some((
            Reach::Everything,
            Cause::Union.because(
                format!("it can be read through another member of union {name}").trim_end(),
            ),
        ));
    }
    let is_padding = |member: &Member| member.bit_width.is_some() && member.label.starts_with('#');
    let before_last = &record.members[..record.members.len().saturating_sub(1)];
    let faults = [
        (flags.contains(LayoutFlags::PACKED), "is packed"),
        (flags.contains(LayoutFlags::ALIGNED), "asks for an alignment"),
        (flags.contains(LayoutFlags::FOREIGN_ABI), "has another ABI's bit-fields or byte order"),
        (!has_fixed_size, "has a variable size"),
        (record.members.iter().any(is_padding), "has an unnamed bit-field"),
        (
            before_last.iter().any(|member| member.size == 0),
            "marks a place with a field of no size",
        ),
    ];
    let (_, fault) = faults.into_iter().find(|(holds, _)| *holds)?;
    Some((Reach::Contents, Cause::ExplicitLayout.because(format!("the struct {fault}"))))
}
