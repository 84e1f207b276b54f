//! Ops as data: one list of items gives an op's parser, printer and verifier.

mod check;
mod parse;
mod print;

use sidepass_ir::text::syntax::{OpParts, Parsed, Parser, Printer, Syntax};
use sidepass_ir::{Attr, Module, Op, Type};

use super::flags::{FASTMATH, Flags, OVERFLOW};
use super::rules::{Checked, Class};

/// The types that an op's text states, by their number in the format.
pub type Types = [Type; 3];

/// The type of an operand or result.
#[derive(Clone, Copy, Debug)]
pub enum Ty {
    /// The stated type with this number.
    Stated(usize),
    Fixed(Type),
    /// The element of a stated type.
    ElementOf(usize),
    /// `i1`, in the shape of a stated type.
    BoolLike(usize),
}

pub const T0: Ty = Ty::Stated(0);
pub const T1: Ty = Ty::Stated(1);
pub const T2: Ty = Ty::Stated(2);
pub const INDEX: Ty = Ty::Fixed(Type::INDEX);

#[derive(Clone, Copy, Debug)]
pub enum Item {
    /// One token, with the spaces that are printed around it.
    Text(&'static str),
    Operand(Ty),
    /// `[%i, %j]`, one for each extent of a stated type.
    Indices(usize),
    /// Any number of `index` operands between two tokens.
    List(&'static str, &'static str),
    /// The same, left out with its tokens if it is empty.
    OptionalList(&'static str, &'static str),
    /// `[0, %i]`, whose numbers are this property.
    Mixed(&'static str),
    /// States the type with this number.
    State(usize),
    /// The attribute dictionary.
    Attrs,
    FlagSet(&'static Flags),
    /// A keyword that sets a unit property, which is named second.
    Switch(&'static str, &'static str),
    /// A keyword whose position in the list is a property, of this type.
    Choice(&'static str, &'static [&'static str], Type),
    /// The same, after a space, or nothing.
    OptionalChoice(&'static str, &'static [&'static str], Type),
    /// A property that is an `i32`.
    Number(&'static str),
    /// A property that is written as any attribute is.
    Property(&'static str),
    /// A property that is an affine map, written without `affine_map<>`.
    Map(&'static str),
}

pub const SPACE: Item = Item::Text(" ");
pub const COMMA: Item = Item::Text(", ");
pub const COLON: Item = Item::Text(" : ");
pub const TO: Item = Item::Text(" to ");

impl Item {
    /// The property that it writes.
    fn key(self) -> Option<&'static str> {
        match self {
            Self::FlagSet(flags) => Some(flags.key),
            Self::Mixed(key)
            | Self::Switch(_, key)
            | Self::Choice(key, ..)
            | Self::OptionalChoice(key, ..)
            | Self::Number(key)
            | Self::Property(key)
            | Self::Map(key) => Some(key),
            _ => None,
        }
    }
}

type Rule = fn(&Module, Op, Types) -> Checked;

#[derive(Clone, Copy, Debug)]
pub struct Format {
    items: &'static [Item],
    results: &'static [Ty],
    /// What each stated type may be.
    classes: &'static [Class],
    properties: &'static [&'static str],
    /// Whether an empty set of flags differs from no set.
    keeps_empty_flags: bool,
    rule: Rule,
}

impl Format {
    pub const fn new(
        items: &'static [Item],
        results: &'static [Ty],
        classes: &'static [Class],
    ) -> Self {
        Self {
            items,
            results,
            classes,
            properties: &[],
            keeps_empty_flags: false,
            rule: |_, _, _| Ok(()),
        }
    }

    pub const fn with(self, properties: &'static [&'static str]) -> Self {
        Self { properties, ..self }
    }

    pub const fn keep_empty_flags(self) -> Self {
        Self { keeps_empty_flags: true, ..self }
    }

    /// Adds a rule that the items do not imply.
    pub const fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    fn has_segments(&self) -> bool {
        self.properties.contains(&super::rules::SEGMENTS)
    }
}

impl Syntax for Format {
    fn parse(&self, parser: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
        parse::parse(self, parser, op)
    }

    fn print(&self, printer: &mut Printer<'_>, op: Op) {
        print::print(self, printer, op);
    }

    fn properties(&self) -> &[&str] {
        self.properties
    }

    fn is_default(&self, module: &Module, key: &str, value: Attr) -> bool {
        let is_empty = |flags: &&Flags| flags.key == key && flags.bits(module, value) == Some(0);
        !self.keeps_empty_flags && [FASTMATH, OVERFLOW].iter().any(is_empty)
    }

    fn check(&self, module: &Module, op: Op) -> Checked {
        check::check(self, module, op)
    }
}
