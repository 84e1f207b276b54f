//! Checks an op against its format.

use sidepass_ir::{AttrKind, Module, Op, Type, Value};
use smallvec::SmallVec;

use super::{Format, INDEX, Item, Ty, Types};
use crate::dialects::mixed;
use crate::dialects::rules::{self, Checked, SEGMENTS, require};

/// An op's operands and types, as its format sees them.
pub struct Bound<'m> {
    /// For each item that takes operands, those and their type.
    pub groups: SmallVec<[(&'m [Value], Ty); 4]>,
    pub types: Types,
}

pub fn bind<'m>(format: &Format, module: &'m Module, op: Op) -> Checked<Bound<'m>> {
    let mut bound = Bound { groups: SmallVec::new(), types: [Type::UNKNOWN; 3] };
    let mut rest = module.operands(op);
    for &item in format.items {
        let (size, ty) = match item {
            Item::Operand(ty) => (1, ty),
            Item::Indices(number) => (module.rank(bound.types[number]).unwrap_or(0), INDEX),
            Item::Mixed(key) => (mixed::value_count(module, op, key)?, INDEX),
            Item::List(..) | Item::OptionalList(..) if format.has_segments() => {
                let sizes = rules::array_attr(module, op, SEGMENTS, Type::I32)?;
                (sizes.get(bound.groups.len()).map_or(0, |&size| size as usize), INDEX)
            }
            Item::List(..) | Item::OptionalList(..) => (rest.len(), INDEX),
            _ => continue,
        };
        let group = rest.split_off(..size).ok_or("has too few operands or indices")?;
        if let Ty::Stated(number) = ty {
            bound.types[number] = module.type_of(group[0]);
        }
        bound.groups.push((group, ty));
    }
    require(rest.is_empty(), "has too many operands or indices")?;
    for (result, &ty) in module.results(op).zip(format.results) {
        if let Ty::Stated(number) = ty {
            bound.types[number] = module.type_of(result);
        }
    }
    Ok(bound)
}

pub fn check(format: &Format, module: &Module, op: Op) -> Checked {
    rules::arity(module, op, .., format.results.len()..=format.results.len(), 0..=0)?;
    let Bound { groups, types } = bind(format, module, op)?;
    format.classes.iter().zip(types).try_for_each(|(class, ty)| class.check(module, ty))?;
    for &(values, ty) in &groups {
        values
            .iter()
            .try_for_each(|&value| check_type(module, "as an operand", value, ty, types))?;
    }
    for (result, &ty) in module.results(op).zip(format.results) {
        check_type(module, "as a result", result, ty, types)?;
    }
    if format.has_segments() {
        let runs = rules::split(module, op, SEGMENTS, module.operands(op))?;
        let agree = runs.iter().map(|run| run.len()).eq(groups.iter().map(|group| group.0.len()));
        require(agree, format_args!("has '{SEGMENTS}' that do not fit its other properties"))?;
    }
    if !format.properties.is_empty() {
        format.items.iter().try_for_each(|&item| check_property(module, op, item))?;
    }
    (format.rule)(module, op, types)
}

#[inline]
fn check_type(module: &Module, what: &str, value: Value, ty: Ty, types: Types) -> Checked {
    let expected = match ty {
        Ty::Stated(number) => types[number],
        Ty::Fixed(ty) => ty,
        Ty::ElementOf(number) => module.element_type(types[number]).unwrap_or(types[number]),
        Ty::BoolLike(number) => {
            let expected = rules::with_element(module, types[number], Type::I1);
            let is_right = *module.type_kind(module.type_of(value)) == expected;
            return require(is_right, format_args!("needs i1 in the shape of its operands {what}"));
        }
    };
    rules::has_type(module, what, value, expected)
}

/// The keyword of a choice.
pub fn chosen(
    module: &Module,
    op: Op,
    key: &str,
    words: &[&'static str],
    ty: Type,
) -> Option<&'static str> {
    match *module.attr_kind(module.attr(op, key)?) {
        AttrKind::Int(value, found) if found == ty => {
            words.get(usize::try_from(if ty == Type::I1 { -value } else { value }).ok()?).copied()
        }
        _ => None,
    }
}

#[inline]
fn check_property(module: &Module, op: Op, item: Item) -> Checked {
    let needs = |key, what, is_right: fn(&AttrKind) -> bool| {
        rules::attr(module, op, key, what, |attr| is_right(module.attr_kind(attr)).then_some(()))
    };
    match item {
        Item::FlagSet(flags) => rules::optional_attr(module, op, flags.key, "flags", |attr| {
            flags.bits(module, attr).is_some()
        }),
        Item::Switch(_, key) => rules::unit_attr(module, op, key),
        Item::OptionalChoice(key, ..) if module.attr(op, key).is_none() => Ok(()),
        Item::Choice(key, words, ty) | Item::OptionalChoice(key, words, ty) => {
            let rule = format_args!("needs a number below {} as its '{key}'", words.len());
            require(chosen(module, op, key, words, ty).is_some(), rule)
        }
        Item::Number(key) => {
            needs(key, "an i32", |kind| matches!(kind, AttrKind::Int(_, Type::I32)))
        }
        Item::Map(key) => {
            needs(key, "an affine map", |kind| matches!(kind, AttrKind::AffineMap(_)))
        }
        Item::Property(key) => needs(key, "a value", |_| true),
        _ => Ok(()),
    }
}
