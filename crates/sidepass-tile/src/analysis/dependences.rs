//! What must run before what: the ops of a function, and the functions of a program.

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::{Module, Violation};

use crate::dialect::{Function, Operation, Program, Tensor};

/// Sorts nodes so that each comes after its predecessors (Kahn). The error is one cycle.
fn sort(predecessors: &[Vec<usize>]) -> Result<Vec<usize>, Vec<usize>> {
    let mut successors_left = vec![0_usize; predecessors.len()];
    predecessors.iter().flatten().for_each(|&node| successors_left[node] += 1);
    let mut order: Vec<_> = (0..predecessors.len()).filter(|&n| successors_left[n] == 0).collect();
    let mut next = 0;
    while let Some(&node) = order.get(next) {
        next += 1;
        for &predecessor in &predecessors[node] {
            successors_left[predecessor] -= 1;
            order.extend((successors_left[predecessor] == 0).then_some(predecessor));
        }
    }
    if order.len() < predecessors.len() {
        return Err(find_cycle(predecessors, |node| successors_left[node] > 0));
    }
    order.reverse();
    Ok(order)
}

/// Every node that could not be sorted has such a successor, so following them must come round.
fn find_cycle(predecessors: &[Vec<usize>], is_left: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut successor = FxHashMap::default();
    for node in (0..predecessors.len()).filter(|&node| is_left(node)) {
        successor.extend(predecessors[node].iter().map(|&predecessor| (predecessor, node)));
    }
    let start = (0..predecessors.len()).find(|&node| is_left(node));
    let on_cycle =
        std::iter::successors(start, |node| successor.get(node).copied()).nth(successor.len());
    let next = |node: &usize| successor.get(node).copied().filter(|&next| Some(next) != on_cycle);
    std::iter::successors(on_cycle, next).collect()
}

fn describe_cycle(names: Vec<String>) -> String {
    const SHOWN: usize = 8;
    let gap = if names.len() > SHOWN { " -> …" } else { "" };
    format!("{}{gap} -> {}", names[..names.len().min(SHOWN)].join(" -> "), names[0])
}

/// The dependence graph of one function.
///
/// The first nodes are the ops. Each written tensor adds a node between its producers and its
/// consumers, so the graph stays linear in size when a tensor has many of both.
pub(crate) struct Dependences {
    pub ops: Vec<Operation>,
    pub predecessors: Vec<Vec<usize>>,
}

impl Dependences {
    pub fn new(m: &Module, function: Function) -> Self {
        let ops = function.operations(m);
        let mut predecessors = vec![Vec::new(); ops.len()];
        let mut complete_after: FxHashMap<Tensor, usize> = FxHashMap::default();
        let mut updates = Vec::new();
        for (node, op) in ops.iter().enumerate() {
            updates.extend(op.updates(m).into_iter().map(|tensor| (node, tensor)));
        }
        let updated: FxHashSet<_> = updates.iter().copied().collect();
        for (node, op) in ops.iter().enumerate() {
            for tensor in op.outputs(m).into_iter().filter(|&t| !updated.contains(&(node, t))) {
                let join = *complete_after.entry(tensor).or_insert_with(|| {
                    predecessors.push(Vec::new());
                    predecessors.len() - 1
                });
                predecessors[join].push(node);
            }
        }
        // The calls that read and write one tensor follow its other producers, in list order.
        for &(node, tensor) in &updates {
            predecessors[node]
                .extend(complete_after.insert(tensor, node).filter(|&last| last != node));
        }
        let nodes: FxHashMap<_, _> = ops.iter().copied().zip(0..).collect();
        for (node, op) in ops.iter().enumerate() {
            let read = op.inputs(m).into_iter().chain(op.depend_operands(m));
            let read = read.filter(|&tensor| !updated.contains(&(node, tensor)));
            predecessors[node].extend(read.filter_map(|tensor| complete_after.get(&tensor)));
            predecessors[node]
                .extend(op.control_predecessors(m).iter().filter_map(|op| nodes.get(op)));
        }
        Self { ops, predecessors }
    }

    /// All nodes, each after its predecessors.
    pub fn order(&self, m: &Module) -> Result<Vec<usize>, Violation> {
        sort(&self.predecessors).map_err(|cycle| {
            let ops: Vec<_> = cycle.iter().filter_map(|&node| self.ops.get(node)).collect();
            let names = ops.iter().map(|op| format!("{} {}", op.opcode(m), op.magic(m))).collect();
            Violation::new(m, ops[0].op(), format!("is on a cycle: {}", describe_cycle(names)))
        })
    }
}

/// The functions of a program, each after those that it calls.
pub(crate) fn callees_first(m: &Module, program: Program) -> Result<Vec<Function>, Violation> {
    let (functions, callees) = (program.functions(m), program.callees(m));
    let nodes: FxHashMap<_, _> = functions.iter().copied().zip(0..).collect();
    let called_by = |function: &Function| {
        let hashes = function.operations(m).into_iter().filter_map(|op| op.callee_hash(m));
        hashes.filter_map(|hash| callees.get(&hash)).map(|callee| nodes[callee]).collect()
    };
    match sort(&functions.iter().map(called_by).collect::<Vec<_>>()) {
        Ok(order) => Ok(order.into_iter().map(|node| functions[node]).collect()),
        Err(cycle) => {
            let names =
                cycle.iter().rev().map(|&node| functions[node].name(m).to_owned()).collect();
            let rule = format!("is on a cycle of calls: {}", describe_cycle(names));
            Err(Violation::new(m, functions[cycle[0]].op(), rule))
        }
    }
}
