//! The profile's file. `docs/passes/loop-profile.md` gives its format, and `runtime.c` writes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Costs;
use super::identity::LoopId;

const MAGIC: &str = "sidepass-profile";
const VERSION: &str = "1";

/// Runs are counted as they reach 1, 2, 4 and so on iterations.
const LENGTHS: usize = 12;
const LOOP_COUNTERS: usize = 2;
const RUN_COUNTERS: usize = 1 + LENGTHS;
const SITE_COUNTERS: usize = 2;

/// What the pass knows of a loop.
#[derive(Serialize, Deserialize)]
pub struct Description {
    pub id: LoopId,
    pub unit: String,
    pub name: String,
    pub file: String,
    pub line: u32,
    pub why_not: Option<String>,
    pub is_comparison: bool,
    pub runs: Vec<RunDescription>,
    pub sites: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct RunDescription {
    pub path: String,
    pub costs: Costs,
}

impl Description {
    pub fn run_position(index: usize) -> usize {
        LOOP_COUNTERS + index * RUN_COUNTERS
    }

    pub fn site_position(&self, index: usize) -> usize {
        Self::run_position(self.runs.len()) + index * SITE_COUNTERS
    }

    pub fn counter_count(&self) -> usize {
        self.site_position(self.sites.len())
    }
}

/// What `loop-profile` has measured.
#[derive(Default)]
pub struct Profile {
    pub(super) loops: BTreeMap<LoopId, MeasuredLoop>,
}

/// One loop, in all runs of all programs.
#[derive(Clone, Default)]
pub struct MeasuredLoop {
    /// Its function.
    pub name: String,
    /// Its file.
    pub file: String,
    /// Its line.
    pub line: u32,
    /// How often it was entered.
    pub entries: u64,
    /// How often its header ran.
    pub iterations: u64,
    /// Why it has no path that can be widened.
    pub why_not: Option<String>,
    /// Whether `widen-compare` takes it.
    pub is_comparison: bool,
    /// The paths that can be widened.
    pub runs: Vec<MeasuredRun>,
    /// The accesses that can be prefetched.
    pub sites: Vec<MeasuredSite>,
    pub(super) units: Vec<String>,
}

/// One path of a loop.
#[derive(Clone)]
pub struct MeasuredRun {
    /// What it does, in words.
    pub path: String,
    /// How many iterations took it.
    pub iterations: u64,
    /// How many runs had at least 1, 2, 4 and so on iterations.
    pub reached: [u64; LENGTHS],
    pub(super) costs: Costs,
}

/// One access that can be prefetched.
#[derive(Clone)]
pub struct MeasuredSite {
    /// What kind it is, in words.
    pub kind: String,
    /// How often it ran.
    pub accesses: u64,
    /// How often a model of the cache did not have its memory.
    pub misses: u64,
}

impl Profile {
    /// Whether a file is meant to be one.
    pub fn is_one(text: &str) -> bool {
        text.trim_start_matches('\u{feff}').trim_start().starts_with(MAGIC)
    }

    /// Adds a file, or several that were joined. An error starts with the line's number.
    pub fn add(&mut self, text: &str) -> Result<(), String> {
        let (mut is_open, mut last) = (false, 0);
        let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
        for (number, line) in (1..).zip(lines).filter(|(_, line)| !line.is_empty()) {
            let outcome = match (is_open, line.strip_prefix(MAGIC).map(str::trim)) {
                (false, Some(VERSION)) => Ok(()),
                (false, Some(other)) => Err(format!(
                    "the profile has version {other:.20}, and this sidepass reads version {VERSION}"
                )),
                (false, None) => Err(format!(
                    "this is not a loop profile, which starts with '{MAGIC} {VERSION}'"
                )),
                (true, _) if line == "end" => Ok(()),
                (true, _) => {
                    self.add_line(line).map_err(|fault| format!("the profile is damaged: {fault}"))
                }
            };
            outcome.map_err(|message| format!("{number}: {message}"))?;
            (is_open, last) = (line != "end", number);
        }
        match (last, is_open) {
            (0, _) => Err("1: the profile is empty".into()),
            (_, true) => Err(format!("{last}: the profile is damaged: it is cut short")),
            (_, false) => Ok(()),
        }
    }

    /// In no useful order.
    pub fn loops(&self) -> impl Iterator<Item = &MeasuredLoop> {
        self.loops.values()
    }

    fn add_line(&mut self, line: &str) -> Result<(), String> {
        let (counters, description) =
            line.split_at(line.find('{').ok_or("the line describes no loop")?);
        let counters: Result<Vec<u64>, _> = counters.split_whitespace().map(str::parse).collect();
        let counters = counters.map_err(|_| "a count is not a number")?;
        let description: Description =
            sidepass_sdk::json::from_str(description).map_err(|error| error.to_string())?;
        if counters.len() != description.counter_count() {
            return Err(format!(
                "the loop needs {} counts, not {}",
                description.counter_count(),
                counters.len()
            ));
        }
        if !description.runs.iter().all(|run| run.costs.are_sane()) {
            return Err("a cost is out of range".into());
        }
        let run = |(index, run): (usize, &RunDescription)| {
            let counters = &counters[Description::run_position(index)..];
            let reached = std::array::from_fn(|length| counters[1 + length]);
            MeasuredRun {
                path: run.path.clone(),
                iterations: counters[0],
                reached,
                costs: run.costs,
            }
        };
        let site = |(index, kind): (usize, &String)| {
            let counters = &counters[description.site_position(index)..];
            MeasuredSite { kind: kind.clone(), accesses: counters[0], misses: counters[1] }
        };
        let (runs, sites) = (
            description.runs.iter().enumerate().map(run).collect(),
            description.sites.iter().enumerate().map(site).collect(),
        );
        let Description { id, unit, name, file, line, why_not, is_comparison, .. } = description;
        let (entries, iterations, units) = (counters[0], counters[1], vec![unit]);
        let measured = MeasuredLoop {
            name,
            file,
            line,
            entries,
            iterations,
            why_not,
            is_comparison,
            runs,
            sites,
            units,
        };
        self.loops.entry(id).or_default().add(&measured);
        Ok(())
    }
}

impl MeasuredLoop {
    /// The other's place replaces this one's, as later lines are of later builds.
    pub(super) fn add(&mut self, other: &MeasuredLoop) {
        let add = |sum: &mut u64, more: u64| *sum = sum.saturating_add(more);
        (self.name, self.file, self.line) = (other.name.clone(), other.file.clone(), other.line);
        self.why_not.clone_from(&other.why_not);
        self.is_comparison = other.is_comparison;
        self.units.extend(other.units.iter().cloned());
        add(&mut self.entries, other.entries);
        add(&mut self.iterations, other.iterations);
        for run in &other.runs {
            let Some(sum) = self.runs.iter_mut().find(|known| known.path == run.path) else {
                self.runs.push(run.clone());
                continue;
            };
            add(&mut sum.iterations, run.iterations);
            sum.reached.iter_mut().zip(run.reached).for_each(|(sum, more)| add(sum, more));
        }
        for (sum, site) in self.sites.iter_mut().zip(&other.sites) {
            add(&mut sum.accesses, site.accesses);
            add(&mut sum.misses, site.misses);
        }
        self.sites.extend(other.sites.iter().skip(self.sites.len()).cloned());
    }
}
