//! Tests of the library. Those of the command are in the `sidepass` crate.

mod compare;
mod edit;
mod formats;
mod passes;
mod profile;
mod verify;

use serde_json::Value;
use sidepass_harness::pypto;
use sidepass_ir::Module;
use sidepass_tile::{Function, Program};

fn read(dump: &Value) -> Module {
    sidepass_tile::read_json(&dump.to_string()).unwrap().module
}

fn json_text(module: &Module) -> String {
    sidepass_tile::write_json(module).unwrap()
}

fn json(module: &Module) -> Value {
    json_text(module).parse().unwrap()
}

fn first_function(module: &Module) -> Function {
    Program::of(module).unwrap().functions(module)[0]
}

/// The name and the text of each shared dump that matches.
fn shared(pattern: &str) -> impl Iterator<Item = (String, String)> {
    let paths = pypto::shared_dumps(pattern).unwrap();
    assert!(!paths.is_empty(), "no shared dump matches {pattern}");
    paths.into_iter().map(|path| (path.display().to_string(), pypto::read(&path).unwrap()))
}
