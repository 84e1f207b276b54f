//! Benchmarks, one file each.

mod startup;

use anyhow::Result;

#[derive(clap::Subcommand)]
pub enum Bench {
    /// The cost of starting `sidepass`, against a program that does nothing.
    Startup,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        match self {
            Bench::Startup => startup::run(),
        }
    }
}
