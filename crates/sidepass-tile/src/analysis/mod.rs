//! Questions about a graph that change nothing.

pub(crate) mod costs;
pub(crate) mod dependences;
pub(crate) mod memory;
pub(crate) mod profile;
