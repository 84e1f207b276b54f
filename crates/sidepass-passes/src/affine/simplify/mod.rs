//! `affine-simplify`: removes the guards and constraints that decide nothing.

mod compose;
mod dead;
mod fold;
mod merge;

use sidepass_sdk::ir::affine::{AffineIf, AffineLoop, AffineMapOp};
use sidepass_sdk::prelude::*;

pub use self::compose::erase_unused_applies;
use super::budget::{Budget, MAX_STEPS, for_each_function};
use super::notes::Notes;
use super::rewrite::is_erased;
use super::symbolic::is_too_large;

pub struct AffineSimplify;

impl Pass for AffineSimplify {
    const INFO: Info = Info::new("affine-simplify")
        .summary("Folds, prunes and merges affine.if ops, knowing the loops around them")
        .stage(Stage::File)
        .options(&[MAX_STEPS.spec()]);

    fn run_module(&mut self, module: &mut Module, cx: &mut Context) -> Result<()> {
        for_each_function(module, cx, simplify);
        Ok(())
    }
}

/// Simplifies an op and all that it contains. The op itself may be erased.
pub fn simplify(module: &mut Module, top: Op, budget: &Budget, notes: &mut Notes) {
    let ops: Vec<_> = module.walk(top).collect();
    let suspects = dead::guards_and_their_loops(module, &ops);
    // Outer ops go first, as they give the facts for inner ones.
    visit(module, ops.iter(), |module, op| {
        if budget.is_spent() {
            return;
        }
        if is_too_large(module, op) {
            if AffineIf::from_op(module, op).is_some() {
                notes.missed(module, op, "the condition is too large");
            }
        } else if let Some(guard) = AffineIf::from_op(module, op) {
            fold::guard(module, guard, budget, notes);
        } else if let Some(each) = AffineLoop::from_op(module, op) {
            compose::bounds(module, each, budget, notes);
            fold::idle_loop(module, each, budget, notes);
        } else if let Some(each) = AffineMapOp::from_op(module, op) {
            compose::map(module, each, budget, notes);
        }
    });
    // In this order a use moves once, however long the chain of results behind it.
    let by_end = in_order_of_ends(module, &ops);
    visit(module, by_end.iter(), |module, op| fold::fixed_results(module, op, notes));
    dead::erase_unobserved(module, &ops, &suspects, notes);
    visit(module, ops.iter().rev(), |module, op| {
        if let Some(guard) = AffineIf::from_op(module, op) {
            merge::drop_empty_else(module, guard, notes);
            if !budget.is_spent()
                && merge::absorb_inner_guard(module, guard, budget, notes).is_some()
            {
                fold::guard(module, guard, budget, notes);
            }
        }
    });
}

/// The ops that are left of a walk, each after its contents.
fn in_order_of_ends(module: &Module, ops: &[Op]) -> Vec<Op> {
    let (mut ended, mut open) = (Vec::new(), Vec::new());
    for &op in ops.iter().filter(|&&op| !is_erased(module, op)) {
        while let Some(last) = open.pop_if(|last| Some(*last) != module.parent_op(op)) {
            ended.push(last);
        }
        open.push(op);
    }
    ended.extend(open.into_iter().rev());
    ended
}

fn visit<'a>(
    module: &mut Module,
    ops: impl Iterator<Item = &'a Op>,
    mut action: impl FnMut(&mut Module, Op),
) {
    for &op in ops {
        if !is_erased(module, op) {
            action(module, op);
        }
    }
}
