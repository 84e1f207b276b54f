//! Builds a program with the pass, runs it, and reads its log.

use sidepass_sdk::testing::CompileTest;

#[test]
fn logs_integers_floats_switches_and_strings() {
    for compiler in ["gcc", "clang-22"] {
        let outcome = CompileTest::new(env!("CARGO_BIN_EXE_compare-log"), "compare-log")
            .compiler(compiler)
            .check("tests/magic.c");
        let log = std::fs::read_to_string(outcome.folder().join("compare-log.tsv")).unwrap();
        let mut operands: Vec<String> =
            (log.lines().map(|line| line.split('\t').collect::<Vec<_>>()))
                .map(|fields| [fields[0], fields[2], fields[3]].join(" "))
                .collect();
        operands.sort();
        let expected = [
            "float 0.25 2.5",
            "int -7 123456",
            "memcmp GIF\\x01 GIF\\x01",
            "strcmp GIF\\x01 GIF\\x01",
            "switch -7 300",
            "switch -7 4000",
            "switch -7 50000",
        ];
        assert_eq!(operands, expected, "{compiler}:\n{log}");
        assert!(log.contains("magic.c:11:"), "{log}");
    }
}
