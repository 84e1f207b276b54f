//! Builds ops at one place, with one source location.

use std::ops::Deref;

use sidepass_ir::host::{Case, Detail, Flags, Opcode, Predicate};
use sidepass_ir::{Block, NewOp, Op, Place, Type, Value};
use sidepass_wire::Symbol;

use super::{Function, Operand};

/// Builds ops one after the other, at a place in a function.
///
/// New arithmetic wraps around. New loads and stores may alias anything, and need no alignment.
/// It dereferences to the [`Function`], for reading.
pub struct Builder<'f, 'm> {
    pub(super) func: &'f mut Function<'m>,
    pub(super) place: Place,
    located_at: Option<Op>,
}

impl<'m> Deref for Builder<'_, 'm> {
    type Target = Function<'m>;

    fn deref(&self) -> &Function<'m> {
        self.func
    }
}

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $name:ident $opcode:ident)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&mut self, lhs: Value, rhs: impl Operand) -> Value {
            self.binary(Opcode::$opcode, lhs, rhs)
        }
    )*};
}

impl<'f, 'm> Builder<'f, 'm> {
    pub(super) fn new(func: &'f mut Function<'m>, place: Place, near: Option<Op>) -> Self {
        let builder = Self { located_at: func.journal.last_located_at, func, place };
        match near {
            Some(op) => builder.located_at(op),
            None => builder,
        }
    }

    /// Gives new ops the source location of this op, if it has one.
    pub fn located_at(mut self, op: impl Into<Op>) -> Self {
        let op = op.into();
        let journal = &self.func.journal;
        let old = if journal.is_new(op) { journal.located_at.get(&op).copied() } else { Some(op) };
        if let Some(old) = old.filter(|&old| self.pos(old).line != 0) {
            self.located_at = Some(old);
            self.func.journal.last_located_at = Some(old);
        }
        self
    }

    /// Moves an existing op here. See [`Function::is_movable`]. It loses [`Flags::POSITIONAL`],
    /// and the compiler forgets what it knew about the result.
    #[track_caller]
    pub fn move_here(&mut self, op: impl Into<Op>) {
        self.func.move_to(op.into(), self.place);
    }

    #[track_caller]
    pub(super) fn insert(&mut self, new: NewOp<'_>) -> Op {
        let pos = self.pos(self.located_at.unwrap_or(self.op()));
        let op = self.func.insert(self.place, NewOp { pos, ..new });
        self.func.journal.located_at.extend(self.located_at.map(|old| (op, old)));
        op
    }

    #[track_caller]
    pub(super) fn build(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        detail: Detail,
        operands: &[Value],
        result: Option<Type>,
    ) -> Op {
        let attrs = detail.to_attrs(self.func.module, flags, result.unwrap_or(Type::I64));
        self.insert(NewOp {
            operands,
            results: result.as_slice(),
            attrs,
            ..NewOp::new(opcode.name())
        })
    }

    #[track_caller]
    pub(super) fn detailed(
        &mut self,
        opcode: Opcode,
        detail: Detail,
        operands: &[Value],
        ty: Type,
    ) -> Value {
        let op = self.build(opcode, Flags::empty(), detail, operands, Some(ty));
        self.result(op).expect("it was built with a result")
    }

    #[track_caller]
    pub(super) fn plain(&mut self, opcode: Opcode, operands: &[Value], ty: Type) -> Value {
        self.detailed(opcode, Detail::None, operands, ty)
    }

    /// Adds flags to an op that this pass has built, such as [`Flags::NO_SIGNED_WRAP`],
    /// [`Flags::VOLATILE`] or [`Flags::LIKELY`].
    #[track_caller]
    pub fn mark(&mut self, op: Op, flags: Flags) {
        let allowed = Flags::POSITIONAL | Flags::VOLATILE | Flags::LIKELY | Flags::UNLIKELY;
        if self.journal.is_new(op)
            && !self.journal.copied_from.contains_key(&op)
            && allowed.contains(flags)
        {
            (self.flags(op) | flags).set_on(self.func.module, op);
        } else {
            self.func.refuse(op, "cannot be given these flags");
        }
    }

    /// An integer constant, cut to the width of its type; or with [`Type::PTR`], a fixed address.
    #[track_caller]
    pub fn int(&mut self, ty: Type, value: impl Into<i128>) -> Value {
        self.detailed(Opcode::Const, Detail::Bits(value.into() as u128), &[], ty)
    }

