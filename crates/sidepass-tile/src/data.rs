//! JSON values as IR attributes, and back. `null` is the unit attribute.

use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use sidepass_ir::{Attr, AttrKind, Module, Op, Signedness, Type, TypeKind};

pub(crate) fn to_attr(m: &mut Module, value: &Json) -> Attr {
    match value {
        Json::Null => Attr::UNIT,
        Json::Bool(value) => m.int_attr((*value).into(), Type::I1),
        Json::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(value), _) => m.int_attr(value.into(), Type::I64),
            (_, Some(value)) => {
                let unsigned = m.intern_type(TypeKind::Int(64, Signedness::Unsigned));
                m.int_attr(value.into(), unsigned)
            }
            _ => {
                let bits = number.as_f64().unwrap_or_default().to_bits();
                m.intern_attr(AttrKind::Float(bits.into(), Type::F64))
            }
        },
        Json::String(text) => m.string_attr(text),
        Json::Array(items) => {
            let items = items.iter().map(|item| to_attr(m, item)).collect();
            m.intern_attr(AttrKind::Array(items))
        }
        Json::Object(entries) => {
            let entries = entries.iter().map(|(k, v)| (m.intern(k), to_attr(m, v))).collect();
            m.dict(entries)
        }
    }
}

/// `None` if the attribute holds something that JSON cannot, such as a type or a NaN.
pub(crate) fn to_json(m: &Module, attr: Attr) -> Option<Json> {
    let float = |value| serde_json::Number::from_f64(value).map(Json::Number);
    match *m.attr_kind(attr) {
        AttrKind::Unit => Some(Json::Null),
        AttrKind::Int(value, Type::I1) => Some((value != 0).into()),
        AttrKind::Int(value, _) => serde_json::Number::from_i128(value).map(Json::Number),
        AttrKind::Float(bits, Type::F64) => float(f64::from_bits(bits as u64)),
        AttrKind::Float(bits, Type::F32) => float(f32::from_bits(bits as u32).into()),
        AttrKind::String(_) => m.as_str(attr).map(Json::from),
        AttrKind::Array(ref items) => items.iter().map(|&item| to_json(m, item)).collect(),
        AttrKind::Dict(ref entries) => {
            entries.iter().map(|&(key, value)| Some((m.str(key), to_json(m, value)?))).collect()
        }
        _ => None,
    }
}

/// An entry of a dictionary.
pub(crate) fn entry(m: &Module, dict: Attr, key: &str) -> Option<Attr> {
    m.entries(dict).iter().find(|entry| m.str(entry.0) == key).map(|entry| entry.1)
}

/// A key of the dump. Those are an op's attributes.
pub(crate) fn field(m: &Module, op: Op, key: &str) -> Option<Attr> {
    entry(m, m.attrs(op), key)
}

/// What the dialect records beside the dump's keys. That is in an op's properties.
pub(crate) fn property(m: &Module, op: Op, key: &str) -> Option<Attr> {
    entry(m, m.properties(op), key)
}

pub(crate) fn int(m: &Module, attr: Option<Attr>) -> Option<i64> {
    m.as_int(attr?)?.try_into().ok()
}

pub(crate) fn items(m: &Module, attr: Option<Attr>) -> &[Attr] {
    attr.and_then(|attr| m.as_array(attr)).unwrap_or_default()
}

pub(crate) fn ints(m: &Module, attr: Option<Attr>) -> Vec<i64> {
    items(m, attr).iter().filter_map(|&item| int(m, Some(item))).collect()
}

pub(crate) fn text(m: &Module, attr: Option<Attr>) -> Option<&str> {
    m.as_str(attr?)
}

pub(crate) fn typed<T: DeserializeOwned>(m: &Module, attr: Option<Attr>) -> Option<T> {
    T::deserialize(to_json(m, attr?)?).ok()
}

/// Sets a key of the dump, or removes it.
pub(crate) fn set_field(m: &mut Module, op: Op, key: &str, value: Option<Json>) {
    let value = value.map(|value| to_attr(m, &value));
    let attrs = m.dict_with(m.attrs(op), key, value);
    m.set_attrs(op, attrs);
}

/// Sets a property, or removes it.
pub(crate) fn set_property(m: &mut Module, op: Op, key: &str, value: Option<Json>) {
    let value = value.map(|value| to_attr(m, &value));
    let properties = m.dict_with(m.properties(op), key, value);
    m.set_properties(op, properties);
}

/// A hash, which a dump may hold as a decimal string or as a number.
pub(crate) fn hash_field(m: &Module, op: Op, key: &str) -> Option<u64> {
    let attr = field(m, op, key)?;
    m.as_str(attr).map_or_else(|| m.as_int(attr)?.try_into().ok(), |text| text.parse().ok())
}
