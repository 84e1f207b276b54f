//! `a[b[i]]` in a counted loop: loads the index of a later iteration, and prefetches its element.
//!
//! The index is that of an iteration which passes the loop's limit test. If nothing else can end
//! the loop, the program is sure to read it. Otherwise the limit may overstate the array, so the
//! load also stays in the page of the current index. Where it cannot go ahead it reads that one.

use std::collections::HashSet;

use sidepass_sdk::Evolution;
use sidepass_sdk::loops::{Expr, Limit, Scope, Term};
use sidepass_sdk::prelude::*;

use super::formulas::{
    divides, formula, is_available, is_plain_access, leaves, own_accesses, substituted,
};

const NONE_FOUND: Decline = Decline("the loop has no access like a[b[i]], and descends no tree");

/// An index of so few bits reaches no more than the cache holds.
const MOST_CACHED_BITS: u32 = 16;

pub struct Indirect {
    pub access: Op,
    address: Term,
    indices: Vec<Index>,
    /// The induction variables that the indices' addresses use, with their steps.
    counters: Vec<(Value, Term)>,
    limit: Limit,
    is_sure_to_be_read: bool,
}

struct Index {
    value: Value,
    address: Term,
}

impl Indirect {
    pub fn find(func: &Function, inside: &Loop) -> Result<Vec<Self>, Decline> {
        let finder = Finder { func, inside, evolution: func.evolution(inside) };
        let (mut found, mut reason): (Vec<Self>, _) = (Vec::new(), NONE_FOUND);
        for access in own_accesses(func, inside) {
            match finder.at(access) {
                Ok(new) if found.iter().any(|old| is_near(&old.address, &new.address)) => {}
                Ok(new) => found.push(new),
                Err(NONE_FOUND) => {}
                Err(other) => reason = other,
            }
        }
        if found.is_empty() { Err(reason) } else { Ok(found) }
    }

    pub fn follows_pointer(&self, func: &Function) -> bool {
        self.indices.iter().any(|index| func.type_of(index.value) == Type::PTR)
    }

    pub fn build(&self, func: &mut Function, distance: i64, page_bytes: u32) {
        let word = func.target().word;
        let (mut at, scope) = (func.before(self.access), &mut Scope::default());
        let distance = Term::int(word, distance);
        let is_far = self.limit.iterations(word).compare(Predicate::Ugt, &distance);
        let mut may_go_ahead = self.limit.holds().binary(Opcode::And, &is_far);
        let later = |address: &Term| {
            self.counters.iter().fold(address.clone(), |address, (counter, step)| {
                let moved =
                    step.binary_const(Opcode::Mul, distance.constant().unwrap_or(0) as i128);
                let now = Term::value(&at, *counter);
                let opcode = if now.ty() == Type::PTR { Opcode::Offset } else { Opcode::Add };
                substituted(&address, *counter, &now.binary(opcode, &moved))
            })
        };
        let mut gaps = Vec::new();
        for index in &self.indices {
            let (now, later) = (index.address.to_integer(), later(&index.address).to_integer());
            gaps.push(later.binary(Opcode::Sub, &now));
            if !self.is_sure_to_be_read {
                let last =
                    later.binary_const(Opcode::Add, Term::value(&at, index.value).bits() / 8 - 1);
                let differs = now
                    .binary(Opcode::Xor, &later)
                    .binary(Opcode::Or, &now.binary(Opcode::Xor, &last));
                may_go_ahead = may_go_ahead.binary(
                    Opcode::And,
                    &differs.compare(Predicate::Ult, &Term::int(word, page_bytes)),
                );
            }
        }

        let mut address = self.address.clone();
        for (index, gap) in self.indices.iter().zip(gaps) {
            let (now, gap) = (
                at.term(&index.address, scope),
                at.term(&may_go_ahead.select(&gap, &Term::int(word, 0)), scope),
            );
            let hidden = at.hide(now);
            let ahead = at.speculative_load(at.type_of(index.value), hidden, gap);
            address = substituted(&address, index.value, &Term::value(&at, ahead));
        }
        let address = at.term(&address, scope);
        at.prefetch(address, false, 3);
    }
}

