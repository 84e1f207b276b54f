//! May an op run before its loop? It may if the loop is sure to run it, or if it is harmless.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use sidepass_sdk::ir::analysis::{Cfg, Dominators};
use sidepass_sdk::prelude::*;

/// What is known about when ops run. The graph is that of the function before any hoisting.
pub struct Timing {
    cfg: Rc<Cfg>,
    dominators: Rc<Dominators>,
    locals: HashSet<Symbol>,
    maybe_unset: HashSet<Value>,
    /// The ops that run, with nothing to observe before them, whenever the current loop is entered.
    certain: HashSet<Op>,
    /// Why the ops after those are not certain.
    doubt: Decline,
    /// Whether the current loop may test or clear the flags that float ops raise.
    may_see_float_flags: bool,
}

const MAY_NOT_RUN: Decline = Decline("it may trap, and the loop may not run it");
const MAY_NOT_RETURN: Decline = Decline(
    "it may trap, and comes after a call that may not return or an effect that can be seen",
);

impl Timing {
    pub fn new(func: &Function, cx: &mut Context) -> Result<Timing> {
        // Parameters too: without -g, Clang cannot tell them from other locals.
        let locals = cx.locals()?.into_iter();
        Ok(Timing {
            cfg: func.cfg(),
            dominators: func.dominators(),
            locals: locals.map(|local| local.symbol).collect(),
            maybe_unset: maybe_unset(func),
            certain: HashSet::new(),
            doubt: MAY_NOT_RUN,
            may_see_float_flags: false,
        })
    }

    /// Makes `inside` the current loop.
    pub fn enter(&mut self, func: &Function, inside: &Loop) {
        self.certain.clear();
        self.doubt = self.find_certain(func, inside);
        self.may_see_float_flags = func.ops_in(inside.blocks()).any(|op| {
            matches!(func.opcode(op), Opcode::Call | Opcode::Asm | Opcode::Opaque)
                && func.effects(op).contains(Effects::WRITES)
        });
    }

    /// Walks the loop in reverse postorder, up to the first way to leave it or to stay for ever.
    /// Until then, each block that dominates the back edges must run.
    fn find_certain(&mut self, func: &Function, inside: &Loop) -> Decline {
        let mut seen = HashSet::new();
        for &block in inside.blocks() {
            let starts_cycle =
                self.cfg.incoming(block).iter().any(|edge| !seen.contains(&edge.from));
            if starts_cycle && block != inside.header() {
                break;
            }
            seen.insert(block);
            let runs = inside.back_edges().iter().all(|e| self.dominators.dominates(block, e.from));
            for op in func.ops(block) {
                if is_observable(func, op) {
                    return MAY_NOT_RETURN;
                }
                if runs {
                    self.certain.insert(op);
                }
            }
            if self.cfg.outgoing(block).iter().any(|edge| !inside.contains(edge.to)) {
                break;
            }
        }
        MAY_NOT_RUN
    }

    /// Checks that an op of the current loop may run before it.
    pub fn check(&self, func: &Function, op: Op) -> Result<(), Decline> {
        let effects = func.effects(op);
        let inputs = inputs(func, op);
        if !func.is_movable(op) || effects.contains(Effects::MAY_THROW) {
            Err(Decline("it is tied to an exception, setjmp or a computed goto"))
        } else if func.flags(func.op()).contains(Flags::SANITIZED)
            && inputs.iter().any(|&input| func.type_of(input) == Type::PTR)
        {
            Err(Decline("a sanitizer is to see each load and address where the source has it"))
        } else if self.may_see_float_flags && func.opcode(op).uses_float_state() {
            Err(Decline("a call in the loop may test or change the floating-point state"))
        } else if self.certain.contains(&op) {
            Ok(())
        } else if effects.contains(Effects::MAY_TRAP) {
            Err(self.doubt)
        } else if is_partial(func, op) {
            Err(Decline("it is undefined for some operands, and the loop may not run it"))
        } else if inputs.iter().any(|input| self.reads_unset(func, op, *input)) {
            // The compiler would warn about a use that the source does not have.
            Err(Decline("it may read an unset variable, and the loop may not run it"))
        } else {
            Ok(())
        }
    }

    fn reads_unset(&self, func: &Function, op: Op, input: Value) -> bool {
        let variable = func.defined_by::<host::Address>(input).and_then(|it| func.symbol_of(it));
        let is_local = variable.is_some_and(|symbol| self.locals.contains(&symbol));
        self.maybe_unset.contains(&input) || (is_local && func.opcode(op) == Opcode::Load)
    }

    /// A shift by too much is undefined. One that the loop might have skipped gets its count masked.
    pub fn make_defined(&self, func: &mut Function, op: Op) {
        if let Some(bits) = unbounded_shift(func, op).filter(|_| !self.certain.contains(&op)) {
            let count = func.operands(op)[1];
            let masked = func.before(op).binary_const(Opcode::And, count, bits - 1);
            func.set_operand(op, 1, masked);
        }
    }
}

/// The operands of an op and of its implicit parts.
pub fn inputs(func: &Function, op: Op) -> Vec<Value> {
    let mut inputs = func.operands(op).to_vec();
    let mut next = 0;
    while let Some(&value) = inputs.get(next) {
        if let Some(part) = func.defining_op(value).filter(|&part| func.is_implicit(part)) {
            inputs.extend(func.operands(part));
        }
        next += 1;
    }
    inputs
}

/// Whether a trap must not come before this op. A trap is undefined, so ordinary stores may be lost.
fn is_observable(func: &Function, op: Op) -> bool {
    let is_ordinary = matches!(func.opcode(op), Opcode::Store | Opcode::Kill)
        && !func.flags(op).intersects(Flags::VOLATILE | Flags::ATOMIC);
    let effects = func.effects(op);
    effects.intersects(Effects::MAY_THROW | Effects::MAY_NOT_RETURN)
        || (effects.contains(Effects::WRITES) && !is_ordinary)
}

/// Whether an op is undefined for some operands in a way that `make_defined` cannot mend.
fn is_partial(func: &Function, op: Op) -> bool {
    func.opcode(op).is_partial()
        || unbounded_shift(func, op).is_some_and(|bits| !bits.is_power_of_two())
}

/// The width of a shift whose count may reach it.
fn unbounded_shift(func: &Function, op: Op) -> Option<u32> {
    let (true, &[value, count]) = (func.opcode(op).is_shift(), func.operands(op)) else {
        return None;
    };
    let bits = func.type_of(value).bits()?;
    func.constant(count).is_none_or(|count| !(0..bits.into()).contains(&count)).then_some(bits)
}

/// The unset values, and the block arguments and copies that they reach.
fn maybe_unset(func: &Function) -> HashSet<Value> {
    let mut pending: Vec<Value> =
        func.find::<host::Undef>().iter().filter_map(|undef| func.result(undef.op())).collect();
    let mut flows_to: HashMap<Value, Vec<Value>> = HashMap::new();
    if !pending.is_empty() {
        for edge in func.blocks().into_iter().flat_map(|block| func.outgoing(block)) {
            for (&passed, &arg) in func.edge_args(edge).iter().zip(func.block_args(edge.to)) {
                flows_to.entry(passed).or_default().push(arg);
            }
        }
        for copy in func.all_ops().filter(|&op| func.opcode(op) == Opcode::Copy) {
            flows_to.entry(func.operands(copy)[0]).or_default().extend(func.result(copy));
        }
    }
    let mut found = HashSet::new();
    while let Some(value) = pending.pop() {
        found.insert(value);
        pending.extend(flows_to.remove(&value).unwrap_or_default());
    }
    found
}
