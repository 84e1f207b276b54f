//! Numbers for types, attributes and ops that are equal exactly when these are, across modules.
//!
//! All distinct attributes with one content have one number. `identities.rs` tells them apart.

use rustc_hash::FxHashMap;
use sidepass_ir::text::Term;
use sidepass_ir::{Attr, AttrKind, IdMap, Module, Name, Op, Value};
use sidepass_llvm::is_llvm;

use super::Program;
use crate::normalize::llvm::constant;
use crate::terms::{self, Memo, Quotes};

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
    /// For each number of a term, whether it is or holds a distinct attribute.
    has_identity: Vec<bool>,
    ops: FxHashMap<Vec<u32>, u32>,
    renames: Renames,
}

/// The numbers that are known for one program.
#[derive(Default)]
struct Known {
    terms: Memo<u32>,
    /// Those of texts without what they refer to.
    outlines: IdMap<Attr, Option<u32>>,
    names: IdMap<Name, Option<u32>>,
    constants: FxHashMap<Name, u32>,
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
        known.terms.sees_debug = program.compares_locations;
        Numbering { program, age, numbers: &mut self.numbers, known, key: Vec::new() }
    }

    /// Whether an old term says what a new one does.
    pub fn agree(&mut self, programs: [&Program; 2], terms: [Term; 2]) -> bool {
        let old = self.of(programs[0], Age::Old).term(terms[0]);
        old == self.of(programs[1], Age::New).term(terms[1])
    }

    /// Whether any term that has got a number is distinct.
    pub fn has_identities(&self) -> bool {
        self.numbers.terms.contains_key(&("distinct".into(), Vec::new()))
    }
}

impl Numbers {
    fn of_text(&mut self, text: String, inner: Vec<u32>) -> u32 {
        let next = self.terms.len() as u32;
        *self.terms.entry((text, inner)).or_insert_with_key(|(_, inner)| {
            self.has_identity.push(inner.iter().any(|&it| self.has_identity[it as usize]));
            next
        })
    }

    /// Follows renames in each `@name` of an old text.
    fn renamed(&self, age: Age, text: String) -> String {
        if age == Age::New || self.renames.is_empty() || !text.contains('@') {
            return text;
        }
        let (mut out, mut quotes, mut rest) = (String::new(), Quotes::default(), text.as_str());
        while let Some(c) = rest.chars().next() {
            out.push(c);
            rest = &rest[c.len_utf8()..];
            if !quotes.covers(c) && c == '@' {
                let len = rest.find(|c| !terms::is_word_char(c) && c != '-').unwrap_or(rest.len());
                let name;
                (name, rest) = rest.split_at(len);
                out += self.renames.get(name).map_or(name, String::as_str);
            }
        }
        out
    }
}

impl<'a> Numbering<'a> {
    fn module(&self) -> &'a Module {
        self.program.module()
    }

    pub fn term(&mut self, term: Term) -> u32 {
        let (module, numbers, age) = (self.program.module(), &mut *self.numbers, self.age);
        self.known.terms.get(module, term, |term, text, inner| {
            let mut inner: Vec<_> = inner.iter().map(|each| each.1).collect();
            let text = terms::tightened(module, term, text);
            let text = match terms::attr_kind(module, term) {
                Some(AttrKind::SymbolRef(_) | AttrKind::Verbatim(_)) => numbers.renamed(age, text),
                Some(AttrKind::Distinct(..)) => {
                    let mark = numbers.of_text("distinct".into(), Vec::new());
                    numbers.has_identity[mark as usize] = true;
                    inner.push(mark);
                    text
                }
                _ => text,
            };
            numbers.of_text(text, inner)
        })
    }

    pub fn has_identity(&mut self, term: Term) -> bool {
        let number = self.term(term);
        self.numbers.has_identity[number as usize]
    }

    /// The number of an op's name.
    pub fn name(&mut self, op: Op) -> u32 {
        let (module, numbers) = (self.program.module(), &mut *self.numbers);
        let name = module.op_name(op);
        *self.known.names[name]
            .get_or_insert_with(|| numbers.of_text(module.str(name).into(), Vec::new()))
    }

    /// The number of an operand that is a constant of LLVM IR.
    pub fn constant(&mut self, value: Value) -> Option<u32> {
        let (module, numbers, age) = (self.program.module(), &mut *self.numbers, self.age);
        let text = constant(module, value)?;
        let number = || numbers.of_text(numbers.renamed(age, text.into()), Vec::new());
        Some(*self.known.constants.entry(module.value_name(value)?).or_insert_with(number))
    }

    /// The number of a term's own text.
    pub fn outline(&mut self, term: Term) -> u32 {
        let text = terms::parts(self.module(), term, self.program.compares_locations).0;
        let text = self.numbers.renamed(self.age, terms::tightened(self.module(), term, text));
        self.numbers.of_text(text, Vec::new())
    }

    /// The number of all that an op says, but for its operands, successors and regions. See
    /// [`Unit::is_blind`](super::program::Unit::is_blind).
    pub fn op(&mut self, op: Op, is_blind: bool) -> u32 {
        let module = self.module();
        let mut key = std::mem::take(&mut self.key);
        key.clear();
        key.extend([self.name(op), module.regions(op).len() as u32]);
        if is_blind {
            let text = module.properties(op);
            let number = self.known.outlines[text].unwrap_or_else(|| {
                self.numbers.of_text(terms::parts(module, Term::Attr(text), false).0, Vec::new())
            });
            self.known.outlines[text] = Some(number);
            key.push(number);
        } else {
            self.program.each_term(op, |term| key.push(term.map_or(u32::MAX, |it| self.term(it))));
        }
        if is_llvm(module) {
            let fixed = key.len() + 1;
            key.push(module.results(op).len() as u32);
            key.extend(module.operands(op).iter().filter_map(|&value| self.constant(value)));
            key[fixed..].sort_unstable();
        }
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
