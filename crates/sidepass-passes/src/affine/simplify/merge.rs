//! Merges a guard with the one inside it.

use rustc_hash::FxHashMap;
use sidepass_sdk::ir::affine::AffineIf;
use sidepass_sdk::prelude::*;

use super::fold::MAX_COMPARED;
use crate::affine::budget::Budget;
use crate::affine::notes::Notes;
use crate::affine::overflow::can_compute;
use crate::affine::rewrite::{
    is_bare, is_defined_in, is_observable, poses_as_symbol, replace_with_block, terminator, yielded,
};
use crate::affine::symbolic::{is_too_large, read_guard, write_condition};

pub fn drop_empty_else(module: &mut Module, guard: AffineIf, notes: &mut Notes) {
    if let Some(block) = guard.else_block(module)
        && is_bare(module, block)
        && module.result(guard.op()).is_none()
    {
        notes.applied(module, guard.op(), "the else region is empty");
        module.erase_op(terminator(module, block));
        module.set_blocks(guard.else_region(module), &[]);
    }
}

/// Gives `outer` the constraints of the guard inside it too, if failing either has the same
/// outcome. Returns `None` if it changes nothing.
pub fn absorb_inner_guard(
    module: &mut Module,
    outer: AffineIf,
    budget: &Budget,
    notes: &mut Notes,
) -> Option<()> {
    let inner = only_work(module, outer.then_block(module))?;
    let (outer_fallback, inner_fallback) = (fallback(module, outer)?, fallback(module, inner)?);
    let failed: FxHashMap<_, _> = module.results(inner.op()).zip(inner_fallback).collect();
    let yields = yielded(module, outer.then_block(module)).iter();
    let if_inner_fails = yields.map(|value| failed.get(value).copied().unwrap_or(value));
    if !if_inner_fails.eq(outer_fallback)
        || [outer, inner]
            .iter()
            .any(|g| is_too_large(module, g.op()) || poses_as_symbol(module, g.op()))
    {
        return None;
    }
    let both = [read_guard(module, outer), read_guard(module, inner)].concat();
    let condition = write_condition(module, &both).filter(|_| both.len() <= MAX_COMPARED)?;
    if condition.operands.iter().any(|&operand| is_defined_in(module, operand, outer.op()))
        // The inner constraints will be computed even where the outer ones fail.
        || !can_compute(module, outer.op(), both.iter().map(|each| &each.expr), budget)
    {
        return None;
    }
    notes.applied(module, inner.op(), "merged into the guard around it");
    outer.set_condition(module, condition);
    replace_with_block(module, inner.op(), inner.then_block(module));
    Some(())
}

/// The one guard in a block, if nothing else there can be observed.
fn only_work(module: &Module, block: Block) -> Option<AffineIf> {
    let guard = module.ops(block).find_map(|op| AffineIf::from_op(module, op))?;
    let mut others = module.ops(block).filter(|&op| op != guard.op());
    others.all(|op| !module.walk(op).any(|inner| is_observable(module, inner))).then_some(guard)
}

/// The results of a guard whose condition fails, if it does nothing else then.
fn fallback(module: &Module, guard: AffineIf) -> Option<&[Value]> {
    match guard.else_block(module) {
        Some(block) => is_bare(module, block).then(|| yielded(module, block)),
        None => Some(&[]),
    }
}
