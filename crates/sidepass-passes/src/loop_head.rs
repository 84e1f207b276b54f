//! A place for code that runs before each iteration of a loop.

use sidepass_sdk::prelude::*;

pub struct Head {
    /// Takes every edge that led to the header. It has no terminator yet.
    pub block: Block,
    /// What those edges passed.
    pub args: Vec<Value>,
    pub header: Block,
}

impl Head {
    pub fn check(func: &Function, inside: &Loop) -> Result<(), Decline> {
        let is_normal = |edge| {
            func.edge_kind(edge) == host::EdgeKind::Normal
                && !func.edge_args(edge).iter().any(|&arg| func.is_pinned(arg))
        };
        let is_pinned = func.block_args(inside.header()).iter().any(|&arg| func.is_pinned(arg));
        if is_pinned || !func.incoming(inside.header()).into_iter().all(is_normal) {
            return Err(Decline("the loop is tied to exceptions, setjmp or a computed goto"));
        }
        Ok(())
    }

    /// The loop must have passed [`Head::check`].
    pub fn insert(func: &mut Function, inside: &Loop) -> Self {
        let header = inside.header();
        let types: Vec<Type> =
            func.block_args(header).iter().map(|&arg| func.type_of(arg)).collect();
        let block = func.create_block(&types);
        for edge in func.incoming(header) {
            let passed = func.edge_args(edge).to_vec();
            func.redirect(edge, block, &passed);
        }
        Self { block, args: func.block_args(block).to_vec(), header }
    }
}
