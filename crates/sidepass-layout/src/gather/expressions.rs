//! Follows pointers through one function or declaration, operands first.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use sidepass_sdk::program::{DeclFlags, TypeId};
use sidepass_sdk::syntax::{Node, NodeKind, Span, Syntax};

use super::sizes::Sizes;
use super::types::Known;
use super::{Gathered, Pointer};
use crate::facts::*;
use crate::order::LOOP_WEIGHT;

pub(super) struct Walk<'a> {
    pub unit: &'a mut Gathered,
    pub syntax: &'a Syntax,
    pub sizes: Sizes<'a>,
    /// For each node of pointer type, its flow; none for a null pointer.
    pub values: Vec<Option<Pointer>>,
    /// The nodes whose user knows better what they mean, such as the name of a called function.
    pub claimed: FxHashSet<usize>,
    /// For each node, the nearest known span around it, and the weight of the loops around it.
    surroundings: Vec<(Span, u64)>,
    /// The types of the pointers that are moved, by file and line.
    pub arithmetic: BTreeMap<(u32, u32), BTreeSet<TypeId>>,
    sites: FxHashMap<u32, String>,
}

impl<'a> Walk<'a> {
    pub fn new(unit: &'a mut Gathered, syntax: &'a Syntax) -> Self {
        let mut surroundings = vec![(Span::default(), 1u64); syntax.nodes.len()];
        for (index, node) in syntax.nodes.iter().enumerate().rev() {
            let is_name = matches!(node.kind, NodeKind::Local | NodeKind::Global);
            if node.span.start.0 != 0 && !is_name {
                surroundings[index].0 = node.span;
            }
            let (span, weight) = surroundings[index];
            let weight = if node.kind == NodeKind::Loop {
                (weight * LOOP_WEIGHT).min(1 << 30)
            } else {
                weight
            };
            for &operand in &node.operands {
                surroundings[operand] = (span, weight);
            }
        }
        let sizes = Sizes::new(syntax, &unit.types);
        Self {
            unit,
            syntax,
            sizes,
            values: Vec::new(),
            claimed: FxHashSet::default(),
            surroundings,
            arithmetic: BTreeMap::new(),
            sites: FxHashMap::default(),
        }
    }

    pub fn run(mut self) {
        self.read_observations();
        if self.is_library_inline() {
            return;
        }
        for index in 0..self.syntax.nodes.len() {
            self.claim_operands(index);
        }
        for index in 0..self.syntax.nodes.len() {
            let value = self.visit(index);
            self.values.push(value);
        }
    }

    /// A C library has such copies of its functions only when the compiler optimizes.
    fn is_library_inline(&self) -> bool {
        let is_function =
            self.syntax.nodes.last().is_some_and(|node| node.kind == NodeKind::Function);
        is_function
            && self.node(0).flags.contains(DeclFlags::SYSTEM | DeclFlags::PUBLIC)
            && !self.node(0).flags.contains(DeclFlags::DEFINED)
    }

