//! The `main` of a pass binary: it lists its passes, serves a compiler, or replays a recording.

mod exchange;
mod file;
mod session;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use sidepass_wire::{Manifest, PROTOCOL_VERSION, Writer};

pub use file::FileRun;

use crate::hosts::{Recording, Socket};
use crate::pass::DynPass;
use crate::{OwnedInfo, Pass, Result};

/// The passes of one binary.
#[derive(Default)]
pub struct Server {
    passes: Vec<(OwnedInfo, Box<dyn DynPass>)>,
}

impl Server {
    /// A server with no passes yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pass. If the user names it twice, both runs share this one value.
    pub fn pass<P: Pass + 'static>(self, pass: P) -> Self {
        self.pass_as(P::INFO.into(), pass)
    }

    /// Adds a pass under a description that was made at run time, in place of its [`Pass::INFO`].
    /// So one type can serve many passes, such as one for each file of rules.
    pub fn pass_as(mut self, info: OwnedInfo, pass: impl Pass + 'static) -> Self {
        self.passes.push((info, Box::new(pass)));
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
        let name = self.passes.first().map_or("NAME", |(info, _)| &info.wire.name);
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
        Manifest { passes: self.passes.iter().map(|(info, _)| info.wire.clone()).collect() }
    }

    #[doc(hidden)]
    pub fn serve(mut self) -> ExitCode {
        finish(Socket::open().and_then(|mut socket| session::converse(&mut self, &mut socket)))
    }

    #[doc(hidden)]
    pub fn replay(mut self, recording: &Path) -> ExitCode {
        finish(Recording::open(recording).and_then(|mut recording| {
            session::converse(&mut self, &mut recording)?;
            eprintln!("sidepass: the recording ran to its end, and no pass failed");
            Ok(())
        }))
    }

    fn find(&mut self, name: &str) -> Result<(&OwnedInfo, &mut dyn DynPass)> {
        match self.passes.iter_mut().find(|(info, _)| info.wire.name == name) {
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
