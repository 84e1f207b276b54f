//! The wide search for the first byte that differs.
//!
//! A wide load may pass the difference, and so the end of an array, but it never enters a page
//! that the original loop would not have read: one search stays inside the pages of the first two
//! elements, which the loop is sure to read. At a page boundary it ends, and a new one starts.
//!
//! Most matches are short, so a glance at the first bytes comes before the search. It needs the
//! least set-up, and has one branch on the data.

use sidepass_sdk::prelude::*;

use super::entry::Entry;
use crate::wide_loads::leave_unless;

/// The step where there are no vectors.
const WORD_BYTES: u32 = 8;

/// The most lanes that one test of masks covers.
const MOST_LANES: u32 = 32;

#[derive(Clone, Copy)]
pub struct Search {
    pub step_bytes: u32,
    element_bytes: u32,
    page_bytes: u32,
    uses_vectors: bool,
}

/// Two empty blocks, each of which takes an offset in bytes.
#[derive(Clone, Copy)]
pub struct Outcome {
    /// The arrays first differ in the element that holds this byte.
    pub differ: Block,
    /// They are equal up to this offset, which starts an element and is not zero.
    pub equal: Block,
}

impl Search {
    pub fn for_target(func: &Function, element_bytes: u32, page_bytes: u32) -> Self {
        let vector_bytes = func.target().vector_bytes;
        let step_bytes = vector_bytes.unwrap_or(WORD_BYTES);
        Self { step_bytes, element_bytes, page_bytes, uses_vectors: vector_bytes.is_some() }
    }

    fn glance_bytes(self) -> u32 {
        if self.uses_vectors { MOST_LANES } else { WORD_BYTES }
    }

    pub fn build(self, func: &mut Function, entry: &Entry) -> Outcome {
        let [cramped, under_one_step] = [(); 2].map(|()| func.create_block(&[]));
        let under_two_steps = func.create_block(&[func.target().word]);
        let mut code = Code::new(self, func, entry);
        code.require_bytes(entry.bytes, self.glance_bytes(), cramped, &[]);
        code.check_pages(cramped);
        let zero = code.offset(0);
        code.compare(zero, self.glance_bytes(), Flags::UNLIKELY);
        let end = code.boundary();
        if self.glance_bytes() < 2 * self.step_bytes {
            code.require_bytes(end, 2 * self.step_bytes, under_two_steps, &[end]);
        }
        code.pairs_to(end);

        code.block = cramped;
        code.require_bytes(entry.bytes, self.step_bytes, entry.original, &[]);
        let end = code.boundary();
        code.require_bytes(end, self.step_bytes, under_one_step, &[]);
        code.at().br(under_two_steps, &[end]);
        code.block = under_one_step;
        code.elements_to(end);
        code.block = under_two_steps;
        code.overlapping_steps_to(code.func.block_args(under_two_steps)[0]);
        code.outcome
    }
}

struct Code<'a, 'm> {
    search: Search,
    func: &'a mut Function<'m>,
    /// The open block.
    block: Block,
    word: Type,
    arrays: [Value; 2],
    bytes: Value,
    outcome: Outcome,
}

impl<'a, 'm> Code<'a, 'm> {
    fn new(search: Search, func: &'a mut Function<'m>, entry: &Entry) -> Self {
        let word = func.target().word;
        let outcome =
            Outcome { differ: func.create_block(&[word]), equal: func.create_block(&[word]) };
        let arrays = entry.arrays.map(|array| func.at_end(entry.block).hide(array));
        Self { search, func, block: entry.block, word, arrays, bytes: entry.bytes, outcome }
    }

    fn at(&mut self) -> Builder<'_, 'm> {
        self.func.at_end(self.block)
    }

    fn offset(&mut self, bytes: u32) -> Value {
        let word = self.word;
        self.at().int(word, bytes)
    }

    /// Goes on in a new block if the condition holds.
    fn leave_unless(&mut self, condition: Value, odds: Flags, to: Block, args: &[Value]) {
        self.block = leave_unless(self.func, self.block, condition, odds, to, args);
    }

    /// Starts a loop over an offset, and gives its header and the offset.
    fn start_loop(&mut self, from: Value) -> (Block, Value) {
        let header = self.func.create_block(&[self.word]);
        self.at().br(header, &[from]);
        self.block = header;
        (header, self.func.block_args(header)[0])
    }

    fn load_both(&mut self, ty: Type, offset: Value) -> [Value; 2] {
        self.arrays.map(|array| self.at().speculative_load(ty, array, offset))
    }

    fn require_bytes(&mut self, bytes: Value, least: u32, otherwise: Block, args: &[Value]) {
        let is_enough = self.at().compare_const(Predicate::Uge, bytes, least);
        self.leave_unless(is_enough, Flags::LIKELY, otherwise, args);
    }

    /// For each step of these bytes: the mask of equal lanes, or else the bits that differ.
    fn verdicts(&mut self, offset: Value, bytes: u32) -> Vec<Value> {
        let Search { uses_vectors, step_bytes, .. } = self.search;
        let ty = if uses_vectors { self.at().byte_vector(step_bytes) } else { Type::I64 };
        let verdict = |step| {
            let offset = self.at().binary_const(Opcode::Add, offset, step * step_bytes);
            let [a, b] = self.load_both(ty, offset);
            if uses_vectors { self.at().vector_eq(a, b) } else { self.at().xor(a, b) }
        };
        (0..bytes / step_bytes).map(verdict).collect()
    }

