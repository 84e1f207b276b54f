//! Handles on a program and its functions.

use rustc_hash::FxHashMap;
use sidepass_ir::{Module, Op, Violation};

use super::{Entity, FunctionType, GraphType, Operation, RawTensor, Tensor, children, opcodes};
use crate::data::{self, field};

/// All that one dump holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Program(Op);

impl Program {
    /// The program in a module; `None` if the module holds other dialects only.
    pub fn of(m: &Module) -> Option<Program> {
        children(m, m.root(), Entity::Program).next().map(Program)
    }

    pub(crate) fn require(m: &Module) -> Result<Program, Violation> {
        let missing = || Violation::new(m, m.root(), "holds no 'tile.program', so no PyPTO graph");
        Program::of(m).ok_or_else(missing)
    }

    /// The op in the IR.
    pub fn op(self) -> Op {
        self.0
    }

    /// The functions, in the order of the dump.
    pub fn functions(self, m: &Module) -> Vec<Function> {
        children(m, self.0, Entity::Function).map(Function).collect()
    }

    /// Whether every callee should be here. A pass's dump holds one function, without its callees.
    pub(crate) fn is_whole(self, m: &Module) -> bool {
        field(m, self.0, "curr_funcmagic").is_some() || self.functions(m).len() > 1
    }

    /// The functions by the hash that calls name them with. Of two with one hash, the first counts.
    pub(crate) fn callees(self, m: &Module) -> FxHashMap<u64, Function> {
        let functions = self.functions(m).into_iter().rev();
        functions.filter_map(|function| Some((function.hash(m)?, function))).collect()
    }
}

/// One graph: raw tensors, tensors on them, and ops between the tensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(pub(crate) Op);

impl Function {
    /// The op in the IR.
    pub fn op(self) -> Op {
        self.0
    }

    /// The name, with the magic at its end.
    pub fn name(self, m: &Module) -> &str {
        let name = field(m, self.0, "func_magicname").or_else(|| field(m, self.0, "rawname"));
        data::text(m, name).unwrap_or_default()
    }

    /// The name without the magic.
    pub fn raw_name(self, m: &Module) -> &str {
        data::text(m, field(m, self.0, "rawname")).unwrap_or_else(|| self.name(m))
    }

    /// The magic number.
    pub fn magic(self, m: &Module) -> i64 {
        super::magic(m, Entity::Function, self.0)
    }

    /// The hash that calls refer to. PyPTO's passes do not refresh it: to compare graphs, use
    /// [`Function::structural_hash`].
    pub fn hash(self, m: &Module) -> Option<u64> {
        data::hash_field(m, self.0, "hash")
    }

    /// The stage of compilation. Older dumps do not tell it.
    pub fn graph_type(self, m: &Module) -> Option<GraphType> {
        data::typed(m, field(m, self.0, "graphtype"))
    }

    /// How the function runs.
    pub fn function_type(self, m: &Module) -> Option<FunctionType> {
        data::typed(m, field(m, self.0, "functype"))
    }

    /// The ops, in order.
    pub fn operations(self, m: &Module) -> Vec<Operation> {
        children(m, self.0, Entity::Operation).map(Operation).collect()
    }

    /// The tensors.
    pub fn tensors(self, m: &Module) -> Vec<Tensor> {
        children(m, self.0, Entity::Tensor).filter_map(|op| m.result(op)).map(Tensor).collect()
    }

    /// The raw tensors.
    pub fn raw_tensors(self, m: &Module) -> Vec<RawTensor> {
        children(m, self.0, Entity::Raw).filter_map(|op| m.result(op)).map(RawTensor).collect()
    }

    /// The tensors that the function is given, in order.
    pub fn incasts(self, m: &Module) -> Vec<Tensor> {
        self.casts(m, "incasts").into_iter().map(|cast| cast.0).collect()
    }

    /// The tensors that the function gives back, in order.
    pub fn outcasts(self, m: &Module) -> Vec<Tensor> {
        self.casts(m, "outcasts").into_iter().map(|cast| cast.0).collect()
    }

    pub(crate) fn tensors_by_magic(self, m: &Module) -> FxHashMap<i64, Tensor> {
        self.tensors(m).into_iter().map(|tensor| (tensor.magic(m), tensor)).collect()
    }

    /// The incasts or outcasts, each with its slots.
    pub(crate) fn casts(self, m: &Module, key: &str) -> Vec<(Tensor, Vec<i64>)> {
        let tensors = self.tensors_by_magic(m);
        let casts: Vec<(i64, _)> = data::typed(m, field(m, self.0, key)).unwrap_or_default();
        casts
            .into_iter()
            .filter_map(|(magic, slots)| Some((*tensors.get(&magic)?, slots)))
            .collect()
    }

    /// Whether the order of the ops is part of the meaning: the function has syncs, or a CALL
    /// that updates a tensor which another op reads, or is a block graph whose tensors have been
    /// given addresses.
    pub fn is_scheduled(self, m: &Module) -> bool {
        let is_block =
            matches!(self.graph_type(m), Some(GraphType::BLOCK_GRAPH | GraphType::LEAF_VF_GRAPH));
        let has_a_place = |op: &Operation| {
            opcodes::is_sync(op.opcode(m))
                || op.updates(m).iter().any(|tensor| tensor.consumers(m).len() > 1)
        };
        is_block && self.tensors(m).iter().any(|tensor| tensor.memory_range(m).is_some())
            || self.operations(m).iter().any(has_a_place)
    }
}
