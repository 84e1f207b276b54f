//! `sidepass cc`: becomes the compiler, with passes attached.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::compiler::whole_program::{self, Planned};
use crate::compiler::{Arguments, AttachOptions, Attachment, CommandLine, Compiler, Goal};
use crate::compiler::{Question, mixed_objects, remote, replace_process};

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
    let mut line = CommandLine::split(args.command);
    let question = Question::about(&line.arguments);
    let plain = || Ok(replace_process(line.with_flags(&[])));
    let files = question.operands().map(Path::new);
    let compiler = match args.options.names_no_pass(files) || question.names_no_input() {
        true => None,
        false => Some(Compiler::identify(&line.compiler, &question.toolchain_flags())),
    };
    let arguments = match &compiler {
        None => Arguments::default(),
        Some(Ok(compiler)) => Arguments::ask(compiler, &question),
        Some(Err(_)) => Arguments::unanswered(&question),
    };
    let mut pipeline = args.options.pipeline(&arguments)?;
    pipeline.start_remarks()?;
    // A launcher may yet find a compiler that we cannot, and would run it without the passes.
    let is_missing = || line.launchers.is_empty() && which::which(&line.compiler).is_err();
    let compiler = match compiler {
        _ if pipeline.infos.is_empty() || arguments.goal == Goal::NoCode => return plain(),
        Some(Ok(compiler)) => compiler,
        Some(Err(error)) if !is_missing() => return Err(error),
        _ => return plain(),
    };
    let shim_dir = args.options.shim_dir.as_deref();
    let planned = whole_program::plan(&mut pipeline, &compiler, &line, &arguments, &args.options)?;
    let _open_plan = match planned {
        Planned::NotAsked => None,
        Planned::In(file) => Some(file),
        Planned::Failed(output) => {
            io::stderr().write_all(&output.stderr)?;
            return Ok(ExitCode::from(output.status.code().unwrap_or(1) as u8));
        }
    };
    line.arguments.extend(mixed_objects::check(&pipeline, &line, &arguments)?);
    let attachment = Attachment::new(pipeline, compiler)?;
    attachment.note_obstacles(&arguments);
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
    let mut command = line.with_flags(&attachment.flags(arguments, shim_dir)?);
    // No worker has the shim that these flags name.
    command.env("DISTCC_HOSTS", "localhost");
    if has_side_files {
        // A cache hit would read and write none of them.
        command.env("CCACHE_RECACHE", "1").env("SCCACHE_RECACHE", "1");
    }
    Ok(command)
}
