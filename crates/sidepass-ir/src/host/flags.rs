//! The yes-or-no facts about a `host` op. In text each is a unit attribute, in lower case.

use super::Opcode;
use crate::{Attr, Effects, Id, Module, Name, Op};

bitflags::bitflags! {
    /// The yes-or-no facts about a `host` op.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        /// It reads memory.
        const READS = 1;
        /// It writes memory, or has another effect.
        const WRITES = 1 << 1;
        /// It faults for some operands.
        const MAY_TRAP = 1 << 2;
        /// It may raise an exception.
        const MAY_THROW = 1 << 3;
        /// It may exit, jump away or run for ever.
        const MAY_NOT_RETURN = 1 << 4;
        /// Signed overflow is undefined.
        const NO_SIGNED_WRAP = 1 << 5;
        /// Unsigned overflow is undefined.
        const NO_UNSIGNED_WRAP = 1 << 6;
        /// A pointer that leaves its object is undefined.
        const IN_BOUNDS = 1 << 7;
        /// The access is volatile.
        const VOLATILE = 1 << 8;
        /// The access is atomic.
        const ATOMIC = 1 << 9;
        /// It spells out a part of the host's next statement, such as a constant or an address,
        /// and costs nothing of its own.
        const IMPLICIT = 1 << 10;
        /// Only implicit ops may come before it in its block.
        const STARTS_BLOCK = 1 << 11;
        /// Only the terminator may come after it in its block.
        const ENDS_BLOCK = 1 << 12;
        /// The call's last operand is not an argument, but the memory that takes its result.
        const RESULT_IN_MEMORY = 1 << 13;
        /// The branch mostly takes its first successor.
        const LIKELY = 1 << 14;
        /// The branch mostly takes its second successor.
        const UNLIKELY = 1 << 15;
        /// The function was declared `inline`.
        const DECLARED_INLINE = 1 << 16;
        /// The function must be inlined.
        const ALWAYS_INLINE = 1 << 17;
        /// The function must not be inlined.
        const NEVER_INLINE = 1 << 18;
        /// The function is compiled with a sanitizer, or with memory tagging.
        const SANITIZED = 1 << 19;
        /// The function is optimized for size.
        const OPTIMIZE_SIZE = 1 << 20;
        /// The function must not be instrumented: its author said so, or it may run before the
        /// program is relocated.
        const NO_INSTRUMENT = 1 << 21;
        /// The function is compiled for a big-endian target.
        const BIG_ENDIAN = 1 << 22;
        /// The compiler wrote the function.
        const ARTIFICIAL = 1 << 23;
    }
}

impl Flags {
    /// The promises that held only where an op stood, and that it loses when it moves.
    pub const POSITIONAL: Flags =
        Flags::NO_SIGNED_WRAP.union(Flags::NO_UNSIGNED_WRAP).union(Flags::IN_BOUNDS);

    /// The flags of an op.
    pub fn of(module: &Module, op: Op) -> Flags {
        module.entries(module.attrs(op)).iter().filter_map(|entry| Self::named(entry.0)).collect()
    }

    /// Replaces the flags of an op, and keeps its other attributes.
    pub fn set_on(self, module: &mut Module, op: Op) {
        let entries = module.entries(module.attrs(op)).iter().copied();
        let others = entries.filter(|entry| Self::named(entry.0).is_none());
        let dict = module.dict(others.chain(self.entries()).collect());
        module.set_attrs(op, dict);
    }

    /// The flags as entries of an attribute dictionary.
    pub fn entries(self) -> impl Iterator<Item = (Name, Attr)> {
        let bits = (0..u32::BITS as usize - self.bits().leading_zeros() as usize)
            .filter(move |bit| self.bits() >> bit & 1 == 1);
        bits.map(|bit| (Name::from_index(Opcode::ALL.len() + bit), Attr::UNIT))
    }

    /// The flags' names are interned just after the opcodes', in the order of their bits.
    fn named(name: Name) -> Option<Flags> {
        let bit = name.index().checked_sub(Opcode::ALL.len())?;
        Flags::from_bits(1u32.checked_shl(bit.try_into().ok()?)?)
    }

    /// The lowest flags are the effects, bit for bit.
    pub(super) fn effects(self) -> Effects {
        Effects::from_bits_truncate(self.bits() as u8)
    }
}
