//! The source lines that the page shows beside a function.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use serde::Serialize;

use super::model::Place;

/// A gap of up to this many lines between two that have ops is shown too.
const MAX_GAP: u32 = 6;
const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct Sources {
    index: HashMap<String, usize>,
    /// Each file's name, and the lines that are shown.
    files: Vec<(String, BTreeSet<u32>)>,
}

#[derive(Serialize)]
pub struct SourceFile {
    name: String,
    lines: BTreeMap<u32, String>,
}

impl Sources {
    pub fn place(&mut self, file: &str, line: u32) -> Option<Place> {
        if file.is_empty() || line == 0 {
            return None;
        }
        let index = *self.index.entry(file.into()).or_insert_with(|| {
            self.files.push((file.into(), BTreeSet::new()));
            self.files.len() - 1
        });
        Some((index, line))
    }

    /// Chooses the lines to show for these places.
    pub fn show(&mut self, places: BTreeSet<Place>) -> Vec<Place> {
        let mut shown: Vec<Place> = Vec::new();
        for (file, line) in places {
            let near = shown.last().filter(|last| last.0 == file && line - last.1 <= MAX_GAP);
            let lines = near.map_or(line, |last| last.1 + 1)..=line;
            self.files[file].1.extend(lines.clone());
            shown.extend(lines.map(|line| (file, line)));
        }
        shown
    }

    /// The files with the text of their shown lines. One that cannot be read has only its name.
    pub fn finish(self, with_text: bool) -> Vec<SourceFile> {
        let file = |(name, shown): (String, BTreeSet<u32>)| {
            let text = with_text.then(|| read(Path::new(&name))).flatten().unwrap_or_default();
            let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
            let lines = lines.filter(|line| shown.contains(&line.0));
            SourceFile { lines: lines.map(|(number, text)| (number, text.into())).collect(), name }
        };
        self.files.into_iter().map(file).collect()
    }
}

fn read(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}
