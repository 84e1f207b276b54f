//! A lint: the compile fails where the program calls a banned function, or takes its address.
//!
//! GCC turns some calls of library functions into others before any pass runs, such as `strcpy` of
//! a literal into `memcpy`. Compile with `-fno-builtin` to see them as they were written.

use sidepass_sdk::prelude::*;

const NAMES: Opt<String> =
    Opt::text("names", "gets+getwd+mktemp+tmpnam", "The banned functions, joined by +");
const LEVEL: Opt<String> = Opt::choice("level", &["error", "warning"], "How to report a use");

struct BannedCalls;

impl Pass for BannedCalls {
    const INFO: Info = Info::new("banned-calls")
        .summary("Rejects the use of banned functions")
        .options(&[NAMES.spec(), LEVEL.spec()]);

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let names = cx.option(&NAMES);
        for op in func.all_ops() {
            let Some(symbol) = func.symbol_of(op) else { continue };
            if !names.split('+').any(|name| name == symbol.name()) {
                continue;
            }
            if func.opcode(op) == Opcode::Call {
                report(cx, op, format!("call to the banned function '{symbol}'"));
            } else if func.opcode(op) == Opcode::Address && is_function(cx, &symbol)? {
                // The whole function shares one address op, so its users have the places.
                for user in func.results(op).flat_map(|address| func.uses(address)) {
                    report(cx, user.op, format!("address of the banned function '{symbol}'"));
                }
            }
        }
        Ok(())
    }
}

fn is_function(cx: &mut Context, symbol: &Symbol) -> Result<bool> {
    Ok(cx.declaration(symbol)?.kind == sidepass_sdk::program::DeclKind::Function)
}

fn report(cx: &mut Context, op: Op, message: String) {
    if cx.option(&LEVEL) == "error" { cx.error(op, message) } else { cx.warning(op, message) }
}

fn main() -> ExitCode {
    Server::new().pass(BannedCalls).run()
}
