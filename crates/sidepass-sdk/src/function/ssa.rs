//! Repairs SSA after a value has gained other definitions.
//!
//! Every block in which the value is live on entry starts with a tentative argument. Those that
//! can only receive one value are then dropped, as in Braun et al., "Simple and Efficient
//! Construction of Static Single Assignment Form" (2013).

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::{Block, Use, Value};

use super::Function;

/// Which definition reaches a point.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reaching {
    Known(Value),
    /// Whatever this block has on entry.
    EntryOf(Block),
}

struct Solver {
    at_end: FxHashMap<Block, Value>,
    /// The blocks that need no argument, with what they get instead.
    on_entry: FxHashMap<Block, Reaching>,
}

impl Solver {
    fn entering(&mut self, block: Block) -> Reaching {
        let mut path = Vec::new();
        let mut reaching = Reaching::EntryOf(block);
        while let Reaching::EntryOf(block) = reaching
            && let Some(&earlier) = self.on_entry.get(&block)
        {
            path.push(block);
            reaching = earlier;
        }
        self.on_entry.extend(path.into_iter().map(|block| (block, reaching)));
        reaching
    }

    fn leaving(&mut self, block: Block) -> Reaching {
        match self.at_end.get(&block) {
            Some(&value) => Reaching::Known(value),
            None => self.entering(block),
        }
    }

    /// Drops the block's argument if only one thing besides itself reaches it.
    fn simplify(&mut self, func: &Function, block: Block, fallback: Value) -> bool {
        let sources = func.incoming(block).into_iter().map(|edge| self.leaving(edge.from));
        let mut others = sources.filter(|&source| source != Reaching::EntryOf(block));
        // Where nothing reaches, the block is dead or the verifier will complain.
        let first = others.next().unwrap_or(Reaching::Known(fallback));
        let is_trivial = others.all(|other| other == first);
        if is_trivial {
            self.on_entry.insert(block, first);
        }
        is_trivial
    }
}

impl Function<'_> {
    /// Says that at the end of each of these blocks, the other value stands for `value`. Every
    /// use then gets whichever reaches it, through new block arguments where they meet.
    #[track_caller]
    pub fn merge_definitions(&mut self, value: Value, others: &[(Block, Value)]) {
        let Some(home) = self.defining_block(value) else { return };
        let at_end: FxHashMap<Block, Value> =
            others.iter().copied().chain([(home, value)]).collect();
        let uses = self.uses_outside(value, home);
        let mut merges = self.live_in_blocks(&uses, |block| at_end.contains_key(&block));
        merges.reverse();
        let mut solver = Solver { at_end, on_entry: FxHashMap::default() };
        let mut count = usize::MAX;
        while merges.len() < count {
            count = merges.len();
            merges.retain(|&block| !solver.simplify(self, block, value));
        }

        let mut args = FxHashMap::default();
        for &block in &merges {
            args.insert(block, self.add_unset_block_arg(block, self.type_of(value)));
        }
        let resolve = |reaching| match reaching {
            Reaching::Known(value) => value,
            Reaching::EntryOf(block) => args[&block],
        };
        // The new arguments have shifted the terminators' operands, so the uses are found again.
        for (block, Use { op, index }) in self.uses_outside(value, home) {
            let is_last = self.opcode(op).is_terminator();
            let reaching = if is_last { solver.leaving(block) } else { solver.entering(block) };
            self.set_operand(op, index, resolve(reaching));
        }
        for edge in merges.iter().flat_map(|&block| self.incoming(block)).collect::<Vec<_>>() {
            self.set_last_edge_arg(edge, resolve(solver.leaving(edge.from)));
        }
    }

    pub(super) fn uses_outside(&self, value: Value, home: Block) -> Vec<(Block, Use)> {
        let placed = self.uses(value).filter_map(|used| Some((self.block_of(used.op)?, used)));
        placed.filter(|&(block, _)| block != home).collect()
    }

    /// The blocks from whose start a use can be reached without passing a definition.
    pub(super) fn live_in_blocks(
        &self,
        uses: &[(Block, Use)],
        defines: impl Fn(Block) -> bool,
    ) -> Vec<Block> {
        let mut seen = FxHashSet::default();
        let mut live: Vec<Block> =
            uses.iter().map(|used| used.0).filter(|&b| seen.insert(b)).collect();
        let mut next = 0;
        while let Some(&block) = live.get(next) {
            let sources = self.incoming(block).into_iter().map(|edge| edge.from);
            live.extend(sources.filter(|&from| !defines(from) && seen.insert(from)));
            next += 1;
        }
        live
    }
}
