//! How every benchmark compares programs: they run in turns of 40 ms.
//!
//! On a shared machine, speed changes by a fifth within seconds. Whole runs one after the other
//! meet different spells, and even the least of several has shown gains where nothing had changed.
//! Here each spell hits all the programs alike. The ratio is the median of several such rounds.

use std::fmt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, PidfdFlags, Signal, kill_process_group, pidfd_open};

use crate::Usage;
use crate::process::Measured;

const TURN: Timespec = Timespec { tv_sec: 0, tv_nsec: 40_000_000 };

/// For each round, what each command cost.
pub struct Rounds(Vec<Vec<Usage>>);

/// The median of some ratios, and their range.
#[derive(Clone, Copy, Debug)]
pub struct Ratio {
    /// The figure to quote.
    pub median: f64,
    range: (f64, f64),
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let digits = f.precision().unwrap_or(2);
        let Ratio { median, range: (least, most) } = self;
        write!(f, "{median:.digits$} ({least:.digits$} to {most:.digits$})")
    }
}

impl Rounds {
    /// How many times as fast as the first command this one is, by CPU time.
    pub fn speedup(&self, index: usize) -> Ratio {
        self.ratio(|round| round[0].cpu.div_duration_f64(round[index].cpu))
    }

    /// Any ratio within a round.
    pub fn ratio(&self, of_round: impl Fn(&[Usage]) -> f64) -> Ratio {
        let mut ratios: Vec<f64> = self.0.iter().map(|round| of_round(round)).collect();
        ratios.sort_by(f64::total_cmp);
        Ratio { median: ratios[ratios.len() / 2], range: (ratios[0], ratios[ratios.len() - 1]) }
    }

    /// The median cost of one command. Its wall time counts only its own turns.
    pub fn usage(&self, index: usize) -> Usage {
        let median = |of: fn(&Usage) -> f64| self.ratio(|round| of(&round[index])).median;
        Usage {
            cpu: Duration::from_secs_f64(median(|usage| usage.cpu.as_secs_f64())),
            wall: Duration::from_secs_f64(median(|usage| usage.wall.as_secs_f64())),
            peak_bytes: median(|usage| usage.peak_bytes as f64) as u64,
        }
    }

    /// The same, of the first `N` commands.
    pub fn usages<const N: usize>(&self) -> [Usage; N] {
        std::array::from_fn(|index| self.usage(index))
    }
}

/// Runs all the commands `rounds` times, in turns. Each must succeed, and its output is dropped.
pub fn in_turns(commands: impl IntoIterator<Item = Command>, rounds: usize) -> Result<Rounds> {
    ensure!(rounds > 0, "a ratio needs a round");
    let mut commands: Vec<Command> = commands.into_iter().collect();
    (0..rounds).map(|_| round(&mut commands)).collect::<Result<_>>().map(Rounds)
}

fn round(commands: &mut [Command]) -> Result<Vec<Usage>> {
    let mut runners = Vec::new();
    for command in commands.iter_mut() {
        let start = Instant::now();
        // A group of its own lets a compiler's driver be stopped together with its children.
        let process = Measured::start(command.process_group(0))?;
        let mut runner = Runner { process, wall: Duration::ZERO, has_ended: false };
        runner.take_turn(start)?;
        runners.push(runner);
    }
    while runners.iter().any(|runner| !runner.has_ended) {
        for runner in runners.iter_mut().filter(|runner| !runner.has_ended) {
            runner.take_turn(Instant::now())?;
        }
    }
    let finish =
        |(runner, command): (Runner, &Command)| runner.process.finish(command, runner.wall);
    runners.into_iter().zip(commands.iter()).map(finish).collect()
}

struct Runner {
    process: Measured,
    wall: Duration,
    has_ended: bool,
}

impl Runner {
    fn take_turn(&mut self, start: Instant) -> Result<()> {
        let id = Pid::from_child(&self.process.child);
        let exit = pidfd_open(id, PidfdFlags::empty())?;
        kill_process_group(id, Signal::CONT)?;
        self.has_ended = poll(&mut [PollFd::new(&exit, PollFlags::IN)], Some(&TURN))? > 0;
        self.wall += start.elapsed();
        if !self.has_ended {
            kill_process_group(id, Signal::STOP)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commands_alternate_and_each_runs_to_its_end() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let writer = |letter: &str| {
            let script = "for _ in $(seq 30); do sleep 0.01; printf $0 >>$1; done";
            let mut command = Command::new("sh");
            command.args(["-c", script, letter]).arg(log.path());
            command
        };
        in_turns([writer("a"), writer("b")], 1).unwrap();
        let written = std::fs::read_to_string(log.path()).unwrap();
        assert_eq!([written.matches('a').count(), written.len()], [30, 60]);
        assert!(written.contains("ab") && written.contains("ba"), "{written}");
        assert!(in_turns([Command::new("true"), Command::new("false")], 1).is_err());
    }
}
