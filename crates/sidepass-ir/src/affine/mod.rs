//! Affine expressions, maps and integer sets.

mod display;
mod expr;
mod fold;
mod map;
mod set;
mod solver;

pub use expr::{AffineExpr, BinaryOp, ExprKind, Var};
pub use map::AffineMap;
pub use set::{Constraint, IntegerSet};
pub use solver::{Point, Solver, Unknown};
