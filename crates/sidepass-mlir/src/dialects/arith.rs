//! The `arith` dialect.

use std::cmp::Ordering;

use sidepass_ir::text::syntax::{Custom, OpParts, Parsed, Parser, Printer};
use sidepass_ir::{Module, Op, Signedness, Type, TypeKind};

use super::flags::{FASTMATH, OVERFLOW};
use super::format::Item::{self, Attrs, Choice, FlagSet, Operand, OptionalChoice, State, Switch};
use super::format::{COLON, COMMA, Format, SPACE, T0, T1, T2, TO, Ty, Types};
use super::rules::Class::{self, Any, FixedIntLike, FloatLike, IntLike};
use super::rules::{self, Checked, require};
use super::{Row, commutative, pure, trapping};

pub const OPS: &[Row] = &[
    ("constant", pure(&CONSTANT).verify(verify_constant)),
    ("select", pure(&Custom::new(parse_select, print_select)).verify(verify_select)),
    ("addi muli", commutative(&OVERFLOWING)),
    ("subi shli", pure(&OVERFLOWING)),
    ("andi ori xori maxsi maxui minsi minui", commutative(&INT_BINARY)),
    ("shrsi shrui", pure(&EXACT)),
    ("divsi divui", trapping(&EXACT)),
    ("ceildivsi ceildivui floordivsi remsi remui", trapping(&INT_BINARY)),
    ("addui_extended", commutative(&ADD_EXTENDED)),
    ("mulsi_extended mului_extended", commutative(&Format::new(BINARY, &[T0, T0], &[IntLike]))),
    ("addf mulf maximumf maxnumf minimumf minnumf", commutative(&FLOAT_BINARY)),
    ("subf divf remf", pure(&FLOAT_BINARY)),
    ("negf", pure(&FLOAT_UNARY)),
    ("cmpi", pure(&CMPI)),
    ("cmpf", pure(&CMPF)),
    ("extsi extui", pure(&cast(CAST, &[FixedIntLike; 2]).rule(widens))),
    ("trunci", pure(&cast(TRUNCI, &[FixedIntLike; 2]).with(&["overflowFlags"]).rule(narrows))),
    (
        "extf",
        pure(&cast(EXTF, &[FloatLike; 2]).with(&["fastmath"]).keep_empty_flags().rule(widens)),
    ),
    ("truncf", pure(&cast(TRUNCF, &[FloatLike; 2]).with(ROUNDED).keep_empty_flags().rule(narrows))),
    ("sitofp uitofp", pure(&cast(CAST, &[FixedIntLike, FloatLike]))),
    ("fptosi fptoui", pure(&cast(CAST, &[FloatLike, FixedIntLike]))),
    ("index_cast index_castui", pure(&cast(CAST, &[Any; 2]).rule(casts_index))),
    ("bitcast", pure(&cast(CAST, &[Any; 2]).rule(keeps_bits))),
    ("scaling_extf", pure(&scaling(SCALING_EXTF).with(&["fastmath"]).rule(widens))),
    ("scaling_truncf", pure(&scaling(SCALING_TRUNCF).with(ROUNDED).rule(narrows))),
];

pub const A: Item = Operand(T0);
pub const FAST: Item = FlagSet(FASTMATH);

const BINARY: &[Item] = &[SPACE, A, COMMA, A, Attrs, COLON, State(0)];
pub const INT_BINARY: Format = Format::new(BINARY, &[T0], &[IntLike]);
const OVERFLOWING: Format = Format::new(
    &[SPACE, A, COMMA, A, FlagSet(OVERFLOW), Attrs, COLON, State(0)],
    &[T0],
    &[IntLike],
)
.with(&["overflowFlags"]);
const EXACT: Format = Format::new(
    &[SPACE, A, COMMA, A, Switch("exact", "isExact"), Attrs, COLON, State(0)],
    &[T0],
    &[IntLike],
)
.with(&["isExact"]);
const ADD_EXTENDED: Format = Format::new(
    &[SPACE, A, COMMA, A, Attrs, COLON, State(0), COMMA, State(1)],
    &[T0, T1],
    &[IntLike, Any],
)
.rule(|module, _, [sum, carry, _]| {
    let is_right = *module.type_kind(carry) == rules::with_element(module, sum, Type::I1);
    require(is_right, "needs i1 in the shape of its operands as its second result")
});

/// An op on floats, with fast-math flags.
pub const fn float(items: &'static [Item], results: &'static [Ty]) -> Format {
    Format::new(items, results, &[FloatLike]).with(&["fastmath"])
}

pub const UNARY_FAST: &[Item] = &[SPACE, A, FAST, Attrs, COLON, State(0)];
pub const FLOAT_UNARY: Format = float(UNARY_FAST, &[T0]);
pub const FLOAT_BINARY: Format = float(&[SPACE, A, COMMA, A, FAST, Attrs, COLON, State(0)], &[T0]);

const INT_PREDICATE: Item = Choice(
    "predicate",
    &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"],
    Type::I64,
);
#[rustfmt::skip]
const FLOAT_PREDICATE: Item = Choice("predicate", &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
    "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
], Type::I64);
const CMPI: Format = Format::new(
    &[SPACE, INT_PREDICATE, COMMA, A, COMMA, A, Attrs, COLON, State(0)],
    &[Ty::BoolLike(0)],
    &[IntLike],
)
.with(&["predicate"]);
const CMPF: Format = float(
    &[SPACE, FLOAT_PREDICATE, COMMA, A, COMMA, A, FAST, Attrs, COLON, State(0)],
    &[Ty::BoolLike(0)],
)
.with(&["predicate", "fastmath"]);

