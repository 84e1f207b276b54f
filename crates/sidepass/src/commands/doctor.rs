//! `sidepass doctor`: checks each compiler, and says what is missing.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::io::Write;
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Result, bail};
use sidepass_wire::Abilities;

use crate::cache::{self, State};
use crate::compiler::{Compiler, run_tool, shim};
use crate::output::{BOLD, GREEN, RED};

#[derive(clap::Args)]
pub struct Args {
    /// The compilers to check [default: every GCC and Clang on PATH]
    #[arg(value_name = "COMPILER")]
    compilers: Vec<OsString>,
    /// Also build each shim, and run a pass with it
    #[arg(long)]
    build: bool,
}

/// It succeeds if every compiler named is ready or, when none is named, any that was found.
pub fn run(args: Args) -> Result<ExitCode> {
    let mut out = anstream::stdout();
    match cache::writable_folder() {
        Ok(folder) => writeln!(out, "{BOLD}cache{BOLD:#}: {}", folder.display())?,
        Err(error) => writeln!(out, "{BOLD}cache{BOLD:#}: {RED}problem{RED:#}: {error:#}")?,
    }
    let is_search = args.compilers.is_empty();
    let names = if is_search { compilers_on_path() } else { args.compilers };
    if names.is_empty() {
        writeln!(
            out,
            "{RED}problem{RED:#}: there is no compiler on PATH; install the package gcc"
        )?;
    }
    let mut seen = HashSet::new();
    let mut ready = 0;
    for name in &names {
        let compiler = Compiler::identify(name, &[]);
        if is_search && compiler.as_ref().is_ok_and(|found| !seen.insert(found.digest.clone())) {
            continue;
        }
        let title = compiler.as_ref().map_or("unknown".to_owned(), Compiler::title);
        writeln!(out, "{BOLD}{}{BOLD:#}: {title}", name.display())?;
        match compiler.and_then(|compiler| examine(&compiler, args.build)) {
            Ok(state) => {
                ready += 1;
                writeln!(out, "    {GREEN}ok{GREEN:#}: {state}")?;
            }
            Err(error) => writeln!(out, "    {RED}problem{RED:#}: {error:#}")?,
        }
    }
    let is_healthy = if is_search { ready > 0 } else { ready == names.len() };
    Ok(if is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn examine(compiler: &Compiler, build: bool) -> Result<&'static str> {
    if build {
        shim::provide(compiler, Abilities::empty(), None)?;
        try_a_pass(compiler)?;
        return Ok("it runs passes");
    }
    let path = shim::path_in_cache(compiler)?;
    match State::of(&path) {
        State::Whole => Ok("its shim is built"),
        State::Damaged => {
            bail!("its shim {} is damaged; --build or the next compile mends it", path.display())
        }
        State::Missing => {
            shim::check_buildable(compiler)?;
            cache::writable_folder()?;
            Ok("its shim will be built on first use")
        }
    }
}

fn try_a_pass(compiler: &Compiler) -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("probe.c"), "int twice(int x) { return x + x; }\n")?;
    let mut command = Command::new(env::current_exe()?);
    command.args(["cc", "--no-config", "--verify", "-p", "identity"]).arg(&compiler.program);
    run_tool(command.args(["-O2", "-S", "probe.c"]).current_dir(&folder)).map(drop)
}

/// Shortest first, so that a compiler with many names is shown under its usual one.
fn compilers_on_path() -> Vec<OsString> {
    let path = env::var_os("PATH").unwrap_or_default();
    let entries = env::split_paths(&path).filter_map(|folder| fs::read_dir(folder).ok()).flatten();
    let names: BTreeSet<(usize, String)> = entries
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .filter(|name| is_c_compiler(name) && which::which(name).is_ok())
        .map(|name| (if name == "cc" { usize::MAX } else { name.len() }, name))
        .collect();
    names.into_iter().map(|(_, name)| name.into()).collect()
}

/// Such as `gcc`, `clang-19` or `aarch64-linux-gnu-gcc-12`, but not `gcc-ar`.
fn is_c_compiler(name: &str) -> bool {
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    matches!(name, "cc" | "gcc" | "clang") || name.ends_with("-gcc")
}
