//! One HTML page of functions, each as text and as a graph, alone or before and after.
//!
//! A format's [`Drawing`] gives the lines and the graphs of a function. `compare` puts a diff on
//! those lines, `remarks` and `sources` add what stands beside them, and `layout` places the nodes.
//! The scripts in `page/` only show that data.

pub mod code;
mod compare;
pub mod dataflow;
mod layout;
mod model;
mod redact;
mod remarks;
mod sources;
mod spelling;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::path::PathBuf;

use anyhow::Result;
use indexmap::IndexSet;
use serde::Serialize;
use sidepass_ir::Op;

use self::compare::Marks;
use self::layout::Layouts;
pub use self::model::Group;
use self::model::{Item, Listing, Place};
pub use self::remarks::DumpName;
use self::sources::Sources;
pub use self::sources::{Origin, Trust, nearby_name};
use crate::change::{Extent, Section};
use crate::report::Remark;

/// How many changed globals and declarations the list names under one entry.
const MAX_SUMMARIES: usize = 3;

const SCRIPT: &str = concat!(
    include_str!("page/dom.js"),
    include_str!("page/function.js"),
    include_str!("page/lines.js"),
    include_str!("page/text.js"),
    include_str!("page/graph.js"),
    include_str!("page/panels.js"),
    include_str!("page/find.js"),
    include_str!("page/list.js"),
    include_str!("page/keys.js"),
    include_str!("page/main.js"),
);

/// The functions of one program, ready to be drawn. Each is known by its position.
pub trait Drawing {
    fn entries(&self) -> Vec<Entry>;

    fn draw(&mut self, function: usize, sources: &mut Sources) -> Listing;
}

/// What a function is called.
#[derive(Clone, Default)]
pub struct Entry {
    /// For people. Before and after are joined by it.
    name: String,
    /// For the linker, and for remarks.
    symbol: String,
    /// The modules around it, as in `outer::inner::`.
    scope: String,
    /// Other names by which a remark or `--function` may know it.
    aliases: Vec<String>,
    op: Option<Op>,
}

impl Entry {
    /// Whether this is the function that a section of a log is about.
    fn is_subject_of(&self, section: &Section) -> bool {
        // The dump of a loop holds nothing else, and does not name its function.
        if section.extent != Extent::Function {
            return self.op.is_some();
        }
        let path = section.function.replace("::@", "::");
        let name = path.trim_start_matches('@').strip_prefix(&self.scope);
        self.op.is_some() && name.is_some_and(|name| name == self.symbol || name == self.name)
    }
}

/// Where the programs of a group come from.
#[derive(Default)]
pub struct Provenance {
    pub origin: Origin,
    /// Only for the two files that `--dump-ir` writes.
    pub dump: Option<DumpName>,
}

