//! A program that is free of overflow stays so, with symbols at the ends of the 64-bit range.

use std::path::Path;

use sidepass_harness::affine::passes::{opt, run};

use crate::support::{SIDEPASS, Scratch};

/// `body` takes `%n` and `%m`, and `PRINT` in it prints `%i`. Each case has both values and what
/// is printed for them.
fn check(body: &str, cases: &[(i64, i64, &str)]) {
    let print = "%int = arith.index_cast %i : index to i64
        func.call @printI64(%int) : (i64) -> ()";
    let call = |(case, (n, m, _)): (usize, &(i64, i64, &str))| {
        format!(
            "%n{case} = arith.constant {n} : index
             %m{case} = arith.constant {m} : index
             call @f(%n{case}, %m{case}) : (index, index) -> ()
             call @printNewline() : () -> ()\n"
        )
    };
    let source = format!(
        "func.func private @printI64(i64)
         func.func private @printNewline()
         func.func @f(%n: index, %m: index) {{ {} return }}
         func.func @main() {{ {} return }}",
        body.replace("PRINT", print),
        cases.iter().enumerate().map(call).collect::<String>()
    );
    let expected: String = cases.iter().map(|case| format!("{}\n", case.2)).collect();
    let scratch = Scratch::new();
    let (input, output) = (scratch.write("in.mlir", source), scratch.path("out.mlir"));
    for passes in [&[][..], &["affine-simplify"], &["affine-split"]] {
        opt(Path::new(SIDEPASS), passes, &input, &output).unwrap();
        assert_eq!(run(&output, true).unwrap(), expected, "{passes:?}");
    }
}

#[test]
fn the_largest_index_may_stand_for_no_limit() {
    check(
        "affine.for %i = 0 to %n { affine.if affine_set<(i)[m] : (i <= m)>(%i)[%m] { PRINT } }
         affine.for %i = 0 to 8 step 2 {
           affine.if affine_set<(i)[m] : (m == i)>(%i)[%m] {} else { PRINT }
         }",
        &[(4, 2, "012046"), (4, i64::MAX, "01230246")],
    );
}

#[test]
fn a_cut_may_depend_on_an_outer_index() {
    check(
        "affine.for %j = 0 to 2 {
           affine.for %i = affine_map<(j) -> (j)>(%j) to affine_map<(j) -> (j + 2)>(%j) {
             affine.if affine_set<(i, j)[m] : (i - j <= m)>(%i, %j)[%m] { PRINT }
           }
         }",
        &[(0, 0, "01"), (0, i64::MAX, "0112")],
    );
}

#[test]
fn a_loop_that_never_runs_computes_nothing() {
    check(
        "affine.for %i = 0 to %n {
           affine.if affine_set<(i)[n] : (i <= n - 3)>(%i)[%n] {} else { PRINT }
         }
         affine.for %i = 1 to %m step 3 {
           affine.if affine_set<(i)[n] : (i + n >= 5)>(%i)[%n] { PRINT }
         }",
        &[(4, 8, "23147"), (i64::MIN, 0, ""), (i64::MIN + 1, 0, "")],
    );
}

#[test]
fn a_guard_may_keep_the_one_inside_it_from_overflowing() {
    check(
        "affine.for %i = 0 to 2 {
           affine.if affine_set<()[n] : (n >= 0)>()[%n] {
             affine.if affine_set<()[n] : (n >= 4)>()[%n] { PRINT }
           }
         }",
        &[(4, 0, "01"), (3, 0, ""), (i64::MIN, 0, "")],
    );
}

#[test]
fn a_composed_map_gets_no_larger_product() {
    let body = "%gap = affine.apply affine_map<()[n, m] -> (n - m)>()[%n, %m]
        affine.store %x, %A[%gap * 4] : memref<?xf32>";
    assert!(super::after("affine-simplify", body).contains("%A[%gap * 4]"));
}
