//! The command around compilers, tried from a shell as a user would.
//!
//! Most tests use the pass `answer`, which replaces the constant 4242. So the program that a
//! build made tells whether the pass ran, and with which option.

mod arguments;
mod bisect;
mod build_systems;
mod cache;
mod ccache;
mod config;
mod distcc;
mod faulty_passes;
mod hosts;
mod launcher;
mod limits;
mod manual;
mod new;
mod options;
mod report;
mod terminal;
mod traces;
mod walkthroughs;
mod wire;

use std::ops::Deref;
use std::process::{Command, Output};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use sidepass_harness::{Run, test_binary};

use crate::support::{SIDEPASS, Scratch};

const MAIN_C: &str = r#"
#include <stdio.h>
int one(void), two(void);
int main(void) { printf("%d %d\n", one(), two()); return 0; }
"#;

/// A folder with `main.c`, `one.c` and `two.c`, whose program prints `4242 4242`.
///
/// Its scripts find `sidepass` and `test-passes` on `PATH`. `$ANSWER` holds the options that make
/// the program print `7 7`.
struct Shell(Scratch);

impl Deref for Shell {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl Shell {
    fn new() -> Shell {
        let folder = Scratch::new();
        folder.write("main.c", MAIN_C);
        folder.write("one.c", "int one(void) { return 4242; }\n");
        folder.write("two.c", "int two(void) { return 4242; }\n");
        Shell(folder)
    }

    fn command(&self, script: &str) -> Command {
        let ours = [SIDEPASS.into(), test_binary("test-passes").unwrap()]
            .map(|path| path.parent().unwrap().to_owned());
        let path = env::var_os("PATH").unwrap();
        // A test run in the background ignores SIGINT, and so would all that it starts.
        let mut command = Command::new("env");
        command
            .args(["--default-signal=INT", "bash", "-eo", "pipefail", "-c", script])
            .current_dir(self.root());
        command
            .env("PATH", env::join_paths(ours.into_iter().chain(env::split_paths(&path))).unwrap());
        command.env("ANSWER", "--server test-passes -p answer:value=7");
        command.env("CCACHE_DIR", self.path("ccache")).env("DISTCC_DIR", self.root());
        command.env("DISTCC_HOSTS", "localhost").env("LC_ALL", "C").env_remove("MAKEFLAGS");
        command
    }

    fn output(&self, script: &str) -> Output {
        self.command(script).output().unwrap()
    }

    /// The stdout of a script that must succeed, less its last newline.
    #[track_caller]
    fn run(&self, script: &str) -> String {
        self.command(script).text().unwrap().trim_end().to_owned()
    }

    /// The stderr of a script that must fail.
    #[track_caller]
    fn fail(&self, script: &str) -> String {
        let output = self.output(script);
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(!output.status.success(), "`{script}` succeeded\n{stderr}");
        stderr
    }

    /// Writes a shell script that can be run.
    fn script(&self, name: &str, body: &str) {
        // A child writes it: a file that this process held open could leak into another test's
        // fork, and be "busy" when it is run.
        self.write(&format!("{name}.text"), format!("#!/bin/bash\n{body}\n"));
        self.run(&format!("install '{name}.text' '{name}'"));
    }

    /// Has the shim built, so that no later compile mentions that.
    fn warm(self) -> Shell {
        self.run("sidepass shim build gcc");
        self
    }

    /// Whether any process works in this folder.
    fn has_processes(&self) -> bool {
        let root = self.root().canonicalize().unwrap();
        let mut processes = fs::read_dir("/proc").unwrap().flatten();
        processes.any(|process| process.path().join("cwd").read_link().is_ok_and(|cwd| cwd == root))
    }
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "'{part}' is missing from:\n{text}");
    }
}

#[track_caller]
fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}
