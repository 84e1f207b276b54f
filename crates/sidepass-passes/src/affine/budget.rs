//! How much work a pass may do for one function.

use std::cell::Cell;

use sidepass_sdk::prelude::*;

use super::notes::Notes;
use super::rewrite::name;

pub const MAX_STEPS: Opt<i64> =
    Opt::integer("max-steps", 100_000_000, "How much work one function may get, in solver steps");

/// What is left, in steps of the solver. Other work is counted as the steps that take as long.
pub struct Budget(Cell<i64>);

impl Budget {
    pub fn spend(&self, steps: u64) {
        self.0.set(self.0.get().saturating_sub_unsigned(steps));
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() < 0
    }
}

/// Works on each function with a budget of its own, and says where that ran out.
pub fn for_each_function(
    module: &mut Module,
    cx: &mut Context,
    mut work: impl FnMut(&mut Module, Op, &Budget, &mut Notes),
) {
    let (steps, mut notes) = (cx.option(&MAX_STEPS), Notes::default());
    for function in functions(module) {
        let budget = Budget(Cell::new(steps));
        work(module, function, &budget, &mut notes);
        if budget.is_spent() {
            let reason = format!("the function has used up its budget, max-steps={steps}");
            notes.missed(module, function, reason);
        }
    }
    notes.deliver(module, cx);
}

/// The ops in the modules of a file. A module whose own ops compute values counts as one function.
pub fn functions(module: &Module) -> Vec<Op> {
    let (mut functions, mut pending) = (Vec::new(), vec![module.root()]);
    while let Some(op) = pending.pop() {
        let blocks = module.regions(op).iter().flat_map(|&region| module.blocks(region));
        let children = || blocks.clone().flat_map(|&block| module.ops(block));
        if name(module, op).ends_with("module") && children().all(|it| module.result(it).is_none())
        {
            pending.extend(children().collect::<Vec<_>>().into_iter().rev());
        } else {
            functions.push(op);
        }
    }
    functions
}
