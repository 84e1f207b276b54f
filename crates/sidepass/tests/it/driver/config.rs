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
        (&format!("a = {}", "[".repeat(100_000)), &["toml:1:"]),
        (&"#".repeat(2 << 20), &["larger than the limit"]),
    ] {
        shell.write("sidepass.toml", text);
        let stderr = shell.fail("sidepass cc gcc -c one.c");
        assert_mentions(&stderr, parts);
        assert_mentions(&stderr, &["sidepass.toml"]);
    }
}
