//! How many iterations are sure to pass a test of a counter.

use sidepass_ir::Type;
use sidepass_ir::host::{Opcode, Predicate};

use super::motion::{Motion, Motions};
use super::term::all_ones;
use super::{Expr, Term};

/// The test `counter predicate bound`, where the counter moves evenly and the bound is fixed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limit {
    counter: Term,
    step: i128,
    predicate: Predicate,
    bound: Term,
}

impl Limit {
    /// `step` is what each iteration adds to the counter, and is not 0.
    pub fn new(counter: &Term, step: i128, predicate: Predicate, bound: &Term) -> Self {
        Self { counter: counter.clone(), step, predicate, bound: bound.clone() }
    }

    /// The test that a counter has not wrapped.
    fn of_type(counter: &Term, step: i128, is_signed: bool) -> Self {
        let greatest = (all_ones(counter.bits()) >> u32::from(is_signed)) as i128;
        let at_most = if is_signed { Predicate::Sle } else { Predicate::Ule };
        if step > 0 {
            Self::new(counter, step, at_most, &counter.number(greatest))
        } else {
            Self::new(counter, step, at_most.swapped(), &counter.number(!greatest))
        }
    }

    /// Whether this iteration passes.
    pub fn holds(&self) -> Term {
        self.counter.compare(self.predicate, &self.bound)
    }

    /// Whether it orders the two, and the counter moves toward the bound.
    fn approaches(&self) -> bool {
        match self.predicate {
            Predicate::Ult | Predicate::Ule | Predicate::Slt | Predicate::Sle => self.step > 0,
            Predicate::Ugt | Predicate::Uge | Predicate::Sgt | Predicate::Sge => self.step < 0,
            Predicate::Eq | Predicate::Ne => false,
        }
    }

    /// Provided that this iteration passes: a number of iterations, from it on, that all do. It is
    /// a `word` of at least 1. It may be too low, as it takes no division, which could call a
    /// run-time library.
    pub fn iterations(&self, word: Type) -> Term {
        let (counter, bound) = (self.counter.to_integer(), self.bound.to_integer());
        let word_bits = word.bits().expect("a word is an integer");
        let shift = self.step.unsigned_abs().next_power_of_two().ilog2();
        if self.predicate == Predicate::Eq || shift >= word_bits {
            return Term::int(word, 1);
        }
        if self.predicate != Predicate::Ne && !self.approaches() {
            return Self::of_type(&counter, self.step, self.predicate.is_signed()).iterations(word);
        }
        let (low, high) = if self.step > 0 { (counter, bound) } else { (bound, counter) };
        let is_inclusive = matches!(
            self.predicate,
            Predicate::Ule | Predicate::Uge | Predicate::Sle | Predicate::Sge
        );
        let mut slack = high.binary(Opcode::Sub, &low).plus(if is_inclusive { 0 } else { -1 });
        if slack.bits() + u32::from(is_inclusive) > word_bits {
            slack = slack.binary_const(Opcode::UMin, (all_ones(word_bits) / 2) as i128);
        }
        if shift == 0 && !is_inclusive && slack.bits() <= word_bits {
            return slack.plus(1).resize(word);
        }
        slack.resize(word).binary_const(Opcode::LShr, shift).plus(1)
    }
}

/// The limits, and one more for each extension or right shift that a term's step relies on, unless one of the
/// limits stops its operand first.
pub(super) fn with_wraps<'a>(
    motions: &Motions,
    limits: &'a [Limit],
    terms: impl Iterator<Item = &'a Term>,
) -> Vec<Limit> {
    let mut all = limits.to_vec();
    for term in terms.chain(limits.iter().map(|limit| &limit.counter)).flat_map(Term::subterms) {
        let (narrow, is_signed) = match term.expr() {
            Expr::Cast(Opcode::ZeroExtend, narrow) | Expr::Binary(Opcode::LShr, narrow, _) => {
                (narrow, false)
            }
            Expr::Cast(Opcode::SignExtend, narrow) | Expr::Binary(Opcode::AShr, narrow, _) => {
                (narrow, true)
            }
            _ => continue,
        };
        let Ok(Motion::Step(step)) = motions.of(narrow) else { continue };

        let stops_it = |limit: &Limit| {
            limit.counter == *narrow
                && limit.approaches()
                && limit.predicate.is_signed() == is_signed
        };
        if !all.iter().any(stops_it) {
            all.push(Limit::of_type(narrow, step, is_signed));
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_counted_iteration_passes(first: i16, bound: i16, step in -9i128..9, index in 0..10usize, word in 0..3u32) {
            let limit = |k: i128| {
                let counter = Term::int(Type::I16, i128::from(first) + k * step);
                Limit::new(&counter, step, Predicate::ALL[index], &Term::int(Type::I16, bound))
            };
            if step != 0 && limit(0).holds().constant() == Some(1) {
                let count = limit(0).iterations(Type::int(8 << word)).constant().unwrap() as i128;
                prop_assert!(count >= 1);
                for k in [count / 3, count / 2, count - 1] {
                    prop_assert_eq!(limit(k).holds().constant(), Some(1));
                }
                let is_exact = step.abs() == 1 && word == 2 && limit(0).approaches();
                prop_assert!(!is_exact || limit(count).holds().constant() == Some(0));
            }
        }
    }
}
