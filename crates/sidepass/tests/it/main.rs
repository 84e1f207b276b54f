//! Tests of the `sidepass` command. They are modules of one binary, since linking many is slow.

mod affine;
mod pypto;
mod support;
mod view;
