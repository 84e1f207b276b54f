//! Lists of numbers and values, such as `[0, %i, 4]`. The numbers are an `array<i64>`, in which
//! a marker stands for each value.

use sidepass_ir::text::syntax::{OpParts, Operand, Parsed, Parser, Printer};
use sidepass_ir::{Module, Op, Type, Value};

use super::rules::{self, Checked};

pub const DYNAMIC: i64 = i64::MIN;

/// Reads a list into the attribute `key`, and gives its values.
pub fn parse(
    p: &mut Parser<'_>,
    op: &mut OpParts,
    key: &str,
    (open, close): (&str, &str),
) -> Parsed<Vec<Operand>> {
    let mut operands = Vec::new();
    let numbers = p.list(open, close, |p| {
        if p.is_at("%") {
            operands.push(p.operand()?);
            return Ok(DYNAMIC);
        }
        let start = p.offset();
        match p.integer()? {
            DYNAMIC => p.fail_at(start, "this number is reserved for values"),
            number => Ok(number),
        }
    })?;
    set(p, op, key, &numbers);
    Ok(operands)
}

pub fn set(p: &mut Parser<'_>, op: &mut OpParts, key: &str, numbers: &[i64]) {
    let numbers = p.module().int_array_attr(numbers, Type::I64);
    p.set(op, key, numbers);
}

pub fn numbers(module: &Module, op: Op, key: &str) -> Checked<Vec<i64>> {
    rules::array_attr(module, op, key, Type::I64)
}

/// How many values the list takes.
pub fn value_count(module: &Module, op: Op, key: &str) -> Checked<usize> {
    Ok(numbers(module, op, key)?.iter().filter(|&&number| number == DYNAMIC).count())
}

/// Writes a list without its brackets.
pub fn print<'p, 'm>(
    p: &'p mut Printer<'m>,
    op: Op,
    key: &str,
    values: &[Value],
) -> &'p mut Printer<'m> {
    let mut values = values.iter();
    p.separated(numbers(p.module(), op, key).unwrap_or_default(), |p, number| match number {
        DYNAMIC => p.list(values.next()),
        _ => p.put(number),
    })
}
