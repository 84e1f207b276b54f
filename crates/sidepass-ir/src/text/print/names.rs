//! Gives every value and block a name that no other in its scope has.
//!
//! A value keeps the name that it asks for if that is free. Otherwise it gets a number.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::{Print, Printer};
use crate::text::suffix_len;
use crate::{Block, Id, Module, Op, Region, Value, ValueDef};

#[derive(Clone, Copy, Default)]
enum Spelling {
    /// The value is defined outside of what is printed.
    #[default]
    Missing,
    /// `%name`.
    Own,
    /// `%name_7`.
    Suffixed(u32),
    /// `%7`.
    Numbered(u32),
    /// `%arg7`.
    Argument(u32),
}

#[derive(Clone, Copy, Default)]
struct Label {
    spelling: Spelling,
    /// The `1` of `%name#1`, if several results share the name.
    member: Option<u16>,
}

#[derive(Default)]
pub(super) struct Names {
    /// The labels of the values from `first_value` on, so that one function of many costs little.
    labels: Vec<Label>,
    first_value: usize,
    named_blocks: FxHashSet<Block>,
}

/// The next free numbers.
#[derive(Clone, Copy, Default)]
struct Counters {
    values: u32,
    arguments: u32,
}

/// Consecutive values that share a name.
#[derive(Clone, Copy)]
struct Group {
    first: Value,
    count: usize,
    is_entry_argument: bool,
}

struct Namer<'m> {
    module: &'m Module,
    names: Names,
    is_taken: FxHashSet<Cow<'m, str>>,
    /// The names that are taken, the innermost last.
    taken: Vec<Cow<'m, str>>,
}

fn is_valid(name: &str) -> bool {
    !name.is_empty() && suffix_len(name.as_bytes()) == name.len()
}

/// The runs of an op's results that have one name: the first of each, and its length.
pub(super) fn result_groups(module: &Module, op: Op) -> impl Iterator<Item = (Value, usize)> {
    let mut results = module.results(op).peekable();
    std::iter::from_fn(move || {
        let first = results.next()?;
        let shares_name = |next: &Value| module.value_name(*next) == module.value_name(first);
        let others = std::iter::from_fn(|| results.next_if(shares_name));
        Some((first, 1 + others.take(u16::MAX.into()).count()))
    })
}

impl Names {
    fn label(&self, value: Value) -> Label {
        self.labels.get(value.index().wrapping_sub(self.first_value)).copied().unwrap_or_default()
    }

    /// Room for the values that are defined in `top`.
    fn with_room(module: &Module, top: Op) -> Self {
        let (mut first_value, mut end) = (0, module.value_count());
        if top != module.root() {
            let values = module.walk(top).flat_map(|op| {
                let blocks = module.regions(op).iter().flat_map(|&region| module.blocks(region));
                blocks
                    .flat_map(|&block| module.block_args(block))
                    .copied()
                    .chain(module.results(op))
            });
            (first_value, end) = values.fold((end, 0), |(first, end), value| {
                (first.min(value.index()), end.max(value.index() + 1))
            });
        }
        let labels = vec![Label::default(); end.saturating_sub(first_value)];
        Self { labels, first_value, named_blocks: FxHashSet::default() }
    }

    pub fn new(module: &Module, top: Op) -> Self {
        let mut namer = Namer {
            module,
            names: Names::with_room(module, top),
            is_taken: FxHashSet::default(),
            taken: Vec::new(),
        };
        let mut counters = Counters::default();
        namer.name_groups(namer.groups_of(top), &mut counters);
        namer.name_regions(top, counters);
        namer.names
    }
}

