//! C's types, as far as they decide what an expression means.

use std::rc::Rc;

/// An index into the unit's structs and unions.
pub type RecordIndex = usize;

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: Rc<Kind>,
    /// `CONST` and `VOLATILE`.
    pub qualifiers: u8,
}

pub const CONST: u8 = 1;
pub const VOLATILE: u8 = 2;

#[derive(Debug)]
pub enum Kind {
    Void,
    Integer(Integer),
    /// A real or complex number, with its name.
    Float(String, u64),
    Vector(Type, u64),
    VaList,
    Pointer(Type),
    Array(Type, Length),
    Function(Type, Vec<Type>),
    Record(RecordIndex),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub rank: Rank,
    pub bytes: u64,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Bool,
    PlainChar,
    Char,
    Short,
    Enum,
    Int,
    Long,
    LongLong,
    Wide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Known(u64),
    Open,
    /// A constant that this parser cannot work out.
    Unknown,
    /// The value of this local.
    Variable(usize),
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Type {
        Type { kind: Rc::new(kind), qualifiers: 0 }
    }
}

impl Integer {
    /// What is left of a number in this type.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - 8 * self.bytes as u32;
        match (self.rank, self.is_signed) {
            (Rank::Bool, _) => (value != 0).into(),
            (_, true) => value << unused >> unused,
            (_, false) => ((value as u128) << unused >> unused) as i128,
        }
    }
}

impl Type {
    pub fn pointer(&self) -> Type {
        Kind::Pointer(self.clone()).into()
    }

    pub fn unqualified(&self) -> Type {
        Type { kind: self.kind.clone(), qualifiers: 0 }
    }

    /// An array's qualifiers are those of its elements.
    pub fn qualified(&self, qualifiers: u8) -> Type {
        match &*self.kind {
            Kind::Array(element, length) if qualifiers != 0 => {
                Kind::Array(element.qualified(qualifiers), *length).into()
            }
            _ => Type { kind: self.kind.clone(), qualifiers: self.qualifiers | qualifiers },
        }
    }

    pub fn target(&self) -> Option<&Type> {
        if let Kind::Pointer(target) = &*self.kind { Some(target) } else { None }
    }

    pub fn integer(&self) -> Option<Integer> {
        if let Kind::Integer(integer) = *self.kind { Some(integer) } else { None }
    }

    pub fn record(&self) -> Option<RecordIndex> {
        if let Kind::Record(record) = *self.kind { Some(record) } else { None }
    }

    pub fn is_pointer(&self) -> bool {
        self.target().is_some()
    }

    pub fn is_array(&self) -> bool {
        matches!(*self.kind, Kind::Array(..))
    }

    pub fn is_function(&self) -> bool {
        matches!(*self.kind, Kind::Function(..))
    }

    pub fn is_void(&self) -> bool {
        matches!(*self.kind, Kind::Void)
    }

    pub fn is_char(&self) -> bool {
        self.integer().is_some_and(|integer| matches!(integer.rank, Rank::PlainChar | Rank::Char))
    }

    /// What is left without array bounds, and the bounds from the outermost.
    pub fn elements(&self) -> (&Type, Vec<Length>) {
        let (mut element, mut lengths) = (self, Vec::new());
        while let Kind::Array(inner, length) = &*element.kind {
            lengths.push(*length);
            element = inner;
        }
        (element, lengths)
    }

    /// Whether the types are compatible, or `None` if that hangs on something unknown.
    pub fn is_compatible(&self, other: &Type) -> Option<bool> {
        if self.qualifiers != other.qualifiers {
            return Some(false);
        }
        match (&*self.kind, &*other.kind) {
            _ if Rc::ptr_eq(&self.kind, &other.kind) => Some(true),
            (Kind::Void, Kind::Void) | (Kind::VaList, Kind::VaList) => Some(true),
            (Kind::Integer(a), Kind::Integer(b)) => {
                (a.rank != Rank::Enum && b.rank != Rank::Enum).then_some(a == b)
            }
            (Kind::Float(a, _), Kind::Float(b, _)) => Some(a == b),
            (Kind::Record(a), Kind::Record(b)) => Some(a == b),
            (Kind::Pointer(a), Kind::Pointer(b)) => a.is_compatible(b),
            (Kind::Array(a, Length::Known(m)), Kind::Array(b, Length::Known(n))) => {
                Some(m == n && a.is_compatible(b)?)
            }
            (Kind::Array(..), Kind::Array(..))
            | (Kind::Vector(..), Kind::Vector(..))
            | (Kind::Function(..), Kind::Function(..)) => None,
            _ => Some(false),
        }
    }
}

/// The sizes of the target's basic types.
pub struct Target {
    pub short: u64,
    pub int: u64,
    pub long: u64,
    pub long_long: u64,
    pub pointer: u64,
    pub long_double: u64,
    pub is_char_signed: bool,
}

impl Target {
    pub fn integer(&self, rank: Rank, is_signed: bool) -> Type {
        let bytes = match rank {
            Rank::Bool | Rank::PlainChar | Rank::Char => 1,
            Rank::Short => self.short,
            Rank::Enum | Rank::Int => self.int,
            Rank::Long => self.long,
            Rank::LongLong => self.long_long,
            Rank::Wide => 16,
        };
        Kind::Integer(Integer { rank, bytes, is_signed }).into()
    }

    pub fn int(&self) -> Type {
        self.integer(Rank::Int, true)
    }

    pub fn char(&self) -> Type {
        self.integer(Rank::PlainChar, self.is_char_signed)
    }

    pub fn size_t(&self) -> Type {
        self.integer(Rank::Long, false)
    }

    pub fn promoted(&self, ty: &Type) -> Type {
        if ty.integer().is_some_and(|integer| integer.rank < Rank::Int) {
            return self.int();
        }
        ty.unqualified()
    }

    /// The usual arithmetic conversions.
    pub fn common(&self, left: &Type, right: &Type) -> Type {
        let (left, right) = (self.promoted(left), self.promoted(right));
        match (&*left.kind, &*right.kind) {
            (Kind::Integer(a), Kind::Integer(b)) => {
                let (high, low) = if a.rank >= b.rank { (a, b) } else { (b, a) };
                self.integer(high.rank, high.is_signed && (low.is_signed || high.bytes > low.bytes))
            }
            (Kind::Float(_, a), Kind::Float(_, b)) if a < b => right,
            (Kind::Integer(_), _) | (_, Kind::Vector(..)) => right,
            _ => left,
        }
    }
}
