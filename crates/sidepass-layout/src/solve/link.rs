//! What the linker will do: which definitions are one struct, and which names are one symbol.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::library;
use crate::code::{Code, Field, Guard, Op, Tags};
use crate::facts::{Program, Record, RecordId, Symbol};
use crate::order::{Fields, Piece};

/// The structs and unions of all units. Each comes after those that it contains.
#[derive(Default)]
pub struct Records<'p> {
    /// Each, as every unit that defines it sees it.
    pub views: Vec<Vec<&'p Record>>,
    /// For each unit, the number of each of its records.
    pub numbers: Vec<Vec<u32>>,
    /// For each member, the record that it is made of.
    pub inner: Vec<Vec<Option<u32>>>,
    /// For each member, the byte at which it starts as declared.
    pub offsets: Vec<Vec<u64>>,
    /// The tags with which each member of a union is written, at each write.
    writes: FxHashMap<Field, Vec<Vec<Guard>>>,
    retags: FxHashMap<Field, Tags>,
}

impl<'p> Records<'p> {
    pub fn of(program: &'p Program) -> Self {
        let (mut all, mut known) = (Records::default(), FxHashMap::<&RecordId, u32>::default());
        for unit in &program.units {
            let mut numbers = Vec::new();
            for record in &unit.records {
                let number = *known.entry(&record.id).or_insert(all.views.len() as u32);
                if number as usize == all.views.len() {
                    let inner = record
                        .members
                        .iter()
                        .map(|member| known.get(member.record.as_ref()?).copied());
                    all.inner.push(inner.collect());
                    let fields = Fields {
                        pieces: record.members.iter().map(Piece::from).collect(),
                        ..Fields::default()
                    };
                    all.offsets.push(if record.is_union {
                        vec![0; record.members.len()]
                    } else {
                        fields.offsets(&fields.declared())
                    });
                    all.views.push(Vec::new());
                }
                all.views[number as usize].push(record);
                numbers.push(number);
            }
            let linked = |(record, field): Field| (numbers[record as usize], field);
            for (member, guards) in &unit.variants {
                let guards: Vec<Guard> =
                    guards.iter().map(|(tag, tags)| (linked(*tag), tags.clone())).collect();
                let writes = all.writes.entry(linked(*member)).or_default();
                writes.extend(Some(guards).filter(|guards| !writes.contains(guards)));
            }
            for (tag, tags) in &unit.retags {
                all.retags
                    .entry(linked(*tag))
                    .and_modify(|known| *known = known.or(tags))
                    .or_insert(tags.clone());
            }
            all.numbers.push(numbers);
        }
        all
    }

    pub fn get(&self, record: u32) -> &'p Record {
        self.views[record as usize][0]
    }

    pub fn name(&self, record: u32) -> &'p str {
        self.views[record as usize].iter().map(|view| &*view.name).max().unwrap_or_default()
    }

    pub fn title(&self, record: u32) -> String {
        let kind = if self.get(record).is_union { "union" } else { "struct" };
        match self.name(record) {
            "" => format!("an unnamed {kind}"),
            name => format!("{kind} {name}"),
        }
    }

    pub fn has_union(&self, record: u32) -> bool {
        self.inner[record as usize].iter().flatten().any(|&inner| self.get(inner).is_union)
    }

    fn ends_in(&self, record: u32, is_such: fn(&crate::facts::Member) -> bool) -> bool {
        let (described, inner) = (self.get(record), &self.inner[record as usize]);
        let at_the_end = described.members.iter().zip(inner).rev();
        at_the_end.take(if described.is_union { usize::MAX } else { 1 }).any(|(last, inner)| {
            is_such(last) || inner.is_some_and(|inner| self.ends_in(inner, is_such))
        })
    }

    /// Whether a struct ends in an array, which may be longer than it is declared.
    pub fn ends_in_array(&self, record: u32) -> bool {
        self.ends_in(record, |last| last.runs_on || !last.bounds.is_empty())
    }

    /// Whether it ends in an array that is meant to be longer.
    pub fn is_open(&self, record: u32) -> bool {
        self.ends_in(record, |last| last.is_flexible())
    }

    /// Whether what is written to a member of a union may be there to read, under these guards.
    pub fn may_be_read(
        &self,
        member: Field,
        guards: impl Iterator<Item = (Field, &'p Tags)> + Clone,
    ) -> bool {
        let is_ruled_out = |written: &[Guard]| {
            guards.clone().any(|(tag, read)| {
                written.iter().any(|(other, tags)| *other == tag && !tags.meets(read))
                    && self.retags.get(&tag).is_none_or(|tags| !tags.meets(read))
            })
        };
        self.writes.get(&member).into_iter().flatten().any(|written| !is_ruled_out(written))
    }
}

