//! The canonical order of blocks: reverse postorder, with a first successor before a second.
//! Unreachable blocks come last, as they were.
//!
//! An unknown op may give the order a meaning, as `spirv.mlir.loop` does with its last two blocks.
//! So its blocks stay, unless it is a function.

use sidepass_ir::{Block, Module, Op, Region};

pub fn sort(module: &mut Module) {
    let is_free = |&op: &Op| {
        !module.regions(op).is_empty()
            && (module.op_info(op).is_some()
                || sidepass_llvm::is_llvm(module)
                || module.str(module.op_name(op)).ends_with("func"))
    };
    let regions = module.walk(module.root()).filter(is_free).flat_map(|op| module.regions(op));
    for region in regions.copied().filter(|&r| module.blocks(r).len() > 2).collect::<Vec<_>>() {
        module.set_blocks(region, &order(module, region));
    }
}

fn order(module: &Module, region: Region) -> Vec<Block> {
    let blocks = module.blocks(region);
    let successors = |block| module.last_op(block).map_or(&[][..], |last| module.successors(last));
    let mut is_seen = vec![false; blocks.len()];
    let (mut order, mut path) = (Vec::new(), vec![(blocks[0], successors(blocks[0]))]);
    is_seen[0] = true;
    while let Some((block, rest)) = path.last_mut() {
        match rest.split_off_last() {
            Some(&next) if !std::mem::replace(&mut is_seen[module.block_position(next)], true) => {
                path.push((next, successors(next)));
            }
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    order.extend(blocks.iter().filter(|&&block| !is_seen[module.block_position(block)]));
    order
}
