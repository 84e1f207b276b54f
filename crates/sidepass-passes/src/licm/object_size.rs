//! Keeps `_FORTIFY_SOURCE` working.
//!
//! A hoisted address no longer promises to stay in its object, so the compiler may lose the size of
//! that object, and silently drop the checks of a `memcpy` that is handed the address.

use sidepass_sdk::prelude::*;

use super::early::inputs;

/// An address from which more than this are derived is taken to be passed on.
const MOST_DERIVED: usize = 32;

/// Declines an op that computes an address which may reach a call.
pub fn check(func: &Function, op: Op) -> Result<(), Decline> {
    let parts = inputs(func, op).into_iter().filter_map(|input| func.defining_op(input));
    let mut ops = parts.filter(|&part| func.is_implicit(part)).chain([op]);
    let address = func.result(op).filter(|&result| func.type_of(result) == Type::PTR);
    match address {
        Some(address)
            if ops.any(|op| func.opcode(op) == Opcode::Offset) && is_passed_on(func, address) =>
        {
            Err(Decline("the address is passed on, where the size of its object may be checked"))
        }
        _ => Ok(()),
    }
}

fn is_passed_on(func: &Function, address: Value) -> bool {
    let mut pending = vec![address];
    for _ in 0..MOST_DERIVED {
        let Some(address) = pending.pop() else { return false };
        for each in func.uses(address) {
            match func.opcode(each.op) {
                Opcode::Offset | Opcode::Copy | Opcode::Select => {
                    pending.extend(func.result(each.op))
                }
                Opcode::Load | Opcode::Compare | Opcode::PtrToInt => {}
                Opcode::Store if each.index == 0 => {}
                _ => return true,
            }
        }
    }
    !pending.is_empty()
}
