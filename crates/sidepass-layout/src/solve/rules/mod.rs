//! The uses of a struct that are blind to its layout. Each [`Rule`] says why it is safe, and gives
//! up on whatever else it meets. docs/struct-layout-proof.md has the same list for users, with the
//! few rules of C that are taken on trust.
//!
//! `library.rs` says which of these uses each function of the C library makes of its arguments.

mod arithmetic;
mod blocks;
mod comparisons;
mod fields;
mod lending;
mod memory;
mod nulls;
mod steps;
mod texts;

use arithmetic::narrowed;
use fields::admits;
pub use nulls::Doubt;
pub use texts::{Formatting, Output, Texts, Use};

use super::calls::DISGUISED;
use super::graph::{ANY, NOWHERE, Node, Value};
use super::places::{Origin, Place, PlaceData, Position, Shape, TAIL, start_of};
use super::verdicts::{At, Via, Why};
use super::{LastResort, Solver};
use crate::code::{Class, Element, Field, Guard, Operator, Range, Relation, Scalar, Stride, Tags};
use crate::facts::{Cause, Member};

/// The most that code relies on for an object that asks for an alignment.
const GREAT_ALIGNMENT: u64 = 4096;

/// What happens to the values of one node, or to the pairs of two. A `Node` in a rule is its result.
#[derive(Clone, Copy)]
pub enum Rule<'p> {
    /// **A named field.** The compiler works out its offset anew, so all is well if the struct is
    /// there. A struct and its first member have one address, as long as that stays first.
    Field(Node, Field),
    /// **A member of a union** holds what any member was given, unless their tags rule that out.
    /// With the guards of the read, and the unit that they are numbered in.
    Variant(Node, Field, &'p [Guard], usize),
    /// **A step** of a pointer by a count. Over whole elements, or by `sizeof` bytes, it stays at an
    /// element whatever their size. By `offsetof` it goes between a struct and its field. Within a
    /// field it only changes how far an access gets.
    Step(Node, Element, Stride),
    /// **A scalar** is read where one lies. If it may run on, the fields behind keep their places.
    Load(Node, Scalar),
    /// The same for a write. Here the node is what is stored.
    Store(Node, Scalar),
    /// **Whole objects** are filled, copied and sorted alike in any layout, if the size is their
    /// own. **Bytes of one field** are judged as any access to it. Of a pointer and a size.
    Span(Span),
    /// **An allocation** grows and shrinks with the struct whose size it is given. The number tells
    /// it from others.
    Allocate(Node, u32, Shape),
    /// **`free`** needs the start of the block, so a first member that it is given stays first.
    Free,
    /// **Sizes** may be multiplied and added up, as long as the sum still says what it measures.
    /// **An address** may be hashed, and carry flags in the bits that its alignment leaves free.
    Binary(Node, Operator),
    /// **The difference of two pointers** is a count of elements, or in bytes a size of them.
    Difference(Node, Element),
    /// **A step from a null pointer** gives a number, which may be a size or an address.
    FromNull(Node, Element),
    /// **An integer** that holds a pointer is that pointer again.
    Point(Node),
    /// **A string** stays in its array of characters, and those that follow it. One of unknown length
    /// that is written keeps the fields behind, and so does one that may have no terminator.
    Text(Use),
    /// What `scanf` stores through a `char *`: a string, or one character if there is no array.
    Scan,
    /// **Printing** a `sizeof`, an `offsetof` or an address shows the new number, and is meant to.
    /// So does an error message with a size that was worked out. The program must not read either.
    Print(&'p Class, Output),
    /// **A format** may show that more is stored than an argument's type says. With its call, and
    /// its position there.
    Format(u32, usize, Formatting),
    /// **A system library** knows none of the program's structs. Given the address of a field, this
    /// function may free the block, rely on the alignment, and go on as far as the type reaches.
    Lend(&'p Class, &'p str),
    /// **A call** hands values on, as `calls.rs` says.
    Call(super::calls::Linking<'p>),

    // These give up.
    /// A size or an offset is used as a plain number.
    Observe,
    /// A pointer is taken to be more aligned than its type asks for.
    Align,
    Escape(Why),

    // These only bound the values that the others see.
    Grow(Node, bool),
    Narrow(Node, Relation),
    Truncate(Node, u32, bool),
    /// A test of a tag lets through the objects whose tag may have such a value.
    Select(Node, u32, &'p Tags),
    /// Of a tag, which may let this pointer through.
    Admit(Node, Value, &'p Tags),
    /// Of a pointer and a number, which lets it through if it may have one of these values.
    When(Node, &'p Tags),
    /// Passes on all but unknown values.
    Known(Node),
    /// Passes on a part of each value.
    Break(Node),
}

/// What is done with some bytes.
#[derive(Clone, Copy)]
pub enum Span {
    /// They are moved as whole elements, or not touched at all.
    Keep,
    Fill(Node),
    /// They are copied to the buffer with this number, or from it.
    Read(u32),
    Write(u32),
    /// They are a string, which may end sooner.
    Text(Use),
    /// A library sees them.
    Show(Why),
}

pub struct Comparison<'p> {
    pub sides: [Node; 2],
    pub is_order: bool,
    pub is_difference: bool,
    pub at: At<'p>,
}

impl Rule<'_> {
    pub fn is_binary(&self) -> bool {
        matches!(
            self,
            Rule::Step(..) | Rule::Span(_) | Rule::Binary(..) | Rule::Narrow(..) | Rule::When(..)
        ) || matches!(self, Rule::Call(linking) if linking.is_binary())
    }
}

impl<'p> Solver<'_, 'p> {
    pub fn rule(&mut self, rule: Rule<'p>, operands: [Node; 2], at: At<'p>) {
        let number = self.state.rules.len() as u32;
        self.state.rules.push((rule, operands, at));
        self.graph.watch(operands[0], (number, 0));
        self.graph.watch(operands[1], (number, 1));
    }

    pub fn apply(
        &mut self,
        rule: Rule<'p>,
        [mut value, other]: [Value; 2],
        sources: [Node; 2],
        at: At<'p>,
    ) {
        let follows = matches!(
            rule,
            Rule::Field(..)
                | Rule::Variant(..)
                | Rule::Step(..)
                | Rule::Load(..)
                | Rule::Store(..)
                | Rule::Span(_)
                | Rule::Point(_)
                | Rule::Text(_)
                | Rule::Scan
                | Rule::Lend(..)
        );
        if let (Value::Hash(place), true) = (value, follows) {
            let why = self.findings.why(
                Cause::Cast,
                "a pointer is worked out from the number that its address is",
                at,
            );
            self.lose(place, NOWHERE, why);
            value = Value::Unknown(why);
        }
        match rule {
            Rule::Field(to, field) => self
                .field(to, value, field, at)
                .into_iter()
                .for_each(|found| self.graph.add(to, found)),
            Rule::Variant(to, field, guards, unit) => {
                self.variant(to, value, field, guards, unit, at)
            }
            Rule::Step(to, element, stride) => {
                self.step([to, sources[0], sources[1]], value, other, element, stride, at)
            }
            Rule::Load(to, scalar) => self.load(to, value, scalar, at),
            Rule::Store(from, scalar) => self.store(from, value, scalar, at),
            Rule::Span(span) => self.span(span, value, other, at),
            Rule::Allocate(to, site, shape) => self.allocate(to, site, shape, value, at),
            Rule::Free => self.free(value, at),
            Rule::Binary(to, operator) => {
                self.arithmetic(to, sources[0], operator, value, other, at)
            }
            Rule::Difference(to, element) => self.difference(to, value, element, at),
            Rule::Grow(to, is_up) => {
                let grown = self.grown(value, is_up, at);
                self.graph.add(to, grown)
            }
            Rule::Narrow(to, relation) => self.graph.add(to, narrowed(value, relation, other)),
            Rule::Select(to, path, tags) => self.select(to, value, path, tags, at),
            Rule::Admit(to, pointer, tags) if admits(tags, value) => self.graph.add(to, pointer),
            Rule::Admit(..) => {}
            Rule::When(to, tags) if admits(tags, other) => self.graph.add(to, value),
            Rule::When(..) => {}
            Rule::Truncate(to, bits, is_signed) => self.truncate(to, value, bits, is_signed, at),
            Rule::FromNull(to, element) => self.step_from_null(to, value, element),
            Rule::Point(to) => self.point(to, value, at),
            Rule::Observe if matches!(value, Value::Pointer(..) | Value::Hash(_)) => {
                let disguised = self.kept(DISGUISED);
                self.graph.add(disguised, value)
            }
            Rule::Observe => self.observe(value, "is used as a plain number", at),
            Rule::Align => self.align(value, GREAT_ALIGNMENT, at),
            Rule::Scan if self.is_single_field(value) => {
                self.store(self.state.any, value, Scalar(1, 1), at)
            }
            Rule::Scan => self.span(Span::Text(Use::Shown), value, Value::Length, at),
            Rule::Text(how) => self.span(Span::Text(how), value, Value::Length, at),
            Rule::Print(class, output) => self.print(value, class, output, at),
            Rule::Format(call, position, effect) => self.format(value, call, position, effect, at),
            Rule::Lend(class, name) => self.lend(value, class, name, at),
            Rule::Escape(why) => self.escape(value, why),
            Rule::Known(_) if matches!(value, Value::Unknown(_)) => {}
            Rule::Known(to) => self.graph.add(to, value),
            Rule::Break(to) => {
                let part = if let Value::Pointer(place, _) = value {
                    Value::Hash(self.place(place).root)
                } else {
                    value
                };
                [part, ANY].into_iter().for_each(|value| self.graph.add(to, value));
            }
            Rule::Call(linking) => self.link(linking, value, other, at),
        }
    }
}
