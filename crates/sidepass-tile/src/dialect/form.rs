//! Turns the value of one key between its form in a dump and its readable form in the IR.
//!
//! Lowering a lifted value gives the same value back. What cannot be made readable is wrapped
//! as `{verbatim = …}`, so a dump from another version of PyPTO loses nothing.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::codes::Numbering;
use super::detail::Layout;
use super::values::LOST;
use super::{Detail, Entity, Sym, Table, tile_shape};

/// The shape of a value.
pub(crate) enum Form {
    Any,
    Int,
    Text,
    List(&'static Form),
    Tuple(&'static [Form]),
    /// An object. Its other keys may hold anything.
    Record(&'static [(&'static str, Form)]),
    Nullable(&'static Form),
    Named(&'static Numbering),
    Magic(Table),
    /// `Var$` and the magic of a raw tensor.
    VarName,
    Sym,
    Detail,
    Tile,
    NamedAttrs,
}

const VERBATIM: &str = "verbatim";

/// A fault in a value: the path to it from the key, then `: `, then what is wrong.
pub(crate) type Fault = String;

fn expected(what: &str, found: &Json) -> Fault {
    let found = match found {
        Json::Array(_) => "a list".into(),
        Json::Object(_) => "an object".into(),
        _ => found.to_string(),
    };
    format!(": expected {what}, not {found}")
}

fn fault(message: impl std::fmt::Display) -> Fault {
    format!(": {message}")
}

/// Whether a named attribute is a symbolic scalar, or a list of them.
pub(crate) fn is_symbolic(value: &Json) -> bool {
    value.get("symbolic").is_some() || value.as_array().is_some_and(|v| v.iter().any(is_symbolic))
}

impl Form {
    pub fn of_key(forms: &'static [(&str, Form)], key: &str) -> &'static Form {
        forms.iter().find(|entry| entry.0 == key).map_or(&Form::Any, |entry| &entry.1)
    }

    /// Checks the plain parts of a value, and hands each other part to `visit`.
    fn walk(
        &self,
        value: &mut Json,
        visit: &mut dyn FnMut(&Form, &mut Json) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let at = |index| move |fault| format!("[{index}]{fault}");
        match (self, value) {
            (Form::Any, _) | (Form::Nullable(_), Json::Null) | (Form::Text, Json::String(_)) => {
                Ok(())
            }
            (Form::Nullable(form), value) => form.walk(value, visit),
            (Form::List(form), Json::Array(items)) => (items.iter_mut().enumerate())
                .try_for_each(|(index, item)| form.walk(item, visit).map_err(at(index))),
            (Form::Tuple(forms), Json::Array(items)) if forms.len() == items.len() => {
                (forms.iter().zip(items).enumerate())
                    .try_for_each(|(index, (form, item))| form.walk(item, visit).map_err(at(index)))
            }
            (Form::Record(forms), Json::Object(entries)) => {
                entries.iter_mut().try_for_each(|(key, entry)| {
                    Form::of_key(forms, key).walk(entry, visit).map_err(|f| format!(".{key}{f}"))
                })
            }
            (Form::Int | Form::Magic(_), value) if !value.is_i64() => {
                Err(expected("a signed 64-bit integer", value))
            }
            (Form::Text, value) => Err(expected("a string", value)),
            (Form::List(_), value) => Err(expected("a list", value)),
            (Form::Tuple(forms), value) => Err(expected(&format!("{} items", forms.len()), value)),
            (Form::Record(_), value) => Err(expected("an object", value)),
            (_, value) => visit(self, value),
        }
    }

    /// Makes a value readable. Returns whether all of it was understood.
    pub fn lift(&self, value: &mut Json, layout: Layout) -> Result<bool, Fault> {
        let mut understood = true;
        self.walk(value, &mut |form, value| {
            let readable = match form {
                Form::Named(numbering) => {
                    let code = value.as_i64().ok_or_else(|| expected("an integer", value))?;
                    Some(numbering.readable(code))
                }
                Form::Sym => Sym::decode(value).map(|sym| json!(sym)),
                Form::Detail => Detail::decode(value, layout).map(|detail| json!(detail)),
                Form::Tile => tile_shape::lift(value),
                Form::NamedAttrs => {
                    let is_plain =
                        |(key, value): (&String, _)| key != VERBATIM && !is_symbolic(value);
                    value.as_object().filter(|o| o.iter().all(is_plain)).map(|o| o.clone().into())
                }
                _ => return Ok(()),
            };
            understood &= readable.is_some();
            *value = readable.unwrap_or_else(|| json!({VERBATIM: value.take()}));
            Ok(())
        })?;
        Ok(understood)
    }

    /// Gives a readable value the form that it has in a dump.
    pub fn lower(&self, value: &mut Json, layout: Layout) -> Result<(), Fault> {
        self.walk(value, &mut |form, value| {
            *value = match form {
                Form::Int | Form::Magic(_) | Form::VarName => return Ok(()),
                Form::Named(numbering) => numbering.code(value).map_err(fault)?.into(),
                _ if value.get(VERBATIM).is_some() => value[VERBATIM].take(),
                Form::Sym => Sym::try_from(value.take()).map_err(fault)?.encode(),
                Form::Detail => {
                    let detail = Detail::deserialize(value.take()).map_err(fault)?;
                    detail.encode(layout).map_err(fault)?
                }
                Form::Tile => tile_shape::lower(value).map_err(fault)?,
                _ => {
                    let Json::Object(attrs) = value else {
                        return Err(expected("an object", value));
                    };
                    attrs.values_mut().filter(|v| is_symbolic(v)).for_each(|v| *v = LOST.into());
                    return Ok(());
                }
            };
            Ok(())
        })
    }

    /// Replaces each magic in a readable value, those inside names too. A negative one names nothing.
    pub fn map_magics(&self, value: &mut Json, map: &mut dyn FnMut(Table, i64) -> i64) {
        // A value of the wrong shape is the verifier's business.
        let _ = self.walk(value, &mut |form, value| {
            match form {
                Form::Magic(table) => {
                    if let Some(magic) = value.as_i64().filter(|&magic| magic >= 0) {
                        *value = map(*table, magic).into();
                    }
                }
                Form::VarName => {
                    map_names(value, ("Var$", ""), &mut |n| map(Table::Of(Entity::Raw), n));
                }
                Form::Sym | Form::Detail | Form::NamedAttrs => {
                    map_names(value, SYMBOL_NAME, &mut |n| map(Table::Of(Entity::Tensor), n));
                }
                _ => {}
            }
            Ok(())
        });
    }

    /// Whether a value of this form can hold a magic.
    pub fn may_hold_magics(&self) -> bool {
        match self {
            Form::Any | Form::Int | Form::Text | Form::Named(_) | Form::Tile => false,
            Form::List(form) | Form::Nullable(form) => form.may_hold_magics(),
            Form::Tuple(forms) => forms.iter().any(Form::may_hold_magics),
            Form::Record(forms) => forms.iter().any(|entry| entry.1.may_hold_magics()),
            _ => true,
        }
    }
}

/// What stands around the magic in a name such as `sym_84_dim_0`.
const SYMBOL_NAME: (&str, &str) = ("sym_", "_dim_");

/// Replaces each number between a prefix and a suffix, in all strings of a value.
fn map_names(value: &mut Json, around: (&str, &str), map: &mut dyn FnMut(i64) -> i64) {
    let (prefix, suffix) = around;
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| map_names(item, around, map)),
        Json::Object(entries) => entries.values_mut().for_each(|v| map_names(v, around, map)),
        Json::String(text) if text.contains(prefix) => {
            let mut parts = text.split(prefix);
            let mut mapped = parts.next().unwrap_or_default().to_owned();
            for part in parts {
                let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
                mapped += prefix;
                match part[..part.len() - rest.len()].parse() {
                    Ok(magic) if rest.starts_with(suffix) => {
                        mapped += &format!("{}{rest}", map(magic))
                    }
                    _ => mapped += part,
                }
            }
            *text = mapped;
        }
        _ => {}
    }
}
