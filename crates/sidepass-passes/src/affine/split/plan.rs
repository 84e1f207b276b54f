//! Chooses the next step for a loop. Nothing here edits.

use sidepass_sdk::ir::Traits;
use sidepass_sdk::ir::affine::{AffineExpr, AffineIf, AffineLoop, Constraint};
use sidepass_sdk::prelude::*;

use super::cut::{turning_point, worst_case};
use super::pieces;
use super::step::{Action, Step};
use super::threads::Threads;
use super::tiles::Tiles;
use crate::affine::budget::Budget;
use crate::affine::facts::{Facts, MAX_LEVELS, at_least};
use crate::affine::overflow::{new_risks, precondition, risks_of};
use crate::affine::rewrite::{ancestors, innermost_loop, is_defined_in, name, poses_as_symbol};
use crate::affine::symbolic::{Axis, is_too_large, read_guard, values, variable, write_condition};

/// The most ops that are moved out of a loop to compute a step's operands there.
const MAX_MOVED: usize = 32;

/// A step that decides a constraint of some guard in the loop, at any depth.
pub fn next_step(
    module: &Module,
    outer: AffineLoop,
    threads: &Threads,
    budget: &Budget,
) -> Option<Step> {
    let planner = Planner { module, outer, facts: Facts::at(module, outer.op(), budget) };
    let guards = module.walk(outer.op()).filter_map(|op| AffineIf::from_op(module, op));
    let guards: Vec<_> = guards.collect();
    let tiles: Vec<_> =
        guards.iter().filter_map(|&it| tiles_to_spare(module, it, threads)).collect();
    if tiles.iter().any(|tiles| tiles.include(outer)) {
        return None;
    }
    let may_cut = !tiles.iter().any(|tiles| tiles.are_inside(outer));
    let mut candidates = guards.into_iter().take_while(|_| !budget.is_spent()).filter(|&guard| {
        let inner = innermost_loop(module, guard.op()).unwrap_or(outer);
        shares_scope(module, guard, outer) && check_removable(module, guard, inner).is_ok()
    });
    candidates.find_map(|guard| {
        let constraints = read_guard(module, guard);
        match planner.hoist(guard, &constraints) {
            None if may_cut => planner.cut(guard, &constraints),
            hoist => hoist,
        }
    })
}

/// The tiles around a guard, unless it could never become a mask, as around an external call.
pub fn tiles_to_spare(module: &Module, guard: AffineIf, threads: &Threads) -> Option<Tiles> {
    let is_opaque = |op| threads.may_wait(module, op) && module.result(op).is_none();
    (!module.walk(guard.op()).any(is_opaque)).then(|| Tiles::around(module, guard))
}

/// The limit that a loop is past. From farther out, a guard would not learn of a step.
pub fn excess(module: &Module, of: AffineLoop) -> Option<&'static str> {
    module.walk(of.op()).find_map(|op| {
        if !module.regions(op).is_empty() && ancestors(module, op).nth(MAX_LEVELS).is_some() {
            Some("the nest is too deep")
        } else {
            is_too_large(module, op).then_some("a map or set in the nest is too large")
        }
    })
}

/// Why a loop must not be copied.
pub fn obstacle(module: &Module, of: AffineLoop, threads: &Threads) -> Option<&'static str> {
    if module.walk(of.op()).any(|op| module.attr(op, "sym_name").is_some()) {
        Some("the loop defines a symbol, so it cannot be copied")
    } else if poses_as_symbol(module, of.op()) {
        Some("a result of the loop serves as a symbol")
    } else {
        threads.obstacle(module, of).or_else(|| excess(module, of))
    }
}

/// Whether steps could take all of a guard out of the loop directly around it. Copies that take
/// only a part of it would cost size and leave the branch.
pub fn check_removable(
    module: &Module,
    guard: AffineIf,
    inner: AffineLoop,
) -> Result<(), &'static str> {
    if !shares_scope(module, guard, inner) {
        return Err("an unknown op stands between the guard and its loop");
    }
    for Constraint { expr, .. } in read_guard(module, guard) {
        if !expr.is_affine() {
            return Err("the condition is not affine");
        }
        let Some(index) = values(&expr).find(|value| inner.indices(module).contains(value)) else {
            ops_to_move(module, [&expr], inner).ok_or("the condition varies with no index")?;
            continue;
        };
        let point =
            turning_point(&expr, index).ok_or("the condition is not monotonic in the index")?;
        ops_to_move(module, [&point], inner)
            .ok_or("the condition varies with more than one index")?;
        if !inner.reductions(module).is_empty() {
            return Err("the parallel loop has reductions");
        }
    }
    Ok(())
}

/// Inside an unknown op, values may be valid dims that are not so outside.
fn shares_scope(module: &Module, guard: AffineIf, outer: AffineLoop) -> bool {
    let mut between = ancestors(module, guard.op()).take_while(|&op| op != outer.op());
    between.all(|op| module.op_info(op).is_some() && !module.has_traits(op, Traits::ISOLATED))
}

