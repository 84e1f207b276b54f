//! The one attribute, besides its flags, that a kind of `host` op may carry.

use super::{Flags, Opcode};
use crate::{Attr, AttrKind, Module, Name, Op, Type};

/// What a `host` op says besides its operands and flags.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// Nothing.
    None,
    /// `value`: the bits of a constant.
    Bits(u128),
    /// `value`: the bytes of a string, with its final NUL.
    Bytes(Vec<u8>),
    /// `symbol`: what an address names, whom a call calls, or which variable was never set.
    Symbol(Name),
    /// `predicate`: how a compare compares.
    Predicate(Predicate),
    /// `what`: the host's word for an opaque op.
    What(Name),
    /// `cases`: where a switch goes.
    Cases(Vec<Case>),
    /// `edges`: the kind of each edge of a dispatch.
    Edges(Vec<EdgeKind>),
}

/// A range of a switch's operand, and where it leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    /// The first value, sign-extended.
    pub low: i128,
    /// The last value, reached by counting up from `low` with wrap-around.
    pub high: i128,
    /// The position of the successor.
    pub successor: usize,
}

/// How far an edge can be edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    /// It can be split, or led elsewhere.
    Normal,
    /// An exception or an `asm goto` takes it. Only its arguments can change.
    Fixed,
    /// A computed goto or a `longjmp` takes it. Nothing about it can change.
    Abnormal,
}

impl EdgeKind {
    /// Every kind.
    pub const ALL: [EdgeKind; 3] = [EdgeKind::Normal, EdgeKind::Fixed, EdgeKind::Abnormal];

    fn as_str(self) -> &'static str {
        ["normal", "fixed", "abnormal"][self as usize]
    }
}

/// How two integers or pointers are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Predicate {
    /// `==`.
    Eq,
    /// `!=`.
    Ne,
    /// Unsigned `<`.
    Ult,
    /// Unsigned `>=`.
    Uge,
    /// Unsigned `>`.
    Ugt,
    /// Unsigned `<=`.
    Ule,
    /// Signed `<`.
    Slt,
    /// Signed `>=`.
    Sge,
    /// Signed `>`.
    Sgt,
    /// Signed `<=`.
    Sle,
}

impl Predicate {
    /// Every predicate, each beside its negation.
    pub const ALL: [Predicate; 10] = {
        use Predicate::*;
        [Eq, Ne, Ult, Uge, Ugt, Ule, Slt, Sge, Sgt, Sle]
    };

    /// The predicate that holds exactly when this one does not.
    pub fn negated(self) -> Predicate {
        Self::ALL[self as usize ^ 1]
    }

    /// The predicate that says the same with the operands swapped.
    pub fn swapped(self) -> Predicate {
        use Predicate::*;
        [Eq, Ne, Ugt, Ule, Ult, Uge, Sgt, Sle, Slt, Sge][self as usize]
    }

    /// Whether it reads its operands as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Predicate::Slt | Predicate::Sge | Predicate::Sgt | Predicate::Sle)
    }

    fn as_str(self) -> &'static str {
        ["eq", "ne", "ult", "uge", "ugt", "ule", "slt", "sge", "sgt", "sle"][self as usize]
    }
}

impl Detail {
    /// The detail of an op. One that is missing or malformed reads as [`Detail::None`].
    pub fn of(module: &Module, op: Op) -> Detail {
        Self::read(module, op).unwrap_or(Detail::None)
    }

    fn read(module: &Module, op: Op) -> Option<Detail> {
        let kind = |key| module.attr(op, key).map(|attr| module.attr_kind(attr));
        let list = |key| module.as_array(module.attr(op, key)?);
        Some(match Opcode::of(module, op)? {
            Opcode::Const | Opcode::String => match kind("value")? {
                &AttrKind::Int(value, ty) => {
                    Detail::Bits(value as u128 & u128::MAX >> (128 - ty.bits()?))
                }
                &AttrKind::Float(bits, _) => Detail::Bits(bits),
                AttrKind::String(bytes) => Detail::Bytes(bytes.to_vec()),
                _ => return None,
            },
            Opcode::Address | Opcode::Call | Opcode::Undef => match kind("symbol")? {
                AttrKind::SymbolRef(path) => Detail::Symbol(*path.first()?),
                _ => return None,
            },
            Opcode::Opaque => match kind("what")? {
                AttrKind::SymbolRef(path) => Detail::What(*path.first()?),
                _ => return None,
            },
            Opcode::Compare => {
                let text = module.as_str(module.attr(op, "predicate")?)?;
                Detail::Predicate(Predicate::ALL.into_iter().find(|p| p.as_str() == text)?)
            }
            Opcode::Switch => {
                let cases = list("cases")?.iter().map(|&case| read_case(module, case));
                Detail::Cases(cases.collect::<Option<_>>()?)
            }
            Opcode::Dispatch => {
                let named = |text| EdgeKind::ALL.into_iter().find(|kind| kind.as_str() == text);
                let kinds = list("edges")?.iter().map(|&edge| named(module.as_str(edge)?));
                Detail::Edges(kinds.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    /// The attribute dictionary of an op with this detail and these flags.
    /// `ty` is the type of a constant, or of a switch's operand.
    pub fn to_attrs(&self, module: &mut Module, flags: Flags, ty: Type) -> Attr {
        if *self == Detail::None && flags.is_empty() {
            return Attr::EMPTY_DICT;
        }
        let entry = self.entry(module, ty).map(|(key, value)| (module.intern(key), value));
        module.dict(flags.entries().chain(entry).collect())
    }

    fn entry(&self, module: &mut Module, ty: Type) -> Option<(&'static str, Attr)> {
        let mut symbol = |name| module.intern_attr(AttrKind::SymbolRef([name].into()));
        Some(match *self {
            Detail::None => return None,
            Detail::Symbol(name) => ("symbol", symbol(name)),
            Detail::What(name) => ("what", symbol(name)),
            Detail::Bits(bits) if ty == Type::F32 || ty == Type::F64 => {
                ("value", module.intern_attr(AttrKind::Float(bits, ty)))
            }
            Detail::Bits(bits) => {
                let ty = if ty.bits().is_some() { ty } else { Type::I64 };
                ("value", module.int_attr(bits as i128, ty))
            }
            Detail::Bytes(ref bytes) => ("value", module.string_attr(bytes)),
            Detail::Predicate(predicate) => ("predicate", module.string_attr(predicate.as_str())),
            Detail::Cases(ref cases) => {
                let cases = cases.iter().map(|case| case_attr(module, case, ty)).collect();
                ("cases", module.intern_attr(AttrKind::Array(cases)))
            }
            Detail::Edges(ref kinds) => {
                let kinds = kinds.iter().map(|kind| module.string_attr(kind.as_str())).collect();
                ("edges", module.intern_attr(AttrKind::Array(kinds)))
            }
        })
    }
}

fn read_case(module: &Module, case: Attr) -> Option<Case> {
    let &[low, high, successor] = module.as_array(case)? else { return None };
    let successor = module.as_int(successor)?.try_into().ok()?;
    Some(Case { low: module.as_int(low)?, high: module.as_int(high)?, successor })
}

fn case_attr(module: &mut Module, case: &Case, ty: Type) -> Attr {
    let fields = [(case.low, ty), (case.high, ty), (case.successor as i128, Type::I64)];
    let fields = fields.map(|(value, ty)| module.int_attr(value, ty));
    module.intern_attr(AttrKind::Array(fields.into()))
}
