//! Passes whose work shows in what a program prints, and passes that go wrong.

use std::{fs, process, thread};

use sidepass_sdk::prelude::*;
use sidepass_sdk::program::Field;

const VALUE: Opt<i64> = Opt::integer("value", 0, "The new constant");
const FROM: Opt<Option<std::path::PathBuf>> = Opt::path("from", "A file that holds the constant");
const FUNCTION: Opt<String> = Opt::text("function", "", "Where to go wrong");
const HOW: Opt<String> = Opt::choice(
    "how",
    &["panic", "error", "exit", "abort", "hang", "invalid", "print", "miscompile"],
    "The way to go wrong",
);

struct Answer;

impl Pass for Answer {
    const INFO: Info = Info::new("answer")
        .summary("Replaces the constant 4242")
        .options(&[VALUE.spec(), FROM.spec()]);

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let number = match cx.option(&FROM) {
            Some(file) => fs::read_to_string(file)?.trim().parse()?,
            None => cx.option(&VALUE),
        };
        for op in func.all_ops().collect::<Vec<_>>() {
            for (index, old) in func.operands(op).to_vec().into_iter().enumerate() {
                if func.constant(old) == Some(4242) {
                    let (ty, entry) = (func.type_of(old), func.entry());
                    let new = func.at_start(entry).int(ty, number);
                    func.set_operand(op, index, new);
                    cx.applied(op, format!("4242 is now {number}"));
                }
            }
        }
        Ok(())
    }
}

struct Greet;

impl Pass for Greet {
    const INFO: Info = Info::new("greet")
        .summary("Has main say hello, through run-time code")
        .runtime("#include <stdio.h>\nvoid greet(void) { puts(\"hello\"); }\n");

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        if func.name() == "main" {
            let (greet, entry) = (cx.declare("greet", &[], None)?, func.entry());
            func.at_start(entry).call(&greet, &[]);
        }
        Ok(())
    }
}

struct Fault;

impl Pass for Fault {
    const INFO: Info = Info::new("fault")
        .summary("Goes wrong in one function, and makes a harmless edit in each of the others")
        .options(&[HOW.spec(), FUNCTION.spec()]);

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let entry = func.entry();
        if func.name() != cx.option(&FUNCTION) {
            let mut at = func.at_start(entry);
            let unused = at.int(Type::I32, 1);
            at.binary(Opcode::Xor, unused, unused);
            return Ok(());
        }
        // A replay must have the answer to this too.
        let size = cx.declaration(&func.symbol())?.name.len();
        match cx.option(&HOW).as_str() {
            "panic" => panic!("planted panic, in a name of {size} bytes"),
            "error" => return Err("planted error".into()),
            "exit" => process::exit(0),
            "abort" => process::abort(),
            "hang" => {
                eprintln!("hanging");
                loop {
                    thread::park();
                }
            }
            "print" => println!("this is no assembly"),
            "invalid" => use_before_definition(func),
            _ => invert_first_compare(func)?,
        }
        Ok(())
    }
}

fn use_before_definition(func: &mut Function) {
    let entry = func.entry();
    let mut at = func.at_end(entry);
    let one = at.int(Type::I32, 1);
    let late = at.binary(Opcode::Add, one, one);
    let definition = func.defining_op(late).expect("it is a result");
    func.before(definition).binary(Opcode::Add, late, late);
}

fn invert_first_compare(func: &mut Function) -> Result<()> {
    let compare = *func.find::<host::Compare>().first().ok_or("there is no compare")?;
    let old = func.results(compare.op()).next().expect("a compare has a result");
    let new = func.after(compare).binary_const(Opcode::Xor, old, 1);
    func.replace_uses(old, new);
    Ok(())
}

struct Chatter;

impl Pass for Chatter {
    const INFO: Info = Info::new("chatter")
        .summary("Asks the compiler one question of each kind")
        .events(Events::TYPE.union(Events::PARSED_FUNCTION));

    fn begin_unit(&mut self, cx: &mut Context) -> Result<()> {
        let members = vec![Constant::int(32, 1), Constant::string("text"), Constant::Null];
        let table = cx.create_global(Global::new("table", Constant::Aggregate { members }))?;
        let callee = cx.declare("srand48", &[Type::I64], None)?;
        cx.create_constructor(&callee, vec![Constant::int(64, 1)], 200)?;
        cx.initializer(&table).map(drop)
    }

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let loads = func.find::<host::Load>();
        if let [first, second, ..] = loads[..] {
            cx.may_alias(&[(first.op(), second.op())])?;
            cx.may_share_object(first.address(func), second.address(func))?;
            cx.may_point_to(first.address(func), &func.symbol())?;
        }
        if let Some(ty) = cx.locals()?.first().and_then(|local| local.ty) {
            let shape = cx.source_type(ty)?.shape;
            let copy = cx.create_type(shape)?;
            cx.create_struct("pair", vec![Field::new("a", ty), Field::new("b", copy)])?;
        }
        let (slot, entry) = (cx.create_local("slot", 8, 8)?, func.entry());
        let mut at = func.at_start(entry);
        let (address, value) = (at.address(&slot), at.int(Type::I64, 1));
        at.store(address, value);
        cx.warning(Anchor::Here, "chatter was here");
        Ok(())
    }

    fn end_unit(&mut self, cx: &mut Context) -> Result<()> {
        cx.globals()?;
        cx.call_graph().map(drop)
    }
}

fn main() -> ExitCode {
    Server::new().pass(Answer).pass(Greet).pass(Fault).pass(Chatter).run()
}
