//! Builds a program with the pass, runs it, and searches its binary.

use sidepass_sdk::testing::CompileTest;

#[test]
fn no_text_is_left_in_the_binary() {
    for compiler in ["gcc", "clang-22", "g++", "clang++-22"] {
        for level in ["-O0", "-O2"] {
            let test = CompileTest::new(env!("CARGO_BIN_EXE_encrypt-strings"), "encrypt-strings")
                .compiler(compiler)
                .flags(&[level, "-w", "-s"]);
            let outcome = test.check("tests/secrets.c");
            assert_eq!(outcome.stdout.matches("secret").count(), 12, "{}", outcome.stdout);
            let binary = std::fs::read(outcome.folder().join("program")).unwrap();
            let left = binary
                .windows(20)
                .filter(|bytes| bytes.starts_with(b"secret ") || bytes.starts_with(b"w\0\0\0i"));
            let left: Vec<_> = left.map(String::from_utf8_lossy).collect();
            assert!(left.is_empty(), "{compiler} {level}: {left:?}");
        }
    }
}
