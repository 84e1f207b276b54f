//! The way into the search, and the ways from it onward.

use sidepass_sdk::Copies;
use sidepass_sdk::loops::{FirstTest, Run, Scope, Term};
use sidepass_sdk::prelude::*;

use crate::wide_loads;

pub struct Entry {
    /// Takes the loop's counters, and runs the guards.
    restart: Block,
    /// Leads to the original loop, with the same counters.
    pub original: Block,
    /// Where the search starts. It has no terminator yet.
    pub block: Block,
    /// The first element of each array.
    pub arrays: [Value; 2],
    /// How many bytes of each the loop would read if they were all equal.
    pub bytes: Value,
    scope: Scope,
}

impl Entry {
    pub fn build(func: &mut Function, run: &Run, preheader: Block, page_bytes: u32) -> Self {
        let edge = func.outgoing(preheader)[0];
        let initial = func.edge_args(edge).to_vec();
        let types: Vec<Type> = initial.iter().map(|&value| func.type_of(value)).collect();
        let (restart, original) = (func.create_block(&types), func.create_block(&[]));
        let start = func.block_args(restart).to_vec();
        func.redirect(edge, restart, &initial);
        func.at_end(original).located_at(run.anchor).br(edge.to, &start);

        let mut scope = run.scope(func, &start);
        let block = run.build_guards(func, restart, original, FirstTest::Left, &mut scope);
        let bytes = wide_loads::bytes_of(run, page_bytes)
            .unwrap_or(Term::int(func.target().word, page_bytes));
        let mut at = func.at_end(block);
        let arrays = [0, 1].map(|stream| at.term(&run.streams[stream], &mut scope));
        Entry { restart, original, block, arrays, bytes: at.term(&bytes, &mut scope), scope }
    }

    /// Starts again from the offset that `block` takes.
    pub fn start_again(&self, func: &mut Function, run: &Run, block: Block) {
        let counters = self.counters_at_offset(func, run, block);
        func.at_end(block).br(self.restart, &counters);
    }

    /// Goes on with the iteration that finds the difference, whose offset `block` takes.
    pub fn finish(&self, func: &mut Function, run: &Run, inner: &Loop, block: Block) {
        let counters = self.counters_at_offset(func, run, block);
        let is_straight = run.blocks == inner.blocks()
            && run.blocks[1..].iter().all(|&it| func.block_args(it).is_empty());
        match run.exit.filter(|_| is_straight) {
            Some(exit) => leave(func, inner, block, &counters, exit),
            None => _ = func.at_end(block).br(inner.header(), &counters),
        }
    }

    fn counters_at_offset(&self, func: &mut Function, run: &Run, block: Block) -> Vec<Value> {
        let offset = func.block_args(block)[0];
        let mut at = func.at_end(block).located_at(run.anchor);
        let iterations = at.binary_const(Opcode::LShr, offset, run.element_bytes.ilog2());
        run.build_skip(&mut at, iterations, FirstTest::Left, &mut self.scope.clone())
    }
}

/// Computes what the loop would have in its last iteration, and leaves as it would.
fn leave(func: &mut Function, inner: &Loop, block: Block, counters: &[Value], exit: Edge) {
    let mut last = Copies::default();
    let mut values = func.block_args(inner.header()).to_vec();
    values.iter().zip(counters).for_each(|(&arg, &value)| last.set(arg, value));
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
