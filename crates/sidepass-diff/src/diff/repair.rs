//! Mends guesses among ops that look alike: two of them trade partners if their users then agree.

use sidepass_ir::Op;

use super::changes::is_same;
use super::matching::MAX_ROUNDS;
use super::pairing::Pairing;
use crate::table::Mobility;

/// Only this many users of an op are asked.
const MAX_USERS: usize = 32;

impl Pairing<'_> {
    pub(super) fn repair(&mut self) {
        let (old, new) = (self.old, self.new);
        for _ in 0..MAX_ROUNDS {
            let mut has_improved = false;
            for &user in old.ops[1..].iter().rev() {
                has_improved |= self.try_users_of_operands(user);
                let Some(partner) = self.ops.new_of(user) else { continue };
                for (a, b) in self.aligned_operands(user, partner) {
                    if let (Some(a), Some(b)) =
                        (old.module.defining_op(a), new.module.defining_op(b))
                    {
                        has_improved |= self.ops.new_of(a) != Some(b) && self.try_pair(a, b);
                    }
                }
            }
            if !has_improved {
                break;
            }
        }
    }

    /// Looks for a better partner among the ops that use what this one uses.
    fn try_users_of_operands(&mut self, op: Op) -> bool {
        let (old, new) = (self.old, self.new);
        if self.differences(&[op]) == 0 {
            return false;
        }
        let images = old.module.operands(op).iter().filter_map(|&operand| self.image(operand));
        let users =
            images.flat_map(|image| new.module.uses(image).take(MAX_USERS)).map(|each| each.op);
        let alike: Vec<_> = users.filter(|&user| new.name(user) == old.name(op)).collect();
        alike
            .into_iter()
            .any(|other| self.ops.new_of(op) != Some(other) && self.try_pair(op, other))
    }

    /// Pairs two ops, and their former partners, if that leaves fewer differences.
    fn try_pair(&mut self, old: Op, new: Op) -> bool {
        let (module, rival, former) = (self.old.module, self.ops.old_of(new), self.ops.new_of(old));
        let traders = || [old].into_iter().chain(rival);
        let graph = self.old.graph;
        let may_trade = |op| match graph[op].mobility {
            Mobility::Free => true,
            // Loads of one height are most likely between the same effects.
            Mobility::Anchored => graph[op].height == graph[old].height,
            Mobility::Fixed => false,
        };
        if traders().any(|op| !may_trade(op) || !module.regions(op).is_empty()) {
            return false;
        }
        let users = |op| module.results(op).flat_map(|value| module.uses(value)).take(MAX_USERS);
        let mut affected: Vec<_> =
            traders().flat_map(users).map(|each| each.op).chain(traders()).collect();
        affected.sort_unstable();
        affected.dedup();
        let before = self.differences(&affected);
        self.assign([(Some(old), Some(new)), (rival, former)]);
        let is_better = self.differences(&affected) < before;
        if !is_better {
            self.assign([(Some(old), former), (rival, Some(new))]);
        }
        is_better
    }

    fn assign(&mut self, pairs: [(Option<Op>, Option<Op>); 2]) {
        pairs.iter().filter_map(|pair| pair.0).for_each(|old| self.ops.remove(old));
        for (old, new) in pairs.into_iter().filter_map(|(old, new)| old.zip(new)) {
            self.ops.add(old, new);
        }
    }

    /// An op with no partner counts twice, as it leaves a new op without one.
    fn differences(&self, ops: &[Op]) -> usize {
        let count = |&op: &Op| match self.ops.new_of(op) {
            Some(partner) => {
                usize::from(!is_same(self, op, partner) || !self.share_block(op, partner))
            }
            None => 2,
        };
        ops.iter().map(count).sum()
    }
}
