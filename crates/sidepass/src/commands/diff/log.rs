//! `sidepass diff --log`: what each pass changed, from one dump to the next.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sidepass_diff::{DiffOptions, History, Program};

use super::render::Report;
use super::{Changes, Loaded, Step, compare, load, load_module, pypto};
use crate::document::{Part, Source, files_in};

/// The line before a dump is `// -----// IR Dump After CSE (cse) //----- //`.
const HEADER: &str = "// -----// IR Dump ";

pub fn follow(
    log: &Path,
    input: Option<&Path>,
    options: &DiffOptions,
    report: &mut Report,
) -> Result<()> {
    if log.is_dir() {
        return follow_folder(log, input, options, report);
    }
    let source = Source::read(log)?;
    let dumps = source.whole().split(|line| line.starts_with(HEADER));
    ensure!(
        dumps.len() > 1,
        "{} has no dump; make it with: mlir-opt --mlir-print-ir-after-all 2> FILE",
        source.name
    );
    let (mut history, mut old_name) = (History::default(), source.name.clone());
    if let Some(input) = input {
        history.replace_all(Program::new(load_module(input)?, options));
        old_name = input.display().to_string();
    }
    for &(header, part) in &dumps[1..] {
        let title = header[HEADER.len()..].trim_end_matches([' ', '/', '-']);
        let (part, is_whole) = only_the_dump(part);
        // A function alone would not verify, and a pass that failed leaves broken code.
        let program = match part.parse_mlir() {
            Ok(module) => Program::new(module, options),
            Err(error) => {
                report.add(Err(error));
                continue;
            }
        };
        let diff =
            if is_whole { history.replace_all(program) } else { history.replace_some(program) };
        let step = Step {
            old: Some(old_name.clone()),
            new: Some(source.name.clone()),
            pass: Some(title.into()),
            diff: diff.map(Changes::Code),
        };
        if !title.starts_with("Before") || step.differs() {
            report.add(Ok(step));
        }
        if is_whole {
            old_name.clone_from(&source.name);
        }
    }
    Ok(())
}

/// Cuts off the diagnostics and the final output that may follow a dump, and tells whether the
/// dump is of a whole module.
///
/// A dump is one op that is not indented, with aliases around it and resources after it.
fn only_the_dump(part: Part<'_>) -> (Part<'_>, bool) {
    let (mut end, mut op, mut is_after_gap) = (0, None, false);
    for line in part.text.split_inclusive('\n') {
        let continues = ["}", "^", "{-#", "#-}"].iter().any(|start| line.starts_with(start));
        match line.chars().next() {
            _ if line.trim().is_empty() => is_after_gap = op.is_some(),
            Some(' ') => {}
            _ if continues || line.starts_with("//") => {}
            Some('#' | '!') if !is_after_gap => {}
            _ if op.is_none() => op = Some(line),
            _ => break,
        }
        end += line.len();
    }
    let is_whole =
        op.is_some_and(|op| op.starts_with("module") || op.starts_with("\"builtin.module\""));
    (Part { text: &part.text[..end], ..part }, is_whole)
}

fn follow_folder(
    folder: &Path,
    input: Option<&Path>,
    options: &DiffOptions,
    report: &mut Report,
) -> Result<()> {
    let mut names = Vec::from_iter(files_in(folder)?);
    names.sort_by_cached_key(|name| natural_key(name));
    let paths: Vec<PathBuf> = input
        .map(Path::to_owned)
        .into_iter()
        .chain(names.iter().map(|name| folder.join(name)))
        .collect();
    let passes = pypto::passes(&paths);
    if !passes.is_empty() {
        pypto::follow(passes, options, report);
        return Ok(());
    }
    ensure!(paths.len() > 1, "{} has fewer than two .mlir or .json files", folder.display());
    let mut last: Option<(String, Loaded)> = None;
    for path in paths {
        let name = path.display().to_string();
        let program = match load(&path, options) {
            Ok(program) => program,
            Err(error) => {
                report.add(Err(error));
                continue;
            }
        };
        if let Some((old, before)) = last {
            let pass = path.file_stem().map(|stem| stem.to_string_lossy().into_owned());
            let (old, new) = (Some(old), Some(name.clone()));
            let changes = compare(&before, &program, options);
            report.add(changes.map(|changes| Step { old, new, pass, diff: Some(changes) }));
        }
        last = Some((name, program));
    }
    Ok(())
}

/// Sorts `2_b` before `10_a`.
fn natural_key(path: &Path) -> Vec<(usize, Vec<u8>)> {
    let runs = path
        .as_os_str()
        .as_encoded_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    runs.map(|run| {
        let zeros = run.iter().take_while(|&&byte| byte == b'0').count().min(run.len() - 1);
        (run.len() - zeros, run[zeros..].to_vec())
    })
    .collect()
}
