//! The `func` dialect. `symbols.rs` checks a call against its callee.

use sidepass_ir::text::syntax::{Argument, Custom, OpParts, Parsed, Parser, Printer, RegionStyle};
use sidepass_ir::{Attr, AttrKind, Effects, Module, Op, Traits, Type};

use super::builtin::YIELD;
use super::format::Item::{Attrs, Property, State};
use super::format::{COLON, Format, SPACE, T0};
use super::rules::{self, Checked, Class, require};
use super::{Row, anything, pure, terminator, with_traits};

pub const OPS: &[Row] = &[
    (
        "func",
        with_traits(Traits::ISOLATED, &FUNC).effects(|_, _| Effects::WRITES).verify(verify_func),
    ),
    ("return", terminator(&YIELD).verify(verify_return)),
    ("call", anything(&CALL).verify(verify_call)),
    ("call_indirect", anything(&CALL_INDIRECT).verify(verify_call_indirect)),
    ("constant", pure(&CONSTANT)),
];

const FUNC: Custom = Custom::new(parse_func, print_func)
    .with_properties(&[
        "sym_name",
        "function_type",
        "sym_visibility",
        "arg_attrs",
        "res_attrs",
        "no_inline",
    ])
    .with_default_dialect("func");
const CALL: Custom = Custom::new(parse_call, print_call).with_properties(&[
    "callee",
    "arg_attrs",
    "res_attrs",
    "no_inline",
]);
const CALL_INDIRECT: Custom = Custom::new(parse_call_indirect, print_call_indirect)
    .with_properties(&["arg_attrs", "res_attrs"]);
const CONSTANT: Format =
    Format::new(&[Attrs, SPACE, Property("value"), COLON, State(0)], &[T0], &[Class::Any])
        .with(&["value"])
        .rule(|module, op, _| rules::symbol_attr(module, op, "value"));

fn parse_func(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    if let Some(word) = ["public", "private", "nested"].into_iter().find(|word| p.eat(word)) {
        let visibility = p.module().string_attr(word);
        p.set(op, "sym_visibility", visibility);
    }
    let name = p.symbol_name()?;
    p.set(op, "sym_name", name);
    let arguments = parse_signature(p, op)?;
    p.attr_dict_with_keyword(op)?;
    let (start, has_body) = (p.offset(), p.is_at("{") && !p.is_at("{-#"));
    let body = if has_body { p.region(&arguments)? } else { p.module().create_region() };
    if has_body && p.module().blocks(body).is_empty() {
        return p.fail_at(start, "a function's body cannot be empty; a declaration has no braces");
    }
    op.regions.push(body);
    Ok(())
}

/// Reads `(%a: t {attributes}) -> (t {attributes})`, and gives the arguments that have names.
fn parse_signature(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<Vec<Argument>> {
    let (start, mut arguments) = (p.offset(), Vec::new());
    let inputs = p.list("(", ")", |p| {
        let name = p.is_at("%").then(|| p.operand()).transpose()?;
        if name.is_some() {
            p.expect(":")?;
        }
        let (ty, attrs) = parse_parameter(p)?;
        let location = p.optional_location()?;
        arguments.extend(name.map(|name| Argument::new(name, ty).at(location)));
        Ok((ty, attrs))
    })?;
    if !arguments.is_empty() && arguments.len() != inputs.len() {
        return p.fail_at(start, "either all arguments have names, or none");
    }
    let results = p.after("->", |p| match p.is_at("(") {
        true => p.list("(", ")", parse_parameter),
        false => Ok(vec![(p.ty()?, Attr::EMPTY_DICT)]),
    })?;
    let lists = [("arg_attrs", inputs), ("res_attrs", results.unwrap_or_default())];
    let [inputs, results] = lists.map(|(key, parameters)| {
        let (types, attrs): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
        if attrs.iter().any(|&dict| dict != Attr::EMPTY_DICT) {
            let attrs = p.module().intern_attr(AttrKind::Array(attrs.into()));
            p.set(op, key, attrs);
        }
        types
    });
    let ty = p.module().function_type(&inputs, &results);
    let ty = p.module().intern_attr(AttrKind::Type(ty));
    p.set(op, "function_type", ty);
    Ok(arguments)
}

fn parse_parameter(p: &mut Parser<'_>) -> Parsed<(Type, Attr)> {
    Ok((p.ty()?, if p.is_at("{") { p.dict()? } else { Attr::EMPTY_DICT }))
}

fn signature(module: &Module, op: Op) -> Checked<(&[Type], &[Type])> {
    let ty = rules::type_attr(module, op, "function_type")?;
    module.as_function(ty).ok_or_else(|| "needs a function type as its 'function_type'".into())
}

/// The dictionaries under `key`, if any of them says something.
fn parameter_attrs<'m>(module: &'m Module, op: Op, key: &str) -> Option<&'m [Attr]> {
    let dicts = module.as_array(module.attr(op, key)?)?;
    dicts.iter().any(|&dict| dict != Attr::EMPTY_DICT).then_some(dicts)
}

