//! Holds `sidepass opt`, `normalize` and `diff` against `mlir-opt-22` and `mlir-runner-22`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::{Run, matching, shared};

/// The start of an `mlir-opt-22` command line.
pub fn mlir_opt() -> Command {
    let mut command = Command::new("mlir-opt-22");
    command.arg("--allow-unregistered-dialect");
    command
}

/// The files of `../shared/mlir`.
pub fn corpus() -> Result<Vec<PathBuf>> {
    matching(&shared(), "mlir/*/*.mlir")
}

/// The command line of `../shared/tools/gen_mlir.py`.
pub fn generator(ops: u64, seed: u64) -> Command {
    let mut command = Command::new("python3");
    command.arg(shared().join("tools/gen_mlir.py"));
    command.args([format!("--ops={ops}"), format!("--seed={seed}")]);
    command
}

/// Runs the checks of one file or seed, in a folder of its own.
pub struct Checker<'a> {
    sidepass: &'a Path,
    folder: TempDir,
}

impl<'a> Checker<'a> {
    /// A checker of this `sidepass` binary.
    pub fn new(sidepass: &'a Path) -> Result<Self> {
        Ok(Self { sidepass, folder: TempDir::new()? })
    }

    /// Writes a file into the folder.
    pub fn save(&self, name: &str, text: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        fs::write(&path, text)?;
        Ok(path)
    }

    fn opt(&self, flags: &[&str], file: &Path) -> Result<String> {
        Command::new(self.sidepass).arg("opt").args(flags).arg(file).text()
    }

    fn diff(&self, old: &Path, new: &Path) -> Result<(Option<i32>, Vec<Value>)> {
        let outcome =
            Command::new(self.sidepass).args(["diff", "--json"]).args([old, new]).outcome()?;
        let report: Value = serde_json::from_slice(&outcome.stdout)?;
        let changes = report["comparisons"][0]["changes"].as_array().cloned();
        Ok((outcome.status.code(), changes.unwrap_or_default()))
    }

    fn require_same(&self, old: &Path, new: &Path) -> Result<()> {
        let (code, changes) = self.diff(old, new)?;
        ensure!(code == Some(0), "diff with {} gives {code:?}: {changes:#?}", new.display());
        Ok(())
    }

    /// Checks that a file, as it is and in generic form, survives reading and writing, and that
    /// its normal form is valid, stable, and the same program.
    pub fn check_file(&self, file: &Path) -> Result<()> {
        let generic_text = |file: &Path| mlir_opt().arg("--mlir-print-op-generic").arg(file).text();
        let expected = generic_text(file)?;
        let generic = self.save("generic.mlir", &expected)?;
        for (flags, input) in [(&[][..], file), (&[], &generic), (&["--generic"], &generic)] {
            let found = generic_text(&self.save("output.mlir", self.opt(flags, input)?)?)?;
            let first = found.lines().zip(expected.lines()).find(|(a, b)| a != b);
            ensure!(found == expected, "opt {flags:?} {} changes it: {first:#?}", input.display());
        }
        for input in [file, &generic] {
            let text = self.opt(&["-pnormalize"], input)?;
            let normal = self.save("normal.mlir", &text)?;
            mlir_opt().arg(&normal).succeed()?;
            ensure!(self.opt(&["-pnormalize"], &normal)? == text, "a second normalize changes it");
            self.require_same(input, input)?;
            self.require_same(input, &normal)?;
        }
        Ok(())
    }

    /// Checks the shuffled and the mutated twin of a generated program. Gives the number of
    /// lines, removed and added together, in which the mutated one's normal form differs.
    pub fn check_twins(&self, ops: u64, seed: u64) -> Result<usize> {
        let plain = self.save("plain.mlir", generator(ops, seed).text()?)?;
        let shuffled =
            self.save("shuffled.mlir", generator(ops, seed).arg("--shuffle=1").text()?)?;
        let mutation = generator(ops, seed).args(["--shuffle=2", "--mutate=1"]).succeed()?;
        let mutated = self.save("mutated.mlir", mutation.stdout)?;
        let line: u64 = String::from_utf8(mutation.stderr)?.trim().parse()?;

        let normal = self.opt(&["-pnormalize"], &plain)?;
        ensure!(
            self.opt(&["-pnormalize"], &shuffled)? == normal,
            "the twin has another normal form"
        );
        self.require_same(&plain, &shuffled)?;
        let (code, changes) = self.diff(&plain, &mutated)?;
        let is_exact =
            matches!(&changes[..], [one] if one["new"]["line"] == line && one["kind"] == "changed");
        ensure!(code == Some(1) && is_exact, "line {line} changed, but diff gives {changes:#?}");

        let texts = [
            self.save("a.mlir", normal)?,
            self.save("b.mlir", self.opt(&["-pnormalize"], &mutated)?)?,
        ];
        let lines = String::from_utf8(Command::new("diff").args(texts).outcome()?.stdout)?;
        Ok(lines.lines().filter(|line| line.starts_with(['<', '>'])).count())
    }

    /// Checks that `@main`, which returns an `i64`, gives one result before and after normalize.
    pub fn check_result(&self, program: &str) -> Result<()> {
        let before = self.save("before.mlir", program)?;
        let after = self.save("after.mlir", self.opt(&["-pnormalize"], &before)?)?;
        let (before, after) = (self.result_of(&before)?, self.result_of(&after)?);
        ensure!(before == after && !before.is_empty(), "the result {before} became {after}");
        Ok(())
    }

    fn result_of(&self, file: &Path) -> Result<String> {
        let lowering = ["--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"];
        let lowered = self.save("lowered.mlir", mlir_opt().args(lowering).arg(file).text()?)?;
        Command::new("mlir-runner-22")
            .args(["-e=main", "--entry-point-result=i64"])
            .arg(lowered)
            .text()
    }
}
