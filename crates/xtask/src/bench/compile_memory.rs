//! What passes add to the compiler's peak memory on SQLite.

use std::fs;
use std::process::Command;
use std::thread::{self, sleep};
use std::time::Duration;

use anyhow::{Result, ensure};
use sidepass_harness::Project;

use crate::subject::Hosts;

const PASSES: [&str; 2] = ["widen-compare", "identity"];
const POLL: Duration = Duration::from_millis(20);

pub fn run(hosts: &Hosts) -> Result<()> {
    let sqlite: Project = "sqlite".parse()?;
    let amalgamation = sqlite.units().next().expect("SQLite has a source file");
    for compiler in hosts.launched()? {
        let compiler = compiler.flags("-O2");
        let [widen, identity] = PASSES.map(|pass| compiler.options(["-p", pass]));
        let contenders = [compiler.plain(), widen, identity];
        let measure = |compiler| {
            let folder = tempfile::tempdir()?;
            peak_kib(amalgamation.compile()(compiler, &folder.path().join("sqlite3.o")))
        };
        // Load does not disturb a figure of memory, so all run at once.
        let [plain, with_passes @ ..] = thread::scope(|scope| {
            let threads = contenders.each_ref().map(|it| scope.spawn(move || measure(it)));
            threads.map(|thread| thread.join().expect("a measurement does not panic"))
        });
        let plain = plain?;
        println!("{compiler}, sqlite3.c: a peak of {} MiB in all processes", plain / 1024);
        for (pass, peak) in PASSES.iter().zip(with_passes) {
            println!("  with {pass:16}{:.3} times that", peak? as f64 / plain as f64);
        }
    }
    Ok(())
}

/// An upper bound: it adds the peaks of processes that live at one time, as if the peaks coincided.
fn peak_kib(mut command: Command) -> Result<u64> {
    let mut child = command.spawn()?;
    let mut peak = 0;
    loop {
        peak = peak.max(tree_peak_kib(&child.id().to_string()));
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{command:?}: {status}");
            return Ok(peak);
        }
        sleep(POLL);
    }
}

/// A process that has just ended counts as nothing.
fn tree_peak_kib(pid: &str) -> u64 {
    let read = |file: &str| fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
    let status = read("status");
    let own = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    let own = own.and_then(|text| text.trim().trim_end_matches(" kB").parse().ok()).unwrap_or(0);
    own + read(&format!("task/{pid}/children")).split_whitespace().map(tree_peak_kib).sum::<u64>()
}
