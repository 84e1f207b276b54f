//! Sets of bytes and of wider numbers, and the cheapest vector test for each.
//!
//! A range is one signed compare, after an addition that moves its start to the least number.
//! Two ranges that differ in one bit, as `A-Z` and `a-z` do, are one range after an `or`. Where the
//! target has a byte shuffle, a set of many ranges is looked up by the two halves of the byte.

use std::fmt;
use std::ops::RangeInclusive;

use sidepass_sdk::loops::{Expr, Term};
use sidepass_sdk::prelude::*;

use super::lanes::{Lanes, Test};

/// A set of bytes.
pub struct Class([bool; 256]);

/// A byte is in the set if `low[byte & 15] & high[byte >> 4]` is not zero.
#[derive(Clone, Default)]
pub struct Nibbles {
    pub low: [u8; 16],
    pub high: [u8; 16],
}

/// The stream, if a term depends on one element of one byte and on nothing else.
fn only_byte(term: &Term) -> Option<usize> {
    let mut found = None;
    for part in term.subterms() {
        match *part.expr() {
            Expr::Element(stream) if part.bits() == 8 && found.is_none_or(|it| it == stream) => {
                found = Some(stream)
            }
            Expr::Element(_) | Expr::Value(_) | Expr::Load(_) | Expr::Other(..) => return None,
            _ => {}
        }
    }
    found
}

/// That stream, and the term's value for each byte.
pub fn results(term: &Term) -> Option<(usize, Vec<u128>)> {
    Some((only_byte(term)?, (0..256).map(|byte| term.evaluate(byte)).collect::<Option<_>>()?))
}

/// The sides of a chain of `and` or `or`. Those that test the same byte alone are joined, and are
/// left out if every byte passes an `and`.
pub fn sides(chain: &Term, opcode: Opcode) -> Vec<Term> {
    let mut sides: Vec<(Option<usize>, Term)> = Vec::new();
    for side in chain.chain(opcode) {
        let stream = only_byte(&side);
        match sides.iter_mut().find(|(known, _)| stream.is_some() && *known == stream) {
            Some((_, joined)) => *joined = joined.binary(opcode, &side),
            None => sides.push((stream, side)),
        }
    }
    let is_needless = |side: &Term| {
        opcode == Opcode::And
            && Class::of(side).is_some_and(|(_, class)| class.members().count() == 256)
    };
    sides.into_iter().map(|(_, side)| side).filter(|side| !is_needless(side)).collect()
}

impl Class {
    pub fn new(contains: impl Fn(u8) -> bool) -> Self {
        Self(std::array::from_fn(|byte| contains(byte as u8)))
    }

    /// The stream, and the bytes that pass, if a test is of one byte alone.
    pub fn of(test: &Term) -> Option<(usize, Self)> {
        let (stream, truths) = results(test)?;
        Some((stream, Self::new(|byte| truths[usize::from(byte)] != 0)))
    }

    pub fn members(&self) -> impl Iterator<Item = u8> {
        (0..=255).filter(|&byte| self.0[usize::from(byte)])
    }

    fn ranges(&self) -> Vec<RangeInclusive<u128>> {
        let members: Vec<u128> = self.members().map(u128::from).collect();
        members.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..=run[run.len() - 1]).collect()
    }

    pub fn test(&self, stream: usize, can_shuffle: bool) -> Test {
        let by_ranges = in_ranges(&Lanes::Element(stream), Type::I8, &self.ranges());
        let by_nibbles = Test::Nibbles(stream, self.nibbles());
        if can_shuffle && self.members().next().is_some() && by_nibbles.cost() < by_ranges.cost() {
            by_nibbles
        } else {
            by_ranges
        }
    }

    /// Each different row of 16 bytes gets one of eight bits.
    fn nibbles(&self) -> Vec<Nibbles> {
        let mut rows: Vec<&[bool]> = self.0.chunks(16).filter(|row| row.contains(&true)).collect();
        rows.sort_unstable();
        rows.dedup();
        let tables = |rows: &[&[bool]]| {
            let bits = |has: &dyn Fn(&[bool]) -> bool| {
                (0..rows.len()).filter(|&bit| has(rows[bit])).map(|bit| 1 << bit).sum()
            };
            Nibbles {
                low: std::array::from_fn(|low| bits(&|row| row[low])),
                high: std::array::from_fn(|high| bits(&|row| *row == self.0[16 * high..][..16])),
            }
        };
        rows.chunks(8).map(tables).collect()
    }
}

/// As a class of a regular expression.
impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_large = self.members().count() > 128;
        f.write_str(if is_large { "[^" } else { "[" })?;
        for range in Self(self.0.map(|is_member| is_member != is_large)).ranges() {
            let [first, last] =
                [range.start(), range.end()].map(|&byte| (byte as u8).escape_ascii());
            match range.end() - range.start() {
                0 => write!(f, "{first}")?,
                1 => write!(f, "{first}{last}")?,
                _ => write!(f, "{first}-{last}")?,
            }
        }
        f.write_str("]")
    }
}

/// `count` numbers from `first` on, which may wrap around.
#[derive(Clone, Copy, PartialEq)]
struct Span {
    first: u128,
    count: u128,
}

