//! sidepass's demo, long sweeps and benchmarks.

mod bench;
mod binaries;
mod subject;
mod sweep;

use anyhow::Result;
use clap::Parser;

/// sidepass's demo, long sweeps and benchmarks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Builds xz with and without widen-compare, and compares their output and their speed.
    Demo(subject::Hosts),
    /// Long checks of correctness. `scripts/setup sweep` installs what they need.
    ///
    /// They use every core, or as many as RAYON_NUM_THREADS says.
    #[command(subcommand)]
    Sweep(sweep::Sweep),
    /// Speed and memory, as ratios to a peer that is measured in the same run.
    #[command(subcommand)]
    Bench(bench::Bench),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Demo(hosts) => bench::xz::run(&hosts),
        Task::Sweep(sweep) => sweep.run(),
        Task::Bench(bench) => bench.run(),
    }
}
