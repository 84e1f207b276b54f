//! What the enclosing loops and guards guarantee in a block, and what follows from that.
//!
//! An else region, a stepped loop with several lower bounds and an `affine.min` each give a
//! choice of cases. The solver takes none, so a choice is split when a sample point misses it.
//! A division is slow to solve, so it too waits until a point misses it.

use rustc_hash::FxHashSet;
use sidepass_sdk::ir::Traits;
use sidepass_sdk::ir::affine::{
    AffineExpr, AffineIf, AffineLoop, AffineMapOp, BinaryOp, Constraint, ExprKind, IntegerSet,
    MapOpKind, Solver, Unknown, Var,
};
use sidepass_sdk::prelude::*;

use super::budget::Budget;
use super::rewrite::name;
use super::sum::Sum;
use super::symbolic::{self, Axis, is_too_large, literal, position, value_of, values, variable};

/// How many of the enclosing blocks, from the inside, give facts.
pub const MAX_LEVELS: usize = 32;
/// How many constraints those blocks may give.
const MAX_CONSTRAINTS: usize = 64;
/// How many different divisions those may hold. The solver's time grows steeply with them.
const MAX_DIVISIONS: usize = 6;
/// How many `affine.min` and `affine.max` ops give facts to one question.
const MAX_EXTREMA: usize = 16;
/// How many cases one question may be split into.
const MAX_CASES: usize = 256;
/// The solver's steps for one question, over all its cases.
const MAX_WORK: u64 = 200_000;

/// Setting up one case takes as long as this many steps, for each of its constraints.
const STEPS_PER_CONSTRAINT: u64 = 100;

/// Cases of which at least one holds. In each, all constraints hold.
type Choice = Vec<Vec<Constraint>>;

#[derive(Clone)]
pub struct Facts<'m> {
    module: &'m Module,
    budget: &'m Budget,
    choices: Vec<Choice>,
}

/// `lhs >= rhs`.
pub fn at_least(lhs: &AffineExpr, rhs: &AffineExpr) -> Constraint {
    Constraint::non_negative(lhs.clone() - rhs.clone())
}

/// The ways in which a constraint can fail.
fn failures(constraint: &Constraint) -> impl Iterator<Item = Constraint> + use<> {
    let (below, above) = (-constraint.expr.clone() - 1, constraint.expr.clone() - 1);
    [Some(below), constraint.is_equality.then_some(above)]
        .into_iter()
        .flatten()
        .map(Constraint::non_negative)
}

/// Stands for 2^62, since no expression can hold the number 2^63.
fn quarter_range() -> AffineExpr {
    AffineExpr::symbol(0)
}

/// That an expression is not below the 64-bit range, and that it is not above.
fn within_64_bits(expr: &AffineExpr) -> [Constraint; 2] {
    [expr.clone(), -expr.clone() - 1].map(|side| at_least(&side, &(quarter_range() * -2)))
}

/// A limit on one quotient as a limit on its dividend, which spares the solver a variable.
fn without_quotient(constraint: &Constraint) -> Option<Constraint> {
    let Sum { terms, constant } = Sum::of(&constraint.expr).filter(|_| !constraint.is_equality)?;
    let [(term, sign @ (1 | -1))] = terms.as_slice() else { return None };
    let ExprKind::Binary(BinaryOp::FloorDiv, dividend, divisor) = term.kind() else { return None };
    let slack = if *sign < 0 { divisor.clone() - 1 } else { 0.into() };
    let expr = dividend.clone() * *sign + divisor.clone() * constant + slack;
    expr.is_affine().then(|| Constraint::non_negative(expr))
}

fn divisions_in(choice: &Choice) -> impl Iterator<Item = &AffineExpr> {
    let parts = choice.iter().flatten().flat_map(|each| symbolic::subexpressions(&each.expr));
    parts.filter(|part| {
        matches!(
            part.kind(),
            ExprKind::Binary(BinaryOp::FloorDiv | BinaryOp::CeilDiv | BinaryOp::Mod, ..)
        )
    })
}

impl<'m> Facts<'m> {
    /// What holds whenever an op runs.
    pub fn at(module: &'m Module, op: Op, budget: &'m Budget) -> Self {
        let mut facts = Self { module, budget, choices: Vec::new() };
        let mut inner = op;
        for _ in 0..MAX_LEVELS {
            match (module.parent_op(inner), module.block_of(inner)) {
                (Some(owner), Some(block)) if !module.has_traits(owner, Traits::ISOLATED) => {
                    facts.enter(owner, block);
                    inner = owner;
                }
                _ => break,
            }
        }
        facts.keep_innermost();
        facts
    }

