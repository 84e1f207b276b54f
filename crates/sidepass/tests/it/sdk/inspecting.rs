//! Names, ranges, counts and linkage, in both compilers.

use std::process::Command;

use expect_test::expect;
use sidepass_harness::{Compiler, Run};

use super::{build, with_passes};
use crate::support::{HOSTS, Scratch};

#[test]
fn names_are_qualified_and_ranges_known() {
    let source = "
        namespace shapes { struct Box { unsigned side(unsigned), other(unsigned); }; }
        unsigned shapes::Box::side(unsigned n) { return n & 0x3c; }
        unsigned shapes::Box::other(unsigned n) { return n; }";
    let scratch = Scratch::new();
    let config =
        scratch.write("c.toml", "[[pass]]\nname = 'inspect'\nfunctions = ['shapes::Box::si*']");
    for host in HOSTS {
        let compiler = with_passes(&format!("--config {}", config.display()), host).flags("-O2 -c");
        let notes = build(&compiler, "a.cpp", source).notes;
        assert_eq!(notes, "shapes::Box::side to 60 zeros 0xc3\n", "{host}");
    }
}

#[test]
fn a_profile_gives_the_counts_of_blocks() {
    let text = "volatile int sink, n = 1234;
        __attribute__((noinline)) void count(void) { for (int i = 0; i < n; i++) sink = i; }
        int main(void) { count(); }";
    for host in HOSTS {
        let scratch = Scratch::new();
        let (source, program) = (scratch.write("a.c", text), scratch.path("program"));
        let plain: Compiler = format!("{host} -O1").parse().unwrap();
        plain.flags("-fprofile-generate").build(&source, &program).unwrap();
        Command::new(&program).env("LLVM_PROFILE_FILE", scratch.path("raw")).succeed().unwrap();
        let mut profile_use = "-O1 -fprofile-use".to_owned();
        if host.starts_with("clang") {
            let mut merge = Command::new("llvm-profdata-22");
            merge.args(["merge", "raw", "-o", "counts"]).current_dir(scratch.root());
            merge.succeed().unwrap();
            profile_use += &format!("={}", scratch.path("counts").display());
        }
        let compiler = with_passes("-p inspect", host).flags(&profile_use);
        compiler.remarks_to(&scratch.path("remarks")).build(&source, &program).unwrap();
        let remarks = scratch.read("remarks");
        // A loop that is not rotated runs its test once more.
        assert!(remarks.contains("ran 1234") || remarks.contains("ran 1235"), "{host}: {remarks}");
    }
}

#[test]
fn sections_linkage_and_attributes_reach_the_object() {
    let source = "
        int placed_data = 1, weak_data = 2;
        static int public_data = 3;
        static int kept_code(int n) { return n * public_data; }
        int private_code(int n) { return n + 1; }
        int placed_code(int n) { return kept_code(n) + private_code(n); }";
    for host in HOSTS {
        let built = build(&with_passes("-p relink", host).flags("-O1 -c"), "a.c", source);
        expect![[r#"
            kept_code Private None
            placed_code Public Some("own_placed_code")
            placed_data Public Some("own_placed_data")
            private_code Private None
            public_data Public None
            weak_data Weak None
        "#]]
        .assert_eq(&built.notes);
        let table = Command::new("nm").arg("-fsysv").arg(built.scratch.path("program")).text();
        let row = |line: &str| {
            let cells: Vec<&str> = line.split('|').map(str::trim).collect();
            (cells.len() == 7).then(|| format!("{} {} {}\n", cells[0], cells[2], cells[6]))
        };
        expect![[r#"
            kept_code t .text
            placed_code T own_placed_code
            placed_data D own_placed_data
            public_data D .data
            weak_data V .data
        "#]]
        .assert_eq(&table.unwrap().lines().filter_map(row).collect::<String>());
    }
}
