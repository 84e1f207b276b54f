//! Decides whether a number of bytes means whole structs, whatever their layout.
//!
//! The parser folds `sizeof` at once, so 40 may be `sizeof(struct s)` or a literal. It counts as the
//! former only if the parser took that size inside the same call, or in an assignment that feeds it.

use num_integer::Integer;
use rustc_hash::FxHashMap;
use sidepass_sdk::syntax::{NodeKind, ObservationKind, Span, Syntax};

use super::types::Types;
use crate::facts::{RecordId, Size};

/// How many nodes are looked at for one size.
const BUDGET: usize = 200;

/// Stands for a factor that is no parameter. No call has an argument there, so its size is unknown.
const OTHER_FACTOR: usize = u32::MAX as usize;

pub struct Sizes<'a> {
    syntax: &'a Syntax,
    /// Each `sizeof` of a struct or an array of them, sorted by place.
    measured: Vec<Measure>,
    /// What is assigned to each local, and where. `None` stands for an unknown value.
    assigned: FxHashMap<i128, Vec<Option<(usize, Span)>>>,
    parameters: FxHashMap<i128, usize>,
    /// The size of the struct behind each difference of two pointers.
    strides: FxHashMap<usize, u64>,
}

/// A `sizeof` of a struct, or of an array of them.
struct Measure {
    span: Span,
    record: RecordId,
    /// That of one struct.
    size: u64,
    /// What the `sizeof` gives, if that is a constant.
    bytes: Option<u64>,
    dimensions: usize,
    is_flexible: bool,
    /// The struct that its flexible array is made of.
    trailing: Option<RecordId>,
}

/// What is known of a number.
#[derive(Clone, Copy)]
struct Amount {
    divisor: i128,
    /// The number if all its unknown parts are zero.
    base: i128,
    is_constant: bool,
}

const ANY: Amount = Amount { divisor: 1, base: 0, is_constant: false };

/// The state of one evaluation.
#[derive(Default)]
struct Trail {
    spans: Vec<Span>,
    open_locals: Vec<i128>,
    steps: usize,
}

impl<'a> Sizes<'a> {
    pub fn new(syntax: &'a Syntax, types: &Types) -> Self {
        let sized = |ty| {
            let record = &types.defined.get(types.get(ty).ty.record.as_ref()?)?.record;
            (record.size > 0).then_some(record)
        };
        let sizeofs = syntax.observations.iter().filter(|seen| {
            seen.kind == ObservationKind::SizeOf && !types.get(seen.ty).ty.is_pointer()
        });
        let measures = sizeofs.filter_map(|seen| {
            let (record, known) = (sized(seen.ty)?, types.get(seen.ty));
            let array = record.flexible_array();
            Some(Measure {
                span: seen.span,
                record: record.id.clone(),
                size: record.size,
                bytes: known.size,
                dimensions: known.bounds.len(),
                is_flexible: array.is_some(),
                trailing: array.and_then(|array| array.ty.inline_record().cloned()),
            })
        });
        let mut measured: Vec<Measure> = measures.collect();
        measured.sort_by_key(|measure| (measure.span.file, measure.span.start));
        let mut sizes = Self {
            syntax,
            measured,
            assigned: FxHashMap::default(),
            parameters: FxHashMap::default(),
            strides: FxHashMap::default(),
        };
        for (index, node) in syntax.nodes.iter().enumerate() {
            sizes.note_assignment(index);
            if node.kind == NodeKind::Order && types.get(node.ty).size > Some(4) {
                sizes.strides.extend(
                    sized(syntax.nodes[node.operands[0]].ty).map(|record| (index, record.size)),
                );
            }
        }
        sizes
    }

    fn note_assignment(&mut self, index: usize) {
        let nodes = &self.syntax.nodes;
        let node = &nodes[index];
        if node.kind == NodeKind::Function && index + 1 == nodes.len() {
            let parameters = node.operands[2..node.operands.len() - 1].iter().enumerate();
            self.parameters =
                parameters.map(|(position, &local)| (nodes[local].value, position)).collect();
        }
        if let Some(local) = self.raised_from_zero(index) {
            self.assigned.entry(local).or_default().pop();
        }
        let Some(local) = node
            .operands
            .first()
            .map(|&first| &nodes[first])
            .filter(|first| first.kind == NodeKind::Local)
        else {
            return;
        };
        let value = node.operands[node.operands.len() - 1];
        let assignment = match node.kind {
            NodeKind::Assign => Some((value, node.span)),
            NodeKind::Define
                if node.operands.len() > 1 && nodes[value].kind != NodeKind::Attribute =>
            {
                // A constant has no place, so the rest of the line stands in for it.
                let mut span = node.span;
                span.end = if nodes[value].span.end > span.end {
                    nodes[value].span.end
                } else {
                    (span.end.0, u32::MAX)
                };
                Some((value, span))
            }
            NodeKind::AddressOf | NodeKind::Step | NodeKind::Element => None,
            _ => return,
        };
        self.assigned.entry(local.value).or_default().push(assignment);
    }

