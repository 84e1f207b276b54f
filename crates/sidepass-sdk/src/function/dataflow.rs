//! A solver for forward and backward dataflow problems.
//!
//! A block's fact is the join of what reaches it so far, so a problem needs no bottom element, and
//! a block that nothing reaches has no fact. Blocks wait in reverse postorder, or against it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use sidepass_ir::analysis::Edge;
use sidepass_ir::{Block, Op};

use super::{Decline, Function};

/// How often each block may be visited on average, before the solver gives up.
const MOST_VISITS: usize = 200;

/// A dataflow problem, for [`Function::forward`] or [`Function::backward`].
#[allow(unused_variables)]
pub trait Dataflow {
    /// What is known at one point.
    type Fact: Clone + PartialEq;

    /// Adds to `fact` what holds on another path.
    fn join(&self, fact: &mut Self::Fact, other: &Self::Fact);

    /// Carries a fact across an op, in the direction of the problem.
    fn transfer(&self, func: &Function, op: Op, fact: &mut Self::Fact);

    /// Carries a fact along an edge, such as the one that a failed test takes.
    fn along(&self, func: &Function, edge: Edge, fact: &mut Self::Fact) {}
}

/// The facts of a solved problem. They do not follow later edits.
#[derive(Clone, Debug)]
pub struct Solution<F> {
    entering: FxHashMap<Block, F>,
    is_forward: bool,
}

impl<F: Clone> Solution<F> {
    /// The fact at the start of a block in a forward problem, and at its end in a backward one.
    pub fn entering(&self, block: Block) -> Option<&F> {
        self.entering.get(&block)
    }

    /// The join of the facts that meet these ops. It is `None` if none of them is reached.
    pub fn joined_at(
        &self,
        func: &Function,
        problem: &impl Dataflow<Fact = F>,
        ops: impl IntoIterator<Item = impl Into<Op>>,
    ) -> Option<F> {
        let facts = ops.into_iter().map(Into::into).filter_map(|op| {
            let mut all = self.at_ops(func, problem, func.block_of(op)?).into_iter();
            Some(all.find(|met| met.0 == op)?.1)
        });
        facts.reduce(|mut joined, fact| {
            problem.join(&mut joined, &fact);
            joined
        })
    }

    /// Each op of a block with the fact that meets it: the one before it in a forward problem,
    /// and after it in a backward one.
    pub fn at_ops(
        &self,
        func: &Function,
        problem: &impl Dataflow<Fact = F>,
        block: Block,
    ) -> Vec<(Op, F)> {
        let Some(mut fact) = self.entering(block).cloned() else { return Vec::new() };
        let with_fact = |op| {
            let met = fact.clone();
            problem.transfer(func, op, &mut fact);
            (op, met)
        };
        func.ops_in_order(block, self.is_forward).into_iter().map(with_fact).collect()
    }
}

impl Function<'_> {
    /// Solves a problem from the function's entry, where `start` holds.
    pub fn forward<D: Dataflow>(
        &self,
        problem: &D,
        start: D::Fact,
    ) -> Result<Solution<D::Fact>, Decline> {
        self.solve(problem, true, [(self.entry(), start)].into_iter().collect())
    }

    /// Solves a problem from each way out of the function, where `end` holds. It also holds in a
    /// loop that has no way out.
    pub fn backward<D: Dataflow>(
        &self,
        problem: &D,
        end: D::Fact,
    ) -> Result<Solution<D::Fact>, Decline> {
        let (cfg, leaving) = (self.cfg(), self.blocks_that_leave());
        let is_end = |block: &&Block| cfg.outgoing(**block).is_empty() || !leaving.contains(block);
        let ends = cfg.reverse_postorder().iter().filter(is_end);
        self.solve(problem, false, ends.map(|&block| (block, end.clone())).collect())
    }

    fn blocks_that_leave(&self) -> BTreeSet<Block> {
        let (cfg, mut found) = (self.cfg(), BTreeSet::new());
        let mut pending = self.blocks();
        pending.retain(|&block| cfg.outgoing(block).is_empty());
        while let Some(block) = pending.pop() {
            if found.insert(block) {
                pending.extend(cfg.incoming(block).iter().map(|edge| edge.from));
            }
        }
        found
    }

    fn ops_in_order(&self, block: Block, is_forward: bool) -> Vec<Op> {
        let mut ops: Vec<Op> = self.ops(block).collect();
        if !is_forward {
            ops.reverse();
        }
        ops
    }

    fn solve<D: Dataflow>(
        &self,
        problem: &D,
        is_forward: bool,
        mut entering: FxHashMap<Block, D::Fact>,
    ) -> Result<Solution<D::Fact>, Decline> {
        let cfg = self.cfg();
        let mut order = cfg.reverse_postorder().to_vec();
        if !is_forward {
            order.reverse();
        }
        let rank: FxHashMap<Block, usize> = order.iter().copied().zip(0..).collect();
        let mut waiting: BTreeSet<usize> = entering.keys().map(|block| rank[block]).collect();
        for _ in 0..MOST_VISITS * order.len() {
            let Some(next) = waiting.pop_first() else {
                return Ok(Solution { entering, is_forward });
            };
            let block = order[next];
            let mut fact = entering[&block].clone();
            for op in self.ops_in_order(block, is_forward) {
                problem.transfer(self, op, &mut fact);
            }
            for &edge in if is_forward { cfg.outgoing(block) } else { cfg.incoming(block) } {
                let neighbour = if is_forward { edge.to } else { edge.from };
                let Some(&position) = rank.get(&neighbour) else { continue };
                let mut arriving = fact.clone();
                problem.along(self, edge, &mut arriving);
                if let Some(known) = entering.get(&neighbour) {
                    problem.join(&mut arriving, known);
                    if arriving == *known {
                        continue;
                    }
                }
                entering.insert(neighbour, arriving);
                waiting.insert(position);
            }
        }
        Err(Decline("the dataflow problem does not settle"))
    }
}
