//! What sidepass's tests, sweeps and benchmarks share.
//!
//! Everything here drives the `sidepass` command and real compilers from outside, as a user does.
//! A test calls a check at a small size, and `cargo xtask sweep` calls the same check at full size.

pub mod affine;
mod compiler;
mod process;
mod remarks;

use std::path::{Path, PathBuf};

pub use compiler::{Compiler, Family, Language};
pub use process::{Outcome, Run, Usage};
pub use remarks::{Remark, read_remarks};

/// The top folder of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is in crates/")
}

/// The folder of sample inputs that may lie beside the checkout.
pub fn shared() -> PathBuf {
    root().with_file_name("shared")
}

/// The files directly in `folder` that have one of `extensions`, sorted by name.
pub fn files_in(folder: &Path, extensions: &[&str]) -> anyhow::Result<Vec<PathBuf>> {
    use anyhow::Context;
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
