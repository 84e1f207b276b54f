//! Pointers that move: over elements, within a field, and between a struct and its parts.

use super::*;

impl<'p> Solver<'_, 'p> {
    pub(super) fn step(
        &mut self,
        nodes: [Node; 3],
        pointer: Value,
        count: Value,
        element: Element,
        stride: Stride,
        at: At<'p>,
    ) {
        let to = nodes[0];
        let is_back = matches!(stride, Stride::Back | Stride::Within);
        let (count, element) = match (count, element) {
            (Value::Size(record, count, _), Element::Bytes(1)) => {
                (Some(count), Element::Records(record, 1))
            }
            (Value::Offset(path), Element::Bytes(1)) => {
                return self.step_by_offset(to, pointer, path, is_back, at);
            }
            (Value::Length, Element::Bytes(1)) => (None, element),
            (Value::Number(count), _) => (Some(count), element),
            (Value::Length, _) => (Some(Range::NATURAL), element),
            _ => {
                // It may be the distance from this pointer to that one.
                if matches!(count, Value::Pointer(..)) {
                    self.graph.add(to, count);
                }
                self.observe(count, "moves a pointer by other than whole elements", at);
                (Some(Range::ANY), element)
            }
        };
        // What is taken from a pointer is not below zero, unless it is known to be.
        let count = count.map(|count| {
            if is_back && count.0 == i64::MIN { Range(0, count.1.max(0)) } else { count }
        });
        let count = count.map(|count| if is_back { count.negated() } else { count });
        let Value::Pointer(place, position) = pointer else {
            if matches!((pointer, count), (Value::Unknown(_), Some(Range(..0, ..=0)))) {
                self.step_back_from_unknown(at);
            }
            return match (pointer, element) {
                (Value::Stray(..), _) => self.step_stray(to, pointer, count, at),
                (Value::Unknown(_) | Value::Literal(_), Element::Records(record, _)) => {
                    self.mistake(to, pointer, record, at)
                }
                _ => self.graph.add(to, pointer),
            };
        };
        if count == Some(Range::ZERO) {
            return self.graph.add(to, pointer);
        }
        let (found, bytes) = match element {
            Element::Records(record, length) => {
                let count = count.unwrap_or(Range::ANY).times(if length == 0 {
                    Range::NATURAL
                } else {
                    Range::of(length as i64)
                });
                if let Some(found) = self.step_to_or_from_tail(place, position, record, count, at) {
                    return self.graph.add(to, start_of(found));
                }
                let Some(found) = self.find_record(place, position, record, at) else {
                    return self.mistake(to, pointer, record, at);
                };
                (found, Some(count.times(Range::of(self.size_of(record)))))
            }
            Element::Bytes(size) => {
                let is_scalars = |this: &Self, other: Place| {
                    this.record_at(other).is_none()
                        && (other == place
                            || this.place(other).bytes > 8
                            || this.place(other).shape.is_array)
                };
                let Some(found) = self.find(place, position, at, is_scalars) else {
                    let why = self.findings.why(
                        Cause::ByteWise,
                        "a pointer to it is moved by a number of bytes",
                        at,
                    );
                    return self.lose(place, to, why);
                };
                (
                    found,
                    count.map(|count| {
                        count.times(if size == 0 { Range::NATURAL } else { Range::of(size as i64) })
                    }),
                )
            }
        };
        let size = match element {
            Element::Records(record, _) => self.size_of(record),
            Element::Bytes(size) => size as i64,
        };
        self.step_within(nodes, found, bytes, size, stride, at)
    }

    /// An array field. A pointer may move in it, and each access is judged by how far it got.
    /// An index on the array itself that cannot be bounded keeps the fields behind the array.
    fn step_within(
        &mut self,
        [to, pointer, count]: [Node; 3],
        (place, position): (Place, Position),
        bytes: Option<Range>,
        size: i64,
        stride: Stride,
        at: At<'p>,
    ) {
        let data = self.place(place);
        let (room, is_array) = (data.bytes, data.shape.is_array);
        if data.parent.is_none() {
            if let (Some(record), Some(_)) = (data.shape.record, data.shape.tail) {
                let why = self.findings.why(
                    Cause::ByteWise,
                    "a pointer is moved by several of it, in a block that holds one",
                    at,
                );
                self.findings.refuse(record, why);
                return self.lose(place, to, why);
            }
            return self.graph.add(to, Value::Pointer(place, position));
        }
        let before = bytes.map_or(0, |bytes| position.range.plus(bytes).0);
        if before < 0 && is_array && stride != Stride::Within {
            self.keep_before(place, before.saturating_neg(), size, at);
        }
        let mut moved = match bytes {
            None if matches!(stride, Stride::Forward | Stride::Index) => {
                Position { is_in_text: true, ..position }
            }
            _ if position.is_in_text && bytes.is_none_or(|bytes| bytes.is_bounded()) => position,
            _ => position.moved(bytes.unwrap_or(Range(i64::MIN, 0))),
        };
        let Range(low, high) = moved.range;
        let is_known = low > i64::MIN && moved.range.is_bounded();
        let is_before = match stride {
            Stride::Index | Stride::Within => high < 0,
            _ => low < 0 && (high <= 0 || !is_array || is_known),
        };
        if is_before {
            let index = if stride == Stride::Index { count } else { NOWHERE };
            self.state.last_resorts.push(LastResort::StepsBack { pointer, index, to, place, at });
        }
        if high < 0 {
            return;
        }
        let is_trusted = stride == Stride::Index && room > size && !self.has_room_behind(place);
        if is_trusted && !moved.range.is_bounded() {
            for like in self.join_likes(place, at) {
                self.share(like, place, size, at);
            }
            self.keep_followers(place, at);
            moved.range.1 = room - size;
        }
        moved.range.0 = low.max(0);
        if room == i64::MAX && !moved.is_start() {
            moved = Position { range: Range::NATURAL, moves: 1, is_in_text: false, ..moved };
        }
        self.graph.add(to, Value::Pointer(place, moved));
    }

    /// Data at `p + 1` lies behind the struct whatever its size, if the block has room for it.
    fn step_to_or_from_tail(
        &mut self,
        place: Place,
        position: Position,
        record: u32,
        count: Range,
        at: At<'p>,
    ) -> Option<Place> {
        let root = self.place(place).root;
        if self.place(root).shape.tail.is_none() || self.record_at(root) != Some(record) {
            return None;
        }
        if self.place(place).parent == Some((root, TAIL)) {
            return (count == Range::of(-1) && position.is_start()).then_some(root);
        }
        (count == Range::ONE).then(|| self.find_record(place, position, record, at))??;
        if self.records.ends_in_array(record) {
            self.findings.refuse_for(
                record,
                Cause::ByteWise,
                "what follows it is reached both past its end and by its last array",
                at,
            );
        }
        Some(self.child(root, TAIL))
    }

    pub(super) fn step_stray(&mut self, to: Node, stray: Value, count: Option<Range>, at: At<'p>) {
        if count == Some(Range::ZERO) {
            return self.graph.add(to, stray);
        }
        let why = self.findings.why(
            Cause::Cast,
            "`container_of` is used on a pointer that is not to that field",
            at,
        );
        self.escape(stray, why);
        self.graph.add(to, Value::Unknown(why));
    }

    fn step_by_offset(&mut self, to: Node, pointer: Value, number: u32, is_back: bool, at: At<'p>) {
        let path = self.state.paths[number as usize].clone();
        if !is_back {
            let mut from = self.graph.holding(pointer);
            for field in path {
                let next = self.graph.node();
                let is_union = self.records.get(field.0).is_union;
                let rule = if is_union {
                    Rule::Variant(next, field, &[], 0)
                } else {
                    Rule::Field(next, field)
                };
                self.rule(rule, [std::mem::replace(&mut from, next), NOWHERE], at);
            }
            return self.graph.connect(from, to);
        }
        if let Value::Pointer(place, position) = pointer {
            let ends_path = |this: &Self, place: Place| {
                let fields = this.outward(place).into_iter().map(|inner| this.field_of(inner));
                fields
                    .chain([None])
                    .zip(path.iter().rev())
                    .all(|(found, field)| found == Some(*field))
            };
            if let Some((found, _)) = self.find(place, position, at, ends_path) {
                return self.graph.add(to, start_of(self.outward(found)[path.len()]));
            }
            let (record, field) = path[path.len() - 1];
            let link = self.records.inner[record as usize][field as usize];
            if let Some((head, _)) =
                link.and_then(|link| self.find_record(place, position, link, at))
            {
                return self.graph.add(to, Value::Stray(head, number));
            }
        }
        self.mistake(to, pointer, path[0].0, at);
    }

    pub(super) fn grown(&mut self, value: Value, is_up: bool, at: At<'p>) -> Value {
        if matches!(value, Value::Padded(..)) && !is_up {
            self.observe(value, "is counted down", at);
        }
        let grow =
            |Range(low, high)| if is_up { Range(low, i64::MAX) } else { Range(i64::MIN, high) };
        match value {
            Value::Number(range) => Value::Number(grow(range)),
            Value::Size(record, ..) => Value::Size(record, Range::NATURAL, true),
            Value::Pointer(place, position)
                if is_up && self.place(place).bytes < i64::MAX && !position.is_in_text =>
            {
                Value::Pointer(place, Position { range: Range::NATURAL, moves: 1, ..position })
            }
            _ => value,
        }
    }
}
