//! The rules of the ops that show one memref as another.
//!
//! A layout that is an affine map is taken to fit.

use rustc_hash::FxHashSet;
use sidepass_ir::affine::{AffineExpr, ExprKind, Var};
use sidepass_ir::{AttrKind, Module, Op, Type, TypeKind};

use super::format::Types;
use super::layout::{Layout, Number, extents, has_layout, may_be_equal, product, spell};
use super::mixed;
use super::rules::Class::{IntLike, RankedMemRef};
use super::rules::{self, Checked, SEGMENTS, require};

pub const SLICE: &[&str] = &[SEGMENTS, "static_offsets", "static_sizes", "static_strides"];

pub fn keeps_element(module: &Module, _: Op, [from, to, _]: Types) -> Checked {
    let elements = module.element_type(from).zip(module.element_type(to));
    require(
        elements.is_some_and(|(a, b)| module.same_type(a, b)),
        "needs one element type on both sides",
    )
}

pub fn is_alike(module: &Module, op: Op, types: Types) -> Checked {
    keeps_element(module, op, types)?;
    super::arith::keeps_shape(module, op, types)
}

/// Checks that both memrefs are in one memory space, as far as that can be told.
pub fn keeps_space(module: &Module, [from, to, _]: Types) -> Checked {
    let number = |ty| match module.type_kind(ty) {
        TypeKind::MemRef { space: Some(space), .. } => Some(module.as_int(*space)),
        _ => None,
    };
    require(number(from) == number(to), "needs one memory space on both sides")
}

fn rank(module: &Module, ty: Type) -> Checked<usize> {
    RankedMemRef.check(module, ty).map(|()| module.rank(ty).unwrap_or(0))
}

/// Checks that there is a value for each `?` of a type.
pub fn verify_sizes(module: &Module, ty: Type, given: usize) -> Checked {
    let needed = module.shape(ty).iter().flatten().filter(|extent| extent.is_none()).count();
    rules::count("sizes", given, needed..=needed)
}

fn are_plain(module: &Module, [from, to, _]: Types) -> Checked {
    require(!has_layout(module, from) && !has_layout(module, to), "needs memrefs with no layout")
}

fn has_offset(found: Number, needed: Number) -> Checked {
    let rule =
        || format!("has the offset {} in its result, but needs {}", spell(found), spell(needed));
    if found == needed { Ok(()) } else { Err(rule()) }
}

/// A list of numbers and values, of this length.
fn list(module: &Module, op: Op, key: &str, length: usize) -> Checked<Vec<Number>> {
    let numbers = mixed::numbers(module, op, key)?;
    let what = key.trim_start_matches("static_");
    rules::count(what, numbers.len(), length..=length)?;
    Ok(numbers.into_iter().map(|number| (number != mixed::DYNAMIC).then_some(number)).collect())
}

/// The offsets, sizes and strides of an op.
fn slice(module: &Module, op: Op, offsets: usize, rank: usize) -> Checked<[Vec<Number>; 3]> {
    let (offsets, sizes) =
        (list(module, op, SLICE[1], offsets)?, list(module, op, SLICE[2], rank)?);
    let is_negative = offsets.iter().chain(&sizes).flatten().any(|&number| number < 0);
    require(!is_negative, "has a negative offset or size")?;
    Ok([offsets, sizes, list(module, op, SLICE[3], rank)?])
}

pub fn verify_realloc(module: &Module, op: Op, types: Types) -> Checked {
    require(types[..2].iter().all(|&ty| module.rank(ty) == Some(1)), "works on one dimension")?;
    verify_sizes(module, types[1], module.operands(op).len() - 1)?;
    are_plain(module, types)?;
    keeps_element(module, op, types).and(keeps_space(module, types))
}

