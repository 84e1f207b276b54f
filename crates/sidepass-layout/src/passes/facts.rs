//! `struct-facts`: the first build, which changes nothing.

use std::path::PathBuf;

use sidepass_sdk::json;
use sidepass_sdk::prelude::*;
use sidepass_sdk::program::TypeId;

use crate::facts::Unit;
use crate::gather::{foreign, gather};

const DIR: Opt<Option<PathBuf>> = Opt::path("dir", "The folder to write the facts into");

/// Collects a unit's types, and turns its tokens into facts.
#[derive(Default)]
pub(super) struct Listener {
    definitions: Vec<TypeId>,
}

impl Listener {
    pub const EVENTS: Events = Events::UNIT.union(Events::TYPE).union(Events::TOKENS);

    /// The facts of a unit that is not C, and so has no tokens to wait for.
    pub fn foreign(cx: &Context) -> Option<Unit> {
        let unit = cx.unit();
        (unit.language != "C" && !unit.is_link_time).then(|| foreign(&unit.source))
    }

    pub fn hear(&mut self, event: &Event, cx: &mut Context) -> Result<Option<Unit>> {
        match event {
            &Event::Type { ty } => self.definitions.push(ty),
            Event::Tokens { tokens } => return gather(tokens, &self.definitions, cx).map(Some),
            _ => {}
        }
        Ok(None)
    }
}

/// Writes what a unit does with its structs, for `sidepass layout plan`.
#[derive(Default)]
pub struct StructFacts {
    listener: Listener,
}

impl StructFacts {
    /// The name that `-p` takes.
    pub const NAME: &str = crate::stored::FACTS_PASS;
}

impl Pass for StructFacts {
    const INFO: Info = Info::new(Self::NAME)
        .summary("Records how each unit uses its structs, for `sidepass layout plan` (GCC, C)")
        .stage(Stage::Events)
        .events(Listener::EVENTS)
        .options(&[DIR.spec()]);

    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        write(Listener::foreign(cx), cx)
    }

    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()> {
        write(self.listener.hear(event, cx)?, cx)
    }
}

fn write(unit: Option<Unit>, cx: &mut Context) -> Result<()> {
    match (unit, cx.option(&DIR)) {
        (Some(unit), Some(folder)) => cx.write_facts(&folder, json::to_value(unit)?)?,
        (Some(_), None) => {
            cx.error(Anchor::Here, "struct-facts needs a folder: -p struct-facts:dir=FACTS")
        }
        (None, _) => {}
    }
    Ok(())
}
