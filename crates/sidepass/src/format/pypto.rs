//! PyPTO's graphs, and the output folder of its compiler.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow, bail};
use sidepass_diff::{DiffOptions, NormalizeOptions, Tally};
use sidepass_ir::{Module, Op, Violation};
use sidepass_tile::{self as tile, ChangeKind, Costs, Tensor};

use super::{DumpAfter, Format, Writer, load_to_compare};
use crate::change::{Change, Changes, Kind, Outcome, Section, Side, Step};
use crate::document::Part;
use crate::output;
use crate::snapshot::Snapshot;
use crate::view::{Drawing, dataflow};

const SSA_TEXT: &[u8] = b"-------------";

pub struct Pypto;

impl Format for Pypto {
    fn noun(&self) -> &'static str {
        "a PyPTO graph"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &[".json"]
    }

    /// PyPTO puts a task list, `topo.json`, beside its graphs.
    fn claims_file(&self, file_name: &str) -> bool {
        file_name.ends_with(".json") && !file_name.ends_with("topo.json")
    }

    fn decode(&self, _: &Path, name: &str, bytes: Vec<u8>) -> Result<Vec<u8>> {
        if bytes.trim_ascii_start().starts_with(SSA_TEXT) {
            bail!(
                "{name} is PyPTO's SSA text, which sidepass does not read; give it the JSON dump"
            );
        }
        Ok(bytes)
    }

    /// No MLIR file starts as a JSON object or array does, except with `{-#`.
    fn claims_text(&self, part: Part<'_>) -> bool {
        let text = part.text.trim_start();
        text.starts_with(['{', '[']) && !text.starts_with("{-#")
            || text.trim_end() == "null"
            || text.is_empty() && part.name.trim_end_matches(".gz").ends_with(".json")
    }

    fn claims_program(&self, module: &Module) -> bool {
        tile::Program::of(module).is_some()
    }

    fn read(&self, part: Part<'_>) -> Result<Module> {
        let dump = tile::read_json(part.text).map_err(|error| match error.position {
            Some((line, column)) => {
                part.error(part.first_line - 1 + line as u32, column as u32, error.message)
            }
            None => anyhow!("{}: {error}", part.name),
        })?;
        for warning in dump.warnings {
            output::warning(format_args!("{}: {warning}", part.name));
        }
        Ok(dump.module)
    }

    fn blame(&self, part: Part<'_>, module: &Module, fault: Violation) -> Error {
        anyhow!("{}: {}: {fault}", part.name, tile::json_place(module, fault.op))
    }

    fn describe(&self, module: &Module, fault: Violation) -> String {
        format!("{}: {fault}", tile::json_place(module, fault.op))
    }

    fn verify_form(&self, module: &Module) -> Result<(), Violation> {
        tile::verify_form(module)
    }

    fn verify(&self, module: &Module) -> Result<(), Violation> {
        tile::verify_graphs(module)
    }

    fn writers(&self) -> &'static [Writer] {
        &[
            Writer {
                name: "pypto-json",
                help: "PyPTO's JSON dump of a graph",
                write: |module, _| {
                    tile::lost_in_json(module).into_iter().for_each(output::warning);
                    Ok(tile::write_json(module)?)
                },
            },
            Writer {
                name: "pypto-ssa",
                help: "PyPTO's SSA text, which is only written",
                write: |module, _| Ok(tile::write_ssa(module)?),
            },
        ]
    }

    fn has_normalize_options(&self) -> bool {
        false
    }

    fn normalize(&self, module: &mut Module, _: &NormalizeOptions) -> Result<()> {
        Ok(tile::normalize(module)?)
    }

    fn diff(&self, old: Module, new: Module, options: &DiffOptions) -> Result<Changes> {
        compare(&old, &new, options)
    }

    fn draw<'m>(&self, module: &'m Module, costs: &Costs) -> Result<Box<dyn Drawing + 'm>> {
        Ok(Box::new(dataflow::Graphs::new(module, tile::profile(module, costs)?)))
    }

    fn follow_folder(&self, files: &[PathBuf], options: &DiffOptions) -> Vec<Result<Step>> {
        let step = |Pass { folder, graphs }| {
            let name = Some(folder.display().to_string());
            let pass = folder.file_name().map(|name| name.to_string_lossy().into_owned());
            let pass = pass.or(name.clone());
            let outcome = outcome_of(&graphs, pass.as_deref().unwrap_or_default(), options)?;
            Ok(Step { pass, ..Step::between(name.clone(), name, outcome) })
        };
        passes(files).into_iter().map(step).collect()
    }

    fn dump_after(&self, file_name: &str) -> Option<DumpAfter> {
        let stem = file_name.strip_prefix("Before_")?;
        Some(DumpAfter { file_name: format!("After_{stem}"), stem: stem.into() })
    }
}

