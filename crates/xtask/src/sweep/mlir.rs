//! `opt`, `normalize` and `diff` on public MLIR files and on generated programs.

use anyhow::{Result, ensure};
use sidepass_harness::mlir::{self, Checker};
use sidepass_harness::{Run, check_all};

use crate::binaries;

const MAX_MEDIAN_LINES: usize = 10;

#[derive(clap::Args)]
pub struct Seeds {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many seeds
    #[arg(long, default_value_t = 500)]
    count: u64,
    /// The size of each program
    #[arg(long, default_value_t = 10_000)]
    ops: u64,
}

pub fn corpus() -> Result<()> {
    let (sidepass, files) = (binaries::sidepass()?, mlir::corpus()?);
    let names = files.iter().map(|file| file.display().to_string());
    check_all(names, |file| Checker::new(&sidepass)?.check_file(file.as_ref()))?;
    println!(
        "{} files round-trip, normalize and diff, as written and in generic form",
        files.len()
    );
    Ok(())
}

pub fn twins(Seeds { seed, count, ops }: Seeds) -> Result<()> {
    let sidepass = binaries::sidepass()?;
    let check = |&seed: &u64| Checker::new(&sidepass)?.check_twins(ops, seed);
    let mut lines = check_all(seed..seed + count, check)?;
    lines.sort_unstable();
    let [median, ninth, most] =
        [50, 90, 100].map(|at| lines[(lines.len() * at / 100).min(lines.len() - 1)]);
    println!(
        "{count} seeds of {ops} ops: each twin has one normal form, each mutation is one change"
    );
    println!(
        "lines removed and added by a mutation: median {median}, 90th percentile {ninth}, most {most}"
    );
    ensure!(median <= MAX_MEDIAN_LINES, "the median is above {MAX_MEDIAN_LINES}");
    Ok(())
}

pub fn results(Seeds { seed, count, ops }: Seeds) -> Result<()> {
    let sidepass = binaries::sidepass()?;
    check_all(seed..seed + count, |&seed| {
        let program = mlir::generator(ops, seed).args(["--runnable", "--shuffle=1"]).text()?;
        Checker::new(&sidepass)?.check_result(&program)
    })?;
    println!("{count} programs of {ops} ops keep their results");
    Ok(())
}
