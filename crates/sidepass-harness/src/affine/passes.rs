//! Holds the affine passes against `mlir-opt-22` and `mlir-runner-22`.

use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::nest::{self, Conditions, MEMORY};
use crate::Run;

/// The passes, alone and in the order in which users chain them.
const PIPELINES: [&[&str]; 4] = [
    &["affine-simplify"],
    &["affine-split"],
    &["lower-affine"],
    &["affine-simplify", "affine-split", "affine-simplify", "lower-affine"],
];

/// The values of `%n` and `%m` with which each nest runs.
const ARGUMENTS: [(i64, i64); 5] = [(7, 3), (12, -4), (0, 9), (-3, 1), (2, 2)];

/// The flags with which `mlir-opt-22` takes scf, arith, memref and func to the LLVM dialect.
pub const TO_LLVM: [&str; 4] = [
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
];

/// How many `affine.if` ops some files have.
#[derive(Clone, Copy, Debug, Default)]
pub struct GuardCounts {
    /// As they stand.
    pub before: usize,
    /// After `affine-simplify`.
    pub ours: usize,
    /// After `mlir-opt-22 --canonicalize --affine-simplify-structures`.
    pub theirs: usize,
}

impl GuardCounts {
    /// Adds the counts of a file. Fails if we leave more than `mlir-opt-22` in any of the
    /// pieces that `separator` divides it into.
    fn add(&mut self, sidepass: &Path, file: &Path, separator: Option<&str>) -> Result<()> {
        let counts = |flags: &[&str], file: &Path| -> Result<Vec<usize>> {
            let text = mlir_opt(file).args(flags).text()?;
            let pieces = separator.map_or(vec![text.as_str()], |at| text.split(at).collect());
            Ok(pieces.iter().map(|piece| piece.matches("affine.if").count()).collect())
        };
        let simplified = tempfile::NamedTempFile::new()?;
        opt(sidepass, &["affine-simplify"], file, simplified.path())?;
        let ours = counts(&[], simplified.path())?;
        // MLIR 22 drops both of two equal lower bounds, and then fails its own verifier.
        let flags = ["--canonicalize", "--affine-simplify-structures", "--verify-each=false"];
        let theirs = counts(&flags, file)?;
        ensure!(ours.len() == theirs.len(), "the two outputs have different functions");
        for (piece, (ours, theirs)) in ours.iter().zip(&theirs).enumerate() {
            ensure!(ours <= theirs, "piece {piece} keeps {ours} guards, and mlir-opt {theirs}");
        }
        self.before += counts(&[], file)?.iter().sum::<usize>();
        self.ours += ours.iter().sum::<usize>();
        self.theirs += theirs.iter().sum::<usize>();
        Ok(())
    }

    /// Adds each `.mlir` file under a folder that has a guard.
    pub fn add_folder(&mut self, sidepass: &Path, folder: &Path) -> Result<()> {
        for path in crate::matching(folder, "**/*.mlir")? {
            if fs::read_to_string(&path)?.contains("affine.if") {
                self.add(sidepass, &path, None).with_context(|| path.display().to_string())?;
            }
        }
        Ok(())
    }

    /// Adds one generated nest for each seed.
    pub fn add_nests(&mut self, sidepass: &Path, seeds: Range<u64>) -> Result<()> {
        let file = tempfile::NamedTempFile::new()?;
        // MLIR 22 takes a condition with a product to be always true, which is no fair count.
        fs::write(&file, nests(seeds.clone(), Conditions::Affine))?;
        self.add(sidepass, file.path(), Some("func.func"))
            .with_context(|| format!("piece 1 is the nest of seed {}", seeds.start))
    }
}

/// Runs one generated nest for each seed, before and after each pass, and fails unless it leaves
/// the same memory.
pub fn check_nests(sidepass: &Path, seeds: Range<u64>) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (before, after) = (folder.path().join("before.mlir"), folder.path().join("after.mlir"));
    fs::write(&before, program(seeds.clone())?)?;
    let expected = run(&before, true)?;
    ensure!(expected.lines().count() == seeds.clone().count(), "not one line for each nest");
    for passes in PIPELINES {
        opt(sidepass, passes, &before, &after)?;
        let actual = run(&after, !passes.contains(&"lower-affine"))?;
        let mut lines = actual.lines();
        for (seed, line) in seeds.clone().zip(expected.lines()) {
            if lines.next() != Some(line) {
                bail!(
                    "{passes:?} changes the result of this nest:\n{}",
                    nest::generate(seed, Conditions::Any)
                );
            }
        }
    }
    Ok(())
}

/// What the `main` of a file prints. MLIR lowers its affine ops only if told to.
pub fn run(file: &Path, lower_affine: bool) -> Result<String> {
    run_at("-O0", file, lower_affine)
}

/// Like [`run`], at a level of optimization.
pub fn run_at(level: &str, file: &Path, lower_affine: bool) -> Result<String> {
    let lowered = tempfile::NamedTempFile::new()?;
    let mut lower = mlir_opt(file);
    lower.args(lower_affine.then_some("--lower-affine")).args(TO_LLVM);
    lower.arg("-o").arg(lowered.path()).succeed()?;
    let mut runner = Command::new("mlir-runner-22");
    runner.args([level, "--entry-point-result=void"]).arg(lowered.path());
    runner.arg("--shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1").text()
}

/// Runs `sidepass opt` with these passes.
pub fn opt(sidepass: &Path, passes: &[&str], input: &Path, output: &Path) -> Result<()> {
    let mut command = Command::new(sidepass);
    command.arg("opt").args(passes.iter().flat_map(|pass| ["-p", pass]));
    command.arg(input).arg("-o").arg(output).succeed().map(drop)
}

/// The start of an `mlir-opt-22` command line.
pub fn mlir_opt(file: &Path) -> Command {
    let mut command = Command::new("mlir-opt-22");
    command.arg("--allow-unregistered-dialect").arg(file);
    command
}

fn nests(seeds: Range<u64>, conditions: Conditions) -> String {
    seeds.map(|seed| nest::generate(seed, conditions)).collect()
}

/// The nests, and a `main` that prints the memory of each on one line.
fn program(seeds: Range<u64>) -> Result<String> {
    let mut text = nests(seeds.clone(), Conditions::Any);
    text += include_str!("print_and_reset.mlir");
    writeln!(text, "func.func @main() {{\n%memory = memref.alloca() : {MEMORY}")?;
    for (row, (n, m)) in ARGUMENTS.iter().enumerate() {
        writeln!(text, "%n{row} = arith.constant {n} : index")?;
        writeln!(text, "%m{row} = arith.constant {m} : index")?;
    }
    writeln!(text, "call @reset(%memory) : ({MEMORY}) -> ()")?;
    for seed in seeds {
        for row in 0..ARGUMENTS.len() {
            let types = format!("({MEMORY}, index, index) -> ()");
            writeln!(text, "call @nest{seed}(%memory, %n{row}, %m{row}) : {types}")?;
            writeln!(text, "call @print_and_reset(%memory) : ({MEMORY}) -> ()")?;
        }
        writeln!(text, "call @printNewline() : () -> ()")?;
    }
    Ok(text + "return\n}\n")
}
