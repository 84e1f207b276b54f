//! How a report reads.

use expect_test::expect;
use serde_json::Value;

use super::{function, run};

fn report(old: &str, new: &str, flags: &str) -> String {
    let (code, stdout, stderr) =
        run(&[("a.mlir", old), ("b.mlir", new)], &format!("diff a.mlir b.mlir {flags}"));
    assert_eq!((code, stderr.as_str()), (1, ""));
    stdout
}

#[test]
fn changes_stand_in_their_loops_and_implicit_terminators_are_left_out() {
    let nest = |value, inner: &str, last: &str| {
        function(&format!(
            "scf.for %j = %i to %i step %i {{\nscf.if %c {{\n%{value} = arith.{inner} %f, %f : f32\n\
             memref.store %{value}, %m[%j] : memref<4xf32>\n}}\n{last}}}"
        ))
    };
    let new = nest("y", "mulf", "affine.for %k = 0 to 4 {\nmy.use %k\n}\n");
    expect![[r#"
        --- a.mlir
        +++ b.mlir
        @@ @f
              2: scf.for %j = %i to %i step %i {…}
              3:   scf.if %c {…}
        -     4:     %x = arith.addf %f, %f : f32
        +     4:     %y = arith.mulf %f, %f : f32
                          ^^^^^^^^^^
        +     7:   affine.for %k = 0 to 4 {…}
        +     8:     my.use %k
    "#]]
    .assert_eq(&report(&nest("x", "addf", ""), &new, ""));
    assert!(
        report(&nest("x", "addf", ""), &new, "--color always")
            .contains("\x1b[7m\x1b[32marith.mulf")
    );
}

#[test]
fn an_alias_that_changed_is_reported_once_and_one_that_was_swapped_is_not() {
    let text = |size, last| {
        format!("#a = #my.layout<{size}>\n#b = #my.layout<1>\n!t = tensor<8xi32, #a>\n")
            + &function(&format!(
                "%x = my.make : !t\n%y = arith.addi %x, %x : !t\nmy.use %y {{k = #{last}}}"
            ))
    };
    expect![[r#"
        --- a.mlir
        +++ b.mlir
        @@ aliases
        -     1: #a = #my.layout<4>
        +     1: #a = #my.layout<2>
                                 ^
                   3 uses differ only in this
    "#]]
    .assert_eq(&report(&text(4, "a"), &text(2, "a"), ""));
    let json: Value = report(&text(4, "a"), &text(2, "a"), "--json").parse().unwrap();
    assert_eq!(json["comparisons"][0]["changes"][0]["uses"].as_array().unwrap().len(), 3);
    assert!(!report(&text(4, "a"), &text(4, "b"), "").contains("aliases"));
}

#[test]
fn a_large_constant_gives_the_index_of_its_changed_element() {
    let constant = |op: &str, rows: usize, element: &str, changed: bool| {
        let value = |at| if changed && at == 47 { 7 } else { at };
        let row = |row: usize| {
            let numbers = (0..20).map(|column| {
                format!(
                    "{}{}",
                    value(20 * row + column),
                    &".5"[..2 * usize::from(element == "f32")]
                )
            });
            format!("[{}]", numbers.collect::<Vec<_>>().join(", "))
        };
        let all: Vec<_> = (0..rows).map(row).collect();
        function(&format!("%x = {op} dense<[{}]> : tensor<{rows}x20x{element}>", all.join(", ")))
    };
    let cases = [
        ("arith.constant", 3, "i32"),
        ("arith.constant", 90, "f32"),
        ("arith.constant", 90, "i16"),
        ("my.constant", 90, "i16"),
    ];
    let last_line = |(op, rows, element)| {
        let report =
            report(&constant(op, rows, element, false), &constant(op, rows, element, true), "");
        assert!(report.len() < 1200, "{report}");
        format!("{}\n", report.lines().last().unwrap().trim())
    };
    expect![[r#"
        first difference at element [2, 7]: 47 became 7
        first difference at element [2, 7]: 47.5 became 7.5
        first difference at element [2, 7]: 47 became 7
        first difference at element [2, 7]: 47 became 7
    "#]]
    .assert_eq(&cases.map(last_line).concat());
}