fn print_func(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    let (inputs, results) = signature(module, op).unwrap_or_default();
    let [arg_attrs, res_attrs] =
        ["arg_attrs", "res_attrs"].map(|key| parameter_attrs(module, op, key));
    let body = module.regions(op)[0];
    let arguments = module.blocks(body).first().map(|&entry| module.block_args(entry));
    if let Ok(visibility) = rules::string_attr(module, op, "sym_visibility") {
        p.put(" ").put(visibility);
    }
    p.put(" ").symbol_name(rules::string_attr(module, op, "sym_name").unwrap_or_default());
    p.put("(").separated(0..inputs.len(), |p, index| {
        let argument = arguments.map(|arguments| arguments[index]);
        p.list(argument).put(argument.map_or("", |_| ": "));
        print_parameter(p, inputs, arg_attrs, index)
            .location(argument.and_then(|a| module.arg_location(a)))
    });
    p.put(")");
    if res_attrs.is_some() {
        p.put(" -> (")
            .separated(0..results.len(), |p, i| print_parameter(p, results, res_attrs, i))
            .put(")");
    } else if !results.is_empty() {
        p.put(" -> ").result_types(results.iter().copied());
    }
    let mut written = vec!["sym_name", "function_type", "sym_visibility"];
    written
        .extend(arg_attrs.map(|_| "arg_attrs").into_iter().chain(res_attrs.map(|_| "res_attrs")));
    p.attr_dict_with_keyword(op, &written);
    if arguments.is_some() {
        p.put(" ").region(body, RegionStyle::new().hide_arguments());
    }
}

fn print_parameter<'p, 'm>(
    p: &'p mut Printer<'m>,
    types: &[Type],
    attrs: Option<&[Attr]>,
    index: usize,
) -> &'p mut Printer<'m> {
    match attrs.map(|attrs| attrs[index]) {
        None | Some(Attr::EMPTY_DICT) => p.put(types[index]),
        Some(dict) => p.put(types[index]).put(" ").attr_body(dict),
    }
}

fn verify_func(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 0..=0, 0..=0, 1..=1)?;
    rules::string_attr(module, op, "sym_name")?;
    rules::visibility(module, op)?;
    let (inputs, results) = signature(module, op)?;
    for (key, types) in [("arg_attrs", inputs), ("res_attrs", results)] {
        let is_dict = |&attr: &Attr| matches!(module.attr_kind(attr), AttrKind::Dict(_));
        let fits = |dicts: &[Attr]| dicts.len() == types.len() && dicts.iter().all(is_dict);
        let is_valid = |attr| module.as_array(attr).is_some_and(fits);
        rules::optional_attr(module, op, key, "one dictionary for each type", is_valid)?;
    }
    let Some(&entry) = module.blocks(module.regions(op)[0]).first() else {
        let is_hidden =
            rules::string_attr(module, op, "sym_visibility").is_ok_and(|v| v != "public");
        return require(is_hidden, "has no body, so it must be private");
    };
    let arguments = module.block_args(entry).iter().copied();
    rules::have_types(module, "block arguments", arguments, inputs.iter().copied())
}

fn verify_return(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, .., 0..=0, 0..=0)?;
    let (_, results) = signature(module, rules::parent(module, op, &["func.func"])?)?;
    rules::have_types(
        module,
        "operands",
        module.operands(op).iter().copied(),
        results.iter().copied(),
    )
}

fn parse_call(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let callee = p.symbol_ref()?;
    p.set(op, "callee", callee);
    parse_arguments(p, op)
}

/// Reads `(%a, %b) {attributes} : (t, u) -> v`.
fn parse_arguments(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let operands = p.list("(", ")", Parser::operand)?;
    p.attr_dict(op)?;
    p.expect(":")?;
    let (inputs, results) = p.signature()?;
    op.operands = p.resolve_all(&operands, &inputs)?;
    op.results = results;
    Ok(())
}

fn print_call(p: &mut Printer<'_>, op: Op) {
    let module = p.module();
    p.put(" ").list(module.attr(op, "callee")).put("(").list(module.operands(op)).put(")");
    p.attr_dict(op, &["callee"]).put(" : ").signature(op);
}

fn verify_call(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, .., .., 0..=0)?;
    rules::symbol_attr(module, op, "callee")
}

fn parse_call_indirect(p: &mut Parser<'_>, op: &mut OpParts) -> Parsed<()> {
    let callee = p.operand()?;
    parse_arguments(p, op)?;
    let inputs: Vec<_> = rules::types(p.module(), op.operands.iter().copied()).collect();
    let ty = p.module().function_type(&inputs, &op.results);
    op.operands.insert(0, p.resolve(callee, ty)?);
    Ok(())
}

fn print_call_indirect(p: &mut Printer<'_>, op: Op) {
    let (callee, arguments) = p.module().operands(op).split_at(1);
    p.put(" ").list(callee).put("(").list(arguments).put(")");
    p.attr_dict(op, &[]).put(" : ").types_of(callee);
}

fn verify_call_indirect(module: &Module, op: Op) -> Checked {
    rules::arity(module, op, 1.., .., 0..=0)?;
    let operands = module.operands(op);
    let callee = module.as_function(module.type_of(operands[0]));
    let (inputs, results) = callee.ok_or("needs a function as its first operand")?;
    rules::have_types(module, "arguments", operands[1..].iter().copied(), inputs.iter().copied())?;
    rules::have_types(module, "results", module.results(op), results.iter().copied())
}
