//! `affine.if`, `affine.for` and `affine.yield`.

use super::{parse_applied, parse_body, print_applied, print_body};
use crate::affine::dialect::loops::FOR_MAPS;
use crate::affine::dialect::{AffineIf, AffineLoop, ValueMap};
use crate::affine::{AffineExpr, AffineMap};
use crate::text::syntax::{Argument, Custom, OpParts, Parsed, Parser, Printer};
use crate::{AttrKind, Op, Type};

const FOR_PROPERTIES: &[&str] = &[FOR_MAPS[0], FOR_MAPS[1], "operandSegmentSizes", "step"];

pub static IF: Custom = Custom::new(parse_if, print_if).with_properties(&["condition"]);
pub static FOR: Custom = Custom::new(parse_for, print_for).with_properties(FOR_PROPERTIES);
pub static YIELD: Custom = Custom::new(parse_yield, print_yield);

fn parse_if(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    parse_applied(p, op, "condition")?;
    op.results = p.arrow_types()?;
    parse_body(p, op, &[])?;
    if p.eat("else") {
        parse_body(p, op, &[])?;
    } else {
        op.regions.push(p.module().create_region());
    }
    p.attr_dict(op)
}

fn print_if(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    let guard = AffineIf::from_op(module, op).expect("this is the syntax of affine.if");
    let condition = guard.condition(module);
    print_applied(p.put(" "), op, "condition", &condition.operands, condition.set.dims());
    if module.result(op).is_some() {
        p.put(" -> ").result_types(module.results(op).map(|result| module.type_of(result)));
    }
    print_body(p, guard.then_region(module));
    if guard.else_block(module).is_some() {
        print_body(p.put(" else"), guard.else_region(module));
    }
    p.attr_dict(op, &["condition"]);
}

fn parse_for(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let mut arguments = vec![Argument::new(p.operand()?, Type::INDEX)];
    arguments[0].location = p.optional_location()?;
    p.expect("=")?;
    let lower = parse_bound(p, op, FOR_MAPS[0], "max")?;
    p.expect("to")?;
    let upper = parse_bound(p, op, FOR_MAPS[1], "min")?;
    let step: i64 = p.after("step", Parser::integer)?.unwrap_or(1);
    let step = p.module().int_attr(step.into(), Type::INDEX);
    p.set(op, "step", step);
    if p.eat("iter_args") {
        let pairs = p.list("(", ")", |p| {
            let name = p.operand()?;
            p.expect("=")?;
            Ok((name, p.operand()?))
        })?;
        let (names, inits): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        p.expect("->")?;
        op.results = p.result_types()?;
        op.operands.extend(p.resolve_all(&inits, &op.results)?);
        arguments.extend(names.iter().zip(&op.results).map(|(&name, &ty)| Argument::new(name, ty)));
    }
    p.set_segments(op, &[lower, upper, arguments.len() - 1]);
    parse_body(p, op, &arguments)?;
    p.attr_dict(op)
}

/// The map of a bound that is written as one value.
fn symbol_map() -> AffineMap {
    AffineMap::new(0, 1, [AffineExpr::symbol(0)])
}

/// Returns the number of operands of the bound.
fn parse_bound(p: &mut Parser<'_>, op: &mut OpParts, key: &str, keyword: &str) -> Parsed<usize> {
    let (start, earlier) = (p.offset(), op.operands.len());
    let has_keyword = p.eat(keyword);
    let map = if p.is_at("%") {
        let operand = p.operand()?;
        op.operands.push(p.resolve(operand, Type::INDEX)?);
        symbol_map()
    } else if p.is_at_number() || p.is_at("-") {
        AffineMap::constant(p.integer()?)
    } else {
        let attr = parse_applied(p, op, key)?;
        let has_several = matches!(
            p.module().attr_kind(attr),
            AttrKind::AffineMap(map) if map.results().len() > 1
        );
        if has_several && !has_keyword {
            return p.fail_at(start, format_args!("a bound of several results needs '{keyword}'"));
        }
        return Ok(op.operands.len() - earlier);
    };
    let attr = p.module().intern_attr(AttrKind::AffineMap(map));
    p.set(op, key, attr);
    Ok(op.operands.len() - earlier)
}

fn print_for(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    let view = AffineLoop::from_op(module, op).expect("this is the syntax of affine.for");
    let range = view.ranges(module).remove(0);
    let (index, carried) = module.block_args(view.body(module)).split_at(1);
    p.put(" ").put(index[0]).location(module.arg_location(index[0]));
    print_bound(p.put(" = "), op, FOR_MAPS[0], &range.lower, "max ");
    print_bound(p.put(" to "), op, FOR_MAPS[1], &range.upper, "min ");
    if range.step != 1 {
        p.put(" step ").put(range.step);
    }
    if !carried.is_empty() {
        let pairs = carried.iter().zip(view.inits(module));
        p.put(" iter_args(").separated(pairs, |p, (name, init)| p.put(name).put(" = ").put(init));
        p.put(")").arrow_types(op);
    }
    print_body(p, module.regions(op)[0]);
    p.attr_dict(op, FOR_PROPERTIES);
}

fn print_bound(p: &mut Printer<'_>, op: Op, key: &str, bound: &ValueMap, keyword: &str) {
    let ValueMap { map, operands } = bound;
    if let ([only], []) = (map.results(), operands.as_slice())
        && let Some(number) = only.as_constant()
    {
        p.put(number);
    } else if *map == symbol_map() {
        p.list(operands);
    } else {
        p.put(if map.results().len() > 1 { keyword } else { "" });
        print_applied(p, op, key, operands, map.dims());
    }
}

fn parse_yield(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    p.attr_dict(op)?;
    op.operands = p.typed_operands()?;
    Ok(())
}

fn print_yield(p: &mut Printer<'_>, op: Op) {
    let operands = p.module().operands(op);
    p.attr_dict(op, &[]).put(if operands.is_empty() { "" } else { " " }).typed_operands(operands);
}