pub enum Programs<'a> {
    One(Box<dyn Drawing + 'a>),
    /// Before and after, of which one may not exist.
    Two([Option<Box<dyn Drawing + 'a>>; 2], &'a [Section]),
    /// The same for dumps of a log, of which only the functions of the sections are shown.
    Step([Option<Box<dyn Drawing + 'a>>; 2], &'a [Section]),
}

/// An item, and what only the making of the page needs to know of it.
struct Filed {
    item: Item,
    entry: Entry,
    places: BTreeSet<Place>,
}

/// A page that is being filled.
#[derive(Default)]
pub struct Page {
    groups: Vec<(Group, Provenance)>,
    items: Vec<Filed>,
    /// As JSON. What one pass leaves is what the next one finds, and is stored once.
    listings: IndexSet<String>,
    layouts: Layouts,
    sources: Sources,
    /// Only functions whose names match one of these are drawn. With none, all are.
    patterns: Vec<glob::Pattern>,
    hides_source: bool,
    /// What the reader should know of all of the page.
    pub notes: Vec<String>,
}

/// Joins the functions of before and after, as the position in each side that has one.
fn pair([old, new]: &[Vec<Entry>; 2], marks: &Marks<'_>) -> Vec<[Option<usize>; 2]> {
    if let ([_], [_]) = (&old[..], &new[..]) {
        return vec![[Some(0); 2]];
    }
    let by_op: HashMap<_, _> = (0..new.len()).filter_map(|i| Some((new[i].op?, i))).collect();
    let renamed = |entry: &Entry| by_op.get(&marks.successor(entry.op?)?).copied();
    let mut pairs: Vec<_> = old.iter().enumerate().map(|(i, it)| [Some(i), renamed(it)]).collect();
    let taken: BTreeSet<_> = pairs.iter().filter_map(|pair| pair[1]).collect();

    let mut waiting: HashMap<&str, VecDeque<usize>> = HashMap::new();
    for index in (0..old.len()).filter(|&index| pairs[index][1].is_none()) {
        waiting.entry(&old[index].name).or_default().push_back(index);
    }
    for index in (0..new.len()).filter(|index| !taken.contains(index)) {
        match waiting.get_mut(new[index].name.as_str()).and_then(VecDeque::pop_front) {
            Some(partner) => pairs[partner][1] = Some(index),
            None => pairs.push([None, Some(index)]),
        }
    }
    pairs
}

impl Page {
    pub fn new(patterns: Vec<glob::Pattern>, hides_source: bool) -> Page {
        Page { patterns, hides_source, ..Page::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The paths of the source files that the programs name.
    pub fn source_paths(&self) -> impl Iterator<Item = PathBuf> {
        self.sources.paths()
    }

    fn is_wanted(&self, entry: &Entry) -> bool {
        let names = || [&entry.name, &entry.symbol].into_iter().chain(&entry.aliases);
        let matches = |pattern: &glob::Pattern| names().any(|name| pattern.matches(name));
        self.patterns.is_empty() || self.patterns.iter().any(matches)
    }

    /// Whether a section of a log may be shown, judged before its dumps are read.
    pub fn wants(&self, section: &Section) -> bool {
        self.is_wanted(&code::entry_of_path(&section.function))
    }

    /// Adds a heading, and under it the functions of one program or two.
    pub fn add(&mut self, group: Group, from: Provenance, programs: Programs<'_>) -> Result<()> {
        self.sources.enter(&from.origin);
        if !matches!(programs, Programs::Step(..))
            || self.groups.last().is_none_or(|last| last.0.title != group.title)
        {
            self.groups.push((group, from));
        }
        match programs {
            Programs::One(mut drawing) => {
                for (index, entry) in drawing.entries().into_iter().enumerate() {
                    if self.is_wanted(&entry) {
                        let listing = drawing.draw(index, &mut self.sources);
                        self.file(Item::default(), entry, vec![("", listing)])?;
                    }
                }
                Ok(())
            }
            Programs::Two(drawings, sections) => self.add_both(drawings, sections, false),
            Programs::Step(drawings, sections) => self.add_both(drawings, sections, true),
        }
    }

    fn add_both(
        &mut self,
        mut drawings: [Option<Box<dyn Drawing + '_>>; 2],
        sections: &[Section],
        is_step: bool,
    ) -> Result<()> {
        const TITLES: [&str; 2] = ["before", "after"];
        let entries = drawings.each_ref().map(|it| it.as_ref().map_or(vec![], |it| it.entries()));
        let mut marks = Marks::new(sections);
        let mut unshown: Vec<_> = sections.iter().collect();
        for functions in pair(&entries, &marks) {
            let mut named = [1, 0].into_iter().filter_map(|i| Some(&entries[i][functions[i]?]));
            let mut item = Item::default();
            let entry = if is_step {
                let is_about =
                    |section: &&Section| named.clone().any(|it| it.is_subject_of(section));
                let Some(index) = unshown.iter().position(is_about) else { continue };
                let section = unshown.remove(index);
                item.summary = section.summary();
                Entry { op: named.find_map(|it| it.op), ..code::entry_of_path(&section.function) }
            } else {
                let Some(entry) = named.find(|entry| self.is_wanted(entry)) else { continue };
                entry.clone()
            };
            let listings = [0, 1].map(|side| {
                Some(drawings[side].as_mut()?.draw(functions[side]?, &mut self.sources))
            });
            match &listings {
                [Some(old), Some(new)] => (item.aligned, item.changes) = marks.compare([old, new]),
                [Some(old), None] => item.changes = marks.alone(0, old),
                [None, Some(new)] => item.changes = marks.alone(1, new),
                [None, None] => continue,
            }
            let sides = TITLES.into_iter().zip(listings).filter_map(|(name, it)| Some((name, it?)));
            self.file(item, entry, sides.collect())?;
        }

        let (listings, aligned, changes) = marks.rest();
        if (is_step || self.patterns.is_empty()) && !changes.is_empty() {
            let entry = Entry { name: "(other changes)".into(), ..Entry::default() };
            let summaries = unshown.iter().filter(|_| is_step).take(MAX_SUMMARIES);
            let summaries = summaries.map(|it| format!("{}: {}", it.function, it.summary()));
            let summary = summaries.collect::<Vec<_>>().join("; ");
            let item = Item { summary, aligned, changes, ..Item::default() };
            self.file(item, entry, TITLES.into_iter().zip(listings).collect())?;
        }
        Ok(())
    }

    fn file(
        &mut self,
        mut item: Item,
        entry: Entry,
        sides: Vec<(&'static str, Listing)>,
    ) -> Result<()> {
        let mut places = BTreeSet::new();
        for (title, mut listing) in sides {
            if self.hides_source {
                redact::listing(&mut listing);
            }
            for graph in &mut listing.graphs {
                graph.layout = self.layouts.of(graph, &listing.lines);
            }
            places.extend(listing.lines.iter().filter_map(|line| line.place));
            item.sides.push((title, self.listings.insert_full(json(&listing)?).0));
        }
        item.group = self.groups.len() - 1;
        item.name.clone_from(&entry.name);
        item.symbol = Some(entry.symbol.clone()).filter(|it| !entry.name.contains(it.as_str()));
        self.items.push(Filed { item, entry, places });
        Ok(())
    }

    /// The whole page.
    pub fn html(&mut self, remarks: &[Remark]) -> Result<String> {
        self.attach(remarks);
        for Filed { item, places, .. } in &mut self.items {
            item.source = self.sources.show(places);
            item.remarks.sort();
            if self.hides_source {
                redact::item(item);
            }
        }
        for (group, _) in self.groups.iter_mut().filter(|_| self.hides_source) {
            [&mut group.title].into_iter().chain(&mut group.notes).for_each(redact::text);
        }
        self.notes.iter_mut().filter(|_| self.hides_source).for_each(redact::text);
        let groups: Vec<_> = self.groups.iter().map(|group| &group.0).collect();
        let items: Vec<_> = self.items.iter().map(|filed| &filed.item).collect();
        let files = self.sources.finish(!self.hides_source);

        // Each is parsed when it is first shown, so a page of thousands opens at once.
        let block = |id: String, data: &str| {
            format!("<script id=\"{id}\" type=\"application/json\">{data}</script>\n")
        };
        let mut data = block("index".into(), &json(&(groups, items, files, &self.notes))?);
        for (index, listing) in self.listings.iter().enumerate() {
            data += &block(format!("listing-{index}"), listing);
        }
        for (index, layout) in self.layouts.iter().enumerate() {
            data += &block(format!("layout-{index}"), &json(layout)?);
        }
        let style = include_str!("page/page.css");
        Ok(format!(include_str!("page/page.html"), style = style, data = data, script = SCRIPT))
    }
}

/// With no `<` in it, no text can end the script element that holds it.
fn json(data: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(data)?.replace('<', "\\u003c"))
}
