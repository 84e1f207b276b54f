//! Clang, which loads the shim as a plugin of LLVM's pass manager.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sidepass_wire::{Abilities, Setup, Wants};

use super::plan::Job;
use super::{Arguments, Compiles, Facts, Host, Plan, Probe, joined};

const OLDEST_VERSION: u32 = 19;

/// What has `clang -cc1` run LLVM's pipeline.
const CODE_ACTIONS: &[&str] = &["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"];

/// With one of these, lines matter to the user's own build, even with no debug info.
const FLAGS_THAT_TRACK_LINES: &[&str] =
    &["-Rpass", "-opt-record-", "-fprofile-sample-use", "-coverage-", "-fpseudo-probe"];

pub struct Clang;

impl Host for Clang {
    fn name(&self) -> &'static str {
        "Clang"
    }

    fn shim_folder(&self) -> &'static str {
        "llvm"
    }

    fn recognize(&self, probe: &mut Probe) -> Result<Option<Facts>> {
        let Some(version) = probe.plan.word_after("clang version ") else { return Ok(None) };
        let version = version.to_owned();
        let target = probe.plan.line("Target: ").unwrap_or_default().to_owned();
        let job = probe.plan.jobs.iter().find(|job| is_own(job));
        let program = job.and_then(|job| which::which(&job.words[0]).ok()?.canonicalize().ok());
        let program = program.context("cannot find the program that Clang compiles with")?;
        probe.depend_on(&program);
        let prefix = program.ancestors().nth(2).unwrap_or(Path::new("/")).to_owned();
        let backend = shared_llvm(&prefix, &version).unwrap_or(program);
        Ok(Some(Facts { version, target, backend, headers: prefix.join("include") }))
    }

    fn shim_build_flags(&self, facts: &Facts, needs: Abilities) -> Result<Vec<OsString>> {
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
        let front_end = Abilities::PRAGMAS | Abilities::ATTRIBUTES | Abilities::SYSTEM_HEADERS;
        ensure!(
            !needs.intersects(front_end) || facts.headers.join("clang/AST/Decl.h").is_file(),
            "attributes, pragmas and system headers need the headers of Clang {version} in {}; on \
             Debian or Ubuntu, install the package libclang-{major}-dev",
            facts.headers.display()
        );
        // `-isystem /usr/include` would break the C++ library's `#include_next`.
        let headers = joined("-I", &facts.headers);
        // At -O1 the build would take a quarter longer.
        Ok(vec![headers, "-DNDEBUG".into(), "-Og".into()])
    }

    fn read(&self, plan: &Plan) -> Compiles {
        let mut found = Compiles::default();
        let own: Vec<&Job> = plan.jobs.iter().filter(|job| is_own(job)).collect();
        let any_flag =
            |starts: &[&str]| own.iter().any(|job| starts.iter().any(|start| job.has_start(start)));
        found.debug_info = any_flag(&["-debug-info-kind="]);
        found.tracks_lines = any_flag(FLAGS_THAT_TRACK_LINES);
        found.instruments_functions = any_flag(&["-finstrument-function"]);

        let makes_code = |job: &&&Job| CODE_ACTIONS.iter().any(|action| job.has(action));
        let mut obstacles = own.iter().filter(makes_code).map(|job| obstacle(job));
        let obstacle = obstacles.next().flatten().filter(|_| obstacles.all(|next| next.is_some()));
        let only_preprocesses = own.iter().all(|job| job.has("-E") || job.has("-Eonly"));
        for job in &plan.jobs {
            let [program, .., flag, language, input] = &job.words[..] else { continue };
            let source = PathBuf::from(input);
            if flag != "-x" || !plan.operands.contains(input) || found.sources.contains(&source) {
                continue;
            }
            let is_assembly = language.as_encoded_bytes().starts_with(b"assembler");
            if is_assembly || job.has("-E") && !is_own(job) || is_own(job) && only_preprocesses {
                continue;
            }
            found.reads_ir |= language == "ir";
            found.sources.push(source);
            found.obstacles.push(match is_own(job) {
                true => obstacle.map(str::to_owned),
                false => Some(format!("Clang leaves it to {}", program.display())),
            });
        }
        found
    }

    /// Every stage runs at compile time, even under LTO. A link takes these flags and ignores them.
    fn flags(
        &self,
        shim: &Path,
        setup: &Setup,
        arguments: &Arguments,
        objects: Vec<OsString>,
    ) -> Vec<OsString> {
        let compiles = &arguments.compiles;
        let wants = |what| setup.passes.iter().any(|pass| pass.wants.contains(what));
        let mut flags = vec!["--start-no-unused-arguments".into()];
        // `-fplugin` loads the shim in time for LLVM to know its options.
        // The driver would hand a plain `-fpass-plugin` to the linker too, which has no front end.
        flags.extend([joined("-fplugin=", shim), "-Xclang".into(), joined("-fpass-plugin=", shim)]);
        // Debug info that LLVM IR comes with is the user's.
        if !compiles.debug_info && !compiles.reads_ir {
            if wants(Wants::SOURCE_TYPES) {
                flags.extend(temporary_debug_info(compiles));
            } else if (shows_places(setup) || knows_loops_by_place(setup)) && !compiles.tracks_lines
            {
                // Asking for remarks, of which LLVM has none by this name, makes Clang track lines.
                flags.push("-Rpass-missed=sidepass".into());
                flags.extend(shim_option("drop-debug-info"));
            }
        }
        if wants(Wants::INSTRUMENTS) && !compiles.reads_ir {
            flags.extend(marks(compiles));
        }
        flags.extend(objects);
        // In a recorded command line, the shim takes out all from `-fplugin` to this.
        flags.extend(shim_option(&format!("setup={}", setup.to_flag())));
        flags.push("--end-no-unused-arguments".into());
        flags
    }
}

