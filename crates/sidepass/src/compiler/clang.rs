//! Clang, which loads the shim as a plugin of LLVM's pass manager.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sidepass_wire::{Events, PassSetup, Placement, Setup, Wants};

use super::{Arguments, Facts, Host, Probe, joined};
use crate::pipeline::Pipeline;

const OLDEST_VERSION: u32 = 19;

pub struct Clang;

impl Host for Clang {
    fn name(&self) -> &'static str {
        "Clang"
    }

    fn shim_folder(&self) -> &'static str {
        "llvm"
    }

    fn recognize(&self, probe: &mut Probe) -> Result<Option<Facts>> {
        let Some(version) = probe.word_after("clang version ") else { return Ok(None) };
        let version = version.to_owned();
        let target = probe.line("Target: ").unwrap_or_default().to_owned();
        let job = probe.commands().find(|words| words.get(1).is_some_and(|word| word == "-cc1"));
        let program = job.and_then(|words| which::which(&words[0]).ok()?.canonicalize().ok());
        let program = program.context("cannot find the program that Clang compiles with")?;
        probe.depend_on(&program);
        let prefix = program.ancestors().nth(2).unwrap_or(Path::new("/")).to_owned();
        let backend = shared_llvm(&prefix, &version).unwrap_or(program);
        Ok(Some(Facts { version, target, backend, headers: prefix.join("include") }))
    }

    fn shim_build_flags(&self, facts: &Facts) -> Result<Vec<OsString>> {
        let (version, major) = (&facts.version, facts.major());
        ensure!(
            major >= OLDEST_VERSION,
            "Clang {version} is too old; sidepass needs Clang {OLDEST_VERSION} or newer"
        );
        ensure!(
            facts.headers.join("llvm/Passes/PassBuilder.h").is_file(),
            "the headers of LLVM {version} are missing from {}; on Debian or Ubuntu, install the \
             package llvm-{major}-dev",
            facts.headers.display()
        );
        // `-isystem /usr/include` would break the C++ library's `#include_next`.
        let headers = joined("-I", &facts.headers);
        // At -O1 the build would take a quarter longer.
        Ok(vec![headers, "-DNDEBUG".into(), "-Og".into()])
    }

    fn check(&self, pipeline: &Pipeline) -> Result<()> {
        for pass in &pipeline.setup.passes {
            if let Some(need) = unmet_need(pass) {
                bail!("pass '{}' {need}, which only GCC offers; compile with GCC", pass.name);
            }
        }
        Ok(())
    }

    /// Every stage runs at compile time, even under LTO. A link takes these flags and ignores them.
    fn flags(&self, shim: &Path, setup: &Setup, arguments: &Arguments) -> Vec<OsString> {
        let wants = |what| setup.passes.iter().any(|pass| pass.wants.contains(what));
        // `-fplugin` loads the shim in time for LLVM to know its options.
        let mut flags = vec![joined("-fplugin=", shim), joined("-fpass-plugin=", shim)];
        flags.extend(shim_option(&format!("setup={}", setup.to_flag())));
        if wants(Wants::SOURCE_TYPES) && !arguments.debug_info {
            flags.extend(temporary_debug_info(arguments));
        } else if shows_places(setup) {
            // Asking for remarks, of which LLVM has none by this name, makes Clang track lines.
            flags.push("-Rpass-missed=sidepass".into());
        }
        if wants(Wants::INSTRUMENTS) && !arguments.sources.iter().any(|path| is_llvm_ir(path)) {
            flags.extend(marks(arguments));
        }
        flags.insert(0, "--start-no-unused-arguments".into());
        flags.push("--end-no-unused-arguments".into());
        flags
    }
}

/// The library that holds the optimizer, unless that is linked into Clang itself.
fn shared_llvm(prefix: &Path, version: &str) -> Option<PathBuf> {
    let release: Vec<&str> = version.split('.').take(2).collect();
    let name = format!("libLLVM.so.{}", release.join("."));
    ["lib", "lib64"].iter().find_map(|folder| prefix.join(folder).join(&name).canonicalize().ok())
}

/// What a pass asks for that lies in GCC's front end or in its pass manager.
fn unmet_need(pass: &PassSetup) -> Option<&'static str> {
    let parsing = Events::INCLUDE
        | Events::TYPE
        | Events::DECLARATION
        | Events::PARSED_FUNCTION
        | Events::SYNTAX;
    let needs = [
        (pass.wants.contains(Wants::LAYOUT), "works on the layout of structs"),
        (matches!(pass.placement, Placement::Gcc { .. }), "is placed by a named compiler pass"),
        (pass.events.intersects(parsing), "listens to the parser"),
        (pass.events.intersects(Events::ALL_PASSES | Events::EACH_PASS), "listens to each pass"),
        (!pass.pragmas.is_empty(), "registers a pragma"),
        (!pass.attributes.is_empty(), "registers an attribute"),
    ];
    needs.into_iter().find_map(|(is_asked, need)| is_asked.then_some(need))
}

/// A plain `-mllvm` would also reach the assembler and the linker, which lack the shim.
fn shim_option(option: &str) -> [OsString; 4] {
    ["-Xclang", "-mllvm", "-Xclang", &format!("-sidepass-{option}")].map(OsString::from)
}

/// Whether a line number may reach the user. Tracking them slows Clang down.
fn shows_places(setup: &Setup) -> bool {
    let own_path = env::current_exe().ok();
    [&setup.remarks, &setup.dump_ir, &setup.bisect].iter().any(|path| path.is_some())
        || setup.servers.iter().any(|server| Some(server) != own_path.as_ref())
}

/// Debug info for the passes alone: the shim drops it when they are done.
fn temporary_debug_info(arguments: &Arguments) -> Vec<OsString> {
    // With no source in sight, these are flags for a build that may add a -g of its own.
    if arguments.sources.is_empty() {
        return vec!["-g".into()];
    }
    let kind = ["-Xclang", "-debug-info-kind=standalone"].map(OsString::from);
    kind.into_iter().chain(shim_option("drop-debug-info")).collect()
}

/// Has Clang mark each function that lacks `no_instrument_function`.
fn marks(arguments: &Arguments) -> Vec<OsString> {
    if arguments.instruments_functions {
        return shim_option("marks=keep").into();
    }
    let request = OsString::from("-finstrument-function-entry-bare");
    [request].into_iter().chain(shim_option("marks=drop")).collect()
}

fn is_llvm_ir(source: &Path) -> bool {
    source.extension().is_some_and(|extension| extension == "ll" || extension == "bc")
}
