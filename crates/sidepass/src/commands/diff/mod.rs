//! `sidepass diff`: compares two files, folders or compiles, or the dumps of a log, by structure.

mod compiles;
mod filter;
mod parting;
mod parts;
mod render;
mod report;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
pub use filter::Filter;
pub use parts::{align as align_parts, split as split_parts};
pub use render::write_section;
use report::{Report, Style};
use sidepass_diff::DiffOptions;

use crate::change::{Outcome, Step};
use crate::format::{self, Listing};
use crate::{log, output};

/// A note names no more skipped files than this.
const MAX_NAMED: usize = 10;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    sidepass diff old.ll new.ll\n  \
    sidepass diff --log passes.log --summary\n  \
    sidepass diff --cc 'gcc -O2' --cc 'gcc -O2 -fwrapv' x.c\n\n\
    Exits with 0 if nothing differs, 1 if something does, and 2 on trouble.")]
pub struct Args {
    /// The old file or folder; with --log, the input of the first pass; with --cc, the source
    #[arg(required_unless_present = "log")]
    old: Option<PathBuf>,
    /// The new file or folder
    #[arg(required_unless_present_any = ["log", "cc"], conflicts_with_all = ["log", "cc"])]
    new: Option<PathBuf>,
    /// Show what each pass changed, in a log of MLIR or LLVM, a folder of dumps, or PyPTO's
    /// output folder. Given twice, find the pass at which two logs part
    #[arg(long, value_name = "FILE")]
    log: Vec<PathBuf>,
    /// Compile the source with this command. Give it twice
    #[arg(long, value_name = "COMMAND", conflicts_with = "log", allow_hyphen_values = true)]
    cc: Vec<String>,
    /// Print one line for each function that changed, with the ops added and removed
    #[arg(long, conflicts_with = "json")]
    summary: bool,
    #[command(flatten)]
    filter: Filter,
    /// List the like changes of a PyPTO graph one by one
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    comparison: Comparison,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: clap::ColorChoice,
}

/// The options that say what counts as a difference.
#[derive(clap::Args)]
pub struct Comparison {
    /// Compare locations and debug info too
    #[arg(long)]
    locations: bool,
    /// Do not compare attributes or metadata of this name (repeatable)
    #[arg(long = "ignore-attr", value_name = "NAME", value_delimiter = ',')]
    ignored_attrs: Vec<String>,
    /// A TOML file that lists more pure and commutative ops (repeatable)
    #[arg(long = "table", value_name = "FILE")]
    tables: Vec<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let options = args.comparison.options()?;
    let is_one_log = args.log.len() == 1;
    ensure!(is_one_log || !args.filter.names_passes(), "--pass needs one --log");
    let style = match (args.json, args.summary) {
        (true, _) => Style::Json,
        (_, true) => Style::Summary,
        _ => Style::Changes { groups: !args.full },
    };
    let mut report = Report::new(style, args.color, &args.filter);
    let input = args.old.as_deref();
    match (&args.log[..], &args.cc[..], input, args.new.as_deref()) {
        ([path], ..) => report.add_log(log::read(path, input, &options)?),
        ([old, new], ..) => parting::find([old, new], input, &options, &args.filter, &mut report)?,
        ([_, ..], ..) => bail!("--log can be given once or twice"),
        (_, [old, new], Some(source), _) => {
            report.add(compiles::compare([old, new], source, &options))
        }
        (_, [_, ..], ..) => bail!("--cc must be given twice, once for each side"),
        (.., Some(old), Some(new)) if old.is_dir() && new.is_dir() => {
            folders(old, new, &options, &mut report)
        }
        (.., Some(old), Some(new)) => files(old, new, &options, &mut report),
        _ => unreachable!("clap requires both"),
    }
    report.finish()
}

impl Comparison {
    pub fn options(&self) -> Result<DiffOptions> {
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

fn files(old: &Path, new: &Path, options: &DiffOptions, report: &mut Report<'_>) {
    let mut errors = Vec::new();
    let mut compare = || {
        ensure!(old != Path::new("-") || new != old, "only one side can be stdin");
        if let Some(folder) = [old, new].into_iter().find(|path| path.is_dir()) {
            bail!("{} is a folder; give two files or two folders", folder.display());
        }
        let sources = both(format::on_both([old, new], format::open)?)?;
        let changes = parts::compare(sources, options, &mut errors)?;
        let [old, new] = [old, new].map(|path| Some(path.display().to_string()));
        Ok(Step::between(old, new, Outcome::Compared(changes)))
    };
    let step = compare();
    errors.into_iter().for_each(|error| report.add(Err(error)));
    report.add(step);
}

/// If both sides have failed, the user hears of both.
fn both<T>([old, new]: [Result<T>; 2]) -> Result<[T; 2]> {
    if let (Err(first), Err(_)) = (&old, &new) {
        output::error(format_args!("{first:#}"));
    }
    let new = new?;
    Ok([old?, new])
}

fn folders(old: &Path, new: &Path, options: &DiffOptions, report: &mut Report<'_>) {
    let Listing { programs, others } = match (format::list(old), format::list(new)) {
        (Ok(old), Ok(new)) => {
            Listing { programs: &old.programs | &new.programs, others: &old.others | &new.others }
        }
        (Err(error), _) | (_, Err(error)) => return report.add(Err(error)),
    };
    if programs.is_empty() {
        report.add(Err(anyhow!("neither folder has a {} file", format::extensions())));
    }
    for name in programs {
        let [old, new] =
            [old, new].map(|folder| Some(folder.join(&name)).filter(|path| path.exists()));
        match (&old, &new) {
            (Some(old), Some(new)) => files(old, new, options, report),
            _ => {
                let [old, new] = [old, new].map(|path| Some(path?.display().to_string()));
                report.add(Ok(Step::between(old, new, Outcome::NothingToCompare)));
            }
        }
    }
    let skipped: Vec<_> = others.iter().map(|name| name.display().to_string()).collect();
    if !skipped.is_empty() {
        let (named, rest) = skipped.split_at(skipped.len().min(MAX_NAMED));
        let more =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        report.note(format!("not compared, for their extensions: {}{more}", named.join(", ")));
        report.add_key("skipped", skipped.into());
    }
}
