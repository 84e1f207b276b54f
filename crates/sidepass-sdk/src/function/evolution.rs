//! How integers and pointers change from one iteration of a loop to the next.
//!
//! Steps are exact modulo the width of the value. The one exception is an extension: it keeps its
//! operand's step only until that operand wraps, so [`Evolution::extensions`] lists those.

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::analysis::{Edge, Loop};
use sidepass_ir::host::{Opcode, Predicate};
use sidepass_ir::{Effects, Op, Type, Value};

use super::Function;
use crate::host::Compare;

/// An argument of a loop's header that grows by a constant in each iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Induction {
    /// The argument.
    pub value: Value,
    /// Its value in the first iteration, if all entries agree on it.
    pub start: Option<Value>,
    /// What each iteration adds; for a pointer, in bytes.
    pub step: i128,
}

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

/// The steps of the values of one loop. It does not follow later edits.
#[derive(Clone, Debug)]
pub struct Evolution {
    inductions: Vec<Induction>,
    /// Every value that the loop defines, with `None` if it has no constant step.
    steps: FxHashMap<Value, Option<i128>>,
    /// The operands, and the op if it is an extension, of each value that moves.
    sources: FxHashMap<Value, (Vec<Value>, Option<Op>)>,
}

impl Evolution {
    /// The loop's induction variables.
    pub fn inductions(&self) -> &[Induction] {
        &self.inductions
    }

    /// What each iteration adds to a value, if that is constant. It is 0 for a value that is the
    /// same in each iteration, even if it is computed or loaded inside the loop.
    pub fn step(&self, value: Value) -> Option<i128> {
        self.steps.get(&value).copied().unwrap_or(Some(0))
    }

    /// The extensions that the step of a value relies on. It holds while none of their operands
    /// wraps: as unsigned for a zero extension, as signed for a sign extension. If the header
    /// takes the extension of a counter's next value, the counter must not wrap on its way there.
    pub fn extensions(&self, value: Value) -> Vec<Op> {
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![value]);
        while let Some(value) = pending.pop() {
            if let Some((operands, extension)) =
                self.sources.get(&value).filter(|_| seen.insert(value))
            {
                found.extend(extension);
                pending.extend(operands);
            }
        }
        found
    }

    fn record(&mut self, value: Value, step: Option<i128>, from: &[Value], extension: Option<Op>) {
        self.steps.insert(value, step);
        if step.is_some_and(|step| step != 0) {
            self.sources.insert(value, (from.to_vec(), extension));
        }
    }
}

fn wrap(value: i128, bits: u32) -> i128 {
    value << (128 - bits) >> (128 - bits)
}

