//! Latencies, the critical path, load and memory.

use serde_json::{Value, json};
use sidepass_harness::pypto::{self, Graph};
use sidepass_tile::{CoreType, Costs, Memory, Profile, profile, read_json};

use crate::{first_function, read, shared};

fn profiles(dump: &Value, costs: &Costs) -> Vec<Profile> {
    profile(&read(dump), costs).unwrap()
}

fn latencies(dump: &Value, costs: &Costs) -> Vec<u64> {
    profiles(dump, costs)[0].latencies.iter().map(|entry| entry.1).collect()
}

#[test]
fn the_rule_looks_at_sizes_only() {
    let mut graph = Graph::new("f", 1);
    let [small, large, dynamic, padded] =
        [[8, 8], [32, 33], [-1, 64], [64, 64]].map(|s| graph.tensor(&s));
    graph.tensor_mut(padded)["validshape"] = json!([2, 64]);
    for inputs in [&[small][..], &[small, large], &[dynamic], &[padded], &[]] {
        graph.op("A_MUL_B", inputs, &[]);
    }
    for opcode in ["COPY_IN", "NOP", "UB_ALLOC"] {
        let output = graph.tensor(&[16, 16]);
        graph.op(opcode, &[small], &[output]);
    }
    let mut dump = graph.dump();
    assert_eq!(latencies(&dump, &Costs::default().by_rule()), [10, 26, 9, 11, 1, 13, 0, 1]);
    dump["functions"][0]["rawtensors"][1]["datatype"] = json!(1);
    dump["functions"][0]["operations"][1]["ioperands"] = json!([large]);
    assert_eq!(latencies(&dump, &Costs::default().by_rule())[1], 18);
}

#[test]
fn the_most_specific_row_of_a_table_wins() {
    let mut graph = Graph::new("f", 1);
    let (small, large) = (graph.tensor(&[8, 8]), graph.tensor(&[16, 8]));
    for (opcode, input) in [("EXP", small), ("EXP", large), ("SQRT", small), ("ABS", small)] {
        graph.apply(opcode, &[input]);
    }
    let table = r#"cost = [
        { opcode = "EXP", latency = 1 },
        { opcode = "EXP", shapes = [[16, 8]], dtype = "FP32", latency = 2 },
        { opcode = "SQRT", dtype = "FP16", latency = 3 },
    ]
    memory = { UB = 512 }"#;
    let costs = Costs::default().with_table(table).unwrap();
    assert_eq!(latencies(&graph.dump(), &costs), [1, 2, 10, 10]);
    assert_eq!((costs.size(Memory::UB), costs.size(Memory::L0C)), (Some(512), Some(128 << 10)));
    let error = Costs::default().with_table("[[cost]]\nopcode = 'EXP'\ndtype = 'F32'\nlatency = 1");
    assert!(error.unwrap_err().contains("line 3"));
}

#[test]
fn a_call_costs_what_its_callee_does() {
    let mut leaf = Graph::new("leaf", 3);
    let x = leaf.incast(&[8, 8]);
    let (product, _beside) = (leaf.apply("A_MUL_B", &[x, x]), leaf.apply("EXP", &[x]));
    leaf.apply("EXP", &[product]);
    let mut root = Graph::new("root", 2);
    let [a, b, c] = [(); 3].map(|()| root.outcast(&[8, 8]));
    for (input, output) in [(a, b), (b, c)] {
        root.op("CALL", &[input], &[output])["calleehash"] = json!("7");
    }
    let mut dump = root.dump();
    assert_eq!(profiles(&dump, &Costs::default())[0].unresolved_calls, 2);

    let mut leaf = leaf.function();
    leaf["hash"] = json!("7");
    dump["functions"].as_array_mut().unwrap().push(leaf);
    let root = &profiles(&dump, &Costs::default())[0];
    assert_eq!((root.length, root.critical_path.len(), root.unresolved_calls), (40, 2, 0));
    assert_eq!(root.load, [(CoreType::AIV, 40), (CoreType::AIC, 20)].into());
    assert_eq!(root.memory[&Memory::UB].bytes, 2 * 256);
}

#[test]
fn shared_storage_counts_once_and_dead_buffers_not_at_all() {
    let peaks = |shares_storage: bool| {
        let mut graph = Graph::new("f", 1);
        let mut value = graph.incast(&[-1, 8]);
        for _ in 0..4 {
            value = graph.apply("EXP", &[value]);
            graph.tensor_mut(value)["mem_id"] = json!(if shares_storage { 1 } else { value });
        }
        profiles(&graph.dump(), &Costs::default()).remove(0).memory
    };
    assert_eq!([false, true].map(|shares| peaks(shares)[&Memory::UB].bytes), [512, 256]);
    assert!(peaks(false)[&Memory::DEVICE_DDR].is_lower_bound);
}

fn check_critical_paths(name: &str, text: &str) {
    let (dump, m): (Value, _) = (text.parse().unwrap(), &read_json(text).unwrap().module);
    for (index, profile) in profile(m, &Costs::default()).unwrap().iter().enumerate() {
        assert_eq!(
            profile.length,
            pypto::critical_path(&dump, &dump["functions"][index]),
            "{name}"
        );
        let is_chained = |steps: &[(sidepass_tile::Operation, u64)]| {
            steps[1].0.producers(m).contains(&steps[0].0)
        };
        assert!(profile.critical_path.windows(2).all(is_chained), "{name}");
    }
}

#[test]
fn the_critical_path_agrees_with_a_plain_computation() {
    for seed in 0..50 {
        check_critical_paths(&format!("seed {seed}"), &pypto::random_graph(seed, 3).to_string());
    }
}

#[test]
fn control_edges_and_depend_operands_lengthen_the_path() {
    let mut graph = Graph::new("f", 1);
    let x = graph.incast(&[8, 8]);
    (0..3).for_each(|_| _ = graph.apply("EXP", &[x]));
    let mut m = read(&graph.dump());
    let ops = first_function(&m).operations(&m);
    let mut editor = first_function(&m).edit(&mut m);
    editor.add_control_edge(ops[0], ops[1]);
    editor.add_depend_operand(ops[2], ops[1].outputs(&editor)[0]);
    assert_eq!(profile(&m, &Costs::default()).unwrap()[0].length, 30);
}

#[test]
#[ignore = "reads ../shared"]
fn shared_latencies_follow_the_rule_and_paths_agree() {
    let mut count = 0;
    for (name, text) in shared("**/*.json*") {
        let m = &read_json(&text).unwrap().module;
        for function in sidepass_tile::Program::of(m).unwrap().functions(m) {
            for op in function.operations(m) {
                assert_eq!(Some(op.rule_latency(m)), op.latency(m), "{name}, op {}", op.magic(m));
                count += 1;
            }
        }
        check_critical_paths(&name, &text);
    }
    assert!(count >= 38_206);
}