    /// Drops the facts that are past the limits, which only makes fewer things follow.
    fn keep_innermost(&mut self) {
        let (mut constraints, mut divisions) = (0, FxHashSet::default());
        self.choices.retain(|choice| {
            let new = divisions_in(choice).filter(|&division| !divisions.contains(division));
            let new: FxHashSet<_> = new.cloned().collect();
            let total = constraints + choice.iter().flatten().count();
            let has_room = total <= MAX_CONSTRAINTS && divisions.len() + new.len() <= MAX_DIVISIONS;
            if has_room {
                constraints = total;
                divisions.extend(new);
            }
            has_room
        });
    }

    /// These facts, and those that hold in the body of a loop that stands here.
    pub fn inside(mut self, inner: AffineLoop) -> Self {
        self.enter(inner.op(), inner.body(self.module));
        self
    }

    /// Whether the constraints never hold together.
    pub fn refutes(&self, goal: &[Constraint]) -> Result<bool, Unknown> {
        Search::is_contradiction(self.with(goal)?.choices, self.budget)
    }

    /// Whether each of `exprs` is proved to fit 64 bits wherever `given` holds.
    pub fn fit(&self, given: &[Constraint], exprs: &[AffineExpr]) -> bool {
        let mut overflows = exprs.iter().flat_map(within_64_bits).flat_map(|end| failures(&end));
        overflows.all(|overflow| {
            let Ok(mut all) = self.with(&[given, &[overflow]].concat()) else { return false };
            all.assume_64_bit_values();
            Search::is_contradiction(all.choices, self.budget) == Ok(true)
        })
    }

    fn with(&self, goal: &[Constraint]) -> Result<Self, Unknown> {
        if !goal.iter().all(|constraint| constraint.expr.is_affine()) {
            return Err(Unknown::NotAffine);
        }
        // The goal is the likeliest to be missed, so it is tried first.
        let mut all = Self { choices: Vec::new(), ..*self };
        all.assume(goal.iter().cloned());
        all.choices.extend_from_slice(&self.choices);
        all.define_extrema();
        Ok(all)
    }

    fn assume_64_bit_values(&mut self) {
        let mut seen = FxHashSet::default();
        let mentioned = self.choices.iter().flatten().flatten().flat_map(|c| values(&c.expr));
        for value in mentioned.filter(|&value| seen.insert(value)).collect::<Vec<_>>() {
            let each = variable(value);
            self.assume(match symbolic::known_range(self.module, value) {
                Some((low, high)) => [at_least(&each, &low.into()), at_least(&high.into(), &each)],
                None => within_64_bits(&each),
            });
        }
        self.assume([Constraint::zero(quarter_range() - (1 << 62))]);
    }

