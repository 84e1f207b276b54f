//! Runs the user's command with some edits allowed.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use sidepass_sdk::internal::edit_file_stem;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tempfile::TempDir;

use crate::compiler::BISECT_VARIABLE;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// How long a command gets to clean up after SIGTERM.
const GRACE: Duration = Duration::from_secs(1);

/// A line of the folder's lists: pass, source file and function, with tabs between them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edit(String);

impl Edit {
    /// The pass, the source file and the function.
    pub fn parts(&self) -> [&str; 3] {
        let mut parts = self.0.splitn(3, '\t');
        [(); 3].map(|()| parts.next().unwrap_or_default())
    }
}

pub struct Outcome {
    pub failed: bool,
    /// The edits that the passes proposed, allowed or not.
    pub edits: BTreeSet<Edit>,
}

pub struct Trials {
    command: Vec<OsString>,
    timeout: Option<Duration>,
    is_verbose: bool,
    folder: TempDir,
    interrupted: Arc<AtomicBool>,
}

impl Trials {
    pub fn new(
        command: Vec<OsString>,
        timeout: Option<Duration>,
        is_verbose: bool,
    ) -> Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
        }
        let folder = TempDir::with_prefix("sidepass-bisect-")?;
        fs::create_dir(folder.path().join("dumps"))?;
        Ok(Self { command, timeout, is_verbose, folder, interrupted })
    }

    /// Runs the command once. `None` allows every edit, and must come before any other trial.
    pub fn run(&self, allowed: Option<&[Edit]>) -> Result<Outcome> {
        let folder = self.folder.path();
        if let Some(edits) = allowed {
            let lines: String = edits.iter().flat_map(|edit| [&edit.0, "\n"]).collect();
            fs::write(folder.join("allow"), lines)?;
        }
        fs::write(folder.join("edits"), "")?;
        let failed = !self.wait(self.start()?)?;
        let edits = fs::read_to_string(folder.join("edits"))?;
        Ok(Outcome { failed, edits: edits.lines().map(|line| Edit(line.to_owned())).collect() })
    }

    /// The files that hold the function before and after an edit that some trial allowed.
    pub fn dumps(&self, edit: &Edit) -> [PathBuf; 2] {
        let stem = edit_file_stem(&edit.0);
        ["before", "after"].map(|side| self.folder.path().join(format!("dumps/{stem}.{side}.mlir")))
    }

    /// The end of what the command printed in the last trial, unless that was shown.
    pub fn last_output(&self) -> String {
        let log = fs::read(self.folder.path().join("log")).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<&str> = log.lines().collect();
        lines[lines.len().saturating_sub(20)..].iter().flat_map(|line| ["\n    ", line]).collect()
    }

    fn start(&self) -> Result<Child> {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).env(BISECT_VARIABLE, self.folder.path());
        // A cache cannot see which edits are allowed, and a worker cannot reach the folder.
        command.env("CCACHE_DISABLE", "1").env("SCCACHE_RECACHE", "1");
        command.env("DISTCC_HOSTS", "localhost");
        if self.is_verbose {
            command.stdout(std::io::stderr());
        } else {
            let log = File::create(self.folder.path().join("log"))?;
            command.stdout(log.try_clone()?).stderr(log);
        }
        // In a group of its own, a build can be ended with all that it started.
        command.stdin(Stdio::null()).process_group(0);
        command.spawn().with_context(|| format!("cannot run {}", self.command[0].display()))
    }

    /// Whether the command succeeds in time.
    fn wait(&self, mut child: Child) -> Result<bool> {
        let start = Instant::now();
        let is_interrupted = || self.interrupted.load(Ordering::Relaxed);
        while !is_interrupted() && self.timeout.is_none_or(|limit| start.elapsed() < limit) {
            if let Some(status) = child.try_wait()? {
                return Ok(status.success());
            }
            thread::sleep(POLL_INTERVAL);
        }
        let group = Pid::from_child(&child);
        let _ = kill_process_group(group, Signal::TERM);
        thread::sleep(GRACE);
        let _ = kill_process_group(group, Signal::KILL);
        child.wait()?;
        ensure!(!is_interrupted(), "interrupted");
        Ok(false)
    }
}
