//! What sidepass's tests, sweeps and benchmarks share.
//!
//! Everything here drives the `sidepass` command and real compilers from outside, as a user does.
//! A test calls a check at a small size, and `cargo xtask sweep` calls the same check at full size.

pub mod affine;
mod afl;
mod batch;
mod browser;
mod cache;
pub mod cases;
pub mod compare_loops;
mod compiler;
pub mod csmith;
pub mod debian;
pub mod fidelity;
mod file_test;
mod garble;
pub mod generated_loops;
pub mod layout;
pub mod llvm_ir;
pub mod mlir;
mod packages;
pub mod parsers;
mod process;
mod program;
mod projects;
pub mod pypto;
mod remarks;
pub mod search_loops;
pub mod summary;
pub mod torture;
mod trial;
mod turns;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result};

pub use afl::afl_map;
pub use batch::check_all;
pub use browser::Browser;
pub use compiler::{Compiler, Family, Language};
pub use file_test::FileTest;
pub use garble::Conversation;
pub use packages::Package;
pub use process::{Outcome, Run, Usage};
pub use program::Behaviour;
pub use projects::{Project, Unit, sample_text};
pub use remarks::{Remark, read_remarks};
pub use trial::{Edits, Trial};
pub use turns::{Ratio, Rounds, in_turns};

/// The top folder of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is in crates/")
}

/// The folder of sample inputs that may lie beside the checkout.
pub fn shared() -> PathBuf {
    root().with_file_name("shared")
}

/// A file of this crate's `c` folder.
pub fn c_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("c").join(name)
}

/// An example, or a program of the crate `sidepass-test-passes`. All are brought up to date first.
pub fn test_binary(name: &str) -> Result<PathBuf> {
    static FOLDER: OnceLock<Result<PathBuf>> = OnceLock::new();
    let build = || {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--package=sidepass-test-passes", "--message-format=json"]);
        for example in root().join("examples").read_dir()? {
            let folder = example?.path();
            if folder.is_dir() {
                cargo.arg("--package").args(folder.file_name());
            }
        }
        let messages = cargo.current_dir(root()).text()?;
        let program = messages.lines().rev().find_map(|line| {
            let message: serde_json::Value = line.parse().ok()?;
            Some(Path::new(message["executable"].as_str()?).parent()?.to_owned())
        });
        program.context("cargo built no program")
    };
    match FOLDER.get_or_init(build) {
        Ok(folder) => Ok(folder.join(name)),
        Err(error) => anyhow::bail!("{error:#}"),
    }
}

/// A folder under `target/` for files that outlive one run.
pub fn work_folder(name: &str) -> Result<PathBuf> {
    let folder = root().join("target/harness").join(name);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// Tests that run at the same time may write and read the same file of a work folder.
fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let fresh = tempfile::NamedTempFile::new_in(path.parent().context("no folder")?)?;
    fs::write(&fresh, bytes)?;
    fresh.persist(path)?;
    Ok(())
}

/// The paths below `folder` that match a glob, sorted. There must be one.
pub fn matching(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let escaped = glob::Pattern::escape(&folder.to_string_lossy());
    let paths = glob::glob(&format!("{escaped}/{pattern}"))?.collect::<Result<Vec<_>, _>>()?;
    anyhow::ensure!(!paths.is_empty(), "{} has no {pattern}", folder.display());
    Ok(paths)
}

/// The files directly in `folder` that have one of `extensions`, sorted by name.
pub fn files_in(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))? {
        let path = entry?.path();
        if path.extension().is_some_and(|found| extensions.iter().any(|wanted| found == *wanted)) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
