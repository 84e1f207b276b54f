//! The rules of each `host` op: its types, its detail and its place.

use sidepass_wire::Class;

use super::type_rules::{Signature, function_type};
use super::{Detail, Flags, Memory, MemoryOrder, Opcode, successor_operands};
use crate::text::type_to_string;
use crate::{Module, Op, Type};

pub(super) fn verify_op(module: &Module, op: Op) -> Result<(), String> {
    let Some(opcode) = Opcode::of(module, op) else { return Ok(()) };
    if module.regions(op).len() != usize::from(opcode == Opcode::Func) {
        return Err("has the wrong number of regions".into());
    }
    if opcode == Opcode::Func {
        return verify_function(module, op);
    }
    let function = module.parent_op(op).filter(|&f| Opcode::of(module, f) == Some(Opcode::Func));
    let function = function.ok_or("must be directly inside a 'host.func'")?;
    let own_operands = verify_edges(module, op, opcode)?;
    let operands: Vec<Type> =
        module.operands(op)[..own_operands].iter().map(|&value| module.type_of(value)).collect();
    let results: Vec<Type> = module.results(op).map(|value| module.type_of(value)).collect();
    let rule = opcode.row().rule;
    if !(Signature { module, function, operands: &operands, results: &results }).obeys(&rule) {
        let list = |types: &[Type]| {
            types.iter().map(|&ty| type_to_string(module, ty)).collect::<Vec<_>>().join(", ")
        };
        let (operands, results) = (list(&operands), list(&results));
        return Err(format!("{}, but its type is ({operands}) -> ({results})", rule.words));
    }
    verify_detail(module, op, opcode, &operands)?;
    verify_place(module, op)
}

fn verify_function(module: &Module, op: Op) -> Result<(), String> {
    let region = module.regions(op)[0];
    let entry = *module.blocks(region).first().ok_or("needs an entry block")?;
    let (inputs, _) = function_type(module, op).ok_or("needs a 'function_type'")?;
    if !module.block_args(entry).iter().map(|&arg| module.type_of(arg)).eq(inputs.iter().copied()) {
        return Err("has parameters that differ from its 'function_type'".into());
    }
    let mut ops = module.blocks(region).iter().flat_map(|&block| module.ops(block));
    match ops.find(|&inner| Opcode::of(module, inner).is_none()) {
        Some(other) => Err(format!("cannot hold '{}'", module.str(module.op_name(other)))),
        None => Ok(()),
    }
}

/// Checks the successors and their arguments, and returns how many operands are the op's own.
fn verify_edges(module: &Module, op: Op, opcode: Opcode) -> Result<usize, String> {
    let (successors, operands) = (module.successors(op), module.operands(op));
    let allowed = match opcode.row().class {
        Class::Terminator(least, most) => least..=most,
        _ => 0..=0,
    };
    if !allowed.contains(&successors.len()) {
        return Err(format!("cannot have {} successors", successors.len()));
    }
    let (mut own, mut end) = (operands.len(), operands.len());
    for (&block, range) in successors.iter().zip(successor_operands(module, op)) {
        (own, end) = (own.min(range.start), range.end);
        let passed = operands.get(range).unwrap_or_default().iter();
        let types = module.block_args(block).iter().map(|&arg| module.type_of(arg));
        if !passed.map(|&value| module.type_of(value)).eq(types) {
            let position = module.block_position(block);
            return Err(format!("passes values that do not match the arguments of ^bb{position}"));
        }
    }
    if end == operands.len() { Ok(own) } else { Err("has the wrong number of operands".into()) }
}

fn verify_detail(module: &Module, op: Op, opcode: Opcode, operands: &[Type]) -> Result<(), String> {
    let successors = module.successors(op).len();
    let fault = match (opcode, Detail::of(module, op)) {
        (Opcode::Const, Detail::Bits(_)) | (Opcode::String, Detail::Bytes(_)) => return Ok(()),
        (Opcode::Const | Opcode::String, _) => "needs a 'value'",
        (Opcode::Address, Detail::None) => "needs a 'symbol'",
        (Opcode::Compare | Opcode::FCompare | Opcode::VectorCompare, Detail::None) => {
            "needs a 'predicate'"
        }
        (Opcode::VectorLookup, Detail::Bytes(table)) if table.len() == 16 => return Ok(()),
        (Opcode::VectorLookup, _) => "needs a 'value' of 16 bytes",
        (Opcode::Asm, Detail::Asm(assembly)) => {
            if assembly.constraints.len() == operands.len() + module.results(op).len() {
                return Ok(());
            }
            "needs one of 'constraints' for each result and operand"
        }
        (_, Detail::Memory(memory)) => return verify_memory(opcode, memory),
        (Opcode::Call, Detail::None) if operands.first() != Some(&Type::PTR) => {
            "needs a 'symbol', or a pointer as its first operand"
        }
        (Opcode::Switch, Detail::Cases(cases))
            if cases.iter().all(|c| c.successor < successors) =>
        {
            let mut lows: Vec<i128> = cases.iter().map(|case| case.low).collect();
            lows.sort_unstable();
            if lows.windows(2).all(|pair| pair[0] != pair[1]) {
                return Ok(());
            }
            "has two cases for one value"
        }
        (Opcode::Switch, _) => "needs 'cases' that lead to its successors",
        (Opcode::Dispatch, Detail::Edges(kinds)) if kinds.len() == successors => return Ok(()),
        (Opcode::Dispatch, _) => "needs one of 'edges' for each successor",
        (Opcode::SpeculativeLoad, _) => {
            let base = module.defining_op(module.operands(op)[0]);
            if base.and_then(|base| Opcode::of(module, base)) == Some(Opcode::Hide) {
                return Ok(());
            }
            "needs a pointer that comes straight from 'host.hide'"
        }
        (_, Detail::None | Detail::What(_)) if opcode.row().detail.is_some() => {
            "lacks one of its attributes"
        }
        _ => return Ok(()),
    };
    Err(fault.into())
}

fn verify_memory(opcode: Opcode, memory: Memory) -> Result<(), String> {
    use MemoryOrder::*;
    let is_allowed = match (opcode, memory.order) {
        (Opcode::AtomicUpdate, _) if memory.update.is_none() => false,
        (Opcode::AtomicUpdate | Opcode::CompareExchange | Opcode::Fence, None) => false,
        (Opcode::Load, Some(Release | AcquireRelease)) => false,
        (Opcode::Store, Some(Acquire | AcquireRelease)) => false,
        (Opcode::Fence, Some(Relaxed)) => false,
        _ => true,
    };
    if is_allowed { Ok(()) } else { Err("lacks an 'update' or an 'order' that C allows it".into()) }
}

fn verify_place(module: &Module, op: Op) -> Result<(), String> {
    let flags = Flags::of(module, op);
    if flags.contains(Flags::ENDS_BLOCK)
        && module.next_op(op).is_some_and(|next| module.next_op(next).is_some())
    {
        return Err("ends its block, so only the terminator may follow it".into());
    }
    let next = module.next_op(op).and_then(|next| Opcode::of(module, next));
    if flags.contains(Flags::MUST_TAIL) && next != Some(Opcode::Return) {
        return Err("must stay a tail call, so only a return may follow it".into());
    }
    let mut earlier = std::iter::successors(module.prev_op(op), |&prev| module.prev_op(prev));
    if flags.contains(Flags::STARTS_BLOCK)
        && earlier.any(|prev| !Flags::of(module, prev).contains(Flags::IMPLICIT))
    {
        return Err("starts its block, so nothing may go before it".into());
    }
    Ok(())
}
