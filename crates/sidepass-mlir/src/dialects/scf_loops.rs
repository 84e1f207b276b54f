//! The loops of the `scf` dialect, and their terminators.

use sidepass_ir::text::syntax::{
    Argument, Custom, OpParts, Operand, Parsed, Parser, Printer, RegionStyle,
};
use sidepass_ir::{Attr, Effects, Module, NewOp, Op, Place, Region, Traits, Type, Value};

use super::builtin::{parse_yield, print_operands};
use super::memref::ONE_RESULT;
use super::rules::{self, Checked, Class, SEGMENTS, require};
use super::scf::{parse_yielding, yielding};
use super::{Row, mixed, pure, terminator, with_traits};

pub const OPS: &[Row] = &[
    ("for", pure(&FOR).verify(verify_for)),
    ("while", pure(&WHILE).effects(|_, _| Effects::MAY_NOT_RETURN).verify(verify_while)),
    (
        "condition",
        terminator(&Custom::new(parse_condition, print_condition)).verify(verify_condition),
    ),
    ("parallel", pure(&PARALLEL).verify(verify_parallel)),
    ("reduce", terminator(&Custom::new(parse_reduce, print_reduce)).verify(verify_reduce)),
    (
        "reduce.return",
        terminator(&ONE_RESULT).verify(|m, op| rules::parent(m, op, &["scf.reduce"]).map(drop)),
    ),
    ("forall", pure(&FORALL).verify(verify_forall)),
    (
        "forall.in_parallel",
        with_traits(IN_PARALLEL_TRAITS, &IN_PARALLEL).verify(verify_in_parallel),
    ),
];

const FOR: Custom = Custom::new(parse_for, print_for).with_properties(&["unsignedCmp"]);
const WHILE: Custom = Custom::new(parse_while, print_while);
const PARALLEL: Custom = Custom::new(parse_parallel, print_parallel).with_properties(&[SEGMENTS]);
const BOUNDS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];
const FORALL: Custom = Custom::new(parse_forall, print_forall)
    .with_properties(&[SEGMENTS, BOUNDS[0], BOUNDS[1], BOUNDS[2], "mapping"]);
const IN_PARALLEL: Custom = Custom::new(parse_in_parallel, print_in_parallel);
const IN_PARALLEL_TRAITS: Traits =
    Traits::TERMINATOR.union(Traits::GRAPH_REGIONS).union(Traits::NO_TERMINATOR);

/// The tokens before a lower bound, an upper bound and a step.
const RANGE: [&str; 3] = ["=", "to", "step"];

/// Reads `(%argument = %value, …)`.
fn parse_assignments(p: &mut Parser<'_>) -> Parsed<Vec<(Operand, Operand)>> {
    p.list("(", ")", |p| {
        let name = p.operand()?;
        p.expect("=")?;
        Ok((name, p.operand()?))
    })
}

/// Adds the assigned values to the op's operands, and gives the arguments.
fn assign(
    p: &mut Parser<'_>,
    op: &mut OpParts,
    assignments: &[(Operand, Operand)],
    types: &[Type],
) -> Parsed<Vec<Argument>> {
    let values: Vec<_> = assignments.iter().map(|pair| pair.1).collect();
    op.operands.extend(p.resolve_all(&values, types)?);
    Ok(assignments.iter().zip(types).map(|(pair, &ty)| Argument::new(pair.0, ty)).collect())
}

fn print_assignments(p: &mut Printer<'_>, prefix: &str, arguments: &[Value], values: &[Value]) {
    if !values.is_empty() {
        let pairs = arguments.iter().zip(values);
        p.put(prefix).put("(").separated(pairs, |p, (a, v)| p.put(a).put(" = ").put(v)).put(")");
    }
}

fn entry_arguments(module: &Module, op: Op) -> &[Value] {
    module.block_args(module.blocks(module.regions(op)[0])[0])
}

