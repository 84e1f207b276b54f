//! Says what a run does. A profile knows a path by these words, so they name no value.

use sidepass_sdk::loops::{Expr, Run, Term};
use sidepass_sdk::prelude::*;

use super::classes::{self, Class};

const MOST_CHARACTERS: usize = 100;

/// For example, `copies while a is in [^\"\\]` or `goes back while a != x`.
pub fn describe(run: &Run) -> String {
    let verb = match &run.transfer {
        Some(_) => "copies",
        None if run.stride < 0 => "goes back",
        None => "goes on",
    };
    let mut test = words(&run.test);
    if test.len() > MOST_CHARACTERS {
        test.replace_range(MOST_CHARACTERS.., "...");
    }
    format!("{verb} while {test}")
}

fn name(stream: usize) -> char {
    char::from(b'a' + (stream % 23) as u8)
}

fn words(term: &Term) -> String {
    if !term.subterms().any(|part| matches!(part.expr(), Expr::Element(_))) {
        return term.constant().map_or("x".into(), |number| number.to_string());
    }
    if let Some((stream, class)) = Some(term).filter(|it| it.ty() == Type::I1).and_then(Class::of) {
        return format!("{} is in {class}", name(stream));
    }
    let side = |side: &Term| {
        let text = words(side);
        let is_loose = text.contains(if side.ty() == Type::I1 { " or " } else { " " });
        if is_loose { format!("({text})") } else { text }
    };
    match term.expr() {
        Expr::Element(stream) => name(*stream).into(),
        Expr::Cast(_, inner) => words(inner),
        Expr::Lookup(_, offset) => format!("table[{}]", words(offset)),
        Expr::Compare(predicate, a, b) => {
            format!("{} {} {}", side(a), relation(*predicate), side(b))
        }
        Expr::Binary(opcode @ (Opcode::And | Opcode::Or), ..) if term.ty() == Type::I1 => {
            let sides: Vec<String> = classes::sides(term, *opcode).iter().map(side).collect();
            sides.join(if *opcode == Opcode::And { " and " } else { " or " })
        }
        Expr::Binary(Opcode::And, a, b) => format!("{} & {}", side(a), side(b)),
        Expr::Binary(Opcode::Or, a, b) => format!("{} | {}", side(a), side(b)),
        Expr::Binary(Opcode::Add | Opcode::Offset, a, b) => format!("{} + {}", side(a), side(b)),
        Expr::Binary(opcode, a, b) => {
            format!("{} {} {}", side(a), format!("{opcode:?}").to_lowercase(), side(b))
        }
        Expr::Within(number, ranges) => format!("{} is in {ranges:?}", side(number)),
        _ => "?".into(),
    }
}

fn relation(predicate: Predicate) -> &'static str {
    match predicate.unsigned() {
        Predicate::Eq => "==",
        Predicate::Ne => "!=",
        Predicate::Ult => "<",
        Predicate::Ule => "<=",
        Predicate::Ugt => ">",
        _ => ">=",
    }
}
