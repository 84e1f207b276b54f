//! From `-p` and its fellow options to the checked list of passes that a host runs.

mod catalog;
mod files;
pub mod placement;
mod request;

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{FlockOperation, flock};
use sidepass_wire::{OnError, PassInfo, Setup};

pub use catalog::{Catalog, built_in_passes, locate_server};
pub use files::{FileFilter, Glob};
pub use request::Request;

const DEFAULT_TIMEOUT_MS: u64 = 60_000;

/// The options that `cc`, `flags` and `opt` share.
#[derive(clap::Args, Clone, Default)]
pub struct PassOptions {
    /// Run this pass (repeatable, in order); `sidepass passes` lists them
    #[arg(short = 'p', long = "pass", value_name = "NAME[:KEY=VALUE,...]")]
    pub passes: Vec<Request>,
    /// A binary of your own passes, which -p can then name (repeatable)
    #[arg(long = "server", value_name = "BIN")]
    pub servers: Vec<PathBuf>,
    /// Append what the passes did and declined to do, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub remarks: Option<PathBuf>,
    /// Write the IR before and after each pass into this folder
    #[arg(long, value_name = "DIR")]
    pub dump_ir: Option<PathBuf>,
    /// Run every check on every function, changed or not
    #[arg(long)]
    pub verify: bool,
    /// Print each pass's counts and time
    #[arg(long)]
    pub stats: bool,
    /// How long a pass may take over one function; 0 is no limit [default: 60]
    #[arg(long = "timeout", value_name = "SECONDS", value_parser = parse_timeout)]
    pub timeout_ms: Option<u64>,
    /// Whether a failing pass fails the job, or leaves the function unchanged [default: fail]
    #[arg(long, value_name = "fail|skip", value_parser = parse_on_error)]
    pub on_error: Option<OnError>,
}

/// Passes that exist, with options that they take.
pub struct Pipeline {
    pub setup: Setup,
    /// What each pass of the setup says about itself.
    pub infos: Vec<PassInfo>,
    /// The server of the setup that is this very program, if a built-in pass is to run.
    pub built_in_server: Option<usize>,
}

impl Pipeline {
    /// Makes the file of remarks, so that a build with none leaves an empty one, and ends a last
    /// line that a failed write has left open.
    pub fn start_remarks(&self) -> Result<()> {
        let Some(path) = &self.setup.remarks else { return Ok(()) };
        // To open a pipe and close it again would end its reader's input.
        if path.metadata().is_ok_and(|file| !file.is_file()) {
            return Ok(());
        }
        let start = || -> io::Result<()> {
            let mut file = File::options().read(true).append(true).create(true).open(path)?;
            // Waits for the writes of other compiles, where the file system has locks.
            _ = flock(&file, FlockOperation::LockExclusive);
            let mut last = *b"\n";
            file.read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
            if last == *b"\n" { Ok(()) } else { file.write_all(b"\n") }
        };
        start().with_context(|| format!("cannot write {}", path.display()))
    }

    /// Every path that an option names, by default or not.
    pub fn named_paths(&self) -> impl Iterator<Item = PathBuf> {
        let values = self.setup.passes.iter().zip(&self.infos).flat_map(|(pass, info)| {
            info.options.iter().filter(|option| option.kind == "path").map(|option| {
                let given = pass.options.iter().find(|(key, _)| *key == option.name);
                given.map_or(&option.default, |(_, value)| value)
            })
        });
        values.filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    /// The named paths that are files now. A pass may read any of them.
    pub fn named_files(&self) -> impl Iterator<Item = PathBuf> {
        self.named_paths().filter(|path| path.is_file())
    }
}

impl PassOptions {
    /// Finds each pass, and checks its options.
    pub fn resolve(&self) -> Result<Pipeline> {
        let catalog = Catalog::load(&self.servers)?;
        let mut setup = self.empty_setup()?;
        let mut infos = Vec::new();
        for request in &self.passes {
            let blame = |error| request.blame(error);
            let (server, info) = catalog.find(&request.name).map_err(blame)?;
            let index = setup.servers.iter().position(|known| known == server);
            let pass = request.check(info, index.unwrap_or(setup.servers.len())).map_err(blame)?;
            if index.is_none() {
                setup.servers.push(server.to_owned());
            }
            setup.passes.push(pass);
            infos.push(info.clone());
        }
        let built_in_server = setup.servers.iter().position(|server| server == catalog.own_path());
        Ok(Pipeline { setup, infos, built_in_server })
    }

    fn empty_setup(&self) -> Result<Setup> {
        Ok(Setup {
            timeout_ms: self.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS),
            on_error: self.on_error.unwrap_or_default(),
            verify: self.verify,
            stats: self.stats,
            remarks: self.remarks.as_deref().map(absolute).transpose()?,
            dump_ir: self.dump_ir.as_deref().map(absolute).transpose()?,
            ..Setup::default()
        })
    }
}

/// A compiler may run in another folder than ours, so no relative path goes to it.
fn absolute(path: &Path) -> Result<PathBuf> {
    path::absolute(path).with_context(|| format!("'{}' is not a usable path", path.display()))
}

pub fn parse_timeout(seconds: &str) -> Result<u64, &'static str> {
    match seconds.parse::<f64>() {
        Ok(seconds) if (0.0..=1e6).contains(&seconds) => Ok((seconds * 1000.0).ceil() as u64),
        _ => Err("expected a number of seconds from 0 to 1000000"),
    }
}

pub fn parse_on_error(text: &str) -> Result<OnError, &'static str> {
    match text {
        "fail" => Ok(OnError::Fail),
        "skip" => Ok(OnError::Skip),
        _ => Err("expected fail or skip"),
    }
}
