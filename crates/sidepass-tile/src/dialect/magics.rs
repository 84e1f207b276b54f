//! The magic numbers that stand inside attributes, and the counters that hand out new ones.

use rustc_hash::FxHashMap;
use sidepass_ir::{Attr, Module, Op};

use super::{Entity, Table};
use crate::data;

/// The keys that move with renumbering, and say nothing about the graph.
pub(crate) const COUNTERS: [&str; 3] = ["_funcid", "_opseed", "_rawid"];

/// The function's op, and each op in it.
pub(crate) fn entities(m: &Module, function: Op) -> impl Iterator<Item = (Entity, Op)> {
    m.walk(function).filter_map(|op| Some((Entity::of(m, op)?, op)))
}

/// The magics in the value of one key.
pub(crate) fn in_field(m: &Module, entity: Entity, key: &str, attr: Attr) -> Vec<(Table, i64)> {
    let mut found = Vec::new();
    let form = entity.form(key);
    if let Some(mut value) = form.may_hold_magics().then(|| data::to_json(m, attr)).flatten() {
        form.map_magics(&mut value, &mut |table, magic| {
            found.push((table, magic));
            magic
        });
    }
    found
}

/// Each magic by which one part of a function names another, and the op that does so.
pub(crate) fn mentions(m: &Module, function: Op) -> impl Iterator<Item = (Op, Table, i64)> {
    let mut known = FxHashMap::default();
    entities(m, function).flat_map(move |(entity, op)| {
        let own = (Table::Of(entity), super::magic(m, entity, op));
        let mut found = Vec::new();
        let fields = m.entries(m.attrs(op)).iter();
        for &(key, attr) in fields.filter(|field| m.str(field.0) != entity.magic_key()) {
            let magics = known.entry((entity, key, attr));
            let magics = magics.or_insert_with(|| in_field(m, entity, m.str(key), attr));
            found.extend(magics.iter().filter(|&&other| other != own).map(|&(t, n)| (op, t, n)));
        }
        found
    })
}

fn counter_key(entity: Entity) -> Option<&'static str> {
    match entity {
        Entity::Function => Some("_funcid"),
        Entity::Operation => Some("_opseed"),
        Entity::Raw => Some("_rawid"),
        Entity::Program | Entity::Tensor => None,
    }
}

/// Where PyPTO starts to number a table.
pub(crate) fn first(table: Table) -> i64 {
    match table {
        Table::Of(Entity::Operation) | Table::TileOp => 10_000,
        _ => 1,
    }
}

/// A magic above all that the function has or names.
pub(crate) fn next_free(m: &Module, function: Op, entity: Entity) -> i64 {
    let table = Table::Of(entity);
    let own = super::children(m, function, entity).map(|op| super::magic(m, entity, op));
    let named = mentions(m, function).filter(|found| found.1 == table).map(|found| found.2);
    let counter = counter_key(entity).and_then(|key| data::int(m, data::field(m, function, key)));
    let after_each = own.chain(named).map(|magic| magic.saturating_add(1));
    after_each.chain(counter).fold(first(table), i64::max)
}

/// Records the next free magic, if the function has a counter for it.
pub(crate) fn set_counter(m: &mut Module, function: Op, entity: Entity, next: i64) {
    if let Some(key) = counter_key(entity).filter(|key| data::field(m, function, key).is_some()) {
        data::set_field(m, function, key, Some(next.into()));
    }
}
