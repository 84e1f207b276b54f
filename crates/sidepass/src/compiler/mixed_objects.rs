//! Keeps a link from mixing objects that have different layouts of a struct.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sidepass_layout::{Link, StructReorder};

use super::{Arguments, CommandLine, Goal, response_files};
use crate::pipeline::Pipeline;

/// Checks each object and archive member that the command names. Gives more flags for the link.
pub fn check(
    pipeline: &Pipeline,
    line: &CommandLine,
    arguments: &Arguments,
) -> Result<Vec<OsString>> {
    let pass = pipeline.setup.passes.iter().find(|pass| pass.name == StructReorder::NAME);
    let Some(pass) = pass.filter(|_| matches!(arguments.goal, Goal::Link | Goal::PartialLink))
    else {
        return Ok(Vec::new());
    };
    let words = linker_words(&line.arguments);
    let has = |flag: &str| words.iter().any(|word| word.trim_start_matches('-') == flag);
    let link = Link {
        files: inputs(&words, has("static") || has("Bstatic"), &arguments.compiles.sources),
        has_sources: !arguments.compiles.sources.is_empty(),
        takes_whole_archives: has("whole-archive"),
    };
    let plan = pass.options.iter().find(|(key, _)| key == "plan").map(|(_, path)| Path::new(path));
    // The program that loads a library is checked at its own link.
    let mark = link.check(plan)?.filter(|_| has("shared"));
    Ok(Vec::from_iter(mark.map(|mark| format!("-Wl,--defsym={mark}=0").into())))
}

fn linker_words(arguments: &[OsString]) -> Vec<String> {
    let split = |word: OsString| match word.to_string_lossy().strip_prefix("-Wl,") {
        Some(list) => list.split(',').map(OsString::from).collect(),
        None => vec![word],
    };
    let words: Vec<OsString> =
        response_files::expand(arguments).into_iter().flat_map(split).collect();
    response_files::expand(&words).iter().map(|word| word.to_string_lossy().into()).collect()
}

/// The files that are named, and the libraries that lie in a folder that is named.
fn inputs(words: &[String], is_static: bool, sources: &[PathBuf]) -> Vec<PathBuf> {
    let (mut files, mut folders, mut libraries) = (Vec::new(), Vec::new(), Vec::new());
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        match word.split_at_checked(2) {
            Some((flag @ ("-o" | "-L" | "-l"), rest)) => {
                let value = if rest.is_empty() { words.next().unwrap_or_default() } else { rest };
                folders.extend((flag == "-L").then_some(Path::new(value)));
                libraries.extend((flag == "-l").then_some(value));
            }
            _ if matches!(word, "-soname" | "-h" | "--output") => drop(words.next()),
            _ => files.push(PathBuf::from(word)),
        }
    }
    files.retain(|file| file.is_file() && !sources.contains(file));
    for library in libraries {
        let names = match library.strip_prefix(':') {
            Some(name) => vec![name.to_owned()],
            None => [".so", ".a"][usize::from(is_static)..]
                .iter()
                .map(|end| format!("lib{library}{end}"))
                .collect(),
        };
        let mut paths =
            folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        files.extend(paths.find(|path| path.is_file()));
    }
    files
}