fn parse_for(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    if p.eat("unsigned") {
        p.set(op, "unsignedCmp", Attr::UNIT);
    }
    let counter = p.operand()?;
    let range = RANGE.iter().map(|token| p.expect(token).and_then(|()| p.operand()));
    let range = range.collect::<Parsed<Vec<_>>>()?;
    let carried = p.after("iter_args", parse_assignments)?.unwrap_or_default();
    let results = p.arrow_types()?;
    let ty = p.after(":", Parser::ty)?.unwrap_or(Type::INDEX);
    op.operands = p.resolve_each(&range, ty)?;
    let mut arguments = assign(p, op, &carried, &results)?;
    arguments.insert(0, Argument::new(counter, ty));
    op.results = results;
    op.regions.push(parse_yielding(p, &arguments)?);
    p.attr_dict(op)
}

fn print_for(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    let (operands, arguments) = (module.operands(op), entry_arguments(module, op));
    p.put(module.attr(op, "unsignedCmp").map_or(" ", |_| " unsigned ")).put(arguments[0]);
    for (token, value) in RANGE.into_iter().zip(operands) {
        p.put(" ").put(token).put(" ").put(value);
    }
    print_assignments(p, " iter_args", &arguments[1..], &operands[3..]);
    p.arrow_types(op);
    if module.type_of(arguments[0]) != Type::INDEX {
        p.put(" : ").types_of(&arguments[..1]);
    }
    p.put(" ").region(module.regions(op)[0], yielding()).attr_dict(op, &["unsignedCmp"]);
}

fn verify_for(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 3.., .., 1..=1)?;
    rules::unit_attr(module, op, "unsignedCmp")?;
    let operands = module.operands(op);
    let (block, last) = rules::body(module, module.regions(op)[0], "scf.yield")?;
    let ty = module.type_of(operands[0]);
    require(module.element_type(ty).is_none(), "needs scalar bounds")?;
    Class::IntLike.check(module, ty)?;
    rules::are_like(module, "bounds", &operands[..3], &[operands[0]; 3])?;
    rules::are_like(module, "block arguments", module.block_args(block), &operands[2..])?;
    rules::are_like_results(module, "initial values", &operands[3..], op)?;
    rules::are_like_results(module, "yielded values", module.operands(last), op)
}

fn parse_while(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let carried = if p.is_at("(") { parse_assignments(p)? } else { Vec::new() };
    p.expect(":")?;
    let (inputs, results) = p.signature()?;
    let arguments = assign(p, op, &carried, &inputs)?;
    op.results = results;
    op.regions.push(p.region(&arguments)?);
    p.expect("do")?;
    op.regions.push(p.region(&[])?);
    p.attr_dict_with_keyword(op)
}

fn print_while(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    print_assignments(p, " ", entry_arguments(module, op), module.operands(op));
    let regions = module.regions(op);
    p.put(" : ").signature(op).put(" ").region(regions[0], RegionStyle::new().hide_arguments());
    p.put(" do ").region(regions[1], RegionStyle::new()).attr_dict_with_keyword(op, &[]);
}

fn verify_while(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, .., .., 2..=2)?;
    let (before, condition) = rules::body(module, module.regions(op)[0], "scf.condition")?;
    let (after, last) = rules::body(module, module.regions(op)[1], "scf.yield")?;
    let passed = module.operands(condition).get(1..).unwrap_or_default();
    rules::are_like(
        module,
        "arguments before 'do'",
        module.block_args(before),
        module.operands(op),
    )?;
    rules::are_like(module, "yielded values", module.operands(last), module.operands(op))?;
    rules::are_like_results(module, "values in scf.condition", passed, op)?;
    rules::are_like_results(module, "arguments after 'do'", module.block_args(after), op)
}

fn parse_condition(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let condition = p.between("(", ")", Parser::operand)?;
    op.operands.push(p.resolve(condition, Type::I1)?);
    parse_yield(p, op)
}

fn print_condition(p: &mut Printer<'_>, op: Op) {
    let (condition, passed) = p.module().operands(op).split_at(1);
    print_operands(p.put("(").list(condition).put(")").attr_dict(op, &[]), passed);
}

fn verify_condition(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 1.., 0..=0, 0..=0)?;
    rules::parent(module, op, &["scf.while"])?;
    rules::has_type(module, "as its condition", module.operands(op)[0], Type::I1)
}

