//! Builds a program that reads unset variables with the pass, and runs it.

use sidepass_sdk::testing::CompileTest;

#[test]
fn unset_variables_read_as_zero() {
    for level in ["-O0", "-O2"] {
        let test = CompileTest::new(env!("CARGO_BIN_EXE_zero-locals"), "zero-locals");
        let outcome = test.flags(&[level]).check("tests/leaks.c");
        assert_eq!((&*outcome.stdout, &*outcome.stderr), ("8.5\n", "0 3 0\n"), "at {level}");
    }
}
