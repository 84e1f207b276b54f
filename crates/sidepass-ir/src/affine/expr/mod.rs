//! Affine expressions: immutable trees that are cheap to clone.
//!
//! The operators simplify as MLIR's do, so equal text gives equal trees in both. Where MLIR
//! would let a constant wrap, the tree is kept as written and is no longer affine.

pub(super) mod fold;

use std::ops::{Add, Mul, Neg, Rem, Sub};
use std::sync::Arc;

/// An input of a map or set, by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Var {
    /// `d0`: it may vary inside an affine scope.
    Dim(usize),
    /// `s0`: it is fixed inside an affine scope.
    Symbol(usize),
}

/// An operator of affine expressions. `a - b` is `a + b * -1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `+`.
    Add,
    /// `*`.
    Mul,
    /// `floordiv`: the quotient, rounded down.
    FloorDiv,
    /// `ceildiv`: the quotient, rounded up.
    CeilDiv,
    /// `mod`: the remainder of `floordiv`.
    Mod,
}

/// The top of an [`AffineExpr`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    /// A number, never `i64::MIN`.
    Constant(i64),
    /// A dim or a symbol.
    Var(Var),
    /// An operator and its two sides.
    Binary(BinaryOp, AffineExpr, AffineExpr),
}

/// An expression over dims and symbols. Build one with `+`, `-`, `*`, `%`,
/// [`floor_div`](Self::floor_div) and [`ceil_div`](Self::ceil_div).
///
/// ```
/// # use sidepass_ir::affine::AffineExpr;
/// let expr = (AffineExpr::dim(0) * 8 + AffineExpr::symbol(0)).floor_div(4) - 1;
/// assert_eq!(expr.to_string(), "d0 * 2 + s0 floordiv 4 - 1");
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AffineExpr(Arc<Node>);

/// All but `kind` are cached, so that building a tree takes linear time.
#[derive(PartialEq, Eq, Hash)]
struct Node {
    kind: ExprKind,
    has_dims: bool,
    is_affine: bool,
    depth: usize,
    known_divisor: i64,
}

impl AffineExpr {
    /// The deepest tree that is read from text. Each term of a sum adds one level.
    pub const MAX_DEPTH: usize = 1000;

    /// A number. MLIR has no text for `i64::MIN`, so that one becomes an overflowing sum.
    pub fn constant(value: i64) -> Self {
        match value.checked_abs() {
            Some(known_divisor) => Self::leaf(ExprKind::Constant(value), known_divisor),
            None => Self::constant(value + 1) - 1,
        }
    }

    /// The dim at a position.
    pub fn dim(position: usize) -> Self {
        Var::Dim(position).into()
    }

    /// The symbol at a position.
    pub fn symbol(position: usize) -> Self {
        Var::Symbol(position).into()
    }

    /// `lhs op rhs`, simplified.
    pub fn binary(op: BinaryOp, lhs: Self, rhs: Self) -> Self {
        fold::binary(op, lhs, rhs)
    }

    /// The quotient, rounded down.
    pub fn floor_div(self, divisor: impl Into<Self>) -> Self {
        Self::binary(BinaryOp::FloorDiv, self, divisor.into())
    }

    /// The quotient, rounded up.
    pub fn ceil_div(self, divisor: impl Into<Self>) -> Self {
        Self::binary(BinaryOp::CeilDiv, self, divisor.into())
    }

    /// The top of the tree.
    pub fn kind(&self) -> &ExprKind {
        &self.0.kind
    }

    /// The value, if this is a number.
    pub fn as_constant(&self) -> Option<i64> {
        match self.kind() {
            ExprKind::Constant(value) => Some(*value),
            _ => None,
        }
    }

    /// Whether a dim occurs in it. Text may not multiply two such expressions, or divide by one.
    pub fn has_dims(&self) -> bool {
        self.0.has_dims
    }

    /// Whether every factor is a number, every divisor a positive number, and no arithmetic
    /// on constants overflowed. Questions about any other expression are answered "unknown".
    pub fn is_affine(&self) -> bool {
        self.0.is_affine
    }

