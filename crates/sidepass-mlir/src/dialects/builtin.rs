//! The `builtin` dialect but for `module`, and the syntax of ops that only hand values on.

use sidepass_ir::text::syntax::{Custom, OpParts, Parsed, Parser, Printer};
use sidepass_ir::{Op, Value};

use super::{Row, pure, rules};

pub const OPS: &[Row] = &[(
    "unrealized_conversion_cast",
    pure(&Custom::new(parse_cast, print_cast)).verify(|m, op| rules::arity(m, op, .., 1.., 0..=0)),
)];

fn parse_cast(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    op.operands = p.typed_operands()?;
    p.expect("to")?;
    op.results = p.separated(Parser::ty)?;
    p.attr_dict(op)
}

fn print_cast(p: &mut Printer<'_>, op: Op) {
    let results = p.module().results(op);
    print_operands(p, p.module().operands(op));
    p.put(" to ").types_of(results).attr_dict(op, &[]);
}

/// `{attributes} %a, %b : t, u`.
pub const YIELD: Custom = Custom::new(parse_yield, print_yield);

pub fn parse_yield(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    p.attr_dict(op)?;
    op.operands.extend(p.typed_operands()?);
    Ok(())
}

fn print_yield(p: &mut Printer<'_>, op: Op) {
    let operands = p.module().operands(op);
    print_operands(p.attr_dict(op, &[]), operands);
}

/// Writes ` %a, %b : t, u`, if there are any values.
pub fn print_operands(p: &mut Printer<'_>, values: &[Value]) {
    p.put(if values.is_empty() { "" } else { " " }).typed_operands(values);
}
