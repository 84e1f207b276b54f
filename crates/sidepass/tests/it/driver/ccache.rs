//! ccache hits when nothing changed, and only then.

use super::{Shell, assert_mentions};

/// Compiles `one.c` through ccache, and says how that went and what `one` returns.
fn build(shell: &Shell, options: &str) -> String {
    shell.run(&format!(
        "ccache -z >/dev/null; rm -f one.o
         sidepass cc {options} -c one.c
         ccache --print-stats | grep -qP 'cache_hit\\t1' && printf 'hit ' || printf 'miss '
         gcc main.c one.o two.c && ./a.out | cut -d' ' -f1"
    ))
}

#[test]
fn a_change_of_pass_option_or_plan_misses() {
    let shell = Shell::new();
    let build = |pass: &str| build(&shell, &format!("--server test-passes -p {pass} ccache gcc"));
    assert_eq!(build("answer:value=7"), "miss 7");
    assert_eq!(build("answer:value=7"), "hit 7");
    assert_eq!(build("answer:value=8"), "miss 8");
    assert_eq!(build("identity"), "miss 4242");
    for (plan, expected) in [("1", "miss 1"), ("2", "miss 2"), ("1", "hit 1")] {
        shell.write("plan", plan);
        assert_eq!(build("answer:from=plan"), expected);
    }
}

#[test]
fn a_change_of_pass_binary_misses() {
    let shell = Shell::new();
    let options = "--server mine -p answer:value=7 ccache gcc";
    shell.run("cp $(type -P test-passes) mine");
    assert_eq!(build(&shell, options), "miss 7");
    shell.run("cp mine copy && mv copy mine");
    assert_eq!(build(&shell, options), "hit 7");
    shell.run("echo >>mine");
    assert_eq!(build(&shell, options), "miss 7");
}

#[test]
fn a_compile_that_must_write_remarks_misses() {
    let shell = Shell::new();
    for lines in 1..=2 {
        assert_eq!(build(&shell, "$ANSWER --remarks remarks ccache gcc"), "miss 7");
        assert_eq!(shell.read("remarks").lines().count(), lines);
    }
}

#[test]
fn ccache_may_go_by_the_compilers_name() {
    let shell = Shell::new();
    shell.run("mkdir bin && ln -s $(type -P ccache) bin/gcc");
    assert_eq!(build(&shell, "$ANSWER bin/gcc"), "miss 7");
    assert_eq!(build(&shell, "$ANSWER bin/gcc"), "hit 7");
}

#[test]
fn a_compiler_that_only_ccache_finds_is_not_run_without_the_passes() {
    let shell = Shell::new();
    shell.run("mkdir bin && ln -s $(type -P gcc) bin/hidden-gcc");
    let stderr = shell.fail("CCACHE_PATH=$PWD/bin sidepass cc $ANSWER ccache hidden-gcc -c one.c");
    assert_mentions(&stderr, &["cannot find the compiler hidden-gcc"]);
}
