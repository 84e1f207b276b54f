//! The ops of the `memref` dialect whose syntax needs code.

use sidepass_ir::text::syntax::{Custom, OpParts, Parsed, Parser, Printer, RegionStyle};
use sidepass_ir::{Attr, AttrKind, Module, Op, Type, TypeKind};

use super::builtin::YIELD;
use super::memref_views::{keeps_element, keeps_space};
use super::rules::{self, Checked, Class, require};
use super::scf::verify_arm;
use super::{Row, pure, terminator, writing};

pub const OPS: &[Row] = &[
    ("global", writing(&GLOBAL).verify(verify_global)),
    ("alloca_scope", pure(&Custom::new(parse_scope, print_scope)).verify(verify_scope)),
    ("alloca_scope.return", terminator(&YIELD).verify(verify_scope_return)),
    ("generic_atomic_rmw", writing(&Custom::new(parse_atomic, print_atomic)).verify(verify_atomic)),
    (
        "distinct_objects",
        pure(&Custom::new(parse_distinct, print_distinct)).verify(verify_distinct),
    ),
    ("extract_strided_metadata", pure(&METADATA).verify(verify_metadata)),
];

const WRITTEN: [&str; 5] = ["sym_name", "sym_visibility", "type", "initial_value", "constant"];
const GLOBAL: Custom = Custom::new(parse_global, print_global).with_properties(&[
    WRITTEN[0],
    WRITTEN[1],
    WRITTEN[2],
    WRITTEN[3],
    WRITTEN[4],
    "alignment",
]);
const METADATA: Custom = Custom::new(parse_metadata, print_metadata);
const SCOPE_RETURN: &str = "memref.alloca_scope.return";

/// The type of the elements that fill a memref.
fn tensor_for(module: &Module, memref: Type) -> TypeKind {
    let element = module.element_type(memref).unwrap_or(memref);
    TypeKind::Tensor { shape: module.shape(memref), element, encoding: None }
}

fn parse_global(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    if p.is_at("\"") {
        let visibility = p.attr()?;
        p.set(op, "sym_visibility", visibility);
    }
    if p.eat("constant") {
        p.set(op, "constant", Attr::UNIT);
    }
    let (name, ty) = (p.symbol_name()?, p.colon_type()?);
    p.set(op, "sym_name", name);
    let module = p.module();
    let (ty, tensor) =
        (module.intern_attr(AttrKind::Type(ty)), module.intern_type(tensor_for(module, ty)));
    p.set(op, "type", ty);
    if p.eat("=") {
        let value = if p.eat("uninitialized") { Attr::UNIT } else { p.attr_of_type(tensor)? };
        p.set(op, "initial_value", value);
    }
    p.attr_dict(op)
}

fn print_global(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    if let Some(visibility) = module.attr(op, "sym_visibility") {
        p.put(" ").put(visibility);
    }
    p.put(module.attr(op, "constant").map_or(" ", |_| " constant "));
    p.symbol_name(rules::string_attr(module, op, "sym_name").unwrap_or_default());
    p.put(" : ").list(rules::type_attr(module, op, "type"));
    match module.attr(op, "initial_value") {
        None => &mut *p,
        Some(Attr::UNIT) => p.put(" = uninitialized"),
        Some(value) => p.put(" = ").attr_body(value),
    }
    .attr_dict(op, &WRITTEN);
}

fn verify_global(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 0..=0, 0..=0, 0..=0)?;
    rules::string_attr(module, op, "sym_name")?;
    rules::visibility(module, op)?;
    rules::unit_attr(module, op, "constant")?;
    let ty = rules::type_attr(module, op, "type")?;
    Class::RankedMemRef.check(module, ty)?;
    require(module.shape(ty).iter().flatten().all(Option::is_some), "needs a static shape")?;
    rules::optional_attr(module, op, "initial_value", "elements of its shape and type", |value| {
        let fills = |found| *module.type_kind(found) == tensor_for(module, ty);
        value == Attr::UNIT || module.attr_type(value).is_some_and(fills)
    })
}

