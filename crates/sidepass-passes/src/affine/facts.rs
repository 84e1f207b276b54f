//! What the enclosing loops and guards guarantee in a block, and what follows from that.
//!
//! An else region, a stepped loop with several lower bounds and an `affine.min` each give a
//! choice of cases. The solver takes none, so a choice is split when a sample point misses it.

use rustc_hash::FxHashSet;
use sidepass_sdk::ir::Traits;
use sidepass_sdk::ir::affine::{
    AffineExpr, AffineIf, AffineLoop, AffineMapOp, Constraint, IntegerSet, MapOpKind, Solver,
    Unknown,
};
use sidepass_sdk::prelude::*;

use super::rewrite::name;
use super::symbolic::{self, Axis, literal, position, value_of, values, variable};

/// How many of the enclosing blocks, from the inside, give facts.
pub const MAX_LEVELS: usize = 32;
/// How many `affine.min` and `affine.max` ops give facts to one question.
const MAX_EXTREMA: usize = 16;
/// How many cases one question may be split into.
const MAX_CASES: usize = 256;

/// Cases of which at least one holds. In each, all constraints hold.
type Choice = Vec<Vec<Constraint>>;

#[derive(Clone)]
pub struct Facts<'m> {
    module: &'m Module,
    choices: Vec<Choice>,
}

/// `lhs >= rhs`.
pub fn at_least(lhs: &AffineExpr, rhs: &AffineExpr) -> Constraint {
    Constraint::non_negative(lhs.clone() - rhs.clone())
}

/// The ways in which a constraint can fail.
fn failures(constraint: &Constraint) -> impl Iterator<Item = Constraint> {
    let (below, above) = (-constraint.expr.clone() - 1, constraint.expr.clone() - 1);
    [Some(below), constraint.is_equality.then_some(above)]
        .into_iter()
        .flatten()
        .map(Constraint::non_negative)
}

impl<'m> Facts<'m> {
    /// What holds whenever an op runs.
    pub fn at(module: &'m Module, op: Op) -> Self {
        let mut facts = Self { module, choices: Vec::new() };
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
        facts
    }

    /// These facts, and those that hold in the body of a loop that stands here.
    pub fn inside(mut self, inner: AffineLoop) -> Self {
        self.enter(inner.op(), inner.body(self.module));
        self
    }

    /// Whether the constraints never hold together.
    pub fn refutes(&self, goal: &[Constraint]) -> Result<bool, Unknown> {
        if !goal.iter().all(|constraint| constraint.expr.is_affine()) {
            return Err(Unknown::NotAffine);
        }
        let mut all = self.clone();
        all.choices.push(vec![goal.to_vec()]);
        all.define_extrema();
        Search::is_contradiction(all.choices)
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
    fn choose(&mut self, choice: Choice) {
        if choice.iter().flatten().all(|constraint| constraint.expr.is_affine()) {
            self.choices.push(choice);
        }
    }

    fn assume(&mut self, constraints: impl IntoIterator<Item = Constraint>) {
        constraints.into_iter().for_each(|constraint| self.choose(vec![vec![constraint]]));
    }

    fn enter(&mut self, owner: Op, block: Block) {
        let module = self.module;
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
}

impl Search {
    fn is_contradiction(mut choices: Vec<Choice>) -> Result<bool, Unknown> {
        let mut numbered = Vec::new();
        let mut renumber = |var| AffineExpr::dim(position(&mut numbered, value_of(var)));
        for constraint in choices.iter_mut().flatten().flatten() {
            constraint.expr = constraint.expr.substitute(&mut renumber);
        }
        let (certain, open): (Vec<_>, Vec<_>) = choices.into_iter().partition(|c| c.len() == 1);
        let certain: Vec<_> = certain.into_iter().flatten().flatten().collect();
        Search { dims: numbered.len(), cases_left: MAX_CASES }.is_empty(&certain, &open)
    }

    fn is_empty(&mut self, certain: &[Constraint], open: &[Choice]) -> Result<bool, Unknown> {
        self.cases_left = self.cases_left.checked_sub(1).ok_or(Unknown::WorkLimit)?;
        let set = IntegerSet::new(self.dims, 0, certain.iter().cloned());
        let Some(point) = Solver::default().sample(&set)? else { return Ok(true) };
        let holds = |constraint: &Constraint| constraint.holds_at(&point.dims, &[]) == Some(true);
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
