//! Passes that put what they read into `note` remarks.

use std::path::PathBuf;

use sidepass_sdk::json::json;
use sidepass_sdk::prelude::*;
use sidepass_sdk::program::{CallSite, Declaration, Field, Shape, TypeId};

/// Describes the unit's globals, its call graph, and the function `subject`.
pub struct Describe;

impl Pass for Describe {
    const INFO: Info = Info::new("describe").stage(Stage::Unit).source_types();

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        if func.name() != "subject" {
            return Ok(());
        }
        let unit = cx.unit();
        let mut lines = vec![format!(
            "unit: {} link_time={} whole_program={} -DMARK={}",
            unit.language,
            unit.is_link_time,
            unit.is_whole_program,
            unit.command.iter().any(|word| word.contains("MARK"))
        )];
        let itself = cx.declaration(&func.symbol())?;
        for declaration in [vec![itself], cx.locals()?].concat() {
            lines.push(declared(cx, &declaration)?);
        }
        for global in cx.globals()? {
            let contents = cx.initializer(&global.symbol)?.map(|value| constant(&value));
            lines.push(format!("{} = {}", declared(cx, &global)?, contents.unwrap_or_default()));
        }
        for node in cx.call_graph()? {
            let callee = |CallSite { callee, location, .. }: &CallSite| {
                format!(" {}:{}", callee.as_ref().map_or("?", Symbol::name), location.line)
            };
            let calls: String = node.calls.iter().map(callee).collect();
            lines.push(format!("calls of {}:{calls}", node.function.symbol));
        }
        lines.iter().for_each(|line| _ = cx.note(Anchor::Here, line));
        Ok(())
    }
}

fn declared(cx: &mut Context, declaration: &Declaration) -> Result<String> {
    let Declaration { kind, name, location, flags, attributes, .. } = declaration;
    let flags: Vec<_> = flags.iter_names().map(|(flag, _)| flag.to_lowercase()).collect();
    let attribute =
        |(name, args): &(String, Vec<Constant>)| format!(" @{name}({})", constants(args));
    let attributes: String = attributes.iter().map(attribute).collect();
    let ty = spelled(cx, declaration.ty.ok_or("no type")?)?;
    Ok(format!(
        "{kind:?} {name}:{}:{} {ty} [{}]{attributes}",
        location.line,
        location.column,
        flags.join(" ")
    ))
}

fn constants(values: &[Constant]) -> String {
    values.iter().map(constant).collect::<Vec<_>>().join(", ")
}

fn constant(value: &Constant) -> String {
    match value {
        Constant::Int { value, .. } => value.to_string(),
        Constant::Float { bits: 64, encoding } => f64::from_bits(*encoding).to_string(),
        Constant::Address { symbol, offset } => format!("&{symbol}+{offset}"),
        Constant::Aggregate { members } => format!("{{{}}}", constants(members)),
        Constant::Zeros { size, .. } => format!("zeros({size})"),
        other => other.as_str().map_or_else(|| format!("{other:?}"), |text| format!("{text:?}")),
    }
}

/// A type as text. What a pointer points to is only named, as it may point back.
pub fn spelled(cx: &mut Context, ty: TypeId) -> Result<String> {
    let described = cx.source_type(ty)?;
    let layout = format!("size {} align {}", described.size.unwrap_or(0), described.align);
    let shape = match described.shape {
        Shape::Integer { bits, signed } => format!("{}{bits}", if signed { "i" } else { "u" }),
        Shape::Float { bits } => format!("f{bits}"),
        Shape::Pointer { to } => format!("*{}", cx.source_type(to)?.name),
        Shape::Array { element, count } => format!("[{}; {count:?}]", spelled(cx, element)?),
        Shape::Vector { element, lanes } => format!("<{lanes} x {}>", spelled(cx, element)?),
        Shape::Function { result, params, variadic } => {
            format!("fn({} params, variadic={variadic}) -> {}", params.len(), spelled(cx, result)?)
        }
        Shape::Struct { fields } => {
            format!("struct {} {{{} }} {layout}", described.name, members(cx, &fields)?)
        }
        Shape::Union { fields } => {
            format!("union {} {{{} }} {layout}", described.name, members(cx, &fields)?)
        }
        Shape::Enum { values } => format!("enum {} {values:?}", described.name),
        other => format!("{other:?}"),
    };
    let qualifiers = described.qualifiers.iter_names().map(|(name, _)| name.to_lowercase() + " ");
    Ok(qualifiers.collect::<String>() + &shape)
}

fn members(cx: &mut Context, fields: &[Field]) -> Result<String> {
    let member = |field: &Field| {
        let width = field.bit_width.map(|bits| format!(":{bits}")).unwrap_or_default();
        Ok(format!(
            " {}@{}{width} {};",
            field.name,
            field.bit_offset.unwrap_or(0),
            spelled(cx, field.ty)?
        ))
    };
    fields.iter().map(member).collect()
}

/// Notes every event, except those of the host's passes other than `ssa`.
pub struct Listen;

impl Pass for Listen {
    const INFO: Info = Info::new("listen")
        .stage(Stage::Events)
        .events(Events::all().difference(Events::SYNTAX.union(Events::TOKENS).union(Events::FRAME)))
        .pragmas(&[("listen", "say")])
        .attributes(&["heard"]);

    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        cx.note(Anchor::Here, "begin");
        Ok(())
    }

    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()> {
        let line = match event {
            Event::Include { file, .. } if file.starts_with("/usr") => return Ok(()),
            Event::BeforePass { pass, .. } | Event::AfterPass { pass, .. } if pass != "ssa" => {
                return Ok(());
            }
            Event::Include { file, .. } => {
                format!("include {}", file.rsplit('/').next().unwrap_or(file))
            }
            Event::Type { ty } => format!("type {}", spelled(cx, *ty)?),
            Event::Declaration { declaration } => format!("declared {}", declaration.name),
            Event::ParsedFunction { declaration } => format!("parsed {}", declaration.name),
            Event::Pragma { name, tokens, location, .. } => {
                cx.warning(location, format!("100% {}", tokens[0]));
                format!("pragma {name} {tokens:?} on line {}", location.line)
            }
            Event::Attribute { name, args, subject, .. } => {
                format!("{name}({}) on {subject}", constants(args))
            }
            other => format!("{other:?}"),
        };
        cx.note(Anchor::Here, line);
        Ok(())
    }

    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        cx.note(Anchor::Here, "end");
        Ok(())
    }
}

const FOLDER: Opt<Option<PathBuf>> = Opt::path("dir", "Where the facts go");
const READ: Opt<bool> = Opt::flag("read", false, "Read the facts of all units, and write none");

/// Writes each unit's function names in one build, and notes those of all units in the next.
#[derive(Default)]
pub struct Facts {
    functions: Vec<String>,
}

impl Pass for Facts {
    const INFO: Info = Info::new("facts").options(&[FOLDER.spec(), READ.spec()]);

    fn run(&mut self, func: &mut Function, _: &mut Context) -> Result<()> {
        self.functions.push(func.name().into());
        Ok(())
    }

    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        let folder = cx.option(&FOLDER).ok_or("the option 'dir' is needed")?;
        if !cx.option(&READ) {
            return cx.write_facts(&folder, json!(self.functions));
        }
        for unit in sidepass_sdk::facts::read(&folder, "facts")? {
            cx.note(Anchor::Here, unit.facts);
        }
        Ok(())
    }
}
