//! What a test says of the numbers and the tagged objects in it, on each of its two sides.

use super::recent::Recent;
use super::statements::{Lowering, State};
use crate::c::tree::*;
use crate::c::types::Type;
use crate::code::{self, *};

/// A side of a comparison, or what a `switch` tests.
#[derive(Clone)]
pub struct Tested<'a> {
    pub value: Var,
    /// Without the conversions that keep its value.
    pub expr: &'a Expr,
}

/// A size that no allocation can have.
const HUGE: i128 = 1 << 62;

/// Whether this is `SIZE_MAX`, `SIZE_MAX / n` or `SIZE_MAX - n`. A test against that only turns down
/// what cannot be allocated.
fn is_overflow_limit(expr: &Expr) -> bool {
    let limit = match &expr.without_casts().kind {
        Form::Binary(Operator::Divide | Operator::Subtract, limit, _) => limit,
        _ => expr,
    };
    limit.constant() >= Some(HUGE) && !limit.ty.is_pointer()
}

impl<'a> Lowering<'a, '_> {
    /// Lowers a test, and gives the states in which it holds and in which it fails.
    pub fn branch(&mut self, test: &'a Expr) -> (State, State) {
        self.end_run();
        match &test.kind {
            &Form::Integer(value) => {
                let (taken, other) = (self.leave(), self.state.clone());
                if value != 0 { (taken, other) } else { (other, taken) }
            }
            Form::Not(inner) => {
                let (holds, fails) = self.branch(inner);
                (fails, holds)
            }
            Form::Cast(inner)
                if matches!(
                    inner.kind,
                    Form::Compare(..) | Form::Not(_) | Form::And(..) | Form::Or(..)
                ) =>
            {
                self.branch(inner)
            }
            Form::And(left, right) | Form::Or(left, right) => {
                let is_and = matches!(test.kind, Form::And(..));
                let by_outcome =
                    |(holds, fails)| if is_and { (holds, fails) } else { (fails, holds) };
                let (goes_on, decided) = by_outcome(self.branch(left));
                self.state = goes_on;
                let (both, decided_later) = by_outcome(self.branch(right));
                self.arrive(vec![decided, decided_later], false);
                by_outcome((both, self.leave()))
            }
            Form::Compare(_, left, right)
                if is_overflow_limit(left) || is_overflow_limit(right) =>
            {
                for side in [left, right] {
                    let by = side.without_casts().operands().pop();
                    self.value(by.filter(|_| is_overflow_limit(side)).unwrap_or(side));
                }
                (self.state.clone(), self.leave())
            }
            Form::Compare(relation, left, right) => {
                let (left, right) = (self.tested(left), self.tested(right));
                self.both_ways(*relation, left, right, test.at)
            }
            _ => {
                let (tested, zero) = (self.tested(test), self.number(Range::ZERO, test.at));
                if test.ty.integer().is_some() {
                    self.push(test.at, Op::Compare(tested.value, zero, false));
                }
                let before = self.state.clone();
                self.assume_among(&tested, &[Some(0)], false);
                let holds = std::mem::replace(&mut self.state, before);
                self.assume_among(&tested, &[Some(0)], true);
                (holds, self.leave())
            }
        }
    }

    fn both_ways(
        &mut self,
        relation: Relation,
        left: Tested<'a>,
        right: Tested<'a>,
        at: At,
    ) -> (State, State) {
        if left.value != NOTHING && right.value != NOTHING {
            self.push(at, Op::Compare(left.value, right.value, relation.is_order()));
        }
        let before = self.state.clone();
        let [holds, fails] = [relation, relation.negated()].map(|relation| {
            self.state = before.clone();
            for (side, relation, other) in
                [(&left, relation, &right), (&right, relation.swapped(), &left)]
            {
                self.note_limit(side.expr, relation, other.expr.constant());
                match other.expr.constant().filter(|_| !relation.is_order()) {
                    Some(value) => {
                        self.assume_among(side, &[Some(value)], relation == Relation::Equal)
                    }
                    None => self.narrow(side, relation, other.value),
                }
            }
            self.leave()
        });
        (holds, fails)
    }

    pub fn tested(&mut self, expr: &'a Expr) -> Tested<'a> {
        let (value, mut inner) = (self.value(expr), expr);
        loop {
            inner = match &inner.kind {
                Form::Cast(from)
                    if from
                        .ty
                        .integer()
                        .zip(inner.ty.integer())
                        .is_some_and(|(old, new)| old.bytes <= new.bytes) =>
                {
                    from
                }
                Form::Assign(target, _) | Form::Update { target, gives_old: false, .. } => target,
                _ => return Tested { value, expr: inner },
            };
        }
    }

    fn replace(&mut self, local: usize, at: At, narrower: impl FnOnce(Var, Var) -> Op) {
        let wider = self.state.locals[local];
        self.state.locals[local] = self.emit(at, |to| narrower(to, wider));
        self.wider.insert(self.state.locals[local], wider);
    }

    fn narrow(&mut self, side: &Tested, relation: Relation, bound: Var) {
        let local = self.register(side.expr).filter(|_| side.expr.ty.integer().is_some());
        if let Some(local) = local.filter(|_| relation != Relation::Unequal) {
            self.replace(local, side.expr.at, |to, wider| Op::Narrow(to, wider, relation, bound));
        }
    }

    /// Goes on where a value is one of these, or else none of them.
    pub fn assume_among(&mut self, side: &Tested<'a>, values: &[Option<i128>], is_among: bool) {
        // Other values may compare equal to one that was converted.
        let plain = |value: &Option<i128>| {
            i32::try_from((*value)?).ok().filter(|value| *value >= 0).map(i64::from)
        };
        let known: Vec<i64> = values.iter().filter_map(plain).collect();
        if side.expr.ty.integer().is_none() || (is_among && known.len() < values.len()) {
            return;
        }
        if let (true, &[value]) = (is_among && self.register(side.expr).is_some(), &known[..]) {
            let bound = self.number(Range::of(value), side.expr.at);
            self.narrow(side, Relation::Equal, bound);
        }
        let tags = if is_among { Tags::Only(known) } else { Tags::Except(known) };
        self.note_guard(side.expr, &tags);
        self.note_kind(side, &tags);
        let Some((pointer, path)) = self.field_behind(side.expr) else { return };
        match self.register(pointer) {
            Some(local) => {
                self.replace(local, side.expr.at, |to, wider| Op::Select(to, wider, path, tags))
            }
            None => {
                let tagged = self.key(pointer).map(|key| Recent::Tagged(key, path, tags));
                tagged.into_iter().for_each(|tagged| self.remember(tagged))
            }
        }
    }

    /// In `handle(int kind, void *data)`, a test of the one says which calls the other comes from.
    fn note_kind(&mut self, side: &Tested, tags: &Tags) {
        let Body { params, locals, .. } = self.body;
        if !self.register(side.expr).is_some_and(|local| params.contains(&local)) {
            return;
        }
        for &param in params {
            if locals[param].ty.target().is_some_and(Type::is_void) && !self.is_in_memory(param) {
                self.replace(param, side.expr.at, |to, all| {
                    Op::When(to, all, side.value, tags.clone())
                });
            }
        }
    }

    /// The pointer and the fields of `p->a.b`.
    fn field_behind(&self, expr: &'a Expr) -> Option<(&'a Expr, Vec<code::Field>)> {
        let Form::Member(outer, record, field) = &expr.kind else { return None };
        let field = self
            .own_field(*record, *field)
            .filter(|_| !self.gathering.parsed.records[*record].is_union)?;
        let (pointer, mut path) = match &outer.kind {
            Form::Deref(pointer) => (pointer.without_casts(), Vec::new()),
            _ => self.field_behind(outer)?,
        };
        path.push(field);
        Some((pointer, path))
    }
}
