//! Maps that are written with their operands in place, such as `%i + symbol(%n), %j * 2`.

use std::fmt::Write;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::affine::dialect::ValueMap;
use crate::affine::dialect::loops::concatenate;
use crate::affine::{AffineExpr, AffineMap, Var};
use crate::text::syntax::{OpParts, Operand, Parsed, Parser, Printer};
use crate::{AttrKind, Module, Name, Type};

/// The first use of each value, by its spelling.
type Operands = IndexMap<(Name, u32), Operand, FxBuildHasher>;

/// Numbers the values of a map in the order in which they appear.
#[derive(Default)]
pub struct InlineMap {
    dims: Operands,
    symbols: Operands,
    results: Vec<AffineExpr>,
}

impl InlineMap {
    pub fn parse_result(&mut self, p: &mut Parser<'_>) -> Parsed<()> {
        let result = p.affine_expr(&mut |p| {
            Ok(if p.eat("symbol") {
                AffineExpr::symbol(position(
                    &mut self.symbols,
                    p.between("(", ")", Parser::operand)?,
                ))
            } else {
                AffineExpr::dim(position(&mut self.dims, p.operand()?))
            })
        })?;
        self.results.push(result);
        Ok(())
    }

    /// Gives an op the map as a property, and appends its operands.
    pub fn finish(self, p: &mut Parser<'_>, op: &mut OpParts, key: &str) -> Parsed<()> {
        let map = AffineMap::new(self.dims.len(), self.symbols.len(), self.results);
        let operands: Vec<_> = self.dims.into_values().chain(self.symbols.into_values()).collect();
        op.operands.extend(p.resolve_each(&operands, Type::INDEX)?);
        let map = p.module().intern_attr(AttrKind::AffineMap(map));
        p.set(op, key, map);
        Ok(())
    }
}

fn position(seen: &mut Operands, operand: Operand) -> usize {
    let entry = seen.entry(operand.spelling());
    let position = entry.index();
    entry.or_insert(operand);
    position
}

/// Whether reading the inline form gives the same map again. It does not if an operand is
/// repeated, unused or out of order.
pub fn survives_inlining(module: &Module, map: &ValueMap) -> bool {
    concatenate(&[map]) == *map && !repeats_a_group(module, map)
}

/// MLIR 22 cannot read `%r#0 + %r#1`: it takes a name that it has seen to end at the `#`.
fn repeats_a_group(module: &Module, ValueMap { map, operands }: &ValueMap) -> bool {
    let group = |var| {
        let value = match var {
            Var::Dim(position) => operands[position],
            Var::Symbol(position) => operands[map.dims() + position],
        };
        let (op, name) = (module.defining_op(value)?, module.value_name(value));
        let mut siblings = module.results(op).filter(|&other| other != value);
        siblings.any(|other| module.value_name(other) == name).then_some((op, name))
    };
    let mut seen = FxHashSet::default();
    map.results().iter().flat_map(AffineExpr::vars).filter_map(group).any(|each| !seen.insert(each))
}

pub fn print_results(p: &mut Printer<'_>, ValueMap { map, operands }: &ValueMap) {
    p.separated(map.results(), |p, result| {
        let written = result.write_with(p, |p, var| match var {
            Var::Dim(position) => p.put(operands[position]).write_str(""),
            Var::Symbol(position) => {
                p.put("symbol(").put(operands[map.dims() + position]).write_str(")")
            }
        });
        written.expect("a printer cannot fail");
        p
    });
}
