//! Builds the workspace's own programs for a task to run.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};

/// The optimized `sidepass` command, or the one that `$SIDEPASS` names.
pub fn sidepass() -> Result<PathBuf> {
    match env::var_os("SIDEPASS") {
        Some(path) => Ok(std::path::absolute(path)?),
        None => release("sidepass"),
    }
}

/// The optimized binary of an example pass, or the one beside `$SIDEPASS`.
pub fn example(name: &str) -> Result<PathBuf> {
    match env::var_os("SIDEPASS") {
        Some(_) => Ok(sidepass()?.with_file_name(name)),
        None => release(name),
    }
}

/// The optimized binary of the test passes that use the whole SDK, or the one beside `$SIDEPASS`.
pub fn sdk_passes() -> Result<PathBuf> {
    Ok(example("sidepass-test-passes")?.with_file_name("sdk-passes"))
}

/// The optimized binary of a package of this workspace.
fn release(package: &str) -> Result<PathBuf> {
    let status = Command::new(env!("CARGO"))
        .args(["build", "--release", "--package", package])
        .current_dir(sidepass_harness::root())
        .status()?;
    ensure!(status.success(), "cannot build {package}");
    // This program is TARGET/debug/xtask, wherever cargo keeps TARGET.
    let mut target = env::current_exe()?;
    target.pop();
    Ok(target.with_file_name("release").join(package))
}
