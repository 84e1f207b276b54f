//! The critical path, the load on each kind of core and the peak memory, through calls.
//!
//! A CALL costs what its callee's critical path does, if the callee is in the program.
//! The body of a loop counts once.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use sidepass_ir::{Module, Violation};

use super::costs::Costs;
use super::dependences::{Dependences, callees_first};
use super::memory::{Peak, peaks};
use crate::dialect::{CoreType, Function, Memory, Operation, Program};

/// Where the time and the memory of one function go.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// The function.
    pub function: Function,
    /// Each op with its latency, in the order of the function.
    pub latencies: Vec<(Operation, u64)>,
    /// The chain of dependent ops that takes longest, with their latencies.
    pub critical_path: Vec<(Operation, u64)>,
    /// The sum of the latencies on that chain.
    pub length: u64,
    /// The sum of the latencies for each kind of core, with those of callees.
    pub load: BTreeMap<CoreType, u64>,
    /// The peak of each memory level, here or in any callee.
    pub memory: BTreeMap<Memory, Peak>,
    /// How many calls count as plain ops, because their callee is not in the program.
    pub unresolved_calls: usize,
}

/// The profile of each function, in the order of the program. A cycle is an error.
pub fn profile(m: &Module, costs: &Costs) -> Result<Vec<Profile>, Violation> {
    let program = Program::require(m)?;
    let callees = program.callees(m);
    let mut done = FxHashMap::default();
    for function in callees_first(m, program)? {
        let callee = |op: Operation| done.get(callees.get(&op.callee_hash(m)?)?);
        let profile = profile_function(m, function, costs, callee)?;
        done.insert(function, profile);
    }
    Ok(program.functions(m).iter().filter_map(|function| done.remove(function)).collect())
}

fn profile_function<'a>(
    m: &Module,
    function: Function,
    costs: &Costs,
    callee: impl Fn(Operation) -> Option<&'a Profile>,
) -> Result<Profile, Violation> {
    let dependences = Dependences::new(m, function);
    let (mut latencies, mut load, mut memory) = (Vec::new(), BTreeMap::new(), peaks(m, function));
    let mut add_load = |core, latency| {
        let sum: &mut u64 = load.entry(core).or_default();
        *sum = sum.saturating_add(latency);
    };
    let mut unresolved_calls = 0;
    for &op in &dependences.ops {
        if let Some(callee) = callee(op) {
            latencies.push((op, callee.length));
            callee.load.iter().for_each(|(&core, &latency)| add_load(core, latency));
            callee
                .memory
                .iter()
                .for_each(|(&level, &peak)| memory.entry(level).or_default().raise_to(peak));
        } else {
            let latency = costs.latency(m, op);
            latencies.push((op, latency));
            add_load(op.core_type(m), latency);
            unresolved_calls += usize::from(op.callee_hash(m).is_some());
        }
    }
    let critical_path = longest_path(&dependences, &dependences.order(m)?, &latencies);
    let length = critical_path.iter().fold(0, |sum: u64, step| sum.saturating_add(step.1));
    Ok(Profile { function, latencies, critical_path, length, load, memory, unresolved_calls })
}

fn longest_path(
    graph: &Dependences,
    order: &[usize],
    latencies: &[(Operation, u64)],
) -> Vec<(Operation, u64)> {
    let mut finish = vec![0_u64; order.len()];
    let latest = |finish: &[u64], node: usize| {
        graph.predecessors[node].iter().copied().rev().max_by_key(|&other| finish[other])
    };
    for &node in order {
        let start = latest(&finish, node).map_or(0, |other| finish[other]);
        finish[node] = start.saturating_add(latencies.get(node).map_or(0, |entry| entry.1));
    }
    let last = (0..latencies.len()).rev().max_by_key(|&node| finish[node]);
    let nodes = std::iter::successors(last, |&node| latest(&finish, node));
    let mut path: Vec<_> = nodes.filter_map(|node| latencies.get(node).copied()).collect();
    path.reverse();
    path
}
