//! Memory as one SSA variable: each op that writes makes a new state of it.

use rustc_hash::FxHashMap;
use sidepass_ir::{Block, Effects, Op};

use super::Function;

/// One state of all memory. Two ops that see the same state see the same contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemoryState {
    /// As the function found it.
    Entry,
    /// As this op left it.
    After(Op),
    /// Different states meet at the start of this block.
    Merge(Block),
}

/// The state of memory at each op that touches it. It does not follow later edits.
#[derive(Clone, Debug)]
pub struct MemoryStates {
    seen_by: FxHashMap<Op, MemoryState>,
}

impl MemoryStates {
    /// The state that an op reads or overwrites; `None` if it touches no memory or is unreachable.
    /// If it writes, it leaves [`MemoryState::After`] itself.
    pub fn seen_by(&self, op: impl Into<Op>) -> Option<MemoryState> {
        self.seen_by.get(&op.into()).copied()
    }
}

impl Function<'_> {
    /// Finds the state of memory at each op.
    pub fn memory_states(&self) -> MemoryStates {
        let cfg = self.cfg();
        let mut at_start: FxHashMap<Block, MemoryState> = FxHashMap::default();
        let mut at_end: FxHashMap<Block, MemoryState> = FxHashMap::default();
        let mut seen_by = FxHashMap::default();
        // Back edges are ignored until they are known, and a merge, once found, stays.
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for &block in cfg.reverse_postorder() {
                let mut sources =
                    cfg.incoming(block).iter().filter_map(|edge| at_end.get(&edge.from));
                let first = sources.next().copied().unwrap_or(MemoryState::Entry);
                let merge = MemoryState::Merge(block);
                let agree = at_start.get(&block) != Some(&merge) && sources.all(|&s| s == first);
                let mut state = if agree { first } else { merge };
                if at_start.insert(block, state) == Some(state) {
                    continue;
                }
                is_settled = false;
                for op in self.ops(block) {
                    let effects = self.effects(op);
                    if effects.intersects(Effects::READS | Effects::WRITES) {
                        seen_by.insert(op, state);
                    }
                    if effects.contains(Effects::WRITES) {
                        state = MemoryState::After(op);
                    }
                }
                at_end.insert(block, state);
            }
        }
        MemoryStates { seen_by }
    }
}
