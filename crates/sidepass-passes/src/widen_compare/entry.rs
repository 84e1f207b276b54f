//! The code that decides how far the search may go.
//!
//! It runs the start of the first iteration, so an invariant is loaded only where the loop would
//! have loaded it. It then counts the iterations in which no limit is reached and no index wraps.
//! Whenever a test fails, the original loop goes on from there.

use sidepass_sdk::Copies;
use sidepass_sdk::prelude::*;

use super::matcher::{CompareLoop, Limit, Moves};
use super::path::Step;

pub struct Entry {
    /// Takes the loop's counters, and runs the guards.
    pub restart: Block,
    /// Leads to the original loop, with the same counters.
    pub original: Block,
    /// Where the search starts. It has no terminator yet.
    pub block: Block,
    /// The loop's counters where this search starts.
    pub start: Vec<Value>,
    /// The first element of each array.
    pub arrays: [Value; 2],
    /// How many bytes of each the loop would read if they were all equal.
    pub bytes: Value,
}

impl Entry {
    pub fn build(func: &mut Function, found: &CompareLoop, preheader: Block) -> Self {
        let edge = func.outgoing(preheader)[0];
        let initial = func.edge_args(edge).to_vec();
        let types: Vec<Type> = initial.iter().map(|&value| func.type_of(value)).collect();
        let (restart, original) = (func.create_block(&types), func.create_block(&[]));
        let start = func.block_args(restart).to_vec();
        func.redirect(edge, restart, &initial);
        func.at_end(original).located_at(found.test).br(edge.to, &start);
        let mut first = Copies::default();
        func.block_args(edge.to)
            .iter()
            .zip(&start)
            .for_each(|(&arg, &value)| first.set(arg, value));

        let mut guards = Guards { func, found, block: restart, original, first };
        guards.run_first_iteration();
        guards.check_first_moves();
        let bytes = guards.count_bytes();
        let arrays = found.addresses.map(|address| guards.first.value(address));
        Entry { restart, original, block: guards.block, start, arrays, bytes }
    }
}

struct Guards<'a, 'm> {
    func: &'a mut Function<'m>,
    found: &'a CompareLoop,
    /// The open block, which all guards so far lead to.
    block: Block,
    /// Leads to the original loop.
    original: Block,
    /// The loop's values in its first iteration.
    first: Copies,
}

/// A value that may move `distance` before something happens, and moves `step` in each iteration.
struct Room {
    distance: Value,
    step: u128,
}

