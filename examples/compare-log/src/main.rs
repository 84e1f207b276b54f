//! Logs what a program compares, so that a fuzzer can put those values into its inputs.

use sidepass_sdk::prelude::*;

/// The library's comparisons, and whether each stops at a NUL.
const COMPARERS: [(&str, bool); 6] = [
    ("memcmp", false),
    ("bcmp", false),
    ("strcmp", true),
    ("strncmp", true),
    ("strcasecmp", true),
    ("strncasecmp", true),
];

struct CompareLog;

impl Pass for CompareLog {
    const INFO: Info = Info::new("compare-log")
        .summary("Logs the operands of compares, switches, memcmp and strcmp")
        .instruments()
        .runtime(include_str!("runtime.c"));

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        for op in func.all_ops().collect::<Vec<_>>() {
            match func.opcode(op) {
                Opcode::Compare => log_numbers(func, cx, op, "int")?,
                Opcode::FCompare => log_numbers(func, cx, op, "float")?,
                Opcode::Switch => log_numbers(func, cx, op, "switch")?,
                Opcode::Call => log_bytes(func, cx, op)?,
                _ => {}
            }
        }
        Ok(())
    }
}

/// A switch counts as a compare with each of its cases.
fn log_numbers(func: &mut Function, cx: &mut Context, op: Op, kind: &str) -> Result<()> {
    let left = func.operands(op)[0];
    let Some(bits @ 8..=64) = func.width(func.type_of(left)) else { return Ok(()) };
    let right = (kind != "switch").then(|| func.operands(op)[1]);
    if !right.iter().chain([&left]).all(|&value| func.is_usable(value)) {
        cx.missed(op, "an operand is tied to setjmp");
        return Ok(());
    }
    let params = [Type::PTR, Type::PTR, Type::I32, Type::I64, Type::I64];
    let hook = cx.declare("compare_log_numbers", &params, None)?;
    let place = func.location(op).to_string();
    let mut at = func.before(op);
    let mut as_bits = |value| {
        let integer = if kind == "float" { at.bit_cast(value, Type::int(bits)) } else { value };
        at.zero_extend(integer, Type::I64)
    };
    let (left, mut others) = (as_bits(left), Vec::from_iter(right.map(as_bits)));
    if let host::Detail::Cases(cases) = at.detail(op) {
        others.extend(cases.iter().map(|case| at.int(Type::I64, case.low)));
    }
    for other in others {
        at.call_with(&hook, &[&kind, &place.as_str(), &bits, &left, &other]);
    }
    cx.applied(op, "logged its operands");
    Ok(())
}

fn log_bytes(func: &mut Function, cx: &mut Context, call: Op) -> Result<()> {
    let is_called = |it: &(&str, bool)| func.symbol_of(call) == Some(Symbol::new(it.0));
    let Some((name, is_text)) = COMPARERS.into_iter().find(is_called) else { return Ok(()) };
    let (args, word) = (func.operands(call).to_vec(), func.target().word);
    let fits = |(&arg, ty)| func.type_of(arg) == ty && func.is_usable(arg);
    if args.len() < 2 || !args.iter().zip([Type::PTR, Type::PTR, word]).all(fits) {
        return Ok(());
    }
    let params = [Type::PTR, Type::PTR, Type::PTR, Type::PTR, word, Type::I32];
    let hook = cx.declare("compare_log_bytes", &params, None)?;
    let place = func.location(call).to_string();
    let mut at = func.before(call);
    let size = args.get(2).copied().unwrap_or_else(|| at.int(word, -1));
    at.call_with(&hook, &[&name, &place.as_str(), &args[0], &args[1], &size, &is_text]);
    cx.applied(call, "logged its arguments");
    Ok(())
}

fn main() -> ExitCode {
    Server::new().pass(CompareLog).run()
}
