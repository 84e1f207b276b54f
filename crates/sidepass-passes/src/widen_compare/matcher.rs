//! Recognizes the run that looks for the first difference between two arrays.
//!
//! ```c
//! while (i < n && a[i] == b[i]) i++;
//! ```
//!
//! The SDK describes this loop, however it is spelled, as one [`Run`]. `find` checks its fields:
//!
//! | field | here | a loop that fails the check |
//! |---|---|---|
//! | `has_rivals` | no: there is one way round | `if (a[i] != b[i]) misses++` |
//! | `streams` | two: `a + i` and `b + i` | `a[i] == 'x'` |
//! | `looks_back` | no: both elements are loaded in this iteration | `a[i] == previous` |
//! | `test` | `Element(0) == Element(1)` | `a[i] == b[i] && a[i] != 0` |
//! | `stride` | one element forward | `i--` |
//!
//! The limit `i < n` is the run's `count`, and needs no check here.

use sidepass_sdk::loops::{Expr, Run, Term};
use sidepass_sdk::prelude::*;

const NO_SEARCH: Decline =
    Decline("the loop does not stop at the first difference between two integer arrays");

pub fn find(func: &Function, inner: &Loop, cx: &mut Context) -> Result<Run, Decline> {
    check_effects(func, inner)?;
    let run = func.runs(inner, cx)?.swap_remove(0);
    if run.has_rivals {
        return Err(Decline("the loop's body has more than one path"));
    }
    if run.streams.len() != 2 || run.looks_back || !is_equality(&run.test) {
        return Err(NO_SEARCH);
    }
    if run.stride != run.element_bytes.into() {
        return Err(Decline("the arrays are not both read forward, one element after the other"));
    }
    check_set_before(func, inner)?;
    Ok(run)
}

fn check_effects(func: &Function, inner: &Loop) -> Result<(), Decline> {
    let flags: Flags = func.ops_in(inner.blocks()).map(|op| func.flags(op)).collect();
    let effects: Effects = func.ops_in(inner.blocks()).map(|op| func.effects(op)).collect();
    if flags.contains(Flags::ATOMIC) {
        return Err(Decline("the loop has an atomic access"));
    }
    if flags.contains(Flags::VOLATILE) {
        return Err(Decline("the loop has a volatile access"));
    }
    if !(Effects::READS | Effects::MAY_TRAP).contains(effects) {
        return Err(Decline("the loop has side effects: it stores, calls a function or may throw"));
    }
    Ok(())
}

/// `a == b`, or else `a <= b && a >= b`, which is what a three-way compare goes on with.
fn is_equality(test: &Term) -> bool {
    use Predicate::*;
    let parts = test.chain(Opcode::And);
    let has = |predicate| parts.iter().any(|part| compares_elements(part, predicate));
    match parts.len() {
        1 => has(Eq),
        2 => (has(Ule) && has(Uge)) || (has(Sle) && has(Sge)),
        _ => false,
    }
}

/// Whether a test is `Element(0) wanted Element(1)`, in either direction.
fn compares_elements(test: &Term, wanted: Predicate) -> bool {
    let Expr::Compare(predicate, lhs, rhs) = test.expr() else { return false };
    match (lhs.expr(), rhs.expr()) {
        (Expr::Element(0), Expr::Element(1)) => *predicate == wanted,
        (Expr::Element(1), Expr::Element(0)) => predicate.swapped() == wanted,
        _ => false,
    }
}

/// The search passes a variable on if it skips nothing. The compiler could warn about that use,
/// which the source does not have.
fn check_set_before(func: &Function, inner: &Loop) -> Result<(), Decline> {
    let is_unset = |&value: &Value| func.defined_by::<host::Undef>(value).is_some();
    for edge in func.incoming(inner.header()) {
        if func.edge_args(edge).iter().any(is_unset) {
            return Err(Decline("the loop carries a variable that is unset before it"));
        }
    }
    Ok(())
}
