//! Random edits, made both through the editor and on a plain list of ops.

use proptest::prelude::*;
use serde_json::json;
use sidepass_harness::pypto::{self, Graph};
use sidepass_ir::{Module, Place, text};
use sidepass_tile::{
    AttrValue, DataType, Editor, Function, Memory, Operation, SemanticLabel, Sym, Tensor, TileShape,
};

use crate::{first_function, json, read};

#[derive(Clone, Debug, PartialEq)]
struct PlainOp {
    op: Operation,
    inputs: Vec<Tensor>,
    outputs: Vec<Tensor>,
    depends: Vec<Tensor>,
    after: Vec<Operation>,
}

struct Plain {
    ops: Vec<PlainOp>,
    tensors: Vec<Tensor>,
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

impl Plain {
    fn new(m: &Module, function: Function) -> Plain {
        let plain = |op: Operation| PlainOp {
            op,
            inputs: op.inputs(m),
            outputs: op.outputs(m),
            depends: vec![],
            after: vec![],
        };
        Plain {
            ops: function.operations(m).into_iter().map(plain).collect(),
            tensors: function.tensors(m),
        }
    }

    fn edit(&mut self, editor: &mut Editor<'_>, kind: u8, [a, b, c]: [usize; 3]) {
        let (at, other) = (a % self.ops.len(), self.ops[b % self.ops.len()].op);
        let [tensor, second] = [b, c].map(|index| self.tensors[index % self.tensors.len()]);
        let is_last = self.ops.len() == 1;
        let plain = &mut self.ops[at];
        let op = plain.op;
        match kind {
            0 | 1 => {
                let (inputs, outputs) =
                    (vec![tensor, second], vec![editor.create_tensor(DataType::FP16, &[4])]);
                let op = match kind {
                    0 => editor.create_op(Place::Before(op.op()), "ADD", &inputs, &outputs),
                    _ => editor.clone_op(other, Place::Before(op.op()), &inputs, &outputs),
                };
                self.tensors.extend(&outputs);
                self.ops
                    .insert(at, PlainOp { op, inputs, outputs, depends: vec![], after: vec![] });
            }
            2 if !is_last => {
                editor.erase_op(op);
                self.ops.remove(at);
                self.ops.iter_mut().for_each(|plain| plain.after.retain(|&before| before != op));
            }
            3 if !plain.inputs.is_empty() => {
                let index = c % plain.inputs.len();
                editor.replace_input(op, index, tensor);
                plain.inputs[index] = tensor;
            }
            4 if !plain.outputs.is_empty() => {
                editor.replace_output(op, 0, tensor);
                plain.outputs[0] = tensor;
            }
            5 if !plain.inputs.is_empty() => {
                editor.erase_input(op, c % plain.inputs.len());
                plain.inputs.remove(c % plain.inputs.len());
            }
            6 if !plain.outputs.is_empty() => {
                editor.erase_output(op, 0);
                plain.outputs.remove(0);
            }
            7 => {
                editor.replace_reads(tensor, second);
                let reads =
                    self.ops.iter_mut().flat_map(|op| op.inputs.iter_mut().chain(&mut op.depends));
                reads.filter(|read| **read == tensor).for_each(|read| *read = second);
            }
            8 => {
                editor.add_control_edge(other, op);
                add_once(&mut plain.after, other);
            }
            9 => {
                let before = plain.after.pop().unwrap_or(other);
                editor.remove_control_edge(before, op);
            }
            10 => {
                editor.add_depend_operand(op, tensor);
                add_once(&mut plain.depends, tensor);
            }
            11 => {
                let waited = plain.depends.first().copied().unwrap_or(tensor);
                editor.remove_depend_operand(op, waited);
                plain.depends.retain(|&other| other != waited);
            }
            12 => {
                let end = editor.end();
                editor.move_op(op, end);
                self.ops[at..].rotate_left(1);
            }
            _ => {
                editor.erase_unused_tensors();
                self.tensors.retain(|tensor| editor.block_of(tensor.op(editor)).is_some());
            }
        }
    }

    fn ops_where(&self, holds: impl Fn(&PlainOp) -> bool) -> Vec<Operation> {
        self.ops.iter().filter(|plain| holds(plain)).map(|plain| plain.op).collect()
    }

