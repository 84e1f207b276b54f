//! What has just been learnt of a value in memory, and holds until something may have changed it.
//!
//! After `if (all[i]->kind == CIRCLE)`, `all[i]` is a circle. After `v->as.text = s`, that member
//! holds nothing that another was given. After `if (p->count < 8)`, that count is below 8.

use std::mem::discriminant;

use super::statements::Lowering;
use crate::c::tree::*;
use crate::c::types::VOLATILE;
use crate::code::{self, *};
use crate::facts::Cause;

/// Each starts with the key of its expression.
#[derive(Clone, PartialEq)]
pub enum Recent {
    /// The pointer leads to one of these tags, along this path.
    Tagged(String, Vec<code::Field>, Tags),
    /// This member of the union was the last to be written.
    Written(String, code::Field),
    /// The integer is below this limit, or else is not the limit.
    Limited(String, Relation, i64),
    Freed(String),
}

impl Recent {
    fn key(&self) -> &str {
        let (Recent::Tagged(key, ..)
        | Recent::Written(key, _)
        | Recent::Limited(key, ..)
        | Recent::Freed(key)) = self;
        key
    }
}

/// Each test of a kind that is remembered costs an op at each read.
const MAX_RECENT: usize = 4;

impl<'a> Lowering<'a, '_> {
    pub fn remember(&mut self, news: Recent) {
        let is_alike = |old: &&Recent| discriminant(*old) == discriminant(&news);
        if self.state.recent.iter().filter(is_alike).count() < MAX_RECENT {
            self.state.recent.push(news);
        }
    }

    fn recall(&self, expr: &Expr) -> Vec<Recent> {
        let key = if self.state.recent.is_empty() { None } else { self.key(expr) };
        self.state.recent.iter().filter(|it| Some(it.key()) == key.as_deref()).cloned().collect()
    }

    pub fn note_limit(&mut self, count: &Expr, relation: Relation, limit: Option<i128>) {
        let is_in_union = |inner: &Expr| matches!(inner.kind, Form::Member(_, record, _) if self.gathering.parsed.records[record].is_union);
        let is_named = matches!(count.kind, Form::Member(..) | Form::Symbol(_))
            && count.ty.qualifiers & VOLATILE == 0
            && !count.walk().any(is_in_union);
        let limit = limit.and_then(|limit| i32::try_from(limit).ok()).filter(|limit| *limit > 1);
        let (relation, limit) = match (relation, limit.map(i64::from)) {
            _ if !is_named || count.ty.integer().is_none() => return,
            (Relation::AtMost, Some(most)) => (Relation::Less, most + 1),
            (Relation::Less | Relation::Unequal, Some(limit)) => (relation, limit),
            _ => return,
        };
        self.key(count)
            .into_iter()
            .for_each(|key| self.remember(Recent::Limited(key, relation, limit)));
    }

    /// The number at which a test stops this counter.
    pub fn limit_of(&self, count: &Expr) -> Option<i64> {
        let limit = |it| if let Recent::Limited(.., limit) = it { Some(limit) } else { None };
        self.recall(count).into_iter().filter_map(limit).min()
    }

    /// Leaves of what was read the values that have passed its tests.
    pub fn select_recent(&mut self, read: &Expr, mut value: Var) -> Var {
        for recent in self.recall(read) {
            value = match recent {
                Recent::Tagged(_, path, tags) => {
                    self.emit(read.at, |to| Op::Select(to, value, path, tags))
                }
                Recent::Limited(_, relation, limit) => {
                    let limit = self.number(Range::of(limit), read.at);
                    self.emit(read.at, |to| Op::Narrow(to, value, relation, limit))
                }
                Recent::Written(..) | Recent::Freed(_) => value,
            }
        }
        value
    }

    pub fn was_just_written(&self, union: &Expr, member: code::Field) -> bool {
        self.key(union).is_some_and(|key| self.state.recent.contains(&Recent::Written(key, member)))
    }

    /// A scalar field changes only the expressions that name it, and an element of an array changes
    /// no integer that has a name. Any other store may change all.
    pub fn note_store(&mut self, target: &Expr) {
        if let Form::Deref(element) = &target.kind
            && let Form::Step { pointer, .. } = &element.kind
            && let Form::AddressOf(array) = &pointer.kind
            && matches!(array.kind, Form::Member(..))
            && array.ty.is_array()
        {
            // With no step in its key, it lies in no element and depends on none.
            return self
                .state
                .recent
                .retain(|it| matches!(it, Recent::Limited(key, ..) if !key.contains(' ')));
        }
        let Form::Member(outer, record, field) = &target.kind else {
            return self.state.recent.clear();
        };
        let is_union = |record: &usize| self.gathering.parsed.records[*record].is_union;
        let holders = std::iter::successors(Some(target), |inner| match &inner.kind {
            Form::Member(outer, ..) => Some(outer),
            _ => None,
        });
        let is_in_union = { holders }
            .any(|holder| matches!(&holder.kind, Form::Member(_, record, _) if is_union(record)));
        let written = self.key(outer).zip(self.own_field(*record, *field));
        let written = written.filter(|_| is_union(record) && target.ty.is_pointer());
        let (is_plain, name) =
            (!is_in_union && target.ty.record().is_none(), format!(").{record}.{field}"));
        self.state.recent.retain(|recent| is_plain && !recent.key().contains(&name));
        self.state.recent.extend(written.map(|(key, member)| Recent::Written(key, member)));
    }

    /// A function of the library that gets only numbers and strings changes none of the pointers.
    pub fn note_call(&mut self, callee: Option<&Symbol>, arguments: &[Expr]) {
        let is_plain = |given: &Expr| {
            let is_scalar = |it: &Expr| matches!(&it.kind, Form::AddressOf(object) if matches!(object.kind, Form::Member(..) | Form::Symbol(_)) && !object.ty.is_array());
            matches!(self.class(&given.ty), Class::Plain | Class::Text)
                && !is_scalar(given.without_casts())
        };
        let is_harmless = |symbol: &Symbol| {
            let is_library = symbol.is_system && !symbol.is_defined;
            is_library && (arguments.iter().all(is_plain) || symbol.name == "fprintf")
        };
        if !callee.is_some_and(is_harmless) {
            self.forget_memory();
        }
    }

    pub fn forget_memory(&mut self) {
        self.state.recent.clear();
        self.forget_guards();
    }

    /// `free(p); p = p->next;` works only as long as `free` leaves those bytes alone.
    pub fn note_freed_holder(&mut self, read: &Expr) {
        if let Form::Member(holder, record, _) = &read.kind
            && let Form::Deref(pointer) = &holder.kind
            && self.recall(pointer).iter().any(|it| matches!(it, Recent::Freed(_)))
        {
            let reason = Cause::NotUnderstood.because("a field is read after it is freed");
            self.gathering.refuse(*record, reason, read.at);
        }
    }
}