fn parse_counters(p: &mut Parser<'_>) -> Parsed<Vec<Argument>> {
    p.list("(", ")", |p| Ok(Argument::new(p.operand()?, Type::INDEX)))
}

fn parse_parallel(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let counters = parse_counters(p)?;
    let mut sizes = Vec::new();
    for token in RANGE {
        p.expect(token)?;
        let bounds = p.list("(", ")", Parser::operand)?;
        op.operands.extend(p.resolve_each(&bounds, Type::INDEX)?);
        sizes.push(bounds.len());
    }
    let initial = p.after("init", |p| p.list("(", ")", Parser::operand))?.unwrap_or_default();
    op.results = p.arrow_types()?;
    op.operands.extend(p.resolve_all(&initial, &op.results)?);
    sizes.push(initial.len());
    p.set_segments(op, &sizes);
    let body = p.region(&counters)?;
    p.ensure_terminator(body, "scf.reduce");
    op.regions.push(body);
    p.attr_dict(op)
}

fn print_parallel(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    let [range @ .., initial] = rules::segments::<4>(module, op).unwrap_or_default();
    p.put(" (").list(entry_arguments(module, op)).put(")");
    for (token, bounds) in RANGE.into_iter().zip(range) {
        p.put(" ").put(token).put(" (").list(bounds).put(")");
    }
    if !initial.is_empty() {
        p.put(" init (").list(initial).put(")");
    }
    let style = RegionStyle::new().hide_arguments();
    p.arrow_types(op).put(" ").region(module.regions(op)[0], style).attr_dict(op, &[SEGMENTS]);
}

fn verify_parallel(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, .., .., 1..=1)?;
    let [range @ .., initial] = rules::segments::<4>(module, op)?;
    let (block, reduce) = rules::body(module, module.regions(op)[0], "scf.reduce")?;
    let counters = module.block_args(block);
    rules::count("counters", counters.len(), 1..)?;
    rules::are_indices(module, counters)?;
    range.iter().try_for_each(|bounds| rules::are_like(module, "bounds", bounds, counters))?;
    rules::are_like_results(module, "initial values", initial, op)?;
    rules::are_like_results(module, "reduced values", module.operands(reduce), op)
}

fn parse_reduce(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    if p.is_at("(") {
        op.operands = p.between("(", ")", Parser::typed_operands)?;
        op.regions = p.separated(|p| p.region(&[]))?;
    }
    p.attr_dict(op)
}

fn print_reduce(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    if !module.operands(op).is_empty() {
        p.put("(").typed_operands(module.operands(op)).put(") ");
        p.separated(module.regions(op), |p, &region| p.region(region, RegionStyle::new()));
    }
    p.attr_dict(op, &[]);
}

fn verify_reduce(module: &Module, op: Op) -> Checked {
    let operands = module.operands(op);
    rules::arity(module, op, .., 0..=0, operands.len()..=operands.len())?;
    rules::parent(module, op, &["scf.parallel"])?;
    module.regions(op).iter().zip(operands).try_for_each(|(&region, &value)| {
        let (block, last) = rules::body(module, region, "scf.reduce.return")?;
        rules::are_like(module, "block arguments", module.block_args(block), &[value; 2])?;
        rules::are_like(module, "returned values", module.operands(last), &[value])
    })
}

fn parse_forall(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let mut arguments = parse_counters(p)?;
    let (is_from_zero, mut sizes) = (p.eat("in"), Vec::new());
    for ((token, key), implied) in RANGE.into_iter().zip(BOUNDS).zip([Some(0), None, Some(1)]) {
        if !is_from_zero {
            p.expect(token)?;
        }
        let bounds = match implied.filter(|_| is_from_zero) {
            Some(number) => {
                mixed::set(p, op, key, &vec![number; arguments.len()]);
                Vec::new()
            }
            None => mixed::parse(p, op, key, ("(", ")"))?,
        };
        op.operands.extend(p.resolve_each(&bounds, Type::INDEX)?);
        sizes.push(bounds.len());
    }
    let shared = p.after("shared_outs", parse_assignments)?.unwrap_or_default();
    let results = p.arrow_types()?;
    arguments.extend(assign(p, op, &shared, &results)?);
    op.results = results;
    sizes.push(shared.len());
    p.set_segments(op, &sizes);
    let body = p.region(&arguments)?;
    p.ensure_terminator(body, "scf.forall.in_parallel");
    give_terminator_a_region(p.module(), body);
    op.regions.push(body);
    p.attr_dict(op)
}

