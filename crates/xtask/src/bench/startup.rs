//! The cost of starting `sidepass`, which a build pays for every file.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use sidepass_harness::Run;

use crate::binaries;

const RUNS: usize = 200;

pub fn run() -> Result<()> {
    let sidepass = binaries::sidepass()?;
    let floor = least_time(&mut Command::new("true"))?;
    // `flags` does all that `cc` does before it becomes the compiler.
    for arguments in ["--version", "flags -p identity gcc"] {
        let ours = least_time(Command::new(&sidepass).args(arguments.split(' ')))?;
        let ratio = ours.div_duration_f64(floor);
        println!("sidepass {arguments}: {ours:.2?}, {ratio:.1} times the {floor:.2?} of `true`");
    }
    Ok(())
}

fn least_time(command: &mut Command) -> Result<Duration> {
    (0..RUNS).try_fold(Duration::MAX, |least, _| Ok(least.min(command.measure()?.cpu)))
}
