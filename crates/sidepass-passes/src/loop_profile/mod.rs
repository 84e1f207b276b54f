//! `loop-profile`: counts what the loops of a program do, for the passes that take `profile=`.
//!
//! It finds the same runs as `widen-search` and the same accesses as `prefetch`. At the head of
//! each loop it then tests their guards, in every iteration, and tells `runtime.c`.

use sidepass_sdk::prelude::*;

use crate::loop_head::Head;
use crate::prefetch::{self, Site};
use crate::profile::{Description, RunDescription, identity};
use crate::widen_compare::matcher;
use crate::widen_search::choice::{self, Candidate};

pub(crate) struct LoopProfile;

/// The functions of `runtime.c`. Each takes the loop's record and the position of its counters.
struct Hooks {
    iteration: sidepass_sdk::Callee,
    run: sidepass_sdk::Callee,
    access: sidepass_sdk::Callee,
}

struct Subject<'a> {
    inside: &'a Loop,
    anchor: Op,
    entries: Vec<Edge>,
    candidates: Vec<Candidate>,
    sites: Vec<Site>,
    description: Description,
}

impl Pass for LoopProfile {
    const INFO: Info = Info::new("loop-profile")
        .summary("Measures the loops of a program, for the option profile= of other passes")
        .stage(Stage::Loop)
        .loops_only()
        .instruments()
        .runtime(include_str!("runtime.c"));

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let (loops, mut ids) = (func.loops(), identity::of_loops(func));
        let mut subjects = Vec::new();
        for inside in loops.iter() {
            let anchor = func.loop_anchor(inside);
            if let Err(reason) = Head::check(func, inside) {
                cx.missed(anchor, reason);
                continue;
            }
            let found = choice::candidates(func, inside, cx);
            let why_not = found.as_ref().err().map(Decline::to_string);
            let (candidates, sites) =
                (found.unwrap_or_default(), prefetch::sites(func, inside).unwrap_or_default());
            let place = func.location(candidates.first().map_or(anchor, |it| it.search.run.anchor));
            let description = Description {
                id: ids.remove(&inside.header()).expect("each loop has an id"),
                unit: cx.unit().source.clone(),
                name: func.name().into(),
                file: place.file,
                line: place.line,
                why_not,
                is_comparison: inside.is_innermost() && matcher::find(func, inside, cx).is_ok(),
                runs: candidates
                    .iter()
                    .map(|it| RunDescription { path: it.path.clone(), costs: it.costs })
                    .collect(),
                sites: sites.iter().map(|site| site.kind().into()).collect(),
            };
            subjects.push(Subject {
                inside,
                anchor,
                entries: inside.entries().to_vec(),
                candidates,
                sites,
                description,
            });
        }
        for subject in subjects {
            let record = create_record(cx, func.target().word, &subject.description)?;
            instrument(func, &subject, &record, &Hooks::declare(cx, func.target().word)?);
            cx.applied(subject.anchor, "measured").data("paths", subject.candidates.len());
        }
        Ok(())
    }
}

impl Hooks {
    fn declare(cx: &mut Context, word: Type) -> Result<Self> {
        Ok(Self {
            iteration: cx.declare("sidepass_loop_iteration", &[Type::PTR, word], None)?,
            run: cx.declare("sidepass_loop_run", &[Type::PTR, word, word], None)?,
            access: cx.declare("sidepass_loop_access", &[Type::PTR, word, Type::PTR], None)?,
        })
    }
}

/// A `struct record` of `runtime.c`.
fn create_record(cx: &mut Context, word: Type, description: &Description) -> Result<Symbol> {
    let count = Constant::int(word.bits().unwrap_or(64), description.counter_count() as u32);
    let text = Constant::string(&sidepass_sdk::json::to_string(description)?);
    let members = vec![Constant::Null, count, text, Constant::Null];
    cx.create_global(
        Global::new("sidepass_loop", Constant::Aggregate { members }).in_section("sidepass_loops"),
    )
}

fn instrument(func: &mut Function, subject: &Subject, record: &Symbol, hooks: &Hooks) {
    let (word, description) = (func.target().word, &subject.description);
    let head = Head::insert(func, subject.inside);
    let mut at = func.at_start(func.entry()).located_at(subject.anchor);
    let (zero, one) = (at.int(word, 0), at.int(word, 1));
    let is_entry = |edge: Edge| {
        subject.entries.iter().any(|it| (it.from, it.index) == (edge.from, edge.index))
    };
    let is_first =
        func.add_block_arg(head.block, word, |edge| if is_entry(edge) { one } else { zero });
    let mut at = func.at_end(head.block).located_at(subject.anchor);
    let record = at.address(record);
    at.call(&hooks.iteration, &[record, is_first]);

    // Each run's length so far goes round the loop, and is 0 on the way in.
    let mut block = head.block;
    let mut lengths = Vec::new();
    for (index, candidate) in subject.candidates.iter().enumerate() {
        let before = func.add_block_arg(head.block, word, |_| zero);
        let (failed, counted) = (func.create_block(&[]), func.create_block(&[word]));
        let scope = &mut candidate.search.run.scope(func, &head.args);
        let passed = candidate.search.build_guards(func, block, failed, scope);
        let mut at = func.at_end(passed);
        let longer = at.add(before, one);
        at.br(counted, &[longer]);
        func.at_end(failed).br(counted, &[zero]);
        let length = func.block_args(counted)[0];
        let mut at = func.at_end(counted);
        let position = at.int(word, Description::run_position(index) as u32);
        at.call(&hooks.run, &[record, position, length]);
        lengths.push(length);
        block = counted;
    }
    func.at_end(block).br(head.header, &head.args);
    for edge in func.incoming(head.block).into_iter().filter(|&edge| !is_entry(edge)) {
        let mut args = func.edge_args(edge).to_vec();
        args.splice(args.len() - lengths.len().., lengths.iter().copied());
        func.redirect(edge, head.block, &args);
    }

    for (index, site) in subject.sites.iter().enumerate() {
        for access in site.accesses() {
            let address = func.operands(access)[0];
            let mut at = func.before(access);
            let position = at.int(word, description.site_position(index) as u32);
            at.call(&hooks.access, &[record, position, address]);
        }
    }
}
