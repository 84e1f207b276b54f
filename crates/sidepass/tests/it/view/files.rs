//! MLIR files and folders of them.

use std::process::Command;

use serde_json::json;
use sidepass_harness::{Browser, Run};

use super::{fill, focused, open, view};
use crate::support::{SIDEPASS, Scratch, sidepass};

const LOOPS: &str = r#"
func.func @nest(%n: i32, %c: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^outer(%n : i32)
^outer(%i: i32):
  cf.cond_br %c, ^inner, ^exit
^inner:
  %next = arith.subi %i, %one : i32
  cf.cond_br %c, ^inner, ^latch
^latch:
  cf.br ^outer(%next : i32)
^exit:
  return %i : i32
}
func.func @structured(%n: index, %m: memref<?xindex>) {
  scf.for %k = %n to %n step %n {
    memref.store %k, %m[%k] : memref<?xindex>
  }
  return
}
"#;

fn with_loops() -> Scratch {
    let folder = Scratch::new();
    folder.write("old.mlir", LOOPS);
    folder.write("new.mlir", LOOPS.replace("constant 1", "constant 2"));
    folder
}

/// The labels of the nodes inside each shaded area.
fn shaded(browser: &mut Browser) -> serde_json::Value {
    let script = "[...document.querySelectorAll('.after .shade')].map((shade) => {
        const area = shade.getBoundingClientRect();
        const isInside = (box) => box.left >= area.left && box.right <= area.right
            && box.top >= area.top && box.bottom <= area.bottom;
        return [...document.querySelectorAll('.after .node')]
            .filter((node) => isInside(node.getBoundingClientRect()))
            .map((node) => node.querySelector('.value').textContent);
    })";
    browser.evaluate(script).unwrap()
}

#[test]
fn loops_changes_and_values_in_text_and_graph() {
    let folder = with_loops();
    let browser = &mut open(&folder, "old.mlir new.mlir");
    for _ in ["text", "graph"] {
        assert_eq!(browser.texts("#sides .line.changed mark").unwrap(), ["1", "2"]);
        browser.click(".after .value", "%i").unwrap();
        assert_eq!(browser.texts("#details h2").unwrap(), ["Definition of %i (1)", "Uses (2)"]);
        assert_eq!(browser.texts("#sides .value.use").unwrap(), ["%i", "%i"]);
        browser.click("#details .entry", "return").unwrap();
        assert_eq!(browser.texts("#sides .picked").unwrap(), ["func.return %i : i32"; 2]);
        assert_eq!(browser.texts("#source .picked").unwrap(), ["13  return %i : i32"]);
        browser.press("g").unwrap();
    }
    browser.press("g").unwrap();
    assert_eq!(shaded(browser), json!([["^outer", "^inner", "^latch"], ["^inner"]]));
    assert_eq!(browser.texts(".before path.back").unwrap().len(), 2);

    browser.click("#items a", "structured").unwrap();
    assert_eq!(browser.texts(".after .in-loop").unwrap().len(), 2);
    browser.click(".after .line.stop", "memref.store").unwrap();
    browser.click("#details .value", "%k").unwrap();
    assert_eq!(browser.texts("#sides .value:is(.definition, .use)").unwrap().len(), 3);
}

#[test]
fn the_keyboard_reaches_every_op_value_and_panel() {
    let folder = with_loops();
    let browser = &mut open(&folder, "old.mlir new.mlir");
    let lines = browser.texts(".before .line.stop").unwrap();
    for _ in ["text", "graph"] {
        browser.press("Escape Home").unwrap();
        for line in &lines {
            assert_eq!(&focused(browser), line);
            browser.press("ArrowDown").unwrap();
        }
        browser.press("g").unwrap();
    }
    browser.press("ArrowRight").unwrap();
    assert_eq!(focused(browser), "%i");
    browser.press("ArrowRight").unwrap();
    assert_eq!(browser.texts(".after :focus").unwrap(), ["func.return %i : i32"]);
    browser.press("ArrowRight Enter ArrowDown Enter Escape").unwrap();
    assert_eq!(browser.texts(".after :focus").unwrap(), ["%next = arith.subi %i, %one : i32"]);

    browser.press("Tab").unwrap();
    assert_eq!(browser.texts("#source :focus").unwrap(), ["8  %next = arith.subi %i, %one : i32"]);
    browser.press("Tab").unwrap();
    assert_eq!(browser.texts("#details :focus").unwrap().len(), 1);

    fill(browser, "/", "memref.store");
    browser.press("Enter Escape").unwrap();
    assert_eq!(browser.texts("#name").unwrap(), ["structured"]);
    assert!(focused(browser).starts_with("memref.store"));
    browser.press("f ArrowDown Enter").unwrap();
    assert_eq!(browser.texts("#name").unwrap(), ["nest"]);
}

