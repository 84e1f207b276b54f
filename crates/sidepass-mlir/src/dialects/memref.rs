//! The ops of the `memref` dialect that are rows of data.

use sidepass_ir::affine::AffineExpr;
use sidepass_ir::{AttrKind, Module, Op, Type, TypeKind};

use super::arith::{A, CAST};
use super::format::Item::{
    self, Attrs, Choice, Indices, List, Map, Mixed, Number, Operand, OptionalList, Property, State,
    Text,
};
use super::format::{COLON, COMMA, Format, INDEX, SPACE, T0, T1, T2, TO, Ty, Types};
use super::rules::Class::{Any, MemRef, RankedMemRef};
use super::rules::{self, Checked, SEGMENTS, require};
use super::{Row, mixed, pure, reading, terminator, trapping, writing};

pub const OPS: &[Row] = &[
    ("alloc alloca", writing(&ALLOC)),
    ("realloc", writing(&REALLOC)),
    ("dealloc", writing(&Format::new(UNARY, &[], &[MemRef]))),
    ("load", reading(&LOAD)),
    ("store", writing(&STORE)),
    ("copy", writing(&COPY)),
    ("prefetch", writing(&PREFETCH)),
    ("atomic_rmw", writing(&ATOMIC)),
    ("atomic_yield", terminator(&ONE_RESULT).verify(verify_atomic_yield)),
    ("dma_start", writing(&DMA_START)),
    ("dma_wait", writing(&DMA_WAIT)),
    ("get_global", pure(&GET_GLOBAL)),
    ("dim", trapping(&DIM)),
    ("rank", pure(&Format::new(UNARY, &[INDEX], &[MemRef]))),
    ("assume_alignment", pure(&ASSUME_ALIGNMENT)),
    ("extract_aligned_pointer_as_index", pure(&POINTER)),
    ("cast", pure(&view(CAST).rule(verify_cast))),
    ("memory_space_cast", pure(&view(CAST).rule(is_alike))),
    ("reinterpret_cast", pure(&view(REINTERPRET).with(SLICE).rule(verify_reinterpret))),
    ("subview", pure(&view(SUBVIEW).with(SLICE).rule(verify_subview))),
    ("view", pure(&view(VIEW).rule(verify_view))),
    ("transpose", pure(&view(TRANSPOSE).with(&["permutation"]).rule(verify_transpose))),
    ("collapse_shape", pure(&COLLAPSE)),
    ("expand_shape", pure(&EXPAND)),
    ("reshape", reading(&RESHAPE)),
];

const UNARY: &[Item] = &[SPACE, A, Attrs, COLON, State(0)];
/// `%value : type`, for a terminator.
pub const ONE_RESULT: Format = Format::new(UNARY, &[], &[Any]);

const ALLOC: Format = Format::new(
    &[List("(", ")"), OptionalList("[", "]"), Attrs, COLON, State(0)],
    &[T0],
    &[RankedMemRef],
)
.with(&[SEGMENTS, "alignment"])
.rule(verify_alloc);
const REALLOC: Format = Format::new(
    &[SPACE, A, OptionalList("(", ")"), Attrs, COLON, State(0), TO, State(1)],
    &[T1],
    &[RankedMemRef; 2],
)
.with(&["alignment"])
.rule(verify_realloc);

const ACCESS: &[&str] = &["nontemporal", "alignment"];
const LOAD: Format = Format::new(
    &[SPACE, A, Indices(0), Attrs, COLON, State(0)],
    &[Ty::ElementOf(0)],
    &[RankedMemRef],
)
.with(ACCESS);
const STORE: Format = Format::new(
    &[SPACE, Operand(Ty::ElementOf(0)), COMMA, A, Indices(0), Attrs, COLON, State(0)],
    &[],
    &[RankedMemRef],
)
.with(ACCESS);
const COPY: Format = Format::new(
    &[SPACE, A, COMMA, Operand(T1), Attrs, COLON, State(0), TO, State(1)],
    &[],
    &[MemRef; 2],
)
.rule(is_alike);

#[rustfmt::skip]
const PREFETCH: Format = Format::new(&[
    SPACE, A, Indices(0), COMMA, Choice("isWrite", &["read", "write"], Type::I1), COMMA,
    Text("locality"), Text("<"), Number("localityHint"), Text(">"), COMMA,
    Choice("isDataCache", &["instr", "data"], Type::I1), Attrs, COLON, State(0),
], &[], &[RankedMemRef]).with(&["isWrite", "localityHint", "isDataCache"]);

#[rustfmt::skip]
const ATOMIC: Format = Format::new(&[
    SPACE,
    Choice("kind", &[
        "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu",
        "minimumf", "minnumf", "mins", "minu", "mulf", "muli", "ori", "xori",
    ], Type::I64),
    SPACE, Operand(T1), COMMA, A, Indices(0), Attrs,
    COLON, Text("("), State(1), COMMA, State(0), Text(")"), Text(" -> "), State(2),
], &[T2], &[RankedMemRef, Any, Any]).with(&["kind"]).rule(verify_atomic);

