//! Real projects, built with passes and put through their own test suites.

use anyhow::Result;
use sidepass_harness::{Compiler, Edits, Package, Trial, check_all};

use crate::subject::{INSTRUMENTS, OTHER_EXAMPLES, Subject, TRANSFORMS, check_runs};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// The packages to build [default: all]
    packages: Vec<Package>,
}

pub fn run(args: Args) -> Result<()> {
    let mut packages = if args.packages.is_empty() { Package::all() } else { args.packages };
    // With the slowest first, no core waits long at the end.
    packages.reverse();
    // Instruments in a loop would make the transforms decline it, so they get a build of their own.
    let runs = args.subject.runs(&[TRANSFORMS, INSTRUMENTS, OTHER_EXAMPLES])?;
    check_runs(runs, |title, compiler| check(title, &compiler.default_flag("-O2"), &packages))
}

fn check(title: &str, compiler: &Compiler, packages: &[Package]) -> Result<()> {
    let trials = check_all(packages, |package| {
        let trial = package.check(compiler)?;
        match &trial {
            Trial::Passed(edits) => println!("  {package}: its tests pass after {edits}"),
            Trial::FailsAnyway(why) => println!("  {package}: without sidepass too, {why}"),
        }
        Ok(trial)
    })?;
    let passed: Vec<&Edits> = trials.iter().filter_map(Trial::edits).collect();
    let (count, edits) = (passed.len(), passed.into_iter().sum::<Edits>());
    println!("{title}: {count} of {} packages pass their tests after {edits}", packages.len());
    edits.require_some()
}
