//! The bounds of the two pieces of a range that is cut at a point.

use sidepass_sdk::ir::Place;
use sidepass_sdk::ir::affine::{
    AffineExpr, AffineLoop, AffineMapOp, Constraint, LoopRange, is_top_level,
};
use sidepass_sdk::prelude::*;

use crate::affine::facts::{Facts, at_least};
use crate::affine::rewrite::inherit_location;
use crate::affine::sum::{Sum, collected};
use crate::affine::symbolic::{Axis, values, variable, write_map};

/// A point that is no farther than this above the end of its range needs no cap.
const NEAR: i64 = 1 << 32;

/// The ranges below the point and from it on. `facts` hold just outside the loop.
pub fn ranges(
    module: &Module,
    facts: &Facts,
    axis: &Axis,
    point: &AffineExpr,
) -> Option<[LoopRange; 2]> {
    let restart = next_on_grid(facts, axis, point)?;
    let upper = tightest(facts, &axis.upper, point.clone(), |new, old| at_least(old, new));
    let lower = tightest(facts, &axis.lower, restart, at_least);
    let below = Axis { upper, ..axis.clone() }.to_range(module)?;
    let above = Axis { lower, ..axis.clone() }.to_range(module)?;
    Some([below, above])
}

/// The lesser of the point and the end of the range, if the point itself might overflow.
///
/// The guard `i <= m` is fine when `m` is the largest index, as in "no limit", but its point
/// `m + 1` is not. `affine.min` gives a valid bound only if it takes nothing but symbols.
pub fn capped(
    module: &mut Module,
    of: AffineLoop,
    axis: &Axis,
    point: &AffineExpr,
) -> Option<AffineExpr> {
    let is_symbolic = |expr: &&AffineExpr| values(expr).all(|value| is_top_level(module, value));
    let end = axis.upper.iter().find(is_symbolic).filter(|_| is_symbolic(&point))?;
    let offset = Sum::of(point).filter(|sum| !sum.terms.is_empty())?.constant.max(0);
    let is_near = at_least(&(end.clone() + NEAR), point);
    if (offset, axis.step) == (0, 1)
        || Facts::at(module, of.op()).implies(&[], &is_near) == Ok(true)
    {
        return None;
    }
    let both = write_map(module, &[point, end].map(|expr| collected(expr.clone() - offset)))?;
    let least = AffineMapOp::create_min(module, Place::Before(of.op()), both).op();
    inherit_location(module, least, of.op());
    Some(variable(module.result(least)?) + offset)
}

/// The first value from `point` on that the index can step to. That needs every lower bound
/// to lie on one grid, whichever of them is the greatest.
fn next_on_grid(facts: &Facts, axis: &Axis, point: &AffineExpr) -> Option<AffineExpr> {
    let (start, others) = axis.lower.split_first()?;
    let is_aligned = |other: &AffineExpr| {
        let aligned = Constraint::zero((other.clone() - start.clone()) % axis.step);
        facts.implies(&[], &aligned) == Ok(true)
    };
    let steps = collected(point.clone() - start.clone()).ceil_div(axis.step);
    others.iter().all(is_aligned).then(|| collected(start.clone() + steps * axis.step))
}

/// The bounds and a new one, without those that the new one is known to cover.
fn tightest(
    facts: &Facts,
    bounds: &[AffineExpr],
    new: AffineExpr,
    covers: fn(&AffineExpr, &AffineExpr) -> Constraint,
) -> Vec<AffineExpr> {
    let is_needed = |old: &&AffineExpr| facts.implies(&[], &covers(&new, old)) != Ok(true);
    let kept: Vec<_> = bounds.iter().filter(is_needed).cloned().collect();
    [kept, vec![new]].concat()
}
