//! Running a child process: its output, its outcome or its cost.

use std::fmt;
use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Output, Stdio};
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
    fn min(self, other: Usage) -> Usage {
        let peak_bytes = self.peak_bytes.min(other.peak_bytes);
        Usage { cpu: self.cpu.min(other.cpu), wall: self.wall.min(other.wall), peak_bytes }
    }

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

    /// The least cost in several runs, which noise can only have added to.
    fn least_of(&mut self, runs: usize) -> Result<Usage> {
        (1..runs).try_fold(self.measure()?, |least, _| Ok(least.min(self.measure()?)))
    }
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
        let mut log = tempfile::tempfile()?;
        self.stdout(Stdio::null()).stderr(log.try_clone()?);
        let start = Instant::now();
        let ended = self.spawn().with_context(|| cannot_start(self))?.wait4()?;
        let wall = start.elapsed();

        let mut stderr = Vec::new();
        log.rewind()?;
        log.read_to_end(&mut stderr)?;
        require_success(self, ended.status, &stderr)?;
        let used = ended.rusage;
        Ok(Usage { cpu: used.utime + used.stime, wall, peak_bytes: used.maxrss })
    }
}

/// The least cost of each command. They take turns, so a slow spell of the machine hits all alike.
pub fn least_in_turns<const N: usize>(
    mut commands: [Command; N],
    rounds: usize,
) -> Result<[Usage; N]> {
    let mut least = [Usage { cpu: Duration::MAX, wall: Duration::MAX, peak_bytes: u64::MAX }; N];
    for _ in 0..rounds {
        for (command, least) in commands.iter_mut().zip(&mut least) {
            *least = least.min(command.measure()?);
        }
    }
    Ok(least)
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {:?}; scripts/setup installs the tools", command.get_program())
}

fn require_success(command: &Command, status: ExitStatus, stderr: &[u8]) -> Result<()> {
    ensure!(status.success(), "{command:?}: {status}\n{}", String::from_utf8_lossy(stderr));
    Ok(())
}
