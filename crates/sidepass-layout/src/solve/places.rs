//! Objects and their fields: what lies at an address.

use super::Solver;
use super::graph::{ANY, NOWHERE, Node, Value};
use super::verdicts::{At, Why};
use crate::code::{Field, Range, Scalar};
use crate::facts::{Cause, Member};

/// An object or a field in one. All the elements of an array are one place.
pub type Place = u32;

/// The "field" that lies behind a struct in a larger block.
pub const TAIL: u32 = u32::MAX;
pub const UNBOUNDED: i64 = i64::MAX;
/// A pointer that has moved more often gets no bound on the side that it moves to.
const MAX_MOVES: u8 = 3;

/// Where in its field a pointer is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// In bytes, as declared.
    pub range: Range,
    pub moves: u8,
    /// It has moved along the string that is there.
    pub is_in_text: bool,
    /// It has passed a test for the tag 0 only because its tag is 0 until it is set.
    pub is_untagged: bool,
    /// It is a pointer to the whole struct that the field starts, so it may go on to the end of that.
    pub is_to_whole: bool,
}

impl Position {
    pub const START: Position = Position {
        range: Range::ZERO,
        moves: 0,
        is_in_text: false,
        is_untagged: false,
        is_to_whole: false,
    };

    pub fn is_start(self) -> bool {
        self.range == Range::ZERO && !self.is_in_text
    }

    pub fn moved(self, bytes: Range) -> Position {
        let mut range = self.range.plus(bytes);
        if self.moves == MAX_MOVES {
            range.0 = if bytes.0 < 0 { i64::MIN } else { self.range.0 };
            range.1 = if bytes.1 > 0 { i64::MAX } else { self.range.1 };
        }
        Position { range, moves: MAX_MOVES.min(self.moves + 1), ..self }
    }
}

/// What an object is made of.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    /// With none, it is scalars.
    pub record: Option<u32>,
    pub is_array: bool,
    /// What lies behind the struct: scalars, or structs of another kind.
    pub tail: Option<Option<u32>>,
    pub origin: Origin,
    /// It asks for an alignment.
    pub is_aligned: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Origin {
    #[default]
    Declared,
    Allocated,
    /// From a function that the user has named.
    Arena,
}

pub struct PlaceData {
    pub root: Place,
    pub parent: Option<(Place, u32)>,
    /// The tail and the origin are those of the whole object.
    pub shape: Shape,
    pub bytes: i64,
    /// What it holds, if it is scalars.
    pub cell: Node,
    children: Vec<(u32, Place)>,
    /// The size of the first access to it, or of its type.
    unit: Option<u64>,
    pub is_read: bool,
    pub has_escaped: bool,
}

pub fn start_of(place: Place) -> Value {
    Value::Pointer(place, Position::START)
}