/// A unit, and a position among its symbols.
pub type Definition = (usize, usize);

pub struct Linked<'p> {
    pub name: &'p str,
    /// What each unit that names it says of it.
    pub views: Vec<&'p Symbol>,
    pub definitions: Vec<Definition>,
    /// The `__wrap_NAME` that the linker may call in its place.
    pub wrapper: Option<u32>,
}

impl Linked<'_> {
    /// Whether it is the compiler's or a system library's.
    pub fn is_library(&self) -> bool {
        let is_built_in =
            ["__builtin_", "__atomic_", "__sync_"].iter().any(|start| self.name.starts_with(start));
        let is_declared =
            self.views.iter().any(|view| view.traits.is_system && view.traits.is_public);
        self.definitions.is_empty()
            && (is_built_in || is_declared || library::knows(self.name))
            && !matches!(self.name, "dlopen" | "dlmopen" | "dlsym" | "dlvsym")
    }
}

pub struct Linkage<'p> {
    program: &'p Program,
    pub symbols: Vec<Linked<'p>>,
    /// For each unit, the number of each of its symbols.
    pub numbers: Vec<Vec<u32>>,
    pub public: FxHashMap<&'p str, u32>,
}

impl<'p> Linkage<'p> {
    pub fn of(program: &'p Program) -> Self {
        let (mut symbols, mut public) = (Vec::<Linked>::new(), FxHashMap::default());
        let mut numbers = vec![Vec::new(); program.units.len()];
        for (unit, facts) in program.units.iter().enumerate() {
            for (position, symbol) in facts.symbols.iter().enumerate() {
                let next = symbols.len() as u32;
                let number = if symbol.traits.is_public {
                    *public.entry(&*symbol.name).or_insert(next)
                } else {
                    next
                };
                if number == next {
                    symbols.push(Linked {
                        name: &symbol.name,
                        views: Vec::new(),
                        definitions: Vec::new(),
                        wrapper: None,
                    });
                }
                let linked = &mut symbols[number as usize];
                linked.views.push(symbol);
                linked.definitions.extend(symbol.traits.is_defined.then_some((unit, position)));
                numbers[unit].push(number);
            }
        }
        for (name, &wrapper) in &public {
            if let Some(&wrapped) = name.strip_prefix("__wrap_").and_then(|name| public.get(name)) {
                symbols[wrapped as usize].wrapper = Some(wrapper);
            }
        }
        Linkage { program, symbols, numbers, public }
    }

