//! The ways round a loop, each as what it requires, reads and writes.
//!
//! A way that calls a function, or does anything else that is not understood, is left out. So are
//! those past a budget. Whatever is concluded from the rest is conditional on their being taken.
//!
//! A load sees an earlier store to the same term, and no other. `overlap` makes that true.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::analysis::{Edge, Loop};
use sidepass_ir::host::{Detail, Flags, Opcode, Predicate};
use sidepass_ir::{Block, Effects, Op, Type, Value};

use super::fold::is_called;
use super::streams::address_of;
use super::tables::Tables;
use super::term::all_ones;
use super::{Expr, Term};
use crate::host::Compare;
use crate::{Decline, Function, Size};

const MOST_PATHS: usize = 128;
const MOST_OPS_VISITED: usize = 4000;
const MOST_BLOCKS_ON_PATH: usize = 100;
const LARGEST_TERM: usize = 200;

const TOO_LARGE: Decline = Decline("the loop's body is too large");
const INNER_LOOP: Decline = Decline("the loop has a loop inside it");
const SIDE_EFFECTS: Decline =
    Decline("the loop has side effects: it calls a function or may throw");

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Write {
    pub address: Term,
    pub value: Term,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// The iteration stays on the path only if this holds, by this edge if a branch decides it.
    Require(Term, Option<Edge>),
    /// A load, or another op that must not run early.
    Read(Term),
    Write(Write),
}

#[derive(Clone)]
pub(super) struct Path {
    /// In the order in which they happen.
    pub steps: Vec<Step>,
    /// What the header takes for the next iteration.
    pub next: Vec<Term>,
    pub edges: Vec<Edge>,
}

impl Step {
    fn terms(&self) -> impl Iterator<Item = &Term> {
        let (first, second) = match self {
            Step::Require(term, _) | Step::Read(term) => (term, None),
            Step::Write(write) => (&write.address, Some(&write.value)),
        };
        [first].into_iter().chain(second)
    }
}

impl Path {
    pub fn conditions(&self) -> impl Iterator<Item = &Term> {
        self.steps.iter().filter_map(|step| match step {
            Step::Require(condition, _) => Some(condition),
            _ => None,
        })
    }

    /// The last write to each place.
    pub fn writes(&self) -> Vec<Write> {
        let mut writes: Vec<Write> = Vec::new();
        for step in &self.steps {
            if let Step::Write(write) = step {
                writes.retain(|it| {
                    (&it.address, it.value.ty()) != (&write.address, write.value.ty())
                });
                writes.push(write.clone());
            }
        }
        writes
    }

    /// Every term that the outcome of the iteration depends on.
    pub fn used(&self) -> impl Iterator<Item = &Term> {
        let steps = self.steps.iter().filter(|step| !matches!(step, Step::Read(_)));
        steps.flat_map(Step::terms).chain(&self.next).flat_map(Term::subterms)
    }

    /// Replaces one term by another wherever a condition holds, and requires that condition
    /// before the first step that relies on it. `None` if the path can then not be taken.
    pub fn assuming(&self, condition: &Term, old: &Term, new: &Term) -> Option<Path> {
        let change = |term: &Term| term.replace(&mut |part| (part == old).then(|| new.clone()));
        let mut path = Path {
            steps: Vec::new(),
            next: self.next.iter().map(change).collect(),
            edges: self.edges.clone(),
        };
        let mut pending = Some(condition);
        for step in &self.steps {
            if step.terms().flat_map(Term::subterms).any(|term| term == old) {
                pending.take().map_or(Some(()), |it| path.require(it, None))?;
            }
            match step {
                Step::Require(condition, edge) => path.require(&change(condition), *edge)?,
                Step::Read(read) if read == old => {}
                Step::Read(read) => path.steps.push(Step::Read(change(read))),
                Step::Write(Write { address, value }) => {
                    path.steps.push(Step::Write(Write {
                        address: change(address),
                        value: change(value),
                    }));
                }
            }
        }
        pending.map_or(Some(()), |it| path.require(it, None))?;
        Some(path)
    }

