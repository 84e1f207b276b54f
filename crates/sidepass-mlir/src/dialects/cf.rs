//! The `cf` dialect.

use sidepass_ir::text::syntax::{Custom, OpParts, Parsed, Parser, Printer};
use sidepass_ir::{Attr, AttrKind, Module, Op, Type, TypeKind, Value};

use super::format::Item::{Attrs, Operand, Property};
use super::format::{COMMA, Format, SPACE, Ty};
use super::rules::{self, Checked, SEGMENTS, require};
use super::{Row, anything, terminator};

pub const OPS: &[Row] = &[
    ("assert", anything(&ASSERT)),
    ("br", terminator(&Custom::new(parse_br, print_br)).verify(verify_br)),
    ("cond_br", terminator(&COND_BR).verify(verify_cond_br)),
    ("switch", terminator(&SWITCH).verify(verify_switch)),
];

const ASSERT: Format =
    Format::new(&[SPACE, Operand(Ty::Fixed(Type::I1)), COMMA, Property("msg"), Attrs], &[], &[])
        .with(&["msg"])
        .rule(|module, op, _| {
            let is_string = |attr| matches!(module.attr_kind(attr), AttrKind::String(_));
            rules::optional_attr(module, op, "msg", "a string", is_string)
        });
const COND_BR: Custom =
    Custom::new(parse_cond_br, print_cond_br).with_properties(&[SEGMENTS, "branch_weights"]);
const SWITCH_PROPERTIES: &[&str] = &[SEGMENTS, "case_values", "case_operand_segments"];
const SWITCH: Custom = Custom::new(parse_switch, print_switch).with_properties(SWITCH_PROPERTIES);

