//! The built-in passes for PyPTO's graphs.

mod cse;
mod dce;
mod latency;
mod outside;

pub use cse::TileCse;
pub use dce::TileDce;
pub use latency::TileLatency;

use sidepass_ir::Module;
use sidepass_sdk::{Context, Opt, Remark, Result};

use crate::dialect::{Function, Operation, Program};

const MAX_OPS: Opt<i64> =
    Opt::integer("max-ops", 1_000_000, "The most ops that a function may have");

fn all_functions(m: &Module) -> Result<Vec<Function>> {
    Ok(Program::of(m).ok_or("it runs on PyPTO's graphs, and this file holds none")?.functions(m))
}

/// The functions that are within the budget. Each of the others gets a remark.
fn functions(m: &Module, cx: &mut Context) -> Result<Vec<Function>> {
    let limit = cx.option(&MAX_OPS);
    let is_within = |function: &Function| function.operations(m).len() as i64 <= limit;
    let (within, over): (Vec<_>, Vec<_>) = all_functions(m)?.into_iter().partition(is_within);
    for function in over {
        let reason = format!("the function is over its budget, max-ops={limit}");
        cx.missed(function.op(), reason).function = Some(function.name(m).into());
    }
    Ok(within)
}

/// Tells tools which op of which function a remark is about.
fn identify(remark: &mut Remark, m: &Module, function: Function, op: Operation) {
    remark.function = Some(function.name(m).into());
    remark.data("opmagic", op.magic(m)).data("opcode", op.opcode(m));
}

fn name(m: &Module, op: Operation) -> String {
    format!("{} {}", op.opcode(m), op.magic(m))
}
