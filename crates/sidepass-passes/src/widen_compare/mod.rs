//! `widen-compare`: a loop that looks for the first difference between two arrays compares a
//! vector at a time.
//!
//! The original loop stays as it is. New code in front of it skips the iterations that are sure
//! to find equal elements, and then either leaves by the loop's own exit for a difference, or
//! lets the loop do the rest.

mod conditions;
mod entry;
mod exits;
mod matcher;
mod path;
mod search;

use sidepass_sdk::prelude::*;

use entry::Entry;
use matcher::CompareLoop;
use search::Search;

pub struct WidenCompare;

impl Pass for WidenCompare {
    const INFO: Info = Info::new("widen-compare")
        .summary("Finds the first difference between two arrays a vector at a time")
        .stage(Stage::Loop)
        .loops_only();

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        for inner in func.loops().iter().filter(|candidate| candidate.is_innermost()) {
            let anchor = func.loop_anchor(inner);
            match widen(func, inner) {
                Ok(Widened { test, element_bytes, step_bytes }) => {
                    let message =
                        format!("compares {step_bytes} bytes at a time, not {element_bytes}");
                    cx.applied(test, message)
                        .data("bytes", step_bytes)
                        .data("element_bytes", element_bytes);
                }
                Err(reason) => _ = cx.missed(anchor, reason),
            }
        }
        Ok(())
    }
}

struct Widened {
    test: Op,
    element_bytes: u32,
    step_bytes: u32,
}

fn widen(func: &mut Function, inner: &Loop) -> Result<Widened, Decline> {
    let found = CompareLoop::find(func, inner)?;
    let search = Search::for_target(func, found.element_bytes)?;
    func.check_copyable(inner)?;
    let preheader = func.ensure_preheader(inner)?;

    let entry = Entry::build(func, &found, preheader);
    let outcome = search.build(func, &entry);
    exits::start_again(func, &found, &entry, outcome.equal);
    match found.exit {
        Some(exit) => exits::leave_at_difference(func, inner, &found, &entry, outcome.differ, exit),
        None => exits::hand_over(func, inner, &found, &entry, outcome.differ),
    }
    Ok(Widened {
        test: found.test,
        element_bytes: found.element_bytes,
        step_bytes: search.step_bytes,
    })
}
