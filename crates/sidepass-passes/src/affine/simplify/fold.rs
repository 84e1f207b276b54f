//! Decides guards and loops from the facts around them.

use sidepass_sdk::ir::affine::{AffineIf, AffineLoop, Constraint, Unknown, is_valid_symbol};
use sidepass_sdk::prelude::*;

use super::compose::{can_improve, erase_unused_applies};
use crate::affine::facts::Facts;
use crate::affine::notes::Notes;
use crate::affine::rewrite::{poses_as_symbol, replace, replace_with_block, terminator, yielded};
use crate::affine::symbolic::{read_guard, write_condition};

/// The most constraints that are compared with each other, which takes quadratic time. In a longer
/// list each is compared with the facts alone.
pub const MAX_COMPARED: usize = 32;

enum Verdict {
    Never,
    Always,
    /// The constraints that decide it.
    Varies(Vec<Constraint>),
}

fn judge(facts: &Facts, mut constraints: Vec<Constraint>) -> Result<Verdict, Unknown> {
    if facts.refutes(&constraints)? {
        return Ok(Verdict::Never);
    }
    for position in (0..constraints.len()).rev() {
        let constraint = constraints.remove(position);
        let others = if constraints.len() < MAX_COMPARED { constraints.as_slice() } else { &[] };
        if !facts.implies(others, &constraint)? {
            constraints.insert(position, constraint);
        }
    }
    Ok(if constraints.is_empty() { Verdict::Always } else { Verdict::Varies(constraints) })
}

pub fn guard(module: &mut Module, guard: AffineIf, notes: &mut Notes) {
    let (op, operands) = (guard.op(), module.operands(guard.op()).to_vec());
    match judge(&Facts::at(module, op), read_guard(module, guard)) {
        Ok(Verdict::Never) => keep_only(module, op, guard.else_block(module), "false", notes),
        Ok(Verdict::Always) => keep_only(module, op, Some(guard.then_block(module)), "true", notes),
        Ok(Verdict::Varies(needed)) => prune(module, guard, &needed, notes),
        Err(unknown) => notes.missed(module, op, format!("the answer is unknown: {unknown}")),
    }
    erase_unused_applies(module, operands);
}

fn keep_only(module: &mut Module, op: Op, taken: Option<Block>, truth: &str, notes: &mut Notes) {
    let yields_symbols = |block| {
        let is_symbol = |&value: &Value| {
            module.type_of(value) != Type::INDEX
                || is_valid_symbol(module, value, terminator(module, block))
        };
        yielded(module, block).iter().all(is_symbol)
    };
    if !taken.is_none_or(yields_symbols) && poses_as_symbol(module, op) {
        let reason = format!("the condition is always {truth}, but a result serves as a symbol");
        return notes.missed(module, op, reason);
    }
    notes.applied(module, op, format!("the condition is always {truth}"));
    match taken {
        Some(block) => replace_with_block(module, op, block),
        None => module.erase_op(op),
    }
}

fn prune(module: &mut Module, guard: AffineIf, needed: &[Constraint], notes: &mut Notes) {
    let old = guard.condition(module);
    let count = old.set.constraints().len();
    let message = match count - needed.len() {
        0 if !can_improve(module, &old.operands) => return,
        0 => "composed the definitions of its operands into the set".into(),
        dropped => format!("dropped {dropped} of {count} constraints as redundant"),
    };
    if let Some(condition) = write_condition(module, needed) {
        notes.applied(module, guard.op(), message);
        guard.set_condition(module, condition);
    }
}

/// Erases a loop whose body never runs.
pub fn idle_loop(module: &mut Module, idle: AffineLoop, notes: &mut Notes) {
    let (op, inits) = (idle.op(), idle.inits(module).to_vec());
    if inits.len() == module.results(op).len()
        && Facts::at(module, op).inside(idle).refutes(&[]) == Ok(true)
    {
        notes.applied(module, op, "the loop never runs");
        let operands = module.operands(op).to_vec();
        replace(module, op, &inits);
        erase_unused_applies(module, operands);
    }
}

/// Bypasses the results that both regions of a guard agree on, or that a loop only passes along.
pub fn fixed_results(module: &mut Module, op: Op, notes: &mut Notes) {
    let known: Vec<Option<Value>> = if let Some(guard) = AffineIf::from_op(module, op) {
        let otherwise = guard.else_block(module).map_or(&[][..], |block| yielded(module, block));
        let pairs = yielded(module, guard.then_block(module)).iter().zip(otherwise);
        pairs.map(|(then, otherwise)| (then == otherwise).then_some(*then)).collect()
    } else if let Some(each) = AffineLoop::from_op(module, op).filter(|each| !each.is_parallel()) {
        let body = each.body(module);
        let pairs = module.block_args(body)[1..].iter().zip(yielded(module, body));
        pairs.zip(each.inits(module)).map(|((a, b), init)| (a == b).then_some(*init)).collect()
    } else {
        return;
    };
    for (result, value) in module.results(op).zip(known) {
        if let Some(value) = value
            && module.uses(result).next().is_some()
            && (is_valid_symbol(module, value, op) || !poses_as_symbol(module, op))
        {
            notes.applied(module, op, "a result is always the same value");
            module.replace_uses(result, value);
        }
    }
}
