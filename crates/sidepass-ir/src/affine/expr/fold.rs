//! The local simplifications that every new expression goes through.
//!
//! They give the trees that MLIR's parser gives, which is what lets both print the same text.
//! The normal form has numbers on the right, and dims to the left of symbols.

use super::{AffineExpr, BinaryOp, ExprKind};

/// Why no rule gave a simpler tree.
enum Kept {
    NoRule,
    Overflow,
}

type Folded = Result<AffineExpr, Kept>;

pub(super) fn binary(op: BinaryOp, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
    let folded = match (op, lhs.as_constant(), rhs.as_constant()) {
        (_, Some(lhs), Some(rhs)) => compute(op, lhs, rhs).map(AffineExpr::constant),
        (BinaryOp::Add | BinaryOp::Mul, ..) if belongs_on_the_right(&lhs, &rhs) => {
            return binary(op, rhs, lhs);
        }
        (BinaryOp::Add, ..) => sum(&lhs, &rhs),
        (BinaryOp::Mul, ..) => product(&lhs, &rhs),
        (BinaryOp::Mod, _, Some(divisor @ 1..)) => remainder(&lhs, divisor),
        (BinaryOp::FloorDiv | BinaryOp::CeilDiv, _, Some(divisor)) if divisor != 0 => {
            quotient(op, &lhs, divisor)
        }
        _ => Err(Kept::NoRule),
    };
    folded.unwrap_or_else(|why| AffineExpr::unfolded(op, lhs, rhs, matches!(why, Kept::Overflow)))
}

pub(super) fn known_divisor(op: BinaryOp, lhs: &AffineExpr, rhs: &AffineExpr) -> i64 {
    let (mut left, mut right) = (lhs.known_divisor(), rhs.known_divisor());
    match op {
        BinaryOp::Mul => left.checked_mul(right).unwrap_or(1),
        BinaryOp::Add | BinaryOp::Mod => {
            while right != 0 {
                (left, right) = (right, left % right);
            }
            left
        }
        _ if rhs.as_constant().is_some() && left.checked_rem(right) == Some(0) => left / right,
        _ => 1,
    }
}

fn compute(op: BinaryOp, lhs: i64, rhs: i64) -> Result<i64, Kept> {
    op.apply(lhs, rhs).filter(|&value| value != i64::MIN).ok_or(Kept::Overflow)
}

fn belongs_on_the_right(expr: &AffineExpr, other: &AffineExpr) -> bool {
    match (expr.kind(), other.kind()) {
        (ExprKind::Constant(_), _) => true,
        (ExprKind::Var(var), ExprKind::Var(other)) => var > other,
        _ => !expr.has_dims() && other.has_dims(),
    }
}

fn sides(expr: &AffineExpr, wanted: BinaryOp) -> Option<(&AffineExpr, &AffineExpr)> {
    match expr.kind() {
        ExprKind::Binary(op, lhs, rhs) if *op == wanted => Some((lhs, rhs)),
        _ => None,
    }
}

/// The parts of `expr`, if it is `rest op number`.
pub(crate) fn with_number(expr: &AffineExpr, op: BinaryOp) -> Option<(&AffineExpr, i64)> {
    let (rest, number) = sides(expr, op)?;
    Some((rest, number.as_constant()?))
}

/// Keeps one number at the right end of a chain of `+` or of `*`.
fn gather_number(op: BinaryOp, lhs: &AffineExpr, rhs: &AffineExpr) -> Folded {
    let (rest, number) = with_number(lhs, op).ok_or(Kept::NoRule)?;
    if rest.as_constant().is_some() || with_number(rest, op).is_some() {
        // Two numbers in a row overflowed before. Moving them would only meet them again.
        return Err(Kept::Overflow);
    }
    Ok(match rhs.as_constant() {
        Some(other) => binary(op, rest.clone(), compute(op, number, other)?.into()),
        None => binary(op, binary(op, rest.clone(), rhs.clone()), number.into()),
    })
}

fn sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Folded {
    if rhs.as_constant() == Some(0) {
        return Ok(lhs.clone());
    }
    let scaled = |expr| with_number(expr, BinaryOp::Mul).unwrap_or((expr, 1));
    let ((left, left_factor), (right, right_factor)) = (scaled(lhs), scaled(rhs));
    if left == right {
        return Ok(left.clone() * compute(BinaryOp::Add, left_factor, right_factor)?);
    }
    match gather_number(BinaryOp::Add, lhs, rhs) {
        Err(Kept::NoRule) => spelled_out_remainder(lhs, rhs).ok_or(Kept::NoRule),
        gathered => gathered,
    }
}

/// `x + (x floordiv q) * -q` is `x mod q`, also where `x` is the last term of a sum.
fn spelled_out_remainder(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let (scaled, factor) = sides(rhs, BinaryOp::Mul)?;
    if let Some((quotient, multiplier)) = sides(scaled, BinaryOp::Mul) {
        let is_remainder = factor.as_constant() == Some(-1)
            && sides(quotient, BinaryOp::FloorDiv) == Some((lhs, multiplier));
        return is_remainder.then(|| lhs.clone() % multiplier.clone());
    }
    let (dividend, divisor) = sides(scaled, BinaryOp::FloorDiv)?;
    if dividend == lhs && divisor.as_constant() > Some(0) && *divisor == -factor.clone() {
        return Some(lhs.clone() % divisor.clone());
    }
    let (rest, last) = sides(lhs, BinaryOp::Add)?;
    let tail = match belongs_on_the_right(last, rhs) {
        true => rhs.clone() + last.clone(),
        false => sum(last, rhs).ok()?,
    };
    Some(rest.clone() + tail)
}

fn product(lhs: &AffineExpr, rhs: &AffineExpr) -> Folded {
    match rhs.as_constant() {
        Some(0) => Ok(rhs.clone()),
        Some(1) => Ok(lhs.clone()),
        _ if rhs.has_dims() => Err(Kept::NoRule),
        _ => gather_number(BinaryOp::Mul, lhs, rhs),
    }
}

fn is_multiple(expr: &AffineExpr, divisor: i64) -> bool {
    expr.known_divisor() % divisor == 0
}

fn quotient(op: BinaryOp, dividend: &AffineExpr, divisor: i64) -> Folded {
    if divisor == 1 {
        return Ok(dividend.clone());
    }
    if let Some((rest, factor)) = with_number(dividend, BinaryOp::Mul)
        && factor % divisor == 0
    {
        return Ok(rest.clone() * (factor / divisor));
    }
    if let (BinaryOp::FloorDiv, Some((left, right))) = (op, sides(dividend, BinaryOp::Add))
        && (is_multiple(left, divisor) || is_multiple(right, divisor))
    {
        return Ok(left.clone().floor_div(divisor) + right.clone().floor_div(divisor));
    }
    Err(Kept::NoRule)
}

fn remainder(dividend: &AffineExpr, divisor: i64) -> Folded {
    let rest = match dividend.kind() {
        _ if is_multiple(dividend, divisor) => return Ok(0.into()),
        ExprKind::Binary(BinaryOp::Add, left, right) if is_multiple(left, divisor) => right,
        ExprKind::Binary(BinaryOp::Add, left, right) if is_multiple(right, divisor) => left,
        _ => match with_number(dividend, BinaryOp::Mod) {
            Some((inner, modulus @ 1..)) if modulus % divisor == 0 => inner,
            _ => return Err(Kept::NoRule),
        },
    };
    Ok(rest.clone() % divisor)
}
