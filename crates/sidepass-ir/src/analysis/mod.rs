//! Analyses of one region's control flow. Each is stale after any edit to a block or an edge.

mod cfg;
mod dominators;
mod loop_nest;
mod loops;

pub use cfg::{Cfg, Edge};
pub use dominators::Dominators;
#[doc(hidden)]
pub use loop_nest::LoopNest;
pub use loops::{Loop, LoopTree};
