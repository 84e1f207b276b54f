//! The dumps and remarks of real compiles.

use sidepass_harness::{Browser, Language, Project, Run};

use super::{fill, open, reopen, view};
use crate::support::{Scratch, cc};

/// Compiles from a folder below `folder`, into its `dumps` and `r.jsonl`.
fn compile(folder: &Scratch, below: &str, compiler: &str, passes: &str, file: &str) {
    let root = folder.root().display();
    let options = format!("{passes} --dump-ir {root}/dumps --remarks {root}/r.jsonl");
    let language = if file.ends_with(".c") { Language::C } else { Language::Cxx };
    let mut compile = cc(&options, compiler).command(language);
    compile.current_dir(folder.path(below)).args(["-O2", "-c", file]).succeed().unwrap();
}

const SCALE: &str = "void scale(unsigned *out, unsigned a, unsigned b, int n) {
for (int i = 0; i < n; i++)
out[i] = i + a * b; /* </script><img src=x onerror=alert(1)> */
}
";

fn shown_source(browser: &mut Browser) -> String {
    browser.texts("#source").unwrap().concat()
}

#[test]
fn each_remark_stands_at_its_line_and_on_its_own_pass() {
    let folder = Scratch::new();
    folder.write("scale.c", SCALE);
    compile(&folder, "", "gcc-12", "-p identity -p licm", "scale.c");
    // Without the key `dump`, remarks are as the first release wrote them.
    folder.write("old.jsonl", folder.read("r.jsonl").replace("\"dump\"", "\"other\""));
    let browser = &mut Browser::start().unwrap();
    for remarks in ["r.jsonl", "old.jsonl"] {
        reopen(browser, &folder, &format!("dumps {remarks}"));
        assert_eq!(browser.texts("#group").unwrap(), ["scale.c · licm (pass 2)"]);
        let line = browser.texts(".source-line.picked:has(+ .remark.applied)").unwrap();
        assert_eq!(line, [format!("3{}", SCALE.lines().nth(2).unwrap())]);
        assert_eq!(browser.texts("img").unwrap(), [""; 0]);
        let moved = browser.texts(".before .in-loop.moved, .after .moved:not(.in-loop)").unwrap();
        assert!(moved.len() == 2 && moved.iter().all(|op| op.ends_with(" = mul %arg1, %arg2")));

        browser.click("#items a", "scale").unwrap();
        assert_eq!(browser.texts("#count").unwrap(), ["no change"]);
        assert_eq!(browser.texts(".remark").unwrap(), [""; 0]);
    }
}

#[test]
fn clones_and_methods_have_their_remarks_and_readable_names() {
    let folder = Scratch::new();
    let source = "
        #define LOOP for (int i = 0; i < n; i++) out[i] += i * step + a * b;
        __attribute__((noinline))
        static void fill(unsigned *out, int n, unsigned a, unsigned b, int step) { LOOP }
        namespace geo { struct Grid {
            void add(unsigned *out, int n, unsigned a, unsigned b, int step);
            void add(long *out, int n, unsigned a, unsigned b, int step);
        }; }
        void geo::Grid::add(unsigned *out, int n, unsigned a, unsigned b, int step) { fill(out, n, a, b, 3); }
        void geo::Grid::add(long *out, int n, unsigned a, unsigned b, int step) { LOOP }
        void call(geo::Grid &grid, void (geo::Grid::*)()); void twice(geo::Grid &grid) { call(grid, 0); }";
    folder.write("grid.cpp", source);
    compile(&folder, "", "gcc-12", "-p licm -p identity", "grid.cpp");
    let browser = &mut open(&folder, "dumps r.jsonl");

    assert!(!browser.texts("#items").unwrap()[0].contains("Remarks"));
    for name in ["fill(unsigned int*", "geo::Grid::add(long*, int"] {
        browser.click("#items a", name).unwrap();
        assert_eq!(browser.texts("#source .remark.applied").unwrap().len(), 1, "{name}");
    }
    browser.click("#items a", "twice(geo::Grid&)").unwrap();
    assert!(browser.texts(".after").unwrap()[0].contains("call call(%arg0, "));
}

