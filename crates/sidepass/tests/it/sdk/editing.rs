//! What a pass can build and change, judged by what the program then prints.

use expect_test::expect;
use sidepass_harness::{Behaviour, FileTest, check_all, csmith};

use super::{build, gccs, output, with_passes};
use crate::support::HOSTS;

/// `expected` computes in C what the new body of `subject` computes.
const CONSTRUCTED: &str = r#"
#include <stdio.h>
#include <string.h>
struct { char c; long l; unsigned bits : 5; } model;
struct record { signed char small; double real; const char *text, *inside, *none; };
void show_record(struct record *r, int n) {
    printf("%d %g %s %s %d %d\n", r->small, r->real, r->text, r->inside, !r->none, n);
}
__attribute__((noinline)) int subject(int a, int b, void (*print)(int)) { while (a) print(b); return 0; }
static int bits(float f) { int i; memcpy(&i, &f, 4); return i; }
static int seen[64], count;
static void see(int value) { seen[count++] = value; }
int main(void) {
    volatile int a = -1000, b = 7;
    unsigned u = a, v = b;
    int expected[] = {a + b, a - b, a * b, a / b, u / v, a % b, u % v, a & b, a | b, a ^ b, u << b, u >> b,
                      a >> b, a, b, b, a, b, a, b, a, a, b, a, b, b, a, (unsigned char)a, (signed char)a, 3, 29,
                      bits(9.5), bits(5.5), bits(15), bits(3.75)};
    printf("returns %d\n", subject(a, b, see));
    for (int i = 0; i < count; i++)
        if (seen[i] != expected[i]) printf("result %d is %d, not %d\n", i, seen[i], expected[i]);
    printf("%d of %zu\n", count, sizeof expected / sizeof *expected);
}
"#;

#[test]
fn every_op_and_every_kind_of_data_can_be_built() {
    for host in HOSTS {
        for level in ["-O0", "-O2 -g", "-O2 -flto"] {
            let compiler = with_passes("-p construct", host).flags(level);
            let built = build(&compiler, "a.c", CONSTRUCTED);
            expect![[r#"
                -3 2.5 text bc 1 7
                new "body"
                returns -999
                35 of 35
            "#]]
            .assert_eq(&output(&compiler, &built));
            let layout = "struct made { bits@0:5 u32; l@64 i64; c@128 i8; flag@144 volatile i16; \
                          wide@256 [i16; Some(3)]; } size 64 align 32\n";
            assert_eq!(built.notes, layout);
        }
    }
}

#[test]
fn loops_can_be_deleted_versioned_and_created() {
    let source = r#"
#include <stdio.h>
extern "C" {
__attribute__((noinline)) void say(int n) { printf(" %d", n); }
void fail(int n) { if (n) throw n; }
void delete_loop(int n) { for (int i = 0; i < n; i++) say(i); }
int version_loop(int n) { int sum = 0; for (int i = 0; i < n; i++) { say(i); sum += i; } return sum; }
void create_loop(int n) { say(100); }
__attribute__((const, noinline)) int declared_const(int n) { return n * n; }
struct Guard { ~Guard() { say(9); } };
int erase_calls(int n) { Guard guard; fail(n); return n; }
}
int main(int argc, char **) {
    delete_loop(3);
    say(version_loop(2) + 10 * version_loop(4));
    puts("");
    create_loop(3);
    create_loop(0);
    puts("");
    say(declared_const(argc + 2));
    say(erase_calls(5));
    puts("");
}
"#;
    for host in HOSTS {
        for level in ["-O0", "-O2 -g"] {
            let compiler = with_passes("-p reshape", host).flags(level);
            let printed = output(&compiler, &build(&compiler, "a.cpp", source));
            let lines: Vec<&str> = printed.lines().collect();
            // C++ leaves the order of the two calls open.
            assert!(
                [" -1 0 -1 1 0 1 2 3 61", " 0 1 2 3 -1 0 -1 1 61"].contains(&lines[0]),
                "{host}: {printed}"
            );
            assert_eq!(lines[1..], [" 0 1 2 100 100", " -1 9 5"], "{host} {level}");
        }
    }
}

#[test]
fn each_new_operand_reaches_its_own_place() {
    let source = r#"
#include <stdio.h>
int first[] = {1, 2, 3}, second[] = {10, 20, 30};
__attribute__((noipa)) void pair(int a, int b) { printf("(%d %d) ", a, b); }
__attribute__((noipa)) void change_after_copying(int n) { pair(n, n); }
__attribute__((noipa)) void devirtualize(void (*callee)(int, int)) { callee(1, 2); }
__attribute__((noipa)) int *rebase(int n) { return n ? &first[1] : &first[2]; }
int main(void) {
    change_after_copying(3);
    devirtualize(0);
    printf("%d %d", *rebase(1), *rebase(0));
}
"#;
    for host in gccs() {
        let compiler = with_passes("-p retarget", host).flags("-O2");
        let printed = output(&compiler, &build(&compiler, "a.c", source));
        assert_eq!(printed, "(7 3) (3 3) (5 2) 20 30", "{host}");
    }
}

#[test]
fn an_edit_that_the_compiler_refuses_leaves_no_remark() {
    let source = r#"
void pair(int, int);
void refused(char *bytes) {}
void change_after_copying(int n) { pair(n, n); }
"#;
    let compiler = with_passes("--on-error skip -p retarget", "gcc-12").flags("-O2 -c");
    let built = build(&compiler, "a.c", source);
    assert!(built.diagnostics.contains("must have 16 or 32 bytes"), "{}", built.diagnostics);
    assert_eq!(built.notes, "change_after_copying\n");
}

const SCRAMBLES: &str =
    "-p scramble -p scramble:at=unit,seed=2 -p scramble:at=loop,seed=3 -p scramble:at=late,seed=4";

#[test]
fn odd_programs_survive_random_edits_at_every_stage() {
    for (host, level) in HOSTS.iter().zip(["-O2 -g", "-O0"].into_iter().cycle()) {
        let compiler = with_passes(SCRAMBLES, host).flags(level).flags("-w");
        let check = |test: &FileTest| {
            let compiler = compiler.flags(&test.language_flags());
            Behaviour::plain(&compiler, test.path())?.check(&compiler, test.path())
        };
        let remarks =
            check_all(FileTest::in_folder("identity", &compiler).unwrap(), check).unwrap();
        assert!(remarks.iter().all(|remarks| !remarks.is_empty()));
    }
}

#[test]
fn every_constant_that_is_said_to_be_replaceable_is() {
    for host in HOSTS {
        let edits = FileTest::check_odd_programs(&with_passes("-p disguise", host).flags("-O1 -w"));
        edits.unwrap().require_some().unwrap();
    }
}

#[test]
fn random_programs_survive_random_edits() {
    let compiler = with_passes(SCRAMBLES, HOSTS[0]);
    let verdicts = check_all(1..=4, |&seed| csmith::check(&compiler, seed)).unwrap();
    assert!(verdicts.iter().any(|verdict| matches!(verdict, csmith::Verdict::Same { edits: 1.. })));
}
