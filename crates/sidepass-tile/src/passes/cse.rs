//! `tile-cse`: merges the ops of one subgraph that compute the same from the same tensors.

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::{Attr, Module, Name, Op, Value};
use sidepass_sdk::{Context, Info, Pass, Result, Stage};

use super::outside::{Ties, buffers, is_fixture, reason_to_keep};
use super::{MAX_OPS, functions, identify, name};
use crate::analysis::dependences::Dependences;
use crate::analysis::memory::Buffer;
use crate::dialect::{AttrValue, Function, Operation, RawTensor, Tensor, opcodes};

/// The pass `tile-cse`.
#[derive(Clone, Copy, Debug, Default)]
pub struct TileCse;

impl Pass for TileCse {
    const INFO: Info = Info::new("tile-cse")
        .summary("Merges the ops of a PyPTO graph that compute the same")
        .stage(Stage::File)
        .options(&[MAX_OPS.spec()]);

    fn run_module(&mut self, m: &mut Module, cx: &mut Context) -> Result<()> {
        functions(m, cx)?.into_iter().try_for_each(|function| merge_twins(m, function, cx))
    }
}

fn merge_twins(m: &mut Module, function: Function, cx: &mut Context) -> Result<()> {
    let facts = Facts::new(m, function);
    let dependences = Dependences::new(m, function);
    // An op's inputs are merged before the op. Of twins the first in the list stays, as it comes
    // before all readers of the others.
    let mut depth = vec![0; dependences.predecessors.len()];
    for node in dependences.order(m)? {
        depth[node] =
            dependences.predecessors[node].iter().map(|&p| depth[p] + 1).max().unwrap_or(0);
    }
    let mut ops: Vec<_> =
        depth.into_iter().zip(dependences.ops).filter(|entry| !is_fixture(m, entry.1)).collect();
    ops.sort_by_key(|entry| entry.0);

    let mut editor = function.edit(m);
    let (mut firsts, mut has_merged) = (FxHashMap::default(), false);
    for (_, op) in ops {
        let m = &*editor;
        let obstacle = facts.obstacle(m, op);
        let (first, first_obstacle) =
            firsts.entry(facts.signature(m, op)).or_insert((op, obstacle));
        if *first == op {
            continue;
        }
        let names = format!("{} into {}", name(m, op), name(m, *first));
        let is_named = || op.outputs(m).iter().any(|tensor| facts.named.contains(tensor));
        let named = is_named().then_some("a symbol names its output");
        let is_stale = facts.writes_before[first] != facts.writes_before[&op];
        let stale = is_stale.then_some("an op between them may overwrite an input");
        if let Some(reason) = obstacle.or(*first_obstacle).or(stale).or(named) {
            identify(
                cx.missed(op.op(), format!("did not merge {names}: {reason}")),
                m,
                function,
                op,
            );
            if obstacle.is_none() && (first_obstacle.is_some() || is_stale) {
                (*first, *first_obstacle) = (op, None);
            }
            continue;
        }
        identify(cx.applied(op.op(), format!("merged {names}")), m, function, op);
        for (twin, kept) in op.outputs(m).into_iter().zip(first.outputs(m)) {
            editor.replace_reads(twin, kept);
        }
        editor.erase_op(op);
        has_merged = true;
    }
    if has_merged {
        editor.erase_unused_tensors();
    }
    Ok(())
}

type Fields = Vec<(Name, Attr)>;

/// All that two ops must share to be twins.
#[derive(PartialEq, Eq, Hash)]
struct Signature {
    opcode: Name,
    fields: Fields,
    inputs: Vec<Tensor>,
    waits: Vec<Value>,
    /// Each output's fields and those of its raw tensor, and that itself if it is shared.
    outputs: Vec<(Fields, Fields, Option<RawTensor>)>,
}

fn fields_without(m: &Module, op: Op, ignored: &[&str]) -> Fields {
    m.entries(m.attrs(op))
        .iter()
        .copied()
        .filter(|entry| !ignored.contains(&m.str(entry.0)))
        .collect()
}

