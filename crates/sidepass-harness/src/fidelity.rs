//! Checks on one compile: a pass that changes nothing leaves no trace, and dumps are valid MLIR.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::{Compiler, Language, Run, cache, files_in};

/// The command that compiles one fixed source file with a compiler, to an object file.
pub trait Compile: Fn(&Compiler, &Path) -> Command {}
impl<F: Fn(&Compiler, &Path) -> Command> Compile for F {}

/// How to compile a file that needs no flags of its own.
pub fn alone(source: &Path) -> impl Compile {
    move |compiler: &Compiler, object: &Path| {
        let mut command = compiler.command(Language::of(source));
        command.arg("-c").arg(source).arg("-o").arg(object);
        command
    }
}

/// Checks that the object file is, byte for byte, the plain compiler's, although the passes were
/// attached. Returns how many functions they saw.
pub fn check_identical(compiler: &Compiler, compile: impl Compile) -> Result<usize> {
    let build = |compiler: &Compiler| {
        let folder = tempfile::tempdir()?;
        let object = folder.path().join("unit.o");
        let said = String::from_utf8(compile(compiler, &object).succeed()?.stderr)?;
        anyhow::Ok((cache::digest(fs::read(object)?), said))
    };
    let plain = compiler.plain();
    // Debug info holds the flags, the working folder and the columns of the source.
    let mut preprocess = compile(&plain, Path::new("-"));
    let text = preprocess.arg("-E").succeed()?.stdout;
    let sources: Vec<_> = preprocess.get_args().filter_map(|file| fs::read(file).ok()).collect();
    let key =
        (plain.identity(), format!("{preprocess:?}"), std::env::current_dir()?, text, sources);
    let expected = cache::remember(key, || Ok(build(&plain)?.0))?;
    let (found, stats) = build(&compiler.options(["--stats"]))?;
    ensure!(found == expected, "the object differs from the plain compiler's");
    let counts = stats.lines().filter_map(|line| line.split_once(" seen")?.0.rsplit(' ').next());
    let counts: Vec<usize> = counts.map(str::parse).collect::<Result<_, _>>()?;
    ensure!(!counts.is_empty(), "no pass was attached to the compile:\n{stats}");
    Ok(counts.iter().sum())
}

/// Compiles a file, and drops the object.
pub fn compile_only(compiler: &Compiler, compile: impl Compile) -> Result<()> {
    let folder = tempfile::tempdir()?;
    compile(compiler, &folder.path().join("unit.o")).succeed()?;
    Ok(())
}

/// Runs `check` with a compiler that dumps its IR, then has `mlir-opt` read each dump.
/// Returns their number.
pub fn with_checked_dumps(
    compiler: &Compiler,
    check: impl FnOnce(&Compiler) -> Result<()>,
) -> Result<usize> {
    let folder = tempfile::tempdir()?;
    check(&compiler.options([Path::new("--dump-ir"), folder.path()]))?;
    let dumps = files_in(folder.path(), &["mlir"])?;
    let mut accepted = Vec::new();
    for dump in &dumps {
        let digest = cache::digest(fs::read(dump)?);
        if !accepted.contains(&digest) {
            let mut reader = Command::new("mlir-opt-22");
            reader.args(["--allow-unregistered-dialect", "-o", "/dev/null"]).arg(dump).succeed()?;
            accepted.push(digest);
        }
    }
    Ok(dumps.len())
}

/// Checks with GCC's `-fcompare-debug` that -g does not change the code that the passes produce.
pub fn check_debug_neutral(compiler: &Compiler, compile: impl Compile) -> Result<()> {
    compile_only(&compiler.flags("-g -fcompare-debug"), compile)
}