/// The implied `scf.forall.in_parallel` has an empty block.
fn give_terminator_a_region(module: &mut Module, body: Region) {
    let last = module.blocks(body).last().and_then(|&block| module.last_op(block));
    let is_implied = |&op: &Op| {
        rules::name(module, op) == "scf.forall.in_parallel"
            && module.regions(op).is_empty()
            && module.result(op).is_none()
    };
    if let Some(bare) = last.filter(is_implied) {
        let region = module.create_region();
        module.append_block(region, &[]);
        let new =
            NewOp { regions: &[region], pos: module.pos(bare), ..NewOp::new(module.op_name(bare)) };
        module.insert_op(Place::After(bare), new);
        module.erase_op(bare);
    }
}

fn print_forall(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    let [range @ .., shared] = rules::segments::<4>(module, op).unwrap_or_default();
    let arguments = entry_arguments(module, op);
    let (counters, outputs) = arguments.split_at(arguments.len() - shared.len());
    let all_are =
        |key, n| mixed::numbers(module, op, key).is_ok_and(|all| all.iter().all(|&x| x == n));
    p.put(" (").list(counters).put(")");
    if all_are(BOUNDS[0], 0) && all_are(BOUNDS[2], 1) {
        mixed::print(p.put(" in ("), op, BOUNDS[1], range[1]).put(")");
    } else {
        for ((token, key), values) in RANGE.into_iter().zip(BOUNDS).zip(range) {
            mixed::print(p.put(" ").put(token).put(" ("), op, key, values).put(")");
        }
    }
    print_assignments(p, " shared_outs", outputs, shared);
    p.arrow_types(op).put(" ").region(module.regions(op)[0], RegionStyle::new().hide_arguments());
    p.attr_dict(op, &[SEGMENTS, BOUNDS[0], BOUNDS[1], BOUNDS[2]]);
}

fn verify_forall(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, .., .., 1..=1)?;
    let [range @ .., shared] = rules::segments::<4>(module, op)?;
    let (block, _) = rules::body(module, module.regions(op)[0], "scf.forall.in_parallel")?;
    let arguments = module.block_args(block);
    let (counters, outputs) = arguments.split_at(arguments.len().saturating_sub(shared.len()));
    rules::are_indices(module, counters)?;
    for (key, values) in BOUNDS.into_iter().zip(range) {
        let needed = mixed::value_count(module, op, key)?;
        rules::count(
            "bounds",
            mixed::numbers(module, op, key)?.len(),
            counters.len()..=counters.len(),
        )?;
        rules::count("values as bounds", values.len(), needed..=needed)?;
        rules::are_indices(module, values)?;
    }
    rules::are_like_results(module, "shared outputs", shared, op)?;
    rules::are_like_results(module, "arguments for shared outputs", outputs, op)
}

fn parse_in_parallel(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let region = p.region(&[])?;
    if p.module().blocks(region).is_empty() {
        p.module().append_block(region, &[]);
    }
    op.regions.push(region);
    p.attr_dict(op)
}

fn print_in_parallel(p: &mut Printer<'_>, op: Op) {
    let region = p.module().regions(op)[0];
    p.put(" ").region(region, RegionStyle::new().hide_arguments()).attr_dict(op, &[]);
}

fn verify_in_parallel(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 0..=0, 0..=0, 1..=1)?;
    rules::parent(module, op, &["scf.forall"])?;
    rules::count("blocks", module.blocks(module.regions(op)[0]).len(), 1..=1)?;
    rules::count("block arguments", entry_arguments(module, op).len(), 0..=0)
}