#[rustfmt::skip]
const DMA_START: Format = Format::new(&[
    SPACE, A, Indices(0), COMMA, Operand(T1), Indices(1), COMMA, Operand(INDEX), COMMA,
    Operand(T2), Indices(2), OptionalList(", ", ""), Attrs,
    COLON, State(0), COMMA, State(1), COMMA, State(2),
], &[], &[RankedMemRef; 3]);
const DMA_WAIT: Format = Format::new(
    &[SPACE, A, Indices(0), COMMA, Operand(INDEX), Attrs, COLON, State(0)],
    &[],
    &[RankedMemRef],
);

const GET_GLOBAL: Format =
    Format::new(&[SPACE, Property("name"), COLON, State(0), Attrs], &[T0], &[RankedMemRef])
        .with(&["name"])
        .rule(|module, op, _| rules::symbol_attr(module, op, "name"));
const DIM: Format =
    Format::new(&[Attrs, SPACE, A, COMMA, Operand(INDEX), COLON, State(0)], &[INDEX], &[MemRef]);
const ASSUME_ALIGNMENT: Format = Format::new(
    &[SPACE, A, COMMA, Number("alignment"), Attrs, COLON, State(0)],
    &[T0],
    &[RankedMemRef],
)
.with(&["alignment"])
.rule(|module, op, _| verify_alignment(module, op));
const POINTER: Format = Format::new(
    &[SPACE, A, COLON, State(0), Text(" -> "), Text("index"), Attrs],
    &[INDEX],
    &[MemRef],
);

/// An op that shows a memref as another.
const fn view(items: &'static [Item]) -> Format {
    Format::new(items, &[T1], &[MemRef; 2])
}

const SLICE: &[&str] = &[SEGMENTS, "static_offsets", "static_sizes", "static_strides"];
const OFFSETS: Item = Mixed(SLICE[1]);
const SIZES: Item = Mixed(SLICE[2]);
const STRIDES: Item = Mixed(SLICE[3]);
const SUBVIEW: &[Item] =
    &[SPACE, A, OFFSETS, SPACE, SIZES, SPACE, STRIDES, Attrs, COLON, State(0), TO, State(1)];
#[rustfmt::skip]
const REINTERPRET: &[Item] = &[
    SPACE, A, TO, Text("offset"), Text(": "), OFFSETS, COMMA, Text("sizes"), Text(": "), SIZES,
    COMMA, Text("strides"), Text(": "), STRIDES, Attrs, COLON, State(0), TO, State(1),
];
#[rustfmt::skip]
const VIEW: &[Item] = &[
    SPACE, A, Text("["), Operand(INDEX), Text("]"), List("[", "]"), Attrs,
    COLON, State(0), TO, State(1),
];
const TRANSPOSE: &[Item] =
    &[SPACE, A, SPACE, Map("permutation"), Attrs, COLON, State(0), TO, State(1)];

const GROUPS: Item = Property("reassociation");
const COLLAPSE: Format =
    view(&[SPACE, A, SPACE, GROUPS, Attrs, COLON, State(0), Text(" into "), State(1)])
        .with(&["reassociation"])
        .rule(|module, op, [from, to, _]| verify_groups(module, op, from, to));
#[rustfmt::skip]
const EXPAND: Format = view(&[
    SPACE, A, SPACE, GROUPS, Text(" output_shape "), Mixed("static_output_shape"), Attrs,
    COLON, State(0), Text(" into "), State(1),
]).with(&["reassociation", "static_output_shape"]).rule(verify_expand);
#[rustfmt::skip]
const RESHAPE: Format = Format::new(&[
    SPACE, A, Text("("), Operand(T2), Text(")"), Attrs,
    COLON, Text("("), State(0), COMMA, State(2), Text(")"), Text(" -> "), State(1),
], &[T1], &[MemRef, MemRef, RankedMemRef]).rule(keeps_element);

fn keeps_element(module: &Module, _: Op, [from, to, _]: Types) -> Checked {
    let elements = module.element_type(from).zip(module.element_type(to));
    require(
        elements.is_some_and(|(a, b)| module.same_type(a, b)),
        "needs one element type on both sides",
    )
}

fn is_alike(module: &Module, op: Op, types: Types) -> Checked {
    keeps_element(module, op, types)?;
    super::arith::keeps_shape(module, op, types)
}

