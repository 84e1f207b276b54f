//! `diff` of SQLite's LLVM IR and its twin with named values, against `llvm-diff-22`.

use std::process::Command;

use anyhow::Result;
use sidepass_harness::in_turns;

use crate::binaries;
use crate::sweep::llvm_ir::{Files, LEVELS};

const RUNS: usize = 5;

pub fn run() -> Result<()> {
    let sidepass = binaries::sidepass()?;
    for level in LEVELS {
        let files = Files::of_project(&"sqlite".parse()?, level)?.remove(0);
        let mut commands = ["sh".as_ref(), &*sidepass].map(Command::new);
        // It reports differences where there are none, so its exit code is no failure.
        commands[0].args(["-c", "llvm-diff-22 \"$@\"; [ $? -le 1 ]", "sh"]);
        commands[1].arg("diff");
        commands.iter_mut().for_each(|command| _ = command.args([&files.plain, &files.named]));
        let rounds = in_turns(commands, RUNS)?;
        let [peer, ours] = rounds.usages();
        println!(
            "{level:6} {} times as fast: {:.2?} and {} MiB, against {:.2?} and {} MiB",
            rounds.speedup(1),
            ours.cpu,
            ours.peak_bytes >> 20,
            peer.cpu,
            peer.peak_bytes >> 20
        );
    }
    Ok(())
}
