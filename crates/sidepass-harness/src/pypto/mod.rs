//! PyPTO dumps as plain JSON: built, scrambled, mutated and measured without any of `sidepass-tile`.

mod build;
mod change;

use std::collections::HashMap;
use std::fs::File;
use std::io::read_to_string;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

pub use build::{Graph, random_graph};
pub use change::{Mutation, mutate, repeat, scramble};

/// The files of the shared `pypto` folder that match a pattern, without the `topo.json` files.
pub fn shared_dumps(pattern: &str) -> Result<Vec<PathBuf>> {
    let paths = crate::matching(&crate::shared().join("pypto"), pattern)?;
    Ok(paths.into_iter().filter(|path| !path.to_string_lossy().ends_with("topo.json")).collect())
}

/// The text of a dump, unpacked if its name ends in `.gz`.
pub fn read(path: &Path) -> Result<String> {
    let file = File::open(path)?;
    Ok(match path.extension().is_some_and(|extension| extension == "gz") {
        true => read_to_string(flate2::read::GzDecoder::new(file))?,
        false => read_to_string(file)?,
    })
}

/// A dump's text, laid out as PyPTO does it.
pub fn to_text(dump: &Value) -> String {
    let mut text = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(b" ");
    let mut serializer = serde_json::Serializer::with_formatter(&mut text, formatter);
    serde::Serialize::serialize(dump, &mut serializer).expect("a value can be written to memory");
    String::from_utf8_lossy(&text).into_owned() + "\n"
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn numbers(value: &Value) -> Vec<i64> {
    list(value).iter().filter_map(Value::as_i64).collect()
}

/// The length of a function's critical path. It relies on producers being listed first.
pub fn critical_path(dump: &Value, function: &Value) -> u64 {
    let mut ready: HashMap<i64, u64> = HashMap::new();
    let mut callees = HashMap::new();
    let mut longest = 0;
    for op in list(&function["operations"]) {
        let callee =
            list(&dump["functions"]).iter().find(|f| op.get("calleehash") == Some(&f["hash"]));
        let latency = match callee {
            Some(f) => *callees.entry(&f["hash"]).or_insert_with(|| critical_path(dump, f)),
            None => op["latency"].as_u64().unwrap_or(0),
        };
        let inputs = numbers(&op["ioperands"]);
        let end = inputs.iter().filter_map(|input| ready.get(input)).max().unwrap_or(&0) + latency;
        for output in numbers(&op["ooperands"]) {
            let time = ready.entry(output).or_default();
            *time = end.max(*time);
        }
        longest = longest.max(end);
    }
    longest
}