/// Whether a way from an op to one that it dominates has a call, or another op that may free memory.
fn may_free_between(func: &Function, first: Op, last: Op) -> bool {
    let (mut seen, mut pending) = (HashSet::new(), vec![last]);
    while let Some(op) = pending.pop() {
        if op == first || !seen.insert(op) {
            continue;
        }
        if func.effects(op).contains(Effects::WRITES) && !is_plain_access(func, op) {
            return true;
        }
        match func.prev_op(op) {
            Some(previous) => pending.push(previous),
            None => {
                let edges = func.block_of(op).into_iter().flat_map(|block| func.incoming(block));
                pending.extend(edges.filter_map(|edge| func.terminator(edge.from)));
            }
        }
    }
    false
}

/// Fields of one element share a line, or nearly.
fn is_near(a: &Term, b: &Term) -> bool {
    a.distance_from(b).is_some_and(|distance| distance.abs() < 64)
}

struct Finder<'a> {
    func: &'a Function<'a>,
    inside: &'a Loop,
    evolution: Evolution,
}

impl Finder<'_> {
    fn at(&self, access: Op) -> Result<Indirect, Decline> {
        let (func, inside) = (self.func, self.inside);
        let address = formula(func, inside, func.operands(access)[0]);
        let (mut indices, mut counters): (Vec<Index>, Vec<(Value, Term)>) = Default::default();
        for value in leaves(&address).filter(|&value| !self.seems_fixed(value)) {
            let load = func
                .defined_by::<host::Load>(value)
                .filter(|&load| is_plain_access(func, load.op()))
                .ok_or(NONE_FOUND)?;
            let index = Index { value, address: formula(func, inside, load.address(func)) };
            for counter in leaves(&index.address).filter(|&value| !self.seems_fixed(value)) {
                let step = func
                    .invariant_step(inside, &self.evolution, counter)
                    .filter(|_| func.block_args(inside.header()).contains(&counter));
                if counters.iter().all(|(known, _)| *known != counter) {
                    // The loop may compute the step only after the access.
                    let mut expand = |part: &Term| match part.expr() {
                        Expr::Value(value) => Some(formula(func, inside, *value)),
                        _ => None,
                    };
                    counters.push((counter, step.ok_or(NONE_FOUND)?.replace(&mut expand)));
                }
            }
            if indices.iter().all(|known| known.value != value) {
                indices.push(index);
            }
        }
        let index_bits = || indices.iter().map(|index| Term::value(func, index.value).bits());
        if indices.is_empty() || index_bits().any(|bits| bits % 8 != 0 || bits == 0) {
            return Err(NONE_FOUND);
        }
        if index_bits().sum::<u32>().min(varying_bits(&address, &indices)) <= MOST_CACHED_BITS {
            return Err(Decline("the index reaches so little memory that the cache holds it"));
        }
        let limit =
            self.limit(access).ok_or(Decline("the loop does not count up or down to a limit"))?;

        let steps = counters.iter().map(|(_, step)| step);
        let terms =
            || indices.iter().map(|index| &index.address).chain([&address]).chain(steps.clone());
        let may_trap = steps.clone().any(divides) || terms().flat_map(Term::subterms).any(|part| {
            matches!(part.expr(), Expr::Other(_, operands) if leaves(&operands[1]).any(|it| !self.seems_fixed(it)))
        });
        if may_trap || !terms().flat_map(leaves).all(|value| is_available(func, value, access)) {
            return Err(NONE_FOUND);
        }
        let mut loads = indices.iter().filter_map(|index| func.defining_op(index.value));
        if loads.any(|load| may_free_between(func, load, access)) {
            return Err(Decline("the loop may free the indices between reading one and using it"));
        }
        let is_sure_to_be_read =
            self.runs_to_its_limit() && indices.iter().all(|index| self.is_foreseen(index));
        Ok(Indirect { access, address, indices, counters, limit, is_sure_to_be_read })
    }

    /// A field that the loop might overwrite is good enough to guess an address by.
    fn seems_fixed(&self, value: Value) -> bool {
        let mut seen = 0;
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            seen += 1;
            match self.func.defined_by::<host::Load>(value) {
                _ if self.evolution.step(value) == Some(0) => {}
                Some(load) if seen < 8 => pending.extend(leaves(&formula(
                    self.func,
                    self.inside,
                    load.address(self.func),
                ))),
                _ => return false,
            }
        }
        true
    }

    /// A test that each iteration makes, and that can be made before the access.
    fn limit(&self, access: Op) -> Option<Limit> {
        let (func, inside) = (self.func, self.inside);
        inside.exits().iter().find_map(|&exit| {
            let (lhs, predicate, rhs) = func.exit_test(inside, exit)?;
            let (counter, predicate, bound) =
                if self.evolution.step(lhs).is_some_and(|step| step != 0) {
                    (lhs, predicate, rhs)
                } else {
                    (rhs, predicate.swapped(), lhs)
                };
            let step = self.evolution.step(counter).filter(|&step| step != 0)?;
            let may_wrap_onto_it =
                predicate == Predicate::Ne && !self.evolution.extensions(counter).is_empty();
            let [counter, bound] = [counter, bound].map(|value| formula(func, inside, value));
            let is_usable = leaves(&counter)
                .chain(leaves(&bound))
                .all(|value| is_available(func, value, access));
            let is_fixed = leaves(&bound).all(|value| self.seems_fixed(value));
            (is_usable && is_fixed && !may_wrap_onto_it && !divides(&counter) && !divides(&bound))
                .then(|| Limit::new(&counter, step, predicate, &bound))
        })
    }

    fn runs_to_its_limit(&self) -> bool {
        let (func, inside) = (self.func, self.inside);
        let may_leave =
            |op| func.effects(op).intersects(Effects::MAY_NOT_RETURN | Effects::MAY_THROW);
        let is_counted = match func.trip_count(inside) {
            Some(sidepass_sdk::TripCount::While { counter, .. }) => {
                self.evolution.extensions(counter).is_empty()
            }
            trips => trips.is_some(),
        };
        is_counted && inside.is_innermost() && !func.ops_in(inside.blocks()).any(may_leave)
    }

    /// Whether every iteration reads it, at an address that nothing but the counters changes.
    fn is_foreseen(&self, index: &Index) -> bool {
        let (func, header_args) = (self.func, self.func.block_args(self.inside.header()));
        let is_in_every_iteration = func.defining_block(index.value).is_some_and(|block| {
            self.inside
                .back_edges()
                .iter()
                .all(|edge| func.dominators().dominates(block, edge.from))
        });
        let is_exact = |value| {
            self.evolution.extensions(value).is_empty()
                && (header_args.contains(&value) || self.evolution.step(value) == Some(0))
        };
        is_in_every_iteration && leaves(&index.address).all(is_exact)
    }
}

/// How many bits of a number the indices can change, as far as masks show.
fn varying_bits(term: &Term, indices: &[Index]) -> u32 {
    let of = |part| varying_bits(part, indices);
    match term.expr() {
        _ if !leaves(term).any(|value| indices.iter().any(|index| index.value == value)) => 0,
        Expr::Binary(Opcode::And, a, b) => {
            b.constant().map_or(of(a) + of(b), |mask| mask.count_ones().min(of(a)))
        }
        Expr::Binary(Opcode::LShr, a, b) => b
            .constant()
            .map_or(term.bits(), |count| of(a).min(term.bits().saturating_sub(count as u32))),
        Expr::Binary(_, a, b) => (of(a) + of(b)).min(term.bits()),
        Expr::Cast(_, a) => of(a).min(term.bits()),
        Expr::Other(_, operands) => {
            operands[1].constant().map_or(term.bits(), |divisor| divisor.max(1).ilog2() + 1).max(1)
        }
        _ => term.bits(),
    }
}