impl<'m> Guards<'_, 'm> {
    fn at(&mut self) -> Builder<'_, 'm> {
        self.func.at_end(self.block).located_at(self.found.test)
    }

    fn require(&mut self, condition: Value, wanted: bool) {
        let (next, original) = (self.func.create_block(&[]), self.original);
        let (yes, no, odds) = if wanted {
            (next, original, Flags::LIKELY)
        } else {
            (original, next, Flags::UNLIKELY)
        };
        let mut at = self.at();
        let branch = at.cond_br(condition, (yes, &[]), (no, &[]));
        at.mark(branch, odds);
        self.block = next;
    }

    /// The compiler deletes the copies that turn out to be unused.
    fn run_first_iteration(&mut self) {
        let steps = &self.found.steps;
        for (index, &step) in steps.iter().enumerate() {
            match step {
                Step::Compute(op) => {
                    _ = self.func.at_end(self.block).located_at(op).copy(op, &mut self.first)
                }
                Step::Bind(arg, value) => self.first.set(arg, self.first.value(value)),
                Step::RequireEqual(..)
                    if !steps[index..].iter().any(|&later| self.may_trap(later)) => {}
                Step::Require(condition, wanted) | Step::RequireEqual(condition, wanted) => {
                    self.require(self.first.value(condition), wanted);
                }
            }
        }
    }

    fn check_first_moves(&mut self) {
        for carried in &self.found.carried {
            let Moves::LikeTheFirst(step) = carried.moves else { continue };
            let (mut expected, next) =
                (self.first.value(carried.arg), self.first.value(carried.next));
            if step != 0 {
                expected = self.at().binary_const(Opcode::Add, expected, step);
            }
            let is_as_expected = self.at().compare(Predicate::Eq, next, expected);
            self.require(is_as_expected, true);
        }
    }

    fn may_trap(&self, step: Step) -> bool {
        matches!(step, Step::Compute(op) if self.func.effects(op).contains(Effects::MAY_TRAP))
    }

    fn count_bytes(&mut self) -> Value {
        let found = self.found;
        let mut rooms: Vec<Room> =
            found.limits.iter().map(|limit| self.room_below(limit)).collect();
        let derived = found.carried.iter().filter(|it| matches!(it.moves, Moves::LikeTheFirst(_)));
        let derived = derived.map(|it| it.next);
        let moving =
            found.limits.iter().map(|limit| limit.counter).chain(found.addresses).chain(derived);
        let mut extensions: Vec<Op> =
            moving.flat_map(|value| found.evolution.extensions(value)).collect();
        extensions.sort_unstable();
        extensions.dedup();
        rooms.extend(
            extensions.into_iter().filter_map(|extension| self.room_before_wrap(extension)),
        );

        let (word, element_bytes) = (self.func.target().word, found.element_bytes);
        let most = (1i128 << width(word)) / i128::from(element_bytes) - 1;
        let mut at = self.at();
        let mut count = at.int(word, most);
        for Room { distance, step } in rooms {
            let mut iterations = at.binary_const(Opcode::UDiv, distance, step as i128);
            if width(at.type_of(distance)) > width(word) {
                iterations = at.binary_const(Opcode::UMin, iterations, most);
            }
            let iterations = at.resize(iterations, word);
            count = at.binary(Opcode::UMin, count, iterations);
        }
        at.binary_const(Opcode::Mul, count, element_bytes)
    }

    /// A value of the first iteration, as an integer.
    fn first_number(&mut self, value: Value) -> Value {
        let value = self.first.value(value);
        if self.func.type_of(value) == Type::PTR { self.at().ptr_to_int(value) } else { value }
    }

    /// The first iteration has passed the test, so the difference does not wrap. For `!=` it may,
    /// just as the counter will.
    fn room_below(&mut self, limit: &Limit) -> Room {
        let (counter, bound) = (self.first_number(limit.counter), self.first_number(limit.bound));
        let (low, high) = if limit.step > 0 { (counter, bound) } else { (bound, counter) };
        Room { distance: self.at().sub(high, low), step: limit.step.unsigned_abs() }
    }

    /// `None` if a limit stops the extended value first.
    fn room_before_wrap(&mut self, extension: Op) -> Option<Room> {
        let (narrow, is_signed) =
            (self.func.operands(extension)[0], self.func.opcode(extension) == Opcode::SignExtend);
        let step = self.found.evolution.step(narrow)?;
        let value = self.first.value(narrow);
        if let Some(limit) = self.found.limits.iter().find(|limit| limit.counter == narrow) {
            if limit.predicate == Predicate::Ne {
                let below = if is_signed { Predicate::Slt } else { Predicate::Ult };
                let (toward, bound) =
                    (if step > 0 { below } else { below.swapped() }, self.first.value(limit.bound));
                let arrives_first = self.at().compare(toward, value, bound);
                self.require(arrives_first, true);
                return None;
            }
            if limit.predicate.is_signed() == is_signed {
                return None;
            }
        }
        let ty = self.func.type_of(narrow);
        let least = if is_signed { 1i128 << (width(ty) - 1) } else { 0 };
        let mut at = self.at();
        let (least, greatest) = (at.int(ty, least), at.int(ty, least - 1));
        let distance = if step > 0 { at.sub(greatest, value) } else { at.sub(value, least) };
        Some(Room { distance, step: step.unsigned_abs() })
    }
}

fn width(ty: Type) -> u32 {
    ty.bits().expect("a counter is an integer")
}
