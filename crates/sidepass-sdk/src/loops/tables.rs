//! Constant tables and string literals, whose contents are known when the loop is compiled.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sidepass_ir::host::{Detail, Opcode, Predicate};
use sidepass_ir::{Type, Value};

use super::{Expr, Term};
use crate::{Context, Function};

/// An array that never changes.
#[derive(Clone, Debug, Eq)]
pub struct Table {
    pub(super) address: Term,
    bytes: Rc<[u8]>,
    is_big_endian: bool,
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address.hash(state);
    }
}

impl Table {
    /// The greatest offset at which a number of this width can be read.
    pub(super) fn last_offset(&self, bits: u32) -> usize {
        self.bytes.len() - bits as usize / 8
    }

    /// An offset past the end reads the last number.
    pub(super) fn read(&self, offset: u128, bits: u32) -> u128 {
        let offset = offset.min(self.last_offset(bits) as u128) as usize;
        let bytes = self.bytes[offset..][..bits as usize / 8].iter();
        let append = |number: u128, byte: &u8| number << 8 | u128::from(*byte);
        if self.is_big_endian { bytes.fold(0, append) } else { bytes.rev().fold(0, append) }
    }
}

/// A load from a table, in other words.
pub(super) struct Lookup {
    pub value: Term,
    pub is_in_bounds: Term,
}

/// Asks the compiler once about each global.
pub(super) struct Tables<'a, 'c> {
    cx: &'a mut Context<'c>,
    known: FxHashMap<Value, Option<Rc<[u8]>>>,
}

impl<'a, 'c> Tables<'a, 'c> {
    pub fn new(cx: &'a mut Context<'c>) -> Self {
        Self { cx, known: FxHashMap::default() }
    }

    fn contents(&mut self, func: &Function, address: &Term) -> Option<Rc<[u8]>> {
        let &Expr::Value(address) = address.expr() else { return None };
        let op = func.defining_op(address)?;
        let ask = || match (func.opcode(op), func.detail(op)) {
            (Opcode::String, Detail::Bytes(bytes)) => Some(bytes.into()),
            (Opcode::Address, _) => {
                Some(self.cx.constant_bytes(&func.symbol_of(op)?).ok()??.into())
            }
            _ => None,
        };
        self.known.entry(address).or_insert_with(ask).clone()
    }

    pub fn lookup(&mut self, func: &Function, load: &Term) -> Option<Lookup> {
        let Expr::Load(address) = load.expr() else { return None };
        let (mut base, mut offset) = (address, Term::int(func.target().word, 0));
        while let Expr::Binary(Opcode::Offset, inner, bytes) = base.expr() {
            (base, offset) = (inner, offset.binary(Opcode::Add, bytes));
        }
        let (bytes, bits) = (self.contents(func, base)?, load.ty().bits()?);
        if bits % 8 != 0 || bytes.len() < bits as usize / 8 {
            return None;
        }
        let table =
            Table { address: base.clone(), bytes, is_big_endian: func.target().is_big_endian };
        let last = offset.number(table.last_offset(bits) as i128);
        let is_in_bounds = offset.compare(Predicate::Ule, &last);
        Some(Lookup { value: load.with(Expr::Lookup(table, offset)), is_in_bounds })
    }

    /// Whether `memchr` or `strchr` finds its byte, if it searches a constant text.
    pub fn finds_byte(&mut self, func: &Function, call: &Term) -> Option<Term> {
        let Expr::Other(op, operands) = call.expr() else { return None };
        let callee = func.symbol_of(*op).filter(|_| func.opcode(*op) == Opcode::Call)?;
        let (text, byte, count) = match (callee.name(), &operands[..]) {
            ("memchr", [text, byte, count]) => (text, byte, Some(count.constant()? as usize)),
            ("strchr", [text, byte]) => (text, byte, None),
            _ => return None,
        };
        let text = self.contents(func, text).filter(|_| byte.ty() == Type::I32)?;
        let count = count.or_else(|| Some(text.iter().position(|&byte| byte == 0)? + 1))?;
        let members = text.get(..count)?.iter().map(|&byte| byte.into()..=byte.into());
        Some(byte.cast(Opcode::Truncate, Type::I8).within(members))
    }
}