    /// The local in `if (n == 0) n = 1;`. Where no object was asked for, none can be cut short.
    fn raised_from_zero(&self, choice: usize) -> Option<i128> {
        let nodes = &self.syntax.nodes;
        let (NodeKind::Choose, &[condition, mut arm, ref rest @ ..]) =
            (nodes[choice].kind, &nodes[choice].operands[..])
        else {
            return None;
        };
        while nodes[arm].kind == NodeKind::Sequence {
            arm = *nodes[arm].operands.last()?;
        }
        let local = self.tested_for_zero(condition)?;
        let is_raised = nodes[arm].kind == NodeKind::Assign
            && self.local(nodes[arm].operands[0]) == Some(local)
            && self.is_number(nodes[arm].operands[1], 1);
        (is_raised && rest.iter().all(|&other| nodes[other].operands.is_empty())).then_some(local)
    }

    fn tested_for_zero(&self, condition: usize) -> Option<i128> {
        let node = &self.syntax.nodes[condition];
        let is_test = node.kind == NodeKind::Equality && self.is_number(node.operands[1], 0);
        self.local(*node.operands.first().filter(|_| is_test)?)
    }

    fn local(&self, index: usize) -> Option<i128> {
        let node = &self.syntax.nodes[index];
        match node.kind {
            NodeKind::Convert => self.local(node.operands[0]),
            kind => (kind == NodeKind::Local).then_some(node.value),
        }
    }

    fn is_number(&self, index: usize, number: i128) -> bool {
        let node = &self.syntax.nodes[index];
        node.kind == NodeKind::Integer && node.value == number
    }

    pub fn is_multiple(&self, number: usize, of: u64) -> bool {
        self.evaluate(number, &mut Trail::default()).divisor % i128::from(of) == 0
    }

    /// The size that a number is, in a call that covers `span`.
    pub fn of(&self, number: usize, span: Span) -> Size {
        let (amount, mut candidates, arrays) = self.survey(number, span);
        if candidates.is_empty() {
            // What looks like a count may be `sizeof a - sizeof *a`, which is less than the array.
            let exceeds = |array: &&Measure| {
                !amount.is_constant
                    || array.bytes.is_none_or(|bytes| i128::from(bytes) > amount.base)
            };
            candidates.extend(arrays.into_iter().filter(exceeds));
        }
        self.best(number, amount, &candidates)
    }

    /// The same for the size of an element, which the `sizeof` of a longer array cannot be.
    pub fn of_element(&self, number: usize, span: Span) -> Size {
        let (amount, mut candidates, _) = self.survey(number, span);
        candidates
            .retain(|measure| measure.bytes.is_none_or(|bytes| i128::from(bytes) <= amount.base));
        self.best(number, amount, &candidates)
    }

    /// A number, each `sizeof` that may be part of it, and apart from those the arrays that seem
    /// to be counted, as in `sizeof a / sizeof *a`.
    fn survey(&self, number: usize, span: Span) -> (Amount, Vec<&Measure>, Vec<&Measure>) {
        let mut trail = Trail { spans: vec![span], ..Trail::default() };
        let amount = self.evaluate(number, &mut trail);
        let (mut others, mut arrays) = (Vec::new(), Vec::new());
        for span in trail.spans {
            let mut measures = self.measured_in(span).iter().peekable();
            while let Some(measure) = measures.next() {
                let is_element = |next: &&Measure| {
                    next.record == measure.record && next.dimensions + 1 == measure.dimensions
                };
                match measures.next_if(is_element) {
                    Some(_) => arrays.push(measure),
                    None => others.push(measure),
                }
            }
        }
        (amount, others, arrays)
    }

    fn best(&self, number: usize, amount: Amount, candidates: &[&Measure]) -> Size {
        // `sizeof *head + n * sizeof *head->items` may happen to be a multiple of either.
        let trailing: Vec<&RecordId> =
            candidates.iter().filter_map(|measure| measure.trailing.as_ref()).collect();
        let candidates = candidates.iter().filter(|measure| !trailing.contains(&&measure.record));
        let ranked = candidates.filter_map(|measure| {
            let (id, size) = (measure.record.clone(), i128::from(measure.size));
            let is_whole = amount.divisor != 0 && amount.divisor % size == 0;
            Some(match () {
                _ if amount.is_constant && amount.base == size => (0, Size::One(id)),
                // Whether its extra bytes are a multiple of its size depends on its layout.
                _ if measure.is_flexible && (is_whole || amount.base >= size) => {
                    (2, Size::Over(id))
                }
                _ if is_whole => (if amount.divisor == size { 1 } else { 3 }, Size::Many(id)),
                _ if amount.base >= size => {
                    (if amount.base == size { 2 } else { 4 }, Size::Over(id))
                }
                _ => return None,
            })
        });
        let best = ranked.min_by_key(|(rank, _)| *rank).map(|(_, size)| size);
        best.or_else(|| self.passed(number).map(Size::Passed)).unwrap_or(Size::Unknown)
    }

