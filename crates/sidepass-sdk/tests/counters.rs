//! Steps that are not constant, and the trip counts of a loop with several exits.

use sidepass_sdk::TripCount;
use sidepass_sdk::loops::Term;
use sidepass_sdk::prelude::*;
use sidepass_sdk::testing::run_on_ir;

/// `for (i = 0, j = 0; i < 10 && i != n && p[j]; i++) j += n;`, with elements of 4 bytes.
const FUNCTION: &str = r#"
"host.func"() ({
^entry(%p: !host.ptr, %n: i64):
  %zero = "host.const"() {value = 0 : i64} : () -> i64
  %one = "host.const"() {value = 1 : i64} : () -> i64
  %four = "host.const"() {value = 4 : i64} : () -> i64
  %ten = "host.const"() {value = 10 : i64} : () -> i64
  %end = "host.const"() {value = 0 : i32} : () -> i32
  "host.br"(%zero, %zero)[^header] : (i64, i64) -> ()
^header(%i: i64, %j: i64):
  %few = "host.compare"(%i, %ten) {predicate = "slt"} : (i64, i64) -> i1
  "host.cond_br"(%few)[^limit, ^done] : (i1) -> ()
^limit:
  %reached = "host.compare"(%n, %i) {predicate = "eq"} : (i64, i64) -> i1
  "host.cond_br"(%reached)[^done, ^body] : (i1) -> ()
^body:
  %bytes = "host.mul"(%j, %four) : (i64, i64) -> i64
  %address = "host.offset"(%p, %bytes) : (!host.ptr, i64) -> !host.ptr
  %element = "host.load"(%address) {may_trap} : (!host.ptr) -> i32
  %next_i = "host.add"(%i, %one) : (i64, i64) -> i64
  %next_j = "host.add"(%j, %n) : (i64, i64) -> i64
  %more = "host.compare"(%element, %end) {predicate = "ne"} : (i32, i32) -> i1
  "host.cond_br"(%more, %next_i, %next_j)[^header, ^done] : (i1, i64, i64) -> ()
^done:
  "host.return"() : () -> ()
}) {sym_name = "f", function_type = (!host.ptr, i64) -> (), pointer_bits = 64 : i64} : () -> ()
"#;

struct Check(fn(&Function, &Loop));

impl Pass for Check {
    const INFO: Info = Info::new("check");

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        for inside in func.loops().iter() {
            self.0(func, inside);
            cx.note(Anchor::Here, "checked");
        }
        Ok(())
    }
}

fn check(assertions: fn(&Function, &Loop)) {
    assert_eq!(run_on_ir(Check(assertions), &[], FUNCTION).unwrap().remarks.len(), 1);
}

#[test]
fn a_step_may_be_a_formula_of_invariants() {
    check(|func, inside| {
        let (evolution, load) = (func.evolution(inside), func.find::<host::Load>()[0]);
        let four_n = Term::value(func, func.params()[1]).binary_const(Opcode::Mul, 4);
        assert_eq!(evolution.step(load.address(func)), None);
        let step = func.invariant_step(inside, &evolution, load.address(func)).unwrap();
        assert_eq!(step.distance_from(&four_n), Some(0));
        assert_eq!(func.invariant_step(inside, &evolution, func.result(load.op()).unwrap()), None);
    });
}

#[test]
fn each_exit_that_tests_a_counter_has_its_own_count() {
    check(|func, inside| {
        assert_eq!(func.trip_count(inside), None);
        let counts: Vec<TripCount> = func.trip_counts(inside).iter().map(|it| it.1).collect();
        let [TripCount::Constant(11), TripCount::While { step: 1, predicate, limit, .. }] =
            counts[..]
        else {
            panic!("{counts:?}");
        };
        assert_eq!((predicate, limit), (Predicate::Ne, func.params()[1]));
    });
}
