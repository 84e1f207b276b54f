//! Fuzzes both ends of the wire at once, by corrupting one message of a real compile.
//!
//! The compile may succeed or fail. But the compiler must not crash, and the server may panic
//! only inside a pass, where that is caught and reported.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{Compiler, Language, Run, c_file, test_binary, work_folder};

/// What a crash prints, in GCC, Clang, the C++ library, the relay or Rust.
const CRASHES: [&str; 6] = [
    "internal compiler error",
    "confused by earlier errors",
    "PLEASE submit a bug report",
    "terminate called",
    "server ended with signal",
    "thread 'main'",
];

/// One compile, whose messages can be corrupted.
pub struct Conversation {
    compiler: Compiler,
    server: PathBuf,
    messages: usize,
}

impl Conversation {
    /// A compile by `launched`, a compiler behind `sidepass cc`, with passes of `server`.
    pub fn new(launched: &Compiler, server: &Path, passes: &[&str]) -> Result<Conversation> {
        // The command remembers a binary's passes, so the relay has a name for each server.
        let relay = work_folder("garble")?.join(server.file_name().context("no file name")?);
        let _ = symlink(test_binary("garble")?, &relay);
        let compiler = launched.options([Path::new("--server"), &relay]);
        let compiler = compiler.options(passes.iter().flat_map(|pass| ["-p", pass]));
        let mut conversation = Conversation { compiler, server: server.to_owned(), messages: 0 };
        let said = String::from_utf8(conversation.command().succeed()?.stderr)?;
        let count = said.split_once("garble: ").and_then(|(_, rest)| rest.split(' ').next());
        conversation.messages = count.context("the relay did not run")?.parse()?;
        Ok(conversation)
    }

    /// Corrupts a message that `seed` chooses. Returns whether the compile then failed.
    pub fn check(&self, seed: u64) -> Result<bool> {
        let plan = format!("{},{seed}", fastrand::Rng::with_seed(!seed).usize(..self.messages));
        let mut command = self.command();
        let output = command.env("GARBLE", plan).output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        // Thousands of recordings would pile up in the user's cache.
        if let Some((_, rest)) = said.split_once("sidepass replay ") {
            fs::remove_file(rest.lines().next().unwrap_or_default())?;
        }
        let is_orderly = matches!(output.status.code(), Some(0 | 1))
            && !CRASHES.iter().any(|sign| said.contains(sign));
        ensure!(is_orderly, "{command:?}: {}\n{said}", output.status);
        Ok(!output.status.success())
    }

    fn command(&self) -> Command {
        let mut command = self.compiler.command(Language::C);
        command.env("GARBLE_SERVER", &self.server);
        command.args(["-O2", "-S", "-o/dev/null"]).arg(c_file("garbled.c"));
        command
    }
}
