//! Finds the value of an index at which a constraint changes its truth.

use sidepass_sdk::ir::affine::{AffineExpr, BinaryOp, ExprKind};
use sidepass_sdk::prelude::*;

use crate::affine::sum::{Sum, collected};
use crate::affine::symbolic::{Axis, values, variable};

/// The longest range of an inner loop that counts as a window, such as a filter's taps.
const MAX_WINDOW: i64 = 32;

/// A point such that `expr >= 0` has one truth below it and the other from it on. `None` unless
/// the index occurs once, and not under `mod`.
pub fn turning_point(expr: &AffineExpr, index: Value) -> Option<AffineExpr> {
    let mut rest = Sum::of(expr)?;
    let varying = rest.terms.extract_if(.., |(term, _)| values(term).any(|value| value == index));
    let [(term, factor)] = <[_; 1]>::try_from(varying.collect::<Vec<_>>()).ok()?;
    let threshold = collected(match factor {
        1.. => collected(-rest.to_expr()).ceil_div(factor),
        _ => rest.to_expr().floor_div(factor.checked_neg()?) + 1,
    });
    // What is left to solve is `term >= threshold`.
    let least_dividend = match term.kind() {
        ExprKind::Var(_) => return threshold.is_affine().then_some(threshold),
        ExprKind::Binary(BinaryOp::FloorDiv, dividend, divisor) => {
            dividend.clone() - threshold * divisor.clone()
        }
        ExprKind::Binary(BinaryOp::CeilDiv, dividend, divisor) => {
            dividend.clone() - (threshold - 1) * divisor.clone() - 1
        }
        _ => return None,
    };
    turning_point(&least_dividend, index)
}

/// The least that `expr` gets over the short, fixed ranges among `inner`, and how far it moves.
///
/// Cutting an outer loop there gives an interior in which a window is always whole, and keeps
/// its fixed bounds. Cutting the window itself would leave a varying trip count in hot code.
pub fn worst_case(expr: &AffineExpr, inner: &[Axis]) -> Option<(AffineExpr, i64)> {
    let (mut sum, mut reach) = (Sum::of(expr)?, 0i64);
    for axis in inner {
        let Some((first, last)) = window(axis) else { continue };
        let index = variable(axis.index);
        if let Some((term, factor)) = sum.terms.iter_mut().find(|(term, _)| *term == index) {
            *term = if *factor > 0 { first } else { last }.into();
            reach = reach.saturating_add(factor.saturating_abs().saturating_mul(last - first));
        }
    }
    Some((collected(sum.to_expr()), reach))
}

/// The first and last value of an index that has few, all known.
pub fn window(axis: &Axis) -> Option<(i64, i64)> {
    let ([lower], [upper]) = (axis.lower.as_slice(), axis.upper.as_slice()) else { return None };
    let first = lower.as_constant()?;
    let steps = upper.as_constant()?.checked_sub(first)?.checked_sub(1)?.div_euclid(axis.step);
    (0..MAX_WINDOW).contains(&steps).then(|| (first, first + steps * axis.step))
}
