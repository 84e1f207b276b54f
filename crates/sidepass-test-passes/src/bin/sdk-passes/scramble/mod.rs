//! Makes random edits of every kind, none of which changes what the program does.

mod detours;
mod unit;

use fastrand::Rng;
use sidepass_sdk::Copies;
use sidepass_sdk::host::EdgeKind;
use sidepass_sdk::prelude::*;

options! {
    struct Options {
        /// Chooses the edits
        seed: i64 = 1,
        /// The program links the maths library, which may hold the only fused multiply-add
        libm: bool = false,
    }
}

pub struct Scramble;

impl Pass for Scramble {
    const INFO: Info =
        Info::new("scramble").options(Options::ALL).instruments().whole_unit().stage(Stage::Early);

    fn run_unit(&mut self, cx: &mut Context) -> Result<()> {
        unit::scramble(&mut Rng::with_seed(Options::of(cx).seed as u64), cx)
    }

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let mut rng = Rng::with_seed(Options::of(cx).seed as u64 + func.all_ops().count() as u64);
        if let Some(chosen) = rng.choice(func.loops().iter()).cloned() {
            version(func, cx, &chosen, rng.bool())?;
        }
        for op in func.all_ops().filter(|&op| !func.is_implicit(op)).collect::<Vec<_>>() {
            // An earlier edit may have erased it.
            let Some(block) = func.block_of(op) else { continue };
            let is_plain = !func.flags(op).intersects(Flags::STARTS_BLOCK | Flags::ENDS_BLOCK);
            match (rng.u8(..12), func.opcode(op)) {
                (0..=3, Opcode::CondBr) => rebuild_branch(func, block, rng.bool()),
                (4..=6, opcode) if opcode.is_terminator() => split_an_edge(func, block, &mut rng),
                (7, Opcode::Call) => call_before_thrower(func, cx, op)?,
                (_, opcode) if opcode.is_terminator() || !is_plain => {}
                (0, _) => _ = func.split_block(op),
                (1 | 2, _) => replace_by_copy(func, op),
                (3 | 5, _) => detours::send_result(func, cx, op, &mut rng)?,
                (6, _) => detours::add_idle_code(func, cx, op, &mut rng)?,
                (4, _) => swap_with_previous(func, op),
                _ => {}
            }
        }
        cx.applied(Anchor::Here, "scrambled");
        Ok(())
    }
}

/// The compiler cannot tell which version will run.
fn version(func: &mut Function, cx: &mut Context, chosen: &Loop, runs_copy: bool) -> Result<()> {
    if func.check_copyable(chosen).is_ok() {
        let switch = cx.create_global(Global::new("switch", Constant::int(8, runs_copy)))?;
        let preheader = func.ensure_preheader(chosen)?;
        let mut at = func.at_end(preheader);
        let address = at.address(&switch);
        let byte = at.load(Type::I8, address);
        let condition = at.compare_const(Predicate::Ne, byte, 0);
        func.version_loop(chosen, condition)?;
    }
    Ok(())
}

fn rebuild_branch(func: &mut Function, block: Block, as_switch: bool) {
    let branch = func.terminator(block).expect("it was found there");
    if !func.operands(branch).iter().all(|&value| func.is_usable(value)) {
        return;
    }
    let condition = func.operands(branch)[0];
    let [yes, no] = [0, 1].map(|index| func.split_edge(func.outgoing(block)[index]));
    let mut at = func.at_end(block);
    let number = at.sign_extend(condition, Type::I16);
    let inverse = at.binary_const(Opcode::Xor, condition, 1);
    func.erase(branch);
    let mut at = func.at_end(block);
    if as_switch {
        at.switch(number, no, &[(7, no), (-1, yes)]);
    } else {
        at.cond_br(inverse, (no, &[]), (yes, &[]));
    }
}

fn split_an_edge(func: &mut Function, block: Block, rng: &mut Rng) {
    if let Some(edge) =
        rng.choice(func.outgoing(block)).filter(|&e| func.edge_kind(e) == EdgeKind::Normal)
    {
        func.split_edge(edge);
    }
}

fn replace_by_copy(func: &mut Function, op: Op) {
    let is_replaceable = func.results(op).all(|value| func.is_replaceable(value));
    if func.is_copyable(op)
        && is_replaceable
        && func.operands(op).iter().all(|&v| func.is_usable(v))
    {
        let mut copies = Copies::default();
        func.before(op).copy(op, &mut copies);
        func.results(op).for_each(|value| func.replace_uses(value, copies.value(value)));
        func.erase(op);
    }
}

/// The new call shares the handlers of the old one.
fn call_before_thrower(func: &mut Function, cx: &mut Context, call: Op) -> Result<()> {
    if !func.flags(call).contains(Flags::STARTS_BLOCK) && func.before(call).can_throw() {
        let prototype = Prototype::new(&[], Some(CType::Signed(32))).may_throw();
        let harmless = cx.declare_as("getpagesize", &prototype)?;
        func.before(call).call(&harmless, &[]);
    }
    Ok(())
}

fn swap_with_previous(func: &mut Function, op: Op) {
    let Some(previous) = func.prev_op(op).filter(|&previous| !func.is_implicit(previous)) else {
        return;
    };
    let is_independent =
        func.operands(op).iter().all(|&value| func.defining_op(value) != Some(previous));
    if is_independent
        && func.effects(op).is_empty()
        && func.is_movable(op)
        && func.is_movable(previous)
    {
        func.before(previous).move_here(op);
    }
}
