//! A function with its magics taken out: labelled nodes, and labelled edges between them.
//!
//! Each key of an entity becomes a field: its text with every magic blanked, and one edge for
//! each magic. A magic that the function does not declare, such as a `mem_id`, gets a bare node.

use std::hash::BuildHasher;
use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::Value as Json;
use sidepass_ir::{Attr, Module, Name, Op, Value};

use super::change::DiffOptions;
use crate::data;
use crate::dialect::{self, Entity, Function, Operation, Program, Table, magics};

/// Combines two hashes, so well that sums of the results do not collide (SplitMix64's finalizer).
pub(super) fn mix(first: u64, second: u64) -> u64 {
    let mut x = first.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ second.rotate_left(29).wrapping_add(1);
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// A text. Two from one [`Texts`] are equal exactly when their ids are; the hash is the same in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Text {
    id: u32,
    pub hash: u64,
}

#[derive(Default)]
pub(super) struct Texts(IndexSet<Box<str>, FxBuildHasher>);

impl Texts {
    fn intern(&mut self, text: &str) -> Text {
        let id = self.0.get_index_of(text).unwrap_or_else(|| self.0.insert_full(text.into()).0);
        Text { id: id as u32, hash: FxBuildHasher.hash_one(text) }
    }

    pub fn get(&self, text: Text) -> &str {
        &self.0[text.id as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Output,
    /// A depend operand or a control predecessor.
    Wait,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    /// The key, and the position in its value unless that is a set.
    pub label: u64,
    pub role: Role,
    pub to: usize,
}

pub(super) struct Field {
    pub key: Text,
    pub text: Text,
    pub edges: Range<u32>,
}

pub(super) struct Node {
    pub table: Table,
    pub magic: i64,
    /// `None` for a bare node.
    pub op: Option<Op>,
    /// An op's index among the ops of its function.
    pub position: usize,
    /// A hash of all fields.
    pub label: u64,
    /// A hash of the table and the opcode.
    pub kind: u64,
    fields: Range<usize>,
    edges: Range<usize>,
}

/// Node 0 is the function, or the program. The entities in a function follow in its order.
#[derive(Default)]
pub(super) struct Model {
    pub nodes: Vec<Node>,
    pub by_magic: FxHashMap<(Table, i64), usize>,
    pub is_scheduled: bool,
    fields: Vec<Field>,
    edges: Vec<Edge>,
}

impl Model {
    pub fn fields(&self, node: usize) -> &[Field] {
        &self.fields[self.nodes[node].fields.clone()]
    }

    pub fn edges(&self, node: usize) -> &[Edge] {
        &self.edges[self.nodes[node].edges.clone()]
    }

    pub fn field_edges(&self, field: &Field) -> &[Edge] {
        &self.edges[field.edges.start as usize..field.edges.end as usize]
    }

    pub fn is(&self, node: usize, entity: Entity) -> bool {
        self.nodes[node].table == Table::Of(entity) && self.nodes[node].op.is_some()
    }

    pub fn ops(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.nodes.len()).filter(|&node| self.is(node, Entity::Operation))
    }

    fn add_node(&mut self, table: Table, magic: i64, op: Option<Op>) -> usize {
        let kind = mix(FxBuildHasher.hash_one(table), op.is_some().into());
        self.nodes.push(Node {
            table,
            magic,
            op,
            position: 0,
            label: kind,
            kind,
            fields: 0..0,
            edges: 0..0,
        });
        *self.by_magic.entry((table, magic)).or_insert(self.nodes.len() - 1)
    }

    fn named(&mut self, table: Table, magic: i64) -> usize {
        self.by_magic
            .get(&(table, magic))
            .copied()
            .unwrap_or_else(|| self.add_node(table, magic, None))
    }

    fn add_field(&mut self, key: Text, text: Text, role: Role, is_set: bool, targets: &[usize]) {
        let start = self.edges.len() as u32;
        let label = |index| mix(key.hash, if is_set { 0 } else { index });
        self.edges.extend((0..).zip(targets).map(|(i, &to)| Edge { label: label(i), role, to }));
        self.fields.push(Field { key, text, edges: start..self.edges.len() as u32 });
    }
}

/// The edges of each node in both directions, as labels and neighbours.
pub(super) struct Neighbours {
    starts: Vec<usize>,
    entries: Vec<(u64, usize)>,
}

impl Neighbours {
    /// With `in_sequence`, each op is also tied to the next.
    pub fn new(model: &Model, in_sequence: bool) -> Self {
        let count = model.nodes.len();
        let edges = (0..count).flat_map(|n| model.edges(n).iter().map(move |e| (n, e.label, e.to)));
        let sequence = model.ops().zip(model.ops().skip(1)).take_while(|_| in_sequence);
        let edges = edges.chain(sequence.map(|(op, next)| (op, 0, next)));
        let halves = edges.flat_map(|(from, label, to)| [(from, label, to), (to, !label, from)]);
        let mut starts = vec![0; count + 1];
        halves.clone().for_each(|half| starts[half.0] += 1);
        (1..=count).for_each(|node| starts[node] += starts[node - 1]);
        let mut entries = vec![(0, 0); starts[count]];
        for (from, label, to) in halves {
            starts[from] -= 1;
            entries[starts[from]] = (label, to);
        }
        Self { starts, entries }
    }