impl<'m> Namer<'m> {
    fn groups_of(&self, op: Op) -> impl Iterator<Item = Group> + use<'m> {
        let groups = result_groups(self.module, op);
        groups.map(|(first, count)| Group { first, count, is_entry_argument: false })
    }

    fn name_regions(&mut self, op: Op, mut counters: Counters) {
        let (module, mark) = (self.module, self.taken.len());
        // The arguments in the text of a verbatim op are seen by all its regions.
        let is_verbatim = !module.regions(op).is_empty() && module.verbatim(op).is_some();
        for &region in module.regions(op) {
            let entry = module.blocks(region).first();
            let arguments = entry.map_or(&[][..], |&entry| module.block_args(entry));
            let inner_mark = self.taken.len();
            let mut inner = counters;
            let groups =
                arguments.iter().map(|&first| Group { first, count: 1, is_entry_argument: true });
            self.name_groups(groups, &mut inner);
            if is_verbatim {
                counters = inner;
            }
            let keep = if is_verbatim { self.taken.len() } else { inner_mark };
            self.name_region(region, inner);
            self.release(keep);
        }
        self.release(mark);
    }

    fn release(&mut self, mark: usize) {
        if mark == 0 && 4 * self.taken.len() > self.is_taken.capacity() {
            self.taken.clear();
            self.is_taken.clear();
        }
        for name in self.taken.drain(mark..) {
            self.is_taken.remove(&name);
        }
    }

    fn name_region(&mut self, region: Region, mut counters: Counters) {
        let module = self.module;
        let (mut groups, mut owners) = (Vec::new(), Vec::new());
        for (position, &block) in module.blocks(region).iter().enumerate() {
            let arguments = module.block_args(block).iter().filter(|_| position > 0);
            groups.extend(arguments.map(|&first| Group {
                first,
                count: 1,
                is_entry_argument: false,
            }));
            for op in module.ops(block) {
                groups.extend(self.groups_of(op));
                owners.extend(module.regions(op).first().map(|_| op));
            }
        }
        self.name_groups(groups.into_iter(), &mut counters);
        self.name_blocks(region);
        for op in owners {
            self.name_regions(op, counters);
        }
    }

    fn name_groups(&mut self, groups: impl Iterator<Item = Group>, counters: &mut Counters) {
        let module = self.module;
        let own_name = |group: Group| {
            module.value_name(group.first).map(|n| module.str(n)).filter(|n| is_valid(n))
        };
        let mut unnamed = Vec::new();
        for group in groups {
            match own_name(group) {
                Some(name) if self.take(name.into()) => self.assign(group, Spelling::Own),
                _ => unnamed.push(group),
            }
        }
        for group in unnamed {
            let stem = own_name(group);
            let (counter, prefix, spelling): (_, _, fn(u32) -> Spelling) = match stem {
                Some(stem) if !stem.starts_with(|first: char| first.is_ascii_digit()) => {
                    (&mut counters.values, format!("{stem}_"), Spelling::Suffixed)
                }
                _ if group.is_entry_argument => {
                    (&mut counters.arguments, "arg".into(), Spelling::Argument)
                }
                _ => (&mut counters.values, String::new(), Spelling::Numbered),
            };
            while !self.take(format!("{prefix}{counter}").into()) {
                *counter += 1;
            }
            self.assign(group, spelling(*counter));
            *counter += 1;
        }
    }

    fn take(&mut self, name: Cow<'m, str>) -> bool {
        let was_free = self.is_taken.insert(name.clone());
        self.taken.extend(was_free.then_some(name));
        was_free
    }

    fn assign(&mut self, Group { first, count, .. }: Group, spelling: Spelling) {
        for index in 0..count {
            let member = (count > 1).then_some(index as u16);
            self.names.labels[first.index() + index - self.names.first_value] =
                Label { spelling, member };
        }
    }

    /// The blocks of a region keep their names if all then differ; otherwise all are numbered.
    fn name_blocks(&mut self, region: Region) {
        let module = self.module;
        let blocks = module.blocks(region);
        let own_name =
            |block| module.block_name(block).map(|n| module.str(n)).filter(|n| is_valid(n));
        if blocks.iter().all(|&block| own_name(block).is_none()) {
            return;
        }
        let mut labels = FxHashSet::default();
        let all_differ = blocks.iter().enumerate().all(|(position, &block)| {
            labels.insert(own_name(block).map_or_else(|| format!("bb{position}").into(), Cow::from))
        });
        let named = blocks.iter().filter(|&&block| all_differ && own_name(block).is_some());
        self.names.named_blocks.extend(named);
    }
}

impl Printer<'_> {
    /// Writes a value's name without its `#1`.
    pub(super) fn group_name(&mut self, value: Value) -> &mut Self {
        let module = self.module;
        let own = || module.value_name(value).map_or("", |name| module.str(name));
        match self.names.label(value).spelling {
            // A placeholder is a constant there, and its name is its text.
            _ if self.is_foreign && module.def(value) == ValueDef::Placeholder => self.put(own()),
            _ if self.is_foreign => self.put("%").put(own()),
            Spelling::Own => self.put("%").put(own()),
            Spelling::Suffixed(number) => self.put("%").put(own()).put("_").put(number),
            Spelling::Numbered(number) => self.put("%").put(number),
            Spelling::Argument(number) => self.put("%arg").put(number),
            Spelling::Missing => self.put("%undefined_").put(value.index()),
        }
    }
}

impl Print for Value {
    fn print(self, printer: &mut Printer<'_>) {
        printer.group_name(self);
        if let Some(member) = printer.names.label(self).member {
            printer.put("#").put(u32::from(member));
        }
    }
}

impl Print for Block {
    fn print(self, printer: &mut Printer<'_>) {
        let module = printer.module;
        if printer.is_foreign {
            printer.put("%").label(self, 0);
            return;
        }
        match module.block_name(self).filter(|_| printer.names.named_blocks.contains(&self)) {
            Some(name) => printer.put("^").put(module.str(name)),
            None => printer.put("^bb").put(module.block_position(self)),
        };
    }
}
