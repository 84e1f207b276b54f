//! Follows every pointer, size and offset through a whole program, and finds what of each struct's
//! layout the program could observe.
//!
//! It is an inclusion-based points-to analysis, after Andersen. A node is a variable of one call,
//! or a field of one object, and holds each [`Value`] that it may ever have. A pointer's value
//! names an object and a field in it, so a cast changes nothing: what counts is whether an access
//! finds the type that it expects. `rules/mod.rs` lists the uses that are understood. Any other makes
//! the object *escape*: its structs are refused, what it holds escapes too, and whatever is read
//! from it is unknown. An access through an unknown pointer refuses the struct that it names.
//!
//! Each call gets a copy of its function, so one wrapper can serve many types. That is tried first
//! without limit, and then for ever smaller functions until the work fits a budget.

mod calls;
mod escapes;
mod extents;
mod frames;
mod graph;
mod library;
mod link;
mod outside;
mod places;
mod rules;
mod verdicts;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Field, Format, Range};
use crate::facts::{Cause, Program};
use frames::{Call, Frame};
use graph::{Graph, NOWHERE, Node, Value};
pub use link::{Linkage, Records};
use places::{Place, PlaceData, Shape};
use rules::Rule;
pub use verdicts::Verdict;
use verdicts::{At, Findings};

/// The most ops that a function may grow to and still be copied for each call, at each attempt.
const COPY_LIMITS: [usize; 4] = [usize::MAX, 3000, 400, 60];
/// From this limit down, all objects of one struct are one, and what is refused is not followed.
const COARSE: usize = 400;

/// How many values may move in one attempt, besides `STEPS_PER_OP` for each op of the program.
const STEPS: usize = 3_000_000;
const STEPS_PER_OP: usize = 100;
/// How many ops the copies of one attempt may have, besides `COPIES` times the program's own.
const OPS: usize = 300_000;
const COPIES: usize = 4;

/// The verdict on each of `records`.
pub fn solve<'p>(
    program: &'p Program,
    records: &Records<'p>,
    linkage: &Linkage<'p>,
) -> Vec<Verdict> {
    let ops: usize = linkage.functions().map(|(_, code)| code.ops.len()).sum();
    let attempt = |limit: usize| {
        let (copied, total) = linkage.copied_under(limit);
        let mut solver = Solver {
            program,
            records,
            linkage,
            copied,
            is_coarse: limit <= COARSE,
            ops_left: (OPS + COPIES * ops).checked_sub(total).map(|_| OPS + COPIES * ops)?,
            graph: Graph::new(STEPS + STEPS_PER_OP * ops),
            findings: Findings::new(program, records),
            state: State::default(),
        };
        solver.start();
        solver.run().then_some(solver.findings)
    };
    let findings = COPY_LIMITS.into_iter().find_map(attempt).unwrap_or_else(|| {
        let mut findings = Findings::new(program, records);
        for (record, views) in (0..).zip(&records.views) {
            let why = findings.why(
                Cause::NotUnderstood,
                "the program is too large to follow",
                (&views[0].site).into(),
            );
            findings.refuse(record, why);
        }
        findings
    });
    findings.verdicts()
}

struct Solver<'a, 'p> {
    program: &'p Program,
    records: &'a Records<'p>,
    linkage: &'a Linkage<'p>,
    /// The symbols of the functions that are copied for each call.
    copied: FxHashSet<u32>,
    is_coarse: bool,
    ops_left: usize,
    graph: Graph,
    findings: Findings<'a, 'p>,
    state: State<'p>,
}

#[derive(Default)]
struct State<'p> {
    /// Each with its two operands and its place in the source.
    rules: Vec<(Rule<'p>, [Node; 2], At<'p>)>,
    places: Vec<PlaceData>,
    /// The objects of each allocation, copy or variable.
    objects: FxHashMap<(u32, Shape), Place>,
    sites: u32,
    /// Holds every number.
    any: Node,
    /// The fields that each access past the end of a field reaches.
    overruns: FxHashMap<(Place, i64), Vec<Place>>,
    paths: indexmap::IndexSet<Vec<Field>>,
    formats: indexmap::IndexSet<&'p Format>,
    frames: Vec<Frame>,
    calls: Vec<Call<'p>>,
    /// The symbols that `main` leads to, or another that code outside the program can reach.
    used: FxHashSet<u32>,
    /// What a `Value::Handle` stands for.
    handles: Vec<calls::Argument<'p>>,
    /// The frame that all calls of a definition share, if they get no copy.
    shared_frames: FxHashMap<link::Definition, u32>,
    /// The values of each symbol's address.
    addresses: FxHashMap<u32, Node>,
    /// The variables that are in use, and whose initialisers have yet to run.
    initializers: Vec<link::Definition>,
    escaped_functions: FxHashSet<u32>,
    escaped_handles: FxHashSet<u32>,
    has_lost_cookies: bool,
    /// What the library keeps between calls, by name.
    kept: FxHashMap<&'static str, Node>,
    /// The pairs of members of unions between which values flow.
    overlaid: FxHashSet<(Place, Place)>,
    /// What is done only if nothing else has happened by the end.
    last_resorts: Vec<LastResort<'p>>,
    doubts: Vec<rules::Doubt<'p>>,
    comparisons: Vec<rules::Comparison<'p>>,
    texts: rules::Texts<'p>,
    /// Each block that may start a page, with its size.
    mapped: FxHashSet<(Place, Value)>,
    /// The pointer and the size of each call that works on whole pages.
    paged: Vec<([Node; 2], At<'p>)>,
}