    /// Adds a condition, part by part. `None` if it contradicts the path.
    pub fn require(&mut self, condition: &Term, edge: Option<Edge>) -> Option<()> {
        for part in condition.chain(Opcode::And) {
            let opposite = part.negated();
            if part.constant() == Some(0) || self.conditions().any(|known| *known == opposite) {
                return None;
            }
            if part.constant().is_none() && !self.conditions().any(|known| *known == part) {
                self.steps.push(Step::Require(part, edge));
            }
        }
        Some(())
    }

    /// `i += 1 + (c >= 0xc0) + (c >= 0xe0)` was written to have no common path. One such flag may
    /// be what the compiler has made of `if (c == '\\') i++`.
    fn computes_stride(&self, args: &[Value]) -> bool {
        let is_flag =
            |term: &&Term| matches!(term.expr(), Expr::Cast(_, flag) if flag.ty() == Type::I1);
        let is_cursor = |arg: Value| {
            let reads = self.steps.iter().filter(|step| matches!(step, Step::Read(_)));
            reads
                .flat_map(Step::terms)
                .flat_map(Term::subterms)
                .any(|it| *it.expr() == Expr::Value(arg))
        };
        args.iter()
            .zip(&self.next)
            .any(|(&arg, next)| next.subterms().filter(is_flag).count() > 1 && is_cursor(arg))
    }

    /// A condition that chooses a value, where the source had a branch or might have had one.
    fn choice(&self) -> Option<Term> {
        let written: Vec<Term> = self.writes().into_iter().map(|write| write.value).collect();
        let state = || self.next.iter().chain(&written);
        let flags = state().filter(|term| term.ty() == Type::I1 && term.parts().next().is_some());
        let counted = state().flat_map(Term::subterms).filter_map(|term| match term.expr() {
            Expr::Cast(_, flag) if flag.ty() == Type::I1 => Some(flag),
            _ => None,
        });
        let selected = self.used().filter_map(|term| match term.expr() {
            Expr::Select(condition, ..) => Some(condition),
            _ => None,
        });
        let reads = |term: &Term| matches!(term.expr(), Expr::Load(_) | Expr::Compare(..));
        selected.chain(counted).chain(flags).find(|it| it.subterms().any(reads)).cloned()
    }
}

/// The paths, and what stopped the first of the other ways.
pub(super) fn find(
    func: &Function,
    inside: &Loop,
    tables: &mut Tables,
) -> (Vec<Path>, Option<Decline>) {
    let (blocks_left, obstacle) = ways_back(func, inside);
    if !blocks_left.contains_key(&inside.header()) {
        return (Vec::new(), obstacle);
    }
    let path = Path { steps: Vec::new(), next: Vec::new(), edges: Vec::new() };
    let terms =
        func.block_args(inside.header()).iter().map(|&arg| (arg, Term::value(func, arg))).collect();
    let mut walk = Walk {
        func,
        inside,
        tables,
        blocks_left,
        terms,
        path,
        found: Vec::new(),
        ops_left: MOST_OPS_VISITED,
        obstacle: None,
    };
    walk.visit(inside.header());
    (walk.found, obstacle.or(walk.obstacle))
}

/// For each block from which a way of understood blocks leads to the header, how short it can be.
fn ways_back(func: &Function, inside: &Loop) -> (FxHashMap<Block, usize>, Option<Decline>) {
    let (mut lengths, mut obstacle, mut seen) = (FxHashMap::default(), None, FxHashSet::default());
    let mut pending = VecDeque::from([(inside.header(), 0)]);
    while let Some((block, length)) = pending.pop_front() {
        for Edge { from, .. } in func.incoming(block) {
            if !inside.contains(from) || !seen.insert(from) {
                continue;
            }
            match func.ops(from).try_for_each(|op| check_understood(func, op)) {
                Ok(()) => {
                    lengths.insert(from, length + 1);
                    pending.push_back((from, length + 1));
                }
                Err(reason) => _ = obstacle.get_or_insert(reason),
            }
        }
    }
    (lengths, obstacle)
}

struct Walk<'a, 't, 'c> {
    func: &'a Function<'a>,
    inside: &'a Loop,
    tables: &'a mut Tables<'t, 'c>,
    blocks_left: FxHashMap<Block, usize>,
    /// Each path defines a value before it uses it, so those of other paths may linger here.
    terms: FxHashMap<Value, Term>,
    path: Path,
    found: Vec<Path>,
    ops_left: usize,
    obstacle: Option<Decline>,
}

