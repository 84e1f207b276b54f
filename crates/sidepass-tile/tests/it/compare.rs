//! `diff`, `normalize` and the structural hash.

use expect_test::expect;
use serde_json::{Value, json};
use sidepass_harness::pypto::{self, Graph, Mutation};
use sidepass_tile::{ChangeKind, Diff, Program, normalize, verify};

use crate::{first_function, json_text, read, shared};

fn diff(old: &Value, new: &Value) -> Diff {
    sidepass_tile::diff(&read(old), &read(new), &Default::default()).unwrap()
}

fn report(old: &Value, new: &Value) -> String {
    let lines = diff(old, new).changes.into_iter().map(|change| {
        change
            .fields
            .iter()
            .fold(format!("{} {change}\n", change.kind), |text, field| format!("{text}  {field}\n"))
    });
    lines.collect()
}

fn scrambled(dump: &Value, seed: u64) -> Value {
    let mut dump = dump.clone();
    pypto::scramble(&mut dump, seed);
    dump
}

fn hashes(dump: &Value) -> Vec<u64> {
    let m = &read(dump);
    Program::of(m).unwrap().functions(m).iter().map(|f| f.structural_hash(m)).collect()
}

fn normalized(dump: &Value) -> String {
    let mut module = read(dump);
    normalize(&mut module).unwrap();
    verify(&module).unwrap();
    json_text(&module)
}

fn check_scrambling_is_unseen(name: &str, dump: &Value, seed: u64) {
    let twin = scrambled(dump, seed);
    assert_eq!(report(dump, &twin), "", "{name}");
    assert_eq!(hashes(dump), hashes(&twin), "{name}");
    let normal = normalized(dump);
    assert_eq!(report(dump, &normal.parse().unwrap()), "", "{name}");
    assert!(normalized(&normal.parse().unwrap()) == normal, "{name}: not idempotent");
    // `scramble` does not follow an execute graph's references to the ops of its tile graph.
    if !normal.contains("op_magic") {
        assert!(normalized(&twin) == normal, "{name}");
    }
}

/// Returns how many edits were tried.
fn check_single_edits(name: &str, dump: &Value, seed: u64) -> usize {
    let check = |mutation: Mutation| {
        let mut edited = dump.clone();
        pypto::mutate(&mut edited, mutation, seed)?;
        assert_ne!(hashes(dump), hashes(&edited), "{name}");
        for edited in [scrambled(&edited, seed), edited] {
            let changes = diff(dump, &edited).changes;
            let is_exact = matches!(&changes[..], [change] if change.kind == ChangeKind::Changed
                && matches!(&change.fields[..], [field] if field.path.starts_with(mutation.key())));
            assert!(is_exact, "{name}, {mutation:?}, seed {seed}:\n{}", report(dump, &edited));
        }
        Some(())
    };
    Mutation::ALL.into_iter().filter_map(check).count()
}

#[test]
fn magics_and_free_order_are_no_difference() {
    for seed in 0..15 {
        check_scrambling_is_unseen(&format!("seed {seed}"), &pypto::random_graph(seed, 4), seed);
    }
}

#[test]
fn one_edit_is_one_difference() {
    let tried =
        (0..20).map(|seed| check_single_edits("random", &pypto::random_graph(seed, 4), seed));
    assert!(tried.sum::<usize>() > 60);
}

