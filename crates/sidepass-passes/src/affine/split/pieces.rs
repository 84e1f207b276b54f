//! The bounds of the two pieces of a range that is cut at a point.

use sidepass_sdk::ir::affine::{AffineExpr, Constraint};

use crate::affine::facts::{Facts, at_least};
use crate::affine::sum::collected;
use crate::affine::symbolic::Axis;

/// The ranges below the point and from it on. `facts` hold just outside the loop.
pub fn around(facts: &Facts, axis: &Axis, point: &AffineExpr) -> Option<[Axis; 2]> {
    let restart = next_on_grid(facts, axis, point)?;
    let upper = tightest(facts, &axis.upper, point.clone(), |new, old| at_least(old, new));
    let lower = tightest(facts, &axis.lower, restart, at_least);
    Some([Axis { upper, ..axis.clone() }, Axis { lower, ..axis.clone() }])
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
