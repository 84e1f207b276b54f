//! What an op says by itself: its hash, how it may move, and whether its operands may be swapped.

use rustc_hash::FxHashMap;
use sidepass_ir::host::Flags;
use sidepass_ir::text::{Term, attr_to_string};
use sidepass_ir::{
    Attr, AttrKind, Effects, IdMap, Module, Name, NewOp, Op, Place, Traits, TypeKind,
};
use sidepass_llvm::is_llvm;

use super::hidden::{Mentions, is_tied_to_terminator, is_volatile, wrapped_name};
use super::llvm::Instructions;
use crate::hash;
use crate::table::{Entry, Mobility, OpTable};
use crate::terms::{self, Memo};

pub struct Content {
    pub name_hash: u64,
    /// The hash of its attributes and result types, without locations.
    pub detail_hash: u64,
    /// The same, without the value of a constant.
    pub shape_hash: u64,
    /// Apart from the ops in its regions.
    pub mobility: Mobility,
    pub is_commutative: bool,
    pub is_tied_to_terminator: bool,
    pub is_phi: bool,
}

pub struct Reader<'a> {
    module: &'a Module,
    table: &'a OpTable,
    terms: Memo<u64>,
    /// The hash of each op name, and whether it is that of a call.
    names: IdMap<Name, Option<(u64, bool)>>,
    payloads: IdMap<Attr, Option<Payload>>,
    kinds: FxHashMap<String, Mobility>,
    entries: IdMap<Name, Option<Entry>>,
    compare: Option<Name>,
    /// `torch.operator`, and the entries of the ops that it stands for.
    wrapper: Option<Name>,
    wrapped: FxHashMap<&'a str, Entry>,
    instructions: Instructions,
}

/// What the attributes or the text of an op add to its name.
#[derive(Clone, Copy)]
struct Payload {
    mobility: Mobility,
    has_symbol: bool,
}

impl<'a> Reader<'a> {
    pub fn new(module: &'a Module, table: &'a OpTable) -> Self {
        let (terms, names, payloads, kinds, entries) = Default::default();
        Self {
            module,
            table,
            terms,
            names,
            payloads,
            kinds,
            entries,
            wrapper: module.find_name("torch.operator"),
            wrapped: FxHashMap::default(),
            instructions: Instructions::default(),
            compare: module.find_name("arith.cmpi"),
        }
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
        let (name_hash, is_call) = *self.names[name].get_or_insert_with(|| {
            (hash::of_text(module.str(name)), module.str(name).contains("call"))
        });
        if is_llvm(module) {
            return self.instructions.read(module, op, name_hash);
        }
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
        let is_constant = mobility == Mobility::Free && module.operands(op).is_empty();
        let shape_hash = match module.result(op).filter(|_| is_constant) {
            Some(value) if has_types => self.term_hash(Term::Type(module.type_of(value))),
            Some(_) => 0,
            None => detail_hash,
        };
        let flags = Flags::of(module, op);
        let mobility = if flags.contains(Flags::STARTS_BLOCK) { Mobility::Fixed } else { mobility };
        let is_tied_to_terminator =
            flags.contains(Flags::ENDS_BLOCK) || is_call && is_tied_to_terminator(module, op);
        Content {
            name_hash,
            detail_hash,
            shape_hash,
            mobility,
            is_commutative,
            is_tied_to_terminator,
            is_phi: false,
        }
    }

    fn described(&self, op: Op) -> (Mobility, bool) {
        let module = self.module;
        let mobility = mobility_of(module.effects(op));
        let tests_equality = Some(module.op_name(op)) == self.compare
            && matches!(module.attr(op, "predicate").and_then(|p| module.as_int(p)), Some(0 | 1));
        (mobility, tests_equality || module.has_traits(op, Traits::COMMUTATIVE))
    }

    fn listed(&mut self, op: Op) -> (Mobility, bool) {
        let (module, name) = (self.module, self.module.op_name(op));
        let entry = match (Some(name) == self.wrapper).then(|| wrapped_name(module, op)).flatten() {
            Some(inner) => *self.wrapped.entry(inner).or_insert_with(|| self.table.entry(inner)),
            None => *self.entries[name].get_or_insert_with(|| self.table.entry(module.str(name))),
        };
        let text = || module.verbatim(op).map(|_| attr_to_string(module, module.properties(op)));
        let is_mutable = |&value: &_| match module.type_kind(module.type_of(value)) {
            TypeKind::MemRef { .. } => true,
            &TypeKind::Dialect(text) => module.str(text).starts_with("torch.tensor"),
            _ => false,
        };
        let uses_memory = || match text() {
            _ if module.result(op).is_none() => true,
            Some(text) => text.contains("memref") || text.contains("!torch.tensor"),
            None => module.operands(op).iter().any(is_mutable),
        };
        let mobility = if entry.mobility == Mobility::Fixed || entry.needs_tensors && uses_memory()
        {
            Mobility::Fixed
        } else {
            entry.mobility.max(self.hidden_mobility(op))
        };
        let may_swap =
            || module.operands(op).len() == 2 && text().is_none_or(|t| has_one_input_type(&t));
        (mobility, entry.is_commutative && may_swap())
    }

    /// How far an op of a table is held back by what it names.
    fn hidden_mobility(&mut self, op: Op) -> Mobility {
        let module = self.module;
        let [first, second] = [module.properties(op), module.attrs(op)].map(|it| self.payload(it));
        // With no operand it takes an address, as `llvm.mlir.addressof` does.
        let may_call = (first.has_symbol || second.has_symbol) && !module.operands(op).is_empty();
        if may_call { Mobility::Fixed } else { first.mobility.max(second.mobility) }
    }

    fn payload(&mut self, attr: Attr) -> Payload {
        *self.payloads[attr].get_or_insert_with(|| {
            let Mentions { ops, has_symbol } = Mentions::of(self.module, attr);
            let mobilities = ops.into_iter().map(|name| {
                *self
                    .kinds
                    .entry(name)
                    .or_insert_with_key(|name| mobility_by_name(self.table, name))
            });
            let mobility = mobilities.max().unwrap_or_default();
            let is_volatile = is_volatile(self.module, attr);
            Payload { mobility: if is_volatile { Mobility::Fixed } else { mobility }, has_symbol }
        })
    }
}

fn mobility_of(effects: Effects) -> Mobility {
    if effects.is_empty() {
        Mobility::Free
    } else if (Effects::READS | Effects::MAY_TRAP).contains(effects) {
        Mobility::Anchored
    } else {
        Mobility::Fixed
    }
}

/// That of an op of which only the name is known.
fn mobility_by_name(table: &OpTable, name: &str) -> Mobility {
    if !name.starts_with("arith.") && !name.starts_with("math.") {
        let entry = table.entry(name);
        return if entry.needs_tensors { Mobility::Fixed } else { entry.mobility };
    }
    let mut scratch = sidepass_mlir::new_module();
    let (name, place) = (scratch.intern(name), Place::End(scratch.body()));
    let op = scratch.insert_op(place, NewOp::new(name));
    mobility_of(scratch.effects(op))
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
