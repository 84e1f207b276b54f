//! Sees to it, at run time, that what a path writes is not something else that it reads or writes.
//!
//! No alias analysis is asked: a `char` may be anything, so it would seldom help.
//!
//! - Fixed places at a known distance are checked here, and neighbours then count as one region.
//!   Two other regions get a guard.
//! - For a stream, a region is one more limit. In `s->text[s->pos++]`, the run ends before the
//!   text comes to `s->pos`.
//! - A copy may write behind what it reads, or onto it, as a parser does that works in place. If it
//!   writes ahead, the run ends before it reads its own output.

use sidepass_ir::host::{Opcode, Predicate};
use sidepass_ir::{Effects, Op, Type};

use super::paths::Step;
use super::steady::Effect;
use super::streams::{Streams, address_of};
use super::{Expr, Limit, Term};
use crate::{Decline, Function, Size};

/// Fields that are further apart may have a buffer between them.
const LARGEST_GAP: i128 = 32;

/// A copy that comes to its own output sooner is not worth starting.
const LEAST_LEAD: i128 = 16;

const UNKNOWN: Decline =
    Decline("the loop has side effects: it stores to memory that it may also read in another way");

#[derive(Clone, PartialEq)]
struct Place {
    address: Term,
    bytes: i128,
    stride: i128,
    is_written: bool,
}

impl Place {
    /// How far its last byte is past the start of the other, as unsigned.
    fn reach_past(&self, other: &Place) -> Term {
        let distance = self.address.to_integer().binary(Opcode::Sub, &other.address.to_integer());
        distance.plus(self.bytes - 1)
    }

    fn is_apart_from(&self, other: &Place) -> Term {
        let reach = self.reach_past(other);
        reach.compare(Predicate::Uge, &reach.number(self.bytes + other.bytes - 1))
    }
}

#[derive(Default)]
pub(super) struct Overlap {
    /// For each access, what must hold before it, so that a load gets the address that it has in
    /// the loop.
    pub before: Vec<Vec<Term>>,
    /// What must hold besides.
    pub guards: Vec<Term>,
    /// Upper bounds of the iterations.
    pub counts: Vec<Term>,
}

impl Overlap {
    pub fn find(func: &Function, effect: &Effect, streams: &Streams) -> Result<Self, Decline> {
        let mut overlap =
            Self { before: vec![Vec::new(); effect.accesses.len()], ..Self::default() };
        if !effect.accesses.iter().any(|step| matches!(step, Step::Write(_))) {
            return Ok(overlap);
        }
        let places = effect.accesses.iter().map(|step| place_of(func, effect, step));
        let places: Vec<Option<Place>> = places.collect::<Result<_, _>>()?;
        check_known_distances(effect, &places)?;
        let regions = overlap.separate_regions(&places);
        overlap.guard_later_reads(&places);

        let mut moving: Vec<Place> = Vec::new();
        for place in places.into_iter().flatten().filter(|place| place.stride != 0) {
            if !moving.contains(&place) {
                overlap.stop_before_regions(&place, &regions, func.target().word);
                moving.push(place);
            }
        }
        if let Some(transfer) = &streams.transfer {
            let output = moving.iter().find(|place| place.is_written).ok_or(UNKNOWN)?;
            if moving.iter().any(|it| (it.bytes, it.stride) != (output.bytes, output.stride)) {
                return Err(UNKNOWN);
            }
            let read = moving.iter().filter(|place| !place.is_written).map(|place| &place.address);
            let mut seen: Vec<&Term> = Vec::new();
            for input in streams.loads.iter().map(address_of).chain(read) {
                if !seen.iter().any(|known| known.distance_from(input) == Some(0)) {
                    overlap.stop_before_output(output, input, seen.len() == transfer.from);
                    seen.push(input);
                }
            }
        }
        Ok(overlap)
    }

    fn separate_regions(&mut self, places: &[Option<Place>]) -> Vec<Place> {
        // Each with the first access to it.
        let mut regions: Vec<(usize, Place)> = Vec::new();
        for (index, place) in places.iter().enumerate() {
            let Some(place) = place.as_ref().filter(|place| place.stride == 0) else { continue };
            let near = regions.iter_mut().find_map(|(_, region)| {
                let start = place.address.distance_from(&region.address)?;
                (-place.bytes - LARGEST_GAP..=region.bytes + LARGEST_GAP)
                    .contains(&start)
                    .then_some((region, start))
            });
            let Some((region, start)) = near else {
                regions.push((index, place.clone()));
                continue;
            };
            region.address = region.address.plus(start.min(0));
            region.bytes = region.bytes.max(start + place.bytes) - start.min(0);
            region.is_written |= place.is_written;
        }
        for (position, (index, region)) in regions.iter().enumerate() {
            for (_, earlier) in &regions[..position] {
                if (region.is_written || earlier.is_written)
                    && region.address.distance_from(&earlier.address).is_none()
                {
                    self.before[*index].push(region.is_apart_from(earlier));
                }
            }
        }
        regions.into_iter().map(|(_, region)| region).collect()
    }

