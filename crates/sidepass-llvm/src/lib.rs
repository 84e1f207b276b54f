//! The text of LLVM IR, read into a [`Module`] so that it can be compared, normalized and drawn.
//!
//! Each instruction and each line outside of functions is a [verbatim](Module::verbatim) op, named
//! by its opcode. Only its values, labels, metadata and debug info are picked out, and the rest
//! stays tokens. So one reader serves many versions of LLVM, and the pieces that logs hold.
//!
//! | in LLVM | in the module |
//! |---|---|
//! | A function | An op `define` with one region. |
//! | A phi | An op whose successors are the incoming blocks. |
//! | A constant that may change places with another operand | A placeholder, named by its text. |
//! | `#0`, and a `!0` that is not `distinct` | Its text, with a [`Definition`](sidepass_ir::text::Definition). |
//! | A `distinct` node, or the label in a `blockaddress` | An [`AttrKind::Distinct`](sidepass_ir::AttrKind), which cuts every cycle. |
//! | Debug info | A location, or an op named [`DEBUG`]. |
//!
//! ```
//! use sidepass_llvm::{Extent, read, write};
//!
//! let module = read("define i8 @f(i8) { add i8 %0,1  ret i8 %2 }", "f.ll", 1, Extent::File)?;
//! let text = write(&module, &Default::default());
//! assert_eq!(text, "define i8 @f(i8 %0) {\n  %2 = add i8 %0, 1\n  ret i8 %2\n}\n");
//! # Ok::<(), sidepass_llvm::ReadError>(())
//! ```

mod function;
mod instruction;
mod lex;
mod meaning;
mod metadata;
mod reader;
mod spell;
mod syntax;
mod write;

use lex::{Kind, Lexer};
pub use meaning::{Meaning, Reach, addressed_block, block_addresses};
pub use reader::{Extent, ReadError, read};
use sidepass_ir::Module;
pub use write::{definitions_in_use, renumber, undefined, write};

/// The name of the ops that are nothing but debug info.
pub const DEBUG: &str = "debug";

/// The name of the ops that stand for what a loop's dump uses and does not show.
pub const OUTSIDE: &str = "outside";

/// Whether a module came from [`read`].
pub fn is_llvm(module: &Module) -> bool {
    module.extras().foreign.is_some()
}

/// Removes the ops that are nothing but debug info.
pub fn erase_debug_ops(module: &mut Module) {
    let Some(debug) = module.find_name(DEBUG) else { return };
    let ops: Vec<_> =
        module.walk(module.root()).filter(|&op| module.op_name(op) == debug).collect();
    ops.into_iter().for_each(|op| module.erase_op(op));
}

/// Whether a text starts as LLVM IR does, and as MLIR does not.
pub fn recognizes(text: &str) -> bool {
    let mut lexer = Lexer::new(text, 1);
    let Ok(Some(first)) = lexer.next() else { return text.trim_start().starts_with(';') };
    match first.kind {
        _ if text.trim_start().starts_with(';') => true,
        // MLIR has `%x = op` and `!x = type`.
        Kind::Local | Kind::Node | Kind::MetadataName => {
            let mut word = || lexer.next().ok().flatten().map_or("", |token| token.text);
            matches!([word(), word(), word()], ["=", "type" | "distinct", _] | ["=", "!", "{"])
        }
        _ => lexer.starts_statement(first),
    }
}
