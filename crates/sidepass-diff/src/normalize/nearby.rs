//! Tells apart ops of one context by what is near them, with the opcodes and the users.
//!
//! An op's identity would do too, but any edit changes all identities, and so the outcome of
//! every tie in the function.

use sidepass_ir::{Module, Op};

use super::graph::{Graph, Source, source};
use crate::hash::{self, mix};

/// More operands or uses than this are not followed.
const MAX_FAN: usize = 6;

/// Hashes of ever wider surroundings, so that the nearest difference decides a comparison.
pub fn surroundings(module: &Module, graph: &Graph, op: Op) -> [u64; 5] {
    let (above, below) =
        (|depth| above(module, graph, op, depth), |depth| below(module, graph, op, depth));
    [above(0), below(1), above(2), below(3), above(4)]
}

fn above(module: &Module, graph: &Graph, op: Op, depth: u32) -> u64 {
    let (node, operands) = (&graph[op], module.operands(op));
    if depth == 0 || operands.len() > MAX_FAN {
        return node.content;
    }
    let inner = operands.iter().map(|&operand| match source(module, operand) {
        Source::Result(def, index) => mix(above(module, graph, def, depth - 1), index),
        Source::Argument(block, index) => mix(graph.signatures[block], index),
        Source::Missing => 0,
    });
    graph.combine(op, mix(node.content, node.context()), inner)
}

fn below(module: &Module, graph: &Graph, op: Op, depth: u32) -> u64 {
    let own = mix(graph[op].content, graph[op].context());
    let uses = || module.results(op).flat_map(|result| module.uses(result));
    if depth == 0 || uses().nth(MAX_FAN).is_some() {
        return own;
    }
    let users = uses().map(|each| {
        let slot = if graph[each.op].is_commutative { 0 } else { each.index as u64 };
        mix(below(module, graph, each.op, depth - 1), slot)
    });
    hash::in_any_order(own, users)
}
