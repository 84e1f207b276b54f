//! `licm`: computes before a loop what is the same in each of its iterations.
//!
//! Two questions stay apart. Does an op give the same result each time? And may it run before the
//! loop, perhaps when the loop would not have run it at all? `early` answers the second.

mod early;
mod object_size;
mod pressure;

use std::collections::{BTreeMap, HashSet};

use sidepass_sdk::prelude::*;

use early::Timing;

/// Each load is checked against each op that writes, so a loop with more keeps its loads.
const MOST_WRITERS: usize = 500;

/// Each hoisted value lives through a whole loop, and many such slow the register allocator down.
const MOST_HOISTED: usize = 200;

pub struct Licm;

impl Pass for Licm {
    const INFO: Info = Info::new("licm")
        .summary("Hoists invariant arithmetic and loads out of loops")
        .stage(Stage::Early)
        .loops_only();

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let mut timing = Timing::new(func, cx)?;
        let mut missed = Missed::new();
        let mut budget = MOST_HOISTED;
        // From the outside in, so that an op moves once, and as far as it can.
        for inside in func.loops().iter() {
            timing.enter(func, inside);
            let invariants = find_invariants(func, cx, inside, &timing, &mut missed)?;
            let invariants = pressure::affordable(func, inside, invariants, &mut missed);
            let mut chosen = worth_moving(func, invariants);
            if let Some(&first) = chosen.get(budget) {
                missed.insert(first, format!("the function has had its {MOST_HOISTED} hoists"));
                chosen.truncate(budget);
            }
            budget -= chosen.len();
            if chosen.is_empty() {
                continue;
            }
            match func.ensure_preheader(inside) {
                Ok(preheader) => {
                    for op in chosen {
                        missed.remove(&op);
                        hoist(func, cx, op, preheader, inside, &timing);
                    }
                }
                Err(why) => missed.extend(chosen.into_iter().map(|op| (op, why.to_string()))),
            }
        }
        for (op, reason) in missed {
            cx.missed(op, reason);
        }
        Ok(())
    }
}

/// Why each op stays in the innermost loop in which its operands are invariant.
type Missed = BTreeMap<Op, String>;

/// The ops that can leave a loop, each after those that it uses.
fn find_invariants(
    func: &Function,
    cx: &mut Context,
    inside: &Loop,
    timing: &Timing,
    missed: &mut Missed,
) -> Result<Vec<Op>> {
    let ops = || func.ops_in(inside.blocks());
    let writers: Vec<Op> = ops().filter(|&op| func.effects(op).contains(Effects::WRITES)).collect();
    let mut invariants = Vec::new();
    let mut known = HashSet::new();
    for op in ops().filter(|&op| is_candidate(func, op)) {
        let is_invariant =
            |value: &Value| known.contains(value) || !func.is_defined_in(*value, inside);
        if !func.operands(op).iter().all(is_invariant) {
            continue;
        }
        // A part of a statement moves with that statement, and is judged with it.
        if !func.is_implicit(op) {
            let obstacle = match func.cast::<host::Load>(op) {
                Some(load) => changing_memory(func, cx, load, &writers)?,
                None => object_size::check(func, op).err().map(|why| why.to_string()),
            };
            let obstacle = obstacle.or_else(|| Some(timing.check(func, op).err()?.to_string()));
            if let Some(reason) = obstacle {
                missed.insert(op, reason);
                continue;
            }
            invariants.push(op);
        }
        known.extend(func.results(op));
    }
    Ok(invariants)
}

fn is_candidate(func: &Function, op: Op) -> bool {
    if func.is_implicit(op) {
        let has_one_user = func.results(op).all(|value| func.uses(value).nth(1).is_none());
        func.opcode(op).is_arithmetic() && func.effects(op).is_empty() && has_one_user
    } else {
        func.opcode(op).is_arithmetic() || func.opcode(op) == Opcode::Load
    }
}

/// Why a load may give another value in a later iteration, if it may.
fn changing_memory(
    func: &Function,
    cx: &mut Context,
    load: host::Load,
    writers: &[Op],
) -> Result<Option<String>> {
    if func.flags(load).intersects(Flags::VOLATILE | Flags::ATOMIC) {
        return Ok(Some("the load is volatile or atomic".into()));
    }
    if writers.len() > MOST_WRITERS {
        return Ok(Some(format!("the loop has more than {MOST_WRITERS} stores and calls")));
    }
    let pairs: Vec<(Op, Op)> = writers.iter().map(|&writer| (load.op(), writer)).collect();
    let answers = writers.iter().zip(cx.may_alias(&pairs)?);
    // An atomic op on any address may make another thread's stores visible.
    let mut culprits =
        answers.filter(|&(&op, alias)| alias || func.flags(op).contains(Flags::ATOMIC));
    Ok(culprits.next().map(|(&writer, _)| {
        let line = func.location(writer).line;
        let place = if line == 0 { "in the loop".into() } else { format!("on line {line}") };
        match func.opcode(writer) {
            Opcode::Store => format!("the load may alias the store {place}"),
            Opcode::Call => format!("the call {place} may change what the load reads"),
            _ => format!("the statement {place} may change what the load reads"),
        }
    }))
}

/// Drops the invariants that cost nothing, unless one that stays in the list uses them.
fn worth_moving(func: &Function, mut invariants: Vec<Op>) -> Vec<Op> {
    let mut needed = HashSet::new();
    invariants.reverse();
    invariants.retain(|&op| {
        let moves =
            !func.opcode(op).is_free() || func.results(op).any(|value| needed.contains(&value));
        if moves {
            needed.extend(early::inputs(func, op));
        }
        moves
    });
    invariants.reverse();
    invariants
}

fn hoist(func: &mut Function, cx: &mut Context, op: Op, to: Block, from: &Loop, timing: &Timing) {
    func.at_end(to).move_here(op);
    timing.make_defined(func, op);
    if !func.opcode(op).is_free() {
        let name = func.opcode(op).as_str();
        cx.applied(op, format!("hoisted {name} out of the loop"))
            .data("op", name)
            .data("depth", from.depth());
    }
}
