//! Code that depends on where an object lies: it moves a pointer, compares two, or needs alignment.

use sidepass_sdk::syntax::NodeKind;

use super::Pointer;
use super::expressions::Walk;
use crate::facts::*;

impl Walk<'_> {
    /// Folding moves conversions into a sum: `(void *)(array + 1)` and `(char *)untyped + 8` can
    /// both become sums of a `void *`. The parser's observations tell what type was really moved.
    pub(super) fn moved(&mut self, index: usize) -> Option<Pointer> {
        let (node, known) = (self.node(index), self.known(index));
        let value = self.value_as(node.operands[0], &known.ty);
        let start = self.known(self.bare(node.operands[0]));
        let mut is_whole = !known.ty.is_void_pointer();
        if node.kind == NodeKind::Offset && (!is_whole || start.ty.is_void_pointer()) {
            let moved = self.moved_in(self.span(index));
            let typed = if is_whole { &known.ty } else { &start.ty };
            is_whole = !typed.is_void_pointer() && moved.iter().any(|ty| ty.matches(typed));
            if !is_whole {
                moved.iter().for_each(|ty| self.view_as(value, ty, index));
                is_whole = !moved.is_empty() && !moved.iter().any(Type::is_void_pointer);
            }
        }
        let record = known.ty.record.as_ref().and_then(|record| self.unit.record(record));
        let stride = record.map_or(1, |record| record.size.max(1));
        if !is_whole || !self.sizes.is_multiple(node.operands[1], stride) {
            let reason = Cause::ByteWise.because("a pointer is moved by a number of bytes");
            self.escape(value, &known.ty, reason, index);
        }
        self.note(value, Use::Stepped, index);
        value
    }

    pub(super) fn compare(&mut self, index: usize) -> Option<Pointer> {
        let node = self.node(index);
        let (left, right) = (node.operands[0], node.operands[1]);
        let ty = &self.known(left).ty;
        if node.kind == NodeKind::Order {
            self.note(self.values[left], Use::Stepped, index);
            self.note(self.values[right], Use::Stepped, index);
        }
        // A struct and its first member are equal as `void *`.
        if self.values[left].is_some()
            && (ty.is_void_pointer() || !ty.matches(&self.known(right).ty))
        {
            self.store(self.values[left], ty, right);
        }
        None
    }

    /// An array field that is cast to a wider type relies on the alignment that its offset gives it.
    pub(super) fn check_storage(&mut self, conversion: usize) {
        let to = self.known(conversion);
        let mut part = conversion;
        while matches!(
            self.node(part).kind,
            NodeKind::Convert | NodeKind::Offset | NodeKind::AddressOf | NodeKind::Index
        ) {
            part = self.node(part).operands[0];
        }
        let array = self.known(part);
        let is_storage = self.node(part).kind == NodeKind::Field
            && !array.bounds.is_empty()
            && !array.ty.is_pointer();
        if is_storage
            && !to.ty.is_void_pointer()
            && !to.ty.is_byte_pointer()
            && !to.ty.matches(&array.pointer_to())
        {
            let owner = self.known(self.node(part).operands[0]);
            let reason = Cause::FieldAddress
                .because("an array field is cast to another type, which may need its alignment");
            self.refuse(&owner.ty, Reach::Own, reason, conversion);
        }
    }
}
