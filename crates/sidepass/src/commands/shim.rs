//! `sidepass shim build`: builds shims ahead of time, for machines that cannot.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use sidepass_wire::Abilities;

use crate::compiler::{Compiler, shim};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Build the shim for each compiler, and print its path
    Build {
        /// Put the shims in this folder, for --shim-dir, as well as in the cache
        #[arg(short, long, value_name = "DIR")]
        output: Option<PathBuf>,
        /// The compilers to build for
        #[arg(value_name = "COMPILER", default_value = "cc")]
        compilers: Vec<OsString>,
    },
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Action::Build { output: folder, compilers } = args.action;
    for name in compilers {
        let compiler = Compiler::identify(&name, &[])?;
        let whole = shim::provide_whole(&compiler)?;
        let mut path = shim::provide(&compiler, Abilities::empty(), None)?;
        if let Some(folder) = &folder {
            let contents = fs::read(whole)?;
            path = shim::path_in(folder, &compiler);
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .with_context(|| format!("cannot write to {}", folder.display()))?;
            output::write_file(&path, &contents)?;
        }
        writeln!(anstream::stdout(), "{}", path.display())?;
    }
    Ok(ExitCode::SUCCESS)
}
