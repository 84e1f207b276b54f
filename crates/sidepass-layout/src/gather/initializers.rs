//! Notes each initialiser of a struct, for `sidepass layout patch`, and those that depend on the
//! order of their fields.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use sidepass_sdk::syntax::NodeKind;

use super::expressions::Walk;
use crate::facts::{Cause, Initializer, Reach};

impl Walk<'_> {
    pub(super) fn note_initializer(&mut self, definition: usize, value: usize) {
        let known = self.known(value);
        let record =
            known.ty.inline_record().filter(|_| self.node(value).kind == NodeKind::Aggregate);
        let Some(record) = record.filter(|_| self.unit.matters(&known.ty)).cloned() else { return };
        let mut values = BTreeMap::new();
        self.count_values(value, "", &mut values);
        let at = self.site(definition);
        self.unit.initializers.insert(Initializer {
            at,
            record,
            bounds: known.bounds.clone(),
            values,
        });
    }

    /// In `struct s x = {.start = p, .end = x.start + n}`, the compiler fills the fields by offset.
    pub(super) fn check_reads_itself(&mut self, variable: usize, value: usize) {
        let (local, known) = (self.node(variable), self.known(variable));
        if local.kind != NodeKind::Local || known.ty.inline_record().is_none() {
            return;
        }
        let (mut pending, mut seen) = (vec![(value, false)], FxHashSet::default());
        while let Some((index, is_place)) = pending.pop() {
            let node = self.node(index);
            if node.kind == NodeKind::Local && node.value == local.value && !is_place {
                let reason = Cause::ExplicitLayout
                    .because("an initialiser reads the object that it is filling");
                return self.refuse(&known.ty, Reach::Contents, reason, variable);
            }
            for (position, &operand) in node.operands.iter().enumerate() {
                let is_part =
                    matches!(node.kind, NodeKind::Field | NodeKind::Index) && position == 0;
                let next = (operand, node.kind == NodeKind::AddressOf || (is_place && is_part));
                pending.extend(seen.insert(next).then_some(next));
            }
        }
    }

    fn count_values(&self, value: usize, path: &str, counts: &mut BTreeMap<String, usize>) {
        let (node, known) = (self.node(value), self.known(value));
        if node.kind != NodeKind::Aggregate {
            return *counts.entry(path.into()).or_default() += 1;
        }
        let record = known
            .ty
            .inline_record()
            .filter(|_| known.bounds.is_empty())
            .and_then(|id| self.unit.record(id));
        for element in node.operands.iter().map(|&element| self.node(element)) {
            let member = record.and_then(|record| record.members.get(element.value as usize));
            let path = member
                .map_or_else(|| format!("{path}[]"), |member| format!("{path}.{}", member.label));
            self.count_values(element.operands[0], &path, counts);
        }
    }
}
