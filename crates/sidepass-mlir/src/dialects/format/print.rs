//! Writes an op by its format.

use sidepass_ir::text::syntax::Printer;
use sidepass_ir::{Attr, AttrKind, Op};

use super::check::{Bound, bind, chosen};
use super::{Format, Item};
use crate::dialects::mixed;
use crate::dialects::rules::SEGMENTS;

pub fn print(format: &Format, p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    let Bound { groups, types } = bind(format, module, op).expect("only valid ops get here");
    let mut groups = groups.iter().map(|group| group.0);
    let mut next = || groups.next().unwrap_or_default();
    let has_attrs =
        (module.attrs(op), module.properties(op)) != (Attr::EMPTY_DICT, Attr::EMPTY_DICT);
    for &item in format.items {
        match item {
            Item::Text(text) => p.put(text),
            Item::Operand(_) => p.list(next()),
            Item::Indices(_) => p.put("[").list(next()).put("]"),
            Item::List(open, close) => p.put(open).list(next()).put(close),
            Item::OptionalList(open, close) => match next() {
                [] => continue,
                values => p.put(open).list(values).put(close),
            },
            Item::Mixed(key) => mixed::print(p.put("["), op, key, next()).put("]"),
            Item::State(number) => p.put(types[number]),
            _ if !has_attrs => continue,
            Item::Attrs => {
                let written = format.items.iter().filter_map(|item| item.key());
                p.attr_dict(op, &written.chain([SEGMENTS]).collect::<Vec<_>>())
            }
            _ => match item.key().and_then(|key| module.attr(op, key)) {
                Some(value) => property(p, op, item, value),
                None => continue,
            },
        };
    }
}

fn property<'p, 'm>(
    p: &'p mut Printer<'m>,
    op: Op,
    item: Item,
    value: Attr,
) -> &'p mut Printer<'m> {
    let module = p.module();
    match (item, module.attr_kind(value)) {
        (Item::FlagSet(flags), _) => {
            p.put(" ").put(&*flags.spell(flags.bits(module, value).unwrap_or(0)))
        }
        (Item::Switch(keyword, _), _) => p.put(" ").put(keyword),
        (Item::Choice(key, words, ty), _) => p.list(chosen(module, op, key, words, ty)),
        (Item::OptionalChoice(key, words, ty), _) => {
            p.put(" ").list(chosen(module, op, key, words, ty))
        }
        (Item::Number(_), _) => p.attr_body(value),
        (Item::Map(_), AttrKind::AffineMap(map)) => p.put(format_args!("{map}")),
        _ => p.put(value),
    }
}
