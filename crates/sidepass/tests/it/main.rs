//! Tests of the `sidepass` command. They are modules of one binary, since linking many is slow.

mod affine;
mod built_in_passes;
mod driver;
mod examples;
mod layout;
mod mlir;
mod programs;
mod pypto;
mod sdk;
mod support;
mod view;
