//! `affine-split`: copies loops so that the guards in them are decided in each copy.
//!
//! A step only makes copies that together do what the loop did. The simplifier then removes what
//! has become decidable, so a poor choice of step costs size or time, and never correctness.

mod cut;
mod pieces;
mod plan;
mod step;
mod threads;
mod tiles;

use std::cmp::Reverse;

use sidepass_sdk::ir::Place;
use sidepass_sdk::ir::affine::{AffineIf, AffineLoop};
use sidepass_sdk::prelude::*;

use super::budget::{Budget, MAX_STEPS, for_each_function};
use super::notes::Notes;
use super::rewrite::{duplicate, innermost_loop, is_erased, replace};
use super::simplify::{erase_unused_applies, simplify};
use super::symbolic::Axis;
use step::Outcome;
use threads::Threads;

const MAX_GROWTH: Opt<i64> =
    Opt::integer("max-growth", 16, "How many times its size in ops a loop nest may become");

/// Copies that shrink again cost no size. This multiple of the size limit bounds their time.
const COPYING_PER_SIZE: usize = 4;
/// What an op costs each time that its loop is looked at, in steps of the function's budget.
const STEPS_PER_OP: u64 = 100;

pub struct AffineSplit;

impl Pass for AffineSplit {
    const INFO: Info = Info::new("affine-split")
        .summary("Splits affine loops and hoists guards, so that no affine.if is left inside")
        .stage(Stage::File)
        .options(&[MAX_GROWTH.spec(), MAX_STEPS.spec()]);

    fn run_module(&mut self, module: &mut Module, cx: &mut Context) -> Result<()> {
        let growth = usize::try_from(cx.option(&MAX_GROWTH)).ok().filter(|&growth| growth > 0);
        let growth = growth.ok_or("max-growth must be 1 or more")?;
        let threads = Threads::new(module);
        for_each_function(module, cx, |module, function, budget, notes| {
            let mut splitter = Splitter { threads: &threads, budget, notes };
            for nest in outermost_loops(module, function) {
                splitter.run(module, nest, growth);
            }
        });
        Ok(())
    }
}

/// The ops that a nest may still gain, and that may still be copied for it.
struct Room {
    size: usize,
    copying: usize,
}

struct Splitter<'a> {
    threads: &'a Threads,
    budget: &'a Budget,
    notes: &'a mut Notes,
}

impl Splitter<'_> {
    fn run(&mut self, module: &mut Module, nest: AffineLoop, growth: usize) {
        if self.budget.is_spent() || guards(module, nest).next().is_none() {
            return;
        }
        if let Some(reason) = plan::excess(module, nest) {
            return self.notes.missed(module, nest.op(), reason);
        }
        // Even an address that is only spelled anew can keep LLVM from vectorizing. So a nest in
        // which no guard goes and no step is taken is put back as it was.
        let spare = duplicate(module, nest.op(), Place::Before(nest.op()));
        let (guards_before, first_note) = (guards(module, nest).count(), self.notes.count());
        let has_stepped = self.split(module, nest, growth);
        if has_stepped
            || is_erased(module, nest.op())
            || guards(module, nest).count() < guards_before
        {
            let operands = module.walk(spare).flat_map(|op| module.operands(op)).copied().collect();
            module.erase_op(spare);
            erase_unused_applies(module, operands);
        } else {
            self.notes.forget_applied_from(first_note);
            replace(module, nest.op(), &module.results(spare).collect::<Vec<_>>());
        }
    }

    /// Tells whether it took a step.
    fn split(&mut self, module: &mut Module, nest: AffineLoop, growth: usize) -> bool {
        let size = size(module, nest.op()).saturating_mul(growth - 1);
        let mut room = Room { size, copying: size.saturating_mul(COPYING_PER_SIZE) };
        let copying_before = room.copying;
        simplify(module, nest.op(), self.budget, self.notes);
        // From the outside in, and the longest piece first, so that the room goes to hot code.
        let mut pending = vec![nest];
        while let Some(current) = pending.pop().filter(|_| !self.budget.is_spent()) {
            if !is_erased(module, current.op()) {
                let mut next = self.visit(module, current, &mut room);
                next.sort_by_cached_key(|&each| Reverse(weight(module, each)));
                pending.extend(next.into_iter().rev());
            }
        }
        room.copying < copying_before
    }

    /// Takes one step on a loop if it can, and gives the loops to look at next.
    fn visit(
        &mut self,
        module: &mut Module,
        current: AffineLoop,
        room: &mut Room,
    ) -> Vec<AffineLoop> {
        let before = size(module, current.op());
        self.budget.spend(before as u64 * STEPS_PER_OP);
        let step = match plan::obstacle(module, current, self.threads) {
            Some(reason) => Err(reason),
            None => match plan::next_step(module, current, self.threads, self.budget) {
                Some(step) if step.cost(before) <= room.size.min(room.copying) => Ok(step),
                Some(_) => Err("another copy of the loop would exceed max-growth"),
                None if self.budget.is_spent() => return Vec::new(),
                None => Err("no cut of the range could be proved"),
            },
        };
        let step = match step {
            Ok(step) => step,
            Err(reason) => {
                self.explain_guards(module, current, reason);
                let body = module.ops(current.body(module));
                return body.flat_map(|op| outermost_loops(module, op)).collect();
            }
        };
        self.notes.applied(module, step.guard.op(), step.describe());
        room.copying -= step.cost(before);
        let Outcome { mut pieces, fallback } = step.apply(module, current);
        for &piece in &pieces {
            simplify(module, piece, self.budget, &mut Notes::default());
        }
        pieces.retain(|&piece| !is_erased(module, piece));
        let after: usize = pieces.iter().map(|&piece| size(module, piece)).sum();
        room.size = room.size.saturating_add(before) - after;
        let loops = pieces.into_iter().flat_map(|piece| outermost_loops(module, piece));
        loops.filter(|each| Some(each.op()) != fallback).collect()
    }

    /// Says why the guards that are directly in a loop stay there.
    fn explain_guards(&mut self, module: &Module, of: AffineLoop, loop_reason: &'static str) {
        for guard in guards(module, of).filter(|it| innermost_loop(module, it.op()) == Some(of)) {
            let tiles = plan::tiles_to_spare(module, guard, self.threads);
            let reason = match plan::check_removable(module, guard, of) {
                Err(reason) => reason,
                Ok(()) if tiles.is_some_and(|tiles| tiles.include(of)) => {
                    "the guard is in a tile, which a cut could make slower"
                }
                Ok(()) => loop_reason,
            };
            self.notes.missed(module, guard.op(), reason);
        }
    }
}

fn guards(module: &Module, of: AffineLoop) -> impl Iterator<Item = AffineIf> + '_ {
    module.walk(of.op()).filter_map(|op| AffineIf::from_op(module, op))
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
