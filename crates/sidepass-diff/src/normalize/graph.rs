//! A side table with all that normalize and diff need to know about each op.

use std::ops::{Index, IndexMut};

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::text::Term;
use sidepass_ir::{Block, Id, IdMap, Module, Op, Traits, Value, ValueDef};

use super::content::Reader;
use crate::hash::{self, mix};
use crate::table::{Mobility, OpTable};

/// How many operands deep a context looks.
const CONTEXT_DEPTH: usize = 3;

type Contexts = [u32; CONTEXT_DEPTH + 1];

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub content: u64,
    /// See `identity.rs`.
    pub identity: u64,
    /// The context, to each depth from 0.
    contexts: Contexts,
    /// The same without the values of constants, for names that shall outlast a change of one.
    shapes: Contexts,
    /// The length of the longest chain of ops in its block that must come before it.
    pub height: u32,
    /// Grows along each block, from 1.
    pub position: u32,
    pub mobility: Mobility,
    pub is_commutative: bool,
    pub has_user_in_block: bool,
    /// No op crosses such a one, however pure it is.
    pub is_tied_to_terminator: bool,
    pub follows_tied_op: bool,
    /// It reads its operands on the edges into its block, and its successors are where those start.
    pub is_phi: bool,
}

impl Node {
    pub fn context(&self) -> u64 {
        self.contexts[CONTEXT_DEPTH].into()
    }

    pub fn shape(&self) -> u64 {
        self.shapes[CONTEXT_DEPTH].into()
    }
}

pub struct Graph {
    nodes: Vec<Node>,
    /// For an op with regions, the ops of its own block whose results are used in those.
    captures: FxHashMap<Op, Vec<Op>>,
    /// The ops whose regions use a value from outside.
    pub open_ops: FxHashSet<Op>,
    /// The verbatim ops that have no text after their name.
    pub bare_ops: Vec<Op>,
    /// The hash of the argument types of each block.
    pub signatures: IdMap<Block, u64>,
}

impl Index<Op> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, op: Op) -> &Node {
        &self.nodes[op.index()]
    }
}

impl IndexMut<Op> for Graph {
    #[inline]
    fn index_mut(&mut self, op: Op) -> &mut Node {
        &mut self.nodes[op.index()]
    }
}

/// What defines a value, and which of its results or arguments it is.
#[derive(Clone, Copy)]
pub enum Source {
    Result(Op, u64),
    Argument(Block, u64),
    /// In LLVM IR, it is a constant. The content of its user covers it.
    Missing,
}

#[inline(always)]
pub fn source(module: &Module, value: Value) -> Source {
    match module.def(value) {
        ValueDef::Result(op) => {
            let first = module.result(op).unwrap_or(value);
            Source::Result(op, (value.index() - first.index()) as u64)
        }
        // Arguments are only ever appended, so their ids ascend.
        ValueDef::Argument(block) => {
            Source::Argument(block, module.block_args(block).partition_point(|&a| a < value) as u64)
        }
        ValueDef::Placeholder => Source::Missing,
    }
}

/// A phi ignores its operands of its own block: what is known of those depends on the order there.
pub fn share_block(module: &Module, a: Op, b: Op) -> bool {
    module.block_of(a) == module.block_of(b)
}

/// All ops, erased ones too, as they lie in memory. Once they have been reordered, that is much
/// quicker than a walk.
pub fn by_id(module: &Module) -> impl Iterator<Item = Op> + use<> {
    (0..module.op_count()).map(Op::from_index)
}

/// The blocks of all regions of an op.
pub fn inner_blocks(module: &Module, op: Op) -> impl DoubleEndedIterator<Item = Block> + '_ {
    module.regions(op).iter().flat_map(|&region| module.blocks(region)).copied()
}

impl Graph {
    pub fn new(module: &Module, table: &OpTable) -> Self {
        let nodes = vec![Node::default(); module.op_count()];
        let (captures, open_ops, bare_ops, signatures) = Default::default();
        let graph = Self { nodes, captures, open_ops, bare_ops, signatures };
        let mut builder = Builder {
            module,
            graph,
            reader: Reader::new(module, table),
            count: 0,
            unordered: FxHashSet::default(),
        };
        builder.add_op(module.root());
        builder.graph
    }

    /// The ops of an op's block whose results it uses, in its regions too. There may be repeats.
    #[inline]
    pub fn needs<'a>(&'a self, module: &'a Module, op: Op) -> impl Iterator<Item = Op> + 'a {
        let block = module.block_of(op);
        let operands = if self[op].is_phi { &[] } else { module.operands(op) };
        let defs = operands.iter().filter_map(|&value| module.defining_op(value));
        let captured = module.regions(op).first().and_then(|_| self.captures.get(&op));
        defs.filter(move |&def| module.block_of(def) == block)
            .chain(captured.into_iter().flatten().copied())
    }

    /// Combines the hashes of an op's operands, in their order if that matters.
    #[inline]
    pub fn combine(&self, op: Op, seed: u64, operands: impl Iterator<Item = u64>) -> u64 {
        match self[op].is_commutative {
            true => hash::in_any_order(seed, operands),
            false => hash::in_order(seed, operands),
        }
    }
}

struct Builder<'a> {
    module: &'a Module,
    graph: Graph,
    reader: Reader<'a>,
    count: u32,
    /// The blocks in which a use comes before its definition.
    unordered: FxHashSet<Block>,
}

