//! A module that is ready to be compared, cut into units that are compared one by one.

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_ir::text::{Locations, PrintOptions, Printer};
use sidepass_ir::{Module, Op};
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
}

/// A symbol of a module, or the root, without the units inside it.
#[derive(Clone, Copy)]
pub(super) struct Unit<'p> {
    pub program: &'p Program,
    pub path: &'p str,
    pub op: Op,
}

impl Program {
    /// Prepares a module. Both sides of a diff need the same options.
    pub fn new(mut module: Module, options: &DiffOptions) -> Self {
        ignore::strip(&mut module, options);
        let graph = reorder(&mut module, &options.table);
        let mut units = vec![(TOP.to_owned(), module.root())];
        find_units(&module, &graph, module.root(), "", &mut units);
        let unit_ops = units.iter().map(|unit| unit.1).collect();
        Self { module, graph, compares_locations: options.locations, units, unit_ops }
    }

    /// The module. Its ops keep their ids and names, but are in the canonical order.
    pub fn module(&self) -> &Module {
        &self.module
    }

    pub(super) fn units(&self) -> impl Iterator<Item = Unit<'_>> {
        (0..self.units.len()).map(|index| self.unit(index))
    }

    pub(super) fn unit(&self, index: usize) -> Unit<'_> {
        let (path, op) = &self.units[index];
        Unit { program: self, path, op: *op }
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
    Line { op: Some(op), line: printer.module().pos(op).line, text: printer.op_line(op) }
}
