//! `cc` and `flags` behave as the compiler alone does, but for the passes.

use std::os::unix::process::ExitStatusExt;

use super::{Shell, assert_mentions};

#[test]
fn compiles_and_links_several_sources_in_one_call() {
    let shell = Shell::new();
    assert_eq!(shell.run("sidepass cc $ANSWER gcc *.c && ./a.out"), "7 7");
    assert_eq!(shell.run("sidepass cc $ANSWER gcc -c *.c && gcc *.o && ./a.out"), "7 7");
}

#[test]
fn with_no_pass_it_is_the_plain_compiler() {
    assert_eq!(Shell::new().run("sidepass cc echo -p x -- --help ''  -V"), "-p x -- --help  -V");
}

#[test]
fn answers_and_errors_are_the_compilers_own() {
    let shell = Shell::new().warm();
    shell.write("bad.c", "int f(void) { return missing; }\n");
    for arguments in [
        "--version",
        "-v",
        "",
        "-dumpmachine",
        "-E one.c",
        "-MM main.c",
        "-c bad.c",
        "-c absent.c",
        "--bogus one.c",
        "-Wall -Werror -fsyntax-only one.c",
    ] {
        let ours = shell.output(&format!("sidepass cc -p identity gcc {arguments}"));
        assert_eq!(ours, shell.output(&format!("gcc {arguments}")), "{arguments}");
    }
}

#[test]
fn compiles_stdin_to_stdout() {
    let script =
        "sidepass cc $ANSWER gcc -S -xc - -o - <one.c | gcc -xassembler - -xnone main.c two.c";
    assert_eq!(Shell::new().run(&format!("{script} && ./a.out")), "7 4242");
}

#[test]
fn exit_codes_and_signals_come_through() {
    let shell = Shell::new();
    shell.script("odd", r#"[[ $* == *one.c* ]] || exec gcc "$@"; eval "$END""#);
    let status =
        |end| shell.output(&format!("END='{end}' exec sidepass cc $ANSWER ./odd -c one.c")).status;
    assert_eq!(status("exit 42").code(), Some(42));
    assert_eq!(status("kill -PIPE $$").signal(), Some(13));
    assert_eq!(shell.output("sidepass cc $ANSWER no-such-gcc -c one.c").status.code(), Some(127));
}

#[test]
fn a_compiler_is_known_by_its_answers_and_not_by_its_name() {
    let shell = Shell::new();
    shell.script("clang", r#"exec gcc "$@""#);
    assert_eq!(shell.run("sidepass cc $ANSWER ./clang *.c && ./a.out"), "7 7");
    shell.script("gcc", "echo hello");
    assert_mentions(&shell.fail("sidepass cc $ANSWER ./gcc *.c"), &["gcc is not GCC"]);
}

#[test]
fn reads_response_files() {
    let shell = Shell::new().warm();
    shell.write("outer", "-O1\r\n@inner\r\n");
    shell.write("inner", "-c one.c -o 'the one.o'");
    shell.write("link", r"the\ one.o main.c two.c");
    let cc = "sidepass cc $ANSWER -p greet gcc";
    assert_eq!(shell.run(&format!("{cc} @outer 2>&1")), "");
    assert_eq!(shell.run(&format!("{cc} @link && ./a.out")), "hello\n7 7");
}

#[test]
fn dependency_files_are_unchanged() {
    let shell = Shell::new();
    shell.run(
        "gcc -MD -MP -c main.c && mv main.d plain.d && sidepass cc $ANSWER gcc -MD -MP -c main.c",
    );
    assert_eq!(shell.read("main.d"), shell.read("plain.d"));
}

#[test]
fn precompiled_headers_are_made_and_used() {
    let shell = Shell::new();
    for (compiler, language) in [("gcc", "c"), ("g++", "c++")] {
        shell
            .write("all.h", "#include <stdio.h>\nstatic inline int three(void) { return 4242; }\n");
        shell.write("user.c", "#include \"all.h\"\nint main(void) { printf(\"%d\", three()); }\n");
        let cc = format!("sidepass cc $ANSWER -p greet {compiler} -g -Winvalid-pch -Werror");
        shell.run(&format!("{cc} -x {language}-header all.h -o all.h.gch"));
        shell.write("all.h", "#error the precompiled header was not used\n");
        assert_eq!(shell.run(&format!("{cc} -x {language} user.c && ./a.out")), "hello\n7");
    }
}

#[test]
fn late_passes_run_under_lto() {
    let shell = Shell::new();
    let cc = "sidepass cc $ANSWER,at=late gcc -O2";
    assert_eq!(shell.run(&format!("{cc} -flto -c *.c && {cc} -flto *.o && ./a.out")), "7 7");
    assert_eq!(shell.run(&format!("{cc} *.o && ./a.out")), "7 7");
}

#[test]
fn paths_may_hold_spaces_and_odd_bytes() {
    let shell = Shell::new();
    let script = r#"
        odd=$'a b,=\'\xff'
        mkdir "$odd" && mv *.c "$odd" && cp "$(type -P test-passes)" "$odd/my passes"
        sidepass shim build -o "$odd/shims" gcc >/dev/null
        set -- --shim-dir "$odd/shims" --server "$odd/my passes" -p answer:value=7 --remarks "$odd/r"
        sidepass cc "$@" gcc "$odd"/*.c && ./a.out && wc -l <"$odd/r"
        mv "$odd" 'a b' && set -- "${@//"$odd"/a b}" && rm a.out
        eval "gcc $(sidepass flags "$@" gcc) 'a b'/*.c" && ./a.out"#;
    assert_eq!(shell.run(script), "7 7\n2\n7 7");
}

#[test]
fn run_time_code_is_linked_once() {
    let shell = Shell::new();
    let cc = "sidepass cc --server test-passes -p greet -p greet gcc";
    let script =
        format!("{cc} -c *.c && {cc} -r main.o one.o -o part && {cc} part two.o && ./a.out");
    assert_eq!(shell.run(&script), "hello\nhello\n4242 4242");
}

#[test]
fn flags_do_what_cc_does() {
    let shell = Shell::new().warm();
    let flags = "sidepass flags $ANSWER -p greet";
    let script =
        format!("gcc $({flags} gcc 2>note) -c *.c && gcc *.o $({flags} --link gcc) && ./a.out");
    assert_eq!(shell.run(&script), "hello\n7 7");
    assert_mentions(&shell.read("note"), &["'greet' has run-time code", "--link"]);
}

#[test]
fn objects_are_equal_across_runs_folders_and_jobs() {
    let script = r#"
        sidepass shim build -o shims gcc >/dev/null
        build() {
            mkdir -p $1 && cp *.c $1
            CC="sidepass cc $3 $ANSWER -p greet gcc -g -frecord-gcc-switches -ffile-prefix-map=$PWD/$1=."
            make -s -C $1 $2 CC="$CC" main.o one.o two.o
            (cd $1 && $CC *.o)
        }
        build a -j1 && build deep/b -j3 "--shim-dir $PWD/shims --remarks r"
        for file in main.o one.o two.o a.out; do cmp a/$file deep/b/$file; done
        a/a.out"#;
    assert_eq!(Shell::new().run(script), "hello\n7 7");
}
