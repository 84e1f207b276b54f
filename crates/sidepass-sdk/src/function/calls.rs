//! Building calls, and pointing old ones elsewhere.
//!
//! Neither compiler knows which handler covers an arbitrary place, only which covers an op that may
//! throw. So a new call that may throw borrows the handlers of the op that it stands in front of.

use sidepass_ir::host::{Detail, EdgeKind, Flags, Opcode};
use sidepass_ir::{AttrKind, Block, Effects, Op, Place, Type, Value};
use sidepass_wire::{self as wire, CalleeFlags, Passed, Symbol};

use super::{Builder, Function, Operand};
use crate::callee::{Callee, Prototype};

/// A call may do anything but throw, unless its prototype says otherwise.
const ANYTHING: Flags =
    Flags::READS.union(Flags::WRITES).union(Flags::MAY_TRAP).union(Flags::MAY_NOT_RETURN);

impl Builder<'_, '_> {
    /// Calls a declared function, and gives its result if it has one.
    #[track_caller]
    pub fn call(&mut self, callee: &Callee, args: &[Value]) -> Option<Value> {
        let symbol = Detail::Symbol(self.func.module.intern(callee.symbol.name()));
        self.checked_call(callee, symbol, None, args)
    }

    /// [`Builder::call`], with constants among the arguments: `&[&value, &1, &"text"]`.
    #[track_caller]
    pub fn call_with(&mut self, callee: &Callee, args: &[&dyn Operand]) -> Option<Value> {
        let types = callee.params.iter().copied().chain(std::iter::repeat(Type::I32));
        let args: Vec<Value> =
            args.iter().zip(types).map(|(arg, ty)| arg.build(self, ty)).collect();
        self.call(callee, &args)
    }

    /// Calls a C function through a pointer. It must return normally.
    #[track_caller]
    pub fn call_pointer(
        &mut self,
        pointer: Value,
        args: &[Value],
        result: Option<Type>,
    ) -> Option<Value> {
        let operands = [&[pointer], args].concat();
        let op = self.build(Opcode::Call, ANYTHING, Detail::None, &operands, result);
        self.result(op)
    }

    /// Calls a function of this prototype through a pointer.
    #[track_caller]
    pub fn call_pointer_as(
        &mut self,
        pointer: Value,
        prototype: &Prototype,
        args: &[Value],
    ) -> Option<Value> {
        let callee = Callee::of(Symbol::new("the function pointer"), prototype);
        self.checked_call(&callee, Detail::None, Some(pointer), args)
    }

    /// Whether a call that [may throw](Prototype::may_throw) can be built here. It can just before
    /// an op that may throw, whose handlers it then shares; and anywhere in a function that has no
    /// handlers and whose callers are ready for an exception.
    pub fn can_throw(&self) -> bool {
        let has_handlers = || self.all_ops().any(|op| !self.handlers_of(op).is_empty());
        let is_unwinding = self.journal.unwind_block.is_some_and(|it| self.block() == Some(it));
        self.next_thrower().is_some()
            || (self.flags(self.op()).contains(Flags::MAY_THROW)
                && !is_unwinding
                && !has_handlers())
    }

    fn block(&self) -> Option<Block> {
        match self.place {
            Place::Before(op) | Place::After(op) => self.block_of(op),
            Place::Start(block) | Place::End(block) => Some(block),
        }
    }

    fn next_thrower(&self) -> Option<Op> {
        let Place::Before(next) = self.place else { return None };
        let may_throw = |op| self.effects(op).contains(Effects::MAY_THROW);
        let mut later = std::iter::successors(Some(next), |&op| self.next_op(op));
        let op = later
            .find(|&op| may_throw(op) || !(self.is_implicit(op) || self.journal.is_new(op)))?;
        (may_throw(op) && !self.opcode(op).is_terminator()).then_some(op)
    }

    #[track_caller]
    fn checked_call(
        &mut self,
        callee: &Callee,
        detail: Detail,
        pointer: Option<Value>,
        args: &[Value],
    ) -> Option<Value> {
        let prototype = callee.prototype.clone().unwrap_or_default();
        let in_memory = matches!(prototype.result, Some(Passed::Struct { .. }));
        let may_throw = prototype.flags.contains(CalleeFlags::MAY_THROW);
        let (can_throw, thrower) = (may_throw && self.can_throw(), self.next_thrower());

        let is_pure = prototype.flags.contains(CalleeFlags::PURE) && !in_memory;
        let mut flags = if is_pure { Flags::READS | Flags::MAY_TRAP } else { ANYTHING };
        flags.set(Flags::RESULT_IN_MEMORY, in_memory);
        flags.set(Flags::MAY_THROW, may_throw);
        let operands = [pointer.as_slice(), args].concat();
        let op = self.build(Opcode::Call, flags, detail, &operands, callee.result);
        if let Some(prototype) = &callee.prototype {
            self.func.set_prototype(op, prototype);
        }

        let types: Vec<Type> = args.iter().map(|&arg| self.type_of(arg)).collect();
        let given = if in_memory { types.strip_suffix(&[Type::PTR]) } else { Some(&types[..]) };
        let extra = given.and_then(|given| given.strip_prefix(&callee.params[..]));
        if !extra.is_some_and(|it| it.is_empty() || prototype.flags.contains(CalleeFlags::VARIADIC))
        {
            let rule =
                format!("has arguments that differ from the declaration of {}", callee.symbol);
            self.func.refuse(op, &rule);
        } else if may_throw && !can_throw {
            self.func
                .refuse(op, "may throw where no handler is known; ask Builder::can_throw first");
        } else if let Some(thrower) = thrower.filter(|_| may_throw) {
            self.func.share_handlers(op, thrower);
        }
        self.result(op)
    }
}

