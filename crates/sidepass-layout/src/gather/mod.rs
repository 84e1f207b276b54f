//! From the tokens of a unit to its facts: the structs, and the code of all that may run.

mod calls;
mod conditions;
mod expressions;
mod loops;
mod recent;
pub mod records;
mod statements;
mod variants;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_sdk::program::TypeId;
use sidepass_sdk::syntax::{Position, Tokens};
use sidepass_sdk::{Context, Result};

use crate::c;
use crate::c::tree::{self, At};
use crate::c::types::{Length, Type};
use crate::code::Element;
use crate::facts::*;
use records::{Defined, Types};

/// Each lets code reach a symbol in a way that no C expression shows.
const EXPORTING: [&str; 8] = [
    "constructor",
    "destructor",
    "dllexport",
    "externally_visible",
    "retain",
    "section",
    "symver",
    "used",
];
/// With each of these, what runs or is read may not be what the unit defines.
const REPLACING: [&str; 5] = ["alias", "ifunc", "naked", "weak", "weakref"];

/// The facts of a unit, from its tokens and all the types that it has defined.
pub fn gather(tokens: &Tokens, definitions: &[TypeId], cx: &mut Context) -> Result<Unit> {
    let mut unit = Unit { format: FORMAT, source: canonical(&cx.unit().source), ..Unit::default() };
    let (mut types, mut unmet) = (Types::default(), FxHashMap::<_, VecDeque<Defined>>::default());
    for &ty in definitions {
        if let Some(defined) = types.define(ty, &mut unit, cx)? {
            unmet.entry(defined.names.clone()).or_default().push_back(defined);
        }
    }
    let parsed = c::parse(tokens, &mut |line, fields| {
        let same = unmet.get_mut(&Vec::from_iter(fields.iter().map(|field| field.name.clone())))?;
        // One that stands in a skipped declaration is never asked for.
        let position = same.iter().position(|defined| defined.line == line);
        Some(same.remove(position.unwrap_or(0))?.layout)
    });
    let mut unread: Vec<u32> =
        unmet.values().flatten().filter_map(|left| left.layout.own).collect();
    unread.sort_unstable();
    for record in unread {
        let reason = Cause::NotUnderstood.because("its definition could not be read");
        unit.refusals.push((record, reason, unit.records[record as usize].site.clone()));
    }
    match &parsed {
        Some(parsed) => {
            unit.files = tokens.files.iter().map(|(path, _)| canonical(path)).collect();
            let mut gathering =
                Gathering { parsed, unit, numbers: FxHashMap::default(), pending: Vec::new() };
            gathering.note_findings(tokens);
            gathering.lower_all();
            unit = gathering.unit;
        }
        None => {
            unit.unknown = Some("uses a precompiled header, or macros that a pragma sets".into())
        }
    }
    Ok(sealed(unit))
}

/// The facts of a unit in another language.
pub fn foreign(source: &str) -> Unit {
    let unknown = Some("is not C".into());
    sealed(Unit { format: FORMAT, source: canonical(source), unknown, ..Unit::default() })
}

fn sealed(unit: Unit) -> Unit {
    Unit { seal: unit.digest(), ..unit }
}

struct Gathering<'a> {
    parsed: &'a c::Unit,
    unit: Unit,
    /// The position among the facts of each symbol that is in use.
    numbers: FxHashMap<usize, u32>,
    /// Those whose code is still to be lowered.
    pending: Vec<usize>,
}

