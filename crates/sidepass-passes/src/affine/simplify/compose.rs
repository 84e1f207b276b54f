//! Folds constants and `affine.apply` ops into the maps that use them.

use rustc_hash::FxHashSet;
use sidepass_sdk::ir::affine::{AffineLoop, AffineMapOp};
use sidepass_sdk::prelude::*;

use crate::affine::budget::Budget;
use crate::affine::notes::Notes;
use crate::affine::overflow::can_compute;
use crate::affine::rewrite::{is_erased, name};
use crate::affine::symbolic::{Axis, read_map, read_value, variable, write_map};

const COMPOSED: &str = "composed the definitions of its operands into the map";

/// Whether an operand can give way to its definition, or is passed twice.
pub fn can_improve(module: &Module, operands: &[Value]) -> bool {
    let mut seen = FxHashSet::default();
    operands.iter().any(|&each| !seen.insert(each) || read_value(module, each) != variable(each))
}

pub fn map(module: &mut Module, op: AffineMapOp, budget: &Budget, notes: &mut Notes) {
    let old = op.map(module);
    if can_improve(module, &old.operands)
        && let results = read_map(module, &old)
        && let Some(new) = write_map(module, &results)
        && can_compute(module, op.op(), &results, budget)
    {
        notes.applied(module, op.op(), COMPOSED);
        op.set_map(module, new);
        erase_unused_applies(module, old.operands);
    }
}

pub fn bounds(module: &mut Module, of: AffineLoop, budget: &Budget, notes: &mut Notes) {
    let old = of.ranges(module);
    let mut bounds = old.iter().flat_map(|range| [&range.lower, &range.upper]);
    if !bounds.any(|bound| can_improve(module, &bound.operands)) {
        return;
    }
    let axes = Axis::all_of(module, of);
    if let Some(new) = axes.iter().map(|axis| axis.to_range(module)).collect::<Option<Vec<_>>>()
        && can_compute(module, of.op(), axes.iter().flat_map(Axis::bounds), budget)
    {
        notes.applied(module, of.op(), COMPOSED);
        let operands = module.operands(of.op()).to_vec();
        of.set_ranges(module, &new);
        erase_unused_applies(module, operands);
    }
}

/// Erases the `affine.apply` ops that only served these former operands.
pub fn erase_unused_applies(module: &mut Module, mut former: Vec<Value>) {
    while let Some(value) = former.pop() {
        if let Some(op) = module.defining_op(value)
            && name(module, op) == "affine.apply"
            && !is_erased(module, op)
            && module.uses(value).next().is_none()
        {
            former.extend(module.operands(op));
            module.erase_op(op);
        }
    }
}
