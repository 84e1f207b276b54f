//! `tile-dce` and `tile-cse`. Each case that must change has a near twin that must not.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use serde_json::{Value, json};
use sidepass_harness::pypto::{self, Graph};
use sidepass_ir::{Module, text};
use sidepass_sdk::{Pass, testing};
use sidepass_tile::Program;
use sidepass_tile::passes::{TileCse, TileDce};

use crate::{first_function, read, shared};

fn run(pass: impl Pass + 'static, module: &Module) -> (Module, Vec<String>) {
    let outcome = testing::run_on_ir(pass, &[], &text::print(module, &Default::default())).unwrap();
    let module = text::parse(&outcome.ir, "after.mlir").unwrap();
    sidepass_tile::verify(&module).unwrap();
    (module, outcome.remarks.into_iter().map(|remark| remark.message).collect())
}

/// Runs a pass on a graph that `build` makes from an incast and an outcast. Gives the opcodes
/// that are left, and the remarks.
fn after(pass: impl Pass + 'static, build: impl FnOnce(&mut Graph, i64, i64)) -> (String, String) {
    let mut graph = Graph::new("f", 1);
    let (x, y) = (graph.incast(&[8, 8]), graph.outcast(&[8, 8]));
    build(&mut graph, x, y);
    let (m, remarks) = run(pass, &read(&graph.dump()));
    let opcodes: Vec<_> =
        first_function(&m).operations(&m).iter().map(|op| op.opcode(&m)).collect();
    (opcodes.join(" "), remarks.join("\n"))
}

#[test]
fn dce_removes_a_dead_chain_and_its_tensors() {
    let mut graph = Graph::new("f", 1);
    let (x, y) = (graph.incast(&[8, 8]), graph.outcast(&[8, 8]));
    graph.op("ABS", &[x], &[y]);
    let dead = graph.apply("EXP", &[x]);
    graph.apply("SQRT", &[dead]);
    let (m, remarks) = run(TileDce, &read(&graph.dump()));
    let function = first_function(&m);
    assert_eq!(
        [function.operations(&m).len(), function.tensors(&m).len(), function.raw_tensors(&m).len()],
        [1, 2, 2]
    );
    assert_eq!(remarks[0], "removed EXP 10001: nothing needs its result");
}

#[test]
fn dce_keeps_syncs_allocations_calls_and_unknown_ops() {
    let (left, remarks) = after(TileDce, |graph, x, _| {
        graph.op("SYNC_SRC", &[], &[]);
        for opcode in ["UB_ALLOC", "CALL", "SHMEM_PUT", "BRAND_NEW", "EXP"] {
            graph.apply(opcode, &[x]);
        }
    });
    assert_eq!(left, "SYNC_SRC UB_ALLOC CALL SHMEM_PUT BRAND_NEW");
    assert!(remarks.starts_with("kept CALL 10002 though its result is unused: it may do more"));
}

#[test]
fn dce_keeps_what_is_seen_without_an_edge() {
    let (left, _) = after(TileDce, |graph, x, y| {
        let window = graph.apply("EXP", &[x]);
        graph.tensor_mut(window)["rawtensor"] = graph.tensor_mut(y)["rawtensor"].clone();
        let named = graph.apply("SQRT", &[x]);
        graph.op("ABS", &[x], &[y]);
        graph.tensor_mut(y)["dynvalidshape"] = json!([[1, format!("sym_{named}_dim_0")]]);
    });
    assert_eq!(left, "EXP SQRT ABS");
}

/// Two chains of EXP and SQRT, added up. `vary` may change the second EXP or its output.
fn twins(vary: impl FnOnce(&mut Graph, i64) -> Value) -> (String, String) {
    after(TileCse, |graph, x, y| {
        let (a, b) = (graph.apply("EXP", &[x]), graph.tensor(&[8, 8]));
        let Value::Object(fields) = vary(graph, b) else { panic!("no object") };
        graph.op("EXP", &[x], &[b]).as_object_mut().unwrap().extend(fields);
        let roots = [a, b].map(|input| graph.apply("SQRT", &[input]));
        graph.op("ADD", &roots, &[y]);
    })
}

#[test]
fn cse_merges_whole_chains() {
    let (left, remarks) = twins(|_, _| json!({"line": 9}));
    assert_eq!(left, "EXP SQRT ADD");
    assert_eq!(remarks, "merged EXP 10001 into EXP 10000\nmerged SQRT 10003 into SQRT 10002");
}

#[test]
fn cse_leaves_ops_that_differ() {
    let unmerged = ("EXP EXP SQRT SQRT ADD".into(), String::new());
    assert_eq!(twins(|_, _| json!({"subgraphid": 1})), unmerged);
    assert_eq!(twins(|_, _| json!({"op_attr": {"mode": 1}})), unmerged);
    let in_l1 = |graph: &mut Graph, b| {
        graph.tensor_mut(b)["mem_type"]["asis"] = json!(1);
        json!({})
    };
    assert_eq!(twins(in_l1), unmerged);
}

