//! Patterns over integer arithmetic, and rules that rewrite it.
//!
//! ```
//! use sidepass_sdk::pattern::*;
//! use sidepass_sdk::prelude::*;
//!
//! # fn run(func: &mut Function) {
//! let rules = [
//!     Rule::new((X + Y) - Y, X),
//!     Rule::new(X * C, X << computed(|it| it.unsigned(C).ilog2().into()))
//!         .when(|it| it.unsigned(C).is_power_of_two()),
//! ];
//! let outcome = func.rewrite(&rules, 10_000);
//! # }
//! ```
//!
//! A pattern looks through copies, which GCC has many of before it optimizes. It matches a
//! commutative op or a compare either way round, and `x - 1` also where a compiler has `x + -1`.
//! Arithmetic wraps around, in what a rule matches and in what it builds. `>>` fills with zeros.

mod fold;
mod matching;
mod rewrite;

use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use sidepass_ir::host::{Opcode, Predicate};

pub use matching::Match;
pub use rewrite::{Rewritten, Rule};

/// A tree of ops, with variables and constants as its leaves.
#[derive(Clone, Debug)]
pub struct Pattern(Node);

#[derive(Clone, Debug)]
enum Node {
    /// The number of a variable. Those from [`FIRST_CONSTANT`] on match only constants.
    Variable(usize),
    Int(i128),
    Computed(fn(&Match) -> i128),
    Op(Opcode, Vec<Pattern>),
    Compare(Predicate, Vec<Pattern>),
}

const NAMES: [&str; 5] = ["x", "y", "z", "c", "d"];
const FIRST_CONSTANT: usize = 3;

/// Any value. Where it stands twice, it is the same one.
pub const X: Pattern = Pattern(Node::Variable(0));
/// Any value.
pub const Y: Pattern = Pattern(Node::Variable(1));
/// Any value.
pub const Z: Pattern = Pattern(Node::Variable(2));
/// Any integer constant.
pub const C: Pattern = Pattern(Node::Variable(3));
/// Any integer constant.
pub const D: Pattern = Pattern(Node::Variable(4));

/// Any arithmetic op that has no detail, such as `op(Opcode::UDiv, [X, C])`.
pub fn op(opcode: Opcode, operands: impl IntoIterator<Item = Pattern>) -> Pattern {
    Pattern(Node::Op(opcode, operands.into_iter().collect()))
}

/// A compare of integers or pointers.
pub fn compare(predicate: Predicate, lhs: impl Into<Pattern>, rhs: impl Into<Pattern>) -> Pattern {
    Pattern(Node::Compare(predicate, vec![lhs.into(), rhs.into()]))
}

/// In what a rule builds, a constant that follows from the match. It matches nothing.
pub fn computed(constant: fn(&Match) -> i128) -> Pattern {
    Pattern(Node::Computed(constant))
}

impl From<i32> for Pattern {
    fn from(number: i32) -> Self {
        Pattern(Node::Int(number.into()))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $opcode:ident $sign:literal)*) => {
        $(impl<R: Into<Pattern>> $trait<R> for Pattern {
            type Output = Pattern;

            fn $method(self, rhs: R) -> Pattern {
                op(Opcode::$opcode, [self, rhs.into()])
            }
        })*

        const SIGNS: &[(Opcode, &str)] = &[$((Opcode::$opcode, $sign)),*];
    };
}

operators! {
    Add add Add "+"
    Sub sub Sub "-"
    Mul mul Mul "*"
    BitAnd bitand And "&"
    BitOr bitor Or "|"
    BitXor bitxor Xor "^"
    Shl shl Shl "<<"
    Shr shr LShr ">>"
}

impl Neg for Pattern {
    type Output = Pattern;

    fn neg(self) -> Pattern {
        Pattern::from(0) - self
    }
}

impl Not for Pattern {
    type Output = Pattern;

    fn not(self) -> Pattern {
        self ^ -1
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign_of = |opcode: &Opcode| SIGNS.iter().find(|it| it.0 == *opcode).map(|it| it.1);
        let nested = |operand: &Pattern| match &operand.0 {
            Node::Op(opcode, _) if sign_of(opcode).is_some() => format!("({operand})"),
            _ => operand.to_string(),
        };
        let list = |operands: &[Pattern]| {
            operands.iter().map(Pattern::to_string).collect::<Vec<_>>().join(", ")
        };
        match &self.0 {
            Node::Variable(number) => f.write_str(NAMES[*number]),
            Node::Int(number) => write!(f, "{number}"),
            Node::Computed(_) => f.write_str("k"),
            Node::Op(opcode, operands) => match (sign_of(opcode), &operands[..]) {
                (Some(sign), [lhs, rhs]) => write!(f, "{} {sign} {}", nested(lhs), nested(rhs)),
                _ => {
                    write!(f, "{}({})", opcode.as_str().trim_start_matches("host."), list(operands))
                }
            },
            Node::Compare(predicate, operands) => {
                write!(f, "{}({})", format!("{predicate:?}").to_lowercase(), list(operands))
            }
        }
    }
}
