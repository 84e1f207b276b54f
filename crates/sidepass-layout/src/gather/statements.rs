//! Lowers a function's statements to ops.
//!
//! A scalar whose address is never taken gets a new variable at each assignment and behind each
//! test, so that `if (n > 16) n = 16` bounds `n`, and one `void *` can serve two types in turn.

use rustc_hash::FxHashMap;

use super::Gathering;
use super::conditions::Tested;
use super::expressions::Access;
use super::recent::Recent;
use super::variants::{Event, Known};
use crate::c::tree::*;
use crate::c::types::{Kind, Length};
use crate::code::{self, *};

/// What holds at one point of a function.
#[derive(Clone)]
pub struct State {
    /// For each local: its value or, if it lives in memory, its address.
    pub locals: Vec<Var>,
    pub guards: Vec<Known>,
    pub recent: Vec<Recent>,
    pub is_reachable: bool,
}

/// The states at the jumps to one place.
pub type Arrivals = Vec<State>;

pub struct Lowering<'a, 'g> {
    pub gathering: &'g mut Gathering<'a>,
    pub body: &'a Body,
    pub code: Code,
    pub places: Vec<(u32, u32, u32)>,
    pub state: State,
    pub breaks: Vec<Arrivals>,
    pub continues: Vec<Arrivals>,
    gotos: FxHashMap<&'a str, Arrivals>,
    /// For each open `switch`: the state at its start, what it tests, and its cases.
    switches: Vec<(State, Tested<'a>, &'a [Option<i128>])>,
    /// The variable that each narrower one was made from.
    pub wider: FxHashMap<Var, Var>,
    pub numbers: FxHashMap<Range, Var>,
    /// The key of a pointer that the current call is made apart for, and its variable.
    pub receiver: Option<(String, Var)>,
    /// The values that `Form::Old` stands for.
    pub old: Vec<Var>,
    /// The innermost loop ends at a character of a string.
    pub scans_text: bool,
    /// The key of that character, which is known to be in its string.
    pub scanned: Option<String>,
    /// The pointers whose steps the loops around have accounted for.
    pub counted: Vec<usize>,
    /// The writes to tags and unions since the last branch.
    pub run: Vec<Event>,
}

pub fn lower<'a>(
    gathering: &mut Gathering<'a>,
    symbol: &Symbol,
    body: &'a Body,
) -> (Code, Vec<(u32, u32, u32)>) {
    let result =
        if let Kind::Function(result, _) = &*symbol.ty.kind { gathering.own(result) } else { None };
    let mut this = Lowering {
        gathering,
        body,
        code: Code { result, variables: RESULT + 1, ..Code::default() },
        places: Vec::new(),
        state: State {
            locals: vec![NOTHING; body.locals.len()],
            guards: Vec::new(),
            recent: Vec::new(),
            is_reachable: true,
        },
        breaks: Vec::new(),
        continues: Vec::new(),
        gotos: FxHashMap::default(),
        switches: Vec::new(),
        wider: FxHashMap::default(),
        numbers: FxHashMap::default(),
        receiver: None,
        old: Vec::new(),
        scans_text: false,
        scanned: None,
        counted: Vec::new(),
        run: Vec::new(),
    };
    for (index, local) in body.locals.iter().enumerate() {
        let element = this.gathering.element(&local.ty);
        this.state.locals[index] = match &*local.ty.kind {
            Kind::Array(element, Length::Variable(_)) if element.is_char() => this.fresh(),
            _ if this.is_in_memory(index) => {
                this.emit(body.at, |to| Op::Object(to, element, local.is_aligned))
            }
            _ if body.is_tangled => this.fresh(),
            _ => this.number(Range::ZERO, body.at),
        };
    }
    for &local in &body.params {
        let (value, ty) = (this.fresh(), &body.locals[local].ty);
        this.code.params.push(Argument(value, this.class(ty)));
        // With no prototype, or with another, a caller passes a whole `int`.
        let narrow = ty.integer().filter(|integer| integer.bytes < 4);
        let value = narrow.map_or(value, |it| {
            this.emit(body.at, |to| Op::Truncate(to, value, 8 * it.bytes as u32, it.is_signed))
        });
        this.assign_local(local, value, body.at);
    }
    body.statements.iter().for_each(|statement| this.statement(statement));
    this.end_run();
    (this.code, this.places)
}

