//! What is particular to PyPTO: the passes of its output folder, and how a graph's changes print.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anstyle::AnsiColor;
use anyhow::{Result, bail};
use sidepass_diff::DiffOptions;
use sidepass_ir::Module;
use sidepass_tile::{Change, ChangeKind, Diff};

use super::render::Report;
use super::{Changes, Step, load_module};
use crate::output::{CYAN, printable};

pub fn diff(old: &Module, new: &Module, options: &DiffOptions) -> Result<Diff> {
    let mut tile_options = sidepass_tile::DiffOptions::default();
    tile_options.locations = options.locations;
    tile_options.ignored_keys.clone_from(&options.ignored_attrs);
    Ok(sidepass_tile::diff(old, new, &tile_options)?)
}

/// The Before and the After dump of each graph of one pass.
type Dumps = BTreeMap<String, [Option<PathBuf>; 2]>;

/// The passes that some files belong to, each with its folder, in the order of the files.
pub fn passes(files: &[PathBuf]) -> Vec<(&Path, Dumps)> {
    let mut passes: Vec<(&Path, Dumps)> = Vec::new();
    for path in files {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { continue };
        let name = name.to_string_lossy();
        let (side, graph) = match name.split_once('_').filter(|_| name.contains(".json")) {
            Some(("Before", graph)) => (0, graph),
            Some(("After", graph)) => (1, graph),
            _ => continue,
        };
        // A leaf's name ends in its hash, which the pass may change.
        let leaf = graph.rsplit_once('_').filter(|_| graph.contains("_LEAF_program_id_"));
        let graph = leaf.map_or(graph.trim_end_matches(".gz"), |(leaf, _hash)| leaf);
        if passes.last().is_none_or(|pass| pass.0 != folder) {
            passes.push((folder, Dumps::new()));
        }
        if let Some((_, dumps)) = passes.last_mut() {
            dumps.entry(graph.into()).or_default()[side] = Some(path.clone());
        }
    }
    passes
}

pub fn follow(passes: Vec<(&Path, Dumps)>, options: &DiffOptions, report: &mut Report) {
    for (folder, dumps) in passes {
        let name = Some(folder.display().to_string());
        let pass =
            folder.file_name().map_or(name.clone(), |name| Some(name.to_string_lossy().into()));
        let changes = pass_changes(&dumps, options);
        report.add(changes.map(|changes| Step {
            old: name.clone(),
            new: name,
            pass,
            diff: Some(changes),
        }));
    }
}

fn pass_changes(dumps: &Dumps, options: &DiffOptions) -> Result<Changes> {
    if dumps.values().all(|[_, after]| after.is_none()) {
        return Ok(Changes::Unfinished);
    }
    let mut all = Diff::default();
    for paths in dumps.values() {
        let [before, after] =
            paths.each_ref().map(|path| path.as_deref().map(load_module).transpose());
        all.merge(match (before?, after?) {
            (Some(before), Some(after)) => diff(&before, &after, options)?,
            (None, Some(after)) => Diff::adding(&after),
            (Some(before), None) => Diff::removing(&before),
            (None, None) => bail!("a graph has no dump"),
        });
    }
    Ok(Changes::Graph(all))
}

pub fn write_changes(out: &mut impl Write, diff: &Diff) -> io::Result<()> {
    for changes in diff.changes.chunk_by(|a, b| a.function == b.function) {
        let function = Some(changes[0].function.as_str()).filter(|name| !name.is_empty());
        writeln!(
            out,
            "{CYAN}@@ {}: {}{CYAN:#}",
            printable(function.unwrap_or("program")),
            tally(changes)
        )?;
        for change in changes {
            let (sign, color) = match change.kind {
                ChangeKind::Added => ('+', AnsiColor::Green),
                ChangeKind::Removed => ('-', AnsiColor::Red),
                ChangeKind::Moved => ('>', AnsiColor::Blue),
                _ => ('~', AnsiColor::Yellow),
            };
            let style = color.on_default();
            writeln!(out, "{style}{sign} {}{style:#}", printable(&change.to_string()))?;
            change
                .fields
                .iter()
                .try_for_each(|field| writeln!(out, "    {}", printable(&field.to_string())))?;
        }
    }
    Ok(())
}

/// Such as `2 ops added, 1 tensor changed`.
fn tally(changes: &[Change]) -> String {
    let mut counts = BTreeMap::new();
    changes.iter().for_each(|change| *counts.entry((change.entity, change.kind)).or_insert(0) += 1);
    let phrases = counts.into_iter().map(|((entity, kind), count)| {
        format!("{count} {entity}{} {kind}", if count == 1 { "" } else { "s" })
    });
    phrases.collect::<Vec<_>>().join(", ")
}
