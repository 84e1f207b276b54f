//! Writes a dump in PyPTO's own layout: sorted keys, an indent of one space, a final newline.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use sidepass_ir::{Attr, Module, Op, Value, Violation};

use crate::data;
use crate::dialect::detail::Layout;
use crate::dialect::form::{Fault, is_symbolic};
use crate::dialect::{self, Entity, Function, Operation, Program};

/// The JSON of a program. See [`lost_in_json`] for what it cannot hold.
pub fn write_json(module: &Module) -> Result<String, Violation> {
    let program = Program::require(module)?;
    let mut writer = Writer { module, out: Vec::new(), written: FxHashMap::default() };
    writer.entity(Entity::Program, program.op(), 0, false)?;
    writer.out.push(b'\n');
    Ok(String::from_utf8(writer.out).expect("JSON is UTF-8"))
}

/// What [`write_json`] would drop, as one sentence for each kind of thing.
pub fn lost_in_json(m: &Module) -> Vec<String> {
    let functions = Program::of(m).map(|program| program.functions(m)).unwrap_or_default();
    let (mut edges, mut depends, mut symbolic) = (0, 0, 0);
    let mut symbolic_in = FxHashMap::default();
    for op in functions.into_iter().flat_map(|function| Function::operations(function, m)) {
        edges += op.control_predecessors(m).len();
        depends += op.depend_operands(m).len();
        for &(_, attr) in data::field(m, op.op(), "op_attr").map_or(&[][..], |dict| m.entries(dict))
        {
            let is_lost = || data::to_json(m, attr).is_some_and(|value| is_symbolic(&value));
            symbolic += usize::from(*symbolic_in.entry(attr).or_insert_with(is_lost));
        }
    }
    [(edges, "control edge"), (depends, "depend operand"), (symbolic, "symbolic attribute")]
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, what)| {
            format!("PyPTO's JSON cannot hold {what}s, and drops {count}; MLIR text keeps them")
        })
        .collect()
}

/// The value of a key as a dump has it.
pub(crate) fn lower(
    m: &Module,
    entity: Entity,
    layout: Layout,
    key: &str,
    attr: Attr,
) -> Result<Json, Fault> {
    let lowered = data::to_json(m, attr).ok_or_else(|| ": JSON cannot hold this value".into());
    let lowered =
        lowered.and_then(|mut value| entity.form(key).lower(&mut value, layout).map(|()| value));
    lowered.map_err(|fault: Fault| format!("{key}{fault}"))
}

/// Where the value of a key comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Attr(Attr),
    Default(&'static str),
    Static,
    Structure,
}

type Entries<'m> = Vec<(&'m str, Source)>;
type Written = Result<(), Violation>;

struct Writer<'m> {
    module: &'m Module,
    out: Vec<u8>,
    /// Where each value was first written at each depth. All but magics come up again.
    written: FxHashMap<(Entity, Layout, &'m str, Source, usize), Range<usize>>,
}

impl<'m> Writer<'m> {
    fn new_line(&mut self, depth: usize) {
        self.out.push(b'\n');
        self.out.resize(self.out.len() + depth, b' ');
    }

    fn sequence<T>(
        &mut self,
        [open, close]: [u8; 2],
        depth: usize,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Written,
    ) -> Written {
        self.out.push(open);
        let mut is_empty = true;
        for item in items {
            self.out.extend((!is_empty).then_some(b','));
            self.new_line(depth + 1);
            write(self, item)?;
            is_empty = false;
        }
        if !is_empty {
            self.new_line(depth);
        }
        self.out.push(close);
        Ok(())
    }

    fn scalar(&mut self, value: impl serde::Serialize) -> Written {
        serde_json::to_writer(&mut self.out, &value).expect("a scalar can be written to memory");
        Ok(())
    }

