//! Whether two ops mean the same. The shims put all that decides an op's meaning into its
//! attributes, and give an op that they cannot describe attributes that no other has.

use sidepass_ir::host::{Flags, Opcode};
use sidepass_ir::{Attr, Block, Name, Op, Value};

use super::{Copies, Function};

/// These say how an op is spelled, or how often it runs.
const NO_MEANING: Flags = Flags::IMPLICIT.union(Flags::LIKELY).union(Flags::UNLIKELY);

impl Function<'_> {
    /// Whether one op, run in the other's place, gives the same results and has the same effects.
    /// It holds for any two ops, opaque ones too. It may say no although they do.
    pub fn is_equivalent(&self, a: impl Into<Op>, b: impl Into<Op>) -> bool {
        self.ops_match(a.into(), b.into(), &Copies::default())
    }

    /// Whether two blocks do the same with the same arguments, and then go to the same places. An
    /// edge to one may then go to the other, if the values that they use are available there.
    pub fn are_blocks_equivalent(&self, a: Block, b: Block) -> bool {
        let statements = |block| self.ops(block).filter(|&op| !self.is_implicit(op));
        let mut twins = Copies::default();
        if !self.pair_up(self.block_args(a), self.block_args(b), &mut twins)
            || statements(a).count() != statements(b).count()
        {
            return false;
        }
        statements(a).zip(statements(b)).all(|(x, y)| {
            let [x_results, y_results] = [x, y].map(|op| self.results(op).collect::<Vec<_>>());
            self.ops_match(x, y, &twins) && self.pair_up(&x_results, &y_results, &mut twins)
        })
    }

    fn pair_up(&self, a: &[Value], b: &[Value], twins: &mut Copies) -> bool {
        a.iter().zip(b).for_each(|(&a, &b)| twins.set(a, b));
        a.iter().map(|&it| self.type_of(it)).eq(b.iter().map(|&it| self.type_of(it)))
    }

    fn ops_match(&self, a: Op, b: Op, twins: &Copies) -> bool {
        let types = |op| self.results(op).map(|result| self.type_of(result));
        let opcode = self.opcode(a);
        if opcode != self.opcode(b)
            || (opcode == Opcode::Func && a != b)
            || !self.meaning(a).eq(self.meaning(b))
            || self.successors(a) != self.successors(b)
            || !types(a).eq(types(b))
        {
            return false;
        }
        let same = |x: &Value, y: &Value| self.values_match(*x, *y, twins);
        let (x, y) = (self.operands(a), self.operands(b));
        let in_order = x.len() == y.len() && x.iter().zip(y).all(|(x, y)| same(x, y));
        in_order || (opcode.is_commutative() && same(&x[0], &y[1]) && same(&x[1], &y[0]))
    }

    fn meaning(&self, op: Op) -> impl Iterator<Item = (Name, Attr)> + '_ {
        let entries = self.entries(self.attrs(op)).iter().copied();
        entries.filter(|entry| !NO_MEANING.entries().any(|flag| flag == *entry))
    }

    fn values_match(&self, a: Value, b: Value, twins: &Copies) -> bool {
        // Constants and the parts of a statement are spelled out again for each use.
        let spelling = |value| {
            let op = self.defining_op(value);
            op.filter(|&op| self.is_implicit(op) || self.opcode(op) == Opcode::Const)
        };
        match (spelling(a), spelling(b)) {
            _ if twins.value(a) == b => true,
            (Some(a), Some(b)) => self.ops_match(a, b, twins),
            _ => false,
        }
    }
}
