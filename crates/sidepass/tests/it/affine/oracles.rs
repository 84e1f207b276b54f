//! Small runs of the sweeps, and the sample files.

use std::fs;
use std::path::Path;

use sidepass_harness::affine::isl;
use sidepass_harness::affine::passes::{GuardCounts, check_nests};
use sidepass_harness::{Run, files_in, shared};

use crate::support::{SIDEPASS, sidepass};

#[test]
fn the_solver_agrees_with_isl() {
    let tally = isl::compare(0..1500).unwrap();
    assert_eq!(tally.unknown, 0);
    assert!(tally.only_rational > 50 && tally.with_huge_numbers > 50, "{tally}");
}

#[test]
fn generated_nests_leave_the_same_memory() {
    check_nests(Path::new(SIDEPASS), 0..40).unwrap();
}

#[test]
fn generated_nests_keep_fewer_guards_than_with_mlir() {
    let mut counts = GuardCounts::default();
    counts.add_nests(Path::new(SIDEPASS), 0..100).unwrap();
    assert!(counts.ours < counts.theirs, "{counts:?}");
}

#[test]
#[ignore = "reads ../shared"]
fn shared_corpus_keeps_fewer_guards_than_with_mlir() {
    let mut counts = GuardCounts::default();
    counts.add_folder(Path::new(SIDEPASS), &shared().join("mlir")).unwrap();
    assert!(counts.ours < counts.theirs, "{counts:?}");
}

#[test]
#[ignore = "reads ../shared"]
fn shared_files_keep_the_guards_that_they_state() {
    let files = files_in(&shared().join("affine"), &["mlir"]).unwrap();
    assert!(!files.is_empty());
    for file in files {
        let output = sidepass().args(["opt", "-p", "affine-simplify"]).arg(&file).text().unwrap();
        let left = format!("// ifs-after-simplify: {}", output.matches("affine.if").count());
        let source = fs::read_to_string(&file).unwrap();
        assert_eq!(source.lines().next(), Some(left.as_str()), "{}", file.display());
    }
}