    fn check(&self, m: &Module, function: Function) {
        assert_eq!(function.operations(m), self.ops_where(|_| true));
        for tensor in &self.tensors {
            assert_eq!(tensor.producers(m), self.ops_where(|op| op.outputs.contains(tensor)));
            assert_eq!(tensor.consumers(m), self.ops_where(|op| op.inputs.contains(tensor)));
            assert_eq!(tensor.dependents(m), self.ops_where(|op| op.depends.contains(tensor)));
        }
        let feeds =
            |a: &PlainOp, b: &PlainOp| a.outputs.iter().any(|tensor| b.inputs.contains(tensor));
        for plain @ PlainOp { op, .. } in &self.ops {
            assert_eq!((&op.inputs(m), &op.outputs(m)), (&plain.inputs, &plain.outputs));
            assert_eq!(op.producers(m), self.ops_where(|other| feeds(other, plain)));
            assert_eq!(op.consumers(m), self.ops_where(|other| feeds(plain, other)));
            assert_eq!(
                op.control_predecessors(m),
                self.ops_where(|other| plain.after.contains(&other.op))
            );
            assert_eq!(op.control_successors(m), self.ops_where(|other| other.after.contains(op)));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn random_edits_keep_producers_and_consumers_right(
        seed in 0..1000_u64,
        edits in prop::collection::vec((0..14_u8, [0..99_usize, 0..99, 0..99]), 1..40),
    ) {
        let mut m = read(&pypto::random_graph(seed, 2));
        let function = first_function(&m);
        let mut plain = Plain::new(&m, function);
        let mut editor = function.edit(&mut m);
        for (kind, choices) in edits {
            plain.edit(&mut editor, kind, choices);
            plain.check(&editor, function);
        }
        sidepass_tile::verify_form(&m).unwrap();
        let reread = text::parse(&text::print(&m, &Default::default()), "edited.mlir").unwrap();
        prop_assert!(sidepass_tile::diff(&m, &reread, &Default::default()).unwrap().changes.is_empty());

        // With a magic given twice, the JSON would tie an op to the wrong tensor.
        let reread = &read(&json(&m));
        let magics = |m: &Module, tensors: &[Tensor]| tensors.iter().map(|t| t.magic(m)).collect::<Vec<_>>();
        let ops = first_function(reread).operations(reread);
        for (op, before) in ops.iter().zip(&plain.ops) {
            prop_assert_eq!(magics(reread, &op.inputs(reread)), magics(&m, &before.inputs));
            prop_assert_eq!(op.consumers(reread).len(), before.op.consumers(&m).len());
        }
    }
}

#[test]
fn json_loses_what_mlir_text_keeps() {
    let mut graph = Graph::new("f", 1);
    let x = graph.incast(&[8, 8]);
    (0..2).for_each(|_| _ = graph.apply("EXP", &[x]));
    let mut m = read(&graph.dump());
    assert_eq!(sidepass_tile::lost_in_json(&m), [""; 0]);

    let ops = first_function(&m).operations(&m);
    let mut editor = first_function(&m).edit(&mut m);
    editor.add_control_edge(ops[1], ops[0]);
    editor.add_depend_operand(ops[1], ops[0].inputs(&editor)[0]);
    editor.set_attribute(ops[0], "rows", Some(&AttrValue::Symbolic("n+1".parse().unwrap())));
    assert_eq!(sidepass_tile::lost_in_json(&m).len(), 3);
    assert_eq!(
        json(&m)["functions"][0]["operations"][0]["op_attr"],
        json!({"rows": "Unsupported type"})
    );

    let m = &text::parse(&text::print(&m, &Default::default()), "edited.mlir").unwrap();
    sidepass_ir::verify(m, m.root()).unwrap();
    let ops = first_function(m).operations(m);
    assert_eq!(ops[0].control_predecessors(m), [ops[1]]);
    assert_eq!(ops[1].depend_operands(m), first_function(m).incasts(m));
    assert_eq!(ops[0].dynamic_attributes(m), ["n+1".parse().unwrap()]);
}

#[test]
fn edits_reach_the_json_and_its_static_copies() {
    let mut m = read(&pypto::random_graph(0, 1));
    let function = first_function(&m);
    let assemble = *function.operations(&m).last().unwrap();
    let mut editor = function.edit(&mut m);
    editor.change_dynamic_attributes(assemble, |sym| *sym = Sym::Constant(-1));
    let mut queue = assemble.sync_queue(&editor);
    queue.event_id = 3;
    editor.set_sync_queue(assemble, &queue);
    let end = editor.end();
    let copy =
        editor.clone_op(assemble, end, &assemble.inputs(&editor), &assemble.outputs(&editor));
    assert_eq!(copy.tile(&editor), assemble.tile(&editor));

    let function = &json(&m)["functions"][0];
    let written = function["operations"].as_array().unwrap().last().unwrap();
    assert_eq!(written["attr"], json!([0, 2, 0, 0, 2, [0, u64::MAX], [0, u64::MAX], 0]));
    assert_eq!(written["static"]["sync_queue"]["event_id"], 3);
    assert_eq!(written["opmagic"], assemble.magic(&m) + 1);
    assert_eq!(function["_opseed"], assemble.magic(&m) + 2);
}

#[test]
fn what_is_set_can_be_read_back_from_the_dump() {
    let (mut tile, mut label) = (TileShape::default(), SemanticLabel::default());
    (tile.vec, label.label, label.lineno) = (vec![4, 16], "softmax".into(), 7);
    let scale = AttrValue::Int(3);
    let mut m = read(&pypto::random_graph(0, 1));
    let function = first_function(&m);
    let [first, second, ..] = function.operations(&m)[..] else { panic!("too few ops") };
    let mut editor = function.edit(&mut m);
    editor.set_memory(first.outputs(&editor)[0], Memory::L1);
    editor.set_subgraph(first, Some(5));
    editor.set_subgraph(second, Some(6));
    editor.set_subgraph(second, None);
    editor.set_tile(first, &tile);
    editor.set_label(first, &label);
    editor.set_location(first, "model.py", 12);
    editor.set_callee_hash(first, u64::MAX);
    editor.set_attribute(first, "scale", Some(&scale));

    let m = &read(&json(&m));
    let [first, second, ..] = first_function(m).operations(m)[..] else { panic!("too few ops") };
    assert_eq!(first.outputs(m)[0].memory(m), Memory::L1);
    assert_eq!((first.subgraph(m), second.subgraph(m)), (Some(5), None));
    assert_eq!((first.tile(m), first.label(m)), (Some(tile), Some(label)));
    assert_eq!(first.location(m), Some(("model.py", 12)));
    assert_eq!(first.callee_hash(m), Some(u64::MAX));
    assert_eq!((first.attribute(m, "scale"), first.attribute(m, "other")), (Some(scale), None));
}
