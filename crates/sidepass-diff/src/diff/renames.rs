//! Finds the functions that were renamed: one that went and one that came, with most ops in common.
//! It also pairs LLVM's private globals, whose names are only names.

use std::cmp::{Ordering, Reverse};

use rustc_hash::FxHashMap;
use sidepass_ir::text::Term;
use sidepass_llvm::is_llvm;
use sidepass_mlir::symbol_name;

use super::contents::Renames;
use super::program::Unit;
use crate::terms;

/// With more pairs than this to try, only unchanged bodies are followed.
const MAX_CANDIDATES: usize = 10_000;

/// The text of a private global, such as `@.str.3`, after its name.
fn private_text(unit: Unit<'_>) -> Option<String> {
    let module = unit.module();
    let is_global = is_llvm(module) && module.str(module.op_name(unit.op)) == "global";
    let text =
        is_global.then(|| terms::parts(module, Term::Attr(module.properties(unit.op)), false))?.0;
    let rest = text.strip_prefix(unit.path)?.strip_prefix(" = private ")?;
    (!unit.path.contains('"')).then(|| rest.into())
}

pub fn is_private(unit: Unit<'_>) -> bool {
    private_text(unit).is_some()
}

/// For each new unit, the old one that it is: a private global with the same text, or else the
/// unit of the same name. The old ones that are left come second.
pub fn pair<'p>(
    old: &[Unit<'p>],
    new: &[Unit<'p>],
) -> (Vec<(Option<Unit<'p>>, Unit<'p>)>, Vec<Unit<'p>>) {
    let mut unpaired: FxHashMap<_, _> = old.iter().map(|&unit| (unit.path, unit)).collect();
    let mut pairs: Vec<_> = new.iter().map(|&unit| (None, unit)).collect();
    let texts: Vec<_> = new.iter().map(|&unit| private_text(unit)).collect();
    for (pair, text) in pairs.iter_mut().zip(&texts) {
        if text.is_none() || unpaired.get(pair.1.path).and_then(|&old| private_text(old)) == *text {
            pair.0 = unpaired.remove(pair.1.path);
        }
    }
    let mut by_text = FxHashMap::<_, Vec<_>>::default();
    for &unit in old.iter().rev().filter(|unit| unpaired.contains_key(unit.path)) {
        by_text.entry(private_text(unit)).or_default().push(unit.path);
    }
    for (pair, text) in pairs.iter_mut().zip(&texts).filter(|it| it.0.0.is_none() && it.1.is_some())
    {
        pair.0 = by_text.get_mut(text).and_then(Vec::pop).and_then(|path| unpaired.remove(path));
    }
    for pair in pairs.iter_mut().filter(|pair| pair.0.is_none()) {
        pair.0 = unpaired.remove(pair.1.path);
    }
    (pairs, old.iter().copied().filter(|unit| unpaired.contains_key(unit.path)).collect())
}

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
    for (from, to) in candidates(&old, &new) {
        if !is_followed[from] && pairs[to].0.is_none() {
            (is_followed[from], pairs[to].0) = (true, Some(removed[from]));
        }
    }
    let mut is_followed = is_followed.into_iter();
    removed.retain(|_| is_followed.next() == Some(false));
    let name = |unit: Unit<'p>| symbol_name(unit.module(), unit.op).map(String::from);
    let renamed =
        pairs.iter().filter_map(|&(old, new)| Some((old.filter(|it| it.path != new.path)?, new)));
    // Another global may have taken the name of one that is gone.
    let gone = removed.iter().filter(|&&unit| is_private(unit));
    let gone = gone.filter_map(|&unit| Some((name(unit)?, format!("{} (removed)", name(unit)?))));
    renamed.filter_map(|(old, new)| name(old).zip(name(new))).chain(gone).collect()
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
