//! Prints comparisons as text or JSON, and finds the exit code.

use std::io::{self, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anstyle::AnsiColor;
use anyhow::Result;
use serde_json::{Value, json};
use sidepass_diff::{Change, ChangeKind, Diff, Line, Section};

use super::{Changes, Step, pypto};
use crate::output::{self, BOLD, CYAN, printable};

/// The rest of a longer line is left out, as a constant may have megabytes.
const MAX_SHOWN_CHARS: usize = 1000;

pub struct Report {
    json: bool,
    color: ColorChoice,
    steps: Vec<Step>,
    had_trouble: bool,
}

impl Report {
    pub fn new(json: bool, color: clap::ColorChoice) -> Self {
        let color = match color {
            clap::ColorChoice::Auto => ColorChoice::Auto,
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        };
        Self { json, color, steps: Vec::new(), had_trouble: false }
    }

    /// Trouble with one file or dump does not keep the others from being compared.
    pub fn add(&mut self, step: Result<Step>) {
        match step {
            Ok(step) => self.steps.push(step),
            Err(error) => {
                output::error(format_args!("{error:#}"));
                self.had_trouble = true;
            }
        }
    }

    pub fn finish(self) -> Result<ExitCode> {
        let differs = self.steps.iter().any(Step::differs);
        let mut text = Vec::new();
        if self.json {
            let comparisons: Vec<_> = self.steps.iter().map(step_json).collect();
            let is_same = !differs && !self.had_trouble;
            writeln!(
                text,
                "{:#}",
                json!({"version": 1, "same": is_same, "comparisons": comparisons})
            )?;
        } else {
            self.steps.iter().try_for_each(|step| write_step(&mut text, step))?;
        }
        match AutoStream::new(io::stdout(), self.color).write_all(&text) {
            // The answer stands even if nobody reads the details.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ if self.had_trouble => Ok(ExitCode::from(crate::TROUBLE)),
            _ => Ok(ExitCode::from(u8::from(differs))),
        }
    }
}

fn step_json(step: &Step) -> Value {
    let changes = match &step.diff {
        Some(Changes::Code(diff)) => changes_json(diff),
        Some(Changes::Graph(diff)) => json!(diff.changes),
        _ => json!([]),
    };
    json!({
        "old": step.old,
        "new": step.new,
        "pass": step.pass,
        "same": !step.differs() && !matches!(step.diff, Some(Changes::Unfinished)),
        "verdict": step.verdict(),
        "changes": changes,
    })
}

fn changes_json(diff: &Diff) -> Value {
    let line = |line: &Option<Line>| {
        line.as_ref().map(|line| json!({"line": line.line, "text": line.text}))
    };
    let changes = diff.sections.iter().flat_map(|section| {
        section.changes.iter().map(move |change| {
            json!({
                "kind": change.kind.to_string(),
                "old_symbol": section.old_name,
                "new_symbol": section.new_name,
                "old": line(&change.old),
                "new": line(&change.new),
            })
        })
    });
    changes.collect()
}

fn write_step(out: &mut impl Write, step: &Step) -> io::Result<()> {
    let [pass, old, new] = [&step.pass, &step.old, &step.new].map(|s| s.as_deref().map(printable));
    match (pass, &step.diff, old, new) {
        (Some(pass), None, ..) => writeln!(out, "=== {pass}: first dump, nothing to compare with"),
        (Some(pass), ..) if !step.differs() => writeln!(out, "=== {pass}: {}", step.verdict()),
        (Some(pass), ..) => writeln!(out, "{BOLD}=== {pass}{BOLD:#}"),
        (_, None, Some(old), _) => writeln!(out, "{BOLD}only in the old folder: {old}{BOLD:#}"),
        (_, None, _, Some(new)) => writeln!(out, "{BOLD}only in the new folder: {new}{BOLD:#}"),
        (_, _, Some(old), Some(new)) if step.differs() => {
            writeln!(out, "{BOLD}--- {old}\n+++ {new}{BOLD:#}")
        }
        _ => Ok(()),
    }?;
    match &step.diff {
        Some(Changes::Code(diff)) => {
            diff.sections.iter().try_for_each(|section| write_section(out, section))
        }
        Some(Changes::Graph(diff)) => pypto::write_changes(out, diff),
        _ => Ok(()),
    }
}

pub fn write_section(out: &mut impl Write, section: &Section) -> io::Result<()> {
    let title = match (&section.old_name, &section.new_name) {
        (Some(old), Some(new)) if old == new => old.clone(),
        (Some(old), Some(new)) => format!("{old}, renamed to {new}"),
        (Some(old), None) => format!("{old}, removed"),
        (None, new) => format!("{}, added", new.as_deref().unwrap_or_default()),
    };
    writeln!(out, "{CYAN}@@ {}{CYAN:#}", printable(&title))?;
    section.changes.iter().try_for_each(|change| write_change(out, change))
}

fn write_change(out: &mut impl Write, change: &Change) -> io::Result<()> {
    let is_moved = change.kind == ChangeKind::Moved;
    let sides = match is_moved {
        true => [('<', AnsiColor::Magenta), ('>', AnsiColor::Blue)],
        false => [('-', AnsiColor::Red), ('+', AnsiColor::Green)],
    };
    let texts = [&change.old, &change.new].map(|side| side.as_ref().map(|line| line.text.as_str()));
    let skipped = texts[0].zip(texts[1]).map_or(0, |(old, new)| common_start_to_skip(old, new));
    for (line, (sign, color)) in [&change.old, &change.new].into_iter().zip(sides) {
        let Some(Line { line, text, .. }) = line else { continue };
        let (style, number) = (color.on_default(), Some(line).filter(|&&line| line > 0));
        let number = number.map_or(String::new(), |number| format!("{number}:"));
        let shown: String = text.chars().skip(skipped).take(MAX_SHOWN_CHARS).collect();
        let before = if skipped > 0 { "…" } else { "" };
        let after = if text.chars().nth(skipped + MAX_SHOWN_CHARS).is_some() { "…" } else { "" };
        let note = if is_moved { "  (moved)" } else { "" };
        writeln!(
            out,
            "{style}{sign} {number:>6} {before}{}{after}{note}{style:#}",
            printable(&shown)
        )?;
    }
    Ok(())
}

/// How many characters to leave out, so that the first difference is in sight.
fn common_start_to_skip(old: &str, new: &str) -> usize {
    let common = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count();
    if common < MAX_SHOWN_CHARS * 9 / 10 || old == new { 0 } else { common - MAX_SHOWN_CHARS / 10 }
}
