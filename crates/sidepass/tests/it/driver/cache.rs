//! The shim cache under races, kills and bad folders, and builds that do without it.

use std::os::unix::process::CommandExt;

use rustix::process::{Pid, Signal, kill_process_group};

use super::{Shell, assert_mentions, wait_until};

/// Starts a script with an empty cache, and a C++ compiler that only counts its builds and copies
/// the real shim. While the file `stall` exists, it stops half way.
const COLD: &str =
    "mkdir -p tmp; export SIDEPASS_CACHE=$PWD/cache TMPDIR=$PWD/tmp SIDEPASS_CXX=$PWD/cxx";
const COMPILE_NOTHING: &str =
    r#"[[ $* == *-shared* ]] || { [[ $1 != -c ]] || echo >"${!#}"; exit 0; }"#;
const BUILD_AND_RUN: &str = "sidepass cc $ANSWER gcc *.c && ./a.out";

fn cold_shell() -> Shell {
    let shell = Shell::new();
    let real = shell.run("sidepass shim build gcc");
    let root = shell.root().display();
    let body = format!(
        r#"{COMPILE_NOTHING}
        echo half >sidepass.so; echo >>'{root}/builds'
        while [[ -e '{root}/stall' ]]; do sleep 0.05; done
        cp '{real}' sidepass.so"#
    );
    shell.script("cxx", &body);
    shell.write("builds", "");
    shell
}

fn builds(shell: &Shell) -> usize {
    shell.read("builds").lines().count()
}

#[test]
fn racing_compiles_build_the_shim_once() {
    let shell = cold_shell();
    let script = "
        touch stall; (until [[ -s builds ]]; do sleep 0.1; done; sleep 1; rm stall) &
        seq 64 | xargs -P64 -I{} sidepass cc $ANSWER gcc -c one.c -o {}.o 2>said
        md5sum *.o | cut -c-32 | uniq -c | awk '{print $1}'
        gcc main.c 64.o two.c && ./a.out && stat -c %a cache";
    assert_eq!(shell.run(&format!("{COLD}; {script}")), "64\n7 4242\n700");
    assert_eq!(builds(&shell), 1);
    assert_eq!(shell.read("said").matches("building the shim").count(), 1);
}

#[test]
fn a_kill_during_the_build_leaves_nothing_in_the_way() {
    for signal in [Signal::KILL, Signal::INT] {
        let shell = cold_shell();
        let script = format!("{COLD}; touch stall; exec sidepass cc $ANSWER gcc *.c 2>said");
        let mut first = shell.command(&script).process_group(0).spawn().unwrap();
        wait_until("the build has begun", || builds(&shell) == 1);
        kill_process_group(Pid::from_child(&first), signal).unwrap();
        assert!(!first.wait().unwrap().success());
        assert_eq!(shell.run(&format!("{COLD}; rm stall; {BUILD_AND_RUN}")), "7 7");
        assert_eq!(shell.run("find cache -name '*.work-*'"), "");
    }
}

#[test]
fn a_failed_build_is_shown_and_not_kept() {
    let shell = cold_shell();
    shell.script(
        "broken",
        &format!("{COMPILE_NOTHING}; echo half >sidepass.so; echo no luck >&2; exit 1"),
    );
    let stderr = shell.fail(&format!("{COLD}; SIDEPASS_CXX=./broken {BUILD_AND_RUN}"));
    assert_mentions(&stderr, &["cannot build the shim for GCC", "no luck"]);
    assert_eq!(shell.run(&format!("{COLD}; {BUILD_AND_RUN}")), "7 7");
}

#[test]
fn an_unusable_cache_is_named() {
    for (spoil, reason) in [
        ("mkdir -m 500 cache", "is read-only"),
        ("touch cache", "cannot be made"),
        ("mkdir -m 777 cache", "can be written by other users"),
    ] {
        let shell = cold_shell();
        let said = shell.fail(&format!("{COLD}; {spoil}; {BUILD_AND_RUN}"));
        assert_mentions(&said, &[reason, "set SIDEPASS_CACHE"]);
        assert_eq!(shell.run("find cache tmp -mindepth 1"), "");
    }
}

#[test]
fn a_read_only_cache_is_still_read_but_a_shared_one_is_not() {
    let shell = cold_shell();
    assert_eq!(shell.run(&format!("{COLD}; {BUILD_AND_RUN}")), "7 7");
    assert_eq!(shell.run(&format!("{COLD}; chmod 500 cache; {BUILD_AND_RUN}")), "7 7");
    assert_eq!(builds(&shell), 1);
    shell.fail(&format!("{COLD}; chmod 777 cache; {BUILD_AND_RUN}"));
}

