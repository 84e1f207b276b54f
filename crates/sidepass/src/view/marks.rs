//! Which ops differ between before and after, as `sidepass diff` finds them.

use anyhow::Result;
use sidepass_diff::{ChangeKind, DiffOptions, Program};
use sidepass_ir::{Module, Op};
use sidepass_tile::{ChangeKind as TileChangeKind, Tensor};

use super::model::Marks;

pub fn between(old: &Module, new: &Module) -> Result<[Marks; 2]> {
    if sidepass_tile::Program::of(old).is_some() {
        in_graphs([old, new])
    } else {
        Ok(in_code([old, new]))
    }
}

fn in_code(modules: [&Module; 2]) -> [Marks; 2] {
    // A diff reorders its own copy, in which the ops keep their ids.
    let [old, new] = modules.map(|m| Program::new(m.clone(), &DiffOptions::default()));
    let mut marks: [Marks; 2] = Default::default();
    for change in
        sidepass_diff::diff(&old, &new).sections.into_iter().flat_map(|section| section.changes)
    {
        let kind = match change.kind {
            ChangeKind::Added => "added",
            ChangeKind::Removed => "removed",
            ChangeKind::Moved => "moved",
            _ => "changed",
        };
        let sides = [(&change.old, "after", &change.new), (&change.new, "before", &change.old)];
        for (marks, (line, title, other)) in marks.iter_mut().zip(sides) {
            let details = other.iter().map(|other| format!("{title}: {}", other.text)).collect();
            marks.extend(line.as_ref().and_then(|line| line.op).map(|op| (op, (kind, details))));
        }
    }
    marks
}

fn in_graphs(modules: [&Module; 2]) -> Result<[Marks; 2]> {
    let mut changes = sidepass_tile::diff(modules[0], modules[1], &Default::default())?.changes;
    // The first mark of an op decides its colour, and its own change says the most.
    changes.sort_by_key(|change| change.entity != "op");
    let mut marks: [Marks; 2] = Default::default();
    for change in changes {
        let kind = match change.kind {
            TileChangeKind::Added => "added",
            TileChangeKind::Removed => "removed",
            TileChangeKind::Moved => "moved",
            _ => "changed",
        };
        let details = change.fields.iter().map(|field| format!("{change}, {field}"));
        let is_drawn = matches!(change.entity, "op" | "function");
        for (side, subject) in [&change.old, &change.new].into_iter().enumerate() {
            let Some(subject) = subject.as_ref().filter(|_| is_drawn || kind == "changed") else {
                continue;
            };
            for op in
                if is_drawn { vec![subject.op] } else { ops_showing(modules[side], subject.op) }
            {
                marks[side].entry(op).or_insert((kind, Vec::new())).1.extend(details.clone());
            }
        }
    }
    Ok(marks)
}

/// A tensor has no node, so its change is shown on the ops that write it, or else that read it.
/// The change of a raw tensor is shown with each tensor on it.
fn ops_showing(m: &Module, declaration: Op) -> Vec<Op> {
    let Some(tensor) = Tensor::declared_by(m, declaration) else {
        let tensors = m.results(declaration).flat_map(|raw| m.uses(raw));
        return tensors.flat_map(|used| ops_showing(m, used.op)).collect();
    };
    let producers = Some(tensor.producers(m)).filter(|producers| !producers.is_empty());
    producers.unwrap_or_else(|| tensor.consumers(m)).into_iter().map(|op| op.op()).collect()
}
