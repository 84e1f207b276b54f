//! Builds a program with the pass, runs it, and reads its report.

use sidepass_sdk::testing::CompileTest;

#[test]
fn counts_each_way_that_a_branch_goes() {
    let test = CompileTest::new(env!("CARGO_BIN_EXE_edge-coverage"), "edge-coverage");
    let outcome = test.check("tests/classify.c");
    let report = std::fs::read_to_string(outcome.folder().join("edge-coverage.tsv")).unwrap();
    let counts = |function: &str| {
        let line = report.lines().find(|line| line.split('\t').next() == Some(function))?;
        let mut counts: Vec<u8> =
            line.rsplit('\t').next()?.split(' ').flat_map(str::parse).collect();
        counts[1..].sort();
        Some(counts)
    };
    assert_eq!(counts("sign"), Some(vec![5, 2, 3]));
    assert_eq!(counts("main"), Some(vec![1, 1, 5]));
    assert_eq!(counts("never_called"), Some(vec![0, 0, 0]));
    assert_eq!(counts("opted_out"), None);
}
