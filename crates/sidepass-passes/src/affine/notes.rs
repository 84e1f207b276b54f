//! Remarks that are gathered while their ops still stand, and may be thrown away.

use rustc_hash::FxHashSet;
use sidepass_sdk::prelude::*;

use super::rewrite::ancestors;

struct Note {
    op: Op,
    function: Option<String>,
    is_applied: bool,
    message: String,
}

#[derive(Default)]
pub struct Notes(Vec<Note>);

impl Notes {
    pub fn applied(&mut self, module: &Module, op: Op, message: impl ToString) {
        self.add(module, op, true, message.to_string());
    }

    pub fn missed(&mut self, module: &Module, op: Op, reason: impl ToString) {
        self.add(module, op, false, reason.to_string());
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// For edits that are taken back.
    pub fn forget_applied_from(&mut self, first: usize) {
        self.0.extract_if(first.., |note| note.is_applied).for_each(drop);
    }

    fn add(&mut self, module: &Module, op: Op, is_applied: bool, message: String) {
        let symbol = |op| module.as_str(module.attr(op, "sym_name")?);
        let function =
            [op].into_iter().chain(ancestors(module, op)).find_map(symbol).map(str::to_owned);
        self.0.push(Note { op, function, is_applied, message });
    }

    /// Copies of one op that are declined for one reason give one remark.
    pub fn deliver(self, module: &Module, cx: &mut Context) {
        let mut declined = FxHashSet::default();
        for Note { op, function, is_applied, message } in self.0 {
            if is_applied {
                cx.applied(op, message).function = function;
            } else if declined.insert((module.pos(op), message.clone())) {
                cx.missed(op, message).function = function;
            }
        }
    }
}
