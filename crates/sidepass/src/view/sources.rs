//! The source lines that the page shows beside a function.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use sidepass_sdk::Stamp;

use super::model::Place;

/// A gap of up to this many lines between two that have ops is shown too.
const MAX_GAP: u32 = 6;
const MAX_FILE_BYTES: u64 = 64 << 20;

/// What some program files tell of the sources that they name.
#[derive(Clone, Default)]
pub struct Origin {
    pub stamps: Vec<Stamp>,
    /// How far to trust a source that has no stamp.
    pub trust: Trust,
    /// An op with no `loc(…)` has its place in its own file. These files can be shown as that.
    pub texts: Vec<String>,
    /// These cannot: they are packed, or say nothing that the page does not.
    pub unshown: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Trust {
    #[default]
    Full,
    /// If the file still has these bytes.
    Stamped(Stamp),
    /// Unless it was written after this time.
    Until(SystemTime),
    /// A compiler named it from a folder that is not known.
    None,
}

/// Two units may know different files by one name.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    name: String,
    trust: Trust,
}

#[derive(Default)]
pub struct Sources {
    origin: Origin,
    /// The index of each file that the origin has named so far.
    known: HashMap<String, usize>,
    index: HashMap<Identity, usize>,
    /// Each file, and the lines that are shown.
    files: Vec<(Identity, BTreeSet<u32>)>,
}

#[derive(Serialize)]
pub struct SourceFile {
    name: String,
    /// Why there is no text, or why it may be wrong.
    warning: Option<&'static str>,
    lines: BTreeMap<u32, String>,
}

impl Sources {
    /// From now on, names of files are those of these programs.
    pub fn enter(&mut self, origin: &Origin) {
        (self.origin, self.known) = (origin.clone(), HashMap::new());
    }

    pub fn place(&mut self, file: &str, line: u32) -> Option<Place> {
        let Origin { stamps, trust, texts, unshown } = &self.origin;
        if file.is_empty() || line == 0 || unshown.iter().any(|name| name == file) {
            return None;
        }
        if let Some(&index) = self.known.get(file) {
            return Some((index, line));
        }
        let trust = match stamps.iter().find(|stamp| stamp.name == file) {
            Some(stamp) => Trust::Stamped(stamp.clone()),
            None if texts.iter().any(|name| name == file) => Trust::Full,
            None => trust.clone(),
        };
        let identity = Identity { name: file.into(), trust };
        let index = *self.index.entry(identity).or_insert_with_key(|identity| {
            self.files.push((identity.clone(), BTreeSet::new()));
            self.files.len() - 1
        });
        self.known.insert(file.into(), index);
        Some((index, line))
    }

    /// The name by which the programs know a file.
    pub fn name(&self, file: usize) -> &str {
        &self.files[file].0.name
    }

    /// Chooses the lines to show for these places: each a file, a first line and a last one.
    pub fn show(&mut self, places: &BTreeSet<Place>) -> Vec<(usize, u32, u32)> {
        let places = Vec::from_iter(places.iter().copied());
        let runs = places.chunk_by(|last, next| last.0 == next.0 && next.1 - last.1 <= MAX_GAP);
        let runs: Vec<_> = runs.map(|run| (run[0].0, run[0].1, run[run.len() - 1].1)).collect();
        runs.iter().for_each(|&(file, first, last)| self.files[file].1.extend(first..=last));
        runs
    }

    /// Every path at which a source may be.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().flat_map(|file| file.0.paths())
    }

    /// The files with the text of their shown lines, or with nothing but their bare names.
    pub fn finish(&self, with_text: bool) -> Vec<SourceFile> {
        let file = |(identity, shown): &(Identity, BTreeSet<u32>)| {
            if !with_text {
                let name = bare_name(&identity.name).into();
                return SourceFile { name, warning: None, lines: BTreeMap::new() };
            }
            let (bytes, warning) = identity.read();
            let text = String::from_utf8_lossy(&bytes);
            let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
            let lines = lines.filter(|line| shown.contains(&line.0));
            let lines = lines.map(|(number, text)| (number, text.into())).collect();
            let name = identity.stamp().map_or(identity.name.clone(), nearby_name);
            SourceFile { name, warning, lines }
        };
        self.files.iter().map(file).collect()
    }
}

impl Identity {
    fn stamp(&self) -> Option<&Stamp> {
        if let Trust::Stamped(stamp) = &self.trust { Some(stamp) } else { None }
    }

    /// Where it was, and where it is if its project has been moved here.
    fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.stamp().into_iter().map(|stamp| stamp.path.clone()).chain([self.name.clone().into()])
    }

    fn read(&self) -> (Vec<u8>, Option<&'static str>) {
        let mut warning = "its text cannot be read";
        for path in self.paths() {
            let Ok(file) = fs::metadata(&path) else { continue };
            let is_fit = file.is_file() && file.len() <= MAX_FILE_BYTES;
            let Some(bytes) = is_fit.then(|| fs::read(&path).ok()).flatten() else { continue };
            match &self.trust {
                Trust::Stamped(stamp) if !stamp.matches(&bytes) => {
                    warning = "it has changed since the compile, so its text is left out";
                }
                Trust::Until(time) if file.modified().is_ok_and(|modified| modified > *time) => {
                    return (bytes, Some("it is newer than the program, so lines may be off"));
                }
                Trust::None => return (bytes, Some("this may not be the text that was compiled")),
                _ => return (bytes, None),
            }
        }
        (Vec::new(), Some(warning))
    }
}

pub fn bare_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// A source's path from the current folder if it is below that, and else the end of its path.
pub fn nearby_name(stamp: &Stamp) -> String {
    let below = |folder: &Path| stamp.path.strip_prefix(folder).ok();
    if let Some(path) = std::env::current_dir().ok().and_then(|here| below(&here)) {
        return path.display().to_string();
    }
    match stamp.path.ancestors().nth(2).filter(|above| above.parent().is_some()).and_then(below) {
        Some(end) => format!("…/{}", end.display()),
        None => stamp.path.display().to_string(),
    }
}
