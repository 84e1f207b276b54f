//! Pairs the nodes of two models that are not equal, so that few differences remain.
//!
//! A node's *history* is a hash of it and all that flows into it, and its *future* one of it and
//! all that it flows into. Pairs spread from pair to pair along edges, always on the surest evidence
//! that is left. Take a chain in which one opcode has changed:
//!
//! ```text
//! old:  VIEW → a → EXP  → b → COPY_OUT
//! new:  VIEW → a → SQRT → b → COPY_OUT
//! ```
//!
//! 1. No node has kept both its history and its future.
//! 2. `VIEW` and `a` have kept their history, and `b` and `COPY_OUT` their future. They pair.
//! 3. `EXP` and `SQRT` share neither, nor an opcode. But each is the only free op that reads its
//!    `a`, so they pair last, and the edit is reported as one changed op.
//!
//! A wrong pair only makes the report longer: `diff.rs` compares each pair field by field.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::flow;
use super::matching::{Matching, Pair};
use super::model::{Model, Neighbours, mix};
use crate::dialect::{Entity, Table};

/// What two nodes must share to be paired.
#[derive(Clone, Copy)]
enum Evidence {
    HistoryAndFuture,
    History,
    Future,
    Fields,
    Opcode,
    /// Both are ops, or neither is.
    Table,
}

impl Evidence {
    /// Whether it pairs nodes that differ. Only the neighbours of a pair may do with so little.
    fn is_weak(self) -> bool {
        matches!(self, Self::Opcode | Self::Table)
    }
}

#[derive(Clone, Copy)]
enum Rule {
    /// Pairs two nodes if no other shares the evidence.
    Unique(Evidence),
    /// Where several share it, pairs them in their order.
    Any(Evidence),
}

impl Rule {
    fn evidence(self) -> Evidence {
        let (Self::Unique(evidence) | Self::Any(evidence)) = self;
        evidence
    }
}

/// From the surest to the least sure.
const RULES: [Rule; 11] = [
    Rule::Unique(Evidence::HistoryAndFuture),
    Rule::Unique(Evidence::History),
    Rule::Unique(Evidence::Future),
    Rule::Any(Evidence::HistoryAndFuture),
    Rule::Unique(Evidence::Fields),
    Rule::Unique(Evidence::Opcode),
    Rule::Unique(Evidence::Table),
    Rule::Any(Evidence::History),
    Rule::Any(Evidence::Future),
    Rule::Any(Evidence::Fields),
    Rule::Any(Evidence::Opcode),
];

/// One rule, and how far it has got.
struct Stage {
    rule: Rule,
    /// The number of pairs whose neighbours it has looked at.
    visited: usize,
    /// The oldest, which is served first, is at the back.
    ties: VecDeque<Tie>,
    has_yet_to_look_everywhere: bool,
}

/// Nodes that share the evidence, each list with its first node last.
struct Tie {
    old: Vec<usize>,
    new: Vec<usize>,
}

/// A free node. Those of one key may pair.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    key: u64,
    is_new: bool,
    node: usize,
}

/// A matching, and its pairs in the order in which they were found.
struct Progress {
    matching: Matching,
    pairs: Vec<Pair>,
}

impl Progress {
    fn add(&mut self, pair: Pair) {
        if self.matching.add(pair) {
            self.pairs.push(pair);
        }
    }
}

struct Side<'a> {
    model: &'a Model,
    is_new: bool,
    neighbours: Neighbours,
    history: Vec<u64>,
    future: Vec<u64>,
}

impl Side<'_> {
    /// Ops and tensors carry the flow. The others are storage and names, which many share.
    fn is_flow(&self, node: usize) -> bool {
        self.model.is(node, Entity::Operation) || self.model.is(node, Entity::Tensor)
    }

    /// `label` is that of the edge which leads to the node.
    fn candidate(&self, node: usize, label: u64, evidence: Evidence) -> Candidate {
        let shared = match evidence {
            Evidence::HistoryAndFuture => mix(self.history[node], self.future[node]),
            Evidence::History => self.history[node],
            Evidence::Future => self.future[node],
            Evidence::Fields => self.model.nodes[node].label,
            Evidence::Opcode => self.model.nodes[node].kind,
            Evidence::Table => self.model.is(node, Entity::Operation).into(),
        };
        let is_storage = self.model.nodes[node].table == Table::Storage;
        let class = u64::from(is_storage) + 2 * u64::from(self.is_flow(node));
        Candidate { key: mix(label ^ class, shared), is_new: self.is_new, node }
    }

    /// The free neighbours of a node. With no node, all free ops and tensors.
    fn candidates(
        &self,
        around: Option<usize>,
        partners: &[Option<usize>],
        evidence: Evidence,
    ) -> Vec<Candidate> {
        let is_free = |node: usize| partners[node].is_none();
        if let Some(centre) = around {
            let free = self.neighbours.of(centre).iter().filter(|&&(_, node)| is_free(node));
            free.map(|&(label, node)| self.candidate(node, label, evidence)).collect()
        } else {
            let free = (0..partners.len()).filter(|&node| self.is_flow(node) && is_free(node));
            free.map(|node| self.candidate(node, 0, evidence)).collect()
        }
    }

    /// The storage and names that nothing refers to, sorted by their fields.
    fn unused(&self) -> Vec<usize> {
        let is_unused = |&node: &usize| self.neighbours.of(node).is_empty() && !self.is_flow(node);
        let mut nodes: Vec<_> = (1..self.model.nodes.len()).filter(is_unused).collect();
        nodes.sort_by_key(|&node| self.model.nodes[node].label);
        nodes
    }
}

