//! Turns the compiler's types, whose ids hold for one unit, into ones that all units share.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use sidepass_sdk::program::{Field, Location, Shape, SourceType, TypeId};
use sidepass_sdk::syntax::{Definition, LayoutFlags};
use sidepass_sdk::{Context, Result};

use crate::digest;
use crate::facts::{Member, Record, RecordId, Site, Slot, Type, canonical};

/// A type, with what the analysis of one unit needs besides.
#[derive(Debug, Default)]
pub struct Known {
    pub ty: Type,
    pub size: Option<u64>,
    pub bounds: Vec<u64>,
    /// What a pointer points to.
    pub target: Option<Rc<Known>>,
    /// The result and parameters of a function.
    pub signature: Option<(Rc<Known>, Vec<Rc<Known>>)>,
}

impl Known {
    pub fn pointer_to(&self) -> Type {
        let mut pointer = Type {
            name: pointer_name(&self.ty.name),
            record: self.ty.inline_record().cloned(),
            ..self.ty.clone()
        };
        pointer.slots.extend(self.ty.is_void_pointer().then(|| Slot::Memory(self.ty.name.clone())));
        pointer.slots.dedup();
        pointer
    }
}

fn pointer_name(target: &str) -> String {
    format!("{target}{}", if target.ends_with('*') { "*" } else { " *" })
}

/// A struct or union that the unit defines.
pub struct Defined {
    pub record: Record,
    pub flags: LayoutFlags,
    pub has_fixed_size: bool,
    /// Its tag and typedef names.
    pub names: BTreeSet<String>,
}

/// What it has learnt holds only until the parser goes on, which may complete a tag.
#[derive(Default)]
pub struct Types {
    pub defined: BTreeMap<RecordId, Defined>,
    described: FxHashMap<TypeId, Rc<SourceType>>,
    definitions: FxHashMap<TypeId, Definition>,
    ids: FxHashMap<TypeId, RecordId>,
    known: FxHashMap<TypeId, Rc<Known>>,
    /// Spellings of structs that are yet to be entered in `defined`.
    pending: Vec<TypeId>,
    paths: FxHashMap<String, String>,
}

pub fn label(field: &Field, position: usize) -> String {
    if field.name.is_empty() { format!("#{}", position + 1) } else { field.name.clone() }
}

pub fn fields_of(ty: &SourceType) -> Option<&[Field]> {
    match &ty.shape {
        Shape::Struct { fields } | Shape::Union { fields } => Some(fields),
        _ => None,
    }
}

impl Types {
    /// A type, with every struct that it leads to entered in `defined`.
    pub fn learn(&mut self, ty: TypeId, cx: &mut Context) -> Result<Rc<Known>> {
        let known = self.known(ty, cx)?;
        while let Some(record) = self.pending.pop() {
            self.define(record, cx)?;
        }
        Ok(known)
    }

    /// A type that has been learnt.
    pub fn get(&self, ty: TypeId) -> &Rc<Known> {
        &self.known[&ty]
    }

    pub fn site(&mut self, location: &Location) -> Site {
        let file =
            self.paths.entry(location.file.clone()).or_insert_with(|| canonical(&location.file));
        Site { file: file.clone(), line: location.line, column: location.column }
    }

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
            &Shape::Pointer { to } => pointer_name(&self.name(to, cx)?),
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

    fn known(&mut self, id: TypeId, cx: &mut Context) -> Result<Rc<Known>> {
        if let Some(known) = self.known.get(&id) {
            return Ok(known.clone());
        }
        let (element, bounds) = self.element(id, cx)?;
        let mut known = Known { size: self.describe(id, cx)?.size, bounds, ..Known::default() };
        let ty = &mut known.ty;
        ty.name = self.name(id, cx)?;
        match &self.describe(element, cx)?.shape {
            &Shape::Pointer { to } => {
                let target = self.known(to, cx)?;
                *ty = target.pointer_to();
                known.target = Some(target);
            }
            Shape::Function { result, params, .. } => {
                let result = self.known(*result, cx)?;
                let params =
                    params.iter().map(|&ty| self.known(ty, cx)).collect::<Result<Vec<_>>>()?;
                for (position, part) in positions(&result, &params) {
                    ty.records.extend(part.ty.records.iter().cloned());
                    ty.slots.extend(part.ty.slots.iter().cloned());
                    ty.slots.extend(
                        part.ty
                            .is_void_pointer()
                            .then(|| Slot::Signature(ty.name.clone(), position)),
                    );
                }
                known.signature = Some((result, params));
            }
            Shape::Struct { .. } | Shape::Union { .. } => {
                *ty = Type {
                    name: ty.name.clone(),
                    ..Type::of_record(&self.record_id(element, cx)?)
                };
                self.pending.push(element);
            }
            _ => {}
        }
        if !known.bounds.is_empty() && known.ty.is_void_pointer() {
            known.ty.slots.push(Slot::Memory(known.ty.name.clone()));
        }
        Ok(self.known.entry(id).or_insert(Rc::new(known)).clone())
    }

    fn define(&mut self, spelling: TypeId, cx: &mut Context) -> Result<()> {
        let (id, definition) = (self.record_id(spelling, cx)?, self.definition(spelling, cx)?);
        if id.is_incomplete() {
            return Ok(());
        }
        let (name, described) =
            (self.describe(spelling, cx)?.name.clone(), self.describe(definition.ty, cx)?);
        let site = self.site(&described.location);
        if !self.defined.contains_key(&id) {
            let fields = fields_of(&described).unwrap_or_default().iter().enumerate();
            let members = fields
                .map(|(position, field)| self.member(field, position, cx))
                .collect::<Result<_>>()?;
            let record = Record {
                id: id.clone(),
                name: definition.tag.clone(),
                site: site.clone(),
                twins: BTreeSet::new(),
                is_union: matches!(described.shape, Shape::Union { .. }),
                is_system: false,
                size: described.size.unwrap_or(0),
                align: described.align,
                members,
            };
            let (flags, has_fixed_size) = (LayoutFlags::empty(), described.size.is_some());
            self.defined.insert(
                id.clone(),
                Defined { record, flags, has_fixed_size, names: [definition.tag].into() },
            );
        }
        let defined = self.defined.get_mut(&id).expect("it was just entered");
        // Two definitions that read the same may differ in their attributes.
        defined.flags |= definition.flags;
        defined.record.twins.extend((site != defined.record.site).then_some(site));
        defined.record.is_system = defined.flags.contains(LayoutFlags::SYSTEM);
        if defined.record.name.is_empty() {
            defined.record.name = name.clone();
        }
        defined.names.insert(name);
        Ok(())
    }

    fn member(&mut self, field: &Field, position: usize, cx: &mut Context) -> Result<Member> {
        let known = self.known(field.ty, cx)?;
        let align = if field.bit_width.is_some() {
            self.describe(field.ty, cx)?.align
        } else {
            field.align
        };
        Ok(Member {
            label: label(field, position),
            ty: known.ty.clone(),
            bounds: known.bounds.clone(),
            size: known.size.unwrap_or(0),
            align,
            bit_width: field.bit_width,
            heat: 0,
        })
    }
}

/// A function's result and parameters, as its slots number them.
pub fn positions<'a>(
    result: &'a Rc<Known>,
    params: &'a [Rc<Known>],
) -> impl Iterator<Item = (Option<usize>, &'a Rc<Known>)> {
    [(None, result)]
        .into_iter()
        .chain(params.iter().enumerate().map(|(position, param)| (Some(position), param)))
}
