//! Affine expressions, maps and integer sets, exact reasoning about them, and the `affine.*` ops.

mod dialect;
mod display;
mod expr;
mod map;
mod set;
mod solver;
#[cfg(test)]
mod tests;

pub use dialect::{
    AffineIf, AffineLoop, AffineMapOp, Condition, LoopRange, MapOpKind, ValueMap, is_top_level,
    is_valid_dim, is_valid_symbol, register,
};
pub use expr::{AffineExpr, BinaryOp, ExprKind, Var};
pub use map::AffineMap;
pub use set::{Constraint, IntegerSet};
pub use solver::{Point, Solver, Unknown};
