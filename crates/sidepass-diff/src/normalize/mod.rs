//! The normal form: one text for all spellings of a program.
//!
//! Three hashes of an op do three jobs. Its *content* is what it says itself. Its *context* looks
//! three operands deep and ignores the opcodes on the way; it gives names and most of the order,
//! so an edit changes both only nearby. Its *identity* covers all that it uses and all that uses
//! it, and breaks the ties that its near neighbours leave.
//!
//! Nothing here recurses along operands, only into regions.

mod aliases;
mod bare_ops;
mod blocks;
mod content;
pub(crate) mod graph;
mod hidden;
mod identity;
pub(crate) mod llvm;
mod names;
mod nearby;
mod schedule;

use graph::Graph;
use sidepass_ir::Module;

use crate::OpTable;

/// Which steps [`normalize`] takes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NormalizeOptions {
    /// Put blocks and pure ops in a canonical order.
    pub reorder: bool,
    /// Sort the operands of commutative ops.
    pub sort_operands: bool,
    /// Name values, blocks and aliases from hashes.
    pub rename: bool,
    /// When renaming, leave the names that are not just numbered.
    pub keep_names: bool,
    /// What is known about other dialects.
    pub table: OpTable,
}

impl Default for NormalizeOptions {
    fn default() -> Self {
        let table = OpTable::default();
        Self { reorder: true, sort_operands: true, rename: true, keep_names: false, table }
    }
}

/// Brings a module into its normal form, which means the same.
pub fn normalize(module: &mut Module, options: &NormalizeOptions) {
    let graph = match options.reorder {
        true => reorder(module, &options.table),
        false => Graph::new(module, &options.table),
    };
    if options.reorder {
        bare_ops::close(module, &graph);
    }
    if options.sort_operands {
        schedule::sort_operands(module, &graph);
    }
    if options.rename {
        names::rename(module, &graph, options.keep_names);
    }
    let is_llvm = sidepass_llvm::is_llvm(module);
    if is_llvm {
        sidepass_llvm::renumber(module);
    }
    if options.rename && is_llvm {
        llvm::number_definitions(module);
    } else if options.rename && !options.keep_names {
        aliases::rename(module);
    }
}

/// Puts blocks and ops in the canonical order.
pub(crate) fn reorder(module: &mut Module, table: &OpTable) -> Graph {
    blocks::sort(module);
    let mut graph = Graph::new(module, table);
    identity::compute(module, &mut graph);
    schedule::reorder(module, &mut graph);
    graph
}
