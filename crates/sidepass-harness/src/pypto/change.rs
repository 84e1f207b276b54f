//! Changes to a dump: those that keep its meaning, and single edits that do not.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use serde_json::{Value, json};

use super::{list, numbers};

/// Each table of a function, with the key of its magics.
const TABLES: [(&str, &str); 3] =
    [("operations", "opmagic"), ("tensors", "magic"), ("rawtensors", "rawmagic")];
const OP: usize = 0;
const TENSOR: usize = 1;
const RAW: usize = 2;

fn list_mut(value: &mut Value) -> &mut [Value] {
    value.as_array_mut().map_or(&mut [], Vec::as_mut_slice)
}

/// Replaces every magic in `value`, which stands under `key`.
fn map_magics(key: &str, value: &mut Value, map: &mut impl FnMut(usize, i64) -> i64) {
    let table = match key {
        "opmagic" | "paths" => Some(OP),
        "magic" | "ioperands" | "ooperands" | "global_tensors" | "tensor" | "incasts"
        | "outcasts" => Some(TENSOR),
        "rawmagic" | "rawtensor" | "actual_rawmagic" | "ddrId" | "mem_id" => Some(RAW),
        _ => None,
    };
    match value {
        Value::Object(entries) => entries.iter_mut().for_each(|(key, v)| map_magics(key, v, map)),
        Value::Array(items) => {
            for item in items.iter_mut() {
                // A cast or a path starts with its magic.
                match item
                    .as_array_mut()
                    .and_then(|pair| pair.first_mut())
                    .filter(|_| table.is_some())
                {
                    Some(first) => map_magics(key, first, map),
                    None => map_magics(key, item, map),
                }
            }
            if key == "global_tensors" {
                items.sort_by_key(Value::as_i64);
            }
        }
        Value::String(name) => {
            let symbol = name.strip_prefix("sym_").and_then(|rest| rest.split_once('_'));
            if let Some((Ok(magic), rest)) = symbol.map(|(magic, rest)| (magic.parse(), rest)) {
                *name = format!("sym_{}_{rest}", map(TENSOR, magic));
            } else if let Some(Ok(magic)) = name.strip_prefix("Var$").map(str::parse) {
                *name = format!("Var${}", map(RAW, magic));
            }
        }
        _ => {
            if let (Some(table), Some(magic @ 0..)) = (table, value.as_i64()) {
                *value = map(table, magic).into();
            }
        }
    }
}

fn is_scheduled(function: &Value) -> bool {
    function["graphtype"] == 3
        && list(&function["tensors"]).iter().any(|t| t["mem_range"] != json!([0, 0]))
}

/// Gives each op a random time after those of its producers, and sorts by it.
fn reorder(function: &mut Value, rng: &mut Rng) {
    let mut ready: HashMap<i64, u64> = HashMap::new();
    list_mut(&mut function["operations"]).sort_by_cached_key(|op| {
        let start = numbers(&op["ioperands"]).iter().filter_map(|t| ready.get(t)).max().copied();
        let time = start.unwrap_or(0) + rng.u64(1..1000);
        for output in numbers(&op["ooperands"]) {
            ready.insert(output, time.max(ready.get(&output).copied().unwrap_or(0)));
        }
        time
    });
}

/// Permutes the magics of each function, and reorders its ops if it is not scheduled.
pub fn scramble(dump: &mut Value, seed: u64) {
    let mut rng = Rng::with_seed(seed);
    for function in list_mut(&mut dump["functions"]) {
        let mut magics = [(); 3].map(|()| BTreeSet::new());
        map_magics("", function, &mut |table, magic| {
            magics[table].insert(magic);
            magic
        });
        let permutations: [HashMap<_, _>; 3] = magics.map(|old| {
            let mut new = Vec::from_iter(old.clone());
            rng.shuffle(&mut new);
            old.into_iter().zip(new).collect()
        });
        map_magics("", function, &mut |table, magic| permutations[table][&magic]);
        for (table, key) in &TABLES[TENSOR..] {
            list_mut(&mut function[table]).sort_by_key(|entity| entity[key].as_i64());
        }
        if !is_scheduled(function) {
            reorder(function, &mut rng);
        }
    }
}

/// The text of a dump in which each function holds `times` copies of its graph.
///
/// The copies are made of text, which is many times faster. Each magic gets a run of digits in
/// front, and each copy has its own number in place of that run.
pub fn repeat(mut dump: Value, times: usize) -> String {
    const FRONT: i64 = 987_654_321_012;
    const GAP: &str = "the copies";
    let mut tables = Vec::new();
    for function in list_mut(&mut dump["functions"]) {
        map_magics("", function, &mut |_, magic| FRONT * 1_000_000 + magic);
        for table in ["operations", "rawtensors", "tensors"] {
            tables.push(std::mem::replace(&mut function[table], GAP.into()).to_string());
        }
    }
    let front = FRONT.to_string();
    let copies = tables.iter().map(|table| {
        let pieces: Vec<_> = table[1..table.len() - 1].split(&front).collect();
        let copies = (1..=times).map(|copy| pieces.join(&copy.to_string()));
        format!("[{}]", copies.filter(|copy| !copy.is_empty()).collect::<Vec<_>>().join(","))
    });
    let (frame, gap) = (dump.to_string().replace(&front, "1"), json!(GAP).to_string());
    let pieces = frame.split(&gap).zip(copies.chain([String::new()]));
    pieces.map(|(piece, copies)| piece.to_owned() + &copies).collect()
}

/// A kind of single edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutation {
    /// An op gets one more named attribute.
    Attribute,
    /// An op gets another opcode.
    Opcode,
    /// A tensor gets a smaller shape.
    Shape,
    /// An op reads another tensor, of those that are complete before it.
    Edge,
}

impl Mutation {
    /// All kinds.
    pub const ALL: [Mutation; 4] = [Self::Attribute, Self::Opcode, Self::Shape, Self::Edge];

    /// The key that it changes.
    pub fn key(self) -> &'static str {
        match self {
            Self::Attribute => "op_attr",
            Self::Opcode => "opcode",
            Self::Shape => "shape",
            Self::Edge => "ioperands",
        }
    }
}

/// Makes one edit in the last function of a dump. `None` if the seed hits no place for it.
pub fn mutate(dump: &mut Value, mutation: Mutation, seed: u64) -> Option<()> {
    let mut rng = Rng::with_seed(seed);
    let function = list_mut(&mut dump["functions"]).last_mut()?;
    if mutation == Mutation::Shape {
        let extent = &mut rng.choice(list_mut(&mut function["tensors"]))?["shape"][0];
        *extent = (extent.as_i64().filter(|&extent| extent > 1)? - 1).into();
        return Some(());
    }
    let ops = list_mut(&mut function["operations"]);
    let index = rng.choice(0..ops.len())?;
    match mutation {
        Mutation::Attribute => ops[index]["op_attr"]["extra"] = 1.into(),
        Mutation::Opcode if ops[index].get("attr").is_none() => ops[index]["opcode"] = "NEG".into(),
        Mutation::Edge => {
            let written = |ops: &[Value]| -> BTreeSet<i64> {
                ops.iter().flat_map(|op| numbers(&op["ooperands"])).collect()
            };
            let other = rng.choice(&written(&ops[..index]) - &written(&ops[index..]))?;
            let input =
                rng.choice(list_mut(&mut ops[index]["ioperands"])).filter(|t| **t != other)?;
            *input = other.into();
        }
        _ => return None,
    }
    Some(())
}
