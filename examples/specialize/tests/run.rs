//! Builds a program with the pass, and runs it.

use sidepass_sdk::testing::CompileTest;

#[test]
fn calls_with_constants_go_to_clones() {
    for compiler in ["g++", "clang++-22"] {
        for level in ["-O0", "-O2"] {
            let outcome = CompileTest::new(env!("CARGO_BIN_EXE_specialize"), "specialize")
                .compiler(compiler)
                .flags(&[level, "-g"])
                .check("tests/calls.cpp");
            let applied = outcome.remarks.iter().filter(|remark| remark["kind"] == "applied");
            let lines: Vec<_> = applied.map(|remark| &remark["line"]).collect();
            assert_eq!(lines, [16, 17, 18, 21], "{compiler} {level}: {:#?}", outcome.remarks);
            assert_eq!(outcome.count("missed"), 3, "{compiler} {level}: {:#?}", outcome.remarks);
        }
    }
}

#[test]
fn calls_among_handlers_are_replaced() {
    for (compiler, program) in
        [("clang++-22", "tests/handler.cpp"), ("g++", "tests/learnt_later.cpp")]
    {
        let outcome = CompileTest::new(env!("CARGO_BIN_EXE_specialize"), "specialize")
            .compiler(compiler)
            .flags(&["-O2"])
            .check(program);
        assert!(outcome.count("applied") > 0, "{compiler} {program}: {:#?}", outcome.remarks);
    }
}

#[test]
fn a_function_that_forwards_its_arguments_is_not_cloned() {
    let outcome = CompileTest::new(env!("CARGO_BIN_EXE_specialize"), "specialize")
        .compiler("gcc")
        .flags(&["-O2"])
        .check("tests/forwarded.c");
    assert_eq!(outcome.count("applied"), 0, "{:#?}", outcome.remarks);
}
