//! `opt`, `diff` and the passes on PyPTO's dumps. The library has its own tests.

use std::ffi::OsStr;
use std::process::Command;

use expect_test::expect;
use serde_json::{Value, json};
use sidepass_harness::pypto::{self, Graph};
use sidepass_harness::{read_remarks, root, shared, test_binary};

use crate::support::{Scratch, sidepass};

/// The exit code, and what was printed to stdout and stderr.
fn outcome(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn run(folder: &Scratch, words: &str) -> (i32, String, String) {
    outcome(sidepass().current_dir(folder.root()).args(words.split(' ').map(OsStr::new)))
}

/// VIEW, two equal EXPs, an unused SQRT, ADD and ASSEMBLE.
fn kernel() -> Value {
    let mut graph = Graph::new("kernel", 1);
    let (x, y) = (graph.incast(&[8, 8]), graph.outcast(&[8, 8]));
    let tile = graph.view(x, 0);
    let twins = [(); 2].map(|()| graph.apply("EXP", &[tile]));
    graph.apply("SQRT", &[tile]);
    let sum = graph.apply("ADD", &twins);
    graph.assemble(sum, y, 0);
    graph.dump()
}

fn scrambled(mut dump: Value) -> String {
    pypto::scramble(&mut dump, 1);
    dump.to_string()
}

fn with_kernel() -> Scratch {
    let folder = Scratch::new();
    folder.write("k.json", pypto::to_text(&kernel()));
    folder
}

#[test]
fn a_dump_comes_back_through_mlir_text_and_gzip() {
    let folder = with_kernel();
    folder.write("saved.json", format!("\u{feff}\r\n{:#}", kernel()).replace('\n', "\r\n"));
    assert_eq!(run(&folder, "opt saved.json --to mlir -o k.mlir").0, 0);
    assert_eq!(run(&folder, "opt k.mlir --to pypto-json -o k.json.gz").0, 0);
    assert_eq!(pypto::read(&folder.path("k.json.gz")).unwrap(), folder.read("k.json"));
    assert_eq!(run(&folder, "opt k.json.gz"), (0, folder.read("k.json"), String::new()));
    assert!(
        run(&folder, "opt k.mlir --to pypto-ssa")
            .1
            .contains("= !10004 TILE_ADD(g:-1, s:-1) %4@104")
    );
    assert_eq!(run(&folder, "diff k.mlir k.json.gz").0, 0);
}

#[test]
fn the_example_in_the_manual_is_a_sound_graph() {
    let manual = std::fs::read_to_string(root().join("docs/tile-dialect.md")).unwrap();
    let folder = Scratch::new();
    folder.write("a.mlir", manual.split("```mlir").nth(1).unwrap().split("```").next().unwrap());
    let dump: Value = run(&folder, "opt a.mlir --to pypto-json").1.parse().unwrap();
    assert_eq!(dump["functions"][0]["operations"][0]["attr"][5], json!([2, 5, 1, "i", 0, 8]));
}

#[test]
fn bad_input_gets_an_error_with_its_place() {
    let folder = with_kernel();
    folder.write("cut.json", &folder.read("k.json")[..100]);
    folder.write("topo.json", "null\n");
    folder.write("tasks.json", r#"[{"taskId": 0}]"#);
    folder.write("twice.json", folder.read("k.json").replace("10002", "10001"));
    folder.write("cut.json.gz", b"\x1f\x8b\x08");
    folder.write("plain.mlir", "module {}");
    let errors = [
        "cut.json",
        "topo.json",
        "tasks.json",
        "twice.json",
        "cut.json.gz",
        "plain.mlir --to pypto-json",
        "plain.mlir -p tile-dce",
    ]
    .map(|input| {
        let (code, stdout, stderr) = run(&folder, &format!("opt {input} -o k.json"));
        assert_eq!((code, stdout.as_str()), (2, ""));
        stderr.lines().next().unwrap().to_owned() + "\n"
    });
    assert_eq!(folder.read("k.json"), pypto::to_text(&kernel()));
    expect![[r#"
        sidepass: error: cut.json:7:3: EOF while parsing a value
        sidepass: error: topo.json:1:4: invalid type: null, expected a PyPTO program, which is an object
        sidepass: error: tasks.json:1:1: invalid type: sequence, expected a PyPTO program, which is an object
        sidepass: error: twice.json: $.functions[0].operations[2] (op 10001 of kernel_2): 'tile.EXP' has a duplicate magic: an earlier op is 10001 too
        sidepass: error: cannot read cut.json.gz: unexpected end of file
        sidepass: error: plain.mlir: 'builtin.module' holds no 'tile.program', so no PyPTO graph
        sidepass: error: pass 'tile-dce' failed
    "#]].assert_eq(&errors.concat());
}

#[test]
fn normalize_says_which_options_a_graph_has_no_use_for() {
    let folder = with_kernel();
    let (_, normal, warnings) = run(&folder, "opt -p normalize k.json");
    assert_eq!(warnings, "");
    for option in ["reorder=false", "sort-operands=false", "rename=false", "keep-names", "table=t"]
    {
        let (code, text, warning) = run(&folder, &format!("opt -p normalize:{option} k.json"));
        let name = option.split('=').next().unwrap();
        assert!(warning.starts_with("k.json: warning: "), "{warning}");
        assert!(warning.contains(&format!("ignores its option '{name}' on a PyPTO")), "{warning}");
        assert_eq!((code, &text), (0, &normal));
    }
}

#[test]
fn a_function_over_its_budget_is_left_alone_with_a_remark() {
    for pass in ["tile-cse", "tile-dce", "tile-latency"] {
        let folder = with_kernel();
        let limited = run(&folder, &format!("opt -p {pass}:max-ops=2 --remarks r.jsonl k.json"));
        assert_eq!(limited, run(&folder, "opt k.json"));
        assert_ne!(limited, run(&folder, &format!("opt -p {pass} k.json")));
        let [remark] = &read_remarks(&folder.path("r.jsonl")).unwrap()[..] else {
            panic!("{pass}")
        };
        assert_eq!(remark.message, "the function is over its budget, max-ops=2");
        assert_eq!((&*remark.kind, remark.function.as_deref()), ("missed", Some("kernel_2")));
    }
}

#[test]
fn a_graph_is_a_graph_in_either_text() {
    let folder = with_kernel();
    folder.write("plain.mlir", "func.func private @f()");
    assert_eq!(run(&folder, "opt k.json --to mlir -o k.mlir").0, 0);
    assert_eq!(run(&folder, "diff k.json k.mlir").0, 0);
    for command in ["diff", "view"] {
        let (code, _, error) = run(&folder, &format!("{command} k.mlir plain.mlir"));
        assert_eq!(code, 2);
        assert!(error.contains("cannot compare a PyPTO graph with plain MLIR"), "{error}");
    }
}

#[test]
fn diff_shows_what_the_passes_did_whatever_the_magics() {
    let folder = with_kernel();
    folder.write("twin.json", scrambled(kernel()));
    assert_eq!(run(&folder, "diff k.json twin.json"), (0, String::new(), String::new()));
    assert_eq!(run(&folder, "opt -p normalize k.json"), run(&folder, "opt -p normalize twin.json"));

    assert_eq!(run(&folder, "opt -p tile-cse -p tile-dce k.json -o new.json").0, 0);
    let (code, report, _) = run(&folder, "diff k.json new.json");
    assert_eq!(code, 1);
    expect![[r#"
        --- k.json
        +++ new.json
        @@ kernel_2: 2 ops removed, 1 op changed, 2 raw tensors removed, 2 tensors removed
        - raw tensor 105: FP32 [8, 8]
        - raw tensor 106: FP32 [8, 8]
        - tensor 5: FP32 [8, 8]
        - tensor 6: FP32 [8, 8]
        - op 10002: EXP [3] -> [5]
        - op 10003: SQRT [3] -> [6]
        ~ op 10004: ADD [4, 4] -> [7]
            ioperands: [4,5] -> [4,4]
    "#]]
    .assert_eq(&report);
    let report: Value = run(&folder, "diff --json k.json new.json").1.parse().unwrap();
    let changes = report["comparisons"][0]["changes"].as_array().unwrap();
    assert_eq!(
        changes.last().unwrap()["fields"],
        json!([{"path": "ioperands", "old": [4, 5], "new": [4, 4]}])
    );
}

#[test]
fn the_log_gives_each_pass_a_verdict() {
    let folder = Scratch::new();
    let (same, mut slower) = (kernel().to_string(), kernel());
    slower["functions"][0]["operations"][1]["latency"] = json!(99);
    let leaf = |opcode| {
        let mut graph = Graph::new("leaf0", 3);
        graph.op(opcode, &[], &[]);
        graph.dump().to_string()
    };
    let dumps = [
        ("00_Idle/Before_000_Idle_k", same.clone()),
        ("00_Idle/After_000_Idle_k", same.clone()),
        ("02_Shuffle/Before_002_Shuffle_k", same.clone()),
        ("02_Shuffle/After_002_Shuffle_k", scrambled(kernel())),
        ("10_Split/Before_010_Split_k", same.clone()),
        ("10_Split/After_010_Split_k", slower.to_string()),
        ("10_Split/After_010_Split_k_LEAF_program_id_00_11", leaf("NOP")),
        ("11_Sync/Before_011_Sync_k_LEAF_program_id_00_11", leaf("NOP")),
        ("11_Sync/After_011_Sync_k_LEAF_program_id_00_22", leaf("BAR.V")),
        ("100_Crash/Before_100_Crash_k", same),
    ];
    for (name, text) in dumps {
        folder.write(&format!("out/Pass_{name}.json"), text);
    }
    folder.write("out/topo.json", "null");
    let (code, log, _) = run(&folder, "diff --log out");
    assert_eq!(code, 1);
    expect![[r#"
        === Pass_00_Idle: no change
        === Pass_02_Shuffle: only renumbered
        === Pass_10_Split
        @@ kernel_2: 1 op changed
        ~ op 10001: EXP [3] -> [4]
            latency: 10 -> 99
        @@ leaf0_2: 1 function added
        + function 2: 1 op
        === Pass_11_Sync
        @@ leaf0_2: 1 op changed
        ~ op 10000: BAR.V [] -> []
            opcode: "NOP" -> "BAR.V"
        === Pass_100_Crash: incomplete
    "#]]
    .assert_eq(&log);
    let log: Value = run(&folder, "diff --json --log out").1.parse().unwrap();
    assert_eq!([&log["comparisons"][1]["same"], &log["comparisons"][4]["same"]], [true, false]);
}

#[test]
fn tile_latency_reports_and_leaves_the_graph_alone() {
    let folder = with_kernel();
    folder.write("costs.toml", "[[cost]]\nopcode = 'SQRT'\nlatency = 70\n[memory]\nUB = 512\n");
    let (code, graph, report) =
        run(&folder, "opt -p tile-latency:costs=costs.toml --remarks r.jsonl k.json");
    assert_eq!((code, graph), (0, folder.read("k.json")));
    expect![[r#"
        Latencies are from the cost table for 1 of the ops, and for 5 from the dump, where PyPTO's rule put them. PyPTO's rule looks only at the size of the data. It ignores the opcode, so a matmul costs what an add does, and it is no measurement.

        kernel_2
          critical path: 80 over 2 of 6 ops
          path: VIEW 10000 (10) -> SQRT 10003 (70)
          load: AIV 100, MIX 20
          peak UB: 1024 of 512 bytes (200%), which does not fit
          peak DEVICE_DDR: 256 bytes
    "#]].assert_eq(&report);
    let data = &read_remarks(&folder.path("r.jsonl")).unwrap()[1].data;
    assert_eq!(
        (&data["path"], &data["load"]),
        (&json!([10000, 10003]), &json!({"AIV": 100, "MIX": 20}))
    );

    folder.write("typo.toml", "[[cost]]\nopcode = 'sqrt'\nlatency = 70\n");
    let report = run(&folder, "opt -p tile-latency:costs=typo.toml k.json").2;
    assert!(report.contains("No op has these opcodes of the table: [\"sqrt\"]"), "{report}");

    let written = run(&folder, "opt -p tile-latency:costs=costs.toml,write k.json").1;
    assert_eq!(written.matches("\"latency\": 70").count(), 1);
}

#[test]
fn tile_latency_says_whether_the_path_or_the_load_binds() {
    let folder = with_kernel();
    let mut graph = Graph::new("wide", 1);
    let x = graph.incast(&[8, 8]);
    let tile = graph.view(x, 0);
    (0..9).for_each(|_| _ = graph.apply("EXP", &[tile]));
    folder.write("wide.json", graph.dump().to_string());
    let last_line = |cores| {
        let report = run(&folder, &format!("opt -p tile-latency:{cores} wide.json")).2;
        report.lines().last().unwrap().trim().to_owned()
    };
    assert_eq!(
        last_line("aiv=4"),
        "at least 23: the load of 4 AIV binds, and the critical path is 20"
    );
    assert_eq!(
        last_line("aiv=9,aic=1"),
        "at least 20: the critical path binds, and the load of 9 AIV is 10 each"
    );
    assert_eq!(run(&folder, "opt -p tile-latency:aic=-1 k.json").0, 2);
}

#[test]
fn like_changes_are_counted_unless_all_are_asked_for() {
    let folder = Scratch::new();
    for opcode in ["EXP", "SQRT"] {
        let mut graph = Graph::new("k", 1);
        let x = graph.incast(&[8, 8]);
        let tile = graph.view(x, 0);
        (0..1200).fold(tile, |tile, _| graph.apply(opcode, &[tile]));
        folder.write(&format!("{opcode}.json"), graph.dump().to_string());
    }
    let report = run(&folder, "diff EXP.json SQRT.json").1;
    assert!(
        report.contains("\n~ 1,200 times EXP became SQRT\n") && report.lines().count() < 6,
        "{report}"
    );
    assert_eq!(run(&folder, "diff --full EXP.json SQRT.json").1.matches("\n~ op").count(), 1200);
}

#[test]
fn a_users_pass_runs_on_a_graph_and_is_checked() {
    let folder = with_kernel();
    let run = |words: &str| {
        let mut command = sidepass();
        command
            .current_dir(folder.root())
            .args(["opt", "--server"])
            .arg(test_binary("tile-passes").unwrap());
        outcome(command.args(words.split(' ')))
    };
    let (code, graph, said) = run("-p serialize -p tile-latency k.json");
    assert_eq!((code, graph), (0, folder.read("k.json")));
    assert!(said.contains("critical path: 60 over 6 of 6 ops"), "{said}");
    assert!(
        said.contains("warning: PyPTO's JSON cannot hold control edges, and drops 5"),
        "{said}"
    );

    let (code, text, said) = run("-p serialize k.json --to mlir");
    assert!(
        code == 0 && said.is_empty() && text.contains("\"tile.EXP\"(%t3, %t4, %op10000)"),
        "{said}"
    );
    let (code, _, said) = run("-p serialize:backwards k.json");
    assert!(
        code == 2
            && said.contains("pass 'serialize' made an invalid edit")
            && said.contains("cycle"),
        "{said}"
    );
    let (code, text, said) = run("-p serialize:backwards --on-error skip k.json");
    assert!(code == 0 && text == run("k.json").1 && said.contains("was skipped"), "{said}");
}

#[test]
#[ignore = "reads ../shared"]
fn shared_log_finds_the_passes_that_change_the_json() {
    let folder = shared().join("pypto/passes-dense");
    let log: Value =
        outcome(sidepass().args(["diff", "--json", "--log"]).arg(&folder)).1.parse().unwrap();
    let mut renumbering = Vec::new();
    for step in log["comparisons"].as_array().unwrap() {
        let pass = step["pass"].as_str().unwrap();
        let texts = |side| -> Vec<String> {
            let paths = pypto::shared_dumps(&format!("passes-dense/{pass}/{side}_*.json")).unwrap();
            paths.iter().map(|path| pypto::read(path).unwrap()).collect()
        };
        assert_eq!(step["verdict"] == "no change", texts("Before") == texts("After"), "{pass}");
        renumbering.extend((step["verdict"] == "only renumbered").then_some(pass));
    }
    assert_eq!(log["comparisons"].as_array().unwrap().len(), 38);
    assert_eq!(renumbering, ["Pass_08_SplitLargeFanoutTensor", "Pass_09_DuplicateOp"]);
}
