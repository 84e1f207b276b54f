//! `affine-split`.

use expect_test::{Expect, expect};
use sidepass_harness::Run;
use sidepass_harness::affine::passes::mlir_opt;

use super::{after, function};
use crate::support::{Scratch, sidepass};

fn check(body: &str, expected: Expect) {
    expected.assert_eq(&after("affine-split", body));
}

const BORDERS: &str = "affine.for %i = 0 to %n {
    affine.if affine_set<(i)[n] : (i >= 1, i <= n - 2)>(%i)[%n] { \"my.interior\"() : () -> () }
    else { \"my.border\"() : () -> () }
  }";

#[test]
fn borders_are_peeled() {
    check(
        BORDERS,
        expect![[r#"
        affine.for %i = 0 to min affine_map<()[s0] -> (s0, 1)>()[%n] {
          "my.border"() : () -> ()
        }
        affine.if affine_set<()[s0] : (s0 floordiv 1099511627776 + 1 >= 0)>()[%n] {
          affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
            "my.interior"() : () -> ()
          }
          affine.for %i = max affine_map<()[s0] -> (1, s0 - 1)>()[%n] to %n {
            "my.border"() : () -> ()
          }
        }
        // 3: applied: split a loop's range where the condition changes
        // 3: applied: split a loop's range where the condition changes
    "#]],
    );
}

#[test]
fn growth_is_limited() {
    expect![[r#"
        affine.for %i = 0 to %n {
          affine.if affine_set<(d0)[s0] : (d0 - 1 >= 0, -d0 + s0 - 2 >= 0)>(%i)[%n] {
            "my.interior"() : () -> ()
          } else {
            "my.border"() : () -> ()
          }
        }
        // 3: missed: another copy of the loop would exceed max-growth
    "#]]
    .assert_eq(&after("affine-split:max-growth=1", BORDERS));
}

#[test]
fn a_triangle_becomes_a_bound() {
    check(
        "affine.for %i = 0 to 8 {
           affine.for %j = 0 to 8 {
             affine.if affine_set<(i, j) : (j <= i)>(%i, %j) { \"my.op\"(%j) : (index) -> () }
           }
         }",
        expect![[r#"
            affine.for %i = 0 to 8 {
              affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) {
                "my.op"(%j) : (index) -> ()
              }
            }
            // 4: applied: split a loop's range where the condition changes
        "#]],
    );
}

#[test]
fn pieces_stay_on_the_grid_and_pass_on_what_they_carry() {
    check(
        "%r = affine.for %i = 1 to 30 step 3 iter_args(%a = %x) -> f32 {
           %b = affine.if affine_set<(i) : (i floordiv 4 >= 2)>(%i) -> f32 {
             %sum = arith.addf %a, %x : f32
             affine.yield %sum : f32
           } else {
             %product = arith.mulf %a, %x : f32
             affine.yield %product : f32
           }
           affine.yield %b : f32
         }
         affine.store %r, %A[0] : memref<?xf32>",
        expect![[r#"
            %r = affine.for %i = 1 to 8 step 3 iter_args(%a = %x) -> (f32) {
              %product = arith.mulf %a, %x : f32
              affine.yield %product : f32
            }
            %r_0 = affine.for %i = 10 to 30 step 3 iter_args(%a = %r) -> (f32) {
              %sum = arith.addf %a, %x : f32
              affine.yield %sum : f32
            }
            affine.store %r_0, %A[0] : memref<?xf32>
            // 3: applied: split a loop's range where the condition changes
        "#]],
    );
}

#[test]
fn a_window_keeps_its_bounds_in_the_interior() {
    check(
        "affine.for %i = 0 to 64 {
           affine.for %tap = 0 to 3 {
             affine.if affine_set<(i, t) : (i + t >= 1, i + t <= 64)>(%i, %tap) {
               affine.store %x, %A[%i + %tap - 1] : memref<?xf32>
             }
           }
         }",
        expect![[r#"
            affine.for %i = 0 to 1 {
              affine.for %tap = affine_map<(d0) -> (-d0 + 1)>(%i) to 3 {
                affine.store %x, %A[%i + %tap - 1] : memref<?xf32>
              }
            }
            affine.for %i = 1 to 63 {
              affine.for %tap = 0 to 3 {
                affine.store %x, %A[%i + %tap - 1] : memref<?xf32>
              }
            }
            affine.for %i = 63 to 64 {
              affine.for %tap = 0 to affine_map<(d0) -> (-d0 + 65)>(%i) {
                affine.store %x, %A[%i + %tap - 1] : memref<?xf32>
              }
            }
            // 4: applied: split a loop's range where the condition changes
            // 4: applied: split a loop's range where the condition changes
            // 4: applied: split a loop's range where the condition changes
            // 4: applied: split a loop's range where the condition changes
        "#]],
    );
}

#[test]
fn a_guard_leaves_every_loop_that_does_not_affect_it() {
    check(
        "affine.for %i = 0 to 8 {
           affine.parallel (%j) = (0) to (8) {
             %s = arith.muli %n, %m : index
             affine.if affine_set<(i)[s] : (i mod 2 == 0, s >= 0)>(%i)[%s] {
               affine.store %x, %A[%j] : memref<?xf32>
             }
           }
         }",
        expect![[r#"
            %s = arith.muli %n, %m : index
            affine.if affine_set<(d0) : (d0 >= 0)>(%s) {
              affine.for %i = 0 to 8 {
                affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%i) {
                  affine.parallel (%j) = (0) to (8) {
                    affine.store %x, %A[%j] : memref<?xf32>
                  }
                }
              }
            }
            // 5: applied: hoisted a condition that the loop does not affect
            // 5: applied: hoisted a condition that the loop does not affect
        "#]],
    );
}

#[test]
fn a_parallel_loop_that_may_hold_a_barrier_stays_whole() {
    check(
        "affine.parallel (%i) = (0) to (8) {
           affine.if affine_set<(i) : (i >= 4)>(%i) { affine.store %x, %A[%i] : memref<?xf32> }
           \"my.barrier\"() : () -> ()
         }",
        expect![[r#"
            affine.parallel (%i) = (0) to (8) {
              affine.if affine_set<(d0) : (d0 - 4 >= 0)>(%i) {
                affine.store %x, %A[%i] : memref<?xf32>
              }
              "my.barrier"() : () -> ()
            }
            // 3: missed: the parallel loop holds an unknown op, which may be a barrier
        "#]],
    );
}

#[test]
fn an_op_that_may_trap_or_give_poison_stays_in_its_loop() {
    for op in [
        "%q, %s = affine.delinearize_index %n into (%m) : index, index",
        "%s = arith.muli %n, %m overflow<nsw> : index",
        "%s = arith.shli %n, %m : index",
    ] {
        let guard = r#"affine.if affine_set<(s) : (s >= 0)>(%s) { "my.op"() : () -> () }"#;
        let output = after("affine-split", &format!("affine.for %i = 0 to %m {{ {op} {guard} }}"));
        assert!(output.starts_with("affine.for") && output.contains("with no index"), "{output}");
    }
}

#[test]
fn an_extent_needs_no_test_of_its_size() {
    let extent = "%z = arith.constant 0 : index\n%e = memref.dim %A, %z : memref<?xf32>\n";
    let output = after("affine-split", &(extent.to_owned() + &BORDERS.replace("%n", "%e")));
    assert!(!output.contains("affine.if"), "{output}");
}

/// Whether `affine-split` changes a file at all. If not, it must say why.
fn changes(source: &str, reason: &str) -> bool {
    let scratch = Scratch::new();
    let (input, remarks) = (scratch.write("in.mlir", source), scratch.write("remarks", ""));
    let plain = sidepass().arg("opt").arg(&input).text().unwrap();
    let mut split = sidepass();
    split.args(["opt", "-p", "affine-split", "--remarks"]).args([&remarks, &input]);
    let is_changed = split.text().unwrap() != plain;
    let said = scratch.read("remarks");
    assert_eq!(said.contains("applied"), is_changed, "{source}\n{said}");
    assert!(is_changed || said.contains(reason), "{source}\n{said}");
    is_changed
}

/// A loop with some ops, beside a guard that calls for a hoist or a cut.
fn guarded_loops(ops: &str) -> [String; 2] {
    ["t == 0", "k >= t"].map(|condition| {
        format!(
            "affine.for %k = 0 to 64 {{
               affine.if affine_set<(k)[t] : ({condition})>(%k)[%n] {{ affine.store %x, %A[%k] : memref<?xf32> }}
               {ops}
             }}"
        )
    })
}

#[test]
fn no_barrier_is_copied_however_it_is_reached() {
    let helpers = "func.func private @elsewhere()
        func.func @deep() { nvvm.barrier0\n return }
        func.func @waits() { call @waits() : () -> ()\n call @deep() : () -> ()\n return }
        func.func @idles() { call @idles() : () -> ()\n return }\n";
    for (ops, is_copied) in [
        ("gpu.barrier", false),
        ("%y, %ok = gpu.shuffle xor %x, %w, %w : f32", false),
        ("scf.if %c { \"my.vote\"() : () -> () }", false),
        ("func.call @waits() : () -> ()", false),
        ("func.call @elsewhere() : () -> ()", false),
        ("%g = func.constant @idles : () -> ()\nfunc.call_indirect %g() : () -> ()", false),
        ("func.call @idles() : () -> ()", true),
        ("%v = vector.broadcast %x : f32 to vector<4xf32>", true),
    ] {
        for nest in guarded_loops(ops) {
            let source = helpers.to_owned() + &function(&nest);
            assert_eq!(changes(&source, "barrier"), is_copied, "{nest}");
        }
    }
}

#[test]
fn an_unknown_op_is_copied_only_where_nothing_tells_of_threads() {
    let [nest, _] = guarded_loops("\"my.op\"() : () -> ()");
    let alone = function(&nest);
    assert!(changes(&alone, ""));
    let call = "func.func @g(%A: memref<?xf32>, %x: f32, %c: i1, %w: i32) {
        affine.parallel (%t) = (0) to (8) {
          func.call @f(%A, %x, %t, %t, %c, %w) : (memref<?xf32>, f32, index, index, i1, i32) -> ()
        }
        return }";
    for source in [
        format!("gpu.module @device {{ {alone} }}"),
        format!("{alone}{call}"),
        alone.replace("my.op", "my.barrier"),
        alone.replacen(") {", ") attributes {gpu.kernel} {", 1),
        function(&format!("%id = \"my.id\"() : () -> index\n{}", nest.replace("%n", "%id"))),
        function(&format!("scf.forall (%t) in (4) {{ {nest} }}")),
    ] {
        assert!(!changes(&source, "barrier"), "{source}");
    }
}

#[test]
fn a_tile_is_left_whole_however_it_is_written() {
    let filter = "affine.for %i = 0 to 200 { affine.for %j = 0 to 192 { affine.for %p = 0 to 5 {
        %v = affine.if affine_set<(i, j, p) : (i >= 1, j + p >= 2, j + p <= 193)>(%i, %j, %p) -> f32 {
          %a = affine.load %A[%i * 192 + %j + %p - 194] : memref<?xf32>
          affine.yield %a : f32
        } else { affine.yield %x : f32 }
        affine.store %v, %A[%i * 192 + %j] : memref<?xf32>
      } } }";
    assert!(changes(&function(filter), ""));
    let scratch = Scratch::new();
    let untiled = scratch.write("in.mlir", function(filter));
    for size in [3, 8, 48] {
        for flag in [None, Some("--canonicalize"), Some("--affine-loop-normalize")] {
            let mut tile = mlir_opt(&untiled);
            tile.arg(format!("--affine-loop-tile=tile-size={size}")).args(flag);
            assert!(!changes(&tile.text().unwrap(), "in a tile"), "{size} {flag:?}");
        }
    }
}

#[test]
fn a_tile_is_cut_only_around_what_cannot_be_masked() {
    let tiled = |condition: &str, work: &str| {
        function(&format!(
            "affine.for %t = 0 to 256 step 32 {{
               affine.for %i = affine_map<(t) -> (t)>(%t) to affine_map<(t) -> (t + 32)>(%t) {{
                 affine.if affine_set<(i)[n] : ({condition})>(%i)[%n] {{ {work} }}
             }} }}"
        ))
    };
    let store = "affine.store %x, %A[%i] : memref<?xf32>";
    assert!(!changes(&tiled("i >= 96", store), "in a tile"));
    assert!(changes(&tiled("i >= 96", "\"my.op\"() : () -> ()"), ""));
    assert!(changes(&tiled("n >= 96", store), ""), "a hoist leaves the tiles as they are");
}
