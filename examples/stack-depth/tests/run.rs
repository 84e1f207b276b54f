//! Builds a program of two units, and checks the report against the compiler's own figures.

use std::path::Path;
use std::process::Command;

use sidepass_sdk::testing::CompileTest;

#[test]
fn frames_agree_with_the_compiler_and_add_up_across_units() {
    let [main, leaves] =
        ["tests/main.c", "tests/leaves.c"].map(|it| Path::new(it).canonicalize().unwrap());
    for compiler in ["gcc", "clang-22"] {
        let outcome = CompileTest::new(env!("CARGO_BIN_EXE_stack-depth"), "stack-depth")
            .compiler(compiler)
            .flags(&["-O2", leaves.to_str().unwrap()])
            .check(&main);
        let mut plain = Command::new(compiler);
        plain.args(["-O2", "-c", "-fstack-usage"]).args([&main, &leaves]);
        assert!(plain.current_dir(outcome.folder()).status().unwrap().success());
        let read = |file| std::fs::read_to_string(outcome.folder().join(file)).unwrap();
        let usage = read("main.su") + &read("leaves.su");
        let frame = |name: &str| -> u64 {
            let (_, rest) = usage.split_once(&format!(":{name}\t")).expect(&usage);
            rest.split('\t').next().unwrap().parse().unwrap()
        };

        let mut report = Command::new(env!("CARGO_BIN_EXE_stack-depth"));
        let report = report.args(["report", "stack-depth"]).current_dir(outcome.folder());
        let report = String::from_utf8(report.output().unwrap().stdout).unwrap();
        let (own, deep) = (frame("both"), frame("deep"));
        assert!(
            deep > 4000 && report.contains(&format!("both\t{own}\t{}\t\n", own + deep)),
            "{report}"
        );
        let main = report.lines().find(|line| line.starts_with("main\t")).unwrap();
        assert!(main.ends_with("alloca library pointer recursion"), "{report}");
    }
}
