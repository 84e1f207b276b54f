//! The ways from the search onward.

use sidepass_sdk::Copies;
use sidepass_sdk::prelude::*;

use super::entry::Entry;
use super::matcher::{CompareLoop, Moves};
use super::path::Step;

/// Starts again from the offset that `block` takes.
pub fn start_again(func: &mut Function, found: &CompareLoop, entry: &Entry, block: Block) {
    let counters = counters_at_offset(func, found, entry, block);
    func.at_end(block).br(entry.restart, &counters);
}

/// Lets the loop run the iteration that finds the difference, whose offset `block` takes.
pub fn hand_over(
    func: &mut Function,
    inner: &Loop,
    found: &CompareLoop,
    entry: &Entry,
    block: Block,
) {
    let counters = counters_at_offset(func, found, entry, block);
    func.at_end(block).br(inner.header(), &counters);
}

/// Computes what the loop would have in the iteration that finds the difference, and leaves as it
/// would. `block` takes the offset of the difference.
pub fn leave_at_difference(
    func: &mut Function,
    inner: &Loop,
    found: &CompareLoop,
    entry: &Entry,
    block: Block,
    exit: Edge,
) {
    let mut last = Copies::default();
    let mut values = func.block_args(inner.header()).to_vec();
    values
        .iter()
        .zip(counters_at_offset(func, found, entry, block))
        .for_each(|(&arg, value)| last.set(arg, value));
    let reached =
        inner.blocks().split_inclusive(|&each| each == exit.from).next().unwrap_or_default();
    for op in
        func.ops_in(reached).filter(|&op| !func.opcode(op).is_terminator()).collect::<Vec<_>>()
    {
        func.at_end(block).located_at(op).copy(op, &mut last);
        values.extend(func.results(op));
    }
    let args = last.values(func.edge_args(exit));
    func.at_end(block).br(exit.to, &args);
    for value in values {
        func.merge_definitions(value, &[(block, last.value(value))]);
    }
}

/// The loop's counters in the iteration that reads the offset that `block` takes.
fn counters_at_offset(
    func: &mut Function,
    found: &CompareLoop,
    entry: &Entry,
    block: Block,
) -> Vec<Value> {
    let offset = func.block_args(block)[0];
    let mut at = func.at_end(block).located_at(found.test);
    let iterations = at.binary_const(Opcode::LShr, offset, found.element_bytes.ilog2());
    let mut counters = counters_after(&mut at, found, entry, iterations);
    if found.carried.iter().all(|carried| carried.moves != Moves::Afresh) {
        return counters;
    }

    // The iteration before is run again. If there is none, the first stands in, and is ignored.
    let at_least_one = at.binary_const(Opcode::UMax, iterations, 1);
    let earlier = at.binary_const(Opcode::Sub, at_least_one, 1);
    let mut before = Copies::default();
    for (carried, value) in found.carried.iter().zip(counters_after(&mut at, found, entry, earlier))
    {
        before.set(carried.arg, value);
    }
    for &step in &found.steps {
        match step {
            Step::Compute(op) => _ = at.copy(op, &mut before),
            Step::Bind(arg, value) => before.set(arg, before.value(value)),
            Step::Require(..) | Step::RequireEqual(..) => {}
        }
    }
    let is_first = at.compare_const(Predicate::Eq, iterations, 0);
    for (carried, value) in found.carried.iter().zip(&mut counters) {
        if carried.moves == Moves::Afresh {
            *value = at.select(is_first, *value, before.value(carried.next));
        }
    }
    counters
}

/// What is set afresh keeps its value from the start.
fn counters_after(
    at: &mut Builder,
    found: &CompareLoop,
    entry: &Entry,
    iterations: Value,
) -> Vec<Value> {
    let counters =
        found.carried.iter().zip(&entry.start).map(|(carried, &start)| match carried.moves {
            Moves::Always(step) | Moves::LikeTheFirst(step) => advance(at, start, iterations, step),
            Moves::Afresh => start,
        });
    counters.collect()
}

fn advance(at: &mut Builder, start: Value, iterations: Value, step: i128) -> Value {
    if step == 0 {
        return start;
    }
    let is_pointer = at.type_of(start) == Type::PTR;
    let count = if is_pointer { iterations } else { at.resize(iterations, at.type_of(start)) };
    let distance = at.binary_const(Opcode::Mul, count, step);
    if is_pointer { at.offset(start, distance) } else { at.add(start, distance) }
}
