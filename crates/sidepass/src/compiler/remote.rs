//! Compiles through distcc.
//!
//! A worker has neither our shim nor our paths. So distcc is handed `sidepass remote JOB` as the
//! compiler, and the worker's own sidepass attaches the passes. If the worker's files differ from
//! ours it fails, and distcc compiles here.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sidepass_wire::{PROTOCOL_VERSION, Reader, Setup, Writer, wire_struct};

use super::{Arguments, Attachment, CommandLine, Compiler, Goal, Question, shim};
use crate::cache;

wire_struct! {
    /// A compile, less its arguments. On the wire, the sender's version precedes it.
    struct Job {
        compiler: PathBuf,
        /// For a ccache in front, which does not see the compiler.
        compiler_digest: String,
        setup: Setup,
        /// For each server of the setup, its digest; none for the built-in passes.
        servers: Vec<Option<String>>,
        /// The files that options name, with their digests.
        files: Vec<(PathBuf, String)>,
    }
}

fn version() -> String {
    format!("{} (protocol {PROTOCOL_VERSION})", env!("CARGO_PKG_VERSION"))
}

/// Whether distcc will run the compiler, as a launcher or behind ccache.
pub fn uses_distcc(line: &CommandLine) -> bool {
    let prefix = env::var_os("CCACHE_PREFIX").unwrap_or_default();
    line.launchers.iter().map(Path::new).any(|launcher| {
        launcher.ends_with("distcc")
            || launcher.ends_with("ccache") && Path::new(&prefix).ends_with("distcc")
    })
}

/// The command that hands a compile to distcc.
pub fn send(attachment: &Attachment, line: &CommandLine) -> Result<Command> {
    let pipeline = &attachment.pipeline;
    let servers = pipeline.setup.servers.iter().enumerate().map(|(index, server)| {
        (pipeline.built_in_server != Some(index)).then(|| cache::file_digest(server)).transpose()
    });
    let files = pipeline.named_files().map(|file| Ok((file.clone(), cache::file_digest(&file)?)));
    let job = Job {
        compiler: (&line.compiler).into(),
        compiler_digest: attachment.compiler.digest.clone(),
        setup: pipeline.setup.clone(),
        servers: servers.collect::<Result<_>>()?,
        files: files.collect::<Result<_>>()?,
    };
    let job = URL_SAFE_NO_PAD.encode(&Writer::default().put(&version()).put(&job).0);
    Ok(line.with_compiler(own_name()?.as_os_str(), &["remote".into(), job.into()]))
}

/// Workers look a bare name up for themselves, so that is best if it finds this program here.
fn own_name() -> Result<PathBuf> {
    let own_path = env::current_exe()?;
    let on_path = which::which("sidepass").ok().and_then(|path| path.canonicalize().ok());
    Ok(if on_path.as_ref() == Some(&own_path) { "sidepass".into() } else { own_path })
}

/// The command that does a job on this machine.
pub fn receive(job: &str, arguments: Vec<OsString>, shim_dir: Option<&Path>) -> Result<Command> {
    let mut job = decode(job)?;
    let line = CommandLine { launchers: Vec::new(), compiler: job.compiler.into(), arguments };
    let question = Question::about(&line.arguments);
    let compiler = Compiler::identify(&line.compiler, &question.toolchain_flags())?;
    let arguments = Arguments::ask(&compiler, &question);
    if arguments.goal == Goal::NoCode {
        return Ok(line.with_flags(&[]));
    }
    for (server, digest) in job.setup.servers.iter_mut().zip(&job.servers) {
        *server = match digest {
            Some(digest) => local_server(server, digest)?,
            None => env::current_exe()?,
        };
    }
    for (file, digest) in &job.files {
        ensure!(holds(file, digest), "this machine has no copy of {}", file.display());
    }
    job.setup.recordings = cache::private_folder("recordings");
    let shim = shim::provide(&compiler, job.setup.abilities, shim_dir)?;
    Ok(line.with_flags(&compiler.host.flags(&shim, &job.setup, &arguments, Vec::new())))
}

fn decode(job: &str) -> Result<Job> {
    let bytes = URL_SAFE_NO_PAD.decode(job).context("cannot read the job")?;
    let mut input = Reader::new(&bytes);
    let sender: String = input.get()?;
    ensure!(sender == version(), "the job is from sidepass {sender}, but this is {}", version());
    Ok(input.get()?)
}

/// The same pass binary: at the sender's path, or under its name on `PATH`.
fn local_server(path: &Path, digest: &str) -> Result<PathBuf> {
    let namesake = path.file_name().and_then(|name| which::which(name).ok());
    let mut candidates = [path.to_owned()].into_iter().chain(namesake);
    candidates.find(|candidate| holds(candidate, digest)).with_context(|| {
        format!("this machine has no copy of the pass binary {}, there or on PATH", path.display())
    })
}

fn holds(path: &Path, digest: &str) -> bool {
    path.is_file() && cache::file_digest(path).is_ok_and(|found| found == digest)
}
