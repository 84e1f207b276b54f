//! The arenas that hold a program, and every way to read them. `edit.rs` changes them.
//!
//! Erased entities keep their ids, so a side table never has to be told about an edit.

use std::cell::Cell;
use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::attrs::{Attr, AttrKind};
use crate::edit::NewOp;
use crate::ids::{Block, Id, IdMap, Name, Op, Region, Value, define_id};
use crate::op_info::OpInfo;
use crate::strings::Strings;
use crate::text::{self, Extras};
use crate::types::{Type, TypeKind};

/// A program: one root op with all that it contains, and the interned names, types and attributes.
#[derive(Clone)]
pub struct Module {
    names: Strings,
    pub(crate) types: IndexSet<TypeKind, FxBuildHasher>,
    pub(crate) attrs: IndexSet<AttrKind, FxBuildHasher>,
    pub(crate) op_infos: IdMap<Name, Option<OpInfo>>,
    pub(crate) complete_dialects: Vec<&'static str>,
    pub(crate) arenas: Arenas,
    pub(crate) extras: Extras,
}

#[derive(Clone, Default)]
pub(crate) struct Arenas {
    pub ops: Vec<OpData>,
    pub values: Vec<ValueData>,
    pub blocks: Vec<BlockData>,
    pub regions: Vec<RegionData>,
    /// The operands of all ops. `use_links` runs parallel to it.
    pub operands: Vec<Value>,
    pub use_links: Vec<UseLink>,
    pub successors: Vec<Block>,
    pub op_regions: Vec<Region>,
    pub op_locations: IdMap<Op, Option<Attr>>,
    pub arg_locations: IdMap<Value, Option<Attr>>,
}

/// A run of entries in one of the shared pools.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, len: usize) -> Self {
        Self { start: start as u32, len: len as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

#[derive(Clone)]
pub(crate) struct OpData {
    pub name: Name,
    pub block: Option<Block>,
    pub prev: Option<Op>,
    pub next: Option<Op>,
    /// Grows along the block, unless the block `is_unordered`. See `order.rs`.
    pub order: Cell<u32>,
    pub operands: Span,
    pub results: Span,
    pub successors: Span,
    pub regions: Span,
    pub properties: Attr,
    pub attrs: Attr,
    pub pos: Pos,
}

#[derive(Clone)]
pub(crate) struct ValueData {
    pub ty: Type,
    pub def: ValueDef,
    pub first_use: Option<Slot>,
    pub name: Option<Name>,
}

#[derive(Clone, Default)]
pub(crate) struct BlockData {
    pub region: Option<Region>,
    pub index: u32,
    pub args: Vec<Value>,
    pub first: Option<Op>,
    pub last: Option<Op>,
    pub is_unordered: Cell<bool>,
    pub name: Option<Name>,
}

#[derive(Clone, Default)]
pub(crate) struct RegionData {
    pub op: Option<Op>,
    pub blocks: Vec<Block>,
}

define_id! {
    /// A position in the operand pool.
    pub(crate) Slot
}

/// Chains the uses of one value.
#[derive(Clone, Copy)]
pub(crate) struct UseLink {
    pub op: Op,
    pub prev: Option<Slot>,
    pub next: Option<Slot>,
}

/// Where an op stands in the file that it came from. Lines and columns count from 1; 0 is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pos {
    /// The file.
    pub file: Option<Name>,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// What defines a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueDef {
    /// It is a result of this op.
    Result(Op),
    /// It is an argument of this block.
    Argument(Block),
    /// Nothing: it stands in for a forward reference, or its argument was removed.
    Placeholder,
}

/// One operand of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// The op that has the operand.
    pub op: Op,
    /// The operand's position.
    pub index: usize,
}

impl Default for Module {
    fn default() -> Self {
        Self::new()
    }
}

