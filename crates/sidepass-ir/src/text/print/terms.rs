//! Decides for each type and attribute whether it is spelled out or written as an alias.

use rustc_hash::FxHashMap;

use super::{Locations, Printer};
use crate::text::Term;
use crate::{Attr, AttrKind, Module, Name, Piece, TypeKind};

/// Aliases can describe a text of any depth and length. Outside a whole file, they are spelled
/// out only within these limits.
const MAX_SPELLED_DEPTH: usize = 32;
const MAX_SPELLED_BYTES: usize = 1 << 14;

#[derive(Default)]
enum Mode {
    #[default]
    SpellOut,
    UseAliases,
    /// Inner terms are collected, and not written.
    Outline(Vec<Term>),
}

#[derive(Default)]
pub(super) struct Terms {
    mode: Mode,
    /// In a whole file, those defined so far. Otherwise all, once one is needed.
    aliases: FxHashMap<Term, Name>,
    depth: usize,
}

/// The text of a type or attribute with a NUL for each term directly inside it, and those terms.
///
/// Two terms, even of two modules, are equal exactly when their texts and inner terms are.
pub fn outline(module: &Module, term: Term) -> (String, Vec<Term>) {
    let mut printer = Printer::for_terms(module);
    printer.terms.mode = Mode::Outline(Vec::new());
    printer.spell(term);
    match printer.terms.mode {
        Mode::Outline(inner) => (printer.out, inner),
        _ => unreachable!("only a whole file changes the mode"),
    }
}

/// Whether a term is so short that an alias would only hide it.
fn is_plain(module: &Module, term: Term) -> bool {
    match term {
        Term::Type(ty) => module.width(ty).is_some() || *module.type_kind(ty) == TypeKind::None,
        Term::Attr(attr) => match module.attr_kind(attr) {
            AttrKind::Unit | AttrKind::Int(..) | AttrKind::Float(..) | AttrKind::String(_) => true,
            _ => attr == Attr::EMPTY_DICT,
        },
    }
}

impl Printer<'_> {
    pub(super) fn alias_definitions(&mut self) {
        self.terms.mode = Mode::UseAliases;
        let module = self.module;
        for &(name, term) in &module.extras.aliases {
            let is_location = matches!(term, Term::Attr(attr) if matches!(module.attr_kind(attr), AttrKind::Location(_)));
            if !is_location || self.options.locations == Locations::Written {
                self.alias(term, name).put(" = ").put(term).newline();
                self.terms.aliases.entry(term).or_insert(name);
            }
        }
    }

    fn alias(&mut self, term: Term, name: Name) -> &mut Self {
        let name = self.module.str(name);
        self.put(if matches!(term, Term::Attr(_)) { "#" } else { "!" }).put(name)
    }

    /// Writes something in the place of a term, if the mode asks for that.
    /// `was_alias` says that the term stands in text that may need it to be an alias.
    pub(super) fn abbreviate(&mut self, term: Term, was_alias: bool) -> bool {
        let terms = &mut self.terms;
        match &mut terms.mode {
            Mode::Outline(inner) => {
                inner.push(term);
                self.out.push('\0');
                return true;
            }
            Mode::SpellOut if self.is_foreign => {
                let Term::Attr(attr) = term else { return false };
                let name = self.module.definition(attr).map(|it| self.module.str(it.name));
                return name.map(|name| self.put(name)).is_some();
            }
            Mode::SpellOut => {
                if terms.depth < MAX_SPELLED_DEPTH && self.out.len() < MAX_SPELLED_BYTES {
                    return false;
                }
                if terms.aliases.is_empty() {
                    let aliases = self.module.extras.aliases.iter();
                    terms.aliases.extend(aliases.map(|&(name, term)| (term, name)));
                }
            }
            Mode::UseAliases => {}
        }
        let alias = terms.aliases.get(&term).filter(|_| was_alias || !is_plain(self.module, term));
        alias.copied().map(|name| self.alias(term, name)).is_some()
    }

    pub(super) fn term(&mut self, term: Term, was_alias: bool) {
        if !self.abbreviate(term, was_alias) {
            self.deeper(|p| p.spell(term));
        }
    }

    pub(super) fn deeper(&mut self, write: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.terms.depth += 1;
        write(self).terms.depth -= 1;
        self
    }

    fn spell(&mut self, term: Term) -> &mut Self {
        match term {
            Term::Attr(attr) => self.spell_attr(attr),
            Term::Type(ty) => self.spell_type(ty),
        }
    }

    /// Writes pieces with no op at hand, so a value, successor or region is only hinted at.
    pub(super) fn pieces(&mut self, pieces: &[Piece]) -> &mut Self {
        for &piece in pieces {
            match piece {
                Piece::Text(text) => self.out.push_str(self.module.str(text)),
                Piece::Attr(attr) => self.term(Term::Attr(attr), true),
                Piece::Type(ty) => self.term(Term::Type(ty), true),
                Piece::Location(location) => drop(self.location(Some(location))),
                Piece::Operand => self.out.push('%'),
                Piece::Argument => self.out.push_str("%%"),
                Piece::Successor => self.out.push('^'),
                Piece::Region => self.out.push_str("{%}"),
            }
        }
        self
    }
}