pub(super) struct Matcher<'a> {
    old: Side<'a>,
    new: Side<'a>,
}

impl<'a> Matcher<'a> {
    pub fn new(old: &'a Model, new: &'a Model) -> Self {
        let in_sequence = old.is_scheduled && new.is_scheduled;
        let side = |model, is_new| {
            let [history, future] = flow::hashes(model);
            Side { model, is_new, neighbours: Neighbours::new(model, in_sequence), history, future }
        };
        Self { old: side(old, false), new: side(new, true) }
    }

    /// Pairs by structure alone.
    pub fn by_structure(&self) -> Matching {
        let roots = Matching::new(self.old.model, self.new.model, [Pair::ROOTS]);
        self.with_storage_by_vote(&self.spread(roots, RULES.into_iter()))
    }

    /// Adds the nodes that were only renumbered to a matching by magic.
    pub fn complete(&self, by_magic: Matching) -> Matching {
        self.spread(by_magic, RULES.into_iter().filter(|rule| !rule.evidence().is_weak()))
    }

    /// Each new pair may let a surer rule go on, so the search then starts again from the first.
    fn spread(&self, matching: Matching, rules: impl Iterator<Item = Rule>) -> Matching {
        let stage = |rule: Rule| Stage {
            rule,
            visited: 0,
            ties: VecDeque::new(),
            has_yet_to_look_everywhere: !rule.evidence().is_weak(),
        };
        let mut stages: Vec<_> = rules.map(stage).collect();
        let mut progress = Progress { pairs: matching.pairs().collect(), matching };
        let mut current = 0;
        while let Some(stage) = stages.get_mut(current) {
            let known = progress.pairs.len();
            if let Some(&pair) = progress.pairs.get(stage.visited) {
                stage.visited += 1;
                self.look(Some(pair), stage, &mut progress);
            } else if let Some(tie) = stage.ties.pop_back() {
                stage.ties.extend(pair_one(tie, &mut progress));
            } else if stage.has_yet_to_look_everywhere {
                stage.has_yet_to_look_everywhere = false;
                self.look(None, stage, &mut progress);
            } else {
                current += 1;
            }
            if progress.pairs.len() > known {
                current = 0;
            }
        }
        progress.matching
    }

    /// Applies a rule to the neighbours of a pair, or with no pair to all nodes.
    fn look(&self, around: Option<Pair>, stage: &mut Stage, progress: &mut Progress) {
        let (evidence, Matching { new_of, old_of }) = (stage.rule.evidence(), &progress.matching);
        let mut candidates = self.old.candidates(around.map(|pair| pair.old), new_of, evidence);
        candidates.extend(self.new.candidates(around.map(|pair| pair.new), old_of, evidence));
        candidates.sort_unstable();
        for group in candidates.chunk_by(|a, b| a.key == b.key) {
            let (old, new) = group.split_at(group.partition_point(|it| !it.is_new));
            if let ([old], [new]) = (old, new) {
                progress.add(Pair { old: old.node, new: new.node });
            } else if matches!(stage.rule, Rule::Any(_)) && !old.is_empty() && !new.is_empty() {
                let nodes = |list: &[Candidate]| list.iter().rev().map(|it| it.node).collect();
                stage.ties.push_front(Tie { old: nodes(old), new: nodes(new) });
            }
        }
    }

    /// Pairs storage and bare names anew, each as most of the nodes that refer to it would have it.
    fn with_storage_by_vote(&self, matching: &Matching) -> Matching {
        let (old, new) = (&self.old, &self.new);
        let is_voter = |pair: &Pair| pair.old == Pair::ROOTS.old || old.is_flow(pair.old);
        let voters: Vec<_> = matching.pairs().filter(is_voter).collect();
        let mut votes: FxHashMap<Pair, usize> = FxHashMap::default();
        for voter in &voters {
            let targets = new.model.edges(voter.new).iter().filter(|edge| !new.is_flow(edge.to));
            let targets: FxHashMap<_, _> = targets.map(|edge| (edge.label, edge.to)).collect();
            for edge in old.model.edges(voter.old).iter().filter(|edge| !old.is_flow(edge.to)) {
                if let Some(&target) = targets.get(&edge.label) {
                    *votes.entry(Pair { old: edge.to, new: target }).or_default() += 1;
                }
            }
        }
        let nodes = |pair: &Pair| (&old.model.nodes[pair.old], &new.model.nodes[pair.new]);
        let mut elected: Vec<_> = votes.keys().copied().collect();
        elected.sort_by_cached_key(|pair| {
            let (old, new) = nodes(pair);
            std::cmp::Reverse((votes[pair], old.label == new.label, *pair))
        });
        let unused = old.unused().into_iter().zip(new.unused()).map(|(old, new)| Pair { old, new });
        let by_priority = voters.into_iter().chain(elected).chain(matching.pairs()).chain(unused);
        let is_of_one_kind = |pair: &Pair| {
            let (old, new) = nodes(pair);
            old.table == new.table && old.op.is_some() == new.op.is_some()
        };
        Matching::new(old.model, new.model, by_priority.filter(is_of_one_kind))
    }
}

/// Pairs the first free nodes of a tie, and gives the rest of it. One pair may decide the others.
fn pair_one(mut tie: Tie, progress: &mut Progress) -> Option<Tie> {
    let first_free = |nodes: &mut Vec<usize>, partners: &[Option<usize>]| {
        std::iter::from_fn(|| nodes.pop()).find(|&node| partners[node].is_none())
    };
    let old = first_free(&mut tie.old, &progress.matching.new_of)?;
    let new = first_free(&mut tie.new, &progress.matching.old_of)?;
    progress.add(Pair { old, new });
    Some(tie)
}
