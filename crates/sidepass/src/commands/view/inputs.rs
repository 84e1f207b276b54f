//! Which files of `sidepass view` stand alone, and which are before and after.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::format::{DumpAfter, FORMATS, files_in};

/// What goes under one heading of the page.
pub struct Input {
    pub title: String,
    /// One file, or before and after, of which one may not exist.
    pub files: Vec<Option<PathBuf>>,
    /// What the two names have in common, if they are the dumps of one pass.
    pub stem: Option<String>,
}

/// The files that are named, and those in the folders that are.
pub fn files(inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for input in inputs {
        if input.is_dir() {
            files.extend(files_in(input)?.into_iter().map(|name| input.join(name)));
        } else {
            files.push(input.clone());
        }
    }
    Ok(files)
}

pub fn group(inputs: &[PathBuf]) -> Result<Vec<Input>> {
    if let [old, new] = inputs
        && old.is_dir()
        && new.is_dir()
        && let Some(pairs) = by_name(old, new)?
    {
        return Ok(pairs);
    }
    let files = files(inputs)?;
    let all: BTreeSet<_> = files.iter().collect();
    let partner = |path: &PathBuf| {
        let DumpAfter { file_name, stem } =
            FORMATS.iter().find_map(|format| format.dump_after(&file_name(path)))?;
        Some((path.with_file_name(file_name), stem)).filter(|after| all.contains(&after.0))
    };
    let afters: BTreeSet<_> = files.iter().filter_map(partner).map(|after| after.0).collect();
    if let ([old, new], true) = (inputs, afters.is_empty() && files == inputs) {
        let title = match [old, new].map(|path| file_name(path)) {
            [first, second] if first != second => format!("{first} → {second}"),
            _ => format!("{} → {}", old.display(), new.display()),
        };
        return Ok(vec![Input { title, files: files.into_iter().map(Some).collect(), stem: None }]);
    }
    let input = |path: &PathBuf| match partner(path) {
        Some((after, stem)) => Input {
            title: stem.clone(),
            files: vec![Some(path.clone()), Some(after)],
            stem: Some(stem),
        },
        None => Input { title: file_name(path), files: vec![Some(path.clone())], stem: None },
    };
    Ok(files.iter().filter(|&path| !afters.contains(path)).map(input).collect())
}

/// The files of two folders, paired as `diff` pairs them, unless they share no name.
fn by_name(old: &Path, new: &Path) -> Result<Option<Vec<Input>>> {
    let sides = [(old, files_in(old)?), (new, files_in(new)?)];
    if sides[0].1.is_disjoint(&sides[1].1) {
        return Ok(None);
    }
    let pair = |name: &PathBuf| {
        let files = sides.iter().map(|(folder, names)| Some(folder.join(names.get(name)?)));
        Input { title: name.display().to_string(), files: files.collect(), stem: None }
    };
    Ok(Some(sides[0].1.union(&sides[1].1).map(pair).collect()))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
