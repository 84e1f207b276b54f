//! The two ways in which a loop becomes two.

use sidepass_sdk::ir::Place;
use sidepass_sdk::ir::affine::{AffineIf, AffineLoop, Condition, LoopRange};
use sidepass_sdk::prelude::*;

use crate::affine::rewrite::{duplicate, inherit_location, terminator};

/// The most ops that come with a copy: a guard and its two yields.
const OVERHEAD: usize = 3;

pub enum Action {
    /// One copy runs if the condition holds, and the other if not.
    Hoist(Condition),
    /// The copies run in turn, with these ranges for the index at `position`.
    Cut { position: usize, ranges: Box<[LoopRange; 2]> },
}

pub struct Step {
    /// The guard that calls for it.
    pub guard: AffineIf,
    pub action: Action,
    /// The ops that must leave the loop first.
    pub moved: Vec<Op>,
    /// What keeps the action's expressions from overflowing. If it fails, the loop runs as it was.
    pub precondition: Option<Condition>,
}

pub struct Outcome {
    /// The ops that stand in the loop's place.
    pub pieces: Vec<Op>,
    /// The copy that runs if the precondition fails.
    pub fallback: Option<Op>,
}

impl Step {
    pub fn describe(&self) -> &'static str {
        match self.action {
            Action::Hoist(_) => "hoisted a condition that the loop does not affect",
            Action::Cut { .. } => "split a loop's range where the condition changes",
        }
    }

    /// The ops that it adds to a loop of this size.
    pub fn cost(&self, size: usize) -> usize {
        (size + OVERHEAD) * (1 + usize::from(self.precondition.is_some()))
    }

    pub fn apply(self, module: &mut Module, original: AffineLoop) -> Outcome {
        self.moved.iter().for_each(|&op| module.move_op(op, Place::Before(original.op())));
        let branch = |module: &mut Module, condition| {
            let (guard, copy) = hoist(module, original.op(), condition);
            inherit_location(module, guard, self.guard.op());
            (guard, copy)
        };
        let (test, fallback) = self.precondition.map(|test| branch(module, test)).unzip();
        let pieces = match self.action {
            Action::Hoist(condition) => vec![branch(module, condition).0],
            Action::Cut { position, ranges } => cut(module, original, position, *ranges).into(),
        };
        Outcome { pieces: test.map_or(pieces, |test| vec![test]), fallback }
    }
}

/// Returns the new guard, and the copy in its else region.
fn hoist(module: &mut Module, original: Op, condition: Condition) -> (Op, Op) {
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
    (guard.op(), copy)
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
