//! `affine.parallel`.

use super::inline_map::{InlineMap, print_results, survives_inlining};
use super::{parse_body, print_body};
use crate::affine::dialect::loops::{
    PARALLEL_GROUPS, PARALLEL_MAPS, REDUCTIONS, groups_attr, numbers_attr,
};
use crate::affine::dialect::{AffineLoop, ValueMap};
use crate::text::syntax::{Argument, Custom, OpParts, Parsed, Parser, Printer};
use crate::{AttrKind, Module, Op, Type, TypeKind};

const PROPERTIES: &[&str] = &[
    PARALLEL_MAPS[0],
    PARALLEL_MAPS[1],
    PARALLEL_GROUPS[0],
    PARALLEL_GROUPS[1],
    "steps",
    "reductions",
];

/// What combines several lower bounds, and several upper bounds.
const KEYWORDS: [&str; 2] = ["max", "min"];

pub static PARALLEL: Custom = Custom::new(parse, print).with_properties(PROPERTIES).only_if(fits);

fn view(module: &Module, op: Op) -> AffineLoop {
    AffineLoop::from_op(module, op).expect("this is the syntax of affine.parallel")
}

fn fits(module: &Module, op: Op) -> bool {
    let is_tensor = |key| match module.attr(op, key).map(|attr| module.attr_kind(attr)) {
        Some(AttrKind::Dense(_, ty)) => matches!(module.type_kind(*ty), TypeKind::Tensor { .. }),
        _ => false,
    };
    PARALLEL_GROUPS.into_iter().all(is_tensor)
        && view(module, op).bounds(module).iter().all(|bound| survives_inlining(module, bound))
}

fn parse(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let indices = p.list("(", ")", |p| {
        let mut index = Argument::new(p.operand()?, Type::INDEX);
        index.location = p.optional_location()?;
        Ok(index)
    })?;
    p.expect("=")?;
    parse_bounds(p, op, 0)?;
    p.expect("to")?;
    parse_bounds(p, op, 1)?;
    let steps = p.after("step", |p| p.list("(", ")", parse_step))?;
    let steps = numbers_attr(p.module(), steps.unwrap_or_else(|| vec![1; indices.len()]));
    p.set(op, "steps", steps);
    let reductions = p.after("reduce", |p| p.list("(", ")", parse_reduction))?;
    let reductions = numbers_attr(p.module(), reductions.unwrap_or_default());
    p.set(op, "reductions", reductions);
    op.results = p.arrow_types()?;
    parse_body(p, op, &indices)?;
    p.attr_dict(op)
}

fn parse_bounds(p: &mut Parser<'_>, op: &mut OpParts, side: usize) -> Parsed<()> {
    let mut map = InlineMap::default();
    let sizes = p.list("(", ")", |p| {
        if p.eat(KEYWORDS[side]) {
            Ok(p.list("(", ")", |p| map.parse_result(p))?.len())
        } else {
            map.parse_result(p).map(|()| 1)
        }
    })?;
    let groups = groups_attr(p.module(), &sizes);
    p.set(op, PARALLEL_GROUPS[side], groups);
    map.finish(p, op, PARALLEL_MAPS[side])
}

fn parse_step(p: &mut Parser<'_>) -> Parsed<i64> {
    let start = p.offset();
    let step = p.affine_expr(&mut |p| p.expected("a number as the step"))?;
    step.as_constant().map_or_else(|| p.fail_at(start, "the step must be a number"), Ok)
}

fn parse_reduction(p: &mut Parser<'_>) -> Parsed<i64> {
    let (start, name) = (p.offset(), p.string()?);
    match REDUCTIONS.iter().position(|kind| kind.as_bytes() == &*name) {
        Some(code) => Ok(code as i64),
        None => p.fail_at(start, format_args!("a reduction is one of {}", REDUCTIONS.join(", "))),
    }
}

fn print(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    let view = view(module, op);
    let (ranges, reductions) = (view.ranges(module), view.reductions(module));
    p.put(" (").separated(view.indices(module), |p, &index| {
        p.put(index).location(module.arg_location(index))
    });
    p.put(") = (").separated(&ranges, |p, range| print_bound(p, &range.lower, KEYWORDS[0]));
    p.put(") to (").separated(&ranges, |p, range| print_bound(p, &range.upper, KEYWORDS[1]));
    p.put(")");
    if ranges.iter().any(|range| range.step != 1) {
        p.put(" step (").list(ranges.iter().map(|range| range.step)).put(")");
    }
    if !reductions.is_empty() {
        p.put(" reduce (").separated(reductions, |p, kind| p.string(kind.as_bytes()));
        p.put(")").arrow_types(op);
    }
    print_body(p, module.regions(op)[0]);
    p.attr_dict(op, PROPERTIES);
}

fn print_bound<'p, 'm>(
    p: &'p mut Printer<'m>,
    bound: &ValueMap,
    keyword: &str,
) -> &'p mut Printer<'m> {
    if bound.map.results().len() == 1 {
        print_results(p, bound);
        return p;
    }
    print_results(p.put(keyword).put("("), bound);
    p.put(")")
}
