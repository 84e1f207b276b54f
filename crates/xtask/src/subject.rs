//! The options that say what a sweep or a benchmark tries: which compilers, with which passes.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use sidepass_harness::Compiler;

use crate::binaries;

/// The built-in passes that change code in one compile.
pub const TRANSFORMS: &[&str] = &["licm", "widen-compare"];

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
    /// A pass to run in place of the default ones: built in, or the name of a folder in examples/
    /// (repeatable)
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
}

/// The options of `sidepass cc` that run `pass`. An example is built first.
pub fn pass_options(pass: &str) -> Result<Vec<OsString>> {
    let name = pass.split(':').next().unwrap_or_default();
    let mut options = vec!["-p".into(), pass.into()];
    if sidepass_harness::root().join("examples").join(name).is_dir() {
        options.extend(["--server".into(), binaries::example(name)?.into()]);
    }
    Ok(options)
}
