//! `loop-summary`: a note on each loop.

use sidepass_sdk::TripCount;
use sidepass_sdk::prelude::*;

use crate::wording::counted;

pub struct LoopSummary;

impl Pass for LoopSummary {
    const INFO: Info = Info::new("loop-summary")
        .summary("Notes each loop's depth, size, exits, counters and trip count")
        .loops_only();

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        for inside in func.loops().iter() {
            describe(func, cx, inside);
        }
        Ok(())
    }
}

fn describe(func: &Function, cx: &mut Context, inside: &Loop) {
    let statements = || func.ops_in(inside.blocks()).filter(|&op| !func.is_implicit(op));
    let count = |opcode| statements().filter(|&op| func.opcode(op) == opcode).count();
    let counts = [
        ("block", inside.blocks().len()),
        ("exit", inside.exits().len()),
        ("load", count(Opcode::Load)),
        ("store", count(Opcode::Store)),
        ("call", count(Opcode::Call)),
    ];
    let evolution = func.evolution(inside);
    let steps = evolution.inductions().iter().filter(|induction| induction.step != 0);
    let steps: Vec<i64> = steps.filter_map(|induction| induction.step.try_into().ok()).collect();
    let (repeats, bound) = match func.trip_count(inside) {
        Some(TripCount::Constant(runs)) => {
            let repeats = usize::try_from(runs - 1).ok();
            (repeats, format!("repeats {}", counted(repeats.unwrap_or(usize::MAX), "time")))
        }
        Some(_) => (None, "runs until a counter reaches a limit".to_owned()),
        None => (None, "has no known trip count".to_owned()),
    };

    let sizes = counts.map(|(noun, count)| counted(count, noun)).join(", ");
    let message = format!("loop at depth {} {bound}: {sizes}", inside.depth());
    let note = cx.note(func.loop_anchor(inside), message);
    note.data("depth", inside.depth()).data("innermost", inside.is_innermost());
    note.data("repeats", repeats).data("steps", steps);
    for (noun, count) in counts {
        note.data(&format!("{noun}s"), count);
    }
}
