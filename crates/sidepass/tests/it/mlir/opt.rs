//! Reading, verifying and writing.

use std::fs;
use std::path::PathBuf;

use expect_test::expect;
use sidepass_harness::mlir::{self, Checker};
use sidepass_harness::{Run, check_all, files_in, root, test_binary};
use sidepass_ir::text;

use super::survive::survive;
use super::{function, opt, run, run_in};
use crate::support::{SIDEPASS, Scratch};

fn samples() -> Vec<PathBuf> {
    files_in(&root().join("tests/mlir"), &["mlir"]).unwrap()
}

fn check_files(files: impl Iterator<Item = PathBuf>) {
    let names = files.map(|file| file.display().to_string());
    check_all(names, |file| Checker::new(SIDEPASS.as_ref())?.check_file(file.as_ref())).unwrap();
}

#[test]
fn every_syntax_means_to_mlir_what_it_meant_before() {
    check_files(samples().into_iter());
}

#[test]
#[ignore = "reads ../shared"]
fn shared_mlir_files_round_trip() {
    check_files(mlir::corpus().unwrap().into_iter().step_by(10));
}

#[test]
fn native_ops_read_the_same_in_both_forms() {
    for name in ["arith.mlir", "memref.mlir"] {
        let file = root().join("tests/mlir").join(name);
        let generic = mlir::mlir_opt().arg("--mlir-print-op-generic").arg(&file).text().unwrap();
        assert_eq!(
            opt(&generic, "-pnormalize"),
            opt(&fs::read_to_string(file).unwrap(), "-pnormalize")
        );
    }
}

#[test]
fn invalid_files_are_refused_with_their_place_as_mlir_refuses_them() {
    let table = fs::read_to_string(root().join("tests/mlir/invalid.txt")).unwrap();
    for line in table.lines().filter(|line| !line.starts_with("//")) {
        let (source, message) = line.split_once(" ==> ").unwrap();
        let ops = source.strip_prefix("F(").and_then(|rest| rest.strip_suffix(')'));
        let scratch = Scratch::new();
        let file = scratch.write("in.mlir", ops.map_or(source.into(), function));
        let (code, _, stderr) = run_in(&scratch, "opt in.mlir");
        let place = format!("in.mlir:{}:", if ops.is_some() { 2 } else { 1 });
        assert!(
            code == 2 && stderr.contains(message) && stderr.contains(&place),
            "{line}\n{stderr}"
        );
        assert!(stderr.contains('^'), "{stderr}");
        assert!(!mlir::mlir_opt().arg(file).outcome().unwrap().status.success(), "{line}");
    }
}

