//! Which values of a tag go with which member of the union beside it.
//!
//! `v->kind = TEXT; v->as.text = s;` pairs `TEXT` with `text`, and `case TEXT: puts(v->as.text)`
//! reads under that tag. If each write is paired, a read cannot get what another member was given.

use super::expressions::Access;
use super::statements::Lowering;
use crate::c::tree::*;
use crate::c::types::RecordIndex;
use crate::code::{self, *};

/// What a test has shown of the tag of the struct with this key.
#[derive(Clone)]
pub struct Known {
    key: String,
    guard: Guard,
    /// The struct is a variable whose address is never taken.
    is_private: bool,
}

impl Known {
    /// Keeps what holds on both of two ways.
    pub fn merge(known: &mut Vec<Known>, other: &[Known]) {
        known.retain_mut(|Known { key, guard: (tag, tags), .. }| {
            let same = other.iter().find(|other| other.key == *key && other.guard.0 == *tag);
            same.map(|same| *tags = tags.or(&same.guard.1)).is_some()
        });
    }
}

/// A write to the struct with this key.
pub enum Event {
    Tag(String, Guard),
    /// With the tags that were written beside it, and those that were tested before it.
    Member(String, code::Field, Vec<Guard>, Vec<Guard>),
}

impl<'a> Lowering<'a, '_> {
    fn has_union(&self, record: RecordIndex) -> bool {
        let records = &self.gathering.parsed.records;
        let mut inner = records[record].fields.iter().filter_map(|field| field.ty.record());
        !records[record].is_union && inner.any(|inner| records[inner].is_union)
    }

    /// The struct and the field of an expression that may be a tag.
    fn as_tag(&self, expr: &'a Expr) -> Option<(&'a Expr, code::Field)> {
        let Form::Member(holder, record, field) = &expr.kind else { return None };
        let is_tag = expr.ty.integer().is_some() && self.has_union(*record);
        Some((holder, self.own_field(*record, *field).filter(|_| is_tag)?))
    }

    pub fn note_guard(&mut self, tested: &'a Expr, tags: &Tags) {
        let Some((holder, tag)) = self.as_tag(tested) else { return };
        let Some(key) = self.key(holder) else { return };
        let is_private =
            matches!(holder.kind, Form::Local(local) if !self.body.locals[local].is_addressed);
        let guards = &mut self.state.guards;
        match guards.iter_mut().find(|known| known.key == key && known.guard.0 == tag) {
            Some(Known { guard: (_, known), .. }) => *known = known.and(tags),
            None => guards.push(Known { key, guard: (tag, tags.clone()), is_private }),
        }
    }

    /// Other code may have changed a tag, or what a key stands for.
    pub fn forget_guards(&mut self) {
        self.state.guards.retain(|known| known.is_private);
    }

    pub fn forget_guards_for(&mut self, stored: &Expr) {
        let may_hold_tag = stored.ty.record().is_some();
        match stored.kind {
            Form::Member(_, record, field) if !may_hold_tag => {
                let name = format!(").{record}.{field}");
                self.state.guards.retain(|known| !known.key.contains(&name))
            }
            _ if may_hold_tag => self.state.guards.clear(),
            _ => self.forget_guards(),
        }
    }

    /// Notes that an object may be given a value.
    pub fn note_tag(&mut self, target: &'a Expr, value: Option<i128>) {
        let Some((holder, tag)) = self.as_tag(target) else { return };
        let key = self.key(holder);
        self.state.guards.retain(|known| {
            known.guard.0 != tag || (known.is_private && key.as_ref() != Some(&known.key))
        });
        self.write_tag(key, tag, value);
    }

    fn write_tag(&mut self, key: Option<String>, tag: code::Field, value: Option<i128>) {
        let guard = (tag, value.map_or(Tags::ALL, |value| Tags::Only(vec![value as i64])));
        match key {
            Some(key) => self.run.push(Event::Tag(key, guard)),
            None => self.gathering.unit.retags.push(guard),
        }
    }

    fn write_member(&mut self, key: Option<String>, member: code::Field, tested: Vec<Guard>) {
        let Some(key) = key else { return self.gathering.unit.variants.push((member, tested)) };
        let is_repeat = matches!(self.run.last(), Some(Event::Member(last, same, ..)) if *last == key && *same == member);
        if !is_repeat {
            self.run.push(Event::Member(key, member, Vec::new(), tested));
        }
    }

    /// The address of a member of a union.
    pub fn variant(
        &mut self,
        address: Var,
        union: &'a Expr,
        member: code::Field,
        access: Access,
        at: At,
    ) -> Var {
        let key = if let Form::Member(holder, ..) = &union.kind { self.key(holder) } else { None };
        let known = self.state.guards.iter().filter(|known| Some(&known.key) == key.as_ref());
        let guards: Vec<Guard> = known.map(|known| known.guard.clone()).collect();
        if access != Access::Read {
            self.write_member(key, member, guards.clone());
        }
        let is_fresh = self.was_just_written(union, member);
        self.emit(at, |to| match access {
            Access::Read if is_fresh => Op::Field(to, address, member),
            Access::Write => Op::Field(to, address, member),
            _ => Op::Variant(to, address, member, guards),
        })
    }

    /// Notes a value of an initialiser.
    pub fn note_part(&mut self, object: Var, part: &Part) {
        let key =
            |depth: usize| Some(format!("{object} {:?} {:?}", &part.path[..depth], part.indices));
        for (depth, &(record, field)) in part.path.iter().enumerate() {
            let Some(own) = self.own_field(record, field) else { return };
            if self.gathering.parsed.records[record].is_union {
                self.write_member(depth.checked_sub(1).and_then(key), own, Vec::new());
            } else if depth + 1 == part.path.len()
                && part.value.ty.integer().is_some()
                && self.has_union(record)
            {
                self.write_tag(key(depth), own, part.value.constant());
            }
        }
    }

    /// Pairs each tag with the write before it if that has none, and else with the next.
    pub fn end_run(&mut self) {
        let mut run = std::mem::take(&mut self.run);
        for position in 0..run.len() {
            let Event::Tag(key, guard) = &run[position] else { continue };
            let (key, guard) = (key.clone(), guard.clone());
            let is_related = |other: &usize| match &run[*other] {
                Event::Tag(other, (tag, _)) => *other == key && *tag == guard.0,
                Event::Member(other, ..) => *other == key,
            };
            let is_free = |other: &usize| matches!(&run[*other], Event::Member(_, _, paired, _) if paired.iter().all(|(tag, _)| *tag != guard.0));
            const NEARBY: usize = 32;
            let before = (0..position).rev().take(NEARBY).find(is_related).filter(is_free);
            let partner =
                before.or((position + 1..run.len()).take(NEARBY).find(is_related).filter(is_free));
            let mut is_replaced = false;
            if let Some(Event::Member(_, (union, member), paired, _)) =
                partner.map(|it| &mut run[it])
            {
                paired.push(guard.clone());
                // The rest of a member that is written in parts is what the last one left.
                let written =
                    &self.gathering.unit.records[*union as usize].members[*member as usize];
                is_replaced = written.record.is_none() && written.bounds.is_empty();
            }
            if !is_replaced {
                self.gathering.unit.retags.push(guard);
            }
        }
        for event in run {
            if let Event::Member(_, member, mut paired, mut tested) = event {
                tested.retain(|(tag, _)| paired.iter().all(|(other, _)| other != tag));
                paired.append(&mut tested);
                self.gathering.unit.variants.push((member, paired));
            }
        }
    }
}
