//! `affine-simplify`. Most cases pair a fold with a near twin that must stay.

use expect_test::{Expect, expect};

fn check(body: &str, expected: Expect) {
    expected.assert_eq(&super::after("affine-simplify", body));
}

#[test]
fn bounds_and_steps_decide_guards() {
    check(
        "affine.for %i = 1 to %n step 2 {
           affine.if affine_set<(i)[n] : (i <= n - 1)>(%i)[%n] { \"my.always\"() : () -> () }
           affine.if affine_set<(i) : (i mod 2 == 0)>(%i) { \"my.never\"() : () -> () }
           affine.if affine_set<(i) : (i >= 0, i mod 4 == 1)>(%i) { \"my.some\"() : () -> () }
         }",
        expect![[r#"
            affine.for %i = 1 to %n step 2 {
              "my.always"() : () -> ()
              affine.if affine_set<(d0) : (d0 mod 4 - 1 == 0)>(%i) {
                "my.some"() : () -> ()
              }
            }
            // 3: applied: the condition is always true
            // 4: applied: the condition is always false
            // 5: applied: dropped 1 of 2 constraints as redundant
        "#]],
    );
}

#[test]
fn a_stepped_loop_starts_at_its_greatest_lower_bound() {
    check(
        "affine.for %i = max affine_map<()[n] -> (0, n * 2)>()[%n] to 9 step 2 {
           affine.if affine_set<(i) : (i mod 2 == 0)>(%i) { \"my.always\"() : () -> () }
         }
         affine.for %j = max affine_map<()[n] -> (0, n)>()[%n] to 9 step 2 {
           affine.if affine_set<(j) : (j mod 2 == 0)>(%j) { \"my.some\"() : () -> () }
         }",
        expect![[r#"
            affine.for %i = max affine_map<()[s0] -> (0, s0 * 2)>()[%n] to 9 step 2 {
              "my.always"() : () -> ()
            }
            affine.for %j = max affine_map<()[s0] -> (0, s0)>()[%n] to 9 step 2 {
              affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%j) {
                "my.some"() : () -> ()
              }
            }
            // 3: applied: the condition is always true
        "#]],
    );
}

#[test]
fn an_else_region_knows_that_some_constraint_fails() {
    check(
        "affine.if affine_set<(n) : (n >= 2, n <= 5)>(%n) { \"my.then\"() : () -> () } else {
           affine.if affine_set<(n) : (n == 3)>(%n) { \"my.never\"() : () -> () }
           affine.if affine_set<(n) : (n >= 6)>(%n) { \"my.some\"() : () -> () }
         }",
        expect![[r#"
            affine.if affine_set<(d0) : (d0 - 2 >= 0, -d0 + 5 >= 0)>(%n) {
              "my.then"() : () -> ()
            } else {
              affine.if affine_set<(d0) : (d0 - 6 >= 0)>(%n) {
                "my.some"() : () -> ()
              }
            }
            // 3: applied: the condition is always false
        "#]],
    );
}

#[test]
fn one_value_may_be_several_operands() {
    check(
        "affine.if affine_set<(a, b)[c] : (a + b == c * 2)>(%n, %n)[%n] { \"my.always\"() : () -> () }
         affine.if affine_set<(a, b)[c] : (a + b == c * 2)>(%n, %n)[%m] { \"my.some\"() : () -> () }",
        expect![[r#"
            "my.always"() : () -> ()
            affine.if affine_set<(d0, d1)[s0] : (d0 + d1 - s0 * 2 == 0)>(%n, %n)[%m] {
              "my.some"() : () -> ()
            }
            // 2: applied: the condition is always true
        "#]],
    );
}

#[test]
fn applies_constants_and_minima_are_seen_through() {
    check(
        "%four = arith.constant 4 : index
         %end = affine.min affine_map<()[n] -> (n, 8)>()[%n]
         affine.for %i = 0 to %end {
           %j = affine.apply affine_map<(i)[s] -> (i * s)>(%i)[%four]
           %k = affine.apply affine_map<(i, j) -> (j - i + 1)>(%i, %j)
           affine.if affine_set<(k) : (k <= 22)>(%k) { affine.store %x, %A[%k] : memref<?xf32> }
           affine.if affine_set<(k) : (k <= 21)>(%k) { \"my.some\"() : () -> () }
         }",
        expect![[r#"
            %four = arith.constant 4 : index
            %end = affine.min affine_map<()[s0] -> (s0, 8)>()[%n]
            affine.for %i = 0 to %end {
              affine.store %x, %A[%i * 3 + 1] : memref<?xf32>
              affine.if affine_set<(d0) : (d0 * -3 + 20 >= 0)>(%i) {
                "my.some"() : () -> ()
              }
            }
            // 5: applied: composed the definitions of its operands into the map
            // 6: applied: composed the definitions of its operands into the map
            // 7: applied: the condition is always true
            // 7: applied: composed the definitions of its operands into the map
            // 8: applied: composed the definitions of its operands into the set
        "#]],
    );
}

#[test]
fn arith_may_wrap_so_it_is_not_seen_through() {
    check(
        "%one = arith.constant 1 : index
         %next = arith.addi %n, %one : index
         affine.if affine_set<(a, b) : (a >= b)>(%next, %n) { \"my.some\"() : () -> () }",
        expect![[r#"
            %one = arith.constant 1 : index
            %next = arith.addi %n, %one : index
            affine.if affine_set<(d0, d1) : (d0 - d1 >= 0)>(%next, %n) {
              "my.some"() : () -> ()
            }
        "#]],
    );
}

#[test]
fn guards_without_effect_go() {
    check(
        "%unused = affine.if affine_set<(n) : (n >= 0)>(%n) -> f32 {
           %v = affine.load %A[0] : memref<?xf32>
           affine.yield %v : f32
         } else { affine.yield %x : f32 }
         %twice = arith.addf %unused, %unused : f32
         %same = affine.if affine_set<(n) : (n >= 1)>(%n) -> f32 { affine.yield %x : f32 }
           else { affine.yield %x : f32 }
         affine.if affine_set<(n) : (n >= 2)>(%n) { affine.store %same, %A[0] : memref<?xf32> } else {}",
        expect![[r#"
            affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%n) {
              affine.store %x, %A[0] : memref<?xf32>
            }
            // 7: applied: a result is always the same value
            // 2: applied: the guard has no effect
            // 7: applied: the guard has no effect
            // 9: applied: the else region is empty
        "#]],
    );
}

#[test]
fn a_guard_that_may_never_end_stays() {
    let body = "affine.if affine_set<(n) : (n >= 0)>(%n) {
        scf.execute_region { cf.br ^again  ^again: cf.br ^again }
      }";
    assert!(super::after("affine-simplify", body).starts_with("affine.if"));
}

#[test]
fn nested_guards_merge_if_failing_either_is_the_same() {
    check(
        "%r = affine.if affine_set<(n) : (n >= 0)>(%n) -> f32 {
           %s = affine.if affine_set<(m) : (m >= 0)>(%m) -> f32 {
             %v = affine.load %A[%n + %m] : memref<?xf32>
             affine.yield %v : f32
           } else { affine.yield %x : f32 }
           affine.yield %s : f32
         } else { affine.yield %x : f32 }
         affine.if affine_set<(n) : (n >= 0)>(%n) {
           affine.store %r, %A[0] : memref<?xf32>
           affine.if affine_set<(m) : (m >= 0)>(%m) { \"my.inner\"() : () -> () }
         }",
        expect![[r#"
            %r = affine.if affine_set<()[s0, s1] : (s0 >= 0, s1 >= 0)>()[%n, %m] -> f32 {
              %v = affine.load %A[%n + %m] : memref<?xf32>
              affine.yield %v : f32
            } else {
              affine.yield %x : f32
            }
            affine.if affine_set<(d0) : (d0 >= 0)>(%n) {
              affine.store %r, %A[0] : memref<?xf32>
              affine.if affine_set<(d0) : (d0 >= 0)>(%m) {
                "my.inner"() : () -> ()
              }
            }
            // 3: applied: merged into the guard around it
        "#]],
    );
}

#[test]
fn what_is_not_affine_is_left_alone() {
    check(
        "affine.for %i = 0 to 8 {
           affine.if affine_set<(i)[n] : (i * n >= 0, i >= 0)>(%i)[%n] { \"my.a\"() : () -> () }
           affine.if affine_set<(i) : (i mod 0 == 0)>(%i) { \"my.b\"() : () -> () }
           affine.if affine_set<(i) : (i + 9223372036854775807 + 1 >= 0)>(%i) { \"my.c\"() : () -> () }
         }",
        expect![[r#"
            affine.for %i = 0 to 8 {
              affine.if affine_set<(d0)[s0] : (d0 * s0 >= 0, d0 >= 0)>(%i)[%n] {
                "my.a"() : () -> ()
              }
              affine.if affine_set<(d0) : (d0 mod 0 == 0)>(%i) {
                "my.b"() : () -> ()
              }
              affine.if affine_set<(d0) : (d0 + 9223372036854775807 + 1 >= 0)>(%i) {
                "my.c"() : () -> ()
              }
            }
            // 3: missed: the answer is unknown: an expression is not affine
            // 4: missed: the answer is unknown: an expression is not affine
            // 5: missed: the answer is unknown: an expression is not affine
        "#]],
    );
}

#[test]
fn a_result_that_serves_as_a_symbol_stays_one() {
    check(
        "affine.for %i = 0 to 8 {
           %s = affine.if affine_set<() : (0 == 0)>() -> index { affine.yield %i : index }
             else { affine.yield %n : index }
           affine.store %x, %A[symbol(%s)] : memref<?xf32>
         }",
        expect![[r#"
            affine.for %i = 0 to 8 {
              %s = affine.if affine_set<() : (0 == 0)>() -> index {
                affine.yield %i : index
              } else {
                affine.yield %n : index
              }
              affine.store %x, %A[symbol(%s)] : memref<?xf32>
            }
            // 3: missed: the condition is always true, but a result serves as a symbol
        "#]],
    );
}

#[test]
fn two_results_of_one_op_in_a_subscript_stay_readable_for_mlir() {
    check(
        "%d:2 = affine.delinearize_index %n into (4) : index, index
         %sum = affine.apply affine_map<(a, b) -> (a + b)>(%d#0, %d#1)
         affine.store %x, %A[%sum] : memref<?xf32>",
        expect![[r#"
            %d:2 = affine.delinearize_index %n into (4) : index, index
            "affine.store"(%x, %A, %d#0, %d#1) <{map = affine_map<()[s0, s1] -> (s0 + s1)>}> : (f32, memref<?xf32>, index, index) -> ()
            // 4: applied: composed the definitions of its operands into the map
        "#]],
    );
}

#[test]
fn a_chain_of_applies_does_not_grow_exponentially() {
    let link = |k| {
        format!("%{} = affine.apply affine_map<(d) -> (d mod 7 + d floordiv 3)>(%{k})\n", k + 1)
    };
    let chain: String = (0..200).map(link).collect();
    let body = format!(
        "%0 = affine.apply affine_map<(d) -> (d)>(%n)\n{chain}\"my.use\"(%200) : (index) -> ()"
    );
    assert!(super::after("affine-simplify", &body).len() < 20 * body.len());
}
