//! Edits to ops, blocks and edges.
//!
//! None of them returns an error. A forbidden edit is noted and not made, and the pass fails when
//! its hook returns, with the op, the rule and the pass's own line.

use sidepass_ir::analysis::Edge;
use sidepass_ir::host::{self, Detail, EdgeKind, Flags, Opcode};
use sidepass_ir::{Attr, Block, Effects, NewOp, Op, Place, Type, Use, Value, Violation};

use super::{Analyses, Builder, Function, Moved, edge_keys};

impl<'m> Function<'m> {
    #[track_caller]
    pub(super) fn refuse(&mut self, op: Op, rule: &str) {
        if self.journal.refusal.is_none() {
            self.journal.record(op, "tried to change");
            self.journal.refusal = Some(Violation::new(self, op, rule));
        }
    }

    #[track_caller]
    pub(super) fn insert(&mut self, place: Place, new: NewOp<'_>) -> Op {
        let op = self.module.insert_op(place, new);
        self.journal.record(op, "built");
        if self.opcode(op).is_terminator() {
            self.analyses = Analyses::default();
        }
        if let Some(edges) = self.edges.get_mut() {
            edges.extend(edge_keys(self.module, op));
        }
        op
    }

    /// A builder just before an op.
    pub fn before(&mut self, op: impl Into<Op>) -> Builder<'_, 'm> {
        let op = op.into();
        Builder::new(self, Place::Before(op), Some(op))
    }

    /// A builder just after an op. After a call that may throw, that is on its normal edge. See
    /// [`Function::has_room_after`].
    #[track_caller]
    pub fn after(&mut self, op: impl Into<Op>) -> Builder<'_, 'm> {
        let op = op.into();
        let block = self.block_of(op).expect("the op was erased");
        let place = match self.edge_after(op) {
            Some(edge) => {
                let split = self.split_edge(edge);
                self.end_of(split)
            }
            None => self.next_op(op).map_or(Place::End(block), Place::Before),
        };
        Builder::new(self, place, Some(op))
    }

    /// The edge that control takes when an op that ends its block finishes normally.
    pub(super) fn edge_after(&self, op: Op) -> Option<Edge> {
        let block = self.block_of(op).filter(|_| self.flags(op).contains(Flags::ENDS_BLOCK))?;
        self.outgoing(block).into_iter().find(|&edge| self.edge_kind(edge) == EdgeKind::Normal)
    }

    fn first_statement(&self, block: Block) -> Option<Op> {
        self.ops(block).find(|&op| !self.is_implicit(op))
    }

    /// Whether [`Function::at_start`] can put code in a block. It cannot in a few that only route
    /// abnormal edges.
    pub fn has_room(&self, block: Block) -> bool {
        let is_wedged = |op| {
            self.flags(op).contains(Flags::STARTS_BLOCK | Flags::ENDS_BLOCK)
                && self.edge_after(op).is_none()
        };
        !self.first_statement(block).is_some_and(is_wedged)
    }

    /// A builder as early in a block as code can go.
    #[track_caller]
    pub fn at_start(&mut self, block: Block) -> Builder<'_, 'm> {
        let statement = self.first_statement(block);
        if let Some(op) = statement.filter(|&op| self.flags(op).contains(Flags::STARTS_BLOCK)) {
            return self.after(op);
        }
        let is_leaf = |op| self.is_implicit(op) && self.operands(op).is_empty();
        let place =
            self.ops(block).find(|&op| !is_leaf(op)).map_or(Place::End(block), Place::Before);
        Builder::new(self, place, statement)
    }

    /// A builder as late in a block as code can go: before its terminator, if it has one, and
    /// before an op that ends the block.
    pub fn at_end(&mut self, block: Block) -> Builder<'_, 'm> {
        let (place, near) = (self.end_of(block), self.last_op(block));
        Builder::new(self, place, near)
    }

    fn end_of(&self, block: Block) -> Place {
        match self.terminator(block) {
            Some(last) => Place::Before(self.op_ending(last).unwrap_or(last)),
            None => Place::End(block),
        }
    }

    /// The op that nothing may separate from this terminator.
    pub(crate) fn op_ending(&self, terminator: Op) -> Option<Op> {
        self.prev_op(terminator).filter(|&prev| self.flags(prev).contains(Flags::ENDS_BLOCK))
    }

