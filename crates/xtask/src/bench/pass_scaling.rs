//! How the cost of each built-in pass grows with a function ten times larger.
//!
//! It measures the pass server alone: the compiler's own cost grows faster, and would hide it.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, iter};

use anyhow::{Context, Result};
use sidepass_harness::{Compiler, Language, Run};

use super::compile_scaling::many_loops;
use crate::binaries;
use crate::subject::Hosts;

const PASSES: [&str; 9] = [
    "identity",
    "widen-compare:at=early",
    "licm",
    "loop-summary",
    "inline-summary",
    "locals-summary",
    "struct-summary",
    "struct-facts:dir=facts",
    "struct-reorder:whole-program=true",
];

const SMALL: usize = 50;
const SMALL_RUNS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
    /// Measure only these passes
    passes: Vec<String>,
}

#[derive(clap::Args)]
pub struct MeterArgs {
    report: PathBuf,
    server: OsString,
}

/// CPU seconds and peak bytes.
type Cost = (f64, f64);

pub fn run(args: Args) -> Result<()> {
    let passes = if args.passes.is_empty() { PASSES.map(String::from).into() } else { args.passes };
    let folder = tempfile::tempdir()?;
    let server = metered_server(folder.path())?;
    for compiler in args.hosts.launched()? {
        println!("{compiler}, from {SMALL} to {} pairs of loops in one function:", 10 * SMALL);
        for pass in &passes {
            let compiler = compiler.options(["-p", pass, "--server"]).options([&server]);
            let cost = |size| cost(&compiler, folder.path(), size);
            let mut runs: Vec<Cost> =
                iter::repeat_n(SMALL, SMALL_RUNS).map(cost).collect::<Result<_>>()?;
            runs.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (small, large) = (runs[SMALL_RUNS / 2], cost(10 * SMALL)?);
            println!(
                "  {pass:34}{:5.1} times the CPU time (now {:.0} ms), {:.1} times the memory",
                large.0 / small.0,
                large.0 * 1000.0,
                large.1 / small.1
            );
        }
    }
    Ok(())
}

/// A pass binary that is the built-in one, and leaves its cost in the file `cost`.
fn metered_server(folder: &Path) -> Result<PathBuf> {
    let (path, xtask, sidepass) =
        (folder.join("server"), env::current_exe()?, binaries::sidepass()?);
    let serve = format!("exec {xtask:?} bench meter cost {sidepass:?}");
    fs::write(&path, format!("#!/bin/sh\n[ $1 = serve ] && {serve}\nexec {sidepass:?} \"$@\"\n"))?;
    fs::set_permissions(&path, Permissions::from_mode(0o755))?;
    Ok(path)
}

pub fn meter(args: MeterArgs) -> Result<()> {
    let used = Command::new(args.server).arg("serve").measure()?;
    Ok(fs::write(args.report, format!("{} {}", used.cpu.as_secs_f64(), used.peak_bytes))?)
}

fn cost(compiler: &Compiler, folder: &Path, size: usize) -> Result<Cost> {
    fs::write(folder.join("input.c"), many_loops(size))?;
    fs::write(folder.join("cost"), "")?;
    // With -flto the compiler stops soon after the early stage, which saves minutes.
    compiler
        .command(Language::C)
        .args(["-O1", "-flto", "-S", "input.c"])
        .current_dir(folder)
        .succeed()?;
    let report = fs::read_to_string(folder.join("cost"))?;
    let (cpu, bytes) = report.split_once(' ').context("the server did not run to its end")?;
    Ok((cpu.parse()?, bytes.parse()?))
}
