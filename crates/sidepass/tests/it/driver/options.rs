//! A wrong `-p` or `--server` is refused before any compile, with what would be right.

use super::{Shell, assert_mentions};

#[test]
fn mistakes_list_what_is_known() {
    let shell = Shell::new();
    for (options, parts) in [
        ("-p anwser", &["no pass 'anwser'", "answer", "identity"][..]),
        ("-p answer:valeu=1", &["no option 'valeu'", "value, from, at"]),
        ("-p answer:value=many", &["'value'", "an integer", "'many'"]),
        ("-p answer:value", &["value=<integer>"]),
        ("-p fault:how=badly", &["one of", "panic", "hang"]),
        ("-p answer:at=soon", &["early|loop|late", "'soon'"]),
        ("-p normalize", &["sidepass opt -p normalize"]),
        ("-p answer --timeout soon", &["number of seconds"]),
        ("-p answer --server ./absent", &["no pass binary ./absent"]),
        ("-p answer --server true", &["not a pass binary"]),
    ] {
        let stderr =
            shell.fail(&format!("sidepass cc --server test-passes {options} gcc -c one.c"));
        assert_mentions(&stderr, parts);
        assert!(!shell.path("one.o").exists());
    }
}

#[test]
fn a_binary_of_another_protocol_version_must_be_rebuilt() {
    let shell = Shell::new();
    shell.script("old", r"printf 'sidepass manifest\n\x7f'");
    let stderr = shell.fail("sidepass cc --server old -p mine gcc -c one.c");
    assert_mentions(&stderr, &["protocol version 127", "rebuild it"]);
}

#[test]
fn passes_shows_options_with_their_defaults() {
    let listing = Shell::new().run("sidepass passes --server test-passes");
    assert_mentions(
        &listing,
        &["identity", "answer (at=early)", "value=<integer>", "[default: 0]"],
    );
}

#[test]
fn a_pass_that_never_ran_says_so_without_failing_werror() {
    let shell = Shell::new().warm();
    let said = shell.run("sidepass cc $ANSWER,at=loop gcc -O0 -Werror -c one.c 2>&1");
    assert_mentions(&said, &["answer", "-O"]);
}

#[test]
fn missing_plugin_headers_name_the_package() {
    let shell = Shell::new();
    // GCC as it is before that package is installed. The cc1 is new, so no shim is cached for it.
    shell.script("lib/cc1", "");
    let bare = r#"[[ $* == -print-file-name=plugin ]] && exec echo "$PWD/lib/plugin""#;
    shell.script("bare", &format!("{bare}\nexec gcc-12 -Blib/ \"$@\""));
    assert_mentions(&shell.fail("sidepass cc -p identity ./bare -c one.c"), &["gcc-12-plugin-dev"]);
    let report = shell.fail("sidepass doctor gcc ./bare >&2");
    assert_mentions(&report, &["ok: ", "problem: ", "install the package gcc-12-plugin-dev\n"]);

    shell.script(
        "cross",
        r#"./bare "$@" 2> >(sed 's/^Target: .*/Target: riscv64-linux-gnu/' >&2); wait $!"#,
    );
    let stderr = shell.fail("sidepass cc -p identity ./cross -c one.c");
    assert_mentions(&stderr, &["gcc-12-plugin-dev-riscv64-linux-gnu"]);
}

#[test]
fn doctor_finds_and_tries_compilers() {
    let shell = Shell::new();
    assert_mentions(&shell.run("sidepass doctor"), &["GCC 11.", "GCC 12."]);
    assert_mentions(&shell.run("sidepass doctor --build gcc"), &["ok: it runs passes"]);
}