fn compare(old: &Module, new: &Module, options: &DiffOptions) -> Result<Changes> {
    let mut tile_options = tile::DiffOptions::default();
    tile_options.locations = options.locations;
    tile_options.ignored_keys.clone_from(&options.ignored_attrs);
    let mut changes = changes_of(tile::diff(old, new, &tile_options)?);
    for change in changes.sections.iter_mut().flat_map(|section| &mut section.changes) {
        for (side, module) in [(&mut change.old, old), (&mut change.new, new)] {
            if let (Kind::Changed, Some(Side { op: Some(op), shown_on, .. })) = (change.kind, side)
                && matches!(change.json["entity"].as_str(), Some("tensor" | "raw tensor"))
            {
                *shown_on = ops_showing(module, *op);
            }
        }
    }
    Ok(changes)
}

fn changes_of(diff: tile::Diff) -> Changes {
    let sections = diff.changes.chunk_by(|a, b| a.function == b.function).map(|changes| {
        let function =
            if changes[0].function.is_empty() { "program" } else { &changes[0].function };
        let title = format!("{function}: {}", tally(changes));
        let (function, tally) = (function.into(), opcodes(changes));
        let changes = changes.iter().map(change_of).collect();
        Section { title, function, changes, tally, ..Section::default() }
    });
    Changes { sections: sections.collect(), is_renumbered: diff.renumbered || diff.reordered }
}

fn change_of(change: &tile::Change) -> Change {
    let side = |subject: &tile::Subject| Side {
        op: Some(subject.op),
        shown_on: Vec::new(),
        line: 0,
        text: subject.summary.clone(),
        depth: 0,
        marks: Vec::new(),
    };
    Change {
        kind: match change.kind {
            ChangeKind::Added => Kind::Added,
            ChangeKind::Removed => Kind::Removed,
            ChangeKind::Moved => Kind::Moved,
            _ => Kind::Changed,
        },
        old: change.old.as_ref().map(side),
        new: change.new.as_ref().map(side),
        heading: Some(change.to_string()),
        details: change.fields.iter().map(ToString::to_string).collect(),
        around: None,
        causes: Vec::new(),
        likeness: Some(likeness(change)),
        json: serde_json::json!(change),
    }
}

/// The opcodes of the two sides of an op's change.
fn opcodes_of(change: &tile::Change) -> [Option<&str>; 2] {
    [&change.old, &change.new].map(|side| {
        let summary = &side.as_ref().filter(|_| change.entity == "op")?.summary;
        summary.split(' ').find(|word| word.starts_with(char::is_alphabetic))?.split('(').next()
    })
}

fn opcodes(changes: &[tile::Change]) -> Tally {
    let mut tally = Tally::new();
    for sides in changes.iter().map(opcodes_of).filter(|[old, new]| old != new) {
        for (side, opcode) in sides.into_iter().enumerate().filter_map(|it| Some((it.0, it.1?))) {
            tally.entry(opcode.into()).or_default()[side] += 1;
        }
    }
    tally
}

