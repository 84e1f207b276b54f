//! Past a limit, a pass says that it gave up.

use sidepass_harness::Run;

use super::{after, function};
use crate::support::{Scratch, sidepass};

const WORK: &str = r#""my.op"() : () -> ()"#;

#[test]
fn a_deep_nest_is_not_split() {
    let nest = |depth| {
        let guard = format!("affine.if affine_set<(i) : (i >= 4)>(%i) {{ {WORK} }}");
        let (open, close) = ("scf.if %c {\n".repeat(depth), "}".repeat(depth));
        after("affine-split", &format!("affine.for %i = 0 to 8 {{ {open} {guard} {close} }}"))
    };
    assert!(!nest(29).contains("affine.if"));
    assert!(nest(30).ends_with("// 2: missed: the nest is too deep\n"));
}

#[test]
fn the_nearest_divisions_are_known_at_any_depth() {
    let guard = |k| format!("affine.if affine_set<(n) : (n mod {k} >= 1)>(%n) {{ {WORK}\n");
    let guards: String = (2..40).chain([39]).map(|k| guard(2 * k + 1)).collect();
    let output = after("affine-simplify", &(guards + &"}".repeat(39)));
    assert!(output.contains("// 40: applied: the condition is always true"), "{output}");
}

#[test]
fn a_huge_condition_is_left_alone() {
    let constraints: Vec<_> = (0..200).map(|k| format!("i + {k} >= 0")).collect();
    let guard = format!("affine.if affine_set<(i) : ({})>(%i) {{ {WORK} }}", constraints.join(","));
    let body = format!("affine.for %i = 0 to 8 {{ {guard} }}");
    assert!(after("affine-simplify", &body).ends_with("missed: the condition is too large\n"));
    assert!(after("affine-split", &body).ends_with("in the nest is too large\n"));
}

#[test]
fn a_function_that_uses_up_its_budget_keeps_the_rest_of_its_guards() {
    let guard = format!("affine.if affine_set<(i) : (i >= 0)>(%i) {{ {WORK} }}");
    let body = format!("affine.for %i = 0 to 8 {{ {guard} }}\n").repeat(40);
    for pass in ["affine-simplify", "affine-split"] {
        assert!(!after(pass, &body).contains("affine.if"));
        let output = after(&format!("{pass}:max-steps=5000"), &body);
        assert!((1..40).contains(&output.matches("affine.if").count()), "{output}");
        assert_eq!(output.matches("missed").count(), 1, "{output}");
        assert!(
            output.ends_with("// 1: missed: the function has used up its budget, max-steps=5000\n")
        );
    }
    let output = after("lower-affine:max-ops=100", &body);
    assert!(output.ends_with("over its budget, max-ops=100\n") && !output.contains("scf."));
}

#[test]
fn each_function_has_a_budget_of_its_own() {
    let guard = format!("affine.if affine_set<(i) : (i >= 0)>(%i) {{ {WORK} }}");
    let one = function(&format!("affine.for %i = 0 to 8 {{ {guard} }}"));
    let all: String = (0..40).map(|n| one.replace("@f", &format!("@f{n}"))).collect();
    let scratch = Scratch::new();
    let mut opt = sidepass();
    opt.args(["opt", "-p", "affine-simplify:max-steps=5000"]).arg(scratch.write("in.mlir", all));
    assert!(!opt.text().unwrap().contains("affine.if"));
}
