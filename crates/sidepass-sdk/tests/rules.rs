//! Each forbidden edit is refused with its op and its rule, and needs no compiler to show it.

use sidepass_sdk::prelude::*;
use sidepass_sdk::testing::run_on_ir;

/// `f(p, n)`: `x = n + n; if (x < n) *p = x; y = g(x)`, where `g` may throw.
const FUNCTION: &str = r#"
"host.func"() ({
^entry(%p: !host.ptr, %n: i32):
  %x = "host.add"(%n, %n) {no_signed_wrap} : (i32, i32) -> i32
  %less = "host.compare"(%x, %n) {implicit, predicate = "slt"} : (i32, i32) -> i1
  "host.cond_br"(%less)[^then, ^call] : (i1) -> ()
^then:
  %twice = "host.mul"(%x, %n) {no_signed_wrap} : (i32, i32) -> i32
  "host.store"(%p, %twice) : (!host.ptr, i32) -> ()
  "host.br"()[^call] : () -> ()
^call:
  %y = "host.call"(%x) {symbol = @g, writes, may_throw, ends_block} : (i32) -> i32
  "host.dispatch"()[^done, ^pad] {edges = ["normal", "fixed"]} : () -> ()
^done:
  "host.return"(%y) : (i32) -> ()
^pad:
  "host.opaque"() {what = @landing, starts_block, writes} : () -> ()
  "host.resume"() : () -> ()
}) {sym_name = "f", function_type = (!host.ptr, i32) -> i32} : () -> ()
"#;

struct Edit(fn(&mut Function));

impl Pass for Edit {
    const INFO: Info = Info::new("edit");

    fn run(&mut self, func: &mut Function, _: &mut Context) -> Result<()> {
        self.0(func);
        Ok(())
    }
}

fn op(func: &Function, opcode: Opcode) -> Op {
    func.all_ops().find(|&op| func.opcode(op) == opcode).unwrap()
}

fn value(func: &Function, opcode: Opcode) -> Value {
    func.result(op(func, opcode)).unwrap()
}

#[track_caller]
fn refused(rule: &str, edit: fn(&mut Function)) {
    let message = run_on_ir(Edit(edit), &[], FUNCTION).unwrap_err().to_string();
    assert!(
        message.contains("pass 'edit' made an invalid edit") && message.contains(rule),
        "{message}"
    );
}

#[test]
fn ssa_and_dominance_are_kept() {
    refused("'host.call' operand 0 is defined in ^bb1, which does not dominate ^bb2", |func| {
        func.set_operand(op(func, Opcode::Call), 0, value(func, Opcode::Mul));
    });
    refused("'host.store' operand 1 has no definition", |func| func.erase(op(func, Opcode::Mul)));
    refused("is used before its definition", |func| {
        let (store, mul) = (op(func, Opcode::Store), op(func, Opcode::Mul));
        func.before(mul).move_here(store);
    });
    refused("with no terminator", |func| func.erase(op(func, Opcode::Br)));
}

#[test]
fn types_are_kept() {
    refused("'host.add' needs one integer type, but its type is (!host.ptr, i32)", |func| {
        let &[p, n] = func.params() else { unreachable!() };
        func.at_start(func.entry()).add(p, n);
    });
    refused("cannot take a value of another type", |func| {
        func.set_operand(op(func, Opcode::Store), 1, func.params()[0]);
    });
    refused("straight from 'host.hide'", |func| {
        let (p, mut at) = (func.params()[0], func.at_start(func.entry()));
        let zero = at.int(Type::I64, 0);
        at.speculative_load(Type::I64, p, zero);
    });
    refused("one value for each argument", |func| {
        let (edge, block) = (func.outgoing(func.entry())[0], func.create_block(&[Type::I32]));
        func.redirect(edge, block, &[]);
    });
}

