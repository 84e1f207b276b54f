//! Every compiler that the manual calls supported, with and without LTO.

use std::fs;

use anyhow::{Result, ensure};
use sidepass_harness::cases::Case;
use sidepass_harness::{Compiler, FileTest, check_all, compare_loops, root};

use crate::subject::{Hosts, TRANSFORMS};

const MANUAL: &str = "docs/compilers.md";

#[derive(clap::Args)]
pub struct Args {
    /// Only the compilers whose command contains this
    #[arg(default_value = "")]
    filter: String,
}

pub fn run(args: Args) -> Result<()> {
    let manual = fs::read_to_string(root().join(MANUAL))?;
    let names: Vec<&str> = supported(&manual).filter(|name| name.contains(&args.filter)).collect();
    ensure!(!names.is_empty(), "{MANUAL} lists no such compiler");
    let compilers = names.iter().map(|name| name.parse()).collect::<Result<_>>()?;
    Hosts { compilers }.launched()?.iter().try_for_each(check)
}

/// The commands in the first column of the manual's first table.
fn supported(manual: &str) -> impl Iterator<Item = &str> {
    let rows = manual.lines().skip_while(|line| !line.starts_with('|'));
    let cells = rows.map_while(|row| row.strip_prefix('|')?.split('|').next());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2))
}

fn check(launched: &Compiler) -> Result<()> {
    let tests = FileTest::all(launched)?;
    check_all(&tests, |test| test.check(launched))?;
    println!("{launched}: {} file tests pass", tests.len());

    let passes = TRANSFORMS.iter().flat_map(|pass| ["-p", pass]);
    let compiler = launched.options(passes.chain(["--verify"]));
    let loops = check_all(0..3u64, |seed| compare_loops::check(&compiler, *seed, 30))?;
    println!("{compiler}: {} generated loops keep their results", loops.iter().flatten().count());
    for compiler in [compiler.flags("-flto"), compiler] {
        let cases = Case::all(&compiler)?;
        check_all(&cases, |case| case.check(&compiler, "-O2"))?;
        println!("{compiler} -O2: {} cases keep their results", cases.len());
    }
    Ok(())
}
