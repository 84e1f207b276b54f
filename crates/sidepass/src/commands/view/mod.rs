//! `sidepass view`: shows programs, or what each pass of a log changed, on one HTML page.

mod inputs;
mod log;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use sidepass_diff::DiffOptions;
use sidepass_ir::Module;
use sidepass_sdk::Stamp;
use sidepass_tile::Costs;

use self::inputs::Input;
use super::diff::{Comparison, Filter, align_parts, split_parts};
use crate::change::Changes;
use crate::document::{Part, Source};
use crate::view::{
    Drawing, DumpName, Group, Origin, Page, Programs, Provenance, Trust, nearby_name,
};
use crate::{format, output, report};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    sidepass view dumps/ --remarks remarks.jsonl -o page.html\n  \
    sidepass view old.json new.json -o page.html\n  \
    sidepass view --log passes.log --function main -o page.html")]
pub struct Args {
    /// Programs, or folders of them; two are shown as before and after. With --log, the input of
    /// the first pass
    #[arg(value_name = "FILE", required_unless_present = "log")]
    inputs: Vec<PathBuf>,
    /// Show what each pass changed, in a log of MLIR or LLVM, a folder of dumps, or PyPTO's
    /// output folder
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Write the page here, and not to stdout
    #[arg(short, long, value_name = "OUT.html")]
    output: Option<PathBuf>,
    /// Show the remarks of this file at their source lines
    #[arg(long, value_name = "FILE")]
    remarks: Vec<PathBuf>,
    #[command(flatten)]
    filter: Filter,
    #[command(flatten)]
    comparison: Comparison,
    /// Take the latencies of PyPTO's ops from this cost table
    #[arg(long, value_name = "FILE")]
    costs: Option<PathBuf>,
    /// Put no source text, string literal or folder name in the page
    #[arg(long)]
    no_source: bool,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    let is_remarks =
        |path: &PathBuf| path.extension().is_some_and(|extension| extension == "jsonl");
    let (mut remark_files, inputs): (Vec<_>, Vec<_>) =
        args.inputs.into_iter().partition(is_remarks);
    remark_files.extend(args.remarks);
    ensure!(args.log.is_some() || !args.filter.names_passes(), "--pass needs --log");
    ensure!(args.log.is_none() || inputs.len() < 2, "a log has one input, that of its first pass");
    let mut read = inputs::files(&[&inputs[..], args.log.as_slice()].concat())?;
    read.extend(remark_files.iter().chain(&args.costs).cloned());
    refuse_to_replace(args.output.as_deref(), read.iter())?;

