//! What a driver prints for `-###`: who it is, and the jobs that it would run.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::process::Command;

use anyhow::Result;

use super::question::is_operand;
use super::run_tool;

/// Only the linker is handed this, whatever it is called. It adds no input, and so no link.
const LINK_MARK: &str = "-L/sidepass-marks-the-link";

#[derive(Default)]
pub struct Plan {
    text: String,
    pub jobs: Vec<Job>,
    /// The words of the question that are no flags: inputs, and the values of flags.
    pub operands: Vec<OsString>,
}

/// A program and its arguments.
pub struct Job {
    pub words: Vec<OsString>,
}

impl Plan {
    pub fn of(mut driver: Command, words: &[impl AsRef<OsStr>]) -> Result<Self> {
        driver.args(["-###", "-Wno-unused-command-line-argument", LINK_MARK]);
        let printed = run_tool(driver.args(words).env("LC_ALL", "C"))?.stderr;
        let lines = printed.split(|&byte| byte == b'\n').filter(|line| line.starts_with(b" "));
        let operands = words.iter().map(AsRef::as_ref).filter(|word| is_operand(word));
        Ok(Self {
            jobs: lines.map(|line| Job { words: split(line) }).collect(),
            text: String::from_utf8_lossy(&printed).into_owned(),
            operands: operands.map(OsStr::to_owned).collect(),
        })
    }

    /// The rest of each line that starts with `label`.
    pub fn lines(&self, label: &'static str) -> impl Iterator<Item = &str> {
        self.text.lines().filter_map(move |line| line.strip_prefix(label))
    }

    /// The rest of the first line that starts with `label`.
    pub fn line(&self, label: &'static str) -> Option<&str> {
        self.lines(label).next()
    }

    /// The same, as a shell would split it.
    pub fn words_after(&self, label: &'static str) -> Vec<OsString> {
        split(self.line(label).unwrap_or_default().as_bytes())
    }

    /// The word that follows `label`, wherever that stands.
    pub fn word_after(&self, label: &str) -> Option<&str> {
        self.text.split_once(label)?.1.split_whitespace().next()
    }
}

impl Job {
    pub fn has(&self, word: impl AsRef<OsStr>) -> bool {
        self.words.iter().any(|own| own == word.as_ref())
    }

    pub fn has_start(&self, start: &str) -> bool {
        self.words.iter().any(|word| word.as_encoded_bytes().starts_with(start.as_bytes()))
    }

    pub fn links(&self) -> bool {
        self.has(LINK_MARK)
    }
}

fn split(line: &[u8]) -> Vec<OsString> {
    shlex::bytes::Shlex::new(line).map(OsString::from_vec).collect()
}