    fn measured_in(&self, span: Span) -> &[Measure] {
        let first = self.measured.partition_point(|Measure { span: at, .. }| {
            (at.file, at.start) < (span.file, span.start)
        });
        let count = self.measured[first..].partition_point(|Measure { span: at, .. }| {
            (at.file, at.start) <= (span.file, span.end)
        });
        &self.measured[first..first + count]
    }

    /// The parameters that a number is the product of.
    fn passed(&self, number: usize) -> Option<Vec<usize>> {
        let node = &self.syntax.nodes[number];
        match node.kind {
            NodeKind::Local if self.assigned.get(&node.value).is_none_or(Vec::is_empty) => {
                Some(vec![*self.parameters.get(&node.value)?])
            }
            NodeKind::Convert => self.passed(node.operands[0]),
            // `n ? n : 1`
            NodeKind::Choose if node.operands.len() == 3 && self.is_number(node.operands[2], 1) => {
                let is_same =
                    self.tested_for_zero(node.operands[0])? == self.local(node.operands[1])?;
                self.passed(node.operands[1]).filter(|_| is_same)
            }
            NodeKind::Multiply => {
                let is_variable = |position: usize| {
                    self.syntax.nodes[node.operands[position]].kind != NodeKind::Integer
                };
                match [0, 1].map(|position| self.passed(node.operands[position])) {
                    [Some(left), Some(right)] => Some([left, right].concat()),
                    // `*capacity * size`
                    [Some(some), None] | [None, Some(some)] if is_variable(0) && is_variable(1) => {
                        Some([some, vec![OTHER_FACTOR]].concat())
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn evaluate(&self, number: usize, trail: &mut Trail) -> Amount {
        let node = &self.syntax.nodes[number];
        trail.steps += 1;
        if trail.steps > BUDGET {
            return ANY;
        }
        let mut operand = |position: usize| self.evaluate(node.operands[position], trail);
        let amount = match node.kind {
            NodeKind::Integer => {
                Amount { divisor: node.value.abs(), base: node.value, is_constant: true }
            }
            _ if node.kind != NodeKind::Local && node.operands.is_empty() => ANY,
            NodeKind::Convert | NodeKind::Negate | NodeKind::Sequence | NodeKind::Assign => {
                let inner = operand(node.operands.len() - 1);
                if node.kind == NodeKind::Negate {
                    Amount { base: -inner.base, ..inner }
                } else {
                    inner
                }
            }
            NodeKind::Add | NodeKind::Subtract | NodeKind::Multiply => {
                let (left, right) = (operand(0), operand(1));
                let is_constant = left.is_constant && right.is_constant;
                match node.kind {
                    NodeKind::Multiply => Amount {
                        divisor: left.divisor * right.divisor,
                        base: left.base * right.base,
                        is_constant,
                    },
                    NodeKind::Add => Amount {
                        divisor: left.divisor.gcd(&right.divisor),
                        base: left.base + right.base,
                        is_constant,
                    },
                    _ => Amount { divisor: left.divisor.gcd(&right.divisor), ..ANY },
                }
            }
            NodeKind::Choose if node.operands.len() == 3 => either(operand(1), operand(2)),
            NodeKind::Order => {
                Amount { divisor: self.strides.get(&number).map_or(1, |&size| size.into()), ..ANY }
            }
            NodeKind::Local => self.evaluate_local(node.value, trail),
            _ => ANY,
        };
        if amount.divisor.max(amount.base.abs()) > i128::from(i64::MAX) { ANY } else { amount }
    }

    fn evaluate_local(&self, local: i128, trail: &mut Trail) -> Amount {
        if trail.open_locals.contains(&local) {
            // In `bytes *= 2`, the old value has whatever divisor the other assignments give it.
            return Amount { divisor: 0, ..ANY };
        }
        let Some(assignments) =
            self.assigned.get(&local).filter(|_| !self.parameters.contains_key(&local))
        else {
            return ANY;
        };
        trail.open_locals.push(local);
        let amounts = assignments.iter().map(|assignment| match *assignment {
            Some((value, span)) => {
                trail.spans.push(span);
                self.evaluate(value, trail)
            }
            None => ANY,
        });
        let amount = amounts.reduce(either).unwrap_or(ANY);
        trail.open_locals.pop();
        amount
    }
}

fn either(first: Amount, second: Amount) -> Amount {
    let is_constant = first.is_constant && second.is_constant && first.base == second.base;
    Amount {
        divisor: first.divisor.gcd(&second.divisor),
        base: first.base.min(second.base),
        is_constant,
    }
}
