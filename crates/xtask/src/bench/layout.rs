//! A memory-bound program with padded nodes, before and after `struct-reorder`.

use anyhow::{Result, ensure};
use sidepass_harness::{Run, c_file, in_turns, layout};

use crate::subject::Hosts;

const ROUNDS: usize = 5;

pub fn run(hosts: &Hosts) -> Result<()> {
    for compiler in hosts.through(&layout::WHOLE_PROGRAM)? {
        let (compiler, folder) = (compiler.flags("-O2"), tempfile::tempdir()?);
        let programs = ["plain", "reordered"].map(|name| folder.path().join(name));
        compiler.plain().build(&c_file("padded_nodes.c"), &programs[0])?;
        compiler.build(&c_file("padded_nodes.c"), &programs[1])?;
        let outputs =
            [compiler.run(&programs[0]).succeed()?, compiler.run(&programs[1]).succeed()?];
        ensure!(outputs[0].stdout == outputs[1].stdout, "the results differ");

        let commands = programs.each_ref().map(|program| compiler.run(program));
        let rounds = in_turns(commands, ROUNDS)?;
        let costs: [_; 2] = rounds.usages().map(|usage| (usage.cpu, usage.peak_bytes));
        let mut sizes = [0.0; 2];
        for (which, name) in ["plain", "reordered"].into_iter().enumerate() {
            sizes[which] = String::from_utf8_lossy(&outputs[which].stderr).trim().parse()?;
            let (time, bytes) = costs[which];
            println!(
                "{name:10} {} bytes a node, peak {:.1} MB, {:.3} s",
                sizes[which],
                bytes as f64 / 1e6,
                time.as_secs_f64()
            );
        }
        println!(
            "{compiler}: {:.3} of the size, {:.3} of the memory, {:.2} times as fast",
            sizes[1] / sizes[0],
            costs[1].1 as f64 / costs[0].1 as f64,
            rounds.speedup(1)
        );
    }
    Ok(())
}
