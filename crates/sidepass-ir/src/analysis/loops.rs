//! The loop tree: natural loops, found from the edges that go back to a dominator.
//!
//! All back edges to one header make one loop. A cycle with two entries is not a loop here,
//! so a block outside every loop may still run many times. Unreachable blocks are in no loop.

use rustc_hash::FxHashMap;

use super::cfg::{Cfg, Edge};
use super::dominators::Dominators;
use super::loop_nest::{LoopNest, NestedLoop};
use crate::ids::Block;

/// The loops of a region.
#[derive(Clone, Debug, Default)]
pub struct LoopTree {
    /// Inner loops come before the loops around them.
    loops: Vec<Loop>,
    innermost: FxHashMap<Block, usize>,
}

/// One natural loop. It is a plain description, so it can be kept while the function is edited.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    /// In reverse postorder, so the header is first.
    blocks: Vec<Block>,
    sorted_blocks: Vec<Block>,
    entries: Vec<Edge>,
    back_edges: Vec<Edge>,
    exits: Vec<Edge>,
    preheader: Option<Block>,
    parent: Option<usize>,
    children: Vec<usize>,
    depth: usize,
}

impl Loop {
    /// The block through which every iteration starts.
    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    /// The blocks, those of inner loops included, in reverse postorder.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Whether a block is in this loop, or in a loop inside it.
    pub fn contains(&self, block: Block) -> bool {
        self.sorted_blocks.binary_search(&block).is_ok()
    }

    /// The edges from outside to the header.
    pub fn entries(&self) -> &[Edge] {
        &self.entries
    }

    /// The edges from inside to the header.
    pub fn back_edges(&self) -> &[Edge] {
        &self.back_edges
    }

    /// The source of the back edge, if there is only one.
    pub fn latch(&self) -> Option<Block> {
        only(&self.back_edges).map(|edge| edge.from)
    }

    /// The one block that enters the loop, if it goes nowhere else.
    pub fn preheader(&self) -> Option<Block> {
        self.preheader
    }

    /// The edges that leave the loop.
    pub fn exits(&self) -> &[Edge] {
        &self.exits
    }

    /// The edge that leaves the loop, if there is only one.
    pub fn single_exit(&self) -> Option<Edge> {
        only(&self.exits)
    }

    /// 1 for an outermost loop, 2 for a loop inside it, and so on.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Whether there is no loop inside this one.
    pub fn is_innermost(&self) -> bool {
        self.children.is_empty()
    }

    fn find_boundary(&mut self, cfg: &Cfg) {
        self.sorted_blocks = self.blocks.clone();
        self.sorted_blocks.sort_unstable();
        let incoming = cfg.incoming(self.header()).iter();
        (self.back_edges, self.entries) = incoming.partition(|edge| self.contains(edge.from));
        let outgoing = self.blocks.iter().flat_map(|&block| cfg.outgoing(block));
        self.exits = outgoing.filter(|edge| !self.contains(edge.to)).copied().collect();
        let entry = only(&self.entries).map(|edge| edge.from);
        self.preheader = entry.filter(|&block| cfg.outgoing(block).len() == 1);
    }
}

fn only(edges: &[Edge]) -> Option<Edge> {
    edges.first().copied().filter(|_| edges.len() == 1)
}

impl LoopTree {
    /// Finds the loops of a graph.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let LoopNest { loops, innermost } = LoopNest::new(cfg, dominators);
        let loops = loops.into_iter().map(|NestedLoop { header, parent, children, depth }| Loop {
            blocks: vec![header],
            sorted_blocks: Vec::new(),
            entries: Vec::new(),
            back_edges: Vec::new(),
            exits: Vec::new(),
            preheader: None,
            parent,
            children,
            depth,
        });
        let mut tree = LoopTree { loops: loops.collect(), innermost };
        tree.list_blocks(cfg);
        tree.loops.iter_mut().for_each(|each| each.find_boundary(cfg));
        tree
    }

    fn list_blocks(&mut self, cfg: &Cfg) {
        for &block in cfg.reverse_postorder() {
            let mut around = self.innermost.get(&block).copied();
            while let Some(index) = around {
                let owner = &mut self.loops[index];
                if owner.header() != block {
                    owner.blocks.push(block);
                }
                around = owner.parent;
            }
        }
    }

    /// All loops, each before the loops inside it. Reverse it to go from the inside out.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Loop> + ExactSizeIterator {
        self.loops.iter().rev()
    }

    /// The innermost loop that contains a block.
    pub fn loop_of(&self, block: Block) -> Option<&Loop> {
        self.innermost.get(&block).map(|&index| &self.loops[index])
    }

    /// The loop directly around this one.
    pub fn parent(&self, inner: &Loop) -> Option<&Loop> {
        inner.parent.map(|index| &self.loops[index])
    }

    /// The loops directly inside this one.
    pub fn children<'a>(&'a self, outer: &'a Loop) -> impl Iterator<Item = &'a Loop> {
        outer.children.iter().map(|&index| &self.loops[index])
    }

    /// The innermost loop that contains both of these. A loop contains itself.
    pub fn common_loop<'a>(&'a self, first: &'a Loop, second: &Loop) -> Option<&'a Loop> {
        std::iter::successors(Some(first), |inner| self.parent(inner))
            .find(|outer| outer.contains(second.header()))
    }
}
