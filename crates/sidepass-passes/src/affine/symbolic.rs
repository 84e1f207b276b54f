//! Expressions over SSA values, in which the dim at position `n` stands for the value with id `n`.
//!
//! Reading an op's map looks through constants and `affine.apply`, so one value is one variable
//! however it was passed. Writing numbers the values again.

use sidepass_sdk::ir::affine::{
    AffineExpr, AffineIf, AffineLoop, AffineMap, AffineMapOp, Condition, Constraint, ExprKind,
    IntegerSet, LoopRange, MapOpKind, ValueMap, Var, is_top_level,
};
use sidepass_sdk::ir::{AttrKind, Id};
use sidepass_sdk::prelude::*;

use super::rewrite::name;
use super::sum::collected;

/// The definitions that are followed for one operand.
const MAX_DEFINITIONS: usize = 64;
/// The variables, and the levels, up to which an expression takes the place of an operand.
/// Without a limit, a chain of ops that each use the last one twice would grow exponentially.
const MAX_SIZE: usize = 32;
/// The most operands, numbers, variables and operators in an op that is reasoned about.
const MAX_OP_SIZE: usize = 512;

pub fn variable(value: Value) -> AffineExpr {
    AffineExpr::dim(value.index())
}

pub fn value_of(var: Var) -> Value {
    let (Var::Dim(id) | Var::Symbol(id)) = var;
    Value::from_index(id)
}

pub fn values(expr: &AffineExpr) -> impl Iterator<Item = Value> + '_ {
    expr.vars().filter(|var| matches!(var, Var::Dim(_))).map(value_of)
}

/// An expression and all that are in it.
pub fn subexpressions(expr: &AffineExpr) -> impl Iterator<Item = &AffineExpr> {
    let mut pending = vec![expr];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        if let ExprKind::Binary(_, lhs, rhs) = next.kind() {
            pending.extend([rhs, lhs]);
        }
        Some(next)
    })
}

/// Whether an op's maps or set are past the limit. Each op in or after it would read them again.
pub fn is_too_large(module: &Module, op: Op) -> bool {
    fn size<'e>(exprs: impl Iterator<Item = &'e AffineExpr>) -> usize {
        exprs.flat_map(subexpressions).take(MAX_OP_SIZE + 1).count()
    }
    let size_of = |&(_, attr)| match module.attr_kind(attr) {
        AttrKind::AffineMap(map) => map.inputs() + size(map.results().iter()),
        AttrKind::IntegerSet(set) => set.inputs() + size(set.constraints().iter().map(|c| &c.expr)),
        _ => 0,
    };
    module.entries(module.properties(op)).iter().map(size_of).sum::<usize>() > MAX_OP_SIZE
}

/// All that an affine op computes, as it is written. A guard computes its constraints.
pub fn maps_of(module: &Module, op: Op) -> Vec<ValueMap> {
    if let Some(guard) = AffineIf::from_op(module, op) {
        let Condition { set, operands } = guard.condition(module);
        let sides = set.constraints().iter().map(|each| each.expr.clone());
        vec![ValueMap { map: AffineMap::new(set.dims(), set.symbols(), sides), operands }]
    } else if let Some(each) = AffineLoop::from_op(module, op) {
        each.ranges(module).into_iter().flat_map(|range| [range.lower, range.upper]).collect()
    } else {
        AffineMapOp::from_op(module, op).map(|each| each.map(module)).into_iter().collect()
    }
}

/// What an `index` value is known to equal.
pub fn read_value(module: &Module, value: Value) -> AffineExpr {
    Reader { module, definitions: 0 }.value(value)
}

pub fn read_map(module: &Module, ValueMap { map, operands }: &ValueMap) -> Vec<AffineExpr> {
    let inputs: Vec<_> = operands.iter().map(|&operand| read_value(module, operand)).collect();
    map.results().iter().map(|result| instantiate(result, map.dims(), &inputs)).collect()
}

pub fn read_guard(module: &Module, guard: AffineIf) -> Vec<Constraint> {
    let Condition { set, operands } = guard.condition(module);
    let inputs: Vec<_> = operands.iter().map(|&operand| read_value(module, operand)).collect();
    let read = |constraint: &Constraint| Constraint {
        expr: instantiate(&constraint.expr, set.dims(), &inputs),
        ..*constraint
    };
    set.constraints().iter().map(read).collect()
}

fn instantiate(expr: &AffineExpr, dims: usize, inputs: &[AffineExpr]) -> AffineExpr {
    collected(expr.substitute(&mut |var| match var {
        Var::Dim(position) => inputs[position].clone(),
        Var::Symbol(position) => inputs[dims + position].clone(),
    }))
}

/// One index of a loop, and the values that it takes.
#[derive(Clone)]
pub struct Axis {
    pub index: Value,
    pub lower: Vec<AffineExpr>,
    pub upper: Vec<AffineExpr>,
    pub step: i64,
}

impl Axis {
    pub fn all_of(module: &Module, of: AffineLoop) -> Vec<Axis> {
        let read = |(&index, range): (&Value, LoopRange)| Axis {
            index,
            lower: read_map(module, &range.lower),
            upper: read_map(module, &range.upper),
            step: range.step,
        };
        of.indices(module).iter().zip(of.ranges(module)).map(read).collect()
    }

    pub fn bounds(&self) -> impl Iterator<Item = &AffineExpr> + Clone {
        self.lower.iter().chain(&self.upper)
    }

    pub fn to_range(&self, module: &Module) -> Option<LoopRange> {
        let (lower, upper) = (write_map(module, &self.lower)?, write_map(module, &self.upper)?);
        Some(LoopRange { lower, upper, step: self.step })
    }

