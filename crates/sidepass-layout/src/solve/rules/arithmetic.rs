//! Arithmetic on numbers, sizes and addresses.

use super::*;

/// A number that no object lies at.
const NO_ADDRESS: Range = Range(-4096, 4095);
/// A greater modulus makes a hash of an address, unless its object asks for an alignment.
const MAX_TESTED_ALIGNMENT: u64 = 64;

impl<'p> Solver<'_, 'p> {
    pub fn observe(&mut self, value: Value, how: &str, at: At<'p>) {
        let what = if matches!(value, Value::Offset(_) | Value::Unbased(_)) {
            "an offset in it"
        } else {
            "its size"
        };
        for record in self.measured(value) {
            self.findings.refuse_for(record, Cause::Size, format!("{what} {how}"), at);
        }
    }

    pub(super) fn arithmetic(
        &mut self,
        to: Node,
        source: Node,
        operator: Operator,
        left: Value,
        right: Value,
        at: At<'p>,
    ) {
        use {Operator::*, Value::*};
        let commutes = matches!(operator, Add | Multiply | BitAnd | BitOr | BitXor);
        let rank = |value: Value| match value {
            Pointer(..) | Stray(..) | Unknown(_) => 0,
            Padded(..) | Offset(_) => 1,
            Size(_, Range::ONE, _) => 2,
            Size(..) => 3,
            Length => 4,
            _ => 5,
        };
        let (left, right) =
            if commutes && rank(right) < rank(left) { (right, left) } else { (left, right) };
        let left = self
            .padded(left)
            .filter(|_| operator == Add && right != Number(Range::ZERO))
            .unwrap_or(left);
        let several = |record, count: Range, was_one: bool| {
            Size(record, if was_one { count } else { Range::NATURAL }, true)
        };
        let result = match (operator, left, right) {
            (_, Number(a), Number(b)) => Number(a.apply(operator, b)),
            (Add | Subtract, Length, Length | Number(_)) => match right {
                Number(more) if more.1 > 1 && operator == Add => Number(Range::NATURAL),
                _ => Length,
            },
            (Multiply, Length | Size(..) | Padded(..), Number(Range::ONE)) => left,
            (Add | Subtract, Size(..) | Padded(..) | Offset(_), Number(Range::ZERO)) => left,
            (Multiply, Size(record, count, is_derived), Number(by)) => {
                several(record, count.times(by), !is_derived)
            }
            (Multiply, Size(record, ..), Length) => several(record, Range::NATURAL, false),
            (ShiftLeft, Size(record, ..), Number(_)) => several(record, Range::NATURAL, false),
            (Add | Subtract, Size(a, m, was_derived), Size(b, n, is_derived)) if a == b => {
                several(a, m.apply(operator, n), !was_derived && !is_derived)
            }
            (Divide, Size(a, m, _), Size(b, Range::ONE, _)) if a == b => Number(m),
            (Remainder, Size(a, ..), Size(b, Range::ONE, _)) if a == b => Number(Range::ZERO),
            (Add, Size(head, Range::ONE, _), Size(tail, ..)) => Padded(head, Some(tail), false),
            (Add, Size(head, Range::ONE, _), Number(Range(least, 0..))) => {
                Padded(head, None, least < 0)
            }
            (Add, Size(head, Range::ONE, _), Length) => Padded(head, None, false),
            (Add, Size(head, Range::ONE, _), Number(less))
                if self.is_in_last_array(head, less.negated()) =>
            {
                Padded(head, None, false)
            }
            (Subtract, Size(head, Range::ONE, _), Number(less))
                if self.is_in_last_array(head, less) =>
            {
                Padded(head, None, false)
            }
            (Add, Padded(head, None, is_signed), Size(tail, ..)) => {
                Padded(head, Some(tail), is_signed)
            }
            (Add, Padded(_, Some(a), _), Size(b, ..)) if a == b => left,
            (Add, Padded(head, tail, _), Number(Range(..0, _))) => Padded(head, tail, true),
            (Add, Padded(..), Number(_) | Length) => left,
            (Subtract, Padded(head, ..), Number(Range::ONE))
                if self.records.ends_in_array(head) =>
            {
                left
            }
            (Add | Subtract, Pointer(..) | Stray(..) | Unknown(_), Size(..) | Offset(_)) => {
                let stride = if operator == Add { Stride::Forward } else { Stride::Back };
                return self.step(
                    [to, source, NOWHERE],
                    left,
                    right,
                    Element::Bytes(1),
                    stride,
                    at,
                );
            }
            (Subtract, Size(record, ..), Offset(_)) => {
                self.findings.refuse_for(
                    record,
                    Cause::ByteWise,
                    "its bytes from a field on are measured",
                    at,
                );
                self.observe(right, "is used in arithmetic", at);
                Number(Range::NATURAL)
            }
            (Subtract, Pointer(..), Pointer(..)) => {
                return self.subtract_addresses(to, left, right, at);
            }
            (BitOr | BitXor, Pointer(place, _), Number(flags))
                if self.free_bits(place).contains(flags) =>
            {
                left
            }
            (BitAnd, Pointer(place, _), Number(mask))
                if self.free_bits(place).contains(Range(!mask.1, !mask.0)) =>
            {
                left
            }
            (BitAnd, Pointer(place, _), Number(mask)) if self.free_bits(place).contains(mask) => {
                Number(Range(0, mask.1))
            }
            _ => {
                let number = |value| match value {
                    Number(range) => range,
                    Length | Size(..) | Padded(..) | Offset(_) => Range::NATURAL,
                    _ => Range::ANY,
                };
                let result = number(left).apply(operator, number(right));
                self.test_alignment(operator, left, right, at);
                if operator == Subtract {
                    self.relate_addresses(left, right, at);
                }
                for value in [left, right] {
                    self.observe(value, "is used in arithmetic", at);
                    self.hash(
                        to,
                        value,
                        operator == Remainder || Range(0, u32::MAX.into()).contains(result),
                        at,
                    );
                }
                Number(result)
            }
        };
        self.graph.add(to, result);
    }

    /// The low bits of an address, as in `p % 16` or `p & 15`, stay the same if they are read.
    fn test_alignment(&mut self, operator: Operator, address: Value, by: Value, at: At<'p>) {
        let (Value::Pointer(place, _), Value::Number(Range(_, most))) = (address, by) else {
            return;
        };
        let modulus = match operator {
            Operator::Remainder => most as u64,
            Operator::BitAnd => (most as u64).saturating_add(1).min(1 << 62).next_power_of_two(),
            _ => return,
        };
        let is_aligned = self.place(place).shape.is_aligned;
        let greatest = if is_aligned { GREAT_ALIGNMENT } else { MAX_TESTED_ALIGNMENT };
        if modulus.is_power_of_two() && modulus <= greatest {
            self.need_alignment(place, modulus, at);
            let array = self.record_at(place).filter(|_| self.place(place).shape.is_array);
            array.into_iter().for_each(|record| self.findings.pin_stride(record, modulus));
        }
    }

    /// Two numbers that are worked out from addresses in one array may show how far apart those are.
    pub(super) fn relate_addresses(&mut self, left: Value, right: Value, at: At<'p>) {
        let root = |value| match value {
            Value::Pointer(place, _) | Value::Hash(place) => Some(self.place(place).root),
            _ => None,
        };
        let array =
            root(left).filter(|&it| root(right) == Some(it) && self.place(it).shape.is_array);
        if let Some(record) = array.and_then(|array| self.record_at(array)) {
            let detail = "the distance of two of it is worked out from their addresses";
            self.findings.refuse_for(record, Cause::Size, detail, at);
        }
    }

    pub(super) fn truncate(
        &mut self,
        to: Node,
        value: Value,
        bits: u32,
        is_signed: bool,
        at: At<'p>,
    ) {
        let fits = |count: Range, record| {
            count.times(Range::of(self.size_of(record))).1 >> bits.saturating_sub(1).min(63) == 0
        };
        let may_wrap = match value {
            _ if bits <= 8 => true,
            Value::Size(record, count, _) => bits < 32 && !fits(count, record),
            _ => false,
        };
        if may_wrap {
            self.observe(value, "is kept in a small integer", at);
        }
        if let Value::Hash(_) = value {
            let disguised = self.kept(DISGUISED);
            self.graph.add(disguised, value);
        }
        self.graph.add(to, truncated(value, bits, is_signed))
    }

    fn is_in_last_array(&self, record: u32, bytes: Range) -> bool {
        let last = self.records.get(record).members.last();
        last.is_some_and(|last| last.is_flexible() && Range(0, last.size as i64).contains(bytes))
    }

    /// The numbers that fit below the alignment of a struct.
    fn free_bits(&self, place: Place) -> Range {
        Range(
            0,
            self.record_at(place).map_or(0, |record| self.records.get(record).align as i64 - 1),
        )
    }

    pub(super) fn hash(
        &mut self,
        to: Node,
        value: Value,
        is_too_small_for_address: bool,
        at: At<'p>,
    ) {
        if let Value::Function(_) = value {
            let detail = "it is passed to or from a function whose address is used in arithmetic";
            let why = self.findings.why(Cause::Cast, detail, at);
            self.escape(value, why);
        }
        let (Value::Pointer(place, _) | Value::Stray(place, _) | Value::Hash(place)) = value else {
            return;
        };
        if let Some((record, _)) = self.field_of(place).filter(|_| self.record_at(place).is_none())
        {
            for around in self.outward(place).into_iter().skip(1) {
                let record = self.record_at(around).unwrap_or(record);
                self.findings.refuse_for(
                    record,
                    Cause::FieldAddress,
                    "the address of a field is used in arithmetic",
                    at,
                );
            }
        }
        // Pieces of an address may be put together again.
        let to = if is_too_small_for_address { self.kept(DISGUISED) } else { to };
        self.graph.add(to, Value::Hash(self.place(place).root));
    }

    pub(super) fn point(&mut self, to: Node, value: Value, at: At<'p>) {
        self.graph.add(to, value);
        if matches!(value, Value::Number(range) if !NO_ADDRESS.contains(range)) {
            let why = self.findings.why(Cause::Cast, "an integer becomes a pointer", at);
            self.graph.add(to, Value::Unknown(why));
            let disguised = self.kept(DISGUISED);
            self.graph.connect(disguised, to);
        }
    }
}

