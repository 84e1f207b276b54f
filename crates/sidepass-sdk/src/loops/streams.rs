//! The arrays that a path reads element by element, and its test in terms of their elements.

use rustc_hash::FxHashSet;
use sidepass_ir::host::Opcode;

use super::motion::Motion;
use super::steady::Effect;
use super::{Expr, Term};
use crate::Decline;

pub(super) const NO_SEARCH: Decline =
    Decline("the loop's way does not depend on the elements of an array");
pub(super) const UNEVEN: Decline =
    Decline("the loop does not read its arrays alike, one element after the other");

/// Each iteration stores its element of one stream, at rising addresses.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Transfer {
    /// Which stream.
    pub from: usize,
    /// Where the first iteration stores.
    pub to: Term,
    /// What it stores there. If the run [looks back](super::Run::looks_back), that need not be
    /// what the stream holds.
    pub first: Term,
}

pub(super) struct Streams {
    /// The load of each one's first element.
    pub loads: Vec<Term>,
    /// The bytes that an iteration moves them by.
    pub stride: i128,
    pub test: Term,
    pub transfer: Option<Transfer>,
    pub looks_back: bool,
}

impl Streams {
    pub fn find(effect: &Effect, tests: &[Term]) -> Result<Self, Decline> {
        let mut namer = Namer { effect, loads: Vec::new(), strides: Vec::new(), looks_back: false };
        let tests: Vec<Term> =
            tests.iter().flat_map(|test| namer.rewrite(test, false).chain(Opcode::And)).collect();
        if namer.loads.is_empty() {
            return Err(NO_SEARCH);
        }
        let stored: Vec<Term> =
            effect.outputs.iter().map(|write| namer.rewrite(&write.value, false)).collect();
        let Namer { loads, strides, looks_back, .. } = namer;
        let (stride, bits) = (strides[0], loads[0].bits());
        if !matches!(bits, 8 | 16 | 32 | 64) {
            return Err(Decline("the elements are not integers of 1, 2, 4 or 8 bytes"));
        }
        let bytes = i128::from(bits / 8);
        if loads.iter().any(|load| load.bits() != bits)
            || strides.iter().any(|&it| it != stride)
            || stride % bytes != 0
        {
            return Err(UNEVEN);
        }
        let transfer = match (&effect.outputs[..], stored.first().map(Term::expr)) {
            ([], _) => None,
            ([write], Some(&Expr::Element(from)))
                if stride == bytes && effect.motions.step(&write.address) == Some(bytes) =>
            {
                Some(Transfer { from, to: write.address.clone(), first: write.value.clone() })
            }
            _ => {
                return Err(Decline(
                    "the loop has side effects: it stores more than counters and a forward copy of its elements",
                ));
            }
        };
        let streams = Self { loads, stride, test: Term::all(tests.clone()), transfer, looks_back };
        if stride.abs() == bytes { Ok(streams) } else { streams.rolled_up(&tests).ok_or(UNEVEN) }
    }

    /// A loop that is unrolled four times has four streams for each array, and the same tests for
    /// each. That is one stream, of which an iteration takes four elements.
    fn rolled_up(self, tests: &[Term]) -> Option<Self> {
        let step = self.stride.signum() * i128::from(self.loads[0].bits() / 8);
        let copies =
            usize::try_from(self.stride / step).ok().filter(|&it| it <= self.loads.len())?;
        let elements_between = |later: &Term, earlier: &Term| {
            let distance = address_of(later).distance_from(address_of(earlier))?;
            usize::try_from(distance / step).ok().filter(|&it| distance % step == 0 && it < copies)
        };
        let mut firsts = self.loads.clone();
        firsts.retain(|load| {
            self.loads.iter().all(|other| elements_between(load, other).is_none_or(|it| it == 0))
        });

        let mut tests_by_copy = vec![Vec::new(); copies];
        for test in tests {
            let mut copies_read = FxHashSet::default();
            let rolled = test.replace(&mut |term| {
                let &Expr::Element(stream) = term.expr() else { return None };
                let place =
                    |(index, first)| Some((index, elements_between(&self.loads[stream], first)?));
                let (index, copy) = firsts.iter().enumerate().find_map(place).unzip();
                copies_read.insert(copy);
                Some(term.with(Expr::Element(index?)))
            });
            let [Some(copy)] = Vec::from_iter(copies_read)[..] else { return None };
            tests_by_copy[copy].push(with_sides_in_order(&rolled));
        }
        let as_set = |tests: &Vec<Term>| tests.iter().cloned().collect::<FxHashSet<Term>>();
        let are_alike =
            tests_by_copy.iter().all(|tests| as_set(tests) == as_set(&tests_by_copy[0]));
        are_alike.then(|| Self {
            loads: firsts,
            test: Term::all(tests_by_copy.swap_remove(0)),
            ..self
        })
    }
}

/// Compilers turn `a == b` and `a & b` round as they please.
fn with_sides_in_order(test: &Term) -> Term {
    let first_stream = |side: &Term| {
        let streams = side.subterms().filter_map(|term| match term.expr() {
            Expr::Element(stream) => Some(*stream),
            _ => None,
        });
        streams.min().unwrap_or(usize::MAX)
    };
    test.replace(&mut |term| match term.expr() {
        Expr::Compare(predicate, a, b) if first_stream(b) < first_stream(a) => {
            Some(with_sides_in_order(b).compare(predicate.swapped(), &with_sides_in_order(a)))
        }
        Expr::Binary(opcode, a, b)
            if opcode.is_commutative() && term.bits() > 1 && first_stream(b) < first_stream(a) =>
        {
            Some(with_sides_in_order(b).binary(*opcode, &with_sides_in_order(a)))
        }
        _ => None,
    })
}

pub(super) fn address_of(load: &Term) -> &Term {
    load.parts().next().expect("a load has an address")
}

/// Numbers the streams as it meets them.
struct Namer<'a> {
    effect: &'a Effect,
    loads: Vec<Term>,
    strides: Vec<i128>,
    looks_back: bool,
}

impl Namer<'_> {
    /// With `is_earlier`, the term is of the iteration before.
    fn rewrite(&mut self, term: &Term, is_earlier: bool) -> Term {
        let effect = self.effect;
        term.replace(&mut |term| {
            if let Some(carried) = effect.variables.iter().find(|it| it.now == *term) {
                let is_delayed = effect.motions.of(term) == Ok(Motion::Data);
                self.looks_back |= is_delayed;
                return Some(if is_delayed {
                    self.rewrite(&carried.next, true)
                } else {
                    term.clone()
                });
            }
            let Expr::Load(address) = term.expr() else { return None };
            let stride = effect.motions.step(address).filter(|&stride| stride != 0)?;
            let address = address.plus(if is_earlier { -stride } else { 0 });
            let is_same = |known: &Term| {
                known.ty() == term.ty() && address_of(known).distance_from(&address) == Some(0)
            };
            let stream = self.loads.iter().position(is_same).unwrap_or_else(|| {
                self.loads.push(term.with(Expr::Load(address)));
                self.strides.push(stride);
                self.loads.len() - 1
            });
            Some(term.with(Expr::Element(stream)))
        })
    }
}
