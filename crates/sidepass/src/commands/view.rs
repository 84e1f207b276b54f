//! `sidepass view`: draws dumps, MLIR files and PyPTO graphs on one HTML page.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use sidepass_tile::Costs;

use crate::document::{Source, files_in};
use crate::view::Page;
use crate::{output, report};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    sidepass view dumps/ --remarks remarks.jsonl -o page.html\n  \
    sidepass view old.json new.json -o page.html")]
pub struct Args {
    /// MLIR files, PyPTO dumps, or folders of them. Two files are shown as before and after
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// Write the page here, and not to stdout
    #[arg(short, long, value_name = "OUT.html")]
    output: Option<PathBuf>,
    /// Show the remarks of this file at their source lines
    #[arg(long, value_name = "FILE")]
    remarks: Vec<PathBuf>,
    /// Draw only the functions whose names match
    #[arg(long = "function", value_name = "GLOB")]
    functions: Vec<glob::Pattern>,
    /// Take the latencies of PyPTO's ops from this cost table
    #[arg(long, value_name = "FILE")]
    costs: Option<PathBuf>,
    /// Put no text of source files in the page
    #[arg(long)]
    no_source: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let is_remarks =
        |path: &PathBuf| path.extension().is_some_and(|extension| extension == "jsonl");
    let (remark_files, inputs): (Vec<_>, Vec<_>) = args.inputs.into_iter().partition(is_remarks);
    let mut remarks = Vec::new();
    for path in remark_files.iter().chain(&args.remarks) {
        remarks.extend(report::read(path)?);
    }
    let costs = args.costs.as_deref().map_or(Ok(Costs::default()), read_costs)?;

    let spinner = output::spinner("laying out graphs");
    let mut page = Page::new(args.functions);
    for files in group(&inputs)? {
        let load = |path: &PathBuf| Ok(Source::read(path)?.whole().load_well_formed()?.module);
        let modules = files.iter().map(load).collect::<Result<Vec<_>>>()?;
        let title = title(&files);
        page.add(&title, &modules, &costs).with_context(|| format!("cannot draw {title}"))?;
    }
    ensure!(!page.is_empty(), "there is no function to draw");
    let html = page.into_html(&remarks, !args.no_source)?;
    drop(spinner);
    output::write_to(args.output.as_deref(), html.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn read_costs(path: &Path) -> Result<Costs> {
    let text =
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Costs::default().with_table(&text).map_err(|error| anyhow!("{}: {error}", path.display()))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The name that the later one has, if this is the earlier dump of a pass.
fn after_of(path: &Path) -> Option<PathBuf> {
    let name = file_name(path);
    let ours = name.strip_suffix(".before.mlir").map(|stem| format!("{stem}.after.mlir"));
    let pypto = || name.strip_prefix("Before_").map(|rest| format!("After_{rest}"));
    Some(path.with_file_name(ours.or_else(pypto)?))
}

fn title(files: &[PathBuf]) -> String {
    let names: Vec<_> = files.iter().map(|path| file_name(path)).collect();
    match files {
        [before, after] if after_of(before).as_ref() == Some(after) => {
            names[0].trim_end_matches(".before.mlir").trim_start_matches("Before_").into()
        }
        _ => names.join(" → "),
    }
}

/// The files to draw: each alone, or as before and after.
fn group(inputs: &[PathBuf]) -> Result<Vec<Vec<PathBuf>>> {
    let mut files = Vec::new();
    for input in inputs {
        if input.is_dir() {
            files.extend(files_in(input)?.into_iter().map(|name| input.join(name)));
        } else {
            files.push(input.clone());
        }
    }
    let all: BTreeSet<_> = files.iter().collect();
    let partner = |path: &PathBuf| after_of(path).filter(|after| all.contains(after));
    let afters: BTreeSet<_> = files.iter().filter_map(partner).collect();
    if afters.is_empty() && files.len() == 2 && files == inputs {
        return Ok(vec![files]);
    }
    let firsts = files.iter().filter(|&path| !afters.contains(path));
    Ok(firsts.map(|path| [path.clone()].into_iter().chain(partner(path)).collect()).collect())
}
