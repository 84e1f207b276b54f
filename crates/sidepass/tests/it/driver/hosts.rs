//! What is particular to Clang, to LTO and to other targets.

use super::{Shell, assert_mentions};
use crate::support::HOSTS;

const MATCH_C: &str = "
__attribute__((noinline)) unsigned long match(const char *a, const char *b, unsigned long n) {
    unsigned long i = 0;
    while (i < n && a[i] == b[i]) i++;
    return i;
}
";

fn with_match() -> Shell {
    let shell = Shell::new();
    shell.write("match.c", MATCH_C);
    shell
}

#[test]
fn clang_is_recognized_under_any_name() {
    let shell = Shell::new();
    shell.script("gcc", r#"exec clang-22 "$@""#);
    assert_eq!(shell.run("sidepass cc $ANSWER ./gcc -Werror *.c && ./a.out"), "7 7");
}

#[test]
fn clangs_flags_suit_every_step_of_a_build() {
    let shell = Shell::new();
    shell.write("empty.s", ".section .note.GNU-stack\n");
    let script = r#"cc="clang-22 -Werror $(sidepass flags $ANSWER clang-22)"
        $cc -E one.c >/dev/null; $cc -c empty.s main.c; $cc -c -save-temps -O2 one.c
        $cc -c -flto=thin two.c; $cc -flto=thin *.o; ./a.out"#;
    assert_eq!(shell.run(script), "7 7");
}

#[test]
fn what_clang_cannot_offer_is_refused_before_the_compile() {
    let shell = Shell::new();
    let stderr = shell.fail("sidepass cc -p identity:at=after:fre clang-22 -c one.c");
    assert_mentions(&stderr, &["pass 'identity'", "only GCC offers"]);
    assert!(!shell.path("one.o").exists());
}

#[test]
fn clang_says_that_a_loop_pass_never_ran_at_o0() {
    let said = with_match().run("sidepass cc -p widen-compare clang-22 -Werror -c match.c 2>&1");
    assert_mentions(&said, &["pass 'widen-compare' never ran on match.c", "-O0"]);
}

#[test]
fn debug_info_for_a_pass_stays_out_of_the_object() {
    let script = "sidepass cc -p locals-summary --remarks notes clang-22 -O2 -c match.c
        clang-22 -O2 -c match.c -o plain.o; cmp match.o plain.o; cat notes";
    assert_mentions(&with_match().run(script), &["'i': unsigned long, 8 bytes"]);
}

#[test]
fn under_lto_each_pass_sees_each_function_once() {
    let shell = with_match();
    shell.write(
        "use.c",
        "unsigned long match(const char *, const char *, unsigned long);
         int main(int count, char **words) { return match(words[1], words[2], count); }",
    );
    let modes = HOSTS.iter().map(|host| format!("{host} -flto"));
    let more = ["clang-22 -flto=thin", "clang-22 -flto -ffat-lto-objects"].map(String::from);
    for compiler in modes.chain(more) {
        let script = format!(
            "rm -f notes; for stage in early unit loop late; do p+=\" -p loop-summary:at=$stage\"; done
            cc=\"sidepass cc $p --remarks notes {compiler} -O2\"
            $cc -c match.c use.c; $cc match.o use.o; grep -c '\"function\":\"match\"' notes"
        );
        assert_eq!(shell.run(&script), "4", "{compiler}");
    }
}

#[test]
fn target_facts_come_from_the_compiler() {
    let shell = with_match();
    for (target, step, absent) in [
        ("--target=aarch64-linux-gnu", 16, "xmm"),
        ("--target=aarch64-linux-gnu -ffreestanding -mgeneral-regs-only", 8, ".16b"),
        ("--target=powerpc-linux-gnu", 8, "vcmp"),
        ("--target=x86_64-linux-gnu -mavx2", 32, ".16b"),
        ("--target=x86_64-linux-gnu -ffreestanding -mgeneral-regs-only", 8, "xmm"),
    ] {
        let notes = shell.run(&format!(
            "rm -f notes; sidepass cc -p widen-compare --remarks notes clang-22 {target} -O2 -S match.c
            cat notes"
        ));
        assert_mentions(&notes, &[&format!("compares {step} bytes at a time")]);
        assert!(!shell.read("match.s").contains(absent), "{target}");
    }
}
