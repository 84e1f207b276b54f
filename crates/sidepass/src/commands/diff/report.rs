//! Collects comparisons, prints them as text or JSON, and finds the exit code.

use std::io::{self, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anyhow::Result;
use serde_json::{Map, Value, json};

use super::filter::Filter;
use super::render::{Renderer, write_summary};
use crate::change::{Extent, Outcome, Section, Step};
use crate::log::Log;
use crate::output::{self, printable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// With `groups`, like changes are counted and not listed.
    Changes {
        groups: bool,
    },
    Summary,
    Json,
}

pub struct Report<'a> {
    style: Style,
    color: ColorChoice,
    filter: &'a Filter,
    steps: Vec<Step>,
    /// An answer in words, which goes before the steps.
    conclusion: String,
    differs: bool,
    notes: Vec<String>,
    more_json: Map<String, Value>,
    had_trouble: bool,
}

impl<'a> Report<'a> {
    pub fn new(style: Style, color: clap::ColorChoice, filter: &'a Filter) -> Self {
        let color = match color {
            clap::ColorChoice::Auto => AutoStream::choice(&io::stdout()),
            clap::ColorChoice::Always => ColorChoice::Always,
            clap::ColorChoice::Never => ColorChoice::Never,
        };
        let (steps, conclusion, notes, more_json) = Default::default();
        Self {
            style,
            color,
            filter,
            steps,
            conclusion,
            differs: false,
            notes,
            more_json,
            had_trouble: false,
        }
    }

    /// Trouble with one file or dump does not keep the others from being compared.
    pub fn add(&mut self, step: Result<Step>) {
        match step {
            Ok(mut step) => {
                if self.filter.apply(&mut step) {
                    self.differs |= step.differs();
                    self.steps.push(step);
                }
            }
            Err(error) => {
                output::error(format_args!("{error:#}"));
                self.had_trouble = true;
            }
        }
    }

    pub fn add_log(&mut self, log: Log) {
        let is_first = |step: &Step| matches!(step.outcome, Outcome::NothingToCompare);
        if let Some(first) =
            log.steps.iter().find(|it| is_first(it)).filter(|_| self.style == Style::Summary)
        {
            let title = first.pass.as_deref().unwrap_or_default();
            self.note(format!(
                "'{title}' has nothing to be compared with; name the input file too"
            ));
        }
        let had_changes = log.steps.iter().any(Step::differs);
        log.errors.into_iter().for_each(|error| self.add(Err(error)));
        log.steps.into_iter().for_each(|step| self.add(Ok(step)));
        log.notes.into_iter().for_each(|note| self.note(note));
        if had_changes && !self.differs && self.filter.is_set() {
            self.note("the log has changes, but none that --pass and --function admit".into());
        }
    }

    pub fn conclude(&mut self, text: String, differs: bool) {
        self.conclusion = text.lines().map(|line| printable(line) + "\n").collect();
        self.differs |= differs;
    }

    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn add_key(&mut self, key: &str, value: Value) {
        self.more_json.insert(key.into(), value);
    }

    pub fn finish(self) -> Result<ExitCode> {
        let mut text = Vec::new();
        if self.style != Style::Json {
            text.extend(self.conclusion.bytes());
        }
        match self.style {
            Style::Json => writeln!(text, "{:#}", self.json())?,
            Style::Summary => {
                self.steps.iter().try_for_each(|step| write_summary(&mut text, step))?
            }
            Style::Changes { groups } => {
                let renderer = Renderer { groups, has_color: self.color != ColorChoice::Never };
                self.steps.iter().try_for_each(|step| renderer.step(&mut text, step))?;
            }
        }
        let written = AutoStream::new(io::stdout(), self.color).write_all(&text);
        self.notes.iter().for_each(|note| output::note(printable(note)));
        match written {
            // The answer stands even if nobody reads the details.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ if self.had_trouble => Ok(ExitCode::from(crate::TROUBLE)),
            _ => Ok(ExitCode::from(u8::from(self.differs))),
        }
    }

    fn json(&self) -> Value {
        let mut all = self.more_json.clone();
        all.extend([
            ("version".into(), json!(1)),
            ("same".into(), json!(!self.differs && !self.had_trouble)),
            ("comparisons".into(), self.steps.iter().map(step_json).collect()),
            ("notes".into(), json!(self.notes)),
        ]);
        all.into()
    }
}

fn step_json(step: &Step) -> Value {
    let changes = step.sections().iter().flat_map(|section| &section.changes);
    json!({
        "old": step.old,
        "new": step.new,
        "pass": step.pass,
        "same": !step.differs() && !matches!(step.outcome, Outcome::Unfinished | Outcome::Unplaced),
        "verdict": step.verdict(),
        "changes": changes.map(|change| &change.json).collect::<Vec<_>>(),
        "line": step.line,
        "functions": step.sections().iter().map(section_json).collect::<Vec<_>>(),
    })
}

fn section_json(section: &Section) -> Value {
    let [removed, added] = section.net_counts().map(|counts| {
        Map::from_iter(counts.into_iter().map(|(name, count)| (name.into(), count.into())))
    });
    json!({
        "name": section.function,
        "passes": section.passes,
        "added": added,
        "removed": removed,
        "summary": section.summary(),
        "in_loop": section.extent != Extent::Function,
    })
}
