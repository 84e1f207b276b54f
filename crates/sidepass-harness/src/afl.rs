//! AFL's view of an instrumented program.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::Run;

/// The `index:count` lines that `afl-showmap` prints for one run of a program with its arguments.
pub fn afl_map(program: &Command) -> Result<String> {
    let map = tempfile::NamedTempFile::new()?;
    let mut showmap = Command::new("afl-showmap");
    showmap.args(["-q", "-t", "60000", "-o"]).arg(map.path()).arg("--");
    showmap.arg(program.get_program()).args(program.get_args()).succeed()?;
    let map = std::fs::read_to_string(map)?;
    ensure!(!map.is_empty(), "afl-showmap saw no edge in {program:?}");
    Ok(map)
}
