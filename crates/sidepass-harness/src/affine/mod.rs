//! Generators and oracles for affine sets and loop nests.

mod formula;
pub mod isl;
mod nest;
pub mod passes;
