//! What a function does with pointers, sizes and numbers, with no regard to order.
//!
//! A variable stands for all the values that it ever has. Structs and symbols are numbered by their
//! positions in the unit's facts. A value of one of the program's structs is the address of an
//! object that holds it, and a struct of a system header is one large scalar.

use serde::{Deserialize, Serialize};

pub type Var = u32;

/// The variable that never has a value.
pub const NOTHING: Var = 0;
pub const RESULT: Var = 1;

/// A struct and the position of one of its fields.
pub type Field = (u32, u32);

/// A function, or the initialiser of a variable.
#[derive(Default, Serialize, Deserialize)]
pub struct Code {
    pub params: Vec<Argument>,
    /// The struct that it returns by value.
    pub result: Option<u32>,
    pub variables: u32,
    pub ops: Vec<Op>,
}

/// Where an op has a result, that comes first.
#[derive(Clone, Serialize, Deserialize)]
pub enum Op {
    Number(Var, Range),
    /// The length of a string.
    Length(Var),
    /// The size of some structs.
    Size(Var, u32, Range),
    Offset(Var, Vec<Field>),
    /// A string literal of so many characters, with its terminator; 0 if that is not known.
    Literal(Var, u32, Option<Box<Format>>),
    /// The variable is the address of this field, whose struct may be at a null pointer.
    Unbased(Var, Field),
    /// The address of a symbol.
    Symbol(Var, u32),
    /// The address of an object of this call, and whether it asks for an alignment.
    Object(Var, Element, bool),
    /// The address of this many bytes of this call.
    Buffer(Var, Var),
    Copy(Var, Var),
    /// The address of a field.
    Field(Var, Var, Field),
    /// The same for a member of a union that is read, with what is known of the tags beside it.
    Variant(Var, Var, Field, Vec<Guard>),
    /// A pointer moved by a number of elements.
    Step(Var, Var, Var, Element, Stride),
    /// And whether it is an integer, which is 0 until something is stored.
    Load(Var, Var, Scalar, bool),
    /// Pointer, value.
    Store(Var, Var, Scalar),
    /// A whole struct is assigned: to, from.
    Assign(Var, Var, u32),
    Binary(Var, Operator, Var, Var),
    /// The operand, and all beyond it upward or else downward. A counter gets there at once.
    Grow(Var, Var, bool),
    /// Those values of the first operand that stand in a relation to the second.
    Narrow(Var, Var, Relation, Var),
    /// Those pointers whose field at the end of this path may have one of these values.
    Select(Var, Var, Vec<Field>, Tags),
    /// The first operand, if the second may have one of these values.
    When(Var, Var, Var, Tags),
    /// The operand in an integer of this many bits, and whether that is signed.
    Truncate(Var, Var, u32, bool),
    /// An integer is taken for a pointer.
    Point(Var, Var),
    /// Whether it is by order, or only for equality.
    Compare(Var, Var, bool),
    /// One pointer less another.
    Difference(Var, Var, Var, Element),
    /// The result, the callee and the arguments.
    Call(Argument, Var, Vec<Argument>),
    /// The next so many ops happen apart for each value of the operand.
    Each(Var, Var, u32),
    /// The arguments behind the `...` of this call.
    Extras(Var),
    /// One of those, with the other types that this function takes from them.
    Extra(Argument, Var, Vec<String>),
    /// The value is used as a plain number, in a way that is not followed.
    Observe(Var),
    /// The pointer is taken to be more aligned than its type asks for.
    Aligned(Var),
    /// Assembly gets the value, or gives it.
    Assembly(Var),
    FromAssembly(Var),
}

impl Op {
    /// Its result or the pointer that it writes through, and its first two operands.
    pub fn variables(&self) -> [Var; 3] {
        use Op::*;
        match *self {
            Number(to, _)
            | Length(to)
            | Size(to, ..)
            | Offset(to, _)
            | Literal(to, ..)
            | Unbased(to, _)
            | Symbol(to, _) => [to, NOTHING, NOTHING],
            Object(to, ..) | Extras(to) | FromAssembly(to) => [to, NOTHING, NOTHING],
            Observe(a) | Aligned(a) | Assembly(a) => [NOTHING, a, NOTHING],
            Compare(a, b, _) => [NOTHING, a, b],
            Buffer(to, a)
            | Copy(to, a)
            | Field(to, a, _)
            | Variant(to, a, ..)
            | Load(to, a, ..) => [to, a, NOTHING],
            Store(to, a, _)
            | Assign(to, a, _)
            | Grow(to, a, _)
            | Select(to, a, ..)
            | Truncate(to, a, ..) => [to, a, NOTHING],
            Point(to, a)
            | Call(Argument(to, _), a, _)
            | Each(to, a, _)
            | Extra(Argument(to, _), a, _) => [to, a, NOTHING],
            Step(to, a, b, ..)
            | Binary(to, _, a, b)
            | Narrow(to, a, _, b)
            | When(to, a, b, _)
            | Difference(to, a, b, _) => [to, a, b],
        }
    }
}

