//! Finds the shim that fits a compiler, or builds it from the sources inside this program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, bail};

use super::{Compiler, run_tool};
use crate::{cache, output};

const SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shim_sources.rs"));

/// GCC takes the name of a plugin from the name of its file.
const FILE_NAME: &str = "sidepass.so";

const COMPILE_FLAGS: &[&str] =
    &["-c", "-std=gnu++17", "-O1", "-pipe", "-fPIC", "-fno-rtti", "-fvisibility=hidden"];
const LINK_FLAGS: &[&str] = &["-shared", "-Wl,--gc-sections,--as-needed,--exclude-libs,ALL"];

/// The shim for a compiler: from `prepared` if that folder is given, or else from the cache.
pub fn provide(compiler: &Compiler, prepared: Option<&Path>) -> Result<PathBuf> {
    let Some(folder) = prepared else {
        return cache::find_or_build(&key(compiler), FILE_NAME, |work| build(compiler, work));
    };
    let path = std::path::absolute(path_in(folder, compiler))?;
    if !path.is_file() {
        bail!(
            "{0} has no shim for this build of {1} and this version of sidepass; make one with \
             `sidepass shim build -o {0} {2}`",
            folder.display(),
            compiler.title(),
            compiler.program.display()
        );
    }
    Ok(path)
}

/// Where a folder of prepared shims holds the one for a compiler.
pub fn path_in(folder: &Path, compiler: &Compiler) -> PathBuf {
    folder.join(key(compiler)).join(FILE_NAME)
}

pub fn is_cached(compiler: &Compiler) -> bool {
    cache::find(&key(compiler), FILE_NAME).is_some()
}

fn key(compiler: &Compiler) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher
        .update(compiler.digest.as_bytes())
        .update([COMPILE_FLAGS, LINK_FLAGS].concat().join(" ").as_bytes());
    for (name, contents) in sources(compiler) {
        hasher.update(name.as_bytes()).update(&contents.len().to_le_bytes()).update(contents);
    }
    format!("{}-{}", compiler.host.shim_folder(), cache::short_hex(hasher.finalize()))
}

/// The shared files, and those of the compiler's family.
fn sources(compiler: &Compiler) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    let own = compiler.host.shim_folder();
    let is_foreign = move |name: &str| {
        let mut others = super::HOSTS.iter().map(|host| host.shim_folder()).filter(|f| *f != own);
        others.any(|folder| Path::new(name).starts_with(folder))
    };
    SOURCES.iter().copied().filter(move |(name, _)| !is_foreign(name))
}

/// The commands that build the shim in a folder of its sources.
pub struct Recipe {
    /// They run at the same time.
    compiles: [Command; 2],
    link: Command,
}

impl Recipe {
    /// An error says what is missing.
    pub fn new(compiler: &Compiler) -> Result<Self> {
        let host_flags = compiler.host.shim_build_flags(&compiler.facts)?;
        let (program, flags) = host_cxx(compiler)?;
        let cxx = |arguments: &[&str]| {
            let mut command = Command::new(&program);
            command.args(&flags).args(arguments);
            command
        };
        let mut compiles = [cxx(COMPILE_FLAGS), cxx(COMPILE_FLAGS)];
        compiles[0].arg(Path::new(compiler.host.shim_folder()).join("shim.cc")).args(host_flags);
        compiles[1].arg("session.cc");

        let mut link = cxx(LINK_FLAGS);
        // Loading libstdc++ would cost each compile about a millisecond.
        if run_tool(&mut cxx(&["-print-file-name=libstdc++.a"]))?.stdout.starts_with(b"/") {
            link.args(["-static-libstdc++", "-static-libgcc"]);
        }
        link.args(["shim.o", "session.o", "-o", FILE_NAME]);
        Ok(Self { compiles, link })
    }

    fn run(self, work: &Path) -> Result<()> {
        let run = |mut command: Command| run_tool(command.current_dir(work).env("TMPDIR", work));
        let [own, shared] = self.compiles;
        thread::scope(|scope| {
            let shared = scope.spawn(|| run(shared));
            run(own).and(shared.join().expect("running a tool does not panic"))
        })?;
        run(self.link).map(drop)
    }
}

fn build(compiler: &Compiler, work: &Path) -> Result<()> {
    let recipe = Recipe::new(compiler)?;
    for (name, contents) in sources(compiler) {
        let path = work.join(name);
        fs::create_dir_all(path.parent().unwrap_or(work))
            .and_then(|()| fs::write(&path, contents))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    output::note(format_args!("building the shim for {}; this happens once", compiler.title()));
    let _spinner = output::spinner("compiling");
    recipe.run(work).with_context(|| format!("cannot build the shim for {}", compiler.title()))
}

/// A C++ compiler for this machine, with its flags. `CXX` will not do: it may be a cross
/// compiler, or `sidepass cc` itself.
fn host_cxx(compiler: &Compiler) -> Result<(PathBuf, Vec<OsString>)> {
    if let Some(chosen) = env::var_os("SIDEPASS_CXX").filter(|chosen| !chosen.is_empty()) {
        if let Ok(program) = which::which(&chosen) {
            return Ok((program, Vec::new()));
        }
        let mut words = chosen.to_str().and_then(shlex::split).into_iter().flatten();
        let program = words.next().and_then(|name| which::which(name).ok());
        let program = program.with_context(|| format!("cannot find SIDEPASS_CXX, {chosen:?}"))?;
        return Ok((program, words.map(OsString::from).collect()));
    }
    let major = compiler.facts.major();
    let names = ["g++", "c++", "clang++", &format!("g++-{major}"), &format!("clang++-{major}")];
    let program = names.iter().find_map(|name| which::which(name).ok()).context(
        "building the shim needs a C++ compiler; install the package g++, or name one in \
         SIDEPASS_CXX",
    )?;
    Ok((program, Vec::new()))
}
