//! Numbers for types, attributes and ops that are equal exactly when these are, across modules.

use rustc_hash::FxHashMap;
use sidepass_ir::text::Term;
use sidepass_ir::{AttrKind, IdMap, Module, Name, Op};

use super::Program;
use crate::terms::{self, Memo};

/// The new name of each symbol that was renamed.
pub type Renames = FxHashMap<String, String>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Age {
    Old,
    New,
}

#[derive(Default)]
struct Numbers {
    terms: FxHashMap<(String, Vec<u32>), u32>,
    ops: FxHashMap<Vec<u32>, u32>,
    renames: Renames,
}

/// The numbers that are known for one program.
#[derive(Default)]
struct Known {
    terms: Memo<u32>,
    names: IdMap<Name, Option<u32>>,
}

pub struct Contents {
    numbers: Numbers,
    known: FxHashMap<(Age, *const Program), Known>,
}

/// Gives the numbers for one program.
pub struct Numbering<'a> {
    program: &'a Program,
    age: Age,
    numbers: &'a mut Numbers,
    known: &'a mut Known,
    key: Vec<u32>,
}

impl Contents {
    pub fn new(renames: Renames) -> Self {
        Self { numbers: Numbers { renames, ..Numbers::default() }, known: FxHashMap::default() }
    }

    pub fn of<'a>(&'a mut self, program: &'a Program, age: Age) -> Numbering<'a> {
        let known = self.known.entry((age, program)).or_default();
        Numbering { program, age, numbers: &mut self.numbers, known, key: Vec::new() }
    }
}

impl Numbers {
    fn of_text(&mut self, text: String, inner: Vec<u32>) -> u32 {
        let next = self.terms.len() as u32;
        *self.terms.entry((text, inner)).or_insert(next)
    }

    /// Follows renames in each `@name` of a text.
    fn renamed(&self, module: &Module, term: Term, text: String) -> String {
        let refers = matches!(
            terms::attr_kind(module, term),
            Some(AttrKind::SymbolRef(_) | AttrKind::Verbatim(_))
        );
        if !refers || self.renames.is_empty() {
            return text;
        }
        let parts = text.split('@').enumerate().map(|(index, part)| {
            let (name, rest) =
                part.split_at(part.find(|c| !terms::is_word_char(c)).unwrap_or(part.len()));
            let name = self.renames.get(name).filter(|_| index > 0).map_or(name, String::as_str);
            format!("{name}{rest}")
        });
        parts.collect::<Vec<_>>().join("@")
    }
}

impl Numbering<'_> {
    pub fn term(&mut self, term: Term) -> u32 {
        let (module, numbers, age) = (self.program.module(), &mut *self.numbers, self.age);
        self.known.terms.get(module, term, |term, text, inner| {
            let text = terms::tightened(module, term, text);
            let text = if age == Age::Old { numbers.renamed(module, term, text) } else { text };
            numbers.of_text(text, inner.iter().map(|each| each.1).collect())
        })
    }

    /// The number of an op's name.
    pub fn name(&mut self, op: Op) -> u32 {
        let (module, numbers) = (self.program.module(), &mut *self.numbers);
        let name = module.op_name(op);
        *self.known.names[name]
            .get_or_insert_with(|| numbers.of_text(module.str(name).into(), Vec::new()))
    }

    /// The number of all that an op says, but for its operands, successors and regions.
    pub fn op(&mut self, op: Op) -> u32 {
        let module = self.program.module();
        let mut key = std::mem::take(&mut self.key);
        let location = module.location(op).filter(|_| self.program.compares_locations);
        key.clear();
        key.extend([self.name(op), module.regions(op).len() as u32]);
        let attrs = [Some(module.properties(op)), Some(module.attrs(op)), location];
        key.extend(attrs.map(|attr| attr.map_or(u32::MAX, |attr| self.term(Term::Attr(attr)))));
        // The text of a verbatim op holds its types.
        let has_types = module.verbatim(op).is_none();
        let types = module.results(op).map(|result| Term::Type(module.type_of(result)));
        key.extend(types.map(|ty| if has_types { self.term(ty) } else { 0 }));
        let ops = &mut self.numbers.ops;
        let number = ops.get(&key).copied().unwrap_or_else(|| {
            let number = ops.len() as u32;
            ops.insert(key.clone(), number);
            number
        });
        self.key = key;
        number
    }
}
