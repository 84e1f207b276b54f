//! Loops, and how far the pointers in them get.
//!
//! A pointer that a loop steps may get anywhere, unless the loop is one of three kinds:
//! `while (n--) *p++` and `for (i = 0; i < n; i++) *p++` take `n` steps, `while (p < end)` stays
//! below `end`, and `while (*p)` stays in its string.

use super::statements::Lowering;
use crate::c::tree::*;
use crate::code::*;

fn conjuncts(test: &Expr) -> Vec<&Expr> {
    match &test.kind {
        Form::And(left, right) => [conjuncts(left), conjuncts(right)].concat(),
        _ => vec![test],
    }
}

/// An expression, and those in it that are evaluated whenever it is.
fn certain_parts(expr: &Expr) -> Vec<&Expr> {
    let mut operands = expr.operands();
    if matches!(expr.kind, Form::And(..) | Form::Or(..) | Form::Choose(..)) {
        operands.truncate(1);
    }
    [expr].into_iter().chain(operands.into_iter().flat_map(certain_parts)).collect()
}

/// The expressions of a statement, short of those in other loops and in statement expressions.
fn expressions(statement: &Stmt) -> Vec<&Expr> {
    match statement {
        Stmt::Expr(expr) => vec![expr],
        Stmt::Define(_, parts) => parts.iter().map(|part| &part.value).collect(),
        Stmt::Block(statements) => statements.iter().flat_map(expressions).collect(),
        Stmt::If(test, then, other) => [vec![test], expressions(then), expressions(other)].concat(),
        Stmt::Switch(value, body, _) => [vec![value], expressions(body)].concat(),
        _ => Vec::new(),
    }
}

/// The local that an expression moves by one, and whether that is upward.
fn counter(expr: &Expr) -> Option<(usize, bool)> {
    let Form::Update { target, value, .. } = &expr.kind else { return None };
    let Form::Local(local) = target.kind else { return None };
    match &value.without_casts().kind {
        Form::Step { count, is_back, .. } if count.constant() == Some(1) => Some((local, !is_back)),
        Form::Binary(operator @ (Operator::Add | Operator::Subtract), _, by)
            if by.constant() == Some(1) =>
        {
            Some((local, *operator == Operator::Add))
        }
        _ => None,
    }
}

/// Whether an expression is a character at a place that these locals move.
fn is_character(expr: &Expr, changed: &[usize]) -> bool {
    let moves = |expr: &Expr| matches!(expr.kind, Form::Local(local) if changed.contains(&local));
    matches!(expr.kind, Form::Deref(_)) && expr.ty.is_char() && expr.walk().any(moves)
}

/// Whether a test looks at one character of a string, and so fails at its end.
fn ends_at_text(test: &Expr, changed: &[usize]) -> bool {
    let is_character = |expr: &&Expr| is_character(expr, changed);
    let is_against_variable = matches!(&test.kind, Form::Compare(_, left, right) if left.constant().or(right.constant()).is_none());
    let holds_at_zero = match &test.kind {
        Form::Not(inner) => is_character(&inner.without_casts()),
        // A search for a delimiter is taken to find it.
        Form::Compare(relation, left, right) if *relation != Relation::Unequal => {
            right.constant().is_some_and(|right| relation.holds(0, right))
                && is_character(&left.without_casts())
        }
        _ => false,
    };
    test.walk().filter(is_character).count() == 1 && !is_against_variable && !holds_at_zero
}