const ROUNDED: &[&str] = &["roundingmode", "fastmath"];
const ROUNDING: Item = OptionalChoice(
    "roundingmode",
    &["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"],
    Type::I32,
);
pub const CAST: &[Item] = &[SPACE, A, Attrs, COLON, State(0), TO, State(1)];
const TRUNCI: &[Item] = &[SPACE, A, FlagSet(OVERFLOW), Attrs, COLON, State(0), TO, State(1)];
const EXTF: &[Item] = &[SPACE, A, FAST, Attrs, COLON, State(0), TO, State(1)];
const TRUNCF: &[Item] = &[SPACE, A, ROUNDING, FAST, Attrs, COLON, State(0), TO, State(1)];
const SCALE: Item = Operand(T2);
const SCALING_EXTF: &[Item] =
    &[SPACE, A, COMMA, SCALE, FAST, Attrs, COLON, State(0), COMMA, State(2), TO, State(1)];
const SCALING_TRUNCF: &[Item] = &[
    SPACE,
    A,
    COMMA,
    SCALE,
    ROUNDING,
    FAST,
    Attrs,
    COLON,
    State(0),
    COMMA,
    State(2),
    TO,
    State(1),
];

const fn cast(items: &'static [Item], classes: &'static [Class]) -> Format {
    Format::new(items, &[T1], classes).rule(keeps_shape)
}

const fn scaling(items: &'static [Item]) -> Format {
    cast(items, &[FloatLike; 3]).keep_empty_flags()
}

pub fn keeps_shape(module: &Module, _: Op, [from, to, _]: Types) -> Checked {
    require(rules::shapes_agree(module, from, to), "needs types of the same shape")
}

fn elements(module: &Module, [from, to, _]: Types) -> [Type; 2] {
    [from, to].map(|ty| module.element_type(ty).unwrap_or(ty))
}

fn changes_width(module: &Module, op: Op, types: Types, change: Ordering, rule: &str) -> Checked {
    keeps_shape(module, op, types)?;
    let [from, to] = elements(module, types).map(|ty| module.width(ty));
    require(to.is_some() && to.cmp(&from) == change, rule)
}

fn widens(module: &Module, op: Op, types: Types) -> Checked {
    changes_width(module, op, types, Ordering::Greater, "needs a result wider than its operand")
}

fn narrows(module: &Module, op: Op, types: Types) -> Checked {
    changes_width(module, op, types, Ordering::Less, "needs a result narrower than its operand")
}

fn keeps_bits(module: &Module, op: Op, types: Types) -> Checked {
    let is_plain = |&ty: &Type| {
        matches!(module.type_kind(ty), TypeKind::Int(_, Signedness::Signless) | TypeKind::Float(_))
    };
    require(elements(module, types).iter().all(is_plain), "works on signless integers and floats")?;
    changes_width(module, op, types, Ordering::Equal, "needs a result as wide as its operand")
}

fn casts_index(module: &Module, op: Op, types: Types) -> Checked {
    keeps_shape(module, op, types)?;
    match elements(module, types) {
        [Type::INDEX, other] | [other, Type::INDEX] => FixedIntLike.check(module, other),
        _ => Err("needs index on one side".into()),
    }
}

const CONSTANT: Custom = Custom::new(parse_constant, print_constant).with_properties(&["value"]);

fn parse_constant(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    p.attr_dict(op)?;
    let (start, value) = (p.offset(), p.attr()?);
    let Some(ty) = p.module().attr_type(value) else {
        return p.fail_at(start, "expected a number or elements, with a type");
    };
    p.set(op, "value", value);
    op.results.push(ty);
    Ok(())
}

fn print_constant(p: &mut Printer<'_>, op: Op) {
    let value = p.module().attr(op, "value");
    p.attr_dict(op, &["value"]).put(" ").list(value);
}

fn verify_constant(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 0..=0, 1..=1, 0..=0)?;
    let ty = rules::attr(module, op, "value", "a number or elements", |a| module.attr_type(a))?;
    rules::have_types(module, "results", module.results(op), [ty].into_iter())?;
    match module.type_kind(ty) {
        TypeKind::Int(..) => IntLike.check(module, ty),
        _ => Ok(()),
    }
}

fn parse_select(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let operands = p.separated(Parser::operand)?;
    p.attr_dict(op)?;
    let first = p.colon_type()?;
    let (condition, ty) = p.after(",", Parser::ty)?.map_or((Type::I1, first), |ty| (first, ty));
    op.operands = p.resolve_all(&operands, &[condition, ty, ty])?;
    op.results.push(ty);
    Ok(())
}

fn print_select(p: &mut Printer<'_>, op: Op) {
    let operands = p.module().operands(op);
    let stated = if p.module().type_of(operands[0]) == Type::I1 { 1..2 } else { 0..2 };
    p.put(" ").list(operands).attr_dict(op, &[]).put(" : ").types_of(&operands[stated]);
}

fn verify_select(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 3..=3, 1..=1, 0..=0)?;
    let operands = module.operands(op);
    operands[1..]
        .chunks(1)
        .try_for_each(|arm| rules::are_like_results(module, "choices", arm, op))?;
    let [condition, ty] = [0, 1].map(|index| module.type_of(operands[index]));
    let is_mask = || *module.type_kind(condition) == rules::with_element(module, ty, Type::I1);
    require(condition == Type::I1 || is_mask(), "needs i1, or i1 in its shape, as its condition")
}
