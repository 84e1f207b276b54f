//! JSON, MLIR text and SSA text.

use std::io::{Seek, Write};
use std::process::Command;

use expect_test::expect;
use serde_json::{Value, json};
use sidepass_harness::Run;
use sidepass_harness::pypto::{self, Graph};
use sidepass_ir::{Module, text};
use sidepass_tile::{
    AttrValue, CastMode, DataType, Detail, Immediate, read_json, verify, write_ssa,
};

use crate::{first_function, json, json_text, read, shared};

fn mlir(module: &Module) -> String {
    text::print(module, &text::PrintOptions::default())
}

fn through_mlir_opt(module: &Module) -> Module {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(mlir(module).as_bytes()).and_then(|()| file.rewind()).unwrap();
    let mut mlir_opt = Command::new("mlir-opt-22");
    let reprinted = mlir_opt.arg("--allow-unregistered-dialect").stdin(file).text().unwrap();
    let module = text::parse(&reprinted, "reprinted.mlir").unwrap();
    verify(&module).unwrap();
    module
}

fn check_round_trip(dump: &Value) {
    let module = read(dump);
    verify(&module).unwrap();
    assert_eq!(json_text(&module), pypto::to_text(dump));
    assert_eq!(json(&through_mlir_opt(&module)), *dump);
}

fn small() -> Value {
    let mut graph = Graph::new("scale", 1);
    let (x, y) = (graph.incast(&[-1, 8]), graph.outcast(&[-1, 8]));
    let (tile, scaled) = (graph.view(x, 0), graph.tensor(&[8, 8]));
    graph.tensor_mut(scaled)["dynvalidshape"] = json!([[2, 17, 2, 1, "n", 0, 8], [0, 8]]);
    let op = graph.op("MULS", &[tile], &[scaled]);
    op["op_attr"] = json!({"SCALAR": {"data_type": 7, "value": 0.1}, "last_use": [0, 1]});
    (op["file"], op["line"]) = (json!("k.py"), json!(7));
    let imm = |n| json!([0, n]);
    graph.op("COPY_OUT", &[scaled], &[y])["attr"] = json!([
        1,
        0,
        2,
        1,
        [2, 5, 1, "i", 0, 8],
        1,
        imm(0),
        1,
        imm(8),
        1,
        imm(8),
        2,
        4,
        1,
        imm(u64::MAX),
        0
    ]);
    graph.dump()
}

