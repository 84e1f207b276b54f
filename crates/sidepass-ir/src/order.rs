//! Which of two ops in a block comes first, in one compare, even between edits.
//!
//! Each op has a number that grows along its block, with gaps. A new op takes a number from its
//! gap, or pushes the next few ops on. If that is not enough, the block is numbered afresh when it
//! is next asked about.

use crate::ids::{Block, Id, Op};
use crate::module::Module;

const GAP: u32 = 64;

/// How many ops one insertion may push on.
const MAX_PUSHED: usize = 64;

impl Module {
    /// Whether `first` comes before `second` in one block.
    #[inline]
    pub fn is_before(&self, first: Op, second: Op) -> bool {
        let Some(block) = self.block_of(first).filter(|&b| self.block_of(second) == Some(b)) else {
            return false;
        };
        if self.arenas.blocks[block.index()].is_unordered.replace(false) {
            self.number_ops(block);
        }
        self.op(first).order.get() < self.op(second).order.get()
    }

    #[cold]
    fn number_ops(&self, block: Block) {
        let gap = GAP.min(u32::MAX / self.op_count() as u32);
        for (position, op) in (1..).zip(self.ops(block)) {
            self.op(op).order.set(position * gap);
        }
    }

    /// For an op that was just put in `block`.
    #[inline]
    pub(crate) fn number_new_op(&self, block: Block, op: Op) {
        let is_unordered = &self.arenas.blocks[block.index()].is_unordered;
        if !is_unordered.get() && self.make_room(op).is_none() {
            is_unordered.set(true);
        }
    }

    fn make_room(&self, mut op: Op) -> Option<()> {
        let mut number = self.prev_op(op).map_or(0, |prev| self.op(prev).order.get());
        for _ in 0..=MAX_PUSHED {
            let next = self.next_op(op);
            number = number.checked_add(if next.is_some() { 1 } else { GAP })?;
            self.op(op).order.set(number);
            match next {
                Some(next) if self.op(next).order.get() <= number => op = next,
                _ => return Some(()),
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::{Module, NewOp, Op, Place};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn order_follows_the_list(edits in prop::collection::vec((0..5u8, 0..400usize, any::<bool>()), 1..300)) {
            let mut module = Module::new();
            let (name, body) = (module.intern("my.op"), module.body());
            let first = module.insert_op(Place::End(body), NewOp::new(name));
            for (kind, index, asks) in edits {
                let ops: Vec<Op> = module.ops(body).collect();
                let other = ops[index % ops.len()];
                match kind {
                    0 => module.move_op(other, Place::Start(body)),
                    1 => _ = module.insert_op(Place::Before(other), NewOp::new(name)),
                    2 => _ = module.insert_op(Place::End(body), NewOp::new(name)),
                    _ => _ = module.insert_op(Place::After(first), NewOp::new(name)),
                }
                let ops: Vec<Op> = module.ops(body).filter(|_| asks).collect();
                for pair in ops.windows(2) {
                    prop_assert!(module.is_before(pair[0], pair[1]) && !module.is_before(pair[1], pair[0]));
                }
            }
        }
    }
}
