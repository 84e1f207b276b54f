//! Passes that add things to a program, which then prints them.

use sidepass_sdk::prelude::*;
use sidepass_sdk::program::{Bytes, Field, Shape};

use crate::describe::spelled;

/// Gives `subject` a new body, creates data and a constructor, and lays out a struct.
pub struct Construct;

impl Pass for Construct {
    const INFO: Info = Info::new("construct").stage(Stage::Unit).source_types();

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        if func.name() == "subject" {
            create_data(cx)?;
            create_struct(cx)?;
            replace_body(func, cx)?;
        }
        Ok(())
    }
}

fn create_data(cx: &mut Context) -> Result<()> {
    let bytes = Constant::Bytes { bytes: Bytes(b"abc\0".to_vec()) };
    let letters = cx.create_global(Global::new("letters", bytes).with(DeclFlags::READ_ONLY))?;
    let members = vec![
        Constant::int(8, -3),
        Constant::Float { bits: 64, encoding: 2.5f64.to_bits() },
        Constant::string("text"),
        Constant::Address { symbol: letters, offset: 1 },
        Constant::Null,
    ];
    let record = cx.create_global(Global::new("record", Constant::Aggregate { members }))?;
    let show = cx.declare("show_record", &[Type::PTR, Type::I32], None)?;
    cx.create_constructor(&show, vec![Constant::address(&record), Constant::int(32, 7)], 200)
}

/// The fields of the program's `model`, reversed, with a volatile and an over-aligned one added.
fn create_struct(cx: &mut Context) -> Result<()> {
    let model = cx.declaration(&Symbol::new("model"))?.ty.ok_or("no type")?;
    let Shape::Struct { mut fields } = cx.source_type(model)?.shape else {
        return Err("no struct".into());
    };
    fields.reverse();
    let short = cx.create_type(Shape::Integer { bits: 16, signed: true })?;
    let (mut flag, mut wide) = (Field::new("flag", short), Field::new("wide", short));
    wide.ty = cx.create_type(Shape::Array { element: short, count: Some(3) })?;
    (flag.is_volatile, wide.align) = (true, 32);
    let made = cx.create_struct("made", [fields, vec![flag, wide]].concat())?;
    let text = spelled(cx, made)?;
    cx.note(Anchor::Here, text);
    Ok(())
}

/// `subject(a, b, print)` prints the result of each op on `a` and `b`, and returns `a + 1`.
fn replace_body(func: &mut Function, cx: &mut Context) -> Result<()> {
    use Opcode::*;
    let &[a, b, print] = func.params() else { return Err("subject takes three parameters".into()) };
    let (puts, slot) =
        (cx.declare("puts", &[Type::PTR], Some(Type::I32))?, cx.create_local("slot", 8, 8)?);
    let body = func.create_block(&[]);
    let mut at = func.at_end(body);
    let greeting = at.string("new \"body\"");
    at.call(&puts, &[greeting]);
    let opcodes = [
        Add, Sub, Mul, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, LShr, AShr, SMin, SMax, UMin,
        UMax,
    ];
    let mut results = opcodes.map(|opcode| at.binary(opcode, a, b)).to_vec();
    for predicate in Predicate::ALL {
        let holds = at.compare(predicate, a, b);
        results.push(at.select(holds, a, b));
    }
    let byte = at.truncate(a, Type::I8);
    results.extend([at.zero_extend(byte, Type::I32), at.sign_extend(byte, Type::I32)]);
    results.extend([at.trailing_zeros(a), at.leading_zeros(b)]);
    let (address, x, y) = (at.address(&slot), at.float(Type::F32, 7.5), at.float(Type::F32, 2.0));
    for opcode in [FAdd, FSub, FMul, FDiv] {
        let value = at.binary(opcode, x, y);
        at.store(address, value);
        results.push(at.load(Type::I32, address));
    }
    results.into_iter().for_each(|value| _ = at.call_pointer(print, &[value], None));
    let next = at.binary_const(Add, a, 1);
    at.ret(Some(next));

    let entry = func.entry();
    func.erase(func.terminator(entry).ok_or("no terminator")?);
    func.at_end(entry).br(body, &[]);
    Ok(())
}

/// Edits loops and calls, as each function's name asks.
pub struct Reshape;

impl Pass for Reshape {
    const INFO: Info = Info::new("reshape");

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let (tree, calls) = (func.loops(), func.find::<host::Call>());
        let (first_loop, entry) = (tree.iter().next().ok_or("no loop"), func.entry());
        match func.name() {
            "delete_loop" => func.delete_loop(first_loop?)?,
            "erase_calls" => calls.into_iter().for_each(|call| func.erase(call)),
            "version_loop" => {
                let limit = func.params()[0];
                let is_short = func.at_start(entry).compare_const(Predicate::Slt, limit, 3);
                let copies = func.version_loop(first_loop?, is_short)?;
                let block = func.block_of(calls[0].op()).ok_or("no block")?;
                say(func.at_start(copies.block(block)), cx, None)?;
            }
            "create_loop" => {
                let (body, counter) = func.create_loop(calls[0], func.params()[0]);
                let second_block = func.split_block(func.terminator(body).ok_or("no terminator")?);
                say(func.at_start(second_block), cx, Some(counter))?;
                assert!(func.loops().loop_of(second_block).is_some_and(|made| made.contains(body)));
            }
            "declared_const" => say(func.at_start(entry), cx, None)?,
            _ => {}
        }
        Ok(())
    }
}

/// Calls `say` with a value, or else with -1.
fn say(mut at: Builder, cx: &mut Context, value: Option<Value>) -> Result<()> {
    let value = value.unwrap_or_else(|| at.int(Type::I32, -1));
    at.call(&cx.declare("say", &[Type::I32], None)?, &[value]);
    Ok(())
}
