//! What has been found against each struct: refusals, and the parts of it that must not move.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Records;
use crate::facts::{Cause, Member, Program, Site};
use crate::order::Pins;

/// The most reasons that are kept for one struct.
const MAX_REASONS: usize = 5;

/// A field with one of these in its name is padding, if nothing reads it.
const PADDING: [&str; 9] =
    ["pad", "reserved", "unused", "filler", "spacer", "dummy", "align", "cacheline", "cache_line"];

/// A place in the source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct At<'p>(pub &'p str, pub u32, pub u32);

impl Hash for At<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.1, self.2).hash(state);
    }
}

impl<'p> From<&'p Site> for At<'p> {
    fn from(site: &'p Site) -> Self {
        At(&site.file, site.line, site.column)
    }
}

impl At<'_> {
    fn site(self) -> Site {
        Site { file: self.0.into(), line: self.1, column: self.2 }
    }
}

/// An index of a reason.
pub type Why = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Reason<'p> {
    cause: Cause,
    detail: Cow<'p, str>,
    at: At<'p>,
    via: Via,
}

/// How a reason comes to a struct, from the most direct.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Via {
    Itself,
    /// It holds for this struct, which contains the other or leads to it.
    Struct(u32),
    UnknownPointer,
}

#[derive(Default)]
pub struct Verdict {
    pub refused: Vec<(String, Site)>,
    pub pins: Pins,
    /// What the pins are for.
    pub kept: BTreeMap<String, Site>,
}

pub struct Findings<'a, 'p> {
    records: &'a Records<'p>,
    reasons: IndexSet<Reason<'p>, FxBuildHasher>,
    refused: Vec<Vec<Why>>,
    /// The structs that its uses have refused, since the solver last looked.
    pub newly_refused: Vec<u32>,
    verdicts: Vec<Verdict>,
}

impl<'a, 'p> Findings<'a, 'p> {
    pub fn new(program: &'p Program, records: &'a Records<'p>) -> Self {
        let (refused, verdicts) = records.views.iter().map(|_| Default::default()).unzip();
        let mut findings = Findings {
            records,
            reasons: IndexSet::default(),
            refused,
            newly_refused: Vec::new(),
            verdicts,
        };
        findings.judge_definitions(program);
        findings.newly_refused.clear();
        findings
    }

    pub fn why(&mut self, cause: Cause, detail: impl Into<Cow<'p, str>>, at: At<'p>) -> Why {
        self.reasons.insert_full(Reason { cause, detail: detail.into(), at, via: Via::Itself }).0
            as Why
    }

    pub fn via(&mut self, why: Why, via: Via) -> Why {
        let reason = &self.reasons[why as usize];
        if reason.via != Via::Itself && via != Via::UnknownPointer {
            return why;
        }
        self.reasons.insert_full(Reason { via, ..reason.clone() }).0 as Why
    }

    /// Refuses a struct, for a reason if it has none that is more direct.
    pub fn refuse(&mut self, record: u32, why: Why) {
        let rank = |why: Why| match self.reasons[why as usize].via {
            Via::Struct(outer) if outer != record => 1,
            Via::UnknownPointer => 2,
            _ => 0,
        };
        let line = |why: Why| (self.reasons[why as usize].at.1, self.reasons[why as usize].at.0);
        let known = &mut self.refused[record as usize];
        self.newly_refused.push(record);
        known.retain(|&other| rank(other) <= rank(why));
        let is_news =
            known.iter().all(|&other| rank(other) == rank(why) && line(other) != line(why));
        if is_news && known.len() < MAX_REASONS {
            known.push(why);
        }
    }

    pub fn refuse_for(
        &mut self,
        record: u32,
        cause: Cause,
        detail: impl Into<Cow<'p, str>>,
        at: At<'p>,
    ) {
        let why = self.why(cause, detail, at);
        self.refuse(record, why);
    }

    fn pin(
        &mut self,
        record: u32,
        field: u32,
        what: &str,
        at: At,
        add: impl FnOnce(&mut Pins) -> bool,
    ) {
        let (verdict, described) = (&mut self.verdicts[record as usize], self.records.get(record));
        if !described.is_union && add(&mut verdict.pins) {
            let text = format!("'{}' {what}", described.members[field as usize].label);
            verdict.kept.entry(text).or_insert_with(|| at.site());
        }
    }

    pub fn pin_first(&mut self, record: u32, at: At) {
        if !self.records.get(record).members.is_empty() {
            self.pin(
                record,
                0,
                "stays first, as its address stands for the struct's",
                at,
                |pins| !std::mem::replace(&mut pins.first, true),
            );
        }
    }

    pub fn pin_rest(&mut self, record: u32, field: u32, at: At) {
        self.pin(
            record,
            field,
            "keeps all that follows it, as an access may run on from it",
            at,
            |pins| {
                let is_new = pins.rest.is_none_or(|known| field < known);
                pins.rest = pins.rest.filter(|_| !is_new).or(Some(field));
                is_new
            },
        );
    }