    /// A builder for code that runs whenever an exception leaves the function. That code can use
    /// constants, addresses, the parameters and its own values, and cannot branch.
    #[track_caller]
    pub fn on_unwind(&mut self) -> Builder<'_, 'm> {
        let block = match self.journal.unwind_block {
            Some(block) => block,
            None => {
                let block = self.create_block(&[]);
                self.at_end(block).terminate(Opcode::Resume, Flags::empty(), None, &[]);
                *self.journal.unwind_block.insert(block)
            }
        };
        self.at_end(block)
    }

    /// A new, empty block with arguments of these types. It needs a terminator.
    pub fn create_block(&mut self, args: &[Type]) -> Block {
        self.analyses = Analyses::default();
        self.journal.is_edited = true;
        self.module.append_block(self.region(), args)
    }

    /// Gives a block one more argument. `passed` says what each edge into it passes.
    #[track_caller]
    pub fn add_block_arg(
        &mut self,
        block: Block,
        ty: Type,
        passed: impl Fn(Edge) -> Value,
    ) -> Value {
        let arg = self.add_unset_block_arg(block, ty);
        for edge in self.incoming(block) {
            self.set_last_edge_arg(edge, passed(edge));
        }
        arg
    }

    /// Adds an argument for which every edge, for now, passes the argument itself.
    #[track_caller]
    pub(super) fn add_unset_block_arg(&mut self, block: Block, ty: Type) -> Value {
        if block == self.entry() {
            self.refuse(self.op, "cannot be given another parameter");
        }
        let mut branches: Vec<Op> =
            self.incoming(block).iter().map(|&e| self.branch_of(e)).collect();
        branches.dedup();
        let ends: Vec<Vec<usize>> = branches.iter().map(|&op| self.arg_ends(op, block)).collect();
        branches.iter().for_each(|&op| self.journal.keep_original(self.module, op));
        let arg = self.module.add_block_arg(block, ty);
        for (op, ends) in branches.into_iter().zip(ends) {
            let mut operands = self.operands(op).to_vec();
            ends.into_iter().rev().for_each(|end| operands.insert(end, arg));
            self.module.set_operands(op, &operands);
            self.journal.record(op, "added an argument to");
        }
        arg
    }

    /// Where, among a terminator's operands, the arguments of each edge to `block` end.
    fn arg_ends(&self, op: Op, block: Block) -> Vec<usize> {
        let edges = self.successors(op).iter().zip(host::successor_operands(self, op));
        edges.filter(|edge| *edge.0 == block).map(|edge| edge.1.end).collect()
    }

    #[track_caller]
    pub(super) fn set_last_edge_arg(&mut self, edge: Edge, value: Value) {
        let op = self.branch_of(edge);
        let range = host::successor_operands(self, op).nth(edge.index).unwrap_or_default();
        self.set_operand(op, range.end - 1, value);
    }

    /// Replaces one operand by a value of the same type.
    #[track_caller]
    pub fn set_operand(&mut self, op: impl Into<Op>, index: usize, value: Value) {
        let op = op.into();
        let old = self.operands(op)[index];
        if self.type_of(old) != self.type_of(value) {
            self.refuse(op, &format!("cannot take a value of another type as operand {index}"));
        } else if old != value {
            self.journal.keep_original(self.module, op);
            self.journal.record(op, "changed an operand of");
            self.module.set_operand(op, index, value);
            self.forget_address(op, index);
        }
    }

    /// An access through another pointer assumes no alignment and no type.
    fn forget_address(&mut self, op: Op, index: usize) {
        if let Detail::Memory(memory) = self.detail(op)
            && self.type_of(self.operands(op)[index]) == Type::PTR
            && (index == 0 || self.opcode(op) != Opcode::Store)
        {
            self.set_attr(op, "alias", None);
            if memory.order.is_none() {
                let one = self.module.int_attr(1, Type::I64);
                self.set_attr(op, "align", Some(one));
            }
        }
    }

    pub(super) fn set_attr(&mut self, op: Op, key: &str, value: Option<Attr>) {
        let attrs = self.module.dict_with(self.attrs(op), key, value);
        self.module.set_attrs(op, attrs);
    }

