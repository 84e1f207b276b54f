//! What ties ops and tensors to something besides the data flow, so that a pass must leave them.

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::{Module, Op};

use crate::analysis::memory::Buffer;
use crate::data;
use crate::dialect::{Entity, Function, Operation, Table, Tensor, magics, opcodes};

pub(super) struct Ties {
    /// The tensors that the caller sees.
    pub external: FxHashSet<Tensor>,
    /// For each op or declaration, the tensors that it names in a symbol or a parameter.
    pub named_by: FxHashMap<Op, Vec<Tensor>>,
    tenants: FxHashMap<Buffer, usize>,
}

/// The two ways in which a tensor can share storage: by its raw tensor, and by its `mem_id`.
pub(super) fn buffers(m: &Module, tensor: Tensor) -> [Buffer; 2] {
    [Buffer::Raw(tensor.raw(m).actual_magic(m)), Buffer::of(m, tensor)]
}

impl Ties {
    pub fn new(m: &Module, function: Function) -> Ties {
        let (tensors, by_magic) = (function.tensors(m), function.tensors_by_magic(m));
        let mut named_by: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (op, table, magic) in magics::mentions(m, function.op()) {
            if table == Table::Of(Entity::Tensor) {
                named_by.entry(op).or_default().extend(by_magic.get(&magic));
            }
        }
        let is_cast = |tensor: &Tensor| data::int(m, tensor.field(m, "nodetype")).unwrap_or(0) != 0;
        let listed = named_by.remove(&function.op()).unwrap_or_default();
        let external = tensors.iter().copied().filter(is_cast).chain(listed).collect();
        let mut tenants = FxHashMap::default();
        for tensor in tensors {
            let [raw, storage] = buffers(m, tensor);
            for buffer in [raw].into_iter().chain((storage != raw).then_some(storage)) {
                *tenants.entry(buffer).or_default() += 1;
            }
        }
        Ties { external, named_by, tenants }
    }

    /// Whether another tensor lies in the same storage.
    pub fn shares_storage(&self, m: &Module, tensor: Tensor) -> bool {
        buffers(m, tensor).iter().any(|buffer| self.tenants.get(buffer) > Some(&1))
    }
}

/// Whether an op must stay whatever becomes of its outputs, with no need to say so.
pub(super) fn is_fixture(m: &Module, op: Operation) -> bool {
    opcodes::is_sync(op.opcode(m))
        || opcodes::is_alloc(op.opcode(m))
        || op.output_range(m).is_empty()
}

/// Why an op is more than a way to fill its outputs.
pub(super) fn reason_to_keep(m: &Module, op: Operation) -> Option<&'static str> {
    if !opcodes::is_pure(op.opcode(m)) {
        Some("it may do more than fill its outputs")
    } else if !op.control_predecessors(m).is_empty() || !op.control_successors(m).is_empty() {
        Some("it has a control edge")
    } else if ["in_param_loc", "out_param_loc"].iter().any(|key| op.field(m, key).is_some()) {
        Some("it stands for a parameter of its subgraph")
    } else {
        None
    }
}
