//! MLIR's core dialects, with their custom syntax, effects and verifiers.
//!
//! ```
//! let source = "func.func @f(%a: i8) { %b = arith.addi %a, %a : i8  return }";
//! let module = sidepass_mlir::parse(source, "f.mlir")?;
//! sidepass_mlir::verify(&module)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dialects;
mod symbols;

use sidepass_ir::text::{self, ParseError};
use sidepass_ir::{Module, Violation};
pub use symbols::symbol_name;

/// An empty module that knows every dialect that sidepass reads natively.
pub fn new_module() -> Module {
    let mut module = Module::new();
    dialects::register(&mut module);
    module
}

/// Reads MLIR text, with the custom syntax of the native dialects.
pub fn parse(source: &str, file: &str) -> Result<Module, ParseError> {
    text::parse_into(new_module(), source, file, 1)
}

/// Checks all that [`sidepass_ir::verify`] does, and the uses of symbols.
pub fn verify(module: &Module) -> Result<(), Violation> {
    sidepass_ir::verify(module, module.root())?;
    symbols::verify(module)
}
