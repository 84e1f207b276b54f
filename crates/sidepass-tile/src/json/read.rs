//! Builds the `tile` dialect from a dump.
//!
//! The keys of an object become the attributes of an op. Its properties record what is needed
//! to write the same JSON again: keys that were `absent`, and operands that were `inline`.

use std::borrow::Cow;
use std::fmt;

use rustc_hash::FxHashMap;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};
use sidepass_ir::{Attr, Block, Module, Name, NewOp, Op, Place, Pos, Value};

use super::outline::Object;
use crate::data;
use crate::dialect::detail::Layout;
use crate::dialect::form::Fault;
use crate::dialect::{self, Entity, Types};

/// Why a text is not a PyPTO dump.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadError {
    /// The line and column, from 1, if the fault is in the syntax.
    pub position: Option<(usize, usize)>,
    /// The fault. Without a position, it starts with a JSON path.
    pub message: String,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.position {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for ReadError {}

/// A dump that was read.
#[non_exhaustive]
pub struct Dump {
    /// Its program, in the `tile` dialect.
    pub module: Module,
    /// The keys that were kept without being understood, each with a place.
    pub warnings: Vec<String>,
}

/// Reads PyPTO's JSON. [`verify`](crate::verify) then tells whether the graphs are sound.
pub fn read_json(text: &str) -> Result<Dump, ReadError> {
    let text = text.trim_start_matches('\u{feff}');
    let program = Object::parse(text, Entity::Program).map_err(|error| ReadError {
        position: Some((error.line(), error.column().max(1))),
        message: without_position(&error),
    })?;
    let mut module = Module::new();
    let types = Types::new(&mut module);
    let mut reader = Reader {
        block: module.body(),
        module,
        types,
        lifted: FxHashMap::default(),
        declared: FxHashMap::default(),
        unclear: Vec::new(),
        path: Vec::new(),
    };
    reader.container(Entity::Program, &program).map_err(|fault| ReadError {
        position: None,
        message: format!("{}{fault}", reader.path()),
    })?;
    let describe =
        |(_, path)| format!("{path} has a form that is unknown here; it is kept unchecked");
    Ok(Dump { module: reader.module, warnings: reader.unclear.into_iter().map(describe).collect() })
}

fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message) {
        "recursion limit exceeded" => "is nested deeper than the limit of 127 levels".to_owned(),
        message => message.to_owned(),
    }
}

fn parse<'a, T: serde::Deserialize<'a>>(key: &str, text: &'a str) -> Result<T, Fault> {
    serde_json::from_str(text).map_err(|error| format!(".{key}: {}", without_position(&error)))
}

fn missing(entity: Entity, key: &str) -> Fault {
    format!(": has no '{key}', so it is no PyPTO {}", entity.noun())
}

#[derive(Clone, Copy)]
struct Lifted {
    key: Name,
    value: Attr,
    is_default: bool,
}

/// The attributes and properties of one op.
struct Contents {
    attrs: Attr,
    properties: Vec<(&'static str, Json)>,
}

struct Reader<'a> {
    module: Module,
    types: Types,
    block: Block,
    /// The values that were met so far, but for magics, which do not come again.
    lifted: FxHashMap<(Entity, Layout, Cow<'a, str>, &'a str), Lifted>,
    /// The tensors and raw tensors of the current function, by magic.
    declared: FxHashMap<(Entity, i64), Value>,
    /// The first place at which each key was not understood.
    unclear: Vec<(String, String)>,
    path: Vec<(Entity, usize)>,
}

impl<'a> Reader<'a> {
    fn path(&self) -> String {
        let steps = self.path.iter().map(|(entity, i)| format!(".{}[{i}]", entity.list_key()));
        steps.fold("$".into(), |path, step| path + &step)
    }

    fn lift(
        &mut self,
        entity: Entity,
        layout: Layout,
        key: &str,
        mut value: Json,
    ) -> Result<Attr, Fault> {
        let understood = match &mut value {
            Json::Object(copies) if key == "static" => copies
                .iter_mut()
                .try_for_each(|(key, copy)| {
                    entity.form(key).lift(copy, layout).map(drop).map_err(|f| format!(".{key}{f}"))
                })
                .map(|()| true),
            _ => entity.form(key).lift(&mut value, layout),
        };
        if !understood.map_err(|fault| format!(".{key}{fault}"))?
            && self.unclear.iter().all(|entry| entry.0 != key)
        {
            self.unclear.push((key.into(), format!("{}.{key}", self.path())));
        }
        Ok(data::to_attr(&mut self.module, &value))
    }

