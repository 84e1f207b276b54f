//! Loads, stores and prefetches.

use super::inline_map::{InlineMap, print_results, survives_inlining};
use crate::affine::dialect::{AffineMapOp, MapOpKind};
use crate::text::syntax::{Custom, OpParts, Operand, Parsed, Parser, Printer};
use crate::{Module, Op, Type};

const PROPERTIES: &[&str] = &["map"];
const PREFETCH_PROPERTIES: &[&str] = &["map", "isWrite", "localityHint", "isDataCache"];

pub static LOAD: Custom = syntax(|p, op| parse_load(p, op, element_type));
pub static STORE: Custom = syntax(|p, op| parse_store(p, op, element_type));
pub static VECTOR_LOAD: Custom = syntax(|p, op| parse_load(p, op, vector_type));
pub static VECTOR_STORE: Custom = syntax(|p, op| parse_store(p, op, vector_type));
pub static PREFETCH: Custom = syntax(parse_prefetch).with_properties(PREFETCH_PROPERTIES);

const fn syntax(parse: fn(&mut Parser<'_>, &mut OpParts) -> Parsed<()>) -> Custom {
    Custom::new(parse, print)
        .with_properties(PROPERTIES)
        .only_if(|module, op| survives_inlining(module, &view(module, op).map(module)))
}

fn view(module: &Module, op: Op) -> AffineMapOp {
    AffineMapOp::from_op(module, op).expect("this is the syntax of an access")
}

/// Finds the type of the value that is moved, once the memref's type has been read.
type MovedType = fn(&mut Parser<'_>, Type) -> Parsed<Type>;

fn element_type(p: &mut Parser<'_>, memref: Type) -> Parsed<Type> {
    // The verifier reports a type that is not a memref.
    Ok(p.module().element_type(memref).unwrap_or(Type::UNKNOWN))
}

fn vector_type(p: &mut Parser<'_>, _memref: Type) -> Parsed<Type> {
    p.expect(",")?;
    p.ty()
}

/// `%memref[subscripts]`.
struct Cell(Operand, InlineMap);

impl Cell {
    fn parse(p: &mut Parser<'_>) -> Parsed<Self> {
        let (memref, mut map) = (p.operand()?, InlineMap::default());
        p.list("[", "]", |p| map.parse_result(p))?;
        Ok(Self(memref, map))
    }

    /// Reads `{attributes} : type`, and returns that type.
    fn finish(self, p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<Type> {
        p.attr_dict(op)?;
        let ty = p.colon_type()?;
        op.operands.push(p.resolve(self.0, ty)?);
        self.1.finish(p, op, "map")?;
        Ok(ty)
    }
}

fn parse_load(p: &mut Parser<'_>, op: &mut OpParts, moved: MovedType) -> Parsed<()> {
    let memref = Cell::parse(p)?.finish(p, op)?;
    op.results.push(moved(p, memref)?);
    Ok(())
}

fn parse_store(p: &mut Parser<'_>, op: &mut OpParts, moved: MovedType) -> Parsed<()> {
    let value = p.operand()?;
    p.expect(",")?;
    let memref = Cell::parse(p)?.finish(p, op)?;
    let ty = moved(p, memref)?;
    op.operands.insert(0, p.resolve(value, ty)?);
    Ok(())
}

/// Each flag of a prefetch, and its words for false and true.
const WRITE_FLAG: (&str, [&str; 2]) = ("isWrite", ["read", "write"]);
const CACHE_FLAG: (&str, [&str; 2]) = ("isDataCache", ["instr", "data"]);

fn parse_prefetch(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let cell = Cell::parse(p)?;
    parse_flag(p, op, WRITE_FLAG)?;
    p.expect(",")?;
    p.expect("locality")?;
    let locality: i32 = p.between("<", ">", Parser::integer)?;
    let locality = p.module().int_attr(locality.into(), Type::I32);
    p.set(op, "localityHint", locality);
    parse_flag(p, op, CACHE_FLAG)?;
    cell.finish(p, op).map(drop)
}

fn parse_flag(p: &mut Parser<'_>, op: &mut OpParts, (key, words): (&str, [&str; 2])) -> Parsed<()> {
    p.expect(",")?;
    let Some(value) = words.iter().position(|word| p.eat(word)) else {
        return p.expected(format_args!("'{}' or '{}'", words[0], words[1]));
    };
    let value = p.module().int_attr(value as i128, Type::I1);
    p.set(op, key, value);
    Ok(())
}

fn print(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    let access = view(module, op);
    let leading = access.leading_operands(module);
    print_results(p.put(" ").list(leading).put("["), &access.map(module));
    p.put("]");
    if access.kind() == MapOpKind::Prefetch {
        let number = |key| module.attr(op, key).and_then(|attr| module.as_int(attr));
        let word = |(key, words): (_, [_; 2])| words[usize::from(number(key) != Some(0))];
        p.put(", ").put(word(WRITE_FLAG)).put(", locality<").list(number("localityHint"));
        p.put(">, ").put(word(CACHE_FLAG)).attr_dict(op, PREFETCH_PROPERTIES);
    } else {
        p.attr_dict(op, PROPERTIES);
    }
    p.put(" : ").types_of(leading.last());
    if matches!(access.kind(), MapOpKind::VectorLoad | MapOpKind::VectorStore) {
        p.put(", ").types_of([module.result(op).unwrap_or(leading[0])]);
    }
}
