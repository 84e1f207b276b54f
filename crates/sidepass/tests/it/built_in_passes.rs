//! What file tests cannot say about `licm` and the summaries: dumps, data and filters.

use serde_json::json;
use sidepass_harness::{Remark, fidelity, files_in, read_remarks, root};

use crate::support::{HOSTS, Scratch, cc};

fn remarks(pass: &str, host: &str, file: &str) -> Vec<Remark> {
    let scratch = Scratch::new();
    let compiler = cc(&format!("-p {pass}"), host).flags("-O2 -g");
    let source = root().join("tests/files").join(file);
    fidelity::compile_only(
        &compiler.remarks_to(&scratch.path("remarks")),
        fidelity::alone(&source),
    )
    .unwrap();
    read_remarks(&scratch.path("remarks")).unwrap()
}

#[test]
fn a_hoisted_op_is_in_front_of_the_loop_in_the_dump() {
    for host in HOSTS {
        let scratch = Scratch::new();
        let text = "void f(unsigned *v, unsigned n, unsigned k) { while (n--) v[n] = k / 7; }";
        let source = scratch.write("f.c", text);
        let compiler = cc("-p licm --dump-ir", host).options([scratch.path("dumps")]).flags("-O2");
        fidelity::compile_only(&compiler, fidelity::alone(&source)).unwrap();

        let [after, before] = &files_in(&scratch.path("dumps"), &["mlir"]).unwrap()[..] else {
            panic!("expected two dumps");
        };
        let divides_in_the_body = |dump| {
            let ir = std::fs::read_to_string(dump).unwrap();
            let block_of = |op| ir.split("\n^bb").position(|block| block.contains(op)).unwrap();
            block_of("host.udiv") == block_of("host.store")
        };
        assert!(divides_in_the_body(before) && !divides_in_the_body(after), "{host}");
    }
}

#[test]
fn loop_summary_gives_its_counts_as_data() {
    for host in HOSTS {
        let notes = remarks("loop-summary", host, "loop-summary/nest.c");
        let inner = &notes.iter().find(|note| note.data["depth"] == 2).unwrap().data;
        let found = ["repeats", "steps", "innermost", "stores"].map(|key| inner[key].clone());
        assert_eq!(found, [json!(5), json!([2]), json!(true), json!(1)], "{host}");
        assert_eq!(notes.len(), 3, "{host}");
    }
}

#[test]
fn inline_summary_counts_the_whole_unit() {
    for host in HOSTS {
        let notes = remarks("inline-summary", host, "inline-summary/requests.c");
        assert_eq!(notes.last().unwrap().data, json!({"functions": 5, "declared_inline": 2}));
        let twice = notes.iter().find(|note| note.function.as_deref() == Some("twice")).unwrap();
        assert_eq!(
            (&twice.data["inline"], &twice.data["call_sites"]),
            (&json!("declared"), &json!(3))
        );
    }
}

#[test]
fn locals_summary_filters_by_kind() {
    for host in HOSTS {
        let names = |options| {
            let notes =
                remarks(&format!("locals-summary:{options}"), host, "locals-summary/kinds.c");
            notes
                .iter()
                .map(|note| note.data["name"].as_str().unwrap().to_owned())
                .collect::<Vec<_>>()
        };
        assert_eq!(names("kind=pointer"), ["corner"], "{host}");
        assert_eq!(names("kind=integer,parameters=true"), ["argc", "count"], "{host}");
        assert!(names("kind=vector").is_empty(), "{host}");
    }
}
