//! A module that is ready to be compared, cut into units that are compared one by one.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::text::{Locations, PrintOptions, Printer, Term};
use sidepass_ir::{Attr, Block, Module, Name, Op, Type, Value};
use sidepass_llvm::is_llvm;
use sidepass_mlir::symbol_name;

use super::{DiffOptions, Line, ignore};
use crate::normalize::graph::{Graph, inner_blocks};
use crate::normalize::reorder;

/// The name of what is outside of all symbols.
pub(super) const TOP: &str = "module";

/// One side of a diff.
pub struct Program {
    module: Module,
    pub(super) graph: Graph,
    pub(super) compares_locations: bool,
    /// The path and the op of each unit; first the root.
    units: Vec<(String, Op)>,
    unit_ops: FxHashSet<Op>,
    /// Which dump of a log it is.
    pub(super) dump: usize,
    aliases: OnceLock<FxHashMap<Term, Name>>,
    /// The blocks whose address is taken.
    addresses: FxHashMap<Block, Attr>,
}

/// A symbol of a module, or the root, without the units inside it.
#[derive(Clone, Copy)]
pub(super) struct Unit<'p> {
    pub program: &'p Program,
    pub path: &'p str,
    pub op: Op,
    /// Whether a lone LLVM function has stood for it, whose metadata and attribute groups are mere
    /// numbers. Then only the pattern of those is compared.
    pub is_blind: bool,
}

impl Program {
    /// Prepares a module. Both sides of a diff need the same options.
    pub fn new(mut module: Module, options: &DiffOptions) -> Self {
        ignore::strip(&mut module, options);
        let graph = reorder(&mut module, &options.table);
        let mut units = vec![(TOP.to_owned(), module.root())];
        find_units(&module, &graph, module.root(), "", &mut units);
        let unit_ops = units.iter().map(|unit| unit.1).collect();
        let addresses = sidepass_llvm::block_addresses(&module).collect();
        Self {
            module,
            graph,
            compares_locations: options.locations,
            units,
            unit_ops,
            dump: 0,
            aliases: OnceLock::new(),
            addresses,
        }
    }

    /// The module. Its ops keep their ids and names, but are in the canonical order.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// The names that its sections may have: first `module`, then those such as `@f`.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        self.units.iter().map(|unit| unit.0.as_str())
    }

    pub(super) fn is_module(&self, unit: usize) -> bool {
        is_module(&self.module, self.units[unit].1)
    }

    /// Visits the attributes and types that are compared, with a `None` for one that is absent.
    #[inline]
    pub(super) fn each_term(&self, op: Op, mut visit: impl FnMut(Option<Term>)) {
        let module = &self.module;
        visit(Some(Term::Attr(module.properties(op))));
        visit(module.location(op).filter(|_| self.compares_locations).map(Term::Attr));
        if is_llvm(module) && op != module.root() {
            return;
        }
        visit(Some(Term::Attr(module.attrs(op))));
        // The text of a verbatim op holds its types.
        let has_types = module.verbatim(op).is_none();
        module.results(op).for_each(|it| visit(has_types.then(|| Term::Type(module.type_of(it)))));
    }

    /// The same for the arguments of a block. An unknown type is in the text of the op around it.
    pub(super) fn argument_terms(&self, block: Block) -> Vec<[Option<Term>; 2]> {
        let module = &self.module;
        let terms = |&argument: &Value| {
            let ty = Some(module.type_of(argument)).filter(|&ty| ty != Type::UNKNOWN);
            let location = module.arg_location(argument).filter(|_| self.compares_locations);
            [ty.map(Term::Type), location.map(Term::Attr)]
        };
        module.block_args(block).iter().map(terms).collect()
    }

    pub(super) fn has_addresses(&self) -> bool {
        !self.addresses.is_empty()
    }

    pub(super) fn address_of(&self, block: Block) -> Option<Attr> {
        self.addresses.get(&block).copied()
    }

    /// The name of a term with its sigil, if it has one, and the line that defines it.
    pub(super) fn alias(&self, term: Term) -> Option<(String, u32)> {
        let module = &self.module;
        if let Term::Attr(attr) = term
            && let Some(definition) = module.definition(attr)
        {
            return definition.text.map(|_| (module.str(definition.name).into(), definition.line));
        }
        let extras = module.extras();
        let by_term = || extras.aliases.iter().rev().map(|&(name, term)| (term, name)).collect();
        let name = module.str(*self.aliases.get_or_init(by_term).get(&term)?);
        let sigil = if matches!(term, Term::Attr(_)) { '#' } else { '!' };
        Some((format!("{sigil}{name}"), extras.alias_lines.get(&term).copied().unwrap_or(0)))
    }

    pub(super) fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        (0..self.units.len()).map(|index| self.unit(index))
    }

    pub(super) fn unit(&self, index: usize) -> Unit<'_> {
        let (path, op) = &self.units[index];
        Unit { program: self, path, op: *op, is_blind: false }
    }
}

fn is_module(module: &Module, op: Op) -> bool {
    module.str(module.op_name(op)).ends_with("module") && inner_blocks(module, op).count() == 1
}

fn find_units(
    module: &Module,
    graph: &Graph,
    owner: Op,
    prefix: &str,
    units: &mut Vec<(String, Op)>,
) {
    let mut repeats = FxHashMap::default();
    for op in inner_blocks(module, owner).flat_map(|block| module.ops(block)) {
        let shares_values = module.result(op).is_some()
            || !module.operands(op).is_empty()
            || !module.successors(op).is_empty()
            || graph.open_ops.contains(&op);
        let name = match symbol_name(module, op) {
            _ if shares_values => continue,
            // A type, a comdat or named metadata.
            Some(name) if is_llvm(module) && name.starts_with(['%', '$', '!', '^']) => name.into(),
            Some(name) => format!("@{name}"),
            None if module.op_name(op) == module.op_name(module.root()) => "(module)".into(),
            None => continue,
        };
        let path = match *repeats.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => format!("{prefix}{name}"),
            count => format!("{prefix}{name} #{count}"),
        };
        units.push((path.clone(), op));
        if is_module(module, op) {
            find_units(module, graph, op, &format!("{path}::"), units);
        }
    }
}

impl<'p> Unit<'p> {
    pub fn module(self) -> &'p Module {
        &self.program.module
    }

    /// Its ops, each before those inside it.
    pub fn ops(self) -> Vec<Op> {
        let mut ops = Vec::new();
        self.collect(self.op, &mut ops);
        ops
    }

    fn collect(self, op: Op, ops: &mut Vec<Op>) {
        let module = self.module();
        ops.push(op);
        for inner in inner_blocks(module, op).flat_map(|block| module.ops(block)) {
            if op != self.op || !self.program.unit_ops.contains(&inner) {
                self.collect(inner, ops);
            }
        }
    }

    pub fn printer(self) -> Printer<'p> {
        let locations =
            if self.program.compares_locations { Locations::Written } else { Locations::Hidden };
        Printer::new(self.module(), self.op, &PrintOptions::default().locations(locations))
    }

    pub fn header(self) -> Line {
        op_line(&mut self.printer(), self.op)
    }
}

pub(super) fn op_line(printer: &mut Printer<'_>, op: Op) -> Line {
    Line { op: Some(op), ..Line::new(printer.module().pos(op).line, printer.op_line(op)) }
}
