//! The `scf` dialect, but for its loops.

use rustc_hash::FxHashSet;
use sidepass_ir::text::syntax::{Argument, Custom, OpParts, Parsed, Parser, Printer, RegionStyle};
use sidepass_ir::{Attr, Module, Op, Region, Type};

use super::builtin::YIELD;
use super::rules::{self, Checked, require};
use super::{Row, mixed, pure, terminator};

pub const OPS: &[Row] = &[
    ("yield", terminator(&YIELD).verify(verify_yield)),
    ("if", pure(&Custom::new(parse_if, print_if)).verify(verify_if)),
    ("index_switch", pure(&SWITCH).verify(verify_switch)),
    ("execute_region", pure(&EXECUTE).verify(verify_execute)),
];

const SWITCH: Custom = Custom::new(parse_switch, print_switch).with_properties(&["cases"]);
const EXECUTE: Custom = Custom::new(parse_execute, print_execute).with_properties(&["no_inline"]);

/// The style of a region whose arguments stand before it, and whose empty yield is implied.
pub fn yielding() -> RegionStyle {
    RegionStyle::new().hide_arguments().hide_terminator("scf.yield")
}

pub fn parse_yielding(p: &mut Parser<'_>, arguments: &[Argument]) -> Parsed<Region> {
    let region = p.region(arguments)?;
    p.ensure_terminator(region, "scf.yield");
    Ok(region)
}

/// Checks a region with no arguments, whose terminator gives the op's results.
pub fn verify_arm(module: &Module, op: Op, region: Region, terminator: &str) -> Checked {
    let (block, last) = rules::body(module, region, terminator)?;
    rules::count("block arguments", module.block_args(block).len(), 0..=0)?;
    rules::are_like_results(module, "yielded values", module.operands(last), op)
}

fn verify_yield(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, .., 0..=0, 0..=0)?;
    let parents = ["scf.for", "scf.if", "scf.while", "scf.index_switch", "scf.execute_region"];
    rules::parent(module, op, &parents).map(drop)
}

fn parse_if(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let condition = p.operand()?;
    op.operands.push(p.resolve(condition, Type::I1)?);
    op.results = p.arrow_types()?;
    op.regions.push(parse_yielding(p, &[])?);
    let otherwise = p.after("else", |p| parse_yielding(p, &[]))?;
    op.regions.push(otherwise.unwrap_or_else(|| p.module().create_region()));
    p.attr_dict(op)
}

fn print_if(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    let regions = module.regions(op);
    p.put(" ").list(module.operands(op)).arrow_types(op).put(" ").region(regions[0], yielding());
    if !module.blocks(regions[1]).is_empty() {
        p.put(" else ").region(regions[1], yielding());
    }
    p.attr_dict(op, &[]);
}

fn verify_if(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 1..=1, .., 2..=2)?;
    rules::has_type(module, "as its condition", module.operands(op)[0], Type::I1)?;
    let regions = module.regions(op);
    verify_arm(module, op, regions[0], "scf.yield")?;
    match module.blocks(regions[1]) {
        [] => require(module.result(op).is_none(), "has results, so it needs an else region"),
        _ => verify_arm(module, op, regions[1], "scf.yield"),
    }
}

fn parse_switch(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let index = p.operand()?;
    op.operands.push(p.resolve(index, Type::INDEX)?);
    p.attr_dict(op)?;
    op.results = p.after("->", |p| p.separated(Parser::ty))?.unwrap_or_default();
    let mut cases = Vec::new();
    while p.eat("case") {
        cases.push(p.integer()?);
        op.regions.push(parse_yielding(p, &[])?);
    }
    mixed::set(p, op, "cases", &cases);
    p.expect("default")?;
    op.regions.insert(0, parse_yielding(p, &[])?);
    Ok(())
}

fn print_switch(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    p.put(" ").list(module.operands(op)).attr_dict(op, &["cases"]);
    p.put(module.result(op).map_or("", |_| " -> ")).types_of(module.results(op));
    let regions = module.regions(op);
    for (case, &region) in
        mixed::numbers(module, op, "cases").unwrap_or_default().iter().zip(&regions[1..])
    {
        // MLIR implies a yield only in the default.
        p.newline().put("case ").put(case).put(" ").region(region, RegionStyle::new());
    }
    p.newline().put("default ").region(regions[0], yielding());
}

fn verify_switch(module: &Module, op: Op) -> Checked {
    let cases = mixed::numbers(module, op, "cases")?;
    rules::arity(module, op, 1..=1, .., cases.len() + 1..=cases.len() + 1)?;
    rules::are_indices(module, module.operands(op))?;
    require(FxHashSet::from_iter(&cases).len() == cases.len(), "has two cases with one value")?;
    module.regions(op).iter().try_for_each(|&region| verify_arm(module, op, region, "scf.yield"))
}

fn parse_execute(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    op.results = p.arrow_types()?;
    if p.eat("no_inline") {
        p.set(op, "no_inline", Attr::UNIT);
    }
    op.regions.push(p.region(&[])?);
    p.attr_dict(op)
}

fn print_execute(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    p.arrow_types(op).put(module.attr(op, "no_inline").map_or(" ", |_| " no_inline "));
    p.region(module.regions(op)[0], RegionStyle::new()).attr_dict(op, &["no_inline"]);
}

fn verify_execute(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 0..=0, .., 1..=1)?;
    rules::unit_attr(module, op, "no_inline")?;
    let blocks = module.blocks(module.regions(op)[0]);
    let &entry = blocks.first().ok_or("needs at least one block")?;
    rules::count("block arguments", module.block_args(entry).len(), 0..=0)?;
    let ends = blocks.iter().filter_map(|&block| module.last_op(block));
    ends.filter(|&end| rules::name(module, end) == "scf.yield").try_for_each(|end| {
        rules::are_like_results(module, "yielded values", module.operands(end), op)
    })
}
