//! The affine dialect and its passes.

mod limits;
mod lower;
mod oracles;
mod overflow;
mod simplify;
mod split;
mod text;
mod verifier;

use sidepass_harness::affine::passes::mlir_opt;
use sidepass_harness::{Run, read_remarks};

use crate::support::{Scratch, sidepass};

/// A function around some ops, which start on line 2.
fn function(body: &str) -> String {
    let parameters = "%A: memref<?xf32>, %x: f32, %n: index, %m: index, %c: i1, %w: i32";
    format!("func.func @f({parameters}) {{\n{}\nreturn\n}}\n", body.trim())
}

/// The body of [`function`] after a pass, and then the pass's remarks. `mlir-opt-22` must accept
/// the result.
fn after(pass: &str, body: &str) -> String {
    let scratch = Scratch::new();
    let (input, remarks) = (scratch.write("in.mlir", function(body)), scratch.write("remarks", ""));
    let mut opt = sidepass();
    let output =
        opt.args(["opt", "-p", pass, "--remarks"]).args([&remarks, &input]).text().unwrap();
    mlir_opt(&scratch.write("out.mlir", &output)).succeed().unwrap();

    let ops = output.lines().filter_map(|line| line.strip_prefix("    "));
    let mut lines: Vec<_> = ops.filter(|&line| line != "return").map(str::to_owned).collect();
    for remark in read_remarks(&remarks).unwrap() {
        assert_eq!(remark.function.as_deref(), Some("f"));
        lines.push(format!("// {}: {}: {}", remark.line.unwrap(), remark.kind, remark.message));
    }
    lines.join("\n") + "\n"
}
