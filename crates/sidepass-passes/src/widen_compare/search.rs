//! The wide search for the first byte that differs.
//!
//! A wide load may pass the difference, and so the end of an array, but it never enters a page
//! that the original loop would not have read: one search stays inside the pages of the first two
//! elements, which the loop is sure to read. At a page boundary it ends, and a new one starts.
//!
//! Most matches are short, so the first two steps are tried with the least set-up.

use sidepass_sdk::prelude::*;

use super::entry::Entry;

/// The step where there are no vectors.
const WORD_BYTES: u32 = 8;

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
    pub fn for_target(func: &Function, element_bytes: u32) -> Result<Self, Decline> {
        if func.flags(func.op()).contains(Flags::SANITIZED) {
            return Err(Decline(
                "a sanitizer or memory tagging would take the wide loads for errors",
            ));
        }
        let target = func.target();
        let page_bytes = target.page_bytes.ok_or(Decline("the target's page size is not known"))?;
        let step_bytes = target.vector_bytes.unwrap_or(WORD_BYTES);
        Ok(Self {
            step_bytes,
            element_bytes,
            page_bytes,
            uses_vectors: target.vector_bytes.is_some(),
        })
    }

    pub fn build(self, func: &mut Function, entry: &Entry) -> Outcome {
        let word = func.target().word;
        let outcome =
            Outcome { differ: func.create_block(&[word]), equal: func.create_block(&[word]) };
        let arrays = entry.arrays.map(|array| func.at_end(entry.block).hide(array));
        let mut code = Code {
            search: self,
            func,
            block: entry.block,
            word,
            arrays,
            bytes: entry.bytes,
            outcome,
        };
        let near_boundary = code.func.create_block(&[]);
        code.check_pages(near_boundary);
        code.first_two_steps();
        code.pairs_to_boundary();
        code.block = near_boundary;
        code.elements_to_boundary();
        outcome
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

impl<'m> Code<'_, 'm> {
    fn at(&mut self) -> Builder<'_, 'm> {
        self.func.at_end(self.block)
    }

    fn offset(&mut self, bytes: u32) -> Value {
        let word = self.word;
        self.at().int(word, bytes)
    }

    /// Goes on in a new block if the condition holds.
    fn leave_unless(&mut self, condition: Value, odds: Flags, to: Block, args: &[Value]) {
        let next = self.func.create_block(&[]);
        let mut at = self.at();
        let branch = at.cond_br(condition, (next, &[]), (to, args));
        at.mark(branch, odds);
        self.block = next;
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

    /// Compares one step's bytes, and goes on if they are equal.
    fn compare_step(&mut self, offset: Value, odds: Flags) {
        let Search { uses_vectors, step_bytes, .. } = self.search;
        let ty = if uses_vectors { self.at().byte_vector(step_bytes) } else { Type::I64 };
        let [a, b] = self.load_both(ty, offset);
        let mut at = self.at();
        let verdict = if uses_vectors { at.vector_eq(a, b) } else { at.xor(a, b) };
        let are_equal = if uses_vectors {
            at.mask_all(verdict)
        } else {
            at.compare_const(Predicate::Eq, verdict, 0)
        };
        let locate = self.func.create_block(&[]);
        self.leave_unless(are_equal, odds, locate, &[]);

        let mut at = self.func.at_end(locate);
        let inside = if uses_vectors {
            at.mask_first_clear(verdict)
        } else {
            first_set_byte(&mut at, verdict)
        };
        let inside = at.resize(inside, self.word);
        let offset = at.add(offset, inside);
        at.br(self.outcome.differ, &[offset]);
    }

    /// Goes on if two steps fit in the page of each array.
    fn check_pages(&mut self, otherwise: Block) {
        let Search { step_bytes, page_bytes, .. } = self.search;
        for array in self.arrays {
            // These bits are all zero only for an address in the last two steps of its page.
            let mut at = self.at();
            let address = at.ptr_to_int(array);
            let beyond = at.binary_const(Opcode::Add, address, 2 * step_bytes);
            let place = at.binary_const(Opcode::And, beyond, page_bytes - 2 * step_bytes);
            let has_room = at.compare_const(Predicate::Ne, place, 0);
            self.leave_unless(has_room, Flags::LIKELY, otherwise, &[]);
        }
    }

    fn first_two_steps(&mut self) {
        let (step_bytes, bytes) = (self.search.step_bytes, self.bytes);
        let (zero, one) = (self.offset(0), self.offset(step_bytes));
        self.compare_step(zero, Flags::UNLIKELY);
        let is_short = self.func.create_block(&[]);
        let has_more = self.at().compare_const(Predicate::Ugt, bytes, 2 * step_bytes);
        self.leave_unless(has_more, Flags::LIKELY, is_short, &[]);
        self.compare_step(one, Flags::UNLIKELY);

        let onward = std::mem::replace(&mut self.block, is_short);
        let last = self.at().binary_const(Opcode::Sub, bytes, step_bytes);
        self.compare_step(last, Flags::empty());
        self.finish_at(bytes);
        self.block = onward;
    }

    /// The last pair of steps ends at the boundary, and overlaps what came before.
    fn pairs_to_boundary(&mut self) {
        let pair_bytes = 2 * self.search.step_bytes;
        let (end, done) = (self.boundary(), self.offset(pair_bytes));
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
            self.compare_step(offset, Flags::LIKELY);
            offset = self.at().binary_const(Opcode::Add, offset, step_bytes);
        }
        offset
    }

    /// Takes at least one element, which may itself lie across the boundary.
    fn elements_to_boundary(&mut self) {
        let element_bytes = self.search.element_bytes;
        let (end, zero) = (self.boundary(), self.offset(0));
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
