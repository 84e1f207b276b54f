//! `sidepass bisect`.

use std::os::unix::process::CommandExt;

use rustix::process::{Pid, Signal, kill_process_group};

use super::{Shell, assert_mentions, wait_until};

const BUILD: &str = "sidepass cc $ANSWER gcc *.c";

fn bisect(options: &str, test: &str) -> String {
    format!("sidepass bisect {options} -- bash -c '{test}'")
}

#[test]
fn ends_at_one_function_and_its_diff() {
    let found = Shell::new().run(&bisect("", &format!("{BUILD} && ./a.out | grep 4242$")));
    assert_mentions(&found, &["this edit alone, of 2", "pass 'answer' in function 'two' of two.c"]);
    let is_added = |line: &str| line.starts_with('+') && line.contains("value = 7");
    assert!(found.lines().any(is_added), "{found}");
}

#[test]
fn finds_edits_that_only_fail_together() {
    let found = Shell::new().run(&bisect("", &format!("{BUILD} && ./a.out | grep 4242")));
    assert_mentions(&found, &["these 2 edits together", "'one'", "'two'"]);
}

#[test]
fn a_hang_counts_as_a_failure() {
    let shell = Shell::new().warm();
    let found =
        shell.run(&bisect("--timeout 8", &format!("{BUILD} && ./a.out | grep ^4242 || sleep 999")));
    assert_mentions(&found, &["function 'one'"]);
    wait_until("every process has ended", || !shell.has_processes());
}

#[test]
fn says_why_there_is_nothing_to_find() {
    let shell = Shell::new();
    for (test, reason) in [
        (BUILD.to_owned(), "passes with every edit"),
        ("gcc *.c; echo oh dear; false".to_owned(), "no pass changed a function"),
        (format!("{BUILD}; false"), "fails even with no edit"),
        (format!("test -e app || {BUILD} -o app; ./app | grep 4242"), "must rebuild"),
    ] {
        assert_mentions(&shell.fail(&bisect("", &test)), &[reason]);
    }
}

#[test]
fn ctrl_c_ends_the_test_and_cleans_up() {
    let shell = Shell::new();
    let script =
        format!("mkdir tmp; TMPDIR=$PWD/tmp exec {} 2>said", bisect("", "touch begun; sleep 999"));
    let mut search = shell.command(&script).process_group(0).spawn().unwrap();
    wait_until("the test has begun", || shell.path("begun").exists());
    kill_process_group(Pid::from_child(&search), Signal::INT).unwrap();
    assert!(!search.wait().unwrap().success());
    wait_until("every process has ended", || !shell.has_processes());
    assert_eq!(shell.run("ls tmp"), "");
}
