//! Turns the test of a run into one that vectors can do: with every number as wide as an element.
//!
//! | the test | becomes |
//! |---|---|
//! | anything of one byte, such as `table[e] & 4` or `1 << e & BLANKS` | the class of bytes that pass, found by trying all 256 |
//! | `table[e] & mask` | a class for each bit that the mask may have |
//! | `(int) e == wanted` | `e == (char) wanted`, and a guard that `wanted` fits in a `char` |
//! | `(short) e == wanted`, of a wider `e` | the same, with both sides extended again |
//! | `e >> 10 == 0x36` | the range of `e` that it stands for |
//! | `lower[a] == lower[b]` | one compare for each pair of the shifts that the table makes |

use sidepass_sdk::loops::{Expr, Run, Term};
use sidepass_sdk::prelude::*;

use super::classes::{self, Class};
use super::known_bits::KnownBits;

/// In vector ops. A test that takes more is little faster than the loop.
const MOST_COST: u32 = 48;

/// The most different distances that a table may move bytes by.
const MOST_SHIFTS: usize = 3;

/// A number in each lane.
#[derive(Clone)]
pub enum Lanes {
    Element(usize),
    /// The same in all.
    Splat(Term),
    Binary(Opcode, Box<Lanes>, Box<Lanes>),
}

/// A truth in each lane.
#[derive(Clone)]
pub enum Test {
    All(Vec<Test>),
    Not(Box<Test>),
    /// The same in all.
    Uniform(Term),
    Compare(Predicate, Lanes, Lanes),
    /// For one of these, the entries for a byte's low and high half have a bit in common.
    Nibbles(usize, Vec<classes::Nibbles>),
}

impl Lanes {
    pub fn binary(self, opcode: Opcode, rhs: Lanes) -> Lanes {
        Lanes::Binary(opcode, Box::new(self), Box::new(rhs))
    }

    fn cost(&self) -> u32 {
        match self {
            Lanes::Element(_) | Lanes::Splat(_) => 0,
            Lanes::Binary(_, a, b) => 1 + a.cost() + b.cost(),
        }
    }
}

impl Test {
    pub fn not(self) -> Test {
        Test::Not(Box::new(self))
    }

    pub fn any(tests: impl IntoIterator<Item = Test>) -> Test {
        Test::All(tests.into_iter().map(Test::not).collect()).not()
    }

    /// In vector ops.
    pub fn cost(&self) -> u32 {
        match self {
            Test::All(tests) => {
                tests.iter().map(|test| 1 + test.cost()).sum::<u32>().saturating_sub(1)
            }
            Test::Not(test) => test.cost(),
            Test::Uniform(_) => 0,
            Test::Compare(_, a, b) => 1 + a.cost() + b.cost(),
            Test::Nibbles(_, pairs) => 3 + 4 * pairs.len() as u32,
        }
    }
}

pub struct LaneTest {
    pub test: Test,
    /// It says what the run's test says only if this holds.
    pub guard: Term,
    /// If it is not, it fails for some elements that pass.
    pub is_exact: bool,
}

impl LaneTest {
    pub fn of(func: &Function, run: &Run) -> Result<Self, Decline> {
        let lane = Type::int(8 * run.element_bytes);
        let mut narrower = Narrower { func, lane, guards: Vec::new(), is_exact: true };
        let test = narrower.test(&run.test).ok_or(Decline("vectors cannot do the loop's test"))?;
        if test.cost() > MOST_COST {
            return Err(Decline("the loop's test would take too many vector ops"));
        }
        Ok(Self { test, guard: Term::all(narrower.guards), is_exact: narrower.is_exact })
    }
}

struct Narrower<'a> {
    func: &'a Function<'a>,
    lane: Type,
    guards: Vec<Term>,
    is_exact: bool,
}

/// One of the forms that a side of a compare can take.
struct Case {
    applies: Option<Test>,
    lanes: Lanes,
}

fn is_fixed(term: &Term) -> bool {
    !term.subterms().any(|part| matches!(part.expr(), Expr::Element(_)))
}