/// Reads `^label(%a : t)`, and gives the number of values.
fn parse_edge(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<usize> {
    op.successors.push(p.successor()?);
    let values =
        if p.is_at("(") { p.between("(", ")", Parser::typed_operands)? } else { Vec::new() };
    op.operands.extend(&values);
    Ok(values.len())
}

fn print_edge<'p, 'm>(
    p: &'p mut Printer<'m>,
    op: Op,
    index: usize,
    values: &[Value],
) -> &'p mut Printer<'m> {
    p.put(p.module().successors(op)[index]);
    if values.is_empty() { p } else { p.put("(").typed_operands(values).put(")") }
}

fn verify_edges(module: &Module, op: Op, edges: &[&[Value]]) -> Checked {
    require(
        module.result(op).is_none() && module.regions(op).is_empty(),
        "has results or regions",
    )?;
    rules::count("successors", module.successors(op).len(), edges.len()..=edges.len())?;
    module.successors(op).iter().zip(edges).try_for_each(|(&target, values)| {
        rules::are_like(module, "values for a successor", values, module.block_args(target))
    })
}

fn parse_br(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    parse_edge(p, op)?;
    p.attr_dict(op)
}

fn print_br(p: &mut Printer<'_>, op: Op) {
    let values = p.module().operands(op);
    print_edge(p.put(" "), op, 0, values).attr_dict(op, &[]);
}

fn verify_br(module: &Module, op: Op) -> Checked {
    verify_edges(module, op, &[module.operands(op)])
}

fn parse_cond_br(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let condition = p.operand()?;
    op.operands.push(p.resolve(condition, Type::I1)?);
    if p.eat("weights") {
        let weights =
            p.between("(", ")", |p| p.list("[", "]", |p| p.integer::<i32>().map(i64::from)))?;
        let weights = p.module().int_array_attr(&weights, Type::I32);
        p.set(op, "branch_weights", weights);
    }
    let mut sizes = [1; 3];
    for size in &mut sizes[1..] {
        p.expect(",")?;
        *size = parse_edge(p, op)?;
    }
    p.set_segments(op, &sizes);
    p.attr_dict(op)
}

fn print_cond_br(p: &mut Printer<'_>, op: Op) {
    let [condition, first, second] = rules::segments(p.module(), op).unwrap_or_default();
    p.put(" ").list(condition);
    if let Ok(weights) = rules::array_attr(p.module(), op, "branch_weights", Type::I32) {
        p.put(" weights([").list(weights).put("])");
    }
    print_edge(p.put(", "), op, 0, first);
    print_edge(p.put(", "), op, 1, second).attr_dict(op, &[SEGMENTS, "branch_weights"]);
}

fn verify_cond_br(module: &Module, op: Op) -> Checked {
    let [condition, first, second] = rules::segments(module, op)?;
    rules::have_types(module, "conditions", condition.iter().copied(), [Type::I1].into_iter())?;
    if module.attr(op, "branch_weights").is_some() {
        let weights = rules::array_attr(module, op, "branch_weights", Type::I32)?;
        rules::count("weights", weights.len(), 2..=2)?;
    }
    verify_edges(module, op, &[first, second])
}

/// The width of the value that is switched on.
fn flag_bits(module: &Module, ty: Type) -> Option<u32> {
    match *module.type_kind(ty) {
        TypeKind::Int(bits @ 1..=128, _) => Some(bits),
        _ => None,
    }
}

fn parse_switch(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let (flag, ty) = (p.operand()?, p.colon_type()?);
    let Some(bits) = flag_bits(p.module(), ty) else {
        return p.fail_at(flag.offset(), "expected an integer of 1 to 128 bits");
    };
    op.operands.push(p.resolve(flag, ty)?);
    [",", "[", "default", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    let default_size = parse_edge(p, op)?;
    let (mut values, mut sizes) = (Vec::new(), Vec::new());
    while p.eat(",") {
        values.push(p.integer::<i128>()? as u128 & u128::MAX >> (128 - bits));
        p.expect(":")?;
        sizes.push(parse_edge(p, op)? as i64);
    }
    p.expect("]")?;
    if !values.is_empty() {
        let values = dense_cases(p.module(), &values, ty, bits);
        p.set(op, "case_values", values);
    }
    let sizes = p.module().int_array_attr(&sizes, Type::I32);
    p.set(op, "case_operand_segments", sizes);
    p.set_segments(op, &[1, default_size, op.operands.len() - 1 - default_size]);
    p.attr_dict(op)
}

fn dense_cases(module: &mut Module, values: &[u128], element: Type, bits: u32) -> Attr {
    let shape = [(values.len() as u64, false)].into();
    let ty = module.intern_type(TypeKind::Vector { shape, element });
    let stored = if values.iter().all(|&value| value == values[0]) { &values[..1] } else { values };
    let bytes = |value: &u128| value.to_le_bytes().into_iter().take(bits.div_ceil(8) as usize);
    module.intern_attr(AttrKind::Dense(stored.iter().flat_map(bytes).collect(), ty))
}

struct Switch<'m> {
    flag: Value,
    /// The values for each successor, the default first.
    edges: Vec<&'m [Value]>,
    cases: Vec<i128>,
}

fn read_switch(module: &Module, op: Op) -> Checked<Switch<'_>> {
    let [&[flag], default, rest] = rules::segments(module, op)? else {
        return Err("needs one value to switch on".into());
    };
    let element = module.type_of(flag);
    let bits = flag_bits(module, element).ok_or("needs an integer of 1 to 128 bits")?;
    let mut edges = rules::split(module, op, "case_operand_segments", rest)?;
    let count = edges.len();
    edges.insert(0, default);
    let data = match module.attr(op, "case_values").map(|attr| module.attr_kind(attr)) {
        None if count == 0 => &[][..],
        Some(AttrKind::Dense(data, ty))
            if module.element_type(*ty) == Some(element)
                && module.shape(*ty).as_deref() == Some(&[Some(count as u64)]) =>
        {
            data
        }
        _ => return Err("needs a value of its operand's type for each case".into()),
    };
    let values = data.chunks(bits.div_ceil(8) as usize).map(|bytes| {
        let value = bytes.iter().rfold(0, |value, &byte| value << 8 | i128::from(byte));
        value << (128 - bits) >> (128 - bits)
    });
    Ok(Switch { flag, edges, cases: values.cycle().take(count).collect() })
}

fn print_switch(p: &mut Printer<'_>, op: Op) {
    let Switch { flag, edges, cases } =
        read_switch(p.module(), op).expect("only valid ops get here");
    p.put(" ").typed_operands(&[flag]).put(", [");
    p.separated_lines(edges.into_iter().enumerate(), |p, (index, values)| {
        let label = if index == 0 { p.put("default") } else { p.put(cases[index - 1]) };
        print_edge(label.put(": "), op, index, values)
    });
    p.put("]").attr_dict(op, SWITCH_PROPERTIES);
}

fn verify_switch(module: &Module, op: Op) -> Checked {
    verify_edges(module, op, &read_switch(module, op)?.edges)
}
