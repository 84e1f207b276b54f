//! Finds a direction in which a bounded set is thin, by LLL reduction of the system's columns.
//!
//! Scaling each inequality by its largest slack makes the set roughly a ball. In a reduced basis
//! the last column then stands farthest from the span of the others, so few of its multiples
//! meet the set. Only speed depends on this file: any sequence of column operations is correct.
//!
//! The reduction is de Weger's variant, which needs no fractions.

use num_bigint::BigInt;
use num_traits::{One, Zero};

use super::system::{System, nearest_quotient};
use super::{Unknown, Work};

/// Reduces the columns, which must be independent. `slacks` has an entry for each inequality.
pub(super) fn reduce(
    system: &mut System,
    slacks: &[BigInt],
    work: &mut Work,
) -> Result<(), Unknown> {
    let mut basis = GramSchmidt::new(system, slacks, work)?;
    let mut column = 1;
    while column < system.columns {
        basis.shorten(system, column, column - 1, work)?;
        if basis.is_out_of_order(column) {
            basis.swap_with_previous(system, column, work)?;
            column = (column - 1).max(1);
        } else {
            for earlier in (0..column - 1).rev() {
                basis.shorten(system, column, earlier, work)?;
            }
            column += 1;
        }
    }
    Ok(())
}

/// The orthogonalization of the scaled columns, kept as integers.
struct GramSchmidt {
    /// `volumes[k]` is the Gram determinant of the first `k` columns.
    volumes: Vec<BigInt>,
    /// `overlaps[k][j] / volumes[j + 1]` is the part of column `k` along orthogonal vector `j < k`.
    overlaps: Vec<Vec<BigInt>>,
}

impl GramSchmidt {
    fn new(system: &System, slacks: &[BigInt], work: &mut Work) -> Result<Self, Unknown> {
        let widest = slacks.iter().map(BigInt::bits).max().unwrap_or(0);
        let dot = |a: usize, b: usize| -> BigInt {
            let rows = system.inequalities.iter().zip(slacks);
            rows.map(|(row, slack)| {
                (&row.coefficients[a] * &row.coefficients[b]) << (2 * (widest - slack.bits()))
            })
            .sum()
        };
        let (mut volumes, mut overlaps) = (vec![BigInt::one()], Vec::<Vec<BigInt>>::new());
        for column in 0..system.columns {
            let mut own: Vec<BigInt> = Vec::new();
            for other in 0..=column {
                let theirs = overlaps.get(other).unwrap_or(&own);
                let overlap = (0..other).fold(dot(column, other), |rest, i| {
                    (rest * &volumes[i + 1] - &own[i] * &theirs[i]) / &volumes[i]
                });
                work.spend_on(slacks.len() + other, &overlap)?;
                own.push(overlap);
            }
            volumes.extend(own.pop());
            overlaps.push(own);
        }
        Ok(Self { volumes, overlaps })
    }

    /// Subtracts the multiple of an earlier column that leaves the least overlap with it.
    fn shorten(
        &mut self,
        system: &mut System,
        column: usize,
        earlier: usize,
        work: &mut Work,
    ) -> Result<(), Unknown> {
        let volume = &self.volumes[earlier + 1];
        work.spend_on(earlier + 1, volume)?;
        let factor = nearest_quotient(&self.overlaps[column][earlier], volume);
        if factor.is_zero() {
            return Ok(());
        }
        let (before, rest) = self.overlaps.split_at_mut(column);
        for (own, theirs) in rest[0].iter_mut().zip(before[earlier].iter().chain([volume])) {
            *own -= theirs * &factor;
        }
        system.subtract_column(column, earlier, &factor, work)
    }

    /// `volumes[column]` after a swap with the previous column, times its present value.
    fn swapped_volume(&self, column: usize) -> BigInt {
        &self.volumes[column - 1] * &self.volumes[column + 1]
            + self.overlaps[column][column - 1].pow(2)
    }

    /// Lovász's test: a swap must shrink the volume to less than three quarters.
    fn is_out_of_order(&self, column: usize) -> bool {
        self.swapped_volume(column) * 4u8 < self.volumes[column].pow(2) * 3u8
    }

    fn swap_with_previous(
        &mut self,
        system: &mut System,
        column: usize,
        work: &mut Work,
    ) -> Result<(), Unknown> {
        let previous = column - 1;
        let (old, next) = (&self.volumes[column], &self.volumes[column + 1]);
        work.spend_on(4 * (system.columns - previous), next)?;
        let new = self.swapped_volume(column) / old;
        let shared = self.overlaps[column].remove(previous);
        for later in &mut self.overlaps[column + 1..] {
            let moved = std::mem::take(&mut later[column]);
            later[column] = (next * &later[previous] - &shared * &moved) / old;
            later[previous] = (&new * moved + &shared * &later[column]) / next;
        }
        self.overlaps.swap(previous, column);
        self.overlaps[column].push(shared);
        self.volumes[column] = new;
        system.swap_columns(previous, column);
        Ok(())
    }
}