    /// The height of the tree; 1 for a number, a dim or a symbol.
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    /// The dims and symbols in it, from left to right, with repeats.
    pub fn vars(&self) -> impl Iterator<Item = Var> + '_ {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()?.kind() {
                    ExprKind::Constant(_) => {}
                    ExprKind::Var(var) => return Some(*var),
                    ExprKind::Binary(_, lhs, rhs) => pending.extend([rhs, lhs]),
                }
            }
        })
    }

    /// A copy with each dim and symbol replaced.
    pub fn substitute(&self, replace: &mut impl FnMut(Var) -> Self) -> Self {
        match self.kind() {
            ExprKind::Constant(_) => self.clone(),
            ExprKind::Var(var) => replace(*var),
            ExprKind::Binary(op, lhs, rhs) => {
                Self::binary(*op, lhs.substitute(replace), rhs.substitute(replace))
            }
        }
    }

    /// The value at a point. `None` if a step overflows, a divisor is not positive, or the
    /// point lacks a dim or symbol.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self.kind() {
            ExprKind::Constant(value) => Some(*value),
            ExprKind::Var(Var::Dim(position)) => dims.get(*position).copied(),
            ExprKind::Var(Var::Symbol(position)) => symbols.get(*position).copied(),
            ExprKind::Binary(op, lhs, rhs) => {
                let (lhs, rhs) = (lhs.evaluate(dims, symbols)?, rhs.evaluate(dims, symbols)?);
                op.apply(lhs, rhs).filter(|_| !op.divides() || rhs > 0)
            }
        }
    }

    /// A number that divides every value of the expression; 0 only for zero.
    pub(super) fn known_divisor(&self) -> i64 {
        self.0.known_divisor
    }

    fn leaf(kind: ExprKind, known_divisor: i64) -> Self {
        let has_dims = matches!(kind, ExprKind::Var(Var::Dim(_)));
        Self(Arc::new(Node { kind, has_dims, is_affine: true, depth: 1, known_divisor }))
    }

    /// `lhs op rhs` as it stands. `overflowed` says that this is why it was not simplified.
    fn unfolded(op: BinaryOp, lhs: Self, rhs: Self, overflowed: bool) -> Self {
        let is_linear = match op {
            BinaryOp::Add => true,
            BinaryOp::Mul => rhs.as_constant().is_some(),
            _ => rhs.as_constant().is_some_and(|divisor| divisor > 0),
        };
        Self(Arc::new(Node {
            has_dims: lhs.has_dims() || rhs.has_dims(),
            is_affine: is_linear && !overflowed && lhs.is_affine() && rhs.is_affine(),
            depth: lhs.depth().max(rhs.depth()) + 1,
            known_divisor: fold::known_divisor(op, &lhs, &rhs),
            kind: ExprKind::Binary(op, lhs, rhs),
        }))
    }
}

impl BinaryOp {
    fn divides(self) -> bool {
        !matches!(self, Self::Add | Self::Mul)
    }

    /// The result for two numbers, unless it overflows or is undefined.
    pub(super) fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            Self::FloorDiv | Self::CeilDiv => {
                let below =
                    lhs.checked_div(rhs)? - i64::from((lhs % rhs).signum() == -rhs.signum());
                Some(below + i64::from(self == Self::CeilDiv && lhs % rhs != 0))
            }
        }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}

impl From<Var> for AffineExpr {
    fn from(var: Var) -> Self {
        Self::leaf(ExprKind::Var(var), 1)
    }
}

impl<Rhs: Into<Self>> Add<Rhs> for AffineExpr {
    type Output = Self;
    fn add(self, rhs: Rhs) -> Self {
        Self::binary(BinaryOp::Add, self, rhs.into())
    }
}

impl<Rhs: Into<Self>> Sub<Rhs> for AffineExpr {
    type Output = Self;
    fn sub(self, rhs: Rhs) -> Self {
        Self::binary(BinaryOp::Add, self, -rhs.into())
    }
}

impl<Rhs: Into<Self>> Mul<Rhs> for AffineExpr {
    type Output = Self;
    fn mul(self, rhs: Rhs) -> Self {
        Self::binary(BinaryOp::Mul, self, rhs.into())
    }
}

/// `mod`, whose result is never negative.
impl<Rhs: Into<Self>> Rem<Rhs> for AffineExpr {
    type Output = Self;
    fn rem(self, rhs: Rhs) -> Self {
        Self::binary(BinaryOp::Mod, self, rhs.into())
    }
}

impl Neg for AffineExpr {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1
    }
}
