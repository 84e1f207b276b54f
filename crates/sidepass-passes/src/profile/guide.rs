//! The option `profile=`, as the passes share it.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use sidepass_sdk::prelude::*;

use super::identity::{self, LoopId, file_name};
use super::{MeasuredLoop, Profile};

pub const PROFILE: Opt<Option<PathBuf>> = Opt::path(
    "profile",
    "A file that loop-profile wrote; only the loops that gain by it are changed",
);

pub const STALE: Decline =
    Decline("the profile does not have the loop as it is now, and may be stale");

#[derive(Default)]
pub struct Guide {
    profile: Option<Profile>,
    objection: Option<Decline>,
    found: HashSet<LoopId>,
}

/// What a profile has on the loops of one function.
pub struct Advice {
    loops: HashMap<Block, MeasuredLoop>,
    /// Why no loop is worth changing, whatever it gains.
    objection: Option<Decline>,
}

impl Guide {
    pub fn load(&mut self, cx: &Context) -> Result<()> {
        let Some(path) = cx.option(&PROFILE) else { return Ok(()) };
        let name = path.display();
        let bytes =
            fs::read(&path).map_err(|error| format!("cannot read the profile {name}: {error}"))?;
        let profile = self.profile.insert(Profile::default());
        profile.add(&String::from_utf8_lossy(&bytes)).map_err(|error| format!("{name}:{error}"))?;
        self.objection = profile.check_share().err();
        Ok(())
    }

    /// `None` if there is no profile. It must be asked before the function is edited.
    pub fn advice(&mut self, func: &Function) -> Option<Advice> {
        let loops = &self.profile.as_ref()?.loops;
        let mut advice = HashMap::new();
        for (header, id) in identity::of_loops(func) {
            // An edit elsewhere may have changed which function the loop is inlined into.
            let entries: Vec<(&LoopId, &MeasuredLoop)> = match loops.get_key_value(&id) {
                Some(entry) => vec![entry],
                None => loops.iter().filter(|(other, _)| other.shape == id.shape).collect(),
            };
            for (id, measured) in entries {
                self.found.insert(id.clone());
                advice.entry(header).or_insert_with(MeasuredLoop::default).add(measured);
            }
        }
        Some(Advice { loops: advice, objection: self.objection })
    }

    /// Remarks on the loops of this unit that ran, and that it no longer has.
    pub fn report_stale(&self, cx: &mut Context) {
        let unit = file_name(&cx.unit().source).to_owned();
        for (id, measured) in self.profile.iter().flat_map(|profile| &profile.loops) {
            let is_ours = measured.units.iter().any(|it| file_name(it) == unit);
            if is_ours && measured.iterations > 0 && !self.found.contains(id) {
                let place = Location::new(&measured.file, measured.line, 0);
                cx.note(&place, "the profile's entry for the loop that was here is stale")
                    .function = Some(measured.name.clone());
            }
        }
    }
}

impl Advice {
    pub fn of(&self, inside: &Loop) -> Result<&MeasuredLoop, Decline> {
        self.loops.get(&inside.header()).ok_or(STALE)
    }

    /// Whether the loops that gain matter to the program, and else why not.
    pub fn check_share(&self) -> Result<(), Decline> {
        self.objection.map_or(Ok(()), Err)
    }

    /// The candidate that gains the most, and the cycles that it saves.
    pub fn best<Candidate>(
        &self,
        inside: &Loop,
        candidates: Vec<Candidate>,
        path_of: impl Fn(&Candidate) -> &str,
    ) -> Result<(Candidate, f64), Decline> {
        let measured = self.of(inside)?;
        let known = candidates.into_iter().filter_map(|candidate| {
            let run = measured.runs.iter().find(|run| run.path == path_of(&candidate))?;
            Some((candidate, run))
        });
        let (candidate, run) = known
            .max_by(|a, b| measured.saving(a.1).total_cmp(&measured.saving(b.1)))
            .ok_or(STALE)?;
        measured.check_gain(run)?;
        self.check_share()?;
        Ok((candidate, measured.saving(run)))
    }
}