impl Function<'_> {
    fn width(&self, value: Value) -> Option<u32> {
        let ty = self.type_of(value);
        if ty == Type::PTR { self.target().word.bits() } else { ty.bits() }
    }

    /// Finds the induction variables of a loop, and the steps of all its values.
    pub fn evolution(&self, inside: &Loop) -> Evolution {
        let (back_edges, entries): (Vec<Edge>, Vec<Edge>) =
            self.incoming(inside.header()).into_iter().partition(|edge| inside.contains(edge.from));
        let inductions = (self.block_args(inside.header()).iter().enumerate())
            .filter_map(|(index, &value)| {
                let passed = |edge: &Edge| self.edge_args(*edge)[index];
                let step =
                    agreed(back_edges.iter().map(|edge| self.distance(value, passed(edge))))??;
                Some(Induction { value, start: agreed(entries.iter().map(passed)), step })
            })
            .collect();
        let steps = self.loop_values(inside).into_iter().map(|value| (value, None)).collect();
        let mut evolution = Evolution { inductions, steps, sources: FxHashMap::default() };
        evolution.steps.extend(evolution.inductions.iter().map(|iv| (iv.value, Some(iv.step))));

        for (index, &arg) in self.block_args(inside.header()).iter().enumerate() {
            let extended = self.extended_counter(&evolution, index, &entries, &back_edges);
            if let Some((counter, extension)) = extended.filter(|_| evolution.step(arg).is_none()) {
                evolution.record(arg, Some(counter.step), &[counter.value], Some(extension));
            }
        }

        let writes =
            self.ops_in(inside.blocks()).any(|op| self.effects(op).contains(Effects::WRITES));
        for &block in inside.blocks() {
            for &arg in self.block_args(block) {
                if let Some(source) = self.only_source(arg) {
                    evolution.record(arg, evolution.step(source), &[source], None);
                }
            }
            for op in self.ops(block) {
                let Some(value) = self.result(op) else { continue };
                let step = self.step_of(op, &evolution, writes);
                let extends = matches!(self.opcode(op), Opcode::ZeroExtend | Opcode::SignExtend);
                evolution.record(value, step, self.operands(op), extends.then_some(op));
            }
        }
        evolution
    }

    /// LLVM carries a narrow counter's extension beside it. If this argument of the header is
    /// one, gives the counter and the op that extends its next value.
    fn extended_counter(
        &self,
        evolution: &Evolution,
        index: usize,
        entries: &[Edge],
        back_edges: &[Edge],
    ) -> Option<(Induction, Op)> {
        let &[back_edge] = back_edges else { return None };
        let next = self.edge_args(back_edge);
        let extension = self.defining_op(next[index])?;
        let (opcode @ (Opcode::ZeroExtend | Opcode::SignExtend), &[narrow]) =
            (self.opcode(extension), self.operands(extension))
        else {
            return None;
        };
        let position = next.iter().position(|&value| value == narrow)?;
        let arg = self.block_args(back_edge.to)[position];
        let counter = evolution.inductions.iter().find(|iv| iv.value == arg && iv.step != 0)?;
        let starts_alike = |&edge: &Edge| {
            let (wide, narrow) = (self.edge_args(edge)[index], self.edge_args(edge)[position]);
            let extends = |op| self.opcode(op) == opcode && self.operands(op) == [narrow];
            self.defining_op(wide).is_some_and(extends)
                || self.constant(narrow).is_some_and(|n| n >= 0 && self.constant(wide) == Some(n))
        };
        entries.iter().all(starts_alike).then_some((*counter, extension))
    }

    /// What is passed for an argument of a block that has one entry.
    fn only_source(&self, value: Value) -> Option<Value> {
        let block = self.defining_block(value)?;
        let index = self.block_args(block).iter().position(|&arg| arg == value)?;
        let [edge] = self.incoming(block)[..] else { return None };
        Some(self.edge_args(edge)[index])
    }

    /// Until the compiler has propagated constants, `int i = 0` is a copy of one.
    fn copied_constant(&self, value: Value) -> Option<i128> {
        let source = |&value: &Value| {
            let copy = self.defining_op(value).filter(|&op| self.opcode(op) == Opcode::Copy)?;
            Some(self.operands(copy)[0])
        };
        self.constant(std::iter::successors(Some(value), source).last()?)
    }

    /// `to - from` modulo the width of `from`, if only constants and casts lie between them.
    fn distance(&self, from: Value, mut to: Value) -> Option<i128> {
        let bits = self.width(from)?;
        let mut distance = 0i128;
        while to != from {
            if let Some(source) = self.only_source(to) {
                to = source;
                continue;
            }
            // A narrower value on the way would have lost some of the bits.
            let op = self.defining_op(to).filter(|_| self.width(to) >= Some(bits))?;
            let added;
            (to, added) = match (self.opcode(op), self.operands(op)) {
                (Opcode::Add | Opcode::Offset, &[a, b]) => match self.constant(b) {
                    Some(constant) => (a, constant),
                    None => (b, self.constant(a)?),
                },
                (Opcode::Sub, &[a, b]) => (a, self.constant(b)?.wrapping_neg()),
                (opcode, &[a]) if is_cast(opcode) => (a, 0),
                _ => return None,
            };
            distance = distance.wrapping_add(added);
        }
        Some(wrap(distance, bits))
    }

    fn step_of(&self, op: Op, evolution: &Evolution, loop_writes: bool) -> Option<i128> {
        let (opcode, operands) = (self.opcode(op), self.operands(op));
        let steps: Vec<i128> =
            operands.iter().map(|&v| evolution.step(v)).collect::<Option<_>>()?;
        if steps.iter().all(|&step| step == 0) {
            let effects = self.effects(op) - Effects::MAY_TRAP;
            let is_repeatable = effects.is_empty() || (effects == Effects::READS && !loop_writes);
            return is_repeatable.then_some(0);
        }
        let constant = |index: usize| self.constant(operands[index]);
        let step = match opcode {
            Opcode::Add | Opcode::Offset => steps[0].wrapping_add(steps[1]),
            Opcode::Sub => steps[0].wrapping_sub(steps[1]),
            Opcode::Mul if steps[1] == 0 => steps[0].wrapping_mul(constant(1)?),
            Opcode::Mul => steps[1].wrapping_mul(constant(0)?),
            Opcode::Shl => steps[0].checked_shl(constant(1)?.try_into().ok()?)?,
            Opcode::Xor if constant(1) == Some(-1) => steps[0].wrapping_neg(),
            _ if is_cast(opcode) => steps[0],
            _ => return None,
        };
        let step = wrap(step, self.width(self.result(op)?)?);
        // Steps that cancel only until an extension wraps do not make a value invariant.
        (step != 0 || operands.iter().all(|&v| evolution.extensions(v).is_empty())).then_some(step)
    }

    /// How many times a loop runs, if it has one exit, tested in each iteration, that compares a
    /// counter with a limit.
    pub fn trip_count(&self, inside: &Loop) -> Option<TripCount> {
        let exit = inside.single_exit()?;
        let dominators = self.dominators();
        let is_always_tested =
            inside.back_edges().iter().all(|e| dominators.dominates(exit.from, e.from));
        let branch = self.terminator(exit.from).filter(|&op| self.opcode(op) == Opcode::CondBr)?;
        let test: Compare =
            self.defined_by(self.operands(branch)[0]).filter(|_| is_always_tested)?;
        let stays =
            if exit.index == 0 { test.predicate(self).negated() } else { test.predicate(self) };
        let evolution = self.evolution(inside);
        let (lhs, rhs) = (test.lhs(self), test.rhs(self));
        let (counter, step, predicate, limit) = match (evolution.step(lhs)?, evolution.step(rhs)?) {
            (step, 0) if step != 0 => (lhs, step, stays, rhs),
            (0, step) if step != 0 => (rhs, step, stays.swapped(), lhs),
            _ => return None,
        };
        let constant = || {
            let first = evolution.inductions.iter().find_map(|iv| {
                let distance = self
                    .distance(iv.value, counter)
                    .filter(|_| self.width(iv.value) == self.width(counter))?;
                Some(self.copied_constant(iv.start?)?.wrapping_add(distance))
            });
            count_trips(first?, step, predicate, self.copied_constant(limit)?, self.width(counter)?)
        };
        Some(
            constant()
                .map_or(TripCount::While { counter, step, predicate, limit }, TripCount::Constant),
        )
    }
}

fn is_cast(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Copy | ZeroExtend | SignExtend | Truncate | PtrToInt | IntToPtr)
}

fn agreed<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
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
