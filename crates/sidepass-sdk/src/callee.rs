//! The functions that new code calls, and their C types.

use sidepass_ir::Type;
use sidepass_wire::{self as wire, CalleeFlags, Passed, Symbol, Ty, TypeId};

/// A function that new code can call, from [`Context::declare`](crate::Context::declare).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callee {
    pub(crate) symbol: Symbol,
    pub(crate) params: Vec<Type>,
    pub(crate) result: Option<Type>,
    pub(crate) prototype: Option<wire::Prototype>,
}

impl Callee {
    pub(crate) fn of(symbol: Symbol, prototype: &Prototype) -> Self {
        let (params, result) = prototype.value_types();
        Self { symbol, params, result, prototype: Some(prototype.wire.clone()) }
    }

    /// Takes narrow integers to be unsigned, unless the unit's prototype says otherwise.
    pub(crate) fn assume_unsigned(&mut self) {
        let passed = |&ty: &Type| match ty.bits() {
            Some(bits @ ..32) => Passed::Integer { bits, signed: false },
            _ => Passed::Value { ty: scalar_to_wire(ty).unwrap_or(Ty::Ptr) },
        };
        let (params, result) =
            (self.params.iter().map(passed).collect(), self.result.as_ref().map(passed));
        self.prototype = Some(wire::Prototype { params, result, flags: CalleeFlags::empty() });
    }

    /// Its symbol.
    pub fn symbol(&self) -> &Symbol {
        &self.symbol
    }

    /// The types of its arguments.
    pub fn params(&self) -> &[Type] {
        &self.params
    }

    /// The type of its result.
    pub fn result(&self) -> Option<Type> {
        self.result
    }
}

/// A parameter or a result as C has it. The ABI needs to know more than a [`Type`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CType {
    /// A signed integer of this many bits.
    Signed(u32),
    /// An unsigned integer of this many bits. A `bool` has one.
    Unsigned(u32),
    /// A pointer.
    Ptr,
    /// A `float`.
    F32,
    /// A `double`.
    F64,
    /// A struct or a union, by value. A call takes its address: in its place for a parameter, and
    /// after all the arguments for a result.
    Struct(TypeId),
}

impl CType {
    pub(crate) fn to_wire(self) -> Passed {
        match self {
            CType::Signed(bits) => Passed::Integer { bits, signed: true },
            CType::Unsigned(bits) => Passed::Integer { bits, signed: false },
            CType::Ptr => Passed::Value { ty: Ty::Ptr },
            CType::F32 => Passed::Value { ty: Ty::F32 },
            CType::F64 => Passed::Value { ty: Ty::F64 },
            CType::Struct(ty) => Passed::Struct { ty },
        }
    }
}

/// The C type of a function, and what it promises.
///
/// ```
/// # use sidepass_sdk::prelude::*;
/// // int printf(const char *, ...)
/// let printf = Prototype::new(&[CType::Ptr], Some(CType::Signed(32))).variadic();
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prototype {
    pub(crate) wire: wire::Prototype,
}

macro_rules! promises {
    ($($(#[$doc:meta])* $name:ident $flag:ident)*) => {$(
        $(#[$doc])*
        pub fn $name(mut self) -> Self {
            self.wire.flags |= CalleeFlags::$flag;
            self
        }
    )*};
}

impl Prototype {
    /// A function that returns normally, and may read and write any memory.
    pub fn new(params: &[CType], result: Option<CType>) -> Self {
        let params = params.iter().map(|ty| ty.to_wire()).collect();
        let (result, flags) = (result.map(CType::to_wire), CalleeFlags::empty());
        Self { wire: wire::Prototype { params, result, flags } }
    }

    promises! {
        /// It takes more arguments. A `float` among those is passed as a `double`.
        variadic VARIADIC
        /// An exception may leave it. See [`Builder::can_throw`](crate::Builder::can_throw).
        may_throw MAY_THROW
        /// It never returns.
        no_return NO_RETURN
        /// It writes no memory and always returns, so a call whose result is unused may go.
        pure PURE
        /// It is seldom called, so the code around a call is kept out of the way.
        cold COLD
    }

    /// The types of a call's operands, and of its result.
    pub(crate) fn value_types(&self) -> (Vec<Type>, Option<Type>) {
        let value_type = |passed: &Passed| match *passed {
            Passed::Value { ty } => scalar_from_wire(ty).unwrap_or(Type::UNKNOWN),
            Passed::Integer { bits, .. } => {
                scalar_from_wire(Ty::Int { bits }).unwrap_or(Type::UNKNOWN)
            }
            Passed::Struct { .. } => Type::PTR,
        };
        let result = self.wire.result.filter(|result| !matches!(result, Passed::Struct { .. }));
        (self.wire.params.iter().map(value_type).collect(), result.as_ref().map(value_type))
    }
}

pub(crate) fn scalar_to_wire(ty: Type) -> Option<Ty> {
    match ty {
        Type::PTR => Some(Ty::Ptr),
        Type::F32 => Some(Ty::F32),
        Type::F64 => Some(Ty::F64),
        _ => ty.bits().map(|bits| Ty::Int { bits }),
    }
}

pub(crate) fn scalar_from_wire(ty: Ty) -> Option<Type> {
    match ty {
        Ty::Ptr => Some(Type::PTR),
        Ty::F32 => Some(Type::F32),
        Ty::F64 => Some(Type::F64),
        Ty::Int { bits: bits @ 1..=128 } => Some(Type::int(bits)),
        _ => None,
    }
}
