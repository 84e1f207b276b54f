//! How a hook can fail, and what the user is told.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use sidepass_ir::Violation;
use sidepass_wire::{Location, Reply};

use crate::function::Function;
use crate::{Error, Result};

pub(crate) struct Failure {
    /// Continues "pass 'NAME' …".
    pub what: &'static str,
    pub notes: Vec<String>,
    pub location: Option<Location>,
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Failure { what: "failed", notes: vec![error.into().to_string()], location: None }
    }
}

impl Failure {
    pub fn invalid_edit(rule: String, location: Option<Location>) -> Self {
        Failure { what: "made an invalid edit", notes: vec![rule], location }
    }

    /// An invalid edit to a function, with the lines of the pass that made it.
    pub fn of_edit(func: &Function, violation: Violation) -> Self {
        let location = func.nearest_location(violation.op);
        let mut notes = vec![violation.message];
        // A use with no definition is the fault of whoever erased or moved the definition.
        let definitions =
            func.operands(violation.op).iter().filter_map(|&value| func.defining_op(value));
        let suspects = [(violation.op, "this op")]
            .into_iter()
            .chain(definitions.map(|op| (op, "an operand's op")));
        for (op, which) in suspects {
            if let Some((action, caller)) = func.journal.actions.get(&op) {
                notes.push(format!(
                    "the pass {action} {which} at {}:{}",
                    caller.file(),
                    caller.line()
                ));
            }
        }
        notes.dedup();
        Failure { what: "made an invalid edit", notes, location: Some(location) }
    }

    pub fn into_reply(self) -> Reply {
        Reply::Failed { what: self.what.into(), notes: self.notes, location: self.location }
    }
}

/// The message for a failure that no compiler will report.
pub(crate) fn describe(
    subject: &str,
    what: &str,
    notes: &[String],
    location: Option<&Location>,
) -> String {
    let place = location.filter(|at| at.line != 0).map(|at| format!("{at}: ")).unwrap_or_default();
    let notes: String = notes.iter().map(|note| format!("\nnote: {note}")).collect();
    format!("{place}{subject} {what}{notes}")
}

thread_local! {
    /// While a hook runs, the notes about its panic, if it has had one.
    static PANIC_NOTES: Cell<Option<Vec<String>>> = const { Cell::new(None) };
}

/// Runs a hook, and turns its error or panic into a failure.
pub(crate) fn guard<T>(hook: impl FnOnce() -> Result<T>) -> Result<T, Failure> {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let outside_hooks = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match PANIC_NOTES.take() {
            Some(_) if cfg!(panic = "unwind") => PANIC_NOTES.set(Some(panic_notes(panic))),
            _ => outside_hooks(panic),
        }));
    });
    let outer_notes = PANIC_NOTES.replace(Some(Vec::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(hook));
    let notes = PANIC_NOTES.replace(outer_notes).unwrap_or_default();
    Ok(outcome.map_err(|_| Failure { what: "panicked", notes, location: None })??)
}

fn panic_notes(panic: &panic::PanicHookInfo) -> Vec<String> {
    let mut notes = vec![panic.to_string().replacen('\n', " ", 1)];
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        notes.push(format!("backtrace:\n{backtrace}"));
    }
    notes
}
