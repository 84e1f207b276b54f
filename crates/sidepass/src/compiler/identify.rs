//! Finds out what a compiler is by asking it, and remembers the answer until its files change.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use sidepass_wire::wire_struct;

use super::{HOSTS, Host, run_tool};
use crate::cache::{self, Stamp};

/// The variables that can make one command name stand for another compiler.
const STEERING_VARIABLES: [&str; 5] =
    ["PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH", "CCACHE_PATH", "CCACHE_COMPILER"];

wire_struct! {
    /// What a [`Host`] learnt about one compiler.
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

pub struct Compiler {
    pub program: PathBuf,
    pub host: &'static dyn Host,
    pub facts: Facts,
    /// The digest of the backend's contents, which is the same on every copy of the compiler.
    pub digest: String,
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
        let (host, (facts, digest)) = cache::remember("compiler", &key, |sources| {
            // Behind ccache's link named gcc stands the next gcc on PATH.
            let namesakes = which::which_all(program.file_name().unwrap_or(name));
            sources.push(Stamp::of(&program));
            sources.extend(namesakes.into_iter().flatten().map(|path| Stamp::of(&path)));
            let mut probe =
                Probe { program: &program, toolchain_flags, plan: String::new(), sources };
            let (host, facts) = probe.recognize()?;
            probe.depend_on(&facts.backend);
            let digest = cache::file_digest(&facts.backend)?;
            Ok((host, (facts, digest)))
        })?;
        Ok(Self { program, host: HOSTS[host], facts, digest })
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
    /// What `-###` prints: who the compiler is, and what it would run to compile a C file.
    plan: String,
    sources: &'a mut Vec<Stamp>,
}

impl Probe<'_> {
    /// The compiler's answer on stdout.
    pub fn ask(&self, question: &str) -> Result<String> {
        let output = run_tool(self.command().arg(question))?;
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// The rest of the plan's first line that starts with `label`.
    pub fn line(&self, label: &str) -> Option<&str> {
        self.plan.lines().find_map(|line| line.strip_prefix(label))
    }

    /// The word that follows `label` in the plan.
    pub fn word_after(&self, label: &str) -> Option<&str> {
        self.plan.split_once(label)?.1.split_whitespace().next()
    }

    /// The words of each command in the plan.
    pub fn commands(&self) -> impl Iterator<Item = Vec<String>> {
        self.plan.lines().filter(|line| line.starts_with(' ')).filter_map(shlex::split)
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
        let output = run_tool(self.command().args(["-###", "-c", "-xc", "/dev/null"]))
            .with_context(|| format!("{unknown}, or is broken"))?;
        self.plan = String::from_utf8_lossy(&output.stderr).into_owned();
        for (index, host) in HOSTS.iter().enumerate() {
            if let Some(facts) = host.recognize(self)? {
                return Ok((index, facts));
            }
        }
        bail!(unknown)
    }
}
