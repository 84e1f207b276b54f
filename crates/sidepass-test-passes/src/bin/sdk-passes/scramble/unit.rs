//! The edits that reach beyond one function.

use std::collections::BTreeMap;

use fastrand::Rng;
use sidepass_sdk::Callee;
use sidepass_sdk::prelude::*;
use sidepass_sdk::program::{Declaration, Linkage, Property};

pub fn scramble(rng: &mut Rng, cx: &mut Context) -> Result<()> {
    for global in cx.globals()? {
        rewrite_twice(&global, cx)?;
    }
    let functions = cx.functions()?;
    let mut twins = BTreeMap::new();
    for function in &functions {
        let added: &[CType] = if rng.bool() { &[CType::Signed(32)] } else { &[] };
        let is_plain = function.attributes.is_empty() && function.linkage != Linkage::Weak;
        if is_plain
            && rng.u8(..4) == 0
            && let Ok(twin) = cx.clone_function(&function.symbol, &[], added)
        {
            let name = ["noinline", "cold", "hot", "used"][rng.usize(..4)].into();
            cx.set_property(&twin, Property::Attribute { name, is_set: true })?;
            cx.set_property(&twin, Property::Alignment { bytes: 32 })?;
            twins.insert(function.symbol.clone(), (twin, !added.is_empty()));
        }
    }
    let prototype = Prototype::new(&[CType::Signed(32)], Some(CType::Signed(32))).pure();
    let same = cx.create_function("same", &prototype, |func, _| {
        let (exit, value) = (func.find::<host::Return>()[0], func.params()[0]);
        func.set_operand(exit, 0, value);
        Ok(())
    })?;
    for function in &functions {
        cx.edit(&function.symbol, |func, cx| {
            for call in func.find::<host::Call>() {
                match call.callee(func).and_then(|callee| twins.get(&callee)) {
                    Some((twin, false)) if is_plain_call(func, call, cx.callee(twin).ok(), 0) => {
                        func.set_callee(call, twin)
                    }
                    Some((twin, true)) if is_plain_call(func, call, cx.callee(twin).ok(), 1) => {
                        call_with_one_more(func, call, &cx.callee(twin)?, &same);
                    }
                    _ => {}
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Flips the integers of a global, and puts the old contents back.
fn rewrite_twice(global: &Declaration, cx: &mut Context) -> Result<()> {
    let flip = |part, _, _: &mut Context| match part {
        Constant::Int { bits: bits @ 2.., value } => Ok(Constant::Int { bits, value: value ^ 1 }),
        other => Ok(other),
    };
    let original = cx.initializer(&global.symbol)?;
    cx.edit_initializer(&global.symbol, flip)?;
    match original {
        Some(old) if cx.initializer(&global.symbol)?.as_ref() != Some(&old) => {
            cx.set_initializer(&global.symbol, old)
        }
        _ => Ok(()),
    }
}

/// Whether a call has the types of a callee that takes `more` arguments.
fn is_plain_call(func: &Function, call: host::Call, callee: Option<Callee>, more: usize) -> bool {
    let (Some(callee), args) = (callee, call.args(func)) else { return false };
    let params = callee.params()[..callee.params().len() - more].iter().copied();
    let is_replaceable = |it| Some(func.type_of(it)) == callee.result() && func.is_replaceable(it);
    !func.flags(call).intersects(Flags::MUST_TAIL | Flags::STARTS_BLOCK)
        && args.iter().map(|&arg| func.type_of(arg)).eq(params)
        && (0..args.len()).all(|index| func.is_operand_replaceable(call, index))
        && func.result(call.op()).is_none_or(is_replaceable)
}

fn call_with_one_more(func: &mut Function, call: host::Call, twin: &Callee, same: &Callee) {
    let (mut args, mut at) = (call.args(func).to_vec(), func.before(call));
    args.extend(at.call_with(same, &[&7]));
    match (at.call(twin, &args), func.result(call.op())) {
        (Some(result), Some(_)) => func.replace(call, result),
        _ => func.erase(call),
    }
}
