//! The cost of starting `sidepass`, which a build pays for every file.

use std::process::Command;

use anyhow::Result;
use sidepass_harness::{Run, in_turns};

use crate::binaries;

const RUNS: usize = 200;

pub fn run() -> Result<()> {
    let sidepass = binaries::sidepass()?;
    // `flags` does all that `cc` does before it becomes the compiler.
    for arguments in ["--version", "flags -p identity gcc"] {
        let mut ours = Command::new(&sidepass);
        ours.args(arguments.split(' ')).succeed()?;
        let [floor, ours] = in_turns([Command::new("true"), ours], RUNS)?.usages().map(|u| u.cpu);
        let ratio = ours.div_duration_f64(floor);
        println!("sidepass {arguments}: {ours:.2?}, {ratio:.1} times the {floor:.2?} of `true`");
    }
    Ok(())
}