impl Walk<'_, '_, '_> {
    fn visit(&mut self, block: Block) {
        if let Err(obstacle) = self.run_block(block) {
            self.obstacle.get_or_insert(obstacle);
        }
    }

    fn run_block(&mut self, block: Block) -> Result<(), Decline> {
        let func = self.func;
        for op in func.ops(block) {
            self.ops_left = self.ops_left.checked_sub(1).ok_or(TOO_LARGE)?;
            if !func.opcode(op).is_terminator() {
                self.run_op(op)?;
            }
        }
        // The short ways come first, as the budget may not last.
        let mut edges = func.outgoing(block);
        edges.retain(|edge| self.blocks_left.contains_key(&edge.to));
        edges.sort_by_key(|edge| {
            if edge.to == self.inside.header() { 0 } else { self.blocks_left[&edge.to] }
        });
        for edge in edges {
            let is_repeated = self.path.edges.iter().any(|earlier| earlier.to == edge.to);
            if is_repeated || self.path.edges.len() == MOST_BLOCKS_ON_PATH {
                self.obstacle.get_or_insert(if is_repeated { INNER_LOOP } else { TOO_LARGE });
                continue;
            }
            let (condition, length) = (self.condition_of(edge)?, self.path.steps.len());
            let passed = self.terms_of(func.edge_args(edge))?;
            self.path.edges.push(edge);
            if self.path.require(&condition, Some(edge)).is_some() {
                if edge.to == self.inside.header() {
                    self.finish(Path { next: passed, ..self.path.clone() });
                } else {
                    self.terms.extend(func.block_args(edge.to).iter().copied().zip(passed));
                    self.visit(edge.to);
                }
            }
            self.path.edges.pop();
            self.path.steps.truncate(length);
        }
        Ok(())
    }

    fn finish(&mut self, path: Path) {
        if self.found.len() == MOST_PATHS || self.ops_left < path.steps.len() {
            (self.ops_left, self.obstacle) = (0, Some(TOO_LARGE));
            return;
        }
        if path.computes_stride(self.func.block_args(self.inside.header())) {
            self.obstacle.get_or_insert(Decline("the loop computes its stride from its elements"));
            return;
        }
        let Some(choice) = path.choice() else { return self.found.push(path) };
        self.ops_left -= path.steps.len().max(1).min(self.ops_left);
        for (condition, truth) in [(choice.clone(), 1), (choice.negated(), 0)] {
            if let Some(path) = path.assuming(&condition, &choice, &choice.number(truth)) {
                self.finish(path);
            }
        }
    }

    /// A switch's edges that lead to one place in one way count as the first of them.
    fn condition_of(&mut self, edge: Edge) -> Result<Term, Decline> {
        let func = self.func;
        let branch = func.terminator(edge.from).expect("an edge leaves it");
        if func.opcode(branch) == Opcode::Br {
            return Ok(Term::int(Type::I1, 1));
        }
        let tested = self.term_of(func.operands(branch)[0])?;
        if func.opcode(branch) == Opcode::CondBr {
            return Ok(if edge.index == 0 { tested } else { tested.negated() });
        }
        let (Detail::Cases(cases), 1..) = (func.detail(branch), tested.bits()) else {
            return Err(SIDE_EFFECTS);
        };
        let is_alike =
            |other: Edge| other.to == edge.to && func.edge_args(other) == func.edge_args(edge);
        let alike: Vec<bool> = func.outgoing(edge.from).into_iter().map(is_alike).collect();
        if alike[..edge.index].contains(&true) {
            return Ok(Term::int(Type::I1, 0));
        }
        let (is_default, ones) = (alike[0], all_ones(tested.bits()));
        let listed =
            cases.iter().filter(|case| alike[case.successor] != is_default).flat_map(|case| {
                let (low, high) = (case.low as u128 & ones, case.high as u128 & ones);
                if low <= high { vec![low..=high] } else { vec![low..=ones, 0..=high] }
            });
        let is_listed = tested.within(listed);
        Ok(if is_default { is_listed.negated() } else { is_listed })
    }

    fn terms_of(&mut self, values: &[Value]) -> Result<Vec<Term>, Decline> {
        values.iter().map(|&value| self.term_of(value)).collect()
    }

    fn term_of(&mut self, value: Value) -> Result<Term, Decline> {
        let func = self.func;
        if let Some(term) = self.terms.get(&value) {
            return Ok(term.clone());
        }
        // A field's address may have been hoisted, and is still known to be next to the others.
        let term = match func.defining_op(value).map(|op| (func.opcode(op), func.operands(op))) {
            Some((Opcode::Offset, &[base, bytes]))
                if func.constant(bytes).is_some() && func.is_usable(base) =>
            {
                Term::value(func, base).binary(Opcode::Offset, &Term::value(func, bytes))
            }
            _ if !func.is_usable(value) => return Err(SIDE_EFFECTS),
            _ => Term::value(func, value),
        };
        self.terms.insert(value, term.clone());
        Ok(term)
    }

    fn run_op(&mut self, op: Op) -> Result<(), Decline> {
        let (func, opcode) = (self.func, self.func.opcode(op));
        let operands = self.terms_of(func.operands(op))?;
        if let (Opcode::Store, [address, value]) = (opcode, &operands[..]) {
            self.path
                .steps
                .push(Step::Write(Write { address: address.clone(), value: value.clone() }));
            return Ok(());
        }
        let term = if loads_bool(func, op) {
            let byte = self.load(Term::new(Expr::Load(operands[0].clone()), Type::I8, 8));
            byte.compare(Predicate::Ne, &byte.number(0))
        } else if let Some(is_found) = self.finds_byte(op, &operands) {
            is_found
        } else {
            let term = Term::of_op(func, op, operands).ok_or(SIDE_EFFECTS)?;
            if matches!(term.expr(), Expr::Other(other, _) if *other == op) {
                self.read(&term);
            }
            if opcode == Opcode::Load { self.load(term) } else { term }
        };
        if term.size() > LARGEST_TERM {
            return Err(TOO_LARGE);
        }
        self.terms.extend(func.result(op).map(|result| (result, term)));
        Ok(())
    }

    /// For a compare of `strchr` or `memchr` with null.
    fn finds_byte(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        let predicate = self.func.cast::<Compare>(op)?.predicate(self.func);
        let is_found = self.tables.finds_byte(self.func, &operands[0])?;
        match (predicate, operands[1].constant()?) {
            (Predicate::Ne, 0) => Some(is_found),
            (Predicate::Eq, 0) => Some(is_found.negated()),
            _ => None,
        }
    }

    /// What the path has stored there, or else the load.
    fn load(&mut self, load: Term) -> Term {
        let is_same =
            |write: &Write| write.address == *address_of(&load) && write.value.ty() == load.ty();
        if let Some(write) = self.path.writes().into_iter().find(is_same) {
            return write.value;
        }
        self.read(&load);
        load
    }

    fn read(&mut self, term: &Term) {
        let step = Step::Read(term.clone());
        let mut since_write =
            self.path.steps.iter().rev().take_while(|it| !matches!(it, Step::Write(_)));
        if !since_write.any(|earlier| *earlier == step) {
            self.path.steps.push(step);
        }
    }
}

