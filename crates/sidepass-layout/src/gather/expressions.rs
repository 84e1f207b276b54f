//! Lowers expressions to ops. A cast between pointers is no op: only what is done through it counts.

use super::statements::Lowering;
use crate::c::tree::*;
use crate::c::types::{Kind, Length, Rank, RecordIndex, Type};
use crate::code::{self, *};
use crate::facts::Cause;
use crate::order::LOOP_WEIGHT;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// Also where only the address is taken.
    Both,
}

impl<'a> Lowering<'a, '_> {
    pub fn value(&mut self, expr: &'a Expr) -> Var {
        let at = expr.at;
        if let Some((key, one)) = &self.receiver
            && expr.ty.is_pointer()
            && !matches!(expr.kind, Form::Cast(_))
            && self.key(expr).as_ref() == Some(key)
        {
            return *one;
        }
        match &expr.kind {
            Form::Integer(0) if expr.ty.is_pointer() => NOTHING,
            &Form::Integer(value) => {
                if expr.ty.is_pointer() {
                    let number = self.number(Range::of(value as i64), at);
                    self.emit(at, |to| Op::Point(to, number))
                } else {
                    self.number(Range::saturated(value), at)
                }
            }
            Form::Number => self.number(Range::ANY, at),
            Form::Old => self.old.last().copied().unwrap_or(NOTHING),
            &Form::SizeOf(record, count) => {
                let record =
                    self.gathering.parsed.own(record).expect("only own structs have such a size");
                let count = count.map_or(Range::NATURAL, |count| Range::of(count as i64));
                self.emit(at, |to| Op::Size(to, record, count))
            }
            Form::OffsetOf(path) => {
                // `container_of` keeps a null pointer null only for a first member.
                self.keep_if_first(path, at);
                let path: Vec<_> = path
                    .iter()
                    .filter_map(|&(record, field)| self.own_field(record, field))
                    .collect();
                path.iter().for_each(|&field| self.note_use(field, Access::Both));
                self.emit(at, |to| Op::Offset(to, path))
            }
            &Form::Local(local) if !self.is_in_memory(local) => self.state.locals[local],
            Form::Local(_)
            | Form::Symbol(_)
            | Form::Member(..)
            | Form::Deref(_)
            | Form::Literal(_)
            | Form::Text(_) => {
                self.note_freed_holder(expr);
                let address = self.address(expr, Access::Read);
                let value = self.load(address, expr);
                self.select_recent(expr, value)
            }
            Form::AddressOf(_) | Form::Step { .. } => {
                let address = self.pointer(expr, Access::Both);
                self.note_null_holder(expr, address);
                address
            }
            Form::Cast(inner) => {
                let value = self.value(inner);
                self.convert(value, inner, &expr.ty)
            }
            Form::Binary(_, left, right) if left.ty.is_pointer() => {
                self.difference(left, right, at)
            }
            Form::Binary(operator, left, right) => {
                if let Some((number, most)) = rounded_up(expr) {
                    let (number, more) = (self.value(number), self.number(Range(0, most), at));
                    return self.arithmetic(Operator::Add, number, more, &expr.ty, at);
                }
                let [left, right] = [left, right].map(|operand| match operand.constant() {
                    Some(bits) if *operator != Operator::Divide => {
                        self.number(Range::of(bits as i64), at)
                    }
                    _ => self.value(operand),
                });
                self.arithmetic(*operator, left, right, &expr.ty, at)
            }
            Form::Compare(..) | Form::Not(_) | Form::And(..) | Form::Or(..) => {
                let (holds, fails) = self.branch(expr);
                self.arrive(vec![holds, fails], true);
                self.number(Range(0, 1), at)
            }
            Form::Choose(test, then, other) => self.choose(test, then.as_deref(), other),
            Form::Comma(first, second) => {
                self.value(first);
                self.value(second)
            }
            Form::Assign(target, value) => {
                let assigned = self.value(value);
                self.note_tag(target, value.constant());
                self.assign(target, assigned);
                assigned
            }
            Form::Update { target, value, gives_old } => self.update(target, value, *gives_old),
            Form::Call(callee, arguments) => self.call(expr, callee, arguments),
            Form::VaArg(list) => {
                let (list, class) = (self.value(list), self.class(&expr.ty));
                let mut others: Vec<String> = Vec::new();
                for ty in &self.body.va_args {
                    others.extend(self.class(ty).name().filter(|name| !others.contains(name)));
                }
                self.emit(at, |to| Op::Extra(Argument(to, class), list, others))
            }
            Form::Block(statements, value) => {
                statements.iter().for_each(|statement| self.statement(statement));
                value.as_ref().map_or(NOTHING, |value| self.value(value))
            }
        }
    }

    fn choose(&mut self, test: &'a Expr, then: Option<&'a Expr>, other: &'a Expr) -> Var {
        let tested = if then.is_none() { self.value(test) } else { NOTHING };
        let (holds, fails) =
            if then.is_none() { (self.state.clone(), self.leave()) } else { self.branch(test) };
        if then.is_none() {
            let zero = self.number(Range::ZERO, test.at);
            self.push(test.at, Op::Compare(tested, zero, false));
        }
        self.state = holds;
        let (first, first_end) = (then.map_or(tested, |then| self.value(then)), self.leave());
        self.state = fails;
        let (second, second_end) = (self.value(other), self.leave());
        self.arrive(vec![first_end, second_end], true);
        self.union(&[first, second], test.at)
    }

    pub fn arithmetic(
        &mut self,
        operator: Operator,
        left: Var,
        right: Var,
        ty: &Type,
        at: At,
    ) -> Var {
        let result = self.emit(at, |to| Op::Binary(to, operator, left, right));
        if ty.integer().is_some() { result } else { self.with_any_number(result, at) }
    }

    /// The struct that holds the field whose address an expression is, and where that struct lies.
    fn holder_of(&self, pointer: &'a Expr) -> Option<(RecordIndex, &'a Expr)> {
        let Form::AddressOf(field) = &pointer.without_casts().kind else { return None };
        if let Form::Member(_, record, _) = field.kind { Some((record, field)) } else { None }
    }

    fn difference(&mut self, left: &'a Expr, right: &'a Expr, at: At) -> Var {
        let element =
            left.ty.target().map_or(Element::Bytes(1), |target| self.gathering.element(target));
        // `(char *)&p->field - (char *)p` is an offset, even if `p` is null.
        if let Some((record, field)) = self
            .holder_of(left)
            .filter(|(_, field)| !field.ty.is_array() || element == Element::Bytes(1))
        {
            let (mut path, mut whole) = (Vec::new(), field);
            while let Form::Member(outer, record, field) = &whole.kind {
                path.insert(0, self.own_field(*record, *field));
                whole = outer;
            }
            let start = self.key(right.without_casts());
            let is_offset = element == Element::Bytes(1)
                && start.is_some()
                && start == self.key(whole).map(address_key);
            match path.into_iter().collect::<Option<Vec<_>>>().filter(|_| is_offset) {
                Some(path) => return self.emit(at, |to| Op::Offset(to, path)),
                None if field.ty.is_array() => {}
                None => self.gathering.refuse(
                    record,
                    Cause::FieldAddress.because("the address of a field is subtracted"),
                    at,
                ),
            }
        }
        let (left, right) = (self.value(left), self.value(right));
        self.emit(at, |to| Op::Difference(to, left, right, element))
    }

    fn convert(&mut self, value: Var, from: &'a Expr, to: &Type) -> Var {
        let at = from.at;
        match (&*from.ty.kind, &*to.kind) {
            (Kind::Pointer(outer), Kind::Pointer(inner)) => {
                self.cast_to_base(value, outer, inner, at)
            }
            (_, Kind::Pointer(_)) => self.emit(at, |to| Op::Point(to, value)),
            (_, Kind::Integer(integer)) if integer.rank == Rank::Bool => {
                let zero = self.number(Range::ZERO, at);
                self.push(at, Op::Compare(value, zero, false));
                self.number(Range(0, 1), at)
            }
            (Kind::Pointer(_), Kind::Integer(_)) => {
                if let Some((record, _)) = self.holder_of(from) {
                    self.note_null_base(record, from);
                }
                value
            }
            (Kind::Integer(old), Kind::Integer(new)) => {
                let holds_all = (new.bytes > old.bytes && (new.is_signed || !old.is_signed))
                    || (new.bytes, new.is_signed) == (old.bytes, old.is_signed);
                match holds_all || new.bytes >= 8 {
                    true => value,
                    false => self.emit(at, |to| {
                        Op::Truncate(to, value, 8 * new.bytes as u32, new.is_signed)
                    }),
                }
            }
            (_, Kind::Void) => NOTHING,
            (Kind::Integer(_), _) => {
                self.push(at, Op::Observe(value));
                self.number(Range::ANY, at)
            }
            _ => self.with_any_number(value, at),
        }
    }

    /// A float is any number, and may carry an address in its bits.
    fn with_any_number(&mut self, value: Var, at: At) -> Var {
        let any = self.number(Range::ANY, at);
        self.union(&[value, any], at)
    }

    /// `(size_t)&p->field` is an offset if `p` is null, and nothing follows a null pointer.
    fn note_null_base(&mut self, record: RecordIndex, address: &'a Expr) {
        if address.walk().any(|inner| matches!(inner.kind, Form::Deref(_))) {
            let reason = Cause::FieldAddress.because("the address of a field becomes an integer");
            self.gathering.refuse(record, reason, address.at);
        }
    }

    /// `&p->base` is null if `p` is, as long as that member is first. Any other gives its offset.
    fn note_null_holder(&mut self, address: &'a Expr, value: Var) {
        let (mut path, mut inner) = (Vec::new(), address);
        let holder = loop {
            inner = match &inner.kind {
                &Form::Member(ref outer, record, field) => {
                    path.push((record, field));
                    outer
                }
                Form::AddressOf(object) => object,
                Form::Step { pointer, count, .. } if count.constant() == Some(0) => pointer,
                Form::Deref(pointer)
                    if matches!(pointer.kind, Form::AddressOf(_) | Form::Step { .. }) =>
                {
                    pointer
                }
                Form::Deref(pointer) => break pointer,
                _ => return,
            };
        };
        let is_null =
            self.register(holder).is_some_and(|local| self.state.locals[local] == NOTHING);
        for &(record, _) in path.iter().filter(|_| is_null) {
            let reason = Cause::FieldAddress.because("a field of a null pointer is addressed");
            self.gathering.refuse(record, reason, address.at);
        }
        let outermost = path.last().and_then(|&(record, field)| self.own_field(record, field));
        if let Some(field) = outermost.filter(|_| path.iter().any(|(_, field)| *field != 0)) {
            self.push(address.at, Op::Unbased(value, field));
        }
        self.keep_if_first(&path, address.at);
    }

    fn keep_if_first(&mut self, path: &[(RecordIndex, usize)], at: At) {
        let records = &self.gathering.parsed.records;
        if path.iter().all(|&(record, field)| field == 0 || records[record].is_union) {
            path.iter().for_each(|&(record, _)| self.gathering.keep_first(record, at));
        }
    }

    /// A cast to the struct that another starts with is the address of that first member.
    fn cast_to_base(&mut self, value: Var, outer: &Type, inner: &Type, at: At) -> Var {
        let records = &self.gathering.parsed.records;
        let first = |record: &RecordIndex| records[*record].fields.first()?.ty.record();
        let chain: Vec<RecordIndex> = std::iter::successors(outer.record(), first).collect();
        let depth = chain.iter().position(|&record| Some(record) == inner.record()).unwrap_or(0);
        chain[..depth].iter().fold(value, |pointer, &record| {
            self.gathering.keep_first(record, at);
            self.field(pointer, record, 0, Access::Both, at)
        })
    }

    pub fn own_field(&self, record: RecordIndex, field: usize) -> Option<code::Field> {
        Some((self.gathering.parsed.own(record)?, field as u32))
    }

    fn note_use(&mut self, (record, field): code::Field, access: Access) {
        let member = &mut self.gathering.unit.records[record as usize].members[field as usize];
        member.heat =
            member.heat.saturating_add(LOOP_WEIGHT.pow(self.continues.len().min(6) as u32));
        member.is_read |= access != Access::Write;
        member.is_written |= access != Access::Read;
    }

    pub fn field(
        &mut self,
        object: Var,
        record: RecordIndex,
        field: usize,
        access: Access,
        at: At,
    ) -> Var {
        if let Some(field) = self.own_field(record, field) {
            self.note_use(field, access);
            return self.emit(at, |to| Op::Field(to, object, field));
        }
        let layout = self.gathering.parsed.records[record].layout.as_ref();
        let offset =
            self.number(Range::of(layout.map_or(0, |layout| layout.fields[field].0 as i64)), at);
        self.emit(at, |to| Op::Step(to, object, offset, Element::Bytes(1), Stride::Forward))
    }

    fn pointer(&mut self, expr: &'a Expr, access: Access) -> Var {
        match &expr.kind {
            Form::AddressOf(object) => self.address(object, access),
            Form::Step { pointer, count, is_back } => {
                let (start, mut count) = (self.pointer(pointer, access), self.value(count));
                let stride = match &pointer.kind {
                    _ if *is_back => Stride::Back,
                    Form::AddressOf(array) if is_decayed(pointer, array) && is_named(array) => {
                        Stride::Index
                    }
                    // A pointer to an array may lead anywhere, so only its own type bounds the index.
                    Form::AddressOf(array) => {
                        if let Kind::Array(_, Length::Known(length @ 2..)) = *array.ty.kind
                            && is_decayed(pointer, array)
                        {
                            let end = self.number(Range::of(length as i64), expr.at);
                            let relation = if access == Access::Both {
                                Relation::AtMost
                            } else {
                                Relation::Less
                            };
                            let any = count;
                            count = self.emit(expr.at, |to| Op::Narrow(to, any, relation, end));
                        }
                        Stride::Forward
                    }
                    _ => Stride::Forward,
                };
                self.step(start, count, &pointer.ty, stride, expr.at)
            }
            _ => self.value(expr),
        }
    }

    pub fn step(&mut self, start: Var, count: Var, pointer: &Type, stride: Stride, at: At) -> Var {
        let element =
            pointer.target().map_or(Element::Bytes(1), |target| self.gathering.element(target));
        if let (NOTHING, Element::Records(record, _), true) =
            (start, element, self.continues.is_empty())
        {
            let reason = Cause::Size.because("a null pointer to it is moved");
            self.gathering.unit.refusals.push((record, reason, self.gathering.site(at)));
        }
        self.emit(at, |to| Op::Step(to, start, count, element, stride))
    }

    pub fn address(&mut self, object: &'a Expr, access: Access) -> Var {
        let at = object.at;
        match &object.kind {
            &Form::Local(local) => self.state.locals[local],
            &Form::Symbol(symbol) => {
                let number = self.gathering.number(symbol);
                self.emit(at, |to| Op::Symbol(to, number))
            }
            Form::Text(format) => {
                let length = match *object.ty.kind {
                    Kind::Array(_, Length::Known(length)) => length as u32,
                    _ => 0,
                };
                self.emit(at, |to| Op::Literal(to, length, format.clone()))
            }
            Form::Deref(pointer) => self.pointer(pointer, access),
            &Form::Member(ref outer, record, field) => {
                let whole = self.address(outer, access);
                match self
                    .own_field(record, field)
                    .filter(|_| self.gathering.parsed.records[record].is_union)
                {
                    Some(member) => {
                        self.note_use(member, access);
                        self.variant(whole, outer, member, access, at)
                    }
                    None => {
                        if access == Access::Both {
                            self.note_tag(object, None);
                        }
                        self.field(whole, record, field, access, at)
                    }
                }
            }
            _ if self.gathering.own(&object.ty).is_some()
                && !matches!(object.kind, Form::Literal(_)) =>
            {
                self.value(object)
            }
            _ => {
                let element = self.gathering.element(&object.ty);
                let temporary = self.emit(at, |to| Op::Object(to, element, false));
                match &object.kind {
                    Form::Literal(parts) => self.initialize(temporary, parts),
                    _ => {
                        let value = self.value(object);
                        self.push(at, Op::Store(temporary, value, Scalar(0, 1)));
                    }
                }
                temporary
            }
        }
    }

    pub fn scalar(&self, ty: &Type) -> Scalar {
        let parsed = self.gathering.parsed;
        let bytes = parsed.bytes(ty).unwrap_or(1);
        match &*ty.kind {
            Kind::Record(record) => Scalar(
                bytes,
                parsed.records[*record].layout.as_ref().map_or(1, |layout| layout.align),
            ),
            Kind::Float(name, _) if name.starts_with("complex") => Scalar(bytes, bytes / 2),
            _ => Scalar(bytes, bytes),
        }
    }

    fn scalar_of(&self, object: &Expr) -> Scalar {
        match object.kind {
            Form::Member(_, record, _) if self.gathering.parsed.own(record).is_some() => {
                Scalar(0, 1)
            }
            _ if self.scanned.is_some() && self.key(object) == self.scanned => Scalar(0, 1),
            _ => self.scalar(&object.ty),
        }
    }

    fn load(&mut self, address: Var, object: &Expr) -> Var {
        let ty = &object.ty;
        if self.gathering.own(ty).is_some() || ty.is_array() || ty.is_function() || ty.is_void() {
            return address;
        }
        let scalar = self.scalar_of(object);
        self.emit(object.at, |to| Op::Load(to, address, scalar, ty.integer().is_some()))
    }

    /// What a field keeps of a value, which may be less if it is a bit-field.
    pub fn fitted(&mut self, value: Var, field: Option<(RecordIndex, usize)>, at: At) -> Var {
        let records = &self.gathering.parsed.records;
        let bits = field.and_then(|(record, field)| {
            let integer = records[record].fields[field].ty.integer()?;
            Some((records[record].layout.as_ref()?.fields[field].1?, integer))
        });
        // An enumeration may have either sign.
        bits.map_or(value, |(bits, integer)| {
            self.emit(at, |to| Op::Truncate(to, value, bits, integer.is_signed))
        })
    }

    fn store(&mut self, address: Var, target: &Expr, value: Var) {
        let field = if let Form::Member(_, record, field) = target.kind {
            Some((record, field))
        } else {
            None
        };
        let value = self.fitted(value, field, target.at);
        self.note_store(target);
        self.forget_guards_for(target);
        match self.gathering.own(&target.ty) {
            Some(record) => self.push(target.at, Op::Assign(address, value, record)),
            None => self.push(target.at, Op::Store(address, value, self.scalar_of(target))),
        }
    }

    /// Gives a local a value, whether or not it lives in memory.
    pub fn assign_local(&mut self, local: usize, value: Var, at: At) {
        if self.is_in_memory(local) {
            let ty = self.body.locals[local].ty.clone();
            self.store(self.state.locals[local], &Expr { kind: Form::Local(local), ty, at }, value);
        } else if self.body.is_tangled {
            self.state.recent.clear();
            self.state.guards.clear();
            self.push(at, Op::Copy(self.state.locals[local], value));
        } else {
            self.state.locals[local] = value;
        }
    }

    pub fn assign(&mut self, target: &'a Expr, value: Var) {
        if let Form::Local(local) = target.kind {
            return self.assign_local(local, value, target.at);
        }
        let address = self.address(target, Access::Write);
        self.store(address, target, value);
    }

    fn update(&mut self, target: &'a Expr, value: &'a Expr, gives_old: bool) -> Var {
        let (at, register) = (target.at, self.register(target));
        let is_local = matches!(target.kind, Form::Local(_));
        let address = if is_local { NOTHING } else { self.address(target, Access::Both) };
        let old = if is_local {
            self.value(target)
        } else {
            let any = self.load(address, target);
            self.select_recent(target, any)
        };
        self.old.push(old);
        let mut new = self.value(value);
        self.old.pop();
        let (is_up, by) = match &value.without_casts().kind {
            Form::Step { count, is_back, .. } => (Some(!is_back), count.constant()),
            Form::Binary(Operator::Add, _, by) => (Some(true), by.constant()),
            Form::Binary(Operator::Subtract, _, by) => (Some(false), by.constant()),
            _ => (None, None),
        };
        let repeats = register
            .is_none_or(|local| !self.continues.is_empty() && !self.counted.contains(&local));
        match is_up.filter(|_| repeats) {
            Some(true) if self.scans_text && is_local && by == Some(1) => {
                new = self.emit(at, Op::Length);
                if target.ty.is_pointer() {
                    new = self.step(old, new, &target.ty, Stride::Forward, at);
                }
            }
            // It gets to its limit at once. Should it get beyond, the solver widens it.
            Some(true) if let Some(limit) = self.limit_of(target) => {
                let limit = self.number(Range::of(limit), at);
                new = self.union(&[new, limit], at);
            }
            Some(is_up) => new = self.emit(at, |to| Op::Grow(to, new, is_up)),
            None => {}
        }
        match target.kind {
            Form::Local(local) => self.assign_local(local, new, at),
            _ => self.store(address, target, new),
        }
        if gives_old { old } else { new }
    }

    /// A text that is the same for two expressions only if they mean the same here.
    pub fn key(&self, expr: &Expr) -> Option<String> {
        Some(match &expr.kind {
            Form::Integer(value) => value.to_string(),
            &Form::Local(local) => {
                format!("{local}v{}", self.origins(self.state.locals[local]).last()?)
            }
            Form::Symbol(symbol) => format!("s{symbol}"),
            Form::Member(outer, record, field) => {
                format!("({}).{record}.{field}", self.key(outer)?)
            }
            Form::Deref(pointer) => format!("*{}", self.key(pointer)?),
            Form::AddressOf(object) => address_key(self.key(object)?),
            Form::Cast(inner) => self.key(inner)?,
            Form::Step { pointer, count, is_back } => {
                format!("({} {is_back} {})", self.key(pointer)?, self.key(count)?)
            }
            Form::Binary(operator, left, right) => {
                format!("({} {operator:?} {})", self.key(left)?, self.key(right)?)
            }
            _ => return None,
        })
    }
}

