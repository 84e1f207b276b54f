//! Facts of the first format, which hold no code.
//!
//! They give each struct's size, and a plan for the structs that they show nothing odd about. That
//! is no proof, so the second build proves each order again, as it does for a plan of format 1.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;
use sidepass_sdk::json::{self, Value};

use crate::facts::{
    self, Cause, FirstUses, Initializer, Member, Program, Record, RecordId, Site, Traits, Unit,
};
use crate::solve::{Linkage, Records, Verdict};

#[derive(Deserialize)]
struct OldUnit {
    source: String,
    is_foreign: bool,
    records: Vec<OldRecord>,
    symbols: Vec<OldSymbol>,
    refusals: Vec<(Value, IgnoredAny)>,
    flows: Vec<OldFlow>,
    named_in_text: Vec<(String, IgnoredAny)>,
    initializers: Vec<Initializer>,
}

#[derive(Deserialize)]
struct OldRecord {
    id: RecordId,
    name: String,
    site: Site,
    twins: BTreeSet<Site>,
    is_union: bool,
    is_system: bool,
    size: u64,
    align: u64,
    members: Vec<OldMember>,
}

#[derive(Deserialize)]
struct OldMember {
    label: String,
    ty: OldType,
    bounds: Vec<u64>,
    size: u64,
    align: u64,
    bit_width: Option<u32>,
    heat: u64,
}

#[derive(Deserialize)]
struct OldType {
    name: String,
    records: Vec<RecordId>,
    record: Option<RecordId>,
}

#[derive(Deserialize)]
struct OldSymbol {
    name: Value,
    ty: OldType,
    has_two_types: bool,
    is_defined: bool,
    is_used: bool,
    exported_by: Option<String>,
    site: Site,
}

#[derive(Deserialize)]
struct OldFlow {
    slots: Vec<IgnoredAny>,
    uses: Vec<(Value, IgnoredAny)>,
}

fn key(id: &str) -> String {
    id.split('#').next().filter(|tag| !tag.is_empty()).unwrap_or(id).into()
}

/// The structs that are named anywhere in a value.
fn named_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if text.contains('#') => vec![key(text)],
        Value::Array(values) => values.iter().flat_map(named_in).collect(),
        Value::Object(fields) => fields.values().flat_map(named_in).collect(),
        _ => Vec::new(),
    }
}

/// Whether pointers stay in one function, have one type, and cover only whole objects.
fn is_plain(flow: &OldFlow) -> bool {
    let is_whole = |size: &Value| size.get("One").or(size.get("Many")).is_some();
    let types = flow.uses.iter().filter(|(what, _)| what.get("As").is_some()).count();
    let is_plain = |(what, _): &(Value, _)| {
        what == "Freed"
            || what == "Stepped"
            || what.get("As").is_some()
            || is_whole(&what["Allocated"])
            || is_whole(&what["Spanned"][1])
    };
    flow.slots.is_empty() && types <= 1 && flow.uses.iter().all(is_plain)
}

