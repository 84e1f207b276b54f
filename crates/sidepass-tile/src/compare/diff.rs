//! Compares two programs, function by function.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustc_hash::FxHashMap;
use serde_json::Value as Json;
use sidepass_ir::{Module, Op, Violation};

use super::canonical::canonical_order;
use super::change::{Change, ChangeKind, Diff, DiffOptions, FieldChange, Subject};
use super::matcher::Matcher;
use super::matching::{Matching, Pair};
use super::model::{Field, Model, Modeller, Text, Texts, operands};
use crate::data;
use crate::dialect::{
    self, Entity, Function, Operation, Program, RawTensor, Table, Tensor, magics,
};

/// What differs between the programs of two modules, apart from magics and free order.
pub fn diff(old: &Module, new: &Module, options: &DiffOptions) -> Result<Diff, Violation> {
    let modules = [old, new];
    let programs = [Program::require(old)?, Program::require(new)?];
    let mut modellers = modules.map(|m| Modeller::new(m, options));
    let (mut texts, mut diff) = (Texts::default(), Diff::default());

    let heads = [0, 1].map(|side| {
        modellers[side].model([(Entity::Program, programs[side].op())].into_iter(), &mut texts)
    });
    Comparison { modules, models: heads.each_ref(), texts: &texts, function: "" }.run(&mut diff);
    for pair in pair_functions(modules, programs) {
        let (side, function) = match pair {
            [_, Some(function)] => (1, function),
            [Some(function), _] => (0, function),
            _ => continue,
        };
        let name = function.name(modules[side]);
        if let [Some(old), Some(new)] = pair {
            let counters = |m, function: Function| {
                magics::COUNTERS.map(|key| data::int(m, data::field(m, function.op(), key)))
            };
            diff.renumbered |= counters(modules[0], old) != counters(modules[1], new);
            let models =
                [modellers[0].function(old, &mut texts), modellers[1].function(new, &mut texts)];
            Comparison { modules, models: models.each_ref(), texts: &texts, function: name }
                .run(&mut diff);
        } else {
            let kind = if side == 0 { ChangeKind::Removed } else { ChangeKind::Added };
            diff.changes.push(change(
                modules,
                name,
                kind,
                Entity::Function,
                pair.map(|f| f.map(Function::op)),
            ));
        }
    }
    Ok(diff)
}

impl Diff {
    /// The difference that a whole program makes by being added.
    #[doc(hidden)]
    pub fn adding(m: &Module) -> Diff {
        Diff::one_sided(m, ChangeKind::Added)
    }

    /// The difference that a whole program makes by being removed.
    #[doc(hidden)]
    pub fn removing(m: &Module) -> Diff {
        Diff::one_sided(m, ChangeKind::Removed)
    }

    fn one_sided(m: &Module, kind: ChangeKind) -> Diff {
        let functions = Program::of(m).map(|program| program.functions(m)).unwrap_or_default();
        let changes = functions.into_iter().map(|function| {
            let ops = [ChangeKind::Removed, ChangeKind::Added]
                .map(|side| (side == kind).then_some(function.op()));
            change([m, m], function.name(m), kind, Entity::Function, ops)
        });
        Diff { changes: changes.collect(), ..Diff::default() }
    }
}

/// Pairs functions by name. If one is left on each side, it was renamed.
fn pair_functions([old, new]: [&Module; 2], programs: [Program; 2]) -> Vec<[Option<Function>; 2]> {
    let mut by_name: FxHashMap<&str, VecDeque<Function>> = FxHashMap::default();
    for function in programs[1].functions(new) {
        by_name.entry(function.raw_name(new)).or_default().push_back(function);
    }
    let partner =
        |f: Function| [Some(f), by_name.get_mut(f.raw_name(old)).and_then(VecDeque::pop_front)];
    let mut pairs: Vec<_> = programs[0].functions(old).into_iter().map(partner).collect();
    let mut added: Vec<_> = by_name.into_values().flatten().collect();
    added.sort_by_key(|function| function.op());
    if let ([removed], 1) =
        (&mut pairs.iter_mut().filter(|p| p[1].is_none()).collect::<Vec<_>>()[..], added.len())
    {
        removed[1] = added.pop();
    }
    pairs.into_iter().chain(added.into_iter().map(|function| [None, Some(function)])).collect()
}

fn summary(m: &Module, entity: Entity, op: Op) -> String {
    let magics = |tensors: Vec<Tensor>| tensors.iter().map(|t| t.magic(m)).collect::<Vec<_>>();
    match (entity, m.result(op)) {
        (Entity::Operation, _) => {
            let op = Operation(op);
            format!("{} {:?} -> {:?}", op.opcode(m), magics(op.inputs(m)), magics(op.outputs(m)))
        }
        (Entity::Tensor, Some(value)) => {
            format!("{} {:?}", Tensor(value).data_type(m), Tensor(value).shape(m))
        }
        (Entity::Raw, Some(value)) => {
            format!("{} {:?}", RawTensor(value).data_type(m), RawTensor(value).shape(m))
        }
        (Entity::Function, _) => match Function(op).operations(m).len() {
            1 => "1 op".into(),
            count => format!("{count} ops"),
        },
        _ => String::new(),
    }
}

