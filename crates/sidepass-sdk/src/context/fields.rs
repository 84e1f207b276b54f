//! Which fields of the source's structs a function uses.

use sidepass_ir::{Op, Value};
use sidepass_wire::{NamedField, Query, TypeId, UseKind};

use super::Context;
use crate::Result;
use crate::function::Function;

/// A field that a statement names, as `p->next` names `next`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldUse {
    /// The statement.
    pub op: Op,
    /// The address of the struct.
    pub object: Value,
    /// The struct or union, as [`Context::definition`] gives it.
    pub ty: TypeId,
    /// The field's position in it.
    pub field: usize,
    /// What the statement does with the field.
    pub kind: UseKind,
}

impl Context<'_> {
    /// The uses of fields in the function as the pass received it. `p->a.b` is one of `a` and one of
    /// `b`. Only GCC can tell, and after [`Stage::Early`](crate::Stage::Early) it forgets some.
    pub fn field_uses(&mut self, func: &Function) -> Result<Vec<FieldUse>> {
        let named: Vec<NamedField> = self.ask(Query::NamedFields)?;
        let found = |NamedField { op, object, ty, field, kind }| {
            let (op, object) = (self.numbering.op_with(op)?, self.numbering.value_with(object)?);
            func.block_of(op).map(|_| FieldUse { op, object, ty, field: field as usize, kind })
        };
        Ok(named.into_iter().filter_map(found).collect())
    }
}
