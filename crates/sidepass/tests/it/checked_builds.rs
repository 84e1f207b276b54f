//! The passes keep what a sanitizer finds, and need no library that the plain build does not.

use std::process::Command;

use sidepass_harness::{Run, read_remarks};

use crate::support::{HOSTS, Scratch, cc};

const SEARCH: &str = "long search(const char *a, const char *b, long n) {
    long i = 0; while (i < n && a[i] == b[i]) i++; return i; }";

#[test]
fn no_load_is_widened_under_a_check_that_could_see_it() {
    let android = "clang-22 --target=aarch64-linux-android34 -march=armv8.5-a+memtag";
    for (compiler, sanitizers) in [
        (android, "memtag-heap memtag-globals memtag-stack hwaddress"),
        ("clang-22", "address kernel-address memory thread dataflow type numerical"),
        ("gcc-12", "address kernel-address thread"),
    ] {
        for sanitizer in sanitizers.split(' ') {
            let scratch = Scratch::new();
            let (source, remarks) = (scratch.write("a.c", SEARCH), scratch.path("remarks"));
            let flags = format!("-O2 -c -fsanitize={sanitizer}");
            let compiler = cc("-p widen-compare", compiler).flags(&flags).remarks_to(&remarks);
            compiler.build(&source, &scratch.path("a.o")).unwrap();
            let kinds: Vec<_> =
                read_remarks(&remarks).unwrap().into_iter().map(|it| it.kind).collect();
            assert_eq!(kinds, ["missed"], "{compiler}");
        }
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_widened_loop_calls_no_library() {
    for host in HOSTS {
        let scratch = Scratch::new();
        let compiler = cc("-p widen-compare", host).flags("-m32 -march=i686 -fno-pic -O2 -c");
        let compiler = compiler.remarks_to(&scratch.path("remarks"));
        compiler.build(&scratch.write("a.c", SEARCH), &scratch.path("a.o")).unwrap();
        assert!(scratch.read("remarks").contains("applied"), "{host}");
        assert_eq!(Command::new("nm").arg("-u").arg(scratch.path("a.o")).text().unwrap(), "");
    }
}

#[test]
fn a_use_after_scope_is_still_found_after_licm() {
    let text = "int *volatile last;
        int main(int argc, char **argv) {
            for (int i = 0; i < argc + 1; i++) { int row[4] = {i}; last = &row[argc]; }
            return *last;
        }";
    for host in HOSTS {
        let scratch = Scratch::new();
        let (source, program) = (scratch.write("a.c", text), scratch.path("program"));
        cc("-p licm", host).flags("-O1 -fsanitize=address").build(&source, &program).unwrap();
        let ran = Command::new(program).env("ASAN_OPTIONS", "detect_leaks=0").output().unwrap();
        assert!(String::from_utf8_lossy(&ran.stderr).contains("stack-use-after-scope"), "{host}");
    }
}

#[test]
fn a_promise_is_shown_only_where_breaking_it_is_undefined() {
    let text = "int guarded(int x) { return x < __INT_MAX__ ? x + 1 : 0; }
        char *chosen(char *p, long i, int use) { return use ? p + i : 0; }";
    let scratch = Scratch::new();
    let compiler = cc("-p identity:at=loop --dump-ir", "clang-22").options([scratch.path("ir")]);
    compiler.flags("-O2 -c").build(&scratch.write("a.c", text), &scratch.path("a.o")).unwrap();
    let dumps = sidepass_harness::files_in(&scratch.path("ir"), &["mlir"]).unwrap();
    assert!(!dumps.is_empty());
    for ir in dumps.iter().map(|dump| std::fs::read_to_string(dump).unwrap()) {
        let has_promise = ir.contains("no_signed_wrap") || ir.contains("in_bounds");
        assert!(ir.contains("host.select") && !has_promise, "{ir}");
    }
}