fn change(
    modules: [&Module; 2],
    function: &str,
    kind: ChangeKind,
    entity: Entity,
    ops: [Option<Op>; 2],
) -> Change {
    let [old, new] = [0, 1].map(|side| {
        let (m, op) = (modules[side], ops[side]?);
        Some(Subject { op, magic: dialect::magic(m, entity, op), summary: summary(m, entity, op) })
    });
    Change { kind, function: function.into(), entity: entity.noun(), old, new, fields: Vec::new() }
}

/// A difference between two models.
struct Finding {
    kind: ChangeKind,
    nodes: [Option<usize>; 2],
    keys: Vec<Text>,
}

/// A matching, and the differences that it leaves.
struct Verdict {
    matching: Matching,
    findings: Vec<Finding>,
}

struct Comparison<'a> {
    modules: [&'a Module; 2],
    models: [&'a Model; 2],
    texts: &'a Texts,
    function: &'a str,
}

impl Comparison<'_> {
    fn run(&self, diff: &mut Diff) {
        let Verdict { matching, findings } = self.best_matching();
        let [old, new] = self.models;
        diff.renumbered |=
            matching.pairs().any(|it| old.nodes[it.old].magic != new.nodes[it.new].magic);
        diff.reordered |= !old.ops().filter_map(|op| matching.new_of[op]).is_sorted();
        diff.changes
            .extend(findings.iter().filter_map(|finding| self.describe(finding, &matching)));
    }

    /// Magics are trusted unless ignoring them leaves fewer differences.
    fn best_matching(&self) -> Verdict {
        let [old, new] = self.models;
        let judge = |matching: Matching| Verdict { findings: self.findings(&matching), matching };
        let mut by_magic = judge(Matching::by_magic(old, new));
        if by_magic.findings.is_empty() {
            return by_magic;
        }
        let label_sum =
            |model: &Model| model.nodes.iter().fold(0, |sum: u64, n| sum.wrapping_add(n.label));
        if label_sum(old) == label_sum(new) {
            let pairs = canonical_order(old).into_iter().zip(canonical_order(new));
            let canonical =
                judge(Matching::new(old, new, pairs.map(|(old, new)| Pair { old, new })));
            if canonical.findings.is_empty() {
                return canonical;
            }
        }
        let matcher = Matcher::new(old, new);
        if by_magic.matching.new_of.contains(&None) && by_magic.matching.old_of.contains(&None) {
            by_magic = judge(matcher.complete(by_magic.matching));
        }
        let by_structure = judge(matcher.by_structure());
        // Two differing keys weigh as much as a removal and an addition.
        let weight =
            |it: &Verdict| it.findings.iter().map(|f| f.keys.len().clamp(1, 2)).sum::<usize>();
        if weight(&by_structure) < weight(&by_magic) { by_structure } else { by_magic }
    }

    fn findings(&self, matching: &Matching) -> Vec<Finding> {
        let [old, new] = self.models;
        let mut findings = Vec::new();
        let mut add = |kind, nodes, keys| findings.push(Finding { kind, nodes, keys });
        for node in (0..old.nodes.len()).filter(|&node| old.nodes[node].op.is_some()) {
            match matching.new_of[node]
                .map(|partner| (partner, self.differing_keys(matching, node, partner)))
            {
                None => add(ChangeKind::Removed, [Some(node), None], Vec::new()),
                Some((_, keys)) if keys.is_empty() => {}
                Some((partner, keys)) => {
                    add(ChangeKind::Changed, [Some(node), Some(partner)], keys)
                }
            }
        }
        for node in (0..new.nodes.len()).filter(|&node| new.nodes[node].op.is_some()) {
            if matching.old_of[node].is_none() {
                add(ChangeKind::Added, [None, Some(node)], Vec::new());
            }
        }
        if new.is_scheduled {
            let pairs: Vec<_> =
                old.ops().filter_map(|op| Some((op, matching.new_of[op]?))).collect();
            for (old, new) in out_of_order(&pairs) {
                add(ChangeKind::Moved, [Some(old), Some(new)], Vec::new());
            }
        }
        findings
    }

    fn differing_keys(&self, matching: &Matching, old_node: usize, new_node: usize) -> Vec<Text> {
        let [old, new] = self.models;
        let is_same = |a: &Field, b: &Field| {
            let old_edges =
                old.field_edges(a).iter().map(|edge| (edge.label, matching.new_of[edge.to]));
            let new_edges = new.field_edges(b).iter().map(|edge| (edge.label, Some(edge.to)));
            a.key == b.key
                && a.text == b.text
                && (old_edges.clone().eq(new_edges.clone())
                    || old_edges.collect::<BTreeSet<_>>() == new_edges.collect())
        };
        let (old_fields, new_fields) = (old.fields(old_node), new.fields(new_node));
        if old_fields.len() == new_fields.len()
            && old_fields.iter().zip(new_fields).all(|(a, b)| is_same(a, b))
        {
            return Vec::new();
        }
        let mut unseen: BTreeMap<_, _> = new_fields.iter().map(|f| (f.key, f)).collect();
        let differs =
            |field: &&Field| unseen.remove(&field.key).is_none_or(|other| !is_same(field, other));
        let keys: Vec<_> = old_fields.iter().filter(differs).map(|field| field.key).collect();
        keys.into_iter().chain(unseen.into_keys()).collect()
    }

    fn describe(&self, finding: &Finding, matching: &Matching) -> Option<Change> {
        let nodes =
            [0, 1].map(|side| finding.nodes[side].map(|node| &self.models[side].nodes[node]));
        let Table::Of(entity) = nodes[0].or(nodes[1])?.table else { return None };
        let ops = nodes.map(|node| node?.op);
        let mut change = change(self.modules, self.function, finding.kind, entity, ops);
        if finding.kind == ChangeKind::Moved {
            let [old, new] = nodes.map(|node| node.map(|node| node.position.into()));
            change.fields.push(FieldChange { path: "position".into(), old, new });
        }
        for &key in &finding.keys {
            let key = self.texts.get(key);
            let [old, new] =
                [0, 1].map(|side| value_of(self.modules[side], entity, ops[side]?, key));
            let renumbered = old.clone().map(|old| self.renumbered(matching, entity, key, old));
            let found = change.fields.len();
            narrow(key, [old.as_ref(), renumbered.as_ref(), new.as_ref()], &mut change.fields);
            if change.fields.len() == found {
                change.fields.push(FieldChange { path: key.into(), old, new });
            }
        }
        Some(change)
    }

    /// An old value as it would read with the new magics.
    fn renumbered(&self, matching: &Matching, entity: Entity, key: &str, mut value: Json) -> Json {
        let [old, new] = self.models;
        entity.form(key).map_magics(&mut value, &mut |table, magic| match old
            .by_magic
            .get(&(table, magic))
        {
            Some(&node) => {
                matching.new_of[node].map_or(i64::MAX, |partner| new.nodes[partner].magic)
            }
            None => magic,
        });
        value
    }
}

