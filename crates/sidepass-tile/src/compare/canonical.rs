//! Puts the nodes of a model in an order that depends on neither magics nor list order.
//!
//! This is colour refinement of an ordered partition, with Hopcroft's rule of skipping the largest
//! part (Berkholz, Bonsma and Grohe, 2013), so it takes near-linear time. Nodes that stay alike
//! are told apart one at a time. That choice matters only if they are alike without being
//! interchangeable, as in rings of different lengths; equal graphs may then get different orders.

use std::collections::VecDeque;

use super::model::{Model, Neighbours, mix};

struct Partition {
    /// The nodes. A cell is a run of them, named by where it starts.
    order: Vec<usize>,
    position: Vec<usize>,
    cell_of: Vec<usize>,
    cell_end: Vec<usize>,
    queue: VecDeque<usize>,
    is_queued: Vec<bool>,
}

impl Partition {
    fn new(count: usize) -> Self {
        Self {
            order: (0..count).collect(),
            position: (0..count).collect(),
            cell_of: vec![0; count],
            cell_end: vec![count; count],
            queue: VecDeque::from([0]),
            is_queued: (0..count).map(|cell| cell == 0).collect(),
        }
    }

    /// Moves `marked`, sorted by their marks, to the end of their cell, and cuts it between marks.
    fn split(&mut self, marked: &[(u64, usize)]) {
        let cell = self.cell_of[marked[0].1];
        let mut start = self.cell_end[cell] - marked.len();
        let mut parts = Vec::from_iter((start > cell).then_some(cell..start));
        for group in marked.chunk_by(|a, b| a.0 == b.0) {
            for (position, &(_, node)) in (start..).zip(group) {
                let vacated = self.position[node];
                self.order.swap(position, vacated);
                self.position[self.order[vacated]] = vacated;
                (self.position[node], self.cell_of[node]) = (position, start);
            }
            parts.push(start..start + group.len());
            start += group.len();
        }
        let largest = parts.iter().max_by_key(|part| part.len()).map(|part| part.start);
        let skipped = if self.is_queued[cell] { Some(cell) } else { largest };
        for part in parts {
            self.cell_end[part.start] = part.end;
            if Some(part.start) != skipped {
                self.is_queued[part.start] = true;
                self.queue.push_back(part.start);
            }
        }
    }

    /// Splits cells until the nodes of each have the same edges to every cell.
    fn refine(&mut self, neighbours: &Neighbours) {
        let (mut touched, mut marked) = (Vec::new(), Vec::new());
        while let Some(splitter) = self.queue.pop_front() {
            self.is_queued[splitter] = false;
            let members = &self.order[splitter..self.cell_end[splitter]];
            let edges = members.iter().flat_map(|&member| neighbours.of(member));
            let edges = edges.map(|&(label, node)| (self.cell_of[node], node, label));
            touched.clear();
            touched.extend(edges.filter(|edge| self.cell_end[edge.0] - edge.0 > 1));
            touched.sort_unstable();
            for in_cell in touched.chunk_by(|a, b| a.0 == b.0) {
                let mark =
                    |edges: &[(_, _, u64)]| (edges.iter().fold(0, |h, e| mix(h, e.2)), edges[0].1);
                marked.clear();
                marked.extend(in_cell.chunk_by(|a, b| a.1 == b.1).map(mark));
                marked.sort_unstable();
                self.split(&marked);
            }
        }
    }
}

/// The nodes in canonical order. Node 0 stays first.
pub(super) fn canonical_order(model: &Model) -> Vec<usize> {
    let count = model.nodes.len();
    let mut partition = Partition::new(count);
    let mut labels: Vec<_> = model.nodes.iter().map(|node| node.label.max(1)).zip(0..).collect();
    labels[0].0 = 0;
    if model.is_scheduled {
        (0..).zip(model.ops()).for_each(|(time, op)| labels[op].0 = mix(labels[op].0, time));
    }
    labels.sort_unstable();
    partition.split(&labels);
    let neighbours = Neighbours::new(model, false);
    partition.refine(&neighbours);
    for cell in 0..count {
        while partition.cell_end[cell] - cell > 1 {
            partition.split(&[(0, partition.order[partition.cell_end[cell] - 1])]);
            partition.refine(&neighbours);
        }
    }
    partition.order
}

/// The position of each node in an order.
pub(super) fn ranks(order: &[usize]) -> Vec<usize> {
    let mut ranks = vec![0; order.len()];
    order.iter().enumerate().for_each(|(rank, &node)| ranks[node] = rank);
    ranks
}

/// A hash of the graph. Of node 0 only the edges count, so a function's name does not.
pub(super) fn hash(model: &Model) -> u64 {
    let order = canonical_order(model);
    let ranks = ranks(&order);
    let node_hash = |&node: &usize| {
        let edges = model.edges(node).iter().map(|edge| mix(edge.label, ranks[edge.to] as u64));
        mix(if node == 0 { 0 } else { model.nodes[node].label }, edges.fold(0, u64::wrapping_add))
    };
    let schedule = model.ops().filter(|_| model.is_scheduled).map(|op| ranks[op] as u64);
    order.iter().map(node_hash).chain(schedule).fold(0, mix)
}
