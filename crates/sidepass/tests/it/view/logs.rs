//! `view --log`, on the logs of real compilers.

use std::process::Command;

use serde_json::json;
use sidepass_harness::{Browser, Run, pypto};

use super::{fill, open, reopen, view};
use crate::support::{Scratch, sidepass};

/// Runs a command, and keeps its standard error as `log`.
fn record(folder: &Scratch, words: &str) {
    let (program, arguments) = words.split_once(' ').unwrap();
    let mut command = Command::new(program);
    command.current_dir(folder.root()).args(arguments.split(' '));
    folder.write("log", command.succeed().unwrap().stderr);
}

/// Each function of the list, as `diff --summary` spells it.
fn listed(browser: &mut Browser) -> Vec<String> {
    let script = "[...document.querySelectorAll('#items a')].map((link) => {
        let heading = link;
        while (heading.tagName !== 'H2') heading = heading.previousSibling;
        return `${heading.textContent}  @${link.firstChild.textContent}  ${link.lastChild.textContent}`;
    })";
    serde_json::from_value(browser.evaluate(script).unwrap()).unwrap()
}

fn run(folder: &Scratch, words: &str) -> std::process::Output {
    sidepass().current_dir(folder.root()).args(words.split(' ')).output().unwrap()
}

const SUM: &str = "int sum(int *a, int n, int k) {
    int s = 0;
    for (int i = 0; i < n; i++) s += a[i] * (k + 1);
    return s;
}
void greet(void) { __asm__(\"# hush\"); }
";

#[test]
fn a_log_of_clang_shows_what_the_summary_says() {
    let folder = Scratch::new();
    folder.write("sum.c", SUM);
    record(&folder, "clang-22 -O1 -c sum.c -mllvm -print-after-all");
    let browser = &mut open(&folder, "--log log --function sum");

    let summary = run(&folder, "diff --log log --summary --function sum").stdout;
    let summary = String::from_utf8(summary).unwrap();
    let lines: Vec<_> = summary.lines().filter_map(|line| Some(line.split_once(": ")?.1)).collect();
    assert!(lines.len() > 5 && lines.iter().any(|line| line.ends_with("in a loop")), "{summary}");
    assert_eq!(listed(browser), lines);
    for _ in &lines {
        let marked = "#sides .picked:is(.added, .removed, .changed, .moved)";
        assert!(!browser.texts_in_sight(marked).unwrap().is_empty());
        let lines = browser.texts("#sides .line").unwrap();
        assert!(!lines.iter().any(|line| line == "%:" || line.ends_with('=')), "{lines:?}");
        browser.press("]").unwrap();
    }

    reopen(browser, &folder, "--log log --pass sroa");
    assert!(listed(browser).iter().all(|line| line.contains("SROAPass  ")));
    assert_eq!(browser.texts(".before .removed").unwrap()[0], "%4 = alloca ptr, align 8");
    assert!(browser.texts(".after :is(.added, .changed)").unwrap().concat().contains("= phi i32"));

    assert!(view(&folder, "--log log").contains("hush"));
    assert!(!view(&folder, "--log log --no-source").contains("hush"));
}

const TWICE: &str = "func.func @twice(%x: i32) -> i32 {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}
func.func @plus_zero(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  return %same : i32
}
";

#[test]
fn a_log_of_mlir_has_each_change_under_its_pass() {
    let folder = Scratch::new();
    folder.write("in.mlir", TWICE);
    let pipeline = "--pass-pipeline=builtin.module(func.func(cse,canonicalize,cse))";
    let flags = "--mlir-disable-threading --mlir-print-ir-after-all";
    record(&folder, &format!("mlir-opt-22 in.mlir {pipeline} {flags}"));
    let browser = &mut open(&folder, "--log log in.mlir");

    let headings = browser.texts("#items h2").unwrap();
    assert!(matches!(&headings[..], [a, b] if a.contains("(cse)") && b.contains("(canonicalize)")));
    assert_eq!(browser.texts("#items a span").unwrap(), ["twice", "plus_zero"]);
    assert_eq!(browser.texts("#sides .removed").unwrap().len(), 1);
    fill(browser, "f", "canon");
    browser.press("Enter").unwrap();
    assert_eq!(browser.texts("#sides .removed").unwrap().len(), 2);

    for (words, complaint) in [
        ("--log log in.mlir --pass licm", "no change of the log fits"),
        ("--log log -o log", "would replace its input"),
        ("--log in.mlir", "has no dump"),
        ("in.mlir --pass cse", "--pass needs --log"),
    ] {
        let error = String::from_utf8(run(&folder, &format!("view {words}")).stderr).unwrap();
        assert!(error.contains(complaint), "{words}: {error}");
    }
}

#[test]
fn the_output_of_pypto_lists_only_passes_that_changed_a_graph() {
    let folder = Scratch::new();
    let mut dump = pypto::random_graph(2, 2);
    folder.write("out/Pass_01_Idle/Before_001_Idle_k.json", dump.to_string());
    folder.write("out/Pass_01_Idle/After_001_Idle_k.json", dump.to_string());
    folder.write("out/Pass_02_Busy/Before_002_Busy_k.json", dump.to_string());
    dump["functions"][0]["operations"][2]["opcode"] = json!("NEW");
    dump["functions"][0]["operations"][3]["latency"] = json!(777);
    folder.write("out/Pass_02_Busy/After_002_Busy_k.json", dump.to_string());
    let browser = &mut open(&folder, "--log out");

    assert!(matches!(&browser.texts("#items h2").unwrap()[..], [only] if only.contains("Busy")));
    assert_eq!(browser.texts(".after .changed mark").unwrap(), ["NEW", "latency"]);
}
