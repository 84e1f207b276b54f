//! Builds a program with the pass, runs it, and reads its log.

use std::collections::BTreeSet;
use std::ops::Range;

use sidepass_sdk::testing::CompileTest;

/// Each function, and the bytes of its argument that it must read and write.
const EXPECTED: [(&str, Range<u64>, Range<u64>); 11] = [
    ("scalar", 4..8, 0..4),
    ("assign", 40..80, 0..40),
    ("clear", 0..0, 0..40),
    ("library", 9..16, 1..8),
    ("by_value", 0..40, 0..0),
    ("field", 1..2, 0..0),
    ("set_field", 0..0, 1..2),
    ("add", 0..4, 0..4),
    ("exchange", 8..16, 8..16),
    ("extended", 0..10, 16..26),
    ("assembly", 4..8, 0..0),
];

#[test]
fn no_access_is_missed() {
    for (compiler, level) in
        [("gcc", "-O0"), ("gcc", "-O2"), ("clang-22", "-O0"), ("clang-22", "-O2")]
    {
        let outcome = CompileTest::new(env!("CARGO_BIN_EXE_trace-memory"), "trace-memory")
            .compiler(compiler)
            .flags(&[level])
            .check("tests/accesses.c");
        let log = std::fs::read_to_string(outcome.folder().join("trace-memory.tsv")).unwrap();
        let number = |text: &str| u64::from_str_radix(&text.trim()[2..], 16).unwrap();
        let start = number(&outcome.stderr);
        let touched = |function: &str, kind: &str| -> BTreeSet<u64> {
            let lines = log.lines().map(|line| line.split('\t').collect::<Vec<_>>());
            let own = lines.filter(|fields| fields[0] == kind && fields[3] == function);
            let bytes = own.flat_map(|it| (number(it[1])..).take(it[2].parse().unwrap()));
            bytes.map(|byte| byte.wrapping_sub(start)).filter(|&offset| offset < 80).collect()
        };
        for (function, read, written) in EXPECTED {
            for (kind, wanted) in [("r", read), ("w", written)] {
                let found = touched(function, kind);
                // Clang reaches a bit-field by way of its whole unit, and a long double has padding.
                let may_be_more = function.contains("field") || function == "extended";
                let wanted = BTreeSet::from_iter(wanted);
                let fits = if may_be_more { found.is_superset(&wanted) } else { found == wanted };
                assert!(fits, "{compiler} {level} {function} {kind}: {found:?}");
            }
        }
    }
}
