//! Constants that stand in place of values, as in `at.add(x, 1)`.

use sidepass_ir::{Type, Value};
use sidepass_wire::Symbol;

use super::{Builder, Size};

/// A value, or something that a builder makes one of: a number, a string literal, the address of a
/// symbol, or a size.
pub trait Operand {
    /// The value. A number takes the type `ty`.
    #[track_caller]
    fn build(&self, at: &mut Builder, ty: Type) -> Value;
}

impl Operand for Value {
    fn build(&self, _: &mut Builder, _: Type) -> Value {
        *self
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Operand for $ty {
            fn build(&self, at: &mut Builder, ty: Type) -> Value {
                let is_float = ty == Type::F32 || ty == Type::F64;
                if is_float { at.float(ty, *self as i128 as f64) } else { at.int(ty, *self as i128) }
            }
        }
    )*};
}
integers!(bool u8 i32 u32 i64 u64 usize i128);

impl Operand for f64 {
    fn build(&self, at: &mut Builder, ty: Type) -> Value {
        at.float(ty, *self)
    }
}

impl Operand for &str {
    fn build(&self, at: &mut Builder, _: Type) -> Value {
        at.string(self)
    }
}

impl Operand for String {
    fn build(&self, at: &mut Builder, _: Type) -> Value {
        at.string(self)
    }
}

impl Operand for Symbol {
    fn build(&self, at: &mut Builder, _: Type) -> Value {
        at.address(self)
    }
}

impl Operand for Size {
    fn build(&self, at: &mut Builder, ty: Type) -> Value {
        match *self {
            Size::Bytes(bytes) => at.int(ty, bytes),
            Size::Value(bytes) => at.resize(bytes, ty),
        }
    }
}
