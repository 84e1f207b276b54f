//! `affine-split`.

use expect_test::{Expect, expect};

use super::after;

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
