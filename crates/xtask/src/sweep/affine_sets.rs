//! The integer set solver against isl.

use anyhow::{Result, ensure};
use sidepass_harness::affine::isl;

#[derive(clap::Args)]
pub struct Args {
    /// How many sets to draw.
    #[arg(long, default_value_t = 20_000)]
    count: u64,
    /// The seed of the first one.
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    let tally = isl::compare(args.seed..args.seed + args.count)?;
    println!("{tally}");
    ensure!(tally.unknown * 1000 < tally.sets, "0.1% or more of the sets got an \"unknown\"");
    Ok(())
}