#[test]
fn a_change_names_its_innermost_value() {
    let old = pypto::random_graph(3, 2);
    let mut new = old.clone();
    new["functions"][0]["operations"][0]["attr"][2] = json!(4);
    new["functions"][0]["tensors"][3]["mem_type"]["tobe"] = json!(1);
    new["functions"][0]["outcasts"][0][1] = json!([7]);
    new["enable_cvfuse"] = json!(true);
    expect![[r#"
        changed program
          enable_cvfuse: none -> true
        changed function 2: 24 ops
          outcasts[0][1]: [3] -> [7]
        changed tensor 15 (was 4): FP32 [8, 8]
          mem_type.tobe: "UB" -> "L1"
        changed op 10013 (was 10000): VIEW [13] -> [15]
          attr.view.offset: [0,0] -> [4,0]
    "#]]
    .assert_eq(&report(&old, &scrambled(&new, 1)));
}

#[test]
fn a_symbol_that_names_another_tensor_is_a_difference() {
    let graph = |named: usize| {
        let mut graph = Graph::new("f", 1);
        let inputs = [graph.incast(&[8, 8]), graph.incast(&[8, 8])];
        let sum = graph.apply("ADD", &inputs);
        graph.tensor_mut(sum)["dynvalidshape"] =
            json!([[1, format!("sym_{}_dim_0", inputs[named])]]);
        graph.dump()
    };
    expect![[r#"
        changed tensor 3: FP32 [8, 8]
          dynvalidshape[0]: "sym_1_dim_0" -> "sym_2_dim_0"
    "#]]
    .assert_eq(&report(&graph(0), &graph(1)));
}

#[test]
fn locations_and_ignored_keys_count_on_request_only() {
    let old = pypto::random_graph(3, 2);
    let mut new = old.clone();
    new["functions"][0]["operations"][0]["line"] = json!(5);
    new["functions"][0]["operations"][1]["op_attr"] = json!({"IS_CUBE": true});
    let count = |locations, ignored: &[&str]| {
        let mut options = sidepass_tile::DiffOptions::default();
        options.locations = locations;
        options.ignored_keys = ignored.iter().map(|&key| key.into()).collect();
        sidepass_tile::diff(&read(&old), &read(&new), &options).unwrap().changes.len()
    };
    assert_eq!([count(false, &[]), count(true, &[]), count(false, &["IS_CUBE"])], [1, 2, 0]);
}

fn block(order: [usize; 4], is_scheduled: bool) -> Value {
    let mut graph = Graph::new("leaf", 3);
    let (x, a, b) = (graph.incast(&[8, 8]), graph.tensor(&[8, 8]), graph.tensor(&[8, 8]));
    for step in order {
        match step {
            0 => drop(graph.op("EXP", &[x], &[a])),
            1 => drop(graph.op("SQRT", &[x], &[b])),
            _ if is_scheduled => drop(graph.op("BAR.V", &[], &[])),
            _ => {}
        }
    }
    graph.dump()
}

#[test]
fn order_counts_once_a_block_graph_is_scheduled() {
    assert_eq!(report(&block([0, 1, 2, 2], false), &block([1, 0, 2, 2], false)), "");
    expect![[r#"
        moved op 10001 (was 10000): EXP [1] -> [2]
          position: 0 -> 1
    "#]]
    .assert_eq(&report(&block([0, 1, 2, 2], true), &block([1, 0, 2, 2], true)));
    expect![[r#"
        moved op 10003 (was 10001): BAR.V [] -> []
          position: 1 -> 3
    "#]]
    .assert_eq(&report(&block([0, 2, 1, 2], true), &block([0, 1, 2, 2], true)));
    assert_ne!(hashes(&block([0, 2, 1, 2], true)), hashes(&block([0, 1, 2, 2], true)));
}

#[test]
fn order_counts_around_a_call_that_updates_a_tensor() {
    let graph = |steps: [&str; 2], updates: bool| {
        let mut graph = Graph::new("root", 2);
        let (x, y, z) = (graph.incast(&[8, 8]), graph.outcast(&[8, 8]), graph.outcast(&[8, 8]));
        for step in steps {
            let output = match step {
                "EXP" => y,
                _ if updates => x,
                _ => z,
            };
            graph.op(step, &[x], &[output]);
        }
        graph.dump()
    };
    for updates in [false, true] {
        let [old, new] = [["EXP", "CALL"], ["CALL", "EXP"]].map(|steps| graph(steps, updates));
        assert_eq!(report(&old, &new).starts_with("moved op"), updates);
        assert_eq!(normalized(&old) != normalized(&new), updates);
    }
}

#[test]
fn a_named_attribute_is_no_location() {
    let graph = |line: i64| {
        let mut graph = Graph::new("f", 1);
        graph.op("NOP", &[], &[])["op_attr"] = json!({"line": line});
        graph.dump()
    };
    assert!(report(&graph(1), &graph(2)).contains("op_attr.line: 1 -> 2"));
}

#[test]
fn an_op_hash_sees_its_tensors_and_no_magics() {
    let op_hashes = |dump: &Value| {
        let m = &read(dump);
        let mut hashes: Vec<_> =
            first_function(m).operations(m).iter().map(|op| op.structural_hash(m)).collect();
        hashes.sort_unstable();
        hashes
    };
    let mut dump = pypto::random_graph(5, 2);
    let before = op_hashes(&dump);
    assert_eq!(before, op_hashes(&scrambled(&dump, 1)));
    dump["functions"][0]["rawtensors"][0]["datatype"] = json!(6);
    assert_ne!(before, op_hashes(&dump));
}

#[test]
#[ignore = "reads ../shared"]
fn shared_dumps_compare_through_scrambling() {
    for (name, text) in shared("single/*.json").chain(shared("passes-dense/*/After_03[04]*.json")) {
        let dump = text.parse().unwrap();
        check_scrambling_is_unseen(&name, &dump, 1);
        (0..3).for_each(|seed| _ = check_single_edits(&name, &dump, seed));
    }
}
