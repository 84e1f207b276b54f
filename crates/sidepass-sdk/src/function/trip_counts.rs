//! How many iterations a loop makes before it leaves by one of its exits.

use sidepass_ir::Value;
use sidepass_ir::analysis::{Edge, Loop};
use sidepass_ir::host::{Opcode, Predicate};

use super::views::Compare;
use super::{Evolution, Function};

/// How many times a loop's header runs, unless a call leaves the function first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TripCount {
    /// This many times.
    Constant(u128),
    /// Once, and again as long as `counter predicate limit` holds.
    #[non_exhaustive]
    While {
        /// A value that moves by `step` in each iteration.
        counter: Value,
        /// How far it moves.
        step: i128,
        /// How it is compared.
        predicate: Predicate,
        /// A value that is the same in each iteration.
        limit: Value,
    },
}

impl Function<'_> {
    /// How many times a loop runs, if it has one exit, tested in each iteration, that compares a
    /// counter with a limit.
    pub fn trip_count(&self, inside: &Loop) -> Option<TripCount> {
        self.trips_to(inside, inside.single_exit()?, &self.evolution(inside))
    }

    /// The same for each such exit of a loop that has several: how many times it runs unless it
    /// leaves by another first.
    pub fn trip_counts(&self, inside: &Loop) -> Vec<(Edge, TripCount)> {
        let evolution = self.evolution(inside);
        inside
            .exits()
            .iter()
            .filter_map(|&exit| Some((exit, self.trips_to(inside, exit, &evolution)?)))
            .collect()
    }

    /// The comparison that must hold for a loop not to take an exit, if each iteration makes it.
    pub fn exit_test(&self, inside: &Loop, exit: Edge) -> Option<(Value, Predicate, Value)> {
        let dominators = self.dominators();
        let is_always_tested =
            inside.back_edges().iter().all(|e| dominators.dominates(exit.from, e.from));
        let branch = self.terminator(exit.from).filter(|&op| self.opcode(op) == Opcode::CondBr)?;
        let test: Compare =
            self.defined_by(self.operands(branch)[0]).filter(|_| is_always_tested)?;
        let stays =
            if exit.index == 0 { test.predicate(self).negated() } else { test.predicate(self) };
        Some((test.lhs(self), stays, test.rhs(self)))
    }

    fn trips_to(&self, inside: &Loop, exit: Edge, evolution: &Evolution) -> Option<TripCount> {
        let (lhs, stays, rhs) = self.exit_test(inside, exit)?;
        let (counter, step, predicate, limit) = match (evolution.step(lhs)?, evolution.step(rhs)?) {
            (step, 0) if step != 0 => (lhs, step, stays, rhs),
            (0, step) if step != 0 => (rhs, step, stays.swapped(), lhs),
            _ => return None,
        };
        let constant = || {
            let first = evolution.inductions().iter().find_map(|iv| {
                let distance = self
                    .distance(iv.value, counter)
                    .filter(|_| self.bits_of(iv.value) == self.bits_of(counter))?;
                Some(self.copied_constant(iv.start?)?.wrapping_add(distance))
            });
            count_trips(
                first?,
                step,
                predicate,
                self.copied_constant(limit)?,
                self.bits_of(counter)?,
            )
        };
        Some(
            constant()
                .map_or(TripCount::While { counter, step, predicate, limit }, TripCount::Constant),
        )
    }

    /// Until the compiler has propagated constants, `int i = 0` is a copy of one.
    fn copied_constant(&self, value: Value) -> Option<i128> {
        let source = |&value: &Value| {
            let copy = self.defining_op(value).filter(|&op| self.opcode(op) == Opcode::Copy)?;
            Some(self.operands(copy)[0])
        };
        self.constant(std::iter::successors(Some(value), source).last()?)
    }
}

/// One more than the number of values, from `first` on, that pass the test. `None` if the counter
/// would wrap before an ordering test fails, or is wider than 64 bits.
fn count_trips(
    first: i128,
    step: i128,
    predicate: Predicate,
    limit: i128,
    bits: u32,
) -> Option<u128> {
    use Predicate::*;
    let modulus = 1i128.checked_shl(bits).filter(|_| bits <= 64)?;
    let least = if predicate.is_signed() { -modulus / 2 } else { 0 };
    let read = |value: i128| (value.wrapping_sub(least)).rem_euclid(modulus) + least;
    let (first, limit) = (read(first), read(limit));
    let (gap, toward) = match predicate {
        Eq => return Some(if first == limit { 2 } else { 1 }),
        Ne => {
            let gap = ((limit - first) * step.signum()).rem_euclid(modulus);
            return (gap % step == 0).then(|| (gap / step.abs()) as u128 + 1);
        }
        Ult | Slt => (limit - first, step),
        Ule | Sle => (limit - first + 1, step),
        Ugt | Sgt => (first - limit, -step),
        Uge | Sge => (first - limit + 1, -step),
    };
    if gap <= 0 {
        return Some(1);
    }
    let passes = (toward > 0).then(|| (gap + toward - 1) / toward)?;
    let last = first + passes * step;
    (read(last) == last).then_some(passes as u128 + 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn holds(predicate: Predicate, a: u8, b: u8) -> bool {
        let (x, y) = (a as i8, b as i8);
        [a == b, a != b, a < b, a >= b, a > b, a <= b, x < y, x >= y, x > y, x <= y]
            [predicate as usize]
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_constant_trip_count_is_what_running_gives(first: u8, limit: u8, step in -9i8..9, index in 0..10usize) {
            prop_assume!(step != 0);
            let predicate = Predicate::ALL[index];
            let counters = std::iter::successors(Some(first), |n| Some(n.wrapping_add_signed(step)));
            let ran = counters.take(1000).take_while(|&n| holds(predicate, n, limit)).count() + 1;
            let counted = count_trips(first.into(), step.into(), predicate, limit.into(), 8);
            prop_assert!(counted.is_none_or(|count| count == ran as u128), "{counted:?} but ran {ran}");
            prop_assert!(counted.is_some() || !(step == 1 && matches!(predicate, Predicate::Ult | Predicate::Ne)));
        }
    }
}
