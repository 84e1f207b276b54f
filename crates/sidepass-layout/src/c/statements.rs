//! Statements.

use super::declarators::Attributes;
use super::*;

/// Where in its function the parser is.
#[derive(Default)]
pub struct Flow<'t> {
    pub result: Option<Type>,
    pub is_in_record: bool,
    /// Each local that has been changed so far, as often as it was.
    pub changed: Vec<usize>,
    /// Where the innermost loop starts.
    loop_start: At,
    /// Where each open `switch` starts, and its cases.
    switches: Vec<(At, Vec<Option<i128>>)>,
    labels: FxHashSet<&'t str>,
    first_gotos: FxHashMap<&'t str, At>,
}

impl<'t> Parser<'t, '_> {
    pub(super) fn block(&mut self) -> Parsed<Vec<Stmt>> {
        self.expect("{")?;
        self.scoped(|this| {
            let mut statements = Vec::new();
            while !this.eat("}") {
                this.labels(&mut statements)?;
                if this.peek() != "}" {
                    statements.push(this.nested(Self::declaration_or_statement)?);
                }
            }
            Ok(statements)
        })
    }

    fn labels(&mut self, statements: &mut Vec<Stmt>) -> Parsed<()> {
        loop {
            let (word, start) = (self.peek(), self.next);
            if word == "case" || (word == "default" && self.ahead(1) == ":") {
                self.next += 1;
                let mut value = if word == "case" { self.constant()? } else { None };
                if self.eat("...") {
                    value = self.constant().map(|_| None)?;
                }
                let (switch, cases) = self.flow.switches.last_mut().ok_or(NotUnderstood(start))?;
                cases.extend((word == "case").then_some(value));
                self.body.is_tangled |= self.flow.loop_start > *switch;
                statements.push(if word == "case" { Stmt::Case(value) } else { Stmt::Default });
            } else if is_name(word) && self.ahead(1) == ":" {
                self.next += 1;
                let first_goto = self.flow.first_gotos.get(word).copied().unwrap_or(start);
                self.body.is_tangled |=
                    !self.flow.labels.insert(word) || self.flow.loop_start > first_goto;
                statements.push(Stmt::Label(word.into()));
            } else {
                return Ok(());
            }
            self.expect(":")?;
        }
    }

    fn statement(&mut self) -> Parsed<Box<Stmt>> {
        let mut statements = Vec::new();
        self.labels(&mut statements)?;
        statements.push(self.nested(Self::declaration_or_statement)?);
        Ok(Box::new(Stmt::Block(statements)))
    }

    fn declaration_or_statement(&mut self) -> Parsed<Stmt> {
        let start = self.next;
        self.attributes(&mut Attributes::default())?;
        if self.is_at_specifier() || self.is_at_static_assertion() {
            self.next = start;
            return self.declaration().map(Stmt::Block);
        }
        if self.is_at_assembly() {
            return self.assembly();
        }
        let statement = match self.take() {
            "{" => {
                self.next -= 1;
                return self.block().map(Stmt::Block);
            }
            "if" => {
                let (test, then) = (self.parenthesized(Self::value)?, self.statement()?);
                let other = if self.eat("else") {
                    self.statement()?
                } else {
                    Box::new(Stmt::Block(Vec::new()))
                };
                return Ok(Stmt::If(test, then, other));
            }
            "switch" => {
                let value = self.parenthesized(Self::value)?;
                self.flow.switches.push((start, Vec::new()));
                let body = self.statement()?;
                return Ok(Stmt::Switch(
                    value,
                    body,
                    self.flow.switches.pop().unwrap_or_default().1,
                ));
            }
            keyword @ ("while" | "do") => return self.repetition(keyword),
            "for" => {
                return self.scoped(|this| {
                    this.expect("(")?;
                    Ok(Stmt::Block(vec![this.declaration_or_statement()?, this.repetition("for")?]))
                });
            }
            "goto" if self.eat("*") => {
                self.body.is_tangled = true;
                Stmt::Expr(self.value()?)
            }
            "goto" => {
                let label = self.name()?;
                self.body.is_tangled |= self.flow.labels.contains(label);
                self.flow.first_gotos.entry(label).or_insert(start);
                Stmt::Goto(label.into())
            }
            "break" => Stmt::Break,
            "continue" => Stmt::Continue,
            "return" if self.peek() == ";" => Stmt::Return(None),
            "return" => {
                let (value, result) = (self.value()?, self.known(self.flow.result.clone())?);
                Stmt::Return(Some(self.converted(value, &result)))
            }
            "__label__" => {
                while is_name(self.take()) && self.eat(",") {}
                Stmt::Block(Vec::new())
            }
            ";" => return Ok(Stmt::Block(Vec::new())),
            _ => {
                self.next -= 1;
                Stmt::Expr(self.value()?)
            }
        };
        self.expect(";")?;
        // The bound of an array in a cast.
        let mut statements = self.take_bounds(None);
        if statements.is_empty() {
            return Ok(statement);
        }
        statements.push(statement);
        Ok(Stmt::Block(statements))
    }

    fn optional_value(&mut self, end: &str) -> Parsed<Option<Expr>> {
        let value = if self.peek() == end { None } else { Some(self.value()?) };
        self.expect(end).map(|()| value)
    }

    fn repetition(&mut self, keyword: &str) -> Parsed<Stmt> {
        let outer = std::mem::replace(&mut self.flow.loop_start, self.next);
        let first_change = self.flow.changed.len();
        let (mut test, step) = match keyword {
            "for" => (self.optional_value(";")?, self.optional_value(")")?),
            "while" => (Some(self.parenthesized(Self::value)?), None),
            _ => (None, None),
        };
        let body = self.statement()?;
        if keyword == "do" {
            self.expect("while")?;
            test = Some(self.parenthesized(Self::value)?);
            self.expect(";")?;
        }
        self.flow.loop_start = outer;
        let mut changed = self.flow.changed[first_change..].to_vec();
        // To the loop around it, these change more than once.
        let mut again = changed.clone();
        again.sort_unstable();
        again.dedup();
        self.flow.changed.extend(again);
        changed.sort_unstable();
        Ok(Stmt::Loop { test, step, body, tests_first: keyword != "do", changed })
    }

    fn assembly(&mut self) -> Parsed<Stmt> {
        while self.peek() != "(" {
            self.body.is_tangled |= self.name()? == "goto";
        }
        let (open, mut values, mut objects) = (self.next, Vec::new(), Vec::new());
        self.next += 1;
        while self.peek().ends_with('"') {
            self.next += 1;
        }
        self.note_named(open..self.next);
        let mut constraint = String::new();
        while !self.eat(")") {
            if self.peek() != "(" {
                match self.known(Some(self.peek()).filter(|word| !word.is_empty()))? {
                    "," | ":" | "::" => constraint.clear(),
                    word if word.ends_with('"') => constraint += word.trim_matches('"'),
                    _ => {}
                }
                self.next += 1;
                continue;
            }
            let operand = self.parenthesized(Self::expression)?;
            let is_register =
                constraint.chars().all(|letter| "=+&%rxwinabcdSD0123456789".contains(letter));
            let is_object = matches!(
                operand.kind,
                Form::Local(_) | Form::Symbol(_) | Form::Member(..) | Form::Deref(_)
            );
            if is_object && !is_register {
                values.push(self.address_of(operand));
            } else if constraint.contains(['=', '+']) {
                self.note_change(&operand);
                objects.push(operand);
            } else {
                values.push(self.decayed(operand));
            }
        }
        self.expect(";").map(|()| Stmt::Asm(values, objects))
    }

    pub(super) fn note_change(&mut self, target: &Expr) {
        if let Form::Local(local) = target.kind {
            self.flow.changed.push(local);
        }
    }
}