    fn field(
        &mut self,
        entity: Entity,
        layout: Layout,
        key: Cow<'a, str>,
        text: &'a str,
    ) -> Result<Lifted, Fault> {
        let id = (entity, layout, key, text);
        if let Some(&known) = self.lifted.get(&id) {
            return Ok(known);
        }
        let key = &*id.2;
        let value: Json = parse(key, text)?;
        let is_default = entity.is_default(key, &value);
        let value = self.lift(entity, layout, key, value)?;
        let lifted = Lifted { key: self.module.intern(key), value, is_default };
        if key != entity.magic_key() {
            self.lifted.insert(id, lifted);
        }
        Ok(lifted)
    }

    fn contents(
        &mut self,
        entity: Entity,
        layout: Layout,
        object: &Object<'a>,
    ) -> Result<Contents, Fault> {
        if let Some(key) = entity.required().iter().find(|key| object.get(key).is_none()) {
            return Err(missing(entity, key));
        }
        check_unique_keys(object)?;
        let mut fields = Vec::with_capacity(object.fields.len());
        let mut copies = None;
        for (key, text) in &object.fields {
            if key == "static" && !entity.mirrored().is_empty() {
                copies = Some(self.field(entity, layout, key.clone(), text)?.value);
            } else if !entity.structural().contains(&&**key) {
                fields.push(self.field(entity, layout, key.clone(), text)?);
            }
        }
        let mut properties = Vec::new();
        if let Some(copies) = copies {
            properties.extend(
                self.fold_static(entity, copies, &mut fields).map(|keys| ("mirrored", keys)),
            );
        }
        let absent = absent_keys(entity, object);
        properties.extend((!absent.is_empty()).then(|| ("absent", json!(absent))));
        let entries = fields.iter().filter(|field| !field.is_default);
        let attrs = self.module.dict(entries.map(|field| (field.key, field.value)).collect());
        Ok(Contents { attrs, properties })
    }

    /// Keeps of `static` only what repeats no sibling. Returns the keys that it does repeat,
    /// unless they are the usual ones.
    fn fold_static(
        &mut self,
        entity: Entity,
        copies: Attr,
        fields: &mut Vec<Lifted>,
    ) -> Option<Json> {
        let m = &mut self.module;
        let siblings: FxHashMap<Name, Attr> = fields.iter().map(|f| (f.key, f.value)).collect();
        let (same, own): (Vec<(Name, Attr)>, Vec<_>) =
            m.entries(copies).iter().partition(|(key, value)| siblings.get(key) == Some(value));
        let is_usual = |key: Name| entity.mirrored().contains(&m.str(key));
        let usual_count = fields.iter().filter(|field| is_usual(field.key)).count();
        let as_usual = same.len() == usual_count && same.iter().all(|entry| is_usual(entry.0));
        let keys = (!as_usual).then(|| same.iter().map(|entry| m.str(entry.0)).collect());
        if !own.is_empty() {
            fields.push(Lifted { key: m.intern("static"), value: m.dict(own), is_default: false });
        }
        keys
    }

    fn append(&mut self, new: NewOp<'_>, contents: Contents) -> Op {
        let m = &mut self.module;
        let properties = contents.properties.iter();
        let properties = properties.map(|(k, v)| (m.intern(k), data::to_attr(m, v))).collect();
        let properties = m.dict(properties);
        let file = data::text(m, data::entry(m, contents.attrs, "file")).map(str::to_owned);
        let line = data::int(m, data::entry(m, contents.attrs, "line")).unwrap_or(0);
        let pos = Pos {
            file: file.map(|file| m.intern(&file)),
            line: line.try_into().unwrap_or(0),
            column: 0,
        };
        let op = m.insert_op(
            Place::End(self.block),
            NewOp { attrs: contents.attrs, properties, pos, ..new },
        );
        dialect::name_result(m, op);
        op
    }

    /// Reads the program or a function.
    fn container(&mut self, entity: Entity, object: &Object<'a>) -> Result<(), Fault> {
        if let Some(&main) = entity.children().last().filter(|&&main| object.list(main).is_none()) {
            return Err(missing(entity, main.list_key()));
        }
        let contents = self.contents(entity, Layout::Copy, object)?;
        let (name, region) = (self.module.intern(entity.op_name()), self.module.create_region());
        self.append(NewOp { regions: &[region], ..NewOp::new(name) }, contents);
        let body = self.module.append_block(region, &[]);
        self.declared = FxHashMap::default();
        for &child in entity.children() {
            for (index, object) in object.list(child).unwrap_or_default().iter().enumerate() {
                self.path.push((child, index));
                self.block = body;
                match child {
                    Entity::Function => self.container(child, object)?,
                    Entity::Operation => self.operation(object)?,
                    _ => drop(self.declare(child, object, false)?),
                }
                self.path.pop();
            }
        }
        Ok(())
    }

