//! The `main` of a pass binary: it lists its passes, serves a compiler, or replays a recording.

mod bisect;
mod dumps;
mod exchange;
mod failure;
mod file;
mod link;
mod runner;
mod session;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use sidepass_wire::{Manifest, PROTOCOL_VERSION, Writer};

pub use bisect::edit_file_stem;
pub use exchange::{export_module, import_module};
pub use file::FileRun;
pub(crate) use link::Link;
pub use link::recorded_server;
pub(crate) use runner::location_of;

use crate::pass::DynPass;
use crate::{Info, Pass, Result};

/// The passes of one binary.
#[derive(Default)]
pub struct Server {
    passes: Vec<(Info, Box<dyn DynPass>)>,
}

impl Server {
    /// A server with no passes yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pass. If the user names it twice, both runs share this one value.
    pub fn pass<P: Pass + 'static>(mut self, pass: P) -> Self {
        self.passes.push((P::INFO, Box::new(pass)));
        self
    }

    /// Does what `sidepass` has started this binary for. Return the result from `main`.
    pub fn run(mut self) -> ExitCode {
        let args: Vec<_> = std::env::args_os().skip(1).collect();
        let verb = args.first().and_then(|verb| verb.to_str());
        finish(match (verb, args.get(1..).unwrap_or_default()) {
            (Some("describe"), []) => self.describe(),
            (Some("serve"), []) => return self.serve(),
            (Some("replay"), [recording]) => return self.replay(recording.as_ref()),
            (Some("transform"), args) => file::transform(&mut self, args),
            _ => Err(self.usage().into()),
        })
    }

    fn usage(&self) -> String {
        let binary = std::env::args().next().unwrap_or_default();
        let name = self.passes.first().map_or("NAME", |(info, _)| info.name);
        format!(
            "this is a sidepass pass; try: sidepass cc --server {binary} -p {name} gcc -O2 -c x.c"
        )
    }

    fn describe(&self) -> Result<()> {
        let mut out = Writer(Manifest::MAGIC.to_vec());
        out.put(&PROTOCOL_VERSION).put(&self.manifest());
        let mut stdout = io::stdout();
        stdout.write_all(&out.0)?;
        Ok(stdout.flush()?)
    }

    #[doc(hidden)]
    pub fn manifest(&self) -> Manifest {
        Manifest { passes: self.passes.iter().map(|(info, _)| info.to_wire()).collect() }
    }

    #[doc(hidden)]
    pub fn serve(mut self) -> ExitCode {
        finish(
            link::Socket::open().and_then(|mut socket| session::converse(&mut self, &mut socket)),
        )
    }

    #[doc(hidden)]
    pub fn replay(mut self, recording: &Path) -> ExitCode {
        finish(link::Recording::open(recording).and_then(|mut recording| {
            session::converse(&mut self, &mut recording)?;
            eprintln!("sidepass: the recording ran to its end, and no pass failed");
            Ok(())
        }))
    }

    fn find(&mut self, name: &str) -> Result<(&Info, &mut dyn DynPass)> {
        match self.passes.iter_mut().find(|(info, _)| info.name == name) {
            Some((info, pass)) => Ok((info, pass.as_mut())),
            None => Err(format!("this binary has no pass '{name}'").into()),
        }
    }
}

fn finish(outcome: Result<()>) -> ExitCode {
    outcome.map_or_else(
        |error| {
            eprintln!("sidepass: error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
