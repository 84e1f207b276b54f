//! Allocations, and what their sizes say that they hold.

use super::*;

impl<'p> Solver<'_, 'p> {
    pub(super) fn allocate(&mut self, to: Node, site: u32, shape: Shape, size: Value, at: At<'p>) {
        let shape = match self.padded(size).unwrap_or(size) {
            Value::Size(record, count, _) => {
                if count.1 > 1 && self.records.is_open(record) {
                    let detail = "several of it are allocated, which may give its last array room";
                    self.findings.refuse_for(record, Cause::Size, detail, at);
                }
                let is_array = shape.is_array || count != Range::ONE;
                Shape { record: Some(record), is_array, ..shape }
            }
            Value::Padded(record, tail, _) => {
                let mut last = self.records.inner[record as usize].last().copied().flatten();
                last = last.filter(|&last| {
                    self.records
                        .get(record)
                        .members
                        .last()
                        .is_some_and(|member| !member.bounds.is_empty())
                        && Some(last) != tail
                });
                if let Some(element) = last {
                    self.findings.refuse_for(
                        element,
                        Cause::Size,
                        "an array of it is allocated without its `sizeof`",
                        at,
                    );
                }
                Shape { record: Some(record), tail: Some(tail), is_array: false, ..shape }
            }
            // A wrapper asks for one byte in place of none.
            Value::Number(bytes) if Range(0, 1).contains(bytes) => return,
            _ => {
                self.observe(size, "is the size of a block that holds only a part of it", at);
                if shape.origin == Origin::Arena {
                    return;
                }
                Shape { is_array: true, ..shape }
            }
        };
        let object = self.object(site, shape);
        self.state.mapped.extend(shape.is_aligned.then_some((object, size)));
        self.graph.add(to, start_of(object));
    }

    /// The offset of a last array is the size of all else.
    pub(super) fn padded(&self, value: Value) -> Option<Value> {
        let Value::Offset(path) = value else { return None };
        let path = &self.state.paths[path as usize];
        let is_last =
            |&(record, field): &Field| field as usize + 1 == self.records.get(record).members.len();
        let (record, field) = path[path.len() - 1];
        let is_array = !self.records.get(record).members[field as usize].bounds.is_empty();
        (is_array && path.iter().all(is_last)).then_some(Value::Padded(path[0].0, None, false))
    }

    /// Which objects lie in a page depends on their size, so only whole mappings may be given up.
    pub fn judge_pages(&mut self) {
        for ([pointer, size], at) in std::mem::take(&mut self.state.paged) {
            for value in self.graph.values(pointer) {
                let Value::Pointer(place, _) = value else { continue };
                let root = self.place(place).root;
                let is_whole = self.graph.values(size).into_iter().all(|size| {
                    size == Value::Number(Range::ZERO) || self.state.mapped.contains(&(root, size))
                });
                if let Some(record) = self.record_at(root).filter(|_| !is_whole) {
                    let detail = "some of the pages that it lies in are given up";
                    self.findings.refuse_for(record, Cause::Size, detail, at);
                }
            }
        }
    }

    pub(super) fn free(&mut self, pointer: Value, at: At<'p>) {
        if let Value::Pointer(place, position) = pointer {
            self.find(place, position, at, |this, other| this.place(other).parent.is_none());
        }
    }
}
