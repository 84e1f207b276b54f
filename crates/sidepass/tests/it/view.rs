//! The page of `sidepass view`, in a real Chromium.

use serde_json::json;
use sidepass_harness::{Browser, Language, Run, pypto};

use crate::support::{Scratch, cc, sidepass};

fn open(folder: &Scratch, words: &str) -> Browser {
    let mut view = sidepass();
    view.current_dir(folder.root())
        .args(["view", "-o", "page.html"])
        .args(words.split(' '))
        .succeed()
        .unwrap();
    let mut browser = Browser::start().unwrap();
    browser.open(&folder.path("page.html")).unwrap();
    browser
}

/// The first line of each node that is drawn inside a shaded area, once for each such area.
fn shaded(browser: &mut Browser, side: &str) -> serde_json::Value {
    let script = format!(
        "[...document.querySelectorAll('{side} .shade')].map((shade) => {{
            const area = shade.getBoundingClientRect();
            const isInside = (box) => box.left >= area.left && box.right <= area.right
                && box.top >= area.top && box.bottom <= area.bottom;
            return [...document.querySelectorAll('{side} .node')]
                .filter((node) => isInside(node.getBoundingClientRect()))
                .map((node) => node.firstChild.textContent.split('(')[0]);
        }})"
    );
    browser.evaluate(&script).unwrap()
}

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

#[test]
fn loops_changes_and_values_of_mlir() {
    let folder = Scratch::new();
    folder.write("old.mlir", LOOPS);
    folder.write("new.mlir", LOOPS.replace("constant 1", "constant 2"));
    let browser = &mut open(&folder, "old.mlir new.mlir");

    assert_eq!(shaded(browser, ".after"), json!([["^outer", "^inner", "^latch"], ["^inner"]]));
    assert_eq!(browser.texts(".before path.back").unwrap().len(), 2);
    assert_eq!(
        browser.texts(".line.changed").unwrap(),
        ["%one = arith.constant 1 : i32", "%one = arith.constant 2 : i32"]
    );

    browser.click(".after .value", "%i").unwrap();
    assert_eq!(browser.texts("#details h2").unwrap(), ["Definition of %i (1)", "Uses (2)"]);
    assert_eq!(browser.texts(".after .value.use").unwrap(), ["%i", "%i"]);
    browser.click("#details .entry", "return").unwrap();
    assert_eq!(browser.texts(".picked").unwrap(), ["func.return %i : i32", "13  return %i : i32"]);

    browser.click("#items a", "structured").unwrap();
    assert_eq!(browser.texts(".after .in-loop-op").unwrap().len(), 3);
    browser.click(".after .value", "%k").unwrap();
    assert_eq!(browser.texts(".value.definition, .value.use").unwrap().len(), 3);
}

#[test]
fn remarks_stand_at_their_lines_of_a_real_compile() {
    let folder = Scratch::new();
    let source = "void scale(unsigned *out, unsigned a, unsigned b, int n) {\n\
                  for (int i = 0; i < n; i++)\n\
                  out[i] = i + a * b; /* </script><img src=x onerror=alert(1)> */\n}\n";
    folder.write("scale.c", source);
    let mut compile =
        cc("-p licm --dump-ir dumps --remarks r.jsonl", "gcc-12").command(Language::C);
    compile.current_dir(folder.root()).args(["-O2", "-c", "scale.c"]).succeed().unwrap();
    let browser = &mut open(&folder, "dumps r.jsonl");

    let line = browser.texts(".source-line:has(+ .remark.applied)").unwrap();
    assert_eq!(line, [format!("3{}", source.lines().nth(2).unwrap())]);
    assert_eq!(browser.texts("img").unwrap(), [""; 0]);
    assert!(browser.texts(".before .in-loop .line.moved").unwrap()[0].contains("mul"));
    assert!(browser.texts(".after .node:not(.in-loop) .line.moved").unwrap()[0].contains("mul"));
    browser.click("#next-change", "").unwrap();
    assert_eq!(browser.texts(".source-line.picked").unwrap(), line);

    sidepass()
        .current_dir(folder.root())
        .args(["view", "dumps", "--no-source", "-o", "bare.html"])
        .succeed()
        .unwrap();
    assert!(
        folder.read("page.html").contains("onerror")
            && !folder.read("bare.html").contains("onerror")
    );
}

#[test]
fn ten_thousand_ops_are_folded_and_each_can_be_reached() {
    let folder = Scratch::new();
    let dump = pypto::random_graph(2, 1250);
    let ops = dump["functions"][0]["operations"].as_array().unwrap();
    assert!(ops.len() >= 10_000);
    folder.write("graph.json", dump.to_string());
    let browser = &mut open(&folder, "graph.json");

    assert!((2..=80).contains(&browser.texts(".node.fold").unwrap().len()));
    assert_eq!(browser.texts(".node.fold.critical").unwrap().len(), 1);
    let path = format!("critical path {}", pypto::critical_path(&dump, &dump["functions"][0]));
    assert!(browser.texts("#notes").unwrap()[0].contains(&path));

    browser.click(".node.fold.critical", "").unwrap();
    assert_eq!(browser.texts(".node.fold.critical").unwrap().len(), 1);
    browser.click(".node.fold.critical", "").unwrap();
    assert_eq!(
        browser.texts("path.critical").unwrap().len() + 1,
        browser.texts(".node.critical").unwrap().len()
    );
    let colours = "['AIC', 'AIV', 'MIX'].map((core) => getComputedStyle(document.querySelector(`.node.${core}`)).backgroundColor)";
    assert_eq!(browser.evaluate(&format!("new Set({colours}).size")).unwrap(), 3);
    assert!(browser.texts(".node.AIC").unwrap().iter().all(|op| op.starts_with("A_MUL_B")));

    // The output has a producer in every tile.
    browser.click("#find", "").unwrap();
    let last = format!("ASSEMBLE {}", ops[ops.len() - 1]["opmagic"]);
    browser.type_text(&last).unwrap();
    browser.click("#details .entry", &last).unwrap();
    browser.click(".line.picked .value:last-child", "%3").unwrap();
    assert_eq!(
        browser.texts("#details h2").unwrap()[0],
        "Definition of %3 (the first 300 of 1250)"
    );
    assert_eq!(browser.texts(".trail button").unwrap().last().unwrap(), "› subgraph 624");
}

#[test]
fn changes_of_a_graph_are_marked_on_its_ops() {
    let folder = Scratch::new();
    let mut dump = pypto::random_graph(2, 2);
    folder.write("Pass_01_X/Before_001_X_k.json", dump.to_string());
    dump["functions"][0]["operations"][2]["opcode"] = json!("<b>NEW");
    pypto::scramble(&mut dump, 1);
    folder.write("Pass_01_X/After_001_X_k.json", dump.to_string());
    let browser = &mut open(&folder, ".");

    assert_eq!(browser.texts(".line.changed").unwrap().len(), 2);
    assert!(browser.texts(".after .line.changed").unwrap()[0].starts_with("<b>NEW"));
}

#[test]
fn a_huge_function_is_drawn_as_a_column() {
    let folder = Scratch::new();
    let blocks: String =
        (0..600).map(|n| format!("^b{n}: cf.cond_br %c, ^b{}, ^b{}\n", n + 1, n / 2)).collect();
    folder.write("f.mlir", format!("func.func @f(%c: i1) {{ cf.br ^b0\n{blocks}^b600: return }}"));
    let browser = &mut open(&folder, "f.mlir");
    assert_eq!(browser.texts(".node.in-loop").unwrap().len(), 600);
}
