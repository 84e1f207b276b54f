//! The handle on an operation.
//!
//! Its operands in the IR are its inputs, then its outputs, then its depend operands and the
//! results of the ops that it must follow. The properties `inputs` and `outputs` hold the counts.

use std::cmp::Ordering;
use std::ops::Range;

use rustc_hash::FxHashSet;
use sidepass_ir::{Attr, Module, Op};

use super::{
    AttrValue, CastMode, CoreType, Detail, Entity, PREFIX, SemanticLabel, Sym, SyncQueue, Tensor,
    TileShape,
};
use crate::data;

/// An operation of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation(pub(crate) Op);

/// Sorts ops of one function as it lists them, and drops repeats.
fn in_order(m: &Module, mut ops: Vec<Operation>) -> Vec<Operation> {
    ops.sort_by(|a, b| match a == b {
        true => Ordering::Equal,
        false if m.is_before(a.0, b.0) => Ordering::Less,
        false => Ordering::Greater,
    });
    ops.dedup();
    ops
}

impl Operation {
    /// The op in the IR.
    pub fn op(self) -> Op {
        self.0
    }

    pub(crate) fn field(self, m: &Module, key: &str) -> Option<Attr> {
        data::field(m, self.0, key)
    }

    /// The opcode, such as `A_MUL_B`.
    pub fn opcode(self, m: &Module) -> &str {
        m.str(m.op_name(self.0)).strip_prefix(PREFIX).unwrap_or_default()
    }

    /// The magic number.
    pub fn magic(self, m: &Module) -> i64 {
        super::magic(m, Entity::Operation, self.0)
    }

    /// The kind of core that runs it.
    pub fn core_type(self, m: &Module) -> CoreType {
        CoreType::of_opcode(self.opcode(m))
    }

    fn range_from(self, m: &Module, start: usize, count: &str) -> Range<usize> {
        let count = data::int(m, data::property(m, self.0, count)).unwrap_or(0);
        start..start + count.clamp(0, (m.operands(self.0).len() - start) as i64) as usize
    }

    pub(crate) fn input_range(self, m: &Module) -> Range<usize> {
        self.range_from(m, 0, "inputs")
    }

    pub(crate) fn output_range(self, m: &Module) -> Range<usize> {
        self.range_from(m, self.input_range(m).end, "outputs")
    }

    /// The tensors that it reads. One may come twice.
    pub fn inputs(self, m: &Module) -> Vec<Tensor> {
        m.operands(self.0)[self.input_range(m)].iter().copied().map(Tensor).collect()
    }

    /// The tensors that it writes.
    pub fn outputs(self, m: &Module) -> Vec<Tensor> {
        m.operands(self.0)[self.output_range(m)].iter().copied().map(Tensor).collect()
    }

    /// The tensors that it both reads and writes. Only a CALL may have any.
    pub(crate) fn updates(self, m: &Module) -> Vec<Tensor> {
        if self.opcode(m) != "CALL" {
            return Vec::new();
        }
        let inputs = FxHashSet::from_iter(self.inputs(m));
        self.outputs(m).into_iter().filter(|tensor| inputs.contains(tensor)).collect()
    }

    fn extra_operands(
        self,
        m: &Module,
        entity: Entity,
    ) -> impl Iterator<Item = sidepass_ir::Value> {
        let extra = m.operands(self.0)[self.output_range(m).end..].iter().copied();
        extra.filter(move |&value| Entity::of_value(m, value) == Some(entity))
    }

    /// The tensors that it waits for without reading them.
    pub fn depend_operands(self, m: &Module) -> Vec<Tensor> {
        self.extra_operands(m, Entity::Tensor).map(Tensor).collect()
    }

    /// The ops that a control edge puts before this one, in the order of the function.
    pub fn control_predecessors(self, m: &Module) -> Vec<Operation> {
        let tokens = self.extra_operands(m, Entity::Operation);
        in_order(m, tokens.filter_map(|token| m.defining_op(token)).map(Operation).collect())
    }

    /// The ops that a control edge puts after this one, in the order of the function.
    pub fn control_successors(self, m: &Module) -> Vec<Operation> {
        let uses = m.results(self.0).flat_map(|token| m.uses(token));
        in_order(m, uses.map(|used| Operation(used.op)).collect())
    }

    /// The ops that write its inputs, in the order of the function.
    pub fn producers(self, m: &Module) -> Vec<Operation> {
        in_order(m, self.inputs(m).iter().flat_map(|tensor| tensor.producers(m)).collect())
    }