    /// Compares a step or a glance, and goes on if all its bytes are equal.
    fn compare(&mut self, offset: Value, bytes: u32, odds: Flags) {
        let (verdicts, uses_vectors) = (self.verdicts(offset, bytes), self.search.uses_vectors);
        let are_equal = if uses_vectors {
            self.at().mask_all(&verdicts)
        } else {
            self.at().compare_const(Predicate::Eq, verdicts[0], 0)
        };
        let locate = self.func.create_block(&[]);
        self.leave_unless(are_equal, odds, locate, &[]);

        let mut at = self.func.at_end(locate);
        let inside = if uses_vectors {
            at.mask_first_clear(&verdicts)
        } else {
            first_set_byte(&mut at, verdicts[0])
        };
        let inside = at.resize(inside, self.word);
        let offset = at.add(offset, inside);
        at.br(self.outcome.differ, &[offset]);
    }

    /// Goes on if a glance fits in the page of each array.
    fn check_pages(&mut self, otherwise: Block) {
        let (bytes, page_bytes) = (self.search.glance_bytes(), self.search.page_bytes);
        for array in self.arrays {
            // These bits are all zero only for an address in the last `bytes` of its page.
            let mut at = self.at();
            let address = at.ptr_to_int(array);
            let beyond = at.binary_const(Opcode::Add, address, bytes);
            let place = at.binary_const(Opcode::And, beyond, page_bytes - bytes);
            let has_room = at.compare_const(Predicate::Ne, place, 0);
            self.leave_unless(has_room, Flags::LIKELY, otherwise, &[]);
        }
    }

    /// `end` is at least one step, and at most two.
    fn overlapping_steps_to(&mut self, end: Value) {
        let (step_bytes, zero) = (self.search.step_bytes, self.offset(0));
        self.compare(zero, step_bytes, Flags::empty());
        let last = self.at().binary_const(Opcode::Sub, end, step_bytes);
        self.compare(last, step_bytes, Flags::empty());
        self.finish_at(end);
    }

    /// Goes on from the glance. The last pair of steps ends at `end`, and overlaps what came before.
    fn pairs_to(&mut self, end: Value) {
        let (pair_bytes, done) =
            (2 * self.search.step_bytes, self.offset(self.search.glance_bytes()));
        let last = self.at().binary_const(Opcode::Sub, end, pair_bytes);
        let finish = self.func.create_block(&[]);
        let (header, offset) = self.start_loop(done);
        let is_before_last = self.at().compare(Predicate::Ult, offset, last);
        self.leave_unless(is_before_last, Flags::LIKELY, finish, &[]);
        let next = self.compare_pair(offset);
        self.at().br(header, &[next]);

        self.block = finish;
        let end = self.compare_pair(last);
        self.finish_at(end);
    }

    /// Gives the offset after the pair.
    fn compare_pair(&mut self, mut offset: Value) -> Value {
        let step_bytes = self.search.step_bytes;
        for _ in 0..2 {
            self.compare(offset, step_bytes, Flags::LIKELY);
            offset = self.at().binary_const(Opcode::Add, offset, step_bytes);
        }
        offset
    }

    /// Takes at least one element, which may itself lie across the boundary.
    fn elements_to(&mut self, end: Value) {
        let element_bytes = self.search.element_bytes;
        let zero = self.offset(0);
        let (header, offset) = self.start_loop(zero);
        let [a, b] = self.load_both(Type::int(8 * element_bytes), offset);
        let are_equal = self.at().compare(Predicate::Eq, a, b);
        self.leave_unless(are_equal, Flags::LIKELY, self.outcome.differ, &[offset]);
        let (equal, mut at) = (self.outcome.equal, self.at());
        let next = at.binary_const(Opcode::Add, offset, element_bytes);
        let has_more = at.compare(Predicate::Ult, next, end);
        at.cond_br(has_more, (header, &[next]), (equal, &[next]));
    }

    fn finish_at(&mut self, offset: Value) {
        self.func.at_end(self.block).br(self.outcome.equal, &[offset]);
    }

    /// The offset of the limit or of the first page boundary in either array, in whole elements.
    fn boundary(&mut self) -> Value {
        let Search { page_bytes, element_bytes, .. } = self.search;
        let (arrays, bytes, page) = (self.arrays, self.bytes, self.offset(page_bytes));
        let mut at = self.at();
        let [a, b] = arrays.map(|array| {
            let address = at.ptr_to_int(array);
            at.binary_const(Opcode::And, address, page_bytes - 1)
        });
        let used = at.binary(Opcode::UMax, a, b);
        let left = at.sub(page, used);
        let end = at.binary(Opcode::UMin, bytes, left);
        at.binary_const(Opcode::And, end, -i128::from(element_bytes))
    }
}

/// The position in memory of the first byte of a word that is not zero.
fn first_set_byte(at: &mut Builder, word: Value) -> Value {
    let bits =
        if at.target().is_big_endian { at.leading_zeros(word) } else { at.trailing_zeros(word) };
    at.binary_const(Opcode::LShr, bits, 3)
}
