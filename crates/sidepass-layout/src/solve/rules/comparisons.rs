//! Comparisons and differences, which are judged once all values are known.

use super::*;

impl<'p> Solver<'_, 'p> {
    pub(super) fn subtract_addresses(&mut self, to: Node, left: Value, right: Value, at: At<'p>) {
        let (Value::Pointer(a, _), Value::Pointer(b, _)) = (left, right) else { return };
        let sides = [left, right].map(|value| self.graph.holding(value));
        self.state.comparisons.push(Comparison { sides, is_order: true, is_difference: true, at });
        self.difference(to, left, Element::Bytes(1), at);
        if self.place(a).root != self.place(b).root {
            self.graph.add(to, ANY);
            [left, right].into_iter().for_each(|value| self.hash(to, value, false, at));
        }
    }

    pub(super) fn difference(&mut self, to: Node, pointer: Value, element: Element, at: At<'p>) {
        let record =
            if let Value::Pointer(place, _) = pointer { self.record_at(place) } else { None };
        match (pointer, element, record) {
            (Value::Pointer(place, position), Element::Records(record, _), _) => {
                if self.find_record(place, position, record, at).is_none() {
                    self.mistake(NOWHERE, pointer, record, at);
                }
            }
            (_, Element::Records(record, _), _) => self.mistake(NOWHERE, pointer, record, at),
            (_, Element::Bytes(1), Some(record)) => {
                return self.graph.add(to, Value::Size(record, Range::NATURAL, true));
            }
            (_, _, Some(record)) => self.findings.refuse_for(
                record,
                Cause::ByteWise,
                "pointers to it are subtracted as another type",
                at,
            ),
            (Value::Unbased(_), ..) => {}
            _ => self.observe(pointer, "is used as a pointer", at),
        }
        self.graph.add(to, ANY);
    }

    /// A size is never zero, and compares with another of the same struct as their counts do.
    /// Two pointers to one field compare as their objects do, and two fields are never equal.
    pub fn compare(&mut self, Comparison { sides, is_order, is_difference, at }: Comparison<'p>) {
        let [left, right] = sides.map(|side| self.graph.values(side));
        for (values, others) in [(&left, &right), (&right, &left)] {
            for &value in
                values.iter().filter(|it| !is_difference || matches!(it, Value::Unbased(_)))
            {
                let is_blind = |other: &Value| match (value, *other) {
                    (Value::Padded(_, _, true), _) if is_order => false,
                    (Value::Size(..) | Value::Padded(..), Value::Number(Range::ZERO)) => true,
                    (Value::Size(a, ..), Value::Size(b, ..)) => a == b,
                    (Value::Unbased(_), Value::Number(_)) => false,
                    (Value::Unbased(_), other) => !is_order || other == value,
                    _ => false,
                };
                let is_from_null =
                    is_difference && others.is_empty() && std::ptr::eq(values, &left);
                if !self.measured(value).is_empty()
                    && (is_from_null || !others.iter().all(is_blind))
                {
                    self.observe(value, "is compared", at);
                }
            }
        }
        for (hashes, others) in [(&left, &right), (&right, &left)] {
            for &hash in hashes.iter().filter(|value| matches!(value, Value::Hash(_))) {
                for &other in others.iter().filter(|it| matches!(it, Value::Pointer(..))) {
                    self.relate_addresses(hash, other, at);
                }
            }
        }
        let pointers = |values: Vec<Value>| {
            let pointer = |value| {
                if let Value::Pointer(place, position) = value {
                    Some((self.place(place).root, place, position))
                } else {
                    None
                }
            };
            let mut pointers: Vec<_> = values.into_iter().filter_map(pointer).collect();
            pointers.sort_by_key(|(root, place, _)| (*root, *place));
            pointers
        };
        let (left, right) = (pointers(left), pointers(right));
        for &(root, a, from) in &left {
            let first = right.partition_point(|other| other.0 < root);
            for &(_, b, to) in right[first..].iter().take_while(|other| other.0 == root) {
                let has_moved =
                    || left.iter().chain(&right).any(|other| other.1 == a && !other.2.is_start());
                let (outer_a, outer_b) = (self.outward(a), self.outward(b));
                let common = outer_a
                    .iter()
                    .position(|place| outer_b.contains(place))
                    .expect("they have one root");
                let shown = if a == b {
                    // Between the same field of two elements lies the size of an element.
                    let array =
                        outer_a[1..].iter().find(|&&around| self.place(around).shape.is_array);
                    array.copied().filter(|_| is_difference && !has_moved())
                } else if is_order || !from.is_start() || !to.is_start() {
                    Some(outer_a[common])
                } else {
                    let is_nested = common == 0 || outer_b[0] == outer_a[common];
                    let between = outer_a[..common]
                        .iter()
                        .chain(outer_b.iter().take_while(|place| **place != outer_a[common]));
                    for (record, _) in between
                        .filter(|_| is_nested)
                        .filter_map(|&inner| self.field_of(inner))
                        .collect::<Vec<_>>()
                    {
                        self.findings.pin_first(record, at);
                    }
                    None
                };
                if let Some(record) = shown.and_then(|place| self.record_at(place)) {
                    self.findings.refuse_for(
                        record,
                        Cause::FieldAddress,
                        "the addresses of its fields may be compared or subtracted",
                        at,
                    );
                }
            }
        }
    }
}
