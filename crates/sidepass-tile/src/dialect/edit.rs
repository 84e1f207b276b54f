//! Every change to a graph. Producers and consumers follow by themselves; whether the result
//! is sound is for [`verify`](crate::verify) to say.

use std::ops::Deref;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};
use sidepass_ir::{Attr, Module, NewOp, Op, Place, Value};

use super::{
    AttrValue, DataType, Detail, Entity, Function, Memory, Operation, RawTensor, SemanticLabel,
    Sym, SyncQueue, Table, Tensor, TileShape, Types, magics,
};
use crate::data;

/// Changes one function. It reads as the [`Module`], so `op.inputs(&editor)` works.
pub struct Editor<'m> {
    module: &'m mut Module,
    function: Function,
    /// For each kind that was created: the next free magic, and the newest declaration.
    tables: FxHashMap<Entity, (i64, Option<Op>)>,
}

impl Function {
    /// Starts to change the function.
    pub fn edit(self, m: &mut Module) -> Editor<'_> {
        Editor::new(m, self)
    }
}

impl Deref for Editor<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}

/// The operands of an op, by their role.
struct Operands {
    inputs: Vec<Tensor>,
    outputs: Vec<Tensor>,
    /// Depend operands, and the results of control predecessors.
    waits: Vec<Value>,
}

impl<'m> Editor<'m> {
    pub(super) fn new(module: &'m mut Module, function: Function) -> Self {
        Self { module, function, tables: FxHashMap::default() }
    }

    /// The end of the function.
    pub fn end(&mut self) -> Place {
        let function = self.function.0;
        let body = super::body(self, function);
        Place::End(body.unwrap_or_else(|| self.module.append_block(self.regions(function)[0], &[])))
    }

    /// Puts a new op of the dialect in the function, and gives it a free magic.
    fn insert(&mut self, entity: Entity, place: Option<Place>, new: NewOp<'_>) -> Op {
        let (end, function) = (self.end(), self.function);
        let m = &mut *self.module;
        let (magic, last) = self.tables.entry(entity).or_insert_with(|| {
            (
                magics::next_free(m, function.op(), entity),
                super::children(m, function.0, entity).last(),
            )
        });
        // A declaration goes with the others of its kind, whose table stays sorted.
        let place = place.or(last.map(Place::After)).unwrap_or(end);
        let results = [Types::new(m).result_of(entity)];
        let op = m.insert_op(place, NewOp { results: &results, ..new });
        data::set_field(m, op, entity.magic_key(), Some(json!(magic)));
        super::name_result(m, op);
        (*magic, *last) = (magic.saturating_add(1), Some(op));
        magics::set_counter(m, function.op(), entity, *magic);
        op
    }

    fn declare(&mut self, entity: Entity, operands: &[Value], fields: Json) -> Value {
        let (name, attrs) =
            (self.module.intern(entity.op_name()), data::to_attr(self.module, &fields));
        let op = self.insert(entity, None, NewOp { operands, attrs, ..NewOp::new(name) });
        self.result(op).expect("it was made with a result")
    }

    /// Creates a buffer.
    pub fn create_raw_tensor(&mut self, data_type: DataType, shape: &[i64]) -> RawTensor {
        RawTensor(self.declare(Entity::Raw, &[], json!({"datatype": data_type, "rawshape": shape})))
    }

    /// Creates a window on a buffer.
    pub fn create_window(&mut self, raw: RawTensor, offset: &[i64], shape: &[i64]) -> Tensor {
        let fields = json!({"offset": offset, "shape": shape, "validshape": shape});
        Tensor(self.declare(Entity::Tensor, &[raw.0], fields))
    }

    /// Creates a tensor with a buffer of its own.
    pub fn create_tensor(&mut self, data_type: DataType, shape: &[i64]) -> Tensor {
        let raw = self.create_raw_tensor(data_type, shape);
        self.create_window(raw, &vec![0; shape.len()], shape)
    }

    /// Puts a tensor in a memory level.
    pub fn set_memory(&mut self, tensor: Tensor, memory: Memory) {
        let (op, levels) = (tensor.op(self), json!({"asis": memory, "tobe": memory}));
        data::set_field(self.module, op, "mem_type", Some(levels));
    }

