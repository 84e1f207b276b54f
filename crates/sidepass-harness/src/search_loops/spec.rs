//! The choices that make up one generated loop.

use fastrand::Rng;

use crate::generated_loops::{choice, pick};

const ELEMENTS: [&str; 14] = [
    "uint8_t", "uint8_t", "uint8_t", "uint8_t", "int8_t", "char", "char", "char", "uint16_t",
    "int16_t", "uint32_t", "int32_t", "uint64_t", "int64_t",
];

const INDICES: [&str; 6] = ["size_t", "size_t", "int", "unsigned", "ptrdiff_t", "uint16_t"];

choice! {
    /// What the common path does.
    Work { Search, TwoArrays, Paths, Copy, }
}

choice! {
    /// What moves along the array.
    Cursor {
        Index,
        Pointer,
        /// An index in memory that the array may include.
        IndexField,
        PointerField,
        /// An index of 8 bits that wraps.
        Ring,
        /// A pointer or an index that goes from the end to the start.
        PointerBack,
        IndexBack,
    }
}

choice! {
    /// What ends the loop at the end of the array.
    Bound { Less, NotEqual, Countdown, Distance, Terminator, TerminatorAndLimit, }
}

choice! {
    /// The statement.
    Shape {
        While,
        Break,
        /// The cursor moves before the element is tested.
        StepFirst,
        /// An iteration loads the element that the next one tests.
        LoadLast,
        Switch,
        Unrolled,
    }
}

choice! {
    /// What an element that fails the test leads to, unless it ends the loop.
    Rare { CountLine, Call, Escape, ChangeState, }
}

choice! {
    /// What else the loop carries.
    Carried { Nothing, Column, ColumnField, LastElement, LastPlace, PreviousInTest, }
}

choice! {
    /// How two arrays are compared.
    Likeness { Equal, Folded, FoldedByTable, Masked, AtMost, }
}

/// One loop.
#[derive(Clone, Debug)]
pub struct Spec {
    pub element: &'static str,
    pub index: &'static str,
    pub work: Work,
    pub cursor: Cursor,
    pub bound: Bound,
    pub shape: Shape,
    pub rare: Option<Rare>,
    pub carried: Carried,
    pub likeness: Likeness,
    /// The elements of the common path, as C in terms of `c`, `x` and `y`.
    pub test: String,
    /// The cases of [`Shape::Switch`], which fail.
    pub cases: Vec<u8>,
    pub copies: usize,
    pub is_volatile: bool,
}

impl Spec {
    pub fn random(rng: &mut Rng) -> Spec {
        let work = Work::pick(rng);
        loop {
            let element = pick(rng, &ELEMENTS);
            let has_rare = work == Work::Paths || (work == Work::Copy && rng.bool());
            let mut cases: Vec<u8> = (0..rng.usize(1..8)).map(|_| rng.u8(1..128)).collect();
            cases.sort_unstable();
            cases.dedup();
            let spec = Spec {
                element,
                index: pick(rng, &INDICES),
                work,
                cursor: Cursor::pick(rng),
                bound: Bound::pick(rng),
                shape: Shape::pick(rng),
                rare: has_rare.then(|| Rare::pick(rng)),
                carried: if rng.bool() { Carried::Nothing } else { Carried::pick(rng) },
                likeness: Likeness::pick(rng),
                test: test(rng, element, 2),
                cases,
                copies: rng.usize(2..=4),
                is_volatile: rng.u8(..40) == 0,
            };
            if spec.makes_sense() {
                return spec;
            }
        }
    }

    pub fn has_bytes(&self) -> bool {
        is_byte(self.element)
    }

    pub fn is_terminated(&self) -> bool {
        matches!(self.bound, Bound::Terminator | Bound::TerminatorAndLimit)
    }

    pub fn goes_back(&self) -> bool {
        matches!(self.cursor, Cursor::PointerBack | Cursor::IndexBack)
    }

    fn makes_sense(&self) -> bool {
        let is_table_misused = self.likeness == Likeness::FoldedByTable && !self.has_bytes();
        let is_plain =
            self.rare.is_none() && self.work != Work::Copy && self.carried == Carried::Nothing;
        let suits_shape = match self.shape {
            Shape::While => self.rare.is_none(),
            Shape::Unrolled => is_plain && !self.is_terminated() && self.cursor != Cursor::Ring,
            Shape::LoadLast => self.is_terminated(),
            Shape::Break | Shape::StepFirst | Shape::Switch => true,
        };
        let suits_cursor = match self.cursor {
            Cursor::Ring => self.bound == Bound::NotEqual && self.work != Work::TwoArrays,
            _ => !self.goes_back() || !(self.is_terminated() || self.work == Work::Copy),
        };
        suits_shape && suits_cursor && !is_table_misused
    }
}

fn is_byte(element: &str) -> bool {
    matches!(element, "uint8_t" | "int8_t" | "char")
}

fn test(rng: &mut Rng, element: &str, depth: u32) -> String {
    if depth > 0 && rng.bool() {
        let (a, b) = (test(rng, element, depth - 1), test(rng, element, depth - 1));
        return format!("({a} {} {b})", pick(rng, &["&&", "&&", "||", "&", "|"]));
    }
    let (low, span, bit) = (rng.u8(..100), rng.u8(1..28), 1 << rng.u8(..8));
    let high = low + span;
    let cast = pick(rng, &[element, element, "int", "int64_t"]);
    let relation = pick(rng, &["<", "<=", ">", ">="]);
    let atom = match rng.u8(..if is_byte(element) { 17 } else { 12 }) {
        0 | 1 => format!("c != {low}"),
        2 => format!("c != ({cast})x"),
        3 => format!("c {relation} {high}"),
        4 => format!("c {relation} ({cast})y"),
        5 => format!("c < {low} || c > {high}"),
        6 => format!("c >= ({cast})x && c <= ({cast})y"),
        7 => format!("(unsigned)c - {low}u > {span}u"),
        8 => "(unsigned)c - (unsigned)x <= (unsigned)(y - x)".into(),
        9 => format!("!(c & {bit})"),
        10 => format!("(c & ({cast})x & 0x83) != {}", bit & 0x83),
        11 => format!("x & 1 || (c | 32) != {}", high | 32),
        12 => format!("!(kinds[(uint8_t)c] & {})", rng.u8(1..32)),
        13 => "!(kinds[(uint8_t)c] & x)".into(),
        14 => "!(wide_kinds[(uint8_t)c] & (x & 1 ? 0x1c0 : 0x80))".into(),
        15 => format!("!strchr(\"{}\", c)", pick(rng, &[" \\t", "<>&\\\"", "aeiou\\377"])),
        _ => format!(
            "(uint8_t)c > 63 || !({}ull >> (uint8_t)c & 1)",
            rng.u64(..) & rng.u64(..) & rng.u64(..) & rng.u64(..)
        ),
    };
    if rng.u8(..8) == 0 { format!("!({atom})") } else { format!("({atom})") }
}
