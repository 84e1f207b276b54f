//! Reads an op by its format.

use sidepass_ir::text::syntax::{OpParts, Operand, Parsed, Parser};
use sidepass_ir::{Attr, AttrKind, Type};
use smallvec::SmallVec;

use super::{Format, INDEX, Item, Ty, Types};
use crate::dialects::{mixed, rules};

pub fn parse(format: &Format, p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let mut operands = SmallVec::<[(Operand, Ty); 4]>::new();
    let mut sizes = SmallVec::<[usize; 8]>::new();
    let mut types = [Type::UNKNOWN; 3];
    for &item in format.items {
        match item {
            Item::Text(" ") => {}
            Item::Text(text) => p.expect(text.trim_ascii())?,
            Item::Operand(ty) => {
                operands.push((p.operand()?, ty));
                sizes.push(1);
            }
            Item::State(number) => {
                let start = p.offset();
                types[number] = p.ty()?;
                if let Err(rule) = format.classes[number].check(p.module(), types[number]) {
                    return p.fail_at(start, format_args!("this op {rule}"));
                }
            }
            Item::Attrs => p.attr_dict(op)?,
            Item::FlagSet(flags) => flags.parse(p, op)?,
            Item::Indices(_) | Item::List(..) | Item::OptionalList(..) | Item::Mixed(_) => {
                let indices = indices(item, p, op)?;
                sizes.push(indices.len());
                operands.extend(indices.into_iter().map(|index| (index, INDEX)));
            }
            _ => {
                if let Some((key, value)) = item.key().zip(property(item, p)?) {
                    p.set(op, key, value);
                }
            }
        }
    }
    for &(operand, ty) in &operands {
        let ty = evaluate(p, ty, types);
        op.operands.push(p.resolve(operand, ty)?);
    }
    op.results.extend(format.results.iter().map(|&ty| evaluate(p, ty, types)));
    if format.has_segments() {
        p.set_segments(op, &sizes);
    }
    Ok(())
}

fn evaluate(p: &mut Parser<'_>, ty: Ty, types: Types) -> Type {
    let module = p.module();
    match ty {
        Ty::Stated(number) => types[number],
        Ty::Fixed(ty) => ty,
        Ty::ElementOf(number) => module.element_type(types[number]).unwrap_or(types[number]),
        Ty::BoolLike(number) => {
            module.intern_type(rules::with_element(module, types[number], Type::I1))
        }
    }
}

fn indices(item: Item, p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<Vec<Operand>> {
    match item {
        Item::Mixed(key) => mixed::parse(p, op, key, ("[", "]")),
        Item::OptionalList(open, _) if !p.is_at(open.trim()) => Ok(Vec::new()),
        Item::List(open, close) | Item::OptionalList(open, close) => {
            p.between(open.trim(), close, Parser::operands)
        }
        _ => p.list("[", "]", Parser::operand),
    }
}

fn property(item: Item, p: &mut Parser<'_>) -> Parsed<Option<Attr>> {
    match item {
        Item::Switch(keyword, _) => Ok(p.eat(keyword).then_some(Attr::UNIT)),
        Item::Choice(_, words, ty) | Item::OptionalChoice(_, words, ty) => {
            // A keyword may be written as a string, too.
            let is_quoted =
                |p: &mut Parser<'_>, word| p.is_at("\"") && p.eat(&format!("\"{word}\""));
            match words.iter().position(|word| p.eat(word) || is_quoted(p, word)) {
                Some(position) => Ok(Some(p.module().int_attr(position as i128, ty))),
                None if matches!(item, Item::OptionalChoice(..)) => Ok(None),
                None => p.expected(format_args!("one of {}", words.join(", "))),
            }
        }
        Item::Number(_) => p.attr_of_type(Type::I32).map(Some),
        Item::Map(_) => {
            let map = p.affine_map()?;
            Ok(Some(p.module().intern_attr(AttrKind::AffineMap(map))))
        }
        _ if p.is_at("@") => p.symbol_ref().map(Some),
        _ => p.attr().map(Some),
    }
}
