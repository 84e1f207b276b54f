//! `inline-summary`: a note on each function, with what bears on inlining it.

use std::collections::HashMap;

use sidepass_sdk::prelude::*;

use crate::wording::counted;

/// The flag, the word in a note's data, and the words in its message. The first that fits counts.
const REQUESTS: [(Flags, &str, &str); 4] = [
    (Flags::ALWAYS_INLINE, "always", "must be inlined"),
    (Flags::NEVER_INLINE, "never", "must not be inlined"),
    (Flags::DECLARED_INLINE, "declared", "is declared inline"),
    (Flags::empty(), "none", "is not declared inline"),
];

#[derive(Default)]
pub struct InlineSummary {
    functions: Vec<Summary>,
    calls_to: HashMap<Symbol, usize>,
}

struct Summary {
    symbol: Symbol,
    name: String,
    location: Location,
    flags: Flags,
    statements: usize,
    calls: usize,
    is_recursive: bool,
}

impl Pass for InlineSummary {
    const INFO: Info = Info::new("inline-summary")
        .summary("Notes whether each function is declared inline, its size and its calls");

    fn run(&mut self, func: &mut Function, _: &mut Context) -> Result<()> {
        let calls = func.find::<host::Call>();
        let callees: Vec<Symbol> = calls.iter().filter_map(|call| call.callee(func)).collect();
        self.functions.push(Summary {
            symbol: func.symbol(),
            name: func.name().to_owned(),
            location: func.location(func.op()),
            flags: func.flags(func.op()),
            statements: func.all_ops().filter(|&op| !func.is_implicit(op)).count(),
            calls: calls.len(),
            is_recursive: callees.contains(&func.symbol()),
        });
        for callee in callees {
            *self.calls_to.entry(callee).or_default() += 1;
        }
        Ok(())
    }

    /// Only now are all the calls of each function known.
    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        // The pass may be named again, for a later stage.
        let Self { functions, calls_to } = std::mem::take(self);
        for function in &functions {
            function.note(cx, calls_to.get(&function.symbol).copied().unwrap_or(0));
        }
        let asks = Flags::DECLARED_INLINE | Flags::ALWAYS_INLINE;
        let inline = functions.iter().filter(|it| it.flags.intersects(asks)).count();
        let all = functions.len();
        cx.note(Anchor::Here, format!("declared inline: {inline} of {}", counted(all, "function")))
            .data("functions", all)
            .data("declared_inline", inline);
        Ok(())
    }
}

impl Summary {
    fn note(&self, cx: &mut Context, call_sites: usize) {
        let request = REQUESTS.iter().find(|request| self.flags.contains(request.0));
        let (_, word, words) = request.expect("the last request fits every function");
        let message = format!(
            "'{}' {words}{}: {}, called at {} in this unit",
            self.name,
            if self.is_recursive { " and calls itself" } else { "" },
            counted(self.statements, "statement"),
            counted(call_sites, "place"),
        );
        let note = cx.note(&self.location, message);
        note.function = Some(self.name.clone());
        note.data("inline", *word).data("statements", self.statements).data("calls", self.calls);
        note.data("call_sites", call_sites).data("recursive", self.is_recursive);
    }
}
