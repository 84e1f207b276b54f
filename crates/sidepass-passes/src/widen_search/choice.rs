//! Which runs of a loop can be widened, what that would cost, and which is the best guess.

use sidepass_sdk::TripCount;
use sidepass_sdk::loops::{Expr, Run, Term};
use sidepass_sdk::prelude::*;

use super::classes::Class;
use super::search::Search;
use super::words;
use crate::loop_head::Head;
use crate::profile::Costs;
use crate::wide_loads;

const MOST_CANDIDATES: usize = 8;

/// A loop that can never make more iterations is left to be unrolled.
const MOST_FEW_TRIPS: u128 = 12;

const TOO_FEW: Decline = Decline("the loop makes too few iterations");

pub struct Candidate {
    pub search: Search,
    /// What its iterations do, in words. No other candidate of the loop has the same.
    pub path: String,
    pub costs: Costs,
    /// A guess at the share of elements that pass.
    odds: f64,
}

/// The likeliest first. There is at least one.
pub fn candidates(
    func: &Function,
    inside: &Loop,
    cx: &mut Context,
) -> Result<Vec<Candidate>, Decline> {
    let runs = func.runs(inside, cx)?;
    wide_loads::page_bytes(func)?;
    if func.flags(func.op()).contains(Flags::OPTIMIZE_SIZE) {
        return Err(Decline("the function is optimized for size"));
    }
    if func.target().vector_bytes.is_none() {
        return Err(Decline("the target has no vectors here"));
    }
    Head::check(func, inside)?;
    let is_few =
        |&(_, trips): &(Edge, TripCount)| matches!(trips, TripCount::Constant(..=MOST_FEW_TRIPS));
    if func.trip_counts(inside).iter().any(is_few) {
        return Err(TOO_FEW);
    }

    let (mut found, mut reason) = (Vec::new(), None);
    for run in runs {
        match candidate(func, inside, run) {
            Ok(candidate) => found.push(candidate),
            Err(decline) => _ = reason.get_or_insert(decline),
        }
    }
    found.sort_by(|a, b| b.odds.total_cmp(&a.odds));
    found.truncate(MOST_CANDIDATES);
    for index in (0..found.len()).rev() {
        let twins =
            found[..index].iter().filter(|earlier| earlier.path == found[index].path).count();
        if twins > 0 {
            found[index].path += &format!(" (variant {})", twins + 1);
        }
    }
    reason.filter(|_| found.is_empty()).map_or(Ok(found), Err)
}

fn candidate(func: &Function, inside: &Loop, run: Run) -> Result<Candidate, Decline> {
    if suits_the_vectorizer(func, inside, &run) {
        return Err(Decline(
            "the loop runs to its end whatever it reads, which suits the compiler's own vectorizer",
        ));
    }
    if run.streams.iter().any(|address| is_in_short_literal(func, address)) {
        return Err(TOO_FEW);
    }
    // Of the variants of a path, that for options which are off is the likeliest.
    let is_option_on = |it: &&Term| matches!(it.expr(), Expr::Compare(Predicate::Ne, _, zero) if zero.constant() == Some(0));
    let options = run.assumes.chain(Opcode::And).iter().filter(is_option_on).count();
    let odds = odds(&run.test) * 0.95f64.powi(options as i32);
    if odds == 0.0 {
        return Err(Decline("no path through the loop can repeat"));
    }
    let search = Search::plan(func, run)?;
    Ok(Candidate { path: words::describe(&search.run), costs: costs(func, &search), odds, search })
}

/// Without a profile, a path that has rivals must look like the common one. For bytes it is enough
/// that it takes blanks or letters, which come in runs. `widened` has the headers of inner loops.
pub fn guess(
    mut candidates: Vec<Candidate>,
    inside: &Loop,
    widened: &[Block],
) -> Result<Candidate, Decline> {
    let best = candidates.swap_remove(0);
    let run = &best.search.run;
    // A state machine that has an inner loop for its common state seldom stays in another.
    let names_a_state = |it: &Term| match it.expr() {
        Expr::Compare(Predicate::Eq, _, state) => state.constant().is_some_and(|state| state != 0),
        Expr::Within(_, states) => *states[0].start() != 0,
        _ => false,
    };
    let is_in_a_state = run.assumes.chain(Opcode::And).iter().any(names_a_state);
    if widened.iter().any(|header| is_in_a_state || run.blocks.contains(header)) {
        return Err(Decline("a loop inside it is widened"));
    }
    if Class::of(&run.test).is_some_and(|(_, class)| class.members().eq(0x80..0xc0)) {
        return Err(Decline("the loop skips the rest of one UTF-8 character, which is short"));
    }
    let is_order = |it: &Term| match it.expr() {
        Expr::Compare(Predicate::Eq | Predicate::Ne, ..) => false,
        Expr::Compare(_, _, other) => other.constant().is_none(),
        _ => false,
    };
    let tests = run.test.chain(Opcode::And);
    let is_in_a_sort =
        (inside.depth() > 1 && tests.len() == 1) || run.transfer.is_some() && run.has_rivals;
    if is_in_a_sort && tests.iter().all(is_order) {
        return Err(Decline(
            "the loop looks like a part of a sort or a merge, whose runs are short; a profile would tell",
        ));
    }
    let least_odds = if run.element_bytes == 1 { 0.1 } else { 0.8 };
    if run.has_rivals && best.odds < least_odds {
        return Err(Decline(
            "the path that could be widened does not look like the common one; a profile would tell",
        ));
    }
    Ok(best)
}

