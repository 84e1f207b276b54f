//! Affine text is read and printed as MLIR does.

use fastrand::Rng;
use sidepass_harness::Run;
use sidepass_harness::affine::passes::mlir_opt;

use super::function;
use crate::support::{Scratch, sidepass};

fn expression(rng: &mut Rng, depth: u32, may_have_dims: bool) -> String {
    if depth == 0 || rng.u8(..6) == 0 {
        return match rng.u8(..3) {
            0 if may_have_dims => format!("d{}", rng.u8(..2)),
            0 | 1 => rng.i8(-4..=8).to_string(),
            _ => format!("{}{}", if may_have_dims && rng.bool() { 'd' } else { 's' }, rng.u8(..2)),
        };
    }
    let lhs = expression(rng, depth - 1, may_have_dims);
    match ["+", "+", "-", "*", "*", "floordiv", "ceildiv", "mod"][rng.usize(..8)] {
        op @ ("+" | "-") => format!("({lhs} {op} {})", expression(rng, depth - 1, may_have_dims)),
        op => format!("({lhs} {op} {})", expression(rng, depth / 3, false)),
    }
}

#[test]
fn random_expressions_print_as_in_mlir() {
    let rng = &mut Rng::with_seed(1);
    let ops: Vec<_> = (0..5000)
        .map(|_| format!("(d0, d1)[s0, s1] -> ({})", expression(rng, 4, true)))
        .map(|map| format!("\"my.op\"() {{map = affine_map<{map}>}} : () -> ()\n"))
        .collect();
    let scratch = Scratch::new();
    let file = scratch.write("maps.mlir", ops.concat());
    let ours = sidepass().arg("opt").arg(&file).text().unwrap();
    let theirs = mlir_opt(&file).arg("--mlir-print-local-scope").text().unwrap();
    assert_eq!(ours.lines().count(), ops.len() + 2);
    for ((ours, theirs), op) in ours.lines().zip(theirs.lines()).skip(1).zip(&ops) {
        assert_eq!(ours, theirs, "{op}");
    }
}

#[test]
fn every_op_prints_as_in_mlir() {
    let scratch = Scratch::new();
    let source = scratch.write("ops.mlir", include_str!("every_op.mlir"));
    let mlir =
        |flags: &[&str]| mlir_opt(&source).arg("--mlir-print-local-scope").args(flags).text();
    let (custom, generic) = (mlir(&[]).unwrap(), mlir(&["--mlir-print-op-generic"]).unwrap());
    let ours = sidepass().arg("opt").arg(scratch.write("custom.mlir", &custom)).text().unwrap();
    assert_eq!(ours.trim(), custom.trim());

    let generic = scratch.write("generic.mlir", generic);
    for (input, flags) in [(&source, &["--generic"][..]), (&source, &[]), (&generic, &[])] {
        let ours = sidepass().arg("opt").arg(input).args(flags).text().unwrap();
        let mut reread = mlir_opt(&scratch.write("ours.mlir", ours));
        assert_eq!(reread.arg("--mlir-print-local-scope").text().unwrap(), custom);
    }
}

#[test]
fn a_map_that_the_inline_syntax_would_change_stays_generic() {
    let load = r#""affine.load"(%A, %n, %m) <{map = affine_map<(d0, d1) -> (d1)>}>"#;
    let scratch = Scratch::new();
    let body = format!("{load} : (memref<?xf32>, index, index) -> f32");
    let output =
        sidepass().arg("opt").arg(scratch.write("a.mlir", function(&body))).text().unwrap();
    assert!(output.contains(load), "{output}");
}

#[test]
fn bad_expressions_get_an_error_at_their_place() {
    let too_deep = "i mod 2 + j mod 3 + ".repeat(600) + "1";
    for (expr, place, message) in [
        ("i * j", ":2:34", "a product of two dims"),
        ("4 floordiv i", ":2:34", "a division by a dim"),
        ("i + 9223372036854775808", ":2:36", "does not fit"),
        (too_deep.as_str(), ":2:", "levels deep"),
    ] {
        let scratch = Scratch::new();
        let body = format!("affine.if affine_set<(i, j) : ({expr} >= 0)>(%n, %m) {{}}");
        let output = sidepass().arg("opt").arg(scratch.write("a.mlir", function(&body))).output();
        let stderr = String::from_utf8(output.unwrap().stderr).unwrap();
        assert!(stderr.contains(&format!("a.mlir{place}")) && stderr.contains(message), "{stderr}");
    }
}
