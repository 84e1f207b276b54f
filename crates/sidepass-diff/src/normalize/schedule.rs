//! The canonical order of the ops in a block.
//!
//! The fixed ops keep their order. Before each go the anchored ops that it must not overtake, and
//! before any op goes what it needs, the longest chain first. What is left goes at the end,
//! or before a call that must stand next to the terminator.

use std::cmp::Reverse;

use sidepass_ir::{Block, Id, IdMap, Module, Op, Place, Traits, Value};

use super::graph::{Graph, Source, by_id, inner_blocks, source};
use super::llvm::{constant, sort_entries};
use super::nearby::surroundings;
use crate::hash::{mix, of_text};
use crate::table::Mobility;

pub fn reorder(module: &mut Module, graph: &mut Graph) {
    let mut scheduler = Scheduler {
        is_placed: vec![false; module.op_count()],
        graph,
        count: 0,
        order: Vec::new(),
        stack: Vec::new(),
        batch: Vec::new(),
    };
    let mut pending = vec![module.body()];
    while let Some(block) = pending.pop() {
        scheduler.schedule(module, block);
        for &op in &scheduler.order {
            module.move_op(op, Place::End(block));
        }
        pending
            .extend(scheduler.order.drain(..).rev().flat_map(|op| inner_blocks(module, op).rev()));
    }
}

struct Scheduler<'a> {
    graph: &'a mut Graph,
    is_placed: Vec<bool>,
    count: u32,
    /// The current block so far.
    order: Vec<Op>,
    /// The ops that wait, and whether what they need is above them already.
    stack: Vec<(Op, bool)>,
    /// The ops that are being sorted.
    batch: Vec<Op>,
}

/// Whether the last op of a block may be a terminator.
fn may_have_terminator(module: &Module, block: Block) -> bool {
    let owner = module.region_of(block).and_then(|region| module.region_owner(region));
    !owner.is_some_and(|owner| module.has_traits(owner, Traits::NO_TERMINATOR))
}

impl Scheduler<'_> {
    fn schedule(&mut self, module: &Module, block: Block) {
        let terminator = module.last_op(block).filter(|_| may_have_terminator(module, block));
        let (mut anchored, mut unused) = (Vec::new(), Vec::new());
        let mut phis = module.ops(block).take_while(|&op| self.graph[op].is_phi).collect();
        self.place_all(module, &mut phis);
        for op in module.ops(block) {
            let node = &self.graph[op];
            let is_tied = node.is_tied_to_terminator;
            match node.mobility {
                _ if node.is_phi && self.is_placed[op.index()] => {}
                Mobility::Free if node.has_user_in_block => {}
                Mobility::Free => unused.push(op),
                Mobility::Anchored => anchored.push(op),
                Mobility::Fixed => {
                    self.place_all(module, &mut anchored);
                    self.push_needs(module, op);
                    self.run(module);
                    if is_tied && !self.graph[op].follows_tied_op {
                        let is_free = |&it: &Op| self.graph[it].mobility == Mobility::Free;
                        unused = module.ops(block).filter(is_free).collect();
                    }
                    if Some(op) == terminator || is_tied {
                        self.place_all(module, &mut unused);
                    }
                    self.place(op);
                }
            }
        }
        self.place_all(module, &mut anchored);
        self.place_all(module, &mut unused);
    }

    fn place(&mut self, op: Op) {
        self.count += 1;
        self.graph[op].position = self.count;
        self.is_placed[op.index()] = true;
        self.order.push(op);
    }

    /// Places ops that nothing asked for, the lowest first.
    fn place_all(&mut self, module: &Module, ops: &mut Vec<Op>) {
        if ops.is_empty() {
            return;
        }
        self.batch.extend(ops.drain(..).filter(|op| !self.is_placed[op.index()]));
        self.push_batch(module, |height| height);
        self.run(module);
    }

    fn push_needs(&mut self, module: &Module, op: Op) {
        // In a graph region a fixed op may be needed before its turn, and must wait for that.
        let is_due = |&need: &Op| {
            !self.is_placed[need.index()] && self.graph[need].mobility != Mobility::Fixed
        };
        self.batch.extend(self.graph.needs(module, op).filter(is_due));
        self.push_batch(module, Reverse);
    }

    fn push_batch<K: Ord>(&mut self, module: &Module, by_height: impl Fn(u32) -> K) {
        let mut batch = std::mem::take(&mut self.batch);
        if batch.len() > 1 {
            let key = |op: Op| {
                let node = &self.graph[op];
                (by_height(node.height), node.context())
            };
            batch.sort_unstable_by_key(|&op| (key(op), self.graph[op].position));
            batch.dedup();
            for tied in batch.chunk_by_mut(|&a, &b| key(a) == key(b)) {
                tied.sort_by_cached_key(|&op| {
                    let nearby = surroundings(module, self.graph, op);
                    (nearby, self.graph[op].identity, self.fingerprint(module, op, 5))
                });
            }
        }
        self.stack.extend(batch.drain(..).rev().map(|op| (op, false)));
        self.batch = batch;
    }

    /// Tells apart ops that were interchangeable until some of what they use was placed.
    fn fingerprint(&self, module: &Module, op: Op, depth: u32) -> u64 {
        const MAX_OPERANDS: usize = 4;
        let node = &self.graph[op];
        if self.is_placed[op.index()] {
            return node.position.into();
        }
        let operands = module.operands(op).iter().take(if depth == 0 { 0 } else { MAX_OPERANDS });
        let inner = operands.map(|&operand| {
            module.defining_op(operand).map_or(0, |def| self.fingerprint(module, def, depth - 1))
        });
        self.graph.combine(op, mix(node.identity, 0), inner)
    }

    fn run(&mut self, module: &Module) {
        while let Some((op, is_ready)) = self.stack.pop() {
            if is_ready {
                self.place(op);
            } else if !self.is_placed[op.index()] {
                self.stack.push((op, true));
                self.push_needs(module, op);
            }
        }
    }
}

/// Sorts the operands of each commutative op: arguments, then results in their order, then constants.
pub fn sort_operands(module: &mut Module, graph: &Graph) {
    // An op has a lower position than those inside it, so outer blocks rank first.
    let mut block_ranks = IdMap::<Block, u64>::default();
    for op in by_id(module) {
        for (block, index) in inner_blocks(module, op).zip(0..) {
            block_ranks[block] = u64::from(graph[op].position) << 32 | index;
        }
    }
    let mut operands = Vec::new();
    for op in by_id(module).filter(|&op| graph[op].is_commutative) {
        if graph[op].is_phi {
            sort_entries(module, op);
            continue;
        }
        let key = |&value: &Value| match source(module, value) {
            Source::Argument(block, index) => (0, block_ranks[block], index),
            Source::Result(def, index) => {
                let is_constant =
                    module.operands(def).is_empty() && graph[def].mobility == Mobility::Free;
                (1 + u8::from(is_constant), graph[def].position.into(), index)
            }
            Source::Missing => (3, 0, constant(module, value).map_or(0, of_text)),
        };
        if !module.operands(op).is_sorted_by_key(key) {
            module.operands(op).clone_into(&mut operands);
            operands.sort_by_key(key);
            module.set_operands(op, &operands);
        }
    }
}
