//! `sidepass man`: writes the manual pages that the packages install.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::CommandFactory;

use crate::Cli;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write them in, which must exist
    folder: PathBuf,
}

pub fn run(Args { folder }: Args) -> Result<ExitCode> {
    clap_mangen::generate_to(Cli::command(), &folder)
        .with_context(|| format!("cannot write in {}", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}
