//! The check behind most others: a program of one file does the same with the passes as without.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use similar::TextDiff;

use crate::{Compiler, Language, Remark, Run, cache, read_remarks};

/// What came of building and running a program.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Behaviour {
    /// The exit code, or the negated signal.
    pub exit: i32,
    /// What it printed.
    pub stdout: String,
    /// The compiler's warnings, without their places.
    warnings: BTreeSet<String>,
    binary_digest: u64,
}

impl Behaviour {
    /// What `source` does when built without sidepass.
    pub fn plain(compiler: &Compiler, source: &Path) -> Result<Behaviour> {
        let plain = compiler.plain();
        let mut preprocess = plain.command(Language::of(source));
        let text = preprocess.arg("-E").arg(source).succeed()?.stdout;
        cache::remember((plain.identity(), text), || Behaviour::observe(&plain, source, None))
    }

    /// Builds and runs `source`. A binary that is the same as `twin`'s need not run again.
    pub fn observe(compiler: &Compiler, source: &Path, twin: Option<&Self>) -> Result<Behaviour> {
        let folder = tempfile::tempdir()?;
        let program = folder.path().join("program");
        let diagnostics = compiler.build(source, &program)?;
        let warnings = diagnostics.lines().filter_map(|line| line.split_once("warning: "));
        let warnings = warnings.map(|(_, text)| text.to_owned()).collect();
        let binary_digest = cache::digest(fs::read(&program)?);
        if let Some(twin) = twin.filter(|twin| twin.binary_digest == binary_digest) {
            return Ok(Behaviour { warnings, ..twin.clone() });
        }
        let outcome = compiler.run(&program).current_dir(&folder).outcome()?;
        let signal = outcome.status.signal().unwrap_or_default();
        let exit = outcome.status.code().unwrap_or(-signal);
        let stdout = String::from_utf8_lossy(&outcome.stdout).into_owned();
        Ok(Behaviour { exit, stdout, warnings, binary_digest })
    }

    /// Checks that `source` does just this, with no new warning, when `compiler` runs its passes.
    /// Returns their remarks.
    pub fn check(&self, compiler: &Compiler, source: &Path) -> Result<Vec<Remark>> {
        let remarks = tempfile::NamedTempFile::new()?;
        let found = Behaviour::observe(&compiler.remarks_to(remarks.path()), source, Some(self))?;
        if (found.exit, &found.stdout) != (self.exit, &self.stdout) {
            let diff = TextDiff::from_lines(&self.stdout, &found.stdout).unified_diff().to_string();
            let diff: Vec<&str> = diff.lines().take(12).collect();
            let (found, plain) = (found.exit, self.exit);
            bail!("wrong result: exit {found}, and {plain} without passes\n{}", diff.join("\n"));
        }
        if let Some(warning) = found.warnings.difference(&self.warnings).next() {
            bail!("new warning: {warning}");
        }
        read_remarks(remarks.path())
    }
}