    fn object<'k, T>(
        &mut self,
        depth: usize,
        mut entries: Vec<(&'k str, T)>,
        mut write: impl FnMut(&mut Self, &'k str, T) -> Written,
    ) -> Written {
        entries.sort_by_key(|entry| entry.0);
        self.sequence(*b"{}", depth, entries, |writer, (key, value)| {
            writer.scalar(key)?;
            writer.out.extend(b": ");
            write(writer, key, value)
        })
    }

    fn value(&mut self, value: &Json, depth: usize) -> Written {
        match value {
            Json::Array(items) => self.sequence(*b"[]", depth, items, |w, v| w.value(v, depth + 1)),
            Json::Object(entries) => {
                let entries = entries.iter().map(|(key, value)| (key.as_str(), value)).collect();
                self.object(depth, entries, |writer, _, value| writer.value(value, depth + 1))
            }
            _ => self.scalar(value),
        }
    }

    fn entity(&mut self, entity: Entity, op: Op, depth: usize, inline: bool) -> Written {
        let entries = entries(self.module, entity, op);
        self.object(depth, entries.clone(), |writer, key, source| match source {
            Source::Structure => writer.structure(entity, op, key, depth + 1, inline),
            Source::Static => {
                let copies = static_entries(writer.module, entity, op, &entries);
                writer.object(depth + 1, copies, |w, key, source| {
                    w.field(entity, op, key, source, depth + 2)
                })
            }
            _ => writer.field(entity, op, key, source, depth + 1),
        })
    }

    fn field(
        &mut self,
        entity: Entity,
        op: Op,
        key: &'m str,
        source: Source,
        depth: usize,
    ) -> Written {
        let m = self.module;
        let layout = dialect::layout(m, op, key);
        let id = (entity, layout, key, source, depth);
        if let Some(range) = self.written.get(&id) {
            self.out.extend_from_within(range.clone());
            return Ok(());
        }
        let value = match source {
            Source::Attr(attr) => lower(m, entity, layout, key, attr)
                .map_err(|fault| Violation::new(m, op, format!("has a bad {fault}")))?,
            Source::Default(text) => serde_json::from_str(text).expect("the defaults are JSON"),
            Source::Static | Source::Structure => unreachable!("these are no plain fields"),
        };
        let start = self.out.len();
        self.value(&value, depth)?;
        if key != entity.magic_key() {
            self.written.insert(id, start..self.out.len());
        }
        Ok(())
    }

    fn structure(
        &mut self,
        entity: Entity,
        op: Op,
        key: &str,
        depth: usize,
        inline: bool,
    ) -> Written {
        let m = self.module;
        if let Some(&child) = entity.children().iter().find(|child| child.list_key() == key) {
            let listed = listed(m, op, child);
            return self
                .sequence(*b"[]", depth, listed, |w, op| w.entity(child, op, depth + 1, false));
        }
        let inline_at = data::ints(m, data::property(m, op, "inline"));
        let is_inline = |index: usize| inline || inline_at.binary_search(&(index as i64)).is_ok();
        let operands = m.operands(op);
        let range = match key {
            "opcode" => return self.scalar(Operation(op).opcode(m)),
            "rawtensor" => {
                let raw =
                    operands.first().ok_or_else(|| Violation::new(m, op, "has no raw tensor"))?;
                return self.reference(Entity::Raw, *raw, depth, is_inline(0));
            }
            "ioperands" => Operation(op).input_range(m),
            _ => Operation(op).output_range(m),
        };
        self.sequence(*b"[]", depth, range, |writer, index| {
            writer.reference(Entity::Tensor, operands[index], depth + 1, is_inline(index))
        })
    }

    fn reference(&mut self, entity: Entity, value: Value, depth: usize, inline: bool) -> Written {
        let m = self.module;
        let op = dialect::declaration(m, value);
        if inline || data::property(m, op, "unlisted").is_some() {
            self.entity(entity, op, depth, true)
        } else {
            self.scalar(dialect::magic(m, entity, op))
        }
    }
}

fn listed(m: &Module, parent: Op, entity: Entity) -> impl Iterator<Item = Op> {
    dialect::children(m, parent, entity).filter(|&op| data::property(m, op, "unlisted").is_none())
}

fn has_key(m: &Module, list: Option<Attr>, key: &str) -> bool {
    data::items(m, list).iter().any(|&item| m.as_str(item) == Some(key))
}

fn attr_entries(m: &Module, dict: Attr) -> impl Iterator<Item = (&str, Source)> {
    m.entries(dict).iter().map(|&(key, attr)| (m.str(key), Source::Attr(attr)))
}

fn entries(m: &Module, entity: Entity, op: Op) -> Entries<'_> {
    let absent = data::property(m, op, "absent");
    let has_static = !entity.mirrored().is_empty();
    let mut entries = Entries::with_capacity(24);
    entries.extend(attr_entries(m, m.attrs(op)).filter(|entry| !has_static || entry.0 != "static"));
    for &(key, text) in entity.defaults() {
        if data::field(m, op, key).is_none() && !has_key(m, absent, key) {
            entries.push((key, Source::Default(text)));
        }
    }
    if has_static && !has_key(m, absent, "static") {
        entries.push(("static", Source::Static));
    }
    let has_items = |key| {
        let child = entity.children().iter().find(|child| child.list_key() == key);
        child.is_none_or(|&child| listed(m, op, child).next().is_some())
    };
    let structural =
        entity.structural().iter().filter(|&&key| !has_key(m, absent, key) || has_items(key));
    entries.extend(structural.map(|&key| (key, Source::Structure)));
    entries
}

fn static_entries<'m>(
    m: &'m Module,
    entity: Entity,
    op: Op,
    siblings: &Entries<'m>,
) -> Entries<'m> {
    let own = data::field(m, op, "static").unwrap_or(Attr::EMPTY_DICT);
    let mirrored = data::property(m, op, "mirrored");
    let is_mirrored = |key| match mirrored {
        Some(_) => has_key(m, mirrored, key),
        None => entity.mirrored().contains(&key),
    };
    let copies = siblings.iter().copied().filter(|&(key, source)| {
        matches!(source, Source::Attr(_) | Source::Default(_))
            && is_mirrored(key)
            && data::entry(m, own, key).is_none()
    });
    attr_entries(m, own).chain(copies).collect()
}
