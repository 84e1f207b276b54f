//! The condition under which any of several paths is taken.
//!
//! Paths fork at branches, so their lists of conditions form a tree. What all the branches of a
//! node have in common is moved in front of it:
//!
//! ```text
//! i < n,  c == ' ',              j < m
//! i < n,  c != ' ',  c == '\t',  j < m     gives     i < n,  j < m,  c == ' ' || (c != ' ' && c == '\t')
//! ```

use sidepass_ir::host::Opcode;

use super::Term;

/// Conditions that all hold exactly when those of one of the paths do.
pub(super) fn any_of(paths: &[&[Term]]) -> Vec<Term> {
    let mut forks: Vec<(&Term, Vec<&[Term]>)> = Vec::new();
    for path in paths {
        let Some((first, rest)) = path.split_first() else { return Vec::new() };
        match forks.iter_mut().find(|(condition, _)| *condition == first) {
            Some((_, rests)) => rests.push(rest),
            None => forks.push((first, vec![rest])),
        }
    }
    let branches: Vec<Vec<Term>> = forks
        .iter()
        .map(|&(first, ref rests)| [vec![first.clone()], any_of(rests)].concat())
        .collect();
    let mut common = branches[0].clone();
    common.retain(|condition| branches.iter().all(|branch| branch.contains(condition)));
    let own = branches
        .into_iter()
        .map(|branch| Term::all(branch.into_iter().filter(|it| !common.contains(it))));
    let either = Term::any(own);
    if either.constant() != Some(1) {
        common.extend(either.chain(Opcode::And));
    }
    common
}
