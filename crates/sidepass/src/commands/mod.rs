//! The subcommands. Each is a file with an `Args` and a `run`.

mod bisect;
mod cc;
mod completions;
mod diff;
mod doctor;
mod flags;
mod layout;
mod new;
mod opt;
mod passes;
mod remote;
mod replay;
mod report;
mod serve;
mod shim;
mod view;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a compiler with passes attached
    Cc(cc::Args),
    /// Print the compiler flags that attach passes, for builds that cannot take a launcher
    Flags(flags::Args),
    /// Read an MLIR file or a PyPTO dump, run passes on it and print it
    Opt(opt::Args),
    /// Compare two files or folders by structure, or show what each pass of a log changed
    Diff(diff::Args),
    /// Draw compiler dumps, MLIR files and PyPTO graphs on one HTML page
    View(view::Args),
    /// Plan, patch and check the layout of C structs
    Layout(layout::Args),
    /// List the passes and their options
    Passes(passes::Args),
    /// Check each compiler, and name what is missing
    Doctor(doctor::Args),
    /// Show remarks as a table, or as SARIF
    Report(report::Args),
    /// Find the edit that makes a build-and-test command fail
    Bisect(bisect::Args),
    /// Run a pass again on a recorded compile, with no compiler
    Replay(replay::Args),
    /// Write a crate with a working pass and a test
    New(new::Args),
    /// Build shims ahead of time
    Shim(shim::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    #[command(hide = true)]
    Remote(remote::Args),
    #[command(hide = true, alias = "describe")]
    Serve(serve::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Cc(args) => cc::run(args),
            Self::Flags(args) => flags::run(args),
            Self::Opt(args) => opt::run(args),
            Self::Diff(args) => diff::run(args),
            Self::View(args) => view::run(args),
            Self::Layout(args) => layout::run(args),
            Self::Passes(args) => passes::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Report(args) => report::run(args),
            Self::Bisect(args) => bisect::run(args),
            Self::Replay(args) => replay::run(args),
            Self::New(args) => new::run(args),
            Self::Shim(args) => shim::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Remote(args) => remote::run(args),
            Self::Serve(args) => serve::run(args),
        }
    }
}
