//! The ops that compute indices: `apply`, `min`, `max`, `linearize_index` and its inverse.

use super::{parse_applied, print_applied};
use crate::affine::dialect::{AffineMapOp, DYNAMIC, ValueMap, ints};
use crate::text::syntax::{Custom, OpParts, Parsed, Parser, Printer};
use crate::{Attr, Module, Op, Type, Value};

const BASIS: &str = "static_basis";
const LINEARIZE_PROPERTIES: &[&str] = &[BASIS, "disjoint", "operandSegmentSizes"];

pub static COMPUTATION: Custom =
    Custom::new(parse_computation, print_computation).with_properties(&["map"]);
pub static LINEARIZE: Custom = Custom::new(parse_linearize, print_linearize)
    .with_properties(LINEARIZE_PROPERTIES)
    .with_defaults(|module, key, value| key == "disjoint" && is_false(module, value));
pub static DELINEARIZE: Custom =
    Custom::new(parse_delinearize, print_delinearize).with_properties(&[BASIS]);

fn is_false(module: &Module, flag: Attr) -> bool {
    module.as_int(flag) == Some(0)
}

fn parse_computation(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    parse_applied(p, op, "map")?;
    op.results.push(Type::INDEX);
    p.attr_dict(op)
}

fn print_computation(p: &mut Printer<'_>, op: Op) {
    let view = AffineMapOp::from_op(p.module(), op).expect("this is the syntax of a computation");
    let ValueMap { map, operands } = view.map(p.module());
    print_applied(p.put(" "), op, "map", &operands, map.dims());
    p.attr_dict(op, &["map"]);
}

fn parse_linearize(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    if p.eat("disjoint") {
        p.set(op, "disjoint", Attr::UNIT);
    }
    let digits = p.list("[", "]", Parser::operand)?;
    op.operands = p.resolve_each(&digits, Type::INDEX)?;
    p.expect("by")?;
    parse_basis_and_types(p, op)?;
    p.set_segments(op, &[digits.len(), op.operands.len() - digits.len()]);
    Ok(())
}

fn print_linearize(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    let count = ints(module, op, "operandSegmentSizes").map_or(0, |sizes| sizes[0] as usize);
    let (digits, extents) = module.operands(op).split_at(count);
    let is_disjoint = module.attr(op, "disjoint").is_some_and(|flag| !is_false(module, flag));
    p.put(if is_disjoint { " disjoint [" } else { " [" });
    print_basis_and_types(p.list(digits).put("] by "), op, extents, LINEARIZE_PROPERTIES);
}

fn parse_delinearize(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let index = p.operand()?;
    op.operands.push(p.resolve(index, Type::INDEX)?);
    p.expect("into")?;
    parse_basis_and_types(p, op)
}

fn print_delinearize(p: &mut Printer<'_>, op: Op) {
    let (index, extents) = p.module().operands(op).split_at(1);
    print_basis_and_types(p.put(" ").list(index).put(" into "), op, extents, &[BASIS]);
}

/// `(4, %n) {attributes} : types`.
fn parse_basis_and_types(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let extents = p.list("(", ")", |p| {
        if !p.is_at("%") {
            return p.integer();
        }
        let extent = p.operand()?;
        op.operands.push(p.resolve(extent, Type::INDEX)?);
        Ok(DYNAMIC)
    })?;
    let extents = p.module().int_array_attr(&extents, Type::I64);
    p.set(op, BASIS, extents);
    p.attr_dict(op)?;
    p.expect(":")?;
    op.results = p.separated(Parser::ty)?;
    Ok(())
}

fn print_basis_and_types(p: &mut Printer<'_>, op: Op, dynamic: &[Value], properties: &[&str]) {
    let (module, mut dynamic) = (p.module(), dynamic.iter());
    p.put("(").separated(ints(module, op, BASIS).unwrap_or_default(), |p, extent| match extent {
        DYNAMIC => p.list(dynamic.next()),
        _ => p.put(extent),
    });
    p.put(")").attr_dict(op, properties).put(" : ").types_of(module.results(op));
}
