//! Which ops and blocks of one unit stand for which of another.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use sidepass_ir::text::Term;
use sidepass_ir::{Block, Module, Op, Value};

use super::changes::Item;
use super::contents::Numbering;
use super::program::{Program, Unit};
use crate::normalize::graph::{Graph, Source, inner_blocks, source};

/// One of the two units.
pub struct Side<'p> {
    pub unit: Unit<'p>,
    pub module: &'p Module,
    pub graph: &'p Graph,
    pub ops: Vec<Op>,
    contents: FxHashMap<Op, u32>,
    /// The numbers of the operands that are constants, and the way back.
    constants: Pairs<Value, u32>,
}

impl<'p> Side<'p> {
    pub fn new(unit: Unit<'p>, mut numbering: Numbering<'_>) -> Self {
        let ops = unit.ops();
        let contents = ops.iter().map(|&op| (op, numbering.op(op, unit.is_blind))).collect();
        let (module, mut constants) = (unit.module(), Pairs::with_capacity(0));
        if sidepass_llvm::is_llvm(module) {
            for &value in ops.iter().flat_map(|&op| module.operands(op)) {
                numbering.constant(value).map(|number| constants.add(value, number));
            }
        }
        Self { unit, module, graph: &unit.program.graph, ops, contents, constants }
    }

    /// See [`Numbering::op`]. It is `None` for an op of another unit.
    pub fn content(&self, op: Op) -> Option<u32> {
        self.contents.get(&op).copied()
    }

    pub fn name(&self, op: Op) -> &'p str {
        self.module.str(self.module.op_name(op))
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> + '_ {
        self.ops.iter().flat_map(|&op| inner_blocks(self.module, op))
    }

    pub fn ops_in(&self, block: Block) -> impl Iterator<Item = Op> + '_ {
        self.module.ops(block).filter(|op| self.contents.contains_key(op))
    }

    /// The op that has a block, which of its regions that is in, and whether it is the entry.
    pub fn place(&self, block: Block) -> Option<(Op, usize, bool)> {
        let region = self.module.region_of(block)?;
        let owner = self.module.region_owner(region)?;
        let index = self.module.regions(owner).iter().position(|&other| other == region)?;
        Some((owner, index, self.module.block_position(block) == 0))
    }
}

/// A one-to-one map from old to new.
pub struct Pairs<T, U = T> {
    forward: FxHashMap<T, U>,
    backward: FxHashMap<U, T>,
}

impl<T: Copy + Eq + Hash, U: Copy + Eq + Hash> Pairs<T, U> {
    pub fn with_capacity(capacity: usize) -> Self {
        let forward = FxHashMap::with_capacity_and_hasher(capacity, Default::default());
        let backward = FxHashMap::with_capacity_and_hasher(capacity, Default::default());
        Self { forward, backward }
    }

    pub fn new_of(&self, old: T) -> Option<U> {
        self.forward.get(&old).copied()
    }

    pub fn old_of(&self, new: U) -> Option<T> {
        self.backward.get(&new).copied()
    }

    pub fn len(&self) -> usize {
        self.forward.len()
    }

    /// Frees an old one and its partner.
    pub fn remove(&mut self, old: T) {
        if let Some(new) = self.forward.remove(&old) {
            self.backward.remove(&new);
        }
    }

    /// Pairs the two if both are still free, and tells whether it did.
    pub fn add(&mut self, old: T, new: U) -> bool {
        let are_free = self.new_of(old).is_none() && self.old_of(new).is_none();
        if are_free {
            self.forward.insert(old, new);
            self.backward.insert(new, old);
        }
        are_free
    }
}

pub struct Pairing<'a> {
    pub old: &'a Side<'a>,
    pub new: &'a Side<'a>,
    pub ops: Pairs<Op>,
    pub blocks: Pairs<Block>,
}

impl<'a> Pairing<'a> {
    pub fn new(old: &'a Side<'a>, new: &'a Side<'a>) -> Self {
        let (ops, blocks) = (Pairs::with_capacity(old.ops.len()), Pairs::with_capacity(0));
        let mut pairing = Self { old, new, ops, blocks };
        pairing.pair(old.unit.op, new.unit.op);
        pairing
    }

    pub fn programs(&self) -> [&'a Program; 2] {
        [self.old.unit.program, self.new.unit.program]
    }

    /// The attributes and types of two ops or labels, side by side; `None` if they do not line up.
    pub fn terms(&self, old: Item, new: Item) -> Option<Vec<[Term; 2]>> {
        let terms_of = |program: &Program, item| match item {
            Item::Op(op) => {
                let mut terms = Vec::new();
                program.each_term(op, |term| terms.push(term));
                terms
            }
            Item::Label(block) => program.argument_terms(block).concat(),
        };
        let (a, b) = (terms_of(self.old.unit.program, old), terms_of(self.new.unit.program, new));
        let is_label = matches!(old, Item::Label(_));
        let lines_up = a.len() == b.len()
            && (is_label || a.iter().zip(&b).all(|(a, b)| a.is_some() == b.is_some()));
        lines_up.then(|| a.into_iter().zip(b).filter_map(|(a, b)| Some([a?, b?])).collect())
    }

    /// Pairs two free ops, and the entry blocks of their regions.
    pub fn pair(&mut self, old: Op, new: Op) -> bool {
        let is_added = self.ops.add(old, new);
        let regions = self.old.module.regions(old).iter().zip(self.new.module.regions(new));
        for (&a, &b) in regions.filter(|_| is_added) {
            if let ([a, ..], [b, ..]) = (self.old.module.blocks(a), self.new.module.blocks(b)) {
                self.blocks.add(*a, *b);
            }
        }
        is_added
    }

    /// The new value that an old one stands for.
    pub fn image(&self, value: Value) -> Option<Value> {
        let new = self.new.module;
        match source(self.old.module, value) {
            Source::Result(op, index) => new.results(self.ops.new_of(op)?).nth(index as usize),
            Source::Argument(block, index) => {
                new.block_args(self.blocks.new_of(block)?).get(index as usize).copied()
            }
            Source::Missing => self.new.constants.old_of(self.old.constants.new_of(value)?),
        }
    }

    /// Whether two ops stand in blocks that are paired.
    pub fn share_block(&self, old: Op, new: Op) -> bool {
        let block = self.old.module.block_of(old).and_then(|block| self.blocks.new_of(block));
        block == self.new.module.block_of(new)
    }

    /// Of the ops of a block that pass `counts` and stay in it, the most that keep their order.
    pub fn in_order(&self, block: Block, counts: impl Fn(Op, Op) -> bool) -> Vec<(Op, Op)> {
        let pairs = self.old.ops_in(block).filter_map(|old| Some((old, self.ops.new_of(old)?)));
        let pairs: Vec<_> =
            pairs.filter(|&(old, new)| self.share_block(old, new) && counts(old, new)).collect();
        // Patience sorting: the last pair of the best run of each length, and each one's forerunner.
        let position = |index: usize| self.new.graph[pairs[index].1].position;
        let (mut ends, mut before) = (Vec::new(), Vec::new());
        for index in 0..pairs.len() {
            let length = ends.partition_point(|&end| position(end) < position(index));
            before.push(length.checked_sub(1).map(|shorter| ends[shorter]));
            ends.splice(length..ends.len().min(length + 1), [index]);
        }
        let run = std::iter::successors(ends.last().copied(), |&index| before[index]);
        let mut run: Vec<_> = run.map(|index| pairs[index]).collect();
        run.reverse();
        run
    }
}
