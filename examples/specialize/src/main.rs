//! Gives a function a copy for each set of integer constants that the unit calls it with.

use std::collections::{BTreeMap, BTreeSet};

use sidepass_sdk::Callee;
use sidepass_sdk::prelude::*;

options! {
    struct Options {
        /// The most copies of one function
        max_clones: i64 = 8,
    }
}

/// The position, the width and the value of each constant argument.
type Bound = Vec<(usize, u32, i128)>;

struct Specialize;

impl Pass for Specialize {
    const INFO: Info = Info::new("specialize")
        .summary("Clones functions for constant arguments")
        .options(Options::ALL)
        .whole_unit();

    fn run_unit(&mut self, cx: &mut Context) -> Result<()> {
        let functions = cx.functions()?;
        let mut wanted: BTreeMap<Symbol, BTreeSet<Bound>> = BTreeMap::new();
        for function in &functions {
            let calls = cx.edit(&function.symbol, |func, cx| Ok(constant_calls(func, cx)))?;
            for (_, callee, bound) in calls.unwrap_or_default() {
                wanted.entry(callee).or_default().insert(bound);
            }
        }

        let mut clones: BTreeMap<(Symbol, Bound), Callee> = BTreeMap::new();
        for function in &functions {
            let all = wanted.remove(&function.symbol).unwrap_or_default();
            for bound in all.into_iter().take(Options::of(cx).max_clones.try_into()?) {
                let values: Vec<_> =
                    bound.iter().map(|it| (it.0, Constant::int(it.1, it.2))).collect();
                match cx.clone_function(&function.symbol, &values, &[]) {
                    Ok(clone) => {
                        _ = clones.insert((function.symbol.clone(), bound), cx.callee(&clone)?)
                    }
                    Err(reason) => _ = cx.missed(&function.location, reason),
                }
            }
        }

        for function in &functions {
            cx.edit(&function.symbol, |func, cx| {
                for (call, callee, bound) in constant_calls(func, cx) {
                    let Some(clone) = clones.get(&(callee, bound.clone())) else { continue };
                    let mut args = call.args(func).to_vec();
                    bound.iter().rev().for_each(|it| _ = args.remove(it.0));
                    match (func.before(call).call(clone, &args), func.result(call.op())) {
                        (Some(result), Some(_)) => func.replace(call, result),
                        _ => func.erase(call),
                    }
                    cx.applied(call, format!("calls {} now", clone.symbol()));
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}

fn constant_calls(func: &Function, cx: &mut Context) -> Vec<(host::Call, Symbol, Bound)> {
    let describe = |call: host::Call| {
        let (callee, args) = (cx.callee(&call.callee(func)?).ok()?, call.args(func));
        let result = func.result(call.op());
        // Old C can call a function with other types than it has.
        let fits = args.iter().map(|&arg| func.type_of(arg)).eq(callee.params().iter().copied())
            && result.is_none_or(|it| {
                Some(func.type_of(it)) == callee.result() && func.is_replaceable(it)
            });
        let is_ordinary = !func.flags(call).intersects(Flags::MUST_TAIL | Flags::STARTS_BLOCK)
            && (0..args.len()).all(|index| func.is_operand_replaceable(call, index));
        let constant = |(index, &arg)| {
            Some((index, func.type_of(arg).bits()?, func.constant(func.source_of(arg))?))
        };
        let bound: Bound = args.iter().enumerate().filter_map(constant).collect();
        (fits && is_ordinary && !bound.is_empty()).then(|| (call, callee.symbol().clone(), bound))
    };
    func.find().into_iter().filter_map(describe).collect()
}

fn main() -> ExitCode {
    Server::new().pass(Specialize).run()
}