impl Module {
    /// An empty `builtin.module`.
    pub fn new() -> Self {
        let mut module = Module {
            names: Strings::new(),
            types: IndexSet::default(),
            attrs: IndexSet::default(),
            op_infos: IdMap::default(),
            complete_dialects: Vec::new(),
            arenas: Arenas::default(),
            extras: Extras::default(),
        };
        crate::host::register(&mut module);
        module.intern_fixed_types();
        module.intern_fixed_attrs();
        module.describe_op("builtin.module", text::MODULE_OP);
        module.clear();
        module
    }

    /// Drops every op. Names, types and attributes keep their ids; all other ids die.
    pub fn clear(&mut self) {
        self.arenas = Arenas::default();
        let region = self.create_region();
        self.append_block(region, &[]);
        let name = self.intern("builtin.module");
        self.create_op(NewOp { regions: &[region], ..NewOp::new(name) });
    }

    /// The `builtin.module` op that holds everything.
    pub fn root(&self) -> Op {
        Op::at(0)
    }

    /// The block of the root op.
    pub fn body(&self) -> Block {
        Block::at(0)
    }

    /// The id of a string.
    pub fn intern(&mut self, text: &str) -> Name {
        self.names.intern(text)
    }

    /// A new id for the name of a value or block. Unlike [`Module::intern`] it does not look for
    /// an equal string, which is slow among a million, so compare such names by their text.
    pub fn fresh_name(&mut self, text: &str) -> Name {
        self.names.push(text)
    }

    /// The id of a string, if it has one already.
    pub fn find_name(&self, text: &str) -> Option<Name> {
        self.names.find(text)
    }

    /// The text of a name.
    #[inline]
    pub fn str(&self, name: Name) -> &str {
        self.names.get(name)
    }

    #[inline]
    pub(crate) fn op(&self, op: Op) -> &OpData {
        &self.arenas.ops[op.index()]
    }

    /// How many ops were ever created. Every op's index is below it.
    pub fn op_count(&self) -> usize {
        self.arenas.ops.len()
    }

    /// How many values were ever created. Every value's index is below it.
    pub fn value_count(&self) -> usize {
        self.arenas.values.len()
    }

    /// How many blocks were ever created. Every block's index is below it.
    pub fn block_count(&self) -> usize {
        self.arenas.blocks.len()
    }

    /// The name of an op, such as `arith.addi`.
    #[inline]
    pub fn op_name(&self, op: Op) -> Name {
        self.op(op).name
    }