    /// Reads a tensor or a raw tensor. An `unlisted` one is in no table, but only inline.
    fn declare(
        &mut self,
        entity: Entity,
        object: &Object<'a>,
        unlisted: bool,
    ) -> Result<Value, Fault> {
        let mut contents = self.contents(entity, Layout::Copy, object)?;
        contents.properties.extend(unlisted.then_some(("unlisted", Json::Null)));
        let mut raw = None;
        if entity == Entity::Tensor {
            let text = object.get("rawtensor").ok_or_else(|| missing(entity, "rawtensor"))?;
            raw = Some(self.resolve(Entity::Raw, text).map_err(|f| format!(".rawtensor{f}"))?);
            contents.properties.extend(text.starts_with('{').then(|| ("inline", json!([0]))));
        }
        let name = self.module.intern(entity.op_name());
        let results = [self.types.result_of(entity)];
        let new = NewOp { operands: raw.as_slice(), results: &results, ..NewOp::new(name) };
        let op = self.append(new, contents);
        let value = self.module.result(op).expect("it was made with a result");
        self.declared.entry((entity, dialect::magic(&self.module, entity, op))).or_insert(value);
        Ok(value)
    }

    /// The tensor or raw tensor that a magic, or a whole object, stands for.
    fn resolve(&mut self, entity: Entity, text: &'a str) -> Result<Value, Fault> {
        let inline = Object::parse_if_object(text, entity)?;
        let key = entity.magic_key();
        let magic = inline.as_ref().map_or(Some(text), |object| object.get(key));
        let magic: i64 = (magic.ok_or_else(|| missing(entity, key))?.parse())
            .map_err(|_| format!(": expected the magic of a {}", entity.noun()))?;
        match (self.declared.get(&(entity, magic)), inline) {
            (Some(&value), _) => Ok(value),
            (None, Some(object)) => self.declare(entity, &object, true),
            (None, None) => {
                Err(format!(": dangling magic: the function has no {} {magic}", entity.noun()))
            }
        }
    }

    fn operation(&mut self, object: &Object<'a>) -> Result<(), Fault> {
        let entity = Entity::Operation;
        let get = |key| object.get(key).ok_or_else(|| missing(entity, key));
        let opcode: String = parse("opcode", get("opcode")?)?;
        let name = dialect::op_name(&mut self.module, &opcode)
            .ok_or_else(|| format!(".opcode: {opcode:?} cannot be an opcode"))?;
        let mut contents = self.contents(entity, Layout::of(&opcode), object)?;
        let (mut operands, mut inline) = (Vec::new(), Vec::new());
        for (key, count) in [("ioperands", "inputs"), ("ooperands", "outputs")] {
            let items: Vec<&RawValue> = parse(key, get(key)?)?;
            for (index, item) in items.iter().enumerate() {
                inline.extend(item.get().starts_with('{').then_some(operands.len()));
                let tensor = self.resolve(Entity::Tensor, item.get());
                operands.push(tensor.map_err(|fault| format!(".{key}[{index}]{fault}"))?);
            }
            contents.properties.push((count, items.len().into()));
        }
        contents.properties.extend((!inline.is_empty()).then(|| ("inline", json!(inline))));
        let results = [self.types.result_of(entity)];
        self.append(NewOp { operands: &operands, results: &results, ..NewOp::new(name) }, contents);
        Ok(())
    }
}

impl<'a> Object<'a> {
    fn parse_if_object(text: &'a str, entity: Entity) -> Result<Option<Self>, Fault> {
        let object = text.starts_with('{').then(|| Object::parse(text, entity));
        object.transpose().map_err(|error| format!(": {}", without_position(&error)))
    }
}

fn check_unique_keys(object: &Object<'_>) -> Result<(), Fault> {
    if object.fields.is_sorted_by(|a, b| a.0 < b.0) {
        return Ok(());
    }
    let mut keys: Vec<_> = object.fields.iter().map(|field| &field.0).collect();
    keys.sort_unstable();
    match keys.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(format!(": has the key '{}' twice", pair[0])),
        None => Ok(()),
    }
}

/// The keys that the writer would add, and that this object does not have.
fn absent_keys(entity: Entity, object: &Object<'_>) -> Vec<&'static str> {
    let defaults = entity.defaults().iter().map(|default| default.0);
    let fields = defaults.chain((!entity.mirrored().is_empty()).then_some("static"));
    let lists = entity.children().iter().filter(|&&child| object.list(child).is_none());
    fields
        .filter(|key| object.get(key).is_none())
        .chain(lists.map(|child| child.list_key()))
        .collect()
}
