//! `widen-search`: a loop whose way depends on the elements of arrays skips, a vector at a time,
//! the iterations that take its common path.
//!
//! The SDK finds the loop's runs. `choice` picks one, `lanes` makes its test fit vectors, and
//! `search` builds the code at the head of the loop, which itself stays as it is.

pub mod choice;
mod classes;
mod known_bits;
mod lanes;
mod masks;
mod moves;
mod search;
mod words;

use std::collections::HashSet;

use sidepass_sdk::ir::TypeKind;
use sidepass_sdk::prelude::*;

use crate::loop_head::Head;
use crate::profile::{Guide, PROFILE};
use crate::wide_loads::{self, MOST_LOOPS, OVER_BUDGET};
use choice::Candidate;

#[derive(Default)]
pub struct WidenSearch {
    guide: Guide,
}

struct Chosen<'a> {
    inside: &'a Loop,
    candidate: Candidate,
    /// The loops of the highest rank get the budget.
    rank: f64,
}

impl Pass for WidenSearch {
    const INFO: Info = Info::new("widen-search")
        .summary("Skips the common iterations of searching, scanning and copying loops a vector at a time")
        .stage(Stage::Loop)
        .options(&[PROFILE.spec()])
        .loops_only();

    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        self.guide.load(cx)
    }

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let (loops, advice) = (func.loops(), self.guide.advice(func));
        let vector_places = vector_places(func);
        let mut chosen: Vec<Chosen> = Vec::new();
        for inside in loops.iter().rev() {
            let choose = |candidates: Vec<Candidate>| {
                if vector_places.contains(&place(func, candidates[0].search.run.anchor)) {
                    return Err(Decline("the loop is widened already"));
                }
                if let Some(advice) = &advice {
                    let (candidate, saving) = advice.best(inside, candidates, |it| &it.path)?;
                    return Ok(Chosen { inside, candidate, rank: saving });
                }
                let inner =
                    chosen.iter().map(|it| it.inside.header()).filter(|&it| inside.contains(it));
                let candidate = choice::guess(candidates, inside, &inner.collect::<Vec<_>>())?;
                Ok(Chosen { inside, candidate, rank: inside.depth() as f64 })
            };
            match choice::candidates(func, inside, cx).and_then(choose) {
                Ok(choice) => chosen.push(choice),
                Err(reason) => _ = cx.missed(func.loop_anchor(inside), reason),
            }
        }

        chosen.reverse();
        chosen.sort_by(|a, b| b.rank.total_cmp(&a.rank));
        for (index, Chosen { inside, candidate, .. }) in chosen.into_iter().enumerate() {
            let Candidate { search, path, .. } = candidate;
            if index >= MOST_LOOPS {
                cx.missed(search.run.anchor, OVER_BUDGET);
                continue;
            }
            let head = Head::insert(func, inside);
            search.build(func, &head, wide_loads::page_bytes(func)?);
            let (step_bytes, element_bytes) = (search.step_bytes, search.run.element_bytes);
            cx.applied(search.run.anchor, format!("{path}, {step_bytes} bytes at a time"))
                .data("bytes", step_bytes)
                .data("element_bytes", element_bytes)
                .data("copies", search.run.transfer.is_some());
        }
        Ok(())
    }

    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        self.guide.report_stale(cx);
        Ok(())
    }
}

fn place(func: &Function, op: Op) -> (u32, u32) {
    (func.pos(op).line, func.pos(op).column)
}

/// An earlier pass has put its vectors at the place of the test that they stand for.
fn vector_places(func: &Function) -> HashSet<(u32, u32)> {
    let is_vector = |value| match func.type_kind(func.type_of(value)) {
        TypeKind::Vector { .. } => true,
        // GCC shows its vectors as opaque.
        TypeKind::Dialect(name) => func.str(*name).contains("\"vector of"),
        _ => false,
    };
    let ops =
        func.all_ops().filter(|&op| func.pos(op).line != 0 && func.results(op).any(is_vector));
    ops.map(|op| place(func, op)).collect()
}
