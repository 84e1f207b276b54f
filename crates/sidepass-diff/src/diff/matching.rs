//! Guesses which ops of two units stand for each other, from the surest evidence to the weakest.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use sidepass_ir::{Block, Id, Op, Value, ValueDef};

use super::Memory;
use super::changes::{self, Findings};
use super::pairing::{Pairing, Side};
use crate::hash;
use crate::normalize::graph::inner_blocks;
use crate::table::Mobility;

/// New pairs lead to more; this bounds how often each kind of evidence is tried.
pub const MAX_ROUNDS: usize = 4;

/// The best pairing that can be found, and what it leaves unexplained.
pub fn compare<'a>(
    old: &'a Side<'a>,
    new: &'a Side<'a>,
    memory: &mut Memory,
) -> (Pairing<'a>, Findings) {
    let mut check = |pairing| {
        let findings = changes::find(&pairing, memory);
        (pairing, findings)
    };
    let in_step = (old.ops.len() == new.ops.len()).then(|| check(in_step(old, new)));
    if in_step.as_ref().is_some_and(|it| !it.1.list.is_empty()) {
        // An edit that makes an op the duplicate of another could be put down to either.
        let as_written = check(as_written(old, new));
        if as_written.1.list.len() <= 1 {
            return as_written;
        }
    }
    match in_step {
        Some(in_step) if in_step.1.list.len() <= 1 => in_step,
        in_step => {
            let searched = check(search(old, new));
            in_step.filter(|it| it.1.list.len() < searched.1.list.len()).unwrap_or(searched)
        }
    }
}

/// Pairs by position in the normal form, which is right if the two have the same shape.
fn in_step<'a>(old: &'a Side<'a>, new: &'a Side<'a>) -> Pairing<'a> {
    let mut pairing = Pairing::new(old, new);
    for (&a, &b) in old.ops.iter().zip(&new.ops) {
        pairing.ops.add(a, b);
        for (a, b) in inner_blocks(old.module, a).zip(inner_blocks(new.module, b)) {
            pairing.blocks.add(a, b);
        }
    }
    pairing
}

/// Pairs by position in the text, which the ids of the ops still tell.
fn as_written<'a>(old: &'a Side<'a>, new: &'a Side<'a>) -> Pairing<'a> {
    let mut pairing = Pairing::new(old, new);
    let [old_ops, new_ops] = [old, new].map(|side| {
        let mut ops = side.ops[1..].to_vec();
        ops.sort_unstable();
        ops
    });
    for (a, b) in old_ops.into_iter().zip(new_ops) {
        pairing.pair(a, b);
        if let Some((a, b)) = old.module.block_of(a).zip(new.module.block_of(b)) {
            pairing.blocks.add(a, b);
        }
    }
    pairing
}

/// How alike two ops must be.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Content,
    Name,
    /// Both have results, or neither.
    Role,
}

impl Likeness {
    fn key(self, side: &Side<'_>, op: Op) -> u64 {
        match self {
            Self::Content => side.content(op).map_or(u64::MAX, u64::from),
            Self::Name => hash::of_text(side.name(op)),
            Self::Role => {
                let has = [side.module.result(op).is_some(), !side.module.regions(op).is_empty()];
                hash::in_order(0, has.map(u64::from))
            }
        }
    }
}

fn search<'a>(old: &'a Side<'a>, new: &'a Side<'a>) -> Pairing<'a> {
    let mut pairing = Pairing::new(old, new);
    pairing.by_unique_key(|side, op| {
        (side.content(op), side.graph[op].context(), side.graph[op].height)
    });
    pairing.by_unique_key(|side, op| (side.content(op), side.graph[op].context()));
    use Likeness::{Content, Name, Role};
    let steps = [
        (Content, false),
        (Name, false),
        (Content, true),
        (Role, false),
        (Name, true),
        (Role, true),
    ];
    for (likeness, guesses) in steps {
        pairing.spread(likeness, guesses);
        if guesses && likeness == Content {
            pairing.across_blocks();
        }
    }
    pairing.repair();
    pairing
}

/// The operands of an op, but for constants, which are part of its content.
fn inputs(side: &Side<'_>, op: Op) -> Vec<Value> {
    let is_defined = |&value: &Value| side.module.def(value) != ValueDef::Placeholder;
    side.module.operands(op).iter().copied().filter(is_defined).collect()
}

fn grouped<K: Eq + Hash>(
    ops: impl DoubleEndedIterator<Item = Op>,
    key: impl Fn(Op) -> K,
) -> FxHashMap<K, Vec<Op>> {
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    // In reverse, so that `pop` gives the first.
    ops.rev().for_each(|op| groups.entry(key(op)).or_default().push(op));
    groups
}