/// `(int) e + k < n`, as the range of `e` that it stands for.
fn constant_range(predicate: Predicate, a: &Term, b: &Term) -> Option<Term> {
    let Expr::Binary(Opcode::Add, extended, shift) = a.expr() else { return None };
    let Expr::Cast(Opcode::ZeroExtend | Opcode::SignExtend, _) = extended.expr() else {
        return None;
    };
    let (shift, bound, ones) = (shift.constant()?, b.constant()?, u128::MAX >> (128 - a.bits()));
    let (low, high) = match predicate {
        Predicate::Ult => (0, bound.checked_sub(1)?),
        Predicate::Ule => (0, bound),
        Predicate::Ugt if bound < ones => (bound + 1, ones),
        Predicate::Uge => (bound, ones),
        _ => return None,
    };
    let (low, high) = (low.wrapping_sub(shift) & ones, high.wrapping_sub(shift) & ones);
    Some(extended.within(if low <= high { vec![low..=high] } else { vec![low..=ones, 0..=high] }))
}

/// `e >> k == n`, or `!=`, as the range of `e` that it stands for.
fn shifted_range(predicate: Predicate, a: &Term, b: &Term) -> Option<Term> {
    let Expr::Binary(Opcode::LShr, number, count) = a.expr() else { return None };
    let count = count.constant().filter(|&count| count < a.bits().into())? as u32;
    let high_part = b.constant().filter(|&it| it <= u128::MAX >> (128 - a.bits()) >> count)?;
    let first = high_part << count;
    let is_equal = number.within([first..=first + ((1 << count) - 1)]);
    match predicate {
        Predicate::Eq => Some(is_equal),
        Predicate::Ne => Some(is_equal.negated()),
        _ => None,
    }
}

