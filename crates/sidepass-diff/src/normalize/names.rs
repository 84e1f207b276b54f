//! Names values and blocks after what is near them, as in `%addi_k3f`, `%c42_i32` and `^bb_07x`.

use std::collections::hash_map::Entry;
use std::fmt::Write;

use rustc_hash::FxHashMap;
use sidepass_ir::{AttrKind, Block, Module, Name, Op, Piece, Region, Type, Value};

use super::graph::Graph;
use crate::hash::{self, mix};

const DIGITS: u32 = 3;
const MAX_STEM: usize = 12;

pub fn rename(module: &mut Module, graph: &Graph, keep_names: bool) {
    let (values, blocks, text) = Default::default();
    let root = module.root();
    Namer { module, graph, keep_names, values, blocks, text }.name_regions(root);
}

/// The names that are taken, by their hashes.
#[derive(Default)]
struct Scope {
    requests: FxHashMap<u64, Requests>,
    log: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Requests {
    count: u32,
    /// The hash of the constants near the first to ask.
    constants: u32,
}

impl Scope {
    /// Gives the earlier requests for the name.
    fn request(&mut self, name: &str, constants: u32) -> Requests {
        let hash = hash::of_text(name);
        self.log.push(hash);
        let requests = self.requests.entry(hash).or_insert(Requests { count: 0, constants });
        std::mem::replace(requests, Requests { count: requests.count + 1, ..*requests })
    }

    fn release(&mut self, mark: usize) {
        if mark == 0 && 4 * self.log.len() > self.requests.capacity() {
            self.log.clear();
            self.requests.clear();
        }
        for hash in self.log.drain(mark..) {
            match self.requests.entry(hash) {
                Entry::Occupied(entry) if entry.get().count == 1 => drop(entry.remove()),
                entry => drop(entry.and_modify(|requests| requests.count -= 1)),
            }
        }
    }

    /// Takes the name in `text`. If that is in use, it tries the first `stem` bytes with the hash
    /// from `other`, and then counts. `constants` go into that hash only if they are not those of
    /// the first owner, so that a constant which both use can change and rename neither.
    fn claim(
        &mut self,
        text: &mut String,
        stem: usize,
        constants: u32,
        other: impl FnOnce() -> u64,
    ) {
        let earlier = self.request(text, constants);
        if earlier.count == 0 {
            return;
        }
        text.truncate(stem);
        let telling = if earlier.constants == constants { 0 } else { constants };
        push_hash(text, other() ^ u64::from(telling));
        if let earlier @ 1.. = self.request(text, constants).count {
            _ = write!(text, "_{}", earlier + 1);
        }
    }
}

fn push_hash(text: &mut String, hash: u64) {
    text.push('_');
    hash::push_digits(text, hash, DIGITS);
}

struct Namer<'a> {
    module: &'a mut Module,
    graph: &'a Graph,
    keep_names: bool,
    values: Scope,
    blocks: Scope,
    /// The name that is being built.
    text: String,
}