    /// The ops that read its outputs, in the order of the function.
    pub fn consumers(self, m: &Module) -> Vec<Operation> {
        in_order(m, self.outputs(m).iter().flat_map(|tensor| tensor.consumers(m)).collect())
    }

    /// The tile shapes. The ops of a tensor graph have none.
    pub fn tile(self, m: &Module) -> Option<TileShape> {
        let mut tile = data::to_json(m, self.field(m, "tile")?)?;
        tile.as_object_mut()?.retain(|_, shape| !shape.is_null());
        serde_json::from_value(tile).ok()
    }

    /// The latency that the dump holds. It is PyPTO's guess, and no measurement.
    pub fn latency(self, m: &Module) -> Option<u64> {
        data::int(m, self.field(m, "latency"))?.try_into().ok()
    }

    /// The subgraph that it was put in, if any.
    pub fn subgraph(self, m: &Module) -> Option<i64> {
        data::int(m, self.field(m, "subgraphid")).filter(|&id| id >= 0)
    }

    /// The programmer's name for it. Older dumps have a list of names, which are joined by `/`.
    pub fn label(self, m: &Module) -> Option<SemanticLabel> {
        let attr = self.field(m, "semantic_label")?;
        let Some(names) = m.as_array(attr) else { return data::typed(m, Some(attr)) };
        let names: Vec<_> = names.iter().filter_map(|&name| m.as_str(name)).collect();
        (!names.is_empty()).then(|| SemanticLabel { label: names.join("/"), ..Default::default() })
    }

    /// The file and line of the program that made it.
    pub fn location(self, m: &Module) -> Option<(&str, i64)> {
        data::text(m, self.field(m, "file")).zip(data::int(m, self.field(m, "line")))
    }

    /// What it waits for, if it is a sync or a barrier.
    pub fn sync_queue(self, m: &Module) -> SyncQueue {
        data::typed(m, self.field(m, "sync_queue")).unwrap_or_default()
    }

    /// The hash of the function that a CALL runs.
    pub fn callee_hash(self, m: &Module) -> Option<u64> {
        data::hash_field(m, self.0, "calleehash")
    }

    /// The own attributes of a VIEW, ASSEMBLE, CONVERT, CALL or copy.
    pub fn detail(self, m: &Module) -> Option<Detail> {
        data::typed(m, self.field(m, "attr"))
    }

    /// The named attributes, sorted by name.
    pub fn attributes(self, m: &Module) -> Vec<(String, AttrValue)> {
        let entries = m.entries(self.field(m, "op_attr").unwrap_or(Attr::EMPTY_DICT));
        let typed = |&(key, attr): &(_, _)| {
            let key = m.str(key);
            let value = match data::int(m, Some(attr)) {
                Some(mode) if key == "op_attr_mode" && self.opcode(m) == "CAST" => {
                    AttrValue::CastMode(CastMode(mode))
                }
                _ => data::to_json(m, attr).map_or(AttrValue::Lost, AttrValue::from_json),
            };
            (key.to_owned(), value)
        };
        entries.iter().map(typed).collect()
    }

    /// One named attribute.
    pub fn attribute(self, m: &Module, name: &str) -> Option<AttrValue> {
        self.attributes(m).into_iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// Every symbolic scalar of the op: those of its [`Detail`], then of its named attributes.
    pub fn dynamic_attributes(self, m: &Module) -> Vec<Sym> {
        let (mut detail, mut named) = (self.detail(m), self.attributes(m));
        let own = detail.iter_mut().flat_map(Detail::syms_mut);
        let named = named.iter_mut().flat_map(|entry| entry.1.syms_mut());
        own.chain(named).map(|sym| sym.clone()).collect()
    }
}

impl Tensor {
    /// The ops that write the tensor, in the order of the function.
    pub fn producers(self, m: &Module) -> Vec<Operation> {
        self.users(m, |op| op.output_range(m))
    }

    /// The ops that have the tensor as an input, in the order of the function.
    pub fn consumers(self, m: &Module) -> Vec<Operation> {
        self.users(m, |op| op.input_range(m))
    }

    /// The ops that have the tensor as a depend operand, in the order of the function.
    pub fn dependents(self, m: &Module) -> Vec<Operation> {
        self.users(m, |op| op.output_range(m).end..usize::MAX)
    }

    fn users(self, m: &Module, role: impl Fn(Operation) -> Range<usize>) -> Vec<Operation> {
        let uses = m.uses(self.0).filter(|used| role(Operation(used.op)).contains(&used.index));
        in_order(m, uses.map(|used| Operation(used.op)).collect())
    }
}
