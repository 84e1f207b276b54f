//! `tile-dce`: removes the ops whose results nothing needs.

use rustc_hash::FxHashSet;
use sidepass_ir::Module;
use sidepass_sdk::{Context, Info, Pass, Result, Stage};

use super::outside::{Ties, buffers, is_fixture, reason_to_keep};
use super::{MAX_OPS, functions, identify, name};
use crate::analysis::memory::Buffer;
use crate::dialect::{Function, Operation, Tensor};

/// The pass `tile-dce`.
#[derive(Clone, Copy, Debug, Default)]
pub struct TileDce;

impl Pass for TileDce {
    const INFO: Info = Info::new("tile-dce")
        .summary("Removes the ops of a PyPTO graph whose results nothing needs")
        .stage(Stage::File)
        .options(&[MAX_OPS.spec()]);

    fn run_module(&mut self, m: &mut Module, cx: &mut Context) -> Result<()> {
        for function in functions(m, cx)? {
            let live = live_ops(m, function, cx);
            let dead: Vec<_> =
                function.operations(m).into_iter().filter(|op| !live.contains(op)).collect();
            let mut editor = function.edit(m);
            for &op in &dead {
                let message = format!("removed {}: nothing needs its result", name(&editor, op));
                identify(cx.applied(op.op(), message), &editor, function, op);
                editor.erase_op(op);
            }
            if !dead.is_empty() {
                editor.erase_unused_tensors();
            }
        }
        Ok(())
    }
}

/// The storage in which a write can be seen without an edge to the reader.
fn watched_buffers(m: &Module, function: Function, ties: &Ties) -> FxHashSet<Buffer> {
    let is_scheduled = function.is_scheduled(m);
    let is_watched = |&tensor: &Tensor| {
        ties.external.contains(&tensor)
            || is_scheduled && ties.shares_storage(m, tensor)
            || tensor.producers(m).is_empty() && !tensor.consumers(m).is_empty()
    };
    function
        .tensors(m)
        .into_iter()
        .filter(is_watched)
        .flat_map(|tensor| buffers(m, tensor))
        .collect()
}

fn live_ops(m: &Module, function: Function, cx: &mut Context) -> FxHashSet<Operation> {
    let ties = Ties::new(m, function);
    let watched = watched_buffers(m, function, &ties);
    let mut work: Vec<_> = ties.external.iter().flat_map(|tensor| tensor.producers(m)).collect();
    let mut kept = Vec::new();
    for op in function.operations(m) {
        let mut written = op.outputs(m).into_iter().flat_map(|tensor| buffers(m, tensor));
        let is_seen = op.opcode(m) != "VIEW" && written.any(|buffer| watched.contains(&buffer));
        let reason =
            reason_to_keep(m, op).or(is_seen.then_some("another tensor shares its storage"));
        if is_fixture(m, op) {
            work.push(op);
        } else if let Some(reason) = reason {
            work.push(op);
            kept.push((op, reason));
        }
    }

    let (mut live, mut needed) = (FxHashSet::default(), ties.external.clone());
    while let Some(op) = work.pop() {
        if !live.insert(op) {
            continue;
        }
        let read = [op.inputs(m), op.depend_operands(m)].concat();
        let owners =
            read.iter().chain(&op.outputs(m)).map(|t| t.op(m)).chain([op.op()]).collect::<Vec<_>>();
        let named = owners.iter().filter_map(|owner| ties.named_by.get(owner)).flatten();
        for &tensor in read.iter().chain(named).filter(|&&tensor| needed.insert(tensor)) {
            work.extend(tensor.producers(m));
        }
    }
    for (op, reason) in
        kept.into_iter().filter(|(op, _)| !op.outputs(m).iter().any(|t| needed.contains(t)))
    {
        let message = format!("kept {} though its result is unused: {reason}", name(m, op));
        identify(cx.missed(op.op(), message), m, function, op);
    }
    live
}
