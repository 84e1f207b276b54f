//! `diff --log` and `blame`, on the logs of the real `mlir-opt`, `opt` and `clang`.

use std::process::Command;

use expect_test::expect;
use sidepass_harness::Run;
use sidepass_harness::mlir::mlir_opt;
use sidepass_harness::summary::{self, LINALG_TO_LLVM, Syntax};

use crate::mlir::run_in;
use crate::support::{SIDEPASS, Scratch};

const LOOPS: &str = "int g(int);
static int first(int *p) { return *p + g(0); }
int sum(int *restrict p, int *restrict q, int n) {
    int s = 0;
    for (int i = 0; i < n; i++) {
        q[i] = s += p[i] * (n & 3);
        for (int j = 0; j < i; j++) q[j] ^= g(j);
    }
    return s + first(p);
}";

const FILL: &str = "func.func @fill(%m: memref<8xf32>, %v: f32) {
  %one = arith.constant 1.0 : f32
  %w = arith.mulf %v, %one : f32
  affine.for %i = 0 to 8 {
    %x = arith.addf %w, %w : f32
    affine.store %x, %m[%i] : memref<8xf32>
  }
  return
}
func.func @both(%m: memref<8xf32>, %v: f32) {
  func.call @fill(%m, %v) : (memref<8xf32>, f32) -> ()
  return
}";

/// Runs a tool in a folder, and saves what it says as a log.
fn record(scratch: &Scratch, log: &str, command: &str) {
    let mut words = command.split_whitespace();
    let mut tool = Command::new(words.next().unwrap());
    scratch.write(log, tool.args(words).current_dir(scratch.root()).succeed().unwrap().stderr);
}

fn record_mlir(scratch: &Scratch, log: &str, passes: &str, flags: &str) {
    let pipeline = format!("--pass-pipeline=builtin.module({passes})");
    record(
        scratch,
        log,
        &format!("mlir-opt-22 in.mlir --mlir-disable-threading {pipeline} {flags}"),
    );
}

/// The lines of a summary without their places, and then its notes.
fn summary_of(scratch: &Scratch, args: &str) -> String {
    let (code, stdout, stderr) = run_in(scratch, &format!("diff --summary --log {args}"));
    assert!(code < 2, "{stderr}");
    let lines = stdout
        .lines()
        .map(|line| line.trim_start_matches(char::is_numeric).trim_start_matches(": "));
    lines.chain(stderr.lines()).map(|line| format!("{line}\n")).collect()
}

fn with_fill() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in.mlir", FILL);
    scratch
}

#[test]
fn the_summary_of_clangs_log_is_true_line_by_line() {
    let scratch = Scratch::new();
    let source = scratch.write("x.c", LOOPS);
    for clang in ["clang-22", "clang-19"] {
        let compile = || {
            let mut command = Command::new(clang);
            command.args(["-O2", "-c", "-o", "/dev/null"]).arg(&source);
            command
        };
        let checked = summary::check(SIDEPASS.as_ref(), Syntax::Llvm, compile).unwrap();
        assert!(checked.certain > 20 && checked.shared > 0 && checked.loops > 2, "{checked:?}");
    }
}

#[test]
fn the_summary_of_a_lowering_from_linalg_is_true_line_by_line() {
    let scratch = Scratch::new();
    let source = scratch.write(
        "in.mlir",
        "func.func @layer(%a: tensor<8x16xf32>, %b: tensor<16x8xf32>) -> tensor<8x8xf32> {
           %zero = arith.constant 0.0 : f32
           %unused = arith.addf %zero, %zero : f32
           %0 = tensor.empty() : tensor<8x8xf32>
           %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<8x8xf32>) -> tensor<8x8xf32>
           %2 = linalg.matmul ins(%a, %b : tensor<8x16xf32>, tensor<16x8xf32>) outs(%1 : tensor<8x8xf32>) -> tensor<8x8xf32>
           %3 = linalg.exp ins(%2 : tensor<8x8xf32>) outs(%0 : tensor<8x8xf32>) -> tensor<8x8xf32>
           return %3 : tensor<8x8xf32>
         }
         func.func @net(%a: tensor<8x16xf32>, %b: tensor<16x8xf32>) -> tensor<8x8xf32> {
           %0 = call @layer(%a, %b) : (tensor<8x16xf32>, tensor<16x8xf32>) -> tensor<8x8xf32>
           return %0 : tensor<8x8xf32>
         }",
    );
    let compile = || {
        let mut command = mlir_opt();
        command.arg(LINALG_TO_LLVM).arg(&source);
        command
    };
    let checked = summary::check(SIDEPASS.as_ref(), Syntax::Mlir, compile).unwrap();
    assert!(checked.certain > 12 && checked.shared == 0, "{checked:?}");
}

