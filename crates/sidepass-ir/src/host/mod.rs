//! The `host` dialect: one form for a function of GCC or of LLVM.
//!
//! `docs/host-dialect.md` states what each op means. Every [`Module`] knows this dialect.

mod detail;
mod flags;
mod opcode;
mod parts;
mod table;
mod type_rules;
mod verify;

use std::ops::Range;

pub use detail::{Case, Detail};
pub use parts::{Assembly, Memory};
pub use table::*;

use crate::{Effects, Module, Op, OpInfo};

/// Interns the dialect's names before any other, so that their ids are fixed.
pub(crate) fn register(module: &mut Module) {
    for opcode in Opcode::ALL {
        let info = OpInfo::new(opcode.traits()).effects(effects).verify(verify::verify_op);
        assert_eq!(module.describe_op(opcode.as_str(), info), opcode.name());
    }
    for (flag, _) in Flags::all().iter_names() {
        module.intern(&flag.to_lowercase());
    }
}

fn effects(module: &Module, op: Op) -> Effects {
    let flags = Flags::of(module, op);
    let mut effects = flags.effects();
    if flags.intersects(Flags::VOLATILE | Flags::ATOMIC) {
        effects |= Effects::READS | Effects::WRITES;
    }
    let Some(opcode) = Opcode::of(module, op) else { return effects };
    if opcode.is_division() && may_divide_badly(module, op, opcode) {
        effects |= Effects::MAY_TRAP;
    }
    effects | opcode.effects()
}

/// Dividing by zero traps, and so does dividing the least signed number by -1.
fn may_divide_badly(module: &Module, op: Op, opcode: Opcode) -> bool {
    let divisor = module.operands(op).get(1).and_then(|&value| constant(module, value));
    let is_signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
    divisor.is_none_or(|divisor| divisor == 0 || (is_signed && divisor == -1))
}

/// The value of an integer or pointer constant, sign-extended from its width.
pub fn constant(module: &Module, value: crate::Value) -> Option<i128> {
    let op = module.defining_op(value).filter(|&op| module.op_name(op) == Opcode::Const.name())?;
    module.as_int(module.attr(op, "value")?)
}

/// For each successor of a terminator, which of its operands become that block's arguments.
///
/// They follow the terminator's own operand, if it has one, in the order of the successors.
pub fn successor_operands(module: &Module, op: Op) -> impl Iterator<Item = Range<usize>> + '_ {
    let mut next =
        usize::from(matches!(Opcode::of(module, op), Some(Opcode::CondBr | Opcode::Switch)));
    module.successors(op).iter().map(move |&block| {
        let start = next;
        next += module.block_args(block).len();
        start..next
    })
}
