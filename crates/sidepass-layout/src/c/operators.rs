//! What each operator makes of its operands: their conversions, its type, and a folded constant.

use super::expressions::Infix;
use super::*;
use crate::code::{Operator, Relation};

fn fold(operator: Operator, left: i128, right: i128) -> Option<i128> {
    match operator {
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => Some(left.wrapping_mul(right)),
        Operator::Divide => left.checked_div(right),
        Operator::Remainder => left.checked_rem(right),
        Operator::BitAnd => Some(left & right),
        Operator::BitOr => Some(left | right),
        Operator::BitXor => Some(left ^ right),
        Operator::ShiftLeft => left.checked_shl(right.try_into().ok()?),
        Operator::ShiftRight => left.checked_shr(right.try_into().ok()?),
    }
}

impl Parser<'_, '_> {
    pub(super) fn int(&self, value: i128, at: At) -> Expr {
        Expr { kind: Form::Integer(value), ty: self.unit.target.int(), at }
    }

    /// The pointer that an array or a function stands for.
    pub(super) fn decayed(&mut self, expr: Expr) -> Expr {
        match &*expr.ty.kind.clone() {
            Kind::Array(element, _) => Expr { ty: element.pointer(), ..self.address_of(expr) },
            Kind::Function(..) => self.address_of(expr),
            _ => expr,
        }
    }

    pub(super) fn address_of(&mut self, object: Expr) -> Expr {
        let (ty, at) = (object.ty.pointer(), object.at);
        if let Some(offset) = self.offset_from_null(&object) {
            return Expr { kind: Form::Cast(offset.into()), ty, at };
        }
        let mut whole = &object;
        while let Form::Member(outer, ..) = &whole.kind {
            whole = outer;
        }
        if let Form::Local(local) = whole.kind {
            self.body.locals[local].is_addressed = true;
        }
        Expr { kind: Form::AddressOf(object.into()), ty, at }
    }

    /// `&((struct s *)0)->field` is how `offsetof` is spelled by hand.
    fn offset_from_null(&mut self, object: &Expr) -> Option<Expr> {
        let (ty, at) = (self.unit.target.size_t(), object.at);
        let (outer, kind) = match &object.kind {
            Form::Deref(pointer) => return self.offset_of_pointer(pointer),
            &Form::Member(ref outer, record, field) => {
                let (outer, layout) =
                    (self.offset_from_null(outer)?, self.unit.records[record].layout.as_ref()?);
                match (&outer.kind, layout.own) {
                    (Form::OffsetOf(path), Some(_)) => {
                        let path = [&path[..], &[(record, field)]].concat();
                        return Some(Expr { kind: Form::OffsetOf(path), ty, at });
                    }
                    (_, Some(_)) => (outer, Form::OffsetOf(vec![(record, field)])),
                    (_, None) => (outer, Form::Integer(layout.fields[field].0.into())),
                }
            }
            _ => return None,
        };
        self.sum(outer, Expr { kind, ty, at })
    }

    fn offset_of_pointer(&mut self, pointer: &Expr) -> Option<Expr> {
        let size_t = self.unit.target.size_t();
        match &pointer.kind {
            Form::Integer(0) => Some(Expr { ty: size_t, ..pointer.clone() }),
            Form::Cast(offset)
                if offset.walk().any(|inner| matches!(inner.kind, Form::OffsetOf(_))) =>
            {
                offset.walk().all(|inner| !inner.ty.is_pointer()).then(|| (**offset).clone())
            }
            Form::Step { pointer: start, count, is_back: false } => {
                let (start, at) = (self.offset_of_pointer(start)?, pointer.at);
                let size = self.size_of(pointer.ty.target()?, at).ok()?;
                let bytes =
                    self.combine(Infix::Binary(Operator::Multiply), size, (**count).clone(), at);
                self.sum(start, bytes.ok()?)
            }
            _ => None,
        }
    }

    fn sum(&mut self, left: Expr, right: Expr) -> Option<Expr> {
        match (left.constant(), right.constant(), right.at) {
            (Some(0), ..) => Some(right),
            (_, Some(0), _) => Some(left),
            (.., at) => self.combine(Infix::Binary(Operator::Add), left, right, at).ok(),
        }
    }

    pub(super) fn deref(&mut self, pointer: Expr) -> Parsed<Expr> {
        let pointer = self.decayed(pointer);
        let (ty, at) = (self.known(pointer.ty.target())?.clone(), pointer.at);
        Ok(Expr { kind: Form::Deref(pointer.into()), ty, at })
    }

    pub(super) fn element(&mut self, mut array: Expr, index: Expr, at: At) -> Parsed<Expr> {
        if let Kind::Vector(lane, _) = &*array.ty.kind.clone() {
            array = Expr { ty: lane.pointer(), ..self.address_of(array) };
        }
        let pointer = self.combine(Infix::Binary(Operator::Add), array, index, at)?;
        self.deref(pointer)
    }

