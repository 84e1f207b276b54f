//! What the compiler says of each struct: its layout, and a name for it that all units share.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sidepass_sdk::program::{Field, Shape, SourceType, TypeId};
use sidepass_sdk::syntax::{Definition, LayoutFlags};
use sidepass_sdk::{Context, Result};

use crate::c::tree::Layout;
use crate::digest;
use crate::facts::{Cause, Member, Record, RecordId, Site, Unit, canonical};

/// What it has learnt holds only until the parser goes on, which may complete a tag.
#[derive(Default)]
pub struct Types {
    described: FxHashMap<TypeId, Rc<SourceType>>,
    definitions: FxHashMap<TypeId, Definition>,
    ids: FxHashMap<TypeId, RecordId>,
    /// The position of each of the program's own among the facts.
    positions: FxHashMap<RecordId, u32>,
}

/// A definition, for the parser to find.
pub struct Defined {
    pub line: u32,
    pub names: Vec<String>,
    pub layout: Layout,
}

fn fields_of(ty: &SourceType) -> Option<&[Field]> {
    match &ty.shape {
        Shape::Struct { fields } | Shape::Union { fields } => Some(fields),
        _ => None,
    }
}

impl Types {
    pub fn describe(&mut self, ty: TypeId, cx: &mut Context) -> Result<Rc<SourceType>> {
        if let Entry::Vacant(entry) = self.described.entry(ty) {
            entry.insert(Rc::new(cx.source_type(ty)?));
        }
        Ok(self.described[&ty].clone())
    }

    pub fn definition(&mut self, ty: TypeId, cx: &mut Context) -> Result<Definition> {
        if let Entry::Vacant(entry) = self.definitions.entry(ty) {
            entry.insert(cx.definition(ty)?);
        }
        Ok(self.definitions[&ty].clone())
    }

    pub fn record_id(&mut self, ty: TypeId, cx: &mut Context) -> Result<RecordId> {
        let Definition { ty, tag, .. } = self.definition(ty, cx)?;
        if let Some(id) = self.ids.get(&ty) {
            return Ok(id.clone());
        }
        let described = self.describe(ty, cx)?;
        let mut members = Vec::new();
        for field in fields_of(&described).unwrap_or_default() {
            let (element, bounds) = self.element(field.ty, cx)?;
            let is_record = fields_of(&*self.describe(element, cx)?).is_some();
            let name =
                if is_record { self.record_id(element, cx)?.0 } else { self.name(element, cx)? };
            members.push((&field.name, name, bounds, field.bit_width));
        }
        let is_complete = described.size.is_some() || !members.is_empty();
        let is_union = matches!(described.shape, Shape::Union { .. });
        let body = if is_complete { digest(&(is_union, members)) } else { String::new() };
        Ok(self.ids.entry(ty).or_insert(RecordId(format!("{tag}#{body}"))).clone())
    }

    /// What is left of a type without its array bounds, and those.
    fn element(&mut self, mut ty: TypeId, cx: &mut Context) -> Result<(TypeId, Vec<u64>)> {
        let mut bounds = Vec::new();
        while let Shape::Array { element, count } = self.describe(ty, cx)?.shape {
            bounds.push(count.unwrap_or(0));
            ty = element;
        }
        Ok((ty, bounds))
    }

    /// It never looks inside a tag, so it is the same whether or not that is complete.
    fn name(&mut self, ty: TypeId, cx: &mut Context) -> Result<String> {
        let described = self.describe(ty, cx)?;
        let bits = described.size.unwrap_or(0) * 8;
        Ok(match &described.shape {
            Shape::Void => "void".into(),
            Shape::Integer { bits: 1, .. } => "bool".into(),
            Shape::Integer { bits: 8, .. } => "char".into(),
            Shape::Integer { .. } | Shape::Enum { .. } => format!("int{bits}"),
            Shape::Float { .. } => format!("float{bits}"),
            &Shape::Pointer { to } => {
                let target = self.name(to, cx)?;
                format!("{target}{}", if target.ends_with('*') { "*" } else { " *" })
            }
            &Shape::Array { element, .. } => self.name(element, cx)?,
            Shape::Function { result, params, variadic } => {
                let mut names =
                    params.iter().map(|&ty| self.name(ty, cx)).collect::<Result<Vec<_>>>()?;
                names.extend(variadic.then(|| "...".into()));
                format!("{}({})", self.name(*result, cx)?, names.join(", "))
            }
            Shape::Struct { .. } | Shape::Union { .. } => {
                let keyword = if matches!(described.shape, Shape::Struct { .. }) {
                    "struct"
                } else {
                    "union"
                };
                let tag = self.definition(ty, cx)?.tag;
                format!(
                    "{keyword} {}",
                    if tag.is_empty() { self.record_id(ty, cx)?.0 } else { tag }
                )
            }
            _ => format!("data{bits}"),
        })
    }

