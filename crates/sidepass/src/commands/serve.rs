//! `sidepass serve` and `sidepass describe`: this program as the binary of the built-in passes.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {}

/// The server reads the command line itself, as in any pass binary.
pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    Ok(crate::pipeline::built_in_passes().run())
}
