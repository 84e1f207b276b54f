//! Questions about nested ops, and edits that move whole regions.

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_sdk::ir::affine::{AffineLoop, AffineMapOp, MapOpKind, is_top_level};
use sidepass_sdk::ir::{NewOp, Place, Region};
use sidepass_sdk::prelude::*;

/// The uses that are followed to see whether a result serves as a symbol.
const MAX_USES: usize = 256;

pub fn name(module: &Module, op: Op) -> &str {
    module.str(module.op_name(op))
}

/// The ops around an op, from the inside.
pub fn ancestors(module: &Module, op: Op) -> impl Iterator<Item = Op> + '_ {
    std::iter::successors(module.parent_op(op), |&op| module.parent_op(op))
}

pub fn innermost_loop(module: &Module, op: Op) -> Option<AffineLoop> {
    ancestors(module, op).find_map(|outer| AffineLoop::from_op(module, outer))
}

pub fn is_erased(module: &Module, op: Op) -> bool {
    module.block_of(op).is_none() && op != module.root()
}

pub fn is_defined_in(module: &Module, value: Value, outer: Op) -> bool {
    let region = module.defining_block(value).and_then(|block| module.region_of(block));
    let owner = region.and_then(|region| module.region_owner(region));
    owner.is_some_and(|owner| owner == outer || ancestors(module, owner).any(|op| op == outer))
}

pub fn terminator(module: &Module, block: Block) -> Op {
    module.last_op(block).expect("a block of an affine op ends in affine.yield")
}

pub fn yielded(module: &Module, block: Block) -> &[Value] {
    module.operands(terminator(module, block))
}

/// Whether a block does nothing but yield.
pub fn is_bare(module: &Module, block: Block) -> bool {
    module.first_op(block) == module.last_op(block)
}

/// Whether running an op can be observed other than through its results and its regions.
pub fn is_observable(module: &Module, op: Op) -> bool {
    let only_allocates = matches!(name(module, op), "memref.alloc" | "memref.alloca");
    !only_allocates && !(Effects::READS | Effects::MAY_TRAP).contains(module.effects(op))
        || module.attr(op, "sym_name").is_some()
        // A branch may be part of a loop that never ends.
        || !module.successors(op).is_empty()
}

/// Whether a result of a loop or guard serves as a dim or symbol only because that op is pure
/// and has only symbols as operands. MLIR allows this whatever the op yields, so changing the
/// op's operands, or putting a yielded value in its place, could leave the user invalid.
/// With too many uses to follow, the answer is yes.
pub fn poses_as_symbol(module: &Module, op: Op) -> bool {
    let mut pending: Vec<_> = module.results(op).filter(|&r| !is_top_level(module, r)).collect();
    let (mut seen, mut followed) = (FxHashSet::default(), 0);
    while let Some(value) = pending.pop() {
        if module.type_of(value) != Type::INDEX || !seen.insert(value) {
            continue;
        }
        for each in module.uses(value) {
            let access = AffineMapOp::from_op(module, each.op);
            let needs_dim = match access.map(AffineMapOp::kind) {
                Some(MapOpKind::Min | MapOpKind::Max) => false,
                Some(MapOpKind::Store) => each.index > 0,
                Some(_) => true,
                None => {
                    matches!(name(module, each.op), "affine.if" | "affine.for" | "affine.parallel")
                }
            };
            followed += 1 + module.results(each.op).len();
            if needs_dim || followed > MAX_USES {
                return true;
            }
            pending.extend(module.results(each.op));
        }
    }
    false
}

/// Erases an op, and gives its users these values for its results.
pub fn replace(module: &mut Module, op: Op, values: &[Value]) {
    for (result, &value) in module.results(op).zip(values) {
        module.replace_uses(result, value);
    }
    module.erase_op(op);
}

/// Puts the contents of one of an op's blocks in its place.
pub fn replace_with_block(module: &mut Module, op: Op, block: Block) {
    let (end, results) = (terminator(module, block), yielded(module, block).to_vec());
    while let Some(first) = module.first_op(block).filter(|&first| first != end) {
        module.move_op(first, Place::Before(op));
    }
    replace(module, op, &results);
}

/// A new region with the blocks of an old one, which is left empty.
pub fn take_region(module: &mut Module, old: Region) -> Region {
    let (blocks, new) = (module.blocks(old).to_vec(), module.create_region());
    module.set_blocks(old, &[]);
    module.set_blocks(new, &blocks);
    new
}

/// Gives a new op the place in the source of the op that it comes from.
pub fn inherit_location(module: &mut Module, new: Op, origin: Op) {
    module.set_pos(new, module.pos(origin));
    module.set_location(new, module.location(origin));
}

/// Copies an op with all that it contains.
pub fn duplicate(module: &mut Module, op: Op, place: Place) -> Op {
    let mut copier = Copier::default();
    let copy = copier.op(module, op, place);
    // Operands are mapped last, since a use may come before its definition.
    for inner in module.walk(copy).collect::<Vec<_>>() {
        let mapped = |operand| *copier.values.get(operand).unwrap_or(operand);
        let operands: Vec<_> = module.operands(inner).iter().map(mapped).collect();
        module.set_operands(inner, &operands);
    }
    copy
}

#[derive(Default)]
struct Copier {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Copier {
    fn op(&mut self, module: &mut Module, op: Op, place: Place) -> Op {
        let regions = module.regions(op).to_vec();
        let regions: Vec<_> = regions.into_iter().map(|old| self.region(module, old)).collect();
        let results: Vec<_> = module.results(op).map(|result| module.type_of(result)).collect();
        let successors: Vec<_> = module.successors(op).iter().map(|old| self.blocks[old]).collect();
        let operands = module.operands(op).to_vec();
        let parts = NewOp {
            operands: &operands,
            results: &results,
            successors: &successors,
            regions: &regions,
            properties: module.properties(op),
            attrs: module.attrs(op),
            ..NewOp::new(module.op_name(op))
        };
        let copy = module.insert_op(place, parts);
        inherit_location(module, copy, op);
        for (old, new) in module.results(op).zip(module.results(copy)) {
            self.pair(module, old, new);
        }
        copy
    }

    fn region(&mut self, module: &mut Module, region: Region) -> Region {
        let (blocks, copy) = (module.blocks(region).to_vec(), module.create_region());
        for &block in &blocks {
            let new_block = module.append_block(copy, &[]);
            self.blocks.insert(block, new_block);
            for old in module.block_args(block).to_vec() {
                let new = module.add_block_arg(new_block, module.type_of(old));
                module.set_arg_location(new, module.arg_location(old));
                self.pair(module, old, new);
            }
        }
        for block in blocks {
            for op in module.ops(block).collect::<Vec<_>>() {
                self.op(module, op, Place::End(self.blocks[&block]));
            }
        }
        copy
    }

    fn pair(&mut self, module: &mut Module, old: Value, new: Value) {
        module.set_value_name(new, module.value_name(old));
        self.values.insert(old, new);
    }
}
