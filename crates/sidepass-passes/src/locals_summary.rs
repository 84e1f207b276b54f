//! `locals-summary`: a note on each local variable, or on those of one kind of type.

use sidepass_sdk::prelude::*;
use sidepass_sdk::program::{DeclKind, Declaration, Shape, TypeId};

use crate::wording::counted;

const KIND: Opt<String> = Opt::choice(
    "kind",
    &["any", "integer", "float", "pointer", "array", "vector", "struct", "union", "enum", "other"],
    "Only variables of this kind of type",
);
const PARAMETERS: Opt<bool> = Opt::flag("parameters", false, "Parameters too");

pub struct LocalsSummary;

impl Pass for LocalsSummary {
    const INFO: Info = Info::new("locals-summary")
        .summary("Notes each local variable's type and size")
        .source_types()
        .options(&[KIND.spec(), PARAMETERS.spec()]);

    fn run(&mut self, _: &mut Function, cx: &mut Context) -> Result<()> {
        let (wanted, parameters) = (cx.option(&KIND), cx.option(&PARAMETERS));
        for local in cx.locals()? {
            let is_written = !local.name.is_empty() && !local.flags.contains(DeclFlags::ARTIFICIAL);
            if !is_written || (local.kind == DeclKind::Parameter && !parameters) {
                continue;
            }
            let kind = match local.ty {
                Some(ty) => kind_of(&cx.source_type(ty)?.shape),
                None => "other",
            };
            if wanted == "any" || wanted == kind {
                note(cx, &local, kind)?;
            }
        }
        Ok(())
    }
}

fn note(cx: &mut Context, local: &Declaration, kind: &str) -> Result<()> {
    let ty = local.ty.map(|ty| in_words(cx, ty)).transpose()?;
    let size = match local.size.and_then(|size| size.try_into().ok()) {
        Some(size) => counted(size, "byte"),
        None => "variable size".to_owned(),
    };
    let message = format!("'{}': {}, {size}", local.name, ty.as_deref().unwrap_or("unknown type"));
    cx.note(&local.location, message)
        .data("name", &*local.name)
        .data("kind", kind)
        .data("type", ty)
        .data("size", local.size)
        .data("parameter", local.kind == DeclKind::Parameter)
        .data("in_memory", local.flags.contains(DeclFlags::IN_MEMORY));
    Ok(())
}

fn kind_of(shape: &Shape) -> &'static str {
    match shape {
        Shape::Integer { .. } => "integer",
        Shape::Float { .. } => "float",
        Shape::Pointer { .. } => "pointer",
        Shape::Array { .. } => "array",
        Shape::Vector { .. } => "vector",
        Shape::Struct { .. } => "struct",
        Shape::Union { .. } => "union",
        Shape::Enum { .. } => "enum",
        _ => "other",
    }
}

/// Such as `array of 4 pointer to struct node`. It stops at a struct, so it meets no cycle.
fn in_words(cx: &mut Context, ty: TypeId) -> Result<String> {
    let ty = cx.source_type(ty)?;
    Ok(match ty.shape {
        Shape::Struct { .. } | Shape::Union { .. } | Shape::Enum { .. } => {
            format!("{} {}", kind_of(&ty.shape), ty.name).trim_end().to_owned()
        }
        _ if !ty.name.is_empty() => ty.name,
        Shape::Pointer { to } => format!("pointer to {}", in_words(cx, to)?),
        Shape::Array { element, count: Some(count) } => {
            format!("array of {count} {}", in_words(cx, element)?)
        }
        Shape::Array { element, count: None } => format!("array of {}", in_words(cx, element)?),
        Shape::Vector { element, lanes } => format!("vector of {lanes} {}", in_words(cx, element)?),
        Shape::Function { .. } => "function".to_owned(),
        Shape::Void => "void".to_owned(),
        ref shape => kind_of(shape).to_owned(),
    })
}
