//! One case for each rule of the verifier, each beside the sound graph that it was made from.

use expect_test::{Expect, expect};
use serde_json::{Value, json};
use sidepass_harness::pypto::Graph;
use sidepass_ir::text;
use sidepass_tile::{json_place, verify};

use crate::read;

/// Tensors 1 (in), 2 (out), 3 and 4; ops VIEW, EXP and ASSEMBLE.
fn sound() -> Value {
    let mut graph = Graph::new("f", 1);
    let (x, y) = (graph.incast(&[16, 8]), graph.outcast(&[16, 8]));
    let tile = graph.view(x, 8);
    let result = graph.apply("EXP", &[tile]);
    graph.assemble(result, y, 8);
    graph.dump()
}

fn verdict(dump: &Value) -> String {
    let module = read(dump);
    verify(&module).map_or_else(
        |fault| format!("{}: {fault}", json_place(&module, fault.op)),
        |()| "ok".into(),
    )
}

fn check(edit: impl FnOnce(&mut Value), expected: Expect) {
    let mut dump = sound();
    edit(&mut dump["functions"][0]);
    expected.assert_eq(&verdict(&dump));
}

#[test]
fn magics_are_unique_and_declared() {
    check(|_| (), expect!["ok"]);
    check(
        |f| f["operations"][2]["opmagic"] = json!(10000),
        expect![
            "$.functions[0].operations[2] (op 10000 of f_2): 'tile.ASSEMBLE' has a duplicate magic: an earlier op is 10000 too"
        ],
    );
    check(
        |f| f["tensors"] = [0, 1, 2, 3, 3].iter().map(|&i| f["tensors"][i].clone()).collect(),
        expect![
            "$.functions[0].tensors[4] (tensor 4 of f_2): 'tile.tensor' has a duplicate magic: an earlier tensor is 4 too"
        ],
    );
    check(
        |f| f["outcasts"][0][0] = json!(9),
        expect![
            "$.functions[0] (f_2): 'tile.func' has a dangling magic in 'outcasts': there is no tensor 9"
        ],
    );
}

#[test]
fn only_a_call_may_read_what_it_writes() {
    check(
        |f| f["operations"][0]["ioperands"] = json!([2]),
        expect![
            "$.functions[0].operations[0] (op 10000 of f_2): 'tile.VIEW' is on a cycle: VIEW 10000 -> EXP 10001 -> ASSEMBLE 10002 -> VIEW 10000"
        ],
    );
    check(
        |f| f["operations"][1]["ioperands"] = json!([3, 4]),
        expect![
            "$.functions[0].operations[1] (op 10001 of f_2): 'tile.EXP' is on a cycle: EXP 10001 -> EXP 10001"
        ],
    );
    let mut graph = Graph::new("f", 0);
    let (x, y) = (graph.incast(&[8]), graph.outcast(&[8]));
    graph.op("CALL", &[x, y], &[y]);
    graph.op("CALL", &[y], &[y]);
    assert_eq!(verdict(&graph.dump()), "ok");
}

#[test]
fn ops_of_a_tile_graph_need_the_shape_of_their_core() {
    check(
        |f| f["operations"][1]["tile"]["vec"] = json!([]),
        expect![
            "$.functions[0].operations[1] (op 10001 of f_2): 'tile.EXP' is missing its 'vec' tile shape, which an AIV op needs"
        ],
    );
    let without_cube = |f: &mut Value, opcode| {
        let op = &mut f["operations"][1];
        (op["opcode"], op["tile"]["cube"]) = (json!(opcode), json!(vec![0; 14]));
    };
    check(
        |f| without_cube(f, "A_MUL_B"),
        expect![
            "$.functions[0].operations[1] (op 10001 of f_2): 'tile.A_MUL_B' is missing its 'cube' tile shape, which an AIC op needs"
        ],
    );
    check(|f| without_cube(f, "L1_ALLOC"), expect!["ok"]);
    check(
        |f| (f["graphtype"], f["operations"][1]["tile"]["vec"]) = (json!(0), json!([])),
        expect!["ok"],
    );
}

#[test]
fn views_stay_inside_the_raw_tensor() {
    check(
        |f| f["operations"][0]["attr"][2] = json!(9),
        expect![
            "$.functions[0].operations[0] (op 10000 of f_2): 'tile.VIEW' is outside raw tensor 101 on axis 0: offset [9, 0] and shape [8, 8] do not fit in [16, 8]"
        ],
    );
    check(
        |f| f["tensors"][3]["offset"] = json!([0, 1]),
        expect![
            "$.functions[0].tensors[3] (tensor 4 of f_2): 'tile.tensor' is outside raw tensor 104 on axis 1: offset [0, 1] and shape [8, 8] do not fit in [8, 8]"
        ],
    );
    check(|f| f["tensors"][0]["shape"] = json!([8, 8]), expect!["ok"]);
    check(
        |f| {
            (f["rawtensors"][0]["rawshape"][0], f["operations"][0]["attr"][2]) =
                (json!(-1), json!(99))
        },
        expect!["ok"],
    );
}

#[test]
fn callees_resolve_in_a_whole_program_only() {
    let mut graph = Graph::new("main", 0);
    graph.op("CALL", &[], &[])["calleehash"] = json!("5");
    let mut dump = graph.dump();
    assert_eq!(verdict(&dump), "ok");
    dump["curr_funcmagic"] = json!(2);
    expect!["$.functions[0].operations[0] (op 10000 of main_2): 'tile.CALL' has an unknown callee: no function of the program has the hash 5"].assert_eq(&verdict(&dump));
    dump["functions"][0]["hash"] = json!("5");
    expect!["$.functions[0] (main_2): 'tile.func' is on a cycle of calls: main_2 -> main_2"]
        .assert_eq(&verdict(&dump));
}

#[test]
fn mistakes_in_edited_mlir_text_are_named() {
    let sound = text::print(&read(&sound()), &text::PrintOptions::default());
    let edits = [
        ("\"FP32\"", "\"FP33\""),
        ("((i*8)+8)", "i*8+8"),
        ("tile.EXP", "arith.exp"),
        ("tile.VIEW", "tile.CONVERT"),
        ("inputs = 1", "inputs = 2"),
        ("rawshape =", "shape ="),
        ("dyn_offset", "dynoffset"),
    ];
    let errors = edits.map(|(old, new)| {
        let module = text::parse(&sound.replacen(old, new, 1), "edited.mlir").unwrap();
        let fault = verify(&module).unwrap_err();
        format!("{}: {}\n", module.pos(fault.op).line, fault.message.split(';').next().unwrap())
    });
    expect![[r#"
        4: 'tile.raw' has a bad datatype: "FP33" is no data type
        14: 'tile.ASSEMBLE' has a bad attr: at column 4 of the expression "i*8+8": expected the end: each operator needs its own parentheses
        13: 'arith.exp' is no op of the tile dialect
        12: 'tile.CONVERT' has a bad attr: this is the attribute of another opcode
        12: 'tile.VIEW' has 2 operands, which its 'inputs' and 'outputs' must count
        4: 'tile.raw' needs the attribute 'rawshape'
        14: 'tile.ASSEMBLE' has a bad attr: unknown field `dynoffset`, expected one of `memory`, `offset`, `dyn_offset`, `valid_shape`
    "#]].assert_eq(&errors.concat());
}
