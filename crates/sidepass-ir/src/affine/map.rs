//! Affine maps: lists of expressions over the same dims and symbols.

use super::expr::{AffineExpr, Var};

/// `(d0, d1)[s0] -> (d0 + s0, d1)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    dims: usize,
    symbols: usize,
    results: Box<[AffineExpr]>,
}

impl AffineMap {
    /// A map from this many dims and symbols.
    ///
    /// # Panics
    /// If a result uses a dim or symbol beyond those.
    pub fn new(dims: usize, symbols: usize, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        let results: Box<[_]> = results.into_iter().collect();
        results.iter().for_each(|result| assert_declared(result, dims, symbols));
        Self { dims, symbols, results }
    }

    /// `(d0, d1, …) -> (d0, d1, …)`.
    pub fn identity(dims: usize) -> Self {
        Self::new(dims, 0, (0..dims).map(AffineExpr::dim))
    }

    /// `() -> (value)`.
    pub fn constant(value: i64) -> Self {
        Self::new(0, 0, [value.into()])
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

    /// Its expressions.
    pub fn results(&self) -> &[AffineExpr] {
        &self.results
    }

    /// Whether the results are the dims, in order. As in MLIR, it may have unused symbols.
    pub fn is_identity(&self) -> bool {
        self.results.iter().cloned().eq((0..self.dims).map(AffineExpr::dim))
    }
}

pub(super) fn assert_declared(expr: &AffineExpr, dims: usize, symbols: usize) {
    for var in expr.vars() {
        let is_declared = match var {
            Var::Dim(position) => position < dims,
            Var::Symbol(position) => position < symbols,
        };
        assert!(is_declared, "{var} is not among {dims} dims and {symbols} symbols");
    }
}