impl Gathering<'_> {
    fn site_at(&self, Position { file, line, column, .. }: Position) -> Site {
        Site { file: self.unit.files.get(file as usize).cloned().unwrap_or_default(), line, column }
    }

    fn site(&self, at: At) -> Site {
        self.site_at(self.parsed.positions[at])
    }

    fn refuse(&mut self, record: usize, reason: Reason, at: At) {
        let site = self.site(at);
        self.unit.refusals.extend(self.parsed.own(record).map(|record| (record, reason, site)));
    }

    fn keep_first(&mut self, record: usize, at: At) {
        let Some(own) = self.parsed.own(record) else { return };
        if self.unit.firsts.iter().all(|(other, _)| *other != own) {
            self.unit.firsts.push((own, self.site(at)));
        }
    }

    fn note_findings(&mut self, tokens: &Tokens) {
        let parsed = self.parsed;
        for (index, record) in parsed.records.iter().enumerate() {
            let own = parsed.own(index).map(|own| &mut self.unit.records[own as usize]);
            if let Some(own) = own.filter(|own| own.name.is_empty()) {
                own.name = record.typedef.clone().unwrap_or_default();
            }
        }
        for &(record, how, at) in &parsed.fixed {
            self.refuse(record, Cause::ExplicitLayout.because(how), at);
        }
        for (word, at) in &parsed.named {
            self.unit.named_in_text.push((word.clone(), Cause::InlineAsm, self.site(*at)));
        }
        for (at, words, records) in &parsed.skipped {
            let site = self.site(*at);
            for &record in records {
                self.refuse(
                    record,
                    Cause::NotUnderstood.because("code that names it has unknown syntax"),
                    *at,
                );
            }
            let words = words.iter().map(|word| (word.clone(), Cause::NotUnderstood, site.clone()));
            self.unit.named_in_text.extend(words);
            if !tokens.files[parsed.positions[*at].file as usize].1 {
                self.unit.unknown.get_or_insert(format!("has unknown syntax at {site}"));
            }
        }
        for braces in &parsed.braces {
            let (element, lengths) = braces.ty.elements();
            let Some(record) = element.record().and_then(|record| parsed.own(record)) else {
                continue;
            };
            let bound = |length| if let Length::Known(bound) = length { bound } else { 0 };
            self.unit.initializers.push(Initializer {
                at: self.site_at(braces.at),
                record: self.unit.records[record as usize].id.clone(),
                bounds: lengths.into_iter().map(bound).collect(),
                values: braces.values.clone(),
                hidden: braces.is_hidden,
            });
        }
    }

    /// Lowers what other units or assembly can reach, and then what that uses.
    fn lower_all(&mut self) {
        let named: FxHashSet<String> =
            self.unit.named_in_text.iter().map(|(word, ..)| word.clone()).collect();
        for (index, symbol) in self.parsed.symbols.iter().enumerate() {
            let is_reachable =
                symbol.is_public || named.contains(&symbol.name) || exported_by(symbol).is_some();
            if symbol.is_defined && is_reachable {
                self.number(index);
            }
        }
        while let Some(index) = self.pending.pop() {
            let symbol = &self.parsed.symbols[index];
            let Some(body) = &symbol.body else { continue };
            let (code, places) = statements::lower(self, symbol, body);
            let symbol = &mut self.unit.symbols[self.numbers[&index] as usize];
            (symbol.code, symbol.places) = (Some(code), places);
        }
    }

    fn number(&mut self, index: usize) -> u32 {
        if let Some(&number) = self.numbers.get(&index) {
            return number;
        }
        let symbol = &self.parsed.symbols[index];
        let has = |names: &[&str]| symbol.attributes.iter().any(|name| names.contains(&&**name));
        let traits = Traits {
            variable: (!symbol.ty.is_function()).then(|| self.element(&symbol.ty)),
            is_public: symbol.is_public,
            is_defined: symbol.is_defined,
            is_system: symbol.is_system,
            is_aligned: has(&["aligned"]),
            exported_by: exported_by(symbol).cloned(),
            // The body of a public `gnu_inline` function only stands in for another.
            is_replaceable: has(&REPLACING)
                || (symbol.is_public && symbol.is_defined && has(&["gnu_inline"])),
        };
        let (number, site) = (self.unit.symbols.len() as u32, self.site(symbol.at));
        self.unit.symbols.push(Symbol {
            name: symbol.name.clone(),
            traits,
            site,
            code: None,
            places: Vec::new(),
        });
        self.numbers.insert(index, number);
        self.pending.push(index);
        number
    }

    /// The position among the facts of the struct that a type is.
    fn own(&self, ty: &Type) -> Option<u32> {
        self.parsed.own(ty.record()?)
    }

    fn element(&self, ty: &Type) -> Element {
        let (element, lengths) = ty.elements();
        let known = |length| if let Length::Known(length) = length { length } else { 0 };
        let count = lengths.into_iter().map(known).fold(1, u64::saturating_mul);
        match self.own(element) {
            Some(record) => Element::Records(record, count),
            None => Element::Bytes(self.parsed.bytes(element).unwrap_or(0).saturating_mul(count)),
        }
    }
}

fn exported_by(symbol: &tree::Symbol) -> Option<&String> {
    symbol
        .attributes
        .iter()
        .find(|name| EXPORTING.contains(&&***name) || REPLACING.contains(&&***name))
}