enum LastResort<'p> {
    /// A node that is still empty gives a value to another.
    IfEmpty { watched: Node, to: Node, value: Value },
    /// A pointer steps back from the start of an array. That is fine if it may have left the
    /// start, or if the step is an index that turns out to have other values.
    StepsBack { pointer: Node, index: Node, to: Node, place: Place, at: At<'p> },
    /// A field is used of a struct that is not there. A walk never does so at the head of a list.
    Strays { to: Node, pointer: Value, field: Field, at: At<'p> },
}

impl<'p> Solver<'_, 'p> {
    /// Whether it gets to the end within its budget.
    fn run(&mut self) -> bool {
        loop {
            while let Some(variable) = self.state.initializers.pop() {
                self.new_frame(variable, None);
            }
            while let Some((watchers, values)) = self.graph.next() {
                for (rule, side) in watchers {
                    values.iter().for_each(|&value| self.deliver(rule, side, value));
                }
                for record in self.findings.newly_refused.drain(..).filter(|_| self.is_coarse) {
                    self.graph.forget_size(record);
                }
                if self.ops_left == 0 {
                    return false;
                }
            }
            if self.graph.is_exhausted() {
                return false;
            }
            if !self.state.initializers.is_empty() {
                continue;
            }
            let resorts = std::mem::take(&mut self.state.last_resorts);
            if resorts.is_empty() && !self.fill_empty_numbers() && !self.settle_doubts() {
                break;
            }
            let has_strays = resorts.iter().any(|it| matches!(it, LastResort::Strays { .. }));
            let heads = if has_strays { self.list_heads() } else { FxHashSet::default() };
            resorts.into_iter().for_each(|resort| self.resort_to(resort, &heads));
        }
        std::mem::take(&mut self.state.comparisons)
            .into_iter()
            .for_each(|found| self.compare(found));
        self.judge_texts();
        self.judge_pages();
        true
    }

    /// A rule of two operands sees neither until it has both. A number that has come from nowhere, as
    /// one from a null pointer has, must not hide the other. Gives whether there was one.
    fn fill_empty_numbers(&mut self) -> bool {
        let mut empty = Vec::new();
        for (index, (rule, [first, second], _)) in self.state.rules.iter().enumerate() {
            let is_empty = [*first, *second].map(|node| self.graph.is_empty(node));
            match (rule, is_empty) {
                (
                    Rule::Step(..)
                    | Rule::Span(_)
                    | Rule::Binary(..)
                    | Rule::Narrow(..)
                    | Rule::When(..),
                    [false, true],
                ) => empty.push((index, 1)),
                (Rule::Binary(..), [true, false]) | (Rule::Allocate(..), [true, _]) => {
                    empty.push((index, 0))
                }
                _ => {}
            }
        }
        for &(index, side) in &empty {
            let node = &mut self.state.rules[index].1[side];
            if *node == NOWHERE {
                *node = self.graph.node();
                self.graph.watch(*node, (index as u32, side as u8));
            }
            self.graph.add(*node, Value::Number(Range::NATURAL));
        }
        !empty.is_empty()
    }

    /// Applies a rule to a new value of one operand, with each value of the other.
    fn deliver(&mut self, rule: u32, side: u8, value: Value) {
        let (rule, operands, at) = self.state.rules[rule as usize];
        if !rule.is_binary() {
            self.graph.spend(1);
            return self.apply(rule, [value, Value::Number(Range::ZERO)], operands, at);
        }
        for other in self.graph.values(operands[1 - usize::from(side)]) {
            self.graph.spend(1);
            self.apply(rule, if side == 0 { [value, other] } else { [other, value] }, operands, at);
        }
    }

    fn resort_to(&mut self, resort: LastResort<'p>, heads: &FxHashSet<Place>) {
        match resort {
            LastResort::Strays { to, pointer: Value::Stray(link, path), field, at }
                if heads.contains(&link) =>
            {
                self.use_twin(to, link, path, field, at)
            }
            LastResort::Strays { to, pointer, field, at } => self.mistake(to, pointer, field.0, at),
            LastResort::IfEmpty { watched, to, value } => {
                if self.graph.is_empty(watched) {
                    self.graph.add(to, value);
                }
            }
            LastResort::StepsBack { pointer, index, to, place, at } => {
                let has_moved = |value: &Value| matches!(value, Value::Pointer(other, position) if *other == place && !position.is_start());
                let may_fit = |value: &Value| matches!(value, Value::Number(range) if range.1 >= 0);
                if !self.graph.values(pointer).iter().any(has_moved)
                    && !self.graph.values(index).iter().any(may_fit)
                {
                    let why = self.findings.why(
                        Cause::FieldAddress,
                        "a pointer to a field is moved to before it",
                        at,
                    );
                    self.lose(place, to, why);
                }
            }
        }
    }
}