impl<'a> Lowering<'a, '_> {
    pub fn fresh(&mut self) -> Var {
        self.code.variables += 1;
        self.code.variables - 1
    }

    pub fn push(&mut self, at: At, op: Op) {
        let position = self.gathering.parsed.positions[at];
        self.code.ops.push(op);
        self.places.push((position.file, position.line, position.column));
    }

    pub fn emit(&mut self, at: At, op: impl FnOnce(Var) -> Op) -> Var {
        let result = self.fresh();
        self.push(at, op(result));
        result
    }

    pub fn number(&mut self, range: Range, at: At) -> Var {
        if let Some(&known) = self.numbers.get(&range) {
            return known;
        }
        let number = self.emit(at, |to| Op::Number(to, range));
        // A variable is also the key of its value, so two values that may differ share none.
        self.numbers.extend((range.0 == range.1).then_some((range, number)));
        number
    }

    pub fn is_in_memory(&self, local: usize) -> bool {
        let Local { ty, is_addressed, .. } = &self.body.locals[local];
        *is_addressed || matches!(*ty.kind, Kind::Array(..) | Kind::Record(_) | Kind::VaList)
    }

    /// The local that an expression is, if each of its values has a variable of its own.
    pub fn register(&self, expr: &Expr) -> Option<usize> {
        match expr.kind {
            Form::Local(local) if !self.is_in_memory(local) && !self.body.is_tangled => Some(local),
            _ => None,
        }
    }

    pub fn union(&mut self, values: &[Var], at: At) -> Var {
        let all = self.fresh();
        values.iter().for_each(|&value| self.push(at, Op::Copy(all, value)));
        all
    }

    /// A variable, and those that tests have narrowed it from.
    pub fn origins(&self, value: Var) -> impl Iterator<Item = Var> {
        std::iter::successors(Some(value), |value| self.wider.get(value).copied())
    }

    /// Leaves the current point for another, with the state that it had.
    pub fn leave(&mut self) -> State {
        self.end_run();
        let state = self.state.clone();
        self.state.is_reachable = false;
        state
    }

    /// Goes on where all these arrive. Behind a whole `if`, its tests are of no more use.
    pub fn arrive(&mut self, mut states: Arrivals, forgets_tests: bool) {
        self.end_run();
        if states.iter().any(|state| state.is_reachable) {
            states.retain(|state| state.is_reachable);
        }
        let Some(mut merged) = states.pop() else { return };
        for local in 0..merged.locals.len() {
            if states.iter().all(|state| state.locals[local] == merged.locals[local]) {
                continue;
            }
            let mut values: Vec<Var> =
                states.iter().chain([&merged]).map(|state| state.locals[local]).collect();
            values.sort_unstable();
            values.dedup();
            let is_common = |origin: &Var| {
                values.iter().all(|&value| self.origins(value).any(|other| other == *origin))
            };
            let common = self.origins(values[0]).find(is_common);
            merged.locals[local] = common.filter(|_| forgets_tests).unwrap_or_else(|| {
                let either = self.union(&values, self.body.at);
                self.wider.extend(common.map(|common| (either, common)));
                either
            });
        }
        states.iter().for_each(|state| Known::merge(&mut merged.guards, &state.guards));
        merged.recent.retain(|recent| states.iter().all(|state| state.recent.contains(recent)));
        self.state = merged;
    }

    pub fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Expr(expr) => drop(self.value(expr)),
            Stmt::Define(variable, parts) => self.define(variable, parts),
            Stmt::Bound(bound) => {
                let value = self.value(bound);
                self.push(bound.at, Op::Observe(value));
            }
            Stmt::Block(statements) => statements.iter().for_each(|inner| self.statement(inner)),
            Stmt::If(test, then, other) => {
                let (holds, fails) = self.branch(test);
                let ends = [(holds, then), (fails, other)].map(|(state, arm)| {
                    self.state = state;
                    self.statement(arm);
                    self.leave()
                });
                self.arrive(ends.into(), true);
            }
            Stmt::Loop { test, step, body, tests_first, changed } => {
                self.repeat(test.as_ref(), step.as_ref(), body, *tests_first, changed)
            }
            Stmt::Switch(value, body, cases) => {
                let tested = self.tested(value);
                self.push(value.at, Op::Observe(tested.value));
                let start = self.leave();
                self.switches.push((start.clone(), tested, cases));
                self.breaks.push(Vec::new());
                self.statement(body);
                let mut ends = self.breaks.pop().unwrap_or_default();
                // There may be no `default`.
                ends.extend([self.leave(), start]);
                self.switches.pop();
                self.arrive(ends, true);
            }
            Stmt::Case(_) | Stmt::Default => {
                let Some((start, tested, cases)) = self.switches.last().cloned() else { return };
                let from_above = self.leave();
                self.state = start;
                match statement {
                    Stmt::Case(value) => self.assume_among(&tested, &[*value], true),
                    _ => self.assume_among(&tested, cases, false),
                }
                self.arrive(vec![from_above, self.state.clone()], false);
            }
            Stmt::Label(name) => {
                let mut arrivals = self.gotos.remove(&**name).unwrap_or_default();
                arrivals.push(self.leave());
                self.arrive(arrivals, true);
                if self.body.is_tangled {
                    (self.state.is_reachable, self.state.guards) = (true, Vec::new());
                    self.state.recent.clear();
                }
            }
            Stmt::Goto(name) => {
                let state = self.leave();
                self.gotos.entry(name).or_default().push(state);
            }
            Stmt::Break | Stmt::Continue => {
                let state = self.leave();
                let targets = if matches!(statement, Stmt::Break) {
                    &mut self.breaks
                } else {
                    &mut self.continues
                };
                targets.last_mut().into_iter().for_each(|arrivals| arrivals.push(state.clone()));
            }
            Stmt::Return(value) => {
                if let Some(expr) = value {
                    let value = self.value(expr);
                    self.push(expr.at, Op::Copy(RESULT, value));
                }
                self.end_run();
                self.state.is_reachable = false;
            }
            Stmt::Asm(values, objects) => {
                self.forget_memory();
                for expr in values.iter().chain(objects) {
                    let value = self.value(expr);
                    self.push(expr.at, Op::Assembly(value));
                }
                for object in objects {
                    let value = self.emit(object.at, Op::FromAssembly);
                    self.assign(object, value);
                }
            }
        }
    }

    fn define(&mut self, variable: &'a Expr, parts: &'a [Part]) {
        if let (Form::Local(local), Kind::Array(element, Length::Variable(bound))) =
            (&variable.kind, &*variable.ty.kind)
            && element.is_char()
        {
            return self.push(
                variable.at,
                Op::Buffer(self.state.locals[*local], self.state.locals[*bound]),
            );
        }
        match parts {
            [] => {}
            [part] if !variable.ty.is_array() && part.path.is_empty() => {
                let value = self.value(&part.value);
                self.assign(variable, value);
            }
            _ => {
                let object = self.address(variable, Access::Write);
                self.initialize(object, parts);
            }
        }
    }

    /// The size of the array of characters whose last one a part sets, unless that is to 0.
    fn filled_text(&self, part: &Part) -> Option<u64> {
        let &(record, field) = part.path.last()?;
        let ty = &self.gathering.parsed.records[record].fields[field].ty;
        let Kind::Array(element, Length::Known(length)) = &*ty.kind else { return None };
        let is_last = part.indices.last().is_some_and(|index| index + 1 == *length);
        (is_last && element.is_char() && part.value.constant() != Some(0)).then_some(*length)
    }

    pub fn initialize(&mut self, object: Var, parts: &'a [Part]) {
        let mut addresses: FxHashMap<&[(usize, usize)], Var> = FxHashMap::default();
        let mut constants: FxHashMap<&[(usize, usize)], usize> = FxHashMap::default();
        for part in parts {
            let (at, mut address) = (part.value.at, object);
            for end in 1..=part.path.len() {
                let (record, field) = part.path[end - 1];
                address = match addresses.get(&part.path[..end]) {
                    Some(&known) => known,
                    None => self.field(address, record, field, Access::Write, at),
                };
                addresses.insert(&part.path[..end], address);
            }
            self.note_part(object, part);
            if let Some(bytes) = self.filled_text(part) {
                let any = self.number(Range::ANY, at);
                self.push(at, Op::Store(address, any, code::Scalar(bytes, 1)));
            }
            // A table's column of constants is one store.
            let value = match part.value.constant().filter(|_| part.value.ty.integer().is_some()) {
                Some(constant) => {
                    let range = Range::saturated(constant);
                    let known =
                        constants.get(&part.path[..]).and_then(|&op| self.code.ops.get_mut(op));
                    if let Some(Op::Number(_, all)) = known {
                        *all = all.join(range);
                        continue;
                    }
                    constants.insert(&part.path, self.code.ops.len());
                    self.emit(at, |to| Op::Number(to, range))
                }
                None => self.value(&part.value),
            };
            let value = self.fitted(value, part.path.last().copied(), at);
            match self.gathering.own(&part.value.ty) {
                Some(record) => self.push(at, Op::Assign(address, value, record)),
                None => {
                    let bytes =
                        if part.path.is_empty() { self.scalar(&part.value.ty).0 } else { 0 };
                    self.push(at, Op::Store(address, value, code::Scalar(bytes, 1)))
                }
            }
        }
    }
}