impl Function<'_> {
    /// Has a call go to another function with the same prototype. The arguments, how they are
    /// passed, and the handlers stay. If the unit lacks the symbol, it is an external function.
    #[track_caller]
    pub fn set_callee(&mut self, call: impl Into<Op>, callee: &Symbol) {
        let call = call.into();
        if self.opcode(call) != Opcode::Call || self.flags(call).contains(Flags::STARTS_BLOCK) {
            return self.refuse(call, "cannot be given another callee");
        }
        self.journal.keep_original(self.module, call);
        self.journal.record(call, "changed the callee of");
        let was_indirect = self.symbol_of(call).is_none();
        if was_indirect {
            let args = self.operands(call)[1..].to_vec();
            self.module.set_operands(call, &args);
        }
        self.journal.retargeted.entry(call).or_insert(was_indirect);
        let name = self.module.intern(callee.name());
        let symbol = self.module.intern_attr(AttrKind::SymbolRef([name].into()));
        self.set_attr(call, "symbol", Some(symbol));
        self.set_attr(call, "touches", None);
        self.set_attr(call, "fixed", None);
        (self.flags(call) | ANYTHING).set_on(self.module, call);
    }

    fn set_prototype(&mut self, call: Op, prototype: &wire::Prototype) {
        self.journal.prototypes.insert(call, prototype.clone());
        let name = self.module.intern(&format!("{prototype:?}"));
        let form = self.module.intern_attr(AttrKind::SymbolRef([name].into()));
        self.set_attr(call, "form", Some(form));
    }

    /// The blocks that take an op's exceptions, each with its arguments.
    fn handlers_of(&self, op: Op) -> Vec<(Block, Vec<Value>)> {
        let throws = self.flags(op).contains(Flags::MAY_THROW | Flags::ENDS_BLOCK);
        let mut edges =
            self.block_of(op).filter(|_| throws).map_or(Vec::new(), |it| self.outgoing(it));
        edges.retain(|&edge| self.edge_kind(edge) == EdgeKind::Fixed);
        edges.into_iter().map(|edge| (edge.to, self.edge_args(edge).to_vec())).collect()
    }

    /// Sends the exceptions of a new call where those of a later op of its block go.
    #[track_caller]
    fn share_handlers(&mut self, call: Op, thrower: Op) {
        let model = match self.journal.is_new(thrower) {
            true => self
                .journal
                .handled_like
                .get(&thrower)
                .or(self.journal.copied_from.get(&thrower))
                .copied(),
            false => Some(thrower),
        };
        self.journal.handled_like.extend(model.map(|model| (call, model)));
        (self.flags(call) | Flags::MAY_THROW).set_on(self.module, call);
        let handlers = self.handlers_of(thrower);
        if handlers.is_empty() {
            return;
        }
        let mut args = handlers.iter().flat_map(|handler| &handler.1);
        if args.any(|&arg| self.implicit_part(arg).is_some())
            || self.flags(call).contains(Flags::RESULT_IN_MEMORY)
        {
            return self.refuse(call, "cannot share the handlers of the op after it");
        }
        let head = self.block_of(call).expect("it was just built");
        let tail = self.split_block(self.next_op(call).expect("the thrower follows it"));
        self.remove(self.terminator(head).expect("a split ends its block"));
        (self.flags(call) | Flags::ENDS_BLOCK).set_on(self.module, call);
        let mut edges = vec![(tail, &[][..])];
        edges.extend(handlers.iter().map(|(block, args)| (*block, &args[..])));
        let dispatch = self.at_end(head).terminate(Opcode::Dispatch, Flags::empty(), None, &edges);
        let kinds = [vec![EdgeKind::Normal], vec![EdgeKind::Fixed; handlers.len()]].concat();
        let attrs = Detail::Edges(kinds).to_attrs(self.module, Flags::empty(), Type::I64);
        self.module.set_attrs(dispatch, attrs);
    }

    /// For a call that is about to be erased. A new call just before it has most likely taken its
    /// place, and does no harm with its handlers if not.
    #[track_caller]
    pub(super) fn bequeath_handlers(&mut self, call: Op) {
        let earlier = std::iter::successors(self.prev_op(call), |&op| self.prev_op(op));
        let mut new_code =
            earlier.take_while(|&op| self.is_implicit(op) || self.journal.is_new(op));
        let heir = new_code.find(|&op| self.opcode(op) == Opcode::Call);
        let can_inherit = |&heir: &Op| {
            !self.journal.copied_from.contains_key(&heir)
                && !self.flags(heir).intersects(Flags::MAY_THROW | Flags::RESULT_IN_MEMORY)
        };
        if let Some(heir) = heir.filter(can_inherit) {
            self.share_handlers(heir, call);
        }
    }
}