    pub fn of(&self, node: usize) -> &[(u64, usize)] {
        &self.entries[self.starts[node]..self.starts[node + 1]]
    }
}

/// The value of one key, with its magics taken out.
struct Blanked {
    key: Text,
    text: Text,
    magics: Vec<(Table, i64)>,
    is_set: bool,
}

/// The keys of the fields that stand for an op's operands.
const OPERAND_KEYS: [&str; 4] =
    ["ioperands", "ooperands", "depend_operands", "control_predecessors"];

/// Makes the models of one module.
pub(super) struct Modeller<'m> {
    m: &'m Module,
    options: &'m DiffOptions,
    function_names: FxHashMap<i64, &'m str>,
    blanked: FxHashMap<(Entity, Name, Attr), Option<Blanked>>,
}

impl<'m> Modeller<'m> {
    pub fn new(m: &'m Module, options: &'m DiffOptions) -> Self {
        let functions = Program::of(m).map(|program| program.functions(m)).unwrap_or_default();
        let function_names = functions.iter().map(|f| (f.magic(m), f.raw_name(m))).collect();
        Self { m, options, function_names, blanked: FxHashMap::default() }
    }

    pub fn function(&mut self, function: Function, texts: &mut Texts) -> Model {
        let model = self.model(magics::entities(self.m, function.op()), texts);
        Model { is_scheduled: function.is_scheduled(self.m), ..model }
    }

    pub fn model(
        &mut self,
        entities: impl Iterator<Item = (Entity, Op)>,
        texts: &mut Texts,
    ) -> Model {
        let m = self.m;
        let entities: Vec<_> = entities.collect();
        let mut model = Model::default();
        let mut nodes: FxHashMap<Value, usize> = FxHashMap::default();
        for (node, &(entity, op)) in entities.iter().enumerate() {
            model.add_node(Table::Of(entity), dialect::magic(m, entity, op), Some(op));
            nodes.extend(m.result(op).map(|value| (value, node)));
        }
        let mut positions = 0..;
        for (node, &(entity, op)) in entities.iter().enumerate() {
            let (first_field, first_edge) = (model.fields.len(), model.edges.len());
            if entity == Entity::Operation {
                let opcode = texts.intern(Operation(op).opcode(m));
                model.add_field(texts.intern("opcode"), opcode, Role::Other, false, &[]);
                model.nodes[node].kind = opcode.hash;
                model.nodes[node].position = positions.next().unwrap_or_default();
            }
            for (key, role, values) in operands(m, entity, op) {
                let targets: Vec<_> =
                    values.iter().filter_map(|value| nodes.get(value).copied()).collect();
                let count = Text { id: u32::MAX, hash: targets.len() as u64 };
                model.add_field(texts.intern(key), count, role, role == Role::Wait, &targets);
            }
            self.add_attributes(&mut model, entity, op, texts);
            let hashes = model.fields[first_field..].iter().map(|f| mix(f.key.hash, f.text.hash));
            let node = &mut model.nodes[node];
            node.label = hashes.fold(node.kind, mix);
            (node.fields, node.edges) =
                (first_field..model.fields.len(), first_edge..model.edges.len());
        }
        model
    }

