//! Compiles the C source that a pass wants linked into the program.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::{Arguments, Compiler, run_tool};
use crate::cache;
use crate::pipeline::Pipeline;

const SOURCE: &str = "sidepass-runtime.c";
const OBJECT: &str = "sidepass-runtime.o";

/// One object for each distinct run-time source, made for the target of the link.
pub fn objects(
    pipeline: &Pipeline,
    compiler: &Compiler,
    arguments: &Arguments,
) -> Result<Vec<PathBuf>> {
    let mut objects = Vec::new();
    for info in &pipeline.infos {
        let Some(source) = &info.runtime else { continue };
        let object = object(source, compiler, arguments)
            .with_context(|| format!("cannot compile the run-time code of pass '{}'", info.name))?;
        if !objects.contains(&object) {
            objects.push(object);
        }
    }
    Ok(objects)
}

fn object(source: &str, compiler: &Compiler, arguments: &Arguments) -> Result<PathBuf> {
    let flags = || arguments.target_flags.iter();
    let mut inputs = vec![compiler.program.clone(), (&compiler.digest).into(), source.into()];
    inputs.extend(flags().cloned());
    cache::find_or_build(&format!("runtime-{}", cache::digest(&inputs)), OBJECT, |work| {
        fs::write(work.join(SOURCE), source)?;
        // The flags may hold relative paths, so this runs where the link does.
        let mut command = Command::new(&compiler.program);
        command.args(flags()).args(["-O2", "-fPIC", "-c", "-xc"]).arg(work.join(SOURCE));
        command.arg(format!("-ffile-prefix-map={}/=", work.display()));
        run_tool(command.arg("-o").arg(work.join(OBJECT))).map(drop)
    })
}
