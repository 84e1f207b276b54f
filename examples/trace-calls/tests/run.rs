//! Builds a program with the pass, runs it, and reads its log.

use sidepass_sdk::testing::CompileTest;

const EXPECTED: &str = "\
> main
  > thrower
  < thrower
  > without_handler
    > with_destructor
      > thrower
      ! thrower
      > cleanup
      < cleanup
    ! with_destructor
  ! without_handler
< main
";

#[test]
fn logs_returns_and_exceptions() {
    for level in ["-O0", "-O2"] {
        let test = CompileTest::new(env!("CARGO_BIN_EXE_trace-calls"), "trace-calls");
        let outcome = test.compiler("g++").flags(&[level]).check("tests/throws.cpp");
        let log = std::fs::read_to_string(outcome.folder().join("trace-calls.log")).unwrap();
        assert_eq!(log, EXPECTED, "at {level}");
    }
}
