//! `sidepass remote`: what distcc runs in the compiler's place, on a worker or here.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::compiler::{remote, replace_process};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, env = "SIDEPASS_SHIM_DIR")]
    shim_dir: Option<PathBuf>,
    /// The job, and then the compiler's arguments
    #[arg(required = true, trailing_var_arg = true)]
    words: Vec<OsString>,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    let job = args.words.remove(0);
    let command = remote::receive(&job.to_string_lossy(), args.words, args.shim_dir.as_deref())?;
    Ok(replace_process(command))
}
