//! PyPTO graphs.

use serde_json::json;
use sidepass_harness::{Browser, pypto};

use super::{fill, focused, open};
use crate::support::Scratch;

fn trail(browser: &mut Browser) -> Vec<String> {
    browser.texts(".trail button").unwrap()
}

/// How many nodes are larger than the room that the layout gave them.
fn overgrown(browser: &mut Browser) -> serde_json::Value {
    let script = "[...document.querySelectorAll('.canvas .node')].filter((node) => {
        node.style.contentVisibility = 'visible';
        return node.offsetHeight > parseInt(node.style.minHeight) || node.scrollWidth > node.offsetWidth;
    }).length";
    browser.evaluate(script).unwrap()
}

#[test]
fn ten_thousand_ops_are_folded_and_each_can_be_reached() {
    let folder = Scratch::new();
    let dump = pypto::random_graph(2, 1250);
    let ops = dump["functions"][0]["operations"].as_array().unwrap();
    assert!(ops.len() >= 10_000);
    folder.write("graph.json", dump.to_string());
    let browser = &mut open(&folder, "graph.json");
    browser.press("g").unwrap();

    assert!((2..=80).contains(&browser.texts("#sides .node.fold").unwrap().len()));
    let latency = format!("latency {}", pypto::critical_path(&dump, &dump["functions"][0]));
    assert!(browser.texts(".summary").unwrap()[0].ends_with(&latency));
    browser.click("#sides .fold.critical", "").unwrap();
    let outer = trail(browser);
    browser.press("Enter").unwrap();
    assert_eq!(
        browser.texts("#sides path.critical").unwrap().len() + 1,
        browser.texts("#sides .node.critical").unwrap().len()
    );
    let colours = "['AIC', 'AIV', 'MIX'].map((core) => getComputedStyle(document.querySelector(`#sides .${core}`)).backgroundColor)";
    assert_eq!(browser.evaluate(&format!("new Set({colours}).size")).unwrap(), 3);
    assert!(browser.texts("#sides .AIC").unwrap().iter().all(|op| op.starts_with("A_MUL_B")));

    let inner = trail(browser);
    assert_eq!((outer.len(), inner.len()), (2, 3));
    browser.reload().unwrap();
    assert_eq!(trail(browser), inner);
    browser.back().unwrap();
    assert_eq!(trail(browser), outer);
    browser.press("Backspace").unwrap();
    assert!(focused(browser).starts_with(outer[1].trim_start_matches("› ")));

    // The output has a producer in every tile.
    fill(browser, "/", &format!("ASSEMBLE {}", ops[ops.len() - 1]["opmagic"]));
    browser.press("Enter").unwrap();
    browser.click(".line.picked .value:last-child", "%3").unwrap();
    assert!(browser.texts("#details h2").unwrap()[0].ends_with("(1250)"));
    assert_eq!(trail(browser).last().unwrap(), "› subgraph 624");
}

#[test]
fn changes_of_a_graph_are_marked_on_its_ops() {
    let folder = Scratch::new();
    let mut dump = pypto::random_graph(2, 2);
    folder.write("Pass_01_X/Before_001_X_k.json", dump.to_string());
    let opcode = format!("<b>NEW{}", "_AND_LONG".repeat(12));
    dump["functions"][0]["operations"][2]["opcode"] = json!(opcode);
    pypto::scramble(&mut dump, 1);
    folder.write("Pass_01_X/After_001_X_k.json", dump.to_string());
    let browser = &mut open(&folder, ".");

    browser.press("g").unwrap();
    assert_eq!(browser.texts("#sides .line.changed").unwrap().len(), 2);
    assert!(browser.texts(".after .line.changed").unwrap()[0].starts_with(&opcode));
    assert_eq!(overgrown(browser), 0);
    let values = browser.texts(".after .changed .value").unwrap();
    assert_eq!(browser.texts_in_sight(".after .changed .value").unwrap(), values);
}

#[test]
#[ignore = "reads ../shared"]
fn shared_no_op_or_call_of_a_large_graph_is_cut_off() {
    let folder = Scratch::new();
    let graph = sidepass_harness::shared().join("pypto/large/attention1024.program.json.gz");
    let browser = &mut open(&folder, graph.to_str().unwrap());
    assert!(browser.texts("#sides .line").unwrap()[1].contains("TENSOR_attention_large"));
    fill(browser, "g /", "A_MULACC_B 277749");
    browser.press("Enter").unwrap();
    assert_eq!(overgrown(browser), 0);
    browser.click(".line.picked .value:last-child", "").unwrap();
    assert_eq!(browser.texts("#details h2").unwrap()[1], "Uses (1)");

    fill(browser, "f", "root");
    browser.press("Enter").unwrap();
    fill(browser, "/", "CALL");
    browser.press("Enter").unwrap();
    assert_eq!(overgrown(browser), 0);
}