/// Whether a number is in one of these sorted ranges, which do not touch.
pub fn in_ranges(number: &Lanes, lane: Type, ranges: &[RangeInclusive<u128>]) -> Test {
    let modulus = 1 << lane.bits().expect("a lane is an integer");
    let inside = ranges
        .iter()
        .map(|range| Span { first: *range.start(), count: range.end() - range.start() + 1 });
    let mut inside: Vec<Span> = inside.collect();
    match inside[..] {
        [] => return Test::Uniform(Term::int(Type::I1, 0)),
        [only] if only.count == modulus => return Test::Uniform(Term::int(Type::I1, 1)),
        [lowest, .., ref mut highest]
            if lowest.first == 0 && highest.first + highest.count == modulus =>
        {
            highest.count += lowest.count;
            inside.remove(0);
        }
        _ => {}
    }
    let gaps = inside.iter().zip(inside.iter().cycle().skip(1)).map(|(span, next)| {
        let first = (span.first + span.count) % modulus;
        Span { first, count: (next.first + modulus - first) % modulus }
    });
    let outside = in_spans(number, lane, gaps.collect()).not();
    let inside = in_spans(number, lane, inside);
    if outside.cost() < inside.cost() { outside } else { inside }
}

fn in_spans(number: &Lanes, lane: Type, mut spans: Vec<Span>) -> Test {
    let mut tests = Vec::new();
    while let Some(span) = spans.pop() {
        let twin = spans.iter().position(|lower| {
            let bit = lower.first ^ span.first;
            let is_clear_in_all = lower.first & bit == 0 && lower.first % bit + lower.count <= bit;
            lower.count == span.count && bit.is_power_of_two() && is_clear_in_all
        });
        tests.push(match twin.map(|index| spans.remove(index)) {
            Some(lower) => {
                let bit = Lanes::Splat(Term::int(lane, (lower.first ^ span.first) as i128));
                in_span(number.clone().binary(Opcode::VectorOr, bit), lane, span)
            }
            None => in_span(number.clone(), lane, span),
        });
    }
    Test::any(tests)
}

fn in_span(number: Lanes, lane: Type, span: Span) -> Test {
    let least = 1i128 << (lane.bits().expect("a lane is an integer") - 1);
    let (first, count) = (span.first as i128, span.count as i128);
    if count == 1 {
        Test::Compare(Predicate::Eq, number, Lanes::Splat(Term::int(lane, first)))
    } else if (first + count) % (2 * least) == least {
        above(number, lane, least - count - 1)
    } else {
        above(plus(number, Term::int(lane, least - first)), lane, count - least - 1).not()
    }
}

/// GCC moves a constant toward zero, even where x86 then has no instruction for the compare.
fn above(number: Lanes, lane: Type, bound: i128) -> Test {
    let splat = |value| Lanes::Splat(Term::int(lane, value));
    if bound >= 0 {
        Test::Compare(Predicate::Sgt, number, splat(bound))
    } else {
        Test::Compare(Predicate::Sgt, splat(bound + 1), number).not()
    }
}

pub fn plus(number: Lanes, constant: Term) -> Lanes {
    if constant.constant() == Some(0) {
        number
    } else {
        number.binary(Opcode::VectorAdd, Lanes::Splat(constant))
    }
}

/// A compare by the predicates that every target has an instruction for.
pub fn compare(predicate: Predicate, a: Lanes, b: Lanes) -> Test {
    match predicate {
        Predicate::Ne | Predicate::Sge | Predicate::Sle | Predicate::Ugt | Predicate::Ult => {
            Test::Compare(predicate.negated(), a, b).not()
        }
        _ => Test::Compare(predicate, a, b),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn value(lanes: &Lanes, byte: u8) -> u8 {
        match lanes {
            Lanes::Element(_) => byte,
            Lanes::Splat(term) => term.constant().unwrap() as u8,
            Lanes::Binary(Opcode::VectorOr, a, b) => value(a, byte) | value(b, byte),
            Lanes::Binary(_, a, b) => value(a, byte).wrapping_add(value(b, byte)),
        }
    }

    fn passes(test: &Test, byte: u8) -> bool {
        match test {
            Test::All(tests) => tests.iter().all(|test| passes(test, byte)),
            Test::Not(test) => !passes(test, byte),
            Test::Uniform(term) => term.constant() == Some(1),
            Test::Compare(Predicate::Eq, a, b) => value(a, byte) == value(b, byte),
            Test::Compare(_, a, b) => value(a, byte) as i8 > value(b, byte) as i8,
            Test::Nibbles(_, pairs) => pairs
                .iter()
                .any(|it| it.low[usize::from(byte & 15)] & it.high[usize::from(byte >> 4)] != 0),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_test_passes_the_members_of_its_class(flips in prop::collection::vec(any::<u8>(), 0..30), ignored in 0..9u32, can_shuffle: bool) {
            let ignored_bit = 1u8.checked_shl(ignored).unwrap_or(0);
            let contains = |byte: u8| flips.iter().filter(|&&flip| byte | ignored_bit >= flip).count() % 2 == 1;
            let test = Class::new(contains).test(0, can_shuffle);
            for byte in 0..=255 {
                prop_assert_eq!(passes(&test, byte), contains(byte), "byte {}", byte);
            }
        }
    }
}
