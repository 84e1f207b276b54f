//! The three passes.

mod facts;
mod link_guard;
mod reorder;
mod summary;

pub use facts::StructFacts;
pub use reorder::StructReorder;
pub use summary::StructSummary;
