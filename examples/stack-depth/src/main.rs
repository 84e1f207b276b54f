//! Finds the most stack that each function can need. Each compile stores its frames as facts in a
//! folder, and `stack-depth report FOLDER` then follows the calls across all units.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use sidepass_sdk::json::{self, json};
use sidepass_sdk::prelude::*;

const NAME: &str = "stack-depth";
const FOLDER: Opt<Option<PathBuf>> =
    Opt::path("folder", "Where the facts go [default: stack-depth]");

/// A function's bytes, whether it takes more at run time, and its callees.
type Frame = (u64, bool, Vec<Option<String>>);
/// The bytes of the deepest path, and why the truth may be more.
type Depth = (u64, BTreeSet<&'static str>);

/// Each function's frame, and whether it is public.
struct StackDepth(BTreeMap<String, (Frame, bool)>);

impl Pass for StackDepth {
    const INFO: Info = Info::new(NAME)
        .summary("Stores each function's frame size and callees")
        .events(Events::FRAME)
        .options(&[FOLDER.spec()]);

    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()> {
        if let Event::Frame { function, bytes, is_dynamic, callees, .. } = event {
            let callees = callees.iter().map(|it| Some(it.as_ref()?.to_string())).collect();
            let is_public = function.flags.contains(DeclFlags::PUBLIC);
            self.0.insert(function.symbol.to_string(), ((*bytes, *is_dynamic, callees), is_public));
            cx.note(&function.location, format!("'{}' takes {bytes} bytes", function.name));
        }
        Ok(())
    }

    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        // Two units may each have a static function of one name.
        let name = |symbol: &String| match self.0.get(symbol) {
            Some((_, false)) => format!("{}:{symbol}", cx.unit().source),
            _ => symbol.clone(),
        };
        let mut frames: BTreeMap<_, _> =
            self.0.iter().map(|(it, own)| (name(it), own.0.clone())).collect();
        frames.values_mut().flat_map(|it| &mut it.2).flatten().for_each(|it| *it = name(it));
        cx.write_facts(&cx.option(&FOLDER).unwrap_or(NAME.into()), json!(frames))
    }
}

fn depth(
    name: &str,
    frames: &BTreeMap<String, Frame>,
    known: &mut BTreeMap<String, Depth>,
) -> Depth {
    let Some((own, is_dynamic, callees)) = frames.get(name) else { return (0, ["library"].into()) };
    if !known.contains_key(name) {
        known.insert(name.into(), (0, ["recursion"].into()));
        let (mut deepest, mut gaps) = (0, BTreeSet::from_iter(is_dynamic.then_some("alloca")));
        for callee in callees {
            let (bytes, more) =
                callee.as_ref().map_or((0, ["pointer"].into()), |it| depth(it, frames, known));
            (deepest, gaps) = (deepest.max(bytes), &gaps | &more);
        }
        known.insert(name.into(), (own + deepest, gaps));
    }
    known[name].clone()
}

fn report(folder: &Path) -> Result<()> {
    let (mut frames, mut known) = (BTreeMap::<String, Frame>::new(), BTreeMap::new());
    for unit in sidepass_sdk::facts::read(folder, NAME)? {
        frames.append(&mut json::from_value(unit.facts)?);
    }
    let mut out = std::io::stdout().lock();
    writeln!(out, "function\tframe\tworst\tnot counted")?;
    for (name, (own, ..)) in &frames {
        let (worst, gaps) = depth(name, &frames, &mut known);
        writeln!(out, "{name}\t{own}\t{worst}\t{}", Vec::from_iter(gaps).join(" "))?;
    }
    Ok(())
}

fn main() -> Result<ExitCode> {
    match &std::env::args_os().collect::<Vec<_>>()[..] {
        [_, command, folder] if command == "report" => {
            report(folder.as_ref()).map(|()| ExitCode::SUCCESS)
        }
        _ => Ok(Server::new().pass(StackDepth(BTreeMap::new())).run()),
    }
}
