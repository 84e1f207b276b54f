//! Properties of normalize and diff on random programs.

use fastrand::Rng;
use sidepass_diff::{Change, Diff, DiffOptions, NormalizeOptions};
use sidepass_harness::mlir::Checker;
use sidepass_ir::text;

use super::program::{Kind, Op, Program};
use crate::support::SIDEPASS;

const SEEDS: u64 = 200;

fn programs() -> impl Iterator<Item = (Program, Rng)> {
    (0..SEEDS).map(Rng::with_seed).map(|mut rng| (Program::new(&mut rng), rng))
}

fn normal_form(source: &str) -> String {
    let mut module = sidepass_mlir::parse(source, "in.mlir").unwrap();
    sidepass_diff::normalize(&mut module, &NormalizeOptions::default());
    sidepass_mlir::verify(&module).unwrap();
    text::print(&module, &Default::default())
}

fn diff(old: &str, new: &str) -> Diff {
    let [old, new] = [old, new].map(|source| {
        let module = sidepass_mlir::parse(source, "in.mlir").unwrap();
        sidepass_diff::Program::new(module, &DiffOptions::default())
    });
    sidepass_diff::diff(&old, &new)
}

#[test]
fn twins_have_one_normal_form_and_no_diff() {
    for (program, mut rng) in programs() {
        let (source, twin) = (program.text(), program.shuffled(&mut rng).text());
        let normal = normal_form(&source);
        assert_eq!(normal_form(&twin), normal, "{source}");
        assert_eq!(normal_form(&normal), normal, "{source}");
        assert!(diff(&source, &twin).is_empty() && diff(&twin, &normal).is_empty(), "{source}");
    }
}

/// Makes an edit in each program. Where that changes the behaviour, diff must see it.
fn check_edit(edit: impl Fn(&mut Program, &mut Rng) -> Option<()>) {
    let mut seen = 0;
    for (program, mut rng) in programs() {
        let mut edited = program.clone();
        if edit(&mut edited, &mut rng).is_some() && edited.behaviour() != program.behaviour() {
            let (old, new) = (program.text(), edited.shuffled(&mut rng).text());
            assert!(!diff(&old, &new).is_empty(), "{old}\n{new}");
            assert_ne!(normal_form(&old), normal_form(&new));
            seen += 1;
        }
    }
    assert!(seen >= 10, "only {seen} edits changed the behaviour");
}

/// Moves a store to just before an earlier op of the same cell.
fn overtake(program: &mut Program, earlier: fn(u64) -> Kind) -> Option<()> {
    program.blocks.iter_mut().find_map(|ops| {
        let pairs = (0..ops.len()).flat_map(|late| (0..late).map(move |early| (early, late)));
        let (early, late) = pairs.into_iter().find(|&(early, late)| {
            matches!(ops[late].kind, Kind::Store(cell) if ops[early].kind == earlier(cell))
                && ops[late].operands[0] < ops[early].id
        })?;
        ops[early..=late].rotate_right(1);
        Some(())
    })
}

fn choose<'a>(program: &'a mut Program, rng: &mut Rng, kind: Kind) -> Option<&'a mut Op> {
    rng.choice(Vec::from_iter(program.blocks.iter_mut().flatten().filter(|op| op.kind == kind)))
}

#[test]
fn swapped_operands_of_a_subtraction_differ() {
    check_edit(|program, rng| choose(program, rng, Kind::Sub).map(|op| op.operands.reverse()));
}

#[test]
fn swapped_stores_differ() {
    check_edit(|program, _| overtake(program, Kind::Store));
}

#[test]
fn a_swapped_load_and_store_differ() {
    check_edit(|program, _| overtake(program, Kind::Load));
}

#[test]
fn swapped_successors_differ() {
    check_edit(|program, _| {
        program.arms.reverse();
        Some(())
    });
}

#[test]
fn a_changed_flag_attribute_or_type_differs() {
    let (mut edits, mut exact) = (0, 0);
    for (program, mut rng) in programs().take(100) {
        let old = program.text();
        for extra in ["overflow<nsw>", "{my.tag}"] {
            let mut edited = program.clone();
            let Some(op) = choose(&mut edited, &mut rng, Kind::Add) else { continue };
            op.extra = extra;
            let new = edited.shuffled(&mut rng).text();
            let changes: Vec<_> =
                diff(&old, &new).sections.into_iter().flat_map(|s| s.changes).collect();
            let shows =
                |change: &Change| change.new.as_ref().is_some_and(|new| new.text.contains(extra));
            assert!(changes.iter().any(shows), "{changes:?}\n{old}\n{new}");
            edits += 1;
            exact += usize::from(changes.len() == 1);
        }
        assert!(!diff(&old, &old.replace("i64", "i32")).is_empty());
    }
    // Among so many duplicates, a wrong guess now and then makes the report longer.
    assert!(exact * 100 >= edits * 95, "only {exact} of {edits} edits are reported as one change");
}

#[test]
fn normalized_programs_keep_their_results() {
    let mut source = String::new();
    let mut main = "func.func @main() -> i64 {
        %sum0 = arith.constant 7 : i64  %prime = arith.constant 1099511628211 : i64
        %way0 = arith.constant false  %way1 = arith.constant true
        %m0 = memref.alloca() : memref<i64>  %m1 = memref.alloca() : memref<i64>
        memref.store %sum0, %m0[] : memref<i64>  memref.store %prime, %m1[] : memref<i64>"
        .to_owned();
    for (n, (program, mut rng)) in programs().take(100).enumerate() {
        source += &program.shuffled(&mut rng).text().replace("@f", &format!("@f{n}"));
        let (way, next) = (n % 2, n + 1);
        main += &format!(
            "\n%r{n} = call @f{n}(%sum{n}, %prime, %way{way}, %m0, %m1) : (i64, i64, i1, memref<i64>, memref<i64>) -> i64
             %p{n} = arith.muli %sum{n}, %prime : i64  %sum{next} = arith.addi %p{n}, %r{n} : i64"
        );
    }
    let checker = Checker::new(SIDEPASS.as_ref()).unwrap();
    checker.check_result(&format!("{source}{main}\nreturn %sum100 : i64\n}}")).unwrap();
}