pub fn verify_cast(module: &Module, op: Op, types: Types) -> Checked {
    require(types[..2].iter().any(|&ty| module.rank(ty).is_some()), "needs a rank on one side")?;
    is_alike(module, op, types).and(keeps_space(module, types))?;
    let Some((from, to)) = Layout::of(module, types[0]).zip(Layout::of(module, types[1])) else {
        return Ok(());
    };
    let (before, after) = (extents(module, types[0]), extents(module, types[1]));
    // No step is ever taken along an extent of 1.
    let agrees = |dim: usize| {
        [before[dim], after[dim]].contains(&Some(1))
            || may_be_equal(from.strides[dim], to.strides[dim])
    };
    let is_kept = may_be_equal(from.offset, to.offset) && (0..before.len()).all(agrees);
    require(is_kept, "cannot change an offset or a stride")
}

pub fn verify_space_cast(module: &Module, op: Op, types: Types) -> Checked {
    let [from, to, _] = types;
    require(module.shape(from) == module.shape(to), "needs types of the same shape")?;
    require(Layout::of(module, from) == Layout::of(module, to), "cannot change the layout")?;
    keeps_element(module, op, types)
}

pub fn verify_reinterpret(module: &Module, op: Op, types: Types) -> Checked {
    let [offsets, sizes, strides] = slice(module, op, 1, rank(module, types[1])?)?;
    let states = |found: &[Number], given: &[Number], what| {
        let agree = found.iter().zip(given).all(|(found, given)| found.is_none() || found == given);
        require(agree, format_args!("needs a result with the given {what}"))
    };
    states(&extents(module, types[1]), &sizes, "sizes")?;
    if let Some(layout) = Layout::of(module, types[1]) {
        states(&[layout.offset], &offsets, "offset")?;
        states(&layout.strides, &strides, "strides")?;
    }
    keeps_element(module, op, types).and(keeps_space(module, types))
}

pub fn verify_subview(module: &Module, op: Op, types: Types) -> Checked {
    let rank = rank(module, types[0])?;
    let [offsets, sizes, steps] = slice(module, op, rank, rank)?;
    RankedMemRef.check(module, types[1])?;
    // The result has the sizes, in order, and may leave out some that are 1.
    let mut kept = extents(module, types[1]).into_iter().peekable();
    let all_fit = sizes.iter().all(|size| kept.next_if_eq(size).is_some() || *size == Some(1));
    require(all_fit && kept.next().is_none(), "needs a result with the given sizes")?;
    keeps_element(module, op, types).and(keeps_space(module, types))?;
    for (dim, extent) in extents(module, types[0]).into_iter().enumerate() {
        let (Some(extent), Some(first)) = (extent, offsets[dim]) else { continue };
        let last = sizes[dim]
            .zip(steps[dim])
            .map(|(size, step)| first.wrapping_add((size - 1).wrapping_mul(step)));
        let is_inside = first < extent && last.is_none_or(|last| last < extent);
        require(is_inside, format_args!("runs past the end of dimension {dim}"))?;
    }
    let Some((from, to)) = Layout::of(module, types[0]).zip(Layout::of(module, types[1])) else {
        return Ok(());
    };
    let mut skipped = offsets.iter().zip(&from.strides).map(|(&n, &stride)| product(n, stride));
    let offset =
        from.offset.and_then(|start| skipped.try_fold(start, |sum, n| Some(sum.wrapping_add(n?))));
    has_offset(to.offset, offset)?;
    let mut needed = steps.iter().zip(&from.strides).map(|(&step, &stride)| product(step, stride));
    let are_among = to.strides.iter().all(|&found| needed.any(|stride| stride == found));
    require(are_among, "needs a result whose strides are its source's times the given ones")
}

pub fn verify_view(module: &Module, op: Op, types: Types) -> Checked {
    let is_bytes =
        module.rank(types[0]) == Some(1) && module.element_type(types[0]) == Some(Type::I8);
    require(is_bytes, "needs a memref of i8 with one dimension")?;
    RankedMemRef.check(module, types[1])?;
    are_plain(module, types)?;
    verify_sizes(module, types[1], module.operands(op).len() - 2).and(keeps_space(module, types))
}