    /// A number that the distance between its bounds never exceeds.
    pub fn max_extent(&self) -> Option<i64> {
        let pairs = self.upper.iter().flat_map(|u| self.lower.iter().map(move |l| (u, l)));
        pairs.filter_map(|(u, l)| collected(u.clone() - l.clone()).as_constant()).min()
    }
}

/// `None` unless every expression is affine, and shallow enough to be read back.
pub fn write_map(module: &Module, results: &[AffineExpr]) -> Option<ValueMap> {
    let (mut dims, mut symbols) = (Vec::new(), Vec::new());
    let mut renumber = |var| match value_of(var) {
        value if is_top_level(module, value) => AffineExpr::symbol(position(&mut symbols, value)),
        value => AffineExpr::dim(position(&mut dims, value)),
    };
    let is_writable = |expr: &AffineExpr| expr.is_affine() && expr.depth() < AffineExpr::MAX_DEPTH;
    let write = |expr: &AffineExpr| Some(expr.substitute(&mut renumber)).filter(is_writable);
    let written: Vec<_> = results.iter().map(write).collect::<Option<_>>()?;
    let map = AffineMap::new(dims.len(), symbols.len(), written);
    results.iter().all(is_writable).then(|| ValueMap { map, operands: [dims, symbols].concat() })
}

pub fn write_condition(module: &Module, constraints: &[Constraint]) -> Option<Condition> {
    let sides: Vec<_> = constraints.iter().map(|constraint| constraint.expr.clone()).collect();
    let ValueMap { map, operands } = write_map(module, &sides)?;
    let written = map.results().iter().zip(constraints);
    let written = written.map(|(expr, old)| Constraint { expr: expr.clone(), ..*old });
    Some(Condition { set: IntegerSet::new(map.dims(), map.symbols(), written), operands })
}

/// Where a value stands in a list, which gets it if it is new.
pub fn position(list: &mut Vec<Value>, value: Value) -> usize {
    list.iter().position(|&known| known == value).unwrap_or_else(|| {
        list.push(value);
        list.len() - 1
    })
}

/// The ends of the range of a value, where its op rules out some 64-bit numbers.
pub fn known_range(module: &Module, value: Value) -> Option<(i64, i64)> {
    let op = module.defining_op(value)?;
    match (name(module, op), module.operands(op)) {
        ("memref.dim", _) => Some((0, i64::MAX)),
        ("arith.index_cast", &[source]) => {
            let bits = module.type_of(source).bits().filter(|&bits| bits < 64)?;
            Some((-1 << (bits - 1), !(-1 << (bits - 1))))
        }
        _ => None,
    }
}

/// The value of an `arith.constant` integer.
pub fn literal(module: &Module, value: Value) -> Option<i64> {
    let op = module.defining_op(value).filter(|&op| name(module, op) == "arith.constant")?;
    module.as_int(module.attr(op, "value")?)?.try_into().ok()
}

struct Reader<'m> {
    module: &'m Module,
    definitions: usize,
}

impl Reader<'_> {
    fn value(&mut self, value: Value) -> AffineExpr {
        let is_small = |expr: &AffineExpr| {
            expr.is_affine() && expr.depth() <= MAX_SIZE && expr.vars().nth(MAX_SIZE).is_none()
        };
        self.definition(value).filter(is_small).unwrap_or_else(|| variable(value))
    }

    fn definition(&mut self, value: Value) -> Option<AffineExpr> {
        self.definitions += 1;
        let op = self.module.defining_op(value).filter(|_| self.definitions <= MAX_DEFINITIONS)?;
        let Some(computation) = AffineMapOp::from_op(self.module, op) else {
            return literal(self.module, value).or_else(|| self.folded(op)).map(Into::into);
        };
        let choose = match computation.kind() {
            MapOpKind::Apply | MapOpKind::Min => i64::min,
            MapOpKind::Max => i64::max,
            _ => return None,
        };
        if is_too_large(self.module, op) {
            return None;
        }
        let ValueMap { map, operands } = computation.map(self.module);
        let inputs: Vec<_> = operands.iter().map(|&operand| self.value(operand)).collect();
        let mut results = map.results().iter().map(|each| instantiate(each, map.dims(), &inputs));
        let first = results.next()?;
        // A minimum or maximum is an expression if its results differ only by numbers.
        let offset = results.try_fold(0, |offset, result| {
            Some(choose(offset, collected(result - first.clone()).as_constant()?))
        })?;
        Some(first + offset)
    }

    /// Only numbers are folded: unlike affine arithmetic, `arith` may wrap on purpose.
    fn folded(&mut self, op: Op) -> Option<i64> {
        let module = self.module;
        let fold: fn(i64, i64) -> Option<i64> = match (name(module, op), module.operands(op)) {
            ("arith.index_cast", &[source]) => return literal(module, source),
            ("memref.dim", &[memref, axis]) => {
                let axis = usize::try_from(literal(module, axis)?).ok()?;
                return (*module.shape(module.type_of(memref))?.get(axis)?)?.try_into().ok();
            }
            ("arith.addi", _) => i64::checked_add,
            ("arith.subi", _) => i64::checked_sub,
            ("arith.muli", _) => i64::checked_mul,
            ("arith.divsi", _) => i64::checked_div,
            ("arith.remsi", _) => i64::checked_rem,
            _ => return None,
        };
        let &[lhs, rhs] = module.operands(op) else { return None };
        fold(self.value(lhs).as_constant()?, self.value(rhs).as_constant()?)
    }
}
