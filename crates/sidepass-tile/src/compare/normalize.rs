//! Gives a program canonical magics and a canonical order, so equal graphs get equal text.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use sidepass_ir::{Module, Op, Place, Violation};

use super::canonical::{canonical_order, ranks};
use super::change::DiffOptions;
use super::flow::Flow;
use super::model::{Model, Modeller, Texts, has_numbered_name};
use crate::data;
use crate::dialect::{self, Entity, Function, Operation, Program, Table, magics};

/// Hands out the new magics of each table in the order in which they are asked for.
#[derive(Default)]
struct Numbers {
    given: FxHashMap<(Table, i64), i64>,
    next: FxHashMap<Table, i64>,
}

impl Numbers {
    fn peek(&self, table: Table) -> i64 {
        self.next.get(&table).copied().unwrap_or(magics::first(table))
    }

    fn get(&mut self, table: Table, old: i64) -> i64 {
        let fresh = self.peek(table);
        let new = *self.given.entry((table, old)).or_insert(fresh);
        self.next.insert(table, fresh.max(new + 1));
        new
    }
}

/// The new order and magics of one function.
struct Plan {
    function: Function,
    entities: Vec<(Entity, Op)>,
    numbers: Numbers,
}

impl Plan {
    fn new(function: Function, model: &Model) -> Plan {
        let canonical = canonical_order(model);
        let ranks = ranks(&canonical);
        let ops: Vec<_> = match model.is_scheduled {
            true => model.ops().collect(),
            false => Flow::new(model)
                .order(&ranks)
                .into_iter()
                .filter(|&n| model.is(n, Entity::Operation))
                .collect(),
        };
        // Tensors are numbered as the ops first use them, and raw tensors likewise.
        let targets = |&node: &usize| {
            let mut edges = model.edges(node).to_vec();
            let same_label = edges.chunk_by_mut(|a, b| a.label == b.label);
            same_label.for_each(|set| set.sort_by_key(|edge| ranks[edge.to]));
            edges.into_iter().map(|edge| edge.to)
        };
        let tensors: Vec<_> =
            ops.iter().flat_map(targets).filter(|&n| !model.is(n, Entity::Operation)).collect();
        let raws = tensors.iter().flat_map(targets).filter(|&n| !model.is(n, Entity::Operation));
        let (mut numbers, mut entities) = (Numbers::default(), Vec::new());
        let mut is_listed = vec![false; model.nodes.len()];
        for index in
            ops.iter().chain(&tensors).copied().chain(raws).chain(canonical.into_iter().skip(1))
        {
            let node = &model.nodes[index];
            if !std::mem::replace(&mut is_listed[index], true) {
                numbers.get(node.table, node.magic);
                if let (Table::Of(entity), Some(op)) = (node.table, node.op) {
                    entities.push((entity, op));
                }
            }
        }
        entities.sort_by_key(|entry| std::cmp::Reverse(entry.0));
        Plan { function, entities, numbers }
    }
}

/// Renumbers and reorders the program in a module. The ops of a scheduled graph keep their order.
pub fn normalize(m: &mut Module) -> Result<(), Violation> {
    let program = Program::require(m)?;
    let mut functions = program.functions(m);
    functions.sort_by_key(|function| function.raw_name(m));
    let every_key = DiffOptions { locations: true, ..DiffOptions::default() };
    let (mut modeller, mut texts) = (Modeller::new(m, &every_key), Texts::default());
    let mut plans: Vec<_> =
        functions.iter().map(|&f| Plan::new(f, &modeller.function(f, &mut texts))).collect();
    link_execute_graphs(m, &mut plans);

    let mut function_numbers = Numbers::default();
    for function in &functions {
        function_numbers.get(Table::Of(Entity::Function), function.magic(m));
    }
    renumber(m, Entity::Program, program.op(), &mut |table, old| function_numbers.get(table, old));
    for Plan { function, entities, numbers } in &mut plans {
        let is_numbered = has_numbered_name(m, *function);
        let mut map = |table, old| match table {
            Table::Of(Entity::Function) => function_numbers.get(table, old),
            _ => numbers.get(table, old),
        };
        for &(entity, op) in [(Entity::Function, function.op())].iter().chain(&*entities) {
            renumber(m, entity, op, &mut map);
            dialect::name_result(m, op);
            m.block_of(op).inspect(|&block| m.move_op(op, Place::End(block)));
        }
        function.operations(m).into_iter().for_each(|op| sort_waits(m, op));
        if is_numbered {
            let name = format!("{}_{}", function.raw_name(m), function.magic(m));
            data::set_field(m, function.op(), "func_magicname", Some(name.into()));
        }
    }
    for Plan { function, numbers, .. } in plans {
        for entity in [Entity::Function, Entity::Operation, Entity::Raw] {
            let numbers = if entity == Entity::Function { &function_numbers } else { &numbers };
            magics::set_counter(m, function.op(), entity, numbers.peek(Table::Of(entity)));
        }
    }
    Ok(())
}

/// An execute graph names ops of its tile graph. If that is here too, the names follow it.
fn link_execute_graphs(m: &Module, plans: &mut [Plan]) {
    let by_magic: FxHashMap<_, _> =
        plans.iter().map(|plan| plan.function.magic(m)).zip(0..).collect();
    for tile in 0..plans.len() {
        let root = data::int(m, data::field(m, plans[tile].function.op(), "root_func_magic"));
        let Some(&root) = root.and_then(|magic| by_magic.get(&magic)) else { continue };
        let ops = plans[tile]
            .numbers
            .given
            .iter()
            .filter(|entry| entry.0.0 == Table::Of(Entity::Operation));
        let ops: Vec<_> = ops.map(|(&(_, old), &new)| ((Table::TileOp, old), new)).collect();
        let first_free = plans[tile].numbers.peek(Table::Of(Entity::Operation));
        let numbers: &mut Numbers = &mut plans[root as usize].numbers;
        numbers.given.retain(|key, _| key.0 != Table::TileOp);
        numbers.given.extend(ops);
        numbers.next.insert(Table::TileOp, first_free);
    }
}

fn renumber(m: &mut Module, entity: Entity, op: Op, map: &mut dyn FnMut(Table, i64) -> i64) {
    let mut fields = m.entries(m.attrs(op)).to_vec();
    for (key, attr) in &mut fields {
        let form = entity.form(m.str(*key));
        let Some(old) = form.may_hold_magics().then(|| data::to_json(m, *attr)).flatten() else {
            continue;
        };
        let mut new = old.clone();
        form.map_magics(&mut new, map);
        if let (Json::Array(set), "global_tensors") = (&mut new, m.str(*key)) {
            set.sort_by_key(Json::as_i64);
        }
        if new != old {
            *attr = data::to_attr(m, &new);
        }
    }
    let fields = m.dict(fields);
    m.set_attrs(op, fields);
}

fn sort_waits(m: &mut Module, op: Operation) {
    let mut operands = m.operands(op.op()).to_vec();
    operands[op.output_range(m).end..].sort_by_key(|&value| {
        let declaration = dialect::declaration(m, value);
        Entity::of(m, declaration).map(|entity| (entity, dialect::magic(m, entity, declaration)))
    });
    m.set_operands(op.op(), &operands);
}
