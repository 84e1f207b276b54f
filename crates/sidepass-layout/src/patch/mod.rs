//! A plan as a change to the source: fields move, and positional initialisers name their fields.
//!
//! The source is read as tokens, with no preprocessing. Where a macro hides what must change, the
//! struct is left out of the patch.

mod definition;
mod initializer;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use similar::TextDiff;

use crate::Plan;
use crate::facts::{RecordId, Site};
use crate::plan::Shape;
use crate::tokens::Source;

/// A unified diff, and what it leaves out.
pub struct Patch {
    /// For `patch -p1` or `git apply`.
    pub diff: Vec<u8>,
    /// For each struct that is not patched, the reason.
    pub left_out: Vec<String>,
}

/// Replaces some bytes of a file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Edit {
    start: usize,
    end: usize,
    with: Vec<Text>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Text {
    New(Vec<u8>),
    /// Bytes of the file, with the edits that lie among them.
    Old(usize, usize),
}

impl Text {
    fn old(range: Range<usize>) -> Text {
        Text::Old(range.start, range.end)
    }
}

type Orders<'p> = BTreeMap<&'p RecordId, Vec<usize>>;
type Shapes<'p> = BTreeMap<&'p RecordId, &'p Shape>;
type Edits<'p> = BTreeMap<&'p str, BTreeSet<Edit>>;

/// Makes the patch. It names files from `base`, or from the root if some lie outside that. The
/// structs that `unproved` names get their smallest order, whatever the plan says.
pub fn patch(plan: &Plan, unproved: &[String], base: &Path) -> Result<Patch> {
    let (mut orders, shapes) = (plan.orders(), plan.shapes());
    for name in unproved {
        ensure!(
            plan.format > 1,
            "this plan is from an earlier sidepass, and lacks the sizes of fields; plan again"
        );
        let named = plan.structs.iter().filter(|entry| entry.name == *name);
        let named: Vec<&Shape> = named.filter_map(|entry| shapes.get(&entry.id).copied()).collect();
        ensure!(!named.is_empty(), "the plan has no struct {name}");
        let smallest = named.into_iter().map(|shape| (&shape.id, shape.unproved_order()));
        orders.extend(smallest.filter(|(_, order)| !order.is_sorted()));
    }
    let definitions = orders.keys().filter_map(|id| shapes.get(id)).flat_map(|shape| &shape.at);
    let initializers = plan
        .program
        .initializers
        .iter()
        .filter(|found| !reordered_in(&found.record, &orders, &shapes).is_empty());
    let files: BTreeSet<&str> =
        definitions.chain(initializers.map(|found| &found.at)).map(|site| &*site.file).collect();
    let read = |file| Ok((file, fs::read(file).with_context(|| format!("cannot read {file}"))?));
    let texts: BTreeMap<&str, Vec<u8>> = files.into_iter().map(read).collect::<Result<_>>()?;
    let sources: BTreeMap<&str, Source> =
        texts.iter().map(|(file, text)| (*file, Source::new(text))).collect();

    let mut left_out = Vec::new();
    let edits = loop {
        let (edits, failures) = edits(plan, &orders, &shapes, &sources);
        if failures.is_empty() {
            break edits;
        }
        for entry in plan.structs.iter().filter(|entry| failures.contains_key(&entry.id)) {
            orders.remove(&entry.id);
            left_out.push(format!("{} is not patched: {}", entry.title(), failures[&entry.id]));
        }
    };

    let base = if edits.keys().all(|file| Path::new(file).starts_with(base)) {
        base
    } else {
        Path::new("/")
    };
    let mut diff = Vec::new();
    for (file, edits) in edits {
        let (old, mut new) = (&texts[file], Vec::new());
        render(old, 0..old.len(), &Vec::from_iter(edits), &mut new);
        let name =
            Path::new(file).strip_prefix(base).unwrap_or(Path::new(file)).display().to_string();
        // A tab tells `patch` where a name with spaces ends.
        let name = if name.contains(' ') { name + "\t" } else { name };
        TextDiff::from_lines(old, &new)
            .unified_diff()
            .header(&format!("a/{name}"), &format!("b/{name}"))
            .to_writer(&mut diff)?;
    }
    Ok(Patch { diff, left_out })
}

/// The reordered structs among a struct and its contents.
fn reordered_in<'p>(id: &'p RecordId, orders: &Orders, shapes: &Shapes<'p>) -> Vec<&'p RecordId> {
    let (mut pending, mut seen) = (vec![id], BTreeSet::new());
    while let Some(id) = pending.pop() {
        if let (true, Some(shape)) = (seen.insert(id), shapes.get(id)) {
            pending.extend(shape.parts.iter().filter_map(|part| part.record.as_ref()));
        }
    }
    seen.into_iter().filter(|id| orders.contains_key(id)).collect()
}

/// The edits for these orders, and why some structs cannot have theirs.
fn edits<'p>(
    plan: &'p Plan,
    orders: &Orders<'p>,
    shapes: &Shapes<'p>,
    sources: &BTreeMap<&str, Source>,
) -> (Edits<'p>, BTreeMap<&'p RecordId, String>) {
    let (mut edits, mut failures) = (Edits::new(), BTreeMap::new());
    let mut attempt = |site: &'p Site,
                       structs: Vec<&'p RecordId>,
                       edit: &dyn Fn(&Source, usize) -> Result<Vec<Edit>>| {
        let source = &sources[&*site.file];
        let start =
            source.token_at(site.line, site.column).context("the source has changed; plan again");
        match start.and_then(|start| edit(source, start)) {
            Ok(found) => edits.entry(&site.file).or_default().extend(found),
            Err(error) => {
                failures.extend(structs.into_iter().map(|id| (id, format!("{site}: {error}"))))
            }
        }
    };
    for (id, order, shape) in
        orders.iter().filter_map(|(id, order)| Some((*id, order, *shapes.get(id)?)))
    {
        for site in &shape.at {
            attempt(site, vec![id], &|source, start| {
                Ok(vec![definition::reorder(source, start, shape, order)?])
            });
        }
    }
    for found in &plan.program.initializers {
        let structs = reordered_in(&found.record, orders, shapes);
        if !structs.is_empty() {
            attempt(&found.at, structs, &|source, start| {
                initializer::designate(source, start, found, orders, shapes)
            });
        }
    }
    (edits, failures)
}

/// The first `{` from a name on, in the same declaration.
fn brace_after(source: &Source, start: usize) -> Option<usize> {
    let found = source
        .outermost(start..source.len())
        .find(|&token| matches!(source.text(token), b"{" | b";" | b"," | b""))?;
    source.is(found, "{").then_some(found)
}

/// Writes a stretch of a file, with the sorted edits that lie wholly in it.
fn render(text: &[u8], range: Range<usize>, edits: &[Edit], out: &mut Vec<u8>) {
    let mut done = range.start;
    let first = edits.partition_point(|edit| edit.start < range.start);
    for (position, edit) in
        edits.iter().enumerate().skip(first).take_while(|(_, edit)| edit.start < range.end)
    {
        if edit.start < done || edit.end > range.end {
            continue;
        }
        out.extend(&text[done..edit.start]);
        for piece in &edit.with {
            match piece {
                Text::New(bytes) => out.extend(bytes),
                &Text::Old(start, end) => render(text, start..end, &edits[position + 1..], out),
            }
        }
        done = edit.end;
    }
    out.extend(&text[done..range.end]);
}