#[test]
fn cse_says_why_it_declines() {
    let reason = |vary: fn(&mut Graph, i64)| {
        let (left, remarks) = twins(|graph, b| {
            vary(graph, b);
            json!({})
        });
        assert_eq!(left.matches("EXP").count(), 2);
        remarks.rsplit(": ").next().unwrap().to_owned()
    };
    assert_eq!(
        reason(|graph, b| _ = graph.op("UB_ALLOC", &[], &[b])),
        "another op may write its output"
    );
    assert_eq!(
        reason(|graph, b| _ = graph.apply("A_MULACC_B", &[1, 1, b])),
        "another op may write its output"
    );
    assert!(reason(|graph, _| _ = graph.op("BAR.V", &[], &[])).contains("scheduled"));

    let (left, remarks) = after(TileCse, |graph, x, _| {
        for _ in 0..2 {
            let output = graph.tensor(&[8, 8]);
            graph.op("EXPAND", &[x], &[output])["op_attr"] = json!({"shape": "Unsupported type"});
        }
    });
    assert_eq!(left, "EXPAND EXPAND");
    assert!(remarks.ends_with("the dump lacks the value of one of its attributes"));
}

#[test]
fn cse_does_not_merge_across_an_update_of_the_input() {
    let between = |opcode, raw: i64| {
        after(TileCse, |graph, x, y| {
            let [first, other, second] = ["EXP", opcode, "EXP"].map(|step| graph.apply(step, &[x]));
            graph.tensor_mut(other)["rawtensor"] = json!(raw);
            graph.op("ADD", &[first, second], &[y]);
        })
    };
    let (input, own) = (101, 104);
    assert_eq!(between("ABS", own).0, "EXP ABS ADD");
    assert_eq!(between("VIEW", input).0, "EXP VIEW ADD");
    for (opcode, raw) in [("SCATTER", own), ("ABS", input)] {
        let (left, remarks) = between(opcode, raw);
        assert_eq!(left, format!("EXP {opcode} EXP ADD"));
        assert!(remarks.ends_with("an op between them may overwrite an input"), "{remarks}");
    }
}

#[test]
fn cse_merges_views_of_shared_storage_but_not_writes_to_it() {
    let on_buffer = |raw: i64, steps: &[&str]| {
        after(TileCse, |graph, x, y| {
            let outputs: Vec<_> = steps.iter().map(|step| graph.apply(step, &[x])).collect();
            outputs.iter().for_each(|&tensor| graph.tensor_mut(tensor)["rawtensor"] = json!(raw));
            graph.op("NEG", &outputs[steps.len() - 1..], &[y]);
        })
    };
    assert_eq!(on_buffer(101, &["VIEW", "VIEW"]).0, "VIEW NEG");
    assert_eq!(on_buffer(103, &["EXP", "ABS", "EXP"]).0, "EXP ABS EXP NEG");
}

/// Runs each function in list order on hashes in place of numbers, and gives its outcasts.
fn evaluate(m: &Module, hasher: &RandomState) -> Vec<Option<u64>> {
    let mut results = Vec::new();
    for function in Program::of(m).unwrap().functions(m) {
        let mut values: HashMap<_, _> = function.incasts(m).into_iter().zip(0_u64..).collect();
        for op in function.operations(m) {
            let inputs: Vec<_> =
                op.inputs(m).iter().map(|input| values.get(input).copied()).collect();
            let what = format!("{} {:?} {:?}", op.opcode(m), op.detail(m), op.attributes(m));
            for (index, output) in op.outputs(m).into_iter().enumerate() {
                let value = values.entry(output).or_default();
                *value = value.wrapping_add(hasher.hash_one((&what, &inputs, index)));
            }
        }
        results.extend(function.outcasts(m).iter().map(|outcast| values.get(outcast).copied()));
    }
    results
}

/// Returns how many ops each pass removed.
fn check_results_stay(name: &str, before: &Module) -> [usize; 2] {
    let hasher = RandomState::new();
    let (merged, merges) = run(TileCse, before);
    let (after, removals) = run(TileDce, &merged);
    assert_eq!(evaluate(before, &hasher), evaluate(&merged, &hasher), "{name}");
    assert_eq!(evaluate(before, &hasher), evaluate(&after, &hasher), "{name}");
    [(merges, "merged"), (removals, "removed")]
        .map(|(all, word)| all.iter().filter(|r| r.starts_with(word)).count())
}

#[test]
fn the_passes_keep_the_results_of_random_graphs() {
    let mut counts = [0, 0];
    for seed in 0..30 {
        let mut dump = pypto::random_graph(seed, 2);
        pypto::scramble(&mut dump, seed);
        let [merged, removed] = check_results_stay(&format!("seed {seed}"), &read(&dump));
        counts = [counts[0] + merged, counts[1] + removed];
    }
    assert!(counts[0] > 30 && counts[1] > 30, "{counts:?}");
}

#[test]
#[ignore = "reads ../shared"]
fn shared_graphs_keep_their_results() {
    for (name, text) in shared("single/*.json").chain(shared("passes-dense/*/After_0[12]9*.json")) {
        check_results_stay(&name, &sidepass_tile::read_json(&text).unwrap().module);
    }
}
