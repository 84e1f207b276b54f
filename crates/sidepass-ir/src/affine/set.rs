//! Integer sets: the points at which a list of affine constraints all hold.

use super::expr::AffineExpr;
use super::map::assert_declared;

/// `expr >= 0` or `expr == 0`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    /// What is compared with zero.
    pub expr: AffineExpr,
    /// Whether the comparison is `==` rather than `>=`.
    pub is_equality: bool,
}

impl Constraint {
    /// `expr >= 0`.
    pub fn non_negative(expr: AffineExpr) -> Self {
        Self { expr, is_equality: false }
    }

    /// `expr == 0`.
    pub fn zero(expr: AffineExpr) -> Self {
        Self { expr, is_equality: true }
    }

    /// Whether it holds at a point; `None` where [`AffineExpr::evaluate`] gives no value.
    pub fn holds_at(&self, dims: &[i64], symbols: &[i64]) -> Option<bool> {
        let value = self.expr.evaluate(dims, symbols)?;
        Some(if self.is_equality { value == 0 } else { value >= 0 })
    }
}

/// `(d0)[s0] : (d0 >= 0, s0 - d0 - 1 >= 0)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    dims: usize,
    symbols: usize,
    constraints: Box<[Constraint]>,
}

impl IntegerSet {
    /// A set over this many dims and symbols. As in MLIR, an empty list becomes `0 == 0`.
    ///
    /// # Panics
    /// If a constraint uses a dim or symbol beyond those.
    pub fn new(
        dims: usize,
        symbols: usize,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> Self {
        let mut constraints: Vec<_> = constraints.into_iter().collect();
        constraints.iter().for_each(|each| assert_declared(&each.expr, dims, symbols));
        if constraints.is_empty() {
            constraints.push(Constraint::zero(0.into()));
        }
        Self { dims, symbols, constraints: constraints.into() }
    }

    /// The number of dims.
    pub fn dims(&self) -> usize {
        self.dims
    }

    /// The number of symbols.
    pub fn symbols(&self) -> usize {
        self.symbols
    }

    /// The number of operands that it takes: the dims, then the symbols.
    pub fn inputs(&self) -> usize {
        self.dims + self.symbols
    }

    /// Its constraints; at least one.
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }
}
