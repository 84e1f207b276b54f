//! Gives each remark to the function, and the run of a pass, that it is about.

use std::collections::{BTreeMap, HashMap};

use super::model::{Group, Item, ShownRemark};
use super::sources::Origin;
use super::spelling::readable;
use super::{Entry, Filed, Page, Provenance};
use crate::report::{Kind, Remark};

/// What the names of a pass's two dumps start with: `UNIT.HASH.POSITION-PASS`.
#[derive(Clone)]
pub struct DumpName {
    stem: String,
    pub unit: String,
    pub position: u32,
    pub pass: String,
}

impl DumpName {
    pub fn parse(stem: &str) -> Option<Self> {
        let (rest, run) = stem.rsplit_once('.')?;
        let (unit, _hash) = rest.rsplit_once('.')?;
        let (position, pass) = run.split_once('-')?;
        let position = position.parse().ok()?;
        Some(Self { stem: stem.into(), unit: unit.into(), position, pass: pass.into() })
    }
}

impl Page {
    pub(super) fn attach(&mut self, remarks: &[Remark]) {
        let mut by_group: BTreeMap<usize, Vec<(usize, &Remark)>> = BTreeMap::new();
        let mut homeless: BTreeMap<&str, Vec<&Remark>> = BTreeMap::new();
        let index = Index::new(&self.items);
        for remark in remarks {
            let homes = self.homes(&index, remark);
            if homes.is_empty() {
                homeless.entry(symbol(remark)).or_default().push(remark);
            }
            for home in homes {
                by_group.entry(self.items[home].item.group).or_default().push((home, remark));
            }
        }
        for (group, remarks) in by_group {
            self.sources.enter(&self.groups[group].1.origin);
            remarks.into_iter().for_each(|(item, remark)| self.give(item, remark));
        }

        self.sources.enter(&Origin::default());
        let group = self.groups.len();
        let heading = Group { title: "Remarks with no dump".into(), ..Group::default() };
        self.groups.push((heading, Provenance::default()));
        for (symbol, remarks) in homeless {
            let name = if symbol.is_empty() { "(in no function)".into() } else { readable(symbol) };
            let aliases = remarks[0].function.iter().cloned().collect();
            let entry =
                Entry { name: name.clone(), symbol: symbol.into(), aliases, ..Entry::default() };
            if self.is_wanted(&entry) {
                let item = Item { group, name, ..Item::default() };
                self.items.push(Filed { item, entry, places: Default::default() });
                remarks.into_iter().for_each(|remark| self.give(self.items.len() - 1, remark));
            }
        }
    }

    fn homes(&self, index: &Index, remark: &Remark) -> Vec<usize> {
        let is_of_its_pass = |&item: &usize| {
            let Some(dump) = &self.groups[self.items[item].item.group].1.dump else { return true };
            remark.dump.as_ref().map_or(remark.pass == dump.pass, |stem| *stem == dump.stem)
        };
        let of_its_pass = |items: Option<&Vec<usize>>| -> Vec<_> {
            items.into_iter().flatten().copied().filter(is_of_its_pass).collect()
        };
        let mut homes = of_its_pass(index.by_symbol.get(symbol(remark)));
        if homes.is_empty() && remark.symbol.is_none() {
            homes = of_its_pass(index.by_alias.get(symbol(remark)));
        }
        // Static functions of two files may share a name, and a pass may run twice.
        prefer(&mut homes, |item| {
            let mut places = self.items[item].places.iter();
            places.any(|place| Some(self.sources.name(place.0)) == remark.file.as_deref())
        });
        if remark.kind == Kind::Applied {
            prefer(&mut homes, |item| !self.items[item].item.changes.is_empty());
        }
        homes
    }

    fn give(&mut self, item: usize, remark: &Remark) {
        let place = remark.file.as_ref().zip(remark.line);
        let place = place.and_then(|(file, line)| self.sources.place(file, line));
        let text = format!("{}: {}", remark.pass, remark.message);
        self.items[item].places.extend(place);
        self.items[item].item.remarks.push(ShownRemark { place, kind: remark.kind.name(), text });
    }
}

#[derive(Default)]
struct Index {
    by_symbol: HashMap<String, Vec<usize>>,
    by_alias: HashMap<String, Vec<usize>>,
}

impl Index {
    fn new(items: &[Filed]) -> Self {
        let mut index = Self::default();
        for (item, Filed { entry, .. }) in
            items.iter().enumerate().filter(|it| it.1.entry.op.is_some())
        {
            index.by_symbol.entry(entry.symbol.clone()).or_default().push(item);
            for alias in &entry.aliases {
                let items = index.by_alias.entry(alias.clone()).or_default();
                items.extend((items.last() != Some(&item)).then_some(item));
            }
        }
        index
    }
}

fn symbol(remark: &Remark) -> &str {
    remark.symbol.as_ref().or(remark.function.as_ref()).map_or("", String::as_str)
}

/// Keeps those that pass a test, unless none does.
fn prefer(items: &mut Vec<usize>, test: impl Fn(usize) -> bool) {
    if items.len() > 1 && items.iter().any(|&item| test(item)) {
        items.retain(|&item| test(item));
    }
}
