//! Every change to a [`Module`]. These keep the use lists and the order right, and check
//! nothing else: [`verify`](crate::verify) judges the result.

use std::cell::Cell;

use crate::attrs::Attr;
use crate::ids::{Block, Id, Name, Op, Region, Value};
use crate::module::{
    BlockData, Module, OpData, Pos, RegionData, Slot, Span, Use, UseLink, ValueData, ValueDef,
};
use crate::types::Type;

/// The parts of an op. Start from [`NewOp::new`] and fill in what is needed.
#[derive(Clone, Copy, Debug)]
pub struct NewOp<'a> {
    /// The op's name.
    pub name: Name,
    /// Its operands.
    pub operands: &'a [Value],
    /// The types of its results.
    pub results: &'a [Type],
    /// The blocks that it may branch to.
    pub successors: &'a [Block],
    /// Regions that no other op has.
    pub regions: &'a [Region],
    /// Its properties.
    pub properties: Attr,
    /// Its attribute dictionary.
    pub attrs: Attr,
    /// Where it comes from.
    pub pos: Pos,
}

impl NewOp<'_> {
    /// An op with this name and nothing else.
    pub fn new(name: Name) -> Self {
        Self {
            name,
            operands: &[],
            results: &[],
            successors: &[],
            regions: &[],
            properties: Attr::EMPTY_DICT,
            attrs: Attr::EMPTY_DICT,
            pos: Pos::default(),
        }
    }
}

/// A point between ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Just before this op.
    Before(Op),
    /// Just after this op.
    After(Op),
    /// At the start of this block.
    Start(Block),
    /// At the very end of this block, behind its terminator if it has one.
    End(Block),
}

fn pooled<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> Span {
    pool.extend_from_slice(items);
    Span::new(pool.len() - items.len(), items.len())
}

impl Module {
    fn op_mut(&mut self, op: Op) -> &mut OpData {
        &mut self.arenas.ops[op.index()]
    }

