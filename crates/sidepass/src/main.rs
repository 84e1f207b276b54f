//! The `sidepass` command.

mod bisect;
mod cache;
mod change;
mod commands;
mod compiler;
mod config;
mod document;
mod format;
mod log;
mod output;
mod pipeline;
mod profile_report;
mod report;
mod snapshot;
mod view;

use std::process::ExitCode;

use clap::Parser;

/// The exit code when sidepass could not do its job. Code 1 is left for an answer, as in `diff`.
const TROUBLE: u8 = 2;

/// Write a compiler pass once, in safe Rust, and run it in stock GCC or Clang.
#[derive(Parser)]
#[command(name = "sidepass", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match commands::Command::for_a_compile().unwrap_or_else(|| Cli::parse().command).run() {
        Ok(code) => code,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::error(format_args!("{error:#}"));
            ExitCode::from(TROUBLE)
        }
    }
}
