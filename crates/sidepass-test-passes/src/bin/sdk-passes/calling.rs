//! Builds calls whose ABI needs more than the types of their values.

use sidepass_sdk::prelude::*;

/// Edits each function as its name asks.
pub struct Calling;

impl Pass for Calling {
    const INFO: Info = Info::new("calling").source_types();

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let name = func.name().to_owned();
        match name.as_str() {
            "variadic" => print_floats(func, cx)?,
            "narrow" => pass_low_bytes(func, cx)?,
            "unknown_sign" => {
                let hook = cx.declare("undeclared", &[Type::I8], None)?;
                func.at_start(func.entry()).call_with(&hook, &[&200]);
            }
            "by_value" => pass_structs(func, cx)?,
            "redirected" => {
                for call in calls_of("old", func).into_iter().chain(calls_of("old_big", func)) {
                    let old = call.callee(func).ok_or("no callee")?;
                    func.set_callee(call, &Symbol::new(old.name().replace("old", "new") + "_one"));
                }
            }
            "rebuilt" => {
                let int = CType::Signed(32);
                let new =
                    cx.declare_as("new_one", &Prototype::new(&[int], Some(int)).may_throw())?;
                for call in calls_of("old", func) {
                    let args = call.args(func).to_vec();
                    let result = func.before(call).call(&new, &args).ok_or("no result")?;
                    func.replace(call, result);
                }
            }
            "guarded" => {
                let check = cx.declare("check_target", &[Type::PTR], None)?;
                for call in func.find::<host::Call>() {
                    let target = func.operands(call.op())[0];
                    func.before(call).call(&check, &[target]);
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn calls_of(callee: &str, func: &Function) -> Vec<host::Call> {
    let mut calls = func.find::<host::Call>();
    calls.retain(|call| call.callee(func) == Some(Symbol::new(callee)));
    calls
}

/// The unit declares `printf`, and not `dprintf`.
fn print_floats(func: &mut Function, cx: &mut Context) -> Result<()> {
    let int = CType::Signed(32);
    let known = cx.declare("printf", &[Type::PTR, Type::F64], Some(Type::I32))?;
    let unknown =
        cx.declare_as("dprintf", &Prototype::new(&[int, CType::Ptr], Some(int)).variadic())?;
    let (double, mut at) = (func.params()[0], func.at_start(func.entry()));
    let single = at.float_convert(double, Type::F32);
    at.call_with(&known, &[&"%.2f\n", &double]);
    at.call_with(&unknown, &[&1, &"%.3f %d\n", &single, &7]);
    Ok(())
}

fn pass_low_bytes(func: &mut Function, cx: &mut Context) -> Result<()> {
    let hooks = [
        cx.declare_as("take_signed", &Prototype::new(&[CType::Signed(8)], None))?,
        cx.declare_as("take_unsigned", &Prototype::new(&[CType::Unsigned(8)], None))?,
    ];
    let (number, mut at) = (func.params()[0], func.at_start(func.entry()));
    let low = at.truncate(number, Type::I8);
    hooks.iter().for_each(|hook| _ = at.call(hook, &[low]));
    Ok(())
}

/// `NAME = scale_NAME(NAME, 2)`, for each global struct.
fn pass_structs(func: &mut Function, cx: &mut Context) -> Result<()> {
    for global in cx.globals()?.into_iter().filter(|it| it.name.ends_with("_struct")) {
        let ty = CType::Struct(global.ty.ok_or("no type")?);
        let prototype = Prototype::new(&[ty, CType::Signed(32)], Some(ty));
        let scale = cx.declare_as(&format!("scale_{}", global.name), &prototype)?;
        let bytes = global.size.ok_or("no size")?;
        let result = cx.create_local("result", bytes, 16)?;
        let mut at = func.at_start(func.entry());
        let (original, result) = (at.address(&global.symbol), at.address(&result));
        at.call_with(&scale, &[&original, &2, &result]);
        at.mem_copy(original, result, bytes);
    }
    Ok(())
}
