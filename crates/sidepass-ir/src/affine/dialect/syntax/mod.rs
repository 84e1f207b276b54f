//! The custom syntax of the affine ops, and the pieces that they share.

mod access;
mod control;
mod index;
mod inline_map;
mod parallel;

pub(super) use access::{LOAD, PREFETCH, STORE, VECTOR_LOAD, VECTOR_STORE};
pub(super) use control::{FOR, IF, YIELD};
pub(super) use index::{COMPUTATION, DELINEARIZE, LINEARIZE};
pub(super) use parallel::PARALLEL;

use crate::text::syntax::{Argument, OpParts, Parsed, Parser, Printer, RegionStyle};
use crate::{Attr, AttrKind, Op, Region, Type, Value};

/// Reads `map(%dims)[%symbols]`, or the same with a set, into an op's property and operands.
fn parse_applied(p: &mut Parser<'_>, op: &mut OpParts, key: &str) -> Parsed<Attr> {
    let start = p.offset();
    let attr = p.attr()?;
    let wants_set = key == "condition";
    let wanted = match p.module().attr_kind(attr) {
        AttrKind::IntegerSet(set) if wants_set => (set.dims(), set.symbols()),
        AttrKind::AffineMap(map) if !wants_set => (map.dims(), map.symbols()),
        _ if wants_set => return p.fail_at(start, "the condition must be an integer set"),
        _ => return p.fail_at(start, "expected an affine map"),
    };
    let lists_start = p.offset();
    let dims = p.list("(", ")", Parser::operand)?;
    let symbols = if p.is_at("[") { p.list("[", "]", Parser::operand)? } else { Vec::new() };
    for (kind, given, wanted) in [("dim", &dims, wanted.0), ("symbol", &symbols, wanted.1)] {
        if given.len() != wanted {
            let (taker, count) = (if wants_set { "set" } else { "map" }, given.len());
            let message = format!("the {taker} takes {wanted} {kind} operands, and gets {count}");
            return p.fail_at(lists_start, message);
        }
        op.operands.extend(p.resolve_each(given, Type::INDEX)?);
    }
    p.set(op, key, attr);
    Ok(attr)
}

/// The inverse of [`parse_applied`].
fn print_applied(p: &mut Printer<'_>, op: Op, key: &str, operands: &[Value], dims: usize) {
    let (dims, symbols) = operands.split_at(dims);
    p.list(p.module().attr(op, key)).put("(").list(dims).put(")");
    if !symbols.is_empty() {
        p.put("[").list(symbols).put("]");
    }
}

fn parse_body(p: &mut Parser<'_>, op: &mut OpParts, arguments: &[Argument]) -> Parsed<()> {
    let region = p.region(arguments)?;
    p.ensure_terminator(region, "affine.yield");
    op.regions.push(region);
    Ok(())
}

fn print_body(p: &mut Printer<'_>, region: Region) {
    p.put(" ").region(region, RegionStyle::new().hide_arguments().hide_terminator("affine.yield"));
}