    /// A constant of type [`Type::F32`] or [`Type::F64`].
    #[track_caller]
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        let bits = if ty == Type::F32 { (value as f32).to_bits().into() } else { value.to_bits() };
        self.detailed(Opcode::Const, Detail::Bits(bits.into()), &[], ty)
    }

    /// The address of a string literal. The final NUL is added.
    #[track_caller]
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> Value {
        self.detailed(
            Opcode::String,
            Detail::Bytes([text.as_ref(), b"\0"].concat()),
            &[],
            Type::PTR,
        )
    }

    /// The address of a function, a global, or a local that lives in memory.
    #[track_caller]
    pub fn address(&mut self, symbol: &Symbol) -> Value {
        let name = self.func.module.intern(symbol.name());
        self.detailed(Opcode::Address, Detail::Symbol(name), &[], Type::PTR)
    }

    /// Any arithmetic that has no detail, with a result of this type.
    #[track_caller]
    pub fn arithmetic(&mut self, opcode: Opcode, operands: &[Value], ty: Type) -> Value {
        let value = self.plain(opcode, operands, ty);
        if let Some(op) = self.defining_op(value).filter(|_| !opcode.is_arithmetic()) {
            self.func.refuse(op, "is not arithmetic");
        }
        value
    }

    /// Any op that takes two numbers and gives one of the first's type.
    #[track_caller]
    pub fn binary(&mut self, opcode: Opcode, lhs: Value, rhs: impl Operand) -> Value {
        let ty = self.type_of(lhs);
        let rhs = rhs.build(self, if ty == Type::PTR { self.target().word } else { ty });
        self.arithmetic(opcode, &[lhs, rhs], ty)
    }

    /// [`Builder::binary`] with a constant on the right.
    #[track_caller]
    pub fn binary_const(&mut self, opcode: Opcode, lhs: Value, rhs: impl Into<i128>) -> Value {
        let rhs = self.int(self.type_of(lhs), rhs);
        self.binary(opcode, lhs, rhs)
    }

    binary_ops! {
        /// `lhs + rhs`.
        add Add
        /// `lhs - rhs`.
        sub Sub
        /// `lhs * rhs`.
        mul Mul
        /// `lhs & rhs`.
        and And
        /// `lhs | rhs`.
        or Or
        /// `lhs ^ rhs`.
        xor Xor
        /// The pointer `lhs` plus `rhs` bytes, which is of type [`Target::word`](crate::Target::word).
        offset Offset
        /// An integer of 1, 2, 4 or 8 bytes, rotated to the left.
        rotate_left RotateLeft
        /// An integer of 1, 2, 4 or 8 bytes, rotated to the right.
        rotate_right RotateRight
    }

    /// Compares two integers of one type, or two pointers.
    #[track_caller]
    pub fn compare(&mut self, predicate: Predicate, lhs: Value, rhs: impl Operand) -> Value {
        let rhs = rhs.build(self, self.type_of(lhs));
        self.detailed(Opcode::Compare, Detail::Predicate(predicate), &[lhs, rhs], Type::I1)
    }

    /// [`Builder::compare`] with a constant on the right.
    #[track_caller]
    pub fn compare_const(
        &mut self,
        predicate: Predicate,
        lhs: Value,
        rhs: impl Into<i128>,
    ) -> Value {
        let rhs = self.int(self.type_of(lhs), rhs);
        self.compare(predicate, lhs, rhs)
    }

    /// `condition ? yes : no`.
    #[track_caller]
    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.plain(Opcode::Select, &[condition, yes, no], self.type_of(yes))
    }

    #[track_caller]
    pub(super) fn convert(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.plain(opcode, &[value], ty) }
    }

    /// Widens an unsigned integer. One that has the type already is returned as it is.
    #[track_caller]
    pub fn zero_extend(&mut self, value: Value, ty: Type) -> Value {
        self.convert(Opcode::ZeroExtend, value, ty)
    }

    /// Widens a signed integer.
    #[track_caller]
    pub fn sign_extend(&mut self, value: Value, ty: Type) -> Value {
        self.convert(Opcode::SignExtend, value, ty)
    }

    /// Keeps the low bits of an integer.
    #[track_caller]
    pub fn truncate(&mut self, value: Value, ty: Type) -> Value {
        self.convert(Opcode::Truncate, value, ty)
    }

    /// Truncates or zero-extends, whichever gives the type.
    #[track_caller]
    pub fn resize(&mut self, value: Value, ty: Type) -> Value {
        let narrows = ty.bits() < self.type_of(value).bits();
        if narrows { self.truncate(value, ty) } else { self.zero_extend(value, ty) }
    }

    /// A pointer as a [`Target::word`](crate::Target::word).
    #[track_caller]
    pub fn ptr_to_int(&mut self, pointer: Value) -> Value {
        self.convert(Opcode::PtrToInt, pointer, self.target().word)
    }

    /// A [`Target::word`](crate::Target::word) as a pointer.
    #[track_caller]
    pub fn int_to_ptr(&mut self, value: Value) -> Value {
        self.convert(Opcode::IntToPtr, value, Type::PTR)
    }

    /// The zeros below the lowest set bit of an `i32` or `i64` that is not zero.
    #[track_caller]
    pub fn trailing_zeros(&mut self, value: Value) -> Value {
        self.plain(Opcode::TrailingZeros, &[value], self.type_of(value))
    }

    /// The zeros above the highest set bit of an `i32` or `i64` that is not zero.
    #[track_caller]
    pub fn leading_zeros(&mut self, value: Value) -> Value {
        self.plain(Opcode::LeadingZeros, &[value], self.type_of(value))
    }

    /// Reads memory.
    #[track_caller]
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        let op = self.build(Opcode::Load, Flags::MAY_TRAP, Detail::None, &[address], Some(ty));
        self.result(op).expect("it was built with a result")
    }

    /// Writes memory.
    #[track_caller]
    pub fn store(&mut self, address: Value, value: Value) -> Op {
        self.build(Opcode::Store, Flags::MAY_TRAP, Detail::None, &[address, value], None)
    }

    #[track_caller]
    pub(super) fn terminate(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        operand: Option<Value>,
        edges: &[(Block, &[Value])],
    ) -> Op {
        let args = edges.iter().flat_map(|edge| edge.1).copied();
        let operands: Vec<Value> = operand.into_iter().chain(args).collect();
        let successors: Vec<Block> = edges.iter().map(|edge| edge.0).collect();
        let attrs = Detail::None.to_attrs(self.func.module, flags, Type::I64);
        let op = self.insert(NewOp {
            operands: &operands,
            successors: &successors,
            attrs,
            ..NewOp::new(opcode.name())
        });
        if edges.iter().any(|&(block, args)| args.len() != self.block_args(block).len()) {
            self.func.refuse(op, "must pass one value for each argument of each successor");
        }
        op
    }

    /// Ends a block with a branch.
    #[track_caller]
    pub fn br(&mut self, to: Block, args: &[Value]) -> Op {
        self.terminate(Opcode::Br, Flags::empty(), None, &[(to, args)])
    }

    /// Ends a block with a branch on an `i1`. Each side is a block and its arguments.
    #[track_caller]
    pub fn cond_br(
        &mut self,
        condition: Value,
        yes: (Block, &[Value]),
        no: (Block, &[Value]),
    ) -> Op {
        let hint = self.defining_op(condition).filter(|&op| self.opcode(op) == Opcode::Expect);
        let odds = match hint.and_then(|hint| self.constant(self.operands(hint)[1])) {
            Some(0) => Flags::UNLIKELY,
            Some(_) => Flags::LIKELY,
            None => Flags::empty(),
        };
        self.terminate(Opcode::CondBr, odds, Some(condition), &[yes, no])
    }

    /// Ends a block with a switch on an integer. The blocks take no arguments.
    #[track_caller]
    pub fn switch(&mut self, value: Value, default: Block, cases: &[(i128, Block)]) -> Op {
        let targets = [default].into_iter().chain(cases.iter().map(|case| case.1));
        let edges: Vec<(Block, &[Value])> = targets.map(|block| (block, &[][..])).collect();
        let op = self.terminate(Opcode::Switch, Flags::empty(), Some(value), &edges);
        let cases =
            cases.iter().zip(1..).map(|(&(low, _), successor)| Case { low, high: low, successor });
        let ty = self.type_of(value);
        let attrs = Detail::Cases(cases.collect()).to_attrs(self.func.module, Flags::empty(), ty);
        self.func.module.set_attrs(op, attrs);
        op
    }

    /// Ends a block with a return.
    #[track_caller]
    pub fn ret(&mut self, value: Option<Value>) -> Op {
        self.terminate(Opcode::Return, Flags::empty(), value, &[])
    }

    /// Ends a block that control never gets to the end of.
    #[track_caller]
    pub fn unreachable(&mut self) -> Op {
        self.terminate(Opcode::Unreachable, Flags::empty(), None, &[])
    }
}