impl Pairing<'_> {
    fn free_old(&self) -> Vec<Op> {
        self.old.ops.iter().copied().filter(|&op| self.ops.new_of(op).is_none()).collect()
    }

    fn free_new(&self) -> impl DoubleEndedIterator<Item = Op> {
        self.new.ops.iter().copied().filter(|&op| self.ops.old_of(op).is_none())
    }

    fn by_unique_key<K: Eq + Hash>(&mut self, key: impl Fn(&Side<'_>, Op) -> K) {
        let free = self.free_old();
        let old = grouped(free.iter().copied(), |op| key(self.old, op));
        let new = grouped(self.free_new(), |op| key(self.new, op));
        for op in free {
            let key = key(self.old, op);
            if let (&[_], Some(&[partner])) = (&old[&key][..], new.get(&key).map(Vec::as_slice)) {
                self.pair(op, partner);
            }
        }
    }

    /// Lets pairs lead to their neighbours. `guesses` allows choices that only order decides.
    fn spread(&mut self, likeness: Likeness, guesses: bool) {
        for _ in 0..MAX_ROUNDS {
            let before = self.ops.len() + self.blocks.len();
            self.blocks_by_votes();
            self.by_operands(Likeness::Content, false);
            self.by_users(Likeness::Content);
            self.blocks_by_branches();
            if likeness != Likeness::Content {
                self.by_users(likeness);
            }
            if guesses || likeness != Likeness::Content {
                self.by_operands(likeness, guesses);
            }
            if guesses && likeness != Likeness::Role {
                self.by_gaps(likeness, Mobility::Free);
                // A pure op moves when it loses a user, and then shifts the gaps around it.
                self.by_gaps(likeness, Mobility::Anchored);
                self.by_gaps(likeness, Mobility::Fixed);
            }
            if before == self.ops.len() + self.blocks.len() {
                break;
            }
        }
    }

    /// Pairs ops of one block that use the same values.
    fn by_operands(&mut self, likeness: Likeness, guesses: bool) {
        let key = |side: &Side<'_>, op, block: Option<Block>, operands: &[Value]| {
            let ids = operands.iter().map(|value| value.index() as u64);
            let seed = likeness.key(side, op);
            let uses = match likeness {
                Likeness::Role => hash::in_any_order(seed, ids),
                _ => side.graph.combine(op, seed, ids),
            };
            (block, uses)
        };
        let own_key =
            |side: &Side<'_>, op| key(side, op, side.module.block_of(op), &inputs(side, op));
        let (old, new, free) = (self.old, self.new, self.free_old());
        let twins = grouped(free.iter().copied(), |op| own_key(old, op));
        let mut candidates = grouped(self.free_new(), |op| own_key(new, op));
        for op in free {
            let images: Option<Vec<_>> = inputs(old, op).iter().map(|&v| self.image(v)).collect();
            let Some(images) =
                images.filter(|all| !all.is_empty() || likeness == Likeness::Content)
            else {
                continue;
            };
            let block = old.module.block_of(op).and_then(|block| self.blocks.new_of(block));
            if let Some(group) = candidates.get_mut(&key(old, op, block, &images))
                && (guesses || group.len() == 1 && twins[&own_key(old, op)].len() == 1)
                && let Some(partner) = group.pop()
            {
                self.pair(op, partner);
            }
        }
    }

    /// Pairs ops that say and use the same but are in blocks that are not paired, as after a merge.
    fn across_blocks(&mut self) {
        let (old, new) = (self.old, self.new);
        let mut candidates = grouped(self.free_new(), |op| (new.content(op), inputs(new, op)));
        for op in self.free_old().into_iter().filter(|&op| old.module.successors(op).is_empty()) {
            let images: Option<Vec<_>> = inputs(old, op).iter().map(|&v| self.image(v)).collect();
            let is_telling = |all: &Vec<_>| !all.is_empty() && old.module.next_op(op).is_some();
            let key = images.filter(is_telling).map(|images| (old.content(op), images));
            if let Some(partner) = key.and_then(|key| candidates.get_mut(&key)?.pop()) {
                self.pair(op, partner);
            }
        }
    }

    /// Pairs the ops whose results paired ops use in the same way.
    fn by_users(&mut self, likeness: Likeness) {
        let (old, new) = (self.old, self.new);
        for &user in old.ops.iter().rev() {
            let Some(partner) = self.ops.new_of(user) else { continue };
            for (a, b) in self.aligned_operands(user, partner) {
                if let (Some(a), Some(b)) = (old.module.defining_op(a), new.module.defining_op(b))
                    && likeness.key(old, a) == likeness.key(new, b)
                    && (likeness == Likeness::Content || self.share_block(a, b))
                {
                    self.pair(a, b);
                }
            }
        }
    }

    /// The operands of two ops side by side; two that may be swapped, in the way that fits best.
    pub(super) fn aligned_operands(&self, old: Op, new: Op) -> Vec<(Value, Value)> {
        let (a, b) = (self.old, self.new);
        let fit = |x: Value, y: Value| match (a.module.defining_op(x), b.module.defining_op(y)) {
            _ if self.image(x) == Some(y) => 8,
            (Some(x), Some(y)) if self.ops.new_of(x).is_none() && self.ops.old_of(y).is_none() => {
                let (p, q) = (&a.graph[x], &b.graph[y]);
                let alike = [
                    a.content(x) == b.content(y),
                    p.context() == q.context(),
                    p.height == q.height,
                ];
                1 + alike.into_iter().filter(|&holds| holds).count()
            }
            _ => 0,
        };
        if a.graph[old].is_phi && b.graph[new].is_phi {
            let blocks = b.module.successors(new).iter().copied();
            let from: FxHashMap<_, _> = blocks.zip(b.module.operands(new)).collect();
            let entries = a.module.successors(old).iter().zip(a.module.operands(old));
            let aligned = |(&block, &x)| Some((x, **from.get(&self.blocks.new_of(block)?)?));
            return entries.filter_map(aligned).collect();
        }
        let may_swap = a.graph[old].is_commutative || b.graph[new].is_commutative;
        match (a.module.operands(old), b.module.operands(new)) {
            (&[w, x], &[y, z]) if may_swap && fit(w, z) + fit(x, y) > fit(w, y) + fit(x, z) => {
                vec![(w, z), (x, y)]
            }
            (left, right) => left.iter().copied().zip(right.iter().copied()).collect(),
        }
    }

    /// Pairs the blocks that share the most ops and uses of arguments, and the ops that have them.
    fn blocks_by_votes(&mut self) {
        let (old, new) = (self.old, self.new);
        let mut votes = FxHashMap::<_, usize>::default();
        for (op, partner) in old.ops[1..].iter().filter_map(|&op| Some((op, self.ops.new_of(op)?)))
        {
            if let Some(blocks) = old.module.block_of(op).zip(new.module.block_of(partner)) {
                *votes.entry(blocks).or_default() +=
                    if old.graph[op].mobility == Mobility::Fixed { 3 } else { 1 };
            }
            for (a, b) in self.aligned_operands(op, partner) {
                if let (ValueDef::Argument(a), ValueDef::Argument(b)) =
                    (old.module.def(a), new.module.def(b))
                {
                    *votes.entry((a, b)).or_default() += 2;
                }
            }
        }
        let mut votes: Vec<_> = votes.into_iter().collect();
        votes.sort_unstable_by_key(|&(blocks, count)| (Reverse(count), blocks));
        for ((a, b), _) in votes {
            self.pair_blocks(a, b);
        }
    }

    /// Pairs two blocks if they have the same place, in ops that are or can be paired.
    fn pair_blocks(&mut self, old: Block, new: Block) {
        let (Some(a), Some(b)) = (self.old.place(old), self.new.place(new)) else { return };
        if (a.1, a.2) != (b.1, b.2) || self.blocks.new_of(old).or(self.blocks.old_of(new)).is_some()
        {
            return;
        }
        if self.old.name(a.0) == self.new.name(b.0) {
            self.pair(a.0, b.0);
        }
        if self.ops.new_of(a.0) == Some(b.0) {
            self.blocks.add(old, new);
        }
    }

    /// Pairs the ends of paired blocks, if they are alike, and the blocks that those branch to.
    fn blocks_by_branches(&mut self) {
        let (old, new) = (self.old, self.new);
        for block in old.blocks() {
            let partner = self.blocks.new_of(block).and_then(|partner| new.module.last_op(partner));
            let Some((a, b)) = old.module.last_op(block).zip(partner) else { continue };
            if old.content(a).and(new.content(b)).is_some()
                && old.name(a) == new.name(b)
                && (old.module.result(a).is_none() || !old.module.successors(a).is_empty())
            {
                self.pair(a, b);
            }
            for (&a, &b) in old.module.successors(a).iter().zip(new.module.successors(b)) {
                self.pair_blocks(a, b);
            }
        }
    }

    /// Pairs free ops in their order, between each two pairs that kept theirs. It overlooks the
    /// ops that are more mobile than `loosest`.
    fn by_gaps(&mut self, likeness: Likeness, loosest: Mobility) {
        let (old, new) = (self.old, self.new);
        for block in old.blocks() {
            let Some(partner) = self.blocks.new_of(block) else { continue };
            let is_free =
                |&op: &Op| self.ops.old_of(op).is_none() && new.graph[op].mobility >= loosest;
            let free: Vec<_> = new.ops_in(partner).filter(is_free).collect();
            if free.is_empty() {
                continue;
            }
            let steady = self.in_order(block, |op, _| old.graph[op].mobility >= loosest);
            let old_gap = |op| {
                steady.partition_point(|pair| old.graph[pair.0].position < old.graph[op].position)
            };
            let new_gap = |op| {
                steady.partition_point(|pair| new.graph[pair.1].position < new.graph[op].position)
            };
            let mut candidates =
                grouped(free.into_iter(), |op| (new_gap(op), likeness.key(new, op)));
            for op in old.ops_in(block).filter(|&op| old.graph[op].mobility >= loosest) {
                let group = candidates.get_mut(&(old_gap(op), likeness.key(old, op)));
                if let Some(other) =
                    group.filter(|_| self.ops.new_of(op).is_none()).and_then(Vec::pop)
                {
                    self.pair(op, other);
                }
            }
        }
    }
}
