//! What a pass can read: declarations, types, constants, the call graph, events and analyses.

use expect_test::expect;

use super::{build, gccs, with_passes};
use crate::support::Scratch;

/// The notes, which must be the same in every GCC.
fn notes_in_each_gcc(passes: &str, flags: &str, source: &str) -> String {
    let notes =
        gccs().map(|host| build(&with_passes(passes, host).flags(flags), "a.c", source).notes);
    notes
        .reduce(|first, next| {
            assert_eq!(first, next);
            first
        })
        .unwrap()
}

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
    let notes = notes_in_each_gcc("-p describe", "-c -DMARK", source);
    expect![[r#"
        unit: C link_time=false whole_program=false -DMARK=true
        Function subject:10:54 fn(3 params, variadic=false) -> i64 [defined public] @section(".text.own") @noinline()
        Parameter hook:10:68 * [defined]
        Parameter n:10:85 i32 [defined]
        Parameter text:10:103 restrict *char [defined]
        Local local:11:18 union either { half@0 i16; real@0 f32; } size 4 align 4 [defined in_memory]
        Local v:12:11 <4 x i32> [defined in_memory address_taken]
        Global root:5:13 struct node { tag@0 i8; mode@8:3 u32; next@64 *node; weights@128 [f64; Some(2)]; } size 32 align 8 [defined public in_memory address_taken] = {114, zeros(1), &root+32, {zeros(8), 0.5}}
        Global names:6:19 [const *char; Some(2)] [defined public read_only in_memory address_taken] = {"one", Null}
        Global colour:7:36 volatile enum colour [("RED", -1), ("GREEN", 4)] [defined public thread_local in_memory] = 
        calls of helper: outside:9
        calls of subject: helper:13 ?:13
        calls of outside:
    "#]].assert_eq(&notes);
}

#[test]
fn a_pass_is_told_when_the_program_is_whole() {
    let source = "\nint subject(void) { return 0; }\nint main(void) { return subject(); }\n";
    let built =
        build(&with_passes("-p describe", "gcc-12").flags("-fwhole-program"), "a.c", source);
    assert!(
        built.notes.starts_with("unit: C link_time=false whole_program=true"),
        "{}",
        built.notes
    );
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
    let notes = notes_in_each_gcc("-p listen", "-O1", EVENTFUL);
    expect![[r#"
        begin
        include header.h
        declared from_header
        type struct pair { a@0 i32; b@32 i32; } size 8 align 4
        heard(3, "x") on one
        declared one
        pragma listen say ["hello", "(", "there", ",", "12", ")"] on line 4
        declared local
        parsed main
        BeforeIpa
        BeforePass { pass: "ssa", function: Some(Symbol("main")) }
        AfterPass { pass: "ssa", function: Some(Symbol("main")) }
        AfterIpa
        BeforeAllPasses { function: Symbol("main") }
        AfterAllPasses { function: Symbol("main") }
        end
    "#]]
    .assert_eq(&notes);
}

#[test]
fn events_arrive_in_cxx_too() {
    let built = build(&with_passes("-p listen", "gcc-12"), "a.cpp", EVENTFUL);
    for line in [
        "include header.h",
        "type struct pair",
        "heard(3, \"x\") on one",
        "pragma listen say",
        "parsed main",
    ] {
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
    assert!(failure.contains("a.c:5:9: error: 100% hello [-Werror]"), "{failure}");
    assert_eq!(compiler.flags("-w").build(&source, &program).unwrap(), "");
}

#[test]
fn a_warning_keeps_the_place_of_an_op_after_its_function() {
    let source = "\nvoid pair(int, int);\nvoid warned(void) { pair(1, 2); }\n";
    let said =
        build(&with_passes("-p retarget", "gcc-12").flags("-O2 -c"), "a.c", source).diagnostics;
    assert!(said.contains("a.c:2:21: warning: a call"), "{said}");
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
    let notes = notes_in_each_gcc("-p flow:at=after:alias", "-O2 -c", source);
    expect![[r#"
        loop 11: depth 1, parent None, exits 2, trips unknown, always reached false
        loop 7: depth 1, parent None, exits 1, trips 35, always reached true
        loop 8: depth 2, parent Some(7), exits 1, trips while Sgt by -1, always reached false
        load 4: sees the entry, written by [11, 12, 13]
        load 6: sees line 5, written by [12, 13]
        load 9: sees line 5, written by [11, 12, 13]
        probe 12: into first true, one object true
        probe 13: into first false, one object false
    "#]]
    .assert_eq(&notes);
}

#[test]
fn facts_of_all_units_reach_a_second_build() {
    let facts = Scratch::new();
    let pass = format!("-p facts:dir={}", facts.path("facts").display());
    let compiler = with_passes(&pass, "gcc-12").flags("-c");
    let _units = [
        build(&compiler, "a.c", "\nvoid one(void) {}"),
        build(&compiler, "a.c", "\nvoid two(void) {}"),
    ];
    let second = build(
        &with_passes(&format!("{pass},read=true"), "gcc-12").flags("-c"),
        "b.c",
        "\nvoid f(void) {}",
    );
    let mut seen: Vec<&str> = second.notes.lines().collect();
    seen.sort_unstable();
    assert_eq!(seen, [r#"["one"]"#, r#"["two"]"#]);
}

#[test]
fn tokens_keep_what_the_syntax_has_folded() {
    let source = "\n#define START int\n#include <stddef.h>\nSTART main(void) {\n\
                  #pragma pack(2)\nreturn sizeof(char) - 1; }\n";
    expect![[r#"
        [Global, Define, Local, Local, Integer, Assign, Local, Integer, Assign, Sequence, Function]
        tokens: int@1 main ( void ) { #pragma ( 2 )  return sizeof ( char ) - 1 ; }
    "#]]
    .assert_eq(&notes_in_each_gcc("-p source", "-O1", source));
}

#[test]
fn there_are_no_tokens_if_a_pragma_changes_what_is_read() {
    let source = "\n#pragma GCC optimize(\"O2\")\n#pragma GCC optimize(\"fast-math\")\n\
                  #ifdef __FAST_MATH__\nint fast;\n#endif\nint main(void) {}\n";
    let notes = build(&with_passes("-p source", "gcc-12"), "a.c", source).notes;
    assert!(notes.lines().any(|line| line.trim_end() == "tokens:"), "{notes}");
}
