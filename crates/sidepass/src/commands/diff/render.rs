//! The text of a comparison.

use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use sidepass_diff::Enclosing;

use crate::change::{Change, Kind, Outcome, Section, Side, Step};
use crate::output::{BOLD, CYAN, printable};

/// The rest of a longer line is left out, as a constant may have megabytes.
const MAX_SHOWN_CHARS: usize = 1000;
/// Of a line that is longer than that, so much is shown around its first difference.
const WINDOW_CHARS: usize = 120;
/// So many like changes, or more, are counted and not listed.
const MIN_GROUP: usize = 5;
const DIM: Style = Style::new().dimmed();

pub struct Renderer {
    pub groups: bool,
    /// Without colour, a line of `^` shows the parts that differ.
    pub has_color: bool,
}

pub fn write_section(out: &mut impl Write, section: &Section) -> io::Result<()> {
    Renderer { groups: true, has_color: true }.section(out, section, None)
}

/// One line for each function that a step changed.
pub fn write_summary(out: &mut impl Write, step: &Step) -> io::Result<()> {
    if step.pass.is_none() {
        write_heading(out, step)?;
    }
    for section in step.sections() {
        let line = if step.line > 0 { format!("{}: ", step.line) } else { String::new() };
        let pass = section.passes.first().map_or(String::new(), |_| section.culprit() + "  ");
        let title = if section.title.starts_with(&section.function) {
            &section.function
        } else {
            &section.title
        };
        let [pass, title, summary] = [&pass, title, &section.summary()].map(|it| printable(it));
        writeln!(out, "{line}{BOLD}{pass}{BOLD:#}{CYAN}{title}{CYAN:#}  {summary}")?;
    }
    Ok(())
}

fn write_heading(out: &mut impl Write, step: &Step) -> io::Result<()> {
    let [pass, old, new] = [&step.pass, &step.old, &step.new].map(|s| s.as_deref().map(printable));
    match (pass, &step.outcome, old, new) {
        (Some(pass), Outcome::NothingToCompare, ..) => {
            writeln!(out, "=== {pass}: first dump, nothing to compare with")
        }
        (Some(pass), ..) if !step.differs() => writeln!(out, "=== {pass}: {}", step.verdict()),
        (Some(pass), ..) => writeln!(out, "{BOLD}=== {pass}{BOLD:#}"),
        (_, Outcome::NothingToCompare, Some(old), _) => {
            writeln!(out, "{BOLD}only in the old folder: {old}{BOLD:#}")
        }
        (_, Outcome::NothingToCompare, _, Some(new)) => {
            writeln!(out, "{BOLD}only in the new folder: {new}{BOLD:#}")
        }
        (_, _, Some(old), Some(new)) if step.differs() => {
            writeln!(out, "{BOLD}--- {old}\n+++ {new}{BOLD:#}")
        }
        _ => Ok(()),
    }
}

impl Renderer {
    pub fn step(&self, out: &mut impl Write, step: &Step) -> io::Result<()> {
        write_heading(out, step)?;
        step.sections()
            .iter()
            .try_for_each(|section| self.section(out, section, step.pass.as_deref()))
    }

    fn section(
        &self,
        out: &mut impl Write,
        section: &Section,
        heading: Option<&str>,
    ) -> io::Result<()> {
        let is_named = |pass: &String| {
            heading.is_some_and(|it| !it.starts_with("Before") && it.contains(pass))
        };
        let by = match &section.passes[..] {
            [] => String::new(),
            [only] if is_named(only) => String::new(),
            _ => format!(", by {}", section.culprit()),
        };
        writeln!(out, "{CYAN}@@ {}{}{CYAN:#}", printable(&section.title), printable(&by))?;

        let mut counts = HashMap::<_, usize>::new();
        for likeness in section.changes.iter().filter_map(|change| change.likeness.as_ref()) {
            *counts.entry(likeness).or_default() += usize::from(self.groups);
        }
        let (mut shown, mut has_groups) = (Vec::new(), false);
        for change in &section.changes {
            let count = change.likeness.as_ref().and_then(|it| Some((it, counts.get_mut(it)?)));
            match (count, &change.heading) {
                (Some((_, &mut usize::MAX)), _) => {}
                (Some((likeness, count)), _) if *count >= MIN_GROUP => {
                    let times = with_commas(std::mem::replace(count, usize::MAX));
                    write_line(out, change.kind, &format!("{times} times {likeness}"), &[])?;
                    has_groups = true;
                }
                (_, Some(heading)) => write_line(out, change.kind, heading, &change.details)?,
                (_, None) => {
                    write_context(out, change, &mut shown)?;
                    self.sides(out, change, 0)?;
                }
            }
        }
        if has_groups {
            writeln!(out, "{DIM}  (--full lists each change){DIM:#}")?;
        }
        Ok(())
    }

