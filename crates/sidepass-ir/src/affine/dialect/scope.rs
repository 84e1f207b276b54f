//! Which values may be the dims and symbols of an affine op, by the rules of MLIR 22.
//!
//! MLIR knows more ops than we do. One that it may know gets the benefit of the doubt: it may
//! be pure, and it may be a scope. One of an unregistered dialect gets none, as in `mlir-opt`.

use super::name;
use crate::{Effects, Module, Op, Type, Value};

/// The dialects of MLIR, apart from those we describe, whose pure ops can give an `index`.
const INDEX_DIALECTS: &[&str] =
    &["gpu", "index", "llvm", "shape", "sparse_tensor", "tensor", "ub", "vector"];

/// The definitions that one question follows. A value that needs more is accepted, which keeps
/// verification linear.
const MAX_STEPS: usize = 500;

/// Whether a value is defined directly in a function or module. If it is an `index`, it is a
/// valid symbol wherever it can be used.
pub fn is_top_level(module: &Module, value: Value) -> bool {
    owner_of(module, value)
        .is_some_and(|op| matches!(name(module, op), "func.func" | "builtin.module"))
}

/// Whether `user` may take a value as a symbol. It must be defined at the top of the enclosing
/// function or outside it, or be computed from such values by ops that have no effects.
pub fn is_valid_symbol(module: &Module, value: Value, user: Op) -> bool {
    Scope::around(module, user).is_symbol(value)
}

/// Whether `user` may take a value as a dim. It must be a valid symbol, the index of an affine
/// loop, or computed from valid dims by `affine.apply` and its relatives.
pub fn is_valid_dim(module: &Module, value: Value, user: Op) -> bool {
    Scope::around(module, user).is_dim(value)
}

fn owner_of(module: &Module, value: Value) -> Option<Op> {
    module.region_owner(module.region_of(module.defining_block(value)?)?)
}

/// The loop need not be valid, as the printer asks about ops inside broken ones too.
fn is_loop_index(module: &Module, argument: Value) -> bool {
    let first = module.defining_block(argument).and_then(|block| module.block_args(block).first());
    match owner_of(module, argument).map(|op| name(module, op)) {
        Some("affine.for") => first == Some(&argument),
        owner => owner == Some("affine.parallel"),
    }
}

fn may_be_scope(module: &Module, op: Op) -> bool {
    let name = name(module, op);
    name.ends_with("func")
        || matches!(name, "builtin.module" | "gpu.launch")
        || module.verbatim(op).is_some()
}

fn may_be_pure(module: &Module, op: Op) -> bool {
    let dialect = name(module, op).split('.').next().unwrap_or_default();
    match module.op_info(op) {
        Some(_) if dialect == "affine" => (module.effects(op) - Effects::MAY_TRAP).is_empty(),
        Some(_) => module.effects(op).is_empty() || is_pure_division(module, op),
        None => module.verbatim(op).is_some() || INDEX_DIALECTS.contains(&dialect),
    }
}

/// The divisions that MLIR takes never to trap.
fn is_pure_division(module: &Module, op: Op) -> bool {
    let divisor =
        || module.as_int(module.attr(module.defining_op(*module.operands(op).get(1)?)?, "value")?);
    match name(module, op) {
        "arith.remsi" | "arith.remui" | "arith.floordivsi" | "math.ipowi" => true,
        "arith.divsi" | "arith.ceildivsi" => !matches!(divisor(), None | Some(0 | -1)),
        "arith.divui" | "arith.ceildivui" => !matches!(divisor(), None | Some(0)),
        _ => false,
    }
}

struct Scope<'m> {
    module: &'m Module,
    /// The ops between the user and its scope.
    nest: Vec<Op>,
    steps: usize,
}

impl<'m> Scope<'m> {
    fn around(module: &'m Module, user: Op) -> Self {
        let ancestors = std::iter::successors(module.parent_op(user), |&op| module.parent_op(op));
        let nest = ancestors.take_while(|&op| !may_be_scope(module, op)).collect();
        Self { module, nest, steps: 0 }
    }

    fn is_outside_nest(&self, value: Value) -> bool {
        owner_of(self.module, value).is_none_or(|owner| !self.nest.contains(&owner))
    }

    fn gives_up(&mut self) -> bool {
        self.steps += 1;
        self.steps > MAX_STEPS
    }

    fn is_symbol(&mut self, value: Value) -> bool {
        let module = self.module;
        if !matches!(module.type_of(value), Type::INDEX | Type::UNKNOWN) {
            return false;
        }
        if self.is_outside_nest(value) || self.gives_up() {
            return true;
        }
        let Some(op) = module.defining_op(value) else { return false };
        if let ("memref.dim" | "tensor.dim", &[source, axis]) =
            (name(module, op), module.operands(op))
        {
            return self.is_outside_nest(source) || self.is_fixed_extent(source, axis);
        }
        let mut contents = module.walk(op).take_while(|&inner| inner == op || !self.gives_up());
        contents.all(|inner| may_be_pure(module, inner))
            && module.operands(op).iter().take(MAX_STEPS).all(|&operand| self.is_symbol(operand))
    }

    /// Whether an extent of a memref that is made inside the nest is a symbol.
    fn is_fixed_extent(&mut self, memref: Value, axis: Value) -> bool {
        let module = self.module;
        let number = |op| usize::try_from(module.as_int(module.attr(op, "value")?)?).ok();
        let (Some(source), Some(position)) =
            (module.defining_op(memref), module.defining_op(axis).and_then(number))
        else {
            return false;
        };
        let shape = module.shape(module.type_of(memref)).unwrap_or_default();
        match (name(module, source), module.operands(source), shape.get(position)) {
            ("memref.cast", &[inner], _) => self.gives_up() || self.is_fixed_extent(inner, axis),
            ("memref.view" | "memref.subview", ..) | ("memref.alloc", _, Some(Some(_))) => true,
            ("memref.alloc", sizes, Some(None)) => {
                let earlier = shape[..position].iter().filter(|extent| extent.is_none()).count();
                sizes.get(earlier).is_some_and(|&size| self.is_symbol(size))
            }
            _ => false,
        }
    }

    fn is_dim(&mut self, value: Value) -> bool {
        let module = self.module;
        if self.is_outside_nest(value) {
            return self.is_symbol(value);
        }
        let Some(op) = module.defining_op(value) else {
            return is_loop_index(module, value);
        };
        match name(module, op) {
            "affine.apply" | "affine.linearize_index" | "affine.delinearize_index" => {
                let mut operands = module.operands(op).iter().take(MAX_STEPS);
                self.gives_up() || operands.all(|&operand| self.is_dim(operand))
            }
            _ => self.is_symbol(value),
        }
    }
}
