//! The verifier accepts and rejects what `mlir-opt-22` does, and says why.

use sidepass_harness::affine::passes::mlir_opt;

use super::function;
use crate::support::{Scratch, sidepass};

const ALIASES: &str = "#dim = affine_set<(d) : (d >= 0)>
#symbol = affine_set<()[s] : (s >= 0)>
#both = affine_set<(d)[s] : (s - d >= 0)>
#next = affine_map<(d) -> (d + 1)>
";

/// Each case is ops for the body of `affine.for %i`, and our message if they are invalid.
fn check(cases: &[(&str, Option<&str>)]) {
    let scratch = Scratch::new();
    for (ops, message) in cases {
        let ops = ops.replace("YIELD", r#""affine.yield"() : () -> ()"#);
        let source = function(&format!("affine.for %i = 0 to 8 {{\n{ops}\n}}"));
        let file = scratch.write("case.mlir", format!("{ALIASES}{source}"));
        let theirs = mlir_opt(&file).output().unwrap();
        assert_eq!(theirs.status.success(), message.is_none(), "mlir-opt on {ops}: {theirs:?}");
        let ours = sidepass().arg("opt").arg(&file).output().unwrap();
        let stderr = String::from_utf8_lossy(&ours.stderr);
        assert_eq!(ours.status.success(), message.is_none(), "{ops}\n{stderr}");
        assert!(stderr.contains(message.unwrap_or_default()), "{ops}\n{stderr}");
    }
}

#[test]
fn the_condition_is_a_set_with_matching_operands() {
    let generic = |operands: &str, types: &str, properties: &str| {
        format!(r#""affine.if"({operands}) {properties} ({{ YIELD }}, {{}}) : ({types}) -> ()"#)
    };
    check(&[
        ("affine.if #both(%i)[%n] {}", None),
        ("affine.if #both(%n)[%n] {}", None),
        ("affine.if affine_set<(a, b) : (a == b)>(%i, %i) {}", None),
        ("affine.if affine_set<() : ()>() {}", None),
        ("affine.if affine_set<(d)[s] : (d * s >= 0)>(%i)[%n] {}", None),
        ("affine.if affine_set<(d) : (d floordiv 0 >= 0)>(%i) {}", None),
        ("affine.if affine_set<(d) : (d + 9223372036854775807 + 1 >= 0)>(%i) {}", None),
        ("affine.if affine_set<(d) : (d * d >= 0)>(%i) {}", Some("a product of two dims")),
        ("affine.if affine_set<(d) : (d > 0)>(%i) {}", Some("expected")),
        ("affine.if affine_set<(d) : (e >= 0)>(%i) {}", Some("not a declared dim")),
        ("affine.if #next(%i) {}", Some("the condition must be an integer set")),
        ("affine.if #dim() {}", Some("takes 1 dim operands, and gets 0")),
        ("affine.if #dim(%i)[%n] {}", Some("takes 0 symbol operands, and gets 1")),
        ("affine.if #both(%i, %n) {}", Some("takes 1 dim operands, and gets 2")),
        ("affine.if #dim(%w) {}", Some("is used as index, but has type i32")),
        (&generic("%i", "index", "<{condition = #dim}>"), None),
        (&generic("%i", "index", ""), Some("needs an integer set")),
        (&generic("%i", "index", "<{condition = #next}>"), Some("needs an integer set")),
        (&generic("%i", "index", "<{condition = #both}>"), Some("1 operands for a set of 1 dims")),
        (&generic("%w", "i32", "<{condition = #dim}>"), Some("needs index as the type")),
    ]);
}

#[test]
fn operands_are_valid_dims_and_symbols() {
    let (dim, symbol) = (Some("invalid dim 0"), Some("invalid symbol 0"));
    let definitions = [
        ("%v = affine.apply #next(%n)", None, None),
        ("%v = affine.apply #next(%i)", None, symbol),
        ("%v = arith.constant 3 : index", None, None),
        ("%v = arith.addi %n, %m : index", None, None),
        ("%v = arith.addi %n, %i : index", dim, symbol),
        ("%v = arith.divsi %n, %m : index", dim, symbol),
        ("%k = arith.constant 4 : index\n%v = arith.divsi %n, %k : index", None, None),
        ("%k = arith.constant -1 : index\n%v = arith.divsi %n, %k : index", dim, symbol),
        ("%v = arith.remsi %n, %m : index", None, None),
        ("%v = arith.index_cast %w : i32 to index", dim, symbol),
        ("%v = index.add %n, %m", None, None),
        ("%v = affine.min affine_map<(d) -> (d, 4)>(%n)", None, None),
        ("%v = affine.min affine_map<(d) -> (d, 4)>(%i)", dim, symbol),
        ("%v, %u = affine.delinearize_index %i into (4) : index, index", None, symbol),
        (r#"%v = "my.op"() : () -> index"#, dim, symbol),
        ("%v = memref.dim %A, %i : memref<?xf32>", None, None),
        (
            "%v = affine.if #dim(%n) -> index { affine.yield %i : index } else { affine.yield %m : index }",
            None,
            None,
        ),
        (
            "%v = affine.if #dim(%i) -> index { affine.yield %n : index } else { affine.yield %m : index }",
            dim,
            symbol,
        ),
    ];
    let extent = |size| {
        let memref = format!("%B = memref.alloc({size}) : memref<?xf32>");
        format!("{memref}\n%z = arith.constant 0 : index\n%v = memref.dim %B, %z : memref<?xf32>")
    };
    let (fixed, varying) = (extent("%n"), extent("%i"));
    let extents = [(fixed.as_str(), None, None), (varying.as_str(), dim, symbol)];
    for (definition, as_dim, as_symbol) in definitions.into_iter().chain(extents) {
        check(&[
            (&format!("{definition}\naffine.if #dim(%v) {{}}"), as_dim),
            (&format!("{definition}\naffine.if #symbol()[%v] {{}}"), as_symbol),
        ]);
    }
    check(&[
        ("affine.if #symbol()[%i] {}", symbol),
        ("affine.parallel (%j) = (0) to (4) { affine.if #dim(%j) {} }", None),
        ("scf.for %j = %n to %m step %n { affine.if #dim(%j) {} }", dim),
        ("scf.if %c { affine.if #dim(%i) {} }", None),
        (r#""my.op"() ({ ^bb0(%j: index): affine.if #dim(%j) {} }) : () -> ()"#, dim),
        (
            "affine.for %j = 0 to 4 iter_args(%k = %n) -> index {
               affine.if #dim(%k) {}
               affine.yield %k : index
             }",
            dim,
        ),
    ]);
}

#[test]
fn regions_are_single_blocks_that_yield_the_results() {
    let generic = |regions: &str| {
        format!(r#""affine.if"(%i) <{{condition = #dim}}> ({regions}) : (index) -> ()"#)
    };
    let with_result = |then: &str, otherwise: &str| {
        format!("%r = affine.if #dim(%i) -> f32 {{ {then} }} {otherwise}")
    };
    let yields = "affine.yield %x : f32";
    check(&[
        (&generic("{ YIELD }, { YIELD }"), None),
        (&generic("{ YIELD }"), Some("needs 2 regions, and has 1")),
        (&generic("{ YIELD }, {}, {}"), Some("needs 2 regions, and has 3")),
        (&generic("{}, {}"), Some("exactly one block in its then region")),
        (&generic("{ YIELD ^bb1: YIELD }, {}"), Some("exactly one block in its then region")),
        (&generic("{ YIELD }, { YIELD ^bb1: YIELD }"), Some("exactly one block in its else")),
        (&generic("{ ^bb0(%a: index): YIELD }, {}"), Some("no arguments in its then region")),
        (&generic("{ YIELD }, { ^bb0(%a: f32): YIELD }"), Some("no arguments in its else region")),
        (&generic("{ ^bb0: }, {}"), Some("with no terminator")),
        (&generic("{ scf.yield }, {}"), Some("must end its then region with affine.yield")),
        ("affine.if #dim(%i) { ^bb0: affine.yield }", None),
        ("affine.if #dim(%i) { affine.yield %x : f32 }", Some("yields (f32), but the results")),
        ("affine.if #dim(%i) { YIELD YIELD }", Some("must be the last op")),
        ("scf.execute_region { YIELD }", Some("must end a region of affine.if")),
        (&with_result(yields, "else { affine.yield %x : f32 }"), None),
        (&with_result(yields, ""), Some("needs an else region")),
        (&with_result(yields, "else {}"), Some("yields (), but the results")),
        (&with_result(yields, "else { affine.yield %w : i32 }"), Some("yields (i32), but")),
        (
            &with_result("affine.yield %r : f32", "else { affine.yield %x : f32 }"),
            Some("before its"),
        ),
    ]);
}

#[test]
fn the_other_ops_have_their_rules() {
    check(&[
        ("affine.for %j = 0 to %i {}", Some("invalid symbol 0")),
        ("affine.for %j = 0 to 4 step -1 {}", Some("positive 'step'")),
        ("affine.for %j = 0 to affine_map<() -> (1, 2)>() {}", Some("needs 'min'")),
        ("affine.for %j = 0 to affine_map<() -> ()>() {}", Some("needs a result")),
        ("affine.parallel (%j) = (0, 0) to (4) {}", Some("for each index")),
        ("affine.parallel (%j) = (0) to (symbol(%i)) {}", Some("invalid symbol 0")),
        (
            r#"affine.parallel (%j) = (0) to (4) reduce ("addi") -> f32 { affine.yield %x : f32 }"#,
            Some("cannot reduce (f32)"),
        ),
        ("affine.apply affine_map<() -> (1, 2)>()", Some("a map with one result")),
        ("affine.apply affine_map<()[s] -> (s)>()[%i]", Some("takes a dim as symbol 0")),
        ("affine.max affine_map<()[s] -> (s)>()[%i]", None),
        ("affine.min affine_map<() -> ()>()", Some("needs a result")),
        ("affine.load %A[%i, %i] : memref<?xf32>", Some("2 subscripts for a memref of rank 1")),
        ("affine.load %A[symbol(%i)] : memref<?xf32>", Some("invalid symbol 0")),
        ("affine.load %x[] : f32", Some("needs a ranked memref")),
        ("affine.vector_load %A[0] : memref<?xf32>, vector<2xi8>", Some("cannot move")),
        ("affine.delinearize_index %i into (2, 3, 4) : index", Some("1 indices for a basis of 3")),
    ]);
}
