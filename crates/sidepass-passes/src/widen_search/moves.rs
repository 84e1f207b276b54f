//! Copies the last bytes of a run, and not one more.
//!
//! The moves of one width overlap to cover a range of lengths, so that few branches depend on the
//! data. All of them load before any stores, as the output may be just behind the input.

use sidepass_sdk::prelude::*;

use crate::wide_loads::leave_unless;

/// Two hidden pointers. A compiler that saw the output's size could warn about moves that never run.
#[derive(Clone, Copy)]
pub struct Moves {
    pub from: Value,
    pub to: Value,
}

impl Moves {
    pub fn store(self, at: &mut Builder, offset: Value, value: Value) {
        let address = at.offset(self.to, offset);
        at.store(address, value);
    }

    /// Copies `length` bytes at `offset`, which are from 0 to 32. Gives the block that follows.
    pub fn build_rest(
        self,
        func: &mut Function,
        mut block: Block,
        offset: Value,
        length: Value,
        element_bytes: u32,
    ) -> Block {
        let done = func.create_block(&[]);
        let widths = if element_bytes < 4 { &[16, 4, 1][..] } else { &[16, 4] };
        for &width in widths {
            let shorter = func.create_block(&[]);
            let is_enough = func.at_end(block).compare_const(Predicate::Uge, length, width);
            let enough = leave_unless(func, block, is_enough, Flags::empty(), shorter, &[]);
            let mut at = func.at_end(enough);
            self.build_moves(&mut at, offset, length, width);
            at.br(done, &[]);
            block = shorter;
        }
        func.at_end(block).br(done, &[]);
        done
    }

    /// For a length from 16 to 32, from 4 to 15, or from 1 to 3.
    fn build_moves(self, at: &mut Builder, first: Value, length: Value, width: u32) {
        let end = at.add(first, length);
        let (last, half) =
            (at.binary_const(Opcode::Sub, end, width), at.binary_const(Opcode::LShr, length, 1));
        let (ty, places) = match width {
            16 => (at.byte_vector(16), vec![first, last]),
            4 => {
                let inward = at.binary_const(Opcode::And, half, 4);
                (Type::I32, vec![first, at.add(first, inward), at.sub(last, inward), last])
            }
            _ => (Type::I8, vec![first, at.add(first, half), last]),
        };
        let values: Vec<Value> =
            places.iter().map(|&place| at.speculative_load(ty, self.from, place)).collect();
        places.into_iter().zip(values).for_each(|(place, value)| self.store(at, place, value));
    }
}
