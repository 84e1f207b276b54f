//! PyPTO's JSON dumps.

pub(crate) mod form;
mod outline;
pub(crate) mod read;
pub(crate) mod schema;
mod tile_shape;
pub(crate) mod write;
