//! Compares each dump of a log with the last text of what it shows, and names who is to blame.
//!
//! That is the dump's own pass only if no other has run unseen in between. If LICM changes a loop
//! and the next dump of the function is SimplifyCFG's, both are named.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, bail};
use sidepass_diff::{Diff, DiffOptions, History, Program};

use super::suspects::Suspects;
use super::{Content, Dump, Log, LogSyntax, Reader, Snapshot, Start, Traced, llvm, loops};
use crate::change::{Changes, Outcome, Section, Step};
use crate::document::Part;

const LEFT_OUT: &str = "a pass that the log leaves out";
const EARLIER: &str = "an earlier pass";
const READER: &str = "the reading of the input";

/// A dump that has been read. Its text is copied only if a section needs it.
struct Seen<'a> {
    part: Part<'a>,
    read: Reader,
    snapshot: Option<Snapshot>,
}

struct Follower<'a> {
    syntax: &'a dyn LogSyntax,
    options: &'a DiffOptions,
    /// The dump and the line that are traced.
    traced: Option<(&'a Dump<'a>, u32)>,
    has_after: bool,
    is_one_file: bool,
    last_file: &'a str,
    log: Log,
    history: History,
    seen: Vec<Seen<'a>>,
    started: HashSet<String>,
    /// The last dump of the whole program, and those of functions since then.
    whole: Option<Part<'a>>,
    functions: HashMap<String, Part<'a>>,
    last_loop: Option<(&'a str, Part<'a>)>,
    /// Whether a pass over functions has changed something since the last whole dump.
    is_stirred: bool,
    suspects: Suspects<'a>,
    /// The passes over the whole program that have started and not ended.
    running: Vec<&'a str>,
}

pub fn follow<'a>(
    syntax: &'a dyn LogSyntax,
    input: Option<Part<'a>>,
    mut dumps: &'a [Dump<'a>],
    options: &'a DiffOptions,
    traced: Option<u32>,
) -> Result<Log> {
    let has_after = dumps.iter().any(|dump| !dump.is_before);
    if let Some(line) = traced {
        let Some(last) = dumps.iter().rposition(|dump| dump.body.line(line).is_some()) else {
            bail!("line {line} is in no dump");
        };
        dumps = &dumps[..=last];
    }
    let names = || dumps.iter().map(|dump| dump.body.name);
    let mut follower = Follower {
        syntax,
        options,
        traced: dumps.last().zip(traced),
        has_after,
        is_one_file: names().all(|name| Some(name) == names().next()),
        last_file: input.map(|it| it.name).or(names().next()).unwrap_or_default(),
        log: Log::default(),
        history: History::new(traced.is_some()),
        seen: Vec::new(),
        started: HashSet::new(),
        whole: None,
        functions: HashMap::new(),
        last_loop: None,
        is_stirred: false,
        suspects: Suspects::default(),
        running: Vec::new(),
    };
    if let Some(input) = input {
        let (program, index) = follower.read(input, syntax.whole_reader(), false)?;
        follower.history.replace_all(program, index);
        follower.whole = Some(input);
        if syntax.rewrites(input) {
            follower.suspects.add(&[], READER);
        }
    }
    dumps.iter().for_each(|dump| follower.take(dump));
    Ok(follower.log)
}

impl<'a> Follower<'a> {
    fn note(&mut self, note: String) {
        if !self.log.notes.contains(&note) {
            self.log.notes.push(note);
        }
    }

    fn note_hidden(&mut self) {
        let flag = self.syntax.flags().whole_program;
        self.note(format!(
            "some dumps show only a part of what their pass may have changed, or do not say which \
             part, so more than one pass may be named; {flag} would settle it"
        ));
    }

    fn snapshot(&mut self, index: usize) -> Snapshot {
        let Seen { part, read, snapshot } = &mut self.seen[index];
        snapshot.get_or_insert_with(|| Snapshot::of_part(*part, *read)).clone()
    }

    fn read(&mut self, part: Part<'a>, read: Reader, is_step: bool) -> Result<(Program, usize)> {
        let (program, index) = (Program::new(read(part)?, self.options), self.seen.len());
        self.seen.push(Seen { part, read, snapshot: None });
        let step = self.log.steps.len();
        // What appears after a whole dump is new, and has a section.
        let is_early = self.whole.is_none();
        for function in program.symbols().filter(|_| is_early) {
            if self.started.insert(function.into()) {
                let dump = self.snapshot(index);
                self.log.starts.push(Start { function: function.into(), step, dump });
            }
        }
        if self.traced.is_some() {
            let (dump, step) = (self.snapshot(index), is_step.then_some(step));
            self.log.trail.push(Traced { dump, step, origins: Vec::new() });
        }
        Ok((program, index))
    }

