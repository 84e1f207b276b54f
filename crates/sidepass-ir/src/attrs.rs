//! Interned attributes: the constant data on ops. Two are equal exactly when their ids are.

use crate::affine::{AffineMap, IntegerSet};
use crate::ids::{Id, Name, Op, define_id};
use crate::module::Module;
use crate::types::Type;

define_id! {
    /// An interned attribute. [`Module::attr_kind`] tells what it is.
    pub Attr
}

/// What an [`Attr`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttrKind {
    /// `unit`: present, with no value.
    Unit,
    /// An integer and its type. [`Module::int_attr`] builds the canonical form.
    Int(i128, Type),
    /// The bits of a float, and its type.
    Float(u128, Type),
    /// A string of any bytes.
    String(Box<[u8]>),
    /// A type.
    Type(Type),
    /// `[a, b]`.
    Array(Box<[Attr]>),
    /// `{a = 1, b}`, sorted by the text of the keys. [`Module::dict`] builds one.
    Dict(Box<[(Name, Attr)]>),
    /// `@outer::@inner`.
    SymbolRef(Box<[Name]>),
    /// A dialect's attribute, as the text after `#`.
    Dialect(Name),
    /// A dialect's attribute whose text after `#` mentions aliases.
    DialectWithAliases(Box<[Piece]>),
    /// A string or a dialect's attribute, followed by `: type`.
    Typed(Attr, Type),
    /// An integer that does not fit `Int`: its bits, lowest byte first, and its type.
    WideInt(Box<[u8]>, Type),
    /// `affine_map<…>`.
    AffineMap(AffineMap),
    /// `affine_set<…>`.
    IntegerSet(IntegerSet),
    /// `array<i32: 1, 2>`: the elements, each in whole bytes with the lowest first, and their type.
    DenseArray(Box<[u8]>, Type),
    /// `dense<…>` of numbers, stored as in `DenseArray`, and the shaped type.
    /// If all elements are equal, only one is stored.
    Dense(Box<[u8]>, Type),
    /// `dense<…>` of strings, and the shaped type. If all are equal, only one is stored.
    DenseStrings(Box<[Attr]>, Type),
    /// `dense_resource<key>`, and the shaped type.
    DenseResource(Name, Type),
    /// `sparse<indices, values>`.
    Sparse {
        /// A dense attribute with a row for each element that is given.
        indices: Attr,
        /// A dense attribute of those elements.
        values: Attr,
        /// The shaped type of the whole.
        ty: Type,
    },
    /// `strided<[4, 1], offset: ?>`. `None` is `?`.
    Strided {
        /// The step of each index, in elements.
        strides: Box<[Option<i64>]>,
        /// Where the first element is.
        offset: Option<i64>,
    },
    /// `distinct[7]<attr>`.
    Distinct(u64, Attr),
    /// `loc(…)`.
    Location(Location),
    /// The text after the name of an op whose custom syntax is unknown. It stands in for that
    /// op's properties.
    Verbatim(Box<[Piece]>),
}

/// What stands inside `loc(…)`. Each [`Attr`] in it but the metadata is a location too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Location {
    /// `unknown`.
    Unknown,
    /// `"file":1:2 to 3:4`.
    File {
        /// The file.
        file: Name,
        /// The first line and column.
        start: (u32, u32),
        /// The last line and column; for a point, the same as `start`.
        end: (u32, u32),
    },
    /// `"name"(inner)`.
    Named(Name, Option<Attr>),
    /// `callsite(callee at caller)`.
    CallSite(Attr, Attr),
    /// `fused<metadata>[parts]`.
    Fused(Option<Attr>, Box<[Attr]>),
}

/// A part of text that only its dialect understands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Piece {
    /// Tokens, as written.
    Text(Name),
    /// An attribute.
    Attr(Attr),
    /// A type.
    Type(Type),
    /// The location of an argument.
    Location(Attr),
    /// The op's next operand.
    Operand,
    /// Defines the next argument of the op's next region. Later regions of the op see it too.
    Argument,
    /// The op's next successor.
    Successor,
    /// The op's next region.
    Region,
}

impl Attr {
    /// `{}`.
    pub const EMPTY_DICT: Attr = Attr::at(0);
    /// `unit`.
    pub const UNIT: Attr = Attr::at(1);
}

impl Module {
    /// Interns the attributes that have constants, in the order of their ids.
    pub(crate) fn intern_fixed_attrs(&mut self) {
        self.intern_attr(AttrKind::Dict(Box::default()));
        self.intern_attr(AttrKind::Unit);
    }

    /// The id of an attribute.
    pub fn intern_attr(&mut self, kind: AttrKind) -> Attr {
        Attr::at(self.attrs.insert_full(kind).0)
    }

    /// What an attribute is.
    #[inline]
    pub fn attr_kind(&self, attr: Attr) -> &AttrKind {
        &self.attrs[attr.index()]
    }

    /// An integer attribute. A signless value is cut to its width and sign-extended.
    pub fn int_attr(&mut self, value: i128, ty: Type) -> Attr {
        let unused_bits = ty.bits().map_or(0, |bits| 128 - bits);
        self.intern_attr(AttrKind::Int(value << unused_bits >> unused_bits, ty))
    }

