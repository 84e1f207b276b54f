//! The data flow of a model: an order for its ops, and hashes of what lies before and after each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::model::{Model, Role, mix};
use crate::dialect::Entity;

/// The edges along which data flows: from an op to its outputs, and on to their readers.
pub(super) struct Flow {
    /// Each edge as its source, its label and its target, sorted by source.
    edges: Vec<(usize, u64, usize)>,
    starts: Vec<usize>,
}

impl Flow {
    pub fn new(model: &Model) -> Self {
        let mut edges = Vec::new();
        for op in model.ops() {
            let own = model.edges(op);
            let outputs = own.iter().filter(|edge| edge.role == Role::Output);
            let mut written: Vec<_> = outputs.clone().map(|edge| edge.to).collect();
            written.sort_unstable();
            edges.extend(outputs.map(|edge| (op, edge.label, edge.to)));
            // An op that updates a tensor in place counts as its producer only.
            let read = own.iter().filter(|edge| matches!(edge.role, Role::Input | Role::Wait));
            let read = read.filter(|edge| written.binary_search(&edge.to).is_err());
            edges.extend(read.map(|edge| (edge.to, edge.label, op)));
        }
        edges.sort_unstable_by_key(|edge| edge.0);
        let starts =
            (0..=model.nodes.len()).map(|node| edges.partition_point(|e| e.0 < node)).collect();
        Self { edges, starts }
    }

    fn from(&self, node: usize) -> &[(usize, u64, usize)] {
        &self.edges[self.starts[node]..self.starts[node + 1]]
    }

    /// The nodes, sources before targets, and otherwise by rank. Those on or behind a cycle are last.
    pub fn order(&self, ranks: &[usize]) -> Vec<usize> {
        let mut waiting = vec![0_usize; ranks.len()];
        self.edges.iter().for_each(|edge| waiting[edge.2] += 1);
        let by_rank = |node: usize| Reverse((ranks[node], node));
        let mut roots: BinaryHeap<_> =
            (0..ranks.len()).filter(|&n| waiting[n] == 0).map(by_rank).collect();
        let (mut order, mut ready) = (Vec::with_capacity(ranks.len()), Vec::new());
        // Going deep first keeps an op close to its producers.
        while let Some(Reverse((_, node))) = ready.pop().or_else(|| roots.pop()) {
            order.push(node);
            let first_new = ready.len();
            for &(_, _, target) in self.from(node) {
                waiting[target] -= 1;
                ready.extend((waiting[target] == 0).then(|| by_rank(target)));
            }
            ready[first_new..].sort_unstable();
        }
        let first_cyclic = order.len();
        order.extend((0..ranks.len()).filter(|&node| waiting[node] > 0));
        order[first_cyclic..].sort_unstable_by_key(|&node| ranks[node]);
        order
    }
}

/// For each node, a hash of all that flows into it, and one of all that it flows into.
pub(super) fn hashes(model: &Model) -> [Vec<u64>; 2] {
    let flow = Flow::new(model);
    let order = flow.order(&(0..model.nodes.len()).collect::<Vec<_>>());
    let mut own: Vec<_> = model.nodes.iter().map(|node| node.label).collect();
    for tensor in (0..own.len()).filter(|&node| model.is(node, Entity::Tensor)) {
        own[tensor] = mix(
            own[tensor],
            model.edges(tensor).first().map_or(0, |raw| model.nodes[raw.to].label),
        );
    }
    let add = |sum: &mut u64, label, hash| *sum = sum.wrapping_add(mix(label, hash));
    model.edges(0).iter().for_each(|cast| add(&mut own[cast.to], cast.label, 0));

    let (mut before, mut after) = (own.clone(), own);
    for &node in &order {
        let hash = before[node];
        flow.from(node)
            .iter()
            .for_each(|&(_, label, target)| add(&mut before[target], label, hash));
    }
    for &node in order.iter().rev() {
        for &(_, label, target) in flow.from(node) {
            let hash = after[target];
            add(&mut after[node], label, hash);
        }
    }
    [before, after]
}
