//! Is a register worth spending? A hoisted value lives through its whole loop. Where registers are
//! short it is kept on the stack, and loading it costs more than a cheap op does.
//!
//! Only integers and pointers are counted: those that the loop carries, and those that it reads
//! from outside. In `s += (int)c + i`, hoisting the cast is free if nothing else reads `c`.

use std::collections::{HashMap, HashSet};

use sidepass_sdk::prelude::*;

use super::Missed;
use super::early::inputs;

/// What x86-64 has left after the stack pointer and a few for the work itself.
const REGISTERS: usize = 11;

/// Those of the invariants that are worth their registers, in the same order.
pub fn affordable(
    func: &Function,
    inside: &Loop,
    invariants: Vec<Op>,
    missed: &mut Missed,
) -> Vec<Op> {
    // How often the ops that stay in the loop read each value.
    let mut reads: HashMap<Value, usize> = HashMap::new();
    for op in func.ops_in(inside.blocks()).filter(|&op| !func.is_implicit(op)) {
        in_registers(func, op).for_each(|value| *reads.entry(value).or_default() += 1);
    }
    let carried = func.block_args(inside.header()).iter().filter(|&&it| needs_register(func, it));
    let mut live =
        carried.count() + reads.keys().filter(|&&it| !func.is_defined_in(it, inside)).count();

    let mut staying = HashSet::new();
    let mut is_affordable = |&op: &Op| {
        if inputs(func, op).iter().any(|input| staying.contains(input)) {
            staying.extend(func.results(op));
            return false;
        }
        let own: Vec<Value> = in_registers(func, op).collect();
        let is_last_reader =
            |value: &&Value| reads[*value] == own.iter().filter(|it| it == value).count();
        let freed = own.iter().filter(is_last_reader).collect::<HashSet<_>>().len();
        let taken = func.results(op).filter(|&it| needs_register(func, it)).count();
        if is_cheap(func, op) && taken > freed && live >= REGISTERS {
            if !func.opcode(op).is_free() {
                missed.insert(op, "it is cheap, and the loop has no register to spare".into());
            }
            staying.extend(func.results(op));
            return false;
        }
        live = (live + taken).saturating_sub(freed);
        own.iter().for_each(|value| *reads.entry(*value).or_default() -= 1);
        true
    };
    invariants.into_iter().filter(|op| is_affordable(op)).collect()
}

fn in_registers<'f>(func: &'f Function, op: Op) -> impl Iterator<Item = Value> + 'f {
    inputs(func, op).into_iter().filter(|&value| needs_register(func, value))
}

fn needs_register(func: &Function, value: Value) -> bool {
    let ty = func.type_of(value);
    (ty == Type::PTR || ty.bits().is_some())
        && !func.defining_op(value).is_some_and(|op| func.is_implicit(op))
}

/// Whether it takes no longer than a load from the stack.
fn is_cheap(func: &Function, op: Op) -> bool {
    let opcode = func.opcode(op);
    !(opcode.is_division() || opcode.uses_float_state() || opcode == Opcode::Mul)
}