/// Whether an op only gives another name to the storage of its input.
fn is_alias(m: &Module, op: Operation) -> bool {
    let storage = |tensors: Vec<Tensor>| tensors.first().map(|t| t.raw(m).actual_magic(m));
    matches!(op.opcode(m), "VIEW" | "VIEW_TYPE" | "RESHAPE")
        && storage(op.inputs(m)) == storage(op.outputs(m))
}

fn count_writes(m: &Module, function: Function) -> FxHashMap<Operation, usize> {
    let storage = |tensors: Vec<Tensor>| tensors.into_iter().flat_map(|tensor| buffers(m, tensor));
    let (mut writes, mut before) = (FxHashMap::<Buffer, usize>::default(), FxHashMap::default());
    for op in function.operations(m) {
        before.insert(op, storage(op.inputs(m)).filter_map(|buffer| writes.get(&buffer)).sum());
        let written = match opcodes::keeps_inputs(op.opcode(m)) {
            _ if is_alias(m, op) => continue,
            true => op.outputs(m),
            false => [op.inputs(m), op.outputs(m)].concat(),
        };
        storage(written).for_each(|buffer| *writes.entry(buffer).or_default() += 1);
    }
    before
}

struct Facts {
    ties: Ties,
    named: FxHashSet<Tensor>,
    /// The tensors that several ops write, or that a reader may overwrite.
    unsteady: FxHashSet<Tensor>,
    /// For each op, how often the ops before it in the list write to the storage of its inputs.
    writes_before: FxHashMap<Operation, usize>,
    has_addresses: bool,
}

impl Facts {
    fn new(m: &Module, function: Function) -> Facts {
        let (ties, tensors) = (Ties::new(m, function), function.tensors(m));
        let is_unsteady = |tensor: &Tensor| {
            tensor.producers(m).len() > 1
                || tensor.consumers(m).iter().any(|reader| !opcodes::keeps_inputs(reader.opcode(m)))
        };
        Facts {
            named: ties.named_by.values().flatten().copied().collect(),
            unsteady: tensors.iter().copied().filter(is_unsteady).collect(),
            writes_before: count_writes(m, function),
            has_addresses: function.is_scheduled(m)
                || tensors.iter().any(|t| t.memory_range(m).is_some()),
            ties,
        }
    }

    fn signature(&self, m: &Module, op: Operation) -> Signature {
        let output = |tensor: Tensor| {
            let (raw, is_shared) = (tensor.raw(m), self.ties.shares_storage(m, tensor));
            let names: &[_] = if is_shared { &["magic"] } else { &["magic", "mem_id"] };
            let raw_fields = fields_without(m, raw.op(m), &["rawmagic", "symbol"]);
            (fields_without(m, tensor.op(m), names), raw_fields, is_shared.then_some(raw))
        };
        let origin = ["opmagic", "file", "line", "backtrace", "semantic_label", "latency"];
        Signature {
            opcode: m.op_name(op.op()),
            fields: fields_without(m, op.op(), &origin),
            inputs: op.inputs(m),
            waits: m.operands(op.op())[op.output_range(m).end..].to_vec(),
            outputs: op.outputs(m).into_iter().map(output).collect(),
        }
    }

    fn obstacle(&self, m: &Module, op: Operation) -> Option<&'static str> {
        let outputs = op.outputs(m);
        let may_be_written = |tensor: &Tensor| {
            self.unsteady.contains(tensor)
                || self.ties.shares_storage(m, *tensor) && !is_alias(m, op)
        };
        if self.has_addresses {
            Some("the graph is scheduled, so a result cannot live longer")
        } else if !opcodes::keeps_inputs(op.opcode(m)) {
            Some("it may do more than fill its outputs")
        } else if outputs.iter().any(|tensor| self.ties.external.contains(tensor)) {
            Some("the caller sees its output")
        } else if outputs.iter().any(may_be_written) {
            Some("another op may write its output")
        } else if op.attributes(m).iter().any(|entry| entry.1 == AttrValue::Lost) {
            Some("the dump lacks the value of one of its attributes")
        } else {
            reason_to_keep(m, op)
        }
    }
}