    /// A string attribute.
    pub fn string_attr(&mut self, bytes: impl AsRef<[u8]>) -> Attr {
        self.intern_attr(AttrKind::String(bytes.as_ref().into()))
    }

    /// The value of an integer attribute.
    #[inline]
    pub fn as_int(&self, attr: Attr) -> Option<i128> {
        match self.attr_kind(attr) {
            AttrKind::Int(value, _) => Some(*value),
            _ => None,
        }
    }

    /// The type that follows an attribute in text, as in `1 : i32`.
    pub fn attr_type(&self, attr: Attr) -> Option<Type> {
        match *self.attr_kind(attr) {
            AttrKind::Int(_, ty)
            | AttrKind::WideInt(_, ty)
            | AttrKind::Float(_, ty)
            | AttrKind::Typed(_, ty)
            | AttrKind::Dense(_, ty)
            | AttrKind::DenseStrings(_, ty)
            | AttrKind::DenseResource(_, ty)
            | AttrKind::Sparse { ty, .. } => Some(ty),
            _ => None,
        }
    }

    /// The text of a string attribute that is UTF-8.
    pub fn as_str(&self, attr: Attr) -> Option<&str> {
        match self.attr_kind(attr) {
            AttrKind::String(bytes) => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    /// The elements of an array attribute.
    pub fn as_array(&self, attr: Attr) -> Option<&[Attr]> {
        match self.attr_kind(attr) {
            AttrKind::Array(elements) => Some(elements),
            _ => None,
        }
    }

    /// `array<iN: …>` of signless integers of at most 64 bits.
    pub fn int_array_attr(&mut self, values: &[i64], element: Type) -> Attr {
        let bits = element.bits().map_or(64, |bits| bits.min(64));
        let bytes = |&value: &i64| (value as u64 & u64::MAX >> (64 - bits)).to_le_bytes();
        let size = bits.div_ceil(8) as usize;
        let data = values.iter().flat_map(|value| bytes(value).into_iter().take(size));
        self.intern_attr(AttrKind::DenseArray(data.collect(), element))
    }

    /// The elements of `array<iN: …>`, or of `dense<…>` with up to 2^20 of them, if they are
    /// signless integers of at most 64 bits.
    pub fn as_ints(&self, attr: Attr) -> Option<Vec<i64>> {
        let (data, element, count) = match self.attr_kind(attr) {
            AttrKind::DenseArray(data, element) => (data, *element, None),
            AttrKind::Dense(data, ty) => {
                let count = self.shape(*ty)?.iter().try_fold(1, |n: u64, &d| n.checked_mul(d?));
                (data, self.element_type(*ty)?, Some(count.filter(|&n| n <= 1 << 20)? as usize))
            }
            _ => return None,
        };
        let bits = element.bits().filter(|&bits| bits <= 64)?;
        let values = data.chunks(bits.div_ceil(8) as usize).map(|bytes| {
            let value = bytes.iter().rfold(0, |value, &byte| value << 8 | i64::from(byte));
            value << (64 - bits) >> (64 - bits)
        });
        let count = count.unwrap_or(values.len());
        Some(values.cycle().take(count).collect())
    }

    /// The text of an op that was read in a custom syntax that is not known.
    #[inline]
    pub fn verbatim(&self, op: Op) -> Option<&[Piece]> {
        match self.attr_kind(self.properties(op)) {
            AttrKind::Verbatim(pieces) => Some(pieces),
            _ => None,
        }
    }

    /// A dictionary of these entries, in any order. The keys must differ.
    pub fn dict(&mut self, mut entries: Vec<(Name, Attr)>) -> Attr {
        entries.sort_by(|a, b| self.str(a.0).cmp(self.str(b.0)));
        self.intern_attr(AttrKind::Dict(entries.into()))
    }

    /// The entries of a dictionary; none for any other attribute.
    #[inline]
    pub fn entries(&self, dict: Attr) -> &[(Name, Attr)] {
        match self.attr_kind(dict) {
            AttrKind::Dict(entries) => entries,
            _ => &[],
        }
    }

    /// A copy of a dictionary with `key` set, or removed if `value` is `None`.
    pub fn dict_with(&mut self, dict: Attr, key: &str, value: Option<Attr>) -> Attr {
        let key = self.intern(key);
        let others = self.entries(dict).iter().copied().filter(|entry| entry.0 != key);
        let entries = others.chain(value.map(|value| (key, value))).collect();
        self.dict(entries)
    }

    /// Looks `key` up in an op's properties, then in its attributes.
    #[inline]
    pub fn attr(&self, op: Op, key: &str) -> Option<Attr> {
        let find = |dict| match dict {
            Attr::EMPTY_DICT => None,
            _ => self.entries(dict).iter().find(|entry| self.str(entry.0) == key),
        };
        find(self.properties(op)).or_else(|| find(self.attrs(op))).map(|entry| entry.1)
    }
}
