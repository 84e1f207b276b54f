//! The subcommands. Each is a file with an `Args` and a `run`.

mod bisect;
mod blame;
mod cc;
mod completions;
mod diff;
mod doctor;
mod flags;
mod layout;
mod man;
mod new;
mod opt;
mod passes;
mod remote;
mod replay;
mod report;
mod serve;
mod shim;
mod textconv;
mod view;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Args, FromArgMatches};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a compiler with passes attached
    Cc(cc::Args),
    /// Print the compiler flags that attach passes, for builds that cannot take a launcher
    Flags(flags::Args),
    /// Read a file of MLIR, LLVM IR or PyPTO, run passes on it and print it
    Opt(opt::Args),
    /// Compare two files or folders by structure, or show what each pass of a log changed
    Diff(diff::Args),
    /// Name the pass that made an op of a log, and those that changed it since
    Blame(blame::Args),
    /// Print a file's comments and its normal form, for git to compare
    Textconv(textconv::Args),
    /// Show programs, or what each pass changed in them, on one HTML page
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
    Man(man::Args),
    #[command(hide = true)]
    Remote(remote::Args),
    #[command(hide = true, alias = "describe")]
    Serve(serve::Args),
}

impl Command {
    /// Reads the two command lines that each compile pays for, without setting up the parsers of
    /// all the others. Help and errors are left to the whole parser.
    pub fn for_a_compile() -> Option<Self> {
        let words: Vec<OsString> = env::args_os().skip(1).collect();
        match words.first()?.to_str()? {
            "serve" if words.len() == 1 => Some(Self::Serve(serve::Args {})),
            "cc" => {
                let parser = cc::Args::augment_args(clap::Command::new("cc"));
                let mut matches = parser.try_get_matches_from(words).ok()?;
                cc::Args::from_arg_matches_mut(&mut matches).ok().map(Self::Cc)
            }
            _ => None,
        }
    }

    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Cc(args) => cc::run(args),
            Self::Flags(args) => flags::run(args),
            Self::Opt(args) => opt::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Blame(args) => blame::run(args),
            Self::Textconv(args) => textconv::run(args),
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
            Self::Man(args) => man::run(args),
            Self::Remote(args) => remote::run(args),
            Self::Serve(args) => serve::run(args),
        }
    }
}
