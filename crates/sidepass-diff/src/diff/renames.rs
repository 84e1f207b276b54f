//! Finds the functions that were renamed: one that went and one that came, with most ops in common.

use std::cmp::{Ordering, Reverse};

use rustc_hash::FxHashMap;
use sidepass_mlir::symbol_name;

use super::contents::Renames;
use super::program::Unit;

/// With more pairs than this to try, only unchanged bodies are followed.
const MAX_CANDIDATES: usize = 10_000;

/// The contents of the ops inside a unit, sorted.
fn body(unit: Unit<'_>) -> Vec<u64> {
    let mut body: Vec<_> =
        unit.ops()[1..].iter().map(|&op| unit.program.graph[op].content).collect();
    body.sort_unstable();
    body
}

/// How much of the longer of two sorted lists the other has too, in percent.
fn similarity(mut a: &[u64], mut b: &[u64]) -> usize {
    let (longer, mut common) = (a.len().max(b.len()).max(1), 0);
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        match x.cmp(y) {
            Ordering::Less => a = a_rest,
            Ordering::Greater => b = b_rest,
            Ordering::Equal => (a, b, common) = (a_rest, b_rest, common + 1),
        }
    }
    common * 100 / longer
}

/// Moves units from `removed` into the pairs that have no old side.
pub fn follow<'p>(
    removed: &mut Vec<Unit<'p>>,
    pairs: &mut [(Option<Unit<'p>>, Unit<'p>)],
) -> Renames {
    let old: Vec<_> = removed.iter().map(|&unit| body(unit)).collect();
    let added = (0..pairs.len()).filter(|&index| pairs[index].0.is_none() && !old.is_empty());
    let new: Vec<_> = added.map(|index| (index, body(pairs[index].1))).collect();
    let mut is_followed = vec![false; old.len()];
    let mut renames = Renames::default();
    for (from, to) in candidates(&old, &new) {
        let (unit, (partner, new)) = (removed[from], &mut pairs[to]);
        let [old_name, new_name] = [unit, *new].map(|unit| symbol_name(unit.module(), unit.op));
        if !is_followed[from] && partner.is_none() {
            (is_followed[from], *partner) = (true, Some(unit));
            renames.extend(old_name.zip(new_name).map(|(old, new)| (old.into(), new.into())));
        }
    }
    let mut is_followed = is_followed.into_iter();
    removed.retain(|_| is_followed.next() == Some(false));
    renames
}

/// Pairs of an old and a new index, the most alike first. A declaration is like nothing.
fn candidates(old: &[Vec<u64>], new: &[(usize, Vec<u64>)]) -> Vec<(usize, usize)> {
    if old.len().saturating_mul(new.len()) > MAX_CANDIDATES {
        let mut by_body = FxHashMap::<_, Vec<_>>::default();
        for (from, body) in old.iter().enumerate().rev().filter(|(_, body)| !body.is_empty()) {
            by_body.entry(body).or_default().push(from);
        }
        return new
            .iter()
            .filter_map(|(to, body)| Some((by_body.get_mut(body)?.pop()?, *to)))
            .collect();
    }
    let all = old.iter().enumerate().flat_map(|(from, a)| {
        new.iter().map(move |(to, b)| (Reverse(similarity(a, b)), from, *to))
    });
    let mut alike: Vec<_> = all.filter(|(Reverse(percent), ..)| *percent > 50).collect();
    alike.sort_unstable();
    alike.into_iter().map(|(_, from, to)| (from, to)).collect()
}
