//! Guards and loops. Each function returns the results of the new op.

use sidepass_sdk::ir::affine::{AffineIf, AffineLoop, Condition};
use sidepass_sdk::ir::{Place, Region};
use sidepass_sdk::prelude::*;

use super::emit::{Emitter, Sign};
use super::reduction;
use crate::affine::rewrite::{take_region, terminator};

pub fn guard(at: &mut Emitter, guard: AffineIf) -> Vec<Value> {
    let Condition { set, operands } = guard.condition(at.module);
    let mut holds = None;
    for constraint in set.constraints() {
        let value = at.expr(&constraint.expr, set.dims(), &operands);
        let sign = if constraint.is_equality { Sign::Zero } else { Sign::NonNegative };
        let this = at.has_sign(value, sign);
        holds = Some(holds.map_or(this, |earlier| at.binary("arith.andi", earlier, this)));
    }
    let regions = [guard.then_region(at.module), guard.else_region(at.module)];
    let regions = regions.map(|region| take_body(at.module, region, "scf.yield", &[]));
    let op = at.substitute("scf.if", holds.as_slice(), &regions);
    at.module.results(op).collect()
}

pub fn any_loop(at: &mut Emitter, old: AffineLoop) -> Vec<Value> {
    let (mut lower, mut upper, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    for range in old.ranges(at.module) {
        lower.push(at.extremum("arith.maxsi", &range.lower));
        upper.push(at.extremum("arith.minsi", &range.upper));
        steps.push(at.index(range.step));
    }
    let region = at.module.regions(old.op())[0];
    let op = if old.is_parallel() {
        if steps.is_empty() {
            // scf.parallel needs an index.
            (lower, upper, steps) = (vec![at.index(0)], vec![at.index(1)], vec![at.index(1)]);
            at.module.add_block_arg(old.body(at.module), Type::INDEX);
        }
        let (inits, combiners) = reductions(at, old);
        let body = take_body(at.module, region, "scf.reduce", &combiners);
        let groups = [lower, upper, steps, inits];
        let op = at.substitute("scf.parallel", &groups.concat(), &[body]);
        let sizes = at.module.int_array_attr(&groups.map(|group| group.len() as i64), Type::I32);
        at.set_property(op, "operandSegmentSizes", sizes);
        op
    } else {
        let operands = [lower, upper, steps, old.inits(at.module).to_vec()].concat();
        let body = take_body(at.module, region, "scf.yield", &[]);
        at.substitute("scf.for", &operands, &[body])
    };
    at.module.results(op).collect()
}

/// For each result, its first value and the region that combines two values.
fn reductions(at: &mut Emitter, of: AffineLoop) -> (Vec<Value>, Vec<Region>) {
    let all = reduction::all_of(at.module, of).expect("a loop with other reductions is declined");
    let lower = |each: reduction::Reduction| {
        let region = at.module.create_region();
        let block = at.module.append_block(region, &[each.ty; 2]);
        let (lhs, rhs) = (at.module.block_args(block)[0], at.module.block_args(block)[1]);
        let mut inside = at.at(Place::End(block));
        let combined = inside.binary(&each.op_name, lhs, rhs);
        inside.op("scf.reduce.return", &[combined], &[], &[]);
        (at.constant(each.identity, each.ty), region)
    };
    all.into_iter().map(lower).unzip()
}

/// Moves a region's block to a new region, with another op in place of its `affine.yield`.
fn take_body(module: &mut Module, region: Region, end: &str, end_regions: &[Region]) -> Region {
    if let Some(&block) = module.blocks(region).first() {
        let old = terminator(module, block);
        let operands = module.operands(old).to_vec();
        Emitter::before(module, old).substitute(end, &operands, end_regions);
        module.erase_op(old);
    }
    take_region(module, region)
}
