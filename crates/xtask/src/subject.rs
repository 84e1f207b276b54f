//! The options that say what a sweep or a benchmark tries: which compilers, with which passes.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use sidepass_harness::Compiler;

use crate::binaries;

/// The built-in passes that change code in one compile.
pub const TRANSFORMS: &[&str] = &["licm", "widen-compare", "widen-search", "prefetch"];

/// The examples that add code to every function.
pub const INSTRUMENTS: &[&str] = &["zero-locals", "edge-coverage", "trace-calls"];

/// The other examples that change code, and those that need a part of the shim of their own.
pub const OTHER_EXAMPLES: &[&str] = &[
    "peepholes",
    "merge-blocks",
    "lock-check",
    "specialize",
    "encrypt-strings",
    "stack-depth",
    "compare-log",
    "trace-memory",
];

#[derive(clap::Args)]
pub struct Hosts {
    /// A compiler, with flags if any: gcc-11, 'clang-22 -flto', aarch64-linux-gnu-gcc-12
    /// (repeatable)
    #[arg(long = "cc", value_name = "COMPILER", default_value = "gcc")]
    pub compilers: Vec<Compiler>,
}

impl Hosts {
    /// Each compiler behind `sidepass cc OPTIONS`, with its shim already built.
    pub fn through(&self, options: &[impl Into<OsString> + Clone]) -> Result<Vec<Compiler>> {
        let sidepass = binaries::sidepass()?;
        let scratch = tempfile::tempdir()?;
        let source = scratch.path().join("empty.c");
        std::fs::write(&source, "int main(void) { return 0; }\n")?;
        let attach = |compiler: &Compiler| {
            let warm_up = compiler.through(&sidepass, ["-p", "identity"]);
            warm_up.build(&source, &scratch.path().join("empty"))?;
            Ok(compiler.through(&sidepass, options.iter().cloned()))
        };
        self.compilers.iter().map(attach).collect()
    }

    /// Each compiler behind `sidepass cc`, with no pass yet.
    pub fn launched(&self) -> Result<Vec<Compiler>> {
        self.through(&[] as &[&str])
    }
}

#[derive(clap::Args)]
pub struct Subject {
    #[command(flatten)]
    hosts: Hosts,
    /// A pass to run in place of the default ones: built in, the name of a folder in examples/, or
    /// `scramble`, which edits at random (repeatable)
    #[arg(short = 'p', long = "pass", value_name = "NAME[:KEY=VALUE,...]")]
    passes: Vec<String>,
    /// A binary of other passes (repeatable)
    #[arg(long = "server", value_name = "BIN")]
    servers: Vec<PathBuf>,
}

impl Subject {
    /// Each compiler, running the chosen passes or else `default_passes`, under `--verify`.
    pub fn compilers(&self, default_passes: &[&str]) -> Result<Vec<Compiler>> {
        let chosen: Vec<&str> = self.passes.iter().map(String::as_str).collect();
        let mut options = vec![OsString::from("--verify")];
        for server in &self.servers {
            options.extend(["--server".into(), std::path::absolute(server)?.into()]);
        }
        for pass in if chosen.is_empty() { default_passes } else { &chosen } {
            options.extend(pass_options(pass)?);
        }
        self.hosts.through(&options)
    }

    /// Each compiler with the chosen passes, or else once with each of `default_groups`. Each comes
    /// with a title.
    pub fn runs(&self, default_groups: &[&[&str]]) -> Result<Vec<(String, Compiler)>> {
        let chosen: Vec<&str> = self.passes.iter().map(String::as_str).collect();
        let mut runs = Vec::new();
        for group in if chosen.is_empty() { default_groups.to_vec() } else { vec![&chosen[..]] } {
            for compiler in self.compilers(group)? {
                runs.push((format!("{compiler} with {}", group.join(" ")), compiler));
            }
        }
        Ok(runs)
    }
}

/// Checks one run after the other, and goes on after one that fails.
pub fn check_runs(
    runs: Vec<(String, Compiler)>,
    check: impl Fn(&str, &Compiler) -> Result<()>,
) -> Result<()> {
    let mut failed = Vec::new();
    for (title, compiler) in runs {
        if let Err(error) = check(&title, &compiler) {
            eprintln!("{title}: {error:#}");
            failed.push(title);
        }
    }
    ensure!(failed.is_empty(), "these failed: {}", failed.join("; "));
    Ok(())
}

/// The options of `sidepass cc` that run `pass`. An example is built first.
pub fn pass_options(pass: &str) -> Result<Vec<OsString>> {
    let name = pass.split(':').next().unwrap_or_default();
    let mut options = vec!["-p".into(), OsString::from(pass)];
    if pass == "stack-depth" {
        options[1].push(":folder=");
        options[1].push(sidepass_harness::root().join("target/harness/stack-depth"));
    }
    if sidepass_harness::root().join("examples").join(name).is_dir() {
        options.extend(["--server".into(), binaries::example(name)?.into()]);
    } else if name == "scramble" {
        options.extend(["--server".into(), binaries::sdk_passes()?.into()]);
    }
    Ok(options)
}
