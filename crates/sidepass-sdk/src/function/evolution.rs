//! How integers and pointers change from one iteration of a loop to the next.
//!
//! Steps are exact modulo the width of the value. The one exception is an extension: it keeps its
//! operand's step only until that operand wraps, so [`Evolution::extensions`] lists those.

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::analysis::{Edge, Loop};
use sidepass_ir::host::Opcode;
use sidepass_ir::{Effects, Op, Type, Value};

use super::Function;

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
    pub(crate) fn bits_of(&self, value: Value) -> Option<u32> {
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
    pub(crate) fn only_source(&self, value: Value) -> Option<Value> {
        let [source] = self.passed_values(value)[..] else { return None };
        Some(source)
    }

    /// `to - from` modulo the width of `from`, if only constants and casts lie between them.
    pub(super) fn distance(&self, from: Value, mut to: Value) -> Option<i128> {
        let bits = self.bits_of(from)?;
        let mut distance = 0i128;
        while to != from {
            if let Some(source) = self.only_source(to) {
                to = source;
                continue;
            }
            // A narrower value on the way would have lost some of the bits.
            let op = self.defining_op(to).filter(|_| self.bits_of(to) >= Some(bits))?;
            let added;
            (to, added) = match (self.opcode(op), self.operands(op)) {
                (Opcode::Add | Opcode::Offset, &[a, b]) => match self.constant(b) {
                    Some(constant) => (a, constant),
                    None => (b, self.constant(a)?),
                },
                (Opcode::Sub, &[a, b]) => (a, self.constant(b)?.wrapping_neg()),
                (opcode, &[a]) if opcode.is_cast() => (a, 0),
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
            _ if opcode.is_cast() => steps[0],
            _ => return None,
        };
        let step = wrap(step, self.bits_of(self.result(op)?)?);
        // Steps that cancel only until an extension wraps do not make a value invariant.
        (step != 0 || operands.iter().all(|&v| evolution.extensions(v).is_empty())).then_some(step)
    }
}

pub(crate) fn agreed<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}