#[test]
fn it_has_a_legend_a_dark_mode_and_a_narrow_layout() {
    let folder = with_loops();
    let browser = &mut open(&folder, "old.mlir new.mlir");
    let paper = |browser: &mut Browser| {
        browser.evaluate("getComputedStyle(document.body).backgroundColor").unwrap()
    };
    let light = paper(browser);
    browser.prefer_dark().unwrap();
    assert_ne!(paper(browser), light);
    browser.press("d").unwrap();
    assert_eq!(paper(browser), light);

    browser.press("?").unwrap();
    assert!(browser.texts_in_sight("#legend .moved").unwrap()[0].starts_with("moved"));
    browser.resize(800).unwrap();
    browser.reload().unwrap();
    assert_eq!(browser.texts_in_sight("#items a").unwrap().len(), 0);
    browser.click("#toggle-list", "").unwrap();
    assert_eq!(browser.texts_in_sight("#items a").unwrap(), ["nest±1", "structured"]);
    assert_eq!(browser.evaluate("document.body.scrollWidth").unwrap(), 800);
    browser.click("#items a", "structured").unwrap();
    assert_eq!(browser.texts_in_sight("#items a").unwrap().len(), 0);
}

/// A function of 3,000 ops that all use `%x`, with a long call near its top.
fn long_function(last: &str) -> String {
    let call =
        format!("\"a.call\"({}) : ({}) -> ()", ["%x"; 60].join(", "), ["i32"; 60].join(", "));
    let ops: String = (0..3000).map(|n| format!("\"a.op{n}\"(%x) : (i32) -> ()\n")).collect();
    format!("func.func @f(%x: i32) {{\n{call}\n{ops}\"a.{last}\"() : () -> ()\nreturn\n}}")
}

#[test]
fn unchanged_text_is_folded_and_the_address_keeps_the_place() {
    let folder = Scratch::new();
    folder.write("old.mlir", long_function("old"));
    folder.write("new.mlir", long_function("new").replace("a.call", "a.call_with_a_longer_name"));
    let browser = &mut open(&folder, "old.mlir new.mlir");
    assert!(browser.texts(".before .fold").unwrap()[0].starts_with("⋯ 2,994 unchanged lines"));
    let tops =
        "[...document.querySelectorAll('#sides .fold')].map((e) => e.getBoundingClientRect().top)";
    assert_eq!(browser.evaluate(&format!("new Set({tops}).size")).unwrap(), 1);
    assert_eq!(browser.texts_in_sight(".after .changed .value").unwrap().len(), 60);

    browser.press("Escape j j j j Enter").unwrap();
    assert_eq!(focused(browser), "a.op3(%x)");
    fill(browser, "/", "op2000(");
    browser.press("Enter").unwrap();
    browser.reload().unwrap();
    assert_eq!(browser.texts_in_sight("#sides .picked").unwrap(), ["a.op2000(%x)"; 2]);
    browser.back().unwrap();
    assert_eq!(browser.texts_in_sight("#sides .picked").unwrap(), ["a.op3(%x)"; 2]);

    browser.click(".before .picked .value", "%x").unwrap();
    assert_eq!(browser.texts("#details h2").unwrap()[1], "Uses (3001)");
    while !browser.texts("#details .fold").unwrap().is_empty() {
        browser.click("#details .fold", "").unwrap();
    }
    assert_eq!(browser.texts("#details .entry").unwrap().len(), 1 + 3001);
}

#[test]
fn a_lowered_loop_stands_opposite_its_replacement() {
    let folder = Scratch::new();
    let function = |body| format!("func.func @f(%n: index) {{\n{body}\nreturn\n}}");
    folder.write("old.mlir", function("affine.for %i = 0 to %n { \"a.old\"(%i) : (index) -> () }"));
    folder.write("new.mlir", function("\"a.new\"() : () -> ()\n\"a.more\"() : () -> ()"));
    let browser = &mut open(&folder, "old.mlir new.mlir");
    assert_eq!(browser.texts("#items a").unwrap().len(), 1);
    assert_eq!(browser.texts(".before .line").unwrap().len(), 4);
    assert_eq!(browser.texts("#sides .blank").unwrap().len(), 0);
    browser.click(".after .line", "a.more").unwrap();
    assert_eq!(browser.texts("#sides .picked").unwrap(), ["a.more()"]);
}

#[test]
fn folders_show_all_that_diff_reports() {
    let folder = Scratch::new();
    let module = |level, function, argument| {
        format!(
            "module attributes {{a.level = {level}}} {{
               func.func @{function}() {{ return }}
               func.func @labels() {{
                 return
               ^dead(%x: {argument}):
                 return
               }}
             }}"
        )
    };
    folder.write("old/a.mlir", module(1, "first", "i8"));
    folder.write("new/a.mlir", module(2, "second", "i16"));
    folder.write("new/b.mlir", "func.func @fresh() { return }");
    let browser = &mut open(&folder, "old new");

    let items = browser.texts("#items :is(h2, a)").unwrap();
    assert_eq!(items, ["a.mlir", "second±1", "labels±1", "(other changes)±1", "b.mlir", "fresh±1"]);
    for expected in [["first", "second"], ["i8", "i16"], ["1", "2"]] {
        assert_eq!(browser.texts("#sides .changed mark").unwrap(), expected);
        browser.press("]").unwrap();
    }
    assert!(browser.texts(".after .added").unwrap()[0].contains("@fresh"));
}