/// What a string does as a format.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Format {
    /// `printf` takes a width from an argument.
    pub takes_width: bool,
    pub least_printed: u32,
    /// The bytes that `scanf` may store through each argument, or 0 if only its input says.
    pub scanned: Vec<u32>,
}

/// What a pointer steps over, or what an object is made of.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Element {
    /// So many of a struct; 0 if that is not known.
    Records(u32, u64),
    /// So many bytes of anything else; 0 if that is not known.
    Bytes(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stride {
    Forward,
    Back,
    /// Forward, from an array that the expression itself names.
    Index,
    /// Back, and no further than the start of the array.
    Within,
}

/// The size and the alignment of an access. A field that is named has the size 0, and so has a
/// character that a loop has just found in its string.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Scalar(pub u64, pub u64);

#[derive(Clone, Serialize, Deserialize)]
pub struct Argument(pub Var, pub Class);

/// The type of an argument.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    /// A number, or a struct of a system header.
    Plain,
    Record(u32),
    /// `void *`.
    Untyped,
    /// `char *`.
    Text,
    /// `stderr` itself.
    ErrorStream,
    /// `stdout` itself.
    OutputStream,
    /// Any other pointer, with the size of what it points to, or 0, and a name for that.
    Typed(u64, String),
}

impl Class {
    pub fn name(&self) -> Option<String> {
        match self {
            Class::Typed(_, name) => Some(name.clone()),
            Class::Text => Some("char".into()),
            Class::Record(_) => Some("struct".into()),
            _ => None,
        }
    }

