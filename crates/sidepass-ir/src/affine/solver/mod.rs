//! Exact answers about the integer points of a set.
//!
//! `flatten` turns constraints into linear rows of unbounded integers, so nothing overflows.
//! `search` looks for a point, with the help of `simplex` and `lattice`. Every question is
//! one or more such searches.

mod flatten;
mod lattice;
mod search;
mod simplex;
mod system;

use std::fmt;

use num_bigint::BigInt;

use super::{Constraint, IntegerSet, Var};
use flatten::Flattener;
use search::find_point;

/// Decides questions about [`IntegerSet`]s over the unbounded integers, where dims and symbols
/// alike may take any value. An answer is exact; if there is none, [`Unknown`] says why.
///
/// ```
/// # use sidepass_ir::affine::{AffineExpr, Constraint, IntegerSet, Solver};
/// // 1 <= 3x <= 2 holds at x = 1/2, but at no integer.
/// let triple = AffineExpr::dim(0) * 3;
/// let bounds = [triple.clone() - 1, -triple + 2].map(Constraint::non_negative);
/// assert_eq!(Solver::default().is_empty(&IntegerSet::new(1, 0, bounds)), Ok(true));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Solver {
    work_limit: u64,
}

/// Why a [`Solver`] has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unknown {
    /// An expression fails [`AffineExpr::is_affine`](super::AffineExpr::is_affine).
    NotAffine,
    /// The question needs more work than the limit allows.
    WorkLimit,
    /// The set has points, but none whose coordinates fit 64 bits.
    PointTooLarge,
}

/// A value for each dim and symbol of a set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Point {
    /// The values of the dims.
    pub dims: Vec<i64>,
    /// The values of the symbols.
    pub symbols: Vec<i64>,
}

impl Default for Solver {
    fn default() -> Self {
        Self::with_work_limit(Self::DEFAULT_WORK_LIMIT)
    }
}

impl Solver {
    /// The work that [`Solver::default`] spends on one question.
    pub const DEFAULT_WORK_LIMIT: u64 = 20_000_000;

    /// A solver that gives up on a question after this many steps. A step is one update of one
    /// 64-bit word of a matrix, so a question gets the same answer on every machine.
    pub fn with_work_limit(work_limit: u64) -> Self {
        Self { work_limit }
    }

    /// Whether the set has no integer point.
    pub fn is_empty(&self, set: &IntegerSet) -> Result<bool, Unknown> {
        let work = &mut Work(self.work_limit);
        Flattener::of(set.constraints(), work)?.is_empty(work)
    }

    /// Whether every point of `inner` is in `outer`. Dims and symbols are matched by position.
    pub fn is_subset(&self, inner: &IntegerSet, outer: &IntegerSet) -> Result<bool, Unknown> {
        self.implies(inner.constraints(), outer.constraints())
    }

    /// Whether the set stays the same without its constraint at `position`.
    ///
    /// # Panics
    /// If it has no such constraint.
    pub fn is_redundant(&self, set: &IntegerSet, position: usize) -> Result<bool, Unknown> {
        let mut others = set.constraints().to_vec();
        let dropped = others.remove(position);
        self.implies(&others, &[dropped])
    }

    /// A point of the set, or `None` if it is empty.
    pub fn sample(&self, set: &IntegerSet) -> Result<Option<Point>, Unknown> {
        Self::find_sample(set, &mut Work(self.work_limit))
    }

    /// Like [`sample`](Self::sample), and takes its steps from `steps_left`, so that several
    /// questions can share one limit.
    pub fn sample_within(set: &IntegerSet, steps_left: &mut u64) -> Result<Option<Point>, Unknown> {
        let mut work = Work(*steps_left);
        let found = Self::find_sample(set, &mut work);
        *steps_left = work.0;
        found
    }

    fn find_sample(set: &IntegerSet, work: &mut Work) -> Result<Option<Point>, Unknown> {
        let mut flat = Flattener::of(set.constraints(), work)?;
        let dims = (0..set.dims()).map(Var::Dim);
        let inputs: Vec<_> = dims.chain((0..set.symbols()).map(Var::Symbol)).collect();
        let Some(values) = find_point(flat.system(&inputs, work)?, work)? else {
            return Ok(None);
        };
        let mut dims = match narrow(&values) {
            Some(values) => values,
            None => {
                flat.confine_to_64_bits();
                let values = find_point(flat.system(&inputs, work)?, work)?;
                values.and_then(|values| narrow(&values)).ok_or(Unknown::PointTooLarge)?
            }
        };
        Ok(Some(Point { symbols: dims.split_off(set.dims()), dims }))
    }

    fn implies(&self, premises: &[Constraint], goals: &[Constraint]) -> Result<bool, Unknown> {
        if !goals.iter().all(|goal| goal.expr.is_affine()) {
            return Err(Unknown::NotAffine);
        }
        let work = &mut Work(self.work_limit);
        let premises = Flattener::of(premises, work)?;
        for goal in goals {
            let failing_signs: &[i32] = if goal.is_equality { &[-1, 1] } else { &[-1] };
            for &sign in failing_signs {
                let mut counterexamples = premises.clone();
                counterexamples.require_sign(&goal.expr, sign, work)?;
                if !counterexamples.is_empty(work)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

fn narrow(values: &[BigInt]) -> Option<Vec<i64>> {
    values.iter().map(|value| value.try_into().ok()).collect()
}

/// The steps that are left for one question.
struct Work(u64);

impl Work {
    fn spend(&mut self, steps: usize) -> Result<(), Unknown> {
        self.0 = self.0.checked_sub(steps as u64).ok_or(Unknown::WorkLimit)?;
        Ok(())
    }

    /// Pays for updating this many entries, each about as long as `typical`.
    fn spend_on(&mut self, entries: usize, typical: &BigInt) -> Result<(), Unknown> {
        self.spend(entries.saturating_mul(1 + typical.bits() as usize / 64))
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotAffine => "an expression is not affine",
            Self::WorkLimit => "the solver reached its work limit",
            Self::PointTooLarge => "no point of the set fits 64 bits",
        })
    }
}

impl std::error::Error for Unknown {}