    fn sides(&self, out: &mut impl Write, change: &Change, indent: usize) -> io::Result<()> {
        let is_moved = change.kind == Kind::Moved;
        let signs = match is_moved {
            true => [('<', AnsiColor::Magenta), ('>', AnsiColor::Blue)],
            false => [('-', AnsiColor::Red), ('+', AnsiColor::Green)],
        };
        for (side, (sign, color)) in [&change.old, &change.new].into_iter().zip(signs) {
            let Some(side) = side else { continue };
            let (style, indent) = (color.on_default(), "  ".repeat(side.depth + indent));
            let (runs, marked) = (runs(side), style.invert());
            write!(out, "{style}{sign} {:>6} {indent}", number(side.line))?;
            for (text, is_marked) in &runs {
                match is_marked {
                    true => write!(out, "{marked}{text}{marked:#}{style}")?,
                    false => write!(out, "{text}")?,
                }
            }
            writeln!(out, "{}{style:#}", if is_moved { "  (moved)" } else { "" })?;
            let is_last_marked =
                sign == '+' || change.new.as_ref().is_some_and(|it| it.marks.is_empty());
            let width = |wanted| {
                runs.iter().filter(|it| it.1 == wanted).map(|it| it.0.len()).sum::<usize>()
            };
            if !self.has_color && is_last_marked && (1..width(false)).contains(&width(true)) {
                let under = |(text, is_marked): &(String, bool)| {
                    if *is_marked { "^" } else { " " }.repeat(text.chars().count())
                };
                writeln!(
                    out,
                    "{:9}{indent}{}",
                    "",
                    runs.iter().map(under).collect::<String>().trim_end()
                )?;
            }
        }
        let depth = change.new.as_ref().map_or(0, |side| side.depth) + 1;
        for detail in &change.details {
            writeln!(out, "{:9}{}{}", "", "  ".repeat(depth), printable(detail))?;
        }
        change.causes.iter().try_for_each(|cause| self.sides(out, cause, depth))
    }
}

fn number(line: u32) -> String {
    if line > 0 { format!("{line}:") } else { String::new() }
}

fn with_commas(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", with_commas(count / 1000), count % 1000),
    }
}

fn write_line(
    out: &mut impl Write,
    kind: Kind,
    heading: &str,
    details: &[String],
) -> io::Result<()> {
    let (sign, color) = match kind {
        Kind::Added => ('+', AnsiColor::Green),
        Kind::Removed => ('-', AnsiColor::Red),
        Kind::Moved => ('>', AnsiColor::Blue),
        Kind::Changed => ('~', AnsiColor::Yellow),
    };
    let style = color.on_default();
    writeln!(out, "{style}{sign} {}{style:#}", printable(heading))?;
    details.iter().try_for_each(|detail| writeln!(out, "    {}", printable(detail)))
}

/// Writes the ops and labels around a change, but for those in `shown`, which the last one was in.
fn write_context<'a>(
    out: &mut impl Write,
    change: &'a Change,
    shown: &mut Vec<&'a Arc<Enclosing>>,
) -> io::Result<()> {
    let mut path: Vec<_> =
        std::iter::successors(change.around.as_ref(), |it| it.around.as_ref()).collect();
    path.reverse();
    let shared = path.iter().zip(&*shown).take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
    for line in path[shared..].iter().filter_map(|enclosing| enclosing.line.as_ref()) {
        let text: String = printable(&line.text).chars().take(WINDOW_CHARS).collect();
        let more = if text.len() < line.text.len() { "…" } else { "" };
        writeln!(
            out,
            "{DIM}  {:>6} {}{text}{more}{DIM:#}",
            number(line.line),
            "  ".repeat(line.depth)
        )?;
    }
    *shown = path;
    Ok(())
}

/// What is shown of a line, cut where its marks start and end.
fn runs(side: &Side) -> Vec<(String, bool)> {
    let text = &side.text;
    let after = |from: usize, chars| {
        text[from..].char_indices().nth(chars).map_or(text.len(), |it| from + it.0)
    };
    let shown: Range<usize> = match side.marks.first() {
        Some(mark) if after(0, MAX_SHOWN_CHARS) < text.len() => {
            let start =
                text[..mark.start].char_indices().nth_back(WINDOW_CHARS / 3).map_or(0, |it| it.0);
            start..after(start, WINDOW_CHARS)
        }
        _ => 0..after(0, MAX_SHOWN_CHARS),
    };
    let mut runs = Vec::new();
    if shown.start > 0 {
        // The start of the line says which op it is.
        let head = after(0, WINDOW_CHARS / 3).min(shown.start);
        runs.push((printable(&text[..head]) + if head < shown.start { "…" } else { "" }, false));
    }
    let mut done = shown.start;
    for mark in side.marks.iter().take_while(|mark| mark.start < shown.end) {
        let end = mark.end.min(shown.end);
        runs.extend([
            (printable(&text[done..mark.start]), false),
            (printable(&text[mark.start..end]), true),
        ]);
        done = end;
    }
    runs.push((
        printable(&text[done..shown.end]) + if shown.end < text.len() { "…" } else { "" },
        false,
    ));
    runs
}
