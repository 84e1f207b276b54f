//! Values as formulas of the state in which an iteration starts.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;
use sidepass_ir::host::{Opcode, Predicate};
use sidepass_ir::{Op, Type, Value};

use super::Table;
use crate::Function;

/// A formula. It is cheap to clone, and equal to every term that is built in the same way.
///
/// Its arithmetic wraps around, and a shift by the width or more gives some number.
#[derive(Clone, Debug)]
pub struct Term(Rc<Node>);

#[derive(Debug)]
struct Node {
    expr: Expr,
    ty: Type,
    bits: u32,
    /// The nodes of the tree, in which shared parts count each time.
    size: usize,
    hash: u64,
}

/// The outermost step of a [`Term`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Expr {
    /// An integer or an address, zero-extended.
    Const(u128),
    /// An argument of the loop's header, or a value from before the loop.
    Value(Value),
    /// What memory holds at this address when the iteration starts.
    Load(Term),
    /// The current element of one of a run's streams.
    Element(usize),
    /// Integer arithmetic, or `offset`. On `i1`, `and` and `or` work as `&&` and `||`.
    Binary(Opcode, Term, Term),
    /// A change of width, or between a pointer and a word.
    Cast(Opcode, Term),
    /// A comparison.
    Compare(Predicate, Term, Term),
    /// The second if the first holds, else the third.
    Select(Term, Term, Term),
    /// Whether a number lies in one of these unsigned ranges, which are sorted and do not touch.
    Within(Term, Vec<RangeInclusive<u128>>),
    /// What a constant table holds at this many bytes from its start.
    Lookup(Table, Term),
    /// What another op gives for these operands. It writes nothing.
    Other(Op, Vec<Term>),
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (&self.0, &other.0);
        Rc::ptr_eq(a, b) || (a.hash == b.hash && a.ty == b.ty && a.expr == b.expr)
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Expr {
    fn parts(&self) -> impl Iterator<Item = &Term> {
        let (fixed, more): ([Option<&Term>; 3], &[Term]) = match self {
            Expr::Const(_) | Expr::Value(_) | Expr::Element(_) => ([None; 3], &[]),
            Expr::Load(a) | Expr::Cast(_, a) | Expr::Within(a, _) | Expr::Lookup(_, a) => {
                ([Some(a), None, None], &[])
            }
            Expr::Binary(_, a, b) | Expr::Compare(_, a, b) => ([Some(a), Some(b), None], &[]),
            Expr::Select(a, b, c) => ([Some(a), Some(b), Some(c)], &[]),
            Expr::Other(_, operands) => ([None; 3], operands),
        };
        fixed.into_iter().flatten().chain(more)
    }
}

impl Term {
    pub(super) fn new(expr: Expr, ty: Type, bits: u32) -> Self {
        let size = expr.parts().fold(1usize, |size, part| size.saturating_add(part.size()));
        let hash = FxBuildHasher.hash_one((&expr, ty));
        Self(Rc::new(Node { expr, ty, bits, size, hash }))
    }

    /// A term that has the type of a value.
    pub(super) fn typed_as(func: &Function, value: Value, expr: Expr) -> Self {
        Self::new(expr, func.type_of(value), func.bits_of(value).unwrap_or(0))
    }

    /// Another term of this one's type.
    pub(super) fn with(&self, expr: Expr) -> Self {
        Self::new(expr, self.ty(), self.bits())
    }

    /// A value of the function, as it is.
    pub fn value(func: &Function, value: Value) -> Self {
        let term = Self::typed_as(func, value, Expr::Value(value));
        match func.constant(value) {
            Some(number) if term.bits() > 0 => term.number(number),
            _ => term,
        }
    }

    /// Its outermost step.
    pub fn expr(&self) -> &Expr {
        &self.0.expr
    }

    /// Its type.
    pub fn ty(&self) -> Type {
        self.0.ty
    }

    /// The width of an integer or a pointer, and 0 for anything else.
    pub fn bits(&self) -> u32 {
        self.0.bits
    }

    pub(super) fn size(&self) -> usize {
        self.0.size
    }