    /// A part of a complex number, which is laid out as an array of two.
    pub(super) fn half(&mut self, number: Expr, is_second: bool) -> Parsed<Expr> {
        let half = match &*number.ty.kind {
            Kind::Float(name, bytes) => name.strip_prefix("complex ").map(|name| (name, bytes / 2)),
            _ => None,
        };
        let Some((name, bytes)) = half else { return Ok(number) };
        let (ty, at) = (Type::from(Kind::Float(name.into(), bytes)).pointer(), number.at);
        let both = Expr { ty, ..self.address_of(number) };
        self.element(both, self.int(is_second.into(), at), at)
    }

    pub(super) fn converted(&mut self, value: Expr, ty: &Type) -> Expr {
        let (value, ty) = (self.decayed(value), ty.unqualified());
        // `(char *)((struct s *)0 + 1)` is a size.
        let is_moved_null =
            matches!(value.kind, Form::Step { .. } | Form::Cast(_)) && value.ty.is_pointer();
        let offset = if is_moved_null { self.offset_of_pointer(&value) } else { None };
        let (at, value) = (value.at, offset.unwrap_or(value));
        let kind = match (value.constant(), &*ty.kind, &*value.ty.kind) {
            // An enumeration may have either sign.
            (Some(..0), Kind::Integer(integer), _) if integer.rank == Rank::Enum => Form::Number,
            (Some(number), Kind::Integer(integer), _) => Form::Integer(integer.wrap(number)),
            (Some(number), Kind::Pointer(_), _) => Form::Integer(number),
            (_, Kind::Integer(to), Kind::Integer(from)) if to == from => return value,
            (_, Kind::Record(_), _) | (_, Kind::VaList, _) => return value,
            _ => Form::Cast(value.into()),
        };
        Expr { kind, ty, at }
    }

    pub(super) fn not(&mut self, value: Expr) -> Expr {
        let (value, ty) = (self.decayed(value), self.unit.target.int());
        match value.constant() {
            Some(number) => self.int((number == 0).into(), value.at),
            None => Expr { at: value.at, kind: Form::Not(value.into()), ty },
        }
    }

    pub(super) fn combine(
        &mut self,
        infix: Infix,
        left: Expr,
        right: Expr,
        at: At,
    ) -> Parsed<Expr> {
        let (mut left, mut right) = (self.decayed(left), self.decayed(right));
        let has_pointer = left.ty.is_pointer() || right.ty.is_pointer();
        let is_shift = matches!(infix, Infix::Binary(Operator::ShiftLeft | Operator::ShiftRight));
        if is_shift {
            let ty = self.unit.target.promoted(&left.ty);
            left = self.converted(left, &ty);
        } else if !has_pointer && matches!(infix, Infix::Binary(_) | Infix::Compare(_)) {
            let ty = self.unit.target.common(&left.ty, &right.ty);
            (left, right) = (self.converted(left, &ty), self.converted(right, &ty));
        }
        let (constants, mut ty) = ((left.constant(), right.constant()), self.unit.target.int());
        let truth = |holds: bool| Form::Integer(holds.into());
        let kind = match (infix, constants) {
            (Infix::And, (Some(a), Some(b))) => truth(a != 0 && b != 0),
            (Infix::Or, (Some(a), Some(b))) => truth(a != 0 || b != 0),
            (Infix::And, _) => Form::And(left.into(), right.into()),
            (Infix::Or, _) => Form::Or(left.into(), right.into()),
            (Infix::Compare(relation), (Some(a), Some(b))) => {
                truth(Relation::holds(relation, a, b))
            }
            (Infix::Compare(relation), _) => {
                if matches!(*left.ty.kind, Kind::Vector(..)) {
                    ty = left.ty.clone();
                }
                Form::Compare(relation, left.into(), right.into())
            }
            (Infix::Binary(operator), _) if left.ty.is_pointer() && right.ty.is_pointer() => {
                ty = self.unit.target.integer(Rank::Long, true);
                let is_bytes =
                    left.ty.target().and_then(|target| self.unit.bytes(target)) == Some(1);
                match self.offset_of_pointer(&left).filter(|_| is_bytes && constants.1 == Some(0)) {
                    Some(offset) => return Ok(offset),
                    None => Form::Binary(operator, left.into(), right.into()),
                }
            }
            (Infix::Binary(operator), _) if has_pointer => {
                let (pointer, count) =
                    if left.ty.is_pointer() { (left, right) } else { (right, left) };
                ty = pointer.ty.unqualified();
                let is_back = operator == Operator::Subtract;
                Form::Step { pointer: pointer.into(), count: count.into(), is_back }
            }
            (Infix::Binary(operator), (a, b)) => {
                ty = left.ty.unqualified();
                let folded =
                    a.zip(b).and_then(|(a, b)| Some(ty.integer()?.wrap(fold(operator, a, b)?)));
                match (&left.kind, &right.kind, folded) {
                    (.., Some(value)) => Form::Integer(value),
                    // The length of an array.
                    (Form::SizeOf(all, count), Form::SizeOf(one, Some(each @ 1..)), _)
                        if operator == Operator::Divide && all == one =>
                    {
                        count.map_or(Form::Number, |count| Form::Integer((count / each).into()))
                    }
                    _ => Form::Binary(operator, left.into(), right.into()),
                }
            }
        };
        Ok(Expr { kind, ty, at })
    }

