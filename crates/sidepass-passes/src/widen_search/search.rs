//! The code at the head of a loop that finds the length of a run, and skips it.
//!
//! ```text
//! head:     the guards, which test the first iteration alone      if one fails, to the loop
//!           is there a whole step in the page of each stream?     if not, to the loop
//! step:     test 32 bytes                                         if one fails, to found
//!           may another step start before the limit and the end of a page?   if not, to found
//!           copy the 32 bytes, and on to the next step
//! found:    cut the length to the limit; copy the rest; move the counters; to the loop
//! ```
//!
//! The loop then runs one iteration, most often the one that ends the run, and comes back to the head.
//!
//! A wide load may pass the end of an array, but it stays in the page of the first element, which
//! the loop is sure to read. A store covers only bytes that the loop would have stored.

use sidepass_sdk::loops::{FirstTest, Run, Scope, Term};
use sidepass_sdk::prelude::*;

use super::lanes::LaneTest;
use super::masks::Masks;
use super::moves::Moves;
use crate::loop_head::Head;
use crate::wide_loads::{self, leave_unless};

/// The most lanes that one test of masks covers.
const MOST_BYTES: u32 = 32;

/// A test that costs more than this is not done on two vectors at once.
const MOST_PAIRED_COST: u32 = 16;

/// A run, with the way to search it.
pub struct Search {
    pub run: Run,
    pub lanes: LaneTest,
    pub step_bytes: u32,
    pub vector_bytes: u32,
}

impl Search {
    pub fn plan(func: &Function, run: Run) -> Result<Self, Decline> {
        let lanes = LaneTest::of(func, &run)?;
        let vector_bytes = func.target().vector_bytes.unwrap_or(16).min(MOST_BYTES);
        // A step must hold an iteration, and with it the element that the loop is sure to read.
        let least = run.stride.unsigned_abs() + u128::from(run.looks_back);
        let is_paired = lanes.test.cost() <= MOST_PAIRED_COST || least > vector_bytes.into();
        let step_bytes = if is_paired { MOST_BYTES } else { vector_bytes };
        if least > step_bytes.into() {
            return Err(Decline("one iteration reads more than the search would"));
        }
        Ok(Self { run, lanes, step_bytes, vector_bytes })
    }

    /// Ends `block` with all that is tested before a search starts, and gives the block for that.
    pub fn build_guards(
        &self,
        func: &mut Function,
        block: Block,
        otherwise: Block,
        scope: &mut Scope,
    ) -> Block {
        let block = self.run.build_guards(func, block, otherwise, FirstTest::Guarded, scope);
        if self.lanes.guard.constant() == Some(1) {
            return block;
        }
        let fits = func.at_end(block).term(&self.lanes.guard, scope);
        leave_unless(func, block, fits, Flags::LIKELY, otherwise, &[])
    }

    pub fn build(&self, func: &mut Function, head: &Head, page_bytes: u32) {
        let (run, word) = (&self.run, func.target().word);
        let original = func.create_block(&[]);
        func.at_end(original).located_at(run.anchor).br(head.header, &head.args);
        let scope = &mut run.scope(func, &head.args);
        let block = self.build_guards(func, head.block, original, scope);

        let last_in_page = Term::int(word, page_bytes - self.step_bytes);
        let used = self.bytes_used_of_pages(page_bytes);
        let has_room = func.at_end(block).term(&used.compare(Predicate::Ule, &last_in_page), scope);
        let setup = leave_unless(func, block, has_room, Flags::LIKELY, original, &[]);
        let limit = wide_loads::bytes_of(run, page_bytes);
        let mut last_step = last_in_page.binary(Opcode::Sub, &used);
        if let Some(limit) = &limit {
            last_step = last_step.binary(Opcode::UMin, &limit.binary_const(Opcode::Sub, 1));
        }

        let mut at = func.at_end(setup);
        let last_step = at.term(&last_step, scope);
        let mut hidden = |address: &Term| {
            let address = at.term(address, scope);
            at.hide(address)
        };
        let streams: Vec<Value> = run.streams.iter().map(&mut hidden).collect();
        let moves =
            run.transfer.as_ref().map(|it| Moves { from: streams[it.from], to: hidden(&it.to) });
        let Found { block, offset, inside } =
            self.build_steps(func, setup, &streams, last_step, moves, scope);

        let offset = Term::value(func, offset);
        let mut length = offset.binary(Opcode::Add, &Term::value(func, inside));
        if let Some(limit) = &limit {
            length = length.binary(Opcode::UMin, limit);
        }
        if run.looks_back || !self.lanes.is_exact {
            // The guards have passed the first iteration, whatever the vectors made of it.
            length = length.binary_const(Opcode::UMax, run.stride.abs());
        }
        let mut at = func.at_end(block);
        let iterations = at.term(&divided(&length, run.stride.unsigned_abs()), scope);
        let mut block = block;
        if let (Some(moves), Some(transfer)) = (moves, &run.transfer) {
            let [offset, rest] =
                [&offset, &length.binary(Opcode::Sub, &offset)].map(|it| at.term(it, scope));
            block = moves.build_rest(func, block, offset, rest, run.element_bytes);
            if run.looks_back {
                let mut at = func.at_end(block);
                let first = at.term(&transfer.first, scope);
                at.store(moves.to, first);
            }
        }
        let mut at = func.at_end(block);
        let args = run.build_skip(&mut at, iterations, FirstTest::Guarded, scope);
        at.br(head.header, &args);
    }

