//! Whether a path can repeat in a way that is foreseen: what becomes of each thing that the loop
//! carries, in an argument of its header or in memory.
//!
//! | source | next | kind |
//! |---|---|---|
//! | `i++`, `s->pos++` | itself plus a constant | a counter |
//! | `state = IN_TEXT`, where `state` is also tested | fixed, or moving evenly | a counter, if the first iteration moves it as the later ones do |
//! | `last = i`, where `last` is only used after the loop | anything known | set afresh |
//! | `c = *++p`, where the next iteration tests `c` | made of elements | set afresh, and stands for the elements before |

use rustc_hash::FxHashSet;
use sidepass_ir::host::{Opcode, Predicate};
use sidepass_ir::{Type, Value};

use super::motion::{Motion, Motions, NOT_A_COUNTER};
use super::paths::{Path, Step, Write};
use super::tables::Tables;
use super::{Expr, Limit, Term};
use crate::{Decline, Function};

pub(super) const NEVER_REPEATS: Decline = Decline("no path through the loop can repeat");

/// One thing that the loop carries.
#[derive(Clone, PartialEq)]
pub(super) struct Variable {
    /// An argument of the header, or a load.
    pub now: Term,
    pub next: Term,
    /// What each iteration adds, or `None` if it is set afresh.
    pub step: Option<i128>,
}

/// What a path does. Paths that agree in this differ only in the conditions that choose them.
#[derive(PartialEq)]
pub(super) struct Effect {
    /// The header's arguments, and then the fixed places that are written.
    pub variables: Vec<Variable>,
    pub motions: Motions,
    /// The writes to places that move.
    pub outputs: Vec<Write>,
    /// The steps that are not conditions.
    pub accesses: Vec<Step>,
    pub limits: Vec<Limit>,
    /// The counters that must be seen to move by their step in the first iteration.
    pub unproved: Vec<Variable>,
}

/// Also gives the path, without the reads that do not matter and with its tables looked up.
pub(super) fn effect_of(
    func: &Function,
    args: &[Value],
    tables: &mut Tables,
    path: Path,
) -> Result<(Effect, Path), Decline> {
    let path = without_dead_reads(path);
    let path = with_tables(func, args, tables, path).ok_or(NEVER_REPEATS)?;
    let path = with_differences_pinned(func, args, path).ok_or(NEVER_REPEATS)?;
    let mut variables = variables_of(func, args, &path);
    let mut motions = counters(&variables);
    let unproved = settle(&path, &mut variables, &mut motions)?;

    let mut outputs = path.writes();
    outputs.retain(|write| motions.step(&write.address) != Some(0));
    variables.retain(
        |it| !matches!(it.now.expr(), Expr::Load(address) if motions.step(address) != Some(0)),
    );
    for variable in variables.iter().filter(|it| it.step.is_none()) {
        motions.of(&variable.next)?;
        if variable.now.bits() == 0 && ![Type::F32, Type::F64].contains(&variable.now.ty()) {
            return Err(NOT_A_COUNTER);
        }
    }
    // From here on, what was set from elements stands for them. What it is set from must not.
    let delayed =
        variables.iter().filter(|it| it.step.is_none() && motions.of(&it.next) == Ok(Motion::Data));
    for now in delayed.map(|it| it.now.clone()).collect::<Vec<_>>() {
        motions.0.insert(now, Some(Motion::Data));
    }

    let mut limits = Vec::new();
    for condition in path.conditions() {
        if !matches!(motions.of(condition)?, Motion::Fixed | Motion::Data) {
            limits.push(limit(&motions, condition)?);
        }
    }
    let accesses =
        path.steps.iter().filter(|step| !matches!(step, Step::Require(..))).cloned().collect();
    Ok((Effect { variables, motions, outputs, accesses, limits, unproved }, path))
}

fn without_dead_reads(mut path: Path) -> Path {
    let used: FxHashSet<Term> = path.used().cloned().collect();
    path.steps.retain(|step| !matches!(step, Step::Read(read) if !used.contains(read)));
    path
}

fn variables_of(func: &Function, args: &[Value], path: &Path) -> Vec<Variable> {
    let in_args = args.iter().map(|&arg| Term::value(func, arg)).zip(path.next.iter().cloned());
    let in_memory = path
        .writes()
        .into_iter()
        .map(|write| (write.value.with(Expr::Load(write.address)), write.value));
    let variable = |(now, next): (Term, Term)| {
        let step = if now == next { Some(0) } else { next.distance_from(&now) };
        Variable { now, next, step }
    };
    in_args.chain(in_memory).map(variable).collect()
}

