//! Gives each op a hash that tells it from every op that is not interchangeable with it, with few
//! exceptions. One sweep carries hashes from operands to users, one back, and one down again.

use sidepass_ir::{Block, IdMap, Module, Op, Traits};

use super::graph::{Graph, Node, Source, inner_blocks, share_block, source};
use super::llvm::constant;
use crate::hash::{self, mix};
use crate::table::Mobility;

pub fn compute(module: &Module, graph: &mut Graph) {
    let mut sweeps = Sweeps { module, graph, blocks: IdMap::default(), users: IdMap::default() };
    sweeps.down(module.root(), 0, 0);
    sweeps.up(module.root(), 0);
    sweeps.down(module.root(), 0, 0);
}

struct Sweeps<'a> {
    module: &'a Module,
    graph: &'a mut Graph,
    blocks: IdMap<Block, u64>,
    /// For each op, the sum of the hashes of its uses.
    users: IdMap<Op, u64>,
}

impl Sweeps<'_> {
    /// Whether an op is like a function, whose inside must not depend on where it stands.
    fn stands_alone(&self, op: Op) -> bool {
        let module = self.module;
        module.has_traits(op, Traits::ISOLATED)
            || module.operands(op).is_empty()
                && module.result(op).is_none()
                && !self.graph.open_ops.contains(&op)
    }

    /// `place` stands for the op's block, and `last_fixed` for the effects before it.
    fn down(&mut self, op: Op, place: u64, last_fixed: u64) {
        let (module, node) = (self.module, self.graph[op]);
        let of_value = |operand| match source(module, operand) {
            Source::Result(def, _) if node.is_phi && share_block(module, def, op) => 0,
            Source::Result(def, index) => self.graph[def].identity.wrapping_add(index),
            Source::Argument(block, index) => self.blocks[block].wrapping_add(index),
            Source::Missing => constant(module, operand).map_or(0, hash::of_text),
        };
        let operands = module.operands(op).iter().enumerate().map(|(slot, &operand)| {
            match node.is_phi && node.is_commutative {
                true => mix(of_value(operand), self.blocks[module.successors(op)[slot]]),
                false => of_value(operand),
            }
        });
        let place = if node.mobility == Mobility::Free { place } else { last_fixed };
        let mut identity =
            self.graph.combine(op, mix(node.content ^ node.identity, place), operands);
        if !module.regions(op).is_empty() {
            let seed = if self.stands_alone(op) { 0 } else { identity };
            let blocks = inner_blocks(module, op).zip(0..);
            blocks.for_each(|(block, index)| self.blocks[block] = mix(seed, index));
            identity =
                inner_blocks(module, op).fold(identity, |sum, b| mix(sum, self.down_block(b)));
        }
        self.graph[op].identity = identity;
    }

    fn down_block(&mut self, block: Block) -> u64 {
        let (module, place) = (self.module, self.blocks[block]);
        let mut last_fixed = mix(place, 1);
        let identities = module.ops(block).map(|op| {
            self.down(op, place, last_fixed);
            let node = &self.graph[op];
            if node.mobility == Mobility::Fixed {
                last_fixed = node.identity;
            }
            node.identity
        });
        hash::in_any_order(0, identities)
    }

    fn up(&mut self, op: Op, owner: u64) {
        let module = self.module;
        let node = &mut self.graph[op];
        node.identity = mix(node.identity ^ owner, self.users[op]);
        let Node { identity, is_commutative, is_phi, .. } = *node;
        for (&operand, slot) in module.operands(op).iter().zip(0..) {
            if let Source::Result(def, index) = source(module, operand)
                && !(is_phi && share_block(module, def, op))
            {
                let slot = if is_commutative { 0 } else { slot };
                self.users[def] = self.users[def].wrapping_add(mix(identity, slot << 32 | index));
            }
        }
        for block in inner_blocks(module, op).rev() {
            let owner = if self.stands_alone(op) { 0 } else { identity };
            for inner in std::iter::successors(module.last_op(block), |&op| module.prev_op(op)) {
                self.up(inner, owner);
            }
        }
    }
}