    fn add_attributes(&mut self, model: &mut Model, entity: Entity, op: Op, texts: &mut Texts) {
        let m = self.m;
        for &(key, attr) in m.entries(m.attrs(op)) {
            if is_mere_numbering(m, entity, op, m.str(key)) {
                continue;
            }
            let blank = || {
                let value = compared_value(m, self.options, entity, m.str(key), attr)?;
                Some(blank(&self.function_names, entity, m.str(key), value, texts))
            };
            if let Some(value) = self.blanked.entry((entity, key, attr)).or_insert_with(blank) {
                let targets: Vec<_> =
                    value.magics.iter().map(|&(t, n)| model.named(t, n)).collect();
                model.add_field(value.key, value.text, Role::Other, value.is_set, &targets);
            }
        }
    }
}

fn is_mere_numbering(m: &Module, entity: Entity, op: Op, key: &str) -> bool {
    key == entity.magic_key()
        || entity == Entity::Function
            && (magics::COUNTERS.contains(&key)
                || key == "func_magicname" && has_numbered_name(m, Function(op)))
}

/// Whether a function's name is its raw name and its magic, as is usual.
pub(super) fn has_numbered_name(m: &Module, function: Function) -> bool {
    let suffix = function.name(m).strip_prefix(function.raw_name(m));
    suffix.and_then(|suffix| suffix.strip_prefix('_')).is_some_and(|n| n.parse::<u64>().is_ok())
}

/// An op's operands by role, without the roles that have none.
pub(super) fn operands(
    m: &Module,
    entity: Entity,
    op: Op,
) -> Vec<(&'static str, Role, Vec<Value>)> {
    if entity == Entity::Tensor {
        return vec![("rawtensor", Role::Other, m.operands(op).to_vec())];
    }
    let (all, outputs) = (m.operands(op), Operation(op).output_range(m));
    let (depends, controls) = (all[outputs.end..].iter())
        .partition(|&&value| Entity::of_value(m, value) == Some(Entity::Tensor));
    let lists = [all[..outputs.start].to_vec(), all[outputs].to_vec(), depends, controls];
    let roles = OPERAND_KEYS.into_iter().zip([Role::Input, Role::Output, Role::Wait, Role::Wait]);
    roles
        .zip(lists)
        .filter(|entry| !entry.1.is_empty())
        .map(|((key, role), list)| (key, role, list))
        .collect()
}

/// `None` if the key is ignored, or has its default, which the IR may equally leave out.
fn compared_value(
    m: &Module,
    options: &DiffOptions,
    entity: Entity,
    key: &str,
    attr: Attr,
) -> Option<Json> {
    let mut value = data::to_json(m, attr).filter(|_| !options.ignores_key(key))?;
    if let (Json::Object(entries), "op_attr" | "semantic_label") = (&mut value, key) {
        let ignores = if key == "op_attr" {
            DiffOptions::ignores_attribute
        } else {
            DiffOptions::ignores_key
        };
        entries.retain(|name, _| !ignores(options, name));
        return (!entries.is_empty()).then_some(value);
    }
    (!entity.is_default(key, &value)).then_some(value)
}

fn blank(
    function_names: &FxHashMap<i64, &str>,
    entity: Entity,
    key: &str,
    mut value: Json,
    texts: &mut Texts,
) -> Blanked {
    let (mut magics, mut callees) = (Vec::new(), String::new());
    entity.form(key).map_magics(&mut value, &mut |table, magic| {
        match table {
            Table::Of(Entity::Function) => {
                callees.extend([" ", function_names.get(&magic).unwrap_or(&"")])
            }
            _ => magics.push((table, magic)),
        }
        0
    });
    let text = texts.intern(&(value.to_string() + &callees));
    Blanked { key: texts.intern(key), text, magics, is_set: key == "global_tensors" }
}