    pub fn record(&self) -> Option<u32> {
        if let Class::Record(record) = self { Some(*record) } else { None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Relation {
    pub fn holds(self, left: i128, right: i128) -> bool {
        match self {
            Relation::Equal => left == right,
            Relation::Unequal => left != right,
            Relation::Less => left < right,
            Relation::AtMost => left <= right,
            Relation::Greater => left > right,
            Relation::AtLeast => left >= right,
        }
    }

    pub fn negated(self) -> Relation {
        use Relation::*;
        [Unequal, Equal, AtLeast, Greater, AtMost, Less][self as usize]
    }

    pub fn swapped(self) -> Relation {
        use Relation::*;
        [Equal, Unequal, Greater, AtLeast, Less, AtMost][self as usize]
    }

    pub fn is_order(self) -> bool {
        !matches!(self, Relation::Equal | Relation::Unequal)
    }
}

/// The least and the greatest of some numbers. The ends of `i64` mean that there is no bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Range(pub i64, pub i64);

impl Range {
    pub const ANY: Range = Range(i64::MIN, i64::MAX);
    pub const NATURAL: Range = Range(0, i64::MAX);
    pub const ZERO: Range = Range(0, 0);
    pub const ONE: Range = Range(1, 1);

    pub fn of(value: i64) -> Range {
        Range(value, value)
    }

    /// A number such as `SIZE_MAX` is no bound, and is not -1.
    pub fn saturated(value: i128) -> Range {
        Range::of(value.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }

    pub fn is_bounded(self) -> bool {
        self.1 != i64::MAX
    }

    pub fn join(self, other: Range) -> Range {
        Range(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn contains(self, other: Range) -> bool {
        self.join(other) == self
    }

    pub fn plus(self, other: Range) -> Range {
        let add =
            |a: i64, b: i64, open| if a == open || b == open { open } else { a.saturating_add(b) };
        Range(add(self.0, other.0, i64::MIN), add(self.1, other.1, i64::MAX))
    }

    pub fn negated(self) -> Range {
        let negate = |end: i64| if end == i64::MAX { i64::MIN } else { end.saturating_neg() };
        Range(negate(self.1), negate(self.0))
    }

    pub fn times(self, other: Range) -> Range {
        let product = |a: i64, b: i64| match (
            a.unsigned_abs().max(b.unsigned_abs()),
            a.signum() * b.signum(),
        ) {
            (most, -1) if most >= i64::MAX as u64 => Range::of(i64::MIN),
            _ => Range::of(a.saturating_mul(b)),
        };
        let by = |a| product(a, other.0).join(product(a, other.1));
        by(self.0).join(by(self.1))
    }

    /// What an operator can give, short of an overflow.
    pub fn apply(self, operator: Operator, other: Range) -> Range {
        let (is_natural, by_natural) = (self.0 >= 0, other.0 >= 0);
        match operator {
            Operator::Add => self.plus(other),
            Operator::Subtract => self.plus(other.negated()),
            Operator::Multiply => self.times(other),
            Operator::ShiftLeft if Range(0, 62).contains(other) => {
                self.times(Range(1 << other.0, 1 << other.1))
            }
            Operator::Divide if is_natural && by_natural && self.is_bounded() => {
                Range(0, self.1 / other.0.max(1))
            }
            Operator::ShiftRight if is_natural && self.is_bounded() => {
                Range(0, self.1 >> other.0.clamp(0, 63))
            }
            Operator::Divide if is_natural && by_natural => Range::NATURAL,
            Operator::ShiftRight if is_natural => Range::NATURAL,
            Operator::Remainder if by_natural && other.is_bounded() => {
                Range(if is_natural { 0 } else { i64::MIN }, (other.1 - 1).max(0))
            }
            Operator::BitAnd if is_natural && by_natural => Range(0, self.1.min(other.1)),
            Operator::BitAnd if is_natural || by_natural => {
                Range(0, if is_natural { self.1 } else { other.1 })
            }
            Operator::BitOr if self.0 == self.1 && other.0 == other.1 => {
                Range::of(self.0 | other.0)
            }
            Operator::BitOr | Operator::BitXor if is_natural && by_natural => {
                Range(0, i64::MAX >> ((self.1 | other.1 | 1).leading_zeros() - 1))
            }
            _ => Range::ANY,
        }
    }
}

/// Some values of a tag, or all but those.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tags {
    Only(Vec<i64>),
    Except(Vec<i64>),
}

impl Tags {
    pub const ALL: Tags = Tags::Except(Vec::new());

    pub fn has(&self, value: i64) -> bool {
        match self {
            Tags::Only(values) => values.contains(&value),
            Tags::Except(values) => !values.contains(&value),
        }
    }

    pub fn complement(self) -> Tags {
        match self {
            Tags::Only(values) => Tags::Except(values),
            Tags::Except(values) => Tags::Only(values),
        }
    }

    pub fn and(&self, other: &Tags) -> Tags {
        match (self, other) {
            (Tags::Only(values), rest) | (rest, Tags::Only(values)) => {
                Tags::Only(values.iter().copied().filter(|value| rest.has(*value)).collect())
            }
            (Tags::Except(some), Tags::Except(more)) => Tags::Except(
                some.iter().chain(more.iter().filter(|value| self.has(**value))).copied().collect(),
            ),
        }
    }

    pub fn or(&self, other: &Tags) -> Tags {
        self.clone().complement().and(&other.clone().complement()).complement()
    }

    pub fn meets(&self, other: &Tags) -> bool {
        self.and(other) != Tags::Only(Vec::new())
    }
}

/// A field that is known to have one of some values.
pub type Guard = (Field, Tags);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Operator::*, *};

    fn range_and_member() -> impl Strategy<Value = (Range, i64)> {
        let slack = || prop_oneof![(0..40i64).prop_map(Some), Just(None)];
        (-40..40i64, slack(), slack()).prop_map(|(member, below, above)| {
            let low = below.map_or(i64::MIN, |below| member - below);
            (Range(low, above.map_or(i64::MAX, |above| member + above)), member)
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn a_range_holds_every_result((left, a) in range_and_member(), (right, b) in range_and_member()) {
            let shift = u32::try_from(b).ok();
            let results = [
                (Add, Some(a + b)), (Subtract, Some(a - b)), (Multiply, Some(a * b)),
                (Divide, a.checked_div(b)), (Remainder, a.checked_rem(b)),
                (BitAnd, Some(a & b)), (BitOr, Some(a | b)), (BitXor, Some(a ^ b)),
                (ShiftLeft, shift.map(|by| a << by)), (ShiftRight, shift.map(|by| a >> by)),
            ];
            for (operator, result) in results {
                let range = left.apply(operator, right);
                prop_assert!(result.is_none_or(|result| range.contains(Range::of(result))), "{operator:?}");
            }
        }
    }
}
