//! Recognizes a compare loop by what it does: it has no effects, what it carries can be foretold
//! while two loaded elements are equal, and it goes on while they are and each of its other tests,
//! on a counter or on an invariant, passes.

use std::collections::HashSet;

use sidepass_sdk::Evolution;
use sidepass_sdk::host::Load;
use sidepass_sdk::prelude::*;

use super::conditions::{compared_elements, element_pair, required};
use super::path::{MANY_PATHS, Path, Step};

const NO_SEARCH: Decline =
    Decline("the loop does not stop at the first difference between two integer arrays");
const NOT_A_COUNTER: Decline = Decline("the loop carries a value that is not a counter");

pub struct CompareLoop {
    /// An iteration that finds equal elements, in the order in which it runs.
    pub steps: Vec<Step>,
    pub evolution: Evolution,
    /// One for each argument of the header.
    pub carried: Vec<Carried>,
    pub limits: Vec<Limit>,
    /// The compare of the two elements.
    pub test: Op,
    /// Where the loop goes when they differ, if it is sure to leave at once, and in one way.
    pub exit: Option<Edge>,
    pub addresses: [Value; 2],
    pub element_bytes: u32,
}

/// An argument of the header, over iterations that find equal elements.
#[derive(Clone, Copy)]
pub struct Carried {
    pub arg: Value,
    /// What it is in the next iteration.
    pub next: Value,
    pub moves: Moves,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moves {
    /// By this step in each iteration.
    Always(i128),
    /// By this step in each if it does in the first, which is checked at run time.
    LikeTheFirst(i128),
    /// Each iteration sets it without reading it, as in `last = i` or `c = a[i]`.
    Afresh,
}

/// The loop goes on only while `counter predicate bound`, and the counter moves toward the bound.
pub struct Limit {
    pub counter: Value,
    pub step: i128,
    pub predicate: Predicate,
    pub bound: Value,
}

impl CompareLoop {
    pub fn find(func: &Function, inner: &Loop) -> Result<Self, Decline> {
        check_effects(func, inner)?;
        let evolution = func.evolution(inner);
        let mut path = Path::find(func, inner)?;
        let tested = path.tested(func);
        let is_flag = |arg: &Value| tested.contains(arg) && evolution.step(*arg).is_none();
        let args = func.block_args(inner.header());
        let flags: Vec<Value> = args.iter().copied().filter(is_flag).collect();
        if path.forks && flags.is_empty() {
            return Err(MANY_PATHS);
        }
        let compare = path.steps.iter().find_map(|&step| match step {
            Step::Compute(op) => Some((op, elements_of(func, &evolution, op)?)),
            _ => None,
        });
        let (compare, loads) = compare.ok_or(NO_SEARCH)?;
        let steady = steady_values(func, &evolution, &path, &flags, loads);
        let verdicts: Vec<(Value, bool)> = (path.steps.iter())
            .filter_map(|&step| match step {
                Step::Require(value, wanted) if steady.contains(&value) => Some((value, wanted)),
                _ => None,
            })
            .collect();
        let equal = tests_of_equality(func, &verdicts, loads);
        if equal.is_empty() && flags.is_empty() {
            return Err(NO_SEARCH);
        }

        let mut limits = Vec::new();
        for step in &mut path.steps {
            match *step {
                Step::Require(condition, wanted) if equal.contains(&(condition, wanted)) => {
                    *step = Step::RequireEqual(condition, wanted);
                }
                Step::Require(condition, wanted)
                    if evolution.step(condition) != Some(0) && !steady.contains(&condition) =>
                {
                    limits.push(limit(func, &evolution, condition, wanted)?);
                }
                Step::Compute(op) if !loads.iter().any(|load| load.op() == op) => {
                    check_skippable(func, &evolution, op)?;
                }
                _ => {}
            }
        }
        let carried = args.iter().zip(&path.next);
        let carried = carried
            .map(|(&arg, &next)| carried_value(func, &evolution, &path, &steady, arg, next))
            .collect::<Result<Vec<_>, _>>()?;
        check_fresh_values(func, inner, &path, &carried)?;
        let element_bytes = element_bytes(func, &evolution, loads)?;
        let addresses = loads.map(|load| load.address(func));

        let is_straight = !path.forks && !path.steps.iter().any(|it| matches!(it, Step::Bind(..)));
        let exit = path.exits.iter().find(|(condition, _)| {
            is_straight
                && verdicts == equal
                && matches!(equal[..], [(only, _)] if only == *condition)
        });
        let exit = exit.map(|&(_, edge)| edge);
        let test = equal.first().and_then(|it| func.defining_op(it.0)).unwrap_or(compare);
        let steps = path.steps;
        Ok(Self { steps, evolution, carried, limits, test, exit, addresses, element_bytes })
    }
}

fn check_effects(func: &Function, inner: &Loop) -> Result<(), Decline> {
    let flags: Flags = func.ops_in(inner.blocks()).map(|op| func.flags(op)).collect();
    let effects: Effects = func.ops_in(inner.blocks()).map(|op| func.effects(op)).collect();
    let reason = if flags.contains(Flags::ATOMIC) {
        "the loop has an atomic access"
    } else if flags.contains(Flags::VOLATILE) {
        "the loop has a volatile access"
    } else if !(effects - Effects::READS - Effects::MAY_TRAP).is_empty() {
        "the loop has side effects: it stores, calls a function or may throw"
    } else {
        return Ok(());
    };
    Err(Decline(reason))
}

/// The two loads, if an op gives one result whenever they give the same bits.
fn elements_of(func: &Function, evolution: &Evolution, op: Op) -> Option<[Load; 2]> {
    let (Opcode::Compare | Opcode::Sub | Opcode::Xor, &[lhs, rhs]) =
        (func.opcode(op), func.operands(op))
    else {
        return None;
    };
    let changes = |value| evolution.step(value).is_none();
    element_pair(func, lhs, rhs).filter(|_| changes(lhs) && changes(rhs))
}

fn are_same(a: [Load; 2], b: [Load; 2]) -> bool {
    let ([a, b], [c, d]) = (a.map(|load| load.op()), b.map(|load| load.op()));
    (a, b) == (c, d) || (a, b) == (d, c)
}

/// The values, besides invariants, that are the same in all iterations that find equal elements,
/// provided that the flags are.
fn steady_values(
    func: &Function,
    evolution: &Evolution,
    path: &Path,
    flags: &[Value],
    loads: [Load; 2],
) -> HashSet<Value> {
    let mut steady: HashSet<Value> = flags.iter().copied().collect();
    for &step in &path.steps {
        let is_steady = |value: &Value| steady.contains(value) || evolution.step(*value) == Some(0);
        let value = match step {
            Step::Bind(arg, value) => is_steady(&value).then_some(arg),
            Step::Compute(op) => func.result(op).filter(|_| {
                elements_of(func, evolution, op).is_some_and(|pair| are_same(pair, loads))
                    || (func.effects(op).is_empty() && func.operands(op).iter().all(is_steady))
            }),
            _ => None,
        };
        steady.extend(value.filter(|&value| evolution.step(value).is_none()));
    }
    steady
}

/// The test that passes exactly for equal elements, or `a <= b` and `a >= b`, or else none.
fn tests_of_equality(
    func: &Function,
    tests: &[(Value, bool)],
    loads: [Load; 2],
) -> Vec<(Value, bool)> {
    use Predicate::*;
    let is_equality = |&(condition, wanted): &(Value, bool)| {
        compared_elements(func, condition, wanted).is_some_and(|pair| are_same(pair, loads))
    };
    let order = |(condition, wanted)| {
        let (lhs, predicate, rhs) = required(func, condition, wanted)?;
        let pair = element_pair(func, lhs, rhs).filter(|&pair| are_same(pair, loads))?;
        Some(if pair[0].op() == loads[0].op() { predicate } else { predicate.swapped() })
    };
    match (tests.iter().copied().find(is_equality), tests) {
        (Some(test), _) => vec![test],
        (None, &[first, second]) => match (order(first), order(second)) {
            (Some(a @ (Ule | Uge | Sle | Sge)), Some(b)) if a == b.swapped() => tests.to_vec(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

fn carried_value(
    func: &Function,
    evolution: &Evolution,
    path: &Path,
    steady: &HashSet<Value>,
    arg: Value,
    next: Value,
) -> Result<Carried, Decline> {
    let ty = func.type_of(arg);
    let moves = match evolution.step(arg) {
        _ if path.source(next) == arg => Moves::Always(0),
        _ if ty.bits().is_none() && ty != Type::PTR => return Err(NOT_A_COUNTER),
        Some(step) if evolution.inductions().iter().any(|it| it.value == arg) => {
            Moves::Always(step)
        }
        Some(step) => Moves::LikeTheFirst(step),
        None if !steady.contains(&arg) => Moves::Afresh,
        None if ty != Type::PTR && (evolution.step(next) == Some(0) || steady.contains(&next)) => {
            Moves::LikeTheFirst(0)
        }
        None => return Err(NOT_A_COUNTER),
    };
    Ok(Carried { arg, next, moves })
}

/// What is set afresh must follow from the counters and the elements of one iteration.
fn check_fresh_values(
    func: &Function,
    inner: &Loop,
    path: &Path,
    carried: &[Carried],
) -> Result<(), Decline> {
    let read = path.with_inputs(func, carried.iter().map(|it| it.next).collect());
    for (index, it) in carried.iter().enumerate().filter(|(_, it)| it.moves == Moves::Afresh) {
        if read.contains(&it.arg) {
            return Err(NOT_A_COUNTER);
        }
        // The compiler could warn about a use that the source does not have.
        let is_unset = |edge| func.defined_by::<host::Undef>(func.edge_args(edge)[index]).is_some();
        if func.incoming(inner.header()).into_iter().any(is_unset) {
            return Err(Decline("the loop carries a variable that is unset before it"));
        }
    }
    Ok(())
}

fn limit(
    func: &Function,
    evolution: &Evolution,
    condition: Value,
    wanted: bool,
) -> Result<Limit, Decline> {
    use Predicate::*;
    let find = || {
        let (lhs, predicate, rhs) = required(func, condition, wanted)?;
        let limit = match (evolution.step(lhs)?, evolution.step(rhs)?) {
            (step, 0) => Limit { counter: lhs, step, predicate, bound: rhs },
            (0, step) => Limit { counter: rhs, step, predicate: predicate.swapped(), bound: lhs },
            _ => return None,
        };
        let approaches = match limit.predicate {
            Ult | Ule | Slt | Sle => limit.step > 0,
            Ugt | Uge | Sgt | Sge => limit.step < 0,
            Ne => limit.step != 0,
            Eq => false,
        };
        approaches.then_some(limit)
    };
    find().ok_or(Decline("the loop has another exit, which is not a counter reaching a limit"))
}

/// Skipped iterations must not have been able to fault, or to read anything else that changes.
fn check_skippable(func: &Function, evolution: &Evolution, op: Op) -> Result<(), Decline> {
    let is_invariant = func.operands(op).iter().all(|&operand| evolution.step(operand) == Some(0));
    if is_invariant || func.effects(op).is_empty() {
        return Ok(());
    }
    Err(Decline("the loop reads more than two arrays, or does something that may trap"))
}

fn element_bytes(func: &Function, evolution: &Evolution, loads: [Load; 2]) -> Result<u32, Decline> {
    let ty = func.result(loads[0].op()).map(|element| func.type_of(element));
    let bits = ty.and_then(|ty| if ty == Type::PTR { func.target().word } else { ty }.bits());
    let Some(bits @ (8 | 16 | 32 | 64)) = bits else {
        return Err(Decline("the elements are not integers of 1, 2, 4 or 8 bytes"));
    };
    if loads.iter().any(|load| evolution.step(load.address(func)) != Some((bits / 8).into())) {
        return Err(Decline("the arrays are not both read forward, one element after the other"));
    }
    Ok(bits / 8)
}
