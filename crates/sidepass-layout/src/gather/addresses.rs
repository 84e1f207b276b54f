//! Code that depends on where an object lies: it moves a pointer, compares two, or runs past a field.

use std::rc::Rc;

use sidepass_sdk::syntax::NodeKind;

use super::Pointer;
use super::expressions::Walk;
use super::types::Known;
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

    /// The structs that an object is a part of, from the innermost.
    fn owners(&self, object: usize) -> impl Iterator<Item = Rc<Known>> {
        let outer = |&part: &usize| {
            let node = self.node(part);
            matches!(node.kind, NodeKind::Field | NodeKind::Index).then(|| node.operands[0])
        };
        std::iter::successors(Some(object), outer)
            .filter(|&part| self.node(part).kind == NodeKind::Field)
            .map(|field| self.known(self.node(field).operands[0]))
    }

    /// The object whose address an argument is.
    pub(super) fn addressed(&self, argument: usize) -> Option<usize> {
        let node = self.node(self.bare(argument));
        (node.kind == NodeKind::AddressOf).then(|| node.operands[0])
    }

    /// An operation that stays inside one field says nothing about the others.
    pub(super) fn check_fit(&mut self, argument: usize, bytes: u64, call: usize) {
        let Some(object) = self.addressed(argument) else { return };
        if self.known(object).size.is_some_and(|size| bytes <= size) {
            self.claimed.insert(self.bare(argument));
            return;
        }
        let node = self.node(object);
        let field = if node.kind == NodeKind::Index { node.operands[0] } else { object };
        if self.node(field).kind != NodeKind::Field || self.known(field).size >= Some(bytes) {
            return;
        }
        let owners: Vec<Rc<Known>> = self.owners(field).collect();
        let is_last = (owners[0].ty.record.as_ref().and_then(|id| self.unit.record(id)))
            .is_some_and(|record| record.members.len() == self.node(field).value as usize + 1);
        let is_flexible = is_last && matches!(self.known(field).bounds.first(), Some(0 | 1));
        if let Some(outermost) = owners.last().filter(|_| !is_flexible) {
            let reason = Cause::ByteWise.because("a call runs past the end of a field");
            self.refuse(&outermost.ty, Reach::Everything, reason, call);
        }
    }

    /// In `checksum(header.magic, sizeof header)`, a field stands for its whole struct.
    pub(super) fn check_field_as_whole(&mut self, arguments: &[usize], call: usize) {
        let objects = arguments.iter().filter_map(|&argument| self.addressed(argument));
        for owner in objects.flat_map(|object| self.owners(object)).collect::<Vec<_>>() {
            let is_its_size = |&argument: &usize| {
                matches!(self.sizes.of(argument, self.span(call)),
                    Size::One(id) if owner.ty.record.as_ref() == Some(&id))
            };
            if arguments.iter().any(is_its_size) {
                let reason = Cause::ByteWise
                    .because("a call gets the address of a field and the size of the whole struct");
                self.refuse(&owner.ty, Reach::Everything, reason, call);
            }
        }
    }
}
