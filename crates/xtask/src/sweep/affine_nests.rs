//! The affine passes against `mlir-opt-22` and `mlir-runner-22`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use sidepass_harness::affine::passes::{GuardCounts, check_nests};

use crate::binaries;

/// The nests in one program, which spreads the start-up of the MLIR tools.
const BATCH: u64 = 50;

#[derive(clap::Args)]
pub struct Args {
    /// How many nests to generate.
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The seed of the first one.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Also count the guards that are left in the MLIR files under this folder.
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let sidepass = binaries::sidepass()?;
    if let Some(folder) = &args.corpus {
        let mut counts = GuardCounts::default();
        counts.add_folder(&sidepass, folder)?;
        report("corpus", counts)?;
    }
    let mut counts = GuardCounts::default();
    let end = args.seed + args.count;
    for start in (args.seed..end).step_by(BATCH as usize) {
        let seeds = start..end.min(start + BATCH);
        counts.add_nests(&sidepass, seeds.clone())?;
        check_nests(&sidepass, seeds)?;
    }
    println!("{} nests leave the same memory after each pass", args.count);
    report("nests", counts)
}

fn report(inputs: &str, GuardCounts { before, ours, theirs }: GuardCounts) -> Result<()> {
    println!("{inputs}: of {before} guards, affine-simplify leaves {ours} and mlir-opt {theirs}");
    ensure!(ours < theirs, "affine-simplify should leave fewer");
    Ok(())
}