impl Builder<'_> {
    /// Adds an op and all inside it, and tells how much its effects limit the op around it.
    fn add_op(&mut self, op: Op) -> Mobility {
        let module = self.module;
        let own = self.reader.read(op);
        let content = mix(own.name_hash, own.detail_hash);
        self.count += 1;
        // Changing the opcode of a pure op shall rename no other op.
        let hides_name = own.mobility == Mobility::Free && !module.operands(op).is_empty();
        let seeds = [own.detail_hash, own.shape_hash];
        let seeds = if hides_name { seeds } else { seeds.map(|it| mix(own.name_hash, it)) };
        let [contexts, shapes] = self.contexts(op, seeds, own.is_phi);
        self.graph[op] = Node {
            content,
            contexts,
            shapes,
            is_phi: own.is_phi,
            position: self.count,
            is_commutative: own.is_commutative,
            is_tied_to_terminator: own.is_tied_to_terminator,
            ..Node::default()
        };
        for &operand in module.operands(op).iter().filter(|_| !own.is_phi) {
            self.note_use(op, operand);
        }
        if module.verbatim(op).is_some_and(<[_]>::is_empty) {
            self.graph.bare_ops.push(op);
        }
        let mut effects = own.mobility;
        for block in inner_blocks(module, op) {
            // Several blocks may form a loop that never ends.
            let may_loop = module.block_position(block) > 0;
            effects = effects.max(self.add_block(block, op)).max(if may_loop {
                Mobility::Fixed
            } else {
                Mobility::Free
            });
        }
        let stays = module.result(op).is_none()
            || !module.successors(op).is_empty() && !own.is_phi
            || module.has_traits(op, Traits::TERMINATOR);
        self.graph[op].mobility = if stays { Mobility::Fixed } else { effects };
        effects
    }

    fn contexts(&self, op: Op, seeds: [u64; 2], is_phi: bool) -> [Contexts; 2] {
        let mut sums = [[0u64; CONTEXT_DEPTH + 1]; 2];
        for &operand in self.module.operands(op) {
            let (inner, index) = match source(self.module, operand) {
                Source::Result(def, _) if is_phi && share_block(self.module, def, op) => continue,
                Source::Result(def, index) => {
                    ([self.graph[def].contexts, self.graph[def].shapes], index)
                }
                Source::Argument(block, index) => {
                    ([[self.graph.signatures[block] as u32; CONTEXT_DEPTH + 1]; 2], index)
                }
                Source::Missing => continue,
            };
            for (sums, inner) in sums.iter_mut().zip(inner) {
                for (sum, context) in sums[1..].iter_mut().zip(inner) {
                    *sum = sum.wrapping_add(u64::from(context).wrapping_mul(2 * index + 1) + index);
                }
            }
        }
        [0, 1].map(|kind| sums[kind].map(|sum| mix(seeds[kind], sum) as u32))
    }

    /// Finds the op around `user` that stands in the region of the definition.
    fn note_use(&mut self, mut user: Op, value: Value) {
        let module = self.module;
        let Some(block) = module.defining_block(value) else { return };
        let (first_user, region) = (user, module.region_of(block));
        while module.block_of(user).is_some_and(|at| at != block && module.region_of(at) != region)
        {
            let Some(outer) = module.parent_op(user) else { return };
            if module.region_owner(region.unwrap_or(module.regions(outer)[0])) == Some(outer) {
                // It is named in the text of a verbatim op, and used in another of its regions.
                return;
            }
            self.graph.open_ops.insert(outer);
            user = outer;
        }
        let Some(def) = module.defining_op(value).filter(|_| module.block_of(user) == Some(block))
        else {
            return;
        };
        if !(1..self.graph[user].position).contains(&self.graph[def].position) {
            self.unordered.insert(block);
        }
        self.graph[def].has_user_in_block = true;
        if user != first_user {
            self.graph.captures.entry(user).or_default().push(def);
        }
    }

    fn add_block(&mut self, block: Block, owner: Op) -> Mobility {
        let module = self.module;
        // In a verbatim op, the types may be known only as far as the users tell.
        let has_types = module.verbatim(owner).is_none();
        let types = module.block_args(block).iter().map(|&argument| match has_types {
            true => self.reader.term_hash(Term::Type(module.type_of(argument))),
            false => 0,
        });
        let signature = hash::in_order(0, types);
        self.graph.signatures[block] = signature;
        let (mut effects, mut floor, mut is_past_tie) = (Mobility::Free, 0, false);
        for op in module.ops(block) {
            effects = effects.max(self.add_op(op));
            let graph = &mut self.graph;
            let below = graph.needs(module, op).map(|need| graph[need].height).max().unwrap_or(0);
            let node = &mut graph[op];
            node.follows_tied_op = is_past_tie;
            is_past_tie |= node.is_tied_to_terminator;
            if is_past_tie {
                node.mobility = Mobility::Fixed;
            }
            node.height =
                1 + if node.mobility == Mobility::Free { below } else { below.max(floor) };
            if node.mobility == Mobility::Fixed {
                floor = node.height;
            }
        }
        if self.unordered.contains(&block) {
            module.ops(block).for_each(|op| self.graph[op].mobility = Mobility::Fixed);
        }
        effects
    }
}
