//! Ways to compute a value from itself, and code that does nothing.

use fastrand::Rng;
use sidepass_sdk::host::{Checked, FloatPredicate, MemoryOrder, Update};
use sidepass_sdk::prelude::*;

use super::Options;

/// Gives the users of an op's result the same value, by way of other ops.
pub fn send_result(func: &mut Function, cx: &mut Context, op: Op, rng: &mut Rng) -> Result<()> {
    let can_detour = |&value: &Value| {
        let kinds = [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::PTR, Type::F64];
        kinds.contains(&func.type_of(value)) && func.is_replaceable(value)
    };
    let Some(value) = func.result(op).filter(can_detour) else { return Ok(()) };
    let uses: Vec<_> = func.uses(value).collect();
    let (ty, mut at) = (func.type_of(value), func.after(op));
    let same = match (ty.bits(), rng.u8(..4)) {
        (Some(1), _) => at.expect(value, rng.bool()),
        (Some(8 | 16), 0) => through_floats(&mut at, value, rng.bool(), Options::of(cx).libm),
        (Some(bits), 0 | 1) => through_bits(&mut at, value, bits, rng),
        _ => through_memory(&mut at, value, &cx.create_local("spill", 16, 8)?, rng),
    };
    uses.into_iter().for_each(|used| func.set_operand(used.op, used.index, same));
    Ok(())
}

/// Each step is exact, so none raises a flag.
fn through_floats(at: &mut Builder, value: Value, is_signed: bool, has_fma: bool) -> Value {
    let ty = at.type_of(value);
    let narrow = if is_signed {
        at.sint_to_float(value, Type::F32)
    } else {
        at.uint_to_float(value, Type::F32)
    };
    let wide = at.float_convert(narrow, Type::F64);
    let (negated, minus_one, zero) =
        (at.float_neg(wide), at.float(Type::F64, -1.0), at.float(Type::F64, 0.0));
    let again = if has_fma { at.fma(negated, minus_one, zero) } else { at.float_neg(negated) };
    let bits = at.bit_cast(again, Type::I64);
    let again = at.bit_cast(bits, Type::F64);
    let is_equal = at.float_compare(FloatPredicate::Oeq, again, wide);
    let chosen = at.select(is_equal, again, zero);
    if is_signed { at.float_to_sint(chosen, ty) } else { at.float_to_uint(chosen, ty) }
}

fn through_bits(at: &mut Builder, value: Value, bits: u32, rng: &mut Rng) -> Value {
    let ty = at.type_of(value);
    match rng.u8(..6) {
        0 if bits > 8 => {
            let swapped = at.byte_swap(value);
            at.byte_swap(swapped)
        }
        1 if bits >= 32 => {
            let inverse = at.xor(value, -1);
            let (ones, zeros) = (at.pop_count(value), at.pop_count(inverse));
            let (width, lowered) = (at.add(ones, zeros), at.sub(value, bits));
            at.add(lowered, width)
        }
        2 => {
            let harmless =
                [(Checked::SAdd, 0), (Checked::USub, 0), (Checked::SMul, 1), (Checked::UMul, 1)];
            let (operation, other) = harmless[rng.usize(..harmless.len())];
            let (overflows, wrong) = (at.overflows(operation, value, other), at.int(ty, 77));
            at.select(overflows, wrong, value)
        }
        3 if ty == at.target().word || bits == 32 => {
            at.asm("", &[("=r", ty)], &[("0", value)], &[])[0]
        }
        4 => {
            let is_odd = at.truncate(value, Type::I1);
            at.if_else(is_odd, |at| vec![at.or(value, 1)], |at| vec![at.and(value, -2)])[0]
        }
        _ => {
            let count = rng.u32(..200);
            let turned = at.rotate_left(value, count);
            at.rotate_right(turned, count)
        }
    }
}

fn through_memory(at: &mut Builder, value: Value, local: &Symbol, rng: &mut Rng) -> Value {
    let (ty, first) = (at.type_of(value), at.address(local));
    let second = at.offset(first, 8);
    // A wider atomic op may need a library.
    let is_atomic = ty == Type::I32 || ty == at.target().word;
    match rng.u8(..8) {
        0 | 1 => {
            at.mem_fill(first, 0xaa, 16);
            at.store(first, value);
            if rng.bool() {
                at.mem_copy(second, first, 8)
            } else {
                at.mem_move(second, first, 8)
            };
            at.load(ty, second)
        }
        2 if is_atomic => {
            at.atomic_store(first, value, MemoryOrder::Release);
            at.atomic_update(Update::Xor, first, value, MemoryOrder::Relaxed);
            let zero = at.atomic_load(ty, first, MemoryOrder::Acquire);
            at.compare_exchange(first, zero, value);
            at.volatile_load(ty, first)
        }
        3 if ty.bits().is_some_and(|bits| bits <= 32) => {
            let bit_offset = rng.u32(..8);
            at.mem_fill(first, rng.u8(..), 8);
            at.store_bits(first, bit_offset, value);
            at.load_bits(ty, first, bit_offset)
        }
        _ => {
            at.store(first, value);
            at.load(ty, first)
        }
    }
}

pub fn add_idle_code(func: &mut Function, cx: &mut Context, op: Op, rng: &mut Rng) -> Result<()> {
    // The stack would grow in a loop, or in a caller's loop.
    let runs_once = func.name() == "main" && func.block_of(op) == Some(func.entry());
    let mut at = func.before(op);
    match rng.u8(..8) {
        0 => _ = at.fence(MemoryOrder::Acquire),
        1 => {
            let anywhere = at.int(Type::PTR, rng.u16(..));
            at.prefetch(anywhere, rng.bool(), rng.u8(..4));
        }
        2 => {
            let address = if rng.bool() { at.return_address() } else { at.frame_address() };
            let is_absurd = at.compare(Predicate::Eq, address, 1);
            at.if_then(is_absurd, |at| _ = at.trap());
        }
        3 => {
            let (stop, flag) = (Prototype::new(&[], None).no_return().cold(), Constant::int(8, 0));
            let (abort, flag) =
                (cx.declare_as("abort", &stop)?, cx.create_global(Global::new("flag", flag))?);
            let address = at.address(&flag);
            let byte = at.volatile_load(Type::I8, address);
            let is_set = at.compare(Predicate::Ne, byte, 0);
            at.if_then(is_set, |at| _ = at.call(&abort, &[]));
        }
        _ if runs_once => {
            let memory = at.alloca(24);
            at.mem_fill(memory, 1, 24);
        }
        _ => {}
    }
    Ok(())
}
