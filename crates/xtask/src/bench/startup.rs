//! The cost of starting `sidepass`, which a build pays for every file.

use std::process::Command;

use anyhow::Result;
use sidepass_harness::Run;

use crate::binaries;

const RUNS: usize = 200;

pub fn run() -> Result<()> {
    let sidepass = binaries::sidepass()?;
    let floor = Command::new("true").least_of(RUNS)?.cpu;
    // `flags` does all that `cc` does before it becomes the compiler.
    for arguments in ["--version", "flags -p identity gcc"] {
        let ours = Command::new(&sidepass).args(arguments.split(' ')).least_of(RUNS)?.cpu;
        let ratio = ours.div_duration_f64(floor);
        println!("sidepass {arguments}: {ours:.2?}, {ratio:.1} times the {floor:.2?} of `true`");
    }
    Ok(())
}
