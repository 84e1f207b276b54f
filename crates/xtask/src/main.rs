//! sidepass's demo, packages, long sweeps and benchmarks.

mod bench;
mod binaries;
mod dist;
mod subject;
mod sweep;

use anyhow::Result;
use clap::Parser;

/// sidepass's demo, packages, long sweeps and benchmarks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Builds xz and RapidJSON with and without the loop passes, and compares output and speed.
    Demo(subject::Hosts),
    /// Builds a tarball, a .deb and a Python wheel in target/dist, and publishes nothing.
    ///
    /// `scripts/setup dist` installs what it needs.
    Dist,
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
        Task::Demo(hosts) => bench::xz::run(&hosts).and_then(|()| bench::programs::demo(&hosts)),
        Task::Dist => dist::run(),
        Task::Sweep(sweep) => sweep.run(),
        Task::Bench(bench) => bench.run(),
    }
}
