//! `struct-facts`: the first build, which changes nothing.

use std::path::PathBuf;

use sidepass_sdk::json;
use sidepass_sdk::prelude::*;
use sidepass_sdk::syntax::Syntax;

use crate::facts::{Unit, canonical};
use crate::gather::gather;

const DIR: Opt<Option<PathBuf>> = Opt::path("dir", "The folder to write the facts into");

/// Collects a unit's syntax, and turns it into facts once the types in it are final.
#[derive(Default)]
pub(super) struct Listener {
    parts: Vec<Syntax>,
}

impl Listener {
    /// The facts of a unit that is not C, and so has no syntax to wait for.
    pub fn foreign(cx: &Context) -> Option<Unit> {
        let unit = cx.unit();
        (unit.language != "C" && !unit.is_link_time).then(|| Unit {
            source: canonical(&unit.source),
            is_foreign: true,
            ..Unit::default()
        })
    }

    pub fn hear(&mut self, event: &Event, cx: &mut Context) -> Result<Option<Unit>> {
        match event {
            Event::Syntax { syntax } => self.parts.push(syntax.clone()),
            Event::ParsedUnit => return gather(&std::mem::take(&mut self.parts), cx).map(Some),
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
    pub const NAME: &str = "struct-facts";
}

impl Pass for StructFacts {
    const INFO: Info = Info::new(Self::NAME)
        .summary("Records how each unit uses its structs, for `sidepass layout plan` (GCC, C)")
        .stage(Stage::Events)
        .events(Events::UNIT.union(Events::SYNTAX))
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
