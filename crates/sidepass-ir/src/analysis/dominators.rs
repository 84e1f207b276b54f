//! Dominators and post-dominators, by the Semi-NCA algorithm (Georgiadis, "Linear-Time
//! Algorithms for Dominators and Related Problems", 2005).
//!
//! A block that is unreachable dominates nothing and is dominated by nothing, itself included.
//! For post-dominators "reachable" means that an exit can be reached from it.

use rustc_hash::FxHashMap;

use super::cfg::Cfg;
use crate::ids::Block;

/// A dominator tree, or a post-dominator tree.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: FxHashMap<Block, Node>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: Option<Block>,
    /// The subtree holds exactly the nodes whose `enter` is in `enter..leave`.
    enter: usize,
    leave: usize,
}

impl Dominators {
    /// The tree in which `a` is above `b` if every path from the entry to `b` passes `a`.
    pub fn new(cfg: &Cfg) -> Self {
        let roots = cfg.blocks().first().copied();
        let next = |block| cfg.outgoing(block).iter().map(|edge| edge.to);
        Self::from_search(&Search::run(cfg, roots.into_iter(), next))
    }

    /// The tree in which `a` is above `b` if every path from `b` to an exit passes `a`.
    /// An exit is a block with no successors.
    pub fn post(cfg: &Cfg) -> Self {
        let exits = cfg.blocks().iter().copied().filter(|&block| cfg.outgoing(block).is_empty());
        let next = |block| cfg.incoming(block).iter().map(|edge| edge.from);
        Self::from_search(&Search::run(cfg, exits, next))
    }

    fn from_search(search: &Search) -> Self {
        let parents = search.immediate_dominators();
        let mut sizes = vec![1; parents.len()];
        for node in (1..parents.len()).rev() {
            sizes[parents[node]] += sizes[node];
        }
        let mut next_free = vec![1; parents.len()];
        let mut nodes = FxHashMap::default();
        for (node, block) in search.blocks.iter().enumerate() {
            let Some(block) = *block else { continue };
            let enter = next_free[parents[node]];
            let leave = enter + sizes[node];
            next_free[parents[node]] = leave;
            next_free[node] = enter + 1;
            nodes.insert(block, Node { parent: search.blocks[parents[node]], enter, leave });
        }
        Self { nodes }
    }

    /// Whether a block is in the tree.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes.contains_key(&block)
    }

    /// The closest other block that dominates this one.
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.nodes.get(&block)?.parent
    }

    /// Whether `above` dominates `below`. A reachable block dominates itself.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        match (self.nodes.get(&above), self.nodes.get(&below)) {
            (Some(above), Some(below)) => (above.enter..above.leave).contains(&below.enter),
            _ => false,
        }
    }
}

/// A depth-first search, with nodes numbered in preorder. Node 0 is a virtual root.
struct Search {
    blocks: Vec<Option<Block>>,
    parents: Vec<usize>,
    predecessors: Vec<Vec<usize>>,
}

impl Search {
    fn run<I: Iterator<Item = Block>>(
        cfg: &Cfg,
        roots: impl Iterator<Item = Block>,
        next: impl Fn(Block) -> I,
    ) -> Self {
        let mut search =
            Search { blocks: vec![None], parents: vec![0], predecessors: vec![vec![]] };
        let mut numbers = vec![0; cfg.blocks().len()];
        let mut stack: Vec<(usize, Block)> = roots.map(|root| (0, root)).collect();
        while let Some((from, block)) = stack.pop() {
            let number = &mut numbers[cfg.position(block)];
            if *number == 0 {
                *number = search.blocks.len();
                search.blocks.push(Some(block));
                search.parents.push(from);
                search.predecessors.push(Vec::new());
                stack.extend(next(block).map(|to| (*number, to)));
            }
            search.predecessors[*number].push(from);
        }
        search
    }

    fn immediate_dominators(&self) -> Vec<usize> {
        let count = self.blocks.len();
        let mut semi: Vec<usize> = (0..count).collect();
        // `least[n]` is the least semidominator on the path from `n` up to `ancestors[n]`.
        let mut least = semi.clone();
        let mut ancestors = self.parents.clone();
        let mut path = Vec::new();
        for node in (1..count).rev() {
            for &from in &self.predecessors[node] {
                let mut top = from;
                while ancestors[top] > node {
                    path.push(top);
                    top = ancestors[top];
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[top]);
                    ancestors[below] = ancestors[top];
                    top = below;
                }
                semi[node] = semi[node].min(least[from]);
            }
            least[node] = semi[node];
        }
        let mut dominators = self.parents.clone();
        for node in 1..count {
            while dominators[node] > semi[node] {
                dominators[node] = dominators[dominators[node]];
            }
        }
        dominators
    }
}
