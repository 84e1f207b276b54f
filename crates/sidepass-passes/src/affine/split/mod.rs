//! `affine-split`: copies loops so that the guards in them are decided in each copy.
//!
//! A step only makes copies that together do what the loop did. The simplifier then removes what
//! has become decidable, so a poor choice of step costs code size and never correctness.

mod cut;
mod pieces;
mod plan;
mod step;

use std::cmp::Reverse;

use sidepass_sdk::ir::affine::{AffineIf, AffineLoop};
use sidepass_sdk::prelude::*;

use super::notes::Notes;
use super::rewrite::{ancestors, is_erased};
use super::simplify::simplify;
use super::symbolic::Axis;
use step::Outcome;

const MAX_GROWTH: Opt<i64> =
    Opt::integer("max-growth", 16, "How many times its size in ops a loop nest may become");

/// Copies that shrink again cost no size. This multiple of the size limit bounds their time.
const COPYING_PER_SIZE: usize = 4;

pub struct AffineSplit;

impl Pass for AffineSplit {
    const INFO: Info = Info::new("affine-split")
        .summary("Splits affine loops and hoists guards, so that no affine.if is left inside")
        .stage(Stage::File)
        .options(&[MAX_GROWTH.spec()]);

    fn run_module(&mut self, module: &mut Module, cx: &mut Context) -> Result<()> {
        let growth = usize::try_from(cx.option(&MAX_GROWTH)).ok().filter(|&growth| growth > 0);
        let growth = growth.ok_or("max-growth must be 1 or more")?;
        let mut notes = Notes::default();
        for nest in outermost_loops(module, module.root()) {
            if !module.walk(nest.op()).any(|op| AffineIf::from_op(module, op).is_some()) {
                continue;
            }
            if let Some(reason) = plan::excess(module, nest) {
                notes.missed(module, nest.op(), reason);
            } else {
                let mut budget = Budget::new(size(module, nest.op()), growth);
                simplify(module, nest.op(), &mut notes);
                split_nest(module, nest, &mut budget, &mut notes);
            }
        }
        notes.deliver(module, cx);
        Ok(())
    }
}

/// The ops that a nest may still gain, and that may still be copied for it.
struct Budget {
    size: usize,
    copying: usize,
}

impl Budget {
    fn new(size: usize, growth: usize) -> Self {
        let size = size.saturating_mul(growth - 1);
        Self { size, copying: size.saturating_mul(COPYING_PER_SIZE) }
    }
}

/// Works from the outside in, and on the longest piece first, so the budget goes to hot code.
fn split_nest(module: &mut Module, nest: AffineLoop, budget: &mut Budget, notes: &mut Notes) {
    let mut pending = vec![nest];
    while let Some(current) = pending.pop() {
        if is_erased(module, current.op()) {
            continue;
        }
        let before = size(module, current.op());
        let step = plan::next_step(module, current);
        let mut next = match step {
            Some(step) if step.cost(before) <= budget.size.min(budget.copying) => {
                notes.applied(module, step.guard.op(), step.describe());
                budget.copying -= step.cost(before);
                let Outcome { pieces, fallback } = step.apply(module, current);
                let pieces = simplified(module, pieces);
                let after: usize = pieces.iter().map(|&piece| size(module, piece)).sum();
                budget.size = budget.size.saturating_add(before) - after;
                let loops = pieces.into_iter().flat_map(|piece| outermost_loops(module, piece));
                loops.filter(|each| Some(each.op()) != fallback).collect()
            }
            _ => {
                explain_guards(module, current, step.is_some(), notes);
                let body: Vec<_> = module.ops(current.body(module)).collect();
                body.into_iter().flat_map(|op| outermost_loops(module, op)).collect::<Vec<_>>()
            }
        };
        next.sort_by_cached_key(|&each| Reverse(weight(module, each)));
        pending.extend(next.into_iter().rev());
    }
}

/// The pieces that are left after simplifying each.
fn simplified(module: &mut Module, mut pieces: Vec<Op>) -> Vec<Op> {
    pieces.iter().for_each(|&piece| simplify(module, piece, &mut Notes::default()));
    pieces.retain(|&piece| !is_erased(module, piece));
    pieces
}

/// Says why the guards that are directly in a loop stay there.
fn explain_guards(module: &Module, of: AffineLoop, is_over_budget: bool, notes: &mut Notes) {
    for guard in module.walk(of.op()).filter_map(|op| AffineIf::from_op(module, op)) {
        if innermost_loop(module, guard.op()) == Some(of) {
            let reason = match plan::check_removable(module, guard, of) {
                Err(reason) => reason,
                Ok(()) if is_over_budget => "another copy of the loop would exceed max-growth",
                Ok(()) => {
                    plan::obstacle(module, of).unwrap_or("no cut of the range could be proved")
                }
            };
            notes.missed(module, guard.op(), reason);
        }
    }
}

fn innermost_loop(module: &Module, op: Op) -> Option<AffineLoop> {
    ancestors(module, op).find_map(|outer| AffineLoop::from_op(module, outer))
}

/// An op if it is an affine loop, or else the outermost ones in it.
fn outermost_loops(module: &Module, top: Op) -> Vec<AffineLoop> {
    let outer = innermost_loop(module, top);
    let loops = module.walk(top).filter_map(|op| AffineLoop::from_op(module, op));
    loops.filter(|each| innermost_loop(module, each.op()) == outer).collect()
}

fn size(module: &Module, op: Op) -> usize {
    module.walk(op).count()
}

/// A guess at how often the body of a loop runs.
fn weight(module: &Module, of: AffineLoop) -> i64 {
    let trips = |axis: &Axis| axis.max_extent().unwrap_or(i32::MAX.into()) / axis.step;
    Axis::all_of(module, of).iter().map(trips).fold(1, i64::saturating_mul)
}
