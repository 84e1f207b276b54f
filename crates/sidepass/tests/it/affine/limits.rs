//! Past a limit, a pass says that it gave up.

use super::after;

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
