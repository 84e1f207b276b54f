//! Linear constraints over integer variables, and the changes of variables that keep every point.

use indexmap::IndexMap;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use rustc_hash::FxBuildHasher;

use super::{Unknown, Work};

/// `coefficients · x + constant`.
#[derive(Clone)]
pub(super) struct Row {
    pub coefficients: Vec<BigInt>,
    pub constant: BigInt,
}

impl Row {
    /// The variable of one column.
    pub fn unit(column: usize, columns: usize) -> Self {
        let coefficients = (0..columns).map(|each| u8::from(each == column).into()).collect();
        Self { coefficients, constant: BigInt::ZERO }
    }

    /// How much the row grows in one step along `direction`.
    pub fn slope(&self, direction: &[BigInt]) -> BigInt {
        self.coefficients.iter().zip(direction).map(|(a, x)| a * x).sum()
    }

    pub fn value_at(&self, point: &[BigInt]) -> BigInt {
        self.slope(point) + &self.constant
    }

    fn common_factor(&self) -> BigInt {
        if self.coefficients.iter().any(|each| each.magnitude().is_one()) {
            return BigInt::one();
        }
        self.coefficients.iter().fold(BigInt::ZERO, |factor, each| gcd(factor, each.abs()))
    }
}

/// Euclid's algorithm, which beats the library's binary one on numbers of unlike size.
fn gcd(mut a: BigInt, mut b: BigInt) -> BigInt {
    while !b.is_zero() {
        a %= &b;
        std::mem::swap(&mut a, &mut b);
    }
    a
}

/// The integer nearest to `dividend / divisor`.
pub(super) fn nearest_quotient(dividend: &BigInt, divisor: &BigInt) -> BigInt {
    (dividend * 2u8 + divisor).div_floor(&(divisor * 2u8))
}

/// Rows that must be zero, rows that must not be negative, and rows whose values are wanted.
#[derive(Clone)]
pub(super) struct System {
    pub columns: usize,
    pub equalities: Vec<Row>,
    pub inequalities: Vec<Row>,
    pub outputs: Vec<Row>,
}

impl System {
    pub fn entries(&self) -> usize {
        (self.equalities.len() + self.inequalities.len() + self.outputs.len()) * (self.columns + 1)
    }

    pub fn outputs_at(&self, point: &[BigInt]) -> Vec<BigInt> {
        self.outputs.iter().map(|row| row.value_at(point)).collect()
    }

    fn rows_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.equalities.iter_mut().chain(&mut self.inequalities).chain(&mut self.outputs)
    }

    /// Subtracts a multiple of one column from another.
    pub fn subtract_column(
        &mut self,
        target: usize,
        source: usize,
        factor: &BigInt,
        work: &mut Work,
    ) -> Result<(), Unknown> {
        for row in self.rows_mut() {
            let change = &row.coefficients[source] * factor;
            work.spend_on(1, &change)?;
            row.coefficients[target] -= change;
        }
        Ok(())
    }

    pub fn swap_columns(&mut self, first: usize, second: usize) {
        self.rows_mut().for_each(|row| row.coefficients.swap(first, second));
    }

    /// Gives a variable a value, and removes its column.
    pub fn fix(&mut self, column: usize, value: &BigInt) {
        for row in self.rows_mut() {
            row.constant += row.coefficients.remove(column) * value;
        }
        self.columns -= 1;
    }

    /// Runs Euclid's algorithm on the columns from `start` on, until at most one of them is
    /// not zero in the chosen row. Returns that column.
    fn isolate(
        &mut self,
        row: impl Fn(&Self) -> &Row,
        start: usize,
        work: &mut Work,
    ) -> Result<Option<usize>, Unknown> {
        loop {
            let entries = row(self).coefficients.clone();
            let used: Vec<_> = (start..self.columns).filter(|&c| !entries[c].is_zero()).collect();
            let smallest = used.iter().copied().min_by_key(|&c| entries[c].magnitude());
            let Some(source) = smallest.filter(|_| used.len() > 1) else { return Ok(smallest) };
            for target in used.into_iter().filter(|&column| column != source) {
                let factor = nearest_quotient(&entries[target], &entries[source]);
                self.subtract_column(target, source, &factor, work)?;
            }
        }
    }

    /// Solves each equality for one variable. Returns whether they have an integer solution.
    pub fn eliminate_equalities(&mut self, work: &mut Work) -> Result<bool, Unknown> {
        while let Some(last) = self.equalities.len().checked_sub(1) {
            if let Some(column) = self.isolate(|system| &system.equalities[last], 0, work)? {
                work.spend(self.entries())?;
                let row = &self.equalities[last];
                self.fix(column, &(-&row.constant / &row.coefficients[column]));
            }
            if self.equalities.pop().is_some_and(|row| !row.constant.is_zero()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Moves each inequality inward to the nearest integer plane, and keeps the tightest of
    /// parallel ones. Returns false if one is a negative number.
    pub fn tighten(&mut self) -> bool {
        let mut tightest: IndexMap<_, BigInt, FxBuildHasher> = IndexMap::default();
        for mut row in self.inequalities.drain(..) {
            let factor = row.common_factor();
            if factor.is_zero() {
                if row.constant.is_negative() {
                    return false;
                }
                continue;
            }
            if !factor.is_one() {
                row.coefficients.iter_mut().for_each(|each| *each /= &factor);
                row.constant = row.constant.div_floor(&factor);
            }
            let known = tightest.entry(row.coefficients).or_insert_with(|| row.constant.clone());
            if row.constant < *known {
                *known = row.constant;
            }
        }
        let rows =
            tightest.into_iter().map(|(coefficients, constant)| Row { coefficients, constant });
        self.inequalities = rows.collect();
        true
    }

    /// Fixes the directions that no inequality sees, so that the columns left are independent.
    pub fn drop_free_directions(&mut self, work: &mut Work) -> Result<(), Unknown> {
        let mut rank = 0;
        for row in 0..self.inequalities.len() {
            if let Some(column) = self.isolate(|system| &system.inequalities[row], rank, work)? {
                self.swap_columns(rank, column);
                rank += 1;
            }
        }
        while self.columns > rank {
            self.fix(self.columns - 1, &BigInt::ZERO);
        }
        Ok(())
    }
}
