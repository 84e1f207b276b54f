//! Joins the paths that do the same into a run, and puts its guards in order.

use sidepass_ir::analysis::{Edge, Loop};
use sidepass_ir::host::{Opcode, Predicate};
use sidepass_ir::{Block, Op};

use super::motion::Motion;
use super::overlap::Overlap;
use super::paths::{self, Path, Step};
use super::steady::{self, Effect, NEVER_REPEATS, Variable};
use super::streams::{NO_SEARCH, Streams, UNEVEN, address_of};
use super::tables::Tables;
use super::{Term, Transfer, conditions, counts};
use crate::{Context, Decline, Function};

/// Iterations in a row that do the same, and whose number the elements of some arrays decide.
///
/// If an iteration passes the guards, it starts a run, and the loop is sure to read the first
/// element of each stream. A later iteration belongs to the run if all before it do, its
/// elements pass [`Run::test`], and there are no more than [`Run::count`] in all.
#[derive(Clone)]
#[non_exhaustive]
pub struct Run {
    /// The address of the first element of each array that is tested or copied.
    pub streams: Vec<Term>,
    /// The size of an element: 1, 2, 4 or 8.
    pub element_bytes: u32,
    /// How many bytes each iteration moves on: several elements if the loop is unrolled, and less
    /// than 0 if it goes backward.
    pub stride: i128,
    /// An `i1` of one [`Element`](super::Expr::Element) of each stream, and of what is fixed.
    pub test: Term,
    /// What its guards ask of values that it leaves alone, such as a state or an option.
    pub assumes: Term,
    /// The most iterations that it can have, as a word of at least 1; `None` if there is no limit.
    pub count: Option<Term>,
    /// What it copies.
    pub transfer: Option<Transfer>,
    /// Whether an iteration uses an element that the one before has loaded. Such a stream starts
    /// one iteration early, with elements that mean nothing and that the loop may not read.
    pub looks_back: bool,
    /// Whether there is a way round the loop that is not a part of it.
    pub has_rivals: bool,
    /// The blocks of its shortest path, from the header on.
    pub blocks: Vec<Block>,
    /// The edge by which the loop is left, if it is at once whenever the test fails.
    pub exit: Option<Edge>,
    /// An op that stands for its test in remarks.
    pub anchor: Op,
    pub(super) guards: Vec<Guard>,
    pub(super) variables: Vec<Variable>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Guard {
    /// It is safe from here on, and gives what it does in the loop.
    Read(Term),
    Require(Term),
    /// A part of the test on which no read depends.
    Test(Term),
}

impl Function<'_> {
    /// The runs that a loop can make. If there is none, the reason is that of its first path.
    pub fn runs(&self, inside: &Loop, cx: &mut Context) -> Result<Vec<Run>, Decline> {
        let (mut tables, args) = (Tables::new(cx), self.block_args(inside.header()));
        let (mut groups, mut reasons): (Vec<(Effect, Vec<Path>)>, Vec<Decline>) =
            Default::default();
        let (paths, obstacle) = paths::find(self, inside, &mut tables);
        for path in paths {
            match steady::effect_of(self, args, &mut tables, path) {
                Ok((effect, path)) => match groups.iter_mut().find(|(known, _)| *known == effect) {
                    Some((_, paths)) => paths.push(path),
                    None => groups.push((effect, vec![path])),
                },
                Err(reason) => reasons.push(reason),
            }
        }
        reasons.extend(obstacle);
        let has_rivals =
            groups.len() + reasons.iter().filter(|&&it| it != NEVER_REPEATS).count() > 1;
        let mut runs = Vec::new();
        for (effect, paths) in groups {
            let mut joined = vec![join(self, inside, &effect, &paths)];
            // An unrolled loop may also come round by a detour from its last copy.
            if paths.len() > 1 && matches!(joined[0], Err(UNEVEN)) {
                joined = paths.chunks(1).map(|path| join(self, inside, &effect, path)).collect();
            }
            let has_rivals = has_rivals || joined.len() > 1;
            for outcome in joined {
                match outcome {
                    Ok(run) => runs.push(Run { has_rivals, ..run }),
                    Err(reason) => reasons.push(reason),
                }
            }
        }
        reasons.sort_by_key(|reason| [NO_SEARCH, NEVER_REPEATS].iter().position(|it| it == reason));
        if runs.is_empty() {
            Err(reasons.first().copied().unwrap_or(NEVER_REPEATS))
        } else {
            Ok(runs)
        }
    }
}

