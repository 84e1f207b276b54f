//! The `math` dialect.

use super::arith::{
    A, FAST, FLOAT_BINARY, FLOAT_UNARY, INT_BINARY, UNARY_FAST, float, keeps_shape,
};
use super::format::Item::{self, Attrs, Operand, State, Text};
use super::format::{COLON, COMMA, Format, SPACE, T0, T1, TO, Ty};
use super::rules::Class::{FloatLike, IntLike};
use super::{Row, pure, trapping};

pub const OPS: &[Row] = &[
    (
        "absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor
         log log10 log1p log2 round roundeven rsqrt sin sinh sqrt tan tanh trunc",
        pure(&FLOAT_UNARY),
    ),
    ("atan2 copysign powf", pure(&FLOAT_BINARY)),
    ("absi ctlz cttz ctpop", pure(&Format::new(UNARY, &[T0], &[IntLike]))),
    ("ipowi", trapping(&INT_BINARY)),
    ("isfinite isinf isnan isnormal", pure(&float(UNARY, &[Ty::BoolLike(0)]))),
    ("sincos", pure(&float(UNARY_FAST, &[T0, T0]))),
    ("fma", pure(&float(&[SPACE, A, COMMA, A, COMMA, A, FAST, Attrs, COLON, State(0)], &[T0]))),
    ("clampf", pure(&float(CLAMP, &[T0]))),
    ("fpowi", pure(&POWER.with(&["fastmath"]).rule(keeps_shape))),
];

const UNARY: &[Item] = &[SPACE, A, Attrs, COLON, State(0)];
const CLAMP: &[Item] =
    &[SPACE, A, TO, Text("["), A, COMMA, A, Text("]"), FAST, Attrs, COLON, State(0)];
const POWER: Format = Format::new(
    &[SPACE, A, COMMA, Operand(T1), FAST, Attrs, COLON, State(0), COMMA, State(1)],
    &[T0],
    &[FloatLike, IntLike],
);
