//! Checks that the verifiers of several dialects share. An error continues the op's name.

use std::fmt::Display;
use std::ops::{Bound, RangeBounds};

use sidepass_ir::text::type_to_string;
use sidepass_ir::{Attr, AttrKind, Block, Module, Op, Region, Signedness, Type, TypeKind, Value};

pub type Checked<T = ()> = Result<T, String>;

#[inline]
pub fn require(holds: bool, rule: impl Display) -> Checked {
    if holds { Ok(()) } else { Err(rule.to_string()) }
}

pub fn name(module: &Module, op: Op) -> &str {
    module.str(module.op_name(op))
}

#[inline]
pub fn count(what: &str, found: usize, allowed: impl RangeBounds<usize>) -> Checked {
    match (allowed.start_bound(), allowed.end_bound()) {
        _ if allowed.contains(&found) => Ok(()),
        (Bound::Included(least), Bound::Unbounded) if found < *least => {
            Err(format!("has {found} {what}, but needs at least {least}"))
        }
        (_, Bound::Included(exact)) => Err(format!("has {found} {what}, but needs {exact}")),
        _ => Err(format!("cannot have {found} {what}")),
    }
}

/// Checks how many operands, results and regions an op has, and that it has no successors.
#[inline]
pub fn arity(
    module: &Module,
    op: Op,
    operands: impl RangeBounds<usize>,
    results: impl RangeBounds<usize>,
    regions: impl RangeBounds<usize>,
) -> Checked {
    count("operands", module.operands(op).len(), operands)?;
    count("results", module.results(op).len(), results)?;
    count("regions", module.regions(op).len(), regions)?;
    count("successors", module.successors(op).len(), 0..=0)
}

pub fn types(
    module: &Module,
    values: impl ExactSizeIterator<Item = Value>,
) -> impl ExactSizeIterator<Item = Type> {
    values.map(|value| module.type_of(value))
}

#[inline]
pub fn has_type(module: &Module, what: impl Display, value: Value, expected: Type) -> Checked {
    let found = module.type_of(value);
    if found == expected || module.same_type(found, expected) {
        return Ok(());
    }
    let [found, expected] = [found, expected].map(|ty| type_to_string(module, ty));
    Err(format!("has {found} {what}, but needs {expected}"))
}

pub fn have_types(
    module: &Module,
    what: &str,
    values: impl ExactSizeIterator<Item = Value>,
    expected: impl ExactSizeIterator<Item = Type>,
) -> Checked {
    count(what, values.len(), expected.len()..=expected.len())?;
    values.zip(expected).enumerate().try_for_each(|(index, (value, expected))| {
        has_type(module, format_args!("at position {index} of its {what}"), value, expected)
    })
}

/// Checks that `values` have the types of `model`.
pub fn are_like(module: &Module, what: &str, values: &[Value], model: &[Value]) -> Checked {
    have_types(module, what, values.iter().copied(), types(module, model.iter().copied()))
}

/// Checks that `values` have the types of an op's results.
pub fn are_like_results(module: &Module, what: &str, values: &[Value], op: Op) -> Checked {
    have_types(module, what, values.iter().copied(), types(module, module.results(op)))
}

pub fn are_indices(module: &Module, values: &[Value]) -> Checked {
    values.iter().try_for_each(|&value| has_type(module, "as an index", value, Type::INDEX))
}

/// The op's parent, which must have one of these names.
pub fn parent(module: &Module, op: Op, names: &[&str]) -> Checked<Op> {
    let parent = module.parent_op(op).filter(|&parent| names.contains(&name(module, parent)));
    parent.ok_or_else(|| format!("must be directly inside {}", names.join(" or ")))
}

/// The one block of a region, and its last op, which must have this name.
pub fn body(module: &Module, region: Region, terminator: &str) -> Checked<(Block, Op)> {
    let &[block] = module.blocks(region) else { return Err("needs a region of one block".into()) };
    let last = module.last_op(block).filter(|&last| name(module, last) == terminator);
    Ok((block, last.ok_or_else(|| format!("needs its region to end with {terminator}"))?))
}

/// An attribute that the op must have, as `read` sees it.
pub fn attr<T>(
    module: &Module,
    op: Op,
    key: &str,
    what: &str,
    read: impl FnOnce(Attr) -> Option<T>,
) -> Checked<T> {
    module.attr(op, key).and_then(read).ok_or_else(|| format!("needs {what} as its '{key}'"))
}

/// Checks an attribute that the op may leave out.
pub fn optional_attr(
    module: &Module,
    op: Op,
    key: &str,
    what: &str,
    is_valid: impl FnOnce(Attr) -> bool,
) -> Checked {
    require(module.attr(op, key).is_none_or(is_valid), format_args!("needs {what} as its '{key}'"))
}

pub fn unit_attr(module: &Module, op: Op, key: &str) -> Checked {
    optional_attr(module, op, key, "unit", |attr| attr == Attr::UNIT)
}

pub fn string_attr<'m>(module: &'m Module, op: Op, key: &str) -> Checked<&'m str> {
    attr(module, op, key, "a string", |attr| module.as_str(attr))
}

