//! What an op says by itself: its hash, how it may move, and whether its operands may be swapped.

use sidepass_ir::text::{Term, attr_to_string};
use sidepass_ir::{AttrKind, Effects, IdMap, Module, Name, Op, Traits, TypeKind};

use crate::hash;
use crate::table::{Entry, Mobility, OpTable};
use crate::terms::{self, Memo};

pub struct Content {
    pub name_hash: u64,
    /// The hash of its attributes and result types, without locations.
    pub detail_hash: u64,
    /// Apart from the ops in its regions.
    pub mobility: Mobility,
    pub is_commutative: bool,
}

pub struct Reader<'a> {
    module: &'a Module,
    table: &'a OpTable,
    terms: Memo<u64>,
    name_hashes: IdMap<Name, Option<u64>>,
    entries: IdMap<Name, Option<Entry>>,
    compare: Option<Name>,
}

impl<'a> Reader<'a> {
    pub fn new(module: &'a Module, table: &'a OpTable) -> Self {
        let (terms, name_hashes, entries) = Default::default();
        Self { module, table, terms, name_hashes, entries, compare: module.find_name("arith.cmpi") }
    }

    pub fn term_hash(&mut self, term: Term) -> u64 {
        let module = self.module;
        self.terms.get(module, term, |term, text, inner| {
            let is_location =
                |term| matches!(terms::attr_kind(module, term), Some(AttrKind::Location(_)));
            let inner = inner.iter().filter(|each| !is_location(each.0)).map(|each| each.1);
            let text = terms::tightened(module, term, text.replace(" loc(\0)", ""));
            hash::in_order(hash::of_text(&text), inner)
        })
    }

    pub fn read(&mut self, op: Op) -> Content {
        let (module, name) = (self.module, self.module.op_name(op));
        let name_hash =
            *self.name_hashes[name].get_or_insert_with(|| hash::of_text(module.str(name)));
        let [properties, attrs] =
            [module.properties(op), module.attrs(op)].map(|attr| self.term_hash(Term::Attr(attr)));
        // The result types of a verbatim op are known only as far as its users tell.
        let has_types = module.verbatim(op).is_none();
        let types = module.results(op).map(|result| match has_types {
            true => self.term_hash(Term::Type(module.type_of(result))),
            false => 0,
        });
        let detail_hash = hash::in_order(properties ^ attrs.rotate_left(1), types);
        let (mobility, is_commutative) =
            if module.op_info(op).is_some() { self.described(op) } else { self.listed(op) };
        Content { name_hash, detail_hash, mobility, is_commutative }
    }

    fn described(&self, op: Op) -> (Mobility, bool) {
        let module = self.module;
        let mobility = match module.effects(op) {
            effects if effects.is_empty() => Mobility::Free,
            effects if (Effects::READS | Effects::MAY_TRAP).contains(effects) => Mobility::Anchored,
            _ => Mobility::Fixed,
        };
        let tests_equality = Some(module.op_name(op)) == self.compare
            && matches!(module.attr(op, "predicate").and_then(|p| module.as_int(p)), Some(0 | 1));
        (mobility, tests_equality || module.has_traits(op, Traits::COMMUTATIVE))
    }

    fn listed(&mut self, op: Op) -> (Mobility, bool) {
        let (module, name) = (self.module, self.module.op_name(op));
        let entry = *self.entries[name].get_or_insert_with(|| self.table.entry(module.str(name)));
        let text = || module.verbatim(op).map(|_| attr_to_string(module, module.properties(op)));
        let is_memref =
            |&v: &_| matches!(module.type_kind(module.type_of(v)), TypeKind::MemRef { .. });
        let uses_memory = || match text() {
            _ if module.result(op).is_none() => true,
            Some(text) => text.contains("memref"),
            None => module.operands(op).iter().any(is_memref),
        };
        let mobility =
            if entry.needs_tensors && uses_memory() { Mobility::Fixed } else { entry.mobility };
        let may_swap =
            || module.operands(op).len() == 2 && text().is_none_or(|t| has_one_input_type(&t));
        (mobility, entry.is_commutative && may_swap())
    }
}

/// Whether the text of a verbatim op stays true if its two operands are swapped. It does not if
/// it states two different types for them, as in `: (tensor<1xf32>, tensor<4xf32>) -> …`.
fn has_one_input_type(text: &str) -> bool {
    let Some((_, types)) = text.rsplit_once(" :").or(text.rsplit_once(':')) else { return true };
    let inputs = types.split("->").next().unwrap_or(types).trim();
    let inputs = inputs.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(inputs);
    let first = inputs.get(..inputs.len().saturating_sub(2) / 2).unwrap_or_default();
    !inputs.contains(',') || inputs == format!("{first}, {first}")
}
