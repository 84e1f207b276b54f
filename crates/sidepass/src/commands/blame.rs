//! `sidepass blame`: follows one op of a log back to the pass that made it.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use sidepass_diff::ChangeKind;

use super::diff::Comparison;
use crate::change::{Change, Section};
use crate::log::{self, Log, Traced};
use crate::output::{self, printable};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sidepass blame passes.log 48211")]
pub struct Args {
    /// A log of MLIR or LLVM, or a folder of its dumps
    log: PathBuf,
    /// The op's line in the log; in a folder, its line in the last dump that is so long
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    line: u32,
    /// The input of the first pass
    input: Option<PathBuf>,
    #[command(flatten)]
    comparison: Comparison,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (options, name, line) = (args.comparison.options()?, args.log.display(), args.line);
    let log = log::read_up_to(&args.log, args.input.as_deref(), &options, Some(line))?;
    log.errors.iter().for_each(|error| output::error(format_args!("{error:#}")));
    let last_step = log.steps.len().checked_sub(1);
    let has_line = |it: &Traced| {
        it.step == last_step && it.dump.part().is_some_and(|it| it.line(line).is_some())
    };
    let Some(dump) = log.trail.iter().rposition(has_line) else {
        bail!("line {line} of {name} is in no dump of a function or a module");
    };
    let module = log.trail[dump].dump.load()?;
    let is_op = module.walk(module.root()).any(|op| module.pos(op).line == line);
    ensure!(is_op, "no op starts on line {line} of {name}");

    let events = history(&log, dump, line)?;
    let width = events.iter().map(|event| event.0.len()).max().unwrap_or(0);
    let mut text = String::new();
    for (what, place) in events.iter().rev() {
        writeln!(text, "{:width$}  {}", printable(what), printable(place))?;
    }
    output::write_to(None, text.as_bytes())?;
    if events.iter().any(|event| event.0.contains(" or ")) {
        log.notes.iter().for_each(output::note);
    } else {
        log.doubt.iter().for_each(output::note);
    }
    Ok(ExitCode::from(if log.errors.is_empty() { 0 } else { crate::TROUBLE }))
}

/// What happened to an op and what it then looked like, the latest first.
fn history(log: &Log, mut dump: usize, mut line: u32) -> Result<Vec<(String, String)>> {
    let mut events = Vec::new();
    loop {
        let traced = &log.trail[dump];
        let part = traced.dump.part().context("a dump has no text")?;
        let place = format!("{}:{line}: {}", part.name, part.line(line).unwrap_or_default().trim());
        let Some(origin) = traced.origins.iter().find(|origin| origin.line == line) else {
            let title = traced.step.and_then(|step| log.steps[step].pass.as_deref());
            let what = title.map_or("in the input".into(), |it| format!("in the first dump, {it}"));
            events.push((what, place));
            return Ok(events);
        };
        let verb = match (origin.old, origin.change) {
            (None, _) => Some("made"),
            (_, Some(ChangeKind::Moved)) => Some("moved"),
            (_, change) => change.map(|_| "changed"),
        };
        if let Some(verb) = verb {
            let culprit = section_of(log, traced, line).map_or("?".into(), Section::culprit);
            events.push((format!("{verb} by {culprit}"), place));
        }
        let Some(old) = origin.old else { return Ok(events) };
        (dump, line) = old;
    }
}

/// The section that reports a line, or else the last one before it: that of a new function.
fn section_of<'a>(log: &'a Log, traced: &Traced, line: u32) -> Option<&'a Section> {
    let sections = log.steps[traced.step?].sections().iter();
    let nearest = |section: &Section| {
        let lines = section.changes.iter().filter_map(|it: &Change| Some(it.new.as_ref()?.line));
        lines.filter(|&other| other <= line).max()
    };
    sections.max_by_key(|section| nearest(section))
}
