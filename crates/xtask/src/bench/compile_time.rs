//! What passes add to the time of a real build.

use std::time::Duration;

use anyhow::Result;
use sidepass_harness::{Compiler, Project, in_turns};

use crate::subject::{Hosts, pass_options};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub hosts: Hosts,
    /// A pass to time: built in, or the name of a folder in examples/ (repeatable)
    #[arg(short = 'p', long = "pass", default_values = ["widen-compare", "widen-search", "identity"])]
    passes: Vec<String>,
    /// How often to compile each file; its median time counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The programs to compile
    #[arg(default_values = ["lua", "zlib"])]
    projects: Vec<Project>,
}

pub fn run(args: Args) -> Result<()> {
    for compiler in args.hosts.launched()? {
        let compiler = compiler.flags("-O2");
        let mut contenders = vec![compiler.plain()];
        for pass in &args.passes {
            contenders.push(compiler.options(pass_options(pass)?));
        }
        for project in &args.projects {
            let costs = total_costs(project, &contenders, args.rounds)?;
            let (plain_cpu, plain_wall) = costs[0];
            println!("{compiler}, {}: {plain_cpu:.2?} of CPU time to compile", project.name);
            for (pass, (cpu, wall)) in args.passes.iter().zip(&costs[1..]) {
                let (cpu, wall) =
                    (cpu.div_duration_f64(plain_cpu), wall.div_duration_f64(plain_wall));
                println!("  with {pass:16}{cpu:.3} times that, and {wall:.3} by the wall clock");
            }
        }
    }
    Ok(())
}

/// The CPU time and the wall time of each contender, over all the files.
fn total_costs(
    project: &Project,
    contenders: &[Compiler],
    rounds: u32,
) -> Result<Vec<(Duration, Duration)>> {
    let folder = tempfile::tempdir()?;
    let mut totals = vec![(Duration::ZERO, Duration::ZERO); contenders.len()];
    for unit in project.units() {
        let compiles = contenders.iter().enumerate().map(|(index, compiler)| {
            unit.compile()(compiler, &folder.path().join(format!("{index}.o")))
        });
        let rounds = in_turns(compiles, rounds as usize)?;
        for (index, (cpu, wall)) in totals.iter_mut().enumerate() {
            *cpu += rounds.usage(index).cpu;
            *wall += rounds.usage(index).wall;
        }
    }
    Ok(totals)
}
