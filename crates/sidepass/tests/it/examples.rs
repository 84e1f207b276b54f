//! The passes of `examples/` on code that is hard to instrument. Each also has tests of its own.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use sidepass_harness::cases::Case;
use sidepass_harness::{Compiler, FileTest, Run, check_all, root, test_binary};

use crate::support::{HOSTS, MAIN_HOSTS, Scratch, cc};

const INSTRUMENTS: [&str; 3] = ["zero-locals", "edge-coverage", "trace-calls"];

fn with_examples(examples: &[&str], host: &str) -> Compiler {
    let options = |&name: &&str| -> [OsString; 4] {
        ["--server".into(), test_binary(name).unwrap().into(), "-p".into(), name.into()]
    };
    cc("--verify", host).options(examples.iter().flat_map(options))
}

/// Builds and runs one of the odd programs, and returns the folder in which it ran.
fn run_odd(example: &str, host: &str, file: &str) -> Scratch {
    let test = FileTest::read(&root().join("tests/files/identity").join(file)).unwrap();
    run(&with_examples(&[example], host).flags(&test.language_flags()), test.path())
}

fn run(compiler: &Compiler, source: &Path) -> Scratch {
    let scratch = Scratch::new();
    compiler.flags("-O2").build(source, &scratch.path("program")).unwrap();
    compiler.run(&scratch.path("program")).current_dir(scratch.root()).succeed().unwrap();
    scratch
}

fn count_lines(text: &str, wanted: &str) -> usize {
    text.lines().filter(|line| line.trim_start().starts_with(wanted)).count()
}

#[test]
fn odd_programs_survive_instrumentation() {
    for host in HOSTS {
        FileTest::check_odd_programs(&with_examples(&INSTRUMENTS, host).flags("-O2 -g")).unwrap();
    }
    FileTest::check_odd_programs(&with_examples(&INSTRUMENTS, HOSTS[0]).flags("-O0")).unwrap();
}

#[test]
fn odd_programs_survive_the_other_examples() {
    let rewrites = ["peepholes", "merge-blocks", "specialize", "encrypt-strings", "compare-log"];
    for host in MAIN_HOSTS {
        for examples in [&rewrites[..], &["trace-memory"]] {
            FileTest::check_odd_programs(&with_examples(examples, host).flags("-O2")).unwrap();
        }
    }
}

#[test]
fn every_traced_entry_has_an_exit_across_exceptions_and_coroutines() {
    for host in MAIN_HOSTS {
        for file in ["classes.cpp", "coroutine.cpp"] {
            let log = run_odd("trace-calls", host, file).read("trace-calls.log");
            let exits = count_lines(&log, "<") + count_lines(&log, "!");
            assert!(exits > 10 && exits == count_lines(&log, ">"), "{host} {file}:\n{log}");
        }
    }
}

#[test]
fn calls_from_all_threads_are_traced() {
    let log = run_odd("trace-calls", HOSTS[0], "threads.c").read("trace-calls.log");
    assert_eq!([count_lines(&log, "> add"), count_lines(&log, "< add")], [4000, 4000]);
}

#[test]
fn edges_are_counted_across_setjmp_and_computed_goto() {
    for host in HOSTS {
        let report = run_odd("edge-coverage", host, "abnormal_edges.c").read("edge-coverage.tsv");
        let counts = |function: &str| {
            let line = report.lines().find(|line| line.starts_with(function)).unwrap();
            line.rsplit('\t').next().unwrap().split(' ').collect::<Vec<_>>()
        };
        // It is called 3 + 7 + 9 times, and jumps out of two of those calls.
        assert_eq!(counts("fail_at")[0], "19", "{host}");
        assert!(counts("retries")[1..].contains(&"2"), "{host}:\n{report}");
        assert_eq!(
            counts("interpret").iter().filter(|count| **count == "2").count(),
            2,
            "{report}"
        );
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn naked_functions_and_ifunc_resolvers_are_left_alone() {
    for host in HOSTS {
        let log = run_odd("trace-calls", host, "naked_and_ifunc.c").read("trace-calls.log");
        let mut entered: Vec<&str> =
            log.lines().filter_map(|line| line.trim().strip_prefix("> ")).collect();
        entered.sort();
        assert_eq!(entered, ["main", "total", "triple_plainly"], "{host}");
        let report = run_odd("edge-coverage", host, "naked_and_ifunc.c").read("edge-coverage.tsv");
        assert!(!report.contains("choose_triple") && !report.contains("add_naked"), "{report}");
    }
}

#[test]
fn an_attribute_opts_a_function_out() {
    let scratch = Scratch::new();
    let source = scratch.write(
        "opt_out.c",
        r#"
        #ifdef __clang__
        #define sidepass_skip annotate("sidepass_skip")
        #endif
        int seen(int x) { return x - 2; }
        __attribute__((sidepass_skip)) int skipped(int x) { return seen(x + 1); }
        __attribute__((no_instrument_function)) int bare(int x) { return skipped(x + 1); }
        int main(void) { return bare(0); }
        "#,
    );
    for host in HOSTS {
        let log = run(&with_examples(&["trace-calls"], host), &source).read("trace-calls.log");
        assert_eq!(log, "> main\n  > seen\n  < seen\n< main\n", "{host}");
    }
}

#[test]
fn afl_sees_a_different_map_for_a_different_path() {
    let scratch = Scratch::new();
    let text =
        "int main(int argc, char **argv) { if (argv[1][0] == 'a') return argc - 2; return 0; }";
    let program = scratch.path("program");
    let compiler = with_examples(&["edge-coverage"], HOSTS[0]);
    compiler.build(&scratch.write("branch.c", text), &program).unwrap();
    let map = |word| sidepass_harness::afl_map(Command::new(&program).arg(word)).unwrap();
    assert_eq!(map("apple"), map("apricot"));
    assert_ne!(map("apple"), map("pear"));
}

#[test]
#[ignore = "reads ../shared"]
fn shared_odd_cases_survive_instrumentation() {
    let compiler = with_examples(&INSTRUMENTS, HOSTS[0]);
    let mut cases = Case::all(&compiler).unwrap();
    cases.retain(|case| case.to_string().starts_with("shape_"));
    check_all(cases, |case| case.check(&compiler, "-O2")).unwrap();
}
