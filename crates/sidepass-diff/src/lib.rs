//! A normal form for MLIR of any dialect and for LLVM IR, and a diff that compares structure and not names.
//!
//! ```
//! use sidepass_diff::{DiffOptions, Program, diff};
//!
//! let program = |body: &str| {
//!     let source = format!("func.func @f(%a: i8, %b: i8) -> i8 {{ {body} : i8 }}");
//!     Program::new(sidepass_mlir::parse(&source, "f.mlir").unwrap(), &DiffOptions::default())
//! };
//! let sum = program("%0 = arith.addi %a, %b : i8  return %0");
//! assert!(diff(&sum, &program("%s = arith.addi %b, %a : i8  return %s")).is_empty());
//! assert!(!diff(&sum, &program("%0 = arith.subi %a, %b : i8  return %0")).is_empty());
//! ```

mod diff;
mod hash;
mod normalize;
mod table;
mod terms;

pub use diff::{
    Ambiguous, Change, ChangeKind, Diff, DiffOptions, Enclosing, History, Line, Origin, Program,
    Section, Tally, diff,
};
pub use normalize::{NormalizeOptions, normalize};
pub use table::{OpTable, TableError};
