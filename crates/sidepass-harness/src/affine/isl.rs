//! Asks the solver and isl the same questions about random sets.

use std::fmt;
use std::fs::{self, File};
use std::ops::Range;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use sidepass_ir::affine::{Constraint, IntegerSet, Point, Solver, Unknown};

use super::formula::{Formula, Shape};
use crate::Run;

/// What a comparison covered.
#[derive(Debug, Default)]
pub struct Tally {
    /// The sets that were drawn.
    pub sets: usize,
    /// Those with `floordiv`, `ceildiv` or `mod`.
    pub with_divisions: usize,
    /// Those whose numbers go up to 2^31 or more.
    pub with_huge_numbers: usize,
    /// Those with no integer point.
    pub empty: usize,
    /// The empty ones without divisions that have a rational point.
    pub only_rational: usize,
    /// Those for which the solver left any question open.
    pub unknown: usize,
}

/// Draws a set for each seed, and fails unless the solver's answers on emptiness, inclusion,
/// redundancy and a sample point are isl's or "unknown".
pub fn compare(seeds: Range<u64>) -> Result<Tally> {
    let mut tally = Tally::default();
    let mut claims = Vec::new();
    let mut rational_twins = Vec::new();
    for seed in seeds {
        let rng = &mut Rng::with_seed(seed);
        let set = RandomSet::draw(rng);
        let answers = set.answers(rng);
        let has_division = set.rows.iter().any(|(formula, _)| formula.has_division());
        tally.sets += 1;
        tally.with_divisions += usize::from(has_division);
        tally.with_huge_numbers += usize::from(set.shape.magnitude >= 1 << 31);
        tally.unknown += usize::from(answers.iter().any(Result::is_err));
        if let Ok((_, true)) = answers[0] {
            tally.empty += 1;
            rational_twins.extend((!has_division).then(|| set.to_isl("rat:")));
        }
        claims.extend(answers.into_iter().flatten().map(|claim| (seed, claim)));
    }
    let questions = claims.iter().map(|(_, (question, _))| question);
    let verdicts = ask_isl(questions.chain(&rational_twins))?;
    for ((seed, (question, ours)), theirs) in claims.iter().zip(&verdicts) {
        ensure!(ours == theirs, "seed {seed}: we say {ours} and isl {theirs} to {question}");
    }
    tally.only_rational = verdicts[claims.len()..].iter().filter(|&&is_empty| !is_empty).count();
    Ok(tally)
}

fn ask_isl<'a>(questions: impl Iterator<Item = &'a String>) -> Result<Vec<bool>> {
    let folder = tempfile::tempdir()?;
    let [source, oracle, input] = ["oracle.c", "oracle", "input"].map(|f| folder.path().join(f));
    fs::write(&source, include_str!("isl_oracle.c"))?;
    let mut build = Command::new("cc");
    build.args(["-Wall", "-Wextra", "-Werror"]).arg(source).args(["-lisl", "-o"]).arg(&oracle);
    build.succeed().context("the isl oracle needs libisl-dev")?;
    let lines: Vec<_> = questions.map(|question| format!("{question}\n")).collect();
    fs::write(&input, lines.concat())?;
    let output = Command::new(oracle).stdin(File::open(input)?).text()?;
    ensure!(output.lines().count() == lines.len(), "isl left questions out");
    Ok(output.lines().map(|line| line == "1").collect())
}

/// A question in the oracle's words, and the solver's answer.
type Claim = (String, bool);

#[derive(Clone)]
struct RandomSet {
    shape: Shape,
    dims: usize,
    /// Each formula, and whether it is an equality.
    rows: Vec<(Formula, bool)>,
}

impl RandomSet {
    fn draw(rng: &mut Rng) -> Self {
        let magnitude = [2, 5, 12, 12, 100, 1 << 16, 1 << 31, 1 << 61][rng.usize(..8)];
        let variables = rng.usize(1..=if magnitude > 100 { 3 } else { 5 });
        let shape = Shape { variables, magnitude, division_depth: rng.u32(..=2) };
        let mut rows = Vec::new();
        for _ in 0..rng.usize(1..=variables + 2) {
            let formula = Formula::random(rng, shape);
            match rng.u8(..8) {
                0 => rows.push((formula, true)),
                // Narrow bands make sets that have rational points and few or no integer ones.
                1..=4 => {
                    let width = rng.i64(0..=magnitude) << rng.u8(..2);
                    rows.extend([(formula.subtracted_from(width), false), (formula, false)]);
                }
                _ => rows.push((formula, false)),
            }
        }
        Self { shape, dims: rng.usize(..=variables), rows }
    }

    /// The answer on emptiness comes first.
    fn answers(&self, rng: &mut Rng) -> [Result<Claim, Unknown>; 4] {
        let (solver, set, text) = (Solver::default(), self.to_set(), self.to_isl(""));
        let position = rng.usize(..self.rows.len());
        let mut others = self.clone();
        others.rows.remove(position);
        let mut neighbour = self.clone();
        for (formula, _) in &mut neighbour.rows {
            formula.constant += rng.i64(-1..=1) * rng.i64(0..=1);
        }
        let inclusion = format!("{text}|{}", neighbour.to_isl(""));
        let redundancy = format!("{}|{text}", others.to_isl(""));
        let sample = match solver.sample(&set) {
            Ok(Some(point)) => Ok((format!("{}|{text}", point_to_isl(&point)), true)),
            Ok(None) => Ok((text.clone(), true)),
            Err(Unknown::PointTooLarge) => Ok((self.confined_to_64_bits(), true)),
            Err(unknown) => Err(unknown),
        };
        [
            solver.is_empty(&set).map(|answer| (text, answer)),
            solver.is_subset(&set, &neighbour.to_set()).map(|answer| (inclusion, answer)),
            solver.is_redundant(&set, position).map(|answer| (redundancy, answer)),
            sample,
        ]
    }

    fn to_set(&self) -> IntegerSet {
        let constraints = self.rows.iter().map(|(formula, is_equality)| Constraint {
            expr: formula.to_expr(self.dims),
            is_equality: *is_equality,
        });
        IntegerSet::new(self.dims, self.shape.variables - self.dims, constraints)
    }

    fn names(&self) -> String {
        (0..self.shape.variables).map(|x| format!("x{x}")).collect::<Vec<_>>().join(", ")
    }

    fn to_isl(&self, prefix: &str) -> String {
        let rows = self.rows.iter().map(|(formula, is_equality)| {
            format!(" and {} {} 0", formula.to_isl(), if *is_equality { "=" } else { ">=" })
        });
        format!("{{ {prefix} [{}] : true{} }}", self.names(), rows.collect::<String>())
    }

    fn confined_to_64_bits(&self) -> String {
        self.to_isl("")
            .replace("true", &format!("{} <= {} <= {}", i64::MIN, self.names(), i64::MAX))
    }
}

fn point_to_isl(point: &Point) -> String {
    format!("{{ {:?} }}", [point.dims.as_slice(), &point.symbols].concat())
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { sets, with_divisions, with_huge_numbers, empty, only_rational, unknown } = self;
        writeln!(f, "{sets} sets: {with_divisions} with divisions, {with_huge_numbers} huge")?;
        writeln!(f, "{empty} are empty; {only_rational} of those have rational points")?;
        write!(f, "no answer differs from isl's; {unknown} sets got an \"unknown\"")
    }
}
