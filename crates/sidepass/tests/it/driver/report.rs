//! `sidepass report`.

use expect_test::expect;
use serde_json::{Value, json};

use super::{Shell, assert_mentions};

const REMARKS: &str = r#"{"pass":"licm","kind":"missed","function":"blur","file":"src/a b.c","line":41,"message":"may alias\nthe store","data":{}}

{"message":"hoisted","pass":"licm","kind":"applied","function":"blur","file":"src/a b.c","line":9,"data":{"ops":2}}
{"pass":"unit","kind":"note","function":null,"file":null,"line":0,"message":"\u001b[2Jdone"}
"#;

fn shell() -> Shell {
    let shell = Shell::new();
    shell.write("remarks", format!("\u{feff}{}", REMARKS.replace('\n', "\r\n")));
    shell
}

#[test]
fn the_table_is_in_source_order() {
    expect![[r#"
        PLACE         FUNCTION  PASS  KIND     MESSAGE
        -             -         unit  note     �[2Jdone
        src/a b.c:9   blur      licm  applied  hoisted
        src/a b.c:41  blur      licm  missed   may alias the store

        licm: 1 applied, 1 missed
        unit: 1 note"#]]
    .assert_eq(&shell().run("sidepass report remarks"));
}

#[test]
fn sarif_has_a_result_for_each_remark_chosen() {
    let log = shell().run("sidepass report --format sarif -p licm --kind applied - <remarks");
    let log: Value = serde_json::from_str(&log).unwrap();
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(log["runs"][0]["tool"]["driver"]["rules"], json!([{ "id": "licm/applied" }]));
    let expected = json!([{
        "ruleId": "licm/applied",
        "level": "note",
        "message": { "text": "hoisted" },
        "locations": [{
            "physicalLocation": {
                "artifactLocation": { "uri": "src/a%20b.c" },
                "region": { "startLine": 9 },
            },
            "logicalLocations": [{ "name": "blur", "kind": "function" }],
        }],
        "properties": { "kind": "applied", "data": { "ops": 2 } },
    }]);
    assert_eq!(log["runs"][0]["results"], expected);
}

#[test]
fn a_bad_line_is_named_and_the_old_output_stays() {
    let shell = shell();
    let stderr =
        shell.fail(r#"echo old >out; echo '{"pass":1}' >>remarks; sidepass report remarks -o out"#);
    assert_mentions(&stderr, &["remarks", "line 5"]);
    assert_eq!(shell.read("out"), "old\n");
}

#[test]
fn output_to_dev_stdout_keeps_the_file_behind_it() {
    let script = "echo old >log; sidepass report /dev/null -o /dev/stdout >>log; cat log";
    assert_eq!(shell().run(script), "old\nno remarks");
}

#[test]
fn reads_what_a_compile_wrote() {
    let table = Shell::new().run("sidepass cc $ANSWER --remarks r gcc *.c && sidepass report r");
    assert_mentions(&table, &["one.c:1", "two.c:1", "answer: 2 applied"]);
}

#[test]
fn a_line_torn_at_any_byte_costs_only_itself() {
    let shell = Shell::new();
    let line =
        |text| format!(r#"{{"data":{{"a":1}},"pass":"p","kind":"note","message":"{text}"}}"#);
    let (torn, whole) = (line("é{"), line("whole") + "\n");
    let mut file = Vec::new();
    for cut in 1..torn.len() {
        file.extend([&torn.as_bytes()[..cut], whole.as_bytes()].concat());
    }
    shell.write("remarks", [&file[..], b"\0\0\0\n", &torn.as_bytes()[..9]].concat());
    let said = shell.run("sidepass report remarks 2>&1");
    let (count, more) = (format!("p: {} note", torn.len() - 1), format!("{} more", torn.len()));
    assert_mentions(&said, &["warning: remarks:1: a torn remark", &more, &count]);
}

#[test]
fn remarks_spread_over_lines_are_not_torn() {
    let shell = Shell::new();
    shell.write(
        "r",
        "{\n \"pass\": \"p\",\n \"kind\": \"note\",\n \"message\": \"m\"\n}\n".repeat(2),
    );
    let said = shell.run("sidepass report r 2>&1");
    assert!(said.ends_with("p: 2 note") && !said.contains("torn"), "{said}");
}

#[test]
fn a_build_ends_a_torn_line_before_it_appends() {
    let script = r#"printf '{"pa' >r; sidepass cc $ANSWER --remarks r gcc -c one.c; cut -c1-4 r"#;
    assert!(Shell::new().run(script).starts_with("{\"pa\n{"));
}

#[test]
fn a_build_with_no_remarks_leaves_an_empty_file() {
    let shell = Shell::new();
    for command in ["cc -p licm --remarks r gcc -c one.c", "flags -p licm --remarks r gcc"] {
        let script = format!("rm -f r; sidepass {command} >/dev/null; sidepass report r");
        assert_eq!(shell.run(&script), "no remarks");
    }
}
