//! The two ways in which a loop becomes two.

use sidepass_sdk::ir::Place;
use sidepass_sdk::ir::affine::{AffineExpr, AffineIf, AffineLoop, Condition, LoopRange};
use sidepass_sdk::prelude::*;

use super::pieces;
use crate::affine::facts::Facts;
use crate::affine::rewrite::{duplicate, inherit_location, terminator};
use crate::affine::symbolic::Axis;

/// The most ops that a step adds besides the copy: a guard and its two yields.
pub const OVERHEAD: usize = 3;

pub enum Action {
    /// One copy runs if the condition holds, and the other if not.
    Hoist(Condition),
    /// The copies run in turn, with the index at `position` below `point` and then from it on.
    Cut { position: usize, point: AffineExpr, ranges: Box<[LoopRange; 2]> },
}

pub struct Step {
    /// The guard that calls for it.
    pub guard: AffineIf,
    pub action: Action,
    /// The ops that must leave the loop first.
    pub moved: Vec<Op>,
}

impl Step {
    pub fn describe(&self) -> &'static str {
        match self.action {
            Action::Hoist(_) => "hoisted a condition that the loop does not affect",
            Action::Cut { .. } => "split a loop's range where the condition changes",
        }
    }

    /// Returns the ops that now stand in the loop's place.
    pub fn apply(self, module: &mut Module, original: AffineLoop) -> Vec<Op> {
        self.moved.iter().for_each(|&op| module.move_op(op, Place::Before(original.op())));
        match self.action {
            Action::Hoist(condition) => {
                let guard = hoist(module, original.op(), condition);
                inherit_location(module, guard, self.guard.op());
                vec![guard]
            }
            Action::Cut { position, point, ranges } => {
                let axis = &Axis::all_of(module, original)[position];
                let capped = pieces::capped(module, original, axis, &point).and_then(|point| {
                    pieces::ranges(module, &Facts::at(module, original.op()), axis, &point)
                });
                cut(module, original, position, capped.unwrap_or(*ranges)).into()
            }
        }
    }
}

fn hoist(module: &mut Module, original: Op, condition: Condition) -> Op {
    let types: Vec<_> = module.results(original).map(|result| module.type_of(result)).collect();
    let guard = AffineIf::create(module, Place::Before(original), condition, &types);
    for (old, new) in module.results(original).zip(module.results(guard.op())) {
        module.replace_uses(old, new);
    }
    let (then, otherwise) = (guard.then_block(module), guard.ensure_else_block(module));
    module.move_op(original, Place::Start(then));
    let copy = duplicate(module, original, Place::Start(otherwise));
    for (block, each) in [(then, original), (otherwise, copy)] {
        let results: Vec<_> = module.results(each).collect();
        module.set_operands(terminator(module, block), &results);
    }
    guard.op()
}

/// The original runs second, so its results keep their users.
fn cut(module: &mut Module, second: AffineLoop, position: usize, parts: [LoopRange; 2]) -> [Op; 2] {
    let first = duplicate(module, second.op(), Place::Before(second.op()));
    let first = AffineLoop::from_op(module, first).expect("a copy of a loop is a loop");
    let mut ranges = second.ranges(module);
    for (piece, range) in [first, second].into_iter().zip(parts) {
        ranges[position] = range;
        piece.set_ranges(module, &ranges);
    }
    let first_init = module.operands(second.op()).len() - second.inits(module).len();
    for (offset, result) in module.results(first.op()).enumerate() {
        module.set_operand(second.op(), first_init + offset, result);
    }
    [first.op(), second.op()]
}
