//! The syntax of expressions.

use super::*;
use crate::code::{Operator, Relation};

#[derive(Clone, Copy)]
pub enum Infix {
    Or,
    And,
    Compare(Relation),
    Binary(Operator),
}

/// An operator, and how tightly it binds.
fn infix(word: &str) -> Option<(Infix, u8)> {
    use {Infix::*, Operator::*, Relation::*};
    Some(match word {
        "||" => (Or, 1),
        "&&" => (And, 2),
        "|" => (Binary(BitOr), 3),
        "^" => (Binary(BitXor), 4),
        "&" => (Binary(BitAnd), 5),
        "==" => (Compare(Equal), 6),
        "!=" => (Compare(Unequal), 6),
        "<" => (Compare(Less), 7),
        "<=" => (Compare(AtMost), 7),
        ">" => (Compare(Greater), 7),
        ">=" => (Compare(AtLeast), 7),
        "<<" => (Binary(ShiftLeft), 8),
        ">>" => (Binary(ShiftRight), 8),
        "+" => (Binary(Add), 9),
        "-" => (Binary(Subtract), 9),
        "*" => (Binary(Multiply), 10),
        "/" => (Binary(Divide), 10),
        "%" => (Binary(Remainder), 10),
        _ => return None,
    })
}

impl<'t> Parser<'t, '_> {
    /// An expression that may be an array or a function, as the operand of `typeof` is.
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|this| {
            let mut left = this.object_or_assignment()?;
            while this.eat(",") {
                this.deepen()?;
                let right = this.assignment()?;
                let (ty, at) = (right.ty.clone(), right.at);
                left = Expr { kind: Form::Comma(this.decayed(left).into(), right.into()), ty, at };
            }
            Ok(left)
        })
    }

    pub(super) fn value(&mut self) -> Parsed<Expr> {
        self.expression().map(|expr| self.decayed(expr))
    }

    pub(super) fn assignment(&mut self) -> Parsed<Expr> {
        self.object_or_assignment().map(|expr| self.decayed(expr))
    }

    /// The value of a constant expression, if it can be worked out.
    pub(super) fn constant(&mut self) -> Parsed<Option<i128>> {
        let value = self.conditional()?;
        self.fix_sizes(&value, "a constant expression uses its size or an offset");
        Ok(value.constant())
    }

    /// Where the compiler needs a constant, a size cannot be followed any further.
    pub(super) fn fix_sizes(&mut self, constant: &Expr, how: &'static str) {
        for expr in constant.walk() {
            let record = match &expr.kind {
                Form::SizeOf(record, _) => Some(*record),
                Form::OffsetOf(path) => path.first().map(|(record, _)| *record),
                Form::AddressOf(object) => {
                    let parts =
                        object.walk().filter(|part| part.ty.elements().0.record().is_some());
                    parts.last().and_then(|whole| whole.ty.elements().0.record())
                }
                _ => None,
            };
            self.unit.fixed.extend(record.map(|record| (record, how, expr.at)));
        }
    }

    pub(super) fn object_or_assignment(&mut self) -> Parsed<Expr> {
        let target = self.conditional()?;
        let at = self.next;
        let Some(operator) = self.peek().strip_suffix('=').filter(|_| !self.peek().ends_with('"'))
        else {
            return Ok(target);
        };
        self.next += 1;
        let value = self.nested(Self::assignment)?;
        if let Some((operator, _)) = infix(operator) {
            return self.update(target, operator, value, false);
        }
        self.note_change(&target);
        let (value, ty) = (self.converted(value, &target.ty), target.ty.unqualified());
        Ok(Expr { kind: Form::Assign(target.into(), value.into()), ty, at })
    }

    fn conditional(&mut self) -> Parsed<Expr> {
        let test = self.nested(|this| this.infixed(1))?;
        if !self.eat("?") {
            return Ok(test);
        }
        let then = if self.peek() == ":" { None } else { Some(self.value()?) };
        self.expect(":")?;
        let other = self.nested(Self::conditional)?;
        Ok(self.choose(test, then, other))
    }

    fn infixed(&mut self, loosest: u8) -> Parsed<Expr> {
        let (mut left, depth) = (self.prefixed()?, self.depth);
        while let Some((operator, level)) =
            infix(self.peek()).filter(|(_, level)| *level >= loosest)
        {
            let at = self.next;
            self.next += 1;
            let right = self.infixed(level + 1)?;
            left = self.combine(operator, left, right, at)?;
            if left.constant().is_none() {
                self.deepen()?;
            }
        }
        self.depth = depth;
        Ok(left)
    }

    /// A type in parentheses, if one is next.
    fn cast(&mut self) -> Parsed<Option<Type>> {
        if !self.eat("(") {
            return Ok(None);
        }
        let is_type = self.is_at_specifier();
        self.next -= 1;
        if is_type { self.parenthesized(Self::type_name).map(Some) } else { Ok(None) }
    }

    fn prefixed(&mut self) -> Parsed<Expr> {
        let at = self.next;
        let operand = |this: &mut Self| this.nested(Self::prefixed);
        if let Some(ty) = self.cast()? {
            if self.peek() == "{" {
                return self.compound_literal(&ty);
            }
            let value = operand(self)?;
            // GNU C can cast a value to a union that has a member of its type.
            self.known((ty.record().is_none() || ty.record() == value.ty.record()).then_some(()))?;
            return Ok(Expr { at, ..self.converted(value, &ty) });
        }
        let is_alignment = self.is_at_keyword(&["alignof", "_Alignof"]);
        let word = self.take();
        match word {
            "&" => operand(self).map(|object| self.address_of(object)),
            "*" => operand(self).and_then(|pointer| self.deref(pointer)),
            "__real__" | "__imag__" => {
                operand(self).and_then(|number| self.half(number, word == "__imag__"))
            }
            "+" | "-" | "~" => {
                let (left, operator) = match word {
                    "+" => (1, Operator::Multiply),
                    "-" => (0, Operator::Subtract),
                    _ => (-1, Operator::BitXor),
                };
                let (left, right) = (self.int(left, at), operand(self)?);
                self.combine(Infix::Binary(operator), left, right, at)
            }
            "!" => operand(self).map(|value| self.not(value)),
            "++" | "--" => operand(self).and_then(|target| self.count(target, word, false)),
            "&&" => {
                self.body.is_tangled = true;
                self.name().map(|_| Expr {
                    kind: Form::Number,
                    ty: self.basic(&["void"]).pointer(),
                    at,
                })
            }
            _ if word == "sizeof" || is_alignment => {
                let ty = match self.cast()? {
                    Some(ty) if self.peek() == "{" => self.compound_literal(&ty)?.ty,
                    Some(ty) => ty,
                    None => operand(self)?.ty,
                };
                if is_alignment { Ok(self.align_of(&ty, at)) } else { self.size_of(&ty, at) }
            }
            _ => {
                self.next -= 1;
                let primary = self.primary()?;
                self.nested(|this| this.suffixed(primary))
            }
        }
    }

    fn count(&mut self, target: Expr, word: &str, gives_old: bool) -> Parsed<Expr> {
        let operator = if word == "++" { Operator::Add } else { Operator::Subtract };
        let one = self.int(1, target.at);
        self.update(target, Infix::Binary(operator), one, gives_old)
    }

    fn compound_literal(&mut self, ty: &Type) -> Parsed<Expr> {
        let at = self.next;
        let (parts, ty) = self.initializer(ty, None)?;
        self.nested(|this| this.suffixed(Expr { kind: Form::Literal(parts), ty, at }))
    }

    fn suffixed(&mut self, mut left: Expr) -> Parsed<Expr> {
        loop {
            let at = self.next;
            left = match self.take() {
                "[" => {
                    let index = self.value()?;
                    self.expect("]")?;
                    self.element(left, index, at)?
                }
                "(" => {
                    let mut arguments = Vec::new();
                    while !self.eat(")") {
                        arguments.push(self.assignment()?);
                        self.eat(",");
                    }
                    self.call(left, arguments)?
                }
                "." => self.member(left)?,
                "->" => self.deref(left).and_then(|object| self.member(object))?,
                word @ ("++" | "--") => self.count(left, word, true)?,
                _ => {
                    self.next = at;
                    return Ok(left);
                }
            };
            self.deepen()?;
        }
    }

    fn member(&mut self, object: Expr) -> Parsed<Expr> {
        let (at, name) = (self.next, self.name()?);
        let path = self.known(object.ty.record().and_then(|record| self.path_to(record, name)))?;
        Ok(path.into_iter().fold(object, |object, (record, field)| {
            let ty = self.unit.records[record].fields[field].ty.qualified(object.ty.qualifiers);
            Expr { kind: Form::Member(object.into(), record, field), ty, at }
        }))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        let (at, word) = (self.next, self.peek());
        if word.ends_with('"') {
            let (kind, ty) = self.string();
            return Ok(Expr { kind, ty, at });
        }
        if word == "(" {
            return match self.ahead(1) {
                "{" => self.parenthesized(Self::statement_expression),
                _ => self.parenthesized(Self::expression),
            };
        }
        self.next += 1;
        let (kind, ty) = match self.lookup(word).cloned() {
            Some(Binding::Value(kind, ty)) => (kind, ty),
            _ if word.ends_with('\'') => self.character(word),
            _ if word.trim_start_matches('.').starts_with(|first: char| first.is_ascii_digit()) => {
                self.number(word)
            }
            None if is_name(word) => return self.undeclared(word, at),
            _ => return Err(NotUnderstood(at)),
        };
        if let Form::Symbol(_) = kind {
            self.body.is_tangled |= ["setjmp", "vfork", "getcontext", "swapcontext"]
                .iter()
                .any(|name| word.ends_with(name));
        }
        Ok(Expr { kind, ty, at })
    }

    fn statement_expression(&mut self) -> Parsed<Expr> {
        let (at, outer_bounds) = (self.next, std::mem::take(&mut self.bounds));
        let mut statements = self.block()?;
        self.bounds.extend(outer_bounds);
        let value = match statements.pop() {
            Some(Stmt::Expr(value)) => Some(Box::new(value)),
            other => {
                statements.extend(other);
                None
            }
        };
        let ty = value.as_ref().map_or_else(|| Kind::Void.into(), |value| value.ty.clone());
        Ok(Expr { kind: Form::Block(statements, value), ty, at })
    }

    /// A keyword, a built-in, or a function that is called before it is declared.
    fn undeclared(&mut self, word: &'t str, at: At) -> Parsed<Expr> {
        let then_comma = |this: &mut Self, parse: fn(&mut Self) -> Parsed<Expr>| {
            let parsed = parse(this)?;
            this.expect(",").map(|()| parsed)
        };
        match word {
            "true" | "false" => Ok(self.int((word == "true").into(), at)),
            "nullptr" => {
                Ok(Expr { kind: Form::Integer(0), ty: self.basic(&["void"]).pointer(), at })
            }
            "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => {
                let ty = Kind::Array(self.unit.target.char(), Length::Unknown).into();
                Ok(Expr { kind: Form::Text(None), ty, at })
            }
            "_Generic" => self.parenthesized(Self::generic_selection),
            "__builtin_offsetof" => self.parenthesized(|this| this.offset_of(at)),
            "__builtin_va_arg" => self.parenthesized(|this| {
                let (list, ty) = (then_comma(this, Self::assignment)?, this.type_name()?);
                this.body.va_args.push(ty.clone());
                Ok(Expr { kind: Form::VaArg(list.into()), ty, at })
            }),
            "__builtin_types_compatible_p" => self.parenthesized(|this| {
                let left = this.type_name()?.unqualified();
                this.expect(",")?;
                let answer = left.is_compatible(&this.type_name()?.unqualified());
                let kind = answer.map_or(Form::Number, |answer| Form::Integer(answer.into()));
                Ok(Expr { kind, ..this.int(0, at) })
            }),
            "__builtin_choose_expr" => self.parenthesized(|this| {
                let test = this.constant()?;
                this.expect(",")?;
                let then = then_comma(this, Self::object_or_assignment)?;
                let other = this.object_or_assignment()?;
                Ok(if this.known(test)? != 0 { then } else { other })
            }),
            "__builtin_expect" => self.parenthesized(|this| {
                let (value, hint) = (then_comma(this, Self::assignment)?, this.assignment()?);
                this.known(hint.constant()).map(|_| value)
            }),
            "__builtin_constant_p" | "__builtin_classify_type" => self
                .parenthesized(Self::expression)
                .map(|_| Expr { kind: Form::Number, ..self.int(0, at) }),
            _ if self.peek() == "(" => {
                let library =
                    word.strip_prefix("__builtin_").and_then(|name| self.linked.get(name));
                let ty = match library {
                    Some(&symbol) => self.unit.symbols[symbol].ty.clone(),
                    None => Kind::Function(self.built_in_result(word), Vec::new()).into(),
                };
                let symbol = self.linked_symbol(word, &ty, at, true);
                self.body.is_tangled |= word.ends_with("setjmp");
                Ok(Expr { kind: Form::Symbol(symbol), ty, at })
            }
            _ => Err(NotUnderstood(at)),
        }
    }

    fn built_in_result(&self, word: &str) -> Type {
        let name = word.strip_prefix("__builtin_").unwrap_or_default();
        if name.contains("alloc")
            || name.starts_with("mem") && name != "memcmp"
            || name == "assume_aligned"
        {
            return self.basic(&["void"]).pointer();
        }
        self.unit.target.integer(if name.is_empty() { Rank::Int } else { Rank::Long }, true)
    }

    fn generic_selection(&mut self) -> Parsed<Expr> {
        let ty = self.assignment()?.ty.unqualified();
        let (mut chosen, mut default) = (None, None);
        while self.eat(",") {
            let case = if self.eat("default") { None } else { Some(self.type_name()?) };
            self.expect(":")?;
            let value = self.object_or_assignment()?;
            match case {
                None => default = Some(value),
                Some(case) if self.known(case.is_compatible(&ty))? => chosen = Some(value),
                Some(_) => {}
            }
        }
        self.known(chosen.or(default))
    }

    fn offset_of(&mut self, at: At) -> Parsed<Expr> {
        let ty = self.type_name()?.pointer();
        self.expect(",")?;
        let whole = self.deref(Expr { kind: Form::Integer(0), ty, at })?;
        let first = self.member(whole)?;
        let field = self.nested(|this| this.suffixed(first))?;
        let address = self.address_of(field);
        Ok(Expr { at, ..self.converted(address, &self.unit.target.size_t()) })
    }
}