    let mut remarks = Vec::new();
    for path in &remark_files {
        remarks.extend(report::read(&report::open(path)?)?);
    }
    let costs = args.costs.as_deref().map_or(Ok(Costs::default()), read_costs)?;
    let options = args.comparison.options()?;
    let spinner = output::spinner("laying out graphs");
    let mut page = Page::new(args.filter.take_functions(), args.no_source);
    if let Some(path) = &args.log {
        let steps = crate::log::read(path, inputs.first().map(PathBuf::as_path), &options)?;
        log::add(&mut page, steps, &args.filter, &costs)?;
    } else {
        for input in inputs::group(&inputs)? {
            add(&mut page, input, &options, &costs)?;
        }
    }
    ensure!(!page.is_empty(), "there is no function to draw");
    let html = page.html(&remarks)?;
    drop(spinner);
    refuse_to_replace(args.output.as_deref(), page.source_paths())?;
    output::write_to(args.output.as_deref(), html.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn refuse_to_replace(
    output: Option<&Path>,
    mut inputs: impl Iterator<Item: AsRef<Path>>,
) -> Result<()> {
    let identity = |path: &Path| {
        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some((file.dev(), file.ino()))
    };
    let Some(output) = output.and_then(identity) else { return Ok(()) };
    if let Some(input) = inputs.find(|input| identity(input.as_ref()) == Some(output)) {
        bail!(
            "the page would replace its input {}; give -o another name",
            input.as_ref().display()
        );
    }
    Ok(())
}

fn add(page: &mut Page, input: Input, options: &DiffOptions, costs: &Costs) -> Result<()> {
    let Input { mut title, files, stem } = input;
    let mut origin = Origin::default();
    let mut sources = Vec::new();
    for path in &files {
        sources.push(path.as_deref().map(|path| open(path, &mut origin)).transpose()?);
    }
    let dump = stem.as_deref().and_then(DumpName::parse);
    if let Some(DumpName { unit, position, pass, .. }) = &dump {
        let main = origin.stamps.iter().find(|stamp| stamp.path.ends_with(unit));
        let position = if *position > 1 { format!(" (pass {position})") } else { String::new() };
        title = format!("{} · {pass}{position}", main.map_or(unit.clone(), nearby_name));
    }
    let mut notes = Vec::new();
    if let [Some(only), None] | [None, Some(only)] = &files[..] {
        notes.push(format!("The other folder has no file like {}.", only.display()));
    }

    for (suffix, modules) in load(&sources)? {
        let context = || format!("cannot draw {title}");
        let changes = match &modules[..] {
            [Some(old), Some(new)] => {
                format::diff(old.clone(), new.clone(), options).with_context(context)?
            }
            _ => Changes::default(),
        };
        let draw = |side: usize| draw(modules[side].as_ref(), costs).with_context(context);
        let programs = match draw(0)? {
            Some(only) if modules.len() == 1 => Programs::One(only),
            old => Programs::Two([old, draw(1)?], &changes.sections),
        };
        let group = Group { title: format!("{title}{suffix}"), notes: notes.clone() };
        page.add(group, Provenance { origin: origin.clone(), dump: dump.clone() }, programs)?;
    }
    Ok(())
}

fn draw<'m>(module: Option<&'m Module>, costs: &Costs) -> Result<Option<Box<dyn Drawing + 'm>>> {
    module.map(|module| format::of(module).draw(module, costs)).transpose()
}

/// Reads a file, and notes what it tells of its sources.
fn open(path: &Path, origin: &mut Origin) -> Result<Source> {
    let source = format::open(path)?;
    origin.stamps.extend(Stamp::all_in(source.whole().text));
    let is_dump = [".before.mlir", ".after.mlir"].iter().any(|end| source.name.contains(end));
    origin.trust = match fs::metadata(path).and_then(|file| file.modified()) {
        Ok(written) if !is_dump => Trust::Until(written),
        _ => Trust::None,
    };
    let is_text = !is_dump && ![".gz", ".bc"].iter().any(|end| source.name.ends_with(end));
    (if is_text { &mut origin.texts } else { &mut origin.unshown }).push(source.name.clone());
    Ok(source)
}

/// The program of each side. Files of tests give those of each part, with an end for its title.
fn load(sources: &[Option<Source>]) -> Result<Vec<(String, Vec<Option<Module>>)>> {
    let modules = |parts: Vec<Option<Part<'_>>>| -> Result<Vec<_>> {
        let load = |part| Ok(format::load_well_formed(part)?.module);
        parts.into_iter().map(|part| part.map(load).transpose()).collect()
    };
    let files: Vec<_> = sources.iter().map(|source| Some(source.as_ref()?.whole())).collect();
    let parts: Vec<_> = files.iter().map(|file| file.map_or(Vec::new(), split_parts)).collect();
    match modules(files) {
        Err(_) if parts.iter().any(|parts| parts.len() > 1) => {}
        whole => return Ok(vec![(String::new(), whole?)]),
    }
    let mut loaded = Vec::new();
    for pair in align_parts(&parts[0], parts.get(1).map_or(&[], Vec::as_slice)) {
        let number = pair[1].or(pair[0]).unwrap_or(0) + 1;
        match modules(parts.iter().zip(pair).map(|(parts, at)| Some(parts[at?])).collect()) {
            Ok(modules) => loaded.push((format!(", part {number}"), modules)),
            // A test's part is often invalid on purpose.
            Err(error) => output::warning(format_args!("part {number} is left out: {error:#}")),
        }
    }
    Ok(loaded)
}

fn read_costs(path: &Path) -> Result<Costs> {
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Costs::default().with_table(&text).map_err(|error| anyhow!("{}: {error}", path.display()))
}
