//! Builds one program under several bans.

use sidepass_sdk::testing::CompileTest;

fn lint(options: &str) -> CompileTest {
    CompileTest::new(env!("CARGO_BIN_EXE_banned-calls"), &format!("banned-calls{options}"))
}

#[test]
fn a_program_without_banned_calls_builds_and_runs() {
    let outcome = lint("").check("tests/copies.c");
    assert_eq!((&*outcome.stdout, &*outcome.diagnostics), ("1\n", ""));
}

#[test]
fn each_use_is_an_error_at_its_line() {
    let errors = lint(":names=strcpy+strcat").check_rejected("tests/copies.c");
    let has = |place, text| errors.lines().any(|line| line.contains(place) && line.contains(text));
    assert!(has("copies.c:6:", "error: call to the banned function 'strcpy'"), "{errors}");
    assert!(has("copies.c:7:", "error: address of the banned function 'strcat'"), "{errors}");
}

#[test]
fn a_warning_fails_the_build_only_under_werror() {
    let lenient = lint(":names=strcpy,level=warning");
    assert!(lenient.check("tests/copies.c").diagnostics.contains("warning: call to the banned"));
    let errors = lenient.flags(&["-Werror"]).check_rejected("tests/copies.c");
    assert!(errors.contains("error: call to the banned"), "{errors}");
}