    /// Makes every use of `old` a use of `new`, except in the op that defines `new`.
    #[track_caller]
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        let definition = self.defining_op(new);
        for Use { op, index } in self.uses(old).collect::<Vec<_>>() {
            if Some(op) != definition {
                self.set_operand(op, index, new);
            }
        }
    }

    /// Gives each use of an op's result this value, and erases the op.
    #[track_caller]
    pub fn replace(&mut self, op: impl Into<Op>, value: Value) {
        let op = op.into();
        match self.result(op) {
            Some(result) => self.replace_uses(result, value),
            None => self.refuse(op, "does not have one result to replace"),
        }
        self.erase(op);
    }

    /// Erases the arithmetic and the plain loads whose results nothing uses.
    #[track_caller]
    pub fn remove_dead_code(&mut self) {
        self.remove_unused(self.all_ops().filter_map(|op| self.result(op)).collect());
    }

    /// Erases what computes these values if nothing uses them, and so on with its operands.
    #[track_caller]
    pub(crate) fn remove_unused(&mut self, mut values: Vec<Value>) {
        // A sanitizer is there to find the fault that such an op may have.
        let is_sanitized = self.flags(self.op).contains(Flags::SANITIZED);
        let harmless =
            if is_sanitized { Effects::empty() } else { Effects::READS | Effects::MAY_TRAP };
        while let Some(value) = values.pop() {
            let Some(op) = self.defining_op(value).filter(|&op| self.block_of(op).is_some()) else {
                continue;
            };
            let is_known = self.opcode(op).is_arithmetic() || self.opcode(op) == Opcode::Load;
            if is_known
                && !self.is_implicit(op)
                && harmless.contains(self.effects(op))
                && self.uses(value).next().is_none()
            {
                let parts = self.operands(op).iter().filter_map(|&it| self.implicit_part(it));
                values.extend(parts.chain([op]).flat_map(|op| self.operands(op)));
                self.remove(op);
            }
        }
    }

    /// Whether an op can be moved at all. Whether a move keeps the meaning is for the pass to say.
    pub fn is_movable(&self, op: impl Into<Op>) -> bool {
        let op = op.into();
        let values = self.results(op).chain(self.operands(op).iter().copied());
        !self.opcode(op).is_terminator()
            && !self.flags(op).intersects(Flags::STARTS_BLOCK | Flags::ENDS_BLOCK)
            && !values.into_iter().any(|value| self.is_pinned(value))
    }

    /// Moves an op, with the implicit ops that only it uses. It loses [`Flags::POSITIONAL`], and
    /// the compiler forgets what it knew about the result.
    #[track_caller]
    pub(super) fn move_to(&mut self, op: Op, place: Place) {
        if !self.is_movable(op) {
            return self.refuse(op, "cannot be moved");
        }
        for part in self.operands(op).to_vec() {
            if let Some(part) =
                self.implicit_part(part).filter(|_| self.uses(part).nth(1).is_none())
            {
                self.move_to(part, place);
            }
        }
        self.module.move_op(op, place);
        (self.flags(op) - Flags::POSITIONAL).set_on(self.module, op);
        self.journal.moved.insert(op, Moved::Alone);
        self.journal.record(op, "moved");
    }

    /// The op that defines a value, if it is a part of one statement. Constants and addresses
    /// are implicit too, but the whole function shares them.
    pub(crate) fn implicit_part(&self, value: Value) -> Option<Op> {
        self.defining_op(value).filter(|&op| !self.operands(op).is_empty() && self.is_implicit(op))
    }

    /// Removes an op, whose results must have no uses when the hook returns. Without its
    /// terminator, a block needs a new one. A call that may throw takes its handlers' edges along,
    /// but a new call just before it inherits those handlers.
    #[track_caller]
    pub fn erase(&mut self, op: impl Into<Op>) {
        let op = op.into();
        if self.opcode(op) == Opcode::Call && self.flags(op).contains(Flags::MAY_THROW) {
            self.bequeath_handlers(op);
        }
        let Some(block) = self.block_of(op) else { return };
        let next = self.next_op(op).filter(|&next| self.opcode(next) == Opcode::Dispatch);
        if op == self.op || self.flags(op).contains(Flags::STARTS_BLOCK) {
            self.refuse(op, "cannot be erased");
        } else if self.opcode(op) == Opcode::Dispatch || self.op_ending(op).is_some() {
            self.refuse(op, "can be erased only by erasing the op before it");
        } else if let Some(dispatch) = next {
            let Some(edge) = self.edge_after(op) else {
                return self.refuse(op, "cannot be erased, as it has no normal edge");
            };
            let args = self.edge_args(edge).to_vec();
            self.remove(dispatch);
            self.remove(op);
            self.at_end(block).br(edge.to, &args);
        } else {
            self.remove(op);
        }
    }

    #[track_caller]
    pub(crate) fn remove(&mut self, op: Op) {
        let operands = self.operands(op).to_vec();
        let is_terminator = self.opcode(op).is_terminator();
        if is_terminator {
            self.analyses = Analyses::default();
        }
        if let Some(edges) = self.edges.get_mut() {
            edge_keys(self.module, op).for_each(|key| _ = edges.remove(&key));
        }
        self.journal.keep_original(self.module, op);
        self.module.erase_op(op);
        self.journal.record(op, "erased");
        if !self.journal.is_new(op) {
            self.journal.erased.push(op);
        }
        // A terminator is mostly erased to be built again, from the same values.
        match is_terminator {
            true => self.journal.orphans.extend(operands),
            false => self.remove_unused_parts(operands),
        }
    }

    pub(crate) fn remove_unused_parts(&mut self, values: Vec<Value>) {
        for value in values {
            let part = self.implicit_part(value).filter(|&part| self.block_of(part).is_some());
            if let Some(part) = part.filter(|_| self.uses(value).next().is_none()) {
                self.remove(part);
            }
        }
    }

    /// Moves an op and all after it to a new block, which the old block then branches to.
    #[track_caller]
    pub fn split_block(&mut self, op: impl Into<Op>) -> Block {
        let op = op.into();
        let head = self.block_of(op).expect("the op was erased");
        if self.op_ending(op).is_some() || self.flags(op).contains(Flags::STARTS_BLOCK) {
            self.refuse(op, "cannot be parted from what comes before it");
        }
        let tail = self.create_block(&[]);
        for op in std::iter::successors(Some(op), |&op| self.next_op(op)).collect::<Vec<_>>() {
            self.module.move_op(op, Place::End(tail));
            self.journal.moved.entry(op).or_insert(Moved::WithBlock);
        }
        self.at_end(head).located_at(op).br(tail, &[]);
        tail
    }

    /// Puts a new block on a normal edge.
    #[track_caller]
    pub fn split_edge(&mut self, edge: Edge) -> Block {
        let (branch, args) = (self.branch_of(edge), self.edge_args(edge).to_vec());
        let middle = self.create_block(&[]);
        let forwarder = self.at_end(middle).located_at(branch).br(edge.to, &args);
        self.journal.forwarders.insert(forwarder);
        self.redirect(edge, middle, &[]);
        middle
    }

    /// Leads a normal edge to another block, with these arguments.
    #[track_caller]
    pub fn redirect(&mut self, edge: Edge, to: Block, args: &[Value]) {
        let op = self.branch_of(edge);
        if self.edge_kind(edge) != EdgeKind::Normal {
            return self.refuse(op, "has an edge that cannot be split or led elsewhere");
        }
        if args.len() != self.block_args(to).len() {
            return self.refuse(op, "must pass one value for each argument of its new successor");
        }
        self.journal.keep_original(self.module, op);
        self.journal.record(op, "redirected");
        let mut operands = self.operands(op).to_vec();
        let range = host::successor_operands(self, op).nth(edge.index).unwrap_or_default();
        if !(range.is_empty() && args.is_empty()) {
            operands.splice(range, args.iter().copied());
            self.module.set_operands(op, &operands);
        }
        self.module.set_successor(op, edge.index, to);
        self.analyses = Analyses::default();
        if let Some(edges) = self.edges.get_mut() {
            edges.remove(&(edge.to, op, edge.index));
            edges.insert((to, op, edge.index));
        }
    }

    /// Deletes the blocks that cannot be reached, and returns them.
    pub(crate) fn prune(&mut self) -> Vec<Block> {
        let (dominators, unwind) = (self.dominators(), self.journal.unwind_block);
        let is_live = |block: &Block| dominators.is_reachable(*block) || Some(*block) == unwind;
        let (live, dead): (Vec<Block>, Vec<Block>) = self.blocks().into_iter().partition(is_live);
        for op in self.ops_in(&dead).collect::<Vec<_>>() {
            self.module.erase_op(op);
            // The compiler still has it in its old block, which may be alive.
            if self.journal.moved.contains_key(&op) && !self.journal.is_new(op) {
                self.journal.erased.push(op);
            }
        }
        if !dead.is_empty() {
            self.module.set_blocks(self.region(), &live);
            (self.analyses, self.edges) = Default::default();
        }
        dead
    }
}
