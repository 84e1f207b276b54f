//! `diff --log A --log B`: the first pass at which two logs part.
//!
//! Each function goes through a series of texts. The logs agree while those series do, whatever
//! passes lie between that change nothing, and in whichever order the functions take their turns.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use sidepass_diff::{DiffOptions, History, Program};

use super::both;
use super::filter::Filter;
use super::report::Report;
use crate::change::{Changes, Extent, Outcome, Step};
use crate::format;
use crate::log::{self, Log};
use crate::snapshot::Snapshot;

/// One text of one function; `None` once it is removed.
struct State<'a> {
    function: &'a str,
    dump: Option<&'a Snapshot>,
    step: usize,
    pass: String,
    line: u32,
}

struct Series<'a> {
    steps: &'a [Step],
    /// In the order of the log.
    states: Vec<State<'a>>,
    by_function: HashMap<&'a str, Vec<usize>>,
    /// The dump that was read last. The next state is often in it too.
    open: Option<(&'a Snapshot, Program)>,
}

fn key(function: &str) -> &str {
    function.rfind("::@").map_or(function, |at| &function[at + 2..])
}

impl<'a> Series<'a> {
    fn new(log: &'a Log, filter: &Filter) -> Self {
        let line = |step: usize| log.steps.get(step).map_or(0, |step| step.line);
        let starts = log.starts.iter().map(|start| State {
            function: &start.function,
            dump: Some(&start.dump),
            step: start.step,
            pass: "its first dump".into(),
            line: start.dump.part().map_or(0, |part| part.first_line),
        });
        let changes = log.steps.iter().enumerate().flat_map(|(index, step)| {
            let sections = step.sections().iter().filter(|it| it.extent == Extent::Function);
            sections.map(move |section| State {
                function: &section.function,
                dump: section.dumps[1].as_ref(),
                step: index,
                pass: section.culprit(),
                line: line(index),
            })
        });
        let mut states: Vec<_> =
            starts.chain(changes).filter(|it| filter.admits_function(it.function)).collect();
        states.sort_by_key(|state| state.step);
        let mut by_function = HashMap::<_, Vec<_>>::new();
        for (index, state) in states.iter().enumerate() {
            by_function.entry(key(state.function)).or_default().push(index);
        }
        Self { steps: &log.steps, states, by_function, open: None }
    }

    /// Whether a pass ran between a state and the last one of its function. If it changed that
    /// function in the other log, the two part there, and not at the pass of this state.
    fn was_idle(&self, pass: &str, state: &State<'_>) -> bool {
        let all = self.by_function[key(state.function)].iter().map(|&at| self.states[at].step);
        let start = all.filter(|&step| step < state.step).max().map_or(0, |step| step + 1);
        let titles = self.steps[start..state.step].iter().filter_map(|step| step.pass.as_deref());
        // LLVM's titles name what the pass ran on, and MLIR's mostly do not.
        let is_here = |target: &str| {
            let mut words = target.split([' ', '(', ')', ',']);
            target == "[module]" || words.any(|word| Some(word) == state.function.strip_prefix('@'))
        };
        let mut runs = titles.filter_map(|title| Some(title.split_once(pass)?.1));
        runs.any(|rest| rest.strip_prefix(" on ").is_none_or(is_here))
    }

    fn program(&mut self, dump: &'a Snapshot, options: &DiffOptions) -> Result<&Program> {
        let open = match self.open.take().filter(|open| open.0.is(dump)) {
            Some(open) => open,
            None => (dump, Program::new(dump.load()?, options)),
        };
        Ok(&self.open.insert(open).1)
    }
}