pub fn verify_transpose(module: &Module, op: Op, types: Types) -> Checked {
    let (from, to) = (rank(module, types[0])?, rank(module, types[1])?);
    let dim = |result: &AffineExpr| match result.kind() {
        ExprKind::Var(Var::Dim(position)) => Some(*position),
        _ => None,
    };
    let order = rules::attr(module, op, "permutation", "a permutation of its rank", |attr| {
        let AttrKind::AffineMap(map) = module.attr_kind(attr) else { return None };
        let order: Vec<_> = map.results().iter().map(dim).collect::<Option<_>>()?;
        let distinct = FxHashSet::from_iter(&order).len();
        ([map.dims(), order.len(), distinct, to] == [from; 4]).then_some(order)
    })?;
    let permuted = |all: &[Number]| order.iter().map(|&dim| all[dim]).collect::<Vec<_>>();
    let has_extents = permuted(&extents(module, types[0])) == extents(module, types[1]);
    require(has_extents, "needs a result with the permuted extents")?;
    if let Some((from, to)) = Layout::of(module, types[0]).zip(Layout::of(module, types[1])) {
        has_offset(to.offset, from.offset)?;
        require(permuted(&from.strides) == to.strides, "needs a result with the permuted strides")?;
    }
    keeps_element(module, op, types).and(keeps_space(module, types))
}

/// Checks that the groups list the extents of `wide` in order, one group for each of `narrow`.
fn verify_groups(module: &Module, op: Op, wide: Type, narrow: Type) -> Checked {
    let groups = rules::attr(module, op, "reassociation", "lists of numbers", |attr| {
        let groups = module.as_array(attr)?.iter();
        groups.map(|&group| module.as_array(group)).collect::<Option<Vec<_>>>()
    })?;
    let (wide_rank, narrow_rank) = (rank(module, wide)?, rank(module, narrow)?);
    rules::count("groups", groups.len(), narrow_rank..=narrow_rank)?;
    let members = groups.iter().copied().flatten().map(|&member| module.as_int(member));
    let is_in_order = groups.is_empty() || members.eq((0..wide_rank as i128).map(Some));
    require(is_in_order, "needs groups that list each dimension once, in order")?;
    let mut parts = extents(module, wide).into_iter();
    for (dim, (group, extent)) in groups.iter().zip(extents(module, narrow)).enumerate() {
        let members: Vec<_> = parts.by_ref().take(group.len()).collect();
        let total =
            members.into_iter().try_fold(1i64, |total, part| Some(total.wrapping_mul(part?)));
        require(
            total == extent,
            format_args!(
                "has a group {dim} whose extents make {}, not {}",
                spell(total),
                spell(extent)
            ),
        )?;
    }
    require(parts.all(|extent| extent == Some(1)), "needs extents of 1 to match a rank of 0")?;
    if let Some((wide, narrow)) = Layout::of(module, wide).zip(Layout::of(module, narrow)) {
        require(wide.offset == narrow.offset, "cannot change the offset")?;
    }
    let types = [wide, narrow, narrow];
    keeps_element(module, op, types).and(keeps_space(module, types))
}

pub fn verify_collapse(module: &Module, op: Op, [from, to, _]: Types) -> Checked {
    verify_groups(module, op, from, to)
}

pub fn verify_expand(module: &Module, op: Op, [from, to, _]: Types) -> Checked {
    let sizes = list(module, op, "static_output_shape", rank(module, to)?)?;
    let mut pairs = extents(module, to).into_iter().zip(sizes);
    let agree = pairs.all(|(extent, size)| extent.is_none() || extent == size);
    require(agree, "needs a result with the given sizes")?;
    verify_groups(module, op, to, from)
}

pub fn verify_reshape(module: &Module, op: Op, types: Types) -> Checked {
    let [_, to, shape] = types;
    let &[length] = extents(module, shape).as_slice() else {
        return Err("needs a shape with one dimension".into());
    };
    IntLike.check(module, module.element_type(shape).unwrap_or(shape))?;
    let fits = module.rank(to).is_none_or(|rank| length == Some(rank as i64));
    require(fits, "needs a shape as long as the rank of its result")?;
    are_plain(module, types).and(keeps_element(module, op, types))
}
