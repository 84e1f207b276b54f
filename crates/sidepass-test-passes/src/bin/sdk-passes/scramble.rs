//! Makes random edits of every kind, none of which changes what the program does.

use fastrand::Rng;
use sidepass_sdk::Copies;
use sidepass_sdk::host::EdgeKind;
use sidepass_sdk::prelude::*;

const SEED: Opt<i64> = Opt::integer("seed", 1, "Chooses the edits");

pub struct Scramble;

impl Pass for Scramble {
    const INFO: Info = Info::new("scramble").options(&[SEED.spec()]).instruments();

    fn run(&mut self, func: &mut Function, cx: &mut Context) -> Result<()> {
        let mut rng = Rng::with_seed(cx.option(&SEED) as u64 + func.all_ops().count() as u64);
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
                (_, opcode) if opcode.is_terminator() || !is_plain => {}
                (0, _) => _ = func.split_block(op),
                (1 | 2, _) => replace_by_copy(func, op),
                (3, _) => spill(func, cx, op)?,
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

fn is_free(func: &Function, value: Value) -> bool {
    let is_built_in = |op| func.is_implicit(op) && func.opcode(op) == Opcode::Opaque;
    !func.is_pinned(value) && !func.defining_op(value).is_some_and(is_built_in)
}

fn rebuild_branch(func: &mut Function, block: Block, as_switch: bool) {
    let branch = func.terminator(block).expect("it was found there");
    if !func.operands(branch).iter().all(|&value| is_free(func, value)) {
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
    if func.is_copyable(op) && is_replaceable && func.operands(op).iter().all(|&v| is_free(func, v))
    {
        let mut copies = Copies::default();
        func.before(op).copy(op, &mut copies);
        func.results(op).for_each(|value| func.replace_uses(value, copies.value(value)));
        func.erase(op);
    }
}

/// Sends a result through a new local.
fn spill(func: &mut Function, cx: &mut Context, op: Op) -> Result<()> {
    let is_spillable = |&value: &Value| {
        let kinds = [Type::I8, Type::I16, Type::I32, Type::I64, Type::PTR, Type::F64];
        kinds.contains(&func.type_of(value)) && func.is_replaceable(value)
    };
    let Some(value) = func.result(op).filter(is_spillable) else { return Ok(()) };
    let (slot, ty) = (cx.create_local("spill", 8, 8)?, func.type_of(value));
    let uses: Vec<_> = func.uses(value).collect();
    let mut at = func.after(op);
    let address = at.address(&slot);
    at.store(address, value);
    let reloaded = at.load(ty, address);
    uses.into_iter().for_each(|used| func.set_operand(used.op, used.index, reloaded));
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
