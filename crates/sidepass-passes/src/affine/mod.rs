//! The passes on MLIR's affine dialect.
//!
//! They reason about expressions whose variables are SSA values (`symbolic`), under what the
//! enclosing loops and guards guarantee (`facts`). They write an expression only where it
//! cannot overflow (`overflow`).

mod budget;
mod facts;
mod lower;
mod notes;
mod overflow;
mod rewrite;
mod simplify;
mod split;
mod sum;
mod symbolic;

pub use lower::LowerAffine;
pub use simplify::AffineSimplify;
pub use split::AffineSplit;
