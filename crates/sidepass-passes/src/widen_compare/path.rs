//! The way through a loop of an iteration that finds equal elements.

use std::collections::HashSet;

use sidepass_sdk::prelude::*;

use super::conditions::{compared_elements, conjuncts};

pub const MANY_PATHS: Decline = Decline("the loop's body has more than one path");

pub struct Path {
    /// In the order in which they run.
    pub steps: Vec<Step>,
    /// Each required condition whose failure leaves the loop, with the way out.
    pub exits: Vec<(Value, Edge)>,
    /// Whether a difference takes another way inside the loop.
    pub forks: bool,
    /// What the header takes for the next iteration.
    pub next: Vec<Value>,
}

#[derive(Clone, Copy)]
pub enum Step {
    Compute(Op),
    /// An argument of a block takes a value.
    Bind(Value, Value),
    /// The iteration stays on the path only if this `i1` has this value.
    Require(Value, bool),
    /// The same, for a test that equal elements are sure to pass.
    RequireEqual(Value, bool),
}

impl Path {
    pub fn find(func: &Function, inner: &Loop) -> Result<Self, Decline> {
        let (mut steps, mut exits, mut forks) = (Vec::new(), Vec::new(), false);
        let mut block = inner.header();
        for _ in inner.blocks() {
            let mut ops: Vec<Op> = func.ops(block).collect();
            let branch = ops.pop().expect("a block ends with a terminator");
            steps.extend(ops.into_iter().map(Step::Compute));
            let condition = match func.opcode(branch) {
                Opcode::Br => None,
                Opcode::CondBr => Some(func.operands(branch)[0]),
                _ => break,
            };
            let (mut inside, outside): (Vec<Edge>, Vec<Edge>) =
                func.outgoing(block).into_iter().partition(|edge| inner.contains(edge.to));
            if let Some(condition) = condition.filter(|_| outside.is_empty()) {
                inside.retain(|edge| compared_elements(func, condition, edge.index == 0).is_some());
                forks = true;
            }
            let [onward] = inside[..] else { break };
            let tests = condition.map(|condition| conjuncts(func, condition, onward.index == 0));
            for (condition, wanted) in tests.unwrap_or_default() {
                steps.push(Step::Require(condition, wanted));
                exits.extend(outside.first().map(|&exit| (condition, exit)));
            }
            let passed = func.edge_args(onward);
            if onward.to == inner.header() {
                return Ok(Self { steps, exits, forks, next: passed.to_vec() });
            }
            block = onward.to;
            let args = func.block_args(block).iter().zip(passed);
            steps.extend(args.map(|(&arg, &value)| Step::Bind(arg, value)));
        }
        Err(MANY_PATHS)
    }

    /// The required conditions, and all that one iteration computes them from.
    pub fn tested(&self, func: &Function) -> HashSet<Value> {
        let conditions = self.steps.iter().filter_map(|&step| match step {
            Step::Require(condition, _) | Step::RequireEqual(condition, _) => Some(condition),
            _ => None,
        });
        self.with_inputs(func, conditions.collect())
    }

    /// Adds all that one iteration computes these values from.
    pub fn with_inputs(&self, func: &Function, mut values: HashSet<Value>) -> HashSet<Value> {
        for &step in self.steps.iter().rev() {
            match step {
                Step::Compute(op) if func.results(op).any(|value| values.contains(&value)) => {
                    values.extend(func.operands(op));
                }
                Step::Bind(arg, value) if values.contains(&arg) => _ = values.insert(value),
                _ => {}
            }
        }
        values
    }

    /// What a value is on this path, if it is an argument of a block.
    pub fn source(&self, value: Value) -> Value {
        self.steps.iter().rev().fold(value, |value, &step| match step {
            Step::Bind(arg, source) if arg == value => source,
            _ => value,
        })
    }
}