#[test]
fn each_source_is_the_text_that_was_compiled() {
    let folder = Scratch::new();
    for name in ["a", "b"] {
        folder.write(&format!("{name}/util.c"), SCALE.replace("/*", &format!("/* from {name}")));
        compile(&folder, name, "gcc-12", "-p licm", "util.c");
    }
    folder.write("util.c", SCALE);
    let browser = &mut open(&folder, "dumps r.jsonl");
    let show = |browser: &mut Browser, name: &str| {
        fill(browser, "f", &format!("{name}/util.c"));
        browser.press("Enter").unwrap();
        shown_source(browser)
    };
    for name in ["a", "b"] {
        assert!(show(browser, name).contains(&format!("from {name}")));
        assert!(!browser.texts("#source .applied").unwrap().concat().contains("times"));
    }

    folder.write("a/util.c", format!("int edited;\n{SCALE}"));
    reopen(browser, &folder, "dumps r.jsonl");
    let source = show(browser, "a");
    assert!(source.contains("changed since the compile") && !source.contains("edited"), "{source}");

    // The first release did not say which text it compiled.
    for file in std::fs::read_dir(folder.path("dumps")).unwrap().map(|it| it.unwrap().path()) {
        let text = std::fs::read_to_string(&file).unwrap();
        std::fs::write(&file, text.split("// source").next().unwrap()).unwrap();
    }
    reopen(browser, &folder, "dumps");
    assert!(shown_source(browser).contains("may not be the text that was compiled"));
}

#[test]
fn no_source_leaves_no_text_literal_or_folder() {
    let folder = Scratch::new();
    let source = "#include <assert.h>\n#include <stdio.h>
        void check(int n) { assert(n != 7 && \"hush\"); printf(\"hush %d\", n); /* hush */
            __asm__ volatile(\"# hush\"); }";
    let path = folder.write("hush/check.c", source);
    for compiler in ["gcc-12", "clang-22"] {
        compile(&folder, "", compiler, "-p identity -p inline-summary", path.to_str().unwrap());
        let page = view(&folder, "dumps r.jsonl");
        assert!(page.contains("/* hush") && page.contains("n != 7"));
        let page = view(&folder, "dumps r.jsonl --no-source");
        assert!(page.contains("printf") && page.contains("check.c"));
        for secret in ["hush", "n != 7", folder.root().to_str().unwrap()] {
            assert!(!page.contains(secret), "{compiler} shows {secret}");
        }
    }
}

#[test]
fn each_change_of_lua_is_in_sight_on_both_sides_with_its_remark() {
    let folder = Scratch::new();
    let lua: Project = "lua".parse().unwrap();
    let vm = lua.sources.iter().find(|path| path.ends_with("lvm.c")).unwrap();
    compile(&folder, "", "clang-22", "-p licm", vm.to_str().unwrap());
    for number in 0..60 {
        folder.write(&format!("dumps/a{number}.mlir"), "func.func @other() { return }");
    }
    let browser = &mut open(&folder, "dumps r.jsonl");

    fill(browser, "f", "licm execute");
    let listed = browser.texts_in_sight("#items :is(h2, a)").unwrap();
    let [heading, function] = &listed[..] else { panic!("{listed:?}") };
    assert!(heading.ends_with("lvm.c · licm"));
    let count: usize = function.strip_prefix("luaV_execute±").unwrap().parse().unwrap();
    browser.press("Enter").unwrap();
    for position in (2..=count.min(12)).chain([0]) {
        browser.click(if position > 0 { "#next-change" } else { "#previous-change" }, "").unwrap();
        let position = if position > 0 { position } else { count.min(12) - 1 };
        assert_eq!(browser.texts("#count").unwrap(), [format!("{position} of {count}")]);
        assert_eq!(browser.texts_in_sight("#sides .picked").unwrap().len(), 2, "{position}");
        assert!(!browser.texts_in_sight("#details .remark.applied").unwrap().is_empty());
        assert_eq!(browser.texts_in_sight("#source .picked + .applied").unwrap().len(), 1);
    }
}
