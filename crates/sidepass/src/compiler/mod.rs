//! Everything between a checked list of passes and a compiler's command line.
//!
//! What differs between families of compilers is behind [`Host`].

mod arguments;
mod attach;
mod clang;
mod command_line;
mod gcc;
mod identify;
pub mod mixed_objects;
mod plan;
mod question;
pub mod remote;
mod response_files;
mod runtime;
pub mod shim;
pub mod whole_program;

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use sidepass_wire::{Abilities, Setup};

pub use arguments::{Arguments, Compiles, Goal};
pub use attach::{AttachOptions, Attachment, BISECT_VARIABLE};
pub use command_line::{CommandLine, replace_process};
pub use identify::{Compiler, Facts, Probe};
pub use plan::Plan;
pub use question::Question;

const HOSTS: &[&dyn Host] = &[&gcc::Gcc, &clang::Clang];

/// A family of compilers that one shim serves.
pub trait Host {
    /// The family's name in messages.
    fn name(&self) -> &'static str;

    /// The folder under `shims/` that holds the shim's own units.
    fn shim_folder(&self) -> &'static str;

    /// What a build needs to know about the compiler, or `None` if it is of another family.
    fn recognize(&self, probe: &mut Probe) -> Result<Option<Facts>>;

    /// The flags, beyond the usual ones, that build a shim that meets these needs. An error says
    /// what to install.
    fn shim_build_flags(&self, facts: &Facts, needs: Abilities) -> Result<Vec<OsString>>;

    /// What the jobs of a plan compile. A link is the caller's to find.
    fn read(&self, plan: &Plan) -> Compiles;

    /// The flags that load the shim into a run of the compiler, give it the setup, and add
    /// `objects` to the link.
    fn flags(
        &self,
        shim: &Path,
        setup: &Setup,
        arguments: &Arguments,
        objects: Vec<OsString>,
    ) -> Vec<OsString>;
}

/// `prefix` and a path, as one argument.
fn joined(prefix: &str, path: &Path) -> OsString {
    let mut argument = OsString::from(prefix);
    argument.push(path);
    argument
}

/// Runs a tool that must succeed. An error holds what the tool said.
pub fn run_tool(command: &mut Command) -> Result<Output> {
    let name = command.get_program().display().to_string();
    // Should the tool be ccache or distcc in disguise, our own jobs are none of their business.
    command.env("CCACHE_DISABLE", "1").env("DISTCC_HOSTS", "localhost");
    // With these set, GCC would write our jobs into the user's dependency files.
    command.env_remove("DEPENDENCIES_OUTPUT").env_remove("SUNPRO_DEPENDENCIES");
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot run {name}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let message = format!("{name} failed ({})\n{complaint}", output.status);
    ensure!(output.status.success(), "{}", message.trim_end());
    Ok(output)
}
