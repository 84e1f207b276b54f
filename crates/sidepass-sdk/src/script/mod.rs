//! Turns what a pass did into a script for the shim, once the result has passed every check.

mod check;
mod encode;

pub(crate) use check::check;
pub(crate) use encode::encode;
use sidepass_ir::host::{Opcode, successor_operands};
use sidepass_ir::{Block, Op, Value};

use crate::function::Function;

impl Function<'_> {
    /// Whether the compiler's statement no longer computes this implicit value.
    fn is_stale(&self, value: Value) -> bool {
        let part = self.implicit_part(value).filter(|&op| self.opcode(op) != Opcode::Opaque);
        part.is_some_and(|op| self.changed_operands(op).next().is_some())
    }

    /// The own operands of an old op, or of a copy, that the compiler must be told about.
    fn changed_operands(&self, op: Op) -> impl Iterator<Item = (usize, Value)> + '_ {
        let before = self.original_operands(op);
        let now = self.operands(op).iter().copied().enumerate().zip(before);
        now.filter(|&((_, now), &before)| now != before || self.is_stale(now)).map(|pair| pair.0)
    }

    /// The own operands that an old op had in the snapshot; for a copy, those of its source.
    fn original_operands(&self, op: Op) -> &[Value] {
        let source = self.journal.copied_from.get(&op).copied().unwrap_or(op);
        let all = match self.journal.originals.get(&source) {
            Some(original) => &original.operands,
            None => self.own_operands(source),
        };
        // A call that has been given a callee has lost its pointer.
        let was_indirect = self.journal.retargeted.get(&op) == Some(&true);
        &all[usize::from(was_indirect && !self.journal.is_new(source))..]
    }

    /// The operands of an op without the arguments for its successors.
    fn own_operands(&self, op: Op) -> &[Value] {
        let first_edge = successor_operands(self, op).next();
        first_edge.map_or(self.operands(op), |range| &self.operands(op)[..range.start])
    }

    /// The edges of an old terminator that the compiler must be told about, with their arguments.
    fn changed_edges(&self, op: Op) -> impl Iterator<Item = (usize, &[Value])> + '_ {
        let ranges = successor_operands(self, op);
        let now = ranges.map(move |range| &self.operands(op)[range]).enumerate();
        now.filter(move |&(index, args)| {
            let differs =
                |(to, old): &(_, Vec<_>)| self.successors(op)[index] != *to || args != old;
            self.original_edge(op, index).is_some_and(differs)
                || args.iter().any(|&arg| self.is_stale(arg))
        })
    }

    /// The target and arguments that an edge had in the snapshot, if its terminator has changed.
    fn original_edge(&self, op: Op, index: usize) -> Option<&(Block, Vec<Value>)> {
        self.journal.originals.get(&op)?.edges.get(index)
    }
}
