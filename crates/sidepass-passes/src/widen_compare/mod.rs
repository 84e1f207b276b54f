//! `widen-compare`: a loop that looks for the first difference between two arrays compares a
//! vector at a time.
//!
//! It is the simplest kind of run that `widen-search` takes, and has a search that is tuned for it.
//! The original loop stays as it is. New code in front of it skips the iterations that are sure
//! to find equal elements, and then either leaves by the loop's own exit for a difference, or
//! lets the loop do the rest.

mod entry;
pub mod matcher;
mod search;

use std::cmp::Reverse;

use sidepass_sdk::loops::Run;
use sidepass_sdk::prelude::*;

use crate::profile::{Advice, Guide, PROFILE};
use crate::wide_loads::{self, MOST_LOOPS, OVER_BUDGET};
use entry::Entry;
use search::Search;

#[derive(Default)]
pub struct WidenCompare {
    guide: Guide,
}

impl Pass for WidenCompare {
    const INFO: Info = Info::new("widen-compare")
        .summary("Finds the first difference between two arrays a vector at a time")
        .stage(Stage::Loop)
        .options(&[PROFILE.spec()])
        .loops_only();

    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        self.guide.load(cx)
    }

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let (loops, advice) = (func.loops(), self.guide.advice(func));
        let mut innermost: Vec<&Loop> = loops.iter().filter(|it| it.is_innermost()).collect();
        innermost.sort_by_key(|inner| Reverse(inner.depth()));
        let mut budget = MOST_LOOPS;
        for inner in innermost {
            let anchor = func.loop_anchor(inner);
            let widened = matcher::find(func, inner, cx).and_then(|run| {
                let search = widen(func, inner, &run, advice.as_ref(), budget)?;
                Ok((run, search))
            });
            match widened {
                Ok((Run { anchor, element_bytes, .. }, Search { step_bytes, .. })) => {
                    budget -= 1;
                    cx.applied(
                        anchor,
                        format!("compares {step_bytes} bytes at a time, not {element_bytes}"),
                    )
                    .data("bytes", step_bytes)
                    .data("element_bytes", element_bytes);
                }
                Err(reason) => _ = cx.missed(anchor, reason),
            }
        }
        Ok(())
    }

    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        self.guide.report_stale(cx);
        Ok(())
    }
}

fn widen(
    func: &mut Function,
    inner: &Loop,
    run: &Run,
    advice: Option<&Advice>,
    budget: usize,
) -> Result<Search, Decline> {
    let page_bytes = wide_loads::page_bytes(func)?;
    if let Some(advice) = advice {
        advice.of(inner)?.check_compare_gain()?;
        advice.check_share()?;
    }
    if budget == 0 {
        return Err(OVER_BUDGET);
    }
    func.check_copyable(inner)?;
    let preheader = func.ensure_preheader(inner)?;

    let search = Search::for_target(func, run.element_bytes, page_bytes);
    let entry = Entry::build(func, run, preheader, page_bytes);
    let outcome = search.build(func, &entry);
    entry.start_again(func, run, outcome.equal);
    entry.finish(func, run, inner, outcome.differ);
    Ok(search)
}
