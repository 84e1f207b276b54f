//! How the natural loops of a graph nest.
//!
//! It takes memory in step with the graph. A [`LoopTree`](super::LoopTree) is built on it, and
//! lists a block once for each loop around it.

use rustc_hash::FxHashMap;

use super::cfg::Cfg;
use super::dominators::Dominators;
use crate::ids::Block;

/// The loops of a region, each known by its index. Inner loops come before those around them.
#[derive(Default)]
pub struct LoopNest {
    pub(super) loops: Vec<NestedLoop>,
    pub(super) innermost: FxHashMap<Block, usize>,
}

/// One loop of a [`LoopNest`].
pub struct NestedLoop {
    pub(super) header: Block,
    /// The loop directly around it.
    pub parent: Option<usize>,
    pub(super) children: Vec<usize>,
    /// 1 for an outermost loop.
    pub depth: usize,
}

impl LoopNest {
    /// Finds the loops of a graph.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let mut nest = Self::default();
        let mut outermost = Vec::new();
        for &header in cfg.reverse_postorder().iter().rev() {
            nest.claim_body(header, cfg, dominators, &mut outermost);
        }
        for index in (0..nest.loops.len()).rev() {
            let parent = nest.loops[index].parent;
            nest.loops[index].depth = 1 + parent.map_or(0, |parent| nest.loops[parent].depth);
        }
        nest
    }

    /// All loops.
    pub fn loops(&self) -> &[NestedLoop] {
        &self.loops
    }

    /// The innermost loop that contains a block.
    pub fn innermost(&self, block: Block) -> Option<usize> {
        self.innermost.get(&block).copied()
    }

    /// Walks back from the latches of `header`, and jumps over the inner loops found earlier.
    /// `outermost` leads from each of those to the largest known loop around it.
    fn claim_body(
        &mut self,
        header: Block,
        cfg: &Cfg,
        dominators: &Dominators,
        outermost: &mut Vec<usize>,
    ) {
        let sources = |block| cfg.incoming(block).iter().map(|edge| edge.from);
        let mut pending: Vec<Block> =
            sources(header).filter(|&from| dominators.dominates(header, from)).collect();
        if pending.is_empty() {
            return;
        }
        let index = self.loops.len();
        let mut children = Vec::new();
        outermost.push(index);
        self.innermost.insert(header, index);
        while let Some(block) = pending.pop() {
            if !dominators.is_reachable(block) {
                continue;
            }
            let Some(&(mut inner)) = self.innermost.get(&block) else {
                self.innermost.insert(block, index);
                pending.extend(sources(block));
                continue;
            };
            while outermost[inner] != inner {
                outermost[inner] = outermost[outermost[inner]];
                inner = outermost[inner];
            }
            if inner != index {
                outermost[inner] = index;
                self.loops[inner].parent = Some(index);
                children.push(inner);
                pending.extend(sources(self.loops[inner].header));
            }
        }
        children.sort_unstable_by(|a, b| b.cmp(a));
        self.loops.push(NestedLoop { header, parent: None, children, depth: 0 });
    }
}
