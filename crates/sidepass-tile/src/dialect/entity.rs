//! The kinds of object in a dump, and their names there and in the IR.

use sidepass_ir::{Module, Op, Value};

pub(super) const PREFIX: &str = "tile.";

/// A kind of object in a dump. Each becomes one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Entity {
    Program,
    Function,
    Operation,
    Tensor,
    Raw,
}

/// A set of numbers that only name things.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Table {
    /// The magics of an entity.
    Of(Entity),
    /// The `mem_id`s: tensors that share one share storage.
    Storage,
    /// The magics of ops in the tile graph that an execute graph was made from.
    TileOp,
}

impl Entity {
    /// The name of the op that stands for this entity. An operation adds its opcode.
    pub fn op_name(self) -> &'static str {
        match self {
            Entity::Program => "tile.program",
            Entity::Function => "tile.func",
            Entity::Operation => PREFIX,
            Entity::Tensor => "tile.tensor",
            Entity::Raw => "tile.raw",
        }
    }

    /// The name of the type of its result, after the `!`.
    pub fn type_name(self) -> &'static str {
        if self == Entity::Operation { "tile.op" } else { self.op_name() }
    }

    pub fn named(name: &str) -> Option<Entity> {
        match name.strip_prefix(PREFIX)? {
            "" => None,
            "program" => Some(Entity::Program),
            "func" => Some(Entity::Function),
            "tensor" => Some(Entity::Tensor),
            "raw" => Some(Entity::Raw),
            _ => Some(Entity::Operation),
        }
    }

    /// What an op stands for; `None` if it is of another dialect.
    pub fn of(m: &Module, op: Op) -> Option<Entity> {
        Entity::named(m.str(m.op_name(op)))
    }

    /// What a value stands for.
    pub fn of_value(m: &Module, value: Value) -> Option<Entity> {
        Entity::of(m, m.defining_op(value)?)
    }

    pub fn required(self) -> &'static [&'static str] {
        match self {
            Entity::Program | Entity::Function => &[],
            Entity::Operation => &["opmagic"],
            Entity::Tensor => &["magic", "shape"],
            Entity::Raw => &["rawmagic", "datatype", "rawshape"],
        }
    }

    /// The keys that the IR holds as names, operands and regions, and not as attributes.
    pub fn structural(self) -> &'static [&'static str] {
        match self {
            Entity::Program => &["functions"],
            Entity::Function => &["operations", "rawtensors", "tensors"],
            Entity::Operation => &["ioperands", "ooperands", "opcode"],
            Entity::Tensor => &["rawtensor"],
            Entity::Raw => &[],
        }
    }

    /// The keys that `static` repeats, where they are present.
    pub fn mirrored(self) -> &'static [&'static str] {
        match self {
            Entity::Function => &[
                "aic_ready_subgraph_ids",
                "aicpu_ready_subgraph_ids",
                "aiv_ready_subgraph_ids",
                "global_tensors",
                "subfunc_param",
                "topo",
            ],
            Entity::Operation => &["in_param_loc", "invoke_info", "out_param_loc", "sync_queue"],
            _ => &[],
        }
    }

    /// The key of the entity's own magic.
    pub fn magic_key(self) -> &'static str {
        match self {
            Entity::Program => "",
            Entity::Function => "funcmagic",
            Entity::Operation => "opmagic",
            Entity::Tensor => "magic",
            Entity::Raw => "rawmagic",
        }
    }

    /// The key of the list that holds entities of this kind.
    pub fn list_key(self) -> &'static str {
        match self {
            Entity::Program => "",
            Entity::Function => "functions",
            Entity::Operation => "operations",
            Entity::Tensor => "tensors",
            Entity::Raw => "rawtensors",
        }
    }

    /// The kinds of entity that this one lists, each before those that refer to it.
    pub fn children(self) -> &'static [Entity] {
        match self {
            Entity::Program => &[Entity::Function],
            Entity::Function => &[Entity::Raw, Entity::Tensor, Entity::Operation],
            _ => &[],
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Entity::Program => "program",
            Entity::Function => "function",
            Entity::Operation => "op",
            Entity::Tensor => "tensor",
            Entity::Raw => "raw tensor",
        }
    }
}
