//! The control-flow graph of a region: each block's predecessors, and an order to visit them in.

use rustc_hash::FxHashMap;

use crate::ids::{Block, Region};
use crate::module::Module;

/// One successor of one block. Two edges may join the same two blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    /// The block whose terminator branches.
    pub from: Block,
    /// The position among that terminator's successors.
    pub index: usize,
    /// The block that it branches to.
    pub to: Block,
}

/// The edges of a region.
#[derive(Clone, Debug)]
pub struct Cfg {
    blocks: Vec<Block>,
    positions: FxHashMap<Block, usize>,
    outgoing: Vec<Vec<Edge>>,
    incoming: Vec<Vec<Edge>>,
    reverse_postorder: Vec<Block>,
}

impl Cfg {
    /// Collects the edges of a region. Those that leave the region are ignored.
    pub fn new(module: &Module, region: Region) -> Self {
        let blocks = module.blocks(region).to_vec();
        let mut outgoing = vec![Vec::new(); blocks.len()];
        let mut incoming = outgoing.clone();
        for (position, &from) in blocks.iter().enumerate() {
            let targets = module.last_op(from).map_or(&[][..], |last| module.successors(last));
            for (index, &to) in targets.iter().enumerate() {
                if module.region_of(to) == Some(region) {
                    outgoing[position].push(Edge { from, index, to });
                    incoming[module.block_position(to)].push(Edge { from, index, to });
                }
            }
        }
        let positions = blocks.iter().copied().zip(0..).collect();
        let mut cfg = Cfg { blocks, positions, outgoing, incoming, reverse_postorder: Vec::new() };
        cfg.reverse_postorder = cfg.postorder();
        cfg.reverse_postorder.reverse();
        cfg
    }

    fn postorder(&self) -> Vec<Block> {
        let Some(&entry) = self.blocks.first() else { return Vec::new() };
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut seen = vec![false; self.blocks.len()];
        seen[0] = true;
        let mut stack = vec![(entry, self.outgoing(entry).iter())];
        while let Some((block, edges)) = stack.last_mut() {
            match edges.next_back() {
                Some(edge) if std::mem::replace(&mut seen[self.position(edge.to)], true) => {}
                Some(edge) => stack.push((edge.to, self.outgoing(edge.to).iter())),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order
    }

    pub(super) fn position(&self, block: Block) -> usize {
        self.positions[&block]
    }

    /// All blocks, reachable or not, the entry first.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The edges that leave a block.
    pub fn outgoing(&self, block: Block) -> &[Edge] {
        self.positions.get(&block).map_or(&[], |&position| &self.outgoing[position])
    }

    /// The edges that enter a block.
    pub fn incoming(&self, block: Block) -> &[Edge] {
        self.positions.get(&block).map_or(&[], |&position| &self.incoming[position])
    }

    /// The reachable blocks, each before its successors except along cycles.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }
}
