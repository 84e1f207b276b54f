//! The `tile` dialect: how a PyPTO program lies in the IR, and the typed handles on it.
//!
//! A tensor may have several producers, so it cannot be an op's result. It is declared once,
//! by `tile.tensor`, and ops take it as an operand whether they read or write it. The IR's use
//! lists are then the producer and consumer lists, and no edit can put them out of step.

pub(crate) mod codes;
pub(crate) mod detail;
mod edit;
mod entity;
pub(crate) mod form;
mod function;
pub(crate) mod magics;
pub(crate) mod opcodes;
mod operation;
mod schema;
mod sym;
mod tensor;
mod tile_shape;
pub(crate) mod values;

pub use codes::{CastMode, CoreType, DataType, FunctionType, GraphType, Memory, Pipe};
pub use detail::{Detail, Immediate, Transfer, Window};
pub use edit::Editor;
pub use function::{Function, Program};
pub use operation::Operation;
pub use sym::{Sym, SymOp};
pub use tensor::{RawTensor, Tensor};
pub use values::{AttrValue, CubeTile, DistributedTile, SemanticLabel, SyncQueue, TileShape};

use sidepass_ir::{Block, Module, Name, Op, Type, TypeKind, Value};

use self::detail::Layout;
use self::entity::PREFIX;
pub(crate) use self::entity::{Entity, Table};
use crate::data;

/// The three types of the dialect.
#[derive(Clone, Copy)]
pub(crate) struct Types([Type; 3]);

impl Types {
    pub fn new(m: &mut Module) -> Self {
        Self([Entity::Raw, Entity::Tensor, Entity::Operation].map(|entity| {
            let name = m.intern(entity.type_name());
            m.intern_type(TypeKind::Dialect(name))
        }))
    }

    pub fn result_of(self, entity: Entity) -> Type {
        match entity {
            Entity::Raw => self.0[0],
            Entity::Tensor => self.0[1],
            _ => self.0[2],
        }
    }
}

/// The name of the ops of an opcode; `None` if the dialect has another use for that name.
pub(crate) fn op_name(m: &mut Module, opcode: &str) -> Option<Name> {
    let name = [PREFIX, opcode].concat();
    (Entity::named(&name) == Some(Entity::Operation)).then(|| m.intern(&name))
}

/// The layout that the value of `key` depends on.
pub(crate) fn layout(m: &Module, op: Op, key: &str) -> Layout {
    if key == "attr" { Layout::of(Operation(op).opcode(m)) } else { Layout::Copy }
}

pub(crate) fn magic(m: &Module, entity: Entity, op: Op) -> i64 {
    data::int(m, data::field(m, op, entity.magic_key())).unwrap_or(-1)
}

/// The op that declares a value. The verifier allows no other kind of value.
pub(crate) fn declaration(m: &Module, value: Value) -> Op {
    m.defining_op(value).unwrap_or(m.root())
}

pub(crate) fn body(m: &Module, op: Op) -> Option<Block> {
    m.blocks(*m.regions(op).first()?).first().copied()
}

/// The ops of one kind in the program or in a function, in order.
pub(crate) fn children(m: &Module, parent: Op, entity: Entity) -> impl Iterator<Item = Op> {
    let ops = body(m, parent).into_iter().flat_map(|block| m.ops(block));
    ops.filter(move |&op| Entity::of(m, op) == Some(entity))
}

/// Names an op's result after its magic, as in `%t84`.
pub(crate) fn name_result(m: &mut Module, op: Op) {
    let (Some(entity), Some(result)) = (Entity::of(m, op), m.result(op)) else { return };
    let prefix = match entity {
        Entity::Raw => "raw",
        Entity::Tensor => "t",
        _ => "op",
    };
    let name = m.intern(&format!("{prefix}{}", magic(m, entity, op)));
    m.set_value_name(result, Some(name));
}
