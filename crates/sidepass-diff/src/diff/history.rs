//! Follows a program through a series of dumps, each of all of it or of one function.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::program::Unit;
use super::{Diff, Program, diff_resources, diff_units};

/// The latest version of each symbol of a program.
#[derive(Default)]
pub struct History {
    /// Each unit, as its program and its index there.
    units: Vec<(Rc<Program>, usize)>,
    /// The places in `units`, by the last name of the path.
    by_name: FxHashMap<String, Vec<usize>>,
    /// The last dump of the whole program.
    whole: Option<Rc<Program>>,
}

fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

impl History {
    fn unit(&self, place: usize) -> Unit<'_> {
        let (program, index) = &self.units[place];
        program.unit(*index)
    }

    fn add(&mut self, program: &Rc<Program>, index: usize) {
        let name = last_name(program.unit(index).path).to_owned();
        self.by_name.entry(name).or_default().push(self.units.len());
        self.units.push((Rc::clone(program), index));
    }

    /// Takes a dump of the whole program, and tells what changed; `None` if nothing was known.
    pub fn replace_all(&mut self, program: Program) -> Option<Diff> {
        let program = Rc::new(program);
        let old: Vec<_> = (0..self.units.len()).map(|place| self.unit(place)).collect();
        // Before the first whole dump, a symbol that was never seen is not new.
        let was_seen = |unit: &Unit<'_>| {
            self.whole.is_some() || self.by_name.contains_key(last_name(unit.path))
        };
        let new: Vec<_> = program.units().filter(was_seen).collect();
        let diff = (!old.is_empty()).then(|| {
            let mut diff = diff_units(&with_paths_of(old, &new), &new);
            diff.sections.extend(self.whole.as_ref().and_then(|old| diff_resources(old, &program)));
            diff
        });
        *self = Self::default();
        (0..program.units().count()).for_each(|index| self.add(&program, index));
        self.whole = Some(program);
        diff
    }

    /// Takes a dump of some symbols, and tells what changed in them; `None` if all are new.
    pub fn replace_some(&mut self, program: Program) -> Option<Diff> {
        let program = Rc::new(program);
        let mut diff: Option<Diff> = None;
        for (index, new) in program.units().enumerate().skip(1) {
            match self.by_name.get(last_name(new.path)).map(Vec::as_slice) {
                Some(&[place]) => {
                    let changed =
                        diff_units(&[Unit { path: new.path, ..self.unit(place) }], &[new]);
                    diff.get_or_insert_default().sections.extend(changed.sections);
                    self.units[place] = (Rc::clone(&program), index);
                }
                // Several modules have this name, and the dump does not say which it is from.
                Some(_) => {}
                None => self.add(&program, index),
            }
        }
        diff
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
