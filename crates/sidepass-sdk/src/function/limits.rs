//! What a compiler lets a pass change. The check of a script asks the same questions, so an edit
//! that these allow is taken.

use rustc_hash::FxHashSet;
use sidepass_ir::host::{self, Detail, EdgeKind, Flags, Opcode};
use sidepass_ir::{Op, Use, Value};

use super::Function;

impl Function<'_> {
    /// Whether new code can use a value anywhere that it dominates. It cannot use one that
    /// [is pinned](Function::is_pinned), or that stands for a part of one statement, such as a
    /// struct that is passed in memory.
    pub fn is_usable(&self, value: Value) -> bool {
        !self.is_pinned(value) && !self.is_built_in(value)
    }

    /// Whether only the compiler's own statement can compute this value.
    pub(crate) fn is_built_in(&self, value: Value) -> bool {
        self.implicit_part(value).is_some_and(|part| !self.opcode(part).is_arithmetic())
    }

    /// Whether [`Function::after`] can put code after an op. It cannot after a terminator, a tail
    /// call that the program needs, or a call that never returns.
    pub fn has_room_after(&self, op: impl Into<Op>) -> bool {
        let op = op.into();
        let ends_block = self.flags(op).contains(Flags::ENDS_BLOCK);
        !self.opcode(op).is_terminator() && (!ends_block || self.edge_after(op).is_some())
    }

    /// Whether [`Function::replace_uses`] can replace every use of a value by any other value.
    pub fn is_replaceable(&self, value: Value) -> bool {
        self.is_usable(value)
            && self.uses(value).all(|it| self.is_operand_replaceable(it.op, it.index))
    }

    /// Whether [`Function::set_operand`] can replace one operand by any other value. It cannot if the
    /// operand is built into the statement, or if the compiler needs a constant there.
    pub fn is_operand_replaceable(&self, op: impl Into<Op>, index: usize) -> bool {
        let op = op.into();
        let mut edges = host::successor_operands(self, op).enumerate();
        if let Some((edge, args)) = edges.find(|(_, args)| args.contains(&index)) {
            return self.check_edge_change(op, edge, &self.operands(op)[args]).is_ok();
        }
        let operand = self.operands(op)[index];
        let feeds_a_constant = self.results(op).any(|it| self.needed_constants().contains(&it));
        if feeds_a_constant || self.must_be_constant(op, index) || self.is_fixed(op, index, operand)
        {
            return false;
        }
        // A part of a statement is built again in front of each of its users.
        let mut users = self.results(op).flat_map(|result| self.uses(result));
        !(self.is_implicit(op) && self.opcode(op).is_arithmetic())
            || users.all(|Use { op, index }| self.is_operand_replaceable(op, index))
    }

    /// Checks that an edge of an old terminator can take these arguments.
    pub(crate) fn check_edge_change(
        &self,
        op: Op,
        edge: usize,
        args: &[Value],
    ) -> Result<(), &'static str> {
        if matches!(self.detail(op), Detail::Edges(kinds) if kinds[edge] == EdgeKind::Abnormal) {
            return Err("has an abnormal edge, whose arguments cannot change");
        }
        if self.op_ending(op).is_some() && args.iter().any(|&arg| self.implicit_part(arg).is_some())
        {
            return Err("cannot pass an implicit value, as there is no room to compute it");
        }
        Ok(())
    }

    /// Whether the own operand of an op that `original` filled is built into the statement.
    pub(crate) fn is_fixed(&self, op: Op, index: usize, original: Value) -> bool {
        let opcode = self.opcode(op);
        let has_no_room = |op| self.flags(op).contains(Flags::STARTS_BLOCK);
        let mut users = self.results(op).flat_map(|result| self.uses(result));
        let is_spelled_in_place =
            |leaf| self.is_implicit(leaf) && self.opcode(leaf) != Opcode::Undef;
        has_no_room(op)
            || self.is_built_in(original)
            || (self.is_implicit(op)
                && opcode == Opcode::Opaque
                && users.any(|it| has_no_room(it.op)))
            || (opcode == Opcode::Return && self.op_ending(op).is_some())
            || (opcode == Opcode::Opaque
                && self.defining_op(original).is_some_and(is_spelled_in_place)
                && !self.touches(op).any(|touch| touch.operand as usize == index))
    }

    /// Whether the compiler must be able to fold an operand, such as the alignment of an `alloca`.
    pub(crate) fn must_be_constant(&self, op: Op, index: usize) -> bool {
        self.constant_operands(op).any(|fixed| fixed == index)
    }

    fn constant_operands(&self, op: Op) -> impl Iterator<Item = usize> + '_ {
        let listed =
            self.attr(op, "fixed").and_then(|list| self.as_array(list)).unwrap_or_default();
        listed.iter().filter_map(|&index| usize::try_from(self.as_int(index)?).ok())
    }

    /// Whether a value follows from constants by a little arithmetic, or will once the function is
    /// inlined.
    pub(crate) fn may_fold(&self, value: Value, depth: u32) -> bool {
        let Some(op) = self.defining_op(value) else {
            return self.params().contains(&value)
                && self.flags(self.op()).contains(Flags::ALWAYS_INLINE);
        };
        let mut operands = self.operands(op).iter();
        self.opcode(op).is_arithmetic()
            && operands.all(|&it| depth > 0 && self.may_fold(it, depth - 1))
    }

    /// The results of the arithmetic from which the compiler folds the constants that it needs.
    fn needed_constants(&self) -> &FxHashSet<Value> {
        self.needed_constants.get_or_init(|| {
            let operands_of = |op| {
                self.constant_operands(op).filter_map(move |index| self.operands(op).get(index))
            };
            let mut pending: Vec<Value> = self.all_ops().flat_map(operands_of).copied().collect();
            let mut found = FxHashSet::default();
            while let Some(value) = pending.pop() {
                let op = self.defining_op(value).filter(|&op| self.opcode(op).is_arithmetic());
                if let Some(op) = op.filter(|_| found.insert(value)) {
                    pending.extend(self.operands(op));
                }
            }
            found
        })
    }
}
