//! Zeroes every local variable when its function starts, so that reading one that was never set
//! cannot leak what the stack or a register held before.

use std::collections::HashSet;

use sidepass_sdk::prelude::*;
use sidepass_sdk::program::DeclKind;

struct ZeroLocals;

impl Pass for ZeroLocals {
    const INFO: Info =
        Info::new("zero-locals").summary("Starts every local variable at zero").instruments();

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        zero_values(func, cx);
        zero_memory(func, cx)
    }
}

/// A variable that is not in memory is a set of values. Before its first assignment it is `undef`.
fn zero_values(func: &mut Function, cx: &mut Context) {
    for undef in func.find::<host::Undef>() {
        let unset = func.result(undef.op()).expect("undef has a result");
        let ty = func.type_of(unset);
        let zero = if !func.is_replaceable(unset) {
            cx.missed(Anchor::Here, "a variable is tied to setjmp, a computed goto or an asm");
            continue;
        } else if ty == Type::F32 || ty == Type::F64 {
            func.before(undef).float(ty, 0.0)
        } else if ty == Type::PTR || ty.bits().is_some() {
            func.before(undef).int(ty, 0)
        } else {
            cx.missed(Anchor::Here, "a variable is not an integer, a pointer, a float or a double");
            continue;
        };
        func.replace_uses(unset, zero);
        cx.applied(Anchor::Here, "zeroed a variable that may be read before it is set");
    }
}

fn zero_memory(func: &mut Function, cx: &mut Context) -> Result<()> {
    let word = func.target().word;
    let mut zeroed = HashSet::new();
    for local in cx.locals()? {
        let flags = local.flags & (DeclFlags::IN_MEMORY | DeclFlags::ARTIFICIAL);
        if local.kind != DeclKind::Local || flags != DeclFlags::IN_MEMORY {
            continue;
        }
        let Some(size) = local.size else {
            cx.missed(&local.location, format!("'{}' has a variable size", local.name));
            continue;
        };
        let memset = cx.declare("memset", &[Type::PTR, Type::I32, word], Some(Type::PTR))?;
        let mut at = func.at_start(func.entry());
        let args = [at.address(&local.symbol), at.int(Type::I32, 0), at.int(word, size)];
        at.call(&memset, &args);
        cx.applied(&local.location, format!("zeroed {size} bytes"));
        zeroed.insert(local.symbol);
    }
    // Without the marks of its scope, a variable keeps its memory, and its zeros, for the whole call.
    for kill in func.find::<host::Kill>() {
        let variable = func.defining_op(kill.address(func)).and_then(|op| func.symbol_of(op));
        if variable.is_some_and(|symbol| zeroed.contains(&symbol)) {
            func.erase(kill);
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    Server::new().pass(ZeroLocals).run()
}
