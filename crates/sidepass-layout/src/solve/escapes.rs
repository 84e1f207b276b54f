//! Giving up on an object: its structs are refused, and so is all that it leads to.

use super::Solver;
use super::graph::{ANY, NOWHERE, Node, Value};
use super::places::Place;
use super::rules::Rule;
use super::verdicts::{At, Via, Why};

impl Solver<'_, '_> {
    /// Gives up on the object of a pointer, and on where that leads.
    pub fn lose(&mut self, place: Place, result: Node, why: Why) {
        self.escape_place(self.place(place).root, why);
        self.graph.add(result, Value::Unknown(why));
    }

    pub fn escape_place(&mut self, place: Place, mut why: Why) {
        if std::mem::replace(&mut self.state.places[place as usize].has_escaped, true) {
            return self
                .record_at(place)
                .into_iter()
                .for_each(|record| self.findings.refuse(record, why));
        }
        // That loses only further reasons for what is refused already.
        if self.is_coarse && self.place(self.place(place).root).has_escaped {
            self.graph.forget(place, why);
        }
        let Some(record) = self.record_at(place) else {
            let cell = self.place(place).cell;
            self.graph.add(cell, ANY);
            self.graph.add(cell, Value::Unknown(why));
            return self.rule(Rule::Escape(why), [cell, NOWHERE], At("", 0, 0));
        };
        self.findings.refuse(record, why);
        why = self.findings.via(why, Via::Struct(record));
        self.children(place).into_iter().for_each(|child| self.escape_place(child, why));
    }

    /// A value goes where anything may be done with it.
    pub fn escape(&mut self, value: Value, why: Why) {
        match value {
            Value::Pointer(place, _) | Value::Hash(place) => {
                self.escape_place(self.place(place).root, why)
            }
            Value::Stray(place, path) => {
                self.findings.refuse(self.state.paths[path as usize][0].0, why);
                self.escape_place(self.place(place).root, why);
            }
            Value::Function(symbol) => self.call_from_outside(symbol, why),
            Value::Handle(handle) => {
                if self.state.escaped_handles.insert(handle) {
                    self.rule(
                        Rule::Escape(why),
                        [self.state.handles[handle as usize].node, NOWHERE],
                        At("", 0, 0),
                    )
                }
            }
            Value::Unbased(_) => {}
            _ => self
                .measured(value)
                .into_iter()
                .for_each(|record| self.findings.refuse(record, why)),
        }
    }

    /// The structs whose layout decides a value.
    pub fn measured(&self, value: Value) -> Vec<u32> {
        match value {
            Value::Size(record, ..) => vec![record],
            Value::Padded(head, tail, _) => [head].into_iter().chain(tail).collect(),
            Value::Offset(path) => vec![self.state.paths[path as usize][0].0],
            Value::Unbased((record, _)) => vec![record],
            _ => Vec::new(),
        }
    }
}