#[test]
fn whatever_is_damaged_is_made_again() {
    let shell = cold_shell();
    let build = format!("{COLD}; sidepass cc $ANSWER -p greet gcc *.c 2>said && ./a.out");
    shell.run(&build);
    for (damage, expected_builds) in [
        ("truncate -s -5000 cache/gcc-*/*.so", 2),
        ("dd if=/dev/zero of=$(ls cache/gcc-*/*.so) seek=40 count=8 conv=notrunc status=none", 3),
        ("truncate -s 0 cache/runtime-*/*.o", 3),
        ("truncate -s 0 cache/known/*; truncate -s 300 cache/known/*", 3),
    ] {
        assert_eq!(shell.run(&format!("{damage}; {build}")), "hello\n7 7", "{damage}");
        assert_eq!(builds(&shell), expected_builds, "{damage}");
    }
}

#[test]
fn a_damaged_shim_that_cannot_be_made_again_is_named() {
    let shell = cold_shell();
    shell.run(&format!("{COLD}; sidepass shim build -o shims gcc; truncate -s 9999 */gcc-*/*.so"));
    let said = shell.fail(&format!("{COLD}; SIDEPASS_SHIM_DIR=shims {BUILD_AND_RUN}"));
    assert_mentions(&said, &["sidepass.so is damaged", "sidepass shim build -o shims"]);
    let said = shell.fail(&format!("{COLD}; sidepass doctor gcc >&2"));
    assert_mentions(&said, &["problem", "sidepass.so is damaged"]);
}

#[test]
fn a_lax_umask_lets_nobody_change_what_is_cached() {
    let script = format!(
        "{COLD}; mkdir -m 755 cache; umask 0; {BUILD_AND_RUN}
         find cache -maxdepth 1 -perm /022 ! -name '*.lock'"
    );
    assert_eq!(cold_shell().run(&script), "7 7");
}

#[test]
fn a_compiler_upgraded_in_place_gets_a_new_shim() {
    let shell = cold_shell();
    shell.run("mkdir lib && cp $(gcc -print-prog-name=cc1) lib");
    let build = format!("{COLD}; sidepass cc $ANSWER gcc -Blib/ *.c && ./a.out");
    // The version and the date stay as they were, and only cc1's contents tell.
    for (change, expected_builds) in [
        ("", 1),
        ("touch lib/cc1", 1),
        ("cp -p lib/cc1 old; echo >>lib/cc1; touch -r old lib/cc1", 2),
    ] {
        assert_eq!(shell.run(&format!("{change}\n{build}")), "7 7");
        assert_eq!(builds(&shell), expected_builds, "{change}");
    }
}

#[test]
fn a_name_that_comes_to_mean_another_compiler_is_asked_again() {
    let shell = Shell::new();
    shell.script("wrapper", r#"exec ./bin/gcc "$@""#);
    for compiler in ["gcc-12", "gcc-11"] {
        let script = format!("mkdir -p bin; ln -sf $(type -P {compiler}) bin/gcc");
        assert_eq!(
            shell.run(&format!("{script}; sidepass cc $ANSWER ./wrapper *.c && ./a.out")),
            "7 7"
        );
    }
}

#[test]
fn a_warm_call_starts_only_the_compiler() {
    let shell = Shell::new();
    shell.script("counted", r#"echo >>runs; exec gcc "$@""#);
    let compile = "sidepass cc $ANSWER ./counted -c one.c";
    assert_eq!(shell.run(&format!("{compile}; rm runs; {compile}; wc -l <runs")), "1");
}

#[test]
fn a_prepared_shim_needs_no_cxx_and_no_home() {
    let shell = Shell::new();
    shell.run("sidepass shim build -o made gcc; mv made shims; mkdir bin; ln -s $(type -P sidepass test-passes gcc as ld) bin");
    let bare = "env -i PATH=$PWD/bin TMPDIR=$PWD";
    assert_mentions(
        &shell.fail(&format!("{bare} {BUILD_AND_RUN}")),
        &["package g++", "SIDEPASS_CXX"],
    );
    assert_eq!(shell.run(&format!("{bare} SIDEPASS_SHIM_DIR=shims {BUILD_AND_RUN}")), "7 7");
    let stderr = shell.fail("sidepass cc --shim-dir bin $ANSWER gcc -c one.c");
    assert_mentions(&stderr, &["bin has no shim", "sidepass shim build -o bin"]);
}
