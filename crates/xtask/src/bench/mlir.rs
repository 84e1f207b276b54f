//! `normalize` and `diff` against `mlir-opt-22`, which only parses, verifies and prints.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use sidepass_harness::{Run, Usage, in_turns, mlir, work_folder};

use crate::binaries;

const SIZES: [u64; 3] = [100_000, 300_000, 1_000_000];
const RUNS: usize = 5;

pub fn run() -> Result<()> {
    let sidepass = binaries::sidepass()?;
    let mut ours = Vec::new();
    for ops in SIZES {
        let (plain, twin) = (input(ops, &[])?, input(ops, &["--shuffle=1"])?);
        let mut commands = ["mlir-opt-22".as_ref(), &*sidepass, &sidepass].map(Command::new);
        commands[0].arg(&plain);
        commands[1].args(["opt", "-pnormalize"]).arg(&plain);
        commands[2].arg("diff").args([&plain, &twin]);
        let [peer, normalize, diff] = in_turns(commands, RUNS)?.usages();
        println!("{ops} ops");
        for (name, usage) in
            [("mlir-opt-22", peer), ("opt -p normalize", normalize), ("diff", diff)]
        {
            let (Usage { cpu, wall, peak_bytes }, [by_cpu, by_wall, _]) =
                (usage, ratios(peer, usage));
            let (megabytes, share) = (peak_bytes >> 20, ratios(usage, peer)[2]);
            println!(
                "  {name:16} CPU {cpu:7.2?} ({by_cpu:.1}x as fast), wall {wall:7.2?} ({by_wall:.1}x), \
                 {megabytes} MiB ({share:.2} of the memory)"
            );
        }
        ours.push([normalize, diff]);
    }
    for (index, name) in ["normalize", "diff"].into_iter().enumerate() {
        println!("{name} at ten times the ops: {}", ours[2][index].growth_from(ours[0][index]));
    }
    Ok(())
}

/// A generated program, which is kept for the next run.
fn input(ops: u64, flags: &[&str]) -> Result<PathBuf> {
    let path = work_folder("bench-mlir")?.join(format!("{ops}{}.mlir", flags.concat()));
    if !path.exists() {
        fs::write(&path, mlir::generator(ops, 1).args(flags).text()?)?;
    }
    Ok(path)
}

/// Of CPU time, wall time and memory.
fn ratios(a: Usage, b: Usage) -> [f64; 3] {
    let memory = a.peak_bytes as f64 / b.peak_bytes as f64;
    [a.cpu.div_duration_f64(b.cpu), a.wall.div_duration_f64(b.wall), memory]
}
