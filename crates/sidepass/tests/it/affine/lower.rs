//! `lower-affine`. The generated nests check what it computes.

use expect_test::expect;
use sidepass_harness::Run;
use sidepass_harness::affine::passes::{mlir_opt, run};

use super::after;
use crate::support::{Scratch, sidepass};

#[test]
fn loops_and_guards_become_scf() {
    let body = "affine.for %i = 0 to min affine_map<()[n] -> (n, 8)>()[%n] {
        affine.if affine_set<(i) : (i >= 2)>(%i) { affine.store %x, %A[%i] : memref<?xf32> }
      }";
    expect![[r#"
        %0 = arith.constant 0 : index
        %1 = arith.constant 8 : index
        %2 = arith.minsi %n, %1 : index
        %3 = arith.constant 1 : index
        scf.for %i = %0 to %2 step %3 {
          %4 = arith.constant -2 : index
          %5 = arith.addi %i, %4 : index
          %6 = arith.constant 0 : index
          %7 = arith.cmpi sge, %5, %6 : index
          scf.if %7 {
            memref.store %x, %A[%i] : memref<?xf32>
          }
        }
        // 2: applied: lowered to scf
    "#]]
    .assert_eq(&after("lower-affine", body));
}

#[test]
fn no_affine_op_is_left() {
    let scratch = Scratch::new();
    let file = scratch.write("in.mlir", include_str!("every_op.mlir"));
    let output = sidepass().args(["opt", "-p", "lower-affine"]).arg(file).text().unwrap();
    assert!(!output.contains("affine."), "{output}");
    mlir_opt(&scratch.write("out.mlir", output)).succeed().unwrap();
}

#[test]
fn a_nest_with_a_zero_divisor_stays_whole() {
    let body = "affine.for %i = 0 to 8 {\naffine.store %x, %A[%i mod 0] : memref<?xf32>\n}";
    expect![[r#"
        affine.for %i = 0 to 8 {
          affine.store %x, %A[%i mod 0] : memref<?xf32>
        }
        // 3: missed: a divisor is zero or negative
    "#]]
    .assert_eq(&after("lower-affine", body));
}

#[test]
fn float_reductions_start_from_their_identity() {
    let source = r#"func.func private @printF32(f32)
      func.func @main() {
        %r:4 = affine.parallel (%i) = (-3) to (0) reduce ("addf", "mulf", "maximumf", "minimumf")
            -> (f32, f32, f32, f32) {
          %int = arith.index_cast %i : index to i32
          %v = arith.sitofp %int : i32 to f32
          %negated = arith.negf %v : f32
          affine.yield %v, %v, %v, %negated : f32, f32, f32, f32
        }
        call @printF32(%r#0) : (f32) -> ()
        call @printF32(%r#1) : (f32) -> ()
        call @printF32(%r#2) : (f32) -> ()
        call @printF32(%r#3) : (f32) -> ()
        return
      }"#;
    let scratch = Scratch::new();
    let mut opt = sidepass();
    let lowered = opt.args(["opt", "-p", "lower-affine"]).arg(scratch.write("in.mlir", source));
    let printed = run(&scratch.write("out.mlir", lowered.text().unwrap()), false).unwrap();
    assert_eq!(printed, "-6-6-11");
}