/// Whether Clang does the job itself, and so loads the shim.
fn is_own(job: &Job) -> bool {
    job.words.get(1).is_some_and(|word| word == "-cc1")
}

/// Why a job that makes code reaches none of the stages.
fn obstacle(job: &Job) -> Option<&'static str> {
    if job.has("-disable-llvm-passes") || job.has("-disable-llvm-optzns") {
        return Some("the command turns LLVM's passes off");
    }
    job.has_start("-fthinlto-index=").then_some("under ThinLTO, passes run in the first compile")
}

/// The library that holds the optimizer, unless that is linked into Clang itself.
fn shared_llvm(prefix: &Path, version: &str) -> Option<PathBuf> {
    let release: Vec<&str> = version.split('.').take(2).collect();
    let name = format!("libLLVM.so.{}", release.join("."));
    ["lib", "lib64"].iter().find_map(|folder| prefix.join(folder).join(&name).canonicalize().ok())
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

/// A profile names loops by their places, and so `widen-search` finds those that are widened already.
fn knows_loops_by_place(setup: &Setup) -> bool {
    let runs = |name| setup.passes.iter().any(|pass| pass.name == name);
    let mut options = setup.passes.iter().flat_map(|pass| &pass.options);
    runs("loop-profile")
        || (runs("widen-compare") && runs("widen-search"))
        || options.any(|(key, _)| key == "profile")
}

/// Debug info for the passes alone: the shim drops it when they are done.
fn temporary_debug_info(compiles: &Compiles) -> Vec<OsString> {
    // With no source in sight, these are flags for a build that may add a -g of its own.
    if compiles.sources.is_empty() {
        return vec!["-g".into()];
    }
    let kind = ["-Xclang", "-debug-info-kind=standalone"].map(OsString::from);
    kind.into_iter().chain(shim_option("drop-debug-info")).collect()
}

/// Has Clang mark each function that lacks `no_instrument_function`.
fn marks(compiles: &Compiles) -> Vec<OsString> {
    if compiles.instruments_functions {
        return shim_option("marks=keep").into();
    }
    let request = OsString::from("-finstrument-function-entry-bare");
    [request].into_iter().chain(shim_option("marks=drop")).collect()
}