#[test]
fn the_page_never_replaces_an_input() {
    let folder = with_loops();
    folder.write("r.jsonl", "");
    folder.write("in/x.mlir", "\"a.b\"() : () -> () loc(\"x.c\":1:1)");
    folder.write("x.c", "int x;");
    std::os::unix::fs::symlink("old.mlir", folder.path("link.html")).unwrap();
    for (inputs, output) in [
        ("old.mlir", "old.mlir"),
        ("new.mlir old.mlir", "link.html"),
        ("old.mlir r.jsonl", "r.jsonl"),
        ("in", "in/x.mlir"),
        ("in", "x.c"),
    ] {
        let before = folder.read(output);
        let mut view = sidepass();
        view.current_dir(folder.root()).args(["view", "-o", output]).args(inputs.split(' '));
        let error = view.succeed().unwrap_err().to_string();
        assert!(error.contains("would replace its input"), "{error}");
        assert_eq!(folder.read(output), before);
    }
}

#[test]
fn thousands_of_nested_loops_need_little_memory_and_stay_readable() {
    let folder = Scratch::new();
    let function = |count: usize| {
        let block = |n: usize| format!("^b{n}: cf.cond_br %c, ^b{}, ^b{}\n", n + 1, n / 2);
        let blocks: String = (0..count).map(block).collect();
        format!("func.func @f(%c: i1) {{ cf.br ^b0\n{blocks}^b{count}: return }}")
    };
    // To list each block under each loop around it would take 500 MB.
    folder.write("f.mlir", function(10_000));
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -d 150000 && exec \"$0\" view f.mlir -o f.html", SIDEPASS]);
    limited.current_dir(folder.root()).succeed().unwrap();

    folder.write("f.mlir", function(600));
    let browser = &mut open(&folder, "f.mlir");
    browser.press("g 0").unwrap();
    assert_eq!(browser.texts("#sides .node:has(.in-loop)").unwrap().len(), 600);
    assert_eq!(browser.evaluate("document.querySelector('.canvas').style.zoom").unwrap(), "1");
}

#[test]
fn no_source_hides_the_strings_and_locations_of_a_file() {
    let folder = Scratch::new();
    let text = |word| {
        format!(
            "module attributes {{a.note = \"{word} first\"}} {{ func.func @f(%c: i1) {{
               cf.assert %c, \"{word} second\" loc(\"/{word}/x.c\":1:1)
               return }} }}"
        )
    };
    folder.write("old.mlir", text("hush"));
    folder.write("new.mlir", text("hushed"));
    assert!(view(&folder, "old.mlir new.mlir").contains("hush"));
    assert!(!view(&folder, "old.mlir new.mlir --no-source").contains("hush"));
}

#[test]
fn llvm_ir_has_its_changes_values_and_loops() {
    let folder = Scratch::new();
    let old = "define i32 @count(i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add nsw i32 %i, 1
          %done = icmp eq i32 %next, %n
          br i1 %done, label %exit, label %loop
        exit:
          ret i32 %next
        }";
    folder.write("old.ll", old);
    folder.write("new.ll", old.replace("nsw", "nuw").replace("%i", "%k"));
    let browser = &mut open(&folder, "old.ll new.ll");
    assert_eq!(browser.texts("#sides .changed mark").unwrap(), ["nsw", "nuw"]);
    browser.click(".after .changed .value", "%next").unwrap();
    assert_eq!(browser.texts("#details h2").unwrap()[1], "Uses (3)");
    assert_eq!(browser.texts(".after .changed .value").unwrap(), ["%next", "%k"]);
    browser.click(".after [data-role=use]", "%entry").unwrap();
    assert_eq!(browser.texts("#details h2").unwrap(), ["Definition of %entry (1)", "Uses (1)"]);
    browser.press("g").unwrap();
    assert_eq!(shaded(browser), json!([["%loop"]]));
}

#[test]
fn a_file_of_tests_is_shown_part_by_part() {
    let folder = Scratch::new();
    let part = |value| format!("func.func @f() {{ \"a.b\"() {{v = {value}}} : () -> ()\nreturn }}");
    let file = |value| [part(1), "invalid".into(), part(value)].join("\n// -----\n");
    folder.write("old.mlir", file(2));
    folder.write("new.mlir", file(3));
    let browser = &mut open(&folder, "old.mlir new.mlir");
    assert_eq!(browser.texts("#items a").unwrap(), ["f", "f±1"]);
    assert!(browser.texts("#group").unwrap()[0].ends_with(", part 3"));
}
