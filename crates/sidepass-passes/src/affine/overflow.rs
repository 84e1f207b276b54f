//! Proves that a new expression fits 64 bits wherever it will be computed.
//!
//! A program is free of overflow if each expression that it computes fits, with each product and
//! dividend in it. A partial sum may wrap, as the next term brings it back. The passes take their
//! input to be free of overflow, and keep it so.

use rustc_hash::FxHashSet;
use sidepass_sdk::ir::affine::{AffineExpr, AffineMap, BinaryOp, Constraint, ExprKind, ValueMap};
use sidepass_sdk::prelude::*;

use super::budget::Budget;
use super::facts::Facts;
use super::rewrite::name;
use super::sum::collected;
use super::symbolic::{is_too_large, maps_of, read_map, subexpressions, values, variable};

/// How many ops, from a user back through `affine.apply`, are asked what they have computed.
const MAX_WITNESSES: usize = 8;
/// The size below which a value is ordinary. It leaves 23 bits for factors and sums.
const ORDINARY: i64 = 1 << 40;
/// The most values that one precondition may test.
const MAX_TESTED: usize = 8;

/// The parts of an expression that could overflow and so change its value.
fn risks(whole: &AffineExpr) -> Vec<AffineExpr> {
    let mut risks = vec![whole.clone()];
    for part in subexpressions(whole) {
        match part.kind() {
            ExprKind::Constant(_) | ExprKind::Var(_) | ExprKind::Binary(BinaryOp::Add, ..) => {}
            ExprKind::Binary(BinaryOp::Mul, ..) => risks.push(part.clone()),
            // MLIR's code for it negates the dividend.
            ExprKind::Binary(BinaryOp::CeilDiv, dividend, _) => {
                risks.extend([dividend.clone(), collected(-dividend.clone())]);
            }
            ExprKind::Binary(_, dividend, _) => risks.push(dividend.clone()),
        }
    }
    risks.retain(|risk| matches!(risk.kind(), ExprKind::Binary(BinaryOp::Add | BinaryOp::Mul, ..)));
    risks
}

/// What must fit when an op runs, and so is known to fit once it has.
pub fn risks_of(module: &Module, op: Op) -> Vec<AffineExpr> {
    let read = |ValueMap { map, operands }| {
        let parts = map.results().iter().flat_map(risks);
        let map = AffineMap::new(map.dims(), map.symbols(), parts);
        read_map(module, &ValueMap { map, operands })
    };
    maps_of(module, op).into_iter().flat_map(read).collect()
}

/// The risks of some expressions, but for those that an op and its operands take anyway.
pub fn new_risks<'e>(
    module: &Module,
    op: Op,
    exprs: impl IntoIterator<Item = &'e AffineExpr>,
) -> Vec<AffineExpr> {
    let mut witnesses = vec![op];
    let mut seen = FxHashSet::default();
    let mut open: Vec<_> =
        exprs.into_iter().flat_map(risks).filter(|risk| seen.insert(risk.clone())).collect();
    for position in 0..MAX_WITNESSES {
        let Some(&witness) = witnesses.get(position).filter(|_| !open.is_empty()) else { break };
        let taken = FxHashSet::from_iter(risks_of(module, witness));
        open.retain(|risk| !taken.contains(risk));
        let sources = module.operands(witness).iter().filter_map(|&each| module.defining_op(each));
        let applies = sources.filter(|&source| name(module, source) == "affine.apply");
        witnesses.extend(applies.filter(|&apply| !is_too_large(module, apply)).take(MAX_WITNESSES));
    }
    open
}

/// Whether an op may compute these expressions as well as, or in place of, its own.
pub fn can_compute<'e>(
    module: &Module,
    op: Op,
    exprs: impl IntoIterator<Item = &'e AffineExpr>,
    budget: &Budget,
) -> bool {
    let risks = new_risks(module, op, exprs);
    risks.is_empty() || Facts::at(module, op, budget).fit(&[], &risks)
}

/// A test of values under which all of `risks` fit. It cannot overflow itself, and is empty if
/// they always do.
pub fn precondition(facts: &Facts, mut risks: Vec<AffineExpr>) -> Option<Vec<Constraint>> {
    risks.retain(|risk| !facts.fit(&[], std::slice::from_ref(risk)));
    if risks.is_empty() {
        return Some(Vec::new());
    }
    let mut seen = FxHashSet::default();
    let tested = risks.iter().flat_map(values).filter(|&value| seen.insert(value));
    let scales = tested.map(|value| variable(value).floor_div(ORDINARY));
    let sides = scales.flat_map(|scale| [scale.clone() + 1, -scale]);
    let mut limits: Vec<_> = sides.map(Constraint::non_negative).collect();
    if seen.len() > MAX_TESTED || facts.refutes(&limits) != Ok(false) || !facts.fit(&limits, &risks)
    {
        return None;
    }
    for position in (0..limits.len()).rev() {
        let limit = limits.remove(position);
        if !facts.fit(&limits, &risks) {
            limits.insert(position, limit);
        }
    }
    Some(limits)
}