impl<'p> Solver<'_, 'p> {
    pub fn place(&self, place: Place) -> &PlaceData {
        &self.state.places[place as usize]
    }

    pub fn note_read(&mut self, place: Place) {
        self.state.places[place as usize].is_read = true;
    }

    pub fn record_at(&self, place: Place) -> Option<u32> {
        self.place(place).shape.record
    }

    pub fn size_of(&self, record: u32) -> i64 {
        self.records.get(record).size.min(UNBOUNDED as u64) as i64
    }

    /// A number for one more place that makes objects.
    pub fn site(&mut self) -> u32 {
        self.state.sites += 1;
        self.state.sites
    }

    fn new_place(&mut self, parent: Option<(Place, u32)>, shape: Shape, bytes: i64) -> Place {
        let place = self.state.places.len() as Place;
        let root = parent.map_or(place, |(parent, _)| self.place(parent).root);
        let cell = if shape.record.is_none() { self.graph.node() } else { NOWHERE };
        self.state.places.push(PlaceData {
            root,
            parent,
            shape,
            bytes,
            cell,
            children: Vec::new(),
            unit: None,
            is_read: false,
            has_escaped: false,
        });
        place
    }

    pub fn object(&mut self, site: u32, shape: Shape) -> Place {
        let key = (if self.is_coarse && shape.record.is_some() { 0 } else { site }, shape);
        if let Some(&known) = self.state.objects.get(&key) {
            return known;
        }
        let object = self.new_place(None, shape, UNBOUNDED);
        self.state.objects.insert(key, object);
        object
    }

    /// The struct that a place is a field of, and its position there.
    pub fn field_of(&self, place: Place) -> Option<Field> {
        let (parent, field) = self.place(place).parent.filter(|(_, field)| *field != TAIL)?;
        Some((self.record_at(parent)?, field))
    }

    pub fn member_at(&self, place: Place) -> Option<&'p Member> {
        self.field_of(place)
            .map(|(record, field)| &self.records.get(record).members[field as usize])
    }

    /// It and the places around it.
    pub fn outward(&self, place: Place) -> Vec<Place> {
        std::iter::successors(Some(place), |&inner| Some(self.place(inner).parent?.0)).collect()
    }

    pub fn is_last(&self, (record, field): Field) -> bool {
        let described = self.records.get(record);
        described.is_union || field as usize + 1 == described.members.len()
    }

    pub fn child(&mut self, parent: Place, field: u32) -> Place {
        let children = &self.place(parent).children;
        let position = match children.binary_search_by_key(&field, |(field, _)| *field) {
            Ok(position) => return children[position].1,
            Err(position) => position,
        };
        let outer = self.place(parent).shape;
        let record = outer.record.expect("only a struct has fields");
        let (mut shape, mut bytes) =
            (Shape { record: outer.tail.flatten(), is_array: true, ..outer }, UNBOUNDED);
        if field != TAIL {
            let member = &self.records.get(record).members[field as usize];
            let ends_object = self.is_last((record, field))
                && !outer.is_array
                && self
                    .outward(parent)
                    .iter()
                    .all(|&around| self.field_of(around).is_none_or(|field| self.is_last(field)));
            let has_room = outer.tail.is_some() && !member.bounds.is_empty();
            let is_payload = ends_object
                && member.is_flexible()
                && member.ty == "char"
                && shape.record.is_some();
            shape.is_array = !member.bounds.is_empty();
            if !is_payload {
                shape.record = self.records.inner[record as usize][field as usize];
            }
            let is_open = member.is_flexible()
                && (member.size == 0 || member.bounds.is_empty() || outer.origin == Origin::Arena);
            if !(ends_object && (is_open || has_room)) {
                // The bytes of a bit-field's type may hold other fields too.
                bytes = if member.bit_width.is_some() { 0 } else { member.size as i64 };
            }
        }
        let child = self.new_place(Some((parent, field)), shape, bytes);
        self.state.places[parent as usize].children.insert(position, (field, child));
        child
    }

    pub fn children(&mut self, place: Place) -> Vec<Place> {
        let Some(record) = self.record_at(place) else { return Vec::new() };
        let has_tail = self.place(place).parent.is_none() && self.place(place).shape.tail.is_some();
        let fields =
            (0..self.records.get(record).members.len() as u32).chain(has_tail.then_some(TAIL));
        fields.map(|field| self.child(place, field)).collect()
    }

    /// The scalars in a place, those behind an object's struct last.
    pub fn cells(&mut self, place: Place) -> Vec<Node> {
        match self.record_at(place) {
            None => vec![self.place(place).cell],
            Some(_) => {
                self.children(place).into_iter().flat_map(|child| self.cells(child)).collect()
            }
        }
    }

    /// Lets each scalar of one struct flow to the same of another.
    pub fn copy(&mut self, from: Place, to: Place, at: At<'p>) {
        if self.record_at(from) != self.record_at(to) {
            let why = self.findings.why(
                Cause::Cast,
                "it is copied to or from the bytes behind another struct",
                at,
            );
            return [from, to].into_iter().for_each(|place| self.escape_place(place, why));
        }
        self.graph.spend(1);
        self.note_read(from);
        self.graph.connect(self.place(from).cell, self.place(to).cell);
        if from != to {
            let pairs = self.children(from).into_iter().zip(self.children(to));
            pairs.collect::<Vec<_>>().into_iter().for_each(|(from, to)| self.copy(from, to, at));
        }
    }

    /// The places that start where this one does, from the outermost.
    pub fn at_same_address(&mut self, place: Place, position: Position) -> Vec<Place> {
        let is_first = |inner: Place| {
            self.place(inner).parent.filter(|(_, field)| *field == 0 && position.is_start())
        };
        let mut places: Vec<Place> =
            std::iter::successors(Some(place), |&inner| Some(is_first(inner)?.0)).collect();
        places.reverse();
        let mut inner = place;
        while let Some(record) = self.record_at(inner).map(|record| self.records.get(record)) {
            if record.is_union || record.members.is_empty() {
                break;
            }
            inner = self.child(inner, 0);
            places.push(inner);
        }
        places
    }

    /// Takes a pointer for one to the place at its address that is such, with what that pins.
    pub fn find(
        &mut self,
        place: Place,
        position: Position,
        at: At<'p>,
        is_such: impl Fn(&Self, Place) -> bool,
    ) -> Option<(Place, Position)> {
        if is_such(self, place) {
            return Some((place, position));
        }
        let places = self.at_same_address(place, position);
        let here = places.iter().position(|&other| other == place)?;
        let there = places.iter().position(|&other| is_such(self, other))?;
        for &outer in &places[here.min(there)..here.max(there)] {
            let record = self.record_at(outer)?;
            self.findings.pin_first(record, at);
            // Only a block with no declared type can be said to be of its first member's.
            if here < there && self.place(place).shape.origin == Origin::Declared {
                let detail = "a pointer to a variable of it is used as one to its first member";
                let cause = if self.record_at(places[there]).is_some() {
                    Cause::Cast
                } else {
                    Cause::FirstMember
                };
                self.findings.refuse_for(record, cause, detail, at);
            }
        }
        if here < there {
            self.reach(place, position, Range::ONE, at);
        }
        let is_to_whole = self.record_at(places[there]).is_none();
        let is_untagged = position.is_untagged;
        Some((places[there], Position { is_untagged, is_to_whole, ..Position::START }))
    }

    pub fn find_record(
        &mut self,
        place: Place,
        position: Position,
        record: u32,
        at: At<'p>,
    ) -> Option<(Place, Position)> {
        let found =
            self.find(place, position, at, |this, other| this.record_at(other) == Some(record))?;
        // It may lie in the bytes behind another struct.
        self.need_alignment(found.0, self.records.get(record).align, at);
        Some(found)
    }

    /// The scalars that an access reaches, or why it is not understood.
    pub fn access(
        &mut self,
        place: Place,
        position: Position,
        Scalar(bytes, align): Scalar,
        at: At<'p>,
    ) -> Result<Vec<Place>, Why> {
        let fits = |this: &Self, other: Place| {
            this.record_at(other).is_none()
                && (other == place || bytes as i64 <= this.place(other).bytes)
        };
        let Some((place, position)) = self.find(place, position, at, fits) else {
            return Err(self.findings.why(
                Cause::ByteWise,
                "its bytes are read or written as another type",
                at,
            ));
        };
        self.need_alignment(place, align, at);
        let declared = self.member_at(place).map_or(bytes, |member| member.stride);
        let data = &mut self.state.places[place as usize];
        // Numbers that are written in one size and read in another are no longer those numbers.
        if bytes > 0 && *data.unit.get_or_insert(declared) != bytes {
            self.graph.add(data.cell, ANY);
        }
        Ok([vec![place], self.reach(place, position, Range::of(bytes as i64), at)].concat())
    }
}
