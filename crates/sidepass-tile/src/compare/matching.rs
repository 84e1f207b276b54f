//! Pairs the nodes of two models that are not equal, so that few differences remain.
//!
//! Pairs spread from pair to pair along edges. Each step takes the surest evidence that is left:
//! equal history and future, then one of the two, then less and less. One edit spoils the history
//! only of what follows it and the future only of what precedes it, so it stays one difference.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::flow;
use super::model::{Model, Neighbours, mix};
use crate::json::schema::{Entity, Table};

/// For each node of the old and of the new model, its partner.
#[derive(Clone)]
pub(super) struct Matching(pub [Vec<Option<usize>>; 2]);

impl Matching {
    pub fn new(models: [&Model; 2], pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut matching = Self(models.map(|model| vec![None; model.nodes.len()]));
        pairs.into_iter().for_each(|(old, new)| _ = matching.pair(old, new));
        matching
    }

    /// Pairs the nodes that have the same magic.
    pub fn by_magic([old, new]: [&Model; 2]) -> Self {
        let partner = |(index, node): (usize, &super::model::Node)| {
            let other = *new.by_magic.get(&(node.table, node.magic))?;
            (node.op.is_some() == new.nodes[other].op.is_some()).then_some((index, other))
        };
        Self::new(
            [old, new],
            [(0, 0)].into_iter().chain(old.nodes.iter().enumerate().filter_map(partner)),
        )
    }

    fn pair(&mut self, old: usize, new: usize) -> bool {
        let are_free = self.0[0][old].is_none() && self.0[1][new].is_none();
        if are_free {
            (self.0[0][old], self.0[1][new]) = (Some(new), Some(old));
        }
        are_free
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0[0].iter().enumerate().filter_map(|(old, new)| Some((old, (*new)?)))
    }
}

/// What two nodes must share to be paired.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Evidence {
    HistoryAndFuture,
    History,
    Future,
    Fields,
    Opcode,
    Table,
}

/// The evidence, and whether any of several equal candidates will do, from surest to least sure.
const STEPS: [(Evidence, bool); 11] = [
    (Evidence::HistoryAndFuture, false),
    (Evidence::History, false),
    (Evidence::Future, false),
    (Evidence::HistoryAndFuture, true),
    (Evidence::Fields, false),
    (Evidence::Opcode, false),
    (Evidence::Table, false),
    (Evidence::History, true),
    (Evidence::Future, true),
    (Evidence::Fields, true),
    (Evidence::Opcode, true),
];

struct Side<'a> {
    model: &'a Model,
    neighbours: Neighbours,
    history: Vec<u64>,
    future: Vec<u64>,
}

impl Side<'_> {
    fn key(&self, node: usize, evidence: Evidence) -> u64 {
        match evidence {
            Evidence::HistoryAndFuture => mix(self.history[node], self.future[node]),
            Evidence::History => self.history[node],
            Evidence::Future => self.future[node],
            Evidence::Fields => self.model.nodes[node].label,
            Evidence::Opcode => self.model.nodes[node].kind,
            Evidence::Table => self.model.is(node, Entity::Operation).into(),
        }
    }

    /// Ops and tensors carry the flow. The others are storage and names, which many share.
    fn is_flow(&self, node: usize) -> bool {
        self.model.is(node, Entity::Operation) || self.model.is(node, Entity::Tensor)
    }
}

/// Work for one step.
enum Task {
    /// Looks at all nodes.
    Everywhere,
    /// Looks at the neighbours of a pair.
    Around(usize, usize),
    /// Pairs one more of these equal candidates, which are listed last first.
    Choose([Vec<usize>; 2]),
}

pub(super) struct Matcher<'a> {
    sides: [Side<'a>; 2],
}

