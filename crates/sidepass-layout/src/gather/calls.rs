//! Calls: to the program's own functions, through pointers, and to the C library.

use std::rc::Rc;

use sidepass_sdk::syntax::NodeKind;

use super::Pointer;
use super::expressions::Walk;
use super::symbols::{is_library, name_of};
use super::types::{Known, positions};
use crate::facts::*;

/// What a library function does with memory.
#[derive(Clone, Copy, PartialEq)]
enum Action {
    Allocate,
    Free,
    /// It fills, copies or sorts objects, and does not look at their bytes.
    Span,
    Inspect(Cause),
    /// It does nothing that a program could notice.
    Hint,
}

#[derive(Clone, Copy)]
struct Model {
    action: Action,
    /// The arguments that point to the memory, as its result does.
    memory: &'static [usize],
    /// The arguments whose product is the number of bytes.
    size: &'static [usize],
    comparator: Option<usize>,
}

fn model(name: &str) -> Option<Model> {
    use Action::*;
    let name = name
        .trim_start_matches("__builtin_")
        .trim_start_matches('_')
        .trim_end_matches("_chk")
        .trim_end_matches("_unlocked");
    let (action, memory, size): (_, &[usize], &[usize]) = match name {
        "malloc" | "alloca" | "alloca_with_align" => (Allocate, &[], &[0]),
        "calloc" => (Allocate, &[], &[0, 1]),
        "aligned_alloc" | "memalign" => (Allocate, &[], &[1]),
        "realloc" => (Allocate, &[0], &[1]),
        "reallocarray" => (Allocate, &[0], &[1, 2]),
        "free" => (Free, &[0], &[]),
        "memset" => (Span, &[0], &[2]),
        "bzero" | "explicit_bzero" => (Span, &[0], &[1]),
        "memcpy" | "memmove" => (Span, &[0, 1], &[2]),
        "qsort" => {
            return Some(Model { action: Span, memory: &[0], size: &[1, 2], comparator: Some(3) });
        }
        "bsearch" => {
            return Some(Model { action: Span, memory: &[1], size: &[2, 3], comparator: Some(4) });
        }
        "memcmp" | "bcmp" => (Inspect(Cause::ByteWise), &[0, 1], &[2]),
        "memchr" | "memrchr" => (Inspect(Cause::ByteWise), &[0], &[2]),
        "fread" | "fwrite" => (Inspect(Cause::Io), &[0], &[1, 2]),
        "read" | "write" | "pread" | "pwrite" | "send" | "recv" | "sendto" | "recvfrom" => {
            (Inspect(Cause::Io), &[1], &[2])
        }
        "prefetch" | "constant_p" | "object_size" | "dynamic_object_size" => (Hint, &[0], &[]),
        _ => return None,
    };
    Some(Model { action, memory, size, comparator: None })
}

/// How many bytes an atomic built-in works on, if it is one. Its generic form has no limit.
fn atomic_width(name: &str) -> Option<u64> {
    let width = match name {
        "__atomic_test_and_set" | "__atomic_clear" => 1,
        _ => name.rsplit('_').next()?.parse().unwrap_or(u64::MAX),
    };
    (name.starts_with("__atomic_") || name.starts_with("__sync_")).then_some(width)
}

/// Whether a built-in or an intrinsic relies on an alignment that its parameter's type lacks.
fn needs_alignment(name: &str) -> bool {
    let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_vector_access = name.starts_with("_mm") && has_any(&["_load", "_store", "_stream"]);
    name == "__builtin_assume_aligned" || (is_vector_access && !has_any(&["loadu", "storeu"]))
}

