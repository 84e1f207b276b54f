//! `sidepass replay`: runs a pass again on a recorded compile.

use std::env;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, anyhow};
use sidepass_sdk::internal::recorded_server;

use crate::compiler::replace_process;
use crate::pipeline::{built_in_passes, locate_server};

/// Every pass binary takes `replay FILE`. This tells a sidepass that it is being run as one.
const AS_SERVER: &str = "SIDEPASS_REPLAY_AS_SERVER";

#[derive(clap::Args)]
pub struct Args {
    /// The recording that the compiler's error named
    file: PathBuf,
    /// Run this build of the pass binary, and not the one that was recorded
    #[arg(long, value_name = "BIN")]
    server: Option<PathBuf>,
    /// Run it under this command, such as 'gdb --args'
    #[arg(long, value_name = "COMMAND")]
    debugger: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if env::var_os(AS_SERVER).is_some() {
        return Ok(built_in_passes().replay(&args.file));
    }
    let recorded = recorded_server(&args.file).map_err(|error| anyhow!(error))?;
    let server = locate_server(&args.server.unwrap_or(recorded))?;
    let debugger = shlex::split(&args.debugger.unwrap_or_default())
        .context("the command of --debugger has an unclosed quote")?;
    let mut words = debugger.into_iter().map(PathBuf::from).chain([server.clone()]);
    let mut command = Command::new(words.next().unwrap_or(server));
    command.args(words).arg("replay").arg(args.file).env(AS_SERVER, "1");
    Ok(replace_process(command))
}