    /// Whether `goal` holds wherever `given` does.
    pub fn implies(&self, given: &[Constraint], goal: &Constraint) -> Result<bool, Unknown> {
        for failure in failures(goal) {
            if !self.refutes(&[given, &[failure]].concat())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Leaving out a fact that is not affine only makes fewer things follow.
    fn choose(&mut self, mut choice: Choice) {
        for constraint in choice.iter_mut().flatten() {
            if let Some(simpler) = without_quotient(constraint) {
                *constraint = simpler;
            }
        }
        if choice.iter().flatten().all(|constraint| constraint.expr.is_affine()) {
            self.choices.push(choice);
        }
    }

    fn assume(&mut self, constraints: impl IntoIterator<Item = Constraint>) {
        constraints.into_iter().for_each(|constraint| self.choose(vec![vec![constraint]]));
    }

    fn enter(&mut self, owner: Op, block: Block) {
        let module = self.module;
        if is_too_large(module, owner) {
            return;
        }
        let is_first_region = module.region_of(block) == module.regions(owner).first().copied();
        if let Some(guard) = AffineIf::from_op(module, owner) {
            let constraints = symbolic::read_guard(module, guard);
            if is_first_region {
                self.assume(constraints);
            } else {
                self.choose(constraints.iter().flat_map(failures).map(|f| vec![f]).collect());
            }
        } else if let Some(outer) = AffineLoop::from_op(module, owner) {
            Axis::all_of(module, outer).iter().for_each(|axis| self.assume_range(axis));
        } else if let ("scf.if", &[condition]) = (name(module, owner), module.operands(owner))
            && literal(module, condition).is_some_and(|value| (value != 0) != is_first_region)
        {
            self.choose(Vec::new());
        }
    }

    fn assume_range(&mut self, axis: &Axis) {
        let index = variable(axis.index);
        self.assume(axis.lower.iter().map(|lower| at_least(&index, lower)));
        self.assume(axis.upper.iter().map(|upper| at_least(upper, &(index.clone() + 1))));
        if axis.step > 1 {
            let starting_at = |start: &AffineExpr| {
                let stride = Constraint::zero((index.clone() - start.clone()) % axis.step);
                axis.lower.iter().map(|other| at_least(start, other)).chain([stride]).collect()
            };
            self.choose(axis.lower.iter().map(starting_at).collect());
        }
    }

    /// Adds the meaning of each `affine.min` and `affine.max` that the facts mention.
    fn define_extrema(&mut self) {
        let (mut defined, mut next) = (FxHashSet::default(), 0);
        while let Some(choice) = self.choices.get(next) {
            next += 1;
            let mentioned = choice.iter().flatten().flat_map(|each| values(&each.expr));
            let extrema: Vec<_> = mentioned.filter_map(|value| self.extremum(value)).collect();
            for (value, op, sign) in extrema {
                if defined.len() < MAX_EXTREMA && defined.insert(value) {
                    let results = symbolic::read_map(self.module, &op.map(self.module));
                    let gaps = results.into_iter().map(|result| (result - variable(value)) * sign);
                    self.assume(gaps.clone().map(Constraint::non_negative));
                    self.choose(gaps.map(|gap| vec![Constraint::zero(gap)]).collect());
                }
            }
        }
    }

    /// The value, its op, and the sign of each result less the value.
    fn extremum(&self, value: Value) -> Option<(Value, AffineMapOp, i64)> {
        let op = AffineMapOp::from_op(self.module, self.module.defining_op(value)?)?;
        match op.kind() {
            _ if is_too_large(self.module, op.op()) => None,
            MapOpKind::Min => Some((value, op, 1)),
            MapOpKind::Max => Some((value, op, -1)),
            _ => None,
        }
    }
}

/// A search for a point that meets every choice, over densely numbered dims.
struct Search {
    dims: usize,
    cases_left: usize,
    steps_left: u64,
}

impl Search {
    fn is_contradiction(mut choices: Vec<Choice>, budget: &Budget) -> Result<bool, Unknown> {
        let mut numbered = Vec::new();
        let mut renumber = |var| match var {
            Var::Dim(_) => AffineExpr::dim(position(&mut numbered, value_of(var))),
            Var::Symbol(_) => quarter_range(),
        };
        for constraint in choices.iter_mut().flatten().flatten() {
            constraint.expr = constraint.expr.substitute(&mut renumber);
        }
        let is_plain = |choice: &Choice| choice.len() == 1 && divisions_in(choice).next().is_none();
        let (certain, open): (Vec<_>, Vec<_>) = choices.into_iter().partition(is_plain);
        let certain: Vec<_> = certain.into_iter().flatten().flatten().collect();
        let mut search =
            Search { dims: numbered.len(), cases_left: MAX_CASES, steps_left: MAX_WORK };
        let answer = search.is_empty(&certain, &open);
        let constraints = (MAX_CASES - search.cases_left) * (certain.len() + open.len());
        budget.spend(MAX_WORK - search.steps_left + constraints as u64 * STEPS_PER_CONSTRAINT);
        answer
    }

    fn is_empty(&mut self, certain: &[Constraint], open: &[Choice]) -> Result<bool, Unknown> {
        self.cases_left = self.cases_left.checked_sub(1).ok_or(Unknown::WorkLimit)?;
        let set = IntegerSet::new(self.dims, 1, certain.iter().cloned());
        let Some(point) = Solver::sample_within(&set, &mut self.steps_left)? else {
            return Ok(true);
        };
        let holds = |constraint: &Constraint| {
            constraint.holds_at(&point.dims, &point.symbols) == Some(true)
        };
        let is_met = |choice: &Choice| choice.iter().any(|case| case.iter().all(holds));
        let Some(missed) = open.iter().position(|choice| !is_met(choice)) else {
            return Ok(false);
        };
        let mut others = open.to_vec();
        for case in others.remove(missed) {
            if !self.is_empty(&[certain, &case].concat(), &others)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
