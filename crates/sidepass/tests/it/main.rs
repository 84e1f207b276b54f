//! Tests of the `sidepass` command. They are modules of one binary, since linking many is slow.

mod affine;
mod built_in_passes;
mod checked_builds;
mod driver;
mod examples;
mod layout;
mod llvm_ir;
mod logs;
mod loop_profile;
mod mlir;
mod programs;
mod pypto;
mod sdk;
mod support;
mod view;