pub fn type_attr(module: &Module, op: Op, key: &str) -> Checked<Type> {
    attr(module, op, key, "a type", |attr| match *module.attr_kind(attr) {
        AttrKind::Type(ty) => Some(ty),
        _ => None,
    })
}

pub fn symbol_attr(module: &Module, op: Op, key: &str) -> Checked {
    let is_plain = |attr| matches!(module.attr_kind(attr), AttrKind::SymbolRef(p) if p.len() == 1);
    attr(module, op, key, "a plain symbol", |attr| is_plain(attr).then_some(()))
}

/// The elements of an `array<i32: …>` or the like.
pub fn array_attr(module: &Module, op: Op, key: &str, element: Type) -> Checked<Vec<i64>> {
    let is_array = |a| matches!(module.attr_kind(a), AttrKind::DenseArray(_, ty) if *ty == element);
    let what = if element == Type::I32 { "an array<i32>" } else { "an array<i64>" };
    attr(module, op, key, what, |attr| module.as_ints(attr).filter(|_| is_array(attr)))
}

pub fn visibility(module: &Module, op: Op) -> Checked {
    let is_valid = |attr| matches!(module.as_str(attr), Some("public" | "private" | "nested"));
    optional_attr(module, op, "sym_visibility", "public, private or nested", is_valid)
}

/// Cuts values into runs, whose lengths an `array<i32>` gives.
pub fn split<'v>(
    module: &Module,
    op: Op,
    key: &str,
    mut values: &'v [Value],
) -> Checked<Vec<&'v [Value]>> {
    let sizes = array_attr(module, op, key, Type::I32)?;
    let runs = sizes.iter().map(|&size| values.split_off(..usize::try_from(size).ok()?));
    let runs: Option<Vec<_>> = runs.collect();
    runs.filter(|_| values.is_empty())
        .ok_or_else(|| format!("has '{key}' that do not fit its operands"))
}

pub const SEGMENTS: &str = "operandSegmentSizes";

/// The op's operands, cut as its `operandSegmentSizes` say.
pub fn segments<const N: usize>(module: &Module, op: Op) -> Checked<[&[Value]; N]> {
    let runs = split(module, op, SEGMENTS, module.operands(op))?;
    runs.try_into().map_err(|_| format!("needs {N} '{SEGMENTS}'"))
}

/// The element of a vector or tensor; any other type itself.
pub fn lane(module: &Module, ty: Type) -> Type {
    match module.type_kind(ty) {
        TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } => *element,
        _ => ty,
    }
}

/// A vector, tensor or memref of the same shape with another element; for a scalar, the element.
pub fn with_element(module: &Module, ty: Type, new: Type) -> TypeKind {
    let mut kind = module.type_kind(ty).clone();
    match &mut kind {
        TypeKind::Vector { element, .. }
        | TypeKind::Tensor { element, .. }
        | TypeKind::MemRef { element, .. } => *element = new,
        _ => return module.type_kind(new).clone(),
    }
    kind
}

/// Whether two types are the same kind of container, or none, and may have the same extents.
pub fn shapes_agree(module: &Module, a: Type, b: Type) -> bool {
    match (module.type_kind(a), module.type_kind(b)) {
        (TypeKind::Vector { shape: a, .. }, TypeKind::Vector { shape: b, .. }) => a == b,
        (TypeKind::Tensor { shape: a, .. }, TypeKind::Tensor { shape: b, .. })
        | (TypeKind::MemRef { shape: a, .. }, TypeKind::MemRef { shape: b, .. }) => {
            let agree = |(a, b): (&Option<u64>, &Option<u64>)| a.is_none() || b.is_none() || a == b;
            let both = a.as_ref().zip(b.as_ref());
            both.is_none_or(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(agree))
        }
        _ => module.element_type(a).is_none() && module.element_type(b).is_none(),
    }
}

/// A set of types.
#[derive(Clone, Copy, Debug)]
pub enum Class {
    Any,
    /// A signless integer or index, or a vector or tensor of them.
    IntLike,
    /// The same, without index.
    FixedIntLike,
    FloatLike,
    MemRef,
    RankedMemRef,
}

impl Class {
    #[inline]
    pub fn check(self, module: &Module, ty: Type) -> Checked {
        let lane = module.type_kind(lane(module, ty));
        let is_int = matches!(lane, TypeKind::Int(_, Signedness::Signless));
        let (holds, what) = match self {
            Self::Any => return Ok(()),
            Self::IntLike => {
                (is_int || matches!(lane, TypeKind::Index), "signless integers or index")
            }
            Self::FixedIntLike => (is_int, "signless integers"),
            Self::FloatLike => (matches!(lane, TypeKind::Float(_)), "floats"),
            Self::MemRef => (matches!(lane, TypeKind::MemRef { .. }), "a memref"),
            Self::RankedMemRef => {
                (matches!(lane, TypeKind::MemRef { shape: Some(_), .. }), "a ranked memref")
            }
        };
        if holds {
            Ok(())
        } else {
            Err(format!("works on {what}, not on {}", type_to_string(module, ty)))
        }
    }
}
