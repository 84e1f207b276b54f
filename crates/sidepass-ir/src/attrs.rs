//! Interned attributes: the constant data on ops. Two are equal exactly when their ids are.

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
    pub fn as_int(&self, attr: Attr) -> Option<i128> {
        match self.attr_kind(attr) {
            AttrKind::Int(value, _) => Some(*value),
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

    /// A dictionary of these entries, in any order. The keys must differ.
    pub fn dict(&mut self, mut entries: Vec<(Name, Attr)>) -> Attr {
        entries.sort_by(|a, b| self.str(a.0).cmp(self.str(b.0)));
        self.intern_attr(AttrKind::Dict(entries.into()))
    }

    /// The entries of a dictionary; none for any other attribute.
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
    pub fn attr(&self, op: Op, key: &str) -> Option<Attr> {
        let mut entries =
            self.entries(self.properties(op)).iter().chain(self.entries(self.attrs(op)));
        entries.find(|entry| self.str(entry.0) == key).map(|entry| entry.1)
    }
}
