//! Builds a program of two units with the pass, runs it, and joins the graphs.

use std::process::Command;

use sidepass_sdk::testing::CompileTest;

const PASS: &str = env!("CARGO_BIN_EXE_call-graph");
const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/");

const EXPECTED: &str = r#"digraph calls {
  "main.c:helper" -> "steps";
  "main" -> "(through a pointer)";
  "main" -> "main.c:helper";
  "main" -> "printf";
  "steps" -> "steps.c:helper";
  "steps" -> "steps";
}
"#;

#[test]
fn joins_the_graphs_of_two_units() {
    let test = CompileTest::new(PASS, "call-graph").flags(&["-O0", &format!("{TESTS}steps.c")]);
    let outcome = test.check("tests/main.c");
    assert_eq!(outcome.stdout, "8\n");
    let dot = Command::new(PASS).arg("dot").arg(outcome.folder().join("call-graph")).output();
    assert_eq!(String::from_utf8(dot.unwrap().stdout).unwrap().replace(TESTS, ""), EXPECTED);
}
