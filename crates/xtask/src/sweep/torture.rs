//! GCC's own execute tests, in C, in C++ and with OpenMP.

use std::sync::Mutex;

use anyhow::Result;
use sidepass_harness::torture::{Program, SUITES};
use sidepass_harness::{Compiler, Edits, Trial, check_all};

use crate::subject::{OTHER_EXAMPLES, Subject, TRANSFORMS, check_runs};

const RANDOM_EDITS: &[&str] = &["scramble", "scramble:at=loop", "scramble:at=late"];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// A suite to run (repeatable)
    #[arg(long = "suite", value_name = "NAME", value_parser = SUITES, default_values = SUITES)]
    suites: Vec<String>,
    /// Run only this many programs of each suite, chosen at random
    #[arg(long)]
    count: Option<usize>,
    /// Chooses the programs of --count
    #[arg(long, default_value_t = 1, requires = "count")]
    seed: u64,
    /// Only the programs whose path contains this
    #[arg(default_value = "")]
    filter: String,
}

pub fn run(args: Args) -> Result<()> {
    let mut suites = Vec::new();
    for name in &args.suites {
        let mut programs = Program::all(name)?;
        programs.retain(|program| program.to_string().contains(&args.filter));
        if let Some(count) = args.count {
            fastrand::Rng::with_seed(args.seed).shuffle(&mut programs);
            programs.truncate(count);
        }
        suites.push((name, programs));
    }
    let real = [TRANSFORMS, &["zero-locals", "edge-coverage"]].concat();
    check_runs(args.subject.runs(&[&real, OTHER_EXAMPLES, RANDOM_EDITS])?, |title, compiler| {
        // Even a GCC that was built for release has its verifiers, and this turns them on.
        // Clang takes some of the old C only without its warnings.
        let compiler =
            compiler.flags(if compiler.is("gcc") { "-fchecking=2" } else { "-Wno-everything" });
        let mut all_edits = Vec::new();
        let mut verdict = Ok(());
        for (name, programs) in &suites {
            let programs: Vec<&Program> =
                programs.iter().filter(|program| compiler.compiles(program.language())).collect();
            if !programs.is_empty() {
                let (edits, result) = check(&format!("{title}, {name}"), &compiler, &programs);
                all_edits.push(edits);
                verdict = verdict.and(result.inspect_err(|error| eprintln!("{error:#}")));
            }
        }
        verdict.map_err(|_| anyhow::anyhow!("some programs pass only without sidepass"))?;
        all_edits.iter().sum::<Edits>().require_some()
    })
}

/// Prints the counts even if some programs fail.
fn check(title: &str, compiler: &Compiler, programs: &[&Program]) -> (Edits, Result<()>) {
    let trials = Mutex::new(Vec::new());
    let result = check_all(programs, |program| {
        let trial = program.check(compiler)?;
        trials.lock().expect("no holder panics").push(trial);
        Ok(())
    });
    let trials = trials.into_inner().expect("no holder panics");
    let passed: Vec<&Edits> = trials.iter().filter_map(Trial::edits).collect();
    let (count, broken) = (passed.len(), trials.len() - passed.len());
    let (edits, failed) = (passed.into_iter().sum::<Edits>(), programs.len() - trials.len());
    println!(
        "{title}: {count} programs pass after {edits}; {failed} fail; {broken} more fail without \
         sidepass too"
    );
    (edits, result.map(drop))
}
