//! What passes add to the time of a real build.

use std::time::Duration;

use anyhow::Result;
use sidepass_harness::{Compiler, Project, Run};

use crate::subject::{Hosts, pass_options};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub hosts: Hosts,
    /// A pass to time: built in, or the name of a folder in examples/ (repeatable)
    #[arg(short = 'p', long = "pass", default_values = ["widen-compare", "identity"])]
    passes: Vec<String>,
    /// How often to compile each file; its least time counts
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
            let times = cpu_times(project, &contenders, args.rounds)?;
            println!("{compiler}, {}: {:.2?} of CPU time to compile", project.name, times[0]);
            for (pass, time) in args.passes.iter().zip(&times[1..]) {
                println!("  with {pass:16}{:.3} times that", time.div_duration_f64(times[0]));
            }
        }
    }
    Ok(())
}

/// The contenders take turns at each file, so that a slow spell of the machine hits them alike.
fn cpu_times(project: &Project, contenders: &[Compiler], rounds: u32) -> Result<Vec<Duration>> {
    let folder = tempfile::tempdir()?;
    let object = folder.path().join("unit.o");
    let mut totals = vec![Duration::ZERO; contenders.len()];
    for unit in project.units() {
        let mut least = vec![Duration::MAX; contenders.len()];
        for _ in 0..rounds {
            for (compiler, least) in contenders.iter().zip(&mut least) {
                *least = unit.compile()(compiler, &object).measure()?.cpu.min(*least);
            }
        }
        totals.iter_mut().zip(least).for_each(|(total, least)| *total += least);
    }
    Ok(totals)
}
