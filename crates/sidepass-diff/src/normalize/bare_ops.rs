//! Ends the text of an op that is only a name.
//!
//! Such an op may take an optional operand, as `vector.print` does. MLIR then reads the `%x` of
//! a following `%x = …` as that operand. A location is the one thing that can end any op.

use sidepass_ir::{AttrKind, Location, Module};

use super::graph::Graph;

pub fn close(module: &mut Module, graph: &Graph) {
    for &op in &graph.bare_ops {
        let precedes_results = module.next_op(op).and_then(|next| module.result(next)).is_some();
        if precedes_results && module.location(op).is_none() {
            let unknown = module.intern_attr(AttrKind::Location(Location::Unknown));
            module.set_location(op, Some(unknown));
        }
    }
}
