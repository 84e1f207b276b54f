//! PyPTO's JSON dumps.

mod outline;
pub(crate) mod read;
pub(crate) mod write;