/// Such as `VIEW became COPY_IN`, or `tensor changed in shape, offset`.
fn likeness(change: &tile::Change) -> String {
    let [old, new] = opcodes_of(change);
    let mut text = match old.zip(new) {
        Some((old, new)) if old != new => return format!("{old} became {new}"),
        _ => format!("{} {}", new.or(old).unwrap_or(change.entity), change.kind),
    };
    let keys = change.fields.iter().filter_map(|field| field.path.split(['[', '.']).next());
    let keys = Vec::from_iter(BTreeSet::from_iter(keys));
    if !keys.is_empty() {
        text += &format!(" in {}", keys.join(", "));
    }
    text
}

/// Such as `2 ops added, 1 tensor changed`.
fn tally(changes: &[tile::Change]) -> String {
    let mut counts = BTreeMap::new();
    changes.iter().for_each(|change| *counts.entry((change.entity, change.kind)).or_insert(0) += 1);
    let phrases = counts.into_iter().map(|((entity, kind), count)| {
        format!("{count} {entity}{} {kind}", if count == 1 { "" } else { "s" })
    });
    phrases.collect::<Vec<_>>().join(", ")
}

/// A tensor has no node, so its change is shown on the ops that write it, or else that read it.
/// The change of a raw tensor is shown with each tensor on it.
fn ops_showing(m: &Module, declaration: Op) -> Vec<Op> {
    let Some(tensor) = Tensor::declared_by(m, declaration) else {
        let tensors = m.results(declaration).flat_map(|raw| m.uses(raw));
        return tensors.flat_map(|used| ops_showing(m, used.op)).collect();
    };
    let producers = Some(tensor.producers(m)).filter(|producers| !producers.is_empty());
    producers.unwrap_or_else(|| tensor.consumers(m)).into_iter().map(|op| op.op()).collect()
}

/// The folder of one pass, and its dumps by the name of their graph.
struct Pass<'a> {
    folder: &'a Path,
    graphs: BTreeMap<String, Pair<'a>>,
}

#[derive(Default)]
struct Pair<'a> {
    before: Option<&'a Path>,
    after: Option<&'a Path>,
}

/// The passes that some files belong to, in the order of the files.
fn passes(files: &[PathBuf]) -> Vec<Pass<'_>> {
    let mut passes: Vec<Pass<'_>> = Vec::new();
    for path in files {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { continue };
        let name = name.to_string_lossy();
        let parts = name.split_once('_').filter(|_| name.contains(".json"));
        let Some((side @ ("Before" | "After"), graph)) = parts else { continue };
        // A leaf's name ends in its hash, which the pass may change.
        let leaf = graph.rsplit_once('_').filter(|_| graph.contains("_LEAF_program_id_"));
        let graph = leaf.map_or(graph.trim_end_matches(".gz"), |(leaf, _hash)| leaf);
        if passes.last().is_none_or(|pass| pass.folder != folder) {
            passes.push(Pass { folder, graphs: BTreeMap::new() });
        }
        if let Some(pass) = passes.last_mut() {
            let pair = pass.graphs.entry(graph.into()).or_default();
            *(if side == "Before" { &mut pair.before } else { &mut pair.after }) = Some(path);
        }
    }
    passes
}

fn outcome_of(
    graphs: &BTreeMap<String, Pair<'_>>,
    pass: &str,
    options: &DiffOptions,
) -> Result<Outcome> {
    if graphs.values().all(|pair| pair.after.is_none()) {
        return Ok(Outcome::Unfinished);
    }
    let mut all = Changes::default();
    for pair in graphs.values() {
        let paths = [pair.before, pair.after];
        let [before, after] = paths.map(|it| it.map(load_to_compare).transpose());
        let changes = match (before?, after?) {
            (Some(before), Some(after)) => compare(&before, &after, options)?,
            (None, Some(after)) => changes_of(tile::Diff::adding(&after)),
            (Some(before), None) => changes_of(tile::Diff::removing(&before)),
            (None, None) => bail!("a graph has no dump"),
        };
        all.is_renumbered |= changes.is_renumbered;
        all.sections.extend(changes.sections.into_iter().map(|section| Section {
            passes: vec![pass.into()],
            dumps: paths.map(|path| path.map(Snapshot::of_file)),
            ..section
        }));
    }
    Ok(Outcome::Compared(all))
}