impl<'a> Matcher<'a> {
    pub fn new(models: [&'a Model; 2]) -> Self {
        let in_sequence = models.iter().all(|model| model.is_scheduled);
        let side = |model| {
            let [history, future] = flow::hashes(model);
            Side { model, neighbours: Neighbours::new(model, in_sequence), history, future }
        };
        Self { sides: models.map(side) }
    }

    /// Pairs by structure alone.
    pub fn by_structure(&self) -> Matching {
        let mut matching = Matching::new(self.sides.each_ref().map(|side| side.model), [(0, 0)]);
        self.spread(&mut matching, |_| true);
        self.vote(&mut matching);
        matching
    }

    /// Adds the nodes that were only renumbered to a matching by magic.
    pub fn complete(&self, mut matching: Matching) -> Matching {
        self.spread(&mut matching, |evidence| {
            !matches!(evidence, Evidence::Opcode | Evidence::Table)
        });
        matching
    }

    fn spread(&self, matching: &mut Matching, is_enough: impl Fn(Evidence) -> bool) {
        let steps: Vec<_> = STEPS.into_iter().filter(|step| is_enough(step.0)).collect();
        let first_tasks = |&(evidence, _): &(Evidence, bool)| match evidence {
            Evidence::Opcode | Evidence::Table => None,
            _ => Some(Task::Everywhere),
        };
        let mut last_resorts: Vec<_> = steps.iter().map(first_tasks).collect();
        let mut choices: Vec<VecDeque<Task>> = steps.iter().map(|_| VecDeque::new()).collect();
        let mut pairs: Vec<_> = matching.pairs().collect();
        let mut visited = vec![0; steps.len()];
        let mut step = 0;
        while step < steps.len() {
            let around = pairs.get(visited[step]).map(|&(old, new)| Task::Around(old, new));
            visited[step] += usize::from(around.is_some());
            let Some(task) =
                around.or_else(|| choices[step].pop_back()).or_else(|| last_resorts[step].take())
            else {
                step += 1;
                continue;
            };
            let known = pairs.len();
            self.run(task, steps[step], matching, &mut pairs, &mut choices[step]);
            if pairs.len() > known {
                step = 0;
            }
        }
    }

    fn run(
        &self,
        task: Task,
        (evidence, takes_any): (Evidence, bool),
        matching: &mut Matching,
        pairs: &mut Vec<(usize, usize)>,
        choices: &mut VecDeque<Task>,
    ) {
        let around = match task {
            Task::Everywhere => None,
            Task::Around(old, new) => Some([old, new]),
            Task::Choose(mut lists) => {
                let mut next = |side: usize| {
                    std::iter::from_fn(|| lists[side].pop())
                        .find(|&n| matching.0[side][n].is_none())
                };
                if let (Some(old), Some(new)) = (next(0), next(1)) {
                    pairs.extend(matching.pair(old, new).then_some((old, new)));
                    choices.push_back(Task::Choose(lists));
                }
                return;
            }
        };
        for group in self.candidates(matching, around, evidence).chunk_by(|a, b| a.0 == b.0) {
            match group.split_at(group.partition_point(|candidate| candidate.1 == 0)) {
                (&[(.., old)], &[(.., new)]) => {
                    pairs.extend(matching.pair(old, new).then_some((old, new)))
                }
                (old @ [_, ..], new @ [_, ..]) if takes_any => {
                    let nodes =
                        |list: &[(u64, usize, usize)]| list.iter().rev().map(|c| c.2).collect();
                    choices.push_front(Task::Choose([nodes(old), nodes(new)]));
                }
                _ => {}
            }
        }
    }

    /// The free nodes around a pair, or anywhere, as key, side and node, sorted.
    fn candidates(
        &self,
        matching: &Matching,
        around: Option<[usize; 2]>,
        evidence: Evidence,
    ) -> Vec<(u64, usize, usize)> {
        let mut candidates = Vec::new();
        for (index, side) in self.sides.iter().enumerate() {
            let mut add = |label, node: usize| {
                if matching.0[index][node].is_none() {
                    let kind = side.model.nodes[node].table;
                    let kind =
                        u64::from(kind == Table::Storage) + 2 * u64::from(side.is_flow(node));
                    candidates.push((mix(label ^ kind, side.key(node, evidence)), index, node));
                }
            };
            match around {
                Some(pair) => side
                    .neighbours
                    .of(pair[index])
                    .iter()
                    .for_each(|&(label, node)| add(label, node)),
                None => (0..side.history.len())
                    .filter(|&n| side.is_flow(n))
                    .for_each(|node| add(0, node)),
            }
        }
        candidates.sort_unstable();
        candidates
    }

    /// Pairs storage and bare names anew, each as most of the nodes that refer to it would have it.
    fn vote(&self, matching: &mut Matching) {
        let [old, new] = &self.sides;
        let flow: Vec<_> =
            matching.pairs().filter(|&(node, _)| node == 0 || old.is_flow(node)).collect();
        let mut votes: FxHashMap<(usize, usize), usize> = FxHashMap::default();
        for &(old_node, new_node) in &flow {
            let targets = new.model.edges(new_node).iter().filter(|edge| !new.is_flow(edge.to));
            let targets: FxHashMap<_, _> = targets.map(|edge| (edge.label, edge.to)).collect();
            for edge in old.model.edges(old_node).iter().filter(|edge| !old.is_flow(edge.to)) {
                targets
                    .get(&edge.label)
                    .inspect(|&&target| *votes.entry((edge.to, target)).or_default() += 1);
            }
        }
        let is_alike =
            |(a, b): (usize, usize)| old.model.nodes[a].label == new.model.nodes[b].label;
        let mut votes: Vec<_> =
            votes.into_iter().map(|(pair, n)| (n, is_alike(pair), pair)).collect();
        votes.sort_unstable_by(|a, b| b.cmp(a));
        let unused = [old, new]
            .map(|side| (0..side.history.len()).filter(|&n| side.neighbours.of(n).is_empty()));
        let [old_unused, new_unused] = unused.map(|nodes| nodes.collect::<Vec<_>>());
        let by_label = |side: &Side<'_>, mut nodes: Vec<usize>| {
            nodes.retain(|&node| node != 0 && !side.is_flow(node));
            nodes.sort_by_key(|&node| side.model.nodes[node].label);
            nodes
        };
        let unused = by_label(old, old_unused).into_iter().zip(by_label(new, new_unused));
        let pairs = flow
            .into_iter()
            .chain(votes.into_iter().map(|vote| vote.2))
            .chain(matching.pairs())
            .chain(unused);
        let has_same_table = |&(a, b): &(usize, usize)| {
            let (a, b) = (&old.model.nodes[a], &new.model.nodes[b]);
            a.table == b.table && a.op.is_some() == b.op.is_some()
        };
        *matching = Matching::new([old.model, new.model], pairs.filter(has_same_table));
    }
}
