//! The one attribute, besides its flags, that a kind of `host` op may carry.

use super::parts::{name, name_attr, word};
use super::table::Word;
use super::{Assembly, Checked, EdgeKind, Flags, FloatPredicate, Memory, Opcode, Predicate};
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
    /// `what`: the host's word for an opaque op, followed by all else that decides its meaning.
    /// Of an op with no other detail, it is the `form`, such as LLVM's fast-math flags.
    What(Name),
    /// `cases`: where a switch goes.
    Cases(Vec<Case>),
    /// `edges`: the kind of each edge of a dispatch.
    Edges(Vec<EdgeKind>),
    /// `predicate`: how floats are compared.
    FloatPredicate(FloatPredicate),
    /// `operation`: which arithmetic may overflow.
    Checked(Checked),
    /// How an op accesses memory. One without it assumes no alignment, and may alias anything.
    Memory(Memory),
    /// `for_write` and `locality`: what a prefetch is for, as in `__builtin_prefetch`.
    Prefetch {
        /// Whether the memory will be written.
        for_write: bool,
        /// From 0, for one use, to 3, to keep it in every cache.
        locality: u8,
    },
    /// Inline assembly.
    Asm(Assembly),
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

impl Predicate {
    /// The predicate that holds exactly when this one does not.
    pub fn negated(self) -> Predicate {
        Self::ALL[self as usize ^ 1]
    }

    /// The predicate that says the same with the operands swapped.
    pub fn swapped(self) -> Predicate {
        use Predicate::*;
        [Eq, Ne, Ugt, Ule, Ult, Uge, Sgt, Sle, Slt, Sge][self as usize]
    }

    /// The same relation between unsigned numbers.
    pub fn unsigned(self) -> Predicate {
        if self.is_signed() { Self::ALL[self as usize - 4] } else { self }
    }

    /// Whether it reads its operands as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Predicate::Slt | Predicate::Sge | Predicate::Sgt | Predicate::Sle)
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
            Opcode::Const | Opcode::String | Opcode::VectorLookup => match kind("value")? {
                &AttrKind::Int(value, ty) => {
                    Detail::Bits(value as u128 & u128::MAX >> (128 - ty.bits()?))
                }
                &AttrKind::Float(bits, _) => Detail::Bits(bits),
                AttrKind::String(bytes) => Detail::Bytes(bytes.to_vec()),
                _ => return None,
            },
            Opcode::Address | Opcode::Call | Opcode::Undef => {
                Detail::Symbol(name(module, op, "symbol")?)
            }
            Opcode::Opaque => Detail::What(name(module, op, "what")?),
            Opcode::Compare | Opcode::VectorCompare => {
                Detail::Predicate(word(module, op, "predicate")?)
            }
            Opcode::Switch => {
                let cases = list("cases")?.iter().map(|&case| read_case(module, case));
                Detail::Cases(cases.collect::<Option<_>>()?)
            }
            Opcode::Dispatch => {
                let kinds =
                    list("edges")?.iter().map(|&edge| EdgeKind::parse(module.as_str(edge)?));
                Detail::Edges(kinds.collect::<Option<_>>()?)
            }
            Opcode::FCompare => Detail::FloatPredicate(word(module, op, "predicate")?),
            Opcode::Overflows => Detail::Checked(word(module, op, "operation")?),
            Opcode::Prefetch => Detail::Prefetch {
                for_write: module.attr(op, "for_write").is_some(),
                locality: module
                    .as_int(module.attr(op, "locality")?)
                    .filter(|n| (0..4).contains(n))? as u8,
            },
            Opcode::Asm => Detail::Asm(Assembly::of(module, op)?),
            _ => match Memory::of(module, op) {
                Some(memory) => Detail::Memory(memory),
                None => Detail::What(name(module, op, "form")?),
            },
        })
    }

    /// The attribute dictionary of an op with this detail and these flags.
    /// `ty` is the type of a constant, or of a switch's operand.
    pub fn to_attrs(&self, module: &mut Module, flags: Flags, ty: Type) -> Attr {
        if *self == Detail::None && flags.is_empty() {
            return Attr::EMPTY_DICT;
        }
        let entries = self.entries(module, ty);
        let entries = entries.into_iter().map(|(key, value)| (module.intern(key), value));
        let entries = flags.entries().chain(entries).collect();
        module.dict(entries)
    }

    fn entries(&self, module: &mut Module, ty: Type) -> Vec<(&'static str, Attr)> {
        vec![match *self {
            Detail::None => return Vec::new(),
            Detail::Memory(memory) => return memory.entries(module),
            Detail::Asm(ref assembly) => return assembly.entries(module),
            Detail::Prefetch { for_write, locality } => {
                let locality = ("locality", module.int_attr(locality.into(), Type::I64));
                return [locality]
                    .into_iter()
                    .chain(for_write.then_some(("for_write", Attr::UNIT)))
                    .collect();
            }
            Detail::Symbol(name) => ("symbol", name_attr(module, name)),
            Detail::What(name) => ("what", name_attr(module, name)),
            Detail::Bits(bits) if ty == Type::F32 || ty == Type::F64 => {
                ("value", module.intern_attr(AttrKind::Float(bits, ty)))
            }
            Detail::Bits(bits) => {
                let ty = if ty.bits().is_some() { ty } else { Type::I64 };
                ("value", module.int_attr(bits as i128, ty))
            }
            Detail::Bytes(ref bytes) => ("value", module.string_attr(bytes)),
            Detail::Predicate(predicate) => ("predicate", module.string_attr(predicate.text())),
            Detail::FloatPredicate(predicate) => {
                ("predicate", module.string_attr(predicate.text()))
            }
            Detail::Checked(operation) => ("operation", module.string_attr(operation.text())),
            Detail::Cases(ref cases) => {
                let cases = cases.iter().map(|case| case_attr(module, case, ty)).collect();
                ("cases", module.intern_attr(AttrKind::Array(cases)))
            }
            Detail::Edges(ref kinds) => {
                let kinds = kinds.iter().map(|kind| module.string_attr(kind.text())).collect();
                ("edges", module.intern_attr(AttrKind::Array(kinds)))
            }
        }]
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