/// GCC shows the load of a `bool` as opaque. In an array or behind a pointer it is no bit-field.
fn loads_bool(func: &Function, op: Op) -> bool {
    func.opcode(op) == Opcode::Opaque
        && (is_called(func, op, "array_ref") || is_called(func, op, "mem_ref"))
        && func.result(op).is_some_and(|result| func.type_of(result) == Type::I1)
        && matches!(func.accesses(op)[..], [only] if only.size == Size::Bytes(1) && func.operands(op) == [only.address])
}

fn check_understood(func: &Function, op: Op) -> Result<(), Decline> {
    let allowed = match func.opcode(op) {
        Opcode::Store => Effects::WRITES | Effects::MAY_TRAP,
        _ => Effects::READS | Effects::MAY_TRAP,
    };
    if func.flags(op).contains(Flags::ATOMIC) {
        Err(Decline("the loop has an atomic access"))
    } else if func.flags(op).contains(Flags::VOLATILE) {
        Err(Decline("the loop has a volatile access"))
    } else if func.opcode(op) != Opcode::Call && !allowed.contains(func.effects(op)) {
        Err(Decline(
            "the loop has side effects: it stores a struct, a bit-field or a bool, or the like",
        ))
    } else if !allowed.contains(func.effects(op)) || !func.is_copyable(op) {
        Err(SIDE_EFFECTS)
    } else {
        Ok(())
    }
}
