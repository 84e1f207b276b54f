//! The rules of a sound graph.

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::{Attr, Module, Name, Op, TypeKind, Violation};

use crate::analysis::dependences::{Dependences, callees_first};
use crate::data;
use crate::dialect::detail::Layout;
use crate::dialect::{
    self, CoreType, Entity, Function, GraphType, Operation, Program, Table, Tensor, magics, opcodes,
};
use crate::json::write::lower;

type Rule = Result<(), String>;

/// Checks the program in a module, and returns the first broken rule.
pub fn verify(m: &Module) -> Result<(), Violation> {
    verify_form(m)?;
    verify_graphs(m)
}

/// The first half of [`verify`]: each op of the dialect is well formed, and each attribute can be
/// written as JSON. This holds by construction for what [`read_json`](crate::read_json) gives.
pub fn verify_form(m: &Module) -> Result<(), Violation> {
    let program = Program::require(m)?;
    if let Some(other) = m.ops(m.body()).find(|&op| op != program.op()) {
        return Err(Violation::new(m, other, "cannot stand beside a 'tile.program'"));
    }
    let mut sound = FxHashSet::default();
    m.walk(program.op()).try_for_each(|op| {
        let entity = Entity::of(m, op).ok_or_else(|| "is no op of the tile dialect".to_owned());
        let checked = entity.and_then(|entity| {
            check_place(m, entity, op)?;
            check_operands(m, entity, op)?;
            check_fields(m, entity, op, &mut sound)
        });
        checked.map_err(|rule| Violation::new(m, op, rule))
    })
}

/// The second half of [`verify`]: magics, cycles, tile shapes, views and callees.
pub fn verify_graphs(m: &Module) -> Result<(), Violation> {
    let program = Program::require(m)?;
    check_unique_magics(m, program.op(), Entity::Function)?;
    let callees = program.is_whole(m).then(|| program.callees(m));
    for function in program.functions(m) {
        for &entity in Entity::Function.children() {
            check_unique_magics(m, function.op(), entity)?;
        }
        check_interface(m, function).map_err(|rule| Violation::new(m, function.op(), rule))?;
        for tensor in function.tensors(m) {
            check_window(m, tensor).map_err(|rule| Violation::new(m, tensor.op(m), rule))?;
        }
        let dependences = Dependences::new(m, function);
        let is_tiled = function.graph_type(m).is_some_and(|graph| {
            (GraphType::TILE_GRAPH..=GraphType::LEAF_VF_GRAPH).contains(&graph)
        });
        for &op in &dependences.ops {
            let tile = if is_tiled { check_tile(m, op) } else { Ok(()) };
            let callee = callees.as_ref().map_or(Ok(()), |callees| check_callee(m, op, callees));
            tile.and(check_view(m, op))
                .and(callee)
                .map_err(|rule| Violation::new(m, op.op(), rule))?;
        }
        dependences.order(m)?;
    }
    callees_first(m, program).map(drop)
}

/// Where an op of the dialect stands in its dump: a JSON path, then its magic and its function.
pub fn json_place(m: &Module, op: Op) -> String {
    let (mut path, mut names) = (String::new(), Vec::new());
    for op in std::iter::successors(Some(op), |&op| m.parent_op(op)) {
        let entity = Entity::of(m, op).filter(|&entity| entity != Entity::Program);
        let (Some(entity), Some(parent)) = (entity, m.parent_op(op)) else { break };
        let index = dialect::children(m, parent, entity).take_while(|&other| other != op).count();
        path = format!(".{}[{index}]{path}", entity.list_key());
        names.push(match entity {
            Entity::Function => Function(op).name(m).to_owned(),
            _ => format!("{} {}", entity.noun(), dialect::magic(m, entity, op)),
        });
    }
    if names.is_empty() { "$".into() } else { format!("${path} ({})", names.join(" of ")) }
}

