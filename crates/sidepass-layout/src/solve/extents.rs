//! How far an access gets beyond its field, and what must then stay beside that field.

use super::Solver;
use super::places::{Place, Position, UNBOUNDED};
use super::verdicts::At;
use crate::code::{Field, Range};
use crate::facts::{Cause, Member};

impl<'p> Solver<'_, 'p> {
    pub fn need_alignment(&mut self, place: Place, bytes: u64, at: At<'p>) {
        let Some((parent, _)) = self.place(place).parent else { return };
        let head = self.record_at(parent).expect("only a struct has fields");
        let given =
            self.member_at(place).map_or(self.records.get(head).align, |member| member.align);
        if bytes <= given || !bytes.is_power_of_two() {
            return;
        }
        for inner in self.outward(place) {
            let (Some((outer, _)), field) = (self.place(inner).parent, self.field_of(inner)) else {
                break;
            };
            let record = self.record_at(outer).expect("only a struct has fields");
            if let Some((record, field)) = field {
                self.findings.pin_alignment(record, field, bytes, at);
            }
            if field.is_none() || self.place(outer).shape.is_array {
                self.findings.pin_stride(record, bytes);
            }
        }
    }

    /// Keeps a field together with those behind it that have its type, and gives those.
    pub fn join_likes(&mut self, place: Place, at: At<'p>) -> Vec<Place> {
        let (Some((parent, _)), Some((record, first))) =
            (self.place(place).parent, self.field_of(place))
        else {
            return Vec::new();
        };
        let described = self.records.get(record);
        let rest = &described.members[first as usize..];
        let count = rest[1..]
            .iter()
            .take_while(|next| {
                next.ty == rest[0].ty && next.bit_width.is_none() && !described.is_union
            })
            .count();
        let last = first + count as u32;
        self.findings.pin_together(record, first, last, at);
        (first + 1..=last).map(|field| self.child(parent, field)).collect()
    }

    /// Keeps two fields of a struct as far apart as they are.
    pub fn keep_distance(&mut self, (record, one): Field, other: u32, at: At<'p>) {
        let (first, last) = (one.min(other), one.max(other));
        let between = &self.records.get(record).members[first as usize..=last as usize];
        self.findings.pin_together(record, first, last, at);
        let align = between.iter().map(|member| member.align).max();
        if let Some(align) = align.filter(|align| *align > between[0].align) {
            self.findings.pin_alignment(record, first, align, at);
        }
    }

    /// Keeps the fields behind an array of scalars where an access that runs on finds them.
    pub fn keep_followers(&mut self, array: Place, at: At<'p>) {
        let Some((record, field)) = self.field_of(array) else { return };
        if self.record_at(array).is_none() {
            let last = self.records.get(record).members.len() as u32 - 1;
            self.keep_distance((record, field), last, at);
        }
    }

    /// Whether an array ends its struct, and another of its type follows that struct to give it room.
    pub fn has_room_behind(&self, place: Place) -> bool {
        let fields = self.outward(place).into_iter().map_while(|inner| self.field_of(inner));
        let mut followed = fields.enumerate().filter(|(_, field)| !self.is_last(*field));
        let (Some(array), Some((1.., (record, field)))) = (self.member_at(place), followed.next())
        else {
            return false;
        };
        let next = &self.records.get(record).members[field as usize + 1];
        !next.bounds.is_empty() && (next.ty == array.ty || next.ty == "char")
    }

    /// A pointer in an array may step to so many `bytes` before it, in steps of `size`. Mostly it has
    /// moved forward first, as the top of a stack has. In case it has not, what it would find stays:
    /// the fields of the array's own type, and any that a known step of more than an element reaches.
    pub fn keep_before(&mut self, place: Place, bytes: i64, size: i64, at: At<'p>) {
        let Some(array) = self.member_at(place) else { return };
        let is_plain = bytes == UNBOUNDED || (size == array.stride as i64 && bytes <= size);
        let mut left = if is_plain { 0 } else { bytes };
        for inner in self.outward(place) {
            let Some(((record, mut field), (outer, _))) =
                self.field_of(inner).zip(self.place(inner).parent)
            else {
                break;
            };
            let (described, offsets) =
                (self.records.get(record), &self.records.offsets[record as usize]);
            while field > 0 && !described.is_union {
                let member = &described.members[field as usize - 1];
                if left <= 0 && member.ty != array.ty {
                    return;
                }
                field -= 1;
                self.findings.pin_together(record, field, field + 1, at);
                if left > 0 {
                    left -= (offsets[field as usize + 1] - offsets[field as usize]) as i64;
                    self.findings.pin_alignment(record, field, array.align, at);
                    let earlier = self.child(outer, field);
                    self.share(earlier, place, size, at);
                }
            }
            if left <= 0 {
                break;
            }
            self.findings.pin_first(record, at);
        }
    }

    /// An access of `size` bytes that is taken to be to an array may be to another field.
    pub fn share(&mut self, other: Place, array: Place, size: i64, at: At<'p>) {
        if self.record_at(other).is_some() && self.record_at(other) != self.record_at(array) {
            let detail = "a pointer to a field is moved to before it";
            let why = self.findings.why(Cause::FieldAddress, detail, at);
            self.escape_place(other, why);
        } else if size >= 8 {
            for (a, b) in self.cells(other).into_iter().zip(self.cells(array)) {
                self.graph.connect(a, b);
                self.graph.connect(b, a);
            }
        }
    }

    /// Judges an access of so many bytes. Gives the other scalars that it may reach.
    pub fn reach(
        &mut self,
        place: Place,
        position: Position,
        bytes: Range,
        at: At<'p>,
    ) -> Vec<Place> {
        let mut end = position.range.plus(bytes).1;
        let is_for_text =
            !position.is_to_whole && self.member_at(place).is_none_or(Member::may_hold_text);
        if position.is_in_text && is_for_text && !self.has_room_behind(place) {
            self.join_likes(place, at);
            self.note_string(place, at);
        } else if position.is_in_text {
            end = UNBOUNDED;
        }
        if end <= self.place(place).bytes {
            return Vec::new();
        }
        if let Some(known) = self.state.overruns.get(&(place, end)) {
            return known.clone();
        }
        let reached = self.run_on(place, end, at);
        self.state.overruns.insert((place, end), reached.clone());
        reached
    }

    /// An access may go on to `end` bytes from the start of a field, so all behind that must stay.
    fn run_on(&mut self, place: Place, mut end: i64, at: At<'p>) -> Vec<Place> {
        let why =
            self.findings.why(Cause::FieldAddress, "an access may run past the end of a field", at);
        let (mut reached, is_open) = (Vec::new(), end == UNBOUNDED);
        // The size of a struct decides how far so many of it get. Only an array may hold them all.
        let may_fit = is_open && self.place(place).shape.is_array;
        if self.record_at(place).is_some() && !(self.join_likes(place, at).is_empty() && may_fit) {
            self.escape_place(self.place(place).root, why);
        }
        for inner in self.outward(place) {
            let Some(((record, field), (outer, _))) =
                self.field_of(inner).zip(self.place(inner).parent)
            else {
                break;
            };
            let (described, offsets) =
                (self.records.get(record), &self.records.offsets[record as usize]);
            end = end.saturating_add(offsets[field as usize] as i64);
            self.findings.pin_rest(record, field, at);
            let is_outermost = self.place(outer).parent.is_none();
            if !(is_open && is_outermost && self.is_last((record, field))) {
                self.findings.pin_alignment(record, field, described.align, at);
            }
            for later in (field + 1..described.members.len() as u32).filter(|_| !described.is_union)
            {
                let next = self.child(outer, later);
                if let Some(record) = self.record_at(next) {
                    self.findings.refuse(record, why);
                }
                reached.extend(((offsets[later as usize] as i64) < end).then_some(next));
            }
            if end <= self.size_of(record) {
                break;
            }
            // It may be a walk over an array, with a stride that is written as a number.
            let shape = self.place(outer).shape;
            let leaves_for_more = shape.is_array
                || (is_outermost && shape.tail.is_some() && !self.is_last((record, field)));
            if leaves_for_more {
                self.escape_place(self.place(place).root, why);
            }
        }
        reached
    }
}