/// Whether an op neither traps nor gives poison where it did not run before. That an affine
/// expression fits is proved apart.
fn can_run_early(module: &Module, op: Op) -> bool {
    let is_total = match name(module, op).split_once('.') {
        Some(("affine", name)) => matches!(name, "apply" | "min" | "max" | "delinearize_index"),
        Some(("arith", "addi" | "subi" | "muli")) => module.attr(op, "overflowFlags").is_none(),
        Some(("arith", "minsi" | "minui" | "maxsi" | "maxui" | "andi" | "ori" | "xori")) => true,
        Some(("arith", name)) => matches!(name, "constant" | "index_cast" | "index_castui"),
        _ => false,
    };
    is_total && module.effects(op).is_empty()
}

/// The ops that must leave a loop, in order, for the expressions to be known before it.
/// `None` if they vary in it.
fn ops_to_move<'e>(
    module: &Module,
    exprs: impl IntoIterator<Item = &'e AffineExpr>,
    from: AffineLoop,
) -> Option<Vec<Op>> {
    fn add(
        module: &Module,
        value: Value,
        from: Op,
        moved: &mut Vec<Op>,
        depth: usize,
    ) -> Option<()> {
        if !is_defined_in(module, value, from) {
            return Some(());
        }
        let op = module.defining_op(value).filter(|&op| can_run_early(module, op))?;
        if !moved.contains(&op) {
            (moved.len() + depth < MAX_MOVED).then_some(())?;
            module.operands(op).iter().try_for_each(|&v| add(module, v, from, moved, depth + 1))?;
            moved.push(op);
        }
        Some(())
    }
    let mut moved = Vec::new();
    let mut needed = exprs.into_iter().flat_map(values);
    needed.try_for_each(|value| add(module, value, from.op(), &mut moved, 0))?;
    Some(moved)
}

struct Planner<'m> {
    module: &'m Module,
    outer: AffineLoop,
    /// What holds just outside the loop.
    facts: Facts<'m>,
}

impl Planner<'_> {
    fn hoist(&self, guard: AffineIf, constraints: &[Constraint]) -> Option<Step> {
        let is_open = |constraint: &&Constraint| {
            ops_to_move(self.module, [&constraint.expr], self.outer).is_some()
                && self.facts.implies(&[], constraint) == Ok(false)
        };
        let fixed: Vec<_> = constraints.iter().filter(is_open).cloned().collect();
        if fixed.is_empty() || self.facts.refutes(&fixed) != Ok(false) {
            return None;
        }
        let action = Action::Hoist(write_condition(self.module, &fixed)?);
        self.step(guard, action, fixed.iter().map(|each| &each.expr))
    }

    fn cut(&self, guard: AffineIf, constraints: &[Constraint]) -> Option<Step> {
        let module = self.module;
        if !self.outer.reductions(module).is_empty() {
            return None;
        }
        let between = ancestors(module, guard.op()).take_while(|&op| op != self.outer.op());
        let inner_loops = between.filter_map(|op| AffineLoop::from_op(module, op));
        let inner: Vec<_> = inner_loops.flat_map(|each| Axis::all_of(module, each)).collect();
        let sides = constraints.iter().flat_map(|Constraint { expr, is_equality }| {
            if *is_equality {
                vec![(expr.clone(), 0), (-expr.clone(), 0)]
            } else {
                worst_case(expr, &inner).into_iter().collect()
            }
        });
        let axes = Axis::all_of(module, self.outer);
        let mut pairs = sides.flat_map(|side| (0..axes.len()).map(move |at| (side.clone(), at)));
        pairs.find_map(|((expr, reach), at)| {
            // A window as long as the loop leaves no interior worth a copy.
            let has_interior = axes[at].max_extent().is_none_or(|extent| reach < extent - reach);
            let point = turning_point(&expr, axes[at].index).filter(|_| has_interior)?;
            ops_to_move(module, [&point], self.outer)?;
            let [below, above] = self.cut_at(&axes[at], &point)?;
            let ranges = Box::new([below.to_range(module)?, above.to_range(module)?]);
            let bounds = below.bounds().chain(above.bounds());
            self.step(guard, Action::Cut { position: at, ranges }, bounds)
        })
    }

    /// The two pieces, if both can have iterations.
    fn cut_at(&self, axis: &Axis, point: &AffineExpr) -> Option<[Axis; 2]> {
        let (index, body) = (variable(axis.index), self.facts.clone().inside(self.outer));
        let sides = [at_least(point, &(index.clone() + 1)), at_least(&index, point)];
        if sides.into_iter().any(|side| body.refutes(&[side]) != Ok(false)) {
            return None;
        }
        pieces::around(&self.facts, axis, point)
    }

    /// A step whose action computes `exprs` before the loop, if that can be kept from overflowing.
    fn step<'e>(
        &self,
        guard: AffineIf,
        action: Action,
        exprs: impl Iterator<Item = &'e AffineExpr> + Clone,
    ) -> Option<Step> {
        let module = self.module;
        let moved = ops_to_move(module, exprs.clone(), self.outer)?;
        if !moved.iter().all(|&op| self.facts.fit(&[], &risks_of(module, op))) {
            return None;
        }
        let limits = precondition(&self.facts, new_risks(module, self.outer.op(), exprs))?;
        let precondition =
            if limits.is_empty() { None } else { Some(write_condition(module, &limits)?) };
        Some(Step { guard, action, moved, precondition })
    }
}
