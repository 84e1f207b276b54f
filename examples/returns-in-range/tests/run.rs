//! Builds a program that uses the attribute, and runs it.

use sidepass_sdk::testing::CompileTest;

fn with_lower_bound(low: &str) -> [CompileTest; 2] {
    ["gcc", "clang-22"].map(|compiler| {
        let test = CompileTest::new(env!("CARGO_BIN_EXE_returns-in-range"), "returns-in-range");
        test.compiler(compiler).flags(&["-O2", &format!("-DLOW={low}")])
    })
}

#[test]
fn only_a_result_out_of_range_stops_the_program() {
    for test in with_lower_bound("-100") {
        let outcome = test.check("tests/percent.c");
        assert_eq!(outcome.diagnostics, "", "the compiler must know the attribute");
        assert_eq!(outcome.stdout, "-100 100\n");
        assert_eq!(outcome.stderr, "change returned 120, out of its range\nstopped\n");
    }
}

#[test]
fn bad_arguments_are_an_error() {
    for test in ["101", "\"none\""].into_iter().flat_map(with_lower_bound) {
        let errors = test.check_rejected("tests/percent.c");
        assert!(
            errors.contains("percent.c:6:") && errors.contains("takes two integers"),
            "{errors}"
        );
    }
}
