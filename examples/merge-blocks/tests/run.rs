//! Builds a program with twins and near twins, and runs it.

use sidepass_sdk::testing::CompileTest;

#[test]
fn only_blocks_that_mean_the_same_are_merged() {
    for compiler in ["gcc", "clang-22"] {
        let outcome = CompileTest::new(env!("CARGO_BIN_EXE_merge-blocks"), "merge-blocks")
            .compiler(compiler)
            .check("tests/twins.c");
        let merged: Vec<_> = outcome.remarks.iter().map(|remark| &remark["function"]).collect();
        assert_eq!(merged, ["twins"], "{compiler}");
    }
}
