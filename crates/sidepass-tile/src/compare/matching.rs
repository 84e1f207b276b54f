//! Which node of an old model is which node of a new one.

use super::model::Model;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Pair {
    pub old: usize,
    pub new: usize,
}

impl Pair {
    /// The function itself, or the program.
    pub const ROOTS: Pair = Pair { old: 0, new: 0 };
}

/// The partner of each node, if it has one.
#[derive(Clone)]
pub(super) struct Matching {
    pub new_of: Vec<Option<usize>>,
    pub old_of: Vec<Option<usize>>,
}

impl Matching {
    /// Of pairs that share a node, the first counts.
    pub fn new(old: &Model, new: &Model, pairs: impl IntoIterator<Item = Pair>) -> Self {
        let mut matching =
            Self { new_of: vec![None; old.nodes.len()], old_of: vec![None; new.nodes.len()] };
        for pair in pairs {
            matching.add(pair);
        }
        matching
    }

    /// Pairs the nodes that have the same magic.
    pub fn by_magic(old: &Model, new: &Model) -> Self {
        let mut matching = Self::new(old, new, [Pair::ROOTS]);
        for (index, node) in old.nodes.iter().enumerate() {
            if let Some(&other) = new.by_magic.get(&(node.table, node.magic))
                && node.op.is_some() == new.nodes[other].op.is_some()
            {
                matching.add(Pair { old: index, new: other });
            }
        }
        matching
    }

    /// Adds a pair if both of its nodes are free, and tells whether they were.
    pub fn add(&mut self, Pair { old, new }: Pair) -> bool {
        let are_free = self.new_of[old].is_none() && self.old_of[new].is_none();
        if are_free {
            self.new_of[old] = Some(new);
            self.old_of[new] = Some(old);
        }
        are_free
    }

    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        self.new_of.iter().enumerate().filter_map(|(old, &new)| Some(Pair { old, new: new? }))
    }
}
