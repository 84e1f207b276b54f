//! Notes each initialiser of a struct, for `sidepass layout patch`.

use std::collections::BTreeMap;

use sidepass_sdk::syntax::NodeKind;

use super::expressions::Walk;
use crate::facts::Initializer;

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
