//! The four passes.

mod facts;
pub mod link_guard;
mod profile;
mod reorder;
mod summary;

pub use facts::StructFacts;
pub use profile::StructProfile;
pub use reorder::StructReorder;
pub use summary::StructSummary;