    /// How much of its page is behind the stream that is closest to the end of one.
    fn bytes_used_of_pages(&self, page_bytes: u32) -> Term {
        let used = self.run.streams.iter().map(|address| {
            let mut place = address.to_integer();
            if self.run.stride < 0 {
                place = place
                    .binary_const(Opcode::Add, self.run.element_bytes - 1)
                    .binary_const(Opcode::Xor, -1);
            }
            place.binary_const(Opcode::And, page_bytes - 1)
        });
        used.reduce(|a, b| a.binary(Opcode::UMax, &b)).expect("a run has a stream")
    }

    fn build_steps(
        &self,
        func: &mut Function,
        setup: Block,
        streams: &[Value],
        last_step: Value,
        moves: Option<Moves>,
        scope: &mut Scope,
    ) -> Found {
        let (word, is_forward) = (func.target().word, self.run.stride > 0);
        let Self { step_bytes, vector_bytes, .. } = *self;
        let (step, found) = (func.create_block(&[word]), func.create_block(&[word]));
        let offset = func.block_args(step)[0];
        let mut at = func.at_end(setup);
        let vector = at.vector(vector_bytes, Type::int(8 * self.run.element_bytes));
        let (zero, whole_step) = (at.int(word, 0), at.int(word, step_bytes));
        let first_lowest = at.int(word, i64::from(self.run.element_bytes) - i64::from(step_bytes));
        at.br(step, &[zero]);

        let lowest = if is_forward { offset } else { func.at_end(step).sub(first_lowest, offset) };
        let (mut masks, mut loaded) = (Vec::new(), Vec::new());
        for start in (0..step_bytes).step_by(vector_bytes as usize) {
            let mut at = func.at_end(step);
            let place = at.binary_const(Opcode::Add, lowest, start);
            let elements: Vec<Value> =
                streams.iter().map(|&stream| at.speculative_load(vector, stream, place)).collect();
            let mut builder =
                Masks { func, scope, setup, block: step, vector_bytes, elements: &elements };
            masks.push(builder.passing(&self.lanes.test));
            loaded.extend(self.run.transfer.as_ref().map(|it| (place, elements[it.from])));
        }

        let locate = func.create_block(&[]);
        let all_pass = func.at_end(step).mask_all(&masks);
        let passed = leave_unless(func, step, all_pass, Flags::empty(), locate, &[]);
        let mut at = func.at_end(locate);
        let inside = if is_forward {
            at.mask_first_clear(&masks)
        } else {
            let last = at.mask_last_clear(&masks);
            at.binary_const(Opcode::Xor, last, step_bytes - 1)
        };
        let inside = at.resize(inside, word);
        at.br(found, &[inside]);

        let mut at = func.at_end(passed);
        let next = at.add(offset, whole_step);
        let has_more = at.compare(Predicate::Ule, next, last_step);
        let onward = leave_unless(func, passed, has_more, Flags::LIKELY, found, &[whole_step]);
        let mut at = func.at_end(onward);
        for (place, elements) in loaded {
            moves.expect("the run copies").store(&mut at, place, elements);
        }
        at.br(step, &[next]);
        Found { block: found, offset, inside: func.block_args(found)[0] }
    }
}

/// Where the steps end.
struct Found {
    block: Block,
    /// Where the last one started, in bytes.
    offset: Value,
    /// How many of its bytes passed.
    inside: Value,
}

/// Divides a number of at most a page by one of at most a step, with no call of a library.
fn divided(bytes: &Term, divisor: u128) -> Term {
    const SCALE: u32 = 19;
    if divisor.is_power_of_two() {
        return bytes.binary_const(Opcode::LShr, divisor.ilog2());
    }
    let reciprocal = (1u128 << SCALE).div_ceil(divisor) as i128;
    bytes.binary_const(Opcode::Mul, reciprocal).binary_const(Opcode::LShr, SCALE)
}
