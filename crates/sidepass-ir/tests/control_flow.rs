//! Dominators and loops on random graphs, against their definitions.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sidepass_ir::analysis::{Cfg, Dominators, LoopTree};
use sidepass_ir::{Block, Module, NewOp, Place};

/// The successors of each node. Node 0 is the entry.
type Graph = Vec<Vec<usize>>;

fn graphs() -> impl Strategy<Value = Graph> {
    (2..14usize)
        .prop_flat_map(|size| prop::collection::vec(prop::collection::vec(1..size, 0..4), size))
}

fn build(graph: &Graph) -> (Cfg, Vec<Block>) {
    let mut module = Module::new();
    let (region, name) = (module.create_region(), module.intern("test.branch"));
    let blocks: Vec<Block> = graph.iter().map(|_| module.append_block(region, &[])).collect();
    for (&block, targets) in blocks.iter().zip(graph) {
        let successors: Vec<Block> = targets.iter().map(|&target| blocks[target]).collect();
        module.insert_op(Place::End(block), NewOp { successors: &successors, ..NewOp::new(name) });
    }
    (Cfg::new(&module, region), blocks)
}

/// The nodes on the paths from `from` that do not touch `avoided`.
fn reachable(graph: &Graph, from: usize, avoided: Option<usize>) -> Vec<usize> {
    let (mut seen, mut pending) = (Vec::new(), vec![from]);
    while let Some(node) = pending.pop() {
        if Some(node) != avoided && !seen.contains(&node) {
            seen.push(node);
            pending.extend(&graph[node]);
        }
    }
    seen
}

fn dominates(graph: &Graph, above: usize, below: usize) -> bool {
    reachable(graph, 0, None).contains(&below) && !reachable(graph, 0, Some(above)).contains(&below)
}

fn post_dominates(graph: &Graph, above: usize, below: usize) -> bool {
    let exits =
        |avoided| reachable(graph, below, avoided).iter().any(|&node| graph[node].is_empty());
    exits(None) && !exits(Some(above))
}

/// The header, and each node that it dominates and that gets to a back edge without passing it.
fn natural_loop(graph: &Graph, header: usize) -> Option<Vec<usize>> {
    let is_latch = |&node: &usize| graph[node].contains(&header) && dominates(graph, header, node);
    let is_inside = |&node: &usize| {
        node == header
            || (dominates(graph, header, node)
                && reachable(graph, node, Some(header)).iter().any(is_latch))
    };
    (0..graph.len())
        .any(|node| is_latch(&node))
        .then(|| (0..graph.len()).filter(is_inside).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn dominance_is_being_on_every_path(graph in graphs()) {
        let (cfg, blocks) = build(&graph);
        let (forward, backward) = (Dominators::new(&cfg), Dominators::post(&cfg));
        for (above, below) in (0..graph.len()).flat_map(|a| (0..graph.len()).map(move |b| (a, b))) {
            prop_assert_eq!(forward.dominates(blocks[above], blocks[below]), dominates(&graph, above, below));
            prop_assert_eq!(backward.dominates(blocks[above], blocks[below]), post_dominates(&graph, above, below));
            if above != below && dominates(&graph, above, below) {
                prop_assert!(forward.dominates(blocks[above], forward.immediate(blocks[below]).unwrap()));
            }
        }
    }

    #[test]
    fn the_loops_are_the_natural_loops(graph in graphs()) {
        let (cfg, blocks) = build(&graph);
        let tree = LoopTree::new(&cfg, &Dominators::new(&cfg));
        for (node, &block) in blocks.iter().enumerate() {
            let found = tree.iter().find(|found| found.header() == block);
            let members = found.map(|found| (0..graph.len()).filter(|&n| found.contains(blocks[n])).collect());
            prop_assert_eq!(members, natural_loop(&graph, node));
            let around = || tree.iter().filter(|found| found.contains(block));
            prop_assert_eq!(tree.loop_of(block), around().min_by_key(|found| found.blocks().len()));
            prop_assert_eq!(tree.loop_of(block).map_or(0, |found| found.depth()), around().count());
        }
        for found in tree.iter() {
            let edges = found.blocks().iter().flat_map(|&block| cfg.outgoing(block));
            let (back, out) = (edges.clone().filter(|e| e.to == found.header()), edges.filter(|e| !found.contains(e.to)));
            prop_assert_eq!((back.count(), out.count()), (found.back_edges().len(), found.exits().len()));
            let is_entry = |from: usize, to: usize| {
                blocks[to] == found.header() && !found.contains(blocks[from])
            };
            let sources: Vec<usize> = (0..graph.len())
                .flat_map(|from| graph[from].iter().filter(move |&&to| is_entry(from, to)).map(move |_| from))
                .collect();
            let mut entries: Vec<_> = found.entries().iter().map(|edge| edge.from).collect();
            entries.sort();
            prop_assert_eq!(entries, sources.iter().map(|&from| blocks[from]).collect::<Vec<_>>());
            let has_preheader = sources.len() == 1 && graph[sources[0]].len() == 1;
            prop_assert_eq!(found.preheader(), has_preheader.then(|| blocks[sources[0]]));
            prop_assert_eq!(found.latch().is_some(), found.back_edges().len() == 1);
            prop_assert_eq!(found.single_exit().is_some(), found.exits().len() == 1);
            prop_assert!(tree.children(found).all(|child| tree.parent(child) == Some(found)));
            for other in tree.iter() {
                let both = tree.iter().filter(|outer| outer.contains(found.header()) && outer.contains(other.header()));
                prop_assert_eq!(tree.common_loop(found, other), both.max_by_key(|outer| outer.depth()));
            }
        }
    }
}

#[test]
fn a_very_long_chain_needs_no_recursion() {
    let size = 200_000;
    let graph: Graph = (1..size).map(|next| vec![next]).chain([vec![1]]).collect();
    let (cfg, blocks) = build(&graph);
    let dominators = Dominators::new(&cfg);
    assert!(dominators.dominates(blocks[1], blocks[size - 1]));
    assert_eq!(
        LoopTree::new(&cfg, &dominators).loop_of(blocks[7]).unwrap().blocks().len(),
        size - 1
    );
}