fn address_key(object: String) -> String {
    object.strip_prefix('*').map_or_else(|| format!("&{object}"), str::to_owned)
}

/// Whether an array is a variable, a field or a row of one, and not what some pointer leads to.
fn is_named(array: &Expr) -> bool {
    let Form::Deref(row) = &array.kind else { return true };
    let start = if let Form::Step { pointer, .. } = &row.kind { pointer } else { row };
    matches!(&start.kind, Form::AddressOf(rows) if is_named(rows))
}

/// `(n + 15) & ~15` and `(n + 15) / 16 * 16`, as `n` and the most that is added to it.
fn rounded_up(expr: &Expr) -> Option<(&Expr, i64)> {
    let operands = |expr, wanted| match &Expr::without_casts(expr).kind {
        Form::Binary(operator, left, right) if *operator == wanted => {
            Some((&**left, right.constant()? as i64))
        }
        _ => None,
    };
    let (sum, most) = match operands(expr, Operator::BitAnd) {
        Some((sum, mask)) => (sum, !mask),
        None => {
            let (quotient, unit) = operands(expr, Operator::Multiply)?;
            (
                operands(quotient, Operator::Divide).filter(|(_, by)| *by == unit)?.0,
                unit.checked_sub(1)?,
            )
        }
    };
    let (sum, less) = operands(sum, Operator::Subtract).unwrap_or((sum, 0));
    let (number, more) = operands(sum, Operator::Add)?;
    (most > 0 && more.checked_sub(less) == Some(most)).then_some((number, most))
}

/// Whether a pointer is to the first element of an array, and not to the whole.
fn is_decayed(pointer: &Expr, array: &Expr) -> bool {
    pointer
        .ty
        .target()
        .is_some_and(|target| target.elements().1.len() < array.ty.elements().1.len())
}