fn join(func: &Function, inside: &Loop, effect: &Effect, paths: &[Path]) -> Result<Run, Decline> {
    let is_test = |condition: &Term| effect.motions.of(condition) == Ok(Motion::Data);
    let conditions = conditions_before(paths, effect.accesses.len());
    let tests: Vec<Term> = conditions.iter().filter(|it| is_test(it)).cloned().collect();
    let is_limit = |condition: &Term| {
        steady::limit(&effect.motions, condition).is_ok_and(|it| effect.limits.contains(&it))
    };
    if !conditions
        .iter()
        .all(|it| is_test(it) || effect.motions.step(it) == Some(0) || is_limit(it))
    {
        return Err(NO_SEARCH);
    }
    let assumes =
        Term::all(conditions.iter().filter(|it| effect.motions.step(it) == Some(0)).cloned());
    let streams = Streams::find(effect, &tests)?;
    let overlap = Overlap::find(func, effect, &streams)?;

    let mut guards = Vec::new();
    let mut add = |guard: Guard| {
        let is_needless = matches!(&guard, Guard::Require(it) if it.constant() == Some(1))
            || matches!(&guard, Guard::Test(it) if guards.contains(&Guard::Require(it.clone())));
        if !is_needless && !guards.contains(&guard) {
            guards.push(guard);
        }
    };
    for (index, access) in effect.accesses.iter().enumerate() {
        let reached = conditions_before(paths, index);
        reached.iter().chain(&overlap.before[index]).for_each(|it| add(Guard::Require(it.clone())));
        if let Step::Read(read) = access {
            add(Guard::Read(read.clone()));
        }
    }
    for condition in conditions {
        add(if is_test(&condition) { Guard::Test(condition) } else { Guard::Require(condition) });
    }
    for Variable { now, next, step } in &effect.unproved {
        add(Guard::Require(next.compare(Predicate::Eq, &now.plus(step.unwrap_or(0)))));
    }
    overlap.guards.into_iter().for_each(|it| add(Guard::Require(it)));

    let addresses = effect.accesses.iter().map(|access| match access {
        Step::Write(write) => &write.address,
        Step::Read(read) | Step::Require(read, _) => read,
    });
    let moving = addresses.chain(effect.unproved.iter().map(|it| &it.next));
    let limits = counts::with_wraps(&effect.motions, &effect.limits, moving);
    let counts =
        limits.iter().map(|limit| limit.iterations(func.target().word)).chain(overlap.counts);

    let branches = test_branches(&paths[0], is_test);
    let shortest = paths.iter().min_by_key(|path| path.edges.len()).expect("there is a path");
    let exit = match branches[..] {
        [Some(onward)] if paths.len() == 1 && !streams.looks_back => other_edge(func, onward),
        _ => None,
    };
    Ok(Run {
        streams: streams.loads.iter().map(address_of).cloned().collect(),
        element_bytes: streams.loads[0].bits() / 8,
        stride: streams.stride,
        test: streams.test,
        assumes,
        count: counts.reduce(|a, b| a.binary(Opcode::UMin, &b)),
        transfer: streams.transfer,
        looks_back: streams.looks_back,
        has_rivals: false,
        blocks: shortest.edges.iter().map(|edge| edge.from).collect(),
        exit: exit.filter(|edge| !inside.contains(edge.to)),
        anchor: anchor(func, inside, branches.into_iter().flatten().next()),
        guards,
        variables: effect.variables.clone(),
    })
}

/// What must hold for one of the paths to come to this access, or with their number to its end.
fn conditions_before(paths: &[Path], access: usize) -> Vec<Term> {
    let prefix = |path: &Path| {
        let stages = path.steps.split(|step| !matches!(step, Step::Require(..)));
        let conditions = stages.take(access + 1).flatten().filter_map(|step| match step {
            Step::Require(condition, _) => Some(condition.clone()),
            _ => None,
        });
        conditions.collect::<Vec<Term>>()
    };
    let prefixes: Vec<Vec<Term>> = paths.iter().map(prefix).collect();
    conditions::any_of(&prefixes.iter().map(Vec::as_slice).collect::<Vec<_>>())
}

/// The edges that a path takes for its elements, with `None` for a choice that has no branch.
fn test_branches(path: &Path, is_test: impl Fn(&Term) -> bool) -> Vec<Option<Edge>> {
    let branches = path.steps.iter().filter_map(|step| match step {
        Step::Require(condition, edge) if is_test(condition) => Some(*edge),
        _ => None,
    });
    let mut branches: Vec<Option<Edge>> = branches.collect();
    branches.dedup();
    branches
}

fn other_edge(func: &Function, taken: Edge) -> Option<Edge> {
    let [first, second] = func.outgoing(taken.from)[..] else { return None };
    Some(if first == taken { second } else { first })
}

fn anchor(func: &Function, inside: &Loop, onward: Option<Edge>) -> Op {
    let branch = onward.and_then(|edge| func.terminator(edge.from));
    let test = branch.and_then(|branch| func.defining_op(func.operands(branch)[0]));
    let is_inside = |op: Op| func.block_of(op).is_some_and(|block| inside.contains(block));
    let mut located =
        test.into_iter().chain(branch).filter(|&op| is_inside(op) && func.pos(op).line != 0);
    located.next().unwrap_or_else(|| func.loop_anchor(inside))
}