    pub fn node(&self, index: usize) -> &'a Node {
        &self.syntax.nodes[index]
    }

    pub fn known(&self, index: usize) -> Rc<Known> {
        self.unit.types.get(self.node(index).ty).clone()
    }

    pub fn is_pointer(&self, index: usize) -> bool {
        let known = self.unit.types.get(self.node(index).ty);
        known.target.is_some() && known.bounds.is_empty()
    }

    pub fn span(&self, index: usize) -> Span {
        self.surroundings[index].0
    }

    pub fn site_at(&mut self, span: Span) -> Site {
        let file = self
            .sites
            .entry(span.file)
            .or_insert_with(|| self.unit.types.site(&self.syntax.location(span)).file);
        Site { file: file.clone(), line: span.start.0, column: span.start.1 }
    }

    pub fn site(&mut self, index: usize) -> Site {
        self.site_at(self.span(index))
    }

    /// What is left of an expression without its conversions.
    pub fn bare(&self, mut index: usize) -> usize {
        while self.node(index).kind == NodeKind::Convert {
            index = self.node(index).operands[0];
        }
        index
    }

    pub fn note(&mut self, pointer: Option<Pointer>, what: Use, at: usize) {
        if let Some(pointer) = pointer {
            let site = self.site(at);
            self.unit.uses.push((pointer, what, site));
        }
    }

    pub fn join(&mut self, first: Option<Pointer>, second: Option<Pointer>) -> Option<Pointer> {
        if let (Some(first), Some(second)) = (first, second) {
            self.unit.pointers.join(first, second);
        }
        first.or(second)
    }

    pub fn fresh(&mut self) -> Option<Pointer> {
        Some(self.unit.pointers.add())
    }

    pub fn refuse(&mut self, ty: &Type, reach: Reach, reason: Reason, at: usize) {
        let site = self.site(at);
        self.unit.refuse(ty, reach, reason, site);
    }

    /// A value comes from, or goes to, where anything may be done with its bytes.
    pub fn escape(&mut self, value: Option<Pointer>, ty: &Type, reason: Reason, at: usize) {
        self.refuse(ty, Reach::Everything, reason.clone(), at);
        self.note(value, Use::Escapes(reason), at);
    }

    /// The value of a node as another type. Folding drops some conversions, so each use calls this.
    pub fn value_as(&mut self, index: usize, to: &Type) -> Option<Pointer> {
        let (from, value) = (self.known(index), self.values[index]);
        if !from.ty.matches(to) {
            self.view_as(value, &from.ty, index);
            self.view_as(value, to, index);
        }
        value
    }

    pub fn view_as(&mut self, value: Option<Pointer>, ty: &Type, at: usize) {
        if ty.is_pointer() && !ty.is_void_pointer() {
            self.note(value, Use::As(ty.clone()), at);
        }
    }

    pub fn store(&mut self, place: Option<Pointer>, ty: &Type, value: usize) -> Option<Pointer> {
        let value = self.value_as(value, ty);
        self.join(place, value)
    }

    pub fn slot_if_pointer(
        &mut self,
        index: usize,
        slot: impl FnOnce() -> Slot,
    ) -> Option<Pointer> {
        self.is_pointer(index).then(|| self.unit.slot(slot()))
    }

    fn in_memory(&mut self, index: usize) -> Option<Pointer> {
        let known = self.known(index);
        self.slot_if_pointer(index, || Slot::Memory(known.ty.name.clone()))
    }

    fn claim_operands(&mut self, index: usize) {
        let node = self.node(index);
        if node.kind == NodeKind::Call
            || (node.kind != NodeKind::Sequence && self.is_pointer(index))
        {
            node.operands.iter().for_each(|&operand| self.release_result(operand));
        }
        match node.kind {
            NodeKind::Call => self.claim_arguments(index),
            NodeKind::Define => drop(self.claimed.insert(node.operands[0])),
            // A constant such as MAP_FAILED is only looked at.
            NodeKind::Equality => {
                let bare = node.operands.iter().map(|&operand| self.bare(operand));
                let constants: Vec<usize> =
                    bare.filter(|&bare| self.node(bare).kind == NodeKind::Integer).collect();
                self.claimed.extend(constants);
            }
            _ => {}
        }
    }

    fn visit(&mut self, index: usize) -> Option<Pointer> {
        let (node, known) = (self.node(index), self.known(index));
        let (ty, operands) = (&known.ty, &node.operands[..]);
        match node.kind {
            NodeKind::Integer
                if !self.is_pointer(index) || node.value == 0 || self.claimed.contains(&index) =>
            {
                None
            }
            NodeKind::Integer => self.forged(index, "a fixed address is used as a pointer"),
            NodeKind::Local => self.is_pointer(index).then(|| self.unit.variable(node.value)),
            NodeKind::Global => self.global(index),
            NodeKind::Field => self.field(index),
            NodeKind::Index => self.in_memory(index),
            NodeKind::Dereference => {
                self.check_target(operands[0], index);
                // Type names have no bounds, so `(int (*)[3])&s.x` is no pun.
                if !known.bounds.is_empty() {
                    self.note(self.values[operands[0]], Use::Stepped, index);
                }
                self.in_memory(index)
            }
            NodeKind::AddressOf => self.address(index),
            NodeKind::Convert => self.convert(index),
            NodeKind::Offset | NodeKind::Step if self.is_pointer(index) => self.moved(index),
            NodeKind::Equality | NodeKind::Order if self.is_pointer(operands[0]) => {
                self.compare(index)
            }
            NodeKind::Assign => {
                self.store(self.values[operands[0]], &self.known(operands[0]).ty, operands[1])
            }
            NodeKind::Call => self.call(index),
            NodeKind::Choose if self.is_pointer(index) => {
                operands[1..].iter().fold(None, |all, &arm| self.store(all, ty, arm))
            }
            NodeKind::Sequence if self.is_pointer(index) => self.value_as(*operands.last()?, ty),
            NodeKind::Element => self.values[operands[0]],
            NodeKind::Aggregate => self.aggregate(index),
            NodeKind::Define => self.define(index),
            NodeKind::Function => self.function(index),
            NodeKind::Asm => self.assembly(index),
            NodeKind::Choose | NodeKind::Sequence => None,
            _ => self.unknown(index),
        }
    }

    fn forged(&mut self, index: usize, how: &str) -> Option<Pointer> {
        let value = self.fresh();
        self.escape(value, &self.known(index).ty, Cause::Cast.because(how), index);
        value
    }

    /// What makes a pointer or a struct in an unknown way, such as `va_arg`, may pun it.
    fn unknown(&mut self, index: usize) -> Option<Pointer> {
        let known = self.known(index);
        if !self.is_pointer(index) && known.ty.record.is_none() {
            return None;
        }
        let how = "it comes from `va_arg`, or from another expression that hides its type";
        for &operand in &self.node(index).operands {
            self.escape(
                self.values[operand],
                &self.known(operand).ty,
                Cause::Cast.because(how),
                index,
            );
        }
        self.forged(index, how).filter(|_| self.is_pointer(index))
    }

    /// Notes a pun if `pointer` does not have the type of a pointer to `object`.
    fn check_target(&mut self, pointer: usize, object: usize) {
        let (pointer_type, object_type) = (self.known(pointer), self.known(object));
        if pointer_type.target.as_ref().is_some_and(|target| !target.ty.matches(&object_type.ty)) {
            let value = self.values[pointer];
            self.view_as(value, &pointer_type.ty, pointer);
            self.view_as(value, &object_type.pointer_to(), pointer);
        }
    }

    fn field(&mut self, index: usize) -> Option<Pointer> {
        let (node, weight) = (self.node(index), self.surroundings[index].1);
        let (record, position) =
            (self.known(node.operands[0]).ty.record.clone()?, node.value as usize);
        let defined = self.unit.types.defined.get_mut(&record);
        if let Some(member) = defined.and_then(|defined| defined.record.members.get_mut(position)) {
            member.heat += weight;
        }
        self.slot_if_pointer(index, || Slot::Field(record, position))
    }

    fn address(&mut self, index: usize) -> Option<Pointer> {
        let object = self.node(index).operands[0];
        let memory = self.in_memory(object);
        self.join(memory, self.values[object]);
        let mut value = self.fresh();
        if !self.claimed.contains(&index) {
            value = self.note_place(value, object);
        }
        let (pointer, target) = (self.known(index), self.known(object));
        if pointer.target.as_ref().is_some_and(|declared| !declared.ty.matches(&target.ty)) {
            self.view_as(value, &pointer.ty, index);
            self.view_as(value, &target.pointer_to(), index);
        }
        value
    }

    /// Notes which fields an address lies in, or which function it names.
    fn note_place(&mut self, value: Option<Pointer>, object: usize) -> Option<Pointer> {
        let known = self.known(object);
        let mut field = match &known.ty.record {
            _ if !known.bounds.is_empty() => FieldKind::Elements,
            Some(_) if known.target.is_none() => FieldKind::Struct,
            _ => FieldKind::Scalar,
        };
        let mut part = object;
        loop {
            let node = self.node(part);
            match node.kind {
                NodeKind::Field => {
                    let record = self.known(node.operands[0]).ty.record.clone()?;
                    let is_own = self.unit.record(&record).is_some_and(|record| !record.is_system);
                    let members =
                        self.unit.record(&record).into_iter().flat_map(|record| &record.members);
                    let is_lone = field == FieldKind::Struct
                        && members.filter(|member| self.contains(member, &known)).count() == 1;
                    if is_own {
                        let field = if is_lone { FieldKind::LoneStruct } else { field };
                        let position = node.value as usize;
                        self.note(value, Use::Inside { record, position, field }, object);
                    }
                }
                NodeKind::Index => field = FieldKind::Elements,
                NodeKind::Dereference if part == object => {
                    return self.join(value, self.values[node.operands[0]]);
                }
                NodeKind::Global if known.signature.is_some() => {
                    return self.note_function_pointer(part).or(value);
                }
                _ => return value,
            }
            part = node.operands[0];
        }
    }

    fn convert(&mut self, index: usize) -> Option<Pointer> {
        let operand = self.node(index).operands[0];
        let (from, to) = (self.known(operand), self.known(index));
        match (self.is_pointer(operand), self.is_pointer(index)) {
            (true, true) => return self.value_as(operand, &to.ty),
            _ if to.ty.name == "void" || from.ty.matches(&to.ty) => {}
            (false, true)
                if self.node(operand).kind == NodeKind::Integer
                    && (self.node(operand).value == 0 || self.claimed.contains(&operand)) => {}
            (false, true) => return self.forged(index, "a pointer is made from an integer"),
            (true, false) => self.escape(
                self.values[operand],
                &from.ty,
                Cause::Cast.because("a pointer becomes an integer"),
                index,
            ),
            (false, false) => {
                for ty in [&from.ty, &to.ty].into_iter().filter(|ty| ty.record.is_some()) {
                    self.refuse(
                        ty,
                        Reach::Everything,
                        Cause::Cast.because("its bits are read as another type"),
                        index,
                    );
                }
            }
        }
        None
    }

    fn aggregate(&mut self, index: usize) -> Option<Pointer> {
        let known = self.known(index);
        for &element in &self.node(index).operands {
            let position = self.node(element).value as usize;
            let (slot, ty) = match known.ty.inline_record().filter(|_| known.bounds.is_empty()) {
                Some(id) => (
                    Slot::Field(id.clone(), position),
                    self.unit.record(id)?.members.get(position)?.ty.clone(),
                ),
                None => (Slot::Memory(known.ty.name.clone()), known.ty.clone()),
            };
            let place = self.slot_if_pointer(element, || slot);
            self.store(place, &ty, element);
        }
        None
    }
}
