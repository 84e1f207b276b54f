//! Builds the vector ops of a test.

use sidepass_sdk::loops::{Scope, Term};
use sidepass_sdk::prelude::*;

use super::classes::Nibbles;
use super::lanes::{Lanes, Test};

pub struct Masks<'a, 'm> {
    pub func: &'a mut Function<'m>,
    pub scope: &'a mut Scope,
    /// Where what is the same in every step goes.
    pub setup: Block,
    pub block: Block,
    pub vector_bytes: u32,
    /// One vector of each stream.
    pub elements: &'a [Value],
}

/// An inversion is put off, as it mostly cancels or merges with the next op.
#[derive(Clone, Copy)]
struct Mask {
    value: Value,
    is_inverted: bool,
}

impl Masks<'_, '_> {
    /// The mask of the bytes of the elements that pass.
    pub fn passing(&mut self, test: &Test) -> Value {
        let mask = self.mask(test);
        if mask.is_inverted {
            self.func.at_end(self.block).mask_not(mask.value)
        } else {
            mask.value
        }
    }

    fn binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        self.func.at_end(self.block).binary(opcode, a, b)
    }

    fn splat(&mut self, term: &Term) -> Value {
        let mut at = self.func.at_end(self.setup);
        let lane = at.term(term, self.scope);
        at.vector_splat(lane, self.vector_bytes)
    }

    fn lanes(&mut self, lanes: &Lanes) -> Value {
        match lanes {
            Lanes::Element(stream) => self.elements[*stream],
            Lanes::Splat(term) => self.splat(term),
            Lanes::Binary(opcode, a, b) => {
                let (a, b) = (self.lanes(a), self.lanes(b));
                self.binary(*opcode, a, b)
            }
        }
    }

    fn mask(&mut self, test: &Test) -> Mask {
        match test {
            Test::All(tests) => self.all(tests),
            Test::Not(test) => {
                let mask = self.mask(test);
                Mask { is_inverted: !mask.is_inverted, ..mask }
            }
            Test::Uniform(truth) => {
                let bytes = self.splat(&truth.negated().cast(Opcode::ZeroExtend, Type::I8));
                Mask { value: self.is_zero(self.setup, bytes), is_inverted: false }
            }
            Test::Compare(predicate, a, b) => {
                let (a, b) = (self.lanes(a), self.lanes(b));
                Mask {
                    value: self.func.at_end(self.block).vector_compare(*predicate, a, b),
                    is_inverted: false,
                }
            }
            Test::Nibbles(stream, pairs) => {
                let common = self.common_bits(self.elements[*stream], pairs);
                Mask { value: self.is_zero(self.block, common), is_inverted: true }
            }
        }
    }

    fn is_zero(&mut self, block: Block, bytes: Value) -> Value {
        let zero = self.splat(&Term::int(Type::I8, 0));
        self.func.at_end(block).vector_eq(bytes, zero)
    }

    fn all(&mut self, tests: &[Test]) -> Mask {
        let masks: Vec<Mask> = tests.iter().map(|test| self.mask(test)).collect();
        let of_kind = |is_inverted| {
            masks.iter().filter(move |it| it.is_inverted == is_inverted).map(|it| it.value)
        };
        let passing = of_kind(false).reduce(|a, b| self.binary(Opcode::VectorAnd, a, b));
        let failing = of_kind(true).reduce(|a, b| self.binary(Opcode::VectorOr, a, b));
        match (passing, failing) {
            (Some(value), None) => Mask { value, is_inverted: false },
            (None, Some(value)) => Mask { value, is_inverted: true },
            (Some(passing), Some(failing)) => {
                let rest = self.func.at_end(self.block).mask_not(failing);
                Mask { value: self.binary(Opcode::VectorAnd, passing, rest), is_inverted: false }
            }
            (None, None) => self.mask(&Test::Uniform(Term::int(Type::I1, 1))),
        }
    }

    fn common_bits(&mut self, bytes: Value, pairs: &[Nibbles]) -> Value {
        let [fifteen, four] = [15, 4].map(|number| self.splat(&Term::int(Type::I8, number)));
        let mut at = self.func.at_end(self.block);
        let (low, high) = (
            at.binary(Opcode::VectorAnd, bytes, fifteen),
            at.binary(Opcode::VectorLShr, bytes, four),
        );
        let mut found = None;
        for pair in pairs {
            let (low, high) = (at.vector_lookup(pair.low, low), at.vector_lookup(pair.high, high));
            let common = at.binary(Opcode::VectorAnd, low, high);
            found =
                Some(found.map_or(common, |earlier| at.binary(Opcode::VectorOr, earlier, common)));
        }
        found.expect("the class has a member")
    }
}