    /// Its value, zero-extended, if it is a constant.
    pub fn constant(&self) -> Option<u128> {
        match *self.expr() {
            Expr::Const(bits) => Some(bits),
            _ => None,
        }
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = &Term> {
        self.expr().parts()
    }

    /// It and all the terms in it, outermost first.
    pub fn subterms(&self) -> impl Iterator<Item = &Term> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let term = pending.pop()?;
            pending.extend(term.parts());
            Some(term)
        })
    }

    /// The sides of a chain of `and`, or of `or`, from left to right.
    pub fn chain(&self, opcode: Opcode) -> Vec<Term> {
        match self.expr() {
            Expr::Binary(found, a, b) if *found == opcode => {
                [a.chain(opcode), b.chain(opcode)].concat()
            }
            _ => vec![self.clone()],
        }
    }

    /// Replaces the outermost terms for which `change` gives one, and simplifies.
    pub fn replace(&self, change: &mut impl FnMut(&Term) -> Option<Term>) -> Term {
        if let Some(changed) = change(self) {
            return changed;
        }
        let parts: Vec<Term> = self.parts().map(|part| part.replace(change)).collect();
        if self.parts().eq(&parts) {
            return self.clone();
        }
        match self.expr() {
            Expr::Const(_) | Expr::Value(_) | Expr::Element(_) => self.clone(),
            Expr::Load(_) => self.with(Expr::Load(parts[0].clone())),
            Expr::Binary(opcode, ..) => parts[0].binary(*opcode, &parts[1]),
            Expr::Cast(opcode, _) => parts[0].cast(*opcode, self.ty()),
            Expr::Compare(predicate, ..) => parts[0].compare(*predicate, &parts[1]),
            Expr::Select(..) => parts[0].select(&parts[1], &parts[2]),
            Expr::Within(_, ranges) => parts[0].within(ranges.iter().cloned()),
            Expr::Lookup(table, _) => self.with(Expr::Lookup(table.clone(), parts[0].clone())),
            Expr::Other(op, _) => self.with(Expr::Other(*op, parts)),
        }
    }

    /// `self - other` modulo the width of `other`, if that is a constant.
    pub fn distance_from(&self, other: &Term) -> Option<i128> {
        let bits = Some(other.bits()).filter(|&bits| bits > 0)?;
        let mut sum = Sum { bits, constant: 0, multiples: Vec::new() };
        sum.add(self, 1);
        sum.add(other, -1);
        let cancels = sum.multiples.iter().all(|&(_, factor)| signed(factor as u128, bits) == 0);
        cancels.then(|| signed(sum.constant as u128, bits))
    }
}

/// A constant plus multiples of terms, modulo 2 to the power of `bits`.
struct Sum<'a> {
    bits: u32,
    constant: i128,
    multiples: Vec<(&'a Term, i128)>,
}

impl<'a> Sum<'a> {
    fn add(&mut self, term: &'a Term, factor: i128) {
        match term.expr() {
            Expr::Const(number) => {
                self.constant = self.constant.wrapping_add(factor.wrapping_mul(*number as i128));
            }
            Expr::Binary(Opcode::Add | Opcode::Offset, a, b) => {
                self.add(a, factor);
                self.add(b, factor);
            }
            Expr::Binary(Opcode::Sub, a, b) => {
                self.add(a, factor);
                self.add(b, factor.wrapping_neg());
            }
            Expr::Binary(_, a, _) if term.scale().is_some() => {
                self.add(a, factor.wrapping_mul(term.scale().unwrap_or(1)));
            }
            // A narrower operand would have wrapped sooner than the sum does.
            Expr::Cast(_, a) if a.bits() >= self.bits => self.add(a, factor),
            _ => match self.multiples.iter_mut().find(|(known, _)| *known == term) {
                Some((_, total)) => *total = total.wrapping_add(factor),
                None => self.multiples.push((term, factor)),
            },
        }
    }
}

/// All the bits of a number of this width.
pub(super) fn all_ones(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

/// The low bits of a number, read as signed.
pub(super) fn signed(number: u128, bits: u32) -> i128 {
    (number as i128) << (128 - bits) >> (128 - bits)
}
