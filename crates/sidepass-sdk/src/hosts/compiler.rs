//! A compiler as the host, at the far end of a socket or of a recording.

use sidepass_ir::{Block, Module};
use sidepass_wire::{Abilities, Query, Snapshot, Symbol};

use super::{Answer, Host, Link};
use crate::failure::Failure;
use crate::function::Function;
use crate::snapshot::{Opened, Tables};
use crate::{Result, script};

pub(crate) struct Compiler<'l> {
    pub link: &'l mut dyn Link,
    /// The function of the current request.
    pub offered: Option<Snapshot>,
    abilities: Abilities,
    tables: Tables,
}

impl<'l> Compiler<'l> {
    pub fn new(link: &'l mut dyn Link, abilities: Abilities) -> Self {
        Self { link, offered: None, abilities, tables: Tables::default() }
    }
}

impl Host for Compiler<'_> {
    fn abilities(&self) -> Abilities {
        self.abilities
    }

    fn ask(&mut self, query: Query) -> Result<Answer> {
        Ok(Answer { bytes: self.link.ask(query)?, version: self.link.version() })
    }

    fn open(&mut self, module: &mut Module, symbol: Option<&Symbol>) -> Result<Option<Opened>> {
        let snapshot = match symbol {
            Some(symbol) => self.ask(Query::Open { symbol: symbol.clone() })?.decode()?,
            None => self.offered.take(),
        };
        Ok(snapshot.map(|snapshot| self.tables.decode(module, &snapshot)).transpose()?)
    }

    fn commit(&mut self, func: &Function, dead_blocks: &[Block]) -> Result<(), Failure> {
        let script = script::encode(func, dead_blocks, &self.tables);
        let script = script.map_err(|violation| Failure::of_edit(func, violation))?;
        let verdict = self.ask(Query::Commit { script })?.decode::<()>();
        verdict.map_err(|reason| Failure::invalid_edit(reason.to_string(), None))
    }

    fn verify(&self, _: &Module) -> Result<(), Failure> {
        Ok(())
    }
}
