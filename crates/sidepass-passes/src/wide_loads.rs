//! What the passes share that read more than the program does.

use sidepass_sdk::loops::{Run, Term};
use sidepass_sdk::prelude::*;

/// Each widened loop costs the compiler some tens of milliseconds, and more in a larger function.
pub const MOST_LOOPS: usize = 8;

pub const OVER_BUDGET: Decline = Decline("the function has used up its budget of loops");

/// The size of the aligned blocks that can be read whole wherever one byte can.
pub fn page_bytes(func: &Function) -> Result<u32, Decline> {
    if func.flags(func.op()).contains(Flags::SANITIZED) {
        return Err(Decline("a sanitizer or memory tagging would take the wide loads for errors"));
    }
    match func.target().page_bytes {
        Some(4096..) => Ok(4096),
        _ => Err(Decline("the target's page size is not known")),
    }
}

/// The bytes of a stream that a run can cover, or a page if that is less.
pub fn bytes_of(run: &Run, page_bytes: u32) -> Option<Term> {
    let count = run.count.as_ref()?;
    Some(match run.stride.abs() {
        1 => count.clone(),
        stride => count.binary_const(Opcode::UMin, page_bytes).binary_const(Opcode::Mul, stride),
    })
}

/// Ends a block with a branch, and gives the new block in which the condition holds.
pub fn leave_unless(
    func: &mut Function,
    block: Block,
    condition: Value,
    odds: Flags,
    to: Block,
    args: &[Value],
) -> Block {
    let next = func.create_block(&[]);
    let mut at = func.at_end(block);
    let branch = at.cond_br(condition, (next, &[]), (to, args));
    at.mark(branch, odds);
    next
}
