//! The built-in passes for PyPTO's graphs.

mod cse;
mod dce;
mod latency;
mod outside;

pub use cse::TileCse;
pub use dce::TileDce;
pub use latency::TileLatency;

use sidepass_ir::Module;
use sidepass_sdk::{Remark, Result};

use crate::dialect::{Function, Operation, Program};

fn functions(m: &Module) -> Result<Vec<Function>> {
    Ok(Program::of(m).ok_or("it runs on PyPTO's graphs, and this file holds none")?.functions(m))
}

/// Tells tools which op of which function a remark is about.
fn identify(remark: &mut Remark, m: &Module, function: Function, op: Operation) {
    remark.function = Some(function.name(m).into());
    remark.data("opmagic", op.magic(m)).data("opcode", op.opcode(m));
}

fn name(m: &Module, op: Operation) -> String {
    format!("{} {}", op.opcode(m), op.magic(m))
}