pub(super) fn narrowed(value: Value, relation: Relation, bound: Value) -> Value {
    let is_below = matches!(relation, Relation::Less | Relation::AtMost);
    match (value, bound) {
        (Value::Number(_), Value::Length) if is_below => Value::Length,
        // With no sign, a negative bound is a huge one.
        (Value::Number(range), Value::Number(bound)) if bound.1 >= 0 => {
            let allowed = match relation {
                Relation::Less => Range(i64::MIN, bound.plus(Range::of(-1)).1),
                Relation::AtMost => Range(i64::MIN, bound.1),
                Relation::Greater => Range(bound.plus(Range::ONE).0, i64::MAX),
                Relation::AtLeast => Range(bound.0, i64::MAX),
                Relation::Equal => bound,
                Relation::Unequal if bound == Range::of(range.1) && bound.is_bounded() => {
                    Range(i64::MIN, range.1 - 1)
                }
                Relation::Unequal => Range::ANY,
            };
            let high = range.1.min(allowed.1);
            Value::Number(Range(range.0.max(allowed.0).min(high), high))
        }
        _ => value,
    }
}

fn truncated(value: Value, bits: u32, is_signed: bool) -> Value {
    let most = i64::MAX >> (63 + u32::from(is_signed)).saturating_sub(bits).min(63);
    match value {
        // One with no bound is still taken to have none, and not the greatest of its type.
        Value::Number(range)
            if range.0 >= if is_signed { -most - 1 } else { 0 }
                && (range.1 <= most || !range.is_bounded() && bits >= 32) =>
        {
            value
        }
        Value::Number(_) | Value::Hash(_) => {
            Value::Number(if is_signed { Range::ANY } else { Range::NATURAL })
        }
        _ => value,
    }
}
