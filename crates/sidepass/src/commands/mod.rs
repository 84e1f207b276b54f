//! The subcommands. Each is a file with an `Args` and a `run`.

mod passes;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the passes and their options
    Passes(passes::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Passes(args) => passes::run(args),
        }
    }
}
