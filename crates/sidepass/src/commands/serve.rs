//! `sidepass serve`: the server of the built-in passes, which a shim starts.

use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    Ok(sidepass_passes::server().serve())
}
