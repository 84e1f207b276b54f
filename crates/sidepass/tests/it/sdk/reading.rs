//! What a pass can read: declarations, types, constants, the call graph, events and analyses.

use expect_test::expect;

use super::{build, gccs, with_passes};
use crate::support::Scratch;

#[test]
fn declarations_types_constants_and_calls_are_described() {
    let source = r#"
enum colour { RED = -1, GREEN = 4 };
struct node { char tag; unsigned mode : 3; struct node *next; double weights[2]; };
union either { short half; float real; };
typedef int lanes __attribute__((vector_size(16)));
struct node root = {.tag = 'r', .next = &root + 1, .weights = {[1] = 0.5}};
const char *const names[] = {"one", 0};
_Thread_local volatile enum colour colour;
extern int outside(const char *, ...);
static inline int helper(int n) { return outside(names[n], colour); }
__attribute__((noinline, section(".text.own"))) long subject(int (*hook)(void), int n, char *restrict text) {
    union either local = {1};
    lanes v = {n};
    return hook() + helper(v[0]) + local.half;
}
"#;
    for host in gccs() {
        let built = build(&with_passes("-p describe", host).flags("-c -DMARK"), "a.c", source);
        expect![[r#""#]].assert_eq(&built.notes);
    }
}

#[test]
fn a_pass_is_told_when_the_program_is_whole() {
    let source = "\nint subject(void) { return 0; }\nint main(void) { return subject(); }\n";
    let built = build(&with_passes("-p describe", "gcc-12").flags("-fwhole-program"), "a.c", source);
    assert!(built.notes.starts_with("unit: C link_time=false whole_program=true"), "{}", built.notes);
}

const EVENTFUL: &str = r#"
#include "header.h"
struct pair { int a, b; };
struct pair one __attribute__((heard(3, "x")));
#pragma listen say hello("there", 12)
int main(void) { int local = one.a; return local; }
"#;

#[test]
fn events_arrive_in_order() {
    for host in gccs() {
        let built = build(&with_passes("-p listen", host).flags("-O1"), "a.c", EVENTFUL);
        expect![[r#"
            begin
            include header.h
            declared from_header
            declared a
            declared b
            type struct pair { a@0 i32; b@32 i32; } size 8 align 4
            heard(3, "x") on one
            declared one
            pragma listen say ["hello", "(", "there", ",", "12", ")"] on line 4
            declared 
            declared local
            parsed main
            BeforeIpa
            BeforePass { pass: "ssa", function: Some(Symbol("main")) }
            AfterPass { pass: "ssa", function: Some(Symbol("main")) }
            AfterIpa
            BeforeAllPasses { function: Symbol("main") }
            AfterAllPasses { function: Symbol("main") }
            end
        "#]          begin
            include header.h
            declared from_header
            declared a
            declared b
            type struct pair { a@0 i32; b@32 i32; } size 8 align 4
            heard(3, "x") on one
            declared one
            pragma listen say ["hello", "(", "there", ",", "12", ")"] on line 4
            declared 
            declared local
            parsed main
            BeforeIpa
            BeforePass { pass: "ssa", function: Some(Symbol("main")) }
            AfterPass { pass: "ssa", function: Some(Symbol("main")) }
            AfterIpa
            BeforeAllPasses { function: Symbol("main") }
            AfterAllPasses { function: Symbol("main") }
            end
        "#]].assert_eq(&built.notes);
        assert!(built.diagnostics.contains("a.c:4:9: warning: 100% hello"), "{}", built.diagnostics);
    }
}

#[test]
fn events_arrive_in_cxx_too() {
    let built = build(&with_passes("-p listen", "gcc-12"), "a.cpp", EVENTFUL);
    for line in ["include header.h", "type struct pair", "heard(3, \"x\") on one", "pragma listen say", "parsed main"] {
        assert!(built.notes.contains(line), "no {line} in:\n{}", built.notes);
    }
}

#[test]
fn a_warning_obeys_werror_and_w() {
    let scratch = Scratch::new();
    scratch.write("header.h", "");
    let (source, program) = (scratch.write("a.c", EVENTFUL), scratch.path("program"));
    let compiler = with_passes("-p listen", "gcc-12");
    let failure = format!("{:#}", compiler.flags("-Werror").build(&source, &program).unwrap_err());
    assert!(failure.contains("error: 100% hello [-Werror]"), "{failure}");
    assert_eq!(compiler.flags("-w").build(&source, &program).unwrap(), "");
}

#[test]
fn loops_memory_and_pointers_are_analysed() {
    let source = r#"
int first, second, third; float real;
void probe(int *, int *);
int subject(int *p, int n, int which) {
    int sum = *p;
    real = 1;
    sum += first;
    for (int i = 0; i < 100; i += 3)
        for (int j = n; j > i; j--)
            sum += p[j];
    if (which > 1)
        while (sum % 7 && sum < n) second = sum++;
    probe(which ? &first : &second, &second);
    probe(n ? &second : &third, &first);
    return sum;
}
"#;
    for host in gccs() {
        let built = build(&with_passes("-p flow", host).flags("-O2 -c -fno-thread-jumps"), "a.c", source);
        expect![[r#"
            loop 11: depth 1, parent None, exits 2, trips unknown, always reached false
            loop 8: depth 1, parent None, exits 1, trips 34, always reached true
            loop 8: depth 2, parent Some(8), exits 1, trips while Sgt by -1, always reached true
            load 4: sees the entry, written by [11, 12, 13]
            load 6: sees line 5, written by [12, 13]
            load 9: sees line 5, written by [11, 12, 13]
            probe 12: into first true, one object true
            probe 13: into first false, one object false
        "#]          loop 11: depth 1, parent None, exits 2, trips unknown, always reached false
            loop 7: depth 1, parent None, exits 1, trips 35, always reached true
            loop 8: depth 2, parent Some(7), exits 1, trips while Sgt by -1, always reached false
            load 4: sees the entry, written by [11, 12, 13]
            load 6: sees line 5, written by [12, 13]
            load 9: sees line 5, written by [11, 12, 13]
            probe 12: into first true, one object true
            probe 13: into first false, one object false
        "#]].assert_eq(&built.notes);
    }
}

#[test]
fn facts_of_all_units_reach_a_second_build() {
    let facts = Scratch::new();
    let pass = format!("-p facts:dir={}", facts.path("facts").display());
    let compiler = with_passes(&pass, "gcc-12").flags("-c");
    let _units = [build(&compiler, "a.c", "\nvoid one(void) {}"), build(&compiler, "a.c", "\nvoid two(void) {}")];
    let second = build(&with_passes(&format!("{pass},read=true"), "gcc-12").flags("-c"), "b.c", "\nvoid f(void) {}");
    let mut seen: Vec<&str> = second.notes.lines().collect();
    seen.sort_unstable();
    assert_eq!(seen, [r#"["one"]"#, r#"["two"]"#]);
}