fn check_place(m: &Module, entity: Entity, op: Op) -> Rule {
    let parent = m.parent_op(op).and_then(|parent| Entity::of(m, parent));
    if parent.is_some_and(|parent| !parent.children().contains(&entity)) {
        let home = if entity == Entity::Function { Entity::Program } else { Entity::Function };
        return Err(format!("belongs directly in a '{}'", home.op_name()));
    }
    let is_plain = |&block: &_| m.block_args(block).is_empty();
    let has_type = |value| matches!(m.type_kind(m.type_of(value)), TypeKind::Dialect(name) if m.str(*name) == entity.type_name());
    match (entity.children().is_empty(), m.regions(op), m.results(op).len()) {
        (true, [], 1) if m.results(op).all(has_type) && m.successors(op).is_empty() => Ok(()),
        (true, ..) => {
            Err(format!("must have one result, a !{}, and no region", entity.type_name()))
        }
        (false, &[body], 0) if m.blocks(body).len() < 2 && m.blocks(body).iter().all(is_plain) => {
            Ok(())
        }
        (false, ..) => {
            Err("must have no result, and one region of one block with no arguments".into())
        }
    }
}

fn check_operands(m: &Module, entity: Entity, op: Op) -> Rule {
    let operands = m.operands(op);
    let count = |key| {
        data::property(m, op, key).map_or(Some(0), |count| m.as_int(count)).filter(|&n| n >= 0)
    };
    let fixed = match (entity, operands.len(), count("inputs").zip(count("outputs"))) {
        (Entity::Operation, len, Some((inputs, outputs)))
            if inputs.saturating_add(outputs) <= len as i128 =>
        {
            (inputs + outputs) as usize
        }
        (Entity::Operation, len, _) => {
            return Err(format!("has {len} operands, which its 'inputs' and 'outputs' must count"));
        }
        (Entity::Tensor, 1, _) => 1,
        (Entity::Tensor, ..) => return Err("must have one operand, its raw tensor".into()),
        (_, 0, _) => 0,
        _ => return Err("takes no operands".into()),
    };
    let wanted = if entity == Entity::Tensor { Entity::Raw } else { Entity::Tensor };
    for (index, &value) in operands.iter().enumerate() {
        let found = Entity::of_value(m, value);
        if m.defining_block(value) != m.block_of(op) {
            return Err(format!(
                "has a dangling operand {index}: its function does not declare it"
            ));
        } else if found != Some(wanted) && (index < fixed || found != Some(Entity::Operation)) {
            return Err(format!("has an operand {index} that is no {}", wanted.noun()));
        }
    }
    Ok(())
}

fn check_fields(
    m: &Module,
    entity: Entity,
    op: Op,
    sound: &mut FxHashSet<(Entity, Layout, Name, Attr)>,
) -> Rule {
    if let Some(key) = entity.required().iter().find(|key| data::field(m, op, key).is_none()) {
        return Err(format!("needs the attribute '{key}'"));
    }
    let own = ["inputs", "outputs", "absent", "inline", "mirrored", "unlisted"];
    if let Some(&(key, _)) = m.entries(m.properties(op)).iter().find(|e| !own.contains(&m.str(e.0)))
    {
        return Err(format!(
            "has an unknown property '{}'; a dump's keys are attributes",
            m.str(key)
        ));
    }
    for &(name, attr) in m.entries(m.attrs(op)) {
        let (key, layout) = (m.str(name), dialect::layout(m, op, m.str(name)));
        // No magic comes twice, so to remember it would only grow the table.
        let is_magic = key == entity.magic_key();
        if is_magic || sound.insert((entity, layout, name, attr)) {
            if entity.structural().contains(&key) {
                return Err(format!("cannot have an attribute '{key}'"));
            }
            lower(m, entity, layout, key, attr).map_err(|fault| format!("has a bad {fault}"))?;
        }
    }
    Ok(())
}

