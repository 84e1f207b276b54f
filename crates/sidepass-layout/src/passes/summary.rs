//! `struct-summary`: a note on the layout of each struct.

use std::collections::BTreeMap;

use sidepass_sdk::json::{Value, json};
use sidepass_sdk::prelude::*;
use sidepass_sdk::program::{DeclKind, Field, Shape, TypeId};

use crate::order::{CACHE_LINE, Fields, Piece, Pins};

/// Notes each struct's fields, holes and cache lines, and the least size that it could have.
#[derive(Default)]
pub struct StructSummary {
    structs: Vec<TypeId>,
    /// A typedef name for each struct that has no tag.
    typedefs: BTreeMap<TypeId, String>,
}

impl Pass for StructSummary {
    const INFO: Info = Info::new("struct-summary")
        .summary("Notes each struct's fields, holes and cache lines, and its best size")
        .stage(Stage::Events)
        .events(Events::TYPE.union(Events::DECLARATION));

    fn event(&mut self, event: &Event, cx: &mut Context) -> Result<()> {
        match event {
            &Event::Type { ty } => self.structs.push(ty),
            Event::Declaration { declaration } if declaration.kind == DeclKind::Other => {
                if let Some(definition) = declaration.ty.and_then(|ty| cx.definition(ty).ok()) {
                    self.typedefs.entry(definition.ty).or_insert_with(|| declaration.name.clone());
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        self.structs.iter().try_for_each(|ty| describe(*ty, self.typedefs.get(ty), cx))
    }
}

fn describe(ty: TypeId, typedef: Option<&String>, cx: &mut Context) -> Result<()> {
    let described = cx.source_type(ty)?;
    let (Shape::Struct { fields }, Some(size)) = (&described.shape, described.size) else {
        return Ok(());
    };
    let pieces =
        fields.iter().map(|field| piece(field, described.align, cx)).collect::<Result<Vec<_>>>()?;
    let (mut listed, mut holes, mut words, mut end) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (field, piece) in fields.iter().zip(&pieces) {
        let start = field.bit_offset.unwrap_or(end);
        if start > end {
            holes.push(json!({"offset": end / 8, "bit_offset": end, "size": (start - end) / 8, "bits": start - end}));
            words.push(format!("({} hole)", amount(start - end)));
        }
        let bits = piece.bit_width.map_or(piece.size * 8, u64::from);
        end = end.max(start + bits);
        listed.push(json!({
            "name": field.name, "offset": start / 8, "size": piece.size, "bit_offset": start,
            "bit_width": field.bit_width, "cache_line": start / 8 / CACHE_LINE,
        }));
        words.push(format!(
            "{}@{}",
            if field.name.is_empty() { "_" } else { &field.name },
            start / 8
        ));
    }
    let padding = size.saturating_sub(end.div_ceil(8));
    let pins = Pins { last: pieces.last().is_some_and(|last| last.size == 0), ..Pins::default() };
    let fields = Fields::new(pieces, pins);
    let best = fields.best_order(false).map_or(size, |order| fields.size(&order));
    let best = best.next_multiple_of(described.align.max(1)).min(size);

    let name = typedef.filter(|_| described.name.is_empty()).unwrap_or(&described.name);
    let lines = size.div_ceil(CACHE_LINE);
    let title = if name.is_empty() { "an unnamed struct".into() } else { format!("struct {name}") };
    let message = format!(
        "{title}: {size} bytes, best {best}, holes {}, tail padding {padding}, cache lines {lines}: {}",
        holes.len(),
        words.join(" ")
    );
    let note = cx.note(&described.location, message);
    note.data("struct", &**name)
        .data("size", size)
        .data("align", described.align)
        .data("best_size", best);
    note.data("fields", Value::Array(listed))
        .data("holes", Value::Array(holes))
        .data("padding", padding)
        .data("cache_lines", lines);
    Ok(())
}

fn piece(field: &Field, struct_align: u64, cx: &mut Context) -> Result<Piece> {
    let ty = cx.source_type(field.ty)?;
    let align = if field.bit_width.is_some() { ty.align.min(struct_align) } else { field.align };
    Ok(Piece { size: ty.size.unwrap_or(0), align, bit_width: field.bit_width, heat: 0 })
}

fn amount(bits: u64) -> String {
    if bits.is_multiple_of(8) { format!("{}-byte", bits / 8) } else { format!("{bits}-bit") }
}
