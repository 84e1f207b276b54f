//! `sidepass completions`: prints a completion script for a shell.

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use crate::{Cli, output};

#[derive(clap::Args)]
pub struct Args {
    /// The shell to print it for
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "sidepass", &mut script);
    output::write_to(None, &script)?;
    Ok(ExitCode::SUCCESS)
}
