//! What a pass has done to a function: enough to check the edit, blame a line and write the script.

use std::panic::Location as Caller;

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::host::successor_operands;
use sidepass_ir::{Block, Id, Module, Op, Value, Violation};
use sidepass_wire::Prototype;

pub(crate) struct Journal {
    first_new_op: usize,
    first_new_value: usize,
    first_new_block: usize,
    pub is_edited: bool,
    /// Old ops as they were before their operands or successors first changed.
    pub originals: FxHashMap<Op, Original>,
    pub moved: FxHashMap<Op, Moved>,
    /// Old ops, in the order of their removal.
    pub erased: Vec<Op>,
    /// What erased terminators used. The implicit parts among them go if nothing uses them at the end.
    pub orphans: Vec<Value>,
    /// The old op that each new call, access or opaque op is a copy of.
    pub copied_from: FxHashMap<Op, Op>,
    /// The calls that have another callee, each with whether it went through a pointer.
    pub retargeted: FxHashMap<Op, bool>,
    pub prototypes: FxHashMap<Op, Prototype>,
    /// The old op whose handlers each new call shares.
    pub handled_like: FxHashMap<Op, Op>,
    /// The old op whose source location each new op takes.
    pub located_at: FxHashMap<Op, Op>,
    /// Locates code in new blocks, which have no op to take a location from.
    pub last_located_at: Option<Op>,
    /// New branches that only pass on what a split edge passed.
    pub forwarders: FxHashSet<Op>,
    pub unwind_block: Option<Block>,
    /// What the pass last did to each op, and where in its own source.
    pub actions: FxHashMap<Op, (&'static str, &'static Caller<'static>)>,
    /// The first edit that no later edit could make right.
    pub refusal: Option<Violation>,
}

pub(crate) struct Original {
    /// Without the arguments for successors.
    pub operands: Vec<Value>,
    pub edges: Vec<(Block, Vec<Value>)>,
}

impl Original {
    pub fn of(module: &Module, op: Op) -> Self {
        let all = module.operands(op);
        let own = successor_operands(module, op).next().map_or(all.len(), |first| first.start);
        let args =
            successor_operands(module, op).map(|range| all.get(range).unwrap_or_default().to_vec());
        let edges = module.successors(op).iter().copied().zip(args).collect();
        Self { operands: all[..own.min(all.len())].to_vec(), edges }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moved {
    /// Its block was split, so it runs exactly when it did.
    WithBlock,
    Alone,
}

impl Journal {
    pub fn new(module: &Module) -> Self {
        Self {
            first_new_op: module.op_count(),
            first_new_value: module.value_count(),
            first_new_block: module.block_count(),
            is_edited: false,
            originals: FxHashMap::default(),
            moved: FxHashMap::default(),
            erased: Vec::new(),
            orphans: Vec::new(),
            copied_from: FxHashMap::default(),
            retargeted: FxHashMap::default(),
            prototypes: FxHashMap::default(),
            handled_like: FxHashMap::default(),
            located_at: FxHashMap::default(),
            last_located_at: None,
            forwarders: FxHashSet::default(),
            unwind_block: None,
            actions: FxHashMap::default(),
            refusal: None,
        }
    }

    pub fn is_new(&self, op: Op) -> bool {
        op.index() >= self.first_new_op
    }

    pub fn is_new_value(&self, value: Value) -> bool {
        value.index() >= self.first_new_value
    }

    pub fn is_new_block(&self, block: Block) -> bool {
        block.index() >= self.first_new_block
    }

    pub fn new_block_count(&self, module: &Module) -> usize {
        module.block_count() - self.first_new_block
    }

    /// Notes that the caller did something to an op, in the past tense.
    #[track_caller]
    pub fn record(&mut self, op: Op, action: &'static str) {
        self.is_edited = true;
        self.actions.insert(op, (action, Caller::caller()));
    }

    /// Must come before any change to an op's operands or successors, or to their arguments.
    pub fn keep_original(&mut self, module: &Module, op: Op) {
        if !self.is_new(op) {
            self.originals.entry(op).or_insert_with(|| Original::of(module, op));
        }
    }
}
