//! Analyses of one region's control flow. Each is stale after any edit to a block or an edge.

mod cfg;
mod dominators;
mod loops;

pub use cfg::{Cfg, Edge};
pub use dominators::Dominators;
pub use loops::{Loop, LoopTree};