impl Narrower<'_> {
    fn bits(&self) -> u32 {
        self.lane.bits().expect("a lane is an integer")
    }

    fn class(&self, stream: usize, class: &Class) -> Test {
        class.test(stream, self.func.flags(self.func.op()).contains(Flags::BYTE_SHUFFLE))
    }

    /// Terms have no negations above their compares, so any part may fail too often, and so does
    /// the whole.
    fn test(&mut self, term: &Term) -> Option<Test> {
        if is_fixed(term) {
            return Some(Test::Uniform(term.clone()));
        }
        if let Some((stream, class)) = Class::of(term) {
            return Some(self.class(stream, &class));
        }
        match term.expr() {
            Expr::Binary(Opcode::And, ..) => Some(Test::All(self.tests(term, Opcode::And)?)),
            Expr::Binary(Opcode::Or, ..) => Some(Test::any(self.tests(term, Opcode::Or)?)),
            Expr::Within(number, ranges) if number.bits() == self.bits() => {
                Some(classes::in_ranges(&self.low_bits(number)?, self.lane, ranges))
            }
            Expr::Within(number, ranges) => {
                let in_range = |range: &std::ops::RangeInclusive<u128>| {
                    let span = Term::int(number.ty(), (range.end() - range.start()) as i128);
                    self.compare(
                        Predicate::Ule,
                        &number.binary_const(Opcode::Sub, *range.start() as i128),
                        &span,
                    )
                };
                Some(Test::any(ranges.iter().map(in_range).collect::<Option<Vec<_>>>()?))
            }
            Expr::Compare(predicate, a, b) if is_fixed(a) => {
                self.compare(predicate.swapped(), b, a)
            }
            Expr::Compare(predicate, a, b) => self.compare(*predicate, a, b),
            _ => None,
        }
    }

    fn tests(&mut self, chain: &Term, opcode: Opcode) -> Option<Vec<Test>> {
        classes::sides(chain, opcode).iter().map(|side| self.test(side)).collect()
    }

    fn compare(&mut self, predicate: Predicate, a: &Term, b: &Term) -> Option<Test> {
        if let Some(in_range) = shifted_range(predicate, a, b) {
            return self.test(&in_range);
        }
        if a.bits() < self.bits() {
            let extension =
                if predicate.is_signed() { Opcode::SignExtend } else { Opcode::ZeroExtend };
            let [a, b] = [a, b].map(|side| side.to_integer().cast(extension, self.lane));
            return self.compare(predicate, &a, &b);
        }
        if let Some(any_bit) = self.masked_lookup(a).filter(|_| b.constant() == Some(0)) {
            return match predicate {
                Predicate::Ne => Some(any_bit),
                Predicate::Eq => Some(any_bit.not()),
                _ => None,
            };
        }
        if let Some(in_range) = constant_range(predicate, a, b) {
            return self.test(&in_range);
        }
        let narrowed = |extension| match extension {
            Opcode::ZeroExtend if a.bits() > self.bits() => predicate.unsigned(),
            _ => predicate,
        };
        if let (Some(lhs), Some(rhs)) = (self.low_bits(a), self.low_bits(b)) {
            for extension in [Opcode::ZeroExtend, Opcode::SignExtend] {
                let both = self.fits(a, extension).binary(Opcode::And, &self.fits(b, extension));
                for guard in [both, self.range_fits(predicate, a, b, extension)] {
                    if guard.constant() != Some(0) {
                        let test = classes::compare(narrowed(extension), lhs, rhs);
                        self.guards.push(guard);
                        return Some(test);
                    }
                }
            }
        }
        let predicate = narrowed(Opcode::ZeroExtend);
        let (lhs, rhs) = (self.cases(a)?, self.cases(b)?);
        let pairs = lhs.iter().flat_map(|lhs| rhs.iter().map(move |rhs| (lhs, rhs)));
        Some(Test::any(pairs.map(|(lhs, rhs)| {
            let compare = classes::compare(predicate, lhs.lanes.clone(), rhs.lanes.clone());
            Test::All(lhs.applies.iter().chain(&rhs.applies).cloned().chain([compare]).collect())
        })))
    }

    /// The lane's share of a number. If that is narrower, the lane's other bits mean nothing.
    fn low_bits(&self, term: &Term) -> Option<Lanes> {
        if is_fixed(term) {
            let cast =
                if term.bits() < self.bits() { Opcode::ZeroExtend } else { Opcode::Truncate };
            return Some(Lanes::Splat(term.to_integer().cast(cast, self.lane)));
        }
        match term.expr() {
            Expr::Element(stream) => Some(Lanes::Element(*stream)),
            Expr::Cast(cast @ (Opcode::ZeroExtend | Opcode::SignExtend), inner)
                if inner.bits() < self.bits() =>
            {
                Some(self.extended(self.low_bits(inner)?, inner.bits(), *cast))
            }
            Expr::Cast(_, inner) => self.low_bits(inner),
            Expr::Binary(opcode, a, b) => {
                let opcode = match opcode {
                    Opcode::Add => Opcode::VectorAdd,
                    Opcode::Sub => Opcode::VectorSub,
                    Opcode::And => Opcode::VectorAnd,
                    Opcode::Or => Opcode::VectorOr,
                    Opcode::Xor => Opcode::VectorXor,
                    _ => return None,
                };
                Some(self.low_bits(a)?.binary(opcode, self.low_bits(b)?))
            }
            _ => None,
        }
    }

    /// Fills each lane from its lowest `bits`.
    fn extended(&self, lanes: Lanes, bits: u32, extension: Opcode) -> Lanes {
        let splat = |number: i128| Lanes::Splat(Term::int(self.lane, number));
        let unsigned = lanes.binary(Opcode::VectorAnd, splat((1 << bits) - 1));
        if extension == Opcode::ZeroExtend {
            return unsigned;
        }
        let sign = splat(1 << (bits - 1));
        unsigned.binary(Opcode::VectorXor, sign.clone()).binary(Opcode::VectorSub, sign)
    }

    /// A fixed condition under which a number is always this extension of its low bits.
    fn fits(&self, term: &Term, extension: Opcode) -> Term {
        if term.bits() == self.bits() {
            return Term::int(Type::I1, 1);
        }
        let fits = |part: &Term| self.fits(part, extension);
        match term.expr() {
            _ if is_fixed(term) => {
                let number = term.to_integer();
                let again = number.cast(Opcode::Truncate, self.lane).cast(extension, number.ty());
                if again == number {
                    Term::int(Type::I1, 1)
                } else {
                    number.compare(Predicate::Eq, &again)
                }
            }
            Expr::Cast(cast, inner)
                if inner.bits() >= self.bits() && [extension, Opcode::Truncate].contains(cast) =>
            {
                fits(inner)
            }
            Expr::Cast(Opcode::SignExtend, inner) if inner.bits() > self.bits() => fits(inner),
            Expr::Cast(cast, inner) if inner.bits() < self.bits() => {
                Term::int(Type::I1, [extension, Opcode::ZeroExtend].contains(cast))
            }
            Expr::Binary(Opcode::And, a, b) if extension == Opcode::ZeroExtend => {
                fits(a).binary(Opcode::Or, &fits(b))
            }
            Expr::Binary(Opcode::And | Opcode::Or | Opcode::Xor, a, b) => {
                fits(a).binary(Opcode::And, &fits(b))
            }
            _ => Term::int(Type::I1, 0),
        }
    }

    /// `(unsigned) (e - low) <= span` means the same in a lane, if both ends of the range fit.
    fn range_fits(&self, predicate: Predicate, a: &Term, span: &Term, extension: Opcode) -> Term {
        let (element, low) = match a.expr() {
            Expr::Binary(Opcode::Sub, element, low) => (element, low.clone()),
            Expr::Binary(Opcode::Add, element, shift) => {
                (element, Term::int(a.ty(), 0).binary(Opcode::Sub, shift))
            }
            _ => return Term::int(Type::I1, 0),
        };
        if predicate.is_signed() || !is_fixed(&low) || !is_fixed(span) {
            return Term::int(Type::I1, 0);
        }
        let high = low.binary(Opcode::Add, span);
        let ends = [element, &low, &high].map(|end| self.fits(end, extension));
        Term::all(ends.into_iter().chain([self.fits(span, Opcode::ZeroExtend)]))
    }

    /// A number as a zero extension, where it is one. A function of one byte is that byte plus one
    /// of a few constants.
    fn cases(&mut self, term: &Term) -> Option<Vec<Case>> {
        let guard = self.fits(term, Opcode::ZeroExtend);
        if let Some(lanes) = self.low_bits(term).filter(|_| guard.constant() != Some(0)) {
            self.guards.push(guard);
            return Some(vec![Case { applies: None, lanes }]);
        }
        let (stream, results) = classes::results(term)?;
        let shift_of =
            |byte: u8| Some(u8::try_from(results[usize::from(byte)]).ok()?.wrapping_sub(byte));
        let mut shifts: Vec<u8> = (0..=255).filter_map(shift_of).collect();
        self.is_exact &= shifts.len() == 256;
        shifts.sort_unstable();
        shifts.dedup();
        let case = |&shift: &u8| Case {
            applies: Some(self.class(stream, &Class::new(|byte| shift_of(byte) == Some(shift)))),
            lanes: classes::plus(Lanes::Element(stream), Term::int(Type::I8, shift)),
        };
        (1..=MOST_SHIFTS).contains(&shifts.len()).then(|| shifts.iter().map(case).collect())
    }

    /// Whether `table[e] & mask` is not zero.
    fn masked_lookup(&self, term: &Term) -> Option<Test> {
        let Expr::Binary(Opcode::And, a, b) = term.expr() else { return None };
        let (entry, mask) = if is_fixed(a) { (b, a) } else { (a, b) };
        if !is_fixed(mask) || self.low_bits(entry).is_some() {
            return None;
        }
        let (stream, entries) = classes::results(entry)?;
        let having = |bits: u128| {
            self.class(stream, &Class::new(|byte| entries[usize::from(byte)] & bits != 0))
        };
        let known = KnownBits::of(self.func, mask);
        let open = entries.iter().fold(0, |all, entry| all | entry) & known.may & !known.must;
        let mut tests: Vec<Test> =
            (known.must != 0).then(|| having(known.must)).into_iter().collect();
        for bit in (0..mask.bits()).map(|index| 1 << index).filter(|bit| open & bit != 0) {
            let is_asked = mask
                .binary_const(Opcode::And, bit as i128)
                .compare(Predicate::Ne, &Term::int(mask.ty(), 0));
            tests.push(Test::All(vec![having(bit), Test::Uniform(is_asked)]));
        }
        Some(Test::any(tests))
    }
}
