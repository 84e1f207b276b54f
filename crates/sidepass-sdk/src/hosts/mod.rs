//! Whatever owns the program: a compiler, the recording of one, or a file.

mod compiler;
mod file;
mod link;

use sidepass_ir::{Block, Module};
use sidepass_wire::{Abilities, Query, Symbol};

pub(crate) use compiler::Compiler;
pub(crate) use file::{Check, File};
pub use link::recorded_server;
pub(crate) use link::{Link, Recording, Socket};

use crate::Result;
use crate::failure::Failure;
use crate::function::Function;
use crate::snapshot::Opened;

pub(crate) trait Host {
    /// What it can do besides the methods below.
    fn abilities(&self) -> Abilities;

    /// Answers a query, or refuses it.
    fn ask(&mut self, query: Query) -> Result<Answer>;

    /// Puts a function into `module`, or finds it there: the one with this symbol, or else the next
    /// that is on offer. Gives `None` if there is none that a pass may see.
    fn open(&mut self, module: &mut Module, symbol: Option<&Symbol>) -> Result<Option<Opened>>;

    /// Takes the edits to the open function, which have passed every check.
    fn commit(&mut self, func: &Function, dead_blocks: &[Block]) -> Result<(), Failure>;

    /// Checks all of `module`, if a pass can edit that directly.
    fn verify(&self, module: &Module) -> Result<(), Failure>;
}

/// An encoded `Result<T, String>`.
pub(crate) struct Answer {
    pub bytes: Vec<u8>,
    pub version: u64,
}

impl Answer {
    pub fn decode<T: sidepass_wire::Wire>(&self) -> Result<T> {
        let mut input = sidepass_wire::Reader::of_version(&self.bytes, self.version);
        Ok(input.get::<Result<T, String>>()??)
    }
}
