//! What has just been learnt of a value in memory, and holds until something may have changed it.
//!
//! After `if (all[i]->kind == CIRCLE)`, `all[i]` is a circle. After `v->as.text = s`, that member
//! holds nothing that another was given.

use super::statements::Lowering;
use crate::c::tree::*;
use crate::code::{self, *};

/// Each starts with the key of its expression.
#[derive(Clone, PartialEq)]
pub enum Recent {
    /// The pointer leads to one of these tags, along this path.
    Tagged(String, Vec<code::Field>, Tags),
    /// This member of the union was the last to be written.
    Written(String, code::Field),
}

impl<'a> Lowering<'a, '_> {
    /// Leaves of a pointer that was read the objects that have passed its tests.
    pub fn select_recent(&mut self, pointer: &Expr, mut value: Var) -> Var {
        if self.state.recent.is_empty() || !pointer.ty.is_pointer() {
            return value;
        }
        let key = self.key(pointer);
        for recent in self.state.recent.clone() {
            match recent {
                Recent::Tagged(tested, path, tags) if key.as_ref() == Some(&tested) => {
                    value = self.emit(pointer.at, |to| Op::Select(to, value, path, tags))
                }
                _ => {}
            }
        }
        value
    }

    pub fn was_just_written(&self, union: &Expr, member: code::Field) -> bool {
        self.key(union).is_some_and(|key| self.state.recent.contains(&Recent::Written(key, member)))
    }

    /// A scalar field changes only the expressions that name it. Any other store may change all.
    pub fn note_store(&mut self, target: &Expr) {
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
        self.state.recent.retain(|(Recent::Tagged(key, ..) | Recent::Written(key, _))| {
            is_plain && !key.contains(&name)
        });
        self.state.recent.extend(written.map(|(key, member)| Recent::Written(key, member)));
    }

    /// A function of the library that gets only numbers and strings changes none of the pointers.
    pub fn note_call(&mut self, callee: Option<&Symbol>, arguments: &[Argument]) {
        let is_plain = |given: &Argument| matches!(given.1, Class::Plain | Class::Text);
        let is_harmless = |symbol: &Symbol| {
            let is_library = symbol.is_system && !symbol.is_defined;
            is_library && (arguments.iter().all(is_plain) || symbol.name == "fprintf")
        };
        if !callee.is_some_and(is_harmless) {
            self.state.recent.clear();
        }
    }
}
