//! Checks an op's types against the rule that the table gives it.

use sidepass_wire::{Rule, Slot};

use crate::{AttrKind, Module, Op, Type, TypeKind};

/// The types of one op of a function.
pub(super) struct Signature<'a> {
    pub module: &'a Module,
    pub function: Op,
    pub operands: &'a [Type],
    pub results: &'a [Type],
}

/// The parameters and results of a `host.func`.
pub(super) fn function_type(module: &Module, function: Op) -> Option<(&[Type], &[Type])> {
    match *module.attr_kind(module.attr(function, "function_type")?) {
        AttrKind::Type(ty) => module.as_function(ty),
        _ => None,
    }
}

impl Signature<'_> {
    pub fn obeys(&self, rule: &Rule) -> bool {
        self.fill(rule.takes, self.operands) && self.fill(rule.gives, self.results)
    }

    fn fill(&self, slots: &[Slot], types: &[Type]) -> bool {
        let (least, most) = Slot::counts(slots);
        let slot_at = |index: usize| &slots[index.min(slots.len() - 1)];
        (least..=most).contains(&types.len())
            && types.iter().enumerate().all(|(index, &ty)| self.fits(slot_at(index), ty))
    }

    fn fits(&self, slot: &Slot, ty: Type) -> bool {
        let lane = || self.lanes(ty).map(|(_, lane)| lane);
        match *slot {
            Slot::Any => true,
            Slot::Int => ty.bits().is_some(),
            Slot::Bits(widths) => ty.bits().is_some_and(|bits| widths.contains(&bits)),
            Slot::Word => ty.bits().map(i128::from) == Some(self.pointer_bits()),
            Slot::Float => ty == Type::F32 || ty == Type::F64,
            Slot::Ptr => ty == Type::PTR,
            Slot::Either(slots) => slots.iter().any(|slot| self.fits(slot, ty)),
            Slot::Stored => self.fills_bytes(ty),
            Slot::ByteVector => lane() == Some(Type::I8),
            Slot::IntVector => matches!(lane().and_then(Type::bits), Some(8 | 16 | 32 | 64)),
            Slot::VectorOf(index) => lane() == Some(self.operands[index]),
            Slot::Mask => lane() == Some(Type::I1),
            Slot::MaskOf(index) => {
                let bytes =
                    |(count, lane): (u64, Type)| count * u64::from(lane.bits().unwrap_or(0) / 8);
                self.lanes(ty) == self.lanes(self.operands[index]).map(|it| (bytes(it), Type::I1))
            }
            Slot::OtherHalf(index) => {
                ty == self.operands[index] && self.lanes(ty).is_some_and(|it| it.0 == 16)
            }
            Slot::Same(index) => ty == self.operands[index],
            Slot::Wider(index) => ty.bits() > self.operands[index].bits(),
            Slot::Narrower(index) => ty.bits().is_some() && ty.bits() < self.operands[index].bits(),
            Slot::SameBits(index) => {
                let pairs = [[Type::I32, Type::F32], [Type::I64, Type::F64]];
                let from = self.operands[index];
                pairs.contains(&[from, ty]) || pairs.contains(&[ty, from])
            }
            Slot::Returned => {
                function_type(self.module, self.function).is_some_and(|it| it.1 == [ty])
            }
            Slot::Optional(slot) | Slot::Many(slot) => self.fits(slot, ty),
        }
    }

    fn pointer_bits(&self) -> i128 {
        let bits = self.module.attr(self.function, "pointer_bits");
        bits.and_then(|bits| self.module.as_int(bits)).unwrap_or(64)
    }

    fn lanes(&self, ty: Type) -> Option<(u64, Type)> {
        match self.module.type_kind(ty) {
            TypeKind::Vector { shape, element } if shape.len() == 1 => Some((shape[0].0, *element)),
            _ => None,
        }
    }

    fn fills_bytes(&self, ty: Type) -> bool {
        let whole = |ty: Type| ty.bits().is_none_or(|bits| bits >= 8 && bits.is_power_of_two());
        whole(ty)
            && self.lanes(ty).is_none_or(|(count, lane)| count.is_power_of_two() && whole(lane))
    }
}
