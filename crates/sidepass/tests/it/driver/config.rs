//! `sidepass.toml`.

use super::{Shell, assert_mentions};

const START: &str = "servers = ['test-passes']\n[[pass]]\nname = 'answer'\n";

fn shell_with(pass: &str) -> Shell {
    let shell = Shell::new();
    shell.write("sidepass.toml", format!("{START}{pass}\n"));
    shell
}

#[test]
fn it_is_found_from_the_folder_or_from_the_source() {
    let shell = shell_with("options = { from = 'plan' }");
    shell.write("plan", "7");
    assert_eq!(shell.run("mkdir -p a/b; cd a/b; sidepass cc gcc ../../*.c && ./a.out"), "7 7");
    let elsewhere = Shell::new();
    let root = shell.root().display();
    assert_eq!(elsewhere.run(&format!("sidepass cc gcc {root}/*.c && ./a.out")), "7 7");
    let named = format!("SIDEPASS_CONFIG={root}/sidepass.toml sidepass cc gcc *.c && ./a.out");
    assert_eq!(elsewhere.run(&named), "7 7");
}

#[test]
fn its_paths_start_at_its_own_folder() {
    let shell = Shell::new().warm();
    let keys = "remarks = 'notes'\ndump-ir = 'dumps'\nstats = true";
    shell.write("sidepass.toml", format!("{keys}\n{START}"));
    let said = shell.run("mkdir build; cd build; sidepass cc gcc -c ../one.c 2>&1");
    assert_mentions(&said, &["answer", "1 changed"]);
    assert_eq!(shell.run("wc -l <notes; ls dumps | wc -l; ls build"), "1\n2\none.o");
}

#[test]
fn the_command_line_wins() {
    let shell = shell_with("options.value = 7");
    assert_eq!(shell.run("sidepass cc -p answer:value=8 gcc *.c && ./a.out"), "8 8");
    assert_eq!(shell.run("sidepass cc --no-config gcc *.c && ./a.out"), "4242 4242");
}

#[test]
fn globs_choose_files_and_functions() {
    for (globs, expected) in [
        ("files = ['o*.c']", "7 4242"),
        ("skip-files = ['./one.c']", "4242 7"),
        ("functions = ['t?o']", "4242 7"),
        ("functions = ['*']\nskip-functions = ['tw*']", "7 4242"),
    ] {
        let shell = shell_with(&format!("options.value = 7\n{globs}"));
        for build in [
            "for c in *.c; do sidepass cc gcc -c $c; done; gcc *.o",
            "for c in *.c; do gcc $(sidepass flags gcc $c) -c $c; done; gcc *.o",
            "sidepass cc gcc *.c",
        ] {
            assert_eq!(shell.run(&format!("{build}; ./a.out")), expected, "{globs}: {build}");
        }
    }
}

#[test]
fn a_link_gets_the_run_time_code_of_a_pass_for_some_files() {
    let shell = shell_with("[[pass]]\nname = 'greet'\nfiles = ['main.c']");
    let script = "sidepass cc gcc -c main.c && sidepass cc gcc main.o one.c two.c && ./a.out";
    assert_eq!(shell.run(script), "hello\n0 0");
    assert_mentions(&shell.fail("sidepass flags gcc"), &["name the source"]);
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    let shell = Shell::new();
    shell.write(
        "sidepass.toml",
        format!("\u{feff}timeout = 30\n{START}options.value = 7").replace('\n', "\r\n"),
    );
    assert_eq!(shell.run("sidepass cc gcc *.c && ./a.out"), "7 7");
}

#[test]
fn mistakes_are_shown_in_place() {
    let shell = Shell::new();
    for (text, parts) in [
        ("\n[[passes]]", &["toml:2:", "unknown field `passes`", "`pass`"][..]),
        ("version = 2", &["toml:1:", "version 1 only"]),
        ("on-error = 'shrug'", &["toml:1:", "fail or skip"]),
        ("timeout = -1", &["toml:1:", "seconds"]),
        ("[[pass]]\nname = 'identity'\nfiles = ['[a']", &["toml:3:", "invalid range"]),
        ("[[pass]]\nname = 'identity'\noptions.x = 1.5", &["toml:3:", "expected a string"]),
        ("[[pass]]\nname = 'identity'\nfunctions = ['[a']", &["toml:3:", "invalid range"]),
        ("[[pass]]\nname = 'absent'", &["no pass 'absent'"]),
        ("[[pass]]\nname = 'identity'\nfiles = []", &["toml:3:", "the list is empty"]),
        ("[[pass]]\nname = 'identity'\nfunctions = []", &["toml:3:", "the list is empty"]),
    ] {
        shell.write("sidepass.toml", text);
        let stderr = shell.fail("sidepass cc gcc -c one.c");
        assert_mentions(&stderr, parts);
        assert_mentions(&stderr, &["sidepass.toml"]);
    }
    shell.write("sidepass.toml", b"\n# Latin-1: \xe9\n");
    assert_mentions(&shell.fail("sidepass cc gcc -c one.c"), &["toml:2:12:", "not UTF-8"]);
}