    /// Creates an op, with the latency of PyPTO's rule and no tile shapes.
    ///
    /// # Panics
    /// If the opcode is empty, or is `program`, `func`, `tensor` or `raw`.
    pub fn create_op(
        &mut self,
        place: Place,
        opcode: &str,
        inputs: &[Tensor],
        outputs: &[Tensor],
    ) -> Operation {
        let name = super::op_name(self.module, opcode).expect("the dialect uses that name itself");
        let op = Operation(self.insert(Entity::Operation, Some(place), NewOp::new(name)));
        self.change_operands(op, |all| (all.inputs, all.outputs) = (inputs.into(), outputs.into()));
        self.set_latency(op, op.rule_latency(self));
        op
    }

    /// Copies an op of this function, with a new magic and the given tensors. Control edges and
    /// depend operands are not copied.
    pub fn clone_op(
        &mut self,
        op: Operation,
        place: Place,
        inputs: &[Tensor],
        outputs: &[Tensor],
    ) -> Operation {
        let (attrs, properties, pos) = (self.attrs(op.0), self.properties(op.0), self.pos(op.0));
        let new = NewOp { attrs, properties, pos, ..NewOp::new(self.op_name(op.0)) };
        let copy = Operation(self.insert(Entity::Operation, Some(place), new));
        self.change_operands(copy, |all| {
            (all.inputs, all.outputs) = (inputs.into(), outputs.into())
        });
        copy
    }

    /// Moves an op within the function.
    pub fn move_op(&mut self, op: Operation, place: Place) {
        self.module.move_op(op.0, place);
    }

    /// Removes an op and its control edges. Its tensors stay.
    pub fn erase_op(&mut self, op: Operation) {
        for successor in op.control_successors(self) {
            self.remove_control_edge(op, successor);
        }
        self.module.erase_op(op.0);
    }

    /// Removes the tensors, and then the raw tensors, that nothing refers to. Returns how many.
    pub fn erase_unused_tensors(&mut self) -> usize {
        let (m, function) = (&mut *self.module, self.function);
        let mut erased = 0;
        for entity in [Entity::Tensor, Entity::Raw] {
            let named: FxHashSet<_> =
                magics::mentions(m, function.op()).map(|(_, t, n)| (t, n)).collect();
            let is_unused = |&op: &Op| {
                m.results(op).all(|value| m.uses(value).next().is_none())
                    && !named.contains(&(Table::Of(entity), super::magic(m, entity, op)))
            };
            for op in super::children(m, function.0, entity).filter(is_unused).collect::<Vec<_>>() {
                m.erase_op(op);
                erased += 1;
            }
            if let Some((_, last)) = self.tables.get_mut(&entity) {
                *last = super::children(m, function.0, entity).last();
            }
        }
        erased
    }

    fn change_operands(&mut self, op: Operation, change: impl FnOnce(&mut Operands)) {
        let m = &mut *self.module;
        let waits = m.operands(op.0)[op.output_range(m).end..].to_vec();
        let mut all = Operands { inputs: op.inputs(m), outputs: op.outputs(m), waits };
        change(&mut all);
        data::set_property(m, op.0, "inputs", Some(all.inputs.len().into()));
        data::set_property(m, op.0, "outputs", Some(all.outputs.len().into()));
        let tensors = all.inputs.iter().chain(&all.outputs).map(|tensor| tensor.0);
        m.set_operands(op.0, &tensors.chain(all.waits).collect::<Vec<_>>());
    }

    /// Replaces one input. Panics if there is no such input.
    pub fn replace_input(&mut self, op: Operation, index: usize, tensor: Tensor) {
        self.change_operands(op, |all| all.inputs[index] = tensor);
    }

    /// Replaces one output. Panics if there is no such output.
    pub fn replace_output(&mut self, op: Operation, index: usize, tensor: Tensor) {
        self.change_operands(op, |all| all.outputs[index] = tensor);
    }

    /// Removes one input. Panics if there is no such input.
    pub fn erase_input(&mut self, op: Operation, index: usize) {
        self.change_operands(op, |all| _ = all.inputs.remove(index));
    }

    /// Removes one output. Panics if there is no such output.
    pub fn erase_output(&mut self, op: Operation, index: usize) {
        self.change_operands(op, |all| _ = all.outputs.remove(index));
    }

