//! Where passes run, and what the user hears when one does not.

use sidepass_harness::{Behaviour, root};

use super::{build, gccs, with_passes};
use crate::support::{Scratch, cc};

const SOURCE: &str = r#"
static int twice(int n) { return 2 * n; }
int sum(int n) { int total = 0; for (int i = 0; i < n; i++) total += twice(i) + 3 * 4; return total; }
__attribute__((sidepass_skip)) int opted_out(void) { return 1; }
"#;

/// What the compiler prints.
fn messages(options: &str, compiler: &str) -> String {
    build(&cc(options, compiler).flags("-c -Werror"), "a.c", SOURCE).diagnostics
}

#[test]
fn each_place_sees_its_functions() {
    for host in gccs() {
        for (place, level, counts) in [
            ("early", "-O0", "2 seen, 0 changed, 1 skipped (marked sidepass_skip: 1)"),
            ("unit", "-O2", "2 seen"),
            ("loop", "-O2", "1 seen"),
            ("late", "-O0", "2 seen"),
            ("before:fre:1", "-O2", "2 seen"),
            ("after:pre", "-O2", "1 seen"),
            ("after:fixup_cfg:2", "-O2", "2 seen"),
        ] {
            let stats = messages(
                &format!("--stats --verify -p identity:at={place}"),
                &format!("{host} {level}"),
            );
            assert!(stats.contains(&format!("functions: {counts}")), "{host} {place}: {stats}");
        }
    }
}

#[test]
fn a_pass_can_take_the_place_of_one_of_gccs() {
    let assembly = |options: &str, flags: &str| {
        let source = "\nvoid add(int *restrict a, int *restrict b) { for (int i = 0; i < 64; i++) a[i] += b[i]; }";
        build(&cc(options, "gcc-12 -O3 -S").flags(flags), "a.c", source).scratch.read("program")
    };
    let replaced = assembly("-p identity:at=instead:vect", "-fno-tree-slp-vectorize");
    assert!(
        !replaced.contains("xmm")
            && assembly("-p identity", "-fno-tree-slp-vectorize").contains("xmm")
    );
}

#[test]
fn a_pass_that_never_ran_says_why_and_passes_werror() {
    for (options, flags, reason) in [
        ("-p widen-compare", "-O0", "GCC runs no loop passes at -O0 and -Og"),
        ("-p widen-compare", "-Og", "GCC runs no loop passes at -O0 and -Og"),
        ("-p identity:at=after:pre", "-O0", "at this -O level"),
        ("-p identity:at=after:cfg", "-O2", "not in SSA form"),
    ] {
        let printed = messages(options, &format!("gcc-12 {flags}"));
        assert!(
            printed.contains("never ran on") && printed.contains(reason),
            "{options} {flags}: {printed}"
        );
    }
    assert!(!messages("-p widen-compare", "gcc-12 -O2").contains("never ran"));
}

#[test]
fn a_place_that_gcc_lacks_is_refused() {
    let scratch = Scratch::new();
    let source = scratch.write("a.c", "int x;");
    for (place, reason) in [
        ("after:nonesuch", "GCC has no pass 'nonesuch'"),
        ("after:fre:99", "has only"),
        ("before:ira", "does not work on one function's GIMPLE"),
        ("instead:ssa", "cannot compile without"),
        ("instead:resx", "cannot compile without"),
    ] {
        let compiler = cc(&format!("-p identity:at={place}"), "gcc-12 -c");
        let failure = format!("{:#}", compiler.build(&source, &scratch.path("a.o")).unwrap_err());
        assert!(failure.contains(reason), "{place}: {failure}");
    }
}

/// `cargo xtask sweep places` tries all the others.
#[test]
fn edits_at_delicate_places_work_or_are_declined() {
    let places = ["after:local-fnsummary", "before:vect", "instead:vect", "after:isel"];
    let scrambles = places.map(|at| format!("-p scramble:at={at}")).join(" ");
    let passes = format!("-p widen-compare:at=after:isel {scrambles}");
    let compiler = with_passes(&passes, "gcc-12").flags("-O3 -w -fopenmp-simd");
    let source = root().join("tests/files/identity/lowered_late.c");
    let remarks = Behaviour::plain(&compiler, &source).unwrap().check(&compiler, &source).unwrap();
    assert!(remarks.iter().any(|remark| remark.message.contains("takes no edit")));
    assert!(remarks.iter().any(|remark| remark.pass == "widen-compare"));
}

#[test]
fn a_loop_that_gcc_outlines_to_run_in_parallel_takes_late_edits() {
    let scratch = Scratch::new();
    scratch.write(
        "fill.c",
        "int printf(const char *, ...);
        int all[4096];
        __attribute__((noinline)) void fill(void) {
            for (int i = 0; i < 4096; i++) all[i] = i * 3;
        }
        int main(void) { fill(), printf(\"%d\\n\", all[999]); }",
    );
    let source = scratch.path("fill.c");
    for seed in [2, 5, 10] {
        let compiler = with_passes(&format!("-p scramble:at=late,seed={seed}"), "gcc-12");
        let compiler = compiler.flags("-O2 -ftree-parallelize-loops=4");
        let plain = Behaviour::plain(&compiler, &source).unwrap();
        // One is for the new function.
        assert_eq!(plain.check(&compiler, &source).unwrap().len(), 3);
    }
}
