//! Follows a program through a series of dumps, each of all of it or of some of its symbols.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use sidepass_llvm::is_llvm;

use super::program::Unit;
use super::{Diff, Program, Purpose, diff_resources, diff_units};

/// The latest version of each symbol of a program.
pub struct History {
    entries: Vec<Entry>,
    /// The places in `entries`, by the last name of the path.
    by_name: FxHashMap<String, Vec<usize>>,
    /// The last dump of the whole program.
    whole: Option<Rc<Program>>,
    purpose: Purpose,
}

struct Entry {
    program: Rc<Program>,
    index: usize,
    /// It names the modules around the unit, which the unit's own dump may not.
    path: String,
    is_blind: bool,
    /// It was in a module that has been dumped again.
    is_gone: bool,
}

/// A dump is of a symbol whose name several modules have, and does not say of which.
#[derive(Debug)]
pub struct Ambiguous;

fn last_name(path: &str) -> &str {
    let start = path.rfind("::@").max(path.rfind("::(module)"));
    start.map_or(path, |at| &path[at + 2..])
}

impl Entry {
    fn unit(&self) -> Unit<'_> {
        Unit { path: &self.path, is_blind: self.is_blind, ..self.program.unit(self.index) }
    }
}

impl History {
    /// With `traces`, each [`Diff`] has its origins.
    pub fn new(traces: bool) -> Self {
        let purpose = if traces { Purpose::Trace } else { Purpose::Log };
        Self { entries: Vec::new(), by_name: FxHashMap::default(), whole: None, purpose }
    }

    /// Whether a symbol is known, and has a region.
    pub fn has_body(&self, name: &str) -> bool {
        let has_region = |unit: Unit<'_>| {
            unit.op != unit.module().root() && !unit.module().regions(unit.op).is_empty()
        };
        self.places(last_name(name)).into_iter().any(|place| has_region(self.entries[place].unit()))
    }

    fn add(&mut self, entry: Entry) {
        self.by_name.entry(last_name(&entry.path).into()).or_default().push(self.entries.len());
        self.entries.push(entry);
    }

    fn places(&self, name: &str) -> Vec<usize> {
        let places = self.by_name.get(name).into_iter().flatten().copied();
        places.filter(|&place| !self.entries[place].is_gone).collect()
    }

    /// Notes that a pass has run on an LLVM function and left its text as it was. It may still
    /// have changed what the numbers in that text stand for.
    pub fn blur(&mut self, name: &str) {
        self.places(name).into_iter().for_each(|place| self.entries[place].is_blind = true);
    }

    /// Compares one symbol of two dumps, of which either may hold others too.
    pub fn compare(old: &Program, new: &Program, name: &str) -> Diff {
        // A module has its own metadata, and a lone function has none.
        let is_blind =
            [old, new].iter().any(|it| is_llvm(it.module()) && it.symbols().nth(2).is_none());
        let [old, new] = [old, new].map(|program| {
            let unit = program.units().find(|unit| unit.path == name);
            let unit = unit
                .or_else(|| program.units().find(|unit| last_name(unit.path) == last_name(name)));
            unit.map(|unit| Unit { path: name, is_blind, ..unit })
        });
        diff_units(old.as_slice(), new.as_slice(), Purpose::Log)
    }

    /// Takes a dump of the whole program, and tells what changed; `None` if nothing was known.
    pub fn replace_all(&mut self, mut program: Program, dump: usize) -> Option<Diff> {
        program.dump = dump;
        let program = Rc::new(program);
        let old: Vec<_> = self.entries.iter().filter(|it| !it.is_gone).map(Entry::unit).collect();
        // Before the first whole dump, a symbol that was never seen is not new.
        let was_seen = |unit: &Unit<'_>| {
            self.whole.is_some() || self.by_name.contains_key(last_name(unit.path))
        };
        let new: Vec<_> = program.units().filter(was_seen).collect();
        let diff = (!old.is_empty()).then(|| {
            let old = if self.whole.is_some() { old } else { with_paths_of(old, &new) };
            let mut diff = diff_units(&old, &new, self.purpose);
            diff.sections.extend(self.whole.as_ref().and_then(|old| diff_resources(old, &program)));
            diff
        });
        *self = Self { purpose: self.purpose, ..Self::new(false) };
        for (index, unit) in program.units().enumerate() {
            let (program, path) = (Rc::clone(&program), unit.path.into());
            self.add(Entry { program, index, path, is_blind: false, is_gone: false });
        }
        self.whole = Some(program);
        diff
    }

    /// Takes a dump of one function, or of one inner module with all that is in it, and tells
    /// what changed; `None` if nothing was known of it.
    pub fn replace_one(
        &mut self,
        mut program: Program,
        dump: usize,
    ) -> Result<Option<Diff>, Ambiguous> {
        program.dump = dump;
        let program = Rc::new(program);
        let Some(name) = program.symbols().nth(1) else { return Ok(None) };
        let (path, mut places) = match self.places(name)[..] {
            [] => (name.to_owned(), Vec::new()),
            [place] => (self.entries[place].path.clone(), vec![place]),
            _ => return Err(Ambiguous),
        };
        let (prefix, is_blind) = (&path[..path.len() - name.len()], is_llvm(program.module()));
        let new: Vec<_> = (program.units().enumerate().skip(1))
            .filter(|(_, unit)| unit.path.starts_with(name))
            .map(|(index, unit)| {
                let (program, path) = (Rc::clone(&program), format!("{prefix}{}", unit.path));
                Entry { program, index, path, is_blind, is_gone: false }
            })
            .collect();
        if program.is_module(1) {
            let inside = format!("{path}::");
            let is_inside = |&at: &usize| {
                !self.entries[at].is_gone && self.entries[at].path.starts_with(&inside)
            };
            places.extend((0..self.entries.len()).filter(is_inside));
        }
        let diff = (self.whole.is_some() || !places.is_empty()).then(|| {
            let old: Vec<_> = places.iter().map(|&place| self.entries[place].unit()).collect();
            diff_units(&old, &new.iter().map(Entry::unit).collect::<Vec<_>>(), self.purpose)
        });
        places.iter().for_each(|&place| self.entries[place].is_gone = true);
        for entry in new {
            let same_path = self.by_name.get(last_name(&entry.path)).into_iter().flatten();
            match same_path.copied().find(|&place| self.entries[place].path == entry.path) {
                Some(place) => self.entries[place] = entry,
                None => self.add(entry),
            }
        }
        Ok(diff)
    }
}

/// A dump of one function does not name the modules around it. This adds those names.
fn with_paths_of<'p>(old: Vec<Unit<'p>>, new: &[Unit<'p>]) -> Vec<Unit<'p>> {
    let mut paths = FxHashMap::default();
    for unit in new {
        paths
            .entry(last_name(unit.path))
            .and_modify(|path| *path = None)
            .or_insert(Some(unit.path));
    }
    let with_path = |unit: Unit<'p>| Unit {
        path: paths.get(unit.path).copied().flatten().unwrap_or(unit.path),
        ..unit
    };
    old.into_iter().map(with_path).collect()
}