    /// A text that is as it was needs no reading, unless it is traced.
    fn is_repeat(&self, dump: &Dump<'_>, last: Option<&Part<'_>>, part: Part<'_>) -> bool {
        last.is_some_and(|last| last.text == part.text)
            && self.traced.is_none_or(|traced| !std::ptr::eq(traced.0, dump))
    }

    fn take(&mut self, dump: &'a Dump<'a>) {
        let outcome = match &dump.content {
            Content::Skipped(why) => return self.note((*why).into()),
            Content::Whole(part) => self.take_whole(dump, *part),
            Content::Symbols(all) => self.take_symbols(dump, all),
            Content::Loop { function, part, continues } => {
                self.take_loop(dump, function, *part, *continues)
            }
            Content::Unchanged(functions) => {
                functions.iter().for_each(|function| self.history.blur(function));
                Ok(Outcome::Compared(Changes::default()))
            }
            Content::Hidden(functions) => Ok(self.hide(dump, functions)),
        };
        let outcome = outcome.unwrap_or_else(|error| {
            self.log.errors.push(error);
            self.hide(dump, &[])
        });
        let (old, new) = (Some(self.last_file.into()), Some(dump.body.name.into()));
        // In a folder, each file starts with its header.
        let line = Some(dump.body.first_line - 1).filter(|_| self.is_one_file).unwrap_or(0);
        let step = Step { pass: Some(dump.title.into()), line, ..Step::between(old, new, outcome) };
        if !self.is_one_file || matches!(dump.content, Content::Whole(_)) {
            self.last_file = dump.body.name;
        }
        let is_traced =
            self.log.trail.last().is_some_and(|it| it.step == Some(self.log.steps.len()));
        if !dump.is_before && dump.title.contains("After ") || step.differs() || is_traced {
            self.log.steps.push(step);
        }
    }

    fn hide(&mut self, dump: &Dump<'a>, functions: &[String]) -> Outcome {
        self.suspects.add(functions, dump.pass);
        (self.is_stirred, self.last_loop) = (true, None);
        Outcome::Unplaced
    }

    /// Gives each section of a diff its dumps and its passes.
    fn sections(&mut self, dump: &Dump<'a>, mut diff: Diff, index: usize) -> Vec<Section> {
        if let Some(traced) = self.log.trail.get_mut(index) {
            traced.origins = std::mem::take(&mut diff.origins);
        }
        let sides = |it: &sidepass_diff::Section| {
            [it.old_name.as_ref().map(|_| it.old_dump), it.new_name.as_ref().map(|_| index)]
        };
        let sides: Vec<_> = diff.sections.iter().map(sides).collect();
        let mut sections = Changes::from(diff).sections;
        let emptied = match dump.content {
            Content::Whole(part) if self.is_stirred => llvm::emptied(part),
            _ => Vec::new(),
        };
        for (section, sides) in sections.iter_mut().zip(sides) {
            section.dumps = sides.map(|side| side.map(|index| self.snapshot(index)));
            let is_emptied = emptied.contains(&section.function);
            section.passes =
                self.blame(dump, section, is_emptied).into_iter().map(String::from).collect();
        }
        sections
    }

