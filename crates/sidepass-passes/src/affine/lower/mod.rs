//! `lower-affine`: rewrites the affine dialect as scf, arith, memref and vector ops.

mod control;
mod emit;
mod reduction;

use sidepass_sdk::ir::affine::{
    AffineExpr, AffineIf, AffineLoop, AffineMapOp, BinaryOp, ExprKind, MapOpKind,
};
use sidepass_sdk::prelude::*;

use super::budget::functions;
use super::notes::Notes;
use super::rewrite::{ancestors, name, replace};
use super::symbolic::{maps_of, subexpressions};
use emit::Emitter;

/// Stands for an operand in a `static_basis`.
const DYNAMIC: i64 = i64::MIN;

const MAX_OPS: Opt<i64> =
    Opt::integer("max-ops", 1_000_000, "The most ops that a function may have");

pub struct LowerAffine;

impl Pass for LowerAffine {
    const INFO: Info = Info::new("lower-affine")
        .summary("Lowers the affine dialect to scf, arith, memref and vector")
        .stage(Stage::File)
        .options(&[MAX_OPS.spec()]);

    fn run_module(&mut self, module: &mut Module, cx: &mut Context) -> Result<()> {
        let is_outermost = |&op: &Op| {
            is_affine(module, op) && !ancestors(module, op).any(|outer| is_affine(module, outer))
        };
        let (limit, mut notes, mut nests) = (cx.option(&MAX_OPS), Notes::default(), Vec::new());
        for function in functions(module) {
            let mut own = module.walk(function).filter(is_outermost).peekable();
            if own.peek().is_some() && module.walk(function).count() as i64 > limit {
                notes.missed(
                    module,
                    function,
                    format!("the function is over its budget, max-ops={limit}"),
                );
            } else {
                nests.extend(own);
            }
        }
        for nest in nests {
            let ops: Vec<_> = module.walk(nest).filter(|&op| is_affine(module, op)).collect();
            // An op that stays needs affine loops around it for its dims, so all of them stay.
            if let Some((op, reason)) = ops.iter().find_map(|&op| Some((op, obstacle(module, op)?)))
            {
                notes.missed(module, op, reason);
                continue;
            }
            if !module.regions(nest).is_empty() {
                notes.applied(module, nest, "lowered to scf");
            }
            ops.into_iter().for_each(|op| lower(module, op));
        }
        notes.deliver(module, cx);
        Ok(())
    }
}

fn is_affine(module: &Module, op: Op) -> bool {
    name(module, op).starts_with("affine.")
}

fn obstacle(module: &mut Module, op: Op) -> Option<&'static str> {
    if module.op_info(op).is_none() {
        return Some("this affine op is not known");
    }
    if AffineLoop::from_op(module, op).is_some_and(|of| reduction::all_of(module, of).is_none()) {
        return Some("arith has no op for a reduction of this kind and type");
    }
    let maps = maps_of(module, op);
    let mut parts = maps.iter().flat_map(|each| each.map.results()).flat_map(subexpressions);
    parts.any(has_bad_divisor).then_some("a divisor is zero or negative")
}

fn has_bad_divisor(expr: &AffineExpr) -> bool {
    let ExprKind::Binary(op, _, rhs) = expr.kind() else { return false };
    !matches!(op, BinaryOp::Add | BinaryOp::Mul) && matches!(rhs.as_constant(), Some(..=0))
}

fn lower(module: &mut Module, op: Op) {
    let mut at = Emitter::before(module, op);
    let results = if let Some(guard) = AffineIf::from_op(at.module, op) {
        control::guard(&mut at, guard)
    } else if let Some(each) = AffineLoop::from_op(at.module, op) {
        control::any_loop(&mut at, each)
    } else if let Some(each) = AffineMapOp::from_op(at.module, op) {
        map_op(&mut at, each)
    } else {
        match name(at.module, op) {
            "affine.linearize_index" => vec![linearize(&mut at, op)],
            "affine.delinearize_index" => delinearize(&mut at, op),
            // A yield went with the op around it.
            _ => return,
        }
    };
    replace(module, op, &results);
}

fn map_op(at: &mut Emitter, op: AffineMapOp) -> Vec<Value> {
    let map = op.map(at.module);
    let access = match op.kind() {
        MapOpKind::Apply => return at.map(&map),
        MapOpKind::Min => return vec![at.extremum("arith.minsi", &map)],
        MapOpKind::Max => return vec![at.extremum("arith.maxsi", &map)],
        MapOpKind::Load => "memref.load",
        MapOpKind::Store => "memref.store",
        MapOpKind::VectorLoad => "vector.load",
        MapOpKind::VectorStore => "vector.store",
        _ => "memref.prefetch",
    };
    let operands = [op.leading_operands(at.module).to_vec(), at.map(&map)].concat();
    let new = at.substitute(access, &operands, &[]);
    let properties = at.module.dict_with(at.module.properties(op.op()), "map", None);
    at.module.set_properties(new, properties);
    at.module.results(new).collect()
}

/// The operands that are not extents, and the extents of the basis.
fn digits_and_basis(at: &mut Emitter, op: Op) -> (Vec<Value>, Vec<Value>) {
    let extents = at.module.attr(op, "static_basis").and_then(|attr| at.module.as_ints(attr));
    let extents = extents.expect("a verified op has its basis");
    let mut operands = at.module.operands(op).to_vec();
    let dynamic_count = extents.iter().filter(|&&extent| extent == DYNAMIC).count();
    let mut dynamic = operands.split_off(operands.len() - dynamic_count).into_iter();
    let extent = |n| if n == DYNAMIC { dynamic.next() } else { Some(at.index(n)) };
    (operands, extents.into_iter().filter_map(extent).collect())
}

fn linearize(at: &mut Emitter, op: Op) -> Value {
    let (digits, basis) = digits_and_basis(at, op);
    let Some((&first, rest)) = digits.split_first() else { return at.index(0) };
    rest.iter().zip(&basis[basis.len() - rest.len()..]).fold(first, |total, (&digit, &extent)| {
        let shifted = at.affine(BinaryOp::Mul, total, extent);
        at.affine(BinaryOp::Add, shifted, digit)
    })
}

fn delinearize(at: &mut Emitter, op: Op) -> Vec<Value> {
    let (operands, basis) = digits_and_basis(at, op);
    let (mut rest, mut digits) = (operands[0], Vec::new());
    let inner_count = at.module.results(op).len().saturating_sub(1);
    for &extent in basis.iter().rev().take(inner_count) {
        digits.push(at.affine(BinaryOp::Mod, rest, extent));
        rest = at.affine(BinaryOp::FloorDiv, rest, extent);
    }
    digits.push(rest);
    digits.reverse();
    digits
}