#[test]
fn every_form_of_one_mlir_log_blames_the_same_passes() {
    let scratch = with_fill();
    let passes = "cse,func.func(lower-affine),symbol-dce,func.func(canonicalize),convert-scf-to-cf";
    record_mlir(&scratch, "log", passes, "--mlir-print-ir-after-all");
    let expected = summary_of(&scratch, "log in.mlir");
    expect![[r#"
        LowerAffinePass (lower-affine)  @fill  +3 arith.constant, +1 memref.store, +1 scf.for, -1 affine.for, -1 affine.store, 1 moved
        Canonicalizer (canonicalize)  @fill  -1 arith.constant, -1 arith.mulf, 1 changed
        SCFToControlFlowPass (convert-scf-to-cf)  @fill  +1 arith.addi, +1 arith.cmpi, +2 cf.br, +1 cf.cond_br, -1 scf.for, 1 changed, 2 moved
    "#]].assert_eq(&expected);
    for (index, flags) in
        ["", "--mlir-print-ir-before-all", "--mlir-print-ir-module-scope"].iter().enumerate()
    {
        let flags = format!("--mlir-print-ir-after-all {flags}");
        record_mlir(&scratch, "log", passes, &flags);
        assert_eq!(summary_of(&scratch, "log in.mlir"), expected, "{flags}");
        record_mlir(
            &scratch,
            "log",
            passes,
            &format!("{flags} --mlir-print-ir-tree-dir=tree{index}"),
        );
        assert_eq!(summary_of(&scratch, &format!("tree{index} in.mlir")), expected, "{flags}");
    }
    // A dump before a pass shows the work of the one before it.
    record_mlir(&scratch, "log", &format!("{passes},cse"), "--mlir-print-ir-before-all");
    assert_eq!(summary_of(&scratch, "log"), expected);
    assert_eq!(summary_of(&scratch, "log --pass loweraffine --function f*").lines().count(), 1);
    assert_eq!(run_in(&scratch, "diff --log log --function both").0, 0);
}

#[test]
fn a_log_that_cannot_tell_says_so() {
    let scratch = with_fill();
    let mut all = String::new();
    let mut add = |passes, flags| {
        record_mlir(&scratch, "log", passes, flags);
        all += &format!("{}\n", summary_of(&scratch, "log in.mlir"));
    };
    add("canonicalize,cse", "--mlir-print-ir-after=cse");
    add("canonicalize,cse", "--mlir-print-ir-after=cse --mlir-print-ir-before=cse");
    add("symbol-dce,canonicalize,cse", "--mlir-print-ir-after=cse,symbol-dce");
    add("canonicalize,cse,cse", "--mlir-print-ir-before=cse,canonicalize");
    add("inline", "--mlir-print-ir-after-all");
    add("inline", "--mlir-print-ir-after-all --mlir-print-ir-before-all");
    let fill = FILL.split("func.func @both").next().unwrap();
    scratch.write("in.mlir", format!("module @a {{\n{fill}}}\nmodule @b {{\n{fill}}}"));
    add("builtin.module(func.func(canonicalize)),symbol-dce", "--mlir-print-ir-after-all");
    add("builtin.module(canonicalize),symbol-dce", "--mlir-print-ir-after-all");
    expect![[r#"
        CSE (cse)  @fill  -1 arith.constant, -1 arith.mulf, 1 changed
        sidepass: note: the log has dumps of one pass only, and if any other ran, its work is put down to the wrong pass; --mlir-print-ir-before-all with --mlir-print-ir-after-all would settle it

        a pass that the log leaves out  @fill  -1 arith.constant, -1 arith.mulf, 1 changed
        sidepass: note: the log leaves passes out; --mlir-print-ir-after-all would show them

        CSE (cse)  @fill  -1 arith.constant, -1 arith.mulf, 1 changed
        sidepass: note: the log has dumps of 2 passes only, and if any other ran, its work is put down to the wrong pass; --mlir-print-ir-before-all with --mlir-print-ir-after-all would settle it

        Canonicalizer (canonicalize)  @fill  -1 arith.constant, -1 arith.mulf, 1 changed
        sidepass: note: the log has dumps of 2 passes only, and if any other ran, its work is put down to the wrong pass; --mlir-print-ir-before-all with --mlir-print-ir-after-all would settle it

        Inliner (inline) or Canonicalizer (canonicalize)  @fill  -1 arith.constant, -1 arith.mulf, 1 changed
        Inliner (inline) or Canonicalizer (canonicalize)  @both  +1 affine.for, +1 affine.store, +1 arith.addf, -1 func.call
        sidepass: note: a dump holds more than the work of its pass; --mlir-print-ir-before-all would settle it
        sidepass: note: the log has dumps of 2 passes only, and if any other ran, its work is put down to the wrong pass; --mlir-print-ir-before-all with --mlir-print-ir-after-all would settle it

        Canonicalizer (canonicalize)  @fill  -1 arith.constant, -1 arith.mulf, 1 changed
        Inliner (inline)  @both  +1 affine.for, +1 affine.store, +1 arith.addf, -1 func.call

        Canonicalizer (canonicalize) or SymbolDCE (symbol-dce)  @a::@fill  -1 arith.constant, -1 arith.mulf, 1 changed
        Canonicalizer (canonicalize) or SymbolDCE (symbol-dce)  @b::@fill  -1 arith.constant, -1 arith.mulf, 1 changed
        sidepass: note: some dumps show only a part of what their pass may have changed, or do not say which part, so more than one pass may be named; --mlir-print-ir-module-scope --mlir-disable-threading would settle it
        sidepass: note: the log has dumps of 2 passes only, and if any other ran, its work is put down to the wrong pass; --mlir-print-ir-before-all with --mlir-print-ir-after-all would settle it

        Canonicalizer (canonicalize)  @a::@fill  -1 arith.constant, -1 arith.mulf, 1 changed
        Canonicalizer (canonicalize)  @b::@fill  -1 arith.constant, -1 arith.mulf, 1 changed
        sidepass: note: the log has dumps of 2 passes only, and if any other ran, its work is put down to the wrong pass; --mlir-print-ir-before-all with --mlir-print-ir-after-all would settle it

    "#]].assert_eq(&all);
}

fn with_ir() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("x.c", LOOPS);
    record(&scratch, "log", "clang-22 -O2 -Xclang -disable-llvm-passes -S -emit-llvm x.c");
    scratch
}

#[test]
fn llvms_other_logs_agree_with_that_of_all_passes() {
    let scratch = with_ir();
    let opt = "opt-22 -disable-output x.ll -passes=function(sroa,instcombine,loop-mssa(licm)),inline,globaldce";
    let mut all = String::new();
    for flags in ["-print-after-all", "-print-changed", "-print-before-all -print-after-all"] {
        record(&scratch, "log", &format!("{opt} {flags}"));
        all += &format!("{}\n", summary_of(&scratch, "log x.ll"));
    }
    expect![[r#"
        SROAPass  @sum  +3 phi, -7 alloca, -6 call, -17 load, -12 store, 20 changed
        InstCombinePass  @sum  +3 zext, -3 sext, 10 changed
        LCSSAPass  @sum  +1 phi, 1 changed
        LICMPass  @sum  2 changed, 1 moved in a loop
        SROAPass  @first  -1 alloca, -1 load, -1 store, 1 changed
        InstCombinePass  @first  1 changed
        LICMPass or InlinerPass  @sum  +1 add, +1 load, 1 replaced, 1 changed, 1 moved
        an earlier pass or GlobalDCEPass  @llvm.lifetime.start.p0  -1 declare
        an earlier pass or GlobalDCEPass  @llvm.lifetime.end.p0  -1 declare
        an earlier pass or GlobalDCEPass  @first  -1 add, -1 call, -1 define, -1 load, -1 ret
        sidepass: note: some dumps show only a part of what their pass may have changed, or do not say which part, so more than one pass may be named; -print-module-scope would settle it

        SROAPass  @sum  +3 phi, -7 alloca, -6 call, -17 load, -12 store, 20 changed
        InstCombinePass  @sum  +3 zext, -3 sext, 10 changed
        LCSSAPass  @sum  +1 phi, 1 changed
        LICMPass  @sum  2 changed, 1 moved in a loop
        SROAPass  @first  -1 alloca, -1 load, -1 store, 1 changed
        InstCombinePass  @first  1 changed
        LICMPass or InlinerPass  @sum  +1 add, +1 load, 1 replaced, 1 changed, 1 moved
        an earlier pass or GlobalDCEPass  @llvm.lifetime.start.p0  -1 declare
        an earlier pass or GlobalDCEPass  @llvm.lifetime.end.p0  -1 declare
        an earlier pass or GlobalDCEPass  @first  -1 add, -1 call, -1 define, -1 load, -1 ret
        sidepass: note: some dumps show only a part of what their pass may have changed, or do not say which part, so more than one pass may be named; -print-module-scope would settle it

        SROAPass  @sum  +3 phi, -7 alloca, -6 call, -17 load, -12 store, 20 changed
        InstCombinePass  @sum  +3 zext, -3 sext, 10 changed
        LCSSAPass  @sum  +1 phi, 1 changed
        LICMPass  @sum  2 changed, 1 moved in a loop
        SROAPass  @first  -1 alloca, -1 load, -1 store, 1 changed
        InstCombinePass  @first  1 changed
        LICMPass  @sum  1 moved
        InlinerPass  @sum  +1 add, +1 load, 1 replaced, 1 changed
        an earlier pass  @first  -1 add, -1 call, -1 define, -1 load, -1 ret
        GlobalDCEPass  @llvm.lifetime.start.p0  -1 declare
        GlobalDCEPass  @llvm.lifetime.end.p0  -1 declare

    "#]].assert_eq(&all);
    record(&scratch, "log", &format!("{opt} -print-after-all"));
    record(&scratch, "unused", &format!("{opt} -print-after-all -ir-dump-directory=dumps"));
    assert_eq!(summary_of(&scratch, "dumps x.ll"), summary_of(&scratch, "log x.ll"));
}

#[test]
fn a_log_of_changes_takes_no_loop_for_another_and_says_what_it_leaves_out() {
    let scratch = Scratch::new();
    scratch.write(
        "x.c",
        "int g(int);
         void f(char *p, int n, int c) {
             for (int i = 0; i < n; i++) p[i] = 0;
             for (int i = 0; i < 4; i++) if (c) g(i); else g(-i);
         }",
    );
    let [all, changed, quiet] = ["after-all", "changed", "changed=quiet"].map(|flag| {
        record(&scratch, "log", &format!("clang-22 -O2 -S -emit-llvm x.c -mllvm -print-{flag}"));
        summary_of(&scratch, "log")
    });
    let in_loops: Vec<_> = changed.lines().filter(|line| line.ends_with(" a loop")).collect();
    assert!(in_loops.len() > 1 && in_loops.iter().all(|line| all.contains(line)), "{changed}");
    assert!(
        changed.contains("LoopFullUnrollPass") && !changed.contains("PassManager"),
        "{changed}"
    );
    assert_eq!([all, changed, quiet].map(|it| it.contains("leaves out")), [false, false, true]);
}

#[test]
fn a_function_that_the_inliner_empties_is_not_put_down_to_the_next_whole_dump() {
    let scratch = Scratch::new();
    scratch.write(
        "x.c",
        "int g(int);
         static int first(int *p) { return *p + g(0); }
         void f(int *p) { for (int i = 0; i < 4; i++) g(i + first(p)); }",
    );
    record(&scratch, "log", "clang-22 -O2 -S -emit-llvm x.c -mllvm -print-after-all");
    let summary = summary_of(&scratch, "log --function first");
    let line = summary.lines().find(|line| line.contains("+1 unreachable")).expect(&summary);
    assert!(line.starts_with("an earlier pass or "), "{summary}");
}

#[test]
fn a_pass_that_edits_callers_is_named_with_their_next_dump() {
    let scratch = with_ir();
    let passes = "-passes=function(sroa),cgscc(function-attrs,argpromotion),function(dce)";
    record(&scratch, "log", &format!("opt-22 -disable-output x.ll {passes} -print-after-all"));
    let summary = summary_of(&scratch, "log x.ll --function sum");
    let line = summary.lines().find(|line| line.contains("+1 load")).expect(&summary);
    assert!(line.starts_with("ArgumentPromotionPass or "), "{summary}");
}

#[test]
fn blame_follows_an_op_back_to_the_pass_that_made_it() {
    let scratch = with_fill();
    let passes = "func.func(canonicalize,lower-affine,loop-invariant-code-motion),convert-scf-to-cf,symbol-dce";
    record_mlir(&scratch, "log", passes, "--mlir-print-ir-after-all");
    let log = scratch.read("log");
    let blame = |op: &str| {
        let line =
            log.lines().collect::<Vec<_>>().iter().rposition(|it| it.contains(op)).unwrap() + 1;
        let (code, stdout, stderr) = run_in(&scratch, &format!("blame log {line} in.mlir"));
        format!("{stdout}{stderr}{code}\n")
    };
    expect![[r#"
        in the input                                                   in.mlir:5: %x = arith.addf %w, %w : f32
        changed by Canonicalizer (canonicalize)                        log:4: %0 = arith.addf %arg1, %arg1 : f32
        moved by LowerAffinePass (lower-affine)                        log:16: %0 = arith.addf %arg1, %arg1 : f32
        moved by LoopInvariantCodeMotion (loop-invariant-code-motion)  log:27: %0 = arith.addf %arg1, %arg1 : f32
        0
        made by LowerAffinePass (lower-affine)               log:17: memref.store %0, %arg0[%arg2] : memref<8xf32>
        changed by SCFToControlFlowPass (convert-scf-to-cf)  log:64: memref.store %0, %arg0[%1] : memref<8xf32>
        0
        made by SCFToControlFlowPass (convert-scf-to-cf)  log:62: cf.cond_br %2, ^bb2, ^bb3
        0
        made by SCFToControlFlowPass (convert-scf-to-cf)  log:66: cf.br ^bb1(%3 : index)
        0
    "#]]
        .assert_eq(&["arith.addf", "memref.store", "cf.cond_br", "^bb1("].map(blame).concat());
    assert_eq!(run_in(&scratch, "blame log 100000").0, 2);
    scratch.write("log", log.replace('\n', "\r"));
    assert!(run_in(&scratch, "diff --log log").2.contains("end in CR"));
}

#[test]
fn two_logs_part_at_the_first_pass_with_another_result() {
    let scratch = with_ir();
    let logs = [
        ("base", "sroa,instcombine,gvn"),
        ("idle", "sroa,dce,instcombine,gvn"),
        ("extra", "sroa,simplifycfg,instcombine,gvn"),
        ("short", "sroa"),
    ];
    for (log, passes) in logs {
        record(
            &scratch,
            log,
            &format!("opt-22 -disable-output x.ll -passes={passes} -print-after-all"),
        );
    }
    let parting = |other| {
        let (code, stdout, _) = run_in(&scratch, &format!("diff --log base --log {other} x.ll"));
        format!("{code} {}\n", stdout.lines().next().unwrap())
    };
    expect![[r#"
        0 The logs do not part: each function goes through the same changes.
        0 The logs do not part: each function goes through the same changes.
        1 The logs part in @sum, at InstCombinePass and SimplifyCFGPass.
        1 The logs part in @sum, at InstCombinePass.
    "#]]
    .assert_eq(&["base", "idle", "extra", "short"].map(parting).concat());
}