    /// The operands of an op. Those that it passes to its successors are among them.
    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        &self.arenas.operands[self.op(op).operands.range()]
    }

    /// The results of an op.
    #[inline]
    pub fn results(&self, op: Op) -> impl ExactSizeIterator<Item = Value> + Clone + use<> {
        self.op(op).results.range().map(Value::at)
    }

    /// The first result of an op, if it has one.
    #[inline]
    pub fn result(&self, op: Op) -> Option<Value> {
        self.results(op).next()
    }

    /// The blocks that an op may branch to.
    #[inline]
    pub fn successors(&self, op: Op) -> &[Block] {
        &self.arenas.successors[self.op(op).successors.range()]
    }

    /// The regions of an op.
    #[inline]
    pub fn regions(&self, op: Op) -> &[Region] {
        &self.arenas.op_regions[self.op(op).regions.range()]
    }

    /// The properties of an op, `<{…}>` in text.
    #[inline]
    pub fn properties(&self, op: Op) -> Attr {
        self.op(op).properties
    }

    /// The attribute dictionary of an op.
    #[inline]
    pub fn attrs(&self, op: Op) -> Attr {
        self.op(op).attrs
    }

    /// Where an op came from.
    #[inline]
    pub fn pos(&self, op: Op) -> Pos {
        self.op(op).pos
    }

    /// The `loc(…)` that was written after an op.
    #[inline]
    pub fn location(&self, op: Op) -> Option<Attr> {
        self.arenas.op_locations[op]
    }

    /// The `loc(…)` that was written after a block argument.
    pub fn arg_location(&self, argument: Value) -> Option<Attr> {
        self.arenas.arg_locations[argument]
    }

    /// The block that holds an op; `None` for the root and for a detached or erased op.
    #[inline]
    pub fn block_of(&self, op: Op) -> Option<Block> {
        self.op(op).block
    }

    /// The op whose region holds this op.
    #[inline]
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.region_owner(self.region_of(self.block_of(op)?)?)
    }

    /// The op after this one in its block.
    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.op(op).next
    }

    /// The op before this one in its block.
    #[inline]
    pub fn prev_op(&self, op: Op) -> Option<Op> {
        self.op(op).prev
    }

    /// An op and all ops inside it, each before its contents, in program order.
    pub fn walk(&self, top: Op) -> impl Iterator<Item = Op> + '_ {
        let (mut next, mut pending) = (Some(top), Vec::new());
        std::iter::from_fn(move || {
            let op = next.or_else(|| pending.pop())?;
            next = self.next_op(op).filter(|_| op != top);
            if self.op(op).regions.len == 0 {
                return Some(op);
            }
            pending.extend(next.take());
            let blocks = self.regions(op).iter().flat_map(|&region| self.blocks(region));
            pending.extend(blocks.rev().filter_map(|&block| self.first_op(block)));
            Some(op)
        })
    }

    /// The type of a value.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.arenas.values[value.index()].ty
    }

    /// What defines a value.
    #[inline]
    pub fn def(&self, value: Value) -> ValueDef {
        self.arenas.values[value.index()].def
    }

    /// The op that has this value as a result.
    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        match self.def(value) {
            ValueDef::Result(op) => Some(op),
            _ => None,
        }
    }

    /// The block in which a value is defined.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.def(value) {
            ValueDef::Result(op) => self.block_of(op),
            ValueDef::Argument(block) => Some(block),
            ValueDef::Placeholder => None,
        }
    }

    /// The name that a value would like to be printed with.
    #[inline]
    pub fn value_name(&self, value: Value) -> Option<Name> {
        self.arenas.values[value.index()].name
    }

    /// The uses of a value, the newest first.
    #[inline]
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> + '_ {
        let links = &self.arenas.use_links;
        let first = self.arenas.values[value.index()].first_use;
        std::iter::successors(first, |slot| links[slot.index()].next).map(|slot| {
            let op = links[slot.index()].op;
            Use { op, index: slot.index() - self.op(op).operands.start as usize }
        })
    }

    /// The ops of a block, in order.
    #[inline]
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> + '_ {
        std::iter::successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// The first op of a block.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.arenas.blocks[block.index()].first
    }

    /// The last op of a block: its terminator, once it has one.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.arenas.blocks[block.index()].last
    }

    /// The arguments of a block.
    #[inline]
    pub fn block_args(&self, block: Block) -> &[Value] {
        &self.arenas.blocks[block.index()].args
    }

    /// The name that a block would like to be printed with.
    pub fn block_name(&self, block: Block) -> Option<Name> {
        self.arenas.blocks[block.index()].name
    }

    /// The region that holds a block; `None` for a detached or erased block.
    #[inline]
    pub fn region_of(&self, block: Block) -> Option<Region> {
        self.arenas.blocks[block.index()].region
    }

    /// The position of a block in its region. The entry is 0.
    #[inline]
    pub fn block_position(&self, block: Block) -> usize {
        self.arenas.blocks[block.index()].index as usize
    }

    /// The blocks of a region, the entry first.
    #[inline]
    pub fn blocks(&self, region: Region) -> &[Block] {
        &self.arenas.regions[region.index()].blocks
    }

    /// The op that has this region.
    #[inline]
    pub fn region_owner(&self, region: Region) -> Option<Op> {
        self.arenas.regions[region.index()].op
    }
}
