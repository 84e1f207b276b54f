//! An affine expression as a sum with like terms collected.

use sidepass_sdk::ir::affine::{AffineExpr, BinaryOp, ExprKind};

/// `factor * term + … + constant`. Each term is a variable, a quotient or a remainder.
#[derive(Default)]
pub struct Sum {
    pub terms: Vec<(AffineExpr, i64)>,
    pub constant: i64,
}

impl Sum {
    /// `None` if the expression is not affine, or a number in the sum would overflow.
    pub fn of(expr: &AffineExpr) -> Option<Sum> {
        let mut sum = Sum::default();
        expr.is_affine().then(|| sum.add(expr, 1))??;
        sum.terms.retain(|&(_, factor)| factor != 0);
        Some(sum)
    }

    pub fn to_expr(&self) -> AffineExpr {
        // `n - i` reads better than `-i + n`.
        let (added, subtracted): (Vec<_>, Vec<_>) = self.terms.iter().partition(|term| term.1 > 0);
        let terms = added.into_iter().chain(subtracted);
        terms.fold(AffineExpr::constant(0), |sum, (term, factor)| sum + term.clone() * *factor)
            + self.constant
    }

    fn add(&mut self, expr: &AffineExpr, factor: i64) -> Option<()> {
        match expr.kind() {
            ExprKind::Constant(value) => {
                self.constant = self.constant.checked_add(value.checked_mul(factor)?)?;
                Some(())
            }
            ExprKind::Var(_) => self.add_term(expr, factor),
            ExprKind::Binary(BinaryOp::Add, lhs, rhs) => {
                self.add(lhs, factor)?;
                self.add(rhs, factor)
            }
            ExprKind::Binary(BinaryOp::Mul, lhs, rhs) => {
                self.add(lhs, factor.checked_mul(rhs.as_constant()?)?)
            }
            ExprKind::Binary(op, dividend, divisor) => {
                let mut dividend = Sum::of(dividend)?;
                // MLIR's parser takes these terms out in some orders, and so computes another
                // dividend than the one that was proved to fit.
                let by = divisor.as_constant()?;
                let is_whole = |term: &mut (_, i64)| *op != BinaryOp::CeilDiv && term.1 % by == 0;
                for (term, multiple) in dividend.terms.extract_if(.., is_whole) {
                    if *op == BinaryOp::FloorDiv {
                        self.add_term(&term, factor.checked_mul(multiple / by)?)?;
                    }
                }
                let dividend = dividend.to_expr();
                let division = AffineExpr::binary(*op, dividend.clone(), divisor.clone());
                match division.kind() {
                    _ if !division.is_affine() => None,
                    ExprKind::Binary(kept, lhs, _) if kept == op && *lhs == dividend => {
                        self.add_term(&division, factor)
                    }
                    _ => self.add(&division, factor),
                }
            }
        }
    }

    fn add_term(&mut self, term: &AffineExpr, factor: i64) -> Option<()> {
        match self.terms.iter_mut().find(|known| known.0 == *term) {
            Some((_, known)) => *known = known.checked_add(factor)?,
            None => self.terms.push((term.clone(), factor)),
        }
        Some(())
    }
}

/// An equal expression with like terms collected; the same one if that cannot be done.
pub fn collected(expr: AffineExpr) -> AffineExpr {
    Sum::of(&expr).map(|sum| sum.to_expr()).filter(AffineExpr::is_affine).unwrap_or(expr)
}
