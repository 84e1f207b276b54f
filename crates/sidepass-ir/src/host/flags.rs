//! The yes-or-no facts about a `host` op. In text each is a unit attribute, in lower case.

use super::{Flags, Opcode};
use crate::{Attr, Effects, Id, Module, Name, Op};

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
