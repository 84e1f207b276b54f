//! Exports a whole program's call graph. Each compile stores its unit's calls as facts in a folder,
//! and `call-graph dot FOLDER` then joins them into one Graphviz file.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};

use sidepass_sdk::json::{self, json};
use sidepass_sdk::prelude::*;

const NAME: &str = "call-graph";
const FOLDER: Opt<Option<PathBuf>> =
    Opt::path("folder", "Where the facts go [default: call-graph]");

struct CallGraph;

impl Pass for CallGraph {
    const INFO: Info = Info::new(NAME)
        .summary("Stores each unit's call graph")
        .stage(Stage::Unit)
        .options(&[FOLDER.spec()]);

    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        let graph = cx.call_graph()?;
        // Two units may each have a static function of one name.
        let is_static = |flags: DeclFlags| {
            flags & (DeclFlags::PUBLIC | DeclFlags::DEFINED) == DeclFlags::DEFINED
        };
        let statics: HashMap<&Symbol, String> = (graph.iter().map(|node| &node.function))
            .filter(|function| is_static(function.flags))
            .map(|it| (&it.symbol, format!("{}:{}", cx.unit().source, it.symbol)))
            .collect();
        let name = |symbol: &Symbol| statics.get(symbol).cloned().unwrap_or(symbol.to_string());

        let mut calls = Vec::new();
        for node in &graph {
            for call in &node.calls {
                let callee = call.callee.as_ref().map_or("(through a pointer)".into(), name);
                calls.push((name(&node.function.symbol), callee));
            }
        }
        let folder = cx.option(&FOLDER).unwrap_or(NAME.into());
        cx.write_facts(&folder, json!(calls))
    }
}

fn print_dot(folder: &Path) -> Result<()> {
    let mut calls = BTreeSet::new();
    for unit in sidepass_sdk::facts::read(folder, NAME)? {
        calls.extend(json::from_value::<Vec<(String, String)>>(unit.facts)?);
    }
    let quoted = |name: &str| format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
    let mut out = std::io::stdout().lock();
    writeln!(out, "digraph calls {{")?;
    for (caller, callee) in &calls {
        writeln!(out, "  {} -> {};", quoted(caller), quoted(callee))?;
    }
    Ok(writeln!(out, "}}")?)
}

fn main() -> Result<ExitCode> {
    match &std::env::args_os().collect::<Vec<_>>()[..] {
        [_, command, folder] if command == "dot" => {
            print_dot(folder.as_ref()).map(|()| ExitCode::SUCCESS)
        }
        _ => Ok(Server::new().pass(CallGraph).run()),
    }
}