    /// The guards do not store, so a read after a store of the first iteration may get an old
    /// value. That must be ruled out before it decides whether, or where, there is another read.
    fn guard_later_reads(&mut self, places: &[Option<Place>]) {
        let (mut written, mut pending): (Vec<&Place>, Vec<Term>) = Default::default();
        for (index, place) in places.iter().enumerate() {
            if let Some(place) = place.as_ref().filter(|place| place.is_written) {
                written.push(place);
                continue;
            }
            if place.is_none() || !places[..index].contains(place) {
                self.before[index].append(&mut pending);
            }
            let Some(place) = place else { continue };
            let unsure = written.iter().filter(|write| write.stride != 0 || place.stride != 0);
            pending.extend(unsure.map(|write| write.is_apart_from(place)));
        }
    }

    fn stop_before_regions(&mut self, stream: &Place, regions: &[Place], word: Type) {
        let at_stake = || regions.iter().filter(|region| region.is_written || stream.is_written);
        let reach = |region: &Place| {
            if stream.stride > 0 { region.reach_past(stream) } else { stream.reach_past(region) }
        };
        let Some(nearest) = at_stake().map(reach).reduce(|a, b| a.binary(Opcode::UMin, &b)) else {
            return;
        };
        let largest = at_stake().map(|region| region.bytes).max().unwrap_or(0);
        // Strictly more, so that the count cannot be too large for a word.
        let least = nearest.number(largest + stream.bytes - 2);
        let limit = Limit::new(&nearest, -stream.stride.abs(), Predicate::Ugt, &least);
        self.guards.push(limit.holds());
        self.counts.push(limit.iterations(word));
    }

    fn stop_before_output(&mut self, output: &Place, input: &Term, is_copied: bool) {
        let distance = output.address.to_integer().binary(Opcode::Sub, &input.to_integer());
        let misalignment = distance.binary_const(Opcode::And, output.bytes - 1);
        // An output that is behind, or is the very element, has a lead that wraps to a large one.
        let lead = distance.plus(-i128::from(is_copied));
        self.guards.push(misalignment.compare(Predicate::Eq, &distance.number(0)));
        self.guards.push(lead.compare(Predicate::Uge, &lead.number(LEAST_LEAD * output.bytes)));
        self.counts.push(lead.binary_const(Opcode::LShr, output.bytes.ilog2()));
    }
}

/// `None` for an op that touches no memory.
fn place_of(func: &Function, effect: &Effect, access: &Step) -> Result<Option<Place>, Decline> {
    let (address, value) = match access {
        Step::Write(write) => (&write.address, &write.value),
        Step::Read(read) | Step::Require(read, _) => match read.expr() {
            Expr::Load(address) => (address, read),
            Expr::Other(op, operands) if func.effects(*op).contains(Effects::READS) => {
                let is_fixed = effect.motions.step(read) == Some(0);
                return field_read_by(func, *op, operands)
                    .filter(|_| is_fixed)
                    .map(Some)
                    .ok_or(UNKNOWN);
            }
            _ => return Ok(None),
        },
    };
    if !matches!(value.bits(), 8 | 16 | 32 | 64) {
        return Err(UNKNOWN);
    }
    let (bytes, stride) = ((value.bits() / 8).into(), effect.motions.step(address).ok_or(UNKNOWN)?);
    Ok(Some(Place {
        address: address.clone(),
        bytes,
        stride,
        is_written: matches!(access, Step::Write(_)),
    }))
}

/// The place of a `bool` or a bit-field.
fn field_read_by(func: &Function, op: Op, operands: &[Term]) -> Option<Place> {
    let ([access], [address]) = (&func.accesses(op)[..], operands) else { return None };
    let Size::Bytes(bytes @ 1..=8) = access.size else { return None };
    let is_all_it_reads = func.opcode(op) != Opcode::Call && func.operands(op) == [access.address];
    let place =
        Place { address: address.clone(), bytes: bytes.into(), stride: 0, is_written: false };
    is_all_it_reads.then_some(place)
}

/// A fixed place that is written must be apart from the others, or be the same in every way.
fn check_known_distances(effect: &Effect, places: &[Option<Place>]) -> Result<(), Decline> {
    let type_of = |access: &Step| match access {
        Step::Write(write) => Some(write.value.ty()),
        Step::Read(read) | Step::Require(read, _) => {
            matches!(read.expr(), Expr::Load(_)).then(|| read.ty())
        }
    };
    let typed = || places.iter().zip(effect.accesses.iter().map(type_of));
    let fixed = || {
        typed().filter_map(|(place, ty)| Some((place.as_ref().filter(|it| it.stride == 0)?, ty)))
    };
    for (written, written_type) in fixed().filter(|(place, _)| place.is_written) {
        for (other, other_type) in fixed() {
            let is_same = other.address == written.address && other_type == written_type;
            let start = other.address.distance_from(&written.address);
            if !is_same && start.is_some_and(|start| -other.bytes < start && start < written.bytes)
            {
                return Err(UNKNOWN);
            }
        }
    }
    Ok(())
}
