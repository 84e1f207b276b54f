//! The command that follows `sidepass cc`: launchers such as ccache, a compiler, and arguments.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use crate::output;

const LAUNCHERS: [&str; 4] = ["ccache", "sccache", "distcc", "icecc"];

pub struct CommandLine {
    pub launchers: Vec<OsString>,
    pub compiler: OsString,
    pub arguments: Vec<OsString>,
}

impl CommandLine {
    pub fn split(words: Vec<OsString>) -> Self {
        let mut words = words.into_iter().peekable();
        let mut launchers = Vec::new();
        while let Some(word) = words.next_if(|word| {
            let is_setting = !launchers.is_empty() && is_ccache_setting(word);
            is_setting || LAUNCHERS.iter().any(|name| Path::new(word).ends_with(name))
        }) {
            launchers.push(word);
        }
        // As distcc reads it, `distcc -c x.c` means `distcc cc -c x.c`.
        let compiler = words.next_if(|word| !word.as_encoded_bytes().starts_with(b"-"));
        Self { launchers, compiler: compiler.unwrap_or("cc".into()), arguments: words.collect() }
    }

    /// The command, with `flags` first, where no `-x` or `--` of the user's can touch them.
    pub fn with_flags(&self, flags: &[OsString]) -> Command {
        self.with_compiler(&self.compiler, flags)
    }

    /// The same, with another program in the compiler's place.
    pub fn with_compiler(&self, compiler: &OsStr, flags: &[OsString]) -> Command {
        let mut words = self.launchers.iter().map(OsString::as_os_str).chain([compiler]);
        let mut command = Command::new(words.next().unwrap_or(compiler));
        command.args(words).args(flags).args(&self.arguments);
        command
    }
}

/// ccache takes `key=value` before the compiler.
fn is_ccache_setting(word: &OsStr) -> bool {
    let key = word.to_str().and_then(|word| word.split_once('=')).map(|(key, _)| key);
    key.is_some_and(|key| key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'))
}

/// Becomes the command, so that its input, exit code and signals need no relay.
///
/// It returns only if the command cannot start, with the code that a shell would give.
pub fn replace_process(mut command: Command) -> ExitCode {
    let error = command.exec();
    output::error(format_args!("cannot run {}: {error}", command.get_program().display()));
    ExitCode::from(if error.kind() == ErrorKind::NotFound { 127 } else { 126 })
}
