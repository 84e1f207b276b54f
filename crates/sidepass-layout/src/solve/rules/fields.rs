//! Named fields, members of unions, and tests of tags.

use rustc_hash::FxHashSet;

use super::*;
use crate::solve::graph::Graph;

impl<'p> Solver<'_, 'p> {
    /// A pointer that does not lead to a struct is used as one to it.
    pub fn mistake(&mut self, to: Node, pointer: Value, record: u32, at: At<'p>) {
        let expected = || self.records.title(record);
        let why = match pointer {
            Value::Unknown(why) => {
                let indirect = self.findings.via(why, Via::UnknownPointer);
                self.findings.refuse(record, indirect);
                return self.graph.add(to, pointer);
            }
            Value::Literal(_) => {
                self.findings.why(Cause::Cast, format!("a string is used as {}", expected()), at)
            }
            Value::Pointer(place, _) | Value::Stray(place, _) => {
                let expected = expected();
                let detail = match (self.record_at(place), self.field_of(place)) {
                    (Some(found), _) => format!(
                        "a pointer to {} is used as one to {expected}",
                        self.records.title(found)
                    ),
                    (_, Some((outer, _))) => {
                        format!("a field of {} is used as {expected}", self.records.title(outer))
                    }
                    _ => format!("memory that was not sized by its `sizeof` is used as {expected}"),
                };
                self.findings.why(Cause::Cast, detail, at)
            }
            _ => return,
        };
        self.findings.refuse(record, why);
        self.escape(pointer, why);
        self.graph.add(to, Value::Unknown(why));
    }

    pub(super) fn field(
        &mut self,
        to: Node,
        pointer: Value,
        (record, field): Field,
        at: At<'p>,
    ) -> Option<Value> {
        match pointer {
            Value::Pointer(place, position) => {
                if let Some((place, position)) = self.find_record(place, position, record, at) {
                    self.reach(place, position, Range::of(self.size_of(record)), at);
                    let position =
                        Position { is_untagged: position.is_untagged, ..Position::START };
                    return Some(Value::Pointer(self.child(place, field), position));
                }
                // It may be cast to a struct that starts with what is there.
                let mut path = vec![(record, 0)];
                while let Some(&Some(base)) =
                    self.records.inner[path[path.len() - 1].0 as usize].first()
                {
                    if let Some((place, position)) = self.find_record(place, position, base, at) {
                        path.iter().for_each(|&(outer, _)| self.findings.pin_first(outer, at));
                        let path = self.state.paths.insert_full(path).0 as u32;
                        if position.is_untagged && field != 0 {
                            self.use_twin(to, place, path, (record, field), at);
                            return None;
                        }
                        return self.field(to, Value::Stray(place, path), (record, field), at);
                    }
                    path.push((base, 0));
                }
            }
            // `container_of` or a cast has given a struct that is not there. The way back is fine.
            Value::Stray(place, path) if self.state.paths[path as usize][0].0 == record => {
                let path = self.state.paths[path as usize].clone();
                match &path[..] {
                    [last] if last.1 == field => return Some(start_of(place)),
                    [first, rest @ ..] if first.1 == field => {
                        return Some(Value::Stray(
                            place,
                            self.state.paths.insert_full(rest.to_vec()).0 as u32,
                        ));
                    }
                    _ => {
                        if self.finds_other_field(place, &path, (record, field)) {
                            let resort =
                                LastResort::Strays { to, pointer, field: (record, field), at };
                            self.state.last_resorts.push(resort);
                        }
                        return None;
                    }
                }
            }
            _ => {}
        }
        self.mistake(to, pointer, record, at);
        None
    }

    /// Whether an access to a field of a struct that is not there, relative to `place` at the end of
    /// `path` in it, finds a part of the object that is.
    fn finds_other_field(&self, place: Place, path: &[Field], (record, field): Field) -> bool {
        let offset_of =
            |(record, field): Field| self.records.offsets[record as usize][field as usize] as i64;
        let size = self.records.get(record).members[field as usize].size as i64;
        let mut offset =
            offset_of((record, field)) - path.iter().copied().map(offset_of).sum::<i64>();
        for inner in self.outward(place) {
            let bytes = self
                .record_at(inner)
                .map_or(self.place(inner).bytes, |record| self.size_of(record));
            if offset < bytes && offset + size.max(1) > 0 {
                return true;
            }
            offset += self.field_of(inner).map_or(0, offset_of);
        }
        let mut around = self.outward(place).into_iter().map(|inner| self.place(inner).shape);
        around.any(|shape| shape.is_array || shape.tail.is_some())
    }

    /// The heads of circular lists: links that point to themselves, and that walks stop at. A walk
    /// takes one for a part of an element, but only to find that it is the head.
    pub fn list_heads(&mut self) -> FxHashSet<Place> {
        let places = |graph: &Graph, node| {
            let place =
                |value| if let Value::Pointer(place, _) = value { Some(place) } else { None };
            FxHashSet::from_iter(graph.values(node).into_iter().filter_map(place))
        };
        let mut heads = FxHashSet::default();
        for comparison in self.state.comparisons.iter().filter(|found| !found.is_order) {
            let [left, right] = comparison.sides.map(|side| places(&self.graph, side));
            for (ends, walked) in [(&left, &right), (&right, &left)] {
                if ends.is_subset(walked) && (ends.len() < walked.len() || ends.len() == 1) {
                    heads.extend(ends);
                }
            }
        }
        heads.retain(|&head| {
            self.cells(head).into_iter().any(|cell| places(&self.graph, cell).contains(&head))
        });
        heads
    }

    /// A list's head, or a base with no tag yet, seems to lie in another struct than it does. That is
    /// meant if its holder has a like field as far away: one of the same name, one that is never read
    /// by its own, or one in a common prefix. Both structs then keep that distance.
    pub fn use_twin(&mut self, to: Node, head: Place, path: u32, used: Field, at: At<'p>) {
        let (&[link], Some(held), Some((holder, _))) =
            (&self.state.paths[path as usize][..], self.field_of(head), self.place(head).parent)
        else {
            return;
        };
        let records = self.records;
        let members = |record: u32| &records.get(record).members;
        let seen_from = |(record, link): Field, field: u32| {
            let offsets = &records.offsets[record as usize];
            let distance = offsets[field as usize] as i64 - offsets[link as usize] as i64;
            (distance, &members(record)[field as usize].ty)
        };
        let prefix = |record| {
            members(record).iter().take(link.1.max(used.1) as usize + 1).map(|member| &member.ty)
        };
        let is_meant = |&twin: &u32| {
            let name = &members(used.0)[used.1 as usize].label;
            let mut views =
                records.views[held.0 as usize].iter().map(|view| &view.members[twin as usize]);
            views.all(|member| member.label == *name || !member.is_read)
                || prefix(held.0).eq(prefix(used.0))
        };
        let mut fields = 0..members(held.0).len() as u32;
        let twin = fields.find(|&it| seen_from(held, it) == seen_from(link, used.1));
        if let Some(twin) = twin.filter(is_meant) {
            self.keep_distance(link, used.1, at);
            self.keep_distance(held, twin, at);
            let twin = self.child(holder, twin);
            self.graph.add(to, start_of(twin));
        }
    }

    pub(super) fn variant(
        &mut self,
        to: Node,
        pointer: Value,
        member: Field,
        guards: &'p [Guard],
        unit: usize,
        at: At<'p>,
    ) {
        let Some(found) = self.field(to, pointer, member, at) else { return };
        self.graph.add(to, found);
        let Value::Pointer(place, Position { is_untagged, .. }) = found else { return };
        let Some((union, _)) =
            self.place(place).parent.filter(|_| self.field_of(place) == Some(member))
        else {
            return;
        };
        let (records, numbers) = (self.records, &self.records.numbers[unit]);
        let guards = guards
            .iter()
            .map(|((record, field), tags)| ((numbers[*record as usize], *field), tags));
        for other in
            (0..records.get(member.0).members.len() as u32).filter(|&other| other != member.1)
        {
            let written = self.child(union, other);
            let type_of = |other: u32| &records.get(member.0).members[other as usize].ty;
            // Before its tag is set, a pointer is read only as what could be meant to hold it.
            let is_meant = !is_untagged
                || type_of(other) == type_of(member.1)
                || matches!(&**type_of(member.1), "void *" | "int64");
            if is_meant
                && !self.state.overlaid.contains(&(written, place))
                && records.may_be_read((member.0, other), guards.clone())
            {
                self.state.overlaid.insert((written, place));
                let all = self.graph.node();
                self.cells(written).into_iter().for_each(|cell| self.graph.connect(cell, all));
                self.cells(place).into_iter().for_each(|cell| self.graph.connect(all, cell));
            }
        }
    }

    pub(super) fn select(
        &mut self,
        to: Node,
        pointer: Value,
        path: u32,
        tags: &'p Tags,
        at: At<'p>,
    ) {
        let path = self.state.paths[path as usize].clone();
        let Value::Pointer(place, position) = pointer else { return self.graph.add(to, pointer) };
        let is_in_union = |this: &Self, place| {
            this.field_of(place).is_some_and(|(record, _)| this.records.get(record).is_union)
        };
        let holder = self
            .at_same_address(place, position)
            .into_iter()
            .find(|&other| self.record_at(other) == Some(path[0].0));
        let Some(holder) = holder.filter(|&holder| {
            !self.outward(holder).into_iter().any(|around| is_in_union(self, around))
        }) else {
            return self.graph.add(to, pointer);
        };
        let (mut tag, holder_record) = (holder, path[0].0);
        for (record, field) in path {
            if self.record_at(tag) != Some(record) {
                return self.graph.add(to, pointer);
            }
            tag = self.child(tag, field);
        }
        let watched = self.place(tag).cell;
        self.rule(Rule::Admit(to, pointer, tags), [watched, NOWHERE], at);
        if tags.has(0) {
            let is_untagged = self
                .at_same_address(place, position)
                .into_iter()
                .filter_map(|other| self.record_at(other))
                .count()
                > 1
                || self.records.has_union(holder_record);
            self.graph.add(
                to,
                Value::Pointer(
                    place,
                    Position { is_untagged: is_untagged || position.is_untagged, ..position },
                ),
            );
            self.state.last_resorts.push(LastResort::IfEmpty { watched, to, value: pointer });
        }
    }
}

pub(super) fn admits(tags: &Tags, tag: Value) -> bool {
    match (tag, tags) {
        (Value::Number(range), _) if !Range(0, i32::MAX.into()).contains(range) => true,
        (Value::Number(range), Tags::Only(values)) => {
            values.iter().any(|&value| range.contains(Range::of(value)))
        }
        (Value::Number(Range(low, high)), _) => (low..=high).any(|value| tags.has(value)),
        _ => true,
    }
}