#[test]
fn an_error_shows_its_line() {
    let (_, _, stderr) =
        run(&[("in.mlir", &function("  %x = arith.addi %a, %b : i32"))], "opt in.mlir");
    expect![[r#"
        sidepass: error: in.mlir:2:23: '%b' is not defined
          |
        2 |   %x = arith.addi %a, %b : i32
          |                       ^
    "#]]
    .assert_eq(&stderr);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for file in samples() {
        let source = fs::read_to_string(file).unwrap();
        assert_eq!(opt(&format!("\u{feff}{}", source.replace('\n', "\r\n")), ""), opt(&source, ""));
    }
}

#[test]
fn bytecode_and_other_encodings_are_named() {
    let scratch = Scratch::new();
    let text = scratch.write("in.mlir", function(""));
    scratch.write(
        "in.mlirbc",
        mlir::mlir_opt().arg("--emit-bytecode").arg(text).succeed().unwrap().stdout,
    );
    assert!(run_in(&scratch, "opt in.mlirbc").2.contains("--mlir-print-op-generic in.mlirbc"));
    scratch.write("latin.mlir", b"\n// caf\xe9");
    assert!(run_in(&scratch, "opt latin.mlir").2.contains("latin.mlir:2:7: the file is not UTF-8"));
}

#[test]
fn parts_are_read_alone_and_every_error_is_reported() {
    let parts = |texts: &[&str]| texts.join("// -----\n");
    let good = function("");
    assert_eq!(
        opt(&parts(&[&good, &good]), "--split-input-file").matches("func.func @f").count(),
        2
    );

    let scratch = Scratch::new();
    scratch.write("in.mlir", parts(&["nonsense\n", &good, &function("return %x : i8")]));
    scratch.write("out.mlir", "old");
    let (code, _, stderr) = run_in(&scratch, "opt --split-input-file in.mlir -o out.mlir");
    assert!(
        code == 2 && stderr.contains("in.mlir:1:1") && stderr.contains("in.mlir:9:8"),
        "{stderr}"
    );
    assert_eq!(scratch.read("out.mlir"), "old");
}

#[test]
fn what_verbatim_ops_leave_open_is_refused_with_the_way_out() {
    let ambiguous = "hw.module @m() {\n  sv.always posedge %clock {\n    sv.finish 1\n  }\n  %clock = hw.wire\n}";
    for (source, flags, place) in
        [(ambiguous, "", "in.mlir:2:21"), ("\nmy.op 1", "--generic", "in.mlir:2:1")]
    {
        let (code, _, stderr) = run(&[("in.mlir", source)], &format!("opt in.mlir {flags}"));
        assert!(
            code == 2 && stderr.contains(place) && stderr.contains("--mlir-print-op-generic"),
            "{stderr}"
        );
    }
}

#[test]
fn deep_nesting_works_up_to_the_limit_and_is_refused_past_it() {
    let nests: [fn(usize) -> String; 6] = [
        |n| format!("{}{}", "\"a.b\"() ({\n".repeat(n), "}) : () -> ()\n".repeat(n)),
        |n| format!("{}a.c\n{}", "a.b {\n".repeat(n), "}\n".repeat(n)),
        |n| function(&format!("{}{}", "scf.if %c {".repeat(n), "}".repeat(n))),
        |n| format!("#a = {}{}", "[".repeat(n), "]".repeat(n)),
        |n| format!("!a = {}i1{}", "tuple<".repeat(n), ">".repeat(n)),
        |n| format!("#a = affine_map<(i) -> ({}i{})>", "(".repeat(n), ")".repeat(n)),
    ];
    for nest in nests {
        opt(&nest(text::MAX_NESTING - 5), "-pnormalize");
        let (code, _, stderr) = run(&[("in.mlir", &nest(100_000))], "opt in.mlir");
        assert!(code == 2 && stderr.contains("levels deep") && stderr.len() < 2000, "{stderr}");
    }
}

#[test]
fn aliases_that_would_expand_without_end_stay_aliases() {
    let chain: String = (1..5000).map(|n| format!("#a{n} = [#a{0}, #a{0}]\n", n - 1)).collect();
    let source = |leaf| format!("#a0 = {leaf}\n{chain}\"a.b\"() {{k = #a4999}} : () -> ()");
    assert!(opt(&source(1), "-pnormalize").len() < 1 << 20);
    let (code, stdout, _) =
        run(&[("a.mlir", &source(1)), ("b.mlir", &source(2))], "diff a.mlir b.mlir");
    assert!(code == 1 && stdout.len() < 1 << 14, "{code}");
}

#[test]
fn damaged_files_and_the_fuzzers_findings_cause_no_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    for file in samples() {
        let source = fs::read_to_string(file).unwrap();
        let tokens: Vec<_> = source.split_inclusive([' ', '(', ')', '<', ',']).collect();
        for _ in 0..100 {
            let mut damaged = tokens.clone();
            damaged[rng.usize(..tokens.len())] =
                if rng.bool() { "" } else { tokens[rng.usize(..tokens.len())] };
            survive(&damaged.concat());
        }
    }
    for file in files_in(&root().join("fuzz/findings"), &["mlir"]).unwrap() {
        survive(&fs::read_to_string(file).unwrap());
    }
}

#[test]
fn a_users_binary_gives_back_what_it_did_not_touch() {
    let flags = format!("--server {} -panswer", test_binary("test-passes").unwrap().display());
    for file in samples() {
        let source = fs::read_to_string(file).unwrap();
        assert_eq!(opt(&source, &flags), opt(&source, ""));
    }
}