    /// Keeps these fields side by side.
    pub fn pin_together(&mut self, record: u32, first: u32, last: u32, at: At) {
        if first == last {
            return;
        }
        let what = format!(
            "to '{}' stay together, as an access may go from one to another",
            self.records.get(record).members[last as usize].label
        );
        self.pin(record, first, &what, at, |pins| {
            (first..last).filter(|&field| pins.joined.insert(field)).count() > 0
        });
    }

    pub fn pin_alignment(&mut self, record: u32, field: u32, bytes: u64, at: At) {
        self.pin(record, field, "keeps the alignment that its place gives it", at, |pins| {
            pins.aligned.insert((field, bytes))
        });
    }

    pub fn note_room(&mut self, record: u32) {
        self.verdicts[record as usize].pins.has_room = true;
    }

    /// Keeps the struct's size the same, but for a multiple of `bytes`.
    pub fn pin_stride(&mut self, record: u32, bytes: u64) {
        let pins = &mut self.verdicts[record as usize].pins;
        pins.stride = pins.stride.max(Some(bytes));
    }

    /// What the definitions alone show.
    fn judge_definitions(&mut self, program: &'p Program) {
        let records = self.records;
        for (unit, numbers) in program.units.iter().zip(&records.numbers) {
            for (record, reason, site) in &unit.refusals {
                self.refuse_for(
                    numbers[*record as usize],
                    reason.cause,
                    &*reason.detail,
                    site.into(),
                );
            }
            unit.firsts
                .iter()
                .for_each(|(record, site)| self.pin_first(numbers[*record as usize], site.into()));
        }
        for (number, views) in (0..).zip(&records.views) {
            let (record, at) = (views[0], At::from(&views[0].site));
            let sizes = |view: &'p crate::facts::Record| {
                view.members.iter().map(|member| (member.size, member.align))
            };
            if views.iter().any(|view| view.size != record.size || !sizes(view).eq(sizes(record))) {
                self.refuse_for(
                    number,
                    Cause::Mismatch,
                    "its size is not the same in all units",
                    at,
                );
            }
            if record.is_union {
                let detail =
                    format!("it can be read through another member of {}", records.title(number));
                for &inner in records.inner[number as usize].iter().flatten() {
                    self.refuse_for(inner, Cause::Union, detail.clone(), at);
                }
                continue;
            }
            let last = record.members.len().saturating_sub(1);
            for (position, member) in record.members.iter().enumerate() {
                let any = |has: fn(&Member) -> bool| {
                    views.iter().any(|view| has(&view.members[position]))
                };
                let is_named_so =
                    PADDING.iter().any(|word| member.label.to_lowercase().contains(word));
                let is_spare_array = !member.bounds.is_empty()
                    && !member.is_flexible()
                    && !any(|member| member.is_written);
                let has_code = program.units.iter().all(|unit| unit.first_format.is_none());
                if has_code && !any(|member| member.is_read) && (is_named_so || is_spare_array) {
                    let detail =
                        format!("nothing uses '{}', so it is taken for padding", member.label);
                    self.refuse_for(number, Cause::ExplicitLayout, detail, at);
                }
                let is_open = member.runs_on
                    || records.inner[number as usize][position]
                        .is_some_and(|inner| records.is_open(inner));
                if position < last && is_open {
                    self.pin_rest(number, position as u32, at);
                    self.pin_alignment(number, position as u32, record.align, at);
                }
            }
            self.verdicts[number as usize].pins.last = records.ends_in_array(number);
        }
    }

    pub fn verdicts(mut self) -> Vec<Verdict> {
        // A struct comes after those that it contains.
        for outer in (0..self.refused.len()).rev() {
            for why in self.refused[outer].clone() {
                let why = if self.records.get(outer as u32).is_union {
                    why
                } else {
                    self.via(why, Via::Struct(outer as u32))
                };
                self.records.inner[outer]
                    .iter()
                    .flatten()
                    .for_each(|&inner| self.refuse(inner, why));
            }
        }
        for (record, (verdict, refused)) in (0..).zip(self.verdicts.iter_mut().zip(&self.refused)) {
            let mut reasons: Vec<&Reason> =
                refused.iter().map(|&why| &self.reasons[why as usize]).collect();
            reasons.sort_by_key(|reason| reason.cause);
            let text = |Reason { cause, detail, at, via }: &Reason| {
                let detail = match *via {
                    Via::Struct(outer) if outer != record => {
                        format!(
                            "it is reached from {}, for which {detail}",
                            self.records.title(outer)
                        )
                    }
                    Via::UnknownPointer => {
                        format!("it is used through a pointer that is not followed, as {detail}")
                    }
                    _ => detail.to_string(),
                };
                (cause.because(detail).to_string(), at.site())
            };
            verdict.refused = reasons.into_iter().map(text).collect();
        }
        self.verdicts
    }
}
