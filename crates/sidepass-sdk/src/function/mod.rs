//! A function in the `host` dialect, and every way to read it. The other files here edit it.

mod accesses;
mod branches;
mod builder;
mod builtins;
mod calls;
mod copy;
mod dataflow;
mod edit;
mod equivalence;
mod evolution;
mod journal;
mod limits;
mod loop_edits;
mod memory;
mod memory_ops;
mod operand;
mod ssa;
mod trip_counts;
mod vectors;
pub mod views;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use sidepass_ir::analysis::{Cfg, Dominators, Edge, Loop, LoopTree};
use sidepass_ir::host::{self, Detail, EdgeKind, Flags, Opcode};
use sidepass_ir::{Block, Module, Op, Region, Type, Value};
use sidepass_wire::{Location, Symbol};

pub use accesses::{Access, Base, Size};
pub use builder::Builder;
pub use copy::Copies;
pub use dataflow::{Dataflow, Solution};
pub(crate) use evolution::agreed;
pub use evolution::{Evolution, Induction};
pub(crate) use journal::{Journal, Moved};
pub use memory::{MemoryState, MemoryStates};
pub use operand::Operand;
pub use trip_counts::TripCount;

use self::views::View;
use crate::names::qualified_name;
use crate::snapshot::{Numbering, Opened};

/// One function, as the compiler has it at the pass's stage.
///
/// It dereferences to [`Module`], which gives operands, types, uses, definitions and effects.
/// Every edit goes through this type. When the hook returns, the result is verified and sent to
/// the compiler, and blocks that can no longer be reached are deleted.
pub struct Function<'m> {
    module: &'m mut Module,
    op: Op,
    pinned: FxHashSet<Value>,
    pub(crate) numbering: Rc<Numbering>,
    needed_constants: OnceCell<FxHashSet<Value>>,
    analyses: Analyses,
    /// Each edge as its target, its terminator and its position there. Edits keep it current.
    edges: OnceCell<BTreeSet<(Block, Op, usize)>>,
    pub(crate) journal: Journal,
}

/// Each is computed on demand, and dropped when an edge changes.
#[derive(Default)]
struct Analyses {
    cfg: OnceCell<Rc<Cfg>>,
    dominators: OnceCell<Rc<Dominators>>,
    post_dominators: OnceCell<Rc<Dominators>>,
    loops: OnceCell<Rc<LoopTree>>,
}

/// The machine that a function is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// The integer type that is as wide as a pointer.
    pub word: Type,
    /// Whether the most significant byte comes first.
    pub is_big_endian: bool,
    /// The size of the widest vector of bytes that the function can compare, if it has vectors.
    pub vector_bytes: Option<u32>,
    /// The size of the smallest page, if the target is known to protect memory by pages alone.
    pub page_bytes: Option<u32>,
}

/// Why a change is not safe, in words that suit a `missed` remark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decline(pub &'static str);

impl fmt::Display for Decline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl std::error::Error for Decline {}

impl Deref for Function<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}

impl<'m> Function<'m> {
    pub(crate) fn new(module: &'m mut Module, opened: Opened) -> Self {
        let Opened { func: op, numbering, pinned } = opened;
        let (pinned, journal) = (pinned.into_iter().collect(), Journal::new(module));
        let (needed_constants, analyses, edges) = Default::default();
        Self { module, op, pinned, numbering, needed_constants, analyses, edges, journal }
    }

    /// The `host.func` op. [`Function::flags`] of it says whether it is inline, sanitized and so on.
    pub fn op(&self) -> Op {
        self.op
    }

    fn region(&self) -> Region {
        self.regions(self.op)[0]
    }

    fn text_attr(&self, key: &str) -> Option<&str> {
        self.as_str(self.attr(self.op, key)?)
    }

    /// Its name in the source. A clone that the compiler made has the name of its original.
    pub fn name(&self) -> &str {
        self.text_attr("source_name").or(self.text_attr("sym_name")).unwrap_or_default()
    }

    /// Its name with its namespaces and classes, as in `geometry::Shape::area`. Remarks use it.
    pub fn qualified_name(&self) -> String {
        qualified_name(&self.symbol()).unwrap_or_else(|| self.name().into())
    }

    /// Its symbol, for [`Context::declaration`](crate::Context::declaration).
    pub fn symbol(&self) -> Symbol {
        Symbol::new(self.text_attr("sym_name").unwrap_or_default())
    }