fn check_unique_magics(m: &Module, parent: Op, entity: Entity) -> Result<(), Violation> {
    let mut seen = FxHashSet::default();
    for op in dialect::children(m, parent, entity) {
        let magic = data::int(m, data::field(m, op, entity.magic_key()));
        if let Some(magic) = magic.filter(|&magic| !seen.insert(magic)) {
            let rule =
                format!("has a duplicate magic: an earlier {} is {magic} too", entity.noun());
            return Err(Violation::new(m, op, rule));
        }
    }
    Ok(())
}

/// The function's own references. Others may rightly name things in another function.
fn check_interface(m: &Module, function: Function) -> Rule {
    let tensors = ["incasts", "outcasts", "global_tensors"].map(|key| (key, Entity::Tensor));
    for (key, entity) in tensors.into_iter().chain([("dynamic", Entity::Operation)]) {
        let Some(attr) = data::field(m, function.op(), key) else { continue };
        let declared = dialect::children(m, function.op(), entity);
        let declared: FxHashSet<_> = declared.map(|op| dialect::magic(m, entity, op)).collect();
        let mut named = magics::in_field(m, Entity::Function, key, attr).into_iter();
        if let Some((_, magic)) =
            named.find(|(t, n)| *t == Table::Of(entity) && !declared.contains(n))
        {
            return Err(format!(
                "has a dangling magic in '{key}': there is no {} {magic}",
                entity.noun()
            ));
        }
    }
    Ok(())
}

/// Whether a part lies inside the raw tensor of `whole`. An extent or offset of -1 is unknown.
fn check_inside(m: &Module, whole: Tensor, offset: &[i64], shape: &[i64]) -> Rule {
    let raw = whole.raw(m);
    let raw_shape = raw.shape(m);
    let is_outside = |((&offset, &extent), &limit): ((&i64, &i64), &i64)| {
        offset < -1 || limit != -1 && offset.max(0).saturating_add(extent.max(0)) > limit
    };
    match offset.iter().zip(shape).zip(&raw_shape).position(is_outside) {
        None => Ok(()),
        Some(axis) => Err(format!(
            "is outside raw tensor {} on axis {axis}: offset {offset:?} and shape {shape:?} \
             do not fit in {raw_shape:?}",
            raw.magic(m)
        )),
    }
}

fn check_window(m: &Module, tensor: Tensor) -> Rule {
    check_inside(m, tensor, &tensor.offset(m), &tensor.shape(m))
}

fn check_view(m: &Module, op: Operation) -> Rule {
    let view = op.field(m, "attr").and_then(|detail| data::entry(m, detail, "view"));
    let Some(view) = view.filter(|_| op.opcode(m) == "VIEW") else { return Ok(()) };
    let (&[input], &[output]) = (&op.inputs(m)[..], &op.outputs(m)[..]) else { return Ok(()) };
    check_inside(m, input, &data::ints(m, data::entry(m, view, "offset")), &output.shape(m))
}

fn check_tile(m: &Module, op: Operation) -> Rule {
    let key = match op.core_type(m) {
        CoreType::AIV => "vec",
        CoreType::AIC => "cube",
        _ => return Ok(()),
    };
    let has = |key| op.field(m, "tile").and_then(|tile| data::entry(m, tile, key));
    let is_set =
        has(key).is_some_and(|shape| shape != Attr::UNIT && m.as_array(shape) != Some(&[]));
    // The versions that write `mixSubgraphCore` give no shapes to ops made after the tensor graph.
    let is_exempt = opcodes::is_alloc(op.opcode(m)) || op.field(m, "mixSubgraphCore").is_some();
    if is_set || is_exempt || has("verbatim").is_some() {
        return Ok(());
    }
    Err(format!("is missing its '{key}' tile shape, which an {} op needs", op.core_type(m)))
}

fn check_callee(m: &Module, op: Operation, callees: &FxHashMap<u64, Function>) -> Rule {
    match op.callee_hash(m) {
        Some(hash) if !callees.contains_key(&hash) => {
            Err(format!("has an unknown callee: no function of the program has the hash {hash}"))
        }
        None if op.opcode(m) == "CALL" => {
            Err("has an unknown callee: it has no 'calleehash'".into())
        }
        _ => Ok(()),
    }
}