/// Checks that both memrefs are in one memory space, as far as that can be told.
fn keeps_space(module: &Module, [from, to, _]: Types) -> Checked {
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
fn verify_sizes(module: &Module, ty: Type, given: usize) -> Checked {
    let needed = module.shape(ty).iter().flatten().filter(|extent| extent.is_none()).count();
    rules::count("sizes", given, needed..=needed)
}

fn verify_alignment(module: &Module, op: Op) -> Checked {
    let is_power = |attr| module.as_int(attr).is_some_and(|n| n > 0 && n.count_ones() == 1);
    rules::optional_attr(module, op, "alignment", "a power of two", is_power)
}

fn verify_alloc(module: &Module, op: Op, [ty, ..]: Types) -> Checked {
    let [sizes, symbols] = rules::segments(module, op)?;
    verify_sizes(module, ty, sizes.len())?;
    let TypeKind::MemRef { layout, .. } = module.type_kind(ty) else { return Ok(()) };
    let needed = match layout.map(|layout| module.attr_kind(layout)) {
        None => 0,
        Some(AttrKind::AffineMap(map)) => map.symbols(),
        Some(AttrKind::Strided { strides, offset }) => {
            strides.iter().chain([offset]).filter(|step| step.is_none()).count()
        }
        Some(_) => return Ok(()),
    };
    rules::count("symbols", symbols.len(), needed..=needed)
}

fn verify_realloc(module: &Module, op: Op, types: Types) -> Checked {
    require(types[..2].iter().all(|&ty| module.rank(ty) == Some(1)), "works on one dimension")?;
    verify_sizes(module, types[1], module.operands(op).len() - 1)?;
    keeps_element(module, op, types).and(keeps_space(module, types))
}

fn verify_atomic(module: &Module, _: Op, [memref, value, result]: Types) -> Checked {
    let is_right = module.element_type(memref) == Some(value) && value == result;
    require(is_right, "needs its element type as its value and result")
}

fn verify_atomic_yield(module: &Module, op: Op) -> Checked {
    let parent = rules::parent(module, op, &["memref.generic_atomic_rmw"])?;
    rules::are_like_results(module, "operands", module.operands(op), parent)
}

fn verify_cast(module: &Module, op: Op, types: Types) -> Checked {
    require(types[..2].iter().any(|&ty| module.rank(ty).is_some()), "needs a rank on one side")?;
    is_alike(module, op, types).and(keeps_space(module, types))
}

fn verify_lists(module: &Module, op: Op, lengths: [usize; 3]) -> Checked {
    SLICE[1..].iter().zip(lengths).try_for_each(|(key, length)| {
        let what = key.trim_start_matches("static_");
        rules::count(what, mixed::numbers(module, op, key)?.len(), length..=length)
    })
}

fn verify_reinterpret(module: &Module, op: Op, types: Types) -> Checked {
    let rank = rank(module, types[1])?;
    verify_lists(module, op, [1, rank, rank])?;
    keeps_element(module, op, types).and(keeps_space(module, types))
}

fn verify_subview(module: &Module, op: Op, types: Types) -> Checked {
    verify_lists(module, op, [rank(module, types[0])?; 3])?;
    RankedMemRef.check(module, types[1])?;
    // The result has the sizes, in order, and may leave out some that are 1.
    let mut extents = module.shape(types[1]).unwrap_or_default().into_iter().peekable();
    let sizes =
        mixed::numbers(module, op, SLICE[2])?.into_iter().map(|size| u64::try_from(size).ok());
    let all_fit =
        sizes.into_iter().all(|size| extents.next_if_eq(&size).is_some() || size == Some(1));
    require(all_fit && extents.next().is_none(), "needs a result with the given sizes")?;
    keeps_element(module, op, types).and(keeps_space(module, types))
}

fn verify_view(module: &Module, op: Op, types: Types) -> Checked {
    let is_bytes =
        module.rank(types[0]) == Some(1) && module.element_type(types[0]) == Some(Type::I8);
    require(is_bytes, "needs a memref of i8 with one dimension")?;
    verify_sizes(module, types[1], module.operands(op).len() - 2).and(keeps_space(module, types))
}

fn verify_transpose(module: &Module, op: Op, types: Types) -> Checked {
    let (from, to) = (rank(module, types[0])?, rank(module, types[1])?);
    let is_permutation = |attr| match module.attr_kind(attr) {
        AttrKind::AffineMap(map) => {
            [map.dims(), map.results().len(), to] == [from; 3]
                && (0..from).all(|dim| map.results().contains(&AffineExpr::dim(dim)))
        }
        _ => false,
    };
    rules::optional_attr(module, op, "permutation", "a permutation of its rank", is_permutation)?;
    keeps_element(module, op, types)
}

/// Checks that the groups list the extents of `wide` in order, one group for each of `narrow`.
fn verify_groups(module: &Module, op: Op, wide: Type, narrow: Type) -> Checked {
    let groups = rules::attr(module, op, "reassociation", "lists of numbers", |attr| {
        module
            .as_array(attr)?
            .iter()
            .map(|&group| module.as_array(group))
            .collect::<Option<Vec<_>>>()
    })?;
    let (wide_rank, narrow_rank) = (rank(module, wide)?, rank(module, narrow)?);
    rules::count("groups", groups.len(), narrow_rank..=narrow_rank)?;
    let members = groups.iter().copied().flatten().map(|&member| module.as_int(member));
    let is_in_order = groups.is_empty() || members.eq((0..wide_rank as i128).map(Some));
    require(is_in_order, "needs groups that list each dimension once, in order")?;
    keeps_element(module, op, [wide, narrow, narrow])
}

fn verify_expand(module: &Module, op: Op, [from, to, _]: Types) -> Checked {
    let (sizes, rank) =
        (mixed::numbers(module, op, "static_output_shape")?.len(), rank(module, to)?);
    rules::count("sizes", sizes, rank..=rank)?;
    verify_groups(module, op, to, from)
}
