//! The driver says what a command does, and a compile that runs no pass says so.

use super::{Shell, assert_mentions};

#[test]
fn passes_run_on_whatever_the_driver_compiles() {
    let shell = Shell::new();
    shell.run("cp one.c one.txt; echo '-x c' >language.cfg");
    shell.write("one.cppm", "export module one; extern \"C\" int one() { return 4242; }\n");
    shell.write("one.CXX", "extern \"C\" int one() { return 4242; }\n");
    shell.write("one.f90", "integer function one() bind(c)\n  one = 4242\nend function\n");
    shell.run("clang++-22 -std=c++20 --precompile one.cppm -o one.pcm");
    for compile in [
        "gcc --language c --compile one.txt",
        "gfortran-12 -c one.f90",
        "clang-22 -c one.CXX",
        "clang-22 --config=./language.cfg -c one.txt",
        "clang-22 @<(echo -c one.c)",
        "clang++-22 -std=c++20 -c one.pcm",
    ] {
        let script = format!("sidepass cc $ANSWER {compile} -o one.o; gcc main.c one.o two.c");
        assert_eq!(shell.run(&format!("{script}; ./a.out")), "7 4242", "{compile}");
    }
}

#[test]
fn a_compile_that_runs_no_pass_says_so() {
    let shell = Shell::new();
    shell.write("one.f90", "subroutine one\nend subroutine\n");
    shell.write("one.cu", "__attribute__((device)) int one() { return 4242; }\n");
    for (arguments, source, reason) in [
        ("-c", "one.f90", "Clang leaves it to"),
        ("-S --cuda-device-only -nocudainc -nocudalib", "one.cu", "GPU"),
        ("-c -Xclang -disable-llvm-passes", "one.c", "turns LLVM's passes off"),
    ] {
        let said = shell.run(&format!("sidepass cc $ANSWER clang-22 {arguments} {source} 2>&1"));
        assert_mentions(&said, &[&format!("pass 'answer' never ran on {source}"), reason]);
    }
}

#[test]
fn only_a_compile_without_its_link_says_that_a_pass_waits_for_the_link() {
    let shell = Shell::new().warm();
    let cc = "sidepass cc $ANSWER,at=late gcc -O2 -flto";
    assert_eq!(shell.run(&format!("{cc} *.c 2>&1; ./a.out")), "7 7");
    assert_mentions(&shell.run(&format!("{cc} -c one.c 2>&1")), &["link through sidepass too"]);
}

#[test]
fn run_time_code_suits_any_link() {
    let shell = Shell::new();
    shell.write("partial", "--relocatable");
    let cc = "sidepass cc --server test-passes -p greet";
    for partial in ["-Wl,-r", "-Xlinker -i", "-Wl,@partial"] {
        let script = format!(
            "{cc} gcc -c *.c; {cc} gcc -nostdlib -no-pie {partial} main.o one.o -o part
             {cc} clang-22 -mthread-model posix part two.o; ./a.out"
        );
        assert_eq!(shell.run(&script), "hello\n4242 4242", "{partial}");
    }
}

#[test]
fn the_driver_is_asked_once_for_all_the_files_of_a_build() {
    let shell = Shell::new();
    shell.script("counted", r#"echo >>runs; exec gcc "$@""#);
    let script = "cc='sidepass cc -p identity ./counted -g -MD'
        $cc -O2 -MF one.d -c one.c -o one.o; rm runs
        $cc -O1 -Wall -DTWO -MF two.d -c two.c -o two.o; wc -l <runs";
    assert_eq!(shell.run(script), "1");
}

#[test]
fn the_driver_is_asked_again_when_its_config_changes() {
    let shell = Shell::new();
    let compile = "sidepass cc $ANSWER clang-22 --config=./my.cfg -c one.c";
    shell.run(&format!("echo -xassembler >my.cfg; ! {compile}; echo -xc >my.cfg; {compile}"));
    assert_eq!(shell.run("gcc main.c one.o two.c; ./a.out"), "7 4242");
}
