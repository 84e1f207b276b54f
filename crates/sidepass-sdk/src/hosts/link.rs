//! The far end of a conversation: a shim, or the recording of one.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use sidepass_wire::{
    GREETING_VERSION, PROTOCOL_VERSION, Query, RECORDING_MAGIC, Reader, Reply, Request, Setup,
    Writer, read_frame, write_frame,
};

use crate::{Result, failure};

pub(crate) trait Link {
    /// The version of the protocol that the far end speaks to this server.
    fn version(&self) -> u64 {
        PROTOCOL_VERSION
    }
    /// The next request, or `None` when the compile is over.
    fn receive(&mut self) -> Result<Option<Request>>;
    /// The encoded answer to a query.
    fn ask(&mut self, query: Query) -> Result<Vec<u8>>;
    /// Ends the handling of a request. `subject` names the pass and the function.
    fn reply(&mut self, reply: Reply, subject: &dyn Fn() -> String) -> Result<()>;
    /// Lets the far end adjust the setup that it has sent.
    fn adjust(&self, _: &mut Setup) {}
}

/// The socket that the shim gives a server as its standard input.
pub(crate) struct Socket(BufReader<File>);

impl Socket {
    pub fn open() -> Result<Self> {
        let socket = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        Ok(Self(BufReader::with_capacity(1 << 16, socket)))
    }
}

impl Link for Socket {
    fn receive(&mut self) -> Result<Option<Request>> {
        let frame = read_frame(&mut self.0)?;
        Ok(frame.map(|frame| Reader::new(&frame).get()).transpose()?)
    }

    fn ask(&mut self, query: Query) -> Result<Vec<u8>> {
        write_frame(self.0.get_mut(), &Reply::Query { query })?;
        read_frame(&mut self.0)?.ok_or_else(|| "the compiler has gone".into())
    }

    fn reply(&mut self, reply: Reply, _: &dyn Fn() -> String) -> Result<()> {
        Ok(write_frame(self.0.get_mut(), &reply)?)
    }
}

/// The frames of an earlier compile, those of both sides in turn.
pub(crate) struct Recording {
    server: PathBuf,
    version: u64,
    frames: VecDeque<Vec<u8>>,
    /// What was asked and answered during the current request.
    answers: VecDeque<(Query, Vec<u8>)>,
}

impl Recording {
    pub fn open(path: &Path) -> Result<Self> {
        let read = || -> Result<Self> {
            let bytes = fs::read(path)?;
            let mut rest = bytes.strip_prefix(RECORDING_MAGIC).ok_or("it is not a recording")?;
            let server = Reader::new(&read_frame(&mut rest)?.unwrap_or_default()).get()?;
            let frames = std::iter::from_fn(|| read_frame(&mut rest).transpose());
            let frames: VecDeque<Vec<u8>> = frames.collect::<Result<_, _>>()?;
            let version = match frames.get(1).map(|greeting| Reader::new(greeting).get()) {
                Some(Ok(Reply::Speaks { version })) => version,
                _ => GREETING_VERSION,
            };
            if version > PROTOCOL_VERSION {
                return Err("a newer pass binary made it".into());
            }
            Ok(Self { server, version, frames, answers: VecDeque::new() })
        };
        read().map_err(|error| format!("cannot read {}: {error}", path.display()).into())
    }
}

/// The pass binary whose failure left this recording.
pub fn recorded_server(recording: &Path) -> Result<PathBuf> {
    Ok(Recording::open(recording)?.server)
}

impl Link for Recording {
    fn version(&self) -> u64 {
        self.version
    }

    fn receive(&mut self) -> Result<Option<Request>> {
        let Some(request) = self.frames.pop_front() else { return Ok(None) };
        self.answers.clear();
        while let Some(reply) = self.frames.pop_front()
            && let Ok(Reply::Query { query }) = Reader::of_version(&reply, self.version).get()
        {
            self.answers.extend(self.frames.pop_front().map(|answer| (query, answer)));
        }
        Ok(Some(Reader::of_version(&request, self.version).get()?))
    }

    fn ask(&mut self, query: Query) -> Result<Vec<u8>> {
        // The pass may have been mended since, and so make other edits.
        if matches!(query, Query::Commit { .. }) {
            return Ok(Writer::default().put(&Ok::<(), String>(())).0.clone());
        }
        let position = self.answers.iter().position(|(asked, _)| *asked == query);
        let recorded = position.and_then(|position| self.answers.remove(position));
        let missing = || format!("the recording has no answer to {query:?}; compile again");
        Ok(recorded.ok_or_else(missing)?.1)
    }

    fn reply(&mut self, reply: Reply, subject: &dyn Fn() -> String) -> Result<()> {
        match reply {
            Reply::Failed { what, notes, location } => {
                Err(failure::describe(&subject(), &what, &notes, location.as_ref()).into())
            }
            _ => Ok(()),
        }
    }

    /// A replay must not add to the files of the build that it came from.
    fn adjust(&self, setup: &mut Setup) {
        (setup.remarks, setup.dump_ir, setup.bisect) = (None, None, None);
    }
}
