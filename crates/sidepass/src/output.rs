//! Messages, and output that is either whole or absent.
//!
//! Styled text goes through `anstream`, which drops the colour off a terminal and under `NO_COLOR`.

use std::fmt::Display;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub const BOLD: Style = Style::new().bold();
pub const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const CYAN: Style = AnsiColor::Cyan.on_default().bold();

pub fn error(message: impl Display) {
    say(RED, "error", message);
}

pub fn warning(message: impl Display) {
    say(YELLOW, "warning", message);
}

pub fn note(message: impl Display) {
    say(CYAN, "note", message);
}

fn say(style: Style, level: &str, message: impl Display) {
    let line = format!("sidepass: {style}{level}:{style:#} {message}\n");
    // With stderr gone, there is nobody left to tell.
    let _ = anstream::stderr().write_all(line.as_bytes());
}

/// Keeps a file's text from breaking its line, or from sending commands to the terminal.
pub fn printable(text: &str) -> String {
    text.replace(['\n', '\r', '\t'], " ").replace(char::is_control, "\u{fffd}")
}

/// Shows that long work goes on, until it is dropped. Off a terminal it shows nothing.
pub fn spinner(message: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})").expect("it is valid");
    let spinner = ProgressBar::new_spinner().with_style(style).with_message(message);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner.with_finish(ProgressFinish::AndClear)
}

/// Whether the reader of our output went away, as `head` does. That is no failure.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = error.root_cause().downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Writes to the file that `-o` named, or to stdout if it named none or `-`.
pub fn write_to(path: Option<&Path>, contents: &[u8]) -> Result<()> {
    match path {
        // A rename would replace the file that stdout is appended to.
        Some(path) if path != Path::new("-") && path != Path::new("/dev/stdout") => {
            write_file(path, contents)
        }
        _ => {
            let mut out = io::stdout().lock();
            out.write_all(contents).and_then(|()| out.flush()).context("cannot write to stdout")
        }
    }
}

/// Replaces a file in one step, so that a failure leaves the old contents.
pub fn write_file(path: &Path, contents: &[u8]) -> Result<()> {
    replace(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A rename would replace /dev/null or a pipe itself.
        return fs::write(path, contents);
    }
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(target.parent().unwrap_or(&target))?;
    file.write_all(contents)?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.persist(target)?;
    Ok(())
}