    pub fn symbol(&self, (unit, position): Definition) -> &'p Symbol {
        &self.program.units[unit].symbols[position]
    }

    /// All code, be it of a function or of a variable's initialiser.
    pub fn functions(&self) -> impl Iterator<Item = (Definition, &'p Code)> {
        let definitions = self.symbols.iter().flat_map(|linked| &linked.definitions);
        definitions
            .filter_map(|&definition| Some((definition, self.symbol(definition).code.as_ref()?)))
    }

    /// The symbols that some code names.
    pub fn named_by(&self, definition: Definition) -> impl Iterator<Item = u32> {
        let ops = self.symbol(definition).code.iter().flat_map(|code| &code.ops);
        ops.filter_map(move |op| {
            if let Op::Symbol(_, symbol) = op {
                Some(self.numbers[definition.0][*symbol as usize])
            } else {
                None
            }
        })
    }

    /// The units that define `main`.
    pub fn mains(&self) -> Vec<usize> {
        let main = self.public.get("main").map(|&main| &self.symbols[main as usize]);
        main.iter().flat_map(|main| &main.definitions).map(|(unit, _)| *unit).collect()
    }

    /// The other units that any link with this one includes, since it uses their symbols.
    pub fn needs(&self, unit: usize) -> BTreeSet<usize> {
        let used = self.numbers[unit].iter().map(|&number| &self.symbols[number as usize]);
        let plain =
            used.filter(|linked| linked.views.iter().all(|view| view.traits.exported_by.is_none()));
        let definers =
            plain.filter_map(|linked| <[Definition; 1]>::try_from(&linked.definitions[..]).ok());
        definers.map(|[(other, _)]| other).filter(|&other| other != unit).collect()
    }

    /// Why there may be code that the facts do not cover, which can use any public symbol.
    pub fn why_open(&self) -> Option<String> {
        if let Some((unit, why)) =
            self.program.units.iter().find_map(|unit| Some((unit, unit.unknown.as_ref()?)))
        {
            return Some(format!("{} {why}", unit.source));
        }
        match self
            .symbols
            .iter()
            .find(|linked| linked.definitions.is_empty() && !linked.is_library())
        {
            Some(linked) => {
                Some(format!("the program uses '{}', whose code is unknown", linked.name))
            }
            None => self.mains().is_empty().then(|| "no unit defines `main`".into()),
        }
    }

    /// The public symbols that only the program's own units are taken to use.
    pub fn closed(&self) -> Vec<String> {
        let named: FxHashSet<&str> = self
            .program
            .units
            .iter()
            .flat_map(|unit| &unit.named_in_text)
            .map(|(word, ..)| &**word)
            .collect();
        let is_closed = |linked: &&Linked| {
            let is_hidden = |view: &&Symbol| {
                view.traits.is_public && !view.traits.is_system && view.traits.exported_by.is_none()
            };
            !linked.definitions.is_empty()
                && linked.views.iter().all(is_hidden)
                && !named.contains(linked.name)
        };
        let closed = self
            .symbols
            .iter()
            .take(if self.why_open().is_some() { 0 } else { usize::MAX })
            .filter(is_closed);
        closed.map(|linked| linked.name.to_owned()).collect()
    }

    /// The functions that stay within `limit` ops with the copies that they call, and the ops of
    /// all the others. Calls through pointers are not counted.
    pub fn copied_under(&self, limit: usize) -> (FxHashSet<u32>, usize) {
        let (mut copied, mut total) = (FxHashSet::default(), 0usize);
        let (mut weights, mut is_called) =
            (vec![None::<usize>; self.symbols.len()], vec![false; self.symbols.len()]);
        let mut pending: Vec<(u32, bool)> =
            (0..self.symbols.len() as u32).map(|symbol| (symbol, false)).collect();
        while let Some((symbol, has_callees)) = pending.pop() {
            let definitions = &self.symbols[symbol as usize].definitions;
            let callees = definitions.iter().flat_map(|&definition| self.named_by(definition));
            if has_callees {
                let codes = definitions
                    .iter()
                    .filter_map(|&definition| self.symbol(definition).code.as_ref());
                let inner = callees.filter(|callee| copied.contains(callee)).map(|callee| {
                    is_called[callee as usize] = true;
                    weights[callee as usize].unwrap_or(0)
                });
                let weight =
                    inner.chain(codes.map(|code| code.ops.len())).fold(0, usize::saturating_add);
                weights[symbol as usize] = Some(weight);
                if weight <= limit
                    && self.symbols[symbol as usize].views[0].traits.variable.is_none()
                {
                    copied.insert(symbol);
                }
            } else if weights[symbol as usize].is_none() {
                weights[symbol as usize] = Some(0);
                pending.push((symbol, true));
                pending.extend(
                    callees
                        .filter(|&callee| weights[callee as usize].is_none())
                        .map(|callee| (callee, false)),
                );
            }
        }
        for (weight, _) in weights.iter().zip(is_called).filter(|(_, is_called)| !is_called) {
            total = total.saturating_add(weight.unwrap_or(0));
        }
        (copied, total)
    }
}
