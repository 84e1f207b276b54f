//! Two files, each of which may be cut into parts by `// -----` lines.

use anyhow::{Error, Result};
use sidepass_diff::DiffOptions;
use sidepass_ir::Module;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::both;
use crate::change::Changes;
use crate::document::{Part, SPLIT_MARKER, Source};
use crate::format;

pub fn split(file: Part<'_>) -> Vec<Part<'_>> {
    match file.text.contains(SPLIT_MARKER) {
        true => file.split(|line| line == SPLIT_MARKER).into_iter().map(|it| it.1).collect(),
        false => vec![file],
    }
}

fn load(part: Part<'_>) -> Result<Module> {
    Ok(format::load_well_formed(part)?.module)
}

/// A part that cannot be read goes into `errors`, and the others are compared.
pub fn compare(
    sources: [Source; 2],
    options: &DiffOptions,
    errors: &mut Vec<Error>,
) -> Result<Changes> {
    let files = sources.each_ref().map(Source::whole);
    let [old, new] = files.map(split);
    if old.len() == 1 && new.len() == 1 {
        let [old, new] = both(format::on_both(sources, |source| load(source.whole()))?)?;
        return format::diff(old, new, options);
    }
    let (mut all, mut failures) = (Changes::default(), Vec::new());
    for [a, b] in align(&old, &new) {
        let sides = [a.map(|at| old[at]), b.map(|at| new[at])];
        // A test's part is often invalid on purpose.
        if matches!(sides, [Some(a), Some(b)] if a.text.lines().eq(b.text.lines())) {
            continue;
        }
        let [before, after] =
            [0, 1].map(|side| load(sides[side].unwrap_or(Part { text: "", ..files[side] })));
        match before.and_then(|before| format::diff(before, after?, options)) {
            Ok(changes) => all.sections.extend(changes.sections.into_iter().map(|mut section| {
                let number = b.or(a).unwrap_or(0) + 1;
                section.title = format!("part {number}: {}", section.title);
                section.changes.iter_mut().for_each(|change| change.json["part"] = number.into());
                section
            })),
            Err(error) => failures.push(error),
        }
    }
    // The lines may be mere comments, in a file whose parts need one another.
    if !failures.is_empty() || old.len() != new.len() && old.len().min(new.len()) == 1 {
        if let [Ok(old), Ok(new)] = files.map(load) {
            return format::diff(old, new, options);
        }
        errors.extend(failures);
    }
    Ok(all)
}

/// Pairs the parts by the first symbol that each names, and the rest by their order.
pub fn align(old: &[Part<'_>], new: &[Part<'_>]) -> Vec<[Option<usize>; 2]> {
    let [old_keys, new_keys] =
        [old, new].map(|parts| parts.iter().map(first_symbol).collect::<Vec<_>>());
    let pairs = |step: DiffOp| {
        let (mut old, mut new) = (step.old_range(), step.new_range());
        std::iter::from_fn(move || Some([old.next(), new.next()]).filter(|it| *it != [None, None]))
    };
    capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys)
        .into_iter()
        .flat_map(pairs)
        .collect()
}

fn first_symbol<'a>(part: &Part<'a>) -> &'a str {
    let mut code = part.text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let rest = code.find_map(|line| Some(line.split_once('@')?.1)).unwrap_or_default();
    rest.split(['(', ' ']).next().unwrap_or_default()
}
