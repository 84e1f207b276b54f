//! Decides guards and loops from the facts around them.

use std::cell::LazyCell;

use sidepass_sdk::ir::affine::{
    AffineIf, AffineLoop, Condition, Constraint, IntegerSet, Unknown, is_valid_symbol,
};
use sidepass_sdk::prelude::*;

use super::compose::{can_improve, erase_unused_applies};
use crate::affine::budget::Budget;
use crate::affine::facts::Facts;
use crate::affine::notes::Notes;
use crate::affine::overflow::can_compute;
use crate::affine::rewrite::{poses_as_symbol, replace, replace_with_block, terminator, yielded};
use crate::affine::symbolic::{read_guard, write_condition};

/// The most constraints that are compared with each other, which takes quadratic time. In a longer
/// list each is compared with the facts alone.
pub const MAX_COMPARED: usize = 32;

enum Verdict {
    Never,
    Always,
    /// The positions of the constraints that decide it.
    Varies(Vec<usize>),
}

fn judge(facts: &Facts, mut constraints: Vec<Constraint>) -> Result<Verdict, Unknown> {
    if facts.refutes(&constraints)? {
        return Ok(Verdict::Never);
    }
    let mut needed = Vec::new();
    for position in (0..constraints.len()).rev() {
        let constraint = constraints.remove(position);
        let others = if constraints.len() < MAX_COMPARED { constraints.as_slice() } else { &[] };
        if !facts.implies(others, &constraint)? {
            constraints.insert(position, constraint);
            needed.insert(0, position);
        }
    }
    Ok(if needed.is_empty() { Verdict::Always } else { Verdict::Varies(needed) })
}

pub fn guard(module: &mut Module, guard: AffineIf, budget: &Budget, notes: &mut Notes) {
    let (op, operands) = (guard.op(), module.operands(guard.op()).to_vec());
    match judge(&Facts::at(module, op, budget), read_guard(module, guard)) {
        Ok(Verdict::Never) => keep_only(module, op, guard.else_block(module), "false", notes),
        Ok(Verdict::Always) => keep_only(module, op, Some(guard.then_block(module)), "true", notes),
        Ok(Verdict::Varies(needed)) => prune(module, guard, &needed, budget, notes),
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

fn prune(
    module: &mut Module,
    guard: AffineIf,
    needed: &[usize],
    budget: &Budget,
    notes: &mut Notes,
) {
    let Condition { set, operands } = guard.condition(module);
    let (count, dropped) = (set.constraints().len(), set.constraints().len() - needed.len());
    if dropped == 0 && !can_improve(module, &operands) {
        return;
    }
    let pick = |all: &[Constraint]| needed.iter().map(|&at| all[at].clone()).collect::<Vec<_>>();
    let read = pick(&read_guard(module, guard));
    let composed = write_condition(module, &read)
        .filter(|_| can_compute(module, guard.op(), read.iter().map(|each| &each.expr), budget));
    let message = match dropped {
        0 if composed.is_none() => return,
        0 => "composed the definitions of its operands into the set".into(),
        _ => format!("dropped {dropped} of {count} constraints as redundant"),
    };
    notes.applied(module, guard.op(), message);
    let set = IntegerSet::new(set.dims(), set.symbols(), pick(set.constraints()));
    guard.set_condition(module, composed.unwrap_or(Condition { set, operands }));
}

/// Erases a loop whose body never runs.
pub fn idle_loop(module: &mut Module, idle: AffineLoop, budget: &Budget, notes: &mut Notes) {
    let (op, inits) = (idle.op(), idle.inits(module).to_vec());
    if inits.len() == module.results(op).len()
        && Facts::at(module, op, budget).inside(idle).refutes(&[]) == Ok(true)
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
    let is_posing = LazyCell::new(|| poses_as_symbol(module, op));
    let bypass = |(result, value): (Value, Option<Value>)| {
        let value = value.filter(|_| module.uses(result).next().is_some())?;
        (is_valid_symbol(module, value, op) || !*is_posing).then_some((result, value))
    };
    let bypasses: Vec<_> = module.results(op).zip(known).filter_map(bypass).collect();
    for (result, value) in bypasses {
        notes.applied(module, op, "a result is always the same value");
        module.replace_uses(result, value);
    }
}