#[test]
fn exception_edges_and_their_ops_stay_together() {
    refused("only the terminator may follow it", |func| {
        _ = func.before(op(func, Opcode::Dispatch)).int(Type::I8, 0)
    });
    refused("nothing may go before it", |func| {
        _ = func.before(op(func, Opcode::Opaque)).int(Type::I8, 0)
    });
    refused("cannot be split", |func| _ = func.split_edge(func.outgoing(func.blocks()[2])[1]));
    refused("cannot be parted", |func| _ = func.split_block(op(func, Opcode::Dispatch)));
    refused("'host.call' cannot be moved", |func| {
        let call = op(func, Opcode::Call);
        func.at_end(func.entry()).move_here(call);
    });
    refused("runs on unwinding", |func| {
        let x = value(func, Opcode::Add);
        func.on_unwind().add(x, x);
    });
}

#[test]
fn a_refusal_names_the_line_of_the_pass() {
    let message =
        run_on_ir(Edit(|func| func.erase(op(func, Opcode::Mul))), &[], FUNCTION).unwrap_err();
    let place = format!("the pass erased an operand's op at {}:{}", file!(), line!() - 1);
    assert!(message.to_string().contains(&place), "{message}");
}

#[test]
fn a_test_cannot_misspell_an_option() {
    let message = run_on_ir(Edit(|_| {}), &[("limt", "3")], FUNCTION).unwrap_err();
    assert_eq!(message.to_string(), "pass 'edit' has no option 'limt'");
}

#[test]
fn a_moved_op_loses_its_promise() {
    let hoist = |func: &mut Function| {
        let mul = op(func, Opcode::Mul);
        func.at_end(func.entry()).move_here(mul);
    };
    let ir = run_on_ir(Edit(hoist), &[], FUNCTION).unwrap().ir;
    let line = |name: &str| ir.lines().find(|line| line.contains(name)).unwrap();
    assert!(
        line("host.add").contains("no_signed_wrap") && !line("host.mul").contains("no_signed_wrap"),
        "{ir}"
    );
}

#[test]
fn code_after_a_call_that_may_throw_goes_on_its_normal_edge() {
    let follow = |func: &mut Function| {
        let (call, y) = (op(func, Opcode::Call), value(func, Opcode::Call));
        let doubled = func.after(call).add(y, y);
        func.replace_uses(y, doubled);
        let block = func.defining_block(doubled).unwrap();
        assert_eq!(func.incoming(block), func.outgoing(func.block_of(call).unwrap())[..1]);
        assert_eq!(func.operands(op(func, Opcode::Return)), [doubled]);
    };
    run_on_ir(Edit(follow), &[], FUNCTION).unwrap();
}

#[test]
fn a_second_definition_is_merged_through_a_block_argument() {
    let redefine = |func: &mut Function| {
        let (x, twice, &[.., then, call, _, _]) =
            (value(func, Opcode::Add), value(func, Opcode::Mul), &func.blocks()[..])
        else {
            unreachable!()
        };
        func.merge_definitions(x, &[(then, twice)]);
        let passed: Vec<Value> =
            func.incoming(call).into_iter().map(|edge| func.edge_args(edge)[0]).collect();
        assert_eq!(passed, [x, twice]);
        assert_eq!(func.operands(op(func, Opcode::Call)), func.block_args(call));
        assert_eq!(func.operands(op(func, Opcode::Mul))[0], x);
    };
    run_on_ir(Edit(redefine), &[], FUNCTION).unwrap();
}

#[test]
fn blocks_that_become_unreachable_are_deleted() {
    let drop_call = |func: &mut Function| {
        func.replace_uses(value(func, Opcode::Call), func.params()[1]);
        func.erase(op(func, Opcode::Call));
    };
    let ir = run_on_ir(Edit(drop_call), &[], FUNCTION).unwrap().ir;
    assert!(!ir.contains("host.resume") && !ir.contains("host.dispatch"), "{ir}");
}
