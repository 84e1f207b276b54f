//! An object holds nothing that is there only because of sidepass's own flags.

use sidepass_harness::check_all;

use super::{Shell, assert_mentions};

const WORK_C: &str = r#"
void show(long *);
long work(int n) {
    long sum = 0, seen[4] = {0};
#pragma omp parallel for reduction(+ : sum) schedule(dynamic)
    for (int i = 0; i < n; i++) sum += i;
#pragma omp parallel
    {
#pragma omp critical
        seen[0]++;
#pragma omp barrier
    }
#pragma clang loop vectorize(enable) unroll_count(2)
    for (int i = 0; i < n; i++) { if (i == 9) continue; seen[i & 3] += i; }
    for (;;) if (show(seen), seen[1]) break;
    return sum;
}
"#;

/// Checks that each of `flags` gives the same object behind `sidepass cc OPTIONS` as alone.
fn check_same_objects(options: &str, compiler: &str, flags: &[&str]) {
    let check = |flags: &&str| {
        let shell = Shell::new();
        shell.write("work.c", WORK_C);
        let compile = format!("{compiler} -O2 {flags} -c work.c -o work.o");
        let script = format!(
            "{compile}; mv work.o plain.o; sidepass cc {options} {compile}; cmp work.o plain.o"
        );
        sidepass_harness::Run::succeed(&mut shell.command(&script))
    };
    check_all(flags.iter().copied(), check).unwrap();
}

#[test]
fn the_lines_that_clang_tracks_for_remarks_leave_no_trace() {
    let flags = [
        "-fopenmp",
        "-fopenmp -O0",
        "-fopenmp -flto=thin",
        "-flto",
        "-fsanitize=address",
        "-save-temps",
        "--coverage",
        "-S -emit-llvm",
    ];
    check_same_objects("-p loop-summary:at=early --remarks notes", "clang-22", &flags);
}

#[test]
fn remarks_keep_their_lines_all_the_same() {
    let shell = Shell::new();
    shell.write("work.c", WORK_C);
    let script = "sidepass cc -p loop-summary --remarks notes clang-22 -O2 -fopenmp -flto -c work.c
        sidepass report notes";
    assert_mentions(&shell.run(script), &["work.c:14 "]);
}

#[test]
fn debug_info_is_what_the_user_asked_for_in_any_spelling() {
    let flags = [
        "",
        "-flto",
        "--coverage",
        "-g -g0",
        "-gz",
        "-gdwarf64",
        "--debug=3",
        "-g0 -gline-tables-only",
        "-Xclang -debug-info-kind=limited",
        "$(echo -g >my.cfg) --config ./my.cfg",
    ];
    check_same_objects("-p locals-summary", "clang-22", &flags);
}

#[test]
fn a_recorded_command_line_is_the_users() {
    let flags = ["-frecord-command-line", "-g -grecord-command-line -fplugin=libm.so.6"];
    check_same_objects("-p identity --remarks notes", "clang-22", &flags);
    let flags = ["-flto", "-flto -iplugindir=own", "-g -frecord-gcc-switches"];
    check_same_objects("-p identity", "gcc -frandom-seed=1", &flags);
}

#[test]
fn run_time_code_is_not_in_a_recorded_command_line() {
    let script = "sidepass cc --server test-passes -p greet clang-22 -frecord-command-line *.c
        readelf -p .GCC.command.line a.out | grep -o 'clang .*two.c'";
    assert_eq!(Shell::new().run(script), "clang -frecord-command-line main.c one.c two.c");
}