    /// The machine that it is compiled for.
    pub fn target(&self) -> Target {
        let number = |key| {
            let number = self.as_int(self.attr(self.op, key)?)?;
            u32::try_from(number).ok().filter(|number| number.is_power_of_two())
        };
        Target {
            word: number("pointer_bits").filter(|&bits| bits <= 64).map_or(Type::I64, Type::int),
            is_big_endian: self.flags(self.op).contains(Flags::BIG_ENDIAN),
            vector_bytes: number("vector_bytes"),
            page_bytes: number("page_bytes"),
        }
    }

    /// The block that runs first. No edge leads to it.
    pub fn entry(&self) -> Block {
        self.module.blocks(self.region())[0]
    }

    /// Its parameters.
    pub fn params(&self) -> &[Value] {
        self.block_args(self.entry())
    }

    /// Its blocks, the entry first. The list is a copy, so a loop over it may edit.
    pub fn blocks(&self) -> Vec<Block> {
        self.module.blocks(self.region()).to_vec()
    }

    /// Its ops, block by block.
    pub fn all_ops(&self) -> impl Iterator<Item = Op> + '_ {
        self.ops_in(self.module.blocks(self.region()))
    }

    /// The ops of some blocks, such as those of a loop.
    pub fn ops_in<'a>(&'a self, blocks: &'a [Block]) -> impl Iterator<Item = Op> + 'a {
        blocks.iter().flat_map(|&block| self.ops(block))
    }

    /// Its ops of one kind. The list is a copy, so a loop over it may edit.
    pub fn find<V: View>(&self) -> Vec<V> {
        self.all_ops().filter_map(|op| self.cast(op)).collect()
    }

    /// A typed view of an op, if it is of that kind.
    pub fn cast<V: View>(&self, op: Op) -> Option<V> {
        V::of(self, op)
    }

    /// A typed view of the op that defines a value, if it is of that kind.
    pub fn defined_by<V: View>(&self, value: Value) -> Option<V> {
        self.cast(self.defining_op(value)?)
    }

    /// The kind of an op.
    pub fn opcode(&self, op: impl Into<Op>) -> Opcode {
        Opcode::of(self, op.into()).expect("a function holds only host ops")
    }

    /// The flags of an op.
    pub fn flags(&self, op: impl Into<Op>) -> Flags {
        Flags::of(self, op.into())
    }

    /// The attribute of an op: a constant's bits, a string's bytes, a switch's cases and so on.
    pub fn detail(&self, op: impl Into<Op>) -> Detail {
        Detail::of(self, op.into())
    }

    /// Whether an op only spells out a part of the next statement, and so costs nothing itself.
    pub fn is_implicit(&self, op: impl Into<Op>) -> bool {
        self.flags(op).contains(Flags::IMPLICIT)
    }

    /// What an address names, whom a call calls, or which variable an unset value is of.
    pub fn symbol_of(&self, op: impl Into<Op>) -> Option<Symbol> {
        match self.detail(op) {
            Detail::Symbol(name) => Some(Symbol::new(self.str(name))),
            _ => None,
        }
    }

    /// The value of an integer or pointer constant, sign-extended from its width.
    pub fn constant(&self, value: Value) -> Option<i128> {
        host::constant(self, value)
    }

    /// Where an op is in the source.
    pub fn location(&self, op: impl Into<Op>) -> Location {
        let op = op.into();
        let old = self.journal.located_at.get(&op).copied().unwrap_or(op);
        location_of(self, op).with_handle(self.numbering.location_handle(old).unwrap_or(0))
    }

    /// Where an op is, or else where the function is.
    pub(crate) fn nearest_location(&self, op: Op) -> Location {
        let op = self.journal.located_at.get(&op).copied().unwrap_or(op);
        let op = if self.pos(op).line == 0 { self.op } else { op };
        // The compiler knows no place for a new op, but it does for the function.
        let handle = self.numbering.location_handle(op).or(self.numbering.location_handle(self.op));
        location_of(self, op).with_handle(handle.unwrap_or(0))
    }

    /// Whether a value crosses an abnormal edge, as near `setjmp`. Such a value cannot be moved,
    /// and can be given a new use only in front of an old one in the same block.
    pub fn is_pinned(&self, value: Value) -> bool {
        !self.pinned.is_empty()
            && (self.pinned.contains(&value)
                || self.defining_op(value).is_some_and(|op| {
                    self.is_implicit(op)
                        && self.operands(op).iter().any(|&part| self.is_pinned(part))
                }))
    }

    /// The terminator of a block; `None` while a new block has none.
    pub fn terminator(&self, block: Block) -> Option<Op> {
        self.last_op(block).filter(|&last| self.opcode(last).is_terminator())
    }

    /// The edges that leave a block.
    pub fn outgoing(&self, from: Block) -> Vec<Edge> {
        let targets = self.terminator(from).map_or(&[][..], |op| self.successors(op));
        targets.iter().enumerate().map(|(index, &to)| Edge { from, index, to }).collect()
    }

    /// The edges that enter a block.
    pub fn incoming(&self, to: Block) -> Vec<Edge> {
        let edges = self.edges.get_or_init(|| {
            let branches = self.blocks().into_iter().filter_map(|block| self.terminator(block));
            branches.flat_map(|op| edge_keys(self, op)).collect()
        });
        let into = edges.range((to, self.root(), 0)..).take_while(|key| key.0 == to);
        into.filter_map(|&(_, op, index)| Some(Edge { from: self.block_of(op)?, index, to }))
            .collect()
    }

    fn branch_of(&self, edge: Edge) -> Op {
        let op = self.terminator(edge.from);
        op.filter(|&op| self.successors(op).get(edge.index) == Some(&edge.to))
            .expect("the edge no longer exists")
    }

    /// The values that an edge passes to its block.
    ///
    /// # Panics
    /// If an edit has removed the edge. So does every other method that takes one.
    pub fn edge_args(&self, edge: Edge) -> &[Value] {
        let op = self.branch_of(edge);
        let range = host::successor_operands(self, op).nth(edge.index).unwrap_or_default();
        self.operands(op).get(range).unwrap_or_default()
    }

    /// What each edge passes for an argument of a block, in the order of [`Function::incoming`].
    /// It is empty for a parameter, and for the result of an op.
    pub fn passed_values(&self, arg: Value) -> Vec<Value> {
        let Some(block) = self.defining_block(arg) else { return Vec::new() };
        let Some(index) = self.block_args(block).iter().position(|&it| it == arg) else {
            return Vec::new();
        };
        self.incoming(block).into_iter().map(|edge| self.edge_args(edge)[index]).collect()
    }

    /// How far an edge can be edited.
    pub fn edge_kind(&self, edge: Edge) -> EdgeKind {
        let op = self.branch_of(edge);
        match self.opcode(op) {
            Opcode::Dispatch => match self.detail(op) {
                Detail::Edges(kinds) => kinds[edge.index],
                _ => EdgeKind::Abnormal,
            },
            _ => EdgeKind::Normal,
        }
    }

    /// The control-flow graph. Like the analyses below, it shows the function as it is now, and
    /// does not follow later edits.
    pub fn cfg(&self) -> Rc<Cfg> {
        self.analyses.cfg.get_or_init(|| Rc::new(Cfg::new(self, self.region()))).clone()
    }

    /// The dominator tree.
    pub fn dominators(&self) -> Rc<Dominators> {
        self.analyses.dominators.get_or_init(|| Rc::new(Dominators::new(&self.cfg()))).clone()
    }

    /// The post-dominator tree.
    pub fn post_dominators(&self) -> Rc<Dominators> {
        self.analyses.post_dominators.get_or_init(|| Rc::new(Dominators::post(&self.cfg()))).clone()
    }

    /// The loop tree.
    pub fn loops(&self) -> Rc<LoopTree> {
        let find = || Rc::new(LoopTree::new(&self.cfg(), &self.dominators()));
        self.analyses.loops.get_or_init(find).clone()
    }

    /// Whether a value is defined inside a loop.
    pub fn is_defined_in(&self, value: Value, inside: &Loop) -> bool {
        self.defining_block(value).is_some_and(|block| inside.contains(block))
    }

    /// An op that stands for a loop in remarks: the first in it that has a place in the source.
    pub fn loop_anchor(&self, inside: &Loop) -> Op {
        self.ops_in(inside.blocks()).find(|&op| self.pos(op).line != 0).unwrap_or(self.op)
    }
}

pub(crate) fn location_of(module: &Module, op: Op) -> Location {
    let pos = module.pos(op);
    let file = pos.file.map(|file| module.str(file).to_owned()).unwrap_or_default();
    Location::new(file, pos.line, pos.column)
}

fn edge_keys(module: &Module, op: Op) -> impl Iterator<Item = (Block, Op, usize)> + '_ {
    module.successors(op).iter().enumerate().map(move |(index, &to)| (to, op, index))
}
