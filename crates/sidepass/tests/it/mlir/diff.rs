//! `sidepass diff`, as a user sees it.

use expect_test::{Expect, expect};
use serde_json::{Value, json};
use sidepass_harness::mlir::{Checker, mlir_opt};
use sidepass_harness::{Run, files_in};

use super::{function, run, run_in};
use crate::support::{SIDEPASS, Scratch};

fn diff(old: &str, new: &str, flags: &str) -> (i32, String) {
    let (code, stdout, stderr) =
        run(&[("old.mlir", old), ("new.mlir", new)], &format!("diff old.mlir new.mlir {flags}"));
    assert_eq!(stderr, "");
    (code, stdout)
}

fn check(old: &str, new: &str, expected: Expect) {
    let (code, stdout) = diff(old, new, "");
    expected.assert_eq(&stdout);
    assert_eq!(code, 1);
}

#[test]
fn an_inserted_op_is_not_a_cascade() {
    let chain = |middle: &str| {
        function(&format!(
            "%0 = arith.addi %a, %a : i32\n{middle}\n%3 = arith.addi %2, %a : i32\nmy.use %3"
        ))
    };
    let new = chain("%1 = arith.muli %0, %0 : i32\n%2 = arith.addi %a, %1 : i32");
    check(
        &chain("%2 = arith.addi %0, %a : i32"),
        &new,
        expect![[r#"
            --- old.mlir
            +++ new.mlir
            @@ @f
            +     3: %1 = arith.muli %0, %0 : i32
            -     3: %2 = arith.addi %0, %a : i32
            +     4: %2 = arith.addi %a, %1 : i32
                                         ^^
        "#]],
    );
}

#[test]
fn a_hoisted_op_and_a_load_past_a_store_have_moved() {
    let [negate, load] =
        ["%x = arith.negf %f : f32\n", "%y = memref.load %m[%i] : memref<4xf32>\n"];
    let (open, store) =
        ("scf.for %j = %i to %i step %i {\n", "memref.store %x, %m[%j] : memref<4xf32>\n");
    let old = function(&format!("{open}{negate}{load}{store}my.use %y\n}}"));
    check(
        &old,
        &function(&format!("{negate}{open}{store}{load}my.use %y\n}}")),
        expect![[r#"
            --- old.mlir
            +++ new.mlir
            @@ @f
            <     3:   %x = arith.negf %f : f32  (moved)
            >     2: %x = arith.negf %f : f32  (moved)
                  3: scf.for %j = %i to %i step %i {…}
            <     4:   %y = memref.load %m[%i] : memref<4xf32>  (moved)
            >     5:   %y = memref.load %m[%i] : memref<4xf32>  (moved)
        "#]],
    );
}

#[test]
fn an_inserted_block_leaves_the_others_paired() {
    let rest = "^loop(%n: i32):\nmy.use %n\ncf.cond_br %c, ^loop(%n : i32), ^exit\n^exit:";
    let new = function(&format!("cf.br ^before\n^before:\ncf.br ^loop(%a : i32)\n{rest}"));
    check(
        &function(&format!("cf.br ^loop(%a : i32)\n{rest}")),
        &new,
        expect![[r#"
            --- old.mlir
            +++ new.mlir
            @@ @f
            +     2: cf.br ^before
            +     4: ^before:
            <     2: cf.br ^loop(%a : i32)  (moved)
            >     4:   cf.br ^loop(%a : i32)  (moved)
        "#]],
    );
}

#[test]
fn symbols_are_paired_by_name_and_a_rename_is_followed() {
    let callee = |name| format!("func.func @{name}(%a: i8) {{\nmy.one %a\nmy.two %a\nreturn\n}}\n");
    let caller =
        |name| format!("func.func @main(%a: i8) {{\ncall @{name}(%a) : (i8) -> ()\nreturn\n}}\n");
    assert_eq!(
        diff(&(callee("f") + &caller("f")), &(caller("f") + &callee("f")), ""),
        (0, String::new())
    );
    let old = callee("f") + &caller("f") + "func.func private @gone()";
    check(
        &old,
        &(caller("g") + &callee("g") + "func.func private @come()"),
        expect![[r#"
            --- old.mlir
            +++ new.mlir
            @@ @f, renamed to @g
            -     1: func.func @f(%a: i8) {…}
            +     5: func.func @g(%a: i8) {…}
                               ^^
            @@ @come, added
            +    10: func.func private @come()
            @@ @gone, removed
            -    10: func.func private @gone()
        "#]],
    );
}

#[test]
fn declarations_may_change_places_but_other_ops_that_name_a_symbol_may_not() {
    for (op, code) in [("llvm.func", 0), ("llvm.mlir.global", 0), ("my.run", 1)] {
        let [old, new] = [["a", "b"], ["b", "a"]].map(|[x, y]| format!("{op} @{x}()\n{op} @{y}()"));
        assert_eq!(diff(&old, &new, "").0, code, "{op}");
    }
}

#[test]
fn locations_and_named_attributes_count_only_as_asked() {
    let source = |n| {
        function(&format!(
            "my.op %a {{id = {n}, k}} loc(\"f\":{n}:1)\n%x = arith.negf %f {{id = {n}}} : f32"
        ))
    };
    assert_eq!(diff(&source(1), &source(2), "").0, 1);
    assert_eq!(diff(&source(1), &source(2), "--ignore-attr k").0, 1);
    assert_eq!(diff(&source(1), &source(2), "--ignore-attr id").0, 0);
    assert_eq!(diff(&source(1), &source(2), "--ignore-attr id --locations").0, 1);
    assert_eq!(
        diff(&function("my.op attributes {id}"), &function("my.op"), "--ignore-attr id").0,
        0
    );
}

#[test]
fn small_differences_outside_the_ops_are_seen() {
    let pairs = [
        ("#m = affine_map<(i) -> (i + X)>\nmy.op #m", "an alias"),
        (
            "#in = [X]\n\"a.b\"() {k = #my.attr<#in>} : () -> ()",
            "an alias in a dialect's attribute",
        ),
        ("module attributes {my.k = X} {}", "the module"),
        ("module @outer { module @inner { my.op X } }\nmodule {}", "an inner module"),
        ("my.op {\n^bb0(%x: iX):\nmy.end\n}", "a block argument"),
        ("my.op \"a X\"", "a string"),
        ("{-# dialect_resources: {builtin: {blob: \"0x0X\"}} #-}", "a resource"),
    ];
    for (source, what) in pairs {
        assert_eq!(diff(&source.replace('X', "1"), &source.replace('X', "2"), "").0, 1, "{what}");
    }
}

#[test]
fn json_and_colour() {
    let [old, new] =
        ["math.sin", "math.cos"].map(|op| function(&format!("%x = {op} %f : f32\nmy.use %x")));
    let report: Value = diff(&old, &format!("\n{new}"), "--json").1.parse().unwrap();
    let change = json!({
        "kind": "changed", "old_symbol": "@f", "new_symbol": "@f",
        "old": {"line": 2, "text": "%x = math.sin %f : f32"},
        "new": {"line": 3, "text": "%x = math.cos %f : f32"},
    });
    assert_eq!(
        (&report["same"], &report["comparisons"][0]["changes"]),
        (&json!(false), &json!([change]))
    );
    assert!(diff(&old, &new, "--color always").1.contains("\x1b[31m-"));
}

#[test]
fn folders_are_compared_file_by_file_despite_a_broken_one() {
    let mut files = vec![("a/same.mlir", "my.op"), ("b/same.mlir", " my.op"), ("a/notes.txt", "")];
    assert_eq!(run(&files, "diff a b").0, 0);
    files.extend([("a/sub/x.mlir", "my.op 1"), ("b/sub/x.mlir", "my.op 2"), ("b/extra.mlir", "")]);
    let (code, stdout, _) = run(&files, "diff a b");
    expect![[r#"
        only in the new folder: b/extra.mlir
        --- a/sub/x.mlir
        +++ b/sub/x.mlir
        @@ module
        -     1: my.op 1
        +     1: my.op 2
                       ^
    "#]]
    .assert_eq(&stdout);
    files.extend([("a/bad.mlir", "("), ("b/bad.mlir", "")]);
    let (trouble, same_stdout, stderr) = run(&files, "diff a b");
    assert_eq!((code, trouble, same_stdout), (1, 2, stdout));
    assert!(stderr.contains("a/bad.mlir:1:1"), "{stderr}");
}

#[test]
fn a_log_shows_what_each_pass_changed() {
    let scratch = Scratch::new();
    let input = scratch.write(
        "in.mlir",
        "func.func private @unused() { return }
         func.func @f(%a: i32) -> i32 {
           %0 = arith.muli %a, %a : i32
           %1 = arith.muli %a, %a : i32
           %2 = arith.subi %0, %1 : i32
           return %2 : i32
         }",
    );
    let pipeline =
        "--pass-pipeline=builtin.module(func.func(cse),symbol-dce,func.func(canonicalize),cse)";
    let flags = [pipeline, "--mlir-print-ir-after-all", "--mlir-disable-threading"];
    let output = mlir_opt().args(flags).arg(input).succeed().unwrap();
    scratch.write("log", [output.stderr, output.stdout].concat());
    let (code, stdout, stderr) = run_in(&scratch, "diff --log log in.mlir");
    expect![[r#"
        === After CSE (cse): no change
        === After CSE (cse)
        @@ @f
        -     4: %1 = arith.muli %a, %a : i32
        -     5: %2 = arith.subi %0, %1 : i32
        +     9: %1 = arith.subi %0, %0 : i32
                                     ^^
        === After SymbolDCE (symbol-dce)
        @@ @unused, removed
        -     2: func.func private @unused() {…}
        === After Canonicalizer (canonicalize)
        @@ @f
        -    16: %0 = arith.muli %arg0, %arg0 : i32
        -    17: %1 = arith.subi %0, %0 : i32
        +    25: %c0_i32 = arith.constant 0 : i32
        === After CSE (cse): no change
    "#]]
    .assert_eq(&stdout);
    assert!(code == 1 && stderr.contains("dumps of 3 passes only"), "{stderr}");
    let (_, without_input, _) = run_in(&scratch, "diff --log log");
    assert!(without_input.contains("first dump") && without_input.contains("@unused, removed"));
    assert_eq!(run_in(&scratch, "diff --log in.mlir").0, 2);
}

#[test]
fn the_dumps_of_a_compile_show_what_the_pass_moved() {
    let scratch = Scratch::new();
    scratch.write(
        "f.c",
        "void f(int *p, int n, int a) { for (int i = 0; i < n; i++) p[i] = a ^ 77; }",
    );
    let (code, _, stderr) = run_in(&scratch, "cc -plicm --dump-ir . gcc-12 -O2 -c f.c");
    assert_eq!(code, 0, "{stderr}");
    let dumps = files_in(scratch.root(), &["mlir"]).unwrap();
    let [after, before] = &dumps[..] else { panic!("{dumps:?}") };
    let (code, stdout, _) =
        run_in(&scratch, &format!("diff {} {}", before.display(), after.display()));
    let is_hoisted = |line: &str| line.contains("host.xor") && line.ends_with("(moved)");
    assert!(
        code == 1 && stdout.lines().any(is_hoisted) && !stdout.contains("host.store"),
        "{stdout}"
    );
    Checker::new(SIDEPASS.as_ref()).unwrap().check_file(after).unwrap();
}