fn parse_scope(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    op.results = p.arrow_types()?;
    let body = p.region(&[])?;
    p.ensure_terminator(body, SCOPE_RETURN);
    op.regions.push(body);
    p.attr_dict(op)
}

fn print_scope(p: &mut Printer<'_>, op: Op) {
    let (body, style) =
        (p.module().regions(op)[0], RegionStyle::new().hide_terminator(SCOPE_RETURN));
    p.arrow_types(op).put(" ").region(body, style).attr_dict(op, &[]);
}

fn verify_scope(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 0..=0, .., 1..=1)?;
    verify_arm(module, op, module.regions(op)[0], SCOPE_RETURN)
}

fn verify_scope_return(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, .., 0..=0, 0..=0)?;
    rules::parent(module, op, &["memref.alloca_scope"]).map(drop)
}

fn parse_atomic(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let (memref, indices, ty) = (p.operand()?, p.list("[", "]", Parser::operand)?, p.colon_type()?);
    op.operands.push(p.resolve(memref, ty)?);
    op.operands.extend(p.resolve_each(&indices, Type::INDEX)?);
    op.results.push(p.module().element_type(ty).unwrap_or(ty));
    op.regions.push(p.region(&[])?);
    p.attr_dict(op)
}

fn print_atomic(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    let (memref, indices) = module.operands(op).split_at(1);
    p.put(" ").list(memref).put("[").list(indices).put("] : ").types_of(memref).put(" ");
    p.region(module.regions(op)[0], RegionStyle::new()).attr_dict(op, &[]);
}

fn verify_atomic(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 1.., 1..=1, 1..=1)?;
    let ty = module.type_of(module.operands(op)[0]);
    Class::RankedMemRef.check(module, ty)?;
    rules::are_indices(module, &module.operands(op)[1..])?;
    rules::have_types(module, "results", module.results(op), module.element_type(ty).into_iter())?;
    let (block, _) = rules::body(module, module.regions(op)[0], "memref.atomic_yield")?;
    rules::are_like_results(module, "block arguments", module.block_args(block), op)
}

fn parse_distinct(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let operands = p.operands()?;
    p.attr_dict(op)?;
    p.expect(":")?;
    op.results = p.separated(Parser::ty)?;
    op.operands = p.resolve_all(&operands, &op.results)?;
    Ok(())
}

fn print_distinct(p: &mut Printer<'_>, op: Op) {
    let operands = p.module().operands(op);
    p.put(" ").list(operands).attr_dict(op, &[]).put(" : ").types_of(operands);
}

fn verify_distinct(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 1.., .., 0..=0)?;
    module
        .results(op)
        .try_for_each(|value| Class::RankedMemRef.check(module, module.type_of(value)))?;
    rules::are_like_results(module, "operands", module.operands(op), op)
}

fn parse_metadata(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    op.operands = p.typed_operands()?;
    p.expect("->")?;
    op.results = p.separated(Parser::ty)?;
    p.attr_dict(op)
}

fn print_metadata(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    p.put(" ").typed_operands(module.operands(op)).put(" -> ").types_of(module.results(op));
    p.attr_dict(op, &[]);
}

fn verify_metadata(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 1..=1, 2.., 0..=0)?;
    let (ty, results) =
        (module.type_of(module.operands(op)[0]), Vec::from_iter(module.results(op)));
    Class::RankedMemRef.check(module, ty)?;
    let base = module.type_of(results[0]);
    Class::RankedMemRef.check(module, base)?;
    require(module.rank(base) == Some(0), "needs a memref of rank 0 as its first result")?;
    keeps_element(module, op, [ty, base, base]).and(keeps_space(module, [ty, base, base]))?;
    let needed = 2 + 2 * module.rank(ty).unwrap_or(0);
    rules::count("results", results.len(), needed..=needed)?;
    rules::are_indices(module, &results[1..])
}
