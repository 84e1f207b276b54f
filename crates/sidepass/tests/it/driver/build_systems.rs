//! Real build systems, with `sidepass cc` as their compiler or launcher.

use super::{Shell, assert_mentions};

#[test]
fn make_in_parallel_writes_whole_remarks() {
    let shell = Shell::new();
    for file in 0..12 {
        let functions = (0..40).map(|n| format!("int f{file}_{n}(void) {{ return 4242; }}\n"));
        shell.write(&format!("part{file}.c"), functions.collect::<String>());
    }
    shell.write("Makefile", "app: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) $^ -o $@\n");
    let script = r#"make -s -j16 CC="sidepass cc $ANSWER --remarks remarks gcc" && ./app"#;
    assert_eq!(shell.run(script), "7 7");
    assert_eq!(sidepass_harness::read_remarks(&shell.path("remarks")).unwrap().len(), 12 * 40 + 2);
}

#[test]
fn cmake_with_ninja() {
    let shell = Shell::new();
    let lists = "
        cmake_minimum_required(VERSION 3.21)
        project(app C)
        add_library(parts STATIC one.c two.c)
        add_executable(app main.c)
        target_precompile_headers(app PRIVATE <stdio.h>)
        target_link_libraries(app parts)";
    shell.write("CMakeLists.txt", lists);
    let script = r#"
        launcher="sidepass;cc;${ANSWER// /;};-p;greet"
        cmake -GNinja -B 'the build' -DCMAKE_C_COMPILER=gcc -DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON \
            -DCMAKE_C_COMPILER_LAUNCHER="$launcher" -DCMAKE_C_LINKER_LAUNCHER="$launcher" >&2
        cd 'the build' && ninja >&2 && ./app && ninja"#;
    assert_eq!(shell.run(script), "hello\n7 7\nninja: no work to do.");
}

#[test]
fn meson() {
    let shell = Shell::new();
    let build = "
        project('app', 'c')
        assert(meson.get_compiler('c').get_id() == 'gcc')
        executable('app', 'main.c', 'two.c', link_with: shared_library('one', 'one.c'))";
    shell.write("meson.build", build);
    let script = r#"
        CC="sidepass cc $ANSWER -p greet gcc" meson setup build >&2
        ninja -C build >&2 && build/app"#;
    assert_eq!(shell.run(script), "hello\n7 7");
}

#[test]
fn configure_finds_what_it_finds_with_the_plain_compiler() {
    let shell = Shell::new();
    let checks = "
        AC_INIT([app], [1])
        AC_PROG_CC
        AC_PROG_CPP
        AC_CHECK_FUNCS([strdup no_such_function])
        AC_CHECK_SIZEOF([long])
        AC_CONFIG_FILES([Makefile])
        AC_OUTPUT";
    shell.write("configure.ac", checks.replace("        ", ""));
    shell.write("Makefile.in", "# @DEFS@ @CFLAGS@\napp:\n\t@CC@ @CFLAGS@ *.c -o app\n");
    let script = r#"
        autoconf
        ./configure -q CC=gcc && head -1 Makefile >plain
        ./configure -q CC="sidepass cc $ANSWER gcc" && head -1 Makefile | cmp - plain
        make -s && ./app"#;
    assert_eq!(shell.run(script), "7 7");
    assert_mentions(&shell.read("plain"), &["-DHAVE_STRDUP=1", "-DSIZEOF_LONG=8", "-g -O2"]);
}
