//! GCC's c-torture execute suite: each program aborts if it was miscompiled.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sidepass_harness::{Compiler, Run, check_all, files_in, work_folder};

use crate::subject::{Subject, TRANSFORMS};

/// From Debian's gcc-12-source.
const ARCHIVES: &str = "/usr/src/gcc-12";
const SUITE: &str = "gcc.c-torture/execute";
const CPU_SECONDS: u32 = 20;

/// These abort unless GCC inlines a certain function, which counters make too large for that.
const NEED_INLINING: [&str; 1] = ["990208-1.c"];
const MORE_INLINING: &str = "--param=early-inlining-insns=100";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Only the programs whose name contains this
    #[arg(default_value = "")]
    filter: String,
}

pub fn run(args: Args) -> Result<()> {
    let suite = unpack()?;
    let mut sources = files_in(&suite, &["c"])?;
    sources.extend(files_in(&suite.join("ieee"), &["c"])?);
    sources.retain(|source| source.to_string_lossy().contains(&args.filter));
    let passes = [TRANSFORMS, &["zero-locals", "edge-coverage"]].concat();
    for compiler in args.subject.compilers(&passes)? {
        let names = sources.iter().map(|source| source.to_string_lossy());
        let passed = check_all(names, |name| check(&compiler, Path::new(&**name)))?;
        let count = passed.iter().filter(|passed| **passed).count();
        let broken = passed.len() - count;
        println!("{compiler}: {count} programs pass; {broken} more fail without sidepass too");
    }
    Ok(())
}

/// Whether the program passes. It is an error if it passes only without sidepass.
fn check(compiler: &Compiler, source: &Path) -> Result<bool> {
    let mut compiler = compiler.flags("-O2 -w").flags(&own_flags(source)?).cpu_limit(CPU_SECONDS);
    if NEED_INLINING.iter().any(|name| source.ends_with(name)) {
        compiler = compiler.flags(MORE_INLINING);
    }
    match build_and_run(&compiler, source) {
        Ok(()) => Ok(true),
        Err(_) if build_and_run(&compiler.plain(), source).is_err() => Ok(false),
        Err(error) => Err(error),
    }
}

fn build_and_run(compiler: &Compiler, source: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("program");
    compiler.build(source, &program)?;
    compiler.run(&program).current_dir(&folder).succeed()?;
    Ok(())
}

/// The flags of the file's `dg-options` and `dg-additional-options` that hold on every target.
fn own_flags(source: &Path) -> Result<String> {
    let bytes = fs::read(source)?;
    let text = String::from_utf8_lossy(&bytes);
    let directives = text.lines().filter(|line| line.contains("{ dg-") && !line.contains("target"));
    let flags = directives.filter_map(|line| line.split_once("-options ")?.1.split('"').nth(1));
    Ok(flags.collect::<Vec<_>>().join(" "))
}

/// Unpacks the suite, and the files of `gcc.dg` that some of its programs include.
fn unpack() -> Result<PathBuf> {
    let folder = work_folder("torture")?;
    let done = folder.join("unpacked");
    if !done.exists() {
        let archives = files_in(Path::new(ARCHIVES), &["xz"]).context("run scripts/setup sweep")?;
        let is_gcc = |path: &&PathBuf| path.to_string_lossy().contains("/gcc-12.");
        let archive = archives.iter().find(is_gcc).context("gcc-12-source has no GCC archive")?;
        let mut tar = Command::new("tar");
        tar.arg("-xf").arg(archive).args(["--strip-components=3", "--wildcards"]);
        tar.args([&format!("*/gcc/testsuite/{SUITE}"), "*/gcc/testsuite/gcc.dg"]);
        tar.current_dir(&folder).succeed()?;
        fs::write(done, "")?;
    }
    ensure!(folder.join(SUITE).is_dir(), "the archive has no {SUITE}");
    Ok(folder.join(SUITE))
}
