//! sidepass's demo, long sweeps and benchmarks.

mod bench;
mod binaries;
mod sweep;

use anyhow::Result;
use clap::Parser;

/// sidepass's demo, long sweeps and benchmarks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Long checks of correctness. `scripts/setup sweep` installs what they need.
    #[command(subcommand)]
    Sweep(sweep::Sweep),
    /// Speed and memory, as ratios to a peer that is measured in the same run.
    #[command(subcommand)]
    Bench(bench::Bench),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Sweep(sweep) => sweep.run(),
        Task::Bench(bench) => bench.run(),
    }
}
