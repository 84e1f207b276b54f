//! Finds out what a compiler is by asking it, and remembers the answer until its files change.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use sidepass_wire::wire_struct;

use super::{HOSTS, Host, Plan, run_tool};
use crate::cache::{self, Stamp};

/// The variables that can make one command name stand for another compiler.
const STEERING_VARIABLES: [&str; 6] = [
    "PATH",
    "GCC_EXEC_PREFIX",
    "COMPILER_PATH",
    "CCC_OVERRIDE_OPTIONS",
    "CCACHE_PATH",
    "CCACHE_COMPILER",
];

wire_struct! {
    /// What a [`Host`] learnt about one compiler.
    #[derive(Clone)]
    pub struct Facts {
        pub version: String,
        pub target: String,
        /// The file that holds the optimizer, and so decides which shim fits: `cc1` or libLLVM.
        pub backend: PathBuf,
        /// Where the headers for plugins are, if they are installed.
        pub headers: PathBuf,
    }
}

impl Facts {
    /// The first number of the version, or 0.
    pub fn major(&self) -> u32 {
        self.version.split('.').next().and_then(|number| number.parse().ok()).unwrap_or(0)
    }
}

#[derive(Clone)]
pub struct Compiler {
    pub program: PathBuf,
    pub host: &'static dyn Host,
    pub facts: Facts,
    /// The digest of the backend's contents, which is the same on every copy of the compiler.
    pub digest: String,
    /// Changes whenever the compiler is questioned again, and so may have other answers.
    pub epoch: String,
}

impl Compiler {
    /// Identifies `name`, as it behaves with the flags that choose its programs, such as `-B`.
    pub fn identify(name: &OsStr, toolchain_flags: &[OsString]) -> Result<Self> {
        let program = which::which(name)
            .ok()
            .with_context(|| format!("cannot find the compiler {}", name.display()))?;
        let mut key = vec![program.clone()];
        key.extend(STEERING_VARIABLES.map(|name| env::var_os(name).unwrap_or_default().into()));
        key.extend(toolchain_flags.iter().map(PathBuf::from));
        if !toolchain_flags.is_empty() {
            key.extend(env::current_dir());
        }
        let ((host, epoch), (facts, digest)) = cache::remember("compiler", &key, |sources| {
            // Behind ccache's link named gcc stands the next gcc on PATH.
            let namesakes = which::which_all(program.file_name().unwrap_or(name));
            sources.push(Stamp::of(&program));
            sources.extend(namesakes.into_iter().flatten().map(|path| Stamp::of(&path)));
            let mut probe =
                Probe { program: &program, toolchain_flags, plan: Plan::default(), sources };
            let (host, facts) = probe.recognize()?;
            probe.depend_on(&facts.backend);
            let digest = cache::file_digest(&facts.backend)?;
            Ok(((host, cache::digest(&(key.clone(), sources.clone()))), (facts, digest)))
        })?;
        Ok(Self { program, host: HOSTS[host], facts, digest, epoch })
    }

    /// Such as `GCC 12.2.0 for x86_64-linux-gnu`.
    pub fn title(&self) -> String {
        format!("{} {} for {}", self.host.name(), self.facts.version, self.facts.target)
    }
}

/// A compiler that is being questioned.
pub struct Probe<'a> {
    program: &'a Path,
    toolchain_flags: &'a [OsString],
    /// Who the compiler is, and what it would run to compile a C file.
    pub plan: Plan,
    sources: &'a mut Vec<Stamp>,
}

impl Probe<'_> {
    /// The compiler's answer on stdout.
    pub fn ask(&self, question: &str) -> Result<String> {
        let output = run_tool(self.command().arg(question))?;
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// Has the compiler questioned again when this file changes, appears or goes.
    pub fn depend_on(&mut self, path: &Path) {
        self.sources.push(Stamp::of(path));
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.program);
        command.args(self.toolchain_flags).env("LC_ALL", "C");
        command
    }

    fn recognize(&mut self) -> Result<(usize, Facts)> {
        let names: Vec<&str> = HOSTS.iter().map(|host| host.name()).collect();
        let unknown = format!("{} is not {}", self.program.display(), names.join(" or "));
        self.plan = Plan::of(self.command(), &["-c", "-xc", "/dev/null"])
            .with_context(|| format!("{unknown}, or is broken"))?;
        for (index, host) in HOSTS.iter().enumerate() {
            if let Some(facts) = host.recognize(self)? {
                return Ok((index, facts));
            }
        }
        bail!(unknown)
    }
}