    /// Makes every op that reads `old`, or waits for it, use `new`. Its producers stay.
    pub fn replace_reads(&mut self, old: Tensor, new: Tensor) {
        for used in self.uses(old.0).collect::<Vec<_>>() {
            if !Operation(used.op).output_range(self).contains(&used.index) {
                self.module.set_operand(used.op, used.index, new.0);
            }
        }
    }

    fn set_wait(&mut self, op: Operation, value: Value, waits: bool) {
        self.change_operands(op, |all| {
            all.waits.retain(|&other| other != value);
            all.waits.extend(waits.then_some(value));
        });
    }

    fn token(&self, op: Operation) -> Value {
        self.result(op.0).expect("every op of a verified graph has a result")
    }

    /// Makes `to` wait for `from`.
    pub fn add_control_edge(&mut self, from: Operation, to: Operation) {
        self.set_wait(to, self.token(from), true);
    }

    /// Removes a control edge, if it is there.
    pub fn remove_control_edge(&mut self, from: Operation, to: Operation) {
        self.set_wait(to, self.token(from), false);
    }

    /// Makes an op wait for the producers of a tensor.
    pub fn add_depend_operand(&mut self, op: Operation, tensor: Tensor) {
        self.set_wait(op, tensor.0, true);
    }

    /// Removes a depend operand, if it is there.
    pub fn remove_depend_operand(&mut self, op: Operation, tensor: Tensor) {
        self.set_wait(op, tensor.0, false);
    }

    fn set(&mut self, op: Operation, key: &str, value: impl serde::Serialize) {
        data::set_field(self.module, op.0, key, Some(json!(value)));
    }

    /// Sets an op's latency.
    pub fn set_latency(&mut self, op: Operation, latency: u64) {
        self.set(op, "latency", latency.min(i64::MAX as u64));
    }

    /// Puts an op in a subgraph, or in none.
    pub fn set_subgraph(&mut self, op: Operation, subgraph: Option<i64>) {
        data::set_field(self.module, op.0, "subgraphid", subgraph.map(Json::from));
    }

    /// Sets an op's tile shapes.
    pub fn set_tile(&mut self, op: Operation, tile: &TileShape) {
        self.set(op, "tile", tile);
    }

    /// Sets an op's label.
    pub fn set_label(&mut self, op: Operation, label: &SemanticLabel) {
        self.set(op, "semantic_label", label);
    }

    /// Sets the file and line that an op comes from.
    pub fn set_location(&mut self, op: Operation, file: &str, line: i64) {
        self.set(op, "file", file);
        self.set(op, "line", line);
    }

    /// Sets what a sync or a barrier waits for.
    pub fn set_sync_queue(&mut self, op: Operation, queue: &SyncQueue) {
        let busy = (*queue != SyncQueue::default()).then(|| json!(queue));
        data::set_field(self.module, op.0, "sync_queue", busy);
    }

    /// Sets the function that a CALL runs.
    pub fn set_callee_hash(&mut self, op: Operation, hash: u64) {
        self.set(op, "calleehash", hash.to_string());
    }

    /// Sets the own attributes of a VIEW, ASSEMBLE, CONVERT, CALL or copy.
    pub fn set_detail(&mut self, op: Operation, detail: &Detail) {
        self.set(op, "attr", detail);
    }

    /// Sets a named attribute, or removes it.
    pub fn set_attribute(&mut self, op: Operation, name: &str, value: Option<&AttrValue>) {
        let m = &mut *self.module;
        let value = value.map(|value| data::to_attr(m, &value.to_json()));
        let named = m.dict_with(op.field(m, "op_attr").unwrap_or(Attr::EMPTY_DICT), name, value);
        let named = (named != Attr::EMPTY_DICT).then_some(named);
        let attrs = m.dict_with(m.attrs(op.0), "op_attr", named);
        m.set_attrs(op.0, attrs);
    }

    /// Lets `change` rewrite each of [`Operation::dynamic_attributes`], in that order.
    pub fn change_dynamic_attributes(&mut self, op: Operation, mut change: impl FnMut(&mut Sym)) {
        if let Some(mut detail) = op.detail(self) {
            detail.syms_mut().into_iter().for_each(&mut change);
            self.set_detail(op, &detail);
        }
        for (name, mut value) in op.attributes(self) {
            if value.syms_mut().into_iter().map(&mut change).count() > 0 {
                self.set_attribute(op, &name, Some(&value));
            }
        }
    }
}
