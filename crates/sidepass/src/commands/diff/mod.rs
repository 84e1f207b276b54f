//! `sidepass diff`: compares two files or folders, or the dumps of a log, by structure.

mod log;
mod pypto;
mod render;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use render::Report;
pub use render::write_section;
use sidepass_diff::{Diff, DiffOptions, Program, diff};
use sidepass_ir::Module;

use crate::document::{Source, files_in};
use crate::output;

/// Enough for the deepest nesting that the readers allow, in a debug build too.
const STACK_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 if nothing differs, 1 if something does, and 2 on trouble.")]
pub struct Args {
    /// The old file or folder; with --log, the input of the first pass
    #[arg(required_unless_present = "log")]
    old: Option<PathBuf>,
    /// The new file or folder
    #[arg(required_unless_present = "log", conflicts_with = "log")]
    new: Option<PathBuf>,
    /// Show what each pass changed, in a log of --mlir-print-ir-after-all, a folder of dumps, or
    /// PyPTO's output folder
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Compare locations too
    #[arg(long)]
    locations: bool,
    /// Do not compare attributes of this name (repeatable)
    #[arg(long = "ignore-attr", value_name = "NAME", value_delimiter = ',')]
    ignored_attrs: Vec<String>,
    /// A TOML file that lists more pure and commutative ops (repeatable)
    #[arg(long = "table", value_name = "FILE")]
    tables: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
}

/// One comparison.
struct Step {
    /// The names of the two sides; a side may not exist.
    old: Option<String>,
    new: Option<String>,
    /// The pass that led from one to the other.
    pass: Option<String>,
    /// `None` if there was nothing to compare with.
    diff: Option<Changes>,
}

enum Changes {
    Code(Diff),
    Graph(sidepass_tile::Diff),
    /// A pass of PyPTO left no dump of its result.
    Unfinished,
}

/// One side of a comparison.
enum Loaded {
    Code(Box<Program>),
    Graph(Box<Module>),
}

impl Step {
    fn differs(&self) -> bool {
        match &self.diff {
            Some(Changes::Code(diff)) => !diff.is_empty(),
            Some(Changes::Graph(diff)) => !diff.changes.is_empty(),
            Some(Changes::Unfinished) => false,
            None => self.pass.is_none(),
        }
    }

    fn verdict(&self) -> &'static str {
        match &self.diff {
            _ if self.differs() => "changed",
            Some(Changes::Graph(diff)) if diff.renumbered || diff.reordered => "only renumbered",
            Some(Changes::Unfinished) => "incomplete",
            _ => "no change",
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let options = args.options()?;
    let mut report = Report::new(args.json, args.color);
    match (&args.log, &args.old, &args.new) {
        (Some(log), input, _) => log::follow(log, input.as_deref(), &options, &mut report)?,
        (_, Some(old), Some(new)) if old.is_dir() && new.is_dir() => {
            folders(old, new, &options, &mut report)
        }
        (_, Some(old), Some(new)) => report.add(files(old, new, &options)),
        _ => unreachable!("clap requires both"),
    }
    report.finish()
}

impl Args {
    fn options(&self) -> Result<DiffOptions> {
        let mut options = DiffOptions::default();
        options.locations = self.locations;
        options.ignored_attrs.clone_from(&self.ignored_attrs);
        for path in &self.tables {
            let mut load = || anyhow::Ok(options.table.extend(&fs::read_to_string(path)?)?);
            load().with_context(|| format!("cannot read {}", path.display()))?;
        }
        Ok(options)
    }
}

pub fn load_module(path: &Path) -> Result<Module> {
    Ok(Source::read(path)?.whole().load_well_formed()?.module)
}

fn load(path: &Path, options: &DiffOptions) -> Result<Loaded> {
    let module = load_module(path)?;
    Ok(match sidepass_tile::Program::of(&module) {
        Some(_) => Loaded::Graph(Box::new(module)),
        None => Loaded::Code(Box::new(Program::new(module, options))),
    })
}

fn compare(old: &Loaded, new: &Loaded, options: &DiffOptions) -> Result<Changes> {
    match (old, new) {
        (Loaded::Code(old), Loaded::Code(new)) => Ok(Changes::Code(diff(old, new))),
        (Loaded::Graph(old), Loaded::Graph(new)) => {
            pypto::diff(old, new, options).map(Changes::Graph)
        }
        _ => bail!("cannot compare a PyPTO graph with other MLIR"),
    }
}

fn files(old: &Path, new: &Path, options: &DiffOptions) -> Result<Step> {
    ensure!(old != Path::new("-") || new != old, "only one side can be stdin");
    if let Some(folder) = [old, new].into_iter().find(|path| path.is_dir()) {
        bail!("{} is a folder; give two files or two folders", folder.display());
    }
    let (before, after) = thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES);
        let before = worker.spawn_scoped(scope, || load(old, options))?;
        let after = load(new, options);
        anyhow::Ok((before.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), after))
    })?;
    if let (Err(first), Err(_)) = (&before, &after) {
        output::error(format_args!("{first:#}"));
    }
    let (after, before) = (after?, before?);
    let [old, new] = [old, new].map(|path| Some(path.display().to_string()));
    Ok(Step { old, new, pass: None, diff: Some(compare(&before, &after, options)?) })
}

fn folders(old: &Path, new: &Path, options: &DiffOptions, report: &mut Report) {
    let names = match (files_in(old), files_in(new)) {
        (Ok(old), Ok(new)) => &old | &new,
        (Err(error), _) | (_, Err(error)) => return report.add(Err(error)),
    };
    if names.is_empty() {
        report.add(Err(anyhow::anyhow!("neither folder has a .mlir or .json file")));
    }
    for name in names {
        let [old, new] =
            [old, new].map(|folder| Some(folder.join(&name)).filter(|path| path.exists()));
        report.add(match (&old, &new) {
            (Some(old), Some(new)) => files(old, new, options),
            _ => {
                let [old, new] = [old, new].map(|path| Some(path?.display().to_string()));
                Ok(Step { old, new, pass: None, diff: None })
            }
        });
    }
}