#[test]
fn mlir_text_names_the_parts_of_a_dump() {
    expect![[r#"
        module {
          "tile.program"() ({
            "tile.func"() ({
              %raw101 = "tile.raw"() {datatype = "FP32", rawmagic = 101 : i64, rawshape = [-1, 8]} : () -> !tile.raw
              %raw102 = "tile.raw"() {datatype = "FP32", rawmagic = 102 : i64, rawshape = [-1, 8]} : () -> !tile.raw
              %raw103 = "tile.raw"() {datatype = "FP32", rawmagic = 103 : i64, rawshape = [8, 8]} : () -> !tile.raw
              %raw104 = "tile.raw"() {datatype = "FP32", rawmagic = 104 : i64, rawshape = [8, 8]} : () -> !tile.raw
              %t1 = "tile.tensor"(%raw101) {magic = 1 : i64, mem_type = {asis = "DEVICE_DDR", tobe = "DEVICE_DDR"}, nodetype = 1 : i64, offset = [0, 0], shape = [-1, 8], validshape = [-1, 8]} : (!tile.raw) -> !tile.tensor
              %t2 = "tile.tensor"(%raw102) {magic = 2 : i64, mem_type = {asis = "DEVICE_DDR", tobe = "DEVICE_DDR"}, nodetype = 2 : i64, offset = [0, 0], shape = [-1, 8], validshape = [-1, 8]} : (!tile.raw) -> !tile.tensor
              %t3 = "tile.tensor"(%raw103) {magic = 3 : i64, mem_type = {asis = "UB", tobe = "UB"}, offset = [0, 0], shape = [8, 8], validshape = [8, 8]} : (!tile.raw) -> !tile.tensor
              %t4 = "tile.tensor"(%raw104) {dynvalidshape = ["@min(n,8)", 8], magic = 4 : i64, mem_type = {asis = "UB", tobe = "UB"}, offset = [0, 0], shape = [8, 8], validshape = [8, 8]} : (!tile.raw) -> !tile.tensor
              %op10000 = "tile.VIEW"(%t1, %t3) <{inputs = 1 : i64, outputs = 1 : i64}> {attr = {view = {memory = "UB", offset = [0, 0]}}, latency = 10 : i64, opmagic = 10000 : i64, tile = {cube = {k = [8, 8, 8], m = [8, 8], n = [8, 8]}, vec = [8, 8]}} : (!tile.tensor, !tile.tensor) -> !tile.op
              %op10001 = "tile.MULS"(%t3, %t4) <{inputs = 1 : i64, outputs = 1 : i64}> {file = "k.py", latency = 10 : i64, line = 7 : i64, op_attr = {SCALAR = {data_type = 7 : i64, value = 1.000000e-01 : f64}, last_use = [0, 1]}, opmagic = 10001 : i64, tile = {cube = {k = [8, 8, 8], m = [8, 8], n = [8, 8]}, vec = [8, 8]}} : (!tile.tensor, !tile.tensor) -> !tile.op
              %op10002 = "tile.COPY_OUT"(%t4, %t2) <{inputs = 1 : i64, outputs = 1 : i64}> {attr = {copy_out = {memory = "UB", offset = ["(i*8)", 0], raw_shape = [{param = 4 : i64}, -1], shape = [8, 8]}}, latency = 10 : i64, opmagic = 10002 : i64, tile = {cube = {k = [8, 8, 8], m = [8, 8], n = [8, 8]}, vec = [8, 8]}} : (!tile.tensor, !tile.tensor) -> !tile.op
            }) {_opseed = 10003 : i64, _rawid = 0 : i64, func_magicname = "scale_2", funcmagic = 2 : i64, functype = "STATIC", graphtype = "TILE_GRAPH", hash = "18446744073709551557", incasts = [[1, [1]]], outcasts = [[2, [2]]], rawname = "scale"} : () -> ()
          }) {entryhash = "18446744073709551557"} : () -> ()
        }
    "#]].assert_eq(&mlir(&read(&small())));
}

#[test]
fn ssa_text_follows_the_grammar() {
    expect![[r#"

        -------------
        Function scale_2[2] 18446744073709551557 STATIC TILE_GRAPH {
          RAWTENSOR[  0] <-1 x 8 x DT_FP32> @101
          RAWTENSOR[  1] <-1 x 8 x DT_FP32> @102
          RAWTENSOR[  2] <8 x 8 x DT_FP32> @103
          RAWTENSOR[  3] <8 x 8 x DT_FP32> @104

          INCAST[  0]  <-1 x 8 x DT_FP32> %1@101#(-1) fromSlot[1]

          OUTCAST[  0]  <-1 x 8 x DT_FP32> %2@102#(-1) toSlot[2]


          <8 x 8 x DT_FP32> %3@103#(-1)MEM_UB::MEM_UB = !10000 TILE_VIEW(g:-1, s:-1) %1@101#(-1)MEM_DEVICE_DDR::MEM_DEVICE_DDR from offset:[  0,  0] to MEM_UB
          /* k.py:7 */
          <8 x 8 x DT_FP32 / RUNTIME_Min(n, 8) x 8 x DT_FP32> %4@104#(-1)MEM_UB::MEM_UB = !10001 TILE_MULS(g:-1, s:-1) %3@103#(-1)MEM_UB::MEM_UB #SCALAR{0.100000} #last_use{[0, 1]}
          <-1 x 8 x DT_FP32> %2@102#(-1)MEM_DEVICE_DDR::MEM_DEVICE_DDR = !10002 TILE_COPY_OUT(g:-1, s:-1) %4@104#(-1)MEM_UB::MEM_UB shape[  8,  8],rawshape[4(index), -1],from MEM_UB to offset:[(i*8),  0]
        }
    "#]].assert_eq(&write_ssa(&read(&small())).unwrap());
}

#[test]
fn graphs_round_trip_byte_for_byte() {
    check_round_trip(&small());
    check_round_trip(&pypto::random_graph(1, 4));
    check_round_trip(&json!({"functions": []}));
    check_round_trip(&Graph::new("empty", 0).dump());
}

#[test]
fn unknown_keys_opcodes_and_numbers_are_kept() {
    let mut dump = small();
    dump["later"] = json!({"a b": [null, {}, 1.5e300, -0.0, "\"é\n", u64::MAX, i64::MIN]});
    let function = &mut dump["functions"][0];
    function["static"]["only_here"] = json!(1);
    function["rawtensors"][0]["datatype"] = json!(99);
    function["tensors"][0]["dynoffset"] = json!([[2, 77, 0, 1], [1, "a `b"], [0, -1]]);
    let ops = &mut function["operations"];
    (ops[0]["inputs"], ops[0]["op_attr"]) = (json!("a key"), json!({"s": {"symbolic": 1}}));
    (ops[1]["opcode"], ops[1]["attr"]) = (json!("NEW OP.2"), json!([9, {"verbatim": 1}]));
    ops[1]["static"]["sync_queue"]["pipe_id"] = json!(3);
    ops[2]["tile"] = json!({"cube": [1, 2, 3], "vec": []});
    check_round_trip(&dump);
    let warnings = read_json(&dump.to_string()).unwrap().warnings;
    assert!(
        warnings[0].starts_with("$.functions[0].tensors[0].dynoffset has a form"),
        "{warnings:?}"
    );
}

fn remove(object: &mut Value, keys: &[&str]) {
    object.as_object_mut().unwrap().retain(|key, _| !keys.contains(&key.as_str()));
}

fn each(list: &mut Value) -> &mut [Value] {
    list.as_array_mut().unwrap()
}

#[test]
fn later_versions_open() {
    let mut dump = small();
    let function = &mut dump["functions"][0];
    function["_auto_mix_partition"] = json!(0);
    function["rawtensors"][0]["datatype"] = json!(17);
    each(&mut function["rawtensors"]).iter_mut().for_each(|raw| remove(raw, &["ori_rawshape"]));
    each(&mut function["tensors"]).iter_mut().for_each(|t| remove(t, &["subgraph_boundary"]));
    function["tensors"][0]["dynvalidshape"] = json!([[2, 19, 2, 1, "a", 1, "b"], [0, 8]]);
    let op = &mut function["operations"][1];
    (op["mixSubgraphCore"], op["tile"]["vec"]) = (json!("AIV0"), json!([]));
    check_round_trip(&dump);
    assert!(write_ssa(&read(&dump)).unwrap().contains("<-1 x 8 x DT_FP8E4M3> @101"));
}

#[test]
fn older_versions_open() {
    let mut dump = small();
    remove(&mut dump, &["version", "entryhash"]);
    let function = &mut dump["functions"][0];
    remove(function, &["graphtype", "static"]);
    for op in each(&mut function["operations"]) {
        remove(op, &["static"]);
        op["semantic_label"] = json!(["outer", "inner"]);
        op["tile"] = json!({"cube": [1, 2, 3, 4, 5, 6], "vec": [8]});
    }
    function["operations"][2]["attr"] = json!([1, 0, 1, 1, 0, 1, 8, 1, 64, 0]);
    check_round_trip(&dump);

    let m = &read(&dump);
    let copy = first_function(m).operations(m)[2];
    assert_eq!(copy.label(m).unwrap().label, "outer/inner");
    assert_eq!(copy.tile(m).unwrap().cube.unwrap().n, [5, 6]);
    assert!(matches!(copy.detail(m), Some(Detail::CopyOut(c)) if c.shape == [Immediate::Plain(8)]));
}

#[test]
fn inline_operands_stay_inline_with_or_without_tables() {
    let mut dump = small();
    let function = &mut dump["functions"][0];
    let (tensors, raws) = (function["tensors"].clone(), function["rawtensors"].clone());
    for op in each(&mut function["operations"]) {
        for key in ["ioperands", "ooperands"] {
            let index = op[key][0].as_u64().unwrap() as usize - 1;
            op[key][0] = tensors[index].clone();
            op[key][0]["rawtensor"] = raws[index].clone();
        }
    }
    check_round_trip(&dump);
    remove(&mut dump["functions"][0], &["tensors", "rawtensors"]);
    check_round_trip(&dump);
    assert!(
        sidepass_tile::diff(&read(&dump), &read(&small()), &Default::default())
            .unwrap()
            .changes
            .is_empty()
    );
}

#[test]
fn attributes_are_typed() {
    let mut graph = Graph::new("f", 1);
    graph.op("CAST", &[], &[])["op_attr"] = json!({
        "a": [true], "b": u64::MAX, "c": {"data_type": 14, "value": 3}, "d": "Unsupported type",
        "op_attr_mode": 4,
    });
    let m = &read(&graph.dump());
    let values: Vec<_> =
        first_function(m).operations(m)[0].attributes(m).into_iter().map(|a| a.1).collect();
    let expected = [
        AttrValue::List(vec![AttrValue::Bool(true)]),
        AttrValue::Int(u64::MAX.into()),
        AttrValue::Element(DataType::UINT64, Box::new(AttrValue::Int(3))),
        AttrValue::Lost,
        AttrValue::CastMode(CastMode::CEIL),
    ];
    assert_eq!(values, expected);
}

#[test]
fn bad_json_is_refused_with_its_place() {
    let text = small().to_string();
    let inputs = [
        text[..200].to_owned(),
        "null".into(),
        r#"[{"taskId": 0}]"#.into(),
        r#"{"name": "x"}"#.into(),
        r#"{"functions": [{"name": "x"}]}"#.into(),
        text.replace(r#""ioperands":[3]"#, r#""ioperands":[30]"#),
        text.replace(r#""rawtensor":102"#, r#""rawtensor":7"#),
        text.replace(r#""shape":[8,8]"#, r#""shape":[8,"8"]"#),
        text.replace(r#""opmagic":10001"#, r#""opmagic":1,"opmagic":2"#),
        text.replace(r#""line":7"#, &format!(r#""line":{}{}"#, "[".repeat(9999), "]".repeat(9999))),
    ];
    let errors = inputs.map(|text| read_json(&text).err().unwrap().to_string() + "\n");
    expect![[r#"
        line 1, column 200: EOF while parsing a string
        line 1, column 4: invalid type: null, expected a PyPTO program, which is an object
        line 1, column 1: invalid type: sequence, expected a PyPTO program, which is an object
        $: has no 'functions', so it is no PyPTO program
        $.functions[0]: has no 'operations', so it is no PyPTO function
        $.functions[0].operations[1].ioperands[0]: dangling magic: the function has no tensor 30
        $.functions[0].tensors[1].rawtensor: dangling magic: the function has no raw tensor 7
        $.functions[0].tensors[2].shape[1]: expected a signed 64-bit integer, not "8"
        $.functions[0].operations[1]: has the key 'opmagic' twice
        $.functions[0].operations[1].line: is nested deeper than the limit of 127 levels
    "#]]
    .assert_eq(&errors.concat());
}

/// A JSON pointer to each part of a value.
fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Array(items) => (0..).map(|index: usize| index.to_string()).zip(items).collect(),
        Value::Object(entries) => entries.iter().map(|(key, item)| (key.clone(), item)).collect(),
        _ => Vec::new(),
    };
    let below = |(key, child)| pointers(child).into_iter().map(move |rest| format!("/{key}{rest}"));
    children.into_iter().flat_map(below).chain([String::new()]).collect()
}

#[test]
fn no_damage_to_a_dump_causes_a_panic() {
    let junk =
        [json!(null), json!(-1), json!(i64::MAX), json!("x"), json!([]), json!({}), json!([[]])];
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(8), 0);
    let (sound, parts) = (read(&small()), pointers(&small()));
    for _ in 0..600 {
        let mut dump = small();
        *dump.pointer_mut(rng.choice(&parts).unwrap()).unwrap() =
            rng.choice(&junk).unwrap().clone();
        let Ok(mut module) = read_json(&dump.to_string()).map(|dump| dump.module) else { continue };
        accepted += 1;
        assert_eq!(json(&module), dump);
        write_ssa(&module).unwrap();
        sidepass_tile::diff(&sound, &module, &Default::default()).unwrap();
        if verify(&module).is_ok() {
            sidepass_tile::profile(&module, &sidepass_tile::Costs::default().by_rule()).unwrap();
            sidepass_tile::normalize(&mut module).unwrap();
        }
    }
    assert!(accepted > 150, "only {accepted} damaged dumps reached the later steps");
}

#[test]
#[ignore = "reads ../shared"]
fn shared_dumps_verify_and_round_trip() {
    for (name, text) in shared("**/*.json*") {
        let dump = read_json(&text).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(dump.warnings, [""; 0], "{name}");
        verify(&dump.module).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(json_text(&dump.module) == text, "{name} changes");
        assert!(json_text(&through_mlir_opt(&dump.module)) == text, "{name} changes in MLIR");
    }
}

/// Drops what only PyPTO's own text can hold.
fn masked(text: &str) -> String {
    let mut text = text.replace("::IsDummy", "");
    for key in ["#op_attr_l1_to_l0_offset{", "#op_attr_l1_to_l0_tile{", "#op_attr_validShape{"] {
        let mut parts = text.split(key);
        let head = parts.next().unwrap().to_owned();
        text = parts.fold(head, |text, part| text + key + &part[part.find('}').unwrap()..]);
    }
    text
}

#[test]
#[ignore = "reads ../shared"]
fn shared_ssa_texts_match() {
    let mut count = 0;
    for (name, expected) in shared("**/*.tifwkgr") {
        let dump = name.replace("_Root_.", "_ROOT.").replace(".tifwkgr", ".json");
        let module = read_json(&std::fs::read_to_string(dump).unwrap()).unwrap().module;
        assert_eq!(masked(&write_ssa(&module).unwrap()), masked(&expected), "{name}");
        count += 1;
    }
    assert!(count >= 178);
}
