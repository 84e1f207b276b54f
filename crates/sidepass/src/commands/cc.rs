//! `sidepass cc`: becomes the compiler, with passes attached.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::compiler::whole_program::{self, Planned};
use crate::compiler::{Arguments, AttachOptions, Attachment, CommandLine, Goal};
use crate::compiler::{remote, replace_process};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: AttachOptions,
    /// The compiler and its arguments; ccache or distcc may come first
    #[arg(required = true, trailing_var_arg = true, value_name = "COMPILER")]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let line = CommandLine::split(args.command);
    let arguments = Arguments::read(&line.arguments);
    let mut pipeline = args.options.pipeline(&arguments)?;
    // A launcher may yet find a compiler that we cannot, and would run it without the passes.
    let is_missing = || line.launchers.is_empty() && which::which(&line.compiler).is_err();
    if pipeline.infos.is_empty() || arguments.goal == Goal::NoCode || is_missing() {
        return Ok(replace_process(line.with_flags(&[])));
    }
    let shim_dir = args.options.shim_dir.as_deref();
    let _open_plan = match whole_program::plan(&mut pipeline, &line, &arguments, shim_dir)? {
        Planned::NotAsked => None,
        Planned::In(file) => Some(file),
        Planned::Failed(output) => {
            io::stderr().write_all(&output.stderr)?;
            return Ok(ExitCode::from(output.status.code().unwrap_or(1) as u8));
        }
    };
    let attachment = Attachment::new(pipeline, &line.compiler, &arguments)?;
    Ok(replace_process(command(&attachment, &line, &arguments, shim_dir)?))
}

fn command(
    attachment: &Attachment,
    line: &CommandLine,
    arguments: &Arguments,
    shim_dir: Option<&Path>,
) -> Result<Command> {
    let has_side_files = attachment.has_side_files();
    if arguments.goal == Goal::Compile && !has_side_files && remote::uses_distcc(line) {
        return remote::send(attachment, line);
    }
    let mut flags = attachment.flags(arguments, shim_dir)?;
    if arguments.goal == Goal::Link {
        flags.extend(attachment.runtime_objects(arguments)?);
    }
    let mut command = line.with_flags(&flags);
    // No worker has the shim that these flags name.
    command.env("DISTCC_HOSTS", "localhost");
    if has_side_files {
        // A cache hit would read and write none of them.
        command.env("CCACHE_RECACHE", "1").env("SCCACHE_RECACHE", "1");
    }
    Ok(command)
}
