//! Input past a limit is refused by name, with little memory.

use super::{Shell, assert_mentions};

/// The message of a command that must end with an ordinary error, given 200 MB to address.
fn refusal(shell: &Shell, arguments: &str) -> String {
    shell.run(&format!("ulimit -v 200000; sidepass {arguments} 2>&1 && exit 1; test $? = 2"))
}

#[test]
fn oversized_files() {
    let shell = Shell::new();
    shell.run("truncate -s 3G huge; truncate -s 1G large");
    shell.run("head -c 16M /dev/zero | gzip -1 >part; for _ in {1..140}; do cat part; done >bomb");
    for (arguments, reason) in [
        ("opt huge", "huge: it is larger than 2 GiB"),
        ("view huge", "huge: it is larger than 2 GiB"),
        ("report huge", "huge: it is larger than 2 GiB"),
        ("opt large", "large: out of memory"),
        ("opt bomb", "bomb: out of memory"),
        ("cc --config large gcc -c one.c", "large: it is larger than 1 MiB"),
        ("cc --config /dev/zero gcc -c one.c", "zero: it is larger than 1 MiB"),
    ] {
        assert_mentions(&refusal(&shell, arguments), &[reason]);
    }
}

#[test]
fn deeply_nested_json() {
    let shell = Shell::new();
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let write =
        |depth| shell.write("g.json", format!(r#"{{"functions": [], "x": {}}}"#, nested(depth)));
    write(127);
    shell.run("sidepass opt g.json --to mlir | sidepass diff - g.json");
    for depth in [128, 1_000_000] {
        write(depth);
        assert_mentions(&refusal(&shell, "opt g.json"), &["$.x", "limit of 127 levels"]);
    }
    shell.write("r", format!(r#"{{"data": {}}}"#, nested(1_000_000)));
    assert_mentions(&refusal(&shell, "report r"), &["recursion limit", "line 1"]);
}

#[test]
fn deeply_nested_toml() {
    let shell = Shell::new();
    for (start, level) in [("a = ", "["), ("a = ", "{a="), ("", "a.")] {
        shell.write("sidepass.toml", format!("{start}{}a = 1", level.repeat(100_000)));
        assert_mentions(&refusal(&shell, "cc gcc -c one.c"), &["sidepass.toml:", "recurs"]);
    }
}
