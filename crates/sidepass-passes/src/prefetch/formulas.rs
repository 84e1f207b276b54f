//! How a loop computes an address, as far as that can be done again with other inputs.

use sidepass_sdk::loops::{Expr, Term};
use sidepass_sdk::prelude::*;

/// Bounds the work where values share their parts.
const MOST_OPS: u32 = 64;

/// A value in terms of loads, of the arguments of blocks, and of values from before the loop.
pub fn formula(func: &Function, inside: &Loop, value: Value) -> Term {
    Expander { func, inside, ops_left: MOST_OPS }.expand(value)
}

pub fn leaves(term: &Term) -> impl Iterator<Item = Value> {
    term.subterms().filter_map(|part| match part.expr() {
        Expr::Value(value) => Some(*value),
        _ => None,
    })
}

/// A division may only be done again where the loop has done it, and by the same number.
pub fn divides(term: &Term) -> bool {
    term.subterms().any(|part| matches!(part.expr(), Expr::Other(..)))
}

pub fn substituted(term: &Term, old: Value, new: &Term) -> Term {
    term.replace(&mut |part| (*part.expr() == Expr::Value(old)).then(|| new.clone()))
}

/// Whether new code before an op can use a value.
pub fn is_available(func: &Function, value: Value, before: Op) -> bool {
    let (Some(home), Some(block)) = (func.defining_block(value), func.block_of(before)) else {
        return false;
    };
    let comes_first = match func.defining_op(value) {
        Some(op) if home == block => {
            func.ops(block).take_while(|&it| it != before).any(|it| it == op)
        }
        _ => func.dominators().dominates(home, block),
    };
    comes_first && func.is_usable(value)
}

/// The plain loads and stores of a loop that are not in a loop inside it.
pub fn own_accesses(func: &Function, inside: &Loop) -> Vec<Op> {
    let loops = func.loops();
    let is_own =
        |block: &&Block| loops.loop_of(**block).is_some_and(|it| it.header() == inside.header());
    let ops = inside.blocks().iter().filter(is_own).flat_map(|&block| func.ops(block));
    ops.filter(|&op| is_plain_access(func, op) && has_room_before(func, op)).collect()
}

pub fn is_plain_access(func: &Function, op: Op) -> bool {
    matches!(func.opcode(op), Opcode::Load | Opcode::Store)
        && !func.flags(op).intersects(Flags::VOLATILE | Flags::ATOMIC)
}

pub fn has_room_before(func: &Function, op: Op) -> bool {
    func.is_movable(op)
        && func.block_of(op).is_some_and(|block| {
            !func.ops(block).any(|it| func.flags(it).contains(Flags::STARTS_BLOCK))
        })
}

struct Expander<'a> {
    func: &'a Function<'a>,
    inside: &'a Loop,
    ops_left: u32,
}

impl Expander<'_> {
    fn expand(&mut self, value: Value) -> Term {
        let leaf = Term::value(self.func, value);
        if self.ops_left == 0 || !self.func.is_defined_in(value, self.inside) {
            return leaf;
        }
        self.ops_left -= 1;
        match self.func.defining_op(value) {
            Some(op) => self.computed(op),
            None => self.chosen(value),
        }
        .unwrap_or(leaf)
    }

    fn computed(&mut self, op: Op) -> Option<Term> {
        let (func, operands) = (self.func, self.func.operands(op));
        // The loop has divided by the same number before the new code does.
        let cannot_trap =
            matches!(func.opcode(op), Opcode::UDiv | Opcode::URem) && func.is_copyable(op);
        if !func.opcode(op).is_arithmetic() || !(func.effects(op).is_empty() || cannot_trap) {
            return None;
        }
        let mut terms: Vec<Term> = operands.iter().map(|&operand| self.expand(operand)).collect();
        if cannot_trap {
            terms[1] = Term::value(func, operands[1]);
        }
        Term::of_op(func, op, terms)
            .filter(|term| cannot_trap || !matches!(term.expr(), Expr::Other(..)))
    }

    /// An argument that one branch chooses, as `c ? a : b` does before the compiler joins its arms.
    fn chosen(&mut self, arg: Value) -> Option<Term> {
        let (func, block) = (self.func, self.func.defining_block(arg)?);
        let (passed, edges) = (func.passed_values(arg), func.incoming(block));
        if let [only] = passed[..] {
            return Some(self.expand(only));
        }
        let [first, second] = edges[..] else { return None };
        let fork = |edge: Edge| match func.incoming(edge.from)[..] {
            [earlier] if func.outgoing(edge.from).len() == 1 => earlier,
            _ => edge,
        };
        let (first, second) = (fork(first), fork(second));
        let branch = func.terminator(first.from).filter(|&op| func.opcode(op) == Opcode::CondBr)?;
        if first.from != second.from
            || block == self.inside.header()
            || Term::value(func, arg).bits() == 0
        {
            return None;
        }
        let [yes, no] = [passed[first.index], passed[second.index]].map(|value| self.expand(value));
        let condition = self.expand(func.operands(branch)[0]);
        (!divides(&yes) && !divides(&no)).then(|| condition.select(&yes, &no))
    }
}
