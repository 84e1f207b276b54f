//! Finds the shim that fits a compiler, or builds it from the sources inside this program.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, bail};
use sidepass_wire::Abilities;

use super::{Compiler, run_tool};
use crate::cache::{self, State};
use crate::output;

/// One embedded file.
struct Source {
    name: &'static str,
    contents: &'static [u8],
    digest: u64,
    /// The bits of the [`Abilities`] that it gives a shim.
    offers: u32,
    /// Whether it is a unit that is built only once a pass needs it.
    is_optional: bool,
}

// The digests are not meant to be read.
#[allow(clippy::unreadable_literal)]
const SOURCES: &[Source] = include!(concat!(env!("OUT_DIR"), "/shim_sources.rs"));

/// GCC takes the name of a plugin from the name of its file.
const FILE_NAME: &str = "sidepass.so";

/// Ends the key of a shim that has every unit.
const WHOLE: &str = "whole";

const COMPILE_FLAGS: &[&str] =
    &["-c", "-std=gnu++17", "-O1", "-pipe", "-fPIC", "-fno-rtti", "-fvisibility=hidden"];
const LINK_FLAGS: &[&str] = &["-shared", "-Wl,--gc-sections,--as-needed,--exclude-libs,ALL"];

/// All that a compiler's shim can do, once each of its units is built.
pub fn abilities(compiler: &Compiler) -> Abilities {
    offers(units(compiler, Abilities::all()))
}

fn offers(units: impl Iterator<Item = &'static Source>) -> Abilities {
    units.map(|unit| Abilities::from_bits_retain(unit.offers)).collect()
}

/// What the shim that serves these needs can do.
pub fn abilities_for(compiler: &Compiler, needs: Abilities) -> Abilities {
    offers(units(compiler, needs))
}

/// The shim for a compiler that meets some needs: from `prepared` if that folder is given, or else
/// from the cache.
pub fn provide(compiler: &Compiler, needs: Abilities, prepared: Option<&Path>) -> Result<PathBuf> {
    let Some(folder) = prepared else {
        let extra: Vec<&str> =
            units(compiler, needs).filter(|it| it.is_optional).map(stem).collect();
        // One that was built ahead of time serves all needs.
        let whole = cache::path_of(&[&key(compiler), WHOLE].join("+"), FILE_NAME)?;
        if !extra.is_empty() && State::of(&whole) == State::Whole {
            return Ok(whole);
        }
        let key = [vec![key(compiler).as_str()], extra].concat().join("+");
        return cache::find_or_build(&key, FILE_NAME, |work| build(compiler, needs, work));
    };
    let path = std::path::absolute(path_in(folder, compiler))?;
    let problem = match State::of(&path) {
        State::Whole => return Ok(path),
        State::Damaged => format!("{} is damaged", path.display()),
        State::Missing => format!(
            "{} has no shim for this build of {} and this version of sidepass",
            folder.display(),
            compiler.title()
        ),
    };
    let (folder, program) = (folder.display(), compiler.program.display());
    bail!("{problem}; make one with `sidepass shim build -o {folder} {program}`")
}

/// Builds the shim with each unit whose headers are installed.
pub fn provide_whole(compiler: &Compiler) -> Result<PathBuf> {
    let mut needs = Abilities::empty();
    for unit in units(compiler, Abilities::all()).filter(|unit| unit.is_optional) {
        let offered = Abilities::from_bits_retain(unit.offers);
        match compiler.host.shim_build_flags(&compiler.facts, offered) {
            Ok(_) => needs |= offered,
            Err(missing) => output::note(format_args!("some passes will not run: {missing}")),
        }
    }
    if abilities_for(compiler, needs) != abilities(compiler) {
        return provide(compiler, needs, None);
    }
    let key = [&key(compiler), WHOLE].join("+");
    cache::find_or_build(&key, FILE_NAME, |work| build(compiler, needs, work))
}