    fn block_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.arenas.blocks[block.index()]
    }

    fn create_value(&mut self, ty: Type, def: ValueDef) -> Value {
        self.arenas.values.push(ValueData { ty, def, first_use: None, name: None });
        Value::at(self.arenas.values.len() - 1)
    }

    /// A value with no definition, to stand in until [`Module::replace_uses`] swaps in the real one.
    pub fn create_placeholder(&mut self, ty: Type) -> Value {
        self.create_value(ty, ValueDef::Placeholder)
    }

    /// Creates an op that is in no block yet.
    pub fn create_op(&mut self, new: NewOp<'_>) -> Op {
        let op = Op::at(self.arenas.ops.len());
        let results = Span::new(self.arenas.values.len(), new.results.len());
        for &ty in new.results {
            self.create_value(ty, ValueDef::Result(op));
        }
        for region in new.regions {
            self.arenas.regions[region.index()].op = Some(op);
        }
        let data = OpData {
            name: new.name,
            block: None,
            prev: None,
            next: None,
            order: Cell::new(0),
            operands: self.link_operands(op, new.operands),
            results,
            successors: pooled(&mut self.arenas.successors, new.successors),
            regions: pooled(&mut self.arenas.op_regions, new.regions),
            properties: new.properties,
            attrs: new.attrs,
            pos: new.pos,
        };
        self.arenas.ops.push(data);
        op
    }

    /// Creates an op at a place.
    pub fn insert_op(&mut self, place: Place, new: NewOp<'_>) -> Op {
        let op = self.create_op(new);
        self.move_op(op, place);
        op
    }

    /// Puts an op at a place, taking it from its block if it has one.
    ///
    /// # Panics
    /// If the place is beside an op that is in no block.
    pub fn move_op(&mut self, op: Op, place: Place) {
        if place == Place::Before(op) || place == Place::After(op) {
            return;
        }
        self.detach_op(op);
        let (block, prev, next) = match place {
            Place::Before(next) => (self.block_of(next), self.prev_op(next), Some(next)),
            Place::After(prev) => (self.block_of(prev), Some(prev), self.next_op(prev)),
            Place::Start(block) => (Some(block), None, self.first_op(block)),
            Place::End(block) => (Some(block), self.last_op(block), None),
        };
        let block = block.expect("the place is beside an op that is in no block");
        self.op_mut(op).block = Some(block);
        self.chain(block, prev, Some(op));
        self.chain(block, Some(op), next);
        self.number_new_op(block, op);
    }

    /// Makes two ops neighbours. `None` stands for an end of the block.
    fn chain(&mut self, block: Block, first: Option<Op>, second: Option<Op>) {
        match first {
            Some(first) => self.op_mut(first).next = second,
            None => self.block_mut(block).first = second,
        }
        match second {
            Some(second) => self.op_mut(second).prev = first,
            None => self.block_mut(block).last = first,
        }
    }

    /// Takes an op out of its block. It keeps its operands, and can be put elsewhere.
    pub fn detach_op(&mut self, op: Op) {
        let data = self.op_mut(op);
        if let Some(block) = data.block.take() {
            let (prev, next) = (data.prev.take(), data.next.take());
            self.chain(block, prev, next);
        }
    }

    /// Removes an op and all that it contains. Its results should have no uses left.
    pub fn erase_op(&mut self, op: Op) {
        for inner in self.walk(op).collect::<Vec<_>>() {
            self.set_operands(inner, &[]);
            self.detach_op(inner);
        }
    }

    fn link_operands(&mut self, op: Op, operands: &[Value]) -> Span {
        let span = pooled(&mut self.arenas.operands, operands);
        for slot in span.range() {
            self.arenas.use_links.push(UseLink { op, prev: None, next: None });
            self.link_use(Slot::at(slot));
        }
        span
    }

    fn link_use(&mut self, slot: Slot) {
        let arenas = &mut self.arenas;
        let value = arenas.operands[slot.index()];
        let next = arenas.values[value.index()].first_use.replace(slot);
        let link = &mut arenas.use_links[slot.index()];
        (link.prev, link.next) = (None, next);
        if let Some(next) = next {
            arenas.use_links[next.index()].prev = Some(slot);
        }
    }

    fn unlink_use(&mut self, slot: Slot) {
        let arenas = &mut self.arenas;
        let UseLink { prev, next, .. } = arenas.use_links[slot.index()];
        match prev {
            Some(prev) => arenas.use_links[prev.index()].next = next,
            None => arenas.values[arenas.operands[slot.index()].index()].first_use = next,
        }
        if let Some(next) = next {
            arenas.use_links[next.index()].prev = prev;
        }
    }

    /// Replaces one operand.
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        let slot = self.op_mut(op).operands.range().nth(index).expect("the op has no such operand");
        self.unlink_use(Slot::at(slot));
        self.arenas.operands[slot] = value;
        self.link_use(Slot::at(slot));
    }

    /// Replaces all operands. Their number may change.
    pub fn set_operands(&mut self, op: Op, operands: &[Value]) {
        if operands.len() == self.operands(op).len() {
            return operands.iter().enumerate().for_each(|(i, &v)| self.set_operand(op, i, v));
        }
        for slot in self.op_mut(op).operands.range() {
            self.unlink_use(Slot::at(slot));
        }
        self.op_mut(op).operands = self.link_operands(op, operands);
    }

    /// Makes every use of `old` a use of `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        for Use { op, index } in self.uses(old).collect::<Vec<_>>() {
            self.set_operand(op, index, new);
        }
    }

    /// Replaces one successor.
    pub fn set_successor(&mut self, op: Op, index: usize, block: Block) {
        let range = self.op_mut(op).successors.range();
        self.arenas.successors[range][index] = block;
    }

    /// Replaces the properties of an op.
    pub fn set_properties(&mut self, op: Op, properties: Attr) {
        self.op_mut(op).properties = properties;
    }

    /// Replaces the attribute dictionary of an op.
    pub fn set_attrs(&mut self, op: Op, dict: Attr) {
        self.op_mut(op).attrs = dict;
    }

    /// Sets where an op comes from.
    pub fn set_pos(&mut self, op: Op, pos: Pos) {
        self.op_mut(op).pos = pos;
    }

    /// Sets the `loc(…)` of an op.
    pub fn set_location(&mut self, op: Op, location: Option<Attr>) {
        if location != self.location(op) {
            self.arenas.op_locations[op] = location;
        }
    }

    /// Sets the `loc(…)` of a block argument.
    pub fn set_arg_location(&mut self, argument: Value, location: Option<Attr>) {
        if location != self.arg_location(argument) {
            self.arenas.arg_locations[argument] = location;
        }
    }

    /// Changes the type of a value.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.arenas.values[value.index()].ty = ty;
    }

    /// Sets the name that a value would like to be printed with.
    pub fn set_value_name(&mut self, value: Value, name: Option<Name>) {
        self.arenas.values[value.index()].name = name;
    }

    /// Sets the name that a block would like to be printed with.
    pub fn set_block_name(&mut self, block: Block, name: Option<Name>) {
        self.block_mut(block).name = name;
    }

    /// Creates an empty region, for [`NewOp::regions`].
    pub fn create_region(&mut self) -> Region {
        self.arenas.regions.push(RegionData::default());
        Region::at(self.arenas.regions.len() - 1)
    }

    /// Creates an empty block that is in no region yet.
    pub fn create_block(&mut self) -> Block {
        self.arenas.blocks.push(BlockData::default());
        Block::at(self.arenas.blocks.len() - 1)
    }

    /// Puts a block that is in no region at the end of one.
    pub fn attach_block(&mut self, region: Region, block: Block) {
        let index = self.blocks(region).len() as u32;
        self.arenas.regions[region.index()].blocks.push(block);
        let data = self.block_mut(block);
        (data.region, data.index) = (Some(region), index);
    }

    /// Creates a block with arguments of these types at the end of a region.
    pub fn append_block(&mut self, region: Region, args: &[Type]) -> Block {
        let block = self.create_block();
        self.attach_block(region, block);
        for &ty in args {
            self.add_block_arg(block, ty);
        }
        block
    }

    /// Makes `blocks` the blocks of a region, in that order. Those left out are detached.
    pub fn set_blocks(&mut self, region: Region, blocks: &[Block]) {
        for old in std::mem::take(&mut self.arenas.regions[region.index()].blocks) {
            self.block_mut(old).region = None;
        }
        for &block in blocks {
            self.attach_block(region, block);
        }
    }

    /// Gives a block one more argument.
    pub fn add_block_arg(&mut self, block: Block, ty: Type) -> Value {
        let value = self.create_value(ty, ValueDef::Argument(block));
        self.block_mut(block).args.push(value);
        value
    }

    /// Removes an argument from a block. It should have no uses left.
    pub fn remove_block_arg(&mut self, block: Block, index: usize) {
        let value = self.block_mut(block).args.remove(index);
        self.arenas.values[value.index()].def = ValueDef::Placeholder;
    }
}
