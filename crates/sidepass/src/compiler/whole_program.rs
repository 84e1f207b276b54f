//! `-p struct-reorder:whole-program=true`: gathers facts and plans, before the real compile.

use std::fs::{self, File};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use rustix::io::{FdFlags, fcntl_setfd};
use sidepass_layout::{Plan, Program, StructFacts, StructReorder, Wishes};
use sidepass_wire::PassSetup;

use super::{Arguments, AttachOptions, Attachment, CommandLine, Compiler};
use crate::pipeline::{PassOptions, Pipeline, Request};

/// What came of the first compile.
pub enum Planned {
    NotAsked,
    /// The plan, in a file with no name that the compiler inherits. So nothing is left to delete.
    In(File),
    /// The compiler refused the source.
    Failed(Output),
}

fn asks(pass: &PassSetup) -> bool {
    let is_on =
        |(key, value): &(String, String)| key == StructReorder::WHOLE_PROGRAM && value == "true";
    pass.name == StructReorder::NAME && pass.options.iter().any(is_on)
}

/// Gives the pass that asks for it a plan for the sources of this command.
pub fn plan(
    pipeline: &mut Pipeline,
    compiler: &Compiler,
    line: &CommandLine,
    arguments: &Arguments,
    options: &AttachOptions,
) -> Result<Planned> {
    let pass = pipeline.setup.passes.iter_mut().find(|pass| asks(pass));
    let Some(pass) = pass.filter(|_| !arguments.compiles.sources.is_empty()) else {
        return Ok(Planned::NotAsked);
    };
    ensure!(
        pass.options.iter().all(|(key, _)| key != "plan"),
        "struct-reorder takes plan=PLAN or whole-program=true, not both"
    );
    let is_stream = |source: &Path| {
        source == Path::new("-")
            || source.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
    };
    ensure!(
        !arguments.compiles.sources.iter().any(|source| is_stream(source)),
        "whole-program compiles twice, so it cannot read its source from a pipe"
    );

    let (facts, shim_dir) = (tempfile::tempdir()?, options.shim_dir.as_deref());
    let allocators = options.config(arguments)?.unwrap_or_default().layout.allocators;
    let options = vec![("dir".into(), Some(facts.path().to_string_lossy().into()))];
    let passes = vec![Request { name: StructFacts::NAME.into(), options, ..Request::default() }];
    let first = Attachment::new(
        PassOptions { passes, ..PassOptions::default() }.resolve()?,
        compiler.clone(),
    );
    let flags = first.context("struct-reorder cannot plan")?.flags(arguments, shim_dir)?;
    let mut command = Command::new(&line.compiler);
    let output = command
        .args(flags)
        .args(["-fsyntax-only", "-w"])
        .args(&line.arguments)
        .stdin(Stdio::null())
        .output()?;
    if !output.status.success() {
        return Ok(Planned::Failed(output));
    }

    let mut file = tempfile::tempfile()?;
    let seed = pass.options.iter().find(|(key, _)| key == StructReorder::SHUFFLE);
    let wishes =
        Wishes { shuffle: seed.and_then(|(_, seed)| seed.parse().ok()), ..Wishes::default() };
    let program = Program::read(facts.path())?.with_allocators(allocators);
    file.write_all(Plan::new(&program, wishes).0.to_string().as_bytes())?;
    fcntl_setfd(&file, FdFlags::empty())?;
    let path = fs::canonicalize("/proc/self/fd")
        .context("whole-program needs /proc")?
        .join(file.as_raw_fd().to_string());
    pass.options.push(("plan".into(), path.to_string_lossy().into()));
    Ok(Planned::In(file))
}
