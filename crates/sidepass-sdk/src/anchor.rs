//! What a remark is about.

use sidepass_ir::Op;
use sidepass_wire::Location;

/// What a remark or a diagnostic is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Anchor {
    /// The current function, or else the unit.
    Here,
    /// An op of the current function or file, even one that has been erased.
    Op(Op),
    /// A place in the source.
    Source(Location),
}

impl From<Op> for Anchor {
    fn from(op: Op) -> Self {
        Anchor::Op(op)
    }
}

impl From<&Location> for Anchor {
    fn from(location: &Location) -> Self {
        Anchor::Source(location.clone())
    }
}