/// What differs between two states of one function; `None` if nothing does.
fn differences<'a>(
    [old, new]: &mut [Series<'a>; 2],
    states: [usize; 2],
    options: &DiffOptions,
) -> Result<Option<Changes>> {
    let function = old.states[states[0]].function;
    let changes = match (old.states[states[0]].dump, new.states[states[1]].dump) {
        (None, None) => return Ok(None),
        (Some(a), Some(b)) if a.part().zip(b.part()).is_some_and(|(a, b)| a.text == b.text) => {
            return Ok(None);
        }
        (Some(a @ Snapshot::File(_)), Some(b)) => format::diff(a.load()?, b.load()?, options)?,
        (Some(a), Some(b)) => {
            History::compare(old.program(a, options)?, new.program(b, options)?, function).into()
        }
        _ => return Ok(Some(Changes::default())),
    };
    Ok(Some(changes).filter(|changes| !changes.sections.is_empty()))
}

pub fn find(
    paths: [&PathBuf; 2],
    input: Option<&Path>,
    options: &DiffOptions,
    filter: &Filter,
    report: &mut Report<'_>,
) -> Result<()> {
    let mut logs = both(format::on_both(paths, |path| log::read(path, input, options))?)?;
    for log in &mut logs {
        log.errors.drain(..).for_each(|error| report.add(Err(error)));
    }
    let mut series = logs.each_ref().map(|log| Series::new(log, filter));
    let names = paths.map(|path| path.display().to_string());
    let longest = series[0].states.len().max(series[1].states.len());
    let mut agreed = HashMap::<&str, usize>::new();
    for (index, side) in (0..longest).flat_map(|index| [(index, 0), (index, 1)]) {
        let Some(function) = series[side].states.get(index).map(|state| state.function) else {
            continue;
        };
        let count = agreed.entry(key(function)).or_default();
        let states =
            [0, 1].map(|side| series[side].by_function.get(key(function))?.get(*count).copied());
        if states[side] != Some(index) {
            continue;
        }
        *count += 1;
        let last = |side: usize| series[side].by_function.get(key(function))?.last().copied();
        let changes = match (states, states[0].or(last(0)).zip(states[1].or(last(1)))) {
            ([Some(a), Some(b)], _) => differences(&mut series, [a, b], options)?,
            (_, Some((a, b))) => differences(&mut series, [a, b], options)?,
            _ => Some(Changes::default()),
        };
        let Some(changes) = changes else { continue };

        let states = [0, 1].map(|side| states[side].map(|at| &series[side].states[at]));
        let first = match states {
            [Some(a), Some(b)] if a.pass != b.pass => {
                match [series[1].was_idle(&a.pass, b), series[0].was_idle(&b.pass, a)] {
                    [true, false] => a.pass.clone(),
                    [false, true] => b.pass.clone(),
                    _ => format!("{} and {}", a.pass, b.pass),
                }
            }
            [a, b] => a.or(b).map_or(String::new(), |state| state.pass.clone()),
        };
        let mut text = format!("The logs part in {function}, at {first}.\n");
        for (name, state) in names.iter().zip(states) {
            text += &match state {
                Some(State { pass, line: 0, .. }) => format!("  {name}: {pass}\n"),
                Some(State { pass, line, .. }) => format!("  {name}:{line}: {pass}\n"),
                None => format!("  {name}: no more changes\n"),
            };
        }
        let [old, new] = states.map(|it| it.map(|it| json!({"pass": it.pass, "line": it.line})));
        let parting = json!({"function": function, "pass": first, "old": old, "new": new});
        report.conclude(text, true);
        report.add_key("parting", parting);
        let [old, new] = names.clone().map(Some);
        report.add(Ok(Step::between(old, new, Outcome::Compared(changes))));
        if first.contains(" or ") {
            logs.iter().flat_map(|log| &log.notes).for_each(|note| report.note(note.clone()));
        }
        logs.iter().flat_map(|log| &log.doubt).for_each(|note| report.note(note.clone()));
        return Ok(());
    }
    report.conclude(
        "The logs do not part: each function goes through the same changes.\n".into(),
        false,
    );
    Ok(())
}
