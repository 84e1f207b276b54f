//! The search for an integer point, after Lenstra (1983).
//!
//! Each round removes a variable or an inequality. A set that is wide in every direction has
//! a point near its middle, and one that is not has few slices to try, so the work depends on
//! the length of the coefficients and not on their size.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use super::simplex::{Extent, Tableau};
use super::system::{Row, System};
use super::{Unknown, Work, lattice};

/// The outputs of a system at one of its integer points, if it has any.
type Found = Result<Option<Vec<BigInt>>, Unknown>;

pub(super) fn find_point(mut system: System, work: &mut Work) -> Found {
    work.spend(system.entries())?;
    if !system.eliminate_equalities(work)? || !system.tighten() {
        return Ok(None);
    }
    let Some(mut tableau) = Tableau::new(&system, work)? else { return Ok(None) };
    let mut slacks = Vec::new();
    for row in 0..system.inequalities.len() {
        if let Some(point) = tableau.integer_point() {
            return Ok(Some(system.outputs_at(&point)));
        }
        match tableau.slack(row, work)? {
            Extent::Unbounded(ray) => return search_unbounded(system, &ray, work),
            Extent::Bounded(slack) if slack.is_zero() => {
                let flat = system.inequalities.remove(row);
                system.equalities.push(flat);
                return find_point(system, work);
            }
            Extent::Bounded(slack) => slacks.push(slack),
        }
    }
    match tableau.integer_point() {
        Some(point) => Ok(Some(system.outputs_at(&point))),
        None => search_slices(system, &slacks, work),
    }
}

/// The inequalities that grow along `ray` hold far enough out, and the others do not change
/// along it. So a point of the others can be pushed into the set.
fn search_unbounded(system: System, ray: &[BigInt], work: &mut Work) -> Found {
    let columns = system.columns;
    let (level, rising): (Vec<_>, Vec<_>) =
        system.inequalities.iter().cloned().partition(|row| row.slope(ray).is_zero());
    let outputs = (0..columns).map(|column| Row::unit(column, columns)).collect();
    let relaxed = System { columns, equalities: Vec::new(), inequalities: level, outputs };
    let Some(start) = find_point(relaxed, work)? else { return Ok(None) };
    let steps_needed = |row: &Row| (-row.value_at(&start)).div_ceil(&row.slope(ray));
    let steps = rising.iter().map(steps_needed).filter(BigInt::is_positive).max();
    let steps = steps.unwrap_or_default();
    let point: Vec<_> = start.iter().zip(ray).map(|(x, step)| x + step * &steps).collect();
    Ok(Some(system.outputs_at(&point)))
}

/// Cuts a set whose slacks are all bounded across a thin direction, and tries the slices from
/// the middle outward.
fn search_slices(mut system: System, slacks: &[BigInt], work: &mut Work) -> Found {
    system.drop_free_directions(work)?;
    lattice::reduce(&mut system, slacks, work)?;
    let Some(mut tableau) = Tableau::new(&system, work)? else { return Ok(None) };
    let thin = system.columns - 1;
    let (lowest, highest) = tableau.range(thin, work)?;
    let middle = (&lowest + &highest).div_floor(&2.into());
    let offsets = (0i64..).flat_map(|distance| [-distance, distance + 1]);
    let values = offsets.map(|offset| &middle + offset);
    for value in values.take_while(|value| (&lowest..=&highest).contains(&value)) {
        let mut slice = system.clone();
        slice.fix(thin, &value);
        if let Some(outputs) = find_point(slice, work)? {
            return Ok(Some(outputs));
        }
    }
    Ok(None)
}
