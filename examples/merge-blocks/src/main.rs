//! Merges blocks that do the same and go to the same places.

use std::collections::HashMap;

use sidepass_sdk::host::EdgeKind;
use sidepass_sdk::prelude::*;

/// How many earlier blocks of the same outline each block is compared with.
const MOST_COMPARED: usize = 32;

struct MergeBlocks;

impl Pass for MergeBlocks {
    const INFO: Info = Info::new("merge-blocks").summary("Merges equivalent blocks");

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let mut kept: HashMap<_, Vec<Block>> = HashMap::new();
        // Successors come first, as merging those makes more blocks alike.
        for block in func.cfg().reverse_postorder().iter().rev().copied() {
            let Some(end) = func.terminator(block) else { continue };
            if !stands_alone(func, block) {
                continue;
            }
            let statements = func.ops(block).filter(|&op| !func.is_implicit(op));
            let opcodes: Vec<Opcode> = statements.map(|op| func.opcode(op)).collect();
            let similar = kept.entry((opcodes, func.successors(end).to_vec())).or_default();
            let mut recent = similar.iter().rev().take(MOST_COMPARED);
            let Some(&twin) = recent.find(|&&it| func.are_blocks_equivalent(it, block)) else {
                similar.push(block);
                continue;
            };
            cx.applied(end, "merged this block with its twin");
            for edge in func.incoming(block) {
                let args = func.edge_args(edge).to_vec();
                func.redirect(edge, twin, &args);
            }
        }
        Ok(())
    }
}

/// Whether all that leads to a block can go elsewhere, and no other block needs its values.
fn stands_alone(func: &Function, block: Block) -> bool {
    let results = func.ops(block).flat_map(|op| func.results(op));
    let mut values = func.block_args(block).iter().copied().chain(results);
    let can_move = |&edge: &Edge| {
        func.edge_kind(edge) == EdgeKind::Normal
            && func.edge_args(edge).iter().all(|&arg| func.is_usable(arg))
    };
    block != func.entry()
        && func.has_room(block)
        && func.incoming(block).iter().all(can_move)
        && values.all(|it| func.uses(it).all(|user| func.block_of(user.op) == Some(block)))
}

fn main() -> ExitCode {
    Server::new().pass(MergeBlocks).run()
}