    fn blame(&mut self, dump: &Dump<'a>, section: &Section, is_emptied: bool) -> Vec<&'a str> {
        let mut passes = self.suspects.of(&section.function);
        let is_whole = matches!(dump.content, Content::Whole(_));
        let is_paired = section.dumps.iter().all(Option::is_some);
        let is_in_body = is_paired && !is_emptied && self.history.has_body(&section.function);
        if self.syntax.passes_reach_out() && self.is_stirred && !is_in_body {
            passes.insert(0, EARLIER);
        } else if !is_whole && section.dumps[0].is_none() && passes.is_empty() {
            passes.push(self.running.last().copied().unwrap_or(LEFT_OUT));
        }
        if !dump.is_before {
            passes.extend(dump.driver.into_iter().chain([dump.pass]));
        } else if passes.is_empty() {
            passes
                .push(self.running.last().copied().filter(|_| self.has_after).unwrap_or(LEFT_OUT));
        }
        let mut named = HashSet::new();
        passes.retain(|&pass| named.insert(pass));

        let flags = self.syntax.flags();
        if passes.contains(&LEFT_OUT) {
            self.note(format!("the log leaves passes out; {} would show them", flags.after_all));
        } else if dump.driver.is_some() || passes.contains(&READER) {
            self.note(format!(
                "a dump holds more than the work of its pass; {} would settle it",
                flags.before_all
            ));
        } else if passes.len() > 1 {
            self.note_hidden();
        }
        passes
    }

    fn take_whole(&mut self, dump: &'a Dump<'a>, part: Part<'a>) -> Result<Outcome> {
        let is_repeat = !self.is_stirred && self.is_repeat(dump, self.whole.as_ref(), part);
        let sections = if is_repeat {
            Some(Vec::new())
        } else {
            let (program, index) = self.read(part, self.syntax.whole_reader(), true)?;
            let diff = self.history.replace_all(program, index);
            self.functions.clear();
            diff.map(|diff| self.sections(dump, diff, index))
        };
        (self.whole, self.is_stirred, self.last_loop) = (Some(part), false, None);
        self.suspects = Suspects::default();
        if dump.is_before {
            self.suspects.add(&[], dump.pass);
            self.running.push(dump.pass);
        } else if let Some(at) = self.running.iter().rposition(|&pass| pass == dump.pass) {
            self.running.truncate(at);
        }
        Ok(outcome_of(sections))
    }

    fn take_symbols(
        &mut self,
        dump: &'a Dump<'a>,
        all: &[(Option<String>, Part<'a>)],
    ) -> Result<Outcome> {
        let mut sections = all.is_empty().then(Vec::new);
        self.last_loop = None;
        for (name, part) in all {
            let name = match name
                .as_ref()
                .filter(|&it| self.is_repeat(dump, self.functions.get(it), *part))
            {
                Some(name) => {
                    sections.get_or_insert_default();
                    name.clone()
                }
                None => {
                    let (program, index) = self.read(*part, self.syntax.symbol_reader(), true)?;
                    let symbols: Vec<_> = program.symbols().skip(1).map(String::from).collect();
                    let Some(name) = symbols.first().cloned() else {
                        return Ok(self.hide(dump, &[]));
                    };
                    let Ok(diff) = self.history.replace_one(program, index) else {
                        self.note_hidden();
                        return Ok(self.hide(dump, &symbols));
                    };
                    self.is_stirred |= diff.as_ref().is_none_or(|diff| !diff.is_empty());
                    if let Some(diff) = diff {
                        if dump.edits_callers && !diff.is_empty() {
                            self.suspect_callers(&name, dump.pass);
                        }
                        sections.get_or_insert_default().extend(self.sections(dump, diff, index));
                    }
                    symbols[1..].iter().for_each(|inner| self.suspects.clear(inner));
                    name
                }
            };
            self.suspects.clear(&name);
            if dump.is_before {
                self.suspects.add(std::slice::from_ref(&name), dump.pass);
            }
            self.functions.insert(name, *part);
        }
        Ok(outcome_of(sections))
    }

    /// The last text of each LLVM function.
    fn latest(&self) -> impl Iterator<Item = (String, Part<'a>)> {
        let older = self.whole.into_iter().flat_map(llvm::functions);
        let newer = self.functions.iter().map(|(name, part)| (name.clone(), *part));
        newer.chain(older.filter(|it| !self.functions.contains_key(&it.0)))
    }

    fn suspect_callers(&mut self, callee: &str, pass: &'a str) {
        let call = format!("{callee}(");
        let callers = self.latest().filter(|it| it.1.text.contains(&call));
        for (caller, _) in callers.collect::<Vec<_>>() {
            self.suspects.add(&[caller], pass);
        }
    }

    fn take_loop(
        &mut self,
        dump: &'a Dump<'a>,
        function: &'a str,
        part: Part<'a>,
        continues: bool,
    ) -> Result<Outcome> {
        let last = self.last_loop.replace((function, part)).filter(|last| last.0 == function);
        let only_this = [function.to_owned()];
        if dump.is_before {
            if !self.has_after {
                self.suspects.add(&only_this, dump.pass);
            }
            return Ok(Outcome::NothingToCompare);
        }
        let sections = match last.filter(|last| continues || last.1.text == part.text) {
            Some((_, last)) => Some(loops::since_loop(last, part, self.options)?),
            None => {
                let text = self.functions.get(function).copied();
                let text = text.or_else(|| Some(self.latest().find(|it| it.0 == function)?.1));
                let found = text.map(|text| loops::since_function(text, part, self.options));
                // If another pass has run since that text, only sameness proves something.
                let is_current = self.suspects.of(function).is_empty();
                found.transpose()?.flatten().filter(|sections| is_current || sections.is_empty())
            }
        };
        if sections.as_ref().is_none_or(|sections| !sections.is_empty()) {
            self.suspects.add(&only_this, dump.pass);
            self.is_stirred = true;
        }
        let Some(mut sections) = sections else {
            self.note_hidden();
            return Ok(Outcome::Unplaced);
        };
        for section in &mut sections {
            (section.title, section.function) = (format!("{function}, in a loop"), function.into());
            section.passes = vec![dump.pass.into()];
            for change in &mut section.changes {
                (change.json["old_symbol"], change.json["new_symbol"]) =
                    (function.into(), function.into());
            }
        }
        Ok(outcome_of(Some(sections)))
    }
}

fn outcome_of(sections: Option<Vec<Section>>) -> Outcome {
    sections.map_or(Outcome::NothingToCompare, |sections| {
        Outcome::Compared(Changes { sections, is_renumbered: false })
    })
}
