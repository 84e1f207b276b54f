//! What the linker will do: which unit defines each symbol, and which symbols others can see.

use std::collections::{BTreeMap, BTreeSet};

use super::Solver;
use super::flows::{in_unit, slot_in_unit, types};
use crate::facts::*;

pub struct Linkage<'p> {
    program: &'p Program,
    /// Each symbol, as the units that name it see it.
    symbols: BTreeMap<Name, Vec<(usize, &'p Symbol)>>,
    definers: BTreeMap<Name, Vec<usize>>,
}

impl<'p> Linkage<'p> {
    pub fn of(program: &'p Program) -> Self {
        let mut symbols: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut definers: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (number, unit) in program.units.iter().enumerate() {
            for symbol in &unit.symbols {
                let name = in_unit(&symbol.name, number);
                if symbol.is_defined {
                    definers.entry(name.clone()).or_default().push(number);
                }
                symbols.entry(name).or_default().push((number, symbol));
            }
        }
        Self { program, symbols, definers }
    }

    fn definers(&self, name: &Name) -> &[usize] {
        self.definers.get(name).map_or(&[], Vec::as_slice)
    }

    fn mains(&self) -> &[usize] {
        self.definers(&Name { text: "main".into(), is_public: true })
    }

    /// The unit that defines `main`, if the facts are those of one program.
    pub fn main_unit(&self) -> Option<usize> {
        <[usize; 1]>::try_from(self.mains()).ok().map(|[unit]| unit)
    }

    /// The other units that any link with this one includes, since it uses their symbols.
    pub fn needs(&self, unit: usize) -> BTreeSet<usize> {
        let used = self.program.units[unit]
            .symbols
            .iter()
            .filter(|symbol| symbol.is_used && symbol.exported_by.is_none());
        let definers =
            used.filter_map(|symbol| <[usize; 1]>::try_from(self.definers(&symbol.name)).ok());
        definers.flatten().filter(|&other| other != unit).collect()
    }

    /// Why there may be code that the facts do not cover, which can use any public symbol.
    fn why_open(&self) -> Option<String> {
        if let Some(unit) = self.program.units.iter().find(|unit| unit.is_foreign) {
            return Some(format!("{} is not C", unit.source));
        }
        let is_missing = |(name, views): &(&Name, &Vec<(usize, &Symbol)>)| {
            views.iter().any(|(_, view)| view.is_used) && self.definers(name).is_empty()
        };
        match self.symbols.iter().find(is_missing) {
            Some((name, _)) => {
                Some(format!("the program uses '{}', whose code is unknown", name.text))
            }
            None => self.mains().is_empty().then(|| "no unit defines `main`".into()),
        }
    }

    fn named_in_text(&self) -> BTreeMap<Name, &'p Site> {
        let units = self.program.units.iter().enumerate();
        let words = units.flat_map(|(number, unit)| {
            unit.named_in_text.iter().map(move |(word, site)| (number, word, site))
        });
        let names = words.flat_map(|(unit, word, site)| {
            [true, false]
                .map(|is_public| (in_unit(&Name { text: word.clone(), is_public }, unit), site))
        });
        names.collect()
    }
}

impl Solver<'_, '_> {
    pub(super) fn refuse_by_linkage(&mut self, linkage: &Linkage) {
        self.lend_to_unknown_functions(linkage);
        let (why_open, named) = (linkage.why_open(), linkage.named_in_text());
        for (name, views) in &linkage.symbols {
            let (first, text) = (views[0].1, &views[0].1.name.text);
            let outside = |detail: String| Some((Cause::Outside.because(detail), &first.site));
            let attribute = views.iter().find_map(|(_, view)| view.exported_by.as_ref());
            let exposure = if let Some(site) = named.get(name) {
                Some((
                    Cause::InlineAsm
                        .because(format!("an asm statement or an alias names '{text}'")),
                    *site,
                ))
            } else if let Some(attribute) = attribute {
                outside(format!("'{text}' has the attribute `{attribute}`"))
            } else if linkage.definers(name).is_empty() {
                outside(format!("no unit defines '{text}'"))
            } else if let Some((_, other)) =
                views.iter().find(|(_, view)| view.has_two_types || !view.ty.matches(&first.ty))
            {
                Some((
                    Cause::Mismatch.because(format!(
                        "'{text}' is declared with different types, which acts as a cast"
                    )),
                    &other.site,
                ))
            } else {
                why_open
                    .as_ref()
                    .filter(|_| name.is_public)
                    .and_then(|why| outside(format!("'{text}' is public, and {why}")))
            };
            if let Some((reason, site)) = &exposure {
                views
                    .iter()
                    .for_each(|(_, view)| self.refuse(&view.ty, Reach::Everything, reason, site));
            }
            // A library may call a function that the program itself never does.
            let is_unused = name.is_public
                && first.ty.name.ends_with(')')
                && !views.iter().any(|(_, view)| view.is_used);
            if let Some((reason, site)) = exposure.or_else(|| {
                outside(format!("only a library can call '{text}'")).filter(|_| is_unused)
            }) {
                for slot in views.iter().flat_map(|(unit, view)| {
                    view.slots.iter().map(|slot| slot_in_unit(slot, *unit))
                }) {
                    let flow = self.flows.at(slot);
                    self.flows.note(flow, Use::Escapes(reason.clone()), site.clone());
                }
            }
        }
    }

    fn lend_to_unknown_functions(&mut self, linkage: &Linkage) {
        let unknown = self.flows.slots().filter_map(|slot| match slot {
            Slot::Function(name, Some(_)) if linkage.definers(name).is_empty() => {
                Some((slot.clone(), &linkage.symbols.get(name)?[0].1.site))
            }
            _ => None,
        });
        for (slot, site) in unknown.collect::<Vec<_>>() {
            let flow = self.flows.at(slot);
            self.flows.note(flow, Use::Lent, site.clone());
        }
    }

    /// Two different structs with one tag are each fine alone. If both can cross from one unit to
    /// another, one may arrive as the other, by way of a unit in which the tag is incomplete.
    pub(super) fn refuse_namesakes(&mut self, linkage: &Linkage) {
        let symbols = linkage
            .symbols
            .values()
            .filter(|views| views.len() > 1)
            .flatten()
            .map(|(_, symbol)| &symbol.ty);
        let flows = self.flows.contents.iter().filter(|flow| flow.typed_in.len() > 1);
        let roots = symbols.chain(flows.flat_map(|flow| types(&flow.uses).map(|(ty, _)| ty)));
        let mut pending: Vec<&RecordId> = roots.flat_map(|ty| &ty.records).collect();
        let mut shared: BTreeMap<&str, BTreeSet<&RecordId>> = BTreeMap::new();
        while let Some(id) = pending.pop() {
            if !id.is_incomplete() && shared.entry(id.tag()).or_default().insert(id) {
                pending.extend(
                    self.records.member_types(id).into_iter().flat_map(|(_, ty)| &ty.records),
                );
            }
        }
        let clashes = shared
            .into_iter()
            .filter(|(tag, ids)| !tag.is_empty() && ids.len() > 1)
            .flat_map(|(_, ids)| ids);
        for record in clashes.filter_map(|id| self.records.get(id)).collect::<Vec<_>>() {
            let reason = Cause::Mismatch
                .because("units share another struct with this tag, which acts as a cast");
            self.refuse(&Type::of_record(&record.id), Reach::Everything, &reason, &record.site);
        }
    }
}
