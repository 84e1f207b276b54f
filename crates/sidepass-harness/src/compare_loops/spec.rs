//! The choices that make up one generated loop.

use fastrand::Rng;

use crate::generated_loops::{choice, pick};

/// A C integer type: its name, and whether it is signed.
pub type Integer = (&'static str, bool);

const ELEMENTS: [&str; 10] = [
    "uint8_t", "uint8_t", "uint8_t", "int8_t", "char", "uint16_t", "int16_t", "uint32_t",
    "int32_t", "uint64_t",
];

const COUNTERS: [Integer; 11] = [
    ("uint8_t", false),
    ("int8_t", true),
    ("uint16_t", false),
    ("int16_t", true),
    ("unsigned", false),
    ("unsigned", false),
    ("int", true),
    ("int", true),
    ("size_t", false),
    ("ptrdiff_t", true),
    ("uint64_t", false),
];

choice! {
    /// What moves along the arrays.
    Walk {
        Index,
        TwoIndices,
        /// `a[i]` against `a[i + distance]`, as in an LZ window.
        Distance,
        PointerAndIndex,
        Pointers,
        /// Two pointers, and a count of what is left.
        Countdown,
    }
}

choice! {
    /// The test that the limit is not yet reached.
    Bound { Less, Greater, NotEqual, AtMost, }
}

choice! {
    /// The statement, which sets the order of the two tests and the step.
    Shape {
        ForBreak,
        WhileBoth,
        DoWhile,
        PreIncrement,
        PostIncrement,
        MismatchThenStep,
        MismatchThenLimit,
        Return,
        Goto,
        Flag,
        BranchToFlag,
        Unbounded,
    }
}

choice! {
    /// How the elements are compared.
    Compare { NotEqual, Swapped, NotSame, Xor, Subtract, BothOrders, }
}

choice! {
    /// What is used after the loop, besides the position.
    LiveOut { Nothing, Elements, OtherCounter, LastEqual, }
}

choice! {
    /// Where the arrays' bases and the limit come from.
    Operands { Parameters, Restrict, Fields, Globals, ConstantLimit, }
}

choice! {
    /// What is around the loop.
    Setting { Alone, Inlined, InlinedTwice, OuterLoop, }
}

choice! {
    /// A small change after which it is no longer a plain search for the first mismatch.
    Twist { Sum, Store, StopAtZero, Mask, Ordering, MixedSigns, Volatile, StopAtEqual, StopAtSecond, }
}

/// One loop.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub element: &'static str,
    pub counter: Integer,
    pub walk: Walk,
    pub bound: Bound,
    pub shape: Shape,
    pub compare: Compare,
    pub live_out: LiveOut,
    pub operands: Operands,
    pub setting: Setting,
    pub twist: Option<Twist>,
    /// The limit, under [`Operands::ConstantLimit`].
    pub constant: u32,
}

impl Spec {
    pub fn random(rng: &mut Rng) -> Spec {
        loop {
            let twist = (rng.u8(..6) == 0).then(|| Twist::pick(rng));
            let spec = Spec {
                element: pick(rng, &ELEMENTS),
                counter: pick(rng, &COUNTERS),
                walk: if rng.u8(..4) == 0 { Walk::Index } else { Walk::pick(rng) },
                bound: Bound::pick(rng),
                shape: Shape::pick(rng),
                compare: if rng.bool() { Compare::NotEqual } else { Compare::pick(rng) },
                live_out: LiveOut::pick(rng),
                operands: if rng.bool() { Operands::Parameters } else { Operands::pick(rng) },
                setting: Setting::pick(rng),
                twist,
                constant: pick(rng, &[31, 32, 33, 64, 100, 127]),
            };
            if spec.is_well_defined() {
                return spec;
            }
        }
    }

    fn is_well_defined(&self) -> bool {
        let counts_down = self.walk == Walk::Countdown;
        !(self.shape == Shape::Unbounded && !self.stops_at_mismatch()
            || self.shape == Shape::PreIncrement && self.walk != Walk::Index
            || self.shape == Shape::PreIncrement && self.live_out == LiveOut::LastEqual
            || counts_down && self.bound == Bound::AtMost
            || self.walk == Walk::Distance && self.operands == Operands::Restrict)
    }

    pub fn indexes(&self) -> bool {
        !matches!(self.walk, Walk::Pointers | Walk::Countdown)
    }

    pub fn stops_at_mismatch(&self) -> bool {
        !matches!(
            self.twist,
            Some(Twist::Mask | Twist::Ordering | Twist::StopAtEqual | Twist::StopAtSecond)
        )
    }

    /// Whether the counter may wrap: it is unsigned, or so narrow that C computes with `int`.
    pub fn may_wrap(&self) -> bool {
        self.walk == Walk::Index
            && self.bound == Bound::NotEqual
            && self.shape != Shape::Unbounded
            && self.operands != Operands::ConstantLimit
            && self.element != "uint64_t"
            && !matches!(self.counter.0, "int" | "ptrdiff_t")
    }

    /// How many elements it reads at or past the limit that it is given.
    pub fn overshoot(&self) -> u32 {
        u32::from(self.bound == Bound::AtMost) + u32::from(self.shape == Shape::MismatchThenLimit)
    }

    /// How many elements it reads whatever the limit is.
    pub fn least_count(&self) -> u32 {
        let reads_first =
            matches!(self.shape, Shape::DoWhile | Shape::MismatchThenStep | Shape::Unbounded);
        self.overshoot().max(reads_first.into())
    }
}
