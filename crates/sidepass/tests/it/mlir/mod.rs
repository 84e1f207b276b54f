//! `opt`, `normalize` and `diff` on MLIR text.

mod diff;
mod normalize;
mod opt;
mod program;
mod properties;
mod real_files;
mod reports;
#[path = "../../../../../fuzz/fuzz_targets/survive.rs"]
mod survive;

use std::process::Output;

use crate::support::{Scratch, sidepass};

/// Runs `sidepass ARGS` among these files, and gives its exit code, stdout and stderr.
pub fn run(files: &[(&str, &str)], args: &str) -> (i32, String, String) {
    let scratch = Scratch::new();
    for (name, text) in files {
        scratch.write(name, text);
    }
    run_in(&scratch, args)
}

pub fn run_in(scratch: &Scratch, args: &str) -> (i32, String, String) {
    let Output { status, stdout, stderr } =
        sidepass().args(args.split_whitespace()).current_dir(scratch.root()).output().unwrap();
    let code = status.code().unwrap_or_else(|| panic!("sidepass {args}: {status}"));
    (code, String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

/// What `sidepass opt FLAGS` prints for a valid file.
fn opt(source: &str, flags: &str) -> String {
    let (code, stdout, stderr) = run(&[("in.mlir", source)], &format!("opt in.mlir {flags}"));
    assert_eq!(code, 0, "{stderr}");
    stdout
}

/// A function around some ops, with one argument of each common type.
fn function(ops: &str) -> String {
    format!(
        "func.func @f(%i: index, %a: i32, %f: f32, %c: i1, %m: memref<4xf32>) {{\n{ops}\nreturn\n}}\n"
    )
}
