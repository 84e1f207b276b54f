//! A folder of dumps: PyPTO's output, the tree of `--mlir-print-ir-tree-dir`, or plain files.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sidepass_diff::DiffOptions;
use sidepass_ir::Module;

use super::{Log, Snapshot, mlir, syntax_of};
use crate::change::{Outcome, Step};
use crate::document::Source;
use crate::format::{self, FORMATS, files_in, load_to_compare};

pub enum Found {
    Steps(Log),
    /// Each file starts with the header of a dump. In this order, they are a log.
    Dumps(Vec<Source>),
}

pub fn read(folder: &Path, input: Option<&Path>, options: &DiffOptions) -> Result<Found> {
    let mut names = Vec::from_iter(files_in(folder)?);
    names.sort_by_cached_key(|name| natural_key(name));
    let files = || names.iter().map(|name| folder.join(name));
    let paths: Vec<PathBuf> = input.map(Path::to_owned).into_iter().chain(files()).collect();
    let mut log = Log::default();
    for format in FORMATS {
        let steps = format.follow_folder(&paths, options);
        if !steps.is_empty() {
            steps.into_iter().for_each(|step| log.add(step));
            return Ok(Found::Steps(log));
        }
    }
    let has_header = |path: PathBuf| format::open(&path).is_ok_and(|it| syntax_of(&it).is_some());
    if files().next().is_some_and(has_header) {
        let sources = files().map(|path| format::open(&path)).collect::<Result<Vec<_>>>()?;
        let mut dumps: Vec<_> = names.iter().zip(sources).collect();
        if dumps.iter().any(|(name, _)| name.components().count() > 1) {
            dumps.sort_by_cached_key(|(name, source)| tree_key(name, source.whole().text));
        }
        return Ok(Found::Dumps(dumps.into_iter().map(|dump| dump.1).collect()));
    }
    ensure!(
        paths.len() > 1,
        "{} has fewer than two {} files",
        folder.display(),
        format::extensions()
    );
    compare_in_turn(&paths, options, &mut log);
    Ok(Found::Steps(log))
}

impl Log {
    fn add(&mut self, step: Result<Step>) {
        match step {
            Ok(step) => self.steps.push(step),
            Err(error) => self.errors.push(error),
        }
    }
}

fn compare_in_turn(paths: &[PathBuf], options: &DiffOptions, log: &mut Log) {
    let mut last: Option<(&Path, Module)> = None;
    for path in paths {
        let program = match load_to_compare(path) {
            Ok(program) => program,
            Err(error) => {
                log.errors.push(error);
                continue;
            }
        };
        if let Some((old, before)) = last {
            let pass = path.file_stem().map(|stem| stem.to_string_lossy().into_owned());
            log.add(format::diff(before, program.clone(), options).map(|mut changes| {
                for section in &mut changes.sections {
                    section.passes = Vec::from_iter(pass.clone());
                    section.dumps = [old, path].map(|it| Some(Snapshot::of_file(it)));
                }
                let [old, new] = [old, path].map(|it| Some(it.display().to_string()));
                Step { pass, ..Step::between(old, new, Outcome::Compared(changes)) }
            }));
        }
        last = Some((path, program));
    }
}

/// The place of a file in MLIR's tree, where each op that passes run on has a folder.
///
/// `module/func_f/1_2_cse.mlir` is dump 2 of `f`, made while the module's last dump was number 1.
/// So it comes after `module/1_x.mlir` and before `module/2_y.mlir`. The ops of one level take
/// their turns one after the other, in the order of the module.
fn tree_key(name: &Path, text: &str) -> Vec<(u64, usize, PathBuf)> {
    let file = name.file_name().unwrap_or_default().to_string_lossy();
    let counts: Vec<u64> = file.split('_').map_while(|count| count.parse().ok()).collect();
    let folders: Vec<_> = name.parent().into_iter().flatten().collect();
    // The folder of the outermost op may be the one that was named.
    let inner = &folders[folders.len().saturating_sub(counts.len().saturating_sub(1))..];
    let ranks = mlir::ranks_of_scope(text, inner.len());
    let step = |(level, &count): (usize, &u64)| match inner.get(level) {
        Some(folder) => (count, 1 + ranks.get(level).copied().unwrap_or(0), folder.into()),
        None => (count, 0, PathBuf::new()),
    };
    counts.iter().enumerate().map(step).collect()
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
