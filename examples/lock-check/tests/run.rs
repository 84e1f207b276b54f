//! Builds a program with the pass, and reads the warnings.

use sidepass_sdk::testing::CompileTest;

#[test]
fn warns_of_each_leak_and_of_nothing_else() {
    for compiler in ["gcc", "clang-22"] {
        let outcome = CompileTest::new(env!("CARGO_BIN_EXE_lock-check"), "lock-check")
            .compiler(compiler)
            .check("tests/locks.c");
        let warnings = outcome.diagnostics.lines().filter(|line| line.contains("warning:"));
        let mut warned: Vec<_> = warnings.filter_map(|line| line.split('\'').nth(1)).collect();
        warned.sort();
        let expected = [
            "leaks_always",
            "leaks_early",
            "leaks_one_of_many",
            "leaks_through_wrapper",
            "leaks_when_tried",
        ];
        assert_eq!(warned, expected, "{}", outcome.diagnostics);
    }
}
