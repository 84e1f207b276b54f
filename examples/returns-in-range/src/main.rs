//! An attribute of your own. The program aborts if a function marked
//! `__attribute__((returns_in_range(0, 100)))` returns anything else.

use sidepass_sdk::prelude::*;
use sidepass_sdk::program::{Declaration, Shape};

const ATTRIBUTE: &str = "returns_in_range";

struct ReturnsInRange;

impl Pass for ReturnsInRange {
    const INFO: Info = Info::new("returns-in-range")
        .summary("Checks the results of functions marked returns_in_range(LOW, HIGH)")
        .attributes(&[ATTRIBUTE])
        .source_types()
        .instruments()
        .runtime(include_str!("runtime.c"));

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let declaration = cx.declaration(&func.symbol())?;
        let Some((_, args)) = declaration.attributes.iter().find(|(name, _)| name == ATTRIBUTE)
        else {
            return Ok(());
        };
        match (&args[..], result_is_signed(cx, &declaration)?) {
            (
                &[Constant::Int { value: low, .. }, Constant::Int { value: high, .. }],
                Some(signed),
            ) if low <= high => {
                check_returns(func, cx, signed, low, high)?;
            }
            (_, None) => cx
                .error(Anchor::Here, "returns_in_range needs an integer result of at most 64 bits"),
            _ => cx.error(Anchor::Here, "returns_in_range takes two integers, the lower one first"),
        }
        Ok(())
    }
}

/// Values have no sign in the IR, so the source type must say. `None` if it is not an integer.
fn result_is_signed(cx: &mut Context, function: &Declaration) -> Result<Option<bool>> {
    let Some(ty) = function.ty else { return Ok(None) };
    let Shape::Function { result, .. } = cx.source_type(ty)?.shape else { return Ok(None) };
    Ok(match cx.source_type(result)?.shape {
        Shape::Integer { bits: ..=64, signed } => Some(signed),
        _ => None,
    })
}

fn check_returns(
    func: &mut Function,
    cx: &mut Context,
    signed: bool,
    low: i128,
    high: i128,
) -> Result<()> {
    let params = [Type::PTR, Type::I32, Type::I64, Type::I64, Type::I64];
    let check = cx.declare("returns_in_range_check", &params, None)?;
    let name = func.name().to_owned();
    for exit in func.find::<host::Return>() {
        let Some(&result) = func.operands(exit.op()).first() else { continue };
        if func.prev_op(exit.op()).is_some_and(|call| !func.has_room_after(call)) {
            cx.missed(exit, "the result is that of a call that must be a tail call");
            continue;
        }
        let mut at = func.before(exit);
        let result = if signed {
            at.sign_extend(result, Type::I64)
        } else {
            at.zero_extend(result, Type::I64)
        };
        at.call_with(&check, &[&name, &signed, &result, &low, &high]);
        cx.applied(exit, "checked the result");
    }
    Ok(())
}

fn main() -> ExitCode {
    Server::new().pass(ReturnsInRange).run()
}
