//! `sidepass new`.

use super::{Shell, assert_mentions};

#[test]
fn the_new_crate_builds_passes_its_test_and_runs_in_gcc() {
    let shell = Shell::new();
    let program = r#"
        #include <stdio.h>
        #include <stdlib.h>
        void complain(void) { puts("zero"); exit(0); }
        int main(int argc, char **argv) { printf("%d\n", 12 / atoi(argv[1])); }"#;
    shell.write("x.c", program);
    // The workspace's own lock file and a lasting target folder keep this quick, and offline.
    let script = format!(
        "export CARGO_TARGET_DIR='{}/new-crate' CARGO_NET_OFFLINE=true CARGO_PROFILE_DEV_DEBUG=false
         sidepass new zero-check >&2 && cp '{}/Cargo.lock' zero-check
         (cd zero-check && RUSTFLAGS=-Dwarnings cargo test -q >tested && cargo fmt --check && RUSTFLAGS=-Dwarnings cargo build -q)
         sidepass cc --server $CARGO_TARGET_DIR/debug/zero-check -p zero-check:handler=complain gcc -O2 x.c
         ./a.out 4 && ./a.out 0",
        env!("CARGO_TARGET_TMPDIR"),
        sidepass_harness::root().display()
    );
    assert_eq!(shell.run(&script), "3\nzero");
    assert_mentions(&shell.read("zero-check/tested"), &["1 passed"]);
}

#[test]
fn refuses_to_overwrite_and_refuses_bad_names() {
    let shell = Shell::new();
    shell.write("full/Cargo.toml", "mine");
    assert_mentions(&shell.fail("sidepass new full"), &["not an empty folder"]);
    assert_eq!(shell.read("full/Cargo.toml"), "mine");
    assert_mentions(&shell.fail("sidepass new 'a \"b'"), &["--name"]);
    assert!(!shell.path("a \"b").exists());
    shell.run("mkdir 'a b' && cd 'a b' && sidepass new . --name fine");
    assert_mentions(&shell.read("a b/Cargo.toml"), &["name = \"fine\""]);
}