    fn is_own(&mut self, ty: TypeId, cx: &mut Context) -> Result<bool> {
        Ok(fields_of(&*self.describe(ty, cx)?).is_some()
            && !self.definition(ty, cx)?.flags.contains(LayoutFlags::SYSTEM))
    }

    /// Describes a struct or a union, and enters one of the program's own in the facts.
    pub fn define(
        &mut self,
        ty: TypeId,
        unit: &mut Unit,
        cx: &mut Context,
    ) -> Result<Option<Defined>> {
        let described = self.describe(ty, cx)?;
        let Some(fields) = fields_of(&described) else { return Ok(None) };
        let place = |field: &Field| (field.bit_offset.unwrap_or(0) / 8, field.bit_width);
        let layout = Layout {
            own: if self.is_own(ty, cx)? { Some(self.enter(ty, unit, cx)?) } else { None },
            size: described.size.unwrap_or(0),
            align: described.align,
            fields: fields.iter().map(place).collect(),
        };
        let names = fields.iter().map(|field| field.name.clone()).collect();
        Ok(Some(Defined { line: described.location.line, names, layout }))
    }

    fn enter(&mut self, ty: TypeId, unit: &mut Unit, cx: &mut Context) -> Result<u32> {
        let (id, definition) = (self.record_id(ty, cx)?, self.definition(ty, cx)?);
        let described = self.describe(definition.ty, cx)?;
        let at = &described.location;
        let site = Site { file: canonical(&at.file), line: at.line, column: at.column };
        let fields = fields_of(&described).unwrap_or_default().iter().enumerate();
        let members = fields.map(|(position, field)| self.member(field, position, cx));
        let members: Vec<Member> = members.collect::<Result<_>>()?;

        let position = *self.positions.entry(id.clone()).or_insert(unit.records.len() as u32);
        let twin = unit.records.get_mut(position as usize);
        let is_padding =
            |member: &Member| member.bit_width.is_some() && member.label.starts_with('#');
        let before_last = &members[..members.len().saturating_sub(1)];
        let is_c23 = cx.unit().host.split([' ', '.']).nth(1).and_then(|major| major.parse().ok())
            >= Some(14u32);
        let faults = [
            (definition.flags.contains(LayoutFlags::PACKED), "it is packed"),
            (definition.flags.contains(LayoutFlags::ALIGNED), "it asks for an alignment"),
            (
                definition.flags.contains(LayoutFlags::FOREIGN_ABI),
                "it has another ABI's bit-fields or byte order",
            ),
            (described.size.is_none(), "it has a variable size"),
            (members.iter().any(is_padding), "it has an unnamed bit-field"),
            (
                before_last.iter().any(|member| member.size == 0),
                "it marks a place with a field of no size",
            ),
            // In C23 the two are one type, and only the first can be given another layout.
            (twin.is_some() && is_c23 && !definition.tag.is_empty(), "the unit defines it twice"),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(holds, _)| *holds) {
            unit.refusals.push((position, Cause::ExplicitLayout.because(fault), site.clone()));
        }
        match twin {
            Some(first) => first.twins.extend((site != first.site).then_some(site)),
            None => unit.records.push(Record {
                id,
                name: definition.tag,
                site,
                twins: BTreeSet::new(),
                is_union: matches!(described.shape, Shape::Union { .. }),
                size: described.size.unwrap_or(0),
                align: described.align,
                members,
            }),
        }
        Ok(position)
    }

    fn member(&mut self, field: &Field, position: usize, cx: &mut Context) -> Result<Member> {
        let (described, (element, bounds)) =
            (self.describe(field.ty, cx)?, self.element(field.ty, cx)?);
        let is_own = self.is_own(element, cx)?;
        Ok(Member {
            label: if field.name.is_empty() {
                format!("#{}", position + 1)
            } else {
                field.name.clone()
            },
            ty: self.name(element, cx)?,
            record: if is_own { Some(self.record_id(element, cx)?) } else { None },
            bounds,
            size: described.size.unwrap_or(0),
            stride: self.describe(element, cx)?.size.unwrap_or(0),
            align: if field.bit_width.is_some() { described.align } else { field.align },
            bit_width: field.bit_width,
            runs_on: !is_own && self.ends_flexibly(element, cx)?,
            ..Member::default()
        })
    }

    fn ends_flexibly(&mut self, ty: TypeId, cx: &mut Context) -> Result<bool> {
        let described = self.describe(ty, cx)?;
        let Some(last) = fields_of(&described).and_then(<[_]>::last) else { return Ok(false) };
        let (element, bounds) = self.element(last.ty, cx)?;
        Ok(matches!(bounds.first(), Some(0 | 1)) || self.ends_flexibly(element, cx)?)
    }
}
