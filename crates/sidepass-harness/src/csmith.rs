//! Random C programs from csmith, which are free of undefined behaviour and print a checksum.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use rustix::process::Signal;

use crate::{Behaviour, Compiler, Run};

/// csmith's programs end within milliseconds, or in practice never.
const CPU_SECONDS: u32 = 1;

const LEVELS: [&str; 5] = ["-O2", "-O3", "-O2 -g", "-O1", "-Os"];

/// Volatile accesses make most passes decline, so every other program has none.
const OPTIONS: [&[&str]; 2] = [&["--no-volatiles", "--no-volatile-pointers"], &[]];

/// What one seed showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The program printed the same with the passes.
    Same {
        /// The number of `applied` remarks.
        edits: usize,
    },
    /// The program does not end even without them, so it shows nothing.
    Endless,
}

/// Checks the program of `seed`, at an optimization level that the seed picks.
pub fn check(compiler: &Compiler, seed: u64) -> Result<Verdict> {
    let source = generate(seed)?;
    let level = LEVELS[seed as usize % LEVELS.len()];
    let compiler = compiler.flags(level).flags("-w -I/usr/include/csmith");
    let plain = Behaviour::plain(&compiler.cpu_limit(CPU_SECONDS), &source)?;
    // The limit on CPU time sends one of these.
    if [Signal::KILL, Signal::XCPU].iter().any(|signal| plain.exit == -signal.as_raw()) {
        return Ok(Verdict::Endless);
    }
    ensure!(plain.exit == 0, "even without sidepass, the program ends with {}", plain.exit);
    let remarks = plain.check(&compiler, &source)?;
    Ok(Verdict::Same { edits: remarks.iter().filter(|remark| remark.kind == "applied").count() })
}

/// Writes the program of `seed` under `target/`, where it stays for a look after a failure.
pub fn generate(seed: u64) -> Result<PathBuf> {
    let source = crate::work_folder("csmith")?.join(format!("{seed}.c"));
    if !source.exists() {
        // csmith leaves a file called platform.info in its working folder.
        let folder = tempfile::tempdir()?;
        let mut csmith = Command::new("csmith");
        csmith.args(["--seed", &seed.to_string()]).args(OPTIONS[seed as usize % OPTIONS.len()]);
        crate::write_atomically(&source, &csmith.current_dir(&folder).succeed()?.stdout)?;
    }
    Ok(source)
}