fn is_in_short_literal(func: &Function, address: &Term) -> bool {
    let is_short = |value: Value| {
        let op = func.defining_op(value).filter(|&op| func.opcode(op) == Opcode::String);
        op.is_some_and(|op| matches!(func.detail(op), host::Detail::Bytes(text) if text.len() as u128 <= MOST_FEW_TRIPS))
    };
    match address.expr() {
        Expr::Binary(Opcode::Offset, base, _) => is_in_short_literal(func, base),
        &Expr::Value(value) => {
            is_short(value) || func.passed_values(value).into_iter().any(is_short)
        }
        _ => false,
    }
}

/// A search at its head would keep the compiler from vectorizing all paths of such a loop.
fn suits_the_vectorizer(func: &Function, inside: &Loop, run: &Run) -> bool {
    let stops_it = |op| matches!(func.opcode(op), Opcode::Call | Opcode::Switch);
    if !inside.is_innermost()
        || func.ops_in(inside.blocks()).any(stops_it)
        || func.trip_count(inside).is_none()
    {
        return false;
    }
    let evolution = func.evolution(inside);
    let mut stores = func.ops_in(&run.blocks).filter_map(|op| func.cast::<host::Store>(op));
    run.transfer.is_none()
        || stores.all(|store| evolution.step(store.address(func)).is_some_and(|step| step != 0))
}

/// Roughly how often a byte occurs in text, markup and source code.
fn frequency(byte: u8) -> f64 {
    match byte {
        b' ' => 0.125,
        b'a'..=b'z' => 0.019,
        b'A'..=b'Z' | b'0'..=b'9' => 0.005,
        b'\t' | b'\n' | b'!'..=b'~' => 0.0054,
        _ => 0.0001,
    }
}

fn odds(test: &Term) -> f64 {
    if let Some((_, class)) = Class::of(test) {
        return class.members().map(frequency).sum();
    }
    let has_element = |side: &Term| side.subterms().any(|it| matches!(it.expr(), Expr::Element(_)));
    match test.expr() {
        Expr::Binary(Opcode::And, a, b) => odds(a) * odds(b),
        Expr::Binary(Opcode::Or, a, b) => (odds(a) + odds(b)).min(1.0),
        Expr::Compare(predicate @ (Predicate::Eq | Predicate::Ne), a, b) if has_element(test) => {
            // Two arrays are compared because they are alike, and one is searched for what is rare.
            let is_masked = matches!(a.expr(), Expr::Binary(Opcode::And, ..));
            let equal = if has_element(a) && has_element(b) {
                0.9
            } else if is_masked {
                0.5
            } else {
                0.05
            };
            if *predicate == Predicate::Eq { equal } else { 1.0 - equal }
        }
        _ => 0.5,
    }
}

/// In cycles of a processor that does about three ops in one.
fn costs(func: &Function, search: &Search) -> Costs {
    let run = &search.run;
    let ops = func.ops_in(&run.blocks).filter(|&op| {
        !func.is_implicit(op) && !func.opcode(op).is_free() && func.opcode(op) != Opcode::Br
    });
    let iteration = (ops.count() as f64 / 3.0).max(1.5);
    let accesses = run.streams.len() as u32 + u32::from(run.transfer.is_some());
    let per_vector = f64::from(search.lanes.test.cost() + accesses + 3) / 3.0;
    let vectors = run.stride.abs() as f64 / f64::from(search.vector_bytes);
    let first_step = per_vector * f64::from(search.step_bytes / search.vector_bytes);
    let copy = if run.transfer.is_some() { 4.0 + 2.0 * iteration } else { 0.0 };
    Costs {
        iteration,
        wide_iteration: per_vector * vectors,
        start: 3.0 + 1.5 * iteration + 0.75 * first_step + copy,
    }
}
