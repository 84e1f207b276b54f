//! The functions and variables that a unit defines or names, in C or in assembly.

use sidepass_sdk::program::DeclFlags;
use sidepass_sdk::syntax::{Node, NodeKind};

use super::Pointer;
use super::expressions::Walk;
use super::types::positions;
use crate::facts::*;

/// Each lets code reach a symbol in a way that no C expression shows.
const EXPORTING_ATTRIBUTES: [&str; 9] = [
    "alias",
    "dllexport",
    "externally_visible",
    "ifunc",
    "section",
    "symver",
    "used",
    "weak",
    "weakref",
];

impl Walk<'_> {
    /// Notes that the unit names a symbol. What a system header declares is outside the program.
    pub(super) fn global(&mut self, index: usize) -> Option<Pointer> {
        let (node, known) = (self.node(index), self.known(index));
        if is_library(node) {
            let reason = Cause::Outside.because(format!("'{}' is not in the program", node.text));
            let value = self.fresh().filter(|_| self.is_pointer(index));
            if known.signature.is_none() {
                self.escape(value, &known.ty, reason, index);
            }
            return value;
        }
        let is_public = node.flags.contains(DeclFlags::PUBLIC);
        if is_public
            || known.signature.is_some()
            || known.ty.is_void_pointer()
            || self.unit.matters(&known.ty)
        {
            // When it optimizes, the parser replaces a constant of its own unit by its value.
            let is_use = !self.claimed.contains(&index)
                && (known.signature.is_some() || !node.flags.contains(DeclFlags::DEFINED));
            self.symbol(index).is_used |= is_use && is_public;
        }
        if is_public || known.ty.is_void_pointer() {
            self.slot_if_pointer(index, || Slot::Variable(name_of(node)))
        } else {
            self.is_pointer(index).then(|| self.unit.variable(node.value))
        }
    }

    fn symbol(&mut self, index: usize) -> &mut Symbol {
        let (name, known) = (name_of(self.node(index)), self.known(index));
        let slots = match &known.signature {
            Some((result, params)) => {
                let untyped =
                    positions(result, params).filter(|(_, part)| part.ty.is_void_pointer());
                untyped.map(|(position, _)| Slot::Function(name.clone(), position)).collect()
            }
            None => {
                Vec::from_iter(known.ty.is_void_pointer().then(|| Slot::Variable(name.clone())))
            }
        };
        let site = self.site(index);
        let symbol = self.unit.symbols.entry(name.clone()).or_insert_with(|| Symbol {
            name,
            ty: known.ty.clone(),
            slots: slots.clone(),
            has_two_types: false,
            is_defined: false,
            is_used: false,
            exported_by: None,
            site,
        });
        if !symbol.ty.matches(&known.ty) {
            // Static variables of two functions may share a name, and are still two objects.
            symbol.has_two_types |= symbol.name.is_public || known.signature.is_some();
            symbol.ty.name = known.ty.name.clone();
            put_first(&mut symbol.ty.records, &known.ty.records);
            put_first(&mut symbol.ty.slots, &known.ty.slots);
            put_first(&mut symbol.slots, &slots);
        }
        symbol
    }

    pub(super) fn define(&mut self, index: usize) -> Option<Pointer> {
        let operands = &self.node(index).operands;
        let (name, known) = (self.node(operands[0]), self.known(operands[0]));
        let is_symbol =
            name.kind == NodeKind::Global && self.unit.symbols.contains_key(&name_of(name));
        if is_symbol && known.signature.is_none() {
            self.symbol(operands[0]).is_defined |= name.flags.contains(DeclFlags::DEFINED);
        }
        for &operand in &operands[1..] {
            let part = self.node(operand);
            if part.kind != NodeKind::Attribute {
                self.store(self.values[operands[0]], &known.ty, operand);
                self.note_initializer(index, operand);
                self.check_reads_itself(operands[0], operand);
            } else if is_symbol && EXPORTING_ATTRIBUTES.contains(&part.text.as_str()) {
                self.symbol(operands[0]).exported_by = Some(part.text.clone());
                for &target in &part.operands {
                    self.note_words(target);
                }
            }
        }
        self.values[operands[0]]
    }

    pub(super) fn function(&mut self, index: usize) -> Option<Pointer> {
        let operands = &self.node(index).operands;
        let definition = &self.node(operands[0]).operands;
        let (name, known) = (name_of(self.node(definition[0])), self.known(definition[0]));
        // Such a body only stands in for the real one, which is elsewhere.
        let is_copy = definition.iter().any(|&part| {
            self.node(part).kind == NodeKind::Attribute && self.node(part).text == "gnu_inline"
        });
        self.symbol(definition[0]).is_defined |= !is_copy;
        let declared = known.signature.as_ref().map_or(0, |(_, params)| params.len());
        for (count, &local) in operands[1..operands.len() - 1].iter().enumerate() {
            let slot =
                self.slot_if_pointer(local, || Slot::Function(name.clone(), count.checked_sub(1)));
            let value = self.join(slot, self.values[local]);
            if count > declared {
                let reason = Cause::Cast.because(format!("'{}' has no prototype", name.text));
                self.escape(value, &self.known(local).ty, reason, index);
            }
        }
        None
    }

    pub(super) fn assembly(&mut self, index: usize) -> Option<Pointer> {
        let reason = || Cause::InlineAsm.because("an asm statement can reach it");
        self.note_words(index);
        for &element in &self.node(index).operands {
            self.escape(self.values[element], &self.known(element).ty, reason(), index);
            // From a field in memory, the assembly can address the others.
            let is_register = self
                .node(element)
                .text
                .chars()
                .all(|letter| "=+&%rxwinabcdSD0123456789".contains(letter));
            let mut part = self.node(element).operands[0];
            while !is_register
                && matches!(
                    self.node(part).kind,
                    NodeKind::Field | NodeKind::Index | NodeKind::Dereference
                )
            {
                part = self.node(part).operands[0];
                self.escape(self.values[part], &self.known(part).ty, reason(), index);
            }
        }
        None
    }

    fn note_words(&mut self, index: usize) {
        let site = self.site(index);
        let words =
            self.node(index).text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        for word in words.filter(|word| !word.is_empty()) {
            self.unit.named_in_text.entry(word.into()).or_insert_with(|| site.clone());
        }
    }
}

/// Starts a list with `items`, and keeps only the others behind them.
fn put_first<T: Clone + PartialEq>(list: &mut Vec<T>, items: &[T]) {
    list.retain(|item| !items.contains(item));
    list.splice(..0, items.iter().cloned());
}

pub(super) fn name_of(global: &Node) -> Name {
    Name { text: global.text.clone(), is_public: global.flags.contains(DeclFlags::PUBLIC) }
}

/// Whether a symbol is the compiler's or a system library's. What `dlopen` loads may be any code.
pub(super) fn is_library(global: &Node) -> bool {
    global.flags.contains(DeclFlags::SYSTEM | DeclFlags::PUBLIC)
        && !matches!(&*global.text, "dlopen" | "dlmopen" | "dlsym")
}