impl<'a> Lowering<'a, '_> {
    pub fn repeat(
        &mut self,
        test: Option<&'a Expr>,
        step: Option<&'a Expr>,
        body: &'a Stmt,
        tests_first: bool,
        changed: &[usize],
    ) {
        self.end_run();
        self.state.recent.clear();
        self.state.guards.clear();
        let at = test.map_or(self.body.at, |test| test.at);
        let tests = test.map(conjuncts).unwrap_or_default();
        let scans_text = tests.iter().any(|test| ends_at_text(test, changed));
        let outer = (std::mem::replace(&mut self.scans_text, scans_text), self.counted.len());

        // What runs in every round that goes on to another.
        let always =
            test.filter(|_| tests.len() == 1).into_iter().chain(step).flat_map(certain_parts);
        let is_once = |local: usize| {
            changed.partition_point(|other| *other <= local)
                == changed.partition_point(|other| *other < local) + 1
        };
        let mut counters: Vec<_> =
            always.filter_map(counter).filter(|(local, _)| is_once(*local)).collect();
        if let (Stmt::Block(outer), false) = (body, self.may_continue(body)) {
            let statements = if let [Stmt::Block(inner)] = &outer[..] { inner } else { outer };
            let plain = statements.iter().filter_map(|found| {
                if let Stmt::Expr(expr) = found { counter(expr) } else { None }
            });
            counters.extend(plain.filter(|(local, _)| is_once(*local)));
        }
        let rounds = tests
            .iter()
            .filter(|_| tests_first)
            .find_map(|test| self.rounds(test, &counters, changed));
        let all = [expressions(body), Vec::from_iter(step)].concat();
        let steppers: Vec<_> = all.into_iter().flat_map(Expr::walk).filter_map(counter).collect();

        let (mut heads, mut ends) = (Vec::new(), Vec::new());
        for local in changed.chunk_by(|a, b| a == b).map(|same| same[0]) {
            if self.is_in_memory(local) || self.body.is_tangled {
                continue;
            }
            let (start, ty) = (self.state.locals[local], &self.body.locals[local].ty);
            let is_stepped = ty.is_pointer()
                && tests_first
                && is_once(local)
                && steppers.contains(&(local, true));
            let end = match (is_stepped, rounds) {
                (true, Some(rounds)) => Some(self.step(start, rounds, ty, Stride::Forward, at)),
                (true, None) => {
                    // Beside another test, `p != end` may never fail.
                    let is_limit = |test: &&&Expr| {
                        tests.len() == 1 || matches!(test.kind, Form::Compare(Relation::Less, ..))
                    };
                    let end = tests
                        .iter()
                        .filter(is_limit)
                        .find_map(|test| self.end_of(local, test, changed));
                    // Even with `!=`, it passes all that lies between the two.
                    end.inspect(|&end| self.push(at, Op::Compare(start, end, true)))
                }
                (false, _) => None,
            };
            self.state.locals[local] = self.union(&[start], at);
            match end {
                Some(end) => {
                    let back = self.number(Range(1, i64::MAX), at);
                    let before_end = self.step(end, back, ty, Stride::Within, at);
                    self.push(at, Op::Copy(self.state.locals[local], before_end));
                    self.counted.push(local);
                    ends.push((local, end));
                }
                None => heads.push((local, self.state.locals[local])),
            }
        }

        self.breaks.push(Vec::new());
        self.continues.push(Vec::new());
        let mut exits = Vec::new();
        let mut run_test = |this: &mut Self| {
            if let Some(test) = test {
                let fails;
                (this.state, fails) = this.branch(test);
                exits.push(fails);
            }
        };
        if tests_first {
            run_test(self);
        }
        let text_test = tests.iter().find(|test| tests_first && ends_at_text(test, changed));
        let character = text_test.and_then(|test| test.walk().find(|it| is_character(it, changed)));
        let scanned = character.and_then(|character| self.key(character));
        let outer_scanned = std::mem::replace(&mut self.scanned, scanned);
        self.statement(body);
        self.scanned = outer_scanned;
        let mut arrivals = self.continues.last_mut().map(std::mem::take).unwrap_or_default();
        arrivals.push(self.leave());
        self.arrive(arrivals, false);
        if let Some(step) = step {
            self.value(step);
        }
        if !tests_first {
            run_test(self);
        }
        for (local, head) in heads {
            self.push(at, Op::Copy(head, self.state.locals[local]));
        }
        self.continues.pop();
        exits.extend(self.breaks.pop().unwrap_or_default());
        self.leave();
        self.arrive(exits, true);
        for (local, end) in ends {
            self.state.locals[local] = self.union(&[self.state.locals[local], end], at);
        }
        self.scans_text = outer.0;
        self.counted.truncate(outer.1);
    }

    fn may_continue(&self, statement: &Stmt) -> bool {
        let in_block = |expr: &Expr| matches!(&expr.kind, Form::Block(inner, _) if inner.iter().any(|it| self.may_continue(it)));
        match statement {
            Stmt::Continue | Stmt::Goto(_) => true,
            Stmt::Expr(_) | Stmt::Define(..) => {
                expressions(statement).into_iter().flat_map(Expr::walk).any(in_block)
            }
            Stmt::Block(statements) => statements.iter().any(|inner| self.may_continue(inner)),
            Stmt::If(test, then, other) => {
                test.walk().any(in_block) || self.may_continue(then) || self.may_continue(other)
            }
            Stmt::Switch(value, body, _) => value.walk().any(in_block) || self.may_continue(body),
            _ => false,
        }
    }

    fn is_invariant(&self, expr: &Expr, changed: &[usize]) -> bool {
        let changes =
            |inner: &Expr| matches!(inner.kind, Form::Local(local) if changed.contains(&local));
        self.key(expr).is_some() && !expr.walk().any(changes)
    }

    /// How often a test can hold at most.
    fn rounds(
        &mut self,
        test: &'a Expr,
        counters: &[(usize, bool)],
        changed: &[usize],
    ) -> Option<Var> {
        let (left, bound) = match &test.kind {
            Form::Compare(Relation::Less, left, right) => (left, Some(right)),
            Form::Compare(Relation::Greater | Relation::Unequal, left, right)
                if right.constant() == Some(0) =>
            {
                (left, None)
            }
            _ => return self.counts(test, false, counters),
        };
        let start = self.counts(left, bound.is_some(), counters)?;
        let Some(bound) = bound else { return Some(start) };
        let end = self.is_invariant(bound, changed).then(|| self.value(bound))?;
        Some(self.emit(test.at, |to| Op::Binary(to, Operator::Subtract, end, start)))
    }

    /// The first value of a counter that moves this way.
    fn counts(&self, expr: &Expr, is_up: bool, counters: &[(usize, bool)]) -> Option<Var> {
        let local = match &expr.without_casts().kind {
            Form::Update { target, .. } => self.register(target)?,
            _ => self.register(expr.without_casts())?,
        };
        (expr.ty.integer().is_some() && counters.contains(&(local, is_up)))
            .then(|| self.state.locals[local])
    }

    /// What a test keeps a pointer below.
    fn end_of(&mut self, local: usize, test: &'a Expr, changed: &[usize]) -> Option<Var> {
        let Form::Compare(Relation::Less | Relation::Unequal, left, right) = &test.kind else {
            return None;
        };
        let is_end = self.register(left) == Some(local)
            && right.constant().is_none()
            && self.is_invariant(right, changed);
        is_end.then(|| self.value(right))
    }
}