impl Namer<'_> {
    /// The name, if it stays: one that a printer did not just number.
    fn kept(&self, name: Option<Name>) -> Option<Name> {
        name.filter(|&name| {
            self.keep_names && {
                let stem = self.module.str(name).trim_end_matches(|c: char| c.is_ascii_digit());
                !matches!(stem, "" | "arg" | "bb")
            }
        })
    }

    fn name_regions(&mut self, owner: Op) {
        for index in 0..self.module.regions(owner).len() {
            let mark = self.values.log.len();
            self.name_region(owner, index, self.module.regions(owner)[index]);
            self.values.release(mark);
        }
    }

    fn name_region(&mut self, owner: Op, index: usize, region: Region) {
        let blocks = self.module.blocks(region).to_vec();
        let ops: Vec<Op> = blocks.iter().flat_map(|&block| self.module.ops(block)).collect();
        if self.keep_names {
            self.reserve_kept(&blocks, &ops);
        }
        for (&block, hash) in blocks.iter().zip(self.block_hashes(owner, index, &blocks)) {
            self.name_block(owner, block, hash);
        }
        self.blocks.release(0);
        for &op in &ops {
            self.name_results(op);
        }
        for op in ops {
            if !self.module.regions(op).is_empty() {
                self.name_regions(op);
            }
        }
    }

    fn reserve_kept(&mut self, blocks: &[Block], ops: &[Op]) {
        let module = &*self.module;
        let arguments = blocks.iter().flat_map(|&block| module.block_args(block)).copied();
        for value in arguments.chain(ops.iter().flat_map(|&op| module.results(op))) {
            self.kept(module.value_name(value))
                .map(|name| self.values.request(module.str(name), 0));
        }
        for &block in blocks {
            self.kept(module.block_name(block))
                .map(|name| self.blocks.request(module.str(name), 0));
        }
    }

    /// An entry block is named after its op, and any other after the first branch to it.
    fn block_hashes(&self, owner: Op, index: usize, blocks: &[Block]) -> Vec<u64> {
        let module = &*self.module;
        let mut hashes = vec![mix(self.graph[owner].shape(), index as u64); blocks.len()];
        for branch in blocks.iter().rev().filter_map(|&block| module.last_op(block)) {
            for (&target, slot) in module.successors(branch).iter().zip(0..) {
                let edge = mix(self.graph[branch].shape(), slot);
                hashes[module.block_position(target)] = mix(edge, self.graph.signatures[target]);
            }
        }
        hashes
    }

    fn name_block(&mut self, owner: Op, block: Block, hash: u64) {
        let (graph, is_entry) = (self.graph, self.module.block_position(block) == 0);
        let last = self.module.last_op(block).map_or(0, |last| graph[last].shape());
        if self.kept(self.module.block_name(block)).is_none() {
            self.start("bb", Some(hash));
            self.blocks.claim(&mut self.text, "bb".len(), 0, || mix(hash, last));
            let name = (!is_entry).then(|| self.module.fresh_name(&self.text));
            self.module.set_block_name(block, name);
        }
        let is_parameter =
            is_entry && self.module.operands(owner).is_empty() && !graph.open_ops.contains(&owner);
        for (index, argument) in self.module.block_args(block).to_vec().into_iter().enumerate() {
            if self.kept(self.module.value_name(argument)).is_none() {
                let hash = mix(hash, index as u64);
                match is_parameter {
                    true => self.start(&format!("arg{index}"), None),
                    false => self.start("arg", Some(hash)),
                }
                let name = self.claim_value(argument, "arg".len(), 0, hash);
                self.module.set_value_name(argument, Some(name));
            }
        }
    }

    fn start(&mut self, stem: &str, hash: Option<u64>) {
        stem.clone_into(&mut self.text);
        hash.into_iter().for_each(|hash| push_hash(&mut self.text, hash));
    }

    /// Values that are alike are told apart by the constants near them and by their first users.
    fn claim_value(&mut self, value: Value, stem: usize, constants: u32, hash: u64) -> Name {
        let (module, graph) = (&*self.module, self.graph);
        self.values.claim(&mut self.text, stem, constants, || {
            let users = module.uses(value).map(|each| &graph[each.op]);
            mix(hash, users.min_by_key(|user| user.position).map_or(0, |user| user.shape()))
        });
        self.module.fresh_name(&self.text)
    }

    /// Numbers the arguments of a function with no body, which are mere text in a verbatim op.
    fn name_declared(&mut self, op: Op) {
        let module = &mut *self.module;
        let is_function =
            |_: &_| !self.keep_names && module.str(module.op_name(op)).ends_with("func");
        let Some(mut pieces) = module.verbatim(op).filter(is_function).map(<[_]>::to_vec) else {
            return;
        };
        let mut count = 0;
        for piece in &mut pieces {
            if matches!(*piece, Piece::Text(text) if module.str(text).starts_with('%')) {
                *piece = Piece::Text(module.intern(&format!("%arg{count}")));
                count += 1;
            }
        }
        let text = module.intern_attr(AttrKind::Verbatim(pieces.into()));
        module.set_properties(op, text);
    }

    fn name_results(&mut self, op: Op) {
        let mut results = self.module.results(op);
        let Some(first) = self.module.result(op) else { return self.name_declared(op) };
        if self.keep_names
            && results.any(|value| self.kept(self.module.value_name(value)).is_some())
        {
            return;
        }
        let node = &self.graph[op];
        let (hash, constants) = (mix(node.content, node.shape()), node.context() as u32);
        self.text.clear();
        let is_complete = push_constant(&mut self.text, self.module, op).is_some();
        if !is_complete {
            push_stem(&mut self.text, self.module.str(self.module.op_name(op)));
        }
        let stem = self.text.len();
        if !is_complete {
            push_hash(&mut self.text, hash);
        }
        let name = self.claim_value(first, stem, constants, hash);
        self.module.results(op).for_each(|value| self.module.set_value_name(value, Some(name)));
    }
}

/// The last word of an op's name.
fn push_stem(text: &mut String, op_name: &str) {
    let word = &op_name[op_name.bytes().rposition(|byte| byte == b'.').map_or(0, |dot| dot + 1)..];
    let word = match word {
        "constant" => "cst",
        "getelementptr" if word == op_name => "gep",
        _ => word,
    };
    if !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
        text.push('v');
    }
    let is_allowed = |&byte: &u8| byte.is_ascii_alphanumeric() || byte == b'_';
    text.push_str(&word[..word.bytes().take(MAX_STEM).take_while(is_allowed).count()]);
}

/// Names a small integer constant after its value, as MLIR does.
fn push_constant(text: &mut String, module: &Module, op: Op) -> Option<()> {
    let value = module.operands(op).is_empty().then(|| module.attr(op, "value"))??;
    match *module.attr_kind(value) {
        AttrKind::Int(value, Type::I1) => write!(text, "{}", value != 0).ok(),
        AttrKind::Int(value @ -999_999..=999_999, ty) => {
            write!(text, "c{}", value as i32).ok()?;
            ty.bits().map_or(Some(()), |bits| write!(text, "_i{bits}").ok())
        }
        _ => None,
    }
}
