//! Erases guards that have no effect, and the loops that had no other work.
//!
//! Other dead code stays, unless it uses one of those.

use rustc_hash::FxHashSet;
use sidepass_sdk::ir::Traits;
use sidepass_sdk::ir::affine::{AffineIf, AffineLoop};
use sidepass_sdk::prelude::*;

use super::compose::erase_unused_applies;
use crate::affine::notes::Notes;
use crate::affine::rewrite::{ancestors, is_erased, is_observable};

/// The ops that pass a test, and all ops around them.
fn with_ancestors(module: &Module, ops: &[Op], test: impl Fn(Op) -> bool) -> FxHashSet<Op> {
    let mut marked = FxHashSet::default();
    for &op in ops.iter().filter(|&&op| !is_erased(module, op) && test(op)) {
        for each in [op].into_iter().chain(ancestors(module, op)) {
            if !marked.insert(each) {
                break;
            }
        }
    }
    marked
}

pub fn guards_and_their_loops(module: &Module, ops: &[Op]) -> Vec<Op> {
    let is_guard = |op| AffineIf::from_op(module, op).is_some();
    let guarded = with_ancestors(module, ops, is_guard);
    let is_guarded_loop = |op| guarded.contains(&op) && AffineLoop::from_op(module, op).is_some();
    ops.iter().copied().filter(|&op| is_guard(op) || is_guarded_loop(op)).collect()
}

/// Erases each of `suspects` that nothing observable depends on. `ops` is in program order.
pub fn erase_unobserved(module: &mut Module, ops: &[Op], suspects: &[Op], notes: &mut Notes) {
    let dead = dead_ops(module, ops);
    let mut pending: Vec<_> = suspects.iter().rev().copied().collect();
    while let Some(op) = pending.pop() {
        let Some(doomed) = outermost_in(module, op, &dead).filter(|_| !is_erased(module, op))
        else {
            continue;
        };
        pending.extend(users(module, doomed));
        let mut operands = Vec::new();
        for inner in module.walk(doomed) {
            operands.extend(module.operands(inner));
            if AffineIf::from_op(module, inner).is_some() {
                notes.applied(module, inner, "the guard has no effect");
            }
        }
        if AffineLoop::from_op(module, doomed).is_some() {
            notes.applied(module, doomed, "the loop has no effect");
        }
        module.erase_op(doomed);
        erase_unused_applies(module, operands);
    }
}

fn dead_ops(module: &Module, ops: &[Op]) -> FxHashSet<Op> {
    let observable = with_ancestors(module, ops, |op| is_observable(module, op));
    let mut dead = FxHashSet::default();
    for &op in ops.iter().rev().filter(|&&op| !is_erased(module, op) && op != module.root()) {
        if !observable.contains(&op)
            && !module.has_traits(op, Traits::TERMINATOR)
            && !module.has_traits(op, Traits::ISOLATED)
            && users(module, op).all(|user| outermost_in(module, user, &dead).is_some())
        {
            dead.insert(op);
        }
    }
    dead
}

fn users(module: &Module, op: Op) -> impl Iterator<Item = Op> + '_ {
    module.results(op).flat_map(|result| module.uses(result)).map(|each| each.op)
}

/// The outermost of an op and the ops around it that is in the set.
fn outermost_in(module: &Module, op: Op, set: &FxHashSet<Op>) -> Option<Op> {
    [op].into_iter().chain(ancestors(module, op)).filter(|each| set.contains(each)).last()
}
