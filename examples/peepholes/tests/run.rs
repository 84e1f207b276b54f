//! Builds a program in which each rule fits, and runs it.

use std::collections::BTreeSet;

use sidepass_sdk::testing::CompileTest;

#[test]
fn each_rule_is_applied_and_keeps_the_results() {
    // Clang applies the first five itself, before any pass can look.
    for (compiler, left) in [("gcc", 10), ("clang-22", 5)] {
        let outcome = CompileTest::new(env!("CARGO_BIN_EXE_peepholes"), "peepholes")
            .compiler(compiler)
            .check("tests/rules.c");
        let messages = outcome.remarks.iter().filter_map(|remark| remark["message"].as_str());
        let rules: BTreeSet<&str> = messages.filter(|text| text.contains("became")).collect();
        assert_eq!(rules.len(), left, "{compiler}: {rules:#?}");
    }
}
