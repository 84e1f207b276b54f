//! `sidepass flags`: prints what `cc` would add, for builds that cannot take a launcher.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::compiler::{
    Arguments, AttachOptions, Attachment, CommandLine, Compiler, Goal, Question,
};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: AttachOptions,
    /// Print the flags for a link, with the run-time code of the passes
    #[arg(long)]
    link: bool,
    /// The compiler, and any arguments that choose its target or name the source
    #[arg(required = true, trailing_var_arg = true, value_name = "COMPILER")]
    #[arg(value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let line = CommandLine::split(args.command);
    // The arguments are only a part of a command, so an empty file makes them a whole one.
    let stand_in = ["-c", "-xc", "/dev/null"].map(OsString::from);
    let question = Question::about(&[&line.arguments[..], &stand_in].concat());
    let compiler = Compiler::identify(&line.compiler, &question.toolchain_flags());
    let mut arguments = match &compiler {
        Ok(compiler) => Arguments::ask(compiler, &question),
        Err(_) => Arguments::unanswered(&question),
    };
    arguments.goal = if args.link { Goal::Link } else { Goal::Compile };
    arguments.compiles.sources.retain(|source| source != Path::new("/dev/null"));
    if !args.link && arguments.compiles.sources.is_empty() {
        let passes = args.options.with_config(&arguments)?.passes;
        ensure!(
            passes.iter().all(|pass| pass.files.admits_all()),
            "the config chooses passes by file, so name the source after the compiler"
        );
    }
    let pipeline = args.options.pipeline(&arguments)?;
    pipeline.start_remarks()?;
    let mut flags = Vec::new();
    if !pipeline.infos.is_empty() {
        let attachment = Attachment::new(pipeline, compiler?)?;
        flags = attachment.flags(&arguments, args.options.shim_dir.as_deref())?;
        let with_runtime = attachment.pipeline.infos.iter().find(|info| info.runtime.is_some());
        if let Some(info) = with_runtime.filter(|_| !args.link) {
            let name = &info.name;
            output::note(format_args!("pass '{name}' has run-time code: link with `flags --link`"));
        }
    }
    let words: Vec<Vec<u8>> =
        flags.iter().map(|flag| quote(flag.as_bytes())).collect::<Result<_>>()?;
    output::write_to(None, &[words.join(&b' '), vec![b'\n']].concat())?;
    Ok(ExitCode::SUCCESS)
}

/// Quotes only what a shell would misread, so that the usual flags also work in `$(...)`.
fn quote(flag: &[u8]) -> Result<Vec<u8>> {
    let is_plain = |byte: &u8| {
        !byte.is_ascii() || byte.is_ascii_alphanumeric() || b"-_=+,.:/@%".contains(byte)
    };
    Ok(if flag.iter().all(is_plain) {
        flag.to_vec()
    } else {
        shlex::bytes::try_quote(flag)?.into_owned()
    })
}