pub fn read(facts: Value) -> Option<Unit> {
    let old: OldUnit = json::from_value(facts).ok()?;
    let mut uses = FirstUses::default();
    uses.doubted.extend(old.refusals.iter().flat_map(|(refusal, _)| named_in(&refusal["ty"])));
    let odd = old.flows.iter().filter(|flow| !is_plain(flow)).flat_map(|flow| &flow.uses);
    uses.doubted.extend(odd.flat_map(|(what, _)| named_in(what)));
    let keys = |ty: &OldType| Vec::from_iter(ty.records.iter().map(|id| key(&id.0)));
    let mut unit = Unit {
        source: old.source,
        unknown: old.is_foreign.then(|| "is not C".into()),
        initializers: old.initializers,
        ..Unit::default()
    };
    for symbol in old.symbols {
        let name = symbol.name["text"].as_str()?.to_owned();
        if symbol.has_two_types
            || symbol.exported_by.is_some()
            || old.named_in_text.iter().any(|(word, _)| *word == name)
        {
            uses.doubted.extend(keys(&symbol.ty));
        }
        if symbol.is_defined || symbol.is_used {
            let (is_public, is_defined) = (symbol.name["is_public"].as_bool()?, symbol.is_defined);
            let traits = Traits {
                is_public,
                is_defined,
                exported_by: symbol.exported_by,
                ..Traits::default()
            };
            unit.symbols.push(facts::Symbol {
                name,
                traits,
                site: symbol.site,
                code: None,
                places: Vec::new(),
            });
            uses.types.push((symbol.ty.name.clone(), keys(&symbol.ty)));
        }
    }
    let mut pending: Vec<OldRecord> =
        old.records.into_iter().filter(|record| !record.is_system).collect();
    let own: BTreeSet<RecordId> = pending.iter().map(|record| record.id.clone()).collect();
    let inner =
        |ty: &OldType| ty.record.clone().filter(|id| !ty.name.ends_with('*') && own.contains(id));
    let mut placed = BTreeSet::new();
    // Each must come after those that it contains.
    while !pending.is_empty() {
        let is_ready = |record: &OldRecord| {
            record
                .members
                .iter()
                .filter_map(|member| inner(&member.ty))
                .all(|id| placed.contains(&id))
        };
        let ready: Vec<OldRecord>;
        (ready, pending) = pending.into_iter().partition(is_ready);
        ready.first()?;
        for OldRecord { id, name, site, twins, is_union, size, align, members, .. } in ready {
            placed.insert(id.clone());
            uses.fields.extend(
                members.iter().flat_map(|member| keys(&member.ty)).map(|to| (key(&id.0), to)),
            );
            let member = |OldMember { label, ty, bounds, size, align, bit_width, heat }| Member {
                label,
                record: inner(&ty),
                bounds,
                size,
                align,
                bit_width,
                heat,
                is_read: true,
                ..Member::default()
            };
            unit.records.push(Record {
                id,
                name,
                site,
                twins,
                is_union,
                size,
                align,
                members: members.into_iter().map(member).collect(),
            });
        }
    }
    Some(Unit { first_format: Some(uses), ..unit })
}

pub fn solve(program: &Program, records: &Records) -> Vec<Verdict> {
    let uses = || program.units.iter().filter_map(|unit| unit.first_format.as_ref());
    let (is_open, is_mixed) =
        (Linkage::of(program).why_open().is_some(), uses().count() < program.units.len());
    let mut doubted: BTreeSet<&String> = uses().flat_map(|uses| &uses.doubted).collect();
    let mut declared = BTreeMap::new();
    for (unit, uses) in program.units.iter().zip(uses()) {
        for (symbol, ty) in
            unit.symbols.iter().zip(&uses.types).filter(|(symbol, _)| symbol.traits.is_public)
        {
            let first = *declared.entry(&symbol.name).or_insert(ty);
            doubted.extend(first.1.iter().chain(&ty.1).filter(|_| is_open || first != ty));
        }
    }
    let mut pending = Vec::from_iter(doubted.iter().copied());
    while let Some(from) = pending.pop() {
        let reached = uses().flat_map(|uses| &uses.fields).filter(|(outer, _)| outer == from);
        pending.extend(reached.map(|(_, to)| to).filter(|to| doubted.insert(to)));
    }
    let verdict = |(number, views): (u32, &Vec<&Record>)| {
        let mut verdict = Verdict::default();
        verdict.pins.last = records.ends_in_array(number);
        if is_mixed || doubted.contains(&key(&views[0].id.0)) {
            let reason =
                Cause::NotUnderstood.because("facts from an earlier sidepass cannot prove it safe");
            verdict.refused.push((reason.to_string(), views[0].site.clone()));
        }
        verdict
    };
    (0..).zip(&records.views).map(verdict).collect()
}
