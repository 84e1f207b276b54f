//! Copies ops, with their operands replaced by the copies made so far.

use rustc_hash::FxHashMap;
use sidepass_ir::host::{Flags, Opcode};
use sidepass_ir::{Block, NewOp, Op, Type, Value};

use super::{Builder, Function};

/// What stands for each value and block in copied code. Whatever it does not list stands for itself.
#[derive(Clone, Debug, Default)]
pub struct Copies {
    values: FxHashMap<Value, Value>,
    pub(super) blocks: FxHashMap<Block, Block>,
}

impl Copies {
    /// Has `copy` stand for `original` from now on.
    pub fn set(&mut self, original: Value, copy: Value) {
        self.values.insert(original, copy);
    }

    /// What stands for a value.
    pub fn value(&self, original: Value) -> Value {
        self.values.get(&original).copied().unwrap_or(original)
    }

    /// What stands for each of some values.
    pub fn values(&self, originals: &[Value]) -> Vec<Value> {
        originals.iter().map(|&original| self.value(original)).collect()
    }

    /// What stands for a block.
    pub fn block(&self, original: Block) -> Block {
        self.blocks.get(&original).copied().unwrap_or(original)
    }
}

impl Function<'_> {
    /// Whether [`Builder::copy`] can copy an op. It cannot copy one that is tied to abnormal or
    /// exception edges, or that has an opaque part, such as an argument in memory.
    pub fn is_copyable(&self, op: impl Into<Op>) -> bool {
        let op = op.into();
        let values = self.results(op).chain(self.operands(op).iter().copied());
        let is_built_in = |op| self.opcode(op) == Opcode::Opaque && self.is_implicit(op);
        let mut parts = self.operands(op).iter().filter_map(|&value| self.implicit_part(value));
        let is_tied = matches!(self.opcode(op), Opcode::Func | Opcode::Dispatch | Opcode::Resume)
            || is_built_in(op)
            || parts.any(is_built_in);
        !is_tied
            && !self.flags(op).intersects(Flags::STARTS_BLOCK | Flags::ENDS_BLOCK)
            && !values.into_iter().any(|value| self.is_pinned(value))
    }
}

impl Builder<'_, '_> {
    /// Copies an op here, and adds its results to `copies`. The copy loses [`Flags::POSITIONAL`].
    #[track_caller]
    pub fn copy(&mut self, op: impl Into<Op>, copies: &mut Copies) -> Op {
        let op = op.into();
        if !self.is_copyable(op) {
            self.func.refuse(op, "cannot be copied");
            return op;
        }
        let operands = copies.values(self.operands(op));
        let results: Vec<Type> = self.results(op).map(|value| self.type_of(value)).collect();
        let successors: Vec<Block> =
            self.successors(op).iter().map(|&to| copies.block(to)).collect();
        let copy = self.insert(NewOp {
            operands: &operands,
            results: &results,
            successors: &successors,
            attrs: self.attrs(op),
            ..NewOp::new(self.op_name(op))
        });
        (self.flags(op) - Flags::POSITIONAL - Flags::IMPLICIT).set_on(self.func.module, copy);
        self.results(op).zip(self.results(copy)).for_each(|(old, new)| copies.set(old, new));

        // The dialect says all there is to say about arithmetic and branches. The rest only the
        // compiler can copy.
        let (opcode, journal) = (self.opcode(op), &mut self.func.journal);
        if !opcode.is_arithmetic() && !opcode.is_terminator() {
            let source =
                if journal.is_new(op) { journal.copied_from.get(&op).copied() } else { Some(op) };
            journal.copied_from.extend(source.map(|source| (copy, source)));
            journal.retargeted.extend(journal.retargeted.get(&op).map(|&it| (copy, it)));
            journal.handled_like.extend(journal.handled_like.get(&op).map(|&it| (copy, it)));
            journal.prototypes.extend(journal.prototypes.get(&op).map(|it| (copy, it.clone())));
        }
        copy
    }
}