/// Where a folder of prepared shims holds the one for a compiler.
pub fn path_in(folder: &Path, compiler: &Compiler) -> PathBuf {
    folder.join(key(compiler)).join(FILE_NAME)
}

pub fn path_in_cache(compiler: &Compiler) -> Result<PathBuf> {
    cache::path_of(&key(compiler), FILE_NAME)
}

fn key(compiler: &Compiler) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher
        .update(compiler.digest.as_bytes())
        .update([COMPILE_FLAGS, LINK_FLAGS].concat().join(" ").as_bytes());
    for source in sources(compiler) {
        hasher.update(&source.digest.to_le_bytes());
    }
    format!("{}-{}", compiler.host.shim_folder(), cache::short_hex(hasher.finalize()))
}

/// The shared files, and those of the compiler's family.
fn sources(compiler: &Compiler) -> impl Iterator<Item = &'static Source> + use<> {
    let own = compiler.host.shim_folder();
    SOURCES.iter().filter(move |it| it.name.split_once('/').is_none_or(|(folder, _)| folder == own))
}

/// The translation units of the shim that meets these needs.
fn units(compiler: &Compiler, needs: Abilities) -> impl Iterator<Item = &'static Source> + use<> {
    let is_needed = move |unit: &Source| !unit.is_optional || unit.offers & needs.bits() != 0;
    sources(compiler).filter(move |source| source.name.ends_with(".cc") && is_needed(source))
}

fn stem(unit: &Source) -> &'static str {
    unit.name.rsplit('/').next().unwrap_or_default().trim_end_matches(".cc")
}

/// Checks that a shim can be built. An error says what is missing.
pub fn check_buildable(compiler: &Compiler) -> Result<()> {
    compiler.host.shim_build_flags(&compiler.facts, Abilities::empty())?;
    host_cxx(compiler).map(drop)
}

/// Each unit's object is cached, so that a shim with one more unit compiles only that.
fn build(compiler: &Compiler, needs: Abilities, work: &Path) -> Result<()> {
    let host_flags = compiler.host.shim_build_flags(&compiler.facts, needs)?;
    let (program, flags) = host_cxx(compiler)?;
    let cxx = |arguments: &[&str]| {
        let mut command = Command::new(&program);
        command.args(&flags).args(arguments).current_dir(work).env("TMPDIR", work);
        command
    };
    for Source { name, contents, .. } in sources(compiler) {
        let path = work.join(name);
        fs::create_dir_all(path.parent().unwrap_or(work))
            .and_then(|()| fs::write(&path, contents))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    output::note(format_args!("building the shim for {}; this happens once", compiler.title()));
    let _spinner = output::spinner("compiling");

    let (key, failure) =
        (key(compiler), || format!("cannot build the shim for {}", compiler.title()));
    let object_of = |unit: &Source| {
        cache::find_or_build(&format!("unit-{}-{key}", stem(unit)), "unit.o", |folder| {
            let mut compile = cxx(COMPILE_FLAGS);
            // The shared unit holds the codec, which is worth its usual flags.
            compile.args(if unit.name.contains('/') { &host_flags[..] } else { &[] });
            run_tool(compile.arg(unit.name).arg("-o").arg(folder.join("unit.o"))).map(drop)
        })
    };
    let objects: Result<Vec<PathBuf>> = thread::scope(|scope| {
        let compiles: Vec<_> =
            units(compiler, needs).map(|unit| scope.spawn(|| object_of(unit))).collect();
        compiles.into_iter().map(|it| it.join().expect("running a tool does not panic")).collect()
    });

    let mut link = cxx(LINK_FLAGS);
    // Loading libstdc++ would cost each compile about a millisecond.
    if run_tool(&mut cxx(&["-print-file-name=libstdc++.a"]))?.stdout.starts_with(b"/") {
        link.args(["-static-libstdc++", "-static-libgcc"]);
    }
    link.args(objects.with_context(failure)?).args(["-o", FILE_NAME]);
    run_tool(&mut link).map(drop).with_context(failure)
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