    pub(super) fn update(
        &mut self,
        target: Expr,
        infix: Infix,
        by: Expr,
        gives_old: bool,
    ) -> Parsed<Expr> {
        self.note_change(&target);
        let (ty, at) = (target.ty.unqualified(), target.at);
        let value = self.combine(infix, Expr { kind: Form::Old, ty: ty.clone(), at }, by, at)?;
        let value = if ty.is_pointer() { value } else { self.converted(value, &ty) };
        Ok(Expr {
            kind: Form::Update { target: target.into(), value: value.into(), gives_old },
            ty,
            at,
        })
    }

    pub(super) fn choose(&mut self, test: Expr, then: Option<Expr>, other: Expr) -> Expr {
        let (test, other) = (self.decayed(test), self.decayed(other));
        let first = then.as_ref().unwrap_or(&test);
        let ty = match (&*first.ty.kind, &*other.ty.kind) {
            (Kind::Pointer(_), Kind::Pointer(_)) if first.constant() == Some(0) => other.ty.clone(),
            (Kind::Pointer(_), Kind::Pointer(target))
                if target.is_void() && other.constant() != Some(0) =>
            {
                other.ty.clone()
            }
            (Kind::Pointer(_) | Kind::Record(_) | Kind::Void | Kind::VaList, _) => first.ty.clone(),
            (_, Kind::Pointer(_) | Kind::Void) => other.ty.clone(),
            _ => self.unit.target.common(&first.ty, &other.ty),
        };
        let (then, other) =
            (then.map(|then| self.converted(then, &ty)), self.converted(other, &ty));
        match (test.constant(), then.as_ref().and_then(Expr::constant), other.constant()) {
            (Some(0), Some(_), Some(_)) => other,
            (Some(_), Some(value), Some(_)) => Expr { kind: Form::Integer(value), ..other },
            _ => Expr {
                at: test.at,
                kind: Form::Choose(test.into(), then.map(Box::new), other.into()),
                ty,
            },
        }
    }

    pub(super) fn call(&mut self, callee: Expr, arguments: Vec<Expr>) -> Parsed<Expr> {
        let callee = self.decayed(callee);
        let function = self.known(callee.ty.target())?.clone();
        let Kind::Function(result, params) = &*function.kind else { return self.known(None) };
        let mut ty = result.unqualified();
        // The atomic built-ins give what their first argument points to.
        if let Some(Form::Symbol(symbol)) = callee.operands().first().map(|named| &named.kind) {
            let name = &self.unit.symbols[*symbol].name;
            let is_atomic = name.starts_with("__atomic_") || name.starts_with("__sync_");
            let is_test = name.contains("compare_exchange") || name.contains("bool");
            if let Some(object) = arguments.first().and_then(|first| first.ty.target()) {
                ty = if is_atomic && !is_test && object.record().is_none() {
                    object.unqualified()
                } else {
                    ty
                };
            }
        }
        let convert = |(position, argument): (usize, Expr)| match params.get(position) {
            Some(param) => self.converted(argument, param),
            None => argument,
        };
        let arguments = arguments.into_iter().enumerate().map(convert).collect();
        Ok(Expr { at: callee.at, kind: Form::Call(callee.into(), arguments), ty })
    }

    pub(super) fn size_of(&mut self, ty: &Type, at: At) -> Parsed<Expr> {
        let ((element, lengths), size_t) = (ty.elements(), self.unit.target.size_t());
        let count = lengths.iter().try_fold(1u64, |count, length| match length {
            Length::Known(length) => count.checked_mul(*length),
            Length::Variable(_) => Some(count),
            Length::Open | Length::Unknown => None,
        });
        let kind = match element.record().filter(|&record| self.unit.own(record).is_some()) {
            Some(record) => Form::SizeOf(record, count),
            None => match count.zip(self.unit.bytes(element)) {
                Some((count, bytes)) => Form::Integer(i128::from(count) * i128::from(bytes)),
                None => Form::Number,
            },
        };
        let mut size = Expr { kind, ty: size_t.clone(), at };
        for length in lengths {
            if let Length::Variable(local) = length {
                let bound = Expr { kind: Form::Local(local), ty: size_t.clone(), at };
                size = self.combine(Infix::Binary(Operator::Multiply), size, bound, at)?;
            }
        }
        Ok(size)
    }

    /// No order of fields changes it.
    pub(super) fn align_of(&self, ty: &Type, at: At) -> Expr {
        let layout = ty.record().and_then(|record| self.unit.records[record].layout.as_ref());
        let kind = layout.map_or(Form::Number, |layout| Form::Integer(layout.align.into()));
        Expr { kind, ty: self.unit.target.size_t(), at }
    }
}
