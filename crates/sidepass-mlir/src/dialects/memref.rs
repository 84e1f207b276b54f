//! The ops of the `memref` dialect that are rows of data.

use sidepass_ir::{AttrKind, Module, Op, Signedness, Type, TypeKind};

use super::arith::{A, CAST};
use super::format::Item::{
    self, Attrs, Choice, Indices, List, Map, Mixed, Number, Operand, OptionalList, Property, State,
    Text,
};
use super::format::{COLON, COMMA, Format, INDEX, SPACE, T0, T1, T2, TO, Ty, Types};
use super::memref_views::{
    SLICE, is_alike, verify_cast, verify_collapse, verify_expand, verify_realloc,
    verify_reinterpret, verify_reshape, verify_sizes, verify_space_cast, verify_subview,
    verify_transpose, verify_view,
};
use super::rules::Class::{Any, MemRef, RankedMemRef};
use super::rules::{self, Checked, SEGMENTS, require};
use super::{Row, pure, reading, terminator, trapping, writing};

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
    ("memory_space_cast", pure(&view(CAST).rule(verify_space_cast))),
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
.rule(|module, op, types| verify_realloc(module, op, types).and(verify_alignment(module, op)));

const ACCESS: &[&str] = &["nontemporal", "alignment"];
const LOAD: Format = Format::new(
    &[SPACE, A, Indices(0), Attrs, COLON, State(0)],
    &[Ty::ElementOf(0)],
    &[RankedMemRef],
)
.with(ACCESS)
.rule(|module, op, _| verify_alignment(module, op));
const STORE: Format = Format::new(
    &[SPACE, Operand(Ty::ElementOf(0)), COMMA, A, Indices(0), Attrs, COLON, State(0)],
    &[],
    &[RankedMemRef],
)
.with(ACCESS)
.rule(|module, op, _| verify_alignment(module, op));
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
], &[], &[RankedMemRef]).with(&["isWrite", "localityHint", "isDataCache"]).rule(verify_prefetch);

const ATOMIC_KINDS: &[&str] = &[
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf",
    "mins", "minu", "mulf", "muli", "ori", "xori",
];
#[rustfmt::skip]
const ATOMIC: Format = Format::new(&[
    SPACE, Choice("kind", ATOMIC_KINDS, Type::I64), SPACE, Operand(T1), COMMA, A, Indices(0), Attrs,
    COLON, Text("("), State(1), COMMA, State(0), Text(")"), Text(" -> "), State(2),
], &[T2], &[RankedMemRef, Any, Any]).with(&["kind"]).rule(verify_atomic);

#[rustfmt::skip]
const DMA_START: Format = Format::new(&[
    SPACE, A, Indices(0), COMMA, Operand(T1), Indices(1), COMMA, Operand(INDEX), COMMA,
    Operand(T2), Indices(2), OptionalList(", ", ""), Attrs,
    COLON, State(0), COMMA, State(1), COMMA, State(2),
], &[], &[RankedMemRef; 3]).rule(verify_dma);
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
        .rule(verify_collapse);
#[rustfmt::skip]
const EXPAND: Format = view(&[
    SPACE, A, SPACE, GROUPS, Text(" output_shape "), Mixed("static_output_shape"), Attrs,
    COLON, State(0), Text(" into "), State(1),
]).with(&["reassociation", "static_output_shape"]).rule(verify_expand);
#[rustfmt::skip]
const RESHAPE: Format = Format::new(&[
    SPACE, A, Text("("), Operand(T2), Text(")"), Attrs,
    COLON, Text("("), State(0), COMMA, State(2), Text(")"), Text(" -> "), State(1),
], &[T1], &[MemRef, MemRef, RankedMemRef]).rule(verify_reshape);

fn verify_alignment(module: &Module, op: Op) -> Checked {
    let is_power = |attr| module.as_int(attr).is_some_and(|n| n > 0 && n.count_ones() == 1);
    rules::optional_attr(module, op, "alignment", "a power of two", is_power)
}

fn verify_alloc(module: &Module, op: Op, [ty, ..]: Types) -> Checked {
    let [sizes, symbols] = rules::segments(module, op)?;
    verify_sizes(module, ty, sizes.len())?;
    verify_alignment(module, op)?;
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

fn verify_prefetch(module: &Module, op: Op, _: Types) -> Checked {
    let is_level = |attr| matches!(module.as_int(attr), Some(0..=3));
    rules::optional_attr(module, op, "localityHint", "a number from 0 to 3", is_level)
}

fn verify_dma(module: &Module, op: Op, types: Types) -> Checked {
    let indices: usize = types.iter().filter_map(|&ty| module.rank(ty)).sum();
    let strides = module.operands(op).len() - indices - types.len() - 1;
    require(matches!(strides, 0 | 2), "needs both a stride and a count for it, or neither")
}

fn verify_atomic(module: &Module, op: Op, [memref, value, result]: Types) -> Checked {
    let is_right = module.element_type(memref) == Some(value) && value == result;
    require(is_right, "needs its element type as its value and result")?;
    let code = rules::attr(module, op, "kind", "a number", |attr| module.as_int(attr))?;
    let kind = ATOMIC_KINDS[code as usize];
    // MLIR 22 lets `maxnumf` and `minnumf` take integers.
    let fits = match module.type_kind(value) {
        TypeKind::Float(_) => kind == "assign" || kind.ends_with('f'),
        TypeKind::Int(_, Signedness::Signless) => !kind.ends_with('f') || kind.ends_with("numf"),
        _ => false,
    };
    require(fits, format_args!("cannot apply {kind} to its element type"))
}

fn verify_atomic_yield(module: &Module, op: Op) -> Checked {
    let parent = rules::parent(module, op, &["memref.generic_atomic_rmw"])?;
    rules::are_like_results(module, "operands", module.operands(op), parent)
}
