//! Warns of a return with a mutex held. If every path locks it, the callers answer for that.

use std::collections::{BTreeMap, BTreeSet};

use sidepass_sdk::host::Predicate::{Eq, Ne};
use sidepass_sdk::{Base, Dataflow, prelude::*};

/// How often each mutex has been locked more than unlocked: at least, and at most. `None` counts
/// all those together whose address is loaded or computed.
type Held = BTreeMap<Option<(Base, i128)>, (i32, i32)>;

/// What a call of each function does.
struct LockCheck(BTreeMap<Symbol, Held>);

impl Pass for LockCheck {
    const INFO: Info = Info::new("lock-check").summary("Warns of a mutex left locked").whole_unit();

    fn run_unit(&mut self, cx: &mut Context) -> Result<()> {
        let calls = cx.call_graph()?.into_iter().flat_map(|node| node.calls);
        let called: BTreeSet<Symbol> = calls.filter_map(|call| call.callee).collect();
        for function in cx.functions()? {
            let exits = cx.edit(&function.symbol, |func, _| {
                let facts = func.forward(self, Held::new())?;
                Ok(facts.joined_at(func, self, func.find::<host::Return>()))
            });
            let mut held = exits?.flatten().unwrap_or_default();
            // The inline wrappers of C++ lock only if the program has threads.
            let is_inline = function.flags.contains(DeclFlags::DECLARED_INLINE);
            for (mutex, (least, most)) in held.iter_mut().filter(|it| it.1.1 > 0) {
                if !(called.contains(&function.symbol) && (is_inline || least == most)) {
                    let of = mutex.as_ref().map(|it| format!(" of {}", it.0)).unwrap_or_default();
                    let message = format!("'{}' may return with a mutex{of} held", function.name);
                    cx.warning(&function.location, message);
                    *most = 0;
                }
                *least = *most;
            }
            self.0.entry(function.symbol).or_insert(held);
        }
        Ok(())
    }
}

impl LockCheck {
    fn count(&self, func: &Function, call: host::Call, times: i32, held: &mut Held) -> Option<()> {
        for (mutex, (change, _)) in self.0.get(&call.callee(func)?)? {
            let mutex = match mutex {
                Some((Base::Param(position), inner)) => func
                    .base_of(*call.args(func).get(*position)?)
                    .map(|(base, outer)| (base, outer + inner)),
                _ => mutex.clone(),
            };
            let add = |count: i32| (count + change * times).clamp(-2, 2);
            let counts = held.entry(mutex).or_default();
            *counts = (add(counts.0), add(counts.1));
        }
        Some(())
    }
}

impl Dataflow for LockCheck {
    type Fact = Held;

    fn join(&self, held: &mut Held, other: &Held) {
        other.keys().for_each(|mutex| _ = held.entry(mutex.clone()).or_default());
        for (mutex, counts) in held {
            let (least, most) = other.get(mutex).copied().unwrap_or_default();
            *counts = (counts.0.min(least), counts.1.max(most));
        }
    }

    fn transfer(&self, func: &Function, op: Op, held: &mut Held) {
        func.cast(op).and_then(|call| self.count(func, call, 1, held));
    }

    /// An attempt that gives an error number, or `false`, has locked nothing.
    fn along(&self, func: &Function, edge: Edge, held: &mut Held) {
        if let Some((result, predicate, code)) = func.condition_of(edge)
            && let Some(call) = func.defined_by::<host::Call>(result)
            && let (Type::I32, Ne, 0) | (Type::I32, Eq, 1..) | (Type::I1, Eq, 0) =
                (func.type_of(result), predicate, code)
            && call.callee(func).is_some_and(|it| it.name().replace("unlock", "").contains("lock"))
        {
            self.count(func, call, -1, held);
        }
    }
}

fn main() -> ExitCode {
    let mut known = BTreeMap::new();
    for (verb, change) in [("lock", 1), ("trylock", 1), ("timedlock", 1), ("unlock", -1)] {
        for family in ["pthread_mutex", "pthread_spin", "mtx"] {
            let held = Held::from([(Some((Base::Param(0), 0)), (change, change))]);
            known.insert(Symbol::new(format!("{family}_{verb}")), held);
        }
    }
    Server::new().pass(LockCheck(known)).run()
}
