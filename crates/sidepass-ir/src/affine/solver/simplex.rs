//! Linear programming over the rationals, exactly.
//!
//! All entries share one denominator, which divides exactly at each pivot (Bareiss). Ties go to
//! the lowest row (Bland), so the method cannot cycle.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};

use super::system::{Row, System};
use super::{Unknown, Work};

/// The inequalities and then the variables of a system, each written in terms of the columns.
/// Its current point has all columns at zero, and satisfies every inequality.
pub(super) struct Tableau {
    rows: Vec<Row>,
    inequalities: usize,
    denominator: BigInt,
    /// The inequality that each column measures; `None` for a direction that none of them sees.
    owners: Vec<Option<usize>>,
}

/// How far a row can go.
pub(super) enum Extent {
    /// The farthest integer that it reaches.
    Bounded(BigInt),
    /// An integer direction in which it goes on for ever, and no inequality shrinks.
    Unbounded(Vec<BigInt>),
}

impl Tableau {
    /// A tableau for the inequalities; `None` if they have no rational point.
    pub fn new(system: &System, work: &mut Work) -> Result<Option<Self>, Unknown> {
        let columns = system.columns;
        work.spend(system.entries() + columns * columns)?;
        let variables = (0..columns).map(|column| Row::unit(column, columns));
        let mut tableau = Self {
            rows: system.inequalities.iter().cloned().chain(variables).collect(),
            inequalities: system.inequalities.len(),
            denominator: BigInt::one(),
            owners: vec![None; columns],
        };
        for column in 0..columns {
            let entry = |row: usize| tableau.rows[row].coefficients[column].magnitude();
            let users = (0..tableau.inequalities).filter(|&row| !entry(row).is_zero());
            if let Some(row) = users.min_by_key(|&row| entry(row)) {
                tableau.pivot(row, column, work)?;
            }
        }
        while let Some(broken) =
            (0..tableau.inequalities).find(|&row| tableau.rows[row].constant.is_negative())
        {
            let Some(column) = tableau.first_column(broken, BigInt::is_positive) else {
                return Ok(None);
            };
            tableau.pivot(broken, column, work)?;
        }
        Ok(Some(tableau))
    }

    /// The current point, if its coordinates are whole.
    pub fn integer_point(&self) -> Option<Vec<BigInt>> {
        let whole = |row: &Row| {
            let (quotient, remainder) = row.constant.div_rem(&self.denominator);
            remainder.is_zero().then_some(quotient)
        };
        self.rows[self.inequalities..].iter().map(whole).collect()
    }

    /// How large the left side of an inequality can get.
    pub fn slack(&mut self, inequality: usize, work: &mut Work) -> Result<Extent, Unknown> {
        Ok(match self.climb(inequality, BigInt::is_positive, work)? {
            Some(ray) => Extent::Unbounded(ray),
            None => Extent::Bounded(self.rows[inequality].constant.div_floor(&self.denominator)),
        })
    }

    /// The lowest and the highest integer value of a variable. The set must be bounded.
    pub fn range(&mut self, variable: usize, work: &mut Work) -> Result<(BigInt, BigInt), Unknown> {
        let row = self.inequalities + variable;
        let down = self.climb(row, BigInt::is_negative, work)?;
        let lowest = self.rows[row].constant.div_ceil(&self.denominator);
        let up = self.climb(row, BigInt::is_positive, work)?;
        assert!(down.is_none() && up.is_none(), "a variable of a bounded set has no bound");
        Ok((lowest, self.rows[row].constant.div_floor(&self.denominator)))
    }

    /// Moves the point while that changes `objective` in the wanted way. Returns the direction
    /// if nothing stops it.
    fn climb(
        &mut self,
        objective: usize,
        is_wanted: fn(&BigInt) -> bool,
        work: &mut Work,
    ) -> Result<Option<Vec<BigInt>>, Unknown> {
        while let Some(column) = self.first_column(objective, is_wanted) {
            let Some(row) = self.first_blocker(column) else {
                let variables = &self.rows[self.inequalities..];
                return Ok(Some(
                    variables.iter().map(|x| x.coefficients[column].clone()).collect(),
                ));
            };
            self.pivot(row, column, work)?;
        }
        Ok(None)
    }

    fn first_column(&self, row: usize, is_wanted: fn(&BigInt) -> bool) -> Option<usize> {
        let entries = &self.rows[row].coefficients;
        (0..entries.len()).filter(|&c| is_wanted(&entries[c])).min_by_key(|&c| self.owners[c])
    }

    /// The inequality that reaches zero first as a column grows.
    fn first_blocker(&self, column: usize) -> Option<usize> {
        let rate = |row: usize| &self.rows[row].coefficients[column];
        let room = |row: usize| &self.rows[row].constant;
        (0..self.inequalities)
            .filter(|&row| rate(row).is_negative())
            .min_by(|&a, &b| (room(b) * rate(a)).cmp(&(room(a) * rate(b))))
    }

    /// Makes `column` measure the inequality `owner`.
    fn pivot(&mut self, owner: usize, column: usize, work: &mut Work) -> Result<(), Unknown> {
        let source = self.rows[owner].clone();
        let pivot = &source.coefficients[column];
        let scale = pivot.abs();
        let is_same_scale = scale == self.denominator;
        work.spend(self.rows.len())?;
        for row in &mut self.rows {
            let factor = &row.coefficients[column] * pivot.signum();
            if factor.is_zero() && is_same_scale {
                continue;
            }
            work.spend_on(source.coefficients.len() + 1, &scale)?;
            let entries = row.coefficients.iter_mut().chain([&mut row.constant]);
            for (entry, other) in entries.zip(source.coefficients.iter().chain([&source.constant]))
            {
                if !(other.is_zero() && (is_same_scale || entry.is_zero())) {
                    *entry = (&*entry * &scale - &factor * other) / &self.denominator;
                }
            }
            row.coefficients[column] = factor;
        }
        self.denominator = scale;
        self.owners[column] = Some(owner);
        Ok(())
    }
}
