//! The `sidepass` command.

mod bisect;
mod cache;
mod commands;
mod compiler;
mod config;
mod document;
mod output;
mod pipeline;
mod report;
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
    match Cli::parse().command.run() {
        Ok(code) => code,
        Err(error) if output::is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::error(format_args!("{error:#}"));
            ExitCode::from(TROUBLE)
        }
    }
}
