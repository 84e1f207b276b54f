//! Recognizes a compare loop by what it does: it is one cycle of blocks with no effects, it
//! carries only counters, and it goes on while two loaded elements are equal and each of its other
//! tests, on a counter or on an invariant, passes.

use sidepass_sdk::Evolution;
use sidepass_sdk::host::{Compare, Load};
use sidepass_sdk::prelude::*;

pub struct CompareLoop {
    /// One iteration, in the order in which it runs.
    pub steps: Vec<Step>,
    pub evolution: Evolution,
    pub limits: Vec<Limit>,
    /// The compare of the two elements.
    pub test: Op,
    /// Where the loop goes when they differ.
    pub exit: Edge,
    pub addresses: [Value; 2],
    pub element_bytes: u32,
}

#[derive(Clone, Copy)]
pub enum Step {
    Compute(Op),
    /// The loop goes on only if this `i1` has this value.
    Require(Value, bool),
    /// The same, for the compare of the elements.
    RequireEqual(Value, bool),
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
        let (mut steps, mut limits, mut difference) = (Vec::new(), Vec::new(), None);
        for (block, exit) in cycle(func, inner)? {
            let (branch, ops) = split_terminator(func, block);
            steps.extend(ops.into_iter().map(Step::Compute));
            let Some(exit) = exit else { continue };
            for (condition, wanted) in conjuncts(func, func.operands(branch)[0], exit.index == 1) {
                let loads = compared_elements(func, condition, wanted);
                let loads =
                    loads.filter(|_| evolution.step(condition).is_none() && difference.is_none());
                if let Some(loads) = loads {
                    difference = func.defining_op(condition).map(|test| (test, exit, loads));
                    steps.push(Step::RequireEqual(condition, wanted));
                } else {
                    steps.push(Step::Require(condition, wanted));
                }
            }
        }
        let (test, exit, loads) = difference.ok_or(Decline(
            "the loop does not stop at the first difference between two integer arrays",
        ))?;
        for &step in &steps {
            match step {
                Step::Require(condition, wanted) if evolution.step(condition) != Some(0) => {
                    limits.push(limit(func, &evolution, condition, wanted)?);
                }
                Step::Compute(op) if !loads.iter().any(|load| load.op() == op) => {
                    check_skippable(func, &evolution, op)?;
                }
                _ => {}
            }
        }
        if evolution.inductions().len() != func.block_args(inner.header()).len() {
            return Err(Decline("the loop carries a value that is not a counter"));
        }
        let element_bytes = element_bytes(func, &evolution, loads)?;
        let addresses = loads.map(|load| load.address(func));
        Ok(Self { steps, evolution, limits, test, exit, addresses, element_bytes })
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

/// The loop's blocks in the order in which they run, each with the edge by which it may leave.
fn cycle(func: &Function, inner: &Loop) -> Result<Vec<(Block, Option<Edge>)>, Decline> {
    let exit_of = |block: Block| {
        let (inside, outside): (Vec<Edge>, Vec<Edge>) =
            func.outgoing(block).into_iter().partition(|edge| inner.contains(edge.to));
        let is_plain = func
            .terminator(block)
            .is_some_and(|op| matches!(func.opcode(op), Opcode::Br | Opcode::CondBr));
        let has_own_args = block != inner.header() && !func.block_args(block).is_empty();
        if inside.len() != 1 || !is_plain || has_own_args {
            return Err(Decline("the loop's body has more than one path"));
        }
        Ok((block, outside.first().copied()))
    };
    inner.blocks().iter().copied().map(exit_of).collect()
}

fn split_terminator(func: &Function, block: Block) -> (Op, Vec<Op>) {
    let mut ops: Vec<Op> = func.ops(block).collect();
    (ops.pop().expect("a block ends with a terminator"), ops)
}

/// Splits "`condition` is `wanted`" into tests that must all hold, in order.
fn conjuncts(func: &Function, condition: Value, wanted: bool) -> Vec<(Value, bool)> {
    /// Bounds the work where conditions share their parts.
    const MAX_SPLITS: usize = 32;
    let is = |value, truth: bool| func.constant(value).is_some_and(|bits| (bits != 0) == truth);
    let (mut found, mut pending, mut splits) = (Vec::new(), vec![(condition, wanted)], 0);
    while let Some((value, wanted)) = pending.pop() {
        splits += 1;
        let op = func.defining_op(value).filter(|_| splits <= MAX_SPLITS);
        match op.map(|op| (func.opcode(op), func.operands(op))) {
            Some((Opcode::Copy, &[inner])) => pending.push((inner, wanted)),
            Some((Opcode::Xor, &[inner, one])) if is(one, true) => pending.push((inner, !wanted)),
            Some((Opcode::And, &[a, b])) if wanted => pending.extend([(b, true), (a, true)]),
            Some((Opcode::Or, &[a, b])) if !wanted => pending.extend([(b, false), (a, false)]),
            Some((Opcode::Select, &[a, b, no])) if is(no, !wanted) => {
                pending.extend([(b, wanted), (a, true)])
            }
            Some((Opcode::Select, &[a, yes, b])) if is(yes, !wanted) => {
                pending.extend([(b, wanted), (a, false)])
            }
            _ => match tested_boolean(func, value, wanted) {
                Some(inner) => pending.push(inner),
                None => found.push((value, wanted)),
            },
        }
    }
    found
}

/// A compare and what it must say for the loop to go on.
fn required(func: &Function, condition: Value, wanted: bool) -> Option<(Value, Predicate, Value)> {
    let compare: Compare = func.defined_by(condition)?;
    let predicate = compare.predicate(func);
    Some((
        compare.lhs(func),
        if wanted { predicate } else { predicate.negated() },
        compare.rhs(func),
    ))
}

/// Sees through `(int) b != 0`, where `b` is an `i1`.
fn tested_boolean(func: &Function, condition: Value, wanted: bool) -> Option<(Value, bool)> {
    let (lhs, predicate, rhs) = required(func, condition, wanted)?;
    let (inner, _) = strip_extensions(func, lhs);
    let is_test =
        matches!(predicate, Predicate::Eq | Predicate::Ne) && func.constant(rhs) == Some(0);
    (is_test && func.type_of(inner) == Type::I1).then_some((inner, predicate == Predicate::Ne))
}

/// The two loads, if the test holds exactly when they give the same bits.
fn compared_elements(func: &Function, condition: Value, wanted: bool) -> Option<[Load; 2]> {
    let (mut lhs, Predicate::Eq, mut rhs) = required(func, condition, wanted)? else { return None };
    if func.constant(rhs) == Some(0) {
        let difference = func.defining_op(strip_extensions(func, lhs).0)?;
        let (Opcode::Sub | Opcode::Xor, &[a, b]) =
            (func.opcode(difference), func.operands(difference))
        else {
            return None;
        };
        (lhs, rhs) = (a, b);
    }
    let ((a, a_signed_bits), (b, b_signed_bits)) =
        (strip_extensions(func, lhs), strip_extensions(func, rhs));
    let extend_alike = func.type_of(a) == func.type_of(b) && a_signed_bits == b_signed_bits;
    Some([func.defined_by(a)?, func.defined_by(b)?]).filter(|_| extend_alike)
}

/// The value under any extensions, and the width up to which its sign is repeated. Above that the
/// bits are zero.
fn strip_extensions(func: &Function, mut value: Value) -> (Value, Option<u32>) {
    let mut signed_bits = func.type_of(value).bits();
    while let Some(op) = func.defining_op(value) {
        let (opcode @ (Opcode::Copy | Opcode::SignExtend | Opcode::ZeroExtend), &[inner]) =
            (func.opcode(op), func.operands(op))
        else {
            break;
        };
        value = inner;
        if opcode == Opcode::ZeroExtend {
            signed_bits = func.type_of(inner).bits();
        }
    }
    (value, signed_bits)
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
    let bits = func.result(loads[0].op()).and_then(|element| func.type_of(element).bits());
    let Some(bits @ (8 | 16 | 32)) = bits else {
        return Err(Decline("the elements are not integers of 1, 2 or 4 bytes"));
    };
    if loads.iter().any(|load| evolution.step(load.address(func)) != Some((bits / 8).into())) {
        return Err(Decline("the arrays are not both read forward, one element after the other"));
    }
    Ok(bits / 8)
}
