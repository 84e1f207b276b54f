//! Knows a loop again in another compile, after edits elsewhere and after other loop passes.
//!
//! A loop's shape is the pattern of the places that its ops have in the source: for each line that
//! has any, their columns from the first. Neither line numbers nor indentation count. The passes
//! give their new ops the places of old ones, so they leave the shape alone.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sidepass_sdk::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LoopId {
    /// The function's file without its folder, and its symbol without a clone's suffix.
    pub function: String,
    /// A hash of the name of the loop's file, and of its shape.
    pub shape: String,
    /// How many loops of that shape come before it in the function.
    pub twin: usize,
}

pub fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}

/// By their headers.
pub fn of_loops(func: &Function) -> HashMap<Block, LoopId> {
    let (symbol, file) = (func.symbol(), func.location(func.op()).file);
    let function =
        format!("{}:{}", file_name(&file), symbol.name().split('.').next().unwrap_or_default());
    let (mut ids, mut twins) = (HashMap::new(), HashMap::<String, usize>::new());
    for inside in func.loops().iter() {
        let shape = shape_of(func, inside);
        let seen = twins.entry(shape.clone()).or_default();
        ids.insert(inside.header(), LoopId { function: function.clone(), shape, twin: *seen });
        *seen += 1;
    }
    ids
}

fn shape_of(func: &Function, inside: &Loop) -> String {
    let mut lines: BTreeMap<(&str, u32), BTreeSet<u32>> = BTreeMap::new();
    for pos in func.ops_in(inside.blocks()).map(|op| func.pos(op)).filter(|pos| pos.line != 0) {
        let file = file_name(pos.file.map_or("", |file| func.str(file)));
        lines.entry((file, pos.line)).or_default().insert(pos.column);
    }
    let mut text = String::new();
    for ((file, _), columns) in lines {
        let first = columns.first().copied().unwrap_or(0);
        text += file;
        text.extend(columns.iter().map(|column| format!(" {}", column - first)));
    }
    blake3::hash(text.as_bytes()).to_hex()[..16].into()
}
