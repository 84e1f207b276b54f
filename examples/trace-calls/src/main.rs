//! Logs each function's entry and exit, by a return or by an exception.

use sidepass_sdk::Callee;
use sidepass_sdk::prelude::*;

struct TraceCalls;

impl Pass for TraceCalls {
    const INFO: Info = Info::new("trace-calls")
        .summary("Logs each function's entry and exit")
        .instruments()
        .runtime(include_str!("runtime.c"));

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let enter = cx.declare("trace_calls_enter", &[Type::PTR], None)?;
        let leave = cx.declare("trace_calls_return", &[Type::PTR], None)?;
        let unwind = cx.declare("trace_calls_unwind", &[Type::PTR], None)?;

        // Exits first: in an empty function, the entry hook then still lands in front.
        for exit in func.find::<host::Return>() {
            let block = func.block_of(exit.op()).expect("the return is in a block");
            log(func.at_end(block), &leave);
        }
        if func.all_ops().any(|op| func.effects(op).contains(Effects::MAY_THROW)) {
            log(func.on_unwind(), &unwind);
        }
        log(func.at_start(func.entry()), &enter);
        cx.applied(Anchor::Here, "traced its entry and exits");
        Ok(())
    }
}

/// Calls a hook with the function's name.
fn log(mut at: Builder, hook: &Callee) {
    let name = at.name().to_owned();
    let name = at.string(name);
    at.call(hook, &[name]);
}

fn main() -> ExitCode {
    Server::new().pass(TraceCalls).run()
}