impl Walk<'_> {
    /// The function whose address an expression is.
    fn function_at(&self, index: usize) -> Option<usize> {
        let node = self.node(index);
        let function = *node.operands.first().filter(|_| node.kind == NodeKind::AddressOf)?;
        (self.node(function).kind == NodeKind::Global).then_some(function)
    }

    fn model_of(&self, call: usize) -> Option<Model> {
        let operands = &self.node(call).operands;
        let callee = self.node(self.function_at(operands[0])?);
        let model = model(&callee.text).filter(|_| is_library(callee))?;
        let mut positions = model.memory.iter().chain(model.size).chain(&model.comparator);
        positions.all(|position| position + 1 < operands.len()).then_some(model)
    }

    /// Claims the addresses that a call uses and does not pass on.
    pub(super) fn claim_arguments(&mut self, call: usize) {
        let (callee, args) = self.node(call).operands.split_first().expect("a call has a callee");
        self.claimed.extend(self.function_at(*callee).map(|_| *callee));
        let Some(model) = self.model_of(call) else { return };
        let comparator = model.comparator.map(|position| args[position]);
        if let Some(comparator) = comparator.filter(|&arg| self.own_comparator(arg).is_some()) {
            self.claimed.insert(self.bare(comparator));
        }
        let factors = model.size.iter().map(|&position| self.node(self.bare(args[position])));
        let mut bytes = factors.map(|factor| {
            u64::try_from(factor.value).ok().filter(|_| factor.kind == NodeKind::Integer)
        });
        let Some(bytes) = bytes.try_fold(1u64, |all, factor| all.checked_mul(factor?)) else {
            return;
        };
        if matches!(model.action, Action::Span | Action::Inspect(_)) {
            model.memory.iter().for_each(|&position| self.check_fit(args[position], bytes, call));
        }
    }

    /// `memset` and the like pass their address on after all, if their result is used.
    pub(super) fn release_result(&mut self, mut used: usize) {
        while let (NodeKind::Sequence, Some(&last)) =
            (self.node(used).kind, self.node(used).operands.last())
        {
            used = last;
        }
        if self.node(used).kind == NodeKind::Call && self.is_pointer(used) {
            let first = self.model_of(used).and_then(|model| model.memory.first());
            if let Some(&position) = first {
                self.claimed.remove(&self.bare(self.node(used).operands[position + 1]));
            }
        }
    }

    /// The function of the program that an argument names, unless it is cast to another type.
    fn own_comparator(&self, argument: usize) -> Option<usize> {
        let (function, expected) = (self.function_at(self.bare(argument))?, self.known(argument));
        let is_uncast = self.known(function).ty.matches(&expected.target.as_ref()?.ty);
        (is_uncast && !is_library(self.node(function))).then_some(function)
    }

    /// A function whose address is taken may be behind any pointer of its type.
    pub(super) fn note_function_pointer(&mut self, function: usize) -> Option<Pointer> {
        let (node, known) = (self.node(function), self.known(function));
        let (result, params) = known.signature.as_ref()?;
        for (position, _) in positions(result, params).filter(|(_, part)| part.ty.is_pointer()) {
            let any = Some(self.unit.slot(Slot::Signature(known.ty.name.clone(), position)));
            if !is_library(node) {
                let own = self.unit.slot(Slot::Function(name_of(node), position));
                self.join(any, Some(own));
            } else if node.text == "free" {
                self.note(any, Use::Freed, function);
            } else if known.ty.slots.contains(&Slot::Signature(known.ty.name.clone(), position)) {
                self.note(
                    any,
                    Use::Escapes(
                        Cause::Outside
                            .because(format!("'{}' is called through a pointer", node.text)),
                    ),
                    function,
                );
            }
        }
        None
    }

    pub(super) fn call(&mut self, call: usize) -> Option<Pointer> {
        let callee = self.node(call).operands[0];
        if let Some(model) = self.model_of(call) {
            return self.call_modelled(call, model);
        }
        let target = self.known(callee).target.clone();
        let signature = target.as_ref().and_then(|function| function.signature.as_ref());
        let args = &self.node(call).operands[1..];
        let declared = &args[..args.len().min(signature.map_or(0, |(_, params)| params.len()))];
        self.check_field_as_whole(declared, call);
        match self.function_at(callee).map(|function| self.node(function)) {
            Some(function) if is_library(function) => {
                self.call_library(call, &function.text, declared)
            }
            function => self.call_own(call, function.map(name_of)),
        }
    }

    fn call_own(&mut self, call: usize, name: Option<Name>) -> Option<Pointer> {
        let (&callee, args) = self.node(call).operands.split_first()?;
        let function = self.known(callee).target.clone()?;
        let (result, params) = function.signature.as_ref()?;
        for &extra in args.iter().skip(params.len()) {
            let reason = Cause::Cast.because("it is an argument that no prototype gives a type");
            self.escape(self.values[extra], &self.known(extra).ty, reason, call);
        }
        let has_untyped =
            name.is_some() && positions(result, params).any(|(_, part)| part.ty.is_void_pointer());
        let sizes = if has_untyped { self.argument_sizes(call) } else { Vec::new() };
        let returned = self.fresh().filter(|_| result.ty.is_pointer());
        let mut untyped = None;
        for (position, part) in
            positions(result, params).take(args.len() + 1).filter(|(_, part)| part.ty.is_pointer())
        {
            let value =
                position.map_or(returned, |position| self.value_as(args[position], &part.ty));
            let slot = name.clone().map_or_else(
                || Slot::Signature(function.ty.name.clone(), position),
                |name| Slot::Function(name, position),
            );
            if has_untyped && part.ty.is_void_pointer() {
                // The planner keeps the calls of a wrapper apart. One that takes a size may pass a
                // pointer from one argument to another, as `realloc` and `memcpy` do.
                self.note(value, Use::Call(slot, sizes.clone()), call);
                untyped = if sizes.is_empty() { None } else { self.join(untyped, value) };
            } else {
                let slot = self.unit.slot(slot);
                self.join(Some(slot), value);
            }
        }
        self.result_as(returned, &result.ty, call)
    }

    /// Folding may have given a call the type that its result is converted to.
    fn result_as(
        &mut self,
        value: Option<Pointer>,
        declared: &Type,
        call: usize,
    ) -> Option<Pointer> {
        let found = self.known(call);
        if !found.ty.matches(declared) {
            self.view_as(value, declared, call);
            self.view_as(value, &found.ty, call);
        }
        value
    }

    /// The size that each argument is, or nothing if none is one.
    fn argument_sizes(&mut self, call: usize) -> Vec<Size> {
        let args = self.node(call).operands[1..].iter();
        let mut sizes: Vec<Size> = args.map(|&arg| self.sizes.of(arg, self.span(call))).collect();
        // Whether a count beside a `sizeof` looks like a size depends on the layout.
        if let Some(exact) = sizes.iter().rposition(|size| matches!(size, Size::One(_))) {
            let counts = sizes
                .iter_mut()
                .enumerate()
                .filter(|(position, size)| *position != exact && size.record().is_some());
            counts.for_each(|(_, size)| *size = Size::Unknown);
        }
        if sizes.iter().all(|size| *size == Size::Unknown) { Vec::new() } else { sizes }
    }

    /// `declared` are the arguments that the prototype gives a type.
    fn call_library(&mut self, call: usize, name: &str, declared: &[usize]) -> Option<Pointer> {
        let mut args = &self.node(call).operands[1..];
        let reason = match atomic_width(name) {
            Some(_) => Cause::ByteWise.because("an atomic operation treats it as bytes"),
            None => Cause::Outside.because(format!("it is passed to or from '{name}'")),
        };
        let fitting = atomic_width(name).zip(args.first()).and_then(|(width, &address)| {
            self.pointee(address).filter(|object| object.size >= Some(width))
        });
        if let Some(object) = fitting {
            self.escape(None, &object.pointer_to(), reason.clone(), call);
            args = &args[1..];
        }
        let result = self.fresh().filter(|_| self.is_pointer(call));
        let values = args.iter().map(|&arg| (self.values[arg], arg));
        for (value, index) in values.chain([(result, call)]).collect::<Vec<_>>() {
            let ty = &self.known(index).ty;
            // A library keeps to the type that a typed pointer points to.
            let may_stray = ty.is_void_pointer() || ty.is_byte_pointer();
            self.escape(value.filter(|_| may_stray), ty, reason.clone(), call);
            self.note(value.filter(|_| !may_stray && declared.contains(&index)), Use::Lent, call);
            self.note(value.filter(|_| needs_alignment(name)), Use::Aligned, call);
        }
        result
    }

    /// What an argument points to, before any conversion. `void` tells nothing.
    fn pointee(&self, argument: usize) -> Option<Rc<Known>> {
        let target = match self.addressed(argument) {
            Some(object) => self.known(object),
            None => self.known(self.bare(argument)).target.clone()?,
        };
        (target.ty.name != "void").then_some(target)
    }

    fn call_modelled(&mut self, call: usize, model: Model) -> Option<Pointer> {
        let (&callee, args) = self.node(call).operands.split_first()?;
        let name = self.node(self.function_at(callee)?).text.trim_start_matches("__builtin_");
        let mut memory = self.fresh();
        for &position in model.memory {
            self.view_as(self.values[args[position]], &self.known(args[position]).ty, call);
            memory = self.join(memory, self.values[args[position]]);
        }
        let factors =
            model.size.iter().map(|&position| self.sizes.of(args[position], self.span(call)));
        let size = factors.reduce(Size::times).unwrap_or(Size::Unknown);
        match model.action {
            Action::Allocate => {
                if !model.memory.is_empty() {
                    self.note(memory, Use::Freed, call);
                }
                // Whether extra bytes happen to be a multiple of a struct's size depends on its
                // layout, so that is not recorded.
                let size = size.record().cloned().map_or(size, Size::Many);
                self.note(memory, Use::Allocated(size), call);
            }
            Action::Free => self.note(memory, Use::Freed, call),
            Action::Span => self.note(memory, Use::Spanned(name.into(), size), call),
            Action::Inspect(cause) => {
                let reason = cause.because(format!("'{name}' is given its bytes"));
                if let Some(record) = size.record() {
                    self.refuse(&Type::of_record(record), Reach::Contents, reason.clone(), call);
                }
                self.note(memory, Use::Escapes(reason), call);
            }
            Action::Hint => {}
        }
        if let Some(position) = model.comparator {
            // A `sizeof` in the count must not vouch for the size of an element.
            let element = self.sizes.of_element(args[position - 1], self.span(call));
            self.note(memory, Use::Spanned(name.into(), element), call);
            self.compare_with(
                args[position],
                [if position == 4 { self.values[args[0]] } else { memory }, memory],
            );
        }
        let returned = memory.filter(|_| self.is_pointer(call));
        self.view_as(returned, &self.known(call).ty, call);
        returned
    }

    fn compare_with(&mut self, comparator: usize, values: [Option<Pointer>; 2]) {
        let function = self.own_comparator(comparator);
        let called = self
            .known(comparator)
            .target
            .as_ref()
            .map(|target| target.ty.name.clone())
            .unwrap_or_default();
        for (position, value) in values.into_iter().enumerate() {
            let slot = match function {
                Some(function) => Slot::Function(name_of(self.node(function)), Some(position)),
                None => Slot::Signature(called.clone(), Some(position)),
            };
            let slot = self.unit.slot(slot);
            self.join(Some(slot), value);
        }
    }
}
