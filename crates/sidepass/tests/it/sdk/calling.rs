//! New and changed calls follow the C ABI. The callees are built apart, and with no pass.

use sidepass_harness::Compiler;

use super::{build, output, with_passes};
use crate::support::{HOSTS, Scratch};

/// What the program prints in each host, which must agree.
fn printed(name: &str, source: &str, library: &str) -> String {
    let scratch = Scratch::new();
    // Clang's code relies on the caller to extend narrow arguments.
    let clang: Compiler = "clang-22 -O2 -c".parse().unwrap();
    clang.build(&scratch.write(name, library), &scratch.path("library.o")).unwrap();
    let mut outputs = Vec::new();
    for (host, level) in HOSTS.iter().flat_map(|host| [(host, "-O0"), (host, "-O2")]) {
        let flags = format!("{level} {}", scratch.path("library.o").display());
        let compiler = with_passes("-p calling", host).flags(&flags);
        outputs.push(output(&compiler, &build(&compiler, name, source)));
    }
    assert!(outputs.iter().all(|it| *it == outputs[0]), "{outputs:#?}");
    outputs.remove(0)
}

#[test]
fn variadic_and_narrow_arguments_are_passed_as_c_does() {
    let library = r#"
        #include <stdio.h>
        void take_signed(signed char x) { printf("%d\n", x); }
        void take_unsigned(unsigned char x) { printf("%d\n", x); }
        void unbuffer(void) { setbuf(stdout, 0); }
    "#;
    let source = r#"
        int printf(const char *, ...); void unbuffer(void);
        __attribute__((weak)) void variadic(double x) {}
        __attribute__((weak)) void narrow(int x) {}
        int main(void) { unbuffer(); variadic(2.5); narrow(0x123456f8); printf("%s\n", "end"); }
    "#;
    assert_eq!(printed("a.c", source, library), "2.50\n2.500 7\n-8\n248\nend\n");
}

#[test]
fn a_narrow_argument_of_unknown_sign_is_refused() {
    for host in HOSTS {
        let compiler = with_passes("--on-error skip -p calling", host).flags("-c");
        let said = build(&compiler, "a.c", "\nvoid unknown_sign(void) {}").diagnostics;
        assert!(said.contains("declare_as"), "{host}: {said}");
    }
}

#[test]
fn structs_are_passed_and_returned_by_value() {
    let types = "
        struct pair { int a, b; }; struct mixed { double a; long b; };
        struct floats { float a, b, c; }; struct big { long a, gap[3], b; };";
    let library = format!(
        "{types}
        #define SCALE(T) struct T scale_##T##_struct(struct T s, int k) {{ s.a *= k; s.b *= k; return s; }}
        SCALE(pair) SCALE(mixed) SCALE(floats) SCALE(big)"
    );
    let source = format!(
        r#"{types}
        #include <stdio.h>
        struct pair pair_struct = {{1, 2}}; struct mixed mixed_struct = {{3, 4}};
        struct floats floats_struct = {{5, 6, 7}}; struct big big_struct = {{8, {{0}}, 9}};
        __attribute__((weak)) void by_value(void) {{}}
        #define SHOW(s) printf("%d %d ", (int)s.a, (int)s.b)
        int main(void) {{
            by_value(); SHOW(pair_struct); SHOW(mixed_struct); SHOW(floats_struct); SHOW(big_struct);
        }}"#
    );
    assert_eq!(printed("a.c", &source, &library), "2 4 6 8 10 12 16 18 ");
}

#[test]
fn another_callee_keeps_the_arguments_and_the_handler() {
    let library = r#"
        struct Big { long a[5]; };
        extern "C" int new_one(int n) { throw n + 100; }
        extern "C" long new_big_one(Big big) { return big.a[4]; }
    "#;
    let source = r#"
        #include <cstdio>
        struct Big { long a[5]; } big = {{1, 2, 3, 4, 5}};
        struct Base { virtual int get(); };
        int Base::get() { return 6; }
        extern "C" {
        int old(int); long old_big(Big);
        int redirected() { try { return old(old_big(big)); } catch (int n) { return n; } }
        int rebuilt() { try { return old(7); } catch (int n) { return n; } }
        __attribute__((weak)) int guarded(Base *base) { return base->get(); }
        void check_target(int (*target)(Base *)) { Base base; printf("%d ", target(&base)); }
        }
        int main() { Base base; printf("%d %d %d", redirected(), rebuilt(), guarded(&base)); }
    "#;
    assert_eq!(printed("a.cpp", source, library), "6 105 107 6");
}
