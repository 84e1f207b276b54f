//! One HTML page of graphs. Layout happens here, so the page holds only data and a small script.

mod code;
mod dataflow;
mod layout;
mod marks;
mod model;
mod sources;

use std::collections::{BTreeSet, HashMap, VecDeque};

use anyhow::{Result, bail};
use sidepass_ir::Module;
use sidepass_tile::{Costs, Profile, Program};

use self::layout::Layouts;
use self::model::{Graph, Item, Marks, Place, ShownRemark};
use self::sources::Sources;
use crate::report::Remark;

/// A page that is being filled.
#[derive(Default)]
pub struct Page {
    items: Vec<Item>,
    graphs: Vec<Graph>,
    layouts: Layouts,
    sources: Sources,
    /// Only functions whose names match one of these are drawn. With none, all are.
    patterns: Vec<glob::Pattern>,
}

/// A function of one file, ready to be drawn.
enum Subject {
    Code(code::Unit),
    Tile(Profile),
}

fn subjects(m: &Module, costs: &Costs) -> Result<Vec<(String, Subject)>> {
    if Program::of(m).is_none() {
        return Ok(code::units(m)
            .into_iter()
            .map(|(name, unit)| (name, Subject::Code(unit)))
            .collect());
    }
    let named =
        |profile: Profile| (profile.function.raw_name(m).to_owned(), Subject::Tile(profile));
    Ok(sidepass_tile::profile(m, costs)?.into_iter().map(named).collect())
}

/// Joins the functions of before and after by name, as the subject of each side that has one.
fn pair(sides: Vec<Vec<(String, Subject)>>) -> Vec<(String, Vec<(usize, Subject)>)> {
    let is_one_each = sides.iter().all(|subjects| subjects.len() == 1);
    let mut pairs: Vec<(String, Vec<_>)> = Vec::new();
    let mut unpaired: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (side, subjects) in sides.into_iter().enumerate() {
        for (name, subject) in subjects {
            let same_name =
                unpaired.entry(if is_one_each { String::new() } else { name.clone() }).or_default();
            match (side > 0).then(|| same_name.pop_front()).flatten() {
                Some(index) => pairs[index].1.push((side, subject)),
                None => {
                    same_name.extend((side == 0).then_some(pairs.len()));
                    pairs.push((name, vec![(side, subject)]));
                }
            }
        }
    }
    pairs
}

impl Page {
    pub fn new(patterns: Vec<glob::Pattern>) -> Page {
        Page { patterns, ..Page::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    fn add_graph(&mut self, graph: Graph) -> usize {
        self.graphs.push(graph);
        self.graphs.len() - 1
    }

    fn is_wanted(&self, name: &str) -> bool {
        self.patterns.is_empty() || self.patterns.iter().any(|pattern| pattern.matches(name))
    }

    /// Adds the functions of one module, or of two as before and after.
    pub fn add(&mut self, section: &str, modules: &[Module], costs: &Costs) -> Result<()> {
        let (titles, marks): (&[_], _) = match modules {
            [old, new] if Program::of(old).is_some() != Program::of(new).is_some() => {
                bail!("only one of before and after is a PyPTO graph")
            }
            [old, new] => (&["before", "after"], marks::between(old, new)?),
            _ => (&[""], Default::default()),
        };
        let mut drawers: Vec<_> =
            modules.iter().zip(&marks).map(|(m, marks)| code::Drawer::new(m, marks)).collect();
        for (name, sides) in
            pair(modules.iter().map(|m| subjects(m, costs)).collect::<Result<_>>()?)
        {
            if !self.is_wanted(&name) {
                continue;
            }
            let first_graph = self.graphs.len();
            let mut item = Item { section: section.into(), name, ..Item::default() };
            for (side, subject) in sides {
                let graph = match &subject {
                    Subject::Code(unit) => drawers[side].draw(self, unit),
                    Subject::Tile(profile) => {
                        item.notes.extend(tile_notes(titles[side], profile, &marks[side]));
                        dataflow::draw(self, &modules[side], profile, &marks[side])
                    }
                };
                item.sides.push((titles[side], graph));
            }
            let lines = self.graphs[first_graph..]
                .iter()
                .flat_map(|graph| &graph.nodes)
                .flat_map(|node| &node.1.lines);
            item.changes = lines.clone().filter(|line| line.mark.is_some()).count();
            item.places = lines.filter_map(|line| line.place).collect();
            self.items.push(item);
        }
        Ok(())
    }

    /// Gives each remark to the functions that it is about. The rest get an entry of their own.
    fn attach(&mut self, remarks: &[Remark]) {
        let mut by_name: HashMap<String, Vec<(usize, BTreeSet<usize>)>> = HashMap::new();
        for (index, item) in self.items.iter().enumerate() {
            let files = item.places.iter().map(|place| place.0).collect();
            by_name.entry(item.name.clone()).or_default().push((index, files));
        }
        let mut others = Item {
            section: "Remarks".into(),
            name: "(in no function here)".into(),
            ..Item::default()
        };
        for remark in remarks {
            let place = remark
                .file
                .as_ref()
                .zip(remark.line)
                .and_then(|(file, line)| self.sources.place(file, line));
            let shown = || ShownRemark {
                place,
                kind: remark.kind.name(),
                text: format!("{}: {}", remark.pass, remark.message),
            };
            let function = remark.function.as_deref().unwrap_or_default();
            // A PyPTO function has its magic at the end of its name.
            let without_magic = || {
                by_name
                    .get(function.rsplit_once('_')?.0)
                    .filter(|_| remark.pass.starts_with("tile-"))
            };
            let named = by_name.get(function).or_else(without_magic).map_or(&[][..], Vec::as_slice);
            // Static functions of different files may share a name.
            let in_file = |entry: &&(usize, BTreeSet<usize>)| {
                place.is_some_and(|place| entry.1.contains(&place.0))
            };
            let is_in_any = named.iter().any(|entry| in_file(&entry));
            for (index, _) in named.iter().filter(|entry| !is_in_any || in_file(entry)) {
                self.items[*index].remarks.push(shown());
            }
            others.remarks.extend((named.is_empty() && self.is_wanted(function)).then(shown));
        }
        self.items.extend((!others.remarks.is_empty()).then_some(others));
    }

    /// The whole page.
    pub fn into_html(mut self, remarks: &[Remark], with_source_text: bool) -> Result<String> {
        self.attach(remarks);
        for item in &mut self.items {
            let remarked = item.remarks.iter().filter_map(|remark| remark.place);
            let places: BTreeSet<Place> = item.places.iter().copied().chain(remarked).collect();
            item.places = self.sources.show(places);
        }
        let files = self.sources.finish(with_source_text);
        let data = serde_json::to_string(&(self.items, self.graphs, files))?;
        // With no `<` in it, no text can end the script element that holds it.
        let data = data.replace('<', "\\u003c");
        let (style, script) = (include_str!("page.css"), include_str!("page.js"));
        Ok(format!(include_str!("page.html"), style = style, data = data, script = script))
    }
}

fn tile_notes(side: &str, profile: &Profile, marks: &Marks) -> Vec<String> {
    let side = if side.is_empty() { String::new() } else { format!("{side}: ") };
    let (ops, steps) = (profile.latencies.len(), profile.critical_path.len());
    let summary = format!("{side}{ops} ops, critical path {} over {steps} ops", profile.length);
    let own_changes = marks.get(&profile.function.op()).filter(|_| side != "before: ");
    [summary].into_iter().chain(own_changes.into_iter().flat_map(|mark| mark.1.clone())).collect()
}