fn value_of(m: &Module, entity: Entity, op: Op, key: &str) -> Option<Json> {
    if let Some(attr) = data::field(m, op, key) {
        return data::to_json(m, attr);
    } else if entity == Entity::Operation && key == "opcode" {
        return Some(Operation(op).opcode(m).into());
    }
    let magic = |&value: &_| {
        let op = dialect::declaration(m, value);
        Json::from(Entity::of(m, op).map(|entity| dialect::magic(m, entity, op)))
    };
    match operands(m, entity, op).into_iter().find(|list| list.0 == key) {
        Some((_, _, raw)) if entity == Entity::Tensor => raw.first().map(magic),
        Some((_, _, values)) => Some(values.iter().map(magic).collect()),
        None => {
            entity.defaults().iter().find(|default| default.0 == key).and_then(|d| d.1.parse().ok())
        }
    }
}

/// Reports the innermost parts that differ. A list of numbers, such as a shape, stays whole.
fn narrow(path: &str, [old, renumbered, new]: [Option<&Json>; 3], found: &mut Vec<FieldChange>) {
    let values = [old, renumbered, new];
    match (renumbered, new) {
        _ if renumbered == new => {}
        (Some(Json::Object(a)), Some(Json::Object(b)))
            if !path.ends_with("attr") || a.keys().any(|k| b.contains_key(k)) =>
        {
            for key in a.keys().chain(b.keys().filter(|key| !a.contains_key(*key))) {
                narrow(&format!("{path}.{key}"), values.map(|value| value?.get(key)), found);
            }
        }
        (Some(Json::Array(a)), Some(Json::Array(b)))
            if a.len() == b.len() && !a.iter().all(Json::is_number) =>
        {
            for index in 0..a.len() {
                narrow(&format!("{path}[{index}]"), values.map(|value| value?.get(index)), found);
            }
        }
        _ => found.push(FieldChange { path: path.into(), old: old.cloned(), new: new.cloned() }),
    }
}

/// The fewest pairs whose removal leaves the rest in order: all but a longest increasing run.
fn out_of_order(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut tails, mut previous): (Vec<usize>, Vec<Option<usize>>) = (Vec::new(), Vec::new());
    for (index, pair) in pairs.iter().enumerate() {
        let length = tails.partition_point(|&tail| pairs[tail].1 < pair.1);
        previous.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let mut is_moved = vec![true; pairs.len()];
    std::iter::successors(tails.last().copied(), |&index| previous[index])
        .for_each(|i| is_moved[i] = false);
    pairs.iter().zip(is_moved).filter_map(|(&pair, is_moved)| is_moved.then_some(pair)).collect()
}
