//! What a branch's condition says.

use sidepass_sdk::host::{Compare, Load};
use sidepass_sdk::prelude::*;

/// Splits "`condition` is `wanted`" into tests that must all hold, in order.
pub fn conjuncts(func: &Function, condition: Value, wanted: bool) -> Vec<(Value, bool)> {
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
pub fn required(
    func: &Function,
    condition: Value,
    wanted: bool,
) -> Option<(Value, Predicate, Value)> {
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
pub fn compared_elements(func: &Function, condition: Value, wanted: bool) -> Option<[Load; 2]> {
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
    element_pair(func, lhs, rhs)
}

/// The two loads, if these values are equal exactly when the loads give the same bits.
pub fn element_pair(func: &Function, lhs: Value, rhs: Value) -> Option<[Load; 2]> {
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
