//! Reads and writes: of one scalar, and of a span of bytes.

use super::*;

impl<'p> Solver<'_, 'p> {
    pub(super) fn load(&mut self, to: Node, pointer: Value, scalar: Scalar, at: At<'p>) {
        match pointer {
            Value::Pointer(place, position) => match self.access(place, position, scalar, at) {
                Ok(reached) => {
                    self.note_read(reached[0]);
                    self.graph.connect(self.place(reached[0]).cell, to);
                    // Only a part of a pointer fits in a smaller scalar.
                    let later = if reached.len() > 1 && scalar.0 < 8 {
                        self.broken_into(to, at)
                    } else {
                        to
                    };
                    for &place in &reached[1..] {
                        self.cells(place)
                            .into_iter()
                            .for_each(|cell| self.graph.connect(cell, later));
                    }
                }
                Err(why) => {
                    self.lose(place, to, why);
                    self.graph.add(to, ANY);
                }
            },
            Value::Literal(_) => self.graph.add(to, ANY),
            Value::Unknown(_) => {
                [pointer, ANY].into_iter().for_each(|value| self.graph.add(to, value))
            }
            Value::Stray(..) => {
                self.step_stray(to, pointer, None, at);
                self.graph.add(to, ANY);
            }
            _ => {}
        }
    }

    pub(super) fn is_single_field(&self, pointer: Value) -> bool {
        let Value::Pointer(place, _) = pointer else { return false };
        self.member_at(place).is_some_and(|member| member.ty == "char" && member.bounds.is_empty())
    }

    /// A node whose pointers come to another as numbers.
    fn broken_into(&mut self, to: Node, at: At<'p>) -> Node {
        let pieces = self.graph.node();
        self.rule(Rule::Break(to), [pieces, NOWHERE], at);
        pieces
    }

    pub(super) fn store(&mut self, from: Node, pointer: Value, scalar: Scalar, at: At<'p>) {
        let why = match pointer {
            Value::Pointer(place, position) => match self.access(place, position, scalar, at) {
                Ok(_) if self.record_at(place).is_some_and(|it| self.records.has_union(it)) => {
                    self.findings.why(Cause::FirstMember, "its tag may be written by a cast", at)
                }
                Ok(reached) => {
                    let is_in_text = position.is_in_text && scalar.0 > 0;
                    self.note_write(
                        reached[0],
                        Position { is_in_text, ..position },
                        Range::of(scalar.0 as i64),
                        from,
                        at,
                    );
                    return self.fill(from, &reached, at);
                }
                Err(why) => why,
            },
            Value::Stray(..) => self.findings.why(
                Cause::Cast,
                "`container_of` is used on a pointer that is not to that field",
                at,
            ),
            Value::Unknown(why) => self.findings.via(why, Via::UnknownPointer),
            _ => return,
        };
        self.escape(pointer, why);
        self.rule(Rule::Escape(why), [from, NOWHERE], at);
    }

    /// Stores to a place, and to those that the store may run on into.
    fn fill(&mut self, from: Node, reached: &[Place], at: At<'p>) {
        self.cells(reached[0]).into_iter().for_each(|cell| self.graph.connect(from, cell));
        if reached.len() > 1 {
            // Text from outside is not taken for a pointer.
            let known = self.graph.node();
            self.rule(Rule::Known(known), [from, NOWHERE], at);
            for &later in &reached[1..] {
                self.cells(later).into_iter().for_each(|cell| self.graph.connect(known, cell));
            }
        }
    }

    pub(super) fn span(&mut self, span: Span, pointer: Value, size: Value, at: At<'p>) {
        let (shape, bytes) = match size {
            Value::Number(bytes) if bytes.1 <= 0 && bytes.0 >= 0 => return,
            Value::Size(_, count, _) if count == Range::ZERO => return,
            Value::Size(record, count, _) => (
                Shape { record: Some(record), ..Shape::default() },
                count.times(Range::of(self.size_of(record))),
            ),
            Value::Padded(record, tail, _) => {
                (Shape { record: Some(record), tail: Some(tail), ..Shape::default() }, Range::ZERO)
            }
            Value::Length => (Shape::default(), Range::ZERO),
            Value::Number(bytes) if bytes.1 < 0 => (Shape::default(), Range::NATURAL),
            Value::Number(bytes) => (Shape::default(), bytes),
            _ => {
                self.observe(size, "is the length of some bytes", at);
                (Shape::default(), Range::NATURAL)
            }
        };
        if let (Span::Show(why), Some(record)) = (span, shape.record) {
            self.escape(size, why);
            self.findings.refuse(record, why);
        }
        if let Span::Text(_) = span {
            self.observe(size, "is the room for a string", at);
        }
        let is_text =
            size == Value::Length || (matches!(span, Span::Text(_)) && !bytes.is_bounded());
        let found = match (pointer, shape.record) {
            (Value::Pointer(place, position), Some(record)) => {
                let found = self.find_record(place, position, record, at);
                let has_tail =
                    |data: &PlaceData| data.parent.is_none() && data.shape.tail == shape.tail;
                found.filter(|(place, _)| shape.tail.is_none() || has_tail(self.place(*place)))
            }
            (Value::Pointer(place, position), None) => {
                self.find(place, position, at, |this, other| {
                    let data = this.place(other);
                    data.shape.record.is_none()
                        && (other == place
                            || if is_text { data.shape.is_array } else { bytes.1 <= data.bytes })
                })
            }
            (Value::Unknown(_) | Value::Literal(_) | Value::Stray(..), _) => None,
            _ => return,
        };
        let Some((place, position)) = found else {
            return self.span_elsewhere(span, pointer, size, shape, at);
        };
        if let Some(record) = shape.record.filter(|_| shape.tail.is_none()) {
            self.cover_head(span, place, record, at);
        }
        let reached = match is_text {
            true => self.reach(place, Position { is_in_text: true, ..position }, Range::ZERO, at),
            false => self.reach(place, position, bytes, at),
        };
        let reached = [vec![place], reached].concat();
        if matches!(span, Span::Read(_) | Span::Text(Use::Read)) {
            self.note_read(place);
        }
        let written = match span {
            Span::Fill(value) => Some(value),
            Span::Write(_) | Span::Show(_) => Some(self.state.any),
            Span::Text(Use::Written) if is_text => Some(self.state.any),
            _ => None,
        };
        if let Some(value) = written {
            let is_in_text = is_text || position.is_in_text;
            self.note_write(place, Position { is_in_text, ..position }, bytes, value, at);
        }
        match span {
            Span::Keep => {}
            Span::Fill(value) => self.fill(value, &reached, at),
            Span::Text(_) => self.fill(self.state.any, &reached, at),
            Span::Show(why) => {
                self.fill(self.state.any, &reached, at);
                let shown = if bytes.is_bounded() { &reached[..] } else { &reached[..1] };
                shown.iter().for_each(|&place| self.escape_place(place, why));
            }
            Span::Read(buffer) | Span::Write(buffer) => {
                let buffer = self.object(buffer, shape);
                match (span, shape.record) {
                    (Span::Read(_), Some(_)) => self.copy(place, buffer, at),
                    (_, Some(_)) => self.copy(buffer, place, at),
                    (Span::Read(_), None) => {
                        // The bytes may be read as numbers of another size.
                        self.graph.add(self.place(buffer).cell, ANY);
                        let cells: Vec<Node> =
                            reached.into_iter().flat_map(|place| self.cells(place)).collect();
                        cells
                            .into_iter()
                            .for_each(|cell| self.graph.connect(cell, self.place(buffer).cell));
                    }
                    (_, None) => self.fill(self.place(buffer).cell, &reached, at),
                }
            }
        }
    }

    /// The size of a struct also covers the elements of its last array that lie in its padding. No
    /// more of them may be overwritten, and just as many must be copied.
    fn cover_head(&mut self, span: Span, place: Place, record: u32, at: At<'p>) {
        if self.place(place).shape.tail.is_none() || !self.records.ends_in_array(record) {
            return;
        }
        let described = self.records.get(record);
        match span {
            Span::Fill(_) | Span::Write(_) => self.findings.note_room(record),
            Span::Read(_) => {
                let last = described.members.len() as u32 - 1;
                self.findings.pin_alignment(record, last, described.align, at)
            }
            _ => {}
        }
    }

    /// The bytes are not those of what the size measures.
    fn span_elsewhere(
        &mut self,
        span: Span,
        pointer: Value,
        size: Value,
        shape: Shape,
        at: At<'p>,
    ) {
        let why = match (pointer, span, shape.record) {
            (Value::Stray(..), Span::Text(_), _) => return,
            (Value::Literal(_), Span::Read(buffer), None) => {
                let buffer = self.object(buffer, shape);
                return self.graph.add(self.place(buffer).cell, ANY);
            }
            (Value::Literal(_), _, None) => return,
            (Value::Unknown(why), ..) => self.findings.via(why, Via::UnknownPointer),
            (_, Span::Show(why), _) => why,
            _ => self.findings.why(
                Cause::ByteWise,
                "a call covers bytes that are not clearly whole objects or one field",
                at,
            ),
        };
        self.escape(pointer, why);
        self.escape(size, why);
        if let Span::Read(buffer) | Span::Write(buffer) = span {
            let buffer = self.object(buffer, shape);
            match (span, self.place(buffer).cell) {
                (_, NOWHERE) => self.escape_place(buffer, why),
                (Span::Read(_), cell) => [ANY, Value::Unknown(why)]
                    .into_iter()
                    .for_each(|value| self.graph.add(cell, value)),
                (_, cell) => self.rule(Rule::Escape(why), [cell, NOWHERE], at),
            }
        }
    }
}
