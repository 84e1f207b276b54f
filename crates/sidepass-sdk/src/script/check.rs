//! The rules of editing: what the verifier cannot see, because it depends on what was there before.

use sidepass_ir::host::Opcode;
use sidepass_ir::{Block, Op, Value, Violation, verify};

use crate::function::views::Kill;
use crate::function::{Function, Moved};

/// How deep the arithmetic may be that gives a constant.
const MOST_FOLDED: u32 = 8;

/// Finishes an edited function and checks it. Returns the blocks that were deleted as unreachable.
pub(crate) fn check(func: &mut Function) -> Result<Vec<Block>, Violation> {
    if let Some(refusal) = func.journal.refusal.take() {
        return Err(refusal);
    }
    // A compiler cannot point one of these at another object, and can always do without it.
    for kill in func.find::<Kill>() {
        if func.changed_operands(kill.op()).next().is_some() {
            func.erase(kill);
        }
    }
    let dead_blocks = func.prune();
    let orphans = std::mem::take(&mut func.journal.orphans);
    func.remove_unused_parts(orphans);
    verify(func, func.op())?;
    for op in func.all_ops() {
        check_op(func, op).map_err(|rule| Violation::new(func, op, rule))?;
    }
    if let Some(block) = func.journal.unwind_block {
        check_unwind_block(func, block)?;
    }
    Ok(dead_blocks)
}

fn check_op(func: &Function, op: Op) -> Result<(), &'static str> {
    if func.journal.is_new(op) && !func.journal.copied_from.contains_key(&op) {
        return func.operands(op).iter().try_for_each(|&value| check_new_use(func, op, value));
    }
    for (index, value) in func.changed_operands(op) {
        if func.is_fixed(op, index, func.original_operands(op)[index]) {
            return Err("has an operand that the compiler cannot replace");
        }
        if func.must_be_constant(op, index) && !func.may_fold(value, MOST_FOLDED) {
            return Err("has an operand that must stay a constant");
        }
        check_new_use(func, op, value)?;
    }
    for (index, args) in func.changed_edges(op) {
        func.check_edge_change(op, index, args)?;
        let old_args = func.original_edge(op, index).map_or(args, |edge| &edge.1);
        let mut new_args = args.iter().filter(|arg| !old_args.contains(arg));
        new_args.try_for_each(|&arg| check_new_use(func, op, arg))?;
    }
    Ok(())
}

fn check_new_use(func: &Function, user: Op, value: Value) -> Result<(), &'static str> {
    if func.is_built_in(value) {
        return Err("uses an operand that only the compiler's own statement can use");
    }
    if !func.is_pinned(value) || func.journal.forwarders.contains(&user) {
        return Ok(());
    }
    let journal = &func.journal;
    let used_it_here = |op| {
        let in_place = !journal.is_new(op) && journal.moved.get(&op) != Some(&Moved::Alone);
        let is_it = |&operand: &Value| {
            let part = func.implicit_part(operand);
            operand == value || part.is_some_and(|part| func.operands(part).contains(&value))
        };
        let unchanged = !journal.originals.contains_key(&op) && func.operands(op).iter().any(is_it);
        in_place && (unchanged || func.original_operands(op).contains(&value))
    };
    if std::iter::successors(Some(user), |&op| func.next_op(op)).any(used_it_here) {
        return Ok(());
    }
    Err("extends the life of a value that crosses an abnormal edge")
}

/// The verifier skips dominance here, as no edge in the IR leads to this block.
fn check_unwind_block(func: &Function, block: Block) -> Result<(), Violation> {
    for op in func.ops(block) {
        let is_available = |&value: &Value| match func.defining_op(value) {
            Some(def) => {
                func.is_before(def, op) || (func.is_implicit(def) && func.operands(def).is_empty())
            }
            None => func.params().contains(&value),
        };
        let branches = func.opcode(op).is_terminator() && func.opcode(op) != Opcode::Resume;
        if branches || !func.journal.is_new(op) || !func.operands(op).iter().all(is_available) {
            let rule = "runs on unwinding, where only new code without branches can go, \
                        and it can use only constants, addresses, parameters and its own values";
            return Err(Violation::new(func, op, rule));
        }
    }
    match func.incoming(block).first() {
        Some(edge) => Err(Violation::new(
            func,
            func.terminator(edge.from).unwrap_or(func.op()),
            "branches to the block for unwinding",
        )),
        None => Ok(()),
    }
}