fn counters(variables: &[Variable]) -> Motions {
    Motions(variables.iter().map(|it| (it.now.clone(), it.step.map(Motion::by))).collect())
}

/// A read of a constant table cannot fail or meet a store, once its index is known to be inside.
fn with_tables(
    func: &Function,
    args: &[Value],
    tables: &mut Tables,
    mut path: Path,
) -> Option<Path> {
    let motions = counters(&variables_of(func, args, &path));
    loop {
        let found = path.steps.iter().find_map(|step| match step {
            Step::Read(read) if motions.of(read).is_err() => {
                Some((read, tables.lookup(func, read)?))
            }
            _ => None,
        });
        let Some((read, lookup)) = found else { return Some(path) };
        path = path.assuming(&lookup.is_in_bounds, read, &lookup.value)?;
    }
}

/// In `while (d == 0) d = *a++ - *b++`, the path repeats only if it sets `d` to 0 again.
fn with_differences_pinned(func: &Function, args: &[Value], mut path: Path) -> Option<Path> {
    for (index, &arg) in args.iter().enumerate() {
        let pinned = path.conditions().find_map(|condition| match condition.expr() {
            Expr::Compare(Predicate::Eq, a, b) if *a.expr() == Expr::Value(arg) => Some(b.clone()),
            _ => None,
        });
        let next = path.next[index].clone();
        let loads = next.subterms().filter(|term| matches!(term.expr(), Expr::Load(_)));
        let reads_itself = next.subterms().any(|term| *term == Term::value(func, arg));
        if let Some(pinned) = pinned.filter(|it| it.constant().is_some() && loads.count() > 1) {
            let rest = next.replace(&mut |term| {
                (reads_itself && *term.expr() == Expr::Value(arg)).then(|| pinned.clone())
            });
            path.require(&rest.compare(Predicate::Eq, &pinned), None)?;
            path.next[index] = pinned;
        }
    }
    Some(path)
}

/// Makes counters of the variables that are read, and whose next values move evenly.
fn settle(
    path: &Path,
    variables: &mut [Variable],
    motions: &mut Motions,
) -> Result<Vec<Variable>, Decline> {
    let used: FxHashSet<&Term> = path.used().collect();
    let mut unproved = Vec::new();
    loop {
        let found = variables.iter_mut().find_map(|it| {
            let is_element = motions.of(&it.now) == Ok(Motion::Data);
            let is_open =
                it.step.is_none() && it.now.bits() > 0 && used.contains(&it.now) && !is_element;
            let step = is_open.then(|| step_once_settled(it, motions))??;
            Some((it, step))
        });
        let Some((variable, step)) = found else { return Ok(unproved) };
        if variable.next.constant().is_some() {
            let mut settled = |term: &Term| (*term == variable.now).then(|| variable.next.clone());
            if path.conditions().any(|it| it.replace(&mut settled).constant() == Some(0)) {
                return Err(NEVER_REPEATS);
            }
        }
        variable.step = Some(step);
        motions.0.insert(variable.now.clone(), Some(Motion::by(step)));
        unproved.push(variable.clone());
    }
}

fn step_once_settled(variable: &Variable, motions: &Motions) -> Option<i128> {
    match variable.next.expr() {
        // `flags |= SEEN` changes nothing the second time.
        Expr::Binary(Opcode::And | Opcode::Or, a, b) if *a == variable.now => {
            motions.step(b).filter(|&step| step == 0)
        }
        _ => motions.step(&variable.next),
    }
}

pub(super) fn limit(motions: &Motions, condition: &Term) -> Result<Limit, Decline> {
    if let Expr::Compare(predicate, a, b) = condition.expr()
        && *predicate != Predicate::Eq
        && a.ty() != Type::I1
    {
        match (motions.of(a)?, motions.of(b)?) {
            (Motion::Step(step), Motion::Fixed) => return Ok(Limit::new(a, step, *predicate, b)),
            (Motion::Fixed, Motion::Step(step)) => {
                return Ok(Limit::new(b, step, predicate.swapped(), a));
            }
            _ => {}
        }
    }
    Err(Decline(
        "the loop has a test that is neither of its elements nor of a counter against a limit",
    ))
}
