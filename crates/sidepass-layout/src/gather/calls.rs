//! Calls, and the built-ins that are no functions.

use super::expressions::Access;
use super::recent::Recent;
use super::statements::Lowering;
use crate::c::tree::*;
use crate::c::types::{Kind, Type};
use crate::code::*;

impl<'a> Lowering<'a, '_> {
    pub fn class(&self, ty: &Type) -> Class {
        match (ty.target(), self.gathering.own(ty)) {
            (Some(target), _) if target.is_void() => Class::Untyped,
            (Some(target), _) if target.is_char() => Class::Text,
            (Some(target), _) => {
                let bytes = if let Element::Bytes(bytes) = self.gathering.element(target) {
                    bytes
                } else {
                    0
                };
                Class::Typed(bytes, self.spelled(target))
            }
            (None, Some(record)) => Class::Record(record),
            (None, None) => Class::Plain,
        }
    }

    fn spelled(&self, ty: &Type) -> String {
        let parsed = self.gathering.parsed;
        match &*ty.kind {
            Kind::Pointer(inner) | Kind::Array(inner, _) => self.spelled(inner) + "*",
            Kind::Record(record) if parsed.records[*record].tag.is_empty() => {
                parsed.records[*record].typedef.clone().unwrap_or_default()
            }
            Kind::Record(record) => parsed.records[*record].tag.clone(),
            _ => parsed.bytes(ty).unwrap_or(0).to_string(),
        }
    }

    pub fn call(&mut self, call: &'a Expr, callee: &'a Expr, arguments: &'a [Expr]) -> Var {
        let symbol = match callee.operands().first().map(|named| (&callee.kind, &named.kind)) {
            Some((Form::AddressOf(_), Form::Symbol(symbol))) => {
                Some(&self.gathering.parsed.symbols[*symbol])
            }
            _ => None,
        };
        if let Some(value) =
            symbol.and_then(|symbol| self.built_in(&symbol.name, arguments, call.at))
        {
            self.forget_memory();
            return value;
        }
        let result = self.fresh();
        let apart = self.receiver_of(call, callee, arguments).map(|(receiver, key)| {
            let all = self.value(receiver);
            let before = (self.state.clone(), self.numbers.clone(), self.code.ops.len());
            self.receiver = Some((key, self.emit(call.at, |one| Op::Each(one, all, 0))));
            before
        });
        let target = self.value(callee);
        let is_library = symbol.is_some_and(|symbol| symbol.is_system && !symbol.is_defined);
        let lowered =
            if is_library { self.fill_to_the_end(arguments) } else { Vec::from_iter(arguments) };
        let mut values = Vec::new();
        for (argument, lowered) in arguments.iter().zip(lowered) {
            let stream = self.standard_stream(argument).filter(|_| is_library);
            values.push(Argument(
                self.value(lowered),
                stream.unwrap_or_else(|| self.class(&argument.ty)),
            ));
        }
        self.push(call.at, Op::Call(Argument(result, self.class(&call.ty)), target, values));
        if let Some((state, numbers, start)) = apart {
            let count = self.code.ops.len() - start - 1;
            if let Op::Each(_, _, length) = &mut self.code.ops[start] {
                *length = count as u32;
            }
            (self.state, self.numbers, self.receiver) = (state, numbers, None);
        }
        self.note_call(symbol, arguments);
        if let (true, Some("free"), [block]) = (is_library, symbol.map(|it| &*it.name), arguments) {
            self.state.recent.extend(self.key(block).map(Recent::Freed));
        }
        let never_returns = |symbol: &Symbol| {
            symbol.attributes.iter().any(|name| name == "noreturn")
                || matches!(&*symbol.name, "__builtin_unreachable" | "__builtin_trap")
        };
        self.state.is_reachable &= !symbol.is_some_and(never_returns);
        result
    }

    fn standard_stream(&self, expr: &Expr) -> Option<Class> {
        let Form::Symbol(symbol) = expr.without_casts().kind else { return None };
        match &*self.gathering.parsed.symbols[symbol].name {
            "stderr" => Some(Class::ErrorStream),
            "stdout" => Some(Class::OutputStream),
            _ => None,
        }
    }

    /// The `p` of `p->run(p->data)`, where each function gets only the data that it is stored with.
    fn receiver_of(
        &self,
        call: &'a Expr,
        callee: &'a Expr,
        arguments: &'a [Expr],
    ) -> Option<(&'a Expr, String)> {
        let has_effect = |inner: &Expr| {
            matches!(inner.kind, Form::Assign(..) | Form::Update { .. } | Form::Block(..))
        };
        let is_read = |inner: &&Expr| {
            inner.ty.is_pointer()
                && matches!(
                    inner.kind,
                    Form::Local(_) | Form::Symbol(_) | Form::Member(..) | Form::Deref(_)
                )
        };
        let mut pointers =
            callee.walk().filter(is_read).filter_map(|inner| Some((inner, self.key(inner)?)));
        let found = pointers.find(|(_, key)| {
            arguments
                .iter()
                .flat_map(Expr::walk)
                .filter(is_read)
                .any(|inner| self.key(inner).as_ref() == Some(key))
        });
        found.filter(|_| self.receiver.is_none() && !call.walk().any(has_effect))
    }

    /// `read(fd, buffer + used, size - used)` ends where `read(fd, buffer, size)` does.
    fn fill_to_the_end(&mut self, arguments: &'a [Expr]) -> Vec<&'a Expr> {
        let mut whole = Vec::from_iter(arguments);
        for (position, pointer) in arguments.iter().enumerate() {
            let mut pointer = pointer.without_casts();
            if let Form::AddressOf(element) = &pointer.kind
                && let Form::Deref(inner) = &element.kind
            {
                pointer = inner;
            }
            let Form::Step { pointer: start, count, is_back: false } = &pointer.kind else {
                continue;
            };
            let Some(used) = self.key(count).filter(|_| {
                start.ty.target().is_some_and(Type::is_char) && self.key(start).is_some()
            }) else {
                continue;
            };
            for (other, mut length) in arguments.iter().enumerate().skip(position + 1) {
                while let Form::Binary(Operator::Subtract, size, less) =
                    &length.without_casts().kind
                {
                    if self.key(less).as_ref() == Some(&used) && self.key(size).is_some() {
                        (whole[position], whole[other]) = (start, size);
                        // That holds only for characters, and not for the bytes of a struct.
                        for number in [count, size] {
                            let value = self.value(number);
                            self.push(number.at, Op::Observe(value));
                        }
                    }
                    if less.constant().is_none_or(|less| less < 0) {
                        break;
                    }
                    length = size;
                }
            }
        }
        whole
    }

    fn built_in(&mut self, name: &str, arguments: &'a [Expr], at: At) -> Option<Var> {
        if let Some(name) = name.strip_prefix("__atomic_").or(name.strip_prefix("__sync_")) {
            return self.atomic(name, arguments, at);
        }
        Some(match (name.strip_prefix("__builtin_")?, arguments) {
            ("va_start" | "c23_va_start", [list, ..]) => {
                let extras = self.emit(at, Op::Extras);
                self.set_list(list, extras)
            }
            ("va_copy", [list, from]) => {
                let extras = self.value(from);
                self.set_list(list, extras)
            }
            ("va_end", _) => NOTHING,
            ("assume_aligned", [pointer, ..]) => {
                let pointer = self.value(pointer);
                self.push(at, Op::Aligned(pointer));
                pointer
            }
            (name, [left, right, result]) if name.ends_with("_overflow") => {
                let operators = [
                    ("add", Operator::Add),
                    ("sub", Operator::Subtract),
                    ("mul", Operator::Multiply),
                ];
                let (_, operator) = operators.into_iter().find(|(word, _)| name.contains(word))?;
                let (ty, [left, right, result]) = (
                    result.ty.target()?,
                    [left, right, result].map(|argument| self.value(argument)),
                );
                let value = self.arithmetic(operator, left, right, ty, at);
                self.push(at, Op::Store(result, value, self.scalar(ty)));
                // Only what no allocation can have overflows a `size_t`.
                if self.scalar(ty).0 < 8 {
                    self.push(at, Op::Observe(value));
                }
                self.number(Range(0, 1), at)
            }
            _ => return None,
        })
    }

    fn set_list(&mut self, list: &'a Expr, extras: Var) -> Var {
        let address = self.address(list, Access::Write);
        self.push(list.at, Op::Store(address, extras, Scalar(0, 1)));
        NOTHING
    }

    fn atomic(&mut self, name: &str, arguments: &'a [Expr], at: At) -> Option<Var> {
        let Some(ty) = arguments.first().and_then(|first| first.ty.target()) else {
            return (name.ends_with("fence") || name == "synchronize").then_some(NOTHING);
        };
        if self.gathering.own(ty).is_some() || ty.is_void() {
            return None;
        }
        let scalar = self.scalar(ty);
        let values: Vec<Var> = arguments.iter().map(|argument| self.value(argument)).collect();
        let load = |this: &mut Self, from: Var| {
            this.emit(at, |to| Op::Load(to, from, scalar, ty.integer().is_some()))
        };
        let old = load(self, values[0]);
        // What is stored, what it must have been, and where else the old value goes.
        let (new, expected, copy) = match (name, &values[1..]) {
            ("load_n", _) => (NOTHING, NOTHING, NOTHING),
            ("load", &[copy, ..]) => (NOTHING, NOTHING, copy),
            ("store_n" | "exchange_n" | "lock_test_and_set", &[new, ..]) => (new, NOTHING, NOTHING),
            ("store", &[new, ..]) => (load(self, new), NOTHING, NOTHING),
            ("exchange", &[new, copy, ..]) => (load(self, new), NOTHING, copy),
            ("compare_exchange_n", &[expected, new, ..]) => (new, load(self, expected), expected),
            ("compare_exchange", &[expected, new, ..]) => {
                (load(self, new), load(self, expected), expected)
            }
            ("val_compare_and_swap" | "bool_compare_and_swap", &[expected, new, ..]) => {
                (new, expected, NOTHING)
            }
            _ => {
                let any = self.number(Range::ANY, at);
                let mixed = self.union(&[&values[1..], &[old]].concat(), at);
                (self.emit(at, |to| Op::Binary(to, Operator::BitXor, mixed, any)), NOTHING, NOTHING)
            }
        };
        self.push(at, Op::Store(values[0], new, scalar));
        self.push(at, Op::Compare(old, expected, false));
        self.push(at, Op::Store(copy, old, scalar));
        let is_test = name.contains("compare_exchange") || name.starts_with("bool");
        Some(if is_test { self.number(Range(0, 1), at) } else { self.union(&[old, new], at) })
    }
}
