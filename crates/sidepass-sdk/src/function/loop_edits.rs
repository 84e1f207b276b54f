//! Edits to whole loops. A loop is only a cycle of edges, so there is no tree to keep up to date.
//!
//! These take the blocks from the [`Loop`] and the edges from the function, so a loop stays usable
//! while loops around it or beside it are edited. After an edit inside it, find the loops again.

use sidepass_ir::analysis::{Edge, Loop};
use sidepass_ir::host::{EdgeKind, Predicate};
use sidepass_ir::{Block, Op, Type, Value};

use super::{Copies, Decline, Function};

impl Function<'_> {
    fn entries(&self, inside: &Loop) -> Vec<Edge> {
        let mut edges = self.incoming(inside.header());
        edges.retain(|edge| !inside.contains(edge.from));
        edges
    }

    fn check_entries(&self, inside: &Loop) -> Result<Vec<Edge>, Decline> {
        let entries = self.entries(inside);
        let is_normal = |&edge: &Edge| {
            self.edge_kind(edge) == EdgeKind::Normal
                && !self.edge_args(edge).iter().any(|&arg| self.is_pinned(arg))
        };
        if entries.iter().all(is_normal) {
            Ok(entries)
        } else {
            Err(Decline("the loop is entered by an exception, a longjmp or a computed goto"))
        }
    }

    /// The block that runs once just before a loop, and goes only to its header.
    /// One is made if there is none.
    #[track_caller]
    pub fn ensure_preheader(&mut self, inside: &Loop) -> Result<Block, Decline> {
        let entries = self.check_entries(inside)?;
        if let [edge] = entries[..] {
            let branch = self.branch_of(edge);
            let is_ready = self.successors(branch).len() == 1 && self.op_ending(branch).is_none();
            return Ok(if is_ready { edge.from } else { self.split_edge(edge) });
        }
        let preheader = self.create_block(&self.arg_types(inside.header()));
        for edge in entries {
            let args = self.edge_args(edge).to_vec();
            self.redirect(edge, preheader, &args);
        }
        let (args, anchor) = (self.block_args(preheader).to_vec(), self.loop_anchor(inside));
        self.at_end(preheader).located_at(anchor).br(inside.header(), &args);
        Ok(preheader)
    }

    fn arg_types(&self, block: Block) -> Vec<Type> {
        self.block_args(block).iter().map(|&arg| self.type_of(arg)).collect()
    }

    /// The values that a loop defines: the arguments of its blocks and the results of its ops.
    pub fn loop_values(&self, inside: &Loop) -> Vec<Value> {
        let args = inside.blocks().iter().flat_map(|&block| self.block_args(block)).copied();
        args.chain(self.ops_in(inside.blocks()).flat_map(|op| self.results(op))).collect()
    }

    /// Checks that a copy of a loop's code can be put beside it and lead to the same exits.
    pub fn check_copyable(&self, inside: &Loop) -> Result<(), Decline> {
        self.check_entries(inside)?;
        let has_abnormal_entry = |block| {
            self.incoming(block).into_iter().any(|edge| self.edge_kind(edge) == EdgeKind::Abnormal)
        };
        let crosses_abnormal_edge = |value| {
            let uses = self.uses_outside(value, inside.header());
            let live = self.live_in_blocks(&uses, |block| inside.contains(block));
            self.is_pinned(value) || live.into_iter().any(has_abnormal_entry)
        };
        if !self.ops_in(inside.blocks()).all(|op| self.is_copyable(op))
            || self.loop_values(inside).into_iter().any(crosses_abnormal_edge)
        {
            return Err(Decline(
                "the loop is tied to exceptions, setjmp, a computed goto or an argument in memory",
            ));
        }
        Ok(())
    }

    /// Copies a loop. The copy runs if `condition`, an `i1` from before the loop, is true, and
    /// the original runs otherwise.
    #[track_caller]
    pub fn version_loop(&mut self, inside: &Loop, condition: Value) -> Result<Copies, Decline> {
        self.check_copyable(inside)?;
        let preheader = self.ensure_preheader(inside)?;
        let mut copies = Copies::default();
        for &block in inside.blocks() {
            let copy = self.create_block(&self.arg_types(block));
            copies.blocks.insert(block, copy);
            for (&old, &new) in self.block_args(block).iter().zip(self.block_args(copy)) {
                copies.set(old, new);
            }
        }
        for &block in inside.blocks() {
            for op in self.ops(block).collect::<Vec<_>>() {
                self.at_end(copies.block(block)).located_at(op).copy(op, &mut copies);
            }
        }
        let entry = self.outgoing(preheader)[0];
        let (args, header) = (self.edge_args(entry).to_vec(), inside.header());
        self.erase(self.branch_of(entry));
        self.at_end(preheader).cond_br(condition, (copies.block(header), &args), (header, &args));
        for value in self.loop_values(inside) {
            let home = self.defining_block(value).map(|block| copies.block(block));
            self.merge_definitions(value, home.map(|home| (home, copies.value(value))).as_slice());
        }
        Ok(copies)
    }

    /// Skips a loop that has one exit, and whose values are not used after it. Whether its
    /// effects matter, and whether it ends, is for the pass to say.
    #[track_caller]
    pub fn delete_loop(&mut self, inside: &Loop) -> Result<(), Decline> {
        let mut exits: Vec<Edge> = inside.blocks().iter().flat_map(|&b| self.outgoing(b)).collect();
        exits.retain(|edge| !inside.contains(edge.to));
        let [exit] = exits[..] else {
            return Err(Decline("the loop does not have exactly one exit"));
        };
        let args = self.edge_args(exit).to_vec();
        let is_used_after = |value| {
            let users = self.uses_outside(value, inside.header());
            args.contains(&value) || users.iter().any(|&(block, _)| !inside.contains(block))
        };
        if self.loop_values(inside).into_iter().any(is_used_after) {
            return Err(Decline("a value of the loop is used after it"));
        }
        if self.edge_kind(exit) != EdgeKind::Normal || args.iter().any(|&arg| self.is_pinned(arg)) {
            return Err(Decline("the loop is left by an exception, a longjmp or a computed goto"));
        }
        for entry in self.check_entries(inside)? {
            self.redirect(entry, exit.to, &args);
        }
        Ok(())
    }

    /// Puts a loop that runs `count` times before an op. Returns its body, for
    /// [`Function::at_end`], and the counter, which starts at 0. To give the loop more blocks,
    /// split the body.
    #[track_caller]
    pub fn create_loop(&mut self, before: impl Into<Op>, count: Value) -> (Block, Value) {
        let (before, ty) = (before.into(), self.type_of(count));
        let start = self.block_of(before).expect("the op was erased");
        let after = self.split_block(before);
        let header = self.create_block(&[ty]);
        let (body, latch) = (self.create_block(&[]), self.create_block(&[]));
        let counter = self.block_args(header)[0];

        let zero = self.at_end(start).int(ty, 0);
        self.redirect(self.outgoing(start)[0], header, &[zero]);
        let mut at = self.at_end(header);
        let more = at.compare(Predicate::Ult, counter, count);
        at.cond_br(more, (body, &[]), (after, &[]));
        self.at_end(body).br(latch, &[]);
        let mut at = self.at_end(latch);
        let next = at.binary_const(sidepass_ir::host::Opcode::Add, counter, 1);
        at.br(header, &[next]);
        (body, counter)
    }
}
