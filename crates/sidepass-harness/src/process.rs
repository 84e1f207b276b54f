//! Running a child process: its output, its outcome or its cost.

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// What a process cost, with the descendants that it waited for.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// User and system time.
    pub cpu: Duration,
    /// Time from start to exit.
    pub wall: Duration,
    /// The peak resident size of the largest single process.
    pub peak_bytes: u64,
}

impl Usage {
    /// How many times the cost of a smaller job this is, in words.
    pub fn growth_from(self, small: Usage) -> String {
        let time = self.cpu.div_duration_f64(small.cpu);
        let memory = self.peak_bytes as f64 / small.peak_bytes as f64;
        format!(
            "{time:5.1} times the CPU time (now {:.2?}), {memory:.1} times the memory",
            self.cpu
        )
    }
}

/// What a program did, as far as a pass must preserve it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// How it ended.
    pub status: ExitStatus,
    /// What it printed.
    pub stdout: Vec<u8>,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n{}", self.status, String::from_utf8_lossy(&self.stdout))
    }
}

/// Ways to run a [`Command`]. An error names the command.
pub trait Run {
    /// Runs it to its end, however it ends.
    fn outcome(&mut self) -> Result<Outcome>;

    /// Runs it, and fails with its stderr unless it succeeds.
    fn succeed(&mut self) -> Result<Output>;

    /// Like [`Run::succeed`], and returns its stdout.
    fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8(self.succeed()?.stdout)?)
    }

    /// Like [`Run::succeed`], but discards its stdout and returns its cost.
    fn measure(&mut self) -> Result<Usage>;
}

impl Run for Command {
    fn outcome(&mut self) -> Result<Outcome> {
        let output = self.output().with_context(|| cannot_start(self))?;
        Ok(Outcome { status: output.status, stdout: output.stdout })
    }

    fn succeed(&mut self) -> Result<Output> {
        let output = self.output().with_context(|| cannot_start(self))?;
        require_success(self, output.status, &output.stderr)?;
        Ok(output)
    }

    fn measure(&mut self) -> Result<Usage> {
        let start = Instant::now();
        let usage = Measured::start(self)?.finish(self, Duration::ZERO)?;
        Ok(Usage { wall: start.elapsed(), ..usage })
    }
}

/// A process whose cost is wanted, and not its output.
pub(crate) struct Measured {
    pub child: Child,
    log: File,
}

impl Measured {
    pub fn start(command: &mut Command) -> Result<Measured> {
        let log = tempfile::tempfile()?;
        command.stdout(Stdio::null()).stderr(log.try_clone()?);
        Ok(Measured { child: command.spawn().with_context(|| cannot_start(command))?, log })
    }

    pub fn finish(mut self, command: &Command, wall: Duration) -> Result<Usage> {
        let ended = self.child.wait4()?;
        let mut stderr = Vec::new();
        self.log.rewind()?;
        self.log.read_to_end(&mut stderr)?;
        require_success(command, ended.status, &stderr)?;
        let used = ended.rusage;
        Ok(Usage { cpu: used.utime + used.stime, wall, peak_bytes: used.maxrss })
    }
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {:?}; scripts/setup installs the tools", command.get_program())
}

fn require_success(command: &Command, status: ExitStatus, stderr: &[u8]) -> Result<()> {
    ensure!(status.success(), "{command:?}: {status}\n{}", String::from_utf8_lossy(stderr));
    Ok(())
}
