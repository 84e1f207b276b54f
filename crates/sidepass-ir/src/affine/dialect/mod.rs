//! The `affine.*` ops: typed views, scope rules, verifiers and custom syntax.

mod guard;
mod loops;
mod map_op;
mod scope;
mod syntax;
mod verify;

pub use guard::{AffineIf, Condition};
pub use loops::{AffineLoop, LoopRange};
pub use map_op::{AffineMapOp, MapOpKind, ValueMap};
pub use scope::{is_top_level, is_valid_dim, is_valid_symbol};

use crate::{Attr, Effects, Module, NewOp, Op, OpInfo, Place, Region, Traits, Type};

/// Describes the affine ops to a module, so that it can read, verify and print them.
/// `affine.dma_start` and `affine.dma_wait` stay unknown.
pub fn register(module: &mut Module) {
    let plain = OpInfo::new(Traits::empty());
    let reads = plain.effects(|_, _| Effects::READS | Effects::MAY_TRAP);
    let writes = plain.effects(|_, _| Effects::WRITES | Effects::MAY_TRAP);
    let computes = plain.effects(map_effects).verify(verify::computation);
    let divides = plain.effects(basis_effects);
    let terminator = OpInfo::new(Traits::TERMINATOR);
    for (name, info) in [
        ("affine.if", plain.syntax(&syntax::IF).verify(verify::guard)),
        ("affine.for", plain.syntax(&syntax::FOR).verify(verify::sequential_loop)),
        ("affine.parallel", plain.syntax(&syntax::PARALLEL).verify(verify::parallel_loop)),
        ("affine.yield", terminator.syntax(&syntax::YIELD).verify(verify::terminator)),
        ("affine.apply", computes.syntax(&syntax::COMPUTATION)),
        ("affine.min", computes.syntax(&syntax::COMPUTATION)),
        ("affine.max", computes.syntax(&syntax::COMPUTATION)),
        ("affine.load", reads.syntax(&syntax::LOAD).verify(verify::access)),
        ("affine.store", writes.syntax(&syntax::STORE).verify(verify::access)),
        ("affine.vector_load", reads.syntax(&syntax::VECTOR_LOAD).verify(verify::access)),
        ("affine.vector_store", writes.syntax(&syntax::VECTOR_STORE).verify(verify::access)),
        ("affine.prefetch", writes.syntax(&syntax::PREFETCH).verify(verify::prefetch)),
        ("affine.linearize_index", plain.syntax(&syntax::LINEARIZE).verify(verify::linearize)),
        (
            "affine.delinearize_index",
            divides.syntax(&syntax::DELINEARIZE).verify(verify::delinearize),
        ),
    ] {
        module.describe_op(name, info);
    }
}

/// A map that is not affine may divide by zero.
fn map_effects(module: &Module, op: Op) -> Effects {
    match map_op::map_property(module, op, "map") {
        Some(map) if map.results().iter().all(|result| result.is_affine()) => Effects::empty(),
        _ => Effects::MAY_TRAP,
    }
}

/// An extent that is an operand may be zero.
fn basis_effects(module: &Module, op: Op) -> Effects {
    if module.operands(op).len() > 1 { Effects::MAY_TRAP } else { Effects::empty() }
}

/// Stands for an operand in the `static_basis` of `linearize_index` and `delinearize_index`.
const DYNAMIC: i64 = i64::MIN;

fn name(module: &Module, op: Op) -> &str {
    module.str(module.op_name(op))
}

fn ints(module: &Module, op: Op, key: &str) -> Option<Vec<i64>> {
    let attr = module.attr(op, key)?;
    let Some(elements) = module.as_array(attr) else { return module.as_ints(attr) };
    elements.iter().map(|&each| module.as_int(each)?.try_into().ok()).collect()
}

fn set_property(module: &mut Module, op: Op, key: &str, value: Attr) {
    let properties = module.dict_with(module.properties(op), key, Some(value));
    module.set_properties(op, properties);
}

/// Gives an empty region a block that ends in an `affine.yield` of nothing.
fn add_body(module: &mut Module, region: Region, arguments: &[Type]) {
    let block = module.append_block(region, arguments);
    let name = module.intern("affine.yield");
    module.insert_op(Place::End(block), NewOp::new(name));
}
